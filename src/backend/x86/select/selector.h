/* What the parts of instruction selection share. See select.c for the method. */
#ifndef HEDDLE_BACKEND_X86_SELECT_SELECTOR_H
#define HEDDLE_BACKEND_X86_SELECT_SELECTOR_H

#include "backend/x86/function.h"
#include "ir/analysis/frequency.h"
#include "ir/fold/builder.h"
#include "ir/intrinsics/x86.h"

#include <assert.h>

typedef VirtualRegister Virtual;

/* How values are held:
 *   - An i1 is 0 or 1 in a whole general register. Other narrow integers have anything above their own bits.
 *   - An i128 is two parts, low first.
 *   - Every float, long double included, is in the low bytes of a vector register.
 *   - A vector is rounded up to a power of two of lanes, and split into parts of one register each.
 *   - A mask is split like a vector of `mask_size` lanes. With AVX-512 each part is the low bits of a mask register;
 *     without, it is that vector, with all bits set in the enabled lanes. */
typedef struct ValueState {
    Virtual first;  /* the register of its first part, once a user has asked for it; the others follow */
    uint32_t epoch; /* the number of writes to memory before it in its block */
    uint32_t place; /* plus one: a slot's or long double's frame slot, a by-value parameter's offset, a phi's inputs */
    bool escapes;   /* something other than an address needs it */
    bool is_whole;  /* see vector/whole_registers.c */
    uint8_t mask_size;
    uint8_t other_mask_sizes; /* a bit for each that a user has asked for */
} ValueState;

typedef struct Selector {
    X86Function *function;
    MachineFunction *machine;
    Function *fn;
    FeatureSet features;
    CpuLevel level; /* the function's, except as whole_registers.c says */
    Arena *scratch;
    Dominators dominators;
    LoopForest loops;
    Frequencies frequencies;
    uint32_t *uses;
    BitSet calling_blocks;
    ValueState *values;

    Block block;
    Value root; /* the instruction being selected */
    SourceLoc loc;
    InstructionArray code;

    IndexArray aliases;        /* by register: the one that stands for it, or 0 */
    IndexArray origins;        /* by machine block: the block it is part of */
    IndexArray phi_inputs;     /* by predecessor, then by part */
    uint32_t *edge_targets;    /* by successor of the current block: the machine block to jump to */
    InstructionArray *hoisted; /* by block: constants that the loops after it use */
    Map hoisted_registers, predecessor_positions, tuple_results, converted_masks;
    uint32_t register_save_slot; /* of a variadic function, plus one */
    uint32_t stack_step;         /* by which rsp moves; 0 until it is needed */
    bool names_instructions;     /* through intrinsics */
    bool may_have_dead_code, failed;
} Selector;

typedef struct Address {
    Virtual base, index;
    uint8_t scale;
    bool thread_relative;
    bool from_stack_pointer;
    uint8_t anchor;  /* OPERAND_NONE, OPERAND_SLOT, OPERAND_SYMBOL... */
    uint32_t target; /* the anchor's slot or symbol */
    int32_t offset;
} Address;

/* An r/m operand. */
typedef struct Source {
    Virtual reg;
    bool is_memory, broadcasts;
    Address address;
} Source;

static inline Source in_register(Virtual reg)
{
    return (Source){.reg = reg};
}

static inline Source in_memory(Address address)
{
    return (Source){.is_memory = true, .address = address};
}

static inline Address address_plus(Address address, int64_t offset)
{
    address.offset += (int32_t)offset;
    return address;
}

static inline Address slot_address(uint32_t slot)
{
    return (Address){.anchor = OPERAND_SLOT, .target = slot};
}

static inline MachineOperand with_role(MachineOperand operand, uint32_t role)
{
    operand.size = (uint8_t)role;
    return operand;
}

static inline MachineOperand fixed_use(Virtual value, Register reg)
{
    return with_role(fixed_to(use_operand(value), reg), ROLE_IMPLIED);
}

static inline MachineOperand fixed_def(Virtual value, Register reg)
{
    return with_role(fixed_to(def_operand(value), reg), ROLE_IMPLIED);
}

/* ---- build.c: making machine instructions ---- */

typedef struct OperandList {
    const MachineOperand *at;
    uint32_t count;
} OperandList;

