/* Drafts lie beside the file that they will replace, or beside the one that a link leads to. Where
 * the file system allows, they have no name until they are whole, so that a kill leaves none. */
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

static const char OWN_DESCRIPTORS[] = "/proc/self/fd";

static struct pl_error *create_draft(struct pl_replacement *replacement)
{
    PL_AUTO_FREE char *folder = pl_path_folder(replacement->path);
    PL_TRY_ALLOC(folder);
    PL_AUTO_FREE char *draft = pl_format("%s/.pathline-%" PRIx64, folder, pl_clock_wall_ns());
    PL_TRY_ALLOC(draft);
    if (pl_path_info(OWN_DESCRIPTORS).kind == PL_FILE_FOLDER)
        replacement->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    replacement->is_nameless = replacement->fd >= 0;
    if (!replacement->is_nameless)
        replacement->fd = open(draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (replacement->fd < 0)
        return pl_error_from_errno(errno, "cannot create %s", replacement->path);
    replacement->draft = PL_TAKE(draft);
    return NULL;
}

struct pl_error *pl_replacement_init(struct pl_replacement *replacement, const char *path)
{
    *replacement = (struct pl_replacement){.fd = -1};
    enum pl_file_kind kind = pl_path_info(path).kind;
    errno = 0;
    replacement->path = kind == PL_FILE_REGULAR ? pl_path_resolve(path) : NULL;
    PL_TRY_ALLOC(replacement->path || (errno != ENOMEM && (replacement->path = strdup(path))));
    /* A link that leads to no name, as /dev/stdout can, must not be renamed over. */
    if ((kind == PL_FILE_REGULAR || kind == PL_FILE_ABSENT) &&
        !pl_path_is_link(replacement->path)) {
        struct pl_error *error = create_draft(replacement);
        /* A file may be written to although its folder may not. */
        if (!error || pl_error_code(error) != PL_ERROR_PERMISSION)
            return error;
        pl_error_destroy(error);
    }
    return pl_file_create(path, true, &replacement->fd);
}

void pl_replacement_deinit(struct pl_replacement *replacement)
{
    pl_file_close(&replacement->fd);
    if (replacement->draft && !replacement->is_nameless)
        pl_file_remove(replacement->draft);
    free(replacement->draft);
    free(replacement->path);
}

static struct pl_error *name_draft(struct pl_replacement *replacement)
{
    char own[sizeof OWN_DESCRIPTORS + sizeof "/2147483647"];
    snprintf(own, sizeof own, "%s/%d", OWN_DESCRIPTORS, replacement->fd);
    if (linkat(AT_FDCWD, own, AT_FDCWD, replacement->draft, AT_SYMLINK_FOLLOW) != 0)
        return pl_error_from_errno(errno, "cannot write %s", replacement->path);
    replacement->is_nameless = false;
    return NULL;
}

struct pl_error *pl_replacement_commit(struct pl_replacement *replacement)
{
    if (replacement->is_nameless)
        PL_TRY(name_draft(replacement));
    PL_TRY(pl_file_finish(&replacement->fd, replacement->path));
    if (replacement->draft)
        PL_TRY(pl_file_rename(replacement->draft, replacement->path));
    free(PL_TAKE(replacement->draft));
    return NULL;
}

struct pl_error *pl_replacement_store(const char *path, struct pl_bytes contents)
{
    PL_AUTO_REPLACEMENT struct pl_replacement file;
    PL_TRY(pl_replacement_init(&file, path));
    PL_TRY(pl_file_write(file.fd, path, contents.data, contents.size));
    return pl_replacement_commit(&file);
}

struct pl_error *pl_replacement_check(const char *path)
{
    struct pl_file_info info = pl_path_info(path);
    if (info.kind != PL_FILE_REGULAR || !info.size)
        return NULL;
    return pl_error_advise(pl_error_create(PL_ERROR_EXISTS, "%s already exists", path),
                           "choose another name, or replace it with --force");
}
