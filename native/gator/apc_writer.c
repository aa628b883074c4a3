/* Writes the files of an .apc. */
#include "gator/apc_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "gator/apc.h"

struct pl_error *pl_apc_writer_init(struct pl_apc_writer *writer, const char *path)
{
    if (mkdir(path, S_IRWXU) != 0)
        return pl_error_from_errno(errno, "cannot create the capture %s", path);
    writer->path = path;
    writer->fd = -1;
    PL_AUTO_FREE char *data = pl_format("%s/" PL_APC_DATA_NAME, path);
    PL_AUTO_FREE char *draft = pl_format("%s/draft", path);
    PL_TRY_ALLOC(data && draft);
    PL_TRY(pl_apc_writer_note(writer, &(struct pl_status){0}, false));
    /* Whoever found it unlocked would take it for finished. */
    PL_TRY(pl_file_create(draft, false, &writer->fd));
    flock(writer->fd, LOCK_EX);
    return pl_file_rename(draft, data);
}

void pl_apc_writer_deinit(struct pl_apc_writer *writer)
{
    if (writer->path)
        pl_file_close(&writer->fd);
    pl_buffer_deinit(&writer->warnings);
}

struct pl_error *pl_apc_writer_store(const struct pl_apc_writer *writer, const char *name,
                                     struct pl_bytes document)
{
    PL_AUTO_FREE char *path = pl_format("%s/%s", writer->path, name);
    PL_TRY_ALLOC(path);
    return pl_file_store(path, document);
}

struct pl_error *pl_apc_writer_append(struct pl_apc_writer *writer, struct pl_bytes frame)
{
    writer->size += frame.size;
    return pl_file_write(writer->fd, writer->path, frame.data, frame.size);
}

void pl_apc_writer_warn(struct pl_apc_writer *writer, const char *text, const char *remedy)
{
    pl_buffer_print(&writer->warnings, "  <warning");
    pl_xml_put(&writer->warnings, "text", text);
    pl_xml_put(&writer->warnings, "remedy", remedy);
    pl_buffer_print(&writer->warnings, "/>\n");
}

struct pl_error *pl_apc_writer_note(struct pl_apc_writer *writer, const struct pl_status *status,
                                    bool is_complete)
{
    PL_AUTO_BUFFER struct pl_buffer note = {0};
    pl_buffer_print(&note,
                    PL_XML_DECLARATION
                    "<pathline version=\"1\" complete=\"%s\" elapsed_ns=\"%" PRIu64
                    "\" samples=\"%" PRIu64 "\" lost=\"%" PRIu64 "\">\n%s</pathline>\n",
                    is_complete ? "yes" : "no", status->elapsed_ns, status->samples, status->lost,
                    pl_buffer_text(&writer->warnings));
    PL_TRY_ALLOC(!note.failed);
    return pl_apc_writer_store(writer, PL_APC_NOTE_NAME, pl_buffer_bytes(&note));
}