#define OPERAND_LIST(...) \
    ((OperandList){(MachineOperand[]){__VA_ARGS__}, sizeof((MachineOperand[]){__VA_ARGS__}) / sizeof(MachineOperand)})

/* A row of the table, and what its operands hold. */
typedef struct Request {
    X86Opcode opcode;
    uint8_t size, length, condition;
    bool lock;
    bool sets_flags; /* and something reads them */
    Virtual in[2];   /* the registers that it reads, other than the r/m operand, in the row's order */
    Source rm;
    int64_t immediate;
    Virtual mask;
    Virtual merge;                        /* what disabled lanes hold; without it they are zero */
    bool keeps_disabled_lanes;            /* instead, as the operand that it updates has them */
    bool keeps_order, stays_in_registers; /* although its row would let its operands be exchanged, or be in memory */
    X86Rounding rounding;
    OperandList implied;
} Request;

/* Returns the register that the instruction defines, if any. */
Virtual x86_emit(Selector *s, const Request *request);
#define EMIT(s, ...) x86_emit(s, &(Request){.opcode = __VA_ARGS__})

enum { MAX_ADDRESS_OPERANDS = 3 };

/* Returns their number. */
uint32_t x86_address_operands(const Address *address, MachineOperand *out);
/* Appends the parts of `address`, if there is one, to the operands. The result lasts until the next instruction. */
MachineInstruction *x86_emit_raw(Selector *s, uint32_t opcode, X86Modifiers modifiers, OperandList operands,
                                 const Address *address);
Virtual x86_emit_unary(Selector *s, X86Opcode opcode, X86Size size, Virtual x);
Virtual x86_emit_binary(Selector *s, X86Opcode opcode, X86Size size, Virtual x, Virtual y);
Virtual x86_emit_immediate(Selector *s, X86Opcode opcode, X86Size size, Virtual x, int64_t immediate);
/* These take a length. */
Virtual x86_emit_vector(Selector *s, X86Opcode opcode, X86Size length, Virtual x, Virtual y);
Virtual x86_emit_vector_unary(Selector *s, X86Opcode opcode, X86Size length, Virtual x, int64_t immediate);

Virtual x86_new_register(Selector *s, uint32_t file, X86Size size);
Address x86_new_temporary(Selector *s, uint64_t size, uint32_t alignment);
/* Moves the instructions from `mark` on to the end of a machine block. */
void x86_move_code(Selector *s, uint32_t mark, uint32_t block);

/* ---- constants.c ---- */

Virtual x86_constant_register(Selector *s, int64_t x);
Virtual x86_filled_register(Selector *s, uint32_t file, X86Size length, bool ones);
Address x86_pooled_constant(Selector *s, const void *bytes, uint32_t size);
Virtual x86_vector_from_bytes(Selector *s, const void *bytes, X86Size size);
/* `bits` in every lane, as the r/m operand of `user`. */
Source x86_splat_source(Selector *s, X86Opcode user, X86Size length, X86Size lane, uint64_t bits);
Virtual x86_splat_register(Selector *s, X86Size length, X86Size lane, uint64_t bits);
/* The bytes of a constant, with each lane of a mask `mask_size` wide, padded to whole registers. */
const uint8_t *x86_constant_bytes(Selector *s, Value value, X86Size mask_size);
Virtual x86_materialize(Selector *s, Value value, uint32_t part);
/* Says that the last instruction can be repeated anywhere, and moves it out of a loop if that pays. */
Virtual x86_hoist_constant(Selector *s);
/* Whether a vector constant is better in a register than as an operand in memory. */
bool x86_hoists_operands(const Selector *s);

/* ---- values.c ---- */

typedef struct VectorShape {
    uint32_t lanes, count; /* lanes in each part, and parts */
    X86Size lane, part;    /* a part may be less than a whole register */
} VectorShape;

static inline bool is_mask(Type type)
{
    return is_vector(type) && type_kind(type) == TYPE_I1;
}

static inline bool is_general(Type type)
{
    return !is_vector(type) && !is_float(type);
}

static inline bool names_instruction(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_INTRINSIC && IS_AMONG(inst_of(fn, value)->detail, INTRINSICS_X86);
}

/* Of a scalar, or of a vector's lanes. */
static inline X86Size element_size(Type type)
{
    return log2_ceil((element_bits(type) + 7) / 8);
}

