/* What the parts of emission share. */
#ifndef HEDDLE_TARGET_X86_EMIT_H
#define HEDDLE_TARGET_X86_EMIT_H

#include "target/x86/assembler.h"

typedef struct Emitter {
    X86Function *function;
    Assembler assembler;
    uint32_t block, next_block; /* their labels have the same numbers */
    Label smashed_stack;
    /* The general register, of this size, whose sign and zeroness the flags describe; or NO_REGISTER. */
    Register flags_register;
    X86Size flags_size;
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
/* `exit` is the return or the jump that follows. */
void x86_put_epilogue(Emitter *emitter, const Decoded *exit);
void x86_put_canary_failure(Emitter *emitter);

/* asm_template.c */
void x86_put_inline_assembly(Emitter *emitter, const MachineInstruction *instruction);

#endif
