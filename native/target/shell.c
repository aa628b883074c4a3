/* Runs a script on the target that asks for the agent, receives it, and starts it.
 *
 * All goes over one connection, so a password is asked for once. The script needs only a POSIX
 * shell and BusyBox's basic tools. Nothing of a capture's settings passes through it. */
#include "target/shell.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/vector.h"
#include "target/agents.h"
#include "target/password.h"
#include "wire/address.h"

enum {
    WAIT_MS = 250,
    LONGEST_BANNER = 1 << 20,
    LARGEST_AGENT = 256 << 20,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8,
    KIB = 1024,
};

#define MACHINE_MARK "pathline-machine "
#define FOLDER_MARK "pathline-folder"
#define NO_FOLDER_MARK "pathline-no-folder"
#define NO_SUDO_MARK "pathline-no-sudo"
#define PASSWORD_MARK "pathline-password:"

/* One line, with no single quotes or exclamation marks, so that any login shell passes it on. $1 is
 * an installed agent or "-", and $2 is "sudo" or "-". A folder must take a file of the agent's size
 * and let a program run. `head` may read ahead, so the host is silent until the agent is ready. */
static const char SCRIPT[] =
    "agent=$1; verb=serve; sudo=; "
    "if [ \"$2\" = sudo ] && [ \"$(id -u)\" -ne 0 ]; then "
    "command -v sudo >/dev/null || { echo " NO_SUDO_MARK "; exit 1; }; "
    "sudo=\"sudo -S -p " PASSWORD_MARK " --\"; fi; "
    "if [ \"$agent\" = - ]; then "
    "unpack=cat; command -v gzip >/dev/null && unpack=\"gzip -d\"; "
    "echo \"" MACHINE_MARK "$(uname -m) $unpack\"; read -r bytes kib || exit 1; "
    "for place in \"${TMPDIR:-/tmp}\" /tmp /dev/shm /run /var/tmp \"$HOME\" \"$XDG_RUNTIME_DIR\" "
    "/var/run /data/local/tmp /dev; do "
    "folder=$place/.pathline-$$; mkdir -m 700 \"$folder\" 2>/dev/null || continue; "
    "agent=$folder/pathline-agent; "
    "{ echo : >\"$agent\" && chmod 700 \"$agent\" && \"$agent\" && "
    "dd if=/dev/zero of=\"$agent\" bs=1024 count=$kib; } >/dev/null 2>&1 && break; "
    "rm -rf \"$folder\"; agent=-; done; "
    "[ \"$agent\" = - ] && { echo " NO_FOLDER_MARK "; exit 1; }; "
    "clean() { rm -rf \"$folder\"; }; trap clean EXIT; trap exit HUP TERM PIPE; "
    "echo " FOLDER_MARK "; verb=serve-once; "
    "if head -c 1 </dev/null >/dev/null 2>&1; then head -c $bytes; "
    "else dd ibs=1 obs=4096 count=$bytes 2>/dev/null; fi | $unpack >\"$agent\" || exit 1; fi; "
    "if [ -n \"$sudo\" ]; then $sudo \"$agent\" $verb 2>&1; else \"$agent\" $verb; fi";

struct handshake {
    struct pl_connection *connection;
    const struct pl_route *route;
    struct pl_buffer agent; /* as it will be sent */
    char last_line[256];    /* that was no mark */
    bool has_shell;
    unsigned passwords;
    bool is_ready;
};

static struct pl_error *gzip(struct pl_bytes contents, struct pl_buffer *packed)
{
    z_stream stream = {.next_in = (Bytef *)contents.data, .avail_in = (uInt)contents.size};
    PL_TRY_ALLOC(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, contents.size);
    stream.next_out = pl_buffer_extend(packed, stream.avail_out);
    bool is_done = stream.next_out && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    packed->size = stream.total_out;
    deflateEnd(&stream);
    PL_TRY_ALLOC(is_done);
    return NULL;
}

static struct pl_error *offer_agent(struct handshake *handshake, char *description)
{
    const char *machine = strsep(&description, " ");
    enum pl_arch arch = pl_arch_from_name(machine);
    bool is_before_v7 =
        arch == PL_ARCH_ARM && pl_starts_with(machine, "armv") && machine[strlen("armv")] < '7';
    if (arch == PL_ARCH_UNKNOWN || arch == PL_ARCH_X86 || is_before_v7)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "there is no agent for %s targets", machine),
            "record with perf there, and analyse its perf.data");
    PL_AUTO_FREE char *path = NULL;
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    PL_TRY(pl_find_agent(arch, &path));
    PL_TRY(pl_file_load(path, LARGEST_AGENT, &contents));
    handshake->agent.size = 0;
    if (description && pl_starts_with(description, "gzip"))
        PL_TRY(gzip(pl_buffer_bytes(&contents), &handshake->agent));
    else
        pl_buffer_put(&handshake->agent, contents.data, contents.size);
    PL_AUTO_FREE char *sizes =
        pl_format("%zu %zu\n", handshake->agent.size, contents.size / KIB + 1);
    PL_TRY_ALLOC(sizes && !handshake->agent.failed);
    pl_socket_send(handshake->connection->fd, sizes, strlen(sizes));
    return NULL;
}

