/* Accepts connections, and serves each in a process of its own. */
#include "agent/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "wire/address.h"

enum {
    TOKEN_BYTES = 16,
    SHORTEST_TOKEN = 8,
    MOST_CONNECTIONS = 16,
    REAP_MS = 1000,
    UNSENT_LIMIT = 128 << 10,
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static struct pl_error *parse(const char *text, struct pl_address *address,
                              union socket_address *result)
{
    PL_AUTO_FREE char *full = text[strspn(text, "0123456789")]
                                  ? strdup(text)
                                  : pl_format("127.0.0.1%s%s", *text ? ":" : "", text);
    PL_TRY_ALLOC(full);
    PL_TRY(pl_address_parse(full, address));
    uint16_t port = htons(address->has_port ? address->port : PL_AGENT_PORT);
    *result = (union socket_address){.v4 = {.sin_family = AF_INET, .sin_port = port}};
    if (inet_pton(AF_INET, address->host, &result->v4.sin_addr) == 1)
        return NULL;
    *result = (union socket_address){.v6 = {.sin6_family = AF_INET6, .sin6_port = port}};
    if (inet_pton(AF_INET6, address->host, &result->v6.sin6_addr) == 1)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_ARGUMENT, "\"%s\" is not a numeric address", address->host),
        "give one of the target's own, or 0.0.0.0 for all of them");
}

static struct pl_error *open_listener(const char *text, int *fd)
{
    struct pl_address address;
    union socket_address local = {0};
    socklen_t size = sizeof local;
    PL_TRY(parse(text, &address, &local));
    *fd = socket(local.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd < 0 || setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(*fd, &local.any, size) != 0 || listen(*fd, MOST_CONNECTIONS) != 0 ||
        getsockname(*fd, &local.any, &size) != 0)
        return pl_error_advise(pl_error_from_errno(errno, "cannot listen on %s", address.host),
                               "choose another address or port");
    bool is_v6 = local.any.sa_family == AF_INET6;
    printf("listening on %s%s%s:%u\n", is_v6 ? "[" : "", address.host, is_v6 ? "]" : "",
           ntohs(local.v4.sin_port));
    return NULL;
}

static struct pl_error *make_token(char text[2 * TOKEN_BYTES + 1])
{
    uint8_t bytes[TOKEN_BYTES];
    FILE *random = fopen("/dev/urandom", "re");
    bool has_read = random && fread(bytes, sizeof bytes, 1, random) == 1;
    int failure = errno;
    if (random)
        fclose(random);
    if (!has_read)
        return pl_error_advise(pl_error_from_errno(failure, "cannot read /dev/urandom"),
                               "give a token with --token-file");
    pl_format_hex(bytes, sizeof bytes, text);
    return NULL;
}

static _Noreturn void serve_connection(int fd, const struct pl_policy *policy)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_LIMIT}, sizeof(int));
    _exit(pl_serve(fd, fd, policy));
}

struct pl_error *pl_listen(const char *address, struct pl_policy policy)
{
    char token[2 * TOKEN_BYTES + 1];
    if (policy.token && strlen(policy.token) < SHORTEST_TOKEN)
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT,
                                               "a token has at least %d characters",
                                               SHORTEST_TOKEN),
                               "give none, and the agent makes one up");
    PL_AUTO_CLOSE int listener = -1;
    PL_TRY(open_listener(address, &listener));
    if (!policy.token) {
        PL_TRY(make_token(token));
        policy.token = token;
        printf("token: %s\n", token);
    }
    fflush(stdout);
    for (unsigned connections = 0;;) {
        poll(&(struct pollfd){listener, POLLIN, 0}, 1, REAP_MS);
        while (connections && waitpid(-1, NULL, connections < MOST_CONNECTIONS ? WNOHANG : 0) > 0)
            connections--;
        PL_AUTO_CLOSE int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        pid_t child = fd < 0 ? -1 : fork();
        if (child == 0) {
            close(listener);
            serve_connection(fd, &policy);
        }
        connections += child > 0;
    }
}
