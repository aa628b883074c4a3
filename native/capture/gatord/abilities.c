/* Says what gatord makes of each option. */
#include "capture/gatord/abilities.h"

#include <string.h>

#include "gator/frames.h"

static struct pl_ability provided_that(bool condition, const char *option, const char *otherwise)
{
    return condition ? (struct pl_ability){option, PL_VERDICT_OK, ""}
                     : (struct pl_ability){option, PL_VERDICT_PROBLEM, otherwise};
}

void pl_gatord_abilities(const struct pl_gatord_facts *facts,
                         struct pl_ability abilities[PL_ABILITY_COUNT])
{
    const struct pl_ability all[PL_ABILITY_COUNT] = {
        {"command", PL_VERDICT_LIMITED, "gatord runs a command only if it was started with -a"},
        provided_that(facts->mode != PL_GATORD_MODE_PROCESSES, "all",
                      "this gatord profiles only its own choice of processes; start it with -S yes "
                      "for the whole system"),
        provided_that(false, "pid", "gatord takes processes only on its own command line: -i PID"),
        provided_that(false, "wait",
                      "gatord takes a name to wait for only on its own command line: -Q NAME"),
        {"rate", PL_VERDICT_LIMITED,
         "gatord samples at 101, 1009 or 10007 Hz, and sampling on an event replaces the timer"},
        provided_that(false, "dwarf",
                      "gatord sends no stack memory, so stacks need frame pointers"),
        provided_that(false, "stack-bytes", "gatord copies no stacks"),
        facts->protocol >= PL_GATOR_8_7
            ? (struct pl_ability){"off-cpu", PL_VERDICT_LIMITED,
                                  "gatord records where threads wait only if it may sample the "
                                  "kernel, and not who wakes them"}
            : provided_that(false, "off-cpu",
                            "only gatord 8.7 and later can record where threads wait"),
        provided_that(facts->protocol >= PL_GATOR_7_8, "no-kernel",
                      "only gatord 7.8 and later can leave the kernel out"),
        provided_that(false, "keep-images",
                      "gatord sends no programs or libraries; name them for the analysis"),
        provided_that(false, "counter-file",
                      "gatord takes more counters only on its own command line: -E FILE"),
        provided_that(facts->has_spe, "spe", "gatord finds no SPE on this target"),
    };
    memcpy(abilities, all, sizeof all);
}
