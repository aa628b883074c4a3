/* Goes through the frames three times: for their description, for a survey of their times, and for
 * their events. Frames are not in order of time, and only the survey lets events go ahead before
 * all are read. In a growing capture the first two keep ahead of the third. */
#include "source/apc/source.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "source/apc/clock.h"
#include "source/apc/pass.h"
#include "source/spe/trace.h"

enum {
    STRETCH_BYTES = 256 << 10,
    /* A ring is in order of time but for records that interrupt each other. */
    DISORDER_MS = 5,
    /* The daemon sends each buffer ten times a second. */
    LIVE_LAG_MS = 400,
};

struct stretch {
    uint64_t end;         /* in the file */
    uint64_t earliest_ns; /* of its events and of all that follow */
};

struct apc_source {
    struct pl_source source;
    struct pl_apc files;
    int fd;
    struct pl_bytes frames;
    struct pl_apc_description description;
    struct pl_apc_pass survey;
    struct pl_apc_pass pass;
    struct pl_apc_decoder decoder;
    PL_VECTOR(struct stretch) stretches;
    size_t next_stretch;
    uint64_t described_size;
    uint64_t promised_ns;
    bool is_growing;
    bool has_begun;
    bool needs_second_look; /* following has shown something other than the whole capture would */
};

static struct pl_error *describe_new_frames(struct apc_source *apc)
{
    struct pl_cursor rest = pl_cursor_at(apc->frames, apc->described_size);
    /* A live session's documents are all there before its first frame. */
    struct pl_cursor first = rest;
    struct pl_cursor frame;
    if (!apc->described_size && (!apc->is_growing || pl_apc_next_frame(&first, &frame)))
        PL_TRY(pl_apc_description_begin(&apc->description));
    while (pl_apc_next_frame(&rest, &frame))
        PL_TRY(pl_apc_describe(&apc->description, frame));
    apc->described_size = pl_cursor_offset(&rest);
    return NULL;
}

static struct pl_error *survey_new_frames(struct apc_source *apc)
{
    size_t first = apc->stretches.count;
    uint64_t start = first ? pl_vector_last(&apc->stretches)->end : 0;
    struct pl_cursor rest =
        pl_cursor_at((struct pl_bytes){apc->frames.data, apc->described_size}, start);
    apc->survey.is_mapped_for_good = !apc->is_growing;
    while (pl_cursor_left(&rest)) {
        apc->survey.earliest_ns = UINT64_MAX;
        for (struct pl_cursor frame;
             pl_cursor_offset(&rest) - start < STRETCH_BYTES && pl_apc_next_frame(&rest, &frame);)
            PL_TRY(pl_apc_pass_take(&apc->survey, frame));
        struct stretch stretch = {pl_cursor_offset(&rest), apc->survey.earliest_ns};
        PL_TRY_ALLOC(pl_vector_push(&apc->stretches, stretch));
        pl_file_release_pages((struct pl_bytes){apc->frames.data + start, stretch.end - start});
        apc->needs_second_look |= stretch.earliest_ns < apc->promised_ns;
        start = stretch.end;
    }
    struct stretch *stretches = apc->stretches.items;
    for (size_t i = apc->stretches.count; i-- > apc->next_stretch + 1;)
        stretches[i - 1].earliest_ns =
            PL_MIN(stretches[i - 1].earliest_ns, stretches[i].earliest_ns);
    return NULL;
}

static struct pl_error *look_ahead(struct apc_source *apc)
{
    struct pl_apc_description *description = &apc->description;
    struct pl_recording *recording = &apc->source.recording;
    apc->is_growing = apc->is_growing && pl_apc_is_recording(apc->fd);
    if (pl_file_info(apc->fd).size > apc->frames.size) {
        pl_file_unmap(&apc->frames);
        PL_TRY(pl_file_map(apc->fd, apc->files.path, &apc->frames));
    } else if (apc->is_growing) {
        return NULL;
    }
    apc->source.bytes_total = apc->frames.size;
    PL_TRY(describe_new_frames(apc));
    if (!description->has_summary && apc->is_growing)
        return NULL;
    if (!description->has_summary)
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s is %s", apc->files.path,
                            apc->frames.size ? "damaged: it has no summary frame" : "empty"),
            "copy it from the target again, in binary mode, or record again");
    /* The formats of tracepoints follow their attributes, and the samples follow both. */
    if (apc->is_growing && !apc->has_begun && !description->has_events)
        return NULL;
    recording->is_outdated |=
        apc->has_begun && description->kallsyms.size != recording->kallsyms.size;
    apc->needs_second_look |=
        apc->has_begun && (description->premises.size || description->cookies.count ||
                           description->perf.keys.count > description->roles.count);
    PL_TRY(pl_apc_description_settle(description));
    if (!description->perf.has_raw_clock && description->roles.count) {
        apc->needs_second_look |= apc->is_growing;
        if (!apc->has_begun)
            PL_TRY(pl_apc_synchronize(description, apc->frames));
    }
    /* The daemon hands SPE's bytes over whenever a buffer fills, however old they are. */
    apc->needs_second_look |= apc->is_growing && apc->source.spe;
    apc->has_begun = true;
    PL_TRY(survey_new_frames(apc));
    if (apc->source.spe && !apc->is_growing)
        pl_spe_trace_close(apc->source.spe, apc->frames);
    return NULL;
}

