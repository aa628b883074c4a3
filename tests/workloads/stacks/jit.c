/* Runs two generated functions, one after the other at one address, and describes them in a
 * jitdump file in the current folder. With an argument, it runs two versions of one function, and
 * describes them in a perf map. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#ifdef __x86_64__
/* push %rbp; mov %rsp,%rbp; mov $400000,%ecx; 1: dec %ecx; jnz 1b; pop %rbp; ret */
static const char CODE[] = "\x55\x48\x89\xe5\xb9\x80\x1a\x06\x00\xff\xc9\x75\xfc\x5d\xc3";
#else
/* stp x29,x30,[sp,-16]!; mov x29,sp; mov x0,#0x60000; 1: subs x0,x0,1; b.ne 1b; ldp; ret */
static const uint32_t CODE[] = {0xa9bf7bfd, 0x910003fd, 0xd2a000c0, 0xf1000400,
                                0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#endif

enum {
    RECORD_LOAD = 0,
    RECORD_LINES = 2,
    PAGE = 4096,
};

static void put(FILE *file, uint64_t value, size_t size)
{
    fwrite(&value, size, 1, file);
}

static void start_record(FILE *dump, uint32_t kind, size_t body_size)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    put(dump, kind, 4);
    put(dump, 16 + body_size, 4);
    put(dump, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec, 8);
}

static void describe(FILE *dump, const void *code, const char *name, uint32_t line)
{
    start_record(dump, RECORD_LINES, 32 + sizeof "/scripts/game.js");
    put(dump, (uintptr_t)code, 8);
    put(dump, 1, 8);
    put(dump, (uintptr_t)code, 8);
    put(dump, line, 8);
    fwrite("/scripts/game.js", sizeof "/scripts/game.js", 1, dump);

    start_record(dump, RECORD_LOAD, 40 + strlen(name) + 1 + sizeof CODE);
    put(dump, (uint64_t)getpid(), 4);
    put(dump, (uint64_t)getpid(), 4);
    put(dump, (uintptr_t)code, 8);
    put(dump, (uintptr_t)code, 8);
    put(dump, sizeof CODE, 8);
    put(dump, line, 8);
    fwrite(name, strlen(name) + 1, 1, dump);
    fwrite(code, sizeof CODE, 1, dump);
    fflush(dump);
}

/* Mapping the file is how a runtime tells a profiler of it. */
static int announce(FILE *dump)
{
    put(dump, 0x4a695444, 4);
    put(dump, 1, 4);
    put(dump, 40, 4);
    put(dump, 0, 8);
    put(dump, (uint64_t)getpid(), 4);
    put(dump, 0, 8);
    put(dump, 0, 8);
    fflush(dump);
    return mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) ==
           MAP_FAILED; /* NOLINT(performance-no-int-to-ptr) */
}

KEEP static void run_generated(void *code)
{
    void (*function)(void);
    memcpy(&function, &code, sizeof code);
    FOR_MILLISECONDS (100)
        function();
}

int main(int count, char **words)
{
    int uses_map = count > 1 && words[1];
    char path[64];
    snprintf(path, sizeof path, uses_map ? "/tmp/perf-%d.map" : "jit-%d.dump", getpid());
    puts(path);
    FILE *file = fopen(path, "w+");
    char *code =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!file || (!uses_map && announce(file)))
        return 1;
    memcpy(code, CODE, sizeof CODE);
    memcpy(code + PAGE / 2, CODE, sizeof CODE);
    __builtin___clear_cache(code, code + PAGE);
    if (uses_map) {
        for (char *version = code; version < code + PAGE; version += PAGE / 2)
            fprintf(file, "%lx %zx Game::tick [optimized]\n", (unsigned long)version, sizeof CODE);
        run_generated(code + PAGE / 2);
    } else {
        describe(file, code, "first", 11);
        run_generated(code);
        describe(file, code, "second", 22);
    }
    run_generated(code);
    return fclose(file);
}
