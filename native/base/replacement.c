/* Drafts lie beside the file that they will replace, or beside the one that a link leads to. */
#include "base/replacement.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

struct pl_error *pl_replacement_init(struct pl_replacement *replacement, const char *path)
{
    *replacement = (struct pl_replacement){.fd = -1};
    enum pl_file_kind kind = pl_path_info(path).kind;
    replacement->path = kind == PL_FILE_REGULAR ? pl_path_resolve(path) : NULL;
    if (!replacement->path)
        PL_TRY_ALLOC(replacement->path = strdup(path));
    if (kind == PL_FILE_REGULAR || kind == PL_FILE_ABSENT) {
        PL_AUTO_FREE char *draft = pl_format("%s.%" PRIx64, replacement->path, pl_clock_wall_ns());
        PL_TRY_ALLOC(draft);
        if (pl_succeeded(pl_file_create(draft, false, &replacement->fd))) {
            replacement->draft = PL_TAKE(draft);
            return NULL;
        }
    }
    return pl_file_create(path, true, &replacement->fd);
}

void pl_replacement_deinit(struct pl_replacement *replacement)
{
    pl_file_close(&replacement->fd);
    if (replacement->draft)
        pl_file_remove(replacement->draft);
    free(replacement->draft);
    free(replacement->path);
}

struct pl_error *pl_replacement_commit(struct pl_replacement *replacement)
{
    if (replacement->draft)
        PL_TRY(pl_file_rename(replacement->draft, replacement->path));
    free(PL_TAKE(replacement->draft));
    return NULL;
}
