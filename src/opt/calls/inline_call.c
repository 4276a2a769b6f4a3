/* Replaces one call with a copy of its callee, made through the builder so that constant arguments fold at once. */
#include "ir/debug.h"
#include "ir/edit/clone.h"
#include "opt/calls/summary.h"

static bool params_match(const Param *a, const Param *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (a[i].type != b[i].type || a[i].passing != b[i].passing ||
            (a[i].passing != PASS_DIRECT && a[i].layout.size != b[i].layout.size))
            return false;
    }
    return true;
}

static bool passes_vector_wider_than(const Param *params, uint32_t count, uint32_t size)
{
    for (uint32_t i = 0; i < count; i++) {
        const Param *param = &params[i];
        if (is_vector(param->type) && type_size(param->type) > size)
            return true;
        for (uint32_t field = 0; param->passing != PASS_DIRECT && field < param->layout.field_count; field++) {
            if (type_size(param->layout.fields[field].type) > size)
                return true;
        }
    }
    return false;
}

/* The callee may need no feature that `fn` lacks. And since the caller's features say how a wide vector is passed,
 * moving a call of the callee's must not change that. */
static bool suits_processor(const Function *fn, const Global *callee)
{
    FeatureSet own = cpu_of(fn->module, fn->global).assumed, needed = cpu_of(fn->module, callee).assumed;
    if (!has_features(own, needed))
        return false;
    uint32_t widest = widest_vector_register(needed);
    const Function *body = callee->body;
    for (Value value = 1; widest != widest_vector_register(own) && value < body->value_count; value++) {
        if (op_of(body, value) != OP_CALL || !block_of(body, value))
            continue;
        const Signature *signature = signature_of(body, value);
        if (passes_vector_wider_than(signature->params, signature->param_count, widest) ||
            passes_vector_wider_than(signature->results, signature->result_count, widest))
            return false;
    }
    return true;
}

bool call_fits_callee(const Function *fn, Value call, const Global *callee)
{
    const Signature *used = signature_of(fn, call), *defined = callee->signature;
    if (!callee->body || callee->body == fn || !definition_is_final(callee) || callee->attributes & ATTR_KERNEL)
        return false;
    if (callee->cpu != fn->global->cpu && !suits_processor(fn, callee))
        return false;
    bool has_enough =
        defined->is_variadic ? used->param_count >= defined->param_count : used->param_count == defined->param_count;
    return has_enough && used->result_count == defined->result_count &&
           params_match(used->params, defined->params, defined->param_count) &&
           params_match(used->results, defined->results, defined->result_count);
}

bool can_inline_call(const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    return callee && call_fits_callee(fn, call, callee) && summarize(callee->body).is_copyable;
}

typedef struct Inlining {
    Function *fn;
    const Function *callee;
    Value call;
    Arena arena;
    Cloner cloner;
    ValueArray bounded_slots; /* copies of slots that live from the call's start to its end */
    Value saved_stack;
    ValueArray results;
} Inlining;

static Value add_bounded_slot(Inlining *inlining, Builder *b, Value slot)
{
    array_push(&inlining->arena, &inlining->bounded_slots, slot);
    build_inst(b, (Inst){.op = OP_SLOT_BEGIN}, VALUES(slot));
    return slot;
}

static void pass_arguments(Inlining *inlining, Builder *b)
{
    const Signature *signature = inlining->callee->global->signature;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        Value argument = operand(inlining->fn, inlining->call, i + 1);
        if (param->passing == PASS_BY_VALUE) {
            Value copy = add_bounded_slot(inlining, b, add_slot(inlining->fn, param->layout.size, param->layout.align));
            build_memcpy(b, copy, argument, param->layout.size, param->layout.align);
            argument = build_convert(b, OP_SPACE_CAST, param->type, copy);
        }
        set_value_image(&inlining->cloner, inlining->callee->params.at[i], argument);
    }
}

/* Slots get markers, so that several inlined calls can share stack space. */
static void open_frame(Inlining *inlining, Builder *b, BlockArray blocks)
{
    const Function *callee = inlining->callee;
    BitSet marked = bitset_make(&inlining->arena, callee->value_count);
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (callee, blocks.at[i], value) {
            if (op_of(callee, value) == OP_SLOT_BEGIN)
                bitset_add(marked, left_of(callee, value));
            else if (op_of(callee, value) == OP_ALLOCA && !inlining->saved_stack)
                inlining->saved_stack = build_inst(b, (Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR}, NO_VALUES);
        }
    }
    for (uint32_t i = 0; i < callee->slots.count; i++) {
        Value slot = callee->slots.at[i];
        if (op_of(callee, slot) != OP_SLOT)
            continue;
        if (bitset_has(marked, slot))
            array_push(&inlining->arena, &inlining->bounded_slots, value_image(&inlining->cloner, slot));
        else
            add_bounded_slot(inlining, b, value_image(&inlining->cloner, slot));
    }
}

