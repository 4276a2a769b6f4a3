/* Atomic updates that have no instruction, as loops that compare and exchange. */
#include "backend/legalize/rules.h"
#include "ir/cfg.h"

#include <assert.h>

Value build_updated(Builder *b, Value atomic, Value old)
{
    Inst inst = *inst_of(b->fn, atomic);
    Value x = operand(b->fn, atomic, 1);
    if (inst.op == OP_ATOMIC_RMW)
        return build_atomic_operation(b, (AtomicOperation)inst.access.operation, old, x);
    if (inst.op == OP_CMPXCHG)
        return build_select(b, build_compare(b, ICMP_EQ, old, x), operand(b->fn, atomic, 2), old);
    assert(inst.op == OP_STORE);
    return x;
}

/* The first guess may be torn or stale: the exchange then fails, and tells the truth. A narrow value is a field of the
 * aligned word around it. */
Value build_atomic_loop(Builder *b, Value atomic, Type narrowest)
{
    Function *fn = b->fn;
    Access given = inst_of(fn, atomic)->access;
    Value address = operand(fn, atomic, 0), shift = NO_VALUE;
    Type type = type_of(fn, operand(fn, atomic, 1)), bits = integer_type(type_bits(type));
    bool is_field = type_bits(bits) < type_bits(narrowest);
    Type word = is_field ? narrowest : bits;
    Access access = {.align_log2 = log2_floor(type_size(word)),
                     .ordering = word == TYPE_I128 ? ORDER_NONE : ORDER_RELAXED,
                     .scope = given.scope,
                     .is_volatile = given.is_volatile};
    Block before = b->block, after = split_block(fn, atomic), loop = add_block(fn);

    builder_move_to_end(b, before);
    if (is_field) {
        Value number = build_reinterpret(b, as_integer(type_of(fn, address)), address);
        Value misalignment = build_binary_const(b, OP_AND, number, type_size(word) - 1);
        address = build_ptr_add(b, address, build_negate(b, misalignment), 0);
        shift = build_binary_const(b, OP_SHL, build_resize(b, word, misalignment, false), 3);
    }
    Value guess = build_load(b, word, address, access);
    build_jump(b, loop);

    builder_move_to_end(b, loop);
    Value seen = add_phi(fn, loop, word);
    Value old_bits = is_field ? build_resize(b, bits, build_binary(b, OP_LSHR, seen, shift), false) : seen;
    Value old = build_reinterpret(b, type, old_bits);
    Value updated = build_reinterpret(b, bits, build_updated(b, atomic, old));
    if (is_field) {
        Value change = build_resize(b, word, build_binary(b, OP_XOR, updated, old_bits), false);
        updated = build_binary(b, OP_XOR, seen, build_binary(b, OP_SHL, change, shift));
    }
    access.ordering = given.ordering;
    Value found = build_memory(b, OP_CMPXCHG, word, access, VALUES(address, seen, updated));
    Value result = is_field ? old : build_reinterpret(b, type, found);
    Value branch = build_branch(b, build_compare(b, ICMP_EQ, found, seen), after, loop);
    inst_of(fn, branch)->flags = FLAG_LIKELY;
    append_operand(fn, seen, guess);
    append_operand(fn, seen, found);
    return result;
}
