/* Counts what is lost, unnamed or cut short. */
#include "query/quality.h"

#include "query/place.h"
#include "query/scan.h"
#include "query/spe/measures.h"

const struct pl_truncation_words *pl_truncation_words(enum pl_truncation reason)
{
    static const struct pl_truncation_words words[PL_TRUNCATION_COUNT] = {
        [PL_TRUNCATION_NONE] = {"other", "the reason is unknown to this version of Pathline",
                                "upgrade Pathline", false},
        [PL_TRUNCATION_STACK_COPY] = {"stack-copy", "the recorded copy of the stack was too short",
                                      "record larger stack copies, or build with "
                                      "-fno-omit-frame-pointer and record with --call-graph fp",
                                      false},
        [PL_TRUNCATION_IMAGE_MISSING] = {"image-missing",
                                         "the file with the frame tables was not found",
                                         "analyse again with --image or --sysroot", true},
        [PL_TRUNCATION_NO_FRAME_TABLE] = {"no-frame-table", "the code has no frame table",
                                          "give the unstripped file with --image, or build with -g "
                                          "or -fasynchronous-unwind-tables",
                                          true},
        [PL_TRUNCATION_NO_FRAME_POINTER] = {"no-frame-pointer",
                                            "the chain of frame pointers breaks off",
                                            "record with --call-graph dwarf, or build with "
                                            "-fno-omit-frame-pointer",
                                            false},
        [PL_TRUNCATION_BAD_ADDRESS] = {"bad-address", "a return address lies in no known mapping",
                                       "if the code has no frame pointers, record with "
                                       "--call-graph dwarf",
                                       false},
        [PL_TRUNCATION_DEPTH_LIMIT] = {"depth-limit", "the stack is deeper than the limit",
                                       "for frame pointers, raise kernel.perf_event_max_stack on "
                                       "the target",
                                       false},
        [PL_TRUNCATION_NO_REGISTERS] = {"no-registers",
                                        "the sample lacks a register that unwinding needs",
                                        "record with --call-graph dwarf and all user registers",
                                        false},
    };
    return &words[reason];
}

const char *pl_truncation_remedy(const struct pl_model *model, enum pl_truncation reason,
                                 const struct pl_report_image *image)
{
    /* JIT code has no frame tables, so copying the stack does not help there. */
    if (reason == PL_TRUNCATION_NO_FRAME_POINTER && image && image->kind == PL_IMAGE_JIT)
        return "have the runtime keep frame pointers: for Java, -XX:+PreserveFramePointer";
    if (model->info.is_from_gatord &&
        (reason == PL_TRUNCATION_NO_FRAME_POINTER || reason == PL_TRUNCATION_BAD_ADDRESS ||
         reason == PL_TRUNCATION_NO_REGISTERS))
        return "gatord needs frame pointers: build with -fno-omit-frame-pointer, or record with "
               "pathline-agent";
    return pl_truncation_words(reason)->remedy;
}

uint32_t pl_truncation_image(const struct pl_model *model, const struct pl_quality *quality,
                             enum pl_truncation reason)
{
    uint32_t worst = PL_NONE;
    struct pl_cost most = {0};
    for (uint32_t image = 0; image < model->images.count; image++) {
        if (pl_cost_order(quality->images[image].truncated[reason], most) < 0) {
            most = quality->images[image].truncated[reason];
            worst = image;
        }
    }
    return worst;
}

bool pl_truncation_is_fault_of_image(enum pl_truncation reason)
{
    return reason == PL_TRUNCATION_IMAGE_MISSING || reason == PL_TRUNCATION_NO_FRAME_TABLE ||
           reason == PL_TRUNCATION_NO_FRAME_POINTER;
}

/* It reads the samples itself, since building the profile would take three times as long. */
struct survey {
    struct pl_request *request;
    uint32_t stream;
    struct pl_quality *quality;
    struct pl_arena scratch;
    /* For each stack under a "[truncated]" root, plus one: its node below that root, or the root.
     */
    uint32_t *broken_ends;
    struct pl_cost *by_stack;
    struct pl_cost *by_frame; /* of the stacks that are whole */
    struct pl_cost sum;
    double squared_weights;
};

