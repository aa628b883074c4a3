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
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/vector.h"

enum {
    OUTPUT_STEP = 64 << 10,
    OUTPUT_BACKLOG = 4 << 20,
    GRACE_MS = 2000,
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
    /* After the change of user, which clears it. A killed agent leaves no command behind. */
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

struct pl_error *pl_command_prepare(struct pl_profiled_command *command,
                                    const struct pl_settings *settings, bool relays_output)
{
    int gate[2];
    PL_TRY(pl_socket_pair(gate));
    int pipes[PL_COMMAND_STREAMS][2] = {{-1, -1}, {-1, -1}};
    bool has_pipes =
        !relays_output || (pipe2(pipes[0], O_CLOEXEC) == 0 && pipe2(pipes[1], O_CLOEXEC) == 0);
    pid_t pid = has_pipes ? fork() : -1;
    int failure = errno;
    if (pid == 0) {
        close(gate[0]);
        run_child(settings, gate[1], (int[]){pipes[0][1], pipes[1][1]});
    }
    close(gate[1]);
    for (size_t i = 0; i < PL_COMMAND_STREAMS; i++) {
        pl_file_close(&pipes[i][1]);
        if (pid < 0)
            pl_file_close(&pipes[i][0]);
        else if (relays_output)
            fcntl(pipes[i][0], F_SETFL, O_NONBLOCK);
    }
    if (pid < 0) {
        close(gate[0]);
        return pl_error_from_errno(failure, "cannot start a process");
    }
    struct pl_bytes words = settings->command;
    const char *name = pl_list_next(&words);
    *command = (struct pl_profiled_command){
        pid, name ? name : "", gate[0], {pipes[0][0], pipes[1][0]}, .has_own_group = relays_output};
    return NULL;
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
    /* Not reaped yet, so that its number stays its own until its group has been ended. */
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)command->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid)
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
    bool is_group = command->has_own_group && command->gate_fd < 0;
    if (command->gate_fd < 0 && !ended_by_itself) {
        kill(is_group ? -command->pid : command->pid, SIGTERM);
        uint64_t deadline_ns = pl_clock_monotonic_ns() + GRACE_MS * PL_NS_PER_MS;
        while (!command->has_ended && pl_clock_monotonic_ns() < deadline_ns) {
            poll(NULL, 0, END_POLL_MS);
            pl_link_tend(link);
            pl_command_tend(command, link);
        }
    }
    if (!ended_by_itself)
        kill(is_group ? -command->pid : command->pid, SIGKILL);
    struct pl_process_end end = pl_process_wait(command->pid);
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
