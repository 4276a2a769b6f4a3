/* Functions in flat SSA form: one array of instructions, indexed by Value, and side tables.
 *
 * Adding a value or a block may move the arrays, so hold indices: an Inst pointer, a BlockInfo pointer
 * or a ValueList lasts only until the next addition.
 *
 * There are no use lists. `replace_value` leaves a forwarding note that the operand accessors follow,
 * so always read operands through `operand` or `operands_of`. */
#ifndef HEDDLE_IR_IR_H
#define HEDDLE_IR_IR_H

#include "base/bits.h"
#include "ir/loop_hint.h"
#include "ir/module.h"
#include "ir/opcode.h"

enum { NO_VALUE = 0, NO_BLOCK = 0, ENTRY_BLOCK = 1 };

typedef struct Inst {
    uint8_t op; /* Opcode */
    uint8_t flags;
    Type type;
    union {
        Value args[INLINE_OPERANDS]; /* unused ones are zero */
        struct {
            uint32_t first, count, capacity;
        } pooled;
        struct {
            uint32_t low, high;    /* a constant's bits, a global's offset or a slot's size */
            uint32_t debug_record; /* a slot's variable in Module.debug_info, or 0 */
        } immediate;
    };
    union {
        uint32_t detail; /* for a slot, log2 of its alignment */
        Access access;
        LaneHint hint;
        LoopHint loop_hint; /* of a branch */
    };
} Inst;

typedef struct Placement {
    Block block; /* none for a floating or detached value */
    Value previous, next;
    SourceLoc loc;
} Placement;

typedef struct ValueList {
    Value *at;
    uint32_t count;
} ValueList;

#define VALUES(...) ((ValueList){(Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value)})
#define NO_VALUES ((ValueList){0})

typedef IndexArray ValueArray;
typedef IndexArray BlockArray;

typedef struct SwitchCase {
    uint64_t value; /* zero-extended */
    Block target;
} SwitchCase;

/* A block's successors are distinct, so a pair of blocks names at most one edge. The entry has no predecessor. */
typedef struct BlockInfo {
    Value first, last;
    BlockArray predecessors, successors;
    Array(SwitchCase) cases; /* by ascending value */
    uint32_t join_hint;      /* its likely index among the predecessors of a successor that has many; saves a search */
    bool is_removed;
    bool is_address_taken; /* keeps its index; its function is never inlined or cloned */
} BlockInfo;

struct Function {
    Module *module;
    Global *global;
    Arena arena;
    Inst *insts;
    Placement *placements;
    uint32_t value_count, value_capacity; /* the count includes NO_VALUE */
    Array(BlockInfo) blocks;              /* the count includes NO_BLOCK */
    ValueArray operand_pool;
    ValueArray params;
    ValueArray slots; /* may hold removed ones */
    Value *constants; /* a hash table */
    uint32_t constant_count, constant_capacity;
};

/* Defines `global`, whose signature is set, with parameters and an empty entry block. */
Function *function_create(Module *module, Global *global);
/* Frees the body. The global stays defined. */
void function_release(Function *fn);
/* Gives the function another signature and fresh parameters. The caller replaces the old ones. */
void function_set_signature(Function *fn, const Signature *signature);

static inline Function *next_function(const Module *module, uint32_t from)
{
    while (from < module->globals.count && !module->globals.at[from]->body)
        from++;
    return from < module->globals.count ? module->globals.at[from]->body : NULL;
}

#define for_each_function(module, fn) \
    for (Function *fn = next_function(module, 0); fn; (fn) = next_function(module, (fn)->global->id + 1))

static inline Arena scratch_arena(const Function *fn)
{
    return arena_make(fn->arena.pool);
}
static inline bool function_has(const Function *fn, uint32_t attributes)
{
    return fn->global->attributes & attributes;
}

/* ---- Reading values ---- */

