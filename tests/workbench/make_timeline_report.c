/* make-timeline-report FILE CORES THREADS: writes a synthetic report of a busy machine.
 *
 * The first half of the cores are one cluster and the rest another. A process has up to 40 threads.
 * The load rises and falls over ten seconds, and core 0 loses its records from 7.0 s to 7.2 s. */
#include <math.h>
#include <stdio.h>

#include "report/writer.h"
#include "source/recording.h"
#include "wire/event.h"

enum {
    TICKS = 10000, /* of a millisecond */
    TICKS_PER_READING = 20,
    LOSS_FROM = 7000,
    LOSS_TO = 7200,
    FAMILY = 40,
    FIRST_TID = 1000,
    MOST_CORES = 256,
    MOST_THREADS = 100000,
    FUNCTION_BYTES = 16,
};

enum counter {
    CYCLES,
    INSTRUCTIONS,
    POWER,
    TEMPERATURE,
};

static const char *const FUNCTIONS[] = {"decode_frame", "filter_rows", "blend", "checksum", "poll"};

struct machine {
    struct pl_model model;
    struct pl_writer *writer;
    uint32_t seed;
    uint32_t running[MOST_CORES]; /* the thread, or PL_NONE */
    uint32_t busy_ticks[MOST_CORES];
    bool is_running[MOST_THREADS];
    double heat;
};

static double chance(struct machine *machine)
{
    machine->seed = machine->seed * 1664525 + 1013904223;
    return (machine->seed >> 8) / (double)(1 << 24);
}

static struct pl_error *add(struct machine *machine, enum pl_stream_kind kind, uint32_t stream,
                            uint32_t tick, uint32_t thread, uint32_t core, uint64_t value)
{
    uint64_t row[PL_STREAM_COLUMN_COUNT] = {(uint64_t)tick * PL_NS_PER_MS, thread, core, value};
    bool is_lost = core == 0 && tick >= LOSS_FROM && tick < LOSS_TO && kind != PL_STREAM_COUNTER;
    if (kind == PL_STREAM_SAMPLES)
        row[PL_STREAM_STACK] =
            (thread + tick / 2500 + (chance(machine) < 0.3)) % PL_COUNT_OF(FUNCTIONS);
    return is_lost ? NULL : pl_writer_add_row(machine->writer, kind, stream, row);
}

static struct pl_error *describe_code(struct pl_model *model)
{
    struct pl_report_source timer = {.name = "timer", .unit = "ns"};
    struct pl_report_image image = {"synthetic",
                                    "/synthetic",
                                    "",
                                    "",
                                    "",
                                    "",
                                    "",
                                    .status = PL_IMAGE_FOUND,
                                    .features = PL_IMAGE_HAS_SYMBOLS};
    PL_TRY_ALLOC(pl_vector_push(&model->sources, timer) && pl_vector_push(&model->images, image));
    for (uint32_t id = 0; id < PL_COUNT_OF(FUNCTIONS); id++) {
        uint64_t address = (uint64_t)id * FUNCTION_BYTES;
        struct pl_report_function function = {
            FUNCTIONS[id], 0, PL_FUNCTION_SYMBOL, PL_NONE, 0, address, FUNCTION_BYTES};
        PL_TRY_ALLOC(
            pl_vector_push(&model->functions, function) &&
            pl_vector_push(&model->frames, (struct pl_report_frame){address, 0, id, PL_NONE}) &&
            pl_vector_push(&model->stacks, (struct pl_report_stack){PL_NONE, id}));
    }
    return NULL;
}

/* With a unit it is a level, read in thousandths. */
static bool add_counter(struct pl_model *model, const char *name, const char *title,
                        const char *unit)
{
    struct pl_report_counter counter = {name, title, unit ? unit : "events",
                                        unit ? PL_COUNTER_ABSOLUTE : PL_COUNTER_DELTA,
                                        .scale = unit ? 1e-3 : 1};
    return pl_vector_push(&model->counters, counter);
}

static struct pl_error *describe(struct pl_model *model, uint32_t cores, uint32_t threads)
{
    model->info.arch = PL_ARCH_AARCH64;
    model->info.command = "synthetic";
    model->info.cpu_count = cores;
    model->info.end_ns = (uint64_t)TICKS * PL_NS_PER_MS;
    /* In the order of enum counter. */
    PL_TRY_ALLOC(add_counter(model, "cycles", "Cycles", NULL) &&
                 add_counter(model, "instructions", "Instructions", NULL) &&
                 add_counter(model, "power.board", "Board power", "W") &&
                 add_counter(model, "temperature", "Temperature", "°C"));
    for (uint32_t core = 0; core < cores; core++) {
        bool is_big = core >= cores / 2;
        struct pl_report_core row = {is_big ? "Cortex-A76" : "Cortex-A55", is_big};
        PL_TRY_ALLOC(pl_vector_push(&model->cores, row));
    }
    for (uint32_t id = 0; id < threads; id++) {
        struct pl_report_process process = {
            pl_arena_format(&model->arena, "synthetic-%u", id / FAMILY), FIRST_TID + id};
        struct pl_report_thread thread = {pl_arena_format(&model->arena, "worker-%u", id),
                                          id / FAMILY, FIRST_TID + id};
        PL_TRY_ALLOC(process.name && thread.name && pl_vector_push(&model->threads, thread) &&
                     (id % FAMILY || pl_vector_push(&model->processes, process)));
    }
    return describe_code(model);
}

