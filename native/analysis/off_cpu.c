/* A stream's rows must be in order of time, so a long wait holds back those that began later. */
#include "analysis/off_cpu.h"

void pl_off_cpu_deinit(struct pl_off_cpu *off_cpu)
{
    pl_vector_deinit(&off_cpu->waits);
    pl_map_deinit(&off_cpu->waits_by_thread);
}

static void end_wait(struct pl_wait *wait, uint64_t time_ns)
{
    if (!wait->is_over)
        wait->row[PL_STREAM_VALUE] = time_ns - wait->row[PL_STREAM_TIME];
    wait->is_over = true;
}

static struct pl_error *write_finished(struct pl_off_cpu *off_cpu)
{
    for (;
         off_cpu->written < off_cpu->waits.count && off_cpu->waits.items[off_cpu->written].is_over;
         off_cpu->written++) {
        const struct pl_wait *wait = &off_cpu->waits.items[off_cpu->written];
        PL_TRY(pl_writer_add_row(off_cpu->writer, PL_STREAM_SAMPLES, wait->source, wait->row));
    }
    if (off_cpu->written == off_cpu->waits.count)
        off_cpu->written = off_cpu->waits.count = 0;
    return NULL;
}

struct pl_error *pl_off_cpu_end(struct pl_off_cpu *off_cpu, uint32_t thread, uint64_t time_ns)
{
    uint32_t index = pl_map_get(&off_cpu->waits_by_thread, thread);
    if (index >= off_cpu->waits.count ||
        off_cpu->waits.items[index].row[PL_STREAM_THREAD] != thread)
        return NULL;
    end_wait(&off_cpu->waits.items[index], time_ns);
    return write_finished(off_cpu);
}

struct pl_error *pl_off_cpu_begin(struct pl_off_cpu *off_cpu, uint32_t source,
                                  const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    uint32_t thread = (uint32_t)row[PL_STREAM_THREAD];
    PL_TRY(pl_off_cpu_end(off_cpu, thread, row[PL_STREAM_TIME]));
    struct pl_wait wait = {.source = source};
    for (size_t i = 0; i < PL_STREAM_COLUMN_COUNT; i++)
        wait.row[i] = row[i];
    PL_TRY_ALLOC(pl_map_put(&off_cpu->waits_by_thread, thread, (uint32_t)off_cpu->waits.count) &&
                 pl_vector_push(&off_cpu->waits, wait));
    return NULL;
}

struct pl_error *pl_off_cpu_finish(struct pl_off_cpu *off_cpu, uint64_t time_ns)
{
    for (size_t i = off_cpu->written; i < off_cpu->waits.count; i++)
        end_wait(&off_cpu->waits.items[i], time_ns);
    return write_finished(off_cpu);
}
