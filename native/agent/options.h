/* The agent's command line. */
#ifndef PL_AGENT_OPTIONS_H
#define PL_AGENT_OPTIONS_H

#include "base/vector.h"
#include "wire/settings.h"

struct pl_agent_options {
    struct pl_capture_options capture; /* points into the vectors */
    PL_VECTOR(const char *) events;
    PL_VECTOR(const char *) environment;
    PL_VECTOR(uint32_t) pids;
    const char *token_file;
    bool allows_command;
    bool wants_help;
};

extern const char pl_agent_usage[];

/* `words[0]` is the verb. The operands become the command. Deinit even after a failure. */
struct pl_error *pl_agent_options_init(struct pl_agent_options *options, int count, char **words);
void pl_agent_options_deinit(struct pl_agent_options *options);

#endif