static inline Inst *inst_of(const Function *fn, Value value)
{
    return &fn->insts[value];
}
static inline Opcode op_of(const Function *fn, Value value)
{
    return (Opcode)fn->insts[value].op;
}
static inline Type type_of(const Function *fn, Value value)
{
    return fn->insts[value].type;
}
static inline Block block_of(const Function *fn, Value value)
{
    return fn->placements[value].block;
}
static inline SourceLoc loc_of(const Function *fn, Value value)
{
    return fn->placements[value].loc;
}
static inline Value next_value(const Function *fn, Value value)
{
    return fn->placements[value].next;
}
static inline Value previous_value(const Function *fn, Value value)
{
    return fn->placements[value].previous;
}

Value follow_forwarding(const Function *fn, Value value);

/* What stands for `value` now. */
static inline Value resolve(const Function *fn, Value value)
{
    return fn->insts[value].op == OP_FORWARD ? follow_forwarding(fn, value) : value;
}

/* May hold replaced values. */
static inline ValueList raw_operands(const Function *fn, Value value)
{
    Inst *inst = &fn->insts[value];
    uint32_t count = opcode_table[inst->op].operand_count;
    if (count == POOLED_OPERANDS)
        return (ValueList){fn->operand_pool.at + inst->pooled.first, inst->pooled.count};
    return (ValueList){inst->args, count};
}

/* Writing to the list changes the instruction. */
static inline ValueList operands_of(const Function *fn, Value value)
{
    ValueList list = raw_operands(fn, value);
    for (uint32_t i = 0; i < list.count; i++)
        list.at[i] = resolve(fn, list.at[i]);
    return list;
}

static inline uint32_t operand_count(const Function *fn, Value value)
{
    return raw_operands(fn, value).count;
}
static inline Value operand(const Function *fn, Value value, uint32_t i)
{
    return resolve(fn, raw_operands(fn, value).at[i]);
}
static inline void set_operand(Function *fn, Value value, uint32_t i, Value to)
{
    raw_operands(fn, value).at[i] = to;
}

/* A constant's bits, a global's offset or a slot's size. */
static inline uint64_t immediate_of(const Function *fn, Value value)
{
    return (uint64_t)fn->insts[value].immediate.high << 32 | fn->insts[value].immediate.low;
}

static inline bool is_constant(const Function *fn, Value value)
{
    return opcode_has(op_of(fn, value), TRAIT_CONSTANT);
}
static inline bool is_floating(const Function *fn, Value value)
{
    return opcode_has(op_of(fn, value), TRAIT_FLOATING);
}
static inline bool is_const(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_CONST;
}
static inline bool const_equals(const Function *fn, Value value, uint64_t bits)
{
    return is_const(fn, value) && immediate_of(fn, value) == bits;
}
static inline int64_t signed_const(const Function *fn, Value value)
{
    return sign_extend(immediate_of(fn, value), element_bits(type_of(fn, value)));
}
static inline Bytes wide_const_bytes(const Function *fn, Value value)
{
    return fn->module->wide_constants.at[fn->insts[value].detail];
}
/* One lane, of at most 64 bits, of an OP_CONST or OP_WIDE_CONST. */
uint64_t const_lane(const Function *fn, Value constant, uint32_t lane);

static inline Global *global_of(const Function *fn, Value value)
{
    return fn->module->globals.at[fn->insts[value].detail];
}
static inline const Signature *signature_of(const Function *fn, Value call)
{
    return fn->module->signatures.at[fn->insts[call].detail];
}
/* The function that a call names, or null. Its signature may differ from the call's, as old-style C allows. */
Global *direct_callee(const Function *fn, Value call);

/* Whether it calls a function of <math.h> that may set errno, and does nothing else to memory. */
bool sets_only_errno(const Function *fn, Value value);

/* What one instruction does, with its callee, intrinsic, access and function taken into account. */
bool may_read_memory(const Function *fn, Value value);
bool may_write_memory(const Function *fn, Value value); /* true for volatile and ordered accesses too */
bool has_effects(const Function *fn, Value value);      /* must stay even if unused */
/* Whether it depends on which lanes run it together, so that no pass may change what it is control-dependent on. */
bool is_convergent(const Function *fn, Value value);

/* The number of uses of each value, indexed by value. */
uint32_t *count_uses(const Function *fn, Arena *arena);