/* A broken link shows at the next read. */
static struct pl_error *send_agent(const struct handshake *handshake)
{
    struct pollfd polled[] = {{handshake->connection->fd, POLLOUT, 0},
                              {handshake->route->cancel_fd, POLLIN, 0}};
    for (size_t done = 0; done < handshake->agent.size;) {
        if (poll(polled, PL_COUNT_OF(polled), -1) > 0 && polled[1].revents)
            return pl_error_cancelled();
        ssize_t sent = send(polled[0].fd, handshake->agent.data + done,
                            handshake->agent.size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            break;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return NULL;
}

static struct pl_error *send_password(struct handshake *handshake)
{
    const struct pl_route *route = handshake->route;
    PL_AUTO_FREE char *prompt =
        pl_format("%sPassword for sudo on %s: ", handshake->passwords++ ? "Try again. " : "",
                  handshake->connection->is_remote ? route->address : "this machine");
    PL_TRY_ALLOC(prompt);
    return pl_relay_password(prompt, route, handshake->connection->fd);
}

static struct pl_error *take_line(struct handshake *handshake, char *line)
{
    char *machine = strstr(line, MACHINE_MARK);
    handshake->has_shell |= machine != NULL;
    if (machine)
        return offer_agent(handshake, machine + strlen(MACHINE_MARK));
    if (pl_ends_with(line, PASSWORD_MARK))
        return send_password(handshake);
    if (pl_ends_with(line, FOLDER_MARK "\n"))
        return send_agent(handshake);
    if (pl_ends_with(line, NO_FOLDER_MARK "\n"))
        return pl_error_advise(
            pl_error_create(PL_ERROR_TARGET, "the target has no folder where this user can write "
                                             "the agent and run it"),
            "log in as root, set TMPDIR there, or install the agent and name it with --agent");
    if (pl_ends_with(line, NO_SUDO_MARK "\n"))
        return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "the target has no sudo"),
                               "log in as root");
    handshake->is_ready = pl_ends_with(line, PL_AGENT_READY);
    if (strlen(line) > 1)
        snprintf(handshake->last_line, sizeof handshake->last_line, "%.*s",
                 (int)strcspn(line, "\r\n"), line);
    return NULL;
}

/* Takes the whole lines in the inbox, and sudo's prompt, which ends no line. */
static struct pl_error *take_lines(struct handshake *handshake)
{
    struct pl_connection *connection = handshake->connection;
    while (!handshake->is_ready) {
        const char *rest = (const char *)connection->inbox.data + connection->inbox_taken;
        size_t left = connection->inbox.size - connection->inbox_taken;
        const char *newline = memchr(rest, '\n', left);
        size_t length = newline ? (size_t)(newline + 1 - rest) : left;
        if (length > LONGEST_BANNER)
            return pl_error_create(PL_ERROR_TARGET, "the target's login prints without end");
        PL_AUTO_FREE char *line = strndup(rest, length);
        PL_TRY_ALLOC(line);
        if (!newline && !pl_ends_with(line, PASSWORD_MARK))
            break;
        connection->inbox_taken += length;
        PL_TRY(take_line(handshake, line));
    }
    return NULL;
}

static struct pl_error *explain_early_end(struct handshake *handshake)
{
    struct pl_connection *connection = handshake->connection;
    const char *complaint = pl_connection_complaint(connection);
    const char *cause = *complaint ? complaint : handshake->last_line;
    const char *place = connection->is_remote ? handshake->route->address : "this machine";
    if (!*cause)
        cause = "the connection was closed";
    if (!handshake->has_shell && !handshake->passwords && !*handshake->route->agent &&
        connection->is_remote)
        return pl_error_advise(
            pl_error_create(PL_ERROR_TARGET, "cannot log in to %s: %s", place, cause),
            "check that `ssh %s` works", place);
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "cannot start the agent on %s: %s", place, cause),
        handshake->route->uses_sudo ? "check the password, and that sudo lets this user run it"
                                    : "check that the target can run it, and has memory to spare");
}

static struct pl_error *shake_hands(struct handshake *handshake)
{
    while (!handshake->is_ready) {
        enum pl_wait_result result =
            pl_connection_wait(handshake->connection, handshake->route->cancel_fd, WAIT_MS);
        if (result == PL_WAIT_OTHER)
            return pl_error_cancelled();
        if (result == PL_WAIT_CLOSED)
            return explain_early_end(handshake);
        if (result == PL_WAIT_DATA)
            PL_TRY(take_lines(handshake));
    }
    return NULL;
}

