/* Something that holds code: a program, a library, the kernel, a module, the vdso or the output of
 * a JIT compiler. An image starts as what the recording says of it. Opening it finds its files.
 *
 * An *offset* is what a mapping gives: a place in the file, in a module's memory, or for the kernel
 * the runtime address. An *address* is what symbols and debug information use. */
#ifndef PL_IMAGE_IMAGE_H
#define PL_IMAGE_IMAGE_H

#include "image/dwarf/resolve.h"
#include "image/jit.h"
#include "image/symbols.h"
#include "report/model.h"
#include "source/recording.h"

struct pl_images;

/* Where a range of offsets lies among the addresses. */
struct pl_placement {
    uint64_t offset;
    uint64_t size;
    uint64_t address;
};

struct pl_image {
    struct pl_images *owner;
    uint32_t id; /* in its owner, and in the report */
    enum pl_image_kind kind;
    const char *path; /* on the target; for JIT code, that of its jitdump file or "" */
    const char *name;
    struct pl_build_id build_id;
    uint64_t inode;
    uint64_t inode_generation;
    uint64_t mapped_ns;    /* when it was first mapped, on the events' clock; 0 when unknown */
    uint32_t pid;          /* of JIT code */
    uint64_t runtime_addr; /* of its first mapping */
    uint64_t lowest_offset;
    bool offsets_are_addresses; /* its mappings give the runtime address as the offset */
    enum pl_arch arch;          /* unknown until a file tells */

    bool is_open;
    enum pl_image_status status;
    bool is_unverified;
    bool is_go; /* whose tables leave out the frame pointer, and whose goroutines return to no call
                 */
    struct pl_elf *code;  /* the file that ran */
    struct pl_elf *debug; /* the one with the most symbols and DWARF; may be the same */
    struct pl_recorded_file recorded;
    size_t files_seen; /* of the recording's, when it was opened */
    struct pl_buffer searched;
    PL_VECTOR(struct pl_placement) placements; /* with none, offsets are addresses */

    bool has_loaded_symbols;
    bool has_all_symbols; /* not only those that it exports */
    bool reads_symbols_ahead;
    struct pl_job_group symbols_job;
    struct pl_symbols symbols;
    struct pl_elf *mini_debug_info;
    struct pl_jit jit;

    struct pl_dwarf_input dwarf; /* without an `elf` if there is none */

    const char *missing_debug_file; /* a .dwo or a dwz file that it refers to */
};

/* What messages, and the blame for a crash, call it. */
static inline const char *pl_image_subject(const struct pl_image *image)
{
    return image->path[0] == '/' ? image->path : image->name;
}

/* Whether it came with the operating system, rather than being the user's own. */
bool pl_image_is_of_system(const struct pl_image *image);

/* Takes over what the recording says of it. Opening does this too. */
void pl_image_identify(struct pl_image *image);
/* Whether the recording has come to say more of it since it was opened. */
bool pl_image_is_outdated(const struct pl_image *image);
void pl_image_drop_files(struct pl_image *image);

/* Finds the files, once, and starts to decompress the debug information. Not finding is no error.
 */
struct pl_error *pl_image_open(struct pl_image *image);
void pl_image_destroy(struct pl_image *image);

/* The rest needs an open image. */

uint64_t pl_image_address(const struct pl_image *image, uint64_t offset);

/* Fills `image->symbols`, once. */
struct pl_error *pl_image_load_symbols(struct pl_image *image);

/* The bytes from `address` to the end of its segment; empty if they are not at hand. */
struct pl_bytes pl_image_code(const struct pl_image *image, uint64_t address);

/* Whether Arm code at `address` is Thumb. Needs the symbols. */
bool pl_image_is_thumb(const struct pl_image *image, uint64_t address);

bool pl_image_has_lines(const struct pl_image *image);
/* Other threads fill in the answer until the end, which must follow even an error. */
struct pl_error *pl_image_begin_resolving(struct pl_image *image,
                                          const struct pl_debug_query *query,
                                          struct pl_debug_answer *answer);
struct pl_error *pl_image_end_resolving(struct pl_image *image);

#endif