static struct pl_error *warn_of_ending(struct apc_source *apc)
{
    struct pl_recording *recording = &apc->source.recording;
    const struct pl_xml *note = NULL;
    pl_error_destroy(pl_apc_document(&apc->files, PL_APC_NOTE_NAME, &note));
    PL_XML_EACH (warning, note, "warning")
        PL_TRY(pl_recording_warn(recording, pl_xml_text(warning, "remedy"), "%s",
                                 pl_xml_text(warning, "text")));
    bool is_cut = apc->described_size < apc->frames.size;
    recording->is_incomplete =
        is_cut || !apc->description.captured || !pl_xml_flag(note, "complete", true);
    if (!apc->description.captured)
        return pl_recording_warn(recording,
                                 "end gatord with Ctrl-C or SIGTERM, which lets it write the file",
                                 "the capture is incomplete: without captured.xml, its polled "
                                 "counters have no names, and its last moments may be missing");
    if (is_cut)
        return pl_recording_warn(recording, "copy it again from where it was made, or record again",
                                 "the capture is incomplete: its frames end at byte %" PRIu64
                                 " of %zu",
                                 apc->described_size, apc->frames.size);
    return recording->is_incomplete
               ? pl_recording_warn(recording, "its last moments are missing",
                                   "the capture is incomplete: it was cut off, or is still being "
                                   "recorded")
               : NULL;
}

static struct pl_error *conclude(struct apc_source *apc)
{
    struct pl_recording *recording = &apc->source.recording;
    const struct pl_apc_pass *pass = &apc->pass;
    recording->is_outdated |= apc->needs_second_look;
    PL_TRY(warn_of_ending(apc));
    uint64_t damaged = apc->description.damaged_frames + pass->damaged_frames;
    if (damaged)
        PL_TRY(pl_recording_warn(recording, "copy the capture again from where it was made",
                                 "parts of %" PRIu64 " frames make no sense, and were left out",
                                 damaged));
    if (pass->foreign_channels)
        PL_TRY(pl_recording_warn(recording, "only Streamline shows it",
                                 "a GPU timeline, or other data in a form that Pathline does not "
                                 "read, was left out"));
    if (pass->has_estimates)
        PL_TRY(pl_recording_warn(recording, "for exact counts, sample on them: COUNTER@EVERY",
                                 "gatord estimated some counters from the periods of their "
                                 "samples, which can be far off"));
    if (!pass->has_samples && !apc->source.spe)
        PL_TRY(pl_recording_warn(recording,
                                 "unless its rate was none, see gatord's own output: it goes on "
                                 "when the kernel refuses to sample",
                                 "gatord sent no samples"));
    PL_TRY(pl_apc_counters_warn(&apc->description.counters));
    return pl_annotation_decoder_finish(&apc->pass.annotations, recording);
}

static uint64_t promise(const struct apc_source *apc)
{
    uint64_t until_ns = apc->next_stretch < apc->stretches.count
                            ? apc->stretches.items[apc->next_stretch].earliest_ns
                            : UINT64_MAX;
    uint64_t latest_ns = PL_MAX(apc->survey.latest_ns, apc->pass.latest_ns);
    if (apc->is_growing)
        until_ns = PL_MIN(until_ns, latest_ns - PL_MIN(latest_ns, LIVE_LAG_MS * PL_NS_PER_MS));
    until_ns = PL_MIN(until_ns, latest_ns);
    return until_ns - PL_MIN(until_ns, DISORDER_MS * PL_NS_PER_MS);
}

