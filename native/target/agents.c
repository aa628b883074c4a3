/* Finds the agent for an architecture. */
#include "target/agents.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

struct pl_error *pl_find_agent(enum pl_arch arch, char **path)
{
    static const char *const places[] = {"", "/../lib/pathline"};
    PL_AUTO_FREE char *program = pl_own_executable();
    PL_AUTO_FREE char *folder = pl_path_folder(program ? program : "");
    PL_AUTO_FREE char *name = arch == pl_arch_host()
                                  ? strdup("pathline-agent")
                                  : pl_format("pathline-agent-%s", pl_arch_name(arch));
    PL_TRY_ALLOC(folder && name);
    for (size_t i = 0; i < PL_COUNT_OF(places); i++) {
        PL_AUTO_FREE char *candidate = pl_format("%s%s/%s", folder, places[i], name);
        PL_TRY_ALLOC(candidate);
        if (pl_path_info(candidate).kind == PL_FILE_REGULAR) {
            *path = PL_TAKE(candidate);
            return NULL;
        }
    }
    return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND, "%s is not in %s", name, folder),
                           "install a package of Pathline, which has the agents for every "
                           "architecture, or build them with `./dev build`");
}
