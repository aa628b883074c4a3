/* Asks a child process for disassembly. */
#include "code/disassembly.h"

#include "task/task.h"

struct pl_error *pl_disassemble(const char *program, const struct pl_bytes *symbols, size_t count,
                                struct pl_cancel *cancel, struct pl_buffer *reply)
{
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    for (size_t index = 0; index < count; index++) {
        pl_buffer_put_uleb(&request, symbols[index].size);
        pl_buffer_put(&request, symbols[index].data, symbols[index].size);
    }
    PL_TRY_ALLOC(!request.failed);
    struct pl_task_plan plan = {
        .program = program, .kind = "report", .request = pl_buffer_bytes(&request)};
    return pl_task_run(&plan, cancel, reply);
}