static void survey_deinit(struct survey *survey)
{
    pl_arena_deinit(&survey->scratch);
}

static void find_broken_ends(const struct pl_model *model, uint32_t *ends)
{
    const struct pl_report_stack *stacks = model->stacks.items;
    for (uint32_t stack = 0; stack < model->stacks.count; stack++) {
        uint32_t parent = stacks[stack].parent;
        if (parent == PL_NONE) {
            uint32_t image = model->frames.items[stacks[stack].frame].image;
            ends[stack] = model->images.items[image].kind == PL_IMAGE_TRUNCATED ? stack + 1 : 0;
        } else {
            ends[stack] =
                ends[parent] && stacks[parent].parent == PL_NONE ? stack + 1 : ends[parent];
        }
    }
}

/* `blamed` is an image whose `affected` already holds this cost, or PL_NONE. */
static void count_leaf(const struct pl_model *model, uint32_t frame, struct pl_cost cost,
                       uint32_t blamed, struct pl_quality *quality)
{
    uint32_t image_id = model->frames.items[frame].image;
    struct pl_image_quality *image = &quality->images[image_id];
    struct pl_place place = pl_place_first(model, frame, true);
    pl_cost_add(&image->self, cost);
    if (place.file == PL_NONE)
        pl_cost_add(&image->without_lines, cost);
    if (!(model->functions.items[place.function].flags & PL_FUNCTION_UNRESOLVED))
        return;
    pl_cost_add(&image->unresolved, cost);
    pl_cost_add(&quality->unresolved, cost);
    if (image_id != blamed)
        pl_cost_add(&image->affected, cost);
}

static void count_truncated(const struct pl_model *model, uint32_t stack, uint32_t end,
                            struct pl_cost cost, struct pl_quality *quality)
{
    const struct pl_report_stack *stacks = model->stacks.items;
    uint32_t root = stacks[end].parent == PL_NONE ? end : stacks[end].parent;
    uint64_t stored_reason = model->frames.items[stacks[root].frame].address;
    enum pl_truncation reason = stored_reason < PL_TRUNCATION_COUNT
                                    ? (enum pl_truncation)stored_reason
                                    : PL_TRUNCATION_NONE;
    pl_cost_add(&quality->truncated, cost);
    pl_cost_add(&quality->truncated_by[reason], cost);
    if (root == end)
        return;
    uint32_t image = model->frames.items[stacks[end].frame].image;
    bool is_to_blame = pl_truncation_is_fault_of_image(reason);
    pl_cost_add(&quality->images[image].truncated[reason], cost);
    if (is_to_blame)
        pl_cost_add(&quality->images[image].affected, cost);
    count_leaf(model, stacks[stack].frame, cost, is_to_blame ? image : PL_NONE, quality);
}

static struct pl_error *add_samples(void *context, const struct pl_batch *batch)
{
    const size_t ahead = 16;
    struct survey *survey = context;
    const uint64_t *stacks = batch->columns[PL_STREAM_STACK];
    struct pl_cost sum = survey->sum;
    double squared_weights = survey->squared_weights;
    for (size_t row = 0; row < batch->count; row++) {
        if (row + ahead < batch->count)
            PL_PREFETCH(&survey->by_stack[stacks[row + ahead]]);
        struct pl_cost cost = {1, batch->columns[PL_STREAM_VALUE][row]};
        pl_cost_add(&sum, cost);
        squared_weights += (double)cost.weight * (double)cost.weight;
        pl_cost_add(&survey->by_stack[stacks[row]], cost);
    }
    survey->sum = sum;
    survey->squared_weights = squared_weights;
    return NULL;
}

