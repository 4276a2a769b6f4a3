/* What the parts of emission share. */
#ifndef HEDDLE_TARGET_X86_EMIT_H
#define HEDDLE_TARGET_X86_EMIT_H

#include "target/x86/assembler.h"

typedef struct Emitter {
    X86Function *function;
    Assembler assembler;
    uint32_t block, next_block; /* their labels have the same numbers */
    Label smashed_stack;
    Label epilogue;   /* one that unlikely returns can jump to; or 0 */
    bool is_in_frame; /* as the unwind rules have it here */
} Emitter;

/* A machine instruction with its operands put in their places. */
typedef struct Decoded {
    X86Instruction instruction;
    Reference reference;
    Register tied;
} Decoded;

Decoded x86_decode(const Emitter *emitter, const MachineInstruction *instruction);
/* Adds a base, an index or a displacement. */
void x86_decode_address_part(const Emitter *emitter, const MachineOperand *operand, Decoded *decoded);

void x86_put_plain(Emitter *emitter, X86Instruction instruction);
#define PUT(emitter, ...) x86_put_plain(emitter, (X86Instruction){.opcode = __VA_ARGS__})

/* prologue.c */
void x86_put_prologue(Emitter *emitter);
/* Brings the unwind rules up to date for a block that is not reached from the code just before it. */
void x86_describe_frame(Emitter *emitter, bool is_in_frame);
/* `exit` is the return or the jump that follows. */
void x86_put_epilogue(Emitter *emitter, const Decoded *exit);
void x86_put_canary_failure(Emitter *emitter);

/* asm_template.c */
void x86_put_inline_assembly(Emitter *emitter, const MachineInstruction *instruction);

#endif
