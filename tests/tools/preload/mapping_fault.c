/* Preloaded into an analysis: does what $FAULT says right after the file $FAULT_PATH is mapped,
 * which is the worst moment for it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Changes the build-id's neighbourhood too, as a real rebuild would. */
static void overwrite(const char *path)
{
    static const char noise[4096] = {1};
    int fd = open(path, O_WRONLY);
    if (pwrite(fd, noise, sizeof noise, 512) < 0)
        abort();
    close(fd);
}

static void inflict(const char *fault, const char *path)
{
    if (strcmp(fault, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(fault, "truncate") == 0 && truncate(path, 0) != 0)
        abort();
    if (strcmp(fault, "overwrite") == 0)
        overwrite(path);
    if (strcmp(fault, "hang") == 0) {
        fputs("hanging\n", stderr);
        pause();
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) void *mmap(void *address, size_t size, int protection,
                                                  int flags, int fd, off_t offset)
{
    void *(*real)(void *, size_t, int, int, int, off_t);
    *(void **)&real = dlsym(RTLD_NEXT, "mmap64");
    void *mapping = real(address, size, protection, flags, fd, offset);
    const char *path = getenv("FAULT_PATH");
    const char *fault = getenv("FAULT");
    struct stat mapped;
    struct stat named;
    if (path && fault && fstat(fd, &mapped) == 0 && stat(path, &named) == 0 &&
        mapped.st_ino == named.st_ino)
        inflict(fault, path);
    return mapping;
}