static struct pl_error *start(struct pl_connection *connection, const struct pl_route *route,
                              const char *const *arguments)
{
    int data[2];
    int errors[2];
    PL_TRY(pl_socket_pair(data));
    connection->fd = data[0];
    PL_AUTO_CLOSE int child_data = data[1];
    PL_TRY(pl_socket_pair(errors));
    connection->errors_fd = errors[0];
    PL_AUTO_CLOSE int child_errors = errors[1];
    struct pl_spawn spawn = {arguments, .streams = {data[1], data[1], errors[1]}, .channel = -1};
    PL_TRY(pl_process_spawn(&spawn, &connection->pid));
    pl_file_close(&child_data);
    pl_file_close(&child_errors);
    struct handshake handshake = {.connection = connection, .route = route};
    struct pl_error *error = shake_hands(&handshake);
    pl_buffer_deinit(&handshake.agent);
    return error;
}

struct pl_error *pl_connect_through_sudo(struct pl_connection *connection,
                                         const struct pl_route *route)
{
    PL_AUTO_FREE char *bundled = NULL;
    if (!*route->agent)
        PL_TRY(pl_find_agent(pl_arch_host(), &bundled));
    const char *agent = bundled ? bundled : route->agent;
    return start(connection, route,
                 (const char *[]){"sh", "-c", SCRIPT, "sh", agent, "sudo", NULL});
}

static void put_quoted(struct pl_buffer *command, const char *word)
{
    pl_buffer_print(command, " '");
    for (; *word; word++)
        pl_buffer_print(command, *word == '\'' ? "%c\\''" : "%c", *word);
    pl_buffer_print(command, "'");
}

static struct pl_error *parse_login(const char *text, struct pl_arena *arena, const char **user,
                                    struct pl_address *address)
{
    char *login = pl_arena_string(arena, text + strlen(PL_SSH_SCHEME));
    PL_TRY_ALLOC(login);
    if (pl_ends_with(login, "/"))
        login[strlen(login) - 1] = '\0';
    char *at = strrchr(login, '@');
    for (const char *next = login; at && next <= at; next++) {
        if (*login == '-' || at == login ||
            (!isalnum((unsigned char)*next) && !strchr("._-@", *next)))
            return pl_error_advise(
                pl_error_create(PL_ERROR_ARGUMENT, "the target's user name is not a plain name"),
                "write ssh://USER@HOST; ssh asks for a password when it needs one");
    }
    if (at)
        *at = '\0';
    *user = at ? login : NULL;
    return pl_address_parse(at ? at + 1 : login, address);
}

struct pl_error *pl_connect_through_ssh(struct pl_connection *connection,
                                        const struct pl_route *route)
{
    /* Ctrl-C reaches ssh too, and must not end it before the rest of the capture has come. */
    static const char *const launcher[] = {"sh", "-c", "trap '' INT; exec ssh \"$@\"", "sh"};
    /* ssh takes the first value of an option, so these give way to the user's. */
    static const char *const defaults[] = {"-oConnectTimeout=15",
                                           "-oServerAliveInterval=10",
                                           "-oServerAliveCountMax=9",
                                           "-oRemoteCommand=none",
                                           "-oClearAllForwardings=yes",
                                           "-T",
                                           "-a",
                                           "-x"};
    PL_AUTO_ARENA struct pl_arena arena = {0};
    const char *user;
    struct pl_address address;
    PL_TRY(parse_login(route->address, &arena, &user, &address));
    PL_AUTO_BUFFER struct pl_buffer command = {0};
    pl_buffer_print(&command, "sh -c");
    put_quoted(&command, SCRIPT);
    put_quoted(&command, "sh");
    put_quoted(&command, *route->agent ? route->agent : "-");
    put_quoted(&command, route->uses_sudo ? "sudo" : "-");

    PL_AUTO_VECTOR PL_VECTOR(const char *) words = {0};
    bool has_memory = !command.failed;
#define ADD(word) (has_memory = has_memory && pl_vector_push(&words, word))
    for (size_t i = 0; i < PL_COUNT_OF(launcher); i++)
        ADD(launcher[i]);
    struct pl_bytes options = route->ssh_options;
    for (const char *option; (option = pl_list_next(&options));)
        ADD("-o"), ADD(option);
    for (size_t i = 0; i < PL_COUNT_OF(defaults); i++)
        ADD(defaults[i]);
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%hu", address.port);
    if (address.has_port)
        ADD("-p"), ADD(port);
    if (user)
        ADD("-l"), ADD(user);
    ADD("--"), ADD(address.host), ADD(pl_buffer_text(&command)), ADD(NULL);
#undef ADD
    PL_TRY_ALLOC(has_memory);
    return start(connection, route, words.items);
}
