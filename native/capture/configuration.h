/* The inside of a configuration. */
#ifndef PL_CAPTURE_CONFIGURATION_H
#define PL_CAPTURE_CONFIGURATION_H

#include "base/words.h"
#include "pathline/configuration.h"

enum pl_key_trait {
    PL_KEY_REPEATS = 1,
    PL_KEY_HOST_PATH = 2,
    PL_KEY_COMMAND = 4,
};

struct pl_setting {
    const char *key;
    const char *value;
    uint32_t traits; /* enum pl_key_trait */
};

struct pl_configuration {
    struct pl_arena arena;
    PL_VECTOR(struct pl_setting) settings;
    struct pl_capture_options options; /* points into the rest */
    struct pl_words command;
    const char *program_as_typed;
    struct pl_words events;
    struct pl_words environment;
    struct pl_words ssh_options;
    PL_VECTOR(uint32_t) pids;
};

/* 0 for an unknown key. */
uint32_t pl_key_traits(const char *key);

static inline void pl_configuration_destroy_indirect(struct pl_configuration **configuration)
{
    pl_configuration_destroy(*configuration);
}

#define PL_AUTO_CONFIGURATION PL_CLEANUP(pl_configuration_destroy_indirect)

#endif