/* ---- Floating values ---- */

/* An integer, a null or other fixed pointer, or a float's bits; cut to the element's width, in every lane.
 * An i128 is zero-extended. OP_CONST never has elements over 64 bits wide. */
Value const_bits(Function *fn, Type type, uint64_t bits);
Value const_int(Function *fn, Type type, int64_t number);  /* an i128 is sign-extended */
Value const_float(Function *fn, Type type, double number); /* any float type, rounded to nearest */
/* From `wide_const_size(type)` bytes. Gives an OP_CONST if one can hold the value. */
Value const_from_bytes(Function *fn, Type type, const void *bytes);
Value const_from_lanes(Function *fn, Type type, const uint64_t *lanes);
Value const_undef(Function *fn, Type type);
Value const_global(Function *fn, const Global *global, int64_t offset);
Value const_block_address(Function *fn, Block block);
Value add_slot(Function *fn, uint64_t size, uint32_t align); /* a generic pointer */

static inline uint32_t wide_const_size(Type type)
{
    return type_size(element_type(type)) * type_lanes(type);
}

/* ---- Changing instructions. New code normally comes from ir/fold/builder.h ---- */

/* Adds an instruction that is in no block yet. `operands` may point into the function. */
Value add_inst(Function *fn, Inst inst, ValueList operands, SourceLoc loc);
/* Puts a detached instruction before `before`, or at the end of the block if that is NO_VALUE. */
void place_value(Function *fn, Value value, Block block, Value before);
void detach_value(Function *fn, Value value);
/* Nothing that stays may use it. For a terminator, see `remove_terminator`. */
void remove_value(Function *fn, Value value);
/* Removes `value`; its uses read `with`. Serves for parameters and slots too, but not for constants. */
void replace_value(Function *fn, Value value, Value with);
/* For an instruction with pooled operands. */
void append_operand(Function *fn, Value value, Value added);

/* ---- Blocks ---- */

static inline BlockInfo *block_info(const Function *fn, Block block)
{
    return &fn->blocks.at[block];
}
static inline Value first_value(const Function *fn, Block block)
{
    return fn->blocks.at[block].first;
}
static inline Value terminator_of(const Function *fn, Block block)
{
    return fn->blocks.at[block].last;
}
static inline bool is_terminated(const Function *fn, Block block)
{
    return opcode_has(op_of(fn, terminator_of(fn, block)), TRAIT_TERMINATOR);
}
static inline BlockArray predecessors_of(const Function *fn, Block block)
{
    return fn->blocks.at[block].predecessors;
}
static inline BlockArray successors_of(const Function *fn, Block block)
{
    return fn->blocks.at[block].successors;
}
Value first_non_phi(const Function *fn, Block block);

static inline Block next_block(const Function *fn, Block block)
{
    do
        block++;
    while (block < fn->blocks.count && fn->blocks.at[block].is_removed);
    return block < fn->blocks.count ? block : NO_BLOCK;
}

/* In order of creation, including blocks that the loop adds. */
#define for_each_block(fn, block) for (Block block = ENTRY_BLOCK; block; (block) = next_block(fn, block))

/* The body may remove, replace or move `value`, but not the instruction after it. Instructions that it
 * adds right after `value` are not visited. */
#define for_each_value(fn, block, value)                                                    \
    for (Value value = first_value(fn, block), value##_next = next_value(fn, value); value; \
         (value) = value##_next, value##_next = next_value(fn, value))

#define for_each_value_reversed(fn, block, value)                                                 \
    for (Value value = terminator_of(fn, block), value##_next = previous_value(fn, value); value; \
         (value) = value##_next, value##_next = previous_value(fn, value))

#define for_each_phi(fn, block, phi)                                                                     \
    for (Value phi = first_value(fn, block), phi##_next = next_value(fn, phi); op_of(fn, phi) == OP_PHI; \
         (phi) = phi##_next, phi##_next = next_value(fn, phi))

Block add_block(Function *fn);
/* Adds a phi with no operands yet. It needs one for each predecessor: see `append_operand`. */
Value add_phi(Function *fn, Block block, Type type);

#endif
