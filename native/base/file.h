/* Files and folders. Descriptors are close-on-exec, and what is created is private to the user. */
#ifndef PL_BASE_FILE_H
#define PL_BASE_FILE_H

#include "base/buffer.h"
#include "base/error.h"

enum pl_file_kind {
    PL_FILE_ABSENT,
    PL_FILE_REGULAR,
    PL_FILE_FOLDER,
    PL_FILE_OTHER,
};

struct pl_file_info {
    enum pl_file_kind kind;
    uint64_t size;
    uint64_t modified_ns; /* since 1970 */
    uint64_t device;
    uint64_t inode;
};

/* Follows symbolic links. */
struct pl_file_info pl_path_info(const char *path);
struct pl_file_info pl_file_info(int fd);
/* Tells apart the files that have had one inode number. 0 if the file system does not say. */
uint32_t pl_path_generation(const char *path);
bool pl_path_is_link(const char *path);
/* Allocated; null when the path leads nowhere. */
char *pl_path_resolve(const char *path);

/* Opens a regular file for reading. Refuses anything else, since a recording can name a FIFO or a
 * device, which would block or have effects. */
struct pl_error *pl_file_open(const char *path, int *fd);
/* Creates a file to read and write. Unless `replace`, fails if there is one. */
struct pl_error *pl_file_create(const char *path, bool replace, int *fd);
/* Closes `*fd` unless it is negative, and makes it so. */
void pl_file_close(int *fd);
#define PL_AUTO_CLOSE PL_CLEANUP(pl_file_close)

/* In these, `name` is only for messages. */
/* Closes a file that was written. A network file system may tell of a full disk only now. */
struct pl_error *pl_file_finish(int *fd, const char *name);
/* Waits until the disk has the file. */
struct pl_error *pl_file_sync(int fd, const char *name);
struct pl_error *pl_file_read_at(int fd, const char *name, uint64_t offset, void *data,
                                 size_t size);
struct pl_error *pl_file_write(int fd, const char *name, const void *data, size_t size);
struct pl_error *pl_file_copy(int from_fd, const char *from_name, int to_fd, const char *to_name);

/* Appends a whole file, of at most `limit` bytes. Works on /proc and /sys. */
struct pl_error *pl_file_load(const char *path, size_t limit, struct pl_buffer *contents);
/* Writes a whole file under another name first, so that no reader sees it half done. It replaces
 * even a link or a device, so a path that a user has named needs pl_replacement_store. */
struct pl_error *pl_file_store(const char *path, struct pl_bytes contents);
struct pl_error *pl_file_store_parts(const char *path, const struct pl_bytes *parts, size_t count);
/* Sets the time of the last change to now. */
void pl_file_touch(int fd);
struct pl_error *pl_file_rename(const char *from, const char *to);
void pl_file_remove(const char *path);

/* For child processes only: touching a mapping of a file that has shrunk raises SIGBUS. */
struct pl_error *pl_file_map(int fd, const char *name, struct pl_bytes *mapping);
void pl_file_unmap(struct pl_bytes *mapping);
/* Gives back the memory behind part of a mapping. It can still be read. */
void pl_file_release_pages(struct pl_bytes part);

/* Creates the missing parents too, and accepts a folder that exists. */
struct pl_error *pl_folder_create(const char *path);
/* A new folder under $TMPDIR; the path is allocated. */
struct pl_error *pl_folder_create_temporary(char **path);
/* Removes a folder with all that is in it, following no links. */
void pl_folder_remove(const char *path);

typedef struct pl_error *pl_folder_visitor(void *context, const char *path,
                                           const struct pl_file_info *info);
/* Visits a folder's entries in order of name, and those of folders up to `depth` levels below it.
 * Links to folders are visited but not entered. Unreadable subfolders are passed over. */
struct pl_error *pl_folder_walk(const char *path, unsigned depth, pl_folder_visitor *visit,
                                void *context);

#endif
