/* Machine IR: a target's instructions, in SSA form until registers are allocated.
 *
 * Opcodes from MACHINE_FIRST_TARGET_OPCODE on, and an instruction's `modifiers`, mean what the target says.
 * All that the shared passes need to know is written on the operands, so they never call back.
 *
 *     select -> remove_dead_instructions -> allocate_registers -> place_blocks -> encode
 *
 * Block 0 is the entry and has no predecessors. Phis come first in a block. Its last instruction, and only
 * that one, is a terminator, which defines no value and names its targets by their place in the block's
 * successor list; so does a jump table. No block is listed twice there. A block with one successor ends in
 * MACHINE_JUMP unless it jumps through an address.
 *
 * Condition flags are not modelled. The allocator may put moves, spills, reloads and rematerialized
 * instructions between any two instructions, so none of those may change the flags. */
#ifndef HEDDLE_BACKEND_CODEGEN_MACHINE_H
#define HEDDLE_BACKEND_CODEGEN_MACHINE_H

#include "backend/codegen/registers.h"
#include "base/array.h"
#include "base/source.h"

typedef uint32_t VirtualRegister; /* 0: none */

typedef enum {
    /* Before allocation. Both sides of a copy are in one file. */
    MACHINE_PHI,       /* a definition, then a `phi_operand` for each predecessor; none if undefined there */
    MACHINE_COPY,      /* n definitions, then their n sources, copied at once */
    MACHINE_COLLECT,   /* a tuple, then its parts in order; OPERAND_NONE leaves one register undefined */
    MACHINE_UNDEFINED, /* defines a value with arbitrary contents */

    /* Before and after. */
    MACHINE_ENTRY, /* first in block 0: fixed definitions of the arguments in registers; no code */
    MACHINE_JUMP,  /* to the only successor; no code if that block is placed next */

    /* After allocation. Each operand is one register or slot; `size` is the bytes that matter. */
    MACHINE_MOVE, /* destination, source; at most one is a slot */
    MACHINE_SWAP, /* two registers */

    MACHINE_FIRST_TARGET_OPCODE
} MachineOpcode;

typedef enum {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_SLOT,   /* `index` in the function's slots, plus `offset` */
    OPERAND_SYMBOL, /* `index` in the object's symbols, plus `offset` */
    OPERAND_TARGET, /* this and higher kinds are the target's own */
} OperandKind;

typedef enum {
    OPERAND_DEFINES = 1 << 0,
    OPERAND_FIXED = 1 << 1,    /* must be in `reg`; the allocator moves it there, or from there */
    OPERAND_EARLY = 1 << 2,    /* a definition written before all uses are read; also serves as a temporary */
    OPERAND_TIED = 1 << 3,     /* a definition in the same register as the use at operand `partner` */
    OPERAND_PREFERS = 1 << 4,  /* a definition that is best, but not necessarily, where operand `partner` is */
    OPERAND_COMMUTES = 1 << 5, /* on two uses: the allocator may exchange their values, to suit a tie */
    /* May become OPERAND_SLOT if the value is spilled, and has at least `folded_size` bytes. At most one operand of an
     * instruction does. If that is a tied definition, its partner becomes the same slot. */
    OPERAND_FOLDS = 1 << 6,
    OPERAND_HINTED = 1 << 7, /* best, but not necessarily, in `reg` */
} OperandFlags;

/* A register operand with no `value` is a register that the allocator does not hand out, such as the
 * stack pointer, and is left alone. Allocation fills in `reg` everywhere else, and keeps `value`. */
typedef struct MachineOperand {
    uint8_t kind, flags;
    uint8_t part, width; /* a use may read `width` registers of a tuple, from `part` on; 0: all of it */
    Register reg;
    uint8_t size; /* of a move's operands; otherwise the target's own */
    union {
        uint8_t partner;     /* see OPERAND_TIED; on other operands the target's own */
        uint8_t folded_size; /* of a use with OPERAND_FOLDS: the bytes that the instruction would touch in a slot */
    };
    union {
        struct {
            VirtualRegister value;
            uint32_t predecessor; /* of a phi's input */
        };
        struct {
            uint32_t index;
            int32_t offset;
        };
        int64_t immediate;
    };
} MachineOperand;