/* The size of the arithmetic that computes an integer. */
static inline X86Size working_size(Type type)
{
    return element_bits(type) > 32 ? SIZE_64 : SIZE_32;
}

VectorShape x86_shape_of_lanes(CpuLevel level, uint32_t lanes, X86Size lane);
VectorShape x86_shape_of_type(CpuLevel level, Type type);
/* Calls and inline assembly hold a vector in whole registers, which may be wider than the parts that it is computed
 * in: AVX has 32-byte registers, but little to do with them. */
VectorShape x86_register_shape(const Selector *s, Type type);
Virtual x86_use_whole_register(Selector *s, Value value, uint32_t index);
void x86_define_whole_register(Selector *s, Value value, uint32_t index, Virtual reg);
VectorShape x86_shape_of(const Selector *s, Value value);
uint32_t x86_file_of(const Selector *s, Type type);

/* These may emit instructions that change the flags. */
Virtual x86_use_part(Selector *s, Value value, uint32_t part);
static inline Virtual use(Selector *s, Value value)
{
    return x86_use_part(s, value, 0);
}
/* An integer extended to at least `size`, which is SIZE_32 or SIZE_64. */
Virtual x86_use_extended(Selector *s, Value value, bool is_signed, X86Size size);
/* An integer or a scalar float, for an instruction that reads `size` of it. */
Source x86_source_of(Selector *s, Value value, X86Size size);
bool x86_is_immediate(const Selector *s, Value value, int64_t *immediate); /* one that fits 32 signed bits */

void x86_set_alias(Selector *s, Virtual wanted, Virtual reg);
void x86_define_part(Selector *s, Value value, uint32_t part, Virtual reg);
/* For a value of one part. Nothing else may read `reg` afterwards. */
void x86_define(Selector *s, Value value, Virtual reg);
static inline bool is_needed(const Selector *s, Value value)
{
    return s->values[value].first || s->values[value].place || s->values[value].other_mask_sizes;
}

/* Whether the root can compute `value` itself, so that nothing else needs it. */
static inline bool is_absorbable(const Selector *s, Value value, Opcode op)
{
    return op_of(s->fn, value) == op && s->uses[value] == 1 && block_of(s->fn, value) == s->block;
}
bool x86_is_foldable_load(const Selector *s, Value value);
/* x, if `value` is its complement. */
Value x86_complemented(const Selector *s, Value value);
void x86_report_unsupported(Selector *s, const char *what);

/* ---- vector/whole_registers.c ---- */

void x86_choose_whole_values(Selector *s);
/* The level at which to select the instruction. */
CpuLevel x86_level_for(const Selector *s, Value value);
/* As its own registers hold it. */
VectorShape x86_held_shape(const Selector *s, Value value);
/* A part as the present level wants it, of the value whose registers start at `first`. */
Virtual x86_part_at_level(Selector *s, Value value, Virtual first, uint32_t part);

/* ---- address.c ---- */

Address x86_match_address(Selector *s, Value pointer);
/* The address that a sum stands for, if it takes one lea but several other instructions. */
bool x86_match_sum(Selector *s, Value sum, Address *address);
Virtual x86_address_register(Selector *s, Address address);
Virtual x86_floating_address(Selector *s, Value value);

/* ---- condition.c ---- */

/* Sets the flags. Only their readers may be emitted until they are dead. */
X86Condition x86_emit_condition(Selector *s, Value value);
/* 0 or 1. */
Virtual x86_read_flags(Selector *s, X86Condition condition);
void x86_select_boolean(Selector *s, Value value);
void x86_select_choice(Selector *s, Value value);
/* Compares two integers, leaving the flags for `condition`. */
void x86_compare_with_constant(Selector *s, Source x, X86Size size, int64_t y, X86Condition condition);

/* ---- integer.c and int128.c ---- */

void x86_select_integer(Selector *s, Value value);
bool x86_select_update_in_memory(Selector *s, Value store);
X86Opcode x86_arithmetic_opcode(Opcode op);
static inline bool is_lea_factor(int64_t factor)
{
    return factor == 3 || factor == 5 || factor == 9;
}
Virtual x86_multiply_by_lea(Selector *s, X86Size size, Virtual x, int64_t factor);
typedef struct Pair {
    Virtual low, high;
} Pair;
Pair x86_emit_wide_multiply(Selector *s, X86Opcode opcode, X86Size size, Virtual x, Source y);
void x86_select_int128(Selector *s, Value value);
X86Condition x86_compare_int128(Selector *s, Predicate predicate, Value x, Value y);

