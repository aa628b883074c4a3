/* Part of pathline.h: a capture's settings as text, and the files that keep them under a name.
 * docs/configurations.md lists the keys, which are the long options of `pathline record`.
 * One thread at a time may use a configuration. */
#ifndef PATHLINE_CONFIGURATION_H
#define PATHLINE_CONFIGURATION_H

#include "capture.h"

struct pl_configuration;

/* An empty one, which leaves every option at its default. */
PL_API struct pl_error *pl_configuration_create(struct pl_configuration **configuration);
/* Relative paths of the host are taken from the file's folder. A file may come from anyone, so one
 * is refused, here and when saving, if it could weaken ssh, or if merely connecting with it could
 * run a program of its choice on the host. */
PL_API struct pl_error *pl_configuration_load(const char *path,
                                              struct pl_configuration **configuration);
/* Accepts null. */
PL_API void pl_configuration_destroy(struct pl_configuration *configuration);

/* Checks a value and adds it; an empty one is ignored. Only the keys of lists may be repeated. */
PL_API struct pl_error *pl_configuration_add(struct pl_configuration *configuration,
                                             const char *key, const char *value);

/* Replaces the file. Paths of the host below its folder are written relative to that. */
PL_API struct pl_error *pl_configuration_save(const struct pl_configuration *configuration,
                                              const char *path);

/* Columns: key, value. A switch that is on has the value "yes", and one that is off no row. */
PL_API struct pl_error *pl_configuration_list(const struct pl_configuration *configuration,
                                              struct pl_table **table);

/* Sets every field of `options` but `size`. They point into the configuration, until that changes.
 * Afterwards add `program`, `output` and the token. Fails if a setting needs a field beyond `size`.
 */
PL_API struct pl_error *pl_configuration_fill(const struct pl_configuration *configuration,
                                              struct pl_capture_options *options);

#endif
