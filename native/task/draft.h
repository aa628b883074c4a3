/* The file that a task is writing, which must not outlive the task's failure. */
#ifndef PL_TASK_DRAFT_H
#define PL_TASK_DRAFT_H

/* The name under which a worker may write what will replace its draft; allocated. */
char *pl_draft_successor(const char *draft);
/* Removes both. */
void pl_draft_remove(const char *draft);

#endif
