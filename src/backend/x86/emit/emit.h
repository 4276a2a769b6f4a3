/* What the parts of emission share. */
#ifndef HEDDLE_BACKEND_X86_EMIT_EMIT_H
#define HEDDLE_BACKEND_X86_EMIT_EMIT_H

#include "backend/x86/emit/assembler.h"

typedef struct Cleanup {
    uint32_t slot;
    SymbolId function;
    uint32_t outer; /* the one that is owed once this is done */
    Label pad;
    SymbolId pad_symbol;
} Cleanup;

/* Cleanups are named by their place in `all`. 0 is none. */
typedef struct Cleanups {
    Array(Cleanup) all;
    Map by_slot;
    uint32_t *owed_on_entry; /* by block; null in a function without any */
    uint32_t owed;
} Cleanups;

typedef struct Emitter {
    X86Function *function;
    Assembler assembler;
    uint32_t block, next_block; /* their labels have the same numbers */
    Label smashed_stack;
    Label epilogue;   /* one that unlikely returns can jump to; or 0 */
    bool is_in_frame; /* as the unwind rules have it here */
    Cleanups cleanups;
} Emitter;

/* A machine instruction with its operands put in their places. */
typedef struct Decoded {
    X86Instruction instruction;
    Reference reference;
    Register tied;
} Decoded;

/* Adds a base, an index or a displacement. */
void x86_decode_address_part(const Emitter *emitter, const MachineOperand *operand, Decoded *decoded);

void x86_put_plain(Emitter *emitter, X86Instruction instruction);
#define PUT(emitter, ...) x86_put_plain(emitter, (X86Instruction){.opcode = __VA_ARGS__})

/* prologue.c */
void x86_put_prologue(Emitter *emitter);
/* Brings the unwind rules up to date for a block that is not reached from the code just before it. */
void x86_describe_frame(Emitter *emitter, bool is_in_frame);
/* `exit` is the return or the jump that follows, and `cleared` has a bit for each register to zero before it. */
void x86_put_epilogue(Emitter *emitter, const Decoded *exit, uint64_t cleared);
void x86_put_canary_failure(Emitter *emitter);

/* hardening.c */
/* Moves rsp down to the register `end`, which is whole pages away, and touches each. */
void x86_put_probe_loop(Emitter *emitter, uint8_t end);
void x86_mark_indirect_target(Emitter *emitter);
uint64_t x86_registers_to_clear(const X86Function *function, const MachineInstruction *exit);
void x86_clear_registers(Emitter *emitter, uint64_t set);

/* landing_pads.c */
void x86_find_cleanups(Emitter *emitter);
void x86_pass_cleanup_marker(Emitter *emitter, const MachineInstruction *marker);
void x86_put_call(Emitter *emitter, const X86Instruction *call, Reference callee);
void x86_put_landing_pads(Emitter *emitter);

/* asm_template.c */
void x86_put_inline_assembly(Emitter *emitter, const MachineInstruction *instruction);

#endif
