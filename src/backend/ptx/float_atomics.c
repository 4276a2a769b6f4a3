/* Keeps subnormal numbers in atomic sums of floats, which `atom.add.f32` flushes to zero in global memory.
 *
 * An addend of 2^-101 or more absorbs any subnormal number, and cancels only to a multiple of 2^-125, so there the
 * instruction is exact. A smaller one takes a compare-and-swap loop. */
#include "backend/ptx/ptx.h"
#include "ir/cfg.h"
#include "ir/edit/expand.h"

static const double SMALLEST_SAFE_ADDEND = 0x1p-101;

static bool may_flush(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    return inst->op == OP_ATOMIC_RMW && inst->type == TYPE_F32 && !(inst->flags & FLAG_MAY_FLUSH) &&
           (inst->access.operation == ATOMIC_FADD || inst->access.operation == ATOMIC_FSUB) &&
           type_space(type_of(fn, operand(fn, value, 0))) != SPACE_SHARED;
}

/* Builds the loop from the builder's block on, and adds an operand to `result` for each way into `done`. */
static void add_exactly(Builder *b, Value atomic, Block done, Value result)
{
    Function *fn = b->fn;
    Access access = inst_of(fn, atomic)->access;
    AtomicOperation operation = access.operation;
    access.operation = 0;
    Access relaxed = access;
    relaxed.ordering = ORDER_RELAXED;
    Value address = operand(fn, atomic, 0), first = build_load(b, TYPE_I32, address, relaxed);
    Block loop = add_block(fn);
    build_jump(b, loop);

    builder_move_to_end(b, loop);
    Value seen = add_phi(fn, loop, TYPE_I32), old = build_reinterpret(b, TYPE_F32, seen);
    Value sum = build_reinterpret(b, TYPE_I32, build_atomic_operation(b, operation, old, operand(fn, atomic, 1)));
    append_operand(fn, seen, first);
    /* Most small addends are zero or are absorbed, and need not compete for the word. */
    if (access.ordering == ORDER_RELAXED) {
        Block changes = add_block(fn);
        build_branch(b, build_compare(b, ICMP_EQ, sum, seen), done, changes);
        append_operand(fn, result, old);
        builder_move_to_end(b, changes);
    }
    Value found = build_memory(b, OP_CMPXCHG, TYPE_I32, access, VALUES(address, seen, sum));
    build_branch(b, build_compare(b, ICMP_EQ, found, seen), done, loop);
    append_operand(fn, result, old);
    append_operand(fn, seen, found);
}

static void guard_addition(Function *fn, Value atomic)
{
    Builder b = builder_before(fn, atomic);
    Value magnitude = build_unary(&b, OP_FABS, operand(fn, atomic, 1));
    Value is_small = build_compare(&b, FCMP_OLT, magnitude, const_float(fn, TYPE_F32, SMALLEST_SAFE_ADDEND));
    if (const_equals(fn, is_small, 0))
        return;
    Block before = b.block, done = split_block(fn, atomic), usual = add_block(fn), small = add_block(fn);
    Value result = add_phi(fn, done, TYPE_F32);
    builder_move_to_end(&b, before);
    build_branch(&b, is_small, small, usual);

    builder_move_to_end(&b, usual);
    Value old = build_inst(&b, *inst_of(fn, atomic), VALUES(operand(fn, atomic, 0), operand(fn, atomic, 1)));
    build_jump(&b, done);
    append_operand(fn, result, old);

    builder_move_to_end(&b, small);
    add_exactly(&b, atomic, done, result);
    replace_value(fn, atomic, result);
}

void keep_subnormals_in_atomics(Function *fn)
{
    for (Value value = 1, count = fn->value_count; value < count; value++) {
        if (block_of(fn, value) && may_flush(fn, value))
            guard_addition(fn, value);
    }
}
