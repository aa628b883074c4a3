/* Starts and ends the profiled command. */
#include "agent/command.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/guard.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/vector.h"

enum {
    OUTPUT_STEP = 64 << 10,
    OUTPUT_BACKLOG = 4 << 20,
    END_POLL_MS = 5,
    MOST_GROUPS = 256,
    NOT_STARTED = 127,
};

enum step {
    STEP_FIND_USER,
    STEP_BECOME_USER,
    STEP_ENTER_FOLDER,
    STEP_EXECUTE,
};

struct setback {
    enum step step;
    int failure;
};

/* The files are read directly, because a static program cannot load the name services. */
static const struct passwd *find_user(const char *name)
{
    FILE *file = fopen("/etc/passwd", "re");
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    const struct passwd *user = NULL;
    while (file && (user = fgetpwent(file))) {
        if (pl_equals(user->pw_name, name) || (!*end && user->pw_uid == number))
            break;
    }
    if (file)
        fclose(file);
    return user;
}

static bool become(const struct passwd *user)
{
    gid_t groups[MOST_GROUPS] = {user->pw_gid};
    size_t count = 1;
    FILE *file = fopen("/etc/group", "re");
    for (const struct group *group; file && (group = fgetgrent(file));) {
        for (char **member = group->gr_mem; *member && count < MOST_GROUPS; member++) {
            if (pl_equals(*member, user->pw_name))
                groups[count++] = group->gr_gid;
        }
    }
    if (file)
        fclose(file);
    setenv("HOME", user->pw_dir, true);
    setenv("USER", user->pw_name, true);
    setenv("LOGNAME", user->pw_name, true);
    return user->pw_uid == geteuid() || (setgroups(count, groups) == 0 &&
                                         setgid(user->pw_gid) == 0 && setuid(user->pw_uid) == 0);
}

/* Returns only if it fails, with errno set. */
static enum step execute(const struct pl_settings *settings)
{
    const struct passwd *user = *settings->user ? find_user(settings->user) : NULL;
    if (*settings->user && !user)
        return STEP_FIND_USER;
    if (user && !become(user))
        return STEP_BECOME_USER;
    /* After the change of user, which clears it. A killed guard leaves no command behind. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (*settings->working_directory && chdir(settings->working_directory) != 0)
        return STEP_ENTER_FOLDER;
    unsetenv("PATHLINE_TOKEN");
    struct pl_bytes list = settings->environment;
    for (const char *entry; (entry = pl_list_next(&list));)
        putenv((char *)entry);
    PL_VECTOR(char *) words = {0};
    list = settings->command;
    do {
        if (!pl_vector_push(&words, (char *)pl_list_next(&list)))
            return STEP_EXECUTE;
    } while (*pl_vector_last(&words));
    execvp(words.items[0] ? words.items[0] : "", words.items);
    return STEP_EXECUTE;
}

static _Noreturn void run_child(const struct pl_settings *settings, int gate_fd,
                                const int output_fds[PL_COMMAND_STREAMS])
{
    if (output_fds[0] >= 0) {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output_fds[0], STDOUT_FILENO);
        dup2(output_fds[1], STDERR_FILENO);
    }
    uint8_t go;
    if (pl_socket_receive(gate_fd, &go, sizeof go) == sizeof go) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGPIPE, SIG_DFL);
        struct setback setback = {.step = execute(settings)};
        setback.failure = errno;
        pl_socket_send(gate_fd, &setback, sizeof setback);
    }
    _exit(NOT_STARTED);
}

/* The two ends of a socket or a pipe. */
enum {
    AGENT_END,
    CHILD_END,
};

struct channels {
    int gate[2];
    int guard[2];
    int outputs[PL_COMMAND_STREAMS][2];
};

static void close_ends(struct channels *channels, size_t end)
{
    pl_file_close(&channels->gate[end]);
    pl_file_close(&channels->guard[end]);
    for (size_t i = 0; i < PL_COMMAND_STREAMS; i++)
        pl_file_close(&channels->outputs[i][end]);
}

static struct pl_error *open_channels(struct channels *channels, bool relays_output)
{
    PL_TRY(pl_socket_pair(channels->gate));
    PL_TRY(pl_socket_pair(channels->guard));
    for (size_t i = 0; relays_output && i < PL_COMMAND_STREAMS; i++) {
        if (pipe2(channels->outputs[i], O_CLOEXEC) != 0)
            return pl_error_from_errno(errno, "cannot create a pipe");
        fcntl(channels->outputs[i][AGENT_END], F_SETFL, O_NONBLOCK);
    }
    return NULL;
}

static struct pl_error *start_processes(struct pl_profiled_command *command,
                                        const struct pl_settings *settings,
                                        struct channels *channels)
{
    pid_t guard = fork();
    if (guard == 0) {
        close_ends(channels, AGENT_END);
        pl_guard_fork(channels->guard[CHILD_END]);
        run_child(settings, channels->gate[CHILD_END],
                  (int[]){channels->outputs[0][CHILD_END], channels->outputs[1][CHILD_END]});
    }
    struct pl_guard_greeting greeting = {-1, guard < 0 ? errno : ECHILD};
    close_ends(channels, CHILD_END);
    pl_socket_receive(channels->guard[AGENT_END], &greeting, sizeof greeting);
    if (greeting.command_pid < 0) {
        if (guard > 0)
            pl_process_wait(guard);
        return pl_error_from_errno(greeting.failure, "cannot start a process");
    }
    struct pl_bytes words = settings->command;
    const char *name = pl_list_next(&words);
    *command = (struct pl_profiled_command){
        .pid = greeting.command_pid,
        .name = name ? name : "",
        .gate_fd = channels->gate[AGENT_END],
        .output_fds = {channels->outputs[0][AGENT_END], channels->outputs[1][AGENT_END]},
        .guard_pid = guard,
        .guard_fd = channels->guard[AGENT_END],
    };
    return NULL;
}

struct pl_error *pl_command_prepare(struct pl_profiled_command *command,
                                    const struct pl_settings *settings, bool relays_output)
{
    struct channels channels = {{-1, -1}, {-1, -1}, {{-1, -1}, {-1, -1}}};
    struct pl_error *error = open_channels(&channels, relays_output);
    if (!error)
        error = start_processes(command, settings, &channels);
    close_ends(&channels, CHILD_END);
    if (error)
        close_ends(&channels, AGENT_END);
    return error;
}

static struct pl_error *explain(struct setback setback, const char *name,
                                const struct pl_settings *settings)
{
    if (setback.step == STEP_FIND_USER)
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "the target has no user \"%s\"", settings->user),
            "give a name or number from its /etc/passwd");
    if (setback.step == STEP_BECOME_USER)
        return pl_error_advise(
            pl_error_from_errno(setback.failure, "cannot run the command as %s", settings->user),
            "only root can; add --sudo");
    if (setback.step == STEP_ENTER_FOLDER)
        return pl_error_from_errno(setback.failure, "cannot enter the folder %s",
                                   settings->working_directory);
    struct pl_error *error = pl_error_from_errno(setback.failure, "cannot start %s", name);
    if (setback.failure == EACCES)
        return pl_error_advise(error, "check that it is a program, and `chmod +x` it");
    if (setback.failure != ENOENT)
        return error;
    if (pl_path_info(name).kind != PL_FILE_REGULAR)
        return pl_error_advise(error, "check the name, and that the program is on the target");
    return strchr(name, '/')
               ? pl_error_advise(error, "the file exists, so its interpreter or dynamic loader is "
                                        "missing; check that it was built for this system")
               : pl_error_advise(error, "write it as ./%s", name);
}

