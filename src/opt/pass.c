#include "opt/pass.h"

void forget_analyses(Optimizer *opt)
{
    arena_release(&opt->analysis_arena);
    opt->has_dominators = opt->has_loops = opt->has_canonical_loops = false;
}

const Dominators *require_dominators(Optimizer *opt)
{
    Dominators *dominators = &opt->analysis.dominators;
    if (opt->has_dominators)
        return dominators;
    *dominators = compute_dominators(opt->fn, &opt->analysis_arena);
    opt->has_dominators = true;
    for_each_block (opt->fn, block) {
        if (!is_reachable(dominators, block))
            remove_block(opt->fn, block);
    }
    return dominators;
}

const LoopAnalysis *require_loops(Optimizer *opt)
{
    if (!opt->has_loops)
        opt->analysis.forest = find_loops(opt->fn, require_dominators(opt), &opt->analysis_arena);
    opt->has_loops = true;
    return &opt->analysis;
}

const LoopAnalysis *require_canonical_loops(Optimizer *opt)
{
    if (!opt->has_canonical_loops && shape_loops(opt->fn, &require_loops(opt)->forest)) {
        forget_analyses(opt);
        require_loops(opt);
    }
    opt->has_canonical_loops = true;
    return &opt->analysis;
}

uint32_t size_of_value(const Function *fn, Value value)
{
    switch (op_of(fn, value)) {
    case OP_PHI:
    case OP_JUMP:
    case OP_RETURN:
    case OP_UNREACHABLE:
    case OP_RESULT:
    case OP_TRUNC:
    case OP_BITCAST:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
    case OP_LANE_LOOP:
    case OP_LANE_PARTIAL: return 0;
    case OP_ZEXT:
    case OP_SEXT: return op_of(fn, left_of(fn, value)) != OP_LOAD;
    case OP_PTR_ADD: return !is_const(fn, right_of(fn, value));
    case OP_CALL: return 2 + operand_count(fn, value);
    case OP_SWITCH: return 2 + successors_of(fn, block_of(fn, value)).count;
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return 4;
    default: return 1;
    }
}

bool is_speculatable(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (op == OP_INTRINSIC)
        return type_of(fn, value) != TYPE_TUPLE && !has_effects(fn, value) && !may_read_memory(fn, value) &&
               !is_convergent(fn, value) && !IS_AMONG(inst_of(fn, value)->detail, INTRINSICS_BOUND_TO_PLACE);
    if (!opcode_has(op, TRAIT_PURE) || (opcode_has(op, TRAIT_ROUNDS) && function_has(fn, ATTR_STRICT_FP)))
        return false;
    if (!opcode_has(op, TRAIT_MAY_TRAP))
        return true;
    Value divisor = right_of(fn, value);
    return is_const(fn, divisor) && immediate_of(fn, divisor) && !is_all_ones(fn, divisor);
}

bool is_duplicable(const Function *fn, Value value)
{
    switch (op_of(fn, value)) {
    case OP_LANE_LOOP:
    case OP_LANE_PARTIAL:
    case OP_INDIRECT_JUMP:
    case OP_ASM: /* it may define a label */ return false;
    case OP_CALL:
        if (direct_callee(fn, value) && direct_callee(fn, value)->attributes & ATTR_RETURNS_TWICE)
            return false;
        return !is_convergent(fn, value);
    default: return !is_convergent(fn, value);
    }
}

bool always_continues(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (op == OP_CALL || op == OP_INTRINSIC || op == OP_ASM)
        return !has_effects(fn, value) || sets_only_errno(fn, value);
    return !opcode_has(op, TRAIT_ACCESS) || !inst_of(fn, value)->access.is_volatile;
}

void move_value(Function *fn, Value value, Value before)
{
    detach_value(fn, value);
    place_value(fn, value, block_of(fn, before), before);
}

bool has_restrict_parameter(const Signature *signature)
{
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].attributes & PARAM_NOALIAS)
            return true;
    }
    return false;
}

bool is_lane_loop(const Optimizer *opt, const Loop *loop)
{
    return opt->has_lane_loops && loop_lane_marker(opt->fn, &opt->analysis.forest, loop);
}
