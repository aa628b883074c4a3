/* An .apc as it lies on disk: a folder, or a zip of one. */
#ifndef PL_GATOR_APC_H
#define PL_GATOR_APC_H

#include "gator/frames.h"
#include "gator/xml.h"
#include "gator/zip.h"
#include "wire/store.h"

#define PL_APC_DATA_NAME "0000000000"
/* Pathline's own note in a capture that it saved: how it ended, and its warnings. */
#define PL_APC_NOTE_NAME "pathline.xml"

struct pl_apc {
    struct pl_arena arena;
    const char *path;
    int zip_fd; /* negative for a folder */
    struct pl_zip zip;
    const struct pl_zip_member *data; /* the frames, in a zip */
    const char *scratch;              /* a temporary folder for a zip's images */
    int scratch_fd;                   /* its lock */
};

/* Whether it is a folder with gatord's frames, or a zip that is named as an .apc or holds one. */
bool pl_is_apc(const char *path);
/* Reads only the start of the frames. A capture that Pathline did not save has no counts, and its
 * length is known only to the second. */
struct pl_capture_summary pl_apc_summarize(const char *path);

/* Deinit even after a failure. */
struct pl_error *pl_apc_init(struct pl_apc *apc, const char *path);
void pl_apc_deinit(struct pl_apc *apc);

/* `*root` becomes null if there is no such document. It lives as long as `apc`. */
struct pl_error *pl_apc_document(struct pl_apc *apc, const char *name, const struct pl_xml **root);
/* Those of a zip are unpacked into a file without a name. */
struct pl_error *pl_apc_open_frames(struct pl_apc *apc, int *fd);
/* Whether a Pathline is writing to the frames behind `fd`. */
bool pl_apc_is_recording(int fd);
/* A folder with the ELF files that came with the capture, if any; it lasts as long as `apc`. */
struct pl_error *pl_apc_image_folder(struct pl_apc *apc, const char **folder);

/* Takes the next whole frame off the contents of the data file. If there is none, it leaves the
 * cursor where it was. */
bool pl_apc_next_frame(struct pl_cursor *frames, struct pl_cursor *frame);

#endif
