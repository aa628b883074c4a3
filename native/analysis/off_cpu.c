/* A stream's rows must be in order of time, so a long wait holds back those that began later. Once
 * they are many, they go to a temporary file until the end. */
#include "analysis/off_cpu.h"

#include "base/file.h"
#include "base/text.h"

enum {
    MOST_IN_MEMORY = 1 << 14
};

static const char SPILL_NAME[] = "a temporary file of waits";
/* Marks a thread's wait as one of `stragglers`. */
static const uint32_t STRAGGLER = UINT32_C(1) << 31;

void pl_off_cpu_deinit(struct pl_off_cpu *off_cpu)
{
    if (off_cpu->has_spilled)
        pl_file_close(&off_cpu->spill_fd);
    pl_vector_deinit(&off_cpu->waits);
    pl_vector_deinit(&off_cpu->stragglers);
    pl_map_deinit(&off_cpu->waits_by_thread);
}

static void end_wait(struct pl_wait *wait, uint64_t time_ns)
{
    if (!wait->is_over)
        wait->row[PL_STREAM_VALUE] = time_ns - wait->row[PL_STREAM_TIME];
    wait->is_over = true;
}

static struct pl_error *write_wait(struct pl_off_cpu *off_cpu, const struct pl_wait *wait)
{
    return wait->is_dropped
               ? NULL
               : pl_writer_add_row(off_cpu->writer, PL_STREAM_SAMPLES, wait->source, wait->row);
}

static struct pl_error *write_finished(struct pl_off_cpu *off_cpu)
{
    if (off_cpu->has_spilled)
        return NULL;
    while (off_cpu->written < off_cpu->waits.count &&
           off_cpu->waits.items[off_cpu->written].is_over)
        PL_TRY(write_wait(off_cpu, &off_cpu->waits.items[off_cpu->written++]));
    if (off_cpu->written == off_cpu->waits.count)
        off_cpu->written = off_cpu->waits.count = 0;
    return NULL;
}

static struct pl_error *open_spill(struct pl_off_cpu *off_cpu)
{
    PL_AUTO_FREE char *folder = NULL;
    PL_TRY(pl_folder_create_temporary(&folder));
    PL_AUTO_FREE char *path = pl_format("%s/waits", folder);
    struct pl_error *error =
        path ? pl_file_create(path, false, &off_cpu->spill_fd) : pl_error_no_memory();
    pl_folder_remove(folder);
    off_cpu->has_spilled = !error;
    return error;
}

/* Drops the waits that have been written, or spills them all if that would free too little. */
static struct pl_error *make_room(struct pl_off_cpu *off_cpu)
{
    struct pl_wait *first = off_cpu->waits.items + off_cpu->written;
    size_t count = off_cpu->waits.count - off_cpu->written;
    bool spills = count > MOST_IN_MEMORY / 2;
    if (spills && !off_cpu->has_spilled)
        PL_TRY(open_spill(off_cpu));
    for (uint32_t i = 0; i < count; i++) {
        if (first[i].is_over)
            continue;
        uint32_t place = spills ? STRAGGLER | (uint32_t)off_cpu->stragglers.count : i;
        PL_TRY_ALLOC(pl_map_put(&off_cpu->waits_by_thread, first[i].row[PL_STREAM_THREAD], place) &&
                     (!spills || pl_vector_push(&off_cpu->stragglers, first[i])));
    }
    if (spills)
        PL_TRY(pl_file_write(off_cpu->spill_fd, SPILL_NAME, first, count * sizeof *first));
    else
        memmove(off_cpu->waits.items, first, count * sizeof *first);
    off_cpu->spilled += spills ? count : 0;
    off_cpu->waits.count = spills ? 0 : count;
    off_cpu->written = 0;
    return NULL;
}

struct pl_error *pl_off_cpu_end(struct pl_off_cpu *off_cpu, uint32_t thread, uint64_t time_ns)
{
    uint32_t place = pl_map_get(&off_cpu->waits_by_thread, thread);
    if (place != PL_NONE && (place & STRAGGLER))
        end_wait(&off_cpu->stragglers.items[place & ~STRAGGLER], time_ns);
    else if (place < off_cpu->waits.count &&
             off_cpu->waits.items[place].row[PL_STREAM_THREAD] == thread)
        end_wait(&off_cpu->waits.items[place], time_ns);
    return write_finished(off_cpu);
}

struct pl_error *pl_off_cpu_begin(struct pl_off_cpu *off_cpu, uint32_t source,
                                  const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    uint32_t thread = (uint32_t)row[PL_STREAM_THREAD];
    PL_TRY(pl_off_cpu_end(off_cpu, thread, row[PL_STREAM_TIME]));
    if (off_cpu->waits.count == MOST_IN_MEMORY)
        PL_TRY(make_room(off_cpu));
    PL_TRY_ALLOC(pl_map_put(&off_cpu->waits_by_thread, thread, (uint32_t)off_cpu->waits.count) &&
                 pl_vector_resize(&off_cpu->waits, off_cpu->waits.count + 1));
    struct pl_wait *wait = pl_vector_last(&off_cpu->waits);
    wait->source = source;
    memcpy(wait->row, row, sizeof wait->row);
    return NULL;
}

static void drop_from(struct pl_wait *waits, size_t count, struct pl_model *model, uint32_t pid)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t process = model->threads.items[waits[i].row[PL_STREAM_THREAD]].process;
        if (waits[i].is_over || model->processes.items[process].pid != pid)
            continue;
        waits[i].is_over = waits[i].is_dropped = true;
        model->sources.items[waits[i].source].samples--;
    }
}

struct pl_error *pl_off_cpu_drop(struct pl_off_cpu *off_cpu, struct pl_model *model, uint32_t pid)
{
    drop_from(off_cpu->stragglers.items, off_cpu->stragglers.count, model, pid);
    drop_from(off_cpu->waits.items, off_cpu->waits.count, model, pid);
    return write_finished(off_cpu);
}

static struct pl_error *write_spilled(struct pl_off_cpu *off_cpu, uint64_t time_ns)
{
    PL_AUTO_FREE struct pl_wait *waits = calloc(MOST_IN_MEMORY, sizeof *waits);
    PL_TRY_ALLOC(waits);
    size_t straggler = 0;
    for (uint64_t done = 0; done < off_cpu->spilled; done += MOST_IN_MEMORY) {
        size_t count = (size_t)PL_MIN(off_cpu->spilled - done, (uint64_t)MOST_IN_MEMORY);
        PL_TRY(pl_file_read_at(off_cpu->spill_fd, SPILL_NAME, done * sizeof *waits, waits,
                               count * sizeof *waits));
        for (size_t i = 0; i < count; i++) {
            struct pl_wait *wait =
                waits[i].is_over ? &waits[i] : &off_cpu->stragglers.items[straggler++];
            end_wait(wait, time_ns);
            PL_TRY(write_wait(off_cpu, wait));
        }
    }
    return NULL;
}

struct pl_error *pl_off_cpu_finish(struct pl_off_cpu *off_cpu, uint64_t time_ns)
{
    if (off_cpu->has_spilled)
        PL_TRY(write_spilled(off_cpu, time_ns));
    for (size_t i = off_cpu->written; i < off_cpu->waits.count; i++) {
        end_wait(&off_cpu->waits.items[i], time_ns);
        PL_TRY(write_wait(off_cpu, &off_cpu->waits.items[i]));
    }
    off_cpu->written = off_cpu->waits.count = 0;
    return NULL;
}