static void close_frame(Inlining *inlining)
{
    Builder b = builder_before(inlining->fn, inlining->call);
    for (uint32_t i = 0; i < inlining->bounded_slots.count; i++)
        build_inst(&b, (Inst){.op = OP_SLOT_END}, VALUES(inlining->bounded_slots.at[i]));
    if (inlining->saved_stack)
        build_inst(&b, (Inst){.op = OP_STACK_RESTORE}, VALUES(inlining->saved_stack));
}

static void copy_straight_body(Inlining *inlining, Builder *b)
{
    const Function *callee = inlining->callee;
    Value exit = terminator_of(callee, ENTRY_BLOCK);
    for (Value value = first_value(callee, ENTRY_BLOCK); value != exit; value = next_value(callee, value))
        clone_value(&inlining->cloner, b, value);
    for (uint32_t i = 0; i < operand_count(callee, exit); i++)
        array_push(&inlining->arena, &inlining->results, value_image(&inlining->cloner, operand(callee, exit, i)));
}

static void copy_branching_body(Inlining *inlining, BlockArray blocks)
{
    Function *fn = inlining->fn;
    const Signature *signature = inlining->callee->global->signature;
    Builder b = builder_before(fn, inlining->call);
    Block rest = split_block(fn, inlining->call);
    builder_move_to_end(&b, b.block);
    build_jump(&b, clone_region(&inlining->cloner, blocks));

    for (uint32_t i = 0; i < signature->result_count; i++)
        array_push(&inlining->arena, &inlining->results, add_phi(fn, rest, signature->results[i].type));
    for (uint32_t i = 0; i < blocks.count; i++) {
        Block copy = block_image(&inlining->cloner, blocks.at[i]);
        if (!copy || op_of(fn, terminator_of(fn, copy)) != OP_RETURN)
            continue;
        for (uint32_t j = 0; j < signature->result_count; j++)
            append_operand(fn, inlining->results.at[j], operand(fn, terminator_of(fn, copy), j));
        remove_terminator(fn, copy);
        builder_move_to_end(&b, copy);
        build_jump(&b, rest);
    }
}

static void replace_call(Inlining *inlining)
{
    Function *fn = inlining->fn;
    Value call = inlining->call;
    if (inlining->results.count == 1) {
        replace_value(fn, call, inlining->results.at[0]);
        return;
    }
    for (Value value = call, next; inlining->results.count && value; value = next) {
        next = next_value(fn, value);
        if (op_of(fn, value) == OP_RESULT && left_of(fn, value) == call)
            replace_value(fn, value, inlining->results.at[inst_of(fn, value)->detail]);
    }
    remove_value(fn, call);
}

/* The callee's tail calls may read the frame that they are now in, unless this call may not. */
static void limit_tail_calls(Function *fn, Value call, Value first_copy)
{
    for (Value value = first_copy; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_CALL)
            inst_of(fn, value)->flags &= (inst_of(fn, call)->flags & FLAG_MUST_TAIL) | FLAG_APPROXIMATE;
    }
}

/* Returns what marks the copy's locations, so that a debugger can show a frame for it; or 0. */
static DebugId describe_inlined_call(Function *fn, Value call, const Global *callee)
{
    if (!fn->module->debug_info || !callee->debug_record)
        return 0;
    return debug_add(fn->module, 0,
                     (DebugRecord){.kind = DEBUG_INLINED_CALL, .loc = loc_of(fn, call), .type = callee->debug_record});
}

void inline_call(Function *fn, Value call)
{
    Value first_copy = fn->value_count;
    const Function *callee = direct_callee(fn, call)->body;
    Inlining inlining = {.fn = fn, .callee = callee, .call = call, .arena = scratch_arena(fn)};
    inlining.cloner = cloner_make(callee, fn, &inlining.arena);
    if (!callee->global->loc) /* bundled code has no lines of its own */
        inlining.cloner.loc = loc_of(fn, call);
    inlining.cloner.inlined_call = describe_inlined_call(fn, call, callee->global);
    fn->global->attributes |= callee->global->attributes & ATTR_STRICT_FP;
    if (!fn->global->refuses_canary)
        fn->global->attributes |= callee->global->attributes & ATTR_STACK_PROTECTOR;

    BlockArray blocks = reverse_postorder(callee, &inlining.arena);
    Builder b = builder_before(fn, call);
    pass_arguments(&inlining, &b);
    open_frame(&inlining, &b, blocks);
    if (op_of(callee, terminator_of(callee, ENTRY_BLOCK)) == OP_RETURN)
        copy_straight_body(&inlining, &b);
    else
        copy_branching_body(&inlining, blocks);
    close_frame(&inlining);
    limit_tail_calls(fn, call, first_copy);
    replace_call(&inlining);
    arena_release(&inlining.arena);
}
