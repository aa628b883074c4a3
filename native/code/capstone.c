/* Calls Capstone through the few parts of its ABI that versions 4 and 5 share. */
#include "code/capstone.h"

#include <dlfcn.h>

#include "base/process.h"
#include "base/text.h"

enum {
    OLDEST_VERSION = 4,
    NEWEST_VERSION = 5,
    CS_ARCH_ARM = 0,
    CS_ARCH_ARM64 = 1,
    CS_ARCH_X86 = 3,
    CS_MODE_32 = 1 << 2,
    CS_MODE_64 = 1 << 3,
    CS_MODE_THUMB = 1 << 4,
    CS_MODE_V8 = 1 << 6,
    CS_OPT_SYNTAX = 1,
    CS_OPT_SYNTAX_ATT = 2,
    CS_BYTES_IN_VERSION_4 = 16,
    CS_BYTES_IN_VERSION_5 = 24,
    CS_MNEMONIC_SIZE = 32,
};

/* The start of cs_insn. The mnemonic and the operands follow the bytes. */
struct instruction {
    unsigned id;
    uint64_t address;
    uint16_t size;
    char bytes_and_texts[];
};

enum engine_kind {
    ENGINE_X86_64,
    ENGINE_X86,
    ENGINE_AARCH64,
    ENGINE_ARM,
    ENGINE_THUMB,
    /* Armv8 both adds and removes instructions, so it is a second try. */
    ENGINE_ARM_V8,
    ENGINE_THUMB_V8,
    ENGINE_COUNT,
};

struct engine {
    size_t handle;
    struct instruction *instruction;
};

struct pl_capstone {
    void *library;
    int version;
    unsigned (*get_version)(int *major, int *minor);
    int (*open)(int arch, int mode, size_t *handle);
    int (*close)(size_t *handle);
    int (*set_option)(size_t handle, int option, size_t value);
    struct instruction *(*allocate)(size_t handle);
    void (*free)(struct instruction *instructions, size_t count);
    bool (*disassemble)(size_t handle, const uint8_t **code, size_t *size, uint64_t *address,
                        struct instruction *instruction);
    struct engine engines[ENGINE_COUNT];
};

static void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    const char *cause = library ? NULL : dlerror();
    /* The loader "cannot create" only its own structures. */
    if (cause && (strstr(cause, "out of memory") || strstr(cause, "annot allocate") ||
                  strstr(cause, "cannot create")))
        pl_shortage_note();
    return library;
}

static void *load_version(int version)
{
    PL_AUTO_FREE char *program = pl_own_executable();
    PL_AUTO_FREE char *folder = program ? pl_path_folder(program) : NULL;
    const char *const places[][2] = {{folder, "/"}, {folder, "/../lib/"}, {"", ""}};
    void *library = NULL;
    for (size_t index = 0; index < PL_COUNT_OF(places) && !library; index++) {
        if (!places[index][0])
            continue;
        PL_AUTO_FREE char *path =
            pl_format("%s%slibcapstone.so.%d", places[index][0], places[index][1], version);
        library = path ? open_library(path) : NULL;
    }
    return library;
}

static bool find_function(void *library, const char *name, void *pointer_address)
{
    void *function = dlsym(library, name);
    memcpy(pointer_address, &function, sizeof function);
    return function != NULL;
}

static bool load(struct pl_capstone *capstone, const char *chosen)
{
    void *library = chosen ? open_library(chosen) : NULL;
    for (int version = NEWEST_VERSION; !chosen && !library && version >= OLDEST_VERSION; version--)
        library = load_version(version);
    capstone->library = library;
    if (!library || !find_function(library, "cs_version", &capstone->get_version) ||
        !find_function(library, "cs_open", &capstone->open) ||
        !find_function(library, "cs_close", &capstone->close) ||
        !find_function(library, "cs_option", &capstone->set_option) ||
        !find_function(library, "cs_malloc", &capstone->allocate) ||
        !find_function(library, "cs_free", &capstone->free) ||
        !find_function(library, "cs_disasm_iter", &capstone->disassemble))
        return false;
    int minor;
    capstone->get_version(&capstone->version, &minor);
    return capstone->version >= OLDEST_VERSION && capstone->version <= NEWEST_VERSION;
}

