/* Names, credentials and the passing of descriptors. */
#include "agent/annotations/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"

struct name {
    struct sockaddr_un address;
    socklen_t size;
};

/* Room for exactly one descriptor. The kernel closes those that do not fit. */
union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static struct name abstract_name(const char *text)
{
    struct name name = {.address.sun_family = AF_UNIX};
    memcpy(name.address.sun_path + 1, text, strlen(text));
    name.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(text));
    return name;
}

static struct name agent_name(uint32_t slot)
{
    char text[] = PATHLINE_RING_NAME_ "-a";
    text[sizeof text - 2] = (char)('a' + slot);
    return abstract_name(text);
}

static struct name streamline_name(enum pl_socket_role role)
{
    return abstract_name(role == PL_SOCKET_PARENT_LISTENER ? "streamline-annotate-parent"
                                                           : "streamline-annotate");
}

static int listen_on(struct name name, int type)
{
    int fd = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 ||
        (bind(fd, (struct sockaddr *)&name.address, name.size) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    int failure = errno;
    close(fd);
    errno = failure;
    return -1;
}

int pl_socket_listen_as_agent(uint32_t *slot)
{
    for (*slot = 0; *slot < PATHLINE_AGENTS_; ++*slot) {
        int fd = listen_on(agent_name(*slot), SOCK_SEQPACKET);
        if (fd >= 0 || errno != EADDRINUSE)
            return fd;
    }
    return -1;
}

int pl_socket_listen_as_streamline(enum pl_socket_role role)
{
    return listen_on(streamline_name(role), SOCK_STREAM);
}

int pl_socket_connect_to_agent(uint32_t slot)
{
    struct name name = agent_name(slot);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&name.address, name.size) != 0)
        pl_file_close(&fd);
    return fd;
}

bool pl_socket_is_streamline_listener(int fd, enum pl_socket_role role)
{
    struct name wanted = streamline_name(role);
    struct name found = {.size = sizeof found.address};
    return getsockname(fd, (struct sockaddr *)&found.address, &found.size) == 0 &&
           found.size == wanted.size && memcmp(&found.address, &wanted.address, found.size) == 0;
}

struct pl_peer pl_socket_peer(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return (struct pl_peer){0, PL_NONE};
    return (struct pl_peer){(uint32_t)peer.pid, peer.uid};
}

static void send_on(int link, struct pl_letter letter)
{
    char role = (char)letter.role;
    union control control = {.bytes = {0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof letter.fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.bytes + CMSG_LEN(0), &letter.fd, sizeof letter.fd);
    struct msghdr message = {.msg_iov = &(struct iovec){&role, 1},
                             .msg_iovlen = 1,
                             .msg_control = letter.fd < 0 ? NULL : &control,
                             .msg_controllen = letter.fd < 0 ? 0 : sizeof control};
    sendmsg(link, &message, MSG_NOSIGNAL);
}

unsigned pl_letter_send(struct pl_letter letter, uint32_t own_slot, uint32_t uid)
{
    unsigned agents = 0;
    for (uint32_t slot = 0; slot < PATHLINE_AGENTS_; slot++) {
        PL_AUTO_CLOSE int link = slot == own_slot ? -1 : pl_socket_connect_to_agent(slot);
        if (link < 0)
            continue;
        agents++;
        struct pl_peer agent = pl_socket_peer(link);
        if (letter.fd < 0 || agent.uid == 0 || agent.uid == uid)
            send_on(link, letter);
    }
    return agents;
}

bool pl_letter_receive(int mail_fd, struct pl_letter *letter)
{
    unsigned char role = PL_SOCKET_UNUSED;
    union control control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){&role, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof letter->fd)};
    if (recvmsg(mail_fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0 && errno == EAGAIN)
        return false;
    *letter = (struct pl_letter){role, -1};
    if (control.header.cmsg_type == SCM_RIGHTS &&
        control.header.cmsg_len == CMSG_LEN(sizeof letter->fd))
        memcpy(&letter->fd, control.bytes + CMSG_LEN(0), sizeof letter->fd);
    return true;
}

/* A record lock is the process's, whoever else has the same descriptor. */
bool pl_claim(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}
