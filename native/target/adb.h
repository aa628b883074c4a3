/* Reaches Android devices through the user's own adb. */
#ifndef PL_TARGET_ADB_H
#define PL_TARGET_ADB_H

#include "base/buffer.h"
#include "base/error.h"

#define PL_ADB_SCHEME "adb://"

/* Forwards a free port of this machine's loopback to `socket`, as adb writes those. An empty
 * `serial` leaves the choice of device to adb. It gives up when `cancel_fd` becomes readable. */
struct pl_error *pl_adb_forward(const char *serial, const char *socket, int cancel_fd,
                                uint16_t *port);
void pl_adb_remove_forward(const char *serial, uint16_t port);

/* Appends what `adb devices -l` prints. */
struct pl_error *pl_adb_list_devices(struct pl_cancel *cancel, struct pl_buffer *listing);

#endif
