/* Fails allocations of the process whose role is $FAULT_ROLE: "command", "agent", or a worker's
 * kind. It fails the one that $FAULT_AT numbers, and with $FAULT_LASTS all after it too. To the
 * file $FAULT_LOG it adds a line "failed" and the stack when it does, and at its exit how many
 * there were. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-*)
 */
#if IS_SANITIZED
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *memory, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);

static bool is_armed;
static _Thread_local bool is_exempt;
static bool lasts;
static long chosen = -1;
static atomic_long made;
static const char *log_path;

static int log_line(const char *line)
{
    int fd = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (write(fd, line, strlen(line)) < 0)
        abort();
    return fd;
}

static _Unwind_Reason_Code log_frame(struct _Unwind_Context *context, void *fd)
{
    void *address = (void *)_Unwind_GetIP(context); /* NOLINT(performance-no-int-to-ptr) */
    backtrace_symbols_fd(&address, 1, *(int *)fd);
    return _URC_NO_REASON;
}

/* backtrace() would allocate. */
static void log_failure(void)
{
    int fd = log_line("failed\n");
    _Unwind_Backtrace(log_frame, &fd);
    close(fd);
}

static void disarm(void)
{
    is_armed = false;
}

static void log_count(void)
{
    char line[32];
    snprintf(line, sizeof line, "%ld\n", made);
    if (is_armed)
        close(log_line(line));
    disarm();
}

__attribute__((constructor)) static void arm(int count, char **words)
{
    const char *role = strstr(words[0], "pathline-agent") ? "agent" : "command";
    if (count == 3 && strcmp(words[1], "worker") == 0)
        role = words[2];
    const char *wanted = getenv("FAULT_ROLE");
    const char *number = getenv("FAULT_AT");
    log_path = getenv("FAULT_LOG");
    if (!wanted || !number || !log_path || strcmp(wanted, role) != 0)
        return;
    chosen = strtol(number, NULL, 10);
    lasts = getenv("FAULT_LASTS");
    pthread_atfork(NULL, NULL, disarm);
    atexit(log_count);
    is_armed = true;
}

static bool fails(void)
{
    if (!is_armed || is_exempt)
        return false;
    long number = made++;
    if (number == chosen)
        log_failure();
    bool must_fail = number == chosen || (lasts && chosen >= 0 && number > chosen);
    if (must_fail)
        errno = ENOMEM;
    return must_fail;
}

/* A sanitizer calls this as each thread starts, and gives up if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    is_exempt = true;
    int (*real)(pthread_t, pthread_attr_t *);
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    int failure = real(thread, attributes);
    is_exempt = false;
    return failure;
}

void *malloc(size_t size)
{
    return fails() ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails() ? NULL : REAL(realloc)(memory, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    void *allocated = fails() ? NULL : REAL(memalign)(alignment, size);
    if (allocated)
        *memory = allocated;
    return allocated ? 0 : ENOMEM;
}

/* A sanitizer's own versions of these two would not come through malloc. */
char *strndup(const char *text, size_t longest)
{
    size_t length = strnlen(text, longest);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strdup(const char *text)
{
    return strndup(text, strlen(text));
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-*) */
