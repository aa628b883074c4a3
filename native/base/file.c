/* Files and folders. */
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    PRIVATE_FILE = 0600,
    PRIVATE_FOLDER = 0700,
    READ_STEP = 64 << 10,
    DEEPEST_REMOVAL = 64,
};

static struct pl_file_info describe(const struct stat *status)
{
    enum pl_file_kind kind = PL_FILE_OTHER;
    if (S_ISREG(status->st_mode))
        kind = PL_FILE_REGULAR;
    else if (S_ISDIR(status->st_mode))
        kind = PL_FILE_FOLDER;
    return (struct pl_file_info){
        .kind = kind,
        .size = (uint64_t)status->st_size,
        .modified_ns =
            (uint64_t)status->st_mtim.tv_sec * PL_NS_PER_SECOND + (uint64_t)status->st_mtim.tv_nsec,
        .device = status->st_dev,
        .inode = status->st_ino,
    };
}

struct pl_file_info pl_path_info(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? describe(&status) : (struct pl_file_info){0};
}

struct pl_file_info pl_file_info(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? describe(&status) : (struct pl_file_info){0};
}

uint32_t pl_path_generation(const char *path)
{
    PL_AUTO_CLOSE int fd = -1;
    long generation = 0;
    if (!pl_succeeded(pl_file_open(path, &fd)) || ioctl(fd, FS_IOC_GETVERSION, &generation) != 0)
        return 0;
    return (uint32_t)generation;
}

bool pl_path_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

char *pl_path_resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved || errno != ENOMEM ? resolved : pl_noted(NULL);
}

struct pl_error *pl_file_open(const char *path, int *fd)
{
    enum pl_file_kind kind = pl_path_info(path).kind;
    if (kind == PL_FILE_FOLDER || kind == PL_FILE_OTHER)
        return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s is not a regular file", path),
                               "check the path");
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (opened < 0)
        return pl_error_from_errno(errno, "cannot open %s", path);
    *fd = opened;
    return NULL;
}

struct pl_error *pl_file_create(const char *path, bool replace, int *fd)
{
    int opened =
        open(path, O_RDWR | O_CREAT | O_CLOEXEC | (replace ? O_TRUNC : O_EXCL), PRIVATE_FILE);
    if (opened < 0)
        return pl_error_from_errno(errno, "cannot create %s", path);
    *fd = opened;
    return NULL;
}

void pl_file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

struct pl_error *pl_file_finish(int *fd, const char *name)
{
    int failure = close(*fd) == 0 || errno == EINTR ? 0 : errno;
    *fd = -1;
    return failure ? pl_error_from_errno(failure, "cannot write %s", name) : NULL;
}

struct pl_error *pl_file_sync(int fd, const char *name)
{
    bool is_done = fsync(fd) == 0 || errno == EINVAL; /* which is for what cannot be synced */
    return is_done ? NULL : pl_error_from_errno(errno, "cannot write %s", name);
}

struct pl_error *pl_file_read_at(int fd, const char *name, uint64_t offset, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return pl_error_damaged(name, offset + done, "it ends early");
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return pl_error_from_errno(errno, "cannot read %s", name);
    }
    return NULL;
}

struct pl_error *pl_file_write(int fd, const char *name, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return pl_error_from_errno(errno, "cannot write %s", name);
    }
    return NULL;
}

/* Appends what one read gives: nothing at the end of the file. */
static struct pl_error *read_some(int fd, const char *name, struct pl_buffer *buffer)
{
    uint8_t *place = pl_buffer_extend(buffer, READ_STEP);
    PL_TRY_ALLOC(place);
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, place, READ_STEP));
    buffer->size -= READ_STEP - (got > 0 ? (size_t)got : 0);
    return got < 0 ? pl_error_from_errno(errno, "cannot read %s", name) : NULL;
}

struct pl_error *pl_file_copy(int from_fd, const char *from_name, int to_fd, const char *to_name)
{
    PL_AUTO_BUFFER struct pl_buffer piece = {0};
    do {
        piece.size = 0;
        PL_TRY(read_some(from_fd, from_name, &piece));
        PL_TRY(pl_file_write(to_fd, to_name, piece.data, piece.size));
    } while (piece.size);
    return NULL;
}

struct pl_error *pl_file_load(const char *path, size_t limit, struct pl_buffer *contents)
{
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(pl_file_open(path, &fd));
    size_t start = contents->size;
    for (size_t before = SIZE_MAX; before != contents->size;) {
        before = contents->size;
        struct pl_error *error = read_some(fd, path, contents);
        if (!error && contents->size - start > limit)
            error = pl_error_create(PL_ERROR_LIMIT, "%s is larger than %zu bytes", path, limit);
        if (error) {
            contents->size = start;
            return error;
        }
    }
    return NULL;
}

struct pl_error *pl_file_store(const char *path, struct pl_bytes contents)
{
    return pl_file_store_parts(path, &contents, 1);
}