static void count_stacks(const struct pl_model *model, struct survey *survey)
{
    for (uint32_t stack = 0; stack < model->stacks.count; stack++) {
        struct pl_cost cost = survey->by_stack[stack];
        if (!survey->broken_ends[stack])
            pl_cost_add(&survey->by_frame[model->stacks.items[stack].frame], cost);
        else if (cost.samples)
            count_truncated(model, stack, survey->broken_ends[stack] - 1, cost, survey->quality);
    }
}

static struct pl_error *build_quality(void *context, struct pl_cached *cached)
{
    struct survey *survey = context;
    const struct pl_model *model = survey->request->model;
    struct pl_whole *whole;
    PL_TRY_ARRAY(&cached->arena, whole, 0);
    PL_TRY_ARRAY(&cached->arena, survey->quality, 0);
    PL_TRY_ARRAY(&cached->arena, survey->quality->images, model->images.count);
    PL_TRY_ARRAY(&survey->scratch, survey->broken_ends, model->stacks.count);
    PL_TRY_ARRAY(&survey->scratch, survey->by_frame, model->frames.count);
    PL_TRY_ARRAY(&survey->scratch, survey->by_stack, model->stacks.count);
    find_broken_ends(model, survey->broken_ends);
    PL_TRY(pl_scan(survey->request, PL_STREAM_SAMPLES, survey->stream,
                   PL_COLUMN_BIT(PL_STREAM_VALUE) | PL_COLUMN_BIT(PL_STREAM_STACK), add_samples,
                   survey));
    count_stacks(model, survey);
    for (uint32_t frame = 0; frame < model->frames.count; frame++) {
        if (survey->by_frame[frame].samples)
            count_leaf(model, frame, survey->by_frame[frame], PL_NONE, survey->quality);
    }
    *whole = pl_whole_of(survey->sum, survey->squared_weights);
    survey->quality->whole = whole;
    cached->value = survey->quality;
    cached->bytes = model->images.count * sizeof *survey->quality->images;
    return NULL;
}

static struct pl_error *add_losses(void *context, const struct pl_batch *batch)
{
    uint64_t *lost = context;
    for (size_t row = 0; row < batch->count; row++)
        *lost += batch->columns[PL_STREAM_VALUE][row];
    return NULL;
}

/* Nobody knows whose records were lost, so the choice of threads does not narrow them. */
static struct pl_error *count_lost(const struct pl_request *request, uint32_t source,
                                   uint64_t *lost)
{
    const struct pl_selection *selection = &request->selection;
    if (!selection->from_ns && !selection->to_ns && !selection->span && !selection->cpu_count) {
        *lost = source == PL_NONE ? 0 : request->model->sources.items[source].lost;
        return NULL;
    }
    struct pl_request widened = *request;
    widened.selection.pid_count = widened.selection.tid_count = 0;
    return pl_scan(&widened, PL_STREAM_LOSSES, source, PL_COLUMN_BIT(PL_STREAM_VALUE), add_losses,
                   lost);
}

struct pl_error *pl_quality_measure(struct pl_request *request, uint32_t source,
                                    struct pl_quality *quality)
{
    PL_CLEANUP(survey_deinit)
    struct survey survey = {request, .stream = source == request->source
                                                   ? pl_measured_stream(source, request->measure)
                                                   : source};
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_QUALITY, survey.stream, build_quality, &survey,
                             &value));
    *quality = *(const struct pl_quality *)value;
    return count_lost(request, source, &quality->lost);
}

double pl_lost_percent(const struct pl_quality *quality)
{
    double lost = (double)quality->lost;
    return quality->lost ? 100 * lost / (lost + (double)quality->whole->cost.samples) : 0;
}

double pl_throttled_percent(const struct pl_model *model, uint32_t source)
{
    const struct pl_report_info *info = &model->info;
    if (info->end_ns <= info->start_ns)
        return 0;
    double available_ns = (double)(info->end_ns - info->start_ns) * PL_MAX(info->cpu_count, 1);
    return PL_MIN(100, 100 * (double)model->sources.items[source].throttled_ns / available_ns);
}
