/* analyse PATHLINE INPUT OUTPUT: analyses through the public API, and prints the warnings. */
#include <pathline.h>
#include <stdio.h>

static struct pl_error *follow(struct pl_task *task)
{
    const struct pl_task_event *event;
    struct pl_error *error;
    while (!(error = pl_task_poll(task, 1000, &event)) && event->kind != PL_TASK_FINISHED) {
        if (event->kind == PL_TASK_WARNING)
            puts(event->text);
    }
    return error;
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    struct pl_analysis_options options = {
        .size = sizeof options, .program = words[1], .input = words[2], .output = words[3]};
    struct pl_task *task = NULL;
    struct pl_error *error = pl_analysis_start(&options, &task);
    if (!error)
        error = follow(task);
    pl_task_destroy(task);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", pl_error_message(error));
    pl_error_destroy(error);
    return 1;
}