struct pl_error *pl_command_release(struct pl_profiled_command *command,
                                    const struct pl_settings *settings)
{
    struct setback setback;
    pl_socket_send(command->gate_fd, "", 1);
    bool has_failed = pl_socket_receive(command->gate_fd, &setback, sizeof setback);
    pl_file_close(&command->gate_fd);
    return has_failed ? explain(setback, command->name, settings) : NULL;
}

static void relay_output(struct pl_profiled_command *command, struct pl_link *link)
{
    for (size_t i = 0; i < PL_COMMAND_STREAMS; i++) {
        if (command->output_fds[i] < 0)
            continue;
        uint8_t bytes[OUTPUT_STEP];
        ssize_t got = read(command->output_fds[i], bytes, sizeof bytes);
        if (got == 0)
            pl_file_close(&command->output_fds[i]);
        else if (got > 0 && pl_link_backlog(link) > OUTPUT_BACKLOG)
            command->dropped_bytes += (size_t)got;
        else if (got > 0)
            pl_link_send(link, PL_CHUNK_OUTPUT,
                         &(struct pl_relayed_output){i + 1, {bytes, (size_t)got}});
    }
}

void pl_command_tend(struct pl_profiled_command *command, struct pl_link *link)
{
    if (!command->pid)
        return;
    relay_output(command, link);
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)command->guard_pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        end.si_pid)
        command->has_ended = true;
}

static void warn_of_outcome(const struct pl_profiled_command *command, struct pl_process_end end,
                            struct pl_link *link)
{
    const char *remedy = "the capture covers the time that it ran";
    if (end.signal && end.signal != SIGINT && end.signal != SIGTERM)
        pl_link_warn(link, remedy, "%s died of signal %d (%s)", command->name, end.signal,
                     strsignal(end.signal));
    else if (end.status > 0)
        pl_link_warn(link, remedy, "%s ended with status %d", command->name, end.status);
}

void pl_command_end(struct pl_profiled_command *command, struct pl_link *link)
{
    if (!command->pid)
        return;
    bool ended_by_itself = command->has_ended;
    if (command->gate_fd >= 0)
        pl_socket_hang_up(command->gate_fd);
    shutdown(command->guard_fd, SHUT_WR);
    while (!command->has_ended) {
        poll(NULL, 0, END_POLL_MS);
        pl_link_tend(link);
        pl_command_tend(command, link);
    }
    /* A guard that was killed says nothing, and has taken the command with it. */
    struct pl_process_end end = pl_process_wait(command->guard_pid);
    recv(command->guard_fd, &end, sizeof end, MSG_DONTWAIT);
    pl_file_close(&command->guard_fd);
    relay_output(command, link);
    if (ended_by_itself)
        warn_of_outcome(command, end, link);
    if (command->dropped_bytes)
        pl_link_warn(link, "send the command's output to a file on the target",
                     "%" PRIu64
                     " bytes of the command's output were dropped: the link was too slow",
                     command->dropped_bytes);
    pl_file_close(&command->gate_fd);
    pl_file_close(&command->output_fds[0]);
    pl_file_close(&command->output_fds[1]);
    command->pid = 0;
}
