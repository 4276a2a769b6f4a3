/* A function in machine IR, as selection leaves it and emission reads it.
 *
 *     legalize -> select -> allocate registers -> lay out the frame -> shrink-wrap -> peephole -> place blocks -> emit
 */
#ifndef HEDDLE_BACKEND_X86_FUNCTION_H
#define HEDDLE_BACKEND_X86_FUNCTION_H

#include "backend/codegen/machine.h"
#include "backend/object/object.h"
#include "backend/x86/isa/instructions.h"
#include "backend/x86/x86.h"

enum { FILE_GENERAL, FILE_VECTOR, FILE_MASK, FILE_COUNT };

/* The allocator's numbers. k0 cannot mask an instruction, so it serves as a scratch register. */
enum { XMM0 = 16, K0 = 48, REGISTER_COUNT = 56 };

/* Points at the slots of a frame that is both realigned and of variable size. */
enum { BASE_POINTER = R15 };

static inline uint8_t x86_register_file(Register reg)
{
    if (reg < XMM0)
        return FILE_GENERAL;
    return reg < K0 ? FILE_VECTOR : FILE_MASK;
}

static inline X86Kind x86_register_kind(Register reg)
{
    static const uint8_t kinds[] = {[FILE_GENERAL] = KIND_GPR, [FILE_VECTOR] = KIND_VECTOR, [FILE_MASK] = KIND_MASK};
    return (X86Kind)kinds[x86_register_file(reg)];
}

/* Within its file. */
static inline uint8_t x86_register_number(Register reg)
{
    if (reg < XMM0)
        return (uint8_t)reg;
    return (uint8_t)(reg - (reg < K0 ? XMM0 : K0));
}

/* Of a general register, or of rip. */
static inline uint32_t x86_dwarf_register(uint32_t reg)
{
    static const uint8_t numbers[] = {
        [RAX] = 0, [RDX] = 1, [RCX] = 2, [RBX] = 3, [RSI] = 4, [RDI] = 5, [RBP] = 6, [RSP] = 7};
    return reg < R8 ? numbers[reg] : reg;
}

/* Operations that become several instructions, or whose choice depends on the registers they get. */
typedef enum {
    PSEUDO_CONSTANT = X86_ROW_COUNT, /* an immediate into a general register; the variant keeps the flags */
    PSEUDO_ZEROS,                    /* into a vector or mask register */
    PSEUDO_ONES,
    PSEUDO_DIVIDE, /* of rax, into rax and rdx; the variant says whether it is signed */
    PSEUDO_CHOOSE, /* a conditional move between vector or mask registers */
    PSEUDO_FMA,    /* a * b + c; the immediate is the row of the 132 form */
    PSEUDO_GATHER, /* the immediate is the row */
    PSEUDO_SCATTER,
    PSEUDO_TLS_ADDRESS,   /* the general dynamic model's call */
    PSEUDO_ALLOCA_START,  /* the lowest address above the outgoing arguments */
    PSEUDO_PROBE,         /* moves rsp down to a register, which is whole pages away, and touches each */
    PSEUDO_CLEANUP_BEGIN, /* a slot and a function, as for INTRINSIC_CLEANUP_BEGIN */
    PSEUDO_CLEANUP_END,
    PSEUDO_CALL,       /* the variant says whether wide vectors are passed */
    PSEUDO_ASM,        /* the immediate is an index into Module.assemblies */
    PSEUDO_BRANCH,     /* to successor 0 if the condition holds, else to 1 */
    PSEUDO_TABLE_JUMP, /* the immediate is an index into the function's tables */
    PSEUDO_RETURN,     /* the variant is as for a call */
    PSEUDO_TAIL_CALL,
    PSEUDO_UNREACHABLE,
} X86Pseudo;

/* MachineOperand.size. Roles below X86_MAX_OPERANDS are positions in the instruction's row. */
enum {
    ROLE_TIED = X86_MAX_OPERANDS, /* what an updated register holds before */
    ROLE_BASE,
    ROLE_INDEX,
    ROLE_DISPLACEMENT,
    ROLE_IMMEDIATE,
    ROLE_MASK,
    ROLE_IMPLIED, /* not encoded */
};

