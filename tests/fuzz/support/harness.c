#include "support/harness.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "agent/system.h"
#include "base/file.h"
#include "base/interner.h"
#include "base/memory.h"
#include "base/text.h"

/* libFuzzer's own timeout reads the wall clock, which a loaded machine runs out. */
enum {
    MOST_CPU_SECONDS = 10
};

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void give_up(int signal_number)
{
    (void)signal_number;
    static const char message[] = "does not hold: an input takes less than its CPU time\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count;
    (void)words;
    signal(SIGPROF, give_up);
    unsetenv("DEBUGINFOD_URLS");
    setenv("XDG_CACHE_HOME", scratch_path("cache"), true);
    setenv("PATHLINE_THREADS", "1", true);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
    fuzz((struct pl_bytes){data, size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}

/* The linker puts this in place of the agent's own, so no file that an input names is read. */
struct pl_line made_up_line(const char *format, ...) __asm__("__wrap_pl_system_line");

struct pl_line made_up_line(const char *format, ...)
{
    (void)format;
    return (struct pl_line){"1.5"};
}

void fail_at(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, what);
    abort();
}

void require_ok(struct pl_error *error)
{
    if (error)
        fail_at(pl_error_message(error), __FILE__, __LINE__);
}

bool accepted(struct pl_error *error)
{
    if (error) {
        REQUIRE(*pl_error_message(error));
        /* Memory does not run out here, so this would be a wrong explanation. */
        REQUIRE(error != pl_error_no_memory());
    }
    return pl_succeeded(error);
}

uint64_t digest(struct pl_bytes bytes)
{
    return pl_hash_bytes(bytes.data, bytes.size);
}

uint64_t digest_text(const char *text)
{
    return text ? digest((struct pl_bytes){(const uint8_t *)text, strlen(text)}) : 0;
}

struct pl_bytes next_part(struct pl_cursor *input)
{
    size_t gap = sizeof PART_SEPARATOR - 1;
    const uint8_t *end = memmem(input->next, pl_cursor_left(input), PART_SEPARATOR, gap);
    struct pl_bytes part = {input->next, (size_t)((end ? end : input->end) - input->next)};
    input->next = end ? end + gap : input->end;
    return part;
}

uint8_t *copy_of(struct pl_bytes bytes)
{
    uint8_t *copy = malloc(bytes.size ? bytes.size : 1);
    REQUIRE(copy);
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

char *text_of(struct pl_bytes bytes)
{
    char *text = strndup(bytes.size ? (const char *)bytes.data : "", bytes.size);
    REQUIRE(text);
    return text;
}

static char *scratch;
static struct pl_interner scratch_paths;

static void remove_scratch(void)
{
    pl_folder_remove(scratch);
}

const char *scratch_path(const char *name)
{
    if (!scratch) {
        require_ok(pl_folder_create_temporary(&scratch));
        atexit(remove_scratch);
    }
    PL_AUTO_FREE char *path = pl_format("%s/%s", scratch, name);
    REQUIRE(path);
    uint32_t id = pl_intern(&scratch_paths, path);
    REQUIRE(id != PL_NONE);
    return pl_interned(&scratch_paths, id);
}

const char *scratch_file(const char *name, struct pl_bytes contents)
{
    const char *path = scratch_path(name);
    PL_AUTO_FREE char *folder = strndup(path, (size_t)(strrchr(path, '/') - path));
    REQUIRE(folder);
    if (pl_path_info(folder).kind != PL_FILE_FOLDER)
        require_ok(pl_folder_create(folder));
    PL_AUTO_CLOSE int fd = -1;
    require_ok(pl_file_create(path, true, &fd));
    require_ok(pl_file_write(fd, path, contents.data, contents.size));
    return path;
}