static struct pl_error *schedule(struct machine *machine, uint32_t tick, uint32_t core)
{
    uint32_t *running = &machine->running[core];
    double load = 0.5 + 0.45 * sin(tick / 900.0 + 2.5 * core / machine->model.info.cpu_count);
    if (*running != PL_NONE && chance(machine) < 0.04 * (1 - load)) {
        PL_TRY(add(machine, PL_STREAM_SWITCHES, 0, tick, *running, core,
                   chance(machine) < 0.02 ? PL_SWITCH_OUT_PREEMPTED : PL_SWITCH_OUT_BLOCKED));
        machine->is_running[*running] = false;
        *running = PL_NONE;
    }
    uint32_t next = (uint32_t)(pow(chance(machine), 3) * (double)machine->model.threads.count);
    if (*running == PL_NONE && !machine->is_running[next] && chance(machine) < 0.04 * load) {
        PL_TRY(add(machine, PL_STREAM_SWITCHES, 0, tick, next, core, PL_SWITCH_IN));
        machine->is_running[ *running = next] = true;
    }
    if (*running == PL_NONE)
        return NULL;
    machine->busy_ticks[core]++;
    machine->model.sources.items->samples++;
    return add(machine, PL_STREAM_SAMPLES, 0, tick, *running, core, PL_NS_PER_MS);
}

static struct pl_error *read_counters(struct machine *machine, uint32_t tick)
{
    uint32_t cores = machine->model.info.cpu_count;
    double busy = 0;
    for (uint32_t core = 0; core < cores; core++) {
        double cycles = machine->busy_ticks[core] * (core < cores / 2 ? 1.2e6 : 2.4e6);
        double per_cycle = (tick / 2500 == 2 ? 0.5 : 1.4) + 0.2 * chance(machine);
        PL_TRY(add(machine, PL_STREAM_COUNTER, CYCLES, tick, PL_NONE, core, (uint64_t)cycles));
        PL_TRY(add(machine, PL_STREAM_COUNTER, INSTRUCTIONS, tick, PL_NONE, core,
                   (uint64_t)(cycles * per_cycle)));
        busy += (double)machine->busy_ticks[core] / TICKS_PER_READING / cores;
        machine->busy_ticks[core] = 0;
    }
    machine->heat += (busy - machine->heat) / 40;
    PL_TRY(add(machine, PL_STREAM_COUNTER, POWER, tick, PL_NONE, PL_NONE,
               (uint64_t)(900 + 4000 * busy + 300 * chance(machine))));
    return add(machine, PL_STREAM_COUNTER, TEMPERATURE, tick, PL_NONE, PL_NONE,
               (uint64_t)(42000 + 25000 * machine->heat));
}

static struct pl_error *write_report(struct machine *machine, const char *path, uint32_t cores,
                                     uint32_t threads)
{
    PL_TRY(pl_writer_create(path, &machine->writer));
    PL_TRY(describe(&machine->model, cores, threads));
    for (uint32_t core = 0; core < cores; core++)
        machine->running[core] = PL_NONE;
    for (uint32_t tick = 0; tick <= TICKS; tick++) {
        if (tick == LOSS_TO)
            PL_TRY(add(machine, PL_STREAM_LOSSES, 0, tick, PL_NONE, 0, LOSS_TO - LOSS_FROM));
        if (tick % TICKS_PER_READING == 0)
            PL_TRY(read_counters(machine, tick));
        for (uint32_t core = 0; core < cores && tick < TICKS; core++)
            PL_TRY(schedule(machine, tick, core));
    }
    return pl_writer_commit(machine->writer, &machine->model, PL_STAGE_COMPLETE);
}

int main(int argc, char **argv)
{
    static struct machine machine;
    long cores = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    long threads = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (cores < 2 || cores > MOST_CORES || threads < 1 || threads > MOST_THREADS)
        return 2;
    pl_model_init(&machine.model);
    struct pl_error *error = write_report(&machine, argv[1], (uint32_t)cores, (uint32_t)threads);
    if (error)
        fprintf(stderr, "%s\n", pl_error_message(error));
    pl_writer_destroy(machine.writer);
    pl_model_deinit(&machine.model);
    return pl_succeeded(error) ? 0 : 1;
}