static struct pl_error *read_stretch(struct apc_source *apc, struct pl_batch *batch)
{
    uint64_t start = apc->source.bytes_read;
    uint64_t end = apc->stretches.items[apc->next_stretch++].end;
    batch->storage = apc->description.premises;
    apc->description.premises = (struct pl_buffer){0};
    apc->pass.items = &batch->storage;
    struct pl_bytes stretch = {apc->frames.data + start, end - start};
    struct pl_cursor rest = pl_cursor_of(stretch);
    for (struct pl_cursor frame; pl_apc_next_frame(&rest, &frame);)
        PL_TRY(pl_apc_pass_take(&apc->pass, frame));
    pl_file_release_pages(stretch);
    apc->source.bytes_read = end;
    apc->promised_ns = batch->ordered_until_ns = PL_MAX(apc->promised_ns, promise(apc));
    PL_TRY(pl_apc_items_list(batch));
    return pl_annotation_decoder_move(&apc->pass.annotations, PL_APC_ANNOTATION, batch);
}

static struct pl_error *read_batch(struct pl_source *source, struct pl_batch *batch)
{
    struct apc_source *apc = (struct apc_source *)source;
    if (apc->is_growing)
        PL_TRY(look_ahead(apc));
    if (apc->next_stretch < apc->stretches.count)
        return read_stretch(apc, batch);
    batch->is_waiting = apc->is_growing;
    batch->is_last = !apc->is_growing;
    return batch->is_last ? conclude(apc) : NULL;
}

static void decode(struct pl_source *source, const struct pl_raw_event *raw, struct pl_event *event)
{
    struct apc_source *apc = (struct apc_source *)source;
    pl_apc_item_decode(&apc->decoder, &apc->description, raw, event);
}

static void deinit(struct pl_source *source)
{
    struct apc_source *apc = (struct apc_source *)source;
    pl_apc_pass_deinit(&apc->pass);
    pl_apc_pass_deinit(&apc->survey);
    pl_apc_description_deinit(&apc->description);
    pl_map_deinit(&apc->decoder.pids_by_tid);
    pl_vector_deinit(&apc->stretches);
    pl_file_unmap(&apc->frames);
    pl_file_close(&apc->fd);
    pl_apc_deinit(&apc->files);
}

static struct pl_error *open_files(struct apc_source *apc, const char *path)
{
    PL_TRY(pl_apc_init(&apc->files, path));
    PL_TRY(pl_apc_open_frames(&apc->files, &apc->fd));
    apc->source.recording.is_from_gatord = true;
    apc->source.zip_size = apc->files.data ? pl_file_info(apc->files.zip_fd).size : 0;
    PL_TRY(pl_apc_image_folder(&apc->files, &apc->source.recording.image_folder));
    return look_ahead(apc);
}

struct pl_error *pl_apc_source_open(const char *path, bool follows, struct pl_source **source)
{
    struct apc_source *apc = calloc(1, sizeof *apc);
    PL_TRY_ALLOC(apc);
    apc->source = (struct pl_source){.read = read_batch, .decode = decode, .deinit = deinit};
    apc->fd = -1;
    apc->is_growing = follows;
    apc->description.source = &apc->source;
    apc->description.files = &apc->files;
    apc->survey.description = apc->pass.description = &apc->description;
    struct pl_error *error = open_files(apc, path);
    if (error)
        pl_source_destroy(&apc->source);
    else
        *source = &apc->source;
    return error;
}

struct pl_error *pl_apc_explain_lookalike(const char *path)
{
    PL_AUTO_FREE char *name = strdup(path);
    PL_TRY_ALLOC(name);
    pl_path_normalize(name);
    if (pl_ends_with(name, ".apd"))
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED,
                            "%s is an analysis by Streamline, whose format is closed", path),
            "open the .apc that it was made from");
    if (pl_ends_with(name, ".apc") && pl_path_info(path).kind == PL_FILE_FOLDER)
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s lacks its data, the file " PL_APC_DATA_NAME, path),
            "copy the whole folder from the target again");
    PL_AUTO_FREE char *folder = pl_path_folder(name);
    PL_TRY_ALLOC(folder);
    if (pl_ends_with(folder, ".apc") && pl_is_apc(folder))
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s is only a part of a capture", path),
            "open its folder, %s", folder);
    return NULL;
}
