/* Part of pathline.h: targets that run Arm's gatord, and Streamline's settings files.
 * docs/streamline.md explains them.
 *
 * pl_capture_start, pl_target_list_counters and pl_target_check work with either daemon. With
 * gatord, `output` becomes a standard .apc folder, and no scope is needed. */
#ifndef PATHLINE_STREAMLINE_H
#define PATHLINE_STREAMLINE_H

#include "capture.h"

/* Tells which daemon serves a target, and which capture options it takes. It connects only to
 * HOST[:PORT] and adb://. Columns: topic, value, note (a sentence for the user, or empty).
 *
 *   daemon    "pathline-agent" or "gatord"
 *   ending    ".plc" or ".apc", for the name of a capture
 *   profiles  "options" if they choose what is profiled. gatord's own command line does, and gives
 *             "system", "processes" or "unknown".
 *
 * The other topics have the value "yes", "limited" or "no". They are named as the options of
 * `pathline record`: command, all, pid, wait, rate, dwarf, stack-bytes, off-cpu, no-kernel,
 * keep-images, counter-file, spe. */
PL_API struct pl_error *pl_target_describe(const struct pl_capture_options *options,
                                           struct pl_cancel *cancel, struct pl_table **table);

enum pl_discovery_flag {
    PL_DISCOVERY_NO_NETWORK = 1,
    PL_DISCOVERY_NO_ADB = 2,
};

struct pl_discovery_options {
    uint32_t size;
    uint32_t flags;               /* enum pl_discovery_flag */
    const char *const *addresses; /* IPv4 hosts or broadcast addresses; none asks every network */
    uint32_t address_count;
    uint32_t wait_ms; /* for answers; 0 is one second */
};

/* Broadcasts gatord's discovery request, and asks adb for its devices if there is an adb. Call it
 * only at the user's request. Columns: target (as `pl_capture_options` takes it), name, detail. */
PL_API struct pl_error *pl_target_discover(const struct pl_discovery_options *options,
                                           struct pl_cancel *cancel, struct pl_table **table);

/* The two name their counters differently. */
enum pl_daemon {
    PL_DAEMON_AGENT = 0,
    PL_DAEMON_GATORD = 1,
};

/* Reads a session.xml or a configuration.xml, recognised by content, for a target that runs
 * `daemon`. Columns: option, value. An option is named and written as for `pathline record`:
 *
 *   session.xml        target, rate (none, low, normal or high), call-graph (fp or none), buffer,
 *                      duration (whole seconds), cwd, user, off-cpu and no-kernel (no value),
 *                      command (a row for each word), image (a row for each)
 *   configuration.xml  event (a row for each, SPE among them)
 *
 * The first row is "file", with "session" or "configuration". Each "note" says what was left out.
 */
PL_API struct pl_error *pl_streamline_import_settings(const char *path, uint32_t daemon,
                                                      struct pl_table **table);

enum pl_streamline_file {
    PL_STREAMLINE_SESSION = 0,
    PL_STREAMLINE_CONFIGURATION = 1,
};

/* Writes one of them, replacing `path`. `images` go into a session.xml. The table has the column
 * note, with a row for each option that the file cannot hold. */
PL_API struct pl_error *pl_streamline_export_settings(const struct pl_capture_options *options,
                                                      uint32_t file, const char *const *images,
                                                      uint32_t image_count, const char *path,
                                                      struct pl_table **notes);

#endif
