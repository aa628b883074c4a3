/* Preloaded into a JVM: counts the blocks and bytes that Pathline's JNI library has allocated and
 * not yet freed, as two 64-bit numbers in the file $COUNTED_BLOCKS. The JVM's and GTK's own
 * allocations come and go, so only a count by caller can be exact. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define IS_WATCHED_CALL is_watched(__builtin_return_address(0))

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void libc_free(void *block) __asm__("__libc_free");

/* A counted block ends in its own address, scrambled with this. */
static const uintptr_t MARK = (uintptr_t)0x9e3779b97f4a7c15;

static struct counts {
    _Atomic int64_t blocks;
    _Atomic int64_t bytes;
} * counts;

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("COUNTED_BLOCKS");
    if (!path || strcmp(program_invocation_short_name, "java") != 0)
        return;
    unsetenv("LD_PRELOAD"); /* not for the programs that the JVM starts */
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0 || ftruncate(fd, sizeof *counts) != 0)
        abort();
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
}

static int is_watched(void *caller)
{
    struct dl_find_object found;
    return counts && _dl_find_object(caller, &found) == 0 &&
           strstr(found.dlfo_link_map->l_name, "libpathline-jni");
}

static uintptr_t *mark_of(void *block)
{
    return (uintptr_t *)((char *)block + malloc_usable_size(block)) - 1;
}

static void *count(void *block)
{
    if (block) {
        *mark_of(block) = (uintptr_t)block ^ MARK;
        counts->blocks++;
        counts->bytes += (int64_t)malloc_usable_size(block);
    }
    return block;
}

static void forget(void *block)
{
    if (counts && block && *mark_of(block) == ((uintptr_t)block ^ MARK)) {
        *mark_of(block) = 0;
        counts->blocks--;
        counts->bytes -= (int64_t)malloc_usable_size(block);
    }
}

static char *copy(const char *text, size_t length, int is_counted)
{
    char *block = libc_calloc(1, length + 1 + sizeof MARK);
    if (block)
        memcpy(block, text, length);
    return is_counted ? count(block) : block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size)
{
    return IS_WATCHED_CALL ? count(libc_malloc(size + sizeof MARK)) : libc_malloc(size);
}

EXPORTED void *calloc(size_t items, size_t size)
{
    return IS_WATCHED_CALL ? count(libc_calloc(1, items * size + sizeof MARK))
                           : libc_calloc(items, size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    forget(block);
    return IS_WATCHED_CALL ? count(libc_realloc(block, size + sizeof MARK))
                           : libc_realloc(block, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    void *made = libc_memalign(alignment, size + sizeof MARK);
    *block = IS_WATCHED_CALL ? count(made) : made;
    return made ? 0 : ENOMEM;
}

EXPORTED char *strdup(const char *text)
{
    return copy(text, strlen(text), IS_WATCHED_CALL);
}

EXPORTED char *strndup(const char *text, size_t most)
{
    return copy(text, strnlen(text, most), IS_WATCHED_CALL);
}

EXPORTED void free(void *block)
{
    forget(block);
    libc_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