typedef enum {
    INSTRUCTION_PURE = 1 << 0, /* may be dropped if nothing uses what it defines */
    /* Operand 0 is its one definition, it reads no value, and it gives the same result anywhere: it is
     * repeated instead of spilled. Implies INSTRUCTION_PURE. */
    INSTRUCTION_REMATERIALIZES = 1 << 1,
    /* A terminator that jumps to a computed block address. A function has at most one until
     * `place_blocks`, which copies it into its predecessors. */
    INSTRUCTION_JUMPS_INDIRECTLY = 1 << 2,
    INSTRUCTION_UNIQUE = 1 << 3,      /* must not be duplicated, as inline assembly with labels */
    INSTRUCTION_TARGET_FLAG = 1 << 4, /* this and higher bits are the target's own */
} InstructionFlags;

typedef struct MachineInstruction {
    uint16_t opcode;
    uint16_t flags;
    uint32_t operand_count;
    uint32_t modifiers;
    SourceLoc loc;
    MachineOperand *operands;
    const RegisterSet *clobbers; /* overwritten after the uses are read; or null */
} MachineInstruction;

typedef struct MachineEdge {
    uint32_t block;    /* the other end */
    float probability; /* that the source block leaves this way */
} MachineEdge;

typedef Array(MachineInstruction) InstructionArray;
typedef Array(MachineEdge) MachineEdgeArray;

typedef struct MachineBlock {
    InstructionArray instructions;
    /* No logical edge may lead from a block with several successors to one with several predecessors. */
    MachineEdgeArray successors[EDGE_KINDS];
    MachineEdgeArray predecessors[EDGE_KINDS];
    float frequency; /* executions for one of the entry block */
    /* Nonzero if the block's address is taken: the target's name for that address. It passes to any
     * block that is put on the edge from the indirect jump. */
    uint32_t label;
    bool is_aligned; /* set by `place_blocks` on the first block of a hot loop */
    /* Runs before the frame is built. The allocator takes it as a wish to keep callee-saved registers out. */
    bool is_frameless;
    bool opens_frame; /* follows frameless blocks, and starts with the prologue */
} MachineBlock;

typedef struct VirtualRegisterInfo {
    uint8_t file;
    uint8_t width;  /* in registers */
    uint8_t size;   /* bytes to keep of each register, a power of two */
    bool stays_low; /* below its file's `first_high` */
} VirtualRegisterInfo;

typedef struct FrameSlot {
    uint64_t size;
    uint32_t alignment;
    int64_t offset; /* the target lays out the frame */
    bool is_spill;
    uint8_t file; /* of the values spilled here */
} FrameSlot;

typedef struct MachineFunction {
    Arena *arena;
    const RegisterInfo *registers;
    Array(MachineBlock) blocks;
    Array(VirtualRegisterInfo) values;
    Array(FrameSlot) slots;
    bool calls_setjmp; /* then no two values share a spill slot */

    RegisterSet used_registers; /* from `allocate_registers`: those that hold a value anywhere */
    IndexArray layout;          /* from `place_blocks`: the reachable blocks, in order */
} MachineFunction;

MachineFunction *machine_function_create(Arena *arena, const RegisterInfo *registers);
uint32_t machine_add_block(MachineFunction *fn, float frequency);
/* A repeated edge adds to the first one's probability. Returns its place in the successor list. */
uint32_t machine_add_edge(MachineFunction *fn, EdgeKind kind, uint32_t from, uint32_t to, float probability);
/* Puts a new block, holding only a jump, on a linear edge. Phis are not updated. */
uint32_t machine_split_edge(MachineFunction *fn, uint32_t from, uint32_t successor_index, uint32_t predecessor_index);
/* Appends copies of the allocated instructions of `from`. */
void machine_copy_instructions(MachineFunction *fn, uint32_t to, uint32_t from);
uint32_t machine_add_slot(MachineFunction *fn, uint64_t size, uint32_t alignment);

static inline VirtualRegister machine_add_value(MachineFunction *fn, uint32_t file, uint32_t width, uint32_t size)
{
    array_push(fn->arena, &fn->values,
               (VirtualRegisterInfo){.file = (uint8_t)file, .width = (uint8_t)width, .size = (uint8_t)size});
    return fn->values.count - 1;
}

/* An instruction that is in no block yet. The operands are copied, or zeroed if null. */
MachineInstruction machine_instruction(MachineFunction *fn, uint32_t opcode, SourceLoc loc,
                                       const MachineOperand *operands, uint32_t operand_count);
