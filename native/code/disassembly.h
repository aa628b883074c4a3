/* Turns stored code into text, in a child process. The request is a number of symbols as they are
 * stored. For each, the reply has the demangled names of its targets, then a mnemonic and operands
 * for each entry of pl_decode, all as strings. The mnemonic of an unknown instruction is empty. */
#ifndef PL_CODE_DISASSEMBLY_H
#define PL_CODE_DISASSEMBLY_H

#include "base/buffer.h"
#include "base/memory.h"
#include "task/worker.h"

struct pl_error *pl_disassemble(const char *program, const struct pl_bytes *symbols, size_t count,
                                struct pl_cancel *cancel, struct pl_buffer *reply);

/* Returns null when memory runs out. */
typedef const char *pl_demangler(struct pl_arena *arena, const char *symbol);

/* The child's side, which the command `report` serves. */
struct pl_error *pl_disassembly_serve(struct pl_worker *worker, struct pl_bytes request,
                                      pl_demangler *demangle);

#endif
