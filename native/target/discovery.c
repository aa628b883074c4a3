/* Sends the request, and collects the answers. */
#include "target/discovery.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>

#include "base/api.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/process.h"
#include "wire/address.h"

#define ANSWER_MAGIC "STR_ANS "

enum {
    ANSWER_SIZE = 84,
    NAME_OFFSET = 28,
    PORT_OFFSET = 72,
    USUAL_WAIT_MS = 1000,
    WAIT_MS = 50,
    MOST_DAEMONS = 1024,
};

static void ask(int fd, struct in_addr address)
{
    static const uint8_t request[] = {'D', 'S', 'T', '_', 'R', 'E', 'Q', ' ', 0, 0, 0, 0x64};
    static const uint16_t ports[] = {30001, 30003}; /* up to gatord 8.6, and after */
    for (size_t i = 0; i < PL_COUNT_OF(ports); i++) {
        struct sockaddr_in to = {
            .sin_family = AF_INET, .sin_port = htons(ports[i]), .sin_addr = address};
        sendto(fd, request, sizeof request, MSG_DONTWAIT, (struct sockaddr *)&to, sizeof to);
    }
}

static struct pl_error *ask_every_network(int fd)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return pl_error_from_errno(errno, "cannot list this machine's networks");
    for (const struct ifaddrs *next = interfaces; next; next = next->ifa_next) {
        const struct sockaddr *to = next->ifa_flags & IFF_BROADCAST  ? next->ifa_broadaddr
                                    : next->ifa_flags & IFF_LOOPBACK ? next->ifa_addr
                                                                     : NULL;
        if (!to || to->sa_family != AF_INET || !(next->ifa_flags & IFF_UP))
            continue;
        struct sockaddr_in address;
        memcpy(&address, to, sizeof address);
        ask(fd, address.sin_addr);
    }
    freeifaddrs(interfaces);
    return NULL;
}

static struct pl_error *ask_given(int fd, const struct pl_discovery_options *options)
{
    for (uint32_t i = 0; i < options->address_count; i++) {
        struct in_addr address;
        if (inet_pton(AF_INET, options->addresses[i], &address) != 1)
            return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT,
                                                   "\"%s\" is not an IPv4 address",
                                                   options->addresses[i]),
                                   "give a host's, or a network's broadcast address");
        ask(fd, address);
    }
    return NULL;
}

static struct pl_error *take_answer(int fd, struct pl_discoveries *found)
{
    uint8_t answer[ANSWER_SIZE];
    struct sockaddr_in from = {0};
    if (recvfrom(fd, answer, sizeof answer, MSG_DONTWAIT, (struct sockaddr *)&from,
                 &(socklen_t){sizeof from}) != ANSWER_SIZE ||
        memcmp(answer, ANSWER_MAGIC, strlen(ANSWER_MAGIC)) != 0)
        return NULL;
    struct pl_cursor fields = pl_cursor_at((struct pl_bytes){answer, sizeof answer}, PORT_OFFSET);
    uint32_t port = pl_cursor_u32(&fields);
    struct pl_discovered daemon = {(uint64_t)ntohl(from.sin_addr.s_addr) << 16 |
                                       (port ? port : PL_AGENT_PORT),
                                   .protocol = pl_cursor_u32(&fields)};
    memcpy(daemon.name, answer + NAME_OFFSET, PL_DISCOVERED_NAME_SIZE);
    bool is_new = port <= UINT16_MAX && found->list.count < MOST_DAEMONS;
    for (size_t i = 0; i < found->list.count; i++)
        is_new &= found->list.items[i].place != daemon.place;
    PL_TRY_ALLOC(!is_new || pl_vector_push(&found->list, daemon));
    return NULL;
}

struct pl_error *pl_discover_daemons(const struct pl_discovery_options *options,
                                     struct pl_cancel *cancel, struct pl_discoveries *found)
{
    PL_AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int)) != 0)
        return pl_error_from_errno(errno, "cannot open a socket for discovery");
    PL_TRY(options->address_count ? ask_given(fd, options) : ask_every_network(fd));
    uint64_t wait_ms = options->wait_ms ? options->wait_ms : USUAL_WAIT_MS;
    for (uint64_t deadline_ns = pl_clock_monotonic_ns() + wait_ms * PL_NS_PER_MS;
         pl_clock_monotonic_ns() < deadline_ns;) {
        PL_TRY(pl_cancel_check(cancel));
        if (pl_wait_readable(fd, WAIT_MS))
            PL_TRY(take_answer(fd, found));
    }
    pl_vector_sort_by_key(&found->list);
    return NULL;
}
