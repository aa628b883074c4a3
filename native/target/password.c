/* Reads a password. */
#include "target/password.h"

#include <fcntl.h>
#include <termios.h>

#include "base/file.h"
#include "base/process.h"

enum {
    LONGEST_PASSWORD = 1024,
};

/* Sends nothing, and returns false, if there is no answer or the caller gives up. */
static bool relay_line(int from_fd, int cancel_fd, int to_fd)
{
    char line[LONGEST_PASSWORD];
    size_t length = 0;
    bool has_answer = false;
    for (int ready = -1; length < sizeof line - 1;) {
        ready = pl_wait_for_any((int[]){cancel_fd, from_fd}, 2, -1);
        if (ready < 0)
            continue;
        if (ready == cancel_fd || !pl_socket_receive(from_fd, &line[length], 1)) {
            has_answer = ready != cancel_fd && length;
            break;
        }
        if ((has_answer = line[length] == '\n'))
            break;
        length++;
    }
    line[length++] = '\n';
    if (has_answer)
        pl_socket_send(to_fd, line, length);
    explicit_bzero(line, sizeof line);
    return has_answer;
}

static bool ask_terminal(int terminal, const char *prompt, int cancel_fd, int to_fd)
{
    struct termios before = {0};
    tcgetattr(terminal, &before);
    struct termios silent = before;
    silent.c_lflag = (silent.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    tcsetattr(terminal, TCSAFLUSH, &silent);
    bool has_answer = pl_succeeded(pl_file_write(terminal, "", prompt, strlen(prompt))) &&
                      relay_line(terminal, cancel_fd, to_fd);
    tcsetattr(terminal, TCSAFLUSH, &before);
    return has_answer;
}

static bool ask_program(const char *program, const char *prompt, int cancel_fd, int to_fd)
{
    int fds[2];
    if (!pl_succeeded(pl_socket_pair(fds)))
        return false;
    PL_AUTO_CLOSE int answer_fd = fds[0];
    struct pl_spawn spawn = {(const char *[]){program, prompt, NULL},
                             .streams = {PL_SPAWN_NULL, fds[1], PL_SPAWN_INHERIT}, .channel = -1};
    int pid = 0;
    bool has_started = pl_succeeded(pl_process_spawn(&spawn, &pid));
    pl_file_close(&fds[1]);
    if (!has_started)
        return false;
    bool has_answer = relay_line(answer_fd, cancel_fd, to_fd);
    pl_process_kill(pid);
    pl_process_wait(pid);
    return has_answer;
}

struct pl_error *pl_relay_password(const char *prompt, const struct pl_route *route, int fd)
{
    const char *program = getenv("SSH_ASKPASS");
    const char *requirement = getenv("SSH_ASKPASS_REQUIRE");
    bool prefers_program = program && requirement && !pl_equals(requirement, "never");
    PL_AUTO_CLOSE int terminal =
        route->has_terminal && !prefers_program ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1;
    if (terminal >= 0 ? ask_terminal(terminal, prompt, route->cancel_fd, fd)
                      : program && ask_program(program, prompt, route->cancel_fd, fd))
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_PERMISSION, "sudo wants a password, and none was given"),
        "run this in a terminal, set SSH_ASKPASS, or log in as root");
}