/* The result is valid until the block grows again. */
MachineInstruction *machine_append(MachineFunction *fn, uint32_t block, uint32_t opcode, SourceLoc loc,
                                   const MachineOperand *operands, uint32_t operand_count);

#define machine_emit(fn, block, opcode, loc, ...)                           \
    machine_append(fn, block, opcode, loc, (MachineOperand[]){__VA_ARGS__}, \
                   sizeof((MachineOperand[]){__VA_ARGS__}) / sizeof(MachineOperand))

#define for_each_instruction(block, instruction)                                                   \
    for (MachineInstruction *instruction = (block)->instructions.at,                               \
                            *instruction##_end = (block)->instructions.count                       \
                                                     ? (instruction) + (block)->instructions.count \
                                                     : (instruction);                              \
         (instruction) != instruction##_end; (instruction)++)

#define for_each_machine_operand(instruction, operand)                                                                 \
    for (MachineOperand *operand = (instruction)->operands, *operand##_end = (operand) + (instruction)->operand_count; \
         (operand) != operand##_end; (operand)++)

static inline MachineOperand use_operand(VirtualRegister value)
{
    return (MachineOperand){.kind = OPERAND_REGISTER, .reg = NO_REGISTER, .value = value};
}

static inline MachineOperand foldable(MachineOperand use, uint32_t folded_size)
{
    use.flags |= OPERAND_FOLDS;
    use.folded_size = (uint8_t)folded_size;
    return use;
}

static inline MachineOperand with_flags(MachineOperand operand, uint32_t flags)
{
    operand.flags |= (uint8_t)flags;
    return operand;
}

static inline MachineOperand def_operand(VirtualRegister value)
{
    return with_flags(use_operand(value), OPERAND_DEFINES);
}

static inline MachineOperand fixed_to(MachineOperand operand, Register reg)
{
    operand.reg = reg;
    return with_flags(operand, OPERAND_FIXED);
}

static inline MachineOperand tied_def_operand(VirtualRegister value, uint32_t partner)
{
    MachineOperand operand = with_flags(def_operand(value), OPERAND_TIED);
    operand.partner = (uint8_t)partner;
    return operand;
}

static inline MachineOperand phi_operand(VirtualRegister value, uint32_t predecessor)
{
    MachineOperand operand = use_operand(value);
    operand.predecessor = predecessor;
    return operand;
}

static inline MachineOperand physical_operand(Register reg)
{
    return (MachineOperand){.kind = OPERAND_REGISTER, .reg = reg};
}
static inline MachineOperand immediate_operand(int64_t x)
{
    return (MachineOperand){.kind = OPERAND_IMMEDIATE, .immediate = x};
}

static inline MachineOperand slot_operand(uint32_t slot, int32_t offset)
{
    return (MachineOperand){.kind = OPERAND_SLOT, .index = slot, .offset = offset};
}

static inline MachineOperand symbol_operand(uint32_t symbol, int32_t offset)
{
    return (MachineOperand){.kind = OPERAND_SYMBOL, .index = symbol, .offset = offset};
}

static inline bool is_value_operand(const MachineOperand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->value;
}

static inline uint32_t operand_width(const MachineFunction *fn, const MachineOperand *operand)
{
    return operand->width ? operand->width : fn->values.at[operand->value].width;
}

/* Drops pure instructions, copies and phis whose results nothing needs. */
void remove_dead_instructions(MachineFunction *fn);

/* Gives every register operand its `reg`, and replaces phis and copies by moves. May add blocks and slots.
 * Fails only if one instruction needs more registers than there are, and then says where it is. */
bool allocate_registers(MachineFunction *fn, SourceLoc *failure);
/* The same, and then proves by other means that every use reads its value; a fault is an assertion. */
bool allocate_registers_checked(MachineFunction *fn, SourceLoc *failure);

/* After allocation: bypasses empty blocks, copies a computed jump into its predecessors, and fills in
 * `layout` so that likely edges fall through. Successor lists keep their order, but may now repeat a block;
 * predecessor lists are no longer kept. */
void place_blocks(MachineFunction *fn);
/* After that: replaces each jump that is left, if it is likely and its target is short, by a copy of the target. */
void duplicate_tails(MachineFunction *fn);

/* For people and tests. `print_opcode` is given the instructions that are the target's own. */
typedef void OpcodePrinter(const void *target, const MachineInstruction *instruction, Buffer *out);
void print_machine_function(const MachineFunction *fn, OpcodePrinter *print_opcode, const void *target, Buffer *out);

#endif
