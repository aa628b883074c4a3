/* An open ELF file of any architecture. Once it is open, threads may share it, as long as no two
 * ask for the contents of one section for the first time at once. */
#ifndef PL_IMAGE_ELF_FILE_H
#define PL_IMAGE_ELF_FILE_H

#include <gelf.h>

#include "base/arch.h"
#include "base/build_id.h"
#include "base/file.h"
#include "base/vector.h"

struct pl_elf_section {
    const char *name;
    uint32_t type;
    uint32_t link;
    uint32_t info;
    uint64_t flags;
    uint64_t elf_vaddr; /* made up, in an object file such as a kernel module */
    uint64_t file_offset;
    uint64_t size;
    uint64_t alignment;
    uint64_t entry_size;
    Elf_Data *table;          /* of symbols or relocations */
    struct pl_bytes unpacked; /* decompressed or relocated; allocated, or part of `cached` */
    bool resists_unpacking;   /* it is damaged, or claims too much */
    struct pl_bytes cached;   /* a mapping */
};

/* A part of a file that is loaded. */
struct pl_elf_segment {
    uint64_t file_offset;
    uint64_t size; /* in the file that runs, which a separate debug file does not share */
    uint64_t elf_vaddr;
    uint64_t alignment;
    bool is_executable;
};

struct pl_elf {
    char *path;
    struct pl_file_info info;
    struct pl_bytes mapping;
    struct pl_buffer own_bytes;
    struct pl_bytes bytes; /* one of those two */
    Elf *handle;
    enum pl_arch arch;
    bool is_64_bit;
    bool is_object;
    bool has_code; /* false for a separate debug file */
    uint64_t entry;
    struct pl_build_id build_id;
    PL_VECTOR(struct pl_elf_section) sections;
    PL_VECTOR(struct pl_elf_segment) segments;
    struct pl_elf_segment arm_index; /* PT_ARM_EXIDX */
};

/* The file may be compressed whole, as kernel modules often are. */
struct pl_error *pl_elf_open(const char *path, struct pl_elf **result);
/* Copies `bytes`. `name` stands for the path. */
struct pl_error *pl_elf_open_bytes(const char *name, struct pl_bytes bytes, struct pl_elf **result);
/* Accepts null. */
void pl_elf_destroy(struct pl_elf *elf);

static inline void pl_elf_destroy_indirect(struct pl_elf **elf)
{
    pl_elf_destroy(*elf);
}

#define PL_AUTO_ELF PL_CLEANUP(pl_elf_destroy_indirect)

/* Whether the file has been written to in place since it was opened. */
bool pl_elf_has_changed(const struct pl_elf *elf);

/* Null unless the section has contents. `elf` may be null. ".debug_X" also finds ".zdebug_X". */
struct pl_elf_section *pl_elf_section(const struct pl_elf *elf, const char *name);
struct pl_elf_section *pl_elf_section_of_type(const struct pl_elf *elf, uint32_t type);
/* Decompressed and relocated; empty if that fails, or if `section` is null. */
struct pl_bytes pl_elf_contents(const struct pl_elf *elf, struct pl_elf_section *section);
void pl_elf_drop_contents(struct pl_elf_section *section);
/* The file's bytes from `elf_vaddr` to the end of its segment; empty if it has none there. */
struct pl_bytes pl_elf_bytes_at(const struct pl_elf *elf, uint64_t elf_vaddr);

struct pl_elf_symbol {
    const char *name;
    uint64_t elf_vaddr;
    uint64_t size;
    uint8_t type;
    uint8_t binding;
    const struct pl_elf_section *section; /* null if it is undefined or absolute */
};

/* These return false past the end of the table. */
bool pl_elf_symbol(const struct pl_elf *elf, const struct pl_elf_section *table, size_t index,
                   struct pl_elf_symbol *symbol);
bool pl_elf_relocation(const struct pl_elf_section *table, size_t index, GElf_Rela *relocation);

#endif
