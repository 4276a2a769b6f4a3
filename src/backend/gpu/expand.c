/* Operations that GPUs lack, from those that they have. */
#include "backend/gpu/gpu.h"
#include "ir/cfg.h"

#include <assert.h>

static Type promoted_type(Type type)
{
    return element_bits(type) >= 32 ? type : is_float(type) ? TYPE_F32 : TYPE_I32;
}

static bool reads_signed(const Inst *inst, uint32_t position)
{
    switch (inst->op) {
    case OP_ICMP: return predicate_is_signed((Predicate)inst->detail);
    case OP_ASHR: return position == 0;
    case OP_SDIV:
    case OP_SREM:
    case OP_SMULH:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_SITOFP:
    case OP_SADD_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: return true;
    default: return false;
    }
}

static Opcode wrapping_operation(Opcode overflows)
{
    return overflows <= OP_UADD_OVERFLOWS ? OP_ADD : overflows <= OP_USUB_OVERFLOWS ? OP_SUB : OP_MUL;
}

/* `x` holds the operands, extended from `bits` to 32. */
static Value build_on_words(Builder *b, Inst inst, ValueList x, uint32_t bits)
{
    Opcode op = inst.op;
    if (op >= OP_SADD_OVERFLOWS && op <= OP_UMUL_OVERFLOWS) {
        Value exact = build_binary(b, wrapping_operation(op), x.at[0], x.at[1]);
        Value wrapped =
            build_resize(b, TYPE_I32, build_resize(b, integer_type(bits), exact, false), reads_signed(&inst, 0));
        return build_compare(b, ICMP_NE, exact, wrapped);
    }
    switch (op) {
    case OP_SMULH:
    case OP_UMULH: return build_binary_const(b, OP_LSHR, build_binary(b, OP_MUL, x.at[0], x.at[1]), bits);
    case OP_CLZ: return build_binary_const(b, OP_SUB, build_unary(b, op, x.at[0]), 32 - bits);
    case OP_CTZ: return build_unary(b, op, build_binary_const(b, OP_OR, x.at[0], (int64_t)1 << bits));
    case OP_BSWAP:
    case OP_BITREVERSE: return build_binary_const(b, OP_LSHR, build_unary(b, op, x.at[0]), 32 - bits);
    case OP_FSHL:
    case OP_FSHR: {
        Value joined = build_binary(b, OP_OR, build_binary_const(b, OP_SHL, x.at[0], bits), x.at[1]);
        Value shifted =
            build_binary(b, op == OP_FSHL ? OP_SHL : OP_LSHR, joined, build_binary_const(b, OP_AND, x.at[2], bits - 1));
        return op == OP_FSHL ? build_binary_const(b, OP_LSHR, shifted, bits) : shifted;
    }
    default:
        inst.flags = 0;
        inst.type = op == OP_ICMP || op == OP_FCMP ? TYPE_I1 : promoted_type(inst.type);
        return build_inst(b, inst, x);
    }
}

Value build_promoted(Builder *b, Value value)
{
    Function *fn = b->fn;
    Inst inst = *inst_of(fn, value);
    if (inst.op == OP_FMA)
        return build_narrow_fma(b, operand(fn, value, 0), operand(fn, value, 1), operand(fn, value, 2));
    Value x[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value), bits = element_bits(type_of(fn, operand(fn, value, 0)));
    for (uint32_t i = 0; i < count; i++) {
        x[i] = operand(fn, value, i);
        Type type = type_of(fn, x[i]);
        bool is_signed = reads_signed(&inst, i);
        if (is_const(fn, x[i]) && is_integer(type))
            x[i] = const_int(fn, promoted_type(type),
                             is_signed ? signed_const(fn, x[i]) : (int64_t)immediate_of(fn, x[i]));
        else
            x[i] = build_convert(b,
                                 is_float(type) ? OP_FPEXT
                                 : is_signed    ? OP_SEXT
                                                : OP_ZEXT,
                                 promoted_type(type), x[i]);
    }
    Value result = build_on_words(b, inst, (ValueList){x, count}, bits);
    return build_convert(b, is_float(inst.type) ? OP_FPTRUNC : OP_TRUNC, inst.type, result);
}