struct pl_error *pl_file_store_parts(const char *path, const struct pl_bytes *parts, size_t count)
{
    PL_AUTO_FREE char *draft = pl_format("%s.XXXXXX", path);
    PL_TRY_ALLOC(draft);
    PL_AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return pl_error_from_errno(errno, "cannot create %s", path);
    struct pl_error *error = NULL;
    for (size_t i = 0; i < count && !error; i++)
        error = pl_file_write(fd, path, parts[i].data, parts[i].size);
    if (!error)
        error = pl_file_finish(&fd, path);
    if (!error)
        error = pl_file_rename(draft, path);
    if (error)
        pl_file_remove(draft);
    return error;
}

void pl_file_touch(int fd)
{
    futimens(fd, NULL);
}

struct pl_error *pl_file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? NULL : pl_error_from_errno(errno, "cannot write %s", to);
}

void pl_file_remove(const char *path)
{
    unlink(path);
}

struct pl_error *pl_file_map(int fd, const char *name, struct pl_bytes *mapping)
{
    uint64_t size = pl_file_info(fd).size;
    void *data = size ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (data == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return pl_error_from_errno(errno, "cannot read %s", name);
    *mapping = (struct pl_bytes){data, (size_t)size};
    return NULL;
}

void pl_file_unmap(struct pl_bytes *mapping)
{
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
    *mapping = (struct pl_bytes){0};
}

void pl_file_release_pages(struct pl_bytes part)
{
    size_t into_page = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    if (part.size)
        madvise((void *)(part.data - into_page), part.size + into_page, MADV_DONTNEED);
}

struct pl_error *pl_folder_create(const char *path)
{
    PL_AUTO_FREE char *prefix = pl_format("%s/", path);
    PL_TRY_ALLOC(prefix);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int failure = mkdir(prefix, PRIVATE_FOLDER) == 0 ? 0 : errno;
        if (failure && pl_path_info(prefix).kind != PL_FILE_FOLDER)
            return pl_error_from_errno(failure, "cannot create the folder %s", prefix);
        *slash = '/';
    }
    return NULL;
}

struct pl_error *pl_folder_create_temporary(char **path)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    PL_AUTO_FREE char *created = pl_format("%s/pathline-XXXXXX", parent);
    PL_TRY_ALLOC(created);
    if (!mkdtemp(created))
        return pl_error_advise(pl_error_from_errno(errno, "cannot create a folder in %s", parent),
                               "set TMPDIR to a folder that can be written to");
    *path = PL_TAKE(created);
    return NULL;
}

/* It allocates nothing, since it often clears up after memory has run out. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void remove_at(int parent_fd, const char *name, uint64_t device, unsigned depth)
{
    if (unlinkat(parent_fd, name, 0) == 0)
        return;
    PL_AUTO_CLOSE int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (!depth)
        device = pl_file_info(fd).device;
    bool enters = fd >= 0 && depth < DEEPEST_REMOVAL && pl_file_info(fd).device == device;
    struct dirent64 entries[4];
    for (ssize_t size; enters && (size = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (const char *next = (const char *)entries; next < (const char *)entries + size;) {
            const struct dirent64 *entry = (const void *)next;
            if (!pl_equals(entry->d_name, ".") && !pl_equals(entry->d_name, ".."))
                remove_at(fd, entry->d_name, device, depth + 1);
            next += entry->d_reclen;
        }
    }
    unlinkat(parent_fd, name, AT_REMOVEDIR);
}

void pl_folder_remove(const char *path)
{
    remove_at(AT_FDCWD, path, 0, 0);
}

static int compare_names(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static struct pl_error *visit_entry(const char *folder, const char *name, unsigned depth,
                                    pl_folder_visitor *visit, void *context)
{
    if (pl_equals(name, ".") || pl_equals(name, ".."))
        return NULL;
    PL_AUTO_FREE char *path =
        pl_format("%s%s%s", folder, pl_ends_with(folder, "/") ? "" : "/", name);
    PL_TRY_ALLOC(path);
    struct stat status;
    if (lstat(path, &status) != 0)
        return NULL;
    struct pl_file_info info = S_ISLNK(status.st_mode) ? pl_path_info(path) : describe(&status);
    PL_TRY(visit(context, path, &info));
    if (depth && S_ISDIR(status.st_mode) && access(path, R_OK | X_OK) == 0)
        return pl_folder_walk(path, depth - 1, visit, context);
    return NULL;
}

struct pl_error *pl_folder_walk(const char *path, unsigned depth, pl_folder_visitor *visit,
                                void *context)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, compare_names);
    if (count < 0)
        return pl_error_from_errno(errno, "cannot list %s", path);
    struct pl_error *error = NULL;
    for (int i = 0; i < count; i++) {
        if (!error)
            error = visit_entry(path, entries[i]->d_name, depth, visit, context);
        free(entries[i]);
    }
    free(entries);
    return error;
}
