/* Legalization: rewrite what the processor has no instruction for, in terms of what it has or of library calls.
 *
 * Needs:  nothing. Splitting wide vectors and i128 into registers is left to selection.
 * Keeps:  the control-flow graph, except that an atomic update may become a loop.
 * Method: each rule takes one step, for scalars and vectors alike, and what it builds is reviewed in turn. Nothing is
 *         folded, since that could put back what was just taken apart.
 * Cost:   linear in the size of the result. */
#include "backend/x86/convention.h"
#include "backend/x86/legalize/legalizer.h"
#include "ir/cfg.h"

static Value legalize(const Rewrite *r)
{
    Opcode op = r->inst.op;
    bool computes = opcode_has(op, TRAIT_ARITHMETIC | TRAIT_COMPARISON) || is_numeric_conversion(op);
    bool is_lanewise = computes || (op == OP_SELECT && is_vector(r->from));
    if (is_lanewise && is_vector(r->inst.type) && max_u32(element_bits(r->inst.type), element_bits(r->from)) > 64)
        return build_lane_by_lane(r->b, r->value);
    if (opcode_has(op, TRAIT_INTEGER_ARITHMETIC | TRAIT_OVERFLOW_TEST) || op == OP_ICMP)
        return x86_legalize_integer(r);
    if (opcode_has(op, TRAIT_FLOAT_ARITHMETIC) || op == OP_FCMP)
        return x86_legalize_float(r);
    if (is_numeric_conversion(op))
        return x86_legalize_conversion(r);
    if (opcode_has(op, TRAIT_LANEWISE | TRAIT_ACROSS_LANES))
        return x86_legalize_lanes(r);
    return op == OP_LANE_PARTIAL ? r->x : x86_legalize_memory(r);
}

/* Settles most instructions of ordinary code at once. */
static bool is_plainly_legal(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    bool is_word = (inst->type >= TYPE_I8 && inst->type <= TYPE_I64) || inst->type == TYPE_PTR;
    switch (inst->op) {
    case OP_LOAD: return is_word;
    case OP_STORE: return !inst->access.ordering && !is_vector(type_of(fn, operand(fn, value, 1)));
    case OP_ICMP: return inst->type == TYPE_I1 && !predicate_is_signed(inst->detail);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_ZEXT:
    case OP_SEXT: return is_word;
    case OP_VA_ARG:
    case OP_LANE_PARTIAL: return false;
    default:
        if (opcode_has(inst->op, TRAIT_BITWISE | TRAIT_SHIFT))
            return is_word;
        return !opcode_has(inst->op, TRAIT_LANEWISE | TRAIT_ACROSS_LANES | TRAIT_ACCESS);
    }
}

/* Counted when first needed. */
typedef struct UseCounts {
    const uint32_t *of_value;
    Arena *arena;
} UseCounts;

/* Says whether the instruction was replaced. */
static bool review(Function *fn, Value value, const X86Function *function, UseCounts *uses)
{
    if (op_of(fn, value) == OP_VA_ARG) {
        x86_expand_va_arg(fn, value);
        return true;
    }
    Builder b = builder_before(fn, value);
    b.is_verbatim = true;
    ValueList operands = operands_of(fn, value);
    Rewrite r = {.b = &b,
                 .fn = fn,
                 .features = function->features,
                 .level = function->level,
                 .value = value,
                 .inst = *inst_of(fn, value)};
    r.x = operands.count > 0 ? operands.at[0] : NO_VALUE;
    r.y = operands.count > 1 ? operands.at[1] : NO_VALUE;
    r.z = operands.count > 2 ? operands.at[2] : NO_VALUE;
    r.from = type_of(fn, r.x);
    if (r.inst.op == OP_ATOMIC_RMW) {
        if (!uses->of_value)
            uses->of_value = count_uses(fn, uses->arena);
        r.is_unused = !uses->of_value[value];
    }
    Value replacement = legalize(&r);
    if (replacement && r.inst.type == TYPE_VOID)
        remove_value(fn, value);
    else if (replacement)
        replace_value(fn, value, replacement);
    return replacement;
}

/* The callee of a `musttail` call returns for this function, so what passes have put after the call can go. */
static void end_blocks_at_tail_calls(Function *fn)
{
    bool has_any = false;
    for (Value call = 1; call < fn->value_count; call++) {
        if (op_of(fn, call) != OP_CALL || !(inst_of(fn, call)->flags & FLAG_MUST_TAIL) || !block_of(fn, call))
            continue;
        Builder b = builder_at_end(fn, block_of(fn, call));
        b.loc = loc_of(fn, call);
        split_block(fn, next_value(fn, call));
        build_return(&b, NO_VALUES);
        has_any = true;
    }
    if (has_any)
        remove_unreachable_blocks(fn);
}

void x86_legalize(X86Function *function, Function *fn)
{
    end_blocks_at_tail_calls(fn);
    UseCounts uses = {.arena = function->machine->arena};
    for_each_block (fn, block) {
        Value done = NO_VALUE;
        for (Value value; (value = done ? next_value(fn, done) : first_value(fn, block));) {
            function->has_vectors |= is_vector(type_of(fn, value));
            if (is_plainly_legal(fn, value) || !review(fn, value, function, &uses))
                done = value;
        }
    }
}
