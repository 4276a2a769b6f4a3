/* Undoing C's promotion to int: arithmetic on bytes and shorts is done in 16 bits, of which a register holds twice as
 * many.
 *
 * Needs:  the iteration, with its mask plan, which is stale afterwards.
 * Method: the low half of a sum or product depends only on the low halves of its operands. A shift to the right, a
 *         comparison and the like need operands whose whole value fits, so each value gets an interval. Truncations and
 *         comparisons of such values are rebuilt; what they used is left for dead-code removal.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "parallel/packs/spans.h"

typedef struct Narrowed {
    bool is_possible; /* its low half can be computed from 16-bit values */
    Value half;       /* once built */
} Narrowed;

typedef struct Narrower {
    Function *fn;
    const Divergence *divergence;
    Narrowed *values;
    Spans *spans;
} Narrower;

static bool extends_half(const Function *fn, Value value)
{
    return is_extension(fn, value) && element_bits(type_of(fn, left_of(fn, value))) <= 16;
}

static bool operands_fit(const Narrower *n, Value value, bool is_signed)
{
    for (uint32_t i = 0; i < operand_count(n->fn, value); i++) {
        Span span = span_of(n->spans, operand(n->fn, value, i));
        if (span.low < (is_signed ? -INT16_MAX : 0) || span.high > (is_signed ? INT16_MAX : UINT16_MAX))
            return false;
    }
    return true;
}

static bool operands_are_possible(const Narrower *n, Value value)
{
    for (uint32_t i = op_of(n->fn, value) == OP_SELECT; i < operand_count(n->fn, value); i++) {
        Value x = operand(n->fn, value, i);
        if (type_of(n->fn, x) != TYPE_I32 || (!is_uniform(n->divergence, x) && !n->values[x].is_possible))
            return false;
    }
    return true;
}

static bool has_narrow_form(const Narrower *n, Value value)
{
    const Function *fn = n->fn;
    Opcode op = op_of(fn, value);
    bool is_shift = op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
    if (is_shift && (!is_const(fn, right_of(fn, value)) || immediate_of(fn, right_of(fn, value)) >= 16))
        return false;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_SELECT: return true;
    case OP_LSHR:
    case OP_UMIN:
    case OP_UMAX: return operands_fit(n, value, false);
    case OP_ASHR:
    case OP_SMIN:
    case OP_SMAX: return operands_fit(n, value, false) || operands_fit(n, value, true);
    case OP_ABS: return operands_fit(n, value, true);
    case OP_ICMP: return operands_fit(n, value, true);
    default: return false;
    }
}

/* Builds it for a user at the builder. */
static Value half_of(Narrower *n, Builder *b, Value value)
{
    if (is_const(n->fn, value))
        return const_bits(n->fn, TYPE_I16, immediate_of(n->fn, value));
    return is_uniform(n->divergence, value) ? build_convert(b, OP_TRUNC, TYPE_I16, value) : n->values[value].half;
}

static Value build_half(Narrower *n, Value value)
{
    Function *fn = n->fn;
    Builder b = builder_before(fn, value);
    b.is_verbatim = true;
    Inst inst = *inst_of(fn, value);
    if (is_extension(fn, value))
        return build_resize(&b, TYPE_I16, left_of(fn, value), inst.op == OP_SEXT);
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++) {
        Value x = operand(fn, value, i);
        bool is_condition = inst.op == OP_SELECT && !i;
        operands[i] = is_condition ? x : half_of(n, &b, x);
    }
    if (inst.op != OP_SELECT && operands_fit(n, value, false))
        inst.op = unsigned_form((Opcode)inst.op);
    inst.flags = 0;
    inst.type = inst.op == OP_ICMP ? TYPE_I1 : TYPE_I16;
    return build_inst(&b, inst, (ValueList){operands, count});
}

bool narrow_arithmetic(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    Narrower n = {fn, &loop->plan.divergence, arena_zeroed(loop->arena, Narrowed, fn->value_count),
                  &(Spans){fn, loop->arena, {0}}};
    ValueArray possible = {0}, roots = {0};
    for (uint32_t i = 0; i < loop->analysis.forest.order.count; i++) {
        for_each_value (fn, loop->analysis.forest.order.at[i], value) {
            Opcode op = op_of(fn, value);
            bool is_int = type_of(fn, value) == TYPE_I32;
            if (is_uniform(n.divergence, value))
                continue;
            bool is_root = op == OP_TRUNC ? element_bits(type_of(fn, value)) <= 16 : op == OP_ICMP;
            if (is_root && operands_are_possible(&n, value) && (op == OP_TRUNC || has_narrow_form(&n, value)))
                array_push(loop->arena, &roots, value);
            n.values[value].is_possible =
                is_int && (extends_half(fn, value) || (has_narrow_form(&n, value) && operands_are_possible(&n, value)));
            if (n.values[value].is_possible)
                array_push(loop->arena, &possible, value);
        }
    }
    for (uint32_t i = 0; roots.count && i < possible.count; i++)
        n.values[possible.at[i]].half = build_half(&n, possible.at[i]);
    for (uint32_t i = 0; i < roots.count; i++) {
        Value root = roots.at[i];
        Builder b = builder_before(fn, root);
        replace_value(fn, root,
                      op_of(fn, root) == OP_ICMP
                          ? build_half(&n, root)
                          : build_convert(&b, OP_TRUNC, type_of(fn, root), n.values[left_of(fn, root)].half));
    }
    return roots.count;
}