/* Further kinds of displacement. All but the first name a symbol. */
enum {
    OPERAND_ARGUMENT = OPERAND_TARGET, /* `offset` into the arguments on the stack */
    OPERAND_GOT,
    OPERAND_PLT,
    OPERAND_TLS_OFFSET,
    OPERAND_TLS_GOT,
    OPERAND_TLS_INDEX,
};

/* MachineInstruction.modifiers. */
typedef union X86Modifiers {
    struct {
        uint32_t size : 2, length : 3, condition : 5, scale : 2;
        uint32_t thread_relative : 1, zeroing : 1, broadcast : 1, lock : 1;
        uint32_t variant : 1, returns_twice : 1;
        uint32_t rounding : 3;
    };
    uint32_t bits;
} X86Modifiers;

static inline uint32_t x86_opcode_of(const MachineInstruction *instruction)
{
    return instruction->opcode - MACHINE_FIRST_TARGET_OPCODE;
}

/* What the functions of one module share. */
typedef struct X86Module {
    Module *module;
    const X86Options *options;
    Object *object;
    Buffer *text; /* for assembly; null for an object */
    Map constants_by_hash;
    uint32_t printed_files; /* of the line table */
    uint32_t asm_count;     /* gives %= its numbers */
} X86Module;

typedef struct JumpTable {
    SymbolId label;
    IndexArray successors; /* positions in the jumping block's list */
    bool is_written;       /* the jump may have copies */
} JumpTable;

/* A slot that holds a variable of the debug information. */
typedef struct DescribedSlot {
    uint32_t slot, record;
} DescribedSlot;

typedef struct X86Frame {
    uint64_t outgoing_size; /* of arguments on the stack */
    bool makes_calls, has_dynamic_size;
    bool has_frame_pointer;
    bool is_realigned;
    bool has_canary, has_cleanups;
    uint32_t canary_slot, exception_slot;

    /* From `x86_lay_out_frame`. */
    uint32_t saved_registers; /* a bit for each; without a frame pointer's rbp */
    uint32_t alignment;
    uint64_t size;        /* taken from rsp after the pushes */
    uint64_t probed_size; /* the whole pages of that and of its alignment, if they are to be touched */
} X86Frame;

typedef struct X86Function {
    X86Module *owner;
    const Global *global;
    FeatureSet features;
    CpuLevel level; /* of `features` */
    MachineFunction *machine;
    Array(JumpTable) tables;
    Array(DescribedSlot) described_slots;
    IndexArray stray_labels; /* of blocks whose addresses are taken, but that nothing reaches */
    X86Frame frame;
    bool has_vectors, uses_wide_vectors;
    bool keeps_to_vex_registers; /* inline assembly has an operand that must be in one of the first 16 */

    RegisterInfo registers;
    Register general_order[16];
    RegisterSet call_clobbers;
} X86Function;

static inline const HostRules *x86_rules(const X86Function *function)
{
    return &function->owner->module->host;
}

/* The smallest guard below a stack. */
enum { X86_PAGE_SIZE = 4096 };

/* The size of the parts in which vectors are computed. A register may be wider. */
static inline X86Size x86_vector_size(CpuLevel level)
{
    return SIZE_128 + level;
}

/* The longest copies and fills, and the longest moves, that are done without a call. */
enum { X86_INLINE_COPY_LIMIT = 128, X86_INLINE_MOVE_LIMIT = 64 };

/* legalize/: rewrites each operation that selection has no instructions for. */
void x86_legalize(X86Function *function, Function *fn);

/* select/: fills in the machine function. False after an error. */
bool x86_select(X86Function *function, Function *fn);

/* frame.c. The registers depend on what selection found, and the frame on what allocation did. */
void x86_choose_registers(X86Function *function);
bool x86_lay_out_frame(X86Function *function); /* false if it is too large */
/* Of an OPERAND_SLOT or OPERAND_ARGUMENT. */
X86Address x86_frame_address(const X86Function *function, const MachineOperand *operand);

/* shrink_wrap.c. The first marks the blocks that look as if they can run without the frame; the second, once the
 * frame is laid out, settles that and says where it is built. */
void x86_find_frameless_blocks(X86Function *function);
void x86_shrink_wrap(X86Function *function);

/* peephole.c */
void x86_drop_redundant_instructions(MachineFunction *fn);

/* hardening.c */
void x86_note_flow_protection(Object *object, FlowProtection protection);

/* emit.c */
void x86_emit_function(X86Function *function);

#endif
