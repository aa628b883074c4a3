/* Runs adb. */
#include "target/adb.h"

#include <ctype.h>
#include <stdio.h>

#include "base/api.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

enum {
    PATIENCE_SECONDS = 20, /* its first use starts a server */
    WAIT_MS = 100,
    LONGEST_OUTPUT = 256 << 10,
    MOST_WORDS = 8,
};

static struct pl_error *read_output(int fd, int cancel_fd, struct pl_cancel *cancel,
                                    struct pl_buffer *output)
{
    uint64_t deadline_ns = pl_clock_monotonic_ns() + PATIENCE_SECONDS * PL_NS_PER_SECOND;
    while (pl_clock_monotonic_ns() < deadline_ns && output->size < LONGEST_OUTPUT) {
        PL_TRY(pl_cancel_check(cancel));
        int ready = pl_wait_for_any((int[]){fd, cancel_fd}, 2, WAIT_MS);
        if (ready < 0)
            continue;
        if (ready == cancel_fd)
            return pl_error_cancelled();
        char piece[BUFSIZ];
        size_t size = pl_socket_receive(fd, piece, sizeof piece);
        if (!size)
            return NULL;
        pl_buffer_put(output, piece, size);
    }
    return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "adb does not finish"),
                           "try `adb devices` yourself");
}

/* adb says that it starts its server before it says anything else. */
static const char *last_line(struct pl_buffer *output)
{
    while (output->size && isspace(output->data[output->size - 1]))
        output->size--;
    const char *text = pl_buffer_text(output);
    const char *last_break = strrchr(text, '\n');
    return last_break ? last_break + 1 : text;
}

static struct pl_error *run(const char *serial, const char *const *words, int cancel_fd,
                            struct pl_cancel *cancel, struct pl_buffer *output)
{
    const char *arguments[MOST_WORDS] = {"adb", "-s", serial};
    for (size_t count = *serial ? 3 : 1; (arguments[count] = *words); words++)
        count++;
    int fds[2];
    PL_TRY(pl_socket_pair(fds));
    PL_AUTO_CLOSE int fd = fds[0];
    struct pl_spawn spawn = {.arguments = arguments,
                             .streams = {PL_SPAWN_NULL, fds[1], fds[1]},
                             .channel = -1,
                             .detaches = true};
    int pid;
    struct pl_error *error = pl_process_spawn(&spawn, &pid);
    pl_file_close(&fds[1]);
    if (error)
        return pl_error_advise(error, "install Android's platform tools, and put adb on PATH");
    error = read_output(fd, cancel_fd, cancel, output);
    if (error)
        pl_process_kill(pid);
    struct pl_process_end end = pl_process_wait(pid);
    if (error || end.status <= 0)
        return error;
    const char *complaint = last_line(output);
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "%s%s",
                        pl_starts_with(complaint, "adb:") ? "" : "adb: ", complaint),
        "see `adb devices`, and name the device as adb://SERIAL");
}

struct pl_error *pl_adb_forward(const char *serial, const char *socket, int cancel_fd,
                                uint16_t *port)
{
    PL_AUTO_BUFFER struct pl_buffer output = {0};
    PL_TRY(
        run(serial, (const char *[]){"forward", "tcp:0", socket, NULL}, cancel_fd, NULL, &output));
    char *end;
    unsigned long number = strtoul(last_line(&output), &end, 10);
    if (*end || !number || number > UINT16_MAX)
        return pl_error_advise(
            pl_error_create(PL_ERROR_TARGET, "adb did not say which port it forwards"),
            "use a newer adb, or run `adb forward` yourself and give localhost:PORT");
    *port = (uint16_t)number;
    return NULL;
}

void pl_adb_remove_forward(const char *serial, uint16_t port)
{
    char local[sizeof "tcp:65535"];
    snprintf(local, sizeof local, "tcp:%hu", port);
    PL_AUTO_BUFFER struct pl_buffer output = {0};
    pl_error_destroy(
        run(serial, (const char *[]){"forward", "--remove", local, NULL}, -1, NULL, &output));
}

struct pl_error *pl_adb_list_devices(struct pl_cancel *cancel, struct pl_buffer *listing)
{
    return run("", (const char *[]){"devices", "-l", NULL}, -1, cancel, listing);
}
