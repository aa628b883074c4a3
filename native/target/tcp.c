/* Connects to HOST[:PORT]. */
#include "target/tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>

#include "base/file.h"
#include "wire/address.h"

enum {
    CONNECT_MS = 10000,
};

/* Returns 0 or an errno; ECANCELED when `cancel_fd` became readable. */
static int connect_to(const struct addrinfo *place, int cancel_fd, int *result)
{
    PL_AUTO_CLOSE int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (connect(fd, place->ai_addr, place->ai_addrlen) != 0 && errno != EINPROGRESS))
        return errno;
    struct pollfd polled[] = {{fd, POLLOUT, 0}, {cancel_fd, POLLIN, 0}};
    int ready = poll(polled, PL_COUNT_OF(polled), CONNECT_MS);
    if (ready <= 0 || polled[1].revents)
        return ready ? ECANCELED : ETIMEDOUT;
    int failure = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (failure)
        return failure;
    fcntl(fd, F_SETFL, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    *result = fd;
    fd = -1;
    return 0;
}

struct pl_error *pl_connect_through_tcp(struct pl_connection *connection,
                                        const struct pl_route *route)
{
    if (strchr(route->address, '@'))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "a listening agent is reached without a user"),
            "for SSH, write ssh://%s", route->address);
    if (route->uses_sudo || *route->agent)
        return pl_error_create(PL_ERROR_ARGUMENT,
                               "--sudo and --agent do not apply to an agent that is listening");
    struct pl_address address;
    PL_TRY(pl_address_parse(route->address, &address));
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%hu", (uint16_t)(address.has_port ? address.port : PL_AGENT_PORT));
    struct addrinfo *places;
    int failure =
        getaddrinfo(address.host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (failure)
        return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "cannot find the host %s: %s",
                                               address.host, gai_strerror(failure)),
                               "check the name, or give its address");
    failure = ENOENT;
    for (const struct addrinfo *place = places; place && failure && failure != ECANCELED;
         place = place->ai_next)
        failure = connect_to(place, route->cancel_fd, &connection->fd);
    freeaddrinfo(places);
    if (failure == ECANCELED)
        return pl_error_cancelled();
    if (!failure)
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "cannot connect to %s, port %s: %s",
                                           address.host, port, strerror(failure)),
                           "run `pathline-agent listen 0.0.0.0:%s` or gatord on the target, or use "
                           "ssh://%s, which needs neither",
                           port, address.host);
}