static Value expand_overflow(Builder *b, Opcode op, Value x, Value y)
{
    Value wrapped = build_binary(b, wrapping_operation(op), x, y);
    switch (op) {
    case OP_UADD_OVERFLOWS: return build_compare(b, ICMP_ULT, wrapped, x);
    case OP_USUB_OVERFLOWS: return build_compare(b, ICMP_ULT, x, y);
    case OP_UMUL_OVERFLOWS: return build_compare_const(b, ICMP_NE, build_binary(b, OP_UMULH, x, y), 0);
    case OP_SMUL_OVERFLOWS: {
        Value sign = build_binary_const(b, OP_ASHR, wrapped, element_bits(type_of(b->fn, x)) - 1);
        return build_compare(b, ICMP_NE, build_binary(b, OP_SMULH, x, y), sign);
    }
    default: {
        Value went_down = build_compare(b, op == OP_SADD_OVERFLOWS ? ICMP_SLT : ICMP_SGT, wrapped, x);
        return build_binary(b, OP_XOR, went_down, build_compare_const(b, ICMP_SLT, y, 0));
    }
    }
}

/* The far word moves in two steps, so that a count of zero takes nothing from it. */
static Value expand_funnel_shift(Builder *b, bool is_left, Value high, Value low, Value count)
{
    Type type = type_of(b->fn, high);
    int64_t mask = element_bits(type) - 1;
    Opcode toward = is_left ? OP_SHL : OP_LSHR, back = is_left ? OP_LSHR : OP_SHL;
    if (is_const(b->fn, count)) {
        int64_t shift = signed_const(b->fn, count) & mask;
        if (!shift)
            return is_left ? high : low;
        Value near = build_binary_const(b, toward, is_left ? high : low, shift);
        return build_binary(b, OP_OR, near, build_binary_const(b, back, is_left ? low : high, mask + 1 - shift));
    }
    count = build_binary_const(b, OP_AND, count, mask);
    Value near = build_binary(b, toward, is_left ? high : low, count),
          far = build_binary_const(b, back, is_left ? low : high, 1);
    return build_binary(b, OP_OR, near, build_binary(b, back, far, build_binary_const(b, OP_XOR, count, mask)));
}

static Value expand_byte_swap(Builder *b, Value x)
{
    for (uint32_t width = 8; width < element_bits(type_of(b->fn, x)); width *= 2) {
        int64_t alternate = (int64_t)(UINT64_MAX / (((uint64_t)1 << width) + 1));
        Value raised = build_binary_const(b, OP_SHL, build_binary_const(b, OP_AND, x, alternate), width);
        x = build_binary(b, OP_OR, raised,
                         build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, x, width), alternate));
    }
    return x;
}

Value build_expanded(Builder *b, Value value)
{
    Function *fn = b->fn;
    Opcode op = op_of(fn, value);
    Value x = operand(fn, value, 0);
    switch (op) {
    case OP_CTZ: return build_unary(b, OP_CLZ, build_unary(b, OP_BITREVERSE, x));
    case OP_BSWAP: return expand_byte_swap(b, x);
    case OP_FSHL:
    case OP_FSHR: return expand_funnel_shift(b, op == OP_FSHL, x, operand(fn, value, 1), operand(fn, value, 2));
    default:
        assert(op >= OP_SADD_OVERFLOWS && op <= OP_UMUL_OVERFLOWS);
        return expand_overflow(b, op, x, operand(fn, value, 1));
    }
}

