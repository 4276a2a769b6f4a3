/* Makes instructions at an insertion point, folding them and reusing recent equal ones.
 *
 * So the result of a `build_` function may be an existing value or a constant: never change it in place. */
#ifndef HEDDLE_IR_FOLD_BUILDER_H
#define HEDDLE_IR_FOLD_BUILDER_H

#include "ir/intrinsics/intrinsic.h"
#include "ir/intrinsics/x86.h"
#include "ir/ir.h"

typedef struct Affine Affine;

enum { BUILDER_RECENT_SIZE = 16 };

typedef struct Builder {
    Function *fn;
    Block block;
    Value before; /* NO_VALUE: at the end of the block */
    SourceLoc loc;
    bool is_verbatim; /* neither fold nor reuse, as in a pass that expands what folding would put back */
    uint8_t fold_depth;
    Value recent[BUILDER_RECENT_SIZE]; /* pure instructions made since the builder last moved */
} Builder;

static inline Builder builder_at_end(Function *fn, Block block)
{
    return (Builder){.fn = fn, .block = block};
}

/* With the location of `value`. */
static inline Builder builder_before(Function *fn, Value value)
{
    return (Builder){.fn = fn, .block = block_of(fn, value), .before = value, .loc = loc_of(fn, value)};
}

/* Keeps the location and mode. */
static inline void builder_move(Builder *b, Block block, Value before)
{
    *b = (Builder){.fn = b->fn, .block = block, .before = before, .loc = b->loc, .is_verbatim = b->is_verbatim};
}

static inline void builder_move_to_end(Builder *b, Block block)
{
    builder_move(b, block, NO_VALUE);
}

/* The general form, for anything but floating values, phis and terminators with successors. `inst` gives the
 * opcode, type, flags and detail; so `build_inst(b, *inst_of(fn, v), new_operands)` clones `v`. */
Value build_inst(Builder *b, Inst inst, ValueList operands);

Value build_unary(Builder *b, Opcode op, Value x);
Value build_binary(Builder *b, Opcode op, Value x, Value y);
Value build_binary_flagged(Builder *b, Opcode op, uint8_t flags, Value x, Value y);
Value build_binary_const(Builder *b, Opcode op, Value x, int64_t y);
Value build_ternary(Builder *b, Opcode op, Value x, Value y, Value z);
Value build_not(Builder *b, Value x);
Value build_negate(Builder *b, Value x); /* integers */
Value build_compare(Builder *b, Predicate predicate, Value x, Value y);
Value build_compare_const(Builder *b, Predicate predicate, Value x, int64_t y);
Value build_select(Builder *b, Value condition, Value if_true, Value if_false);

/* These give `x` itself if it has the type. */
Value build_convert(Builder *b, Opcode op, Type to, Value x);
Value build_resize(Builder *b, Type to, Value x, bool is_signed); /* truncates or extends an integer */
Value build_reinterpret(Builder *b, Type to, Value x);            /* the same bits, pointers included */

Value build_splat(Builder *b, uint32_t lanes, Value x);
Value build_extract(Builder *b, Value vector, uint32_t lane);
Value build_insert(Builder *b, Value vector, Value x, uint32_t lane);
Value build_shuffle(Builder *b, Value x, Value y, uint32_t lane_count, const int32_t *lanes);
Value build_reduce(Builder *b, Opcode combine, Value vector);

Value build_ptr_add(Builder *b, Value pointer, Value offset, uint8_t flags);
Value build_offset(Builder *b, Value pointer, int64_t offset); /* in bounds */
/* Promises nothing about wrapping. An address with no pointer among its terms starts from null. */
Value build_affine(Builder *b, const Affine *form);

static inline Access aligned_access(uint64_t align)
{
    return (Access){.align_log2 = log2_floor(align) & 31};
}
/* Aligned as an element of the type. */
static inline Access natural_access(Type type)
{
    return aligned_access(type_size(element_type(type)));
}
static inline uint32_t access_align(Access access)
{
    return 1U << access.align_log2;
}

/* The same kind of access, `offset` bytes further on. */
static inline Access access_at_offset(Access access, uint64_t offset)
{
    access.align_log2 = min_u32(access.align_log2, trailing_zeros(offset)) & 31;
    return access;
}

Value build_load(Builder *b, Type type, Value address, Access access);
Value build_store(Builder *b, Value address, Value x, Access access);
/* Any other operation that has an Access. */
Value build_memory(Builder *b, Opcode op, Type type, Access access, ValueList operands);
Value build_memcpy(Builder *b, Value to, Value from, uint64_t size, uint32_t align);

Value build_call(Builder *b, const Signature *signature, Value callee, ValueList arguments);
/* Calls a function by name, declaring it from the arguments' types if need be. */
Value build_call_named(Builder *b, const char *name, Type result, ValueList arguments);
Value build_intrinsic(Builder *b, Intrinsic intrinsic, Type result, ValueList arguments);
/* One that touches no memory. A write mask, if the use has one, is the last source. */
Value build_x86_instruction(Builder *b, const char *mnemonic, X86Use use, Type result, ValueList sources);
Value build_result(Builder *b, Type type, Value tuple, uint32_t position);

/* Terminators add their edges; the caller extends the targets' phis. A constant condition is not folded, so
 * every target named becomes a successor; but with only one distinct target, the result is a jump. */
Value build_jump(Builder *b, Block target);
Value build_branch(Builder *b, Value condition, Block if_true, Block if_false);
Value build_switch(Builder *b, Value x, Block otherwise, uint32_t case_count,
                   const SwitchCase *cases);                              /* in any order */
Value build_indirect_jump(Builder *b, Value address, BlockArray targets); /* distinct targets */
Value build_return(Builder *b, ValueList results);
Value build_unreachable(Builder *b);

#endif
