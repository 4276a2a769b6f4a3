/* What an instruction may do besides giving its result. */
#include "ir/intrinsics/intrinsic.h"
#include "ir/ir.h"

#include <string.h>

Global *direct_callee(const Function *fn, Value call)
{
    Value callee = operand(fn, call, 0);
    if (op_of(fn, callee) != OP_GLOBAL || immediate_of(fn, callee))
        return NULL;
    Global *global = global_of(fn, callee);
    return global->kind == GLOBAL_FUNCTION ? global : NULL;
}

bool sets_only_errno(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee && callee->sets_only_errno && !function_has(fn, ATTR_STRICT_FP) && has_effects(fn, value);
}

enum { MEMORY_AND_KEPT = TRAIT_READS | TRAIT_WRITES | TRAIT_KEPT };

static uint32_t call_traits(const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    if (!callee || !(callee->attributes & (ATTR_NO_MEMORY | ATTR_READS_ONLY)) ||
        (callee->attributes & (ATTR_NORETURN | ATTR_RETURNS_TWICE)) || function_has(fn, ATTR_STRICT_FP))
        return MEMORY_AND_KEPT;

    /* The attributes speak of C's values, but aggregates travel through memory. */
    uint32_t traits = callee->attributes & ATTR_NO_MEMORY ? 0 : TRAIT_READS;
    const Signature *signature = signature_of(fn, call);
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].passing == PASS_RESULT)
            return MEMORY_AND_KEPT;
        if (signature->params[i].passing == PASS_BY_VALUE)
            traits |= TRAIT_READS;
    }
    return traits;
}

static uint32_t intrinsic_traits(Intrinsic intrinsic)
{
    uint32_t traits = intrinsic_info(intrinsic)->traits;
    return (traits & INTRINSIC_READS ? TRAIT_READS : 0) | (traits & INTRINSIC_WRITES ? TRAIT_WRITES | TRAIT_KEPT : 0) |
           (traits & (INTRINSIC_KEPT | INTRINSIC_NORETURN) ? TRAIT_KEPT : 0) |
           (traits & INTRINSIC_ROUNDS ? TRAIT_ROUNDS : 0);
}

/* PTX has no way to memory but an address in brackets. It keeps its order, since a carry may pass to the next. */
static bool is_register_only_ptx(const Function *fn, const Inst *inst)
{
    const Assembly *assembly = fn->module->assemblies.at[inst->detail];
    return target_is_gpu(fn->module->target) && !assembly->is_volatile && !assembly->clobbers.count &&
           !strchr(assembly->text, '[');
}

static uint32_t traits_of(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    uint32_t traits = opcode_table[inst->op].traits;
    if (inst->op == OP_CALL)
        return call_traits(fn, value);
    if (inst->op == OP_ASM && is_register_only_ptx(fn, inst))
        return TRAIT_KEPT;
    if (inst->op == OP_INTRINSIC)
        return intrinsic_traits((Intrinsic)inst->detail);
    return (traits & TRAIT_ACCESS) && !access_is_plain(inst->access) ? MEMORY_AND_KEPT : traits;
}

bool may_read_memory(const Function *fn, Value value)
{
    return traits_of(fn, value) & TRAIT_READS;
}

bool may_write_memory(const Function *fn, Value value)
{
    return traits_of(fn, value) & TRAIT_WRITES;
}

bool has_effects(const Function *fn, Value value)
{
    uint32_t traits = traits_of(fn, value);
    return (traits & TRAIT_KEPT) || ((traits & TRAIT_ROUNDS) && function_has(fn, ATTR_STRICT_FP));
}

bool is_convergent(const Function *fn, Value value)
{
    switch (op_of(fn, value)) {
    case OP_INTRINSIC: return intrinsic_info((Intrinsic)inst_of(fn, value)->detail)->traits & INTRINSIC_CONVERGENT;
    case OP_CALL:
    case OP_ASM: return target_is_gpu(fn->module->target);
    default: return false;
    }
}
