/* Counts what is lost, unnamed or cut short. */
#include "query/quality.h"

#include "query/place.h"
#include "query/scan.h"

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

const char *pl_truncation_remedy(enum pl_truncation reason, const struct pl_report_image *image)
{
    /* JIT code has no frame tables, so copying the stack does not help there. */
    if (reason == PL_TRUNCATION_NO_FRAME_POINTER && image && image->kind == PL_IMAGE_JIT)
        return "have the runtime keep frame pointers: for Java, -XX:+PreserveFramePointer";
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

/* `blamed` is an image whose `affected` already holds these steps, or PL_NONE. */
static void count_steps(const struct pl_model *model, const struct pl_step *step,
                        const struct pl_step *end, uint32_t blamed, struct pl_quality *quality)
{
    for (; step < end; step++) {
        if (!step->self.samples)
            continue;
        const struct pl_report_frame *frame = &model->frames.items[step->frame];
        struct pl_image_quality *image = &quality->images[frame->image];
        struct pl_place place = pl_place_first(model, step->frame, true);
        pl_cost_add(&image->self, step->self);
        if (place.file == PL_NONE)
            pl_cost_add(&image->without_lines, step->self);
        if (!(model->functions.items[place.function].flags & PL_FUNCTION_UNRESOLVED))
            continue;
        pl_cost_add(&image->unresolved, step->self);
        pl_cost_add(&quality->unresolved, step->self);
        if (frame->image != blamed)
            pl_cost_add(&image->affected, step->self);
    }
}

static void count_truncated(const struct pl_model *model, const struct pl_step *steps,
                            uint32_t root, struct pl_quality *quality)
{
    uint64_t stored_reason = model->frames.items[steps[root].frame].address;
    enum pl_truncation reason = stored_reason < PL_TRUNCATION_COUNT
                                    ? (enum pl_truncation)stored_reason
                                    : PL_TRUNCATION_NONE;
    pl_cost_add(&quality->truncated, steps[root].total);
    pl_cost_add(&quality->truncated_by[reason], steps[root].total);
    for (uint32_t child = root + 1; child < steps[root].end; child = steps[child].end) {
        uint32_t image = model->frames.items[steps[child].frame].image;
        pl_cost_add(&quality->images[image].truncated[reason], steps[child].total);
        if (pl_truncation_is_fault_of_image(reason))
            pl_cost_add(&quality->images[image].affected, steps[child].total);
        count_steps(model, &steps[child], &steps[steps[child].end],
                    pl_truncation_is_fault_of_image(reason) ? image : PL_NONE, quality);
    }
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
    const struct pl_model *model = request->model;
    const struct pl_profile *profile;
    PL_TRY(pl_profile_get(request, source, &profile));
    *quality = (struct pl_quality){.whole = &profile->whole};
    PL_TRY_ARRAY(&request->arena, quality->images, model->images.count);
    const struct pl_step *steps = profile->steps;
    for (uint32_t root = 0; root < profile->step_count; root = steps[root].end) {
        uint32_t image = model->frames.items[steps[root].frame].image;
        if (model->images.items[image].kind == PL_IMAGE_TRUNCATED)
            count_truncated(model, steps, root, quality);
        else
            count_steps(model, &steps[root], &steps[steps[root].end], PL_NONE, quality);
    }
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