/* A narrow value is a field of the aligned word around it. */
void expand_atomic(Function *fn, Value atomic)
{
    Inst inst = *inst_of(fn, atomic);
    Builder b = builder_before(fn, atomic);
    Block before = b.block, after = split_block(fn, atomic), loop = add_block(fn);
    Type bits = integer_type(type_bits(inst.type)), word = promoted_type(bits);
    Value address = operand(fn, atomic, 0), x = operand(fn, atomic, 1), shift = const_bits(fn, word, 0);
    Access access = {.align_log2 = log2_floor(type_size(word)),
                     .ordering = ORDER_RELAXED,
                     .scope = inst.access.scope,
                     .is_volatile = inst.access.is_volatile};

    builder_move_to_end(&b, before);
    if (bits != word) {
        Value misalignment =
            build_binary_const(&b, OP_AND, build_reinterpret(&b, as_integer(type_of(fn, address)), address), 3);
        address = build_ptr_add(&b, address, build_negate(&b, misalignment), 0);
        shift = build_binary_const(&b, OP_SHL, build_resize(&b, word, misalignment, false), 3);
    }
    Value first = build_load(&b, word, address, access);
    build_jump(&b, loop);

    builder_move_to_end(&b, loop);
    Value seen = add_phi(fn, loop, word);
    Value old_bits = build_resize(&b, bits, build_binary(&b, OP_LSHR, seen, shift), false),
          old = build_reinterpret(&b, inst.type, old_bits);
    Value updated = inst.op == OP_ATOMIC_RMW
                        ? build_atomic_operation(&b, (AtomicOperation)inst.access.operation, old, x)
                        : build_select(&b, build_compare(&b, ICMP_EQ, old, x), operand(fn, atomic, 2), old);
    updated = build_reinterpret(&b, bits, updated);
    if (bits != word) {
        Value change = build_resize(&b, word, build_binary(&b, OP_XOR, updated, old_bits), false);
        updated = build_binary(&b, OP_XOR, seen, build_binary(&b, OP_SHL, change, shift));
    }
    access.ordering = inst.access.ordering;
    Value found = build_memory(&b, OP_CMPXCHG, word, access, VALUES(address, seen, updated));
    build_branch(&b, build_compare(&b, ICMP_EQ, found, seen), after, loop);
    append_operand(fn, seen, first);
    append_operand(fn, seen, found);
    replace_value(fn, atomic, old);
}

/* Atomics do not work on private memory, which no other thread can see anyway. */
static void guard_generic_atomic(Function *fn, Value atomic)
{
    Inst inst = *inst_of(fn, atomic);
    Value pointer = operand(fn, atomic, 0), x = operand(fn, atomic, 1);
    Builder b = builder_before(fn, atomic);
    Block before = b.block, after = split_block(fn, atomic), in_private = add_block(fn), elsewhere = add_block(fn);

    builder_move_to_end(&b, before);
    build_branch(&b, build_intrinsic(&b, INTRINSIC_IS_PRIVATE, TYPE_I1, VALUES(pointer)), in_private, elsewhere);

    builder_move_to_end(&b, in_private);
    Inst cast = {.op = OP_SPACE_CAST, .flags = FLAG_NONNULL, .type = pointer_type(fn->module->target, SPACE_PRIVATE)};
    Value address = build_inst(&b, cast, VALUES(pointer));
    Value old = build_load(&b, inst.type, address, natural_access(inst.type));
    Value updated = inst.op == OP_ATOMIC_RMW
                        ? build_atomic_operation(&b, inst.access.operation, old, x)
                        : build_select(&b, build_compare(&b, ICMP_EQ, old, x), operand(fn, atomic, 2), old);
    build_store(&b, address, updated, natural_access(inst.type));
    build_jump(&b, after);

    builder_move_to_end(&b, elsewhere);
    Value shared = build_inst(&b, inst, operands_of(fn, atomic)), result = add_phi(fn, after, inst.type);
    build_jump(&b, after);
    append_operand(fn, result, old);
    append_operand(fn, result, shared);
    replace_value(fn, atomic, result);
}

static bool may_see_private_memory(const Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_SLOT || op_of(fn, value) == OP_ALLOCA)
            return true;
    }
    return !function_has(fn, ATTR_KERNEL);
}

void guard_generic_atomics(Function *fn)
{
    for (Value value = 1, count = may_see_private_memory(fn) ? fn->value_count : 0; value < count; value++) {
        if (is_atomic_update(fn, value) && block_of(fn, value) && type_of(fn, operand(fn, value, 0)) == TYPE_PTR)
            guard_generic_atomic(fn, value);
    }
}
