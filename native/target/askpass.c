#include "target/askpass.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

struct pl_error *pl_askpass_use(const char *program)
{
    if (*program)
        PL_TRY_ALLOC(setenv("SSH_ASKPASS", program, true) == 0 &&
                     setenv("SSH_ASKPASS_REQUIRE", "force", true) == 0);
    return NULL;
}

bool pl_is_askpass_link(const char *path)
{
    return pl_equals(pl_path_name(path), "pathline-askpass");
}

static int connect_beside(const char *link)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder_length = (int)(pl_path_name(link) - link);
    int length =
        snprintf(address.sun_path, sizeof address.sun_path, "%.*squestions", folder_length, link);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && ((size_t)length >= sizeof address.sun_path ||
                    connect(fd, (struct sockaddr *)&address, sizeof address) != 0))
        pl_file_close(&fd);
    return fd;
}

bool pl_askpass_relay(const char *link, const char *question)
{
    const char *kind = getenv("SSH_ASKPASS_PROMPT");
    if (!kind)
        kind = "";
    PL_AUTO_CLOSE int fd = connect_beside(link);
    if (fd < 0 || !pl_socket_send(fd, kind, strlen(kind) + 1) ||
        !pl_socket_send(fd, question, strlen(question) + 1))
        return false;
    char next = '\0';
    while (next != '\n' && pl_socket_receive(fd, &next, 1)) {
        if (write(STDOUT_FILENO, &next, 1) != 1)
            return false;
    }
    return next == '\n';
}
