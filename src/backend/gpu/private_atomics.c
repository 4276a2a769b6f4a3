/* Atomics whose pointer may lead to a thread's own memory, where the hardware has none.
 *
 *     atomic p   =>   is_private(p) ? atomic (private)p : atomic p
 *
 * Needs:  inferred address spaces, so that only pointers that are really unknown are tested.
 * Leaves: atomics on private pointers, which another inference turns into plain accesses.
 * Cost:   linear. */
#include "backend/gpu/gpu.h"
#include "ir/cfg.h"
#include "ir/intrinsics/intrinsic.h"

static bool is_generic_atomic(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    bool is_access = inst->op == OP_LOAD || inst->op == OP_STORE || inst->op == OP_ATOMIC_RMW || inst->op == OP_CMPXCHG;
    return is_access && inst->access.ordering && type_of(fn, operand(fn, value, 0)) == TYPE_PTR;
}

static void guard(Function *fn, Value atomic)
{
    Inst inst = *inst_of(fn, atomic);
    Value operands[INLINE_OPERANDS];
    ValueList list = {operands, operand_count(fn, atomic)};
    for (uint32_t i = 0; i < list.count; i++)
        operands[i] = operand(fn, atomic, i);
    Value pointer = operands[0];
    Builder b = builder_at_end(fn, block_of(fn, atomic));
    b.loc = loc_of(fn, atomic);
    Block rest = split_block(fn, atomic), own = add_block(fn), other = add_block(fn);
    Value result = inst.type ? add_phi(fn, rest, inst.type) : NO_VALUE;
    build_branch(
        &b,
        build_inst(&b, (Inst){.op = OP_INTRINSIC, .type = TYPE_I1, .detail = INTRINSIC_IS_PRIVATE}, VALUES(pointer)),
        own, other);
    Inst cast = {.op = OP_SPACE_CAST, .flags = FLAG_NONNULL, .type = pointer_type(fn->module->target, SPACE_PRIVATE)};
    for (int is_own = 0; is_own < 2; is_own++) {
        builder_move_to_end(&b, is_own ? own : other);
        if (is_own)
            operands[0] = build_inst(&b, cast, VALUES(pointer));
        Value copy = build_inst(&b, inst, list);
        build_jump(&b, rest);
        if (result)
            append_operand(fn, result, copy);
    }
    if (result)
        replace_value(fn, atomic, result);
    else
        remove_value(fn, atomic);
}

bool guard_private_atomics(Function *fn)
{
    Value end = fn->value_count;
    for (Value value = 1; value < end; value++) {
        if (block_of(fn, value) && is_generic_atomic(fn, value))
            guard(fn, value);
    }
    return fn->value_count != end;
}

/* Another module may pass anything, and the convention will put aggregates in the caller's frame. */
static bool may_be_given_private_memory(const Function *fn)
{
    const Signature *signature = fn->global->signature;
    if (function_has(fn, ATTR_KERNEL))
        return false;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].passing != PASS_DIRECT)
            return true;
    }
    return fn->global->linkage != LINKAGE_INTERNAL;
}

bool has_private_memory(const Module *module)
{
    for_each_function (module, fn) {
        if (may_be_given_private_memory(fn))
            return true;
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                    Opcode op = op_of(fn, operand(fn, value, i));
                    if (op == OP_SLOT || op == OP_ALLOCA)
                        return true;
                }
            }
        }
    }
    return false;
}
