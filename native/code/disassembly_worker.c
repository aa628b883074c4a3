/* Disassembles, in the child process. */
#include <inttypes.h>

#include "code/capstone.h"
#include "code/decode.h"
#include "code/disassembly.h"
#include "code/stored.h"

struct disassembler {
    pl_demangler *demangle;
    struct pl_capstone *capstone;
    struct pl_decoded_list decoded;
    struct pl_buffer reply;
};

static void disassembler_deinit(struct disassembler *disassembler)
{
    pl_capstone_close(disassembler->capstone);
    pl_vector_deinit(&disassembler->decoded.all);
    pl_buffer_deinit(&disassembler->reply);
}

static void put_data(struct pl_buffer *reply, struct pl_bytes bytes)
{
    struct pl_cursor cursor = pl_cursor_of(bytes);
    pl_buffer_put_string(reply, bytes.size == 1 ? ".byte" : bytes.size == 2 ? ".short" : ".word");
    pl_buffer_print(reply, "0x%0*" PRIx64, (int)(2 * bytes.size),
                    pl_cursor_uint(&cursor, bytes.size));
    pl_buffer_put_u8(reply, 0);
}

static void put_instruction(struct disassembler *disassembler, const struct pl_machine_code *code,
                            const struct pl_decoded *decoded, enum pl_span_kind kind)
{
    struct pl_buffer *reply = &disassembler->reply;
    struct pl_bytes bytes = {code->bytes.data + (decoded->elf_vaddr - code->elf_vaddr),
                             decoded->size};
    struct pl_instruction_text text;
    if (decoded->flow == PL_FLOW_DATA) {
        put_data(reply, bytes);
    } else if (pl_capstone_print(disassembler->capstone, code->arch, kind, decoded->elf_vaddr,
                                 bytes, &text)) {
        pl_buffer_put_string(reply, text.mnemonic);
        pl_buffer_put_string(reply, text.operands);
    } else {
        pl_buffer_put_string(reply, "");
        pl_buffer_print(reply, "Capstone %d cannot decode this",
                        pl_capstone_version(disassembler->capstone));
        pl_buffer_put_u8(reply, 0);
    }
}

static struct pl_error *put_symbol(struct disassembler *disassembler, struct pl_bytes stored)
{
    PL_AUTO_SYMBOL_CODE struct pl_symbol_code symbol = {0};
    const struct pl_machine_code *code = &symbol.code;
    PL_TRY(pl_symbol_code_decode(stored, &symbol));
    PL_TRY_ALLOC(pl_decode(code, &disassembler->decoded));
    for (size_t index = 0; index < symbol.targets.count; index++) {
        PL_AUTO_ARENA struct pl_arena arena = {0};
        const char *name = disassembler->demangle(&arena, symbol.targets.items[index].name);
        PL_TRY_ALLOC(name);
        pl_buffer_put_string(&disassembler->reply, name);
    }
    size_t span = 0;
    for (size_t index = 0; index < disassembler->decoded.all.count; index++) {
        const struct pl_decoded *decoded = &disassembler->decoded.all.items[index];
        while (decoded->elf_vaddr - code->elf_vaddr >= pl_span_end(code, span))
            span++;
        put_instruction(disassembler, code, decoded, code->spans[span].kind);
    }
    return NULL;
}

struct pl_error *pl_disassembly_serve(struct pl_worker *worker, struct pl_bytes request,
                                      pl_demangler *demangle)
{
    PL_CLEANUP(disassembler_deinit) struct disassembler disassembler = {.demangle = demangle};
    PL_TRY(pl_capstone_open(&disassembler.capstone));
    for (struct pl_cursor cursor = pl_cursor_of(request); pl_cursor_left(&cursor);) {
        disassembler.reply.size = 0;
        PL_TRY(put_symbol(&disassembler, pl_cursor_bytes(&cursor, pl_cursor_uleb(&cursor))));
        PL_TRY_ALLOC(!disassembler.reply.failed);
        pl_worker_reply(worker, pl_buffer_bytes(&disassembler.reply));
    }
    return NULL;
}
