/* Reads perf maps and jitdump files (tools/perf/Documentation/jit-interface.txt and
 * jitdump-specification.txt in the Linux sources). */
#include "image/jit.h"

#include "base/cursor.h"

enum {
    LARGEST_FILE = INT32_MAX,
    LARGEST_FUNCTION = 1 << 30,
    DUMP_MAGIC = 0x4a695444,
    DUMP_USES_CYCLE_COUNTER = 1,
    DUMP_RECORD_HEADER_SIZE = 16,
};

enum dump_record {
    DUMP_LOAD = 0,
    DUMP_MOVE = 1,
    DUMP_LINES = 2,
};

void pl_jit_deinit(struct pl_jit *jit)
{
    pl_buffer_deinit(&jit->file);
    pl_vector_deinit(&jit->loads);
    pl_vector_deinit(&jit->lines);
}

struct pl_error *pl_jit_add_function(struct pl_jit *jit, struct pl_jit_load load, const char *name,
                                     struct pl_symbols *symbols)
{
    if (!load.size || load.size > LARGEST_FUNCTION)
        return NULL;
    if (!load.address) {
        load.address = jit->last_address + 1;
        jit->last_address += load.size;
    }
    struct pl_symbol symbol = {.address = load.address, .size = load.size, .name = name};
    PL_TRY_ALLOC(name && pl_vector_push(&jit->loads, load) &&
                 pl_vector_push(&symbols->functions, symbol));
    return NULL;
}

/* Lines of "ADDRESS SIZE NAME". */
static struct pl_error *read_map(struct pl_jit *jit, struct pl_symbols *symbols)
{
    for (struct pl_cursor text = pl_cursor_of(pl_buffer_bytes(&jit->file));
         pl_cursor_left(&text);) {
        struct pl_bytes bytes = pl_cursor_line(&text);
        char *line = pl_arena_copy(&symbols->names, bytes.data, bytes.size);
        PL_TRY_ALLOC(line);
        struct pl_jit_load load = {.runtime_addr = strtoull(line, &line, 16)};
        load.size = strtoull(line, &line, 16);
        line += strspn(line, " \t");
        if (*line)
            PL_TRY(pl_jit_add_function(jit, load, line, symbols));
    }
    pl_buffer_deinit(&jit->file);
    return NULL;
}

static struct pl_error *add_lines(struct pl_jit *jit, const struct pl_jit_load *load,
                                  struct pl_cursor lines)
{
    if (pl_cursor_u64(&lines) != load->runtime_addr)
        return NULL;
    const char *file = "";
    for (uint64_t count = pl_cursor_u64(&lines); count; count--) {
        uint64_t offset = pl_cursor_u64(&lines) - load->runtime_addr;
        uint32_t line = pl_cursor_u32(&lines);
        pl_cursor_skip(&lines, sizeof(uint32_t)); /* discriminator */
        const char *name = pl_cursor_string(&lines);
        if (lines.failed)
            break;
        if (strcmp(name, "\xff") != 0) /* which repeats the previous name */
            file = name;
        if (offset < load->size)
            PL_TRY_ALLOC(pl_vector_push(&jit->lines,
                                        (struct pl_jit_line){load->address + offset, file, line}));
    }
    return NULL;
}

static struct pl_error *read_load(struct pl_jit *jit, uint64_t time_ns, struct pl_cursor *body,
                                  struct pl_cursor lines, struct pl_symbols *symbols)
{
    pl_cursor_skip(body, 2 * sizeof(uint64_t)); /* pid and tid, and the address once more */
    struct pl_jit_load load = {.time_ns = time_ns, .runtime_addr = pl_cursor_u64(body)};
    load.size = pl_cursor_u64(body);
    pl_cursor_skip(body, sizeof(uint64_t)); /* index */
    const char *name = pl_cursor_string(body);
    load.address = (uint64_t)(pl_cursor_bytes(body, load.size).data - jit->file.data);
    if (body->failed)
        return NULL;
    PL_TRY(add_lines(jit, &load, lines));
    return pl_jit_add_function(jit, load, name, symbols);
}

static struct pl_error *read_move(struct pl_jit *jit, uint64_t time_ns, struct pl_cursor *body)
{
    pl_cursor_skip(body, 2 * sizeof(uint64_t));
    uint64_t old_addr = pl_cursor_u64(body);
    uint64_t new_addr = pl_cursor_u64(body);
    for (size_t i = jit->loads.count; i-- && !body->failed;) {
        struct pl_jit_load load = jit->loads.items[i];
        if (load.runtime_addr != old_addr)
            continue;
        load.time_ns = time_ns;
        load.runtime_addr = new_addr;
        PL_TRY_ALLOC(pl_vector_push(&jit->loads, load));
        break;
    }
    return NULL;
}

static struct pl_error *read_dump(struct pl_jit *jit, struct pl_cursor *file,
                                  struct pl_symbols *symbols)
{
    pl_cursor_skip(file, sizeof(uint32_t)); /* version */
    uint32_t header_size = pl_cursor_u32(file);
    pl_cursor_skip(file, 3 * sizeof(uint32_t) + sizeof(uint64_t)); /* machine, padding, pid, time */
    jit->has_times = !(pl_cursor_u64(file) & DUMP_USES_CYCLE_COUNTER);
    jit->has_code = true;
    pl_cursor_seek(file, header_size);
    struct pl_cursor lines = pl_cursor_over(NULL, 0); /* they precede the load that they describe */
    while (pl_cursor_left(file)) {
        uint32_t kind = pl_cursor_u32(file);
        uint64_t size = pl_cursor_u32(file);
        uint64_t time_ns = pl_cursor_u64(file);
        struct pl_cursor body = pl_cursor_sub(file, size - DUMP_RECORD_HEADER_SIZE);
        if (kind == DUMP_LINES) {
            lines = body;
        } else if (kind == DUMP_MOVE) {
            PL_TRY(read_move(jit, time_ns, &body));
        } else if (kind == DUMP_LOAD) {
            PL_TRY(read_load(jit, time_ns, &body, lines, symbols));
            lines = pl_cursor_over(NULL, 0);
        }
    }
    pl_vector_sort_by_key(&jit->loads);
    pl_vector_sort_by_key(&jit->lines);
    return NULL;
}

struct pl_error *pl_jit_read(struct pl_jit *jit, const char *path, struct pl_symbols *symbols)
{
    PL_TRY(pl_file_load(path, LARGEST_FILE, &jit->file));
    struct pl_cursor file = pl_cursor_of(pl_buffer_bytes(&jit->file));
    return pl_cursor_u32(&file) == DUMP_MAGIC ? read_dump(jit, &file, symbols)
                                              : read_map(jit, symbols);
}