/* ---- float.c and x87.c ---- */

void x86_select_float(Selector *s, Value value); /* scalars and vectors */
void x86_select_scalar_conversion(Selector *s, Value value);
bool x86_select_float_choice(Selector *s, Value value);
/* The immediate of cmpps. May ask for the operands to be swapped. False if SSE2 has none. */
bool x86_float_compare_code(const Selector *s, Predicate predicate, uint32_t *code, bool *swaps);
void x86_select_x87(Selector *s, Value value);
void x86_push_x87(Selector *s, Value value);
void x86_pop_x87(Selector *s, Value value); /* defines it, or drops it if it is NO_VALUE */

/* ---- memory.c ---- */

Virtual x86_load_vector(Selector *s, Address address, X86Size size);
void x86_store_vector(Selector *s, Address address, X86Size size, Virtual reg);
Virtual x86_load_integer(Selector *s, Address address, X86Size size);
void x86_load_value(Selector *s, Value value, Address address);
void x86_store_value(Selector *s, Value value, Address address);
void x86_copy_memory(Selector *s, Address to, Address from, uint64_t size);
void x86_select_memory(Selector *s, Value value);
void x86_select_bitcast(Selector *s, Value value);

/* ---- entry.c and call.c ---- */

void x86_select_entry(Selector *s);
void x86_locate_parameters(Selector *s);
void x86_select_va_start(Selector *s, Address list);
void x86_select_call(Selector *s, Value call);
void x86_select_result(Selector *s, Value value);
Value x86_result_of(const Selector *s, Value instruction, uint32_t position);
/* Returns a call that it has turned into a jump, if any. */
Value x86_select_return(Selector *s, Value value);

/* ---- stack.c, intrinsic.c, cleanups.c and asm.c ---- */

/* A copy of rsp or rbp. */
Virtual x86_read_frame_register(Selector *s, Register reg);
void x86_select_stack_operation(Selector *s, Value value);
void x86_select_intrinsic(Selector *s, Value value);
void x86_select_cleanup_marker(Selector *s, Value marker);
void x86_select_asm(Selector *s, Value value);

/* ---- control.c and switch.c ---- */

void x86_select_terminator(Selector *s, Value value);
void x86_select_phi(Selector *s, Value phi);
void x86_complete_phis(Selector *s);
uint32_t x86_add_machine_block(Selector *s, float frequency);
void x86_emit_jump(Selector *s, uint32_t from, uint32_t to);
void x86_emit_branch(Selector *s, uint32_t from, X86Condition condition, uint32_t if_true, uint32_t if_false,
                     float odds);
void x86_select_switch(Selector *s, Value value);

static inline uint32_t machine_block_of(const Selector *s, Block block)
{
    return s->loops.position[block];
}

/* ---- Vectors: see vector.h ---- */

void x86_choose_mask_sizes(Selector *s);
/* Emits what follows a mask's definition: its conversions to the other lane sizes that its users need. */
void x86_convert_mask(Selector *s, Value mask);
void x86_select_vector(Selector *s, Value value);
/* One that an intrinsic names. */
void x86_select_instruction(Selector *s, Value value);
/* Only EVEX reaches the upper 16 vector registers, and some of those instructions have no such form. */
void x86_limit_to_low_registers(MachineFunction *machine);
/* `size` bytes of a vector or float from `offset` on, as the r/m operand of `user`. */
Source x86_piece_source(Selector *s, Value value, uint32_t offset, X86Size size, X86Opcode user);
/* The scalar, if the vector is that in its first lane and zeros, and only the root needs it; else NO_VALUE. */
Value x86_only_lane(const Selector *s, Value vector);
bool x86_is_memory_piece(const Selector *s, Value value);
Virtual x86_use_mask_part(Selector *s, Value mask, X86Size lane, uint32_t part);

/* Sets the flags for whether any lane is enabled, or all are. */
X86Condition x86_test_mask(Selector *s, Value mask, bool wants_all);
/* if_true in the lanes that the mask enables, else if_false. */
Virtual x86_blend(Selector *s, VectorShape shape, Virtual mask, Source if_true, Virtual if_false);

#endif
