/* Names and removes a task's unfinished files. */
#include "task/draft.h"

#include "base/file.h"
#include "base/text.h"

char *pl_draft_successor(const char *draft)
{
    return pl_format("%s.pathline-draft", draft);
}

void pl_draft_remove(const char *draft)
{
    PL_AUTO_FREE char *successor = pl_draft_successor(draft);
    if (successor)
        pl_file_remove(successor);
    pl_file_remove(draft);
}