struct pl_error *pl_capstone_open(struct pl_capstone **capstone)
{
    struct pl_capstone *opened = calloc(1, sizeof *opened);
    PL_TRY_ALLOC(opened);
    const char *chosen = getenv("PATHLINE_CAPSTONE");
    if (chosen && !*chosen)
        chosen = NULL;
    if (load(opened, chosen)) {
        *capstone = opened;
        return NULL;
    }
    pl_capstone_close(opened);
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "disassembly needs Capstone 5 or 4, and %s%s",
                        chosen ? "that is not in " : "neither was found", chosen ? chosen : ""),
        "install your system's libcapstone, or set PATHLINE_CAPSTONE to a libcapstone.so");
}

void pl_capstone_close(struct pl_capstone *capstone)
{
    if (!capstone)
        return;
    for (struct engine *engine = capstone->engines; engine < capstone->engines + ENGINE_COUNT;
         engine++) {
        if (engine->instruction)
            capstone->free(engine->instruction, 1);
        if (engine->handle)
            capstone->close(&engine->handle);
    }
    if (capstone->library)
        dlclose(capstone->library);
    free(capstone);
}

int pl_capstone_version(const struct pl_capstone *capstone)
{
    return capstone->version;
}

static struct engine *start_engine(struct pl_capstone *capstone, enum engine_kind kind)
{
    static const struct {
        int arch;
        int mode;
    } settings[] = {
        [ENGINE_X86_64] = {CS_ARCH_X86, CS_MODE_64},
        [ENGINE_X86] = {CS_ARCH_X86, CS_MODE_32},
        [ENGINE_AARCH64] = {CS_ARCH_ARM64, 0},
        [ENGINE_ARM] = {CS_ARCH_ARM, 0},
        [ENGINE_THUMB] = {CS_ARCH_ARM, CS_MODE_THUMB},
        [ENGINE_ARM_V8] = {CS_ARCH_ARM, CS_MODE_V8},
        [ENGINE_THUMB_V8] = {CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8},
    };
    struct engine *engine = &capstone->engines[kind];
    errno = 0;
    if (!engine->handle &&
        capstone->open(settings[kind].arch, settings[kind].mode, &engine->handle) == 0) {
        if (settings[kind].arch == CS_ARCH_X86)
            capstone->set_option(engine->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
        engine->instruction = capstone->allocate(engine->handle);
    }
    return pl_library_succeeded(engine->instruction) ? engine : NULL;
}

static bool print_with(struct pl_capstone *capstone, enum engine_kind kind, uint64_t elf_vaddr,
                       struct pl_bytes bytes, struct pl_instruction_text *text)
{
    struct engine *engine = start_engine(capstone, kind);
    if (!engine ||
        !capstone->disassemble(engine->handle, &bytes.data, &bytes.size, &elf_vaddr,
                               engine->instruction) ||
        bytes.size)
        return false;
    text->mnemonic =
        engine->instruction->bytes_and_texts +
        (capstone->version == OLDEST_VERSION ? CS_BYTES_IN_VERSION_4 : CS_BYTES_IN_VERSION_5);
    text->operands = text->mnemonic + CS_MNEMONIC_SIZE;
    return true;
}

bool pl_capstone_print(struct pl_capstone *capstone, enum pl_arch arch, enum pl_span_kind kind,
                       uint64_t elf_vaddr, struct pl_bytes bytes, struct pl_instruction_text *text)
{
    bool is_thumb = kind == PL_SPAN_THUMB;
    switch (arch) {
    case PL_ARCH_X86_64:
        return print_with(capstone, ENGINE_X86_64, elf_vaddr, bytes, text);
    case PL_ARCH_X86:
        return print_with(capstone, ENGINE_X86, elf_vaddr, bytes, text);
    case PL_ARCH_AARCH64:
        return print_with(capstone, ENGINE_AARCH64, elf_vaddr, bytes, text);
    case PL_ARCH_ARM:
        return print_with(capstone, is_thumb ? ENGINE_THUMB : ENGINE_ARM, elf_vaddr, bytes, text) ||
               print_with(capstone, is_thumb ? ENGINE_THUMB_V8 : ENGINE_ARM_V8, elf_vaddr, bytes,
                          text);
    default:
        return false;
    }
}
