/* What is known once the device is: its architecture, its lane count, and that loops run one iteration a thread. */
#include "backend/gpu/gpu.h"

static Value call_wide_routine(Builder *b, Value value)
{
    Function *fn = b->fn;
    Opcode op = op_of(fn, value);
    Value x = operand(fn, value, 0);
    Type to = type_of(fn, value), from = type_of(fn, x);

    if (type_kind(to) != TYPE_I128 && type_kind(from) != TYPE_I128)
        return NO_VALUE;
    if (is_vector(to))
        return build_lane_by_lane(b, value);
    if (to == TYPE_BF16)
        return build_bfloat_conversion(b, value);
    if (opcode_has(op, TRAIT_DIVISION))
        return build_support_call(b, op, to, VALUES(x, operand(fn, value, 1)));
    if (element_bits(converts_to_integer(op) ? from : to) > 64)
        return NO_VALUE; /* a GPU has no such float, which is reported later */
    if (converts_to_integer(op))
        return build_support_call(b, op, to, VALUES(build_convert(b, OP_FPEXT, TYPE_F64, x)));
    return build_convert(b, OP_FPTRUNC, to, build_support_call(b, op, to == TYPE_F64 ? to : TYPE_F32, VALUES(x)));
}

static Value specialized(Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    Target target = fn->module->target;
    if (inst->op == OP_LANE_PARTIAL)
        return operand(fn, value, 0);
    if (inst->op == OP_INTRINSIC && inst->detail == INTRINSIC_ARCH)
        return const_bits(fn, TYPE_I32, target.arch);
    if (inst->op == OP_INTRINSIC && inst->detail == INTRINSIC_LANE_COUNT)
        return const_bits(fn, TYPE_I32, target_wave_size(target));
    if (inst->op == OP_INTRINSIC && inst->detail == INTRINSIC_CAPABILITY)
        return const_bits(fn, TYPE_I32, target.arch == ARCH_NVPTX ? target.sm : 0);
    if (!opcode_has(inst->op, TRAIT_DIVISION) && !converts_to_integer(inst->op) && !converts_from_integer(inst->op))
        return NO_VALUE;
    Builder b = builder_before(fn, value);
    return call_wide_routine(&b, value);
}

/* Nothing unwinds a device's stack. */
static bool is_only_for_host(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    if (inst->op == OP_INTRINSIC)
        return inst->detail == INTRINSIC_CLEANUP_BEGIN || inst->detail == INTRINSIC_CLEANUP_END;
    return inst->op == OP_LANE_LOOP;
}

/* What this adds has higher indices, so it is visited in its turn. */
void specialize_for_gpu(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (!block_of(fn, value))
            continue;
        Value replacement = specialized(fn, value);
        if (replacement)
            replace_value(fn, value, replacement);
        else if (is_only_for_host(fn, value))
            remove_value(fn, value);
    }
}
