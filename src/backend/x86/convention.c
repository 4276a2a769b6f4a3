/* The System V convention, applied to the IR.
 *
 *     call f(by value {double, int} p)   =>   call f(load double p, load i32 p + 8)
 *
 * Needs:  calls that carry C's arguments with their layouts.
 * Keeps:  the control-flow graph.
 * Method: plan each signature once for each use, and move the pieces through slots, which later passes remove.
 *         Vectors that do not travel as themselves are treated as aggregates of one member.
 * Cost:   one scan of the instructions. */
#include "backend/x86/convention.h"

#include "backend/x86/x86.h"
#include "ir/cfg.h"

typedef struct Transfer {
    bool is_unchanged;
    Layout layout;
    Pieces pieces;
} Transfer;

typedef struct Plan {
    const Signature *signature; /* the new one */
    bool has_result_pointer;    /* the old one has */
    Transfer result;
    Transfer *params;
} Plan;

static bool is_special(const Param *param, uint32_t widest_vector)
{
    uint32_t size = type_size(param->type);
    return param->passing != PASS_DIRECT || (is_vector(param->type) && (size < 8 || size > widest_vector));
}

static uint32_t widest_vector_of(const Signature *signature, uint32_t position, uint32_t widest)
{
    return signature->is_variadic && position >= signature->fixed_count ? 16 : widest;
}

static bool needs_plan(const Signature *signature, uint32_t widest)
{
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (is_special(&signature->params[i], widest_vector_of(signature, i, widest)))
            return true;
    }
    return signature->result_count == 1 && is_special(signature->results, widest);
}

static Transfer plan_transfer(const Param *param, uint32_t widest_vector, bool is_result, Arena *arena)
{
    Layout layout = x86_layout_of(param, arena_new(arena, LayoutField));
    return (Transfer){!is_special(param, widest_vector), layout, x86_classify(layout, widest_vector, is_result)};
}

typedef Array(Param) ParamArray;

static void list_pieces(const Transfer *transfer, const Param *old, Passing in_memory, ParamArray *out, Arena *arena)
{
    if (transfer->is_unchanged)
        array_push(arena, out, *old);
    else if (transfer->pieces.in_memory && old->passing == PASS_DIRECT)
        array_push(arena, out, (Param){.type = TYPE_PTR, .passing = in_memory, .layout = transfer->layout});
    else if (transfer->pieces.in_memory)
        array_push(arena, out, *old);
    for (uint32_t i = 0; i < transfer->pieces.count && !transfer->is_unchanged; i++)
        array_push(arena, out, (Param){.type = transfer->pieces.at[i].type});
}

static Plan make_plan(Module *module, const Signature *old, uint32_t widest, Arena *arena)
{
    Plan plan = {.has_result_pointer = old->param_count && old->params[0].passing == PASS_RESULT,
                 .result = {.is_unchanged = true},
                 .params = arena_zeroed(arena, Transfer, old->param_count)};
    ParamArray params = {0}, results = {0};
    const Param *result = plan.has_result_pointer ? old->params : old->result_count ? old->results : NULL;
    if (result) {
        plan.result = plan_transfer(result, widest, true, arena);
        list_pieces(&plan.result, result, PASS_RESULT, plan.result.pieces.in_memory ? &params : &results, arena);
    }
    uint32_t general = params.count, vector = 0, fixed_count = params.count;
    for (uint32_t i = plan.has_result_pointer; i < old->param_count; i++) {
        Transfer *transfer = &plan.params[i];
        *transfer = plan_transfer(&old->params[i], widest_vector_of(old, i, widest), false, arena);
        if (general + transfer->pieces.general > GENERAL_ARGUMENT_REGISTERS ||
            vector + transfer->pieces.vector > VECTOR_ARGUMENT_REGISTERS)
            transfer->pieces = (Pieces){.in_memory = true};
        general += transfer->pieces.general;
        vector += transfer->pieces.vector;
        list_pieces(transfer, &old->params[i], PASS_BY_VALUE, &params, arena);
        if (!old->is_variadic || i < old->fixed_count)
            fixed_count = params.count;
    }
    plan.signature = intern_signature(module, (Signature){.param_count = params.count,
                                                          .fixed_count = fixed_count,
                                                          .result_count = results.count,
                                                          .params = params.at,
                                                          .results = results.at,
                                                          .is_variadic = old->is_variadic});
    return plan;
}

/* ---- Moving pieces ---- */

static Value add_slot_for(Function *fn, Layout layout)
{
    return add_slot(fn, align_up(max_u64(layout.size, 1), 8), max_u32(layout.align, 8));
}

static bool overhangs(const Transfer *transfer)
{
    LayoutField last = transfer->pieces.at[transfer->pieces.count > 1];
    return transfer->pieces.count && last.offset + type_size(last.type) > transfer->layout.size;
}

static void load_pieces(Builder *b, const Transfer *transfer, Value address, ValueArray *out, Arena *arena)
{
    for (uint32_t i = 0; i < transfer->pieces.count; i++) {
        LayoutField piece = transfer->pieces.at[i];
        Value loaded = build_load(b, piece.type, build_offset(b, address, piece.offset), aligned_access(1));
        array_push(arena, out, loaded);
    }
}

static void store_pieces(Builder *b, const Transfer *transfer, Value address, const Value *values)
{
    for (uint32_t i = 0; i < transfer->pieces.count; i++)
        build_store(b, build_offset(b, address, transfer->pieces.at[i].offset), values[i], aligned_access(1));
}

/* ---- Calls ---- */

static void pass_argument(Builder *b, const Transfer *transfer, Value argument, ValueArray *out, Arena *arena)
{
    bool is_direct = is_vector(type_of(b->fn, argument));
    if (!transfer->is_unchanged && (is_direct || overhangs(transfer))) {
        Value copy = add_slot_for(b->fn, transfer->layout);
        if (is_direct)
            build_store(b, copy, argument, aligned_access(1));
        else
            build_memcpy(b, copy, argument, transfer->layout.size, 1);
        argument = copy;
    }
    if (transfer->is_unchanged || transfer->pieces.in_memory)
        array_push(arena, out, argument);
    else
        load_pieces(b, transfer, argument, out, arena);
}

static void rewrite_call(Function *fn, Value call, const Plan *plan, Arena *arena)
{
    const Transfer *result = &plan->result;
    Builder b = builder_before(fn, call);
    Value destination = plan->has_result_pointer ? operand(fn, call, 1) : NO_VALUE, landing = destination;
    if (!result->is_unchanged && (!destination || overhangs(result)))
        landing = add_slot_for(fn, result->layout);
    ValueArray arguments = {0};
    if (!result->is_unchanged && result->pieces.in_memory)
        array_push(arena, &arguments, landing);
    for (uint32_t i = plan->has_result_pointer; i + 1 < operand_count(fn, call); i++)
        pass_argument(&b, &plan->params[i], operand(fn, call, 1 + i), &arguments, arena);
    Value made = build_call(&b, plan->signature, operand(fn, call, 0), (ValueList){arguments.at, arguments.count});
    inst_of(fn, made)->flags = inst_of(fn, call)->flags & FLAG_MUST_TAIL;
    if (result->is_unchanged) {
        replace_value(fn, call, made);
        return;
    }
    Value values[COUNT_OF(result->pieces.at)] = {made};
    for (uint32_t i = 0; i < result->pieces.count && result->pieces.count > 1; i++)
        values[i] = build_result(&b, result->pieces.at[i].type, made, i);
    store_pieces(&b, result, landing, values);
    if (!destination) {
        replace_value(fn, call, build_load(&b, type_of(fn, call), landing, aligned_access(1)));
        return;
    }
    if (landing != destination)
        build_memcpy(&b, destination, landing, result->layout.size, 1);
    remove_value(fn, call);
}

/* ---- Definitions ---- */

static void rewrite_returns(Function *fn, const Transfer *result, Value home, Arena *arena)
{
    for_each_block (fn, block) {
        Value exit = terminator_of(fn, block);
        if (op_of(fn, exit) != OP_RETURN)
            continue;
        Builder b = builder_before(fn, exit);
        if (operand_count(fn, exit))
            build_store(&b, home, operand(fn, exit, 0), aligned_access(1));
        ValueArray values = {0};
        load_pieces(&b, result, home, &values, arena);
        remove_terminator(fn, block);
        builder_move_to_end(&b, block);
        build_return(&b, (ValueList){values.at, values.count});
    }
}

static void rewrite_definition(Function *fn, const Plan *plan, Arena *arena)
{
    uint32_t old_count = fn->params.count, next = 0;
    Value *old = old_count ? arena_copy(arena, fn->params.at, old_count * sizeof(Value)) : NULL;
    function_set_signature(fn, plan->signature);
    if (!plan->result.is_unchanged) {
        Value home = plan->result.pieces.in_memory ? fn->params.at[next++] : add_slot_for(fn, plan->result.layout);
        if (plan->has_result_pointer)
            replace_value(fn, old[0], home);
        rewrite_returns(fn, &plan->result, home, arena);
    }
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    b.loc = fn->global->loc;
    for (uint32_t i = plan->has_result_pointer; i < old_count; i++) {
        const Transfer *transfer = &plan->params[i];
        bool arrives_whole = transfer->is_unchanged || transfer->pieces.in_memory;
        Value value = arrives_whole ? fn->params.at[next++] : add_slot_for(fn, transfer->layout);
        if (!arrives_whole && transfer->pieces.count) {
            store_pieces(&b, transfer, value, fn->params.at + next);
            next += transfer->pieces.count;
        }
        if (!transfer->is_unchanged && is_vector(type_of(fn, old[i])))
            value = build_load(&b, type_of(fn, old[i]), value, aligned_access(1));
        replace_value(fn, old[i], value);
    }
}

/* A function of this module is called as its definition expects, whatever the caller's features. */
static uint32_t widest_vector_in_call(Function *fn, Value call, uint32_t own, Arena *arena)
{
    const Global *callee = direct_callee(fn, call);
    if (!callee || !callee->body || callee->cpu == fn->global->cpu)
        return own;
    uint32_t expected = widest_vector_register(cpu_of(fn->module, callee).assumed);
    const Signature *signature = signature_of(fn, call);
    if (expected > own && needs_plan(signature, own) &&
        make_plan(fn->module, signature, expected, arena).signature !=
            make_plan(fn->module, signature, own, arena).signature)
        report_error(&fn->module->context->diagnostics, loc_of(fn, call),
                     "calling '%s' needs the target feature '%s', since a vector is passed in a register",
                     callee->name->text, expected == 64 ? "avx512f" : "avx");
    return min_u32(expected, own);
}

static bool rewrite_call_if_needed(Function *fn, Value call, uint32_t own_widest, Arena *arena)
{
    const Signature *signature = signature_of(fn, call);
    uint32_t widest = widest_vector_in_call(fn, call, own_widest, arena);
    if (!needs_plan(signature, widest))
        return false;
    Plan plan = make_plan(fn->module, signature, widest, arena);
    if (plan.signature != signature)
        rewrite_call(fn, call, &plan, arena);
    return plan.signature != signature;
}

static bool rewrite_body(Function *fn, uint32_t widest, Arena *arena)
{
    bool changed = false;
    for (Value value = 1, count = fn->value_count; value < count; value++) {
        if (op_of(fn, value) == OP_VA_ARG && block_of(fn, value)) {
            x86_expand_va_arg(fn, value);
            changed = true;
        } else if (op_of(fn, value) == OP_CALL && block_of(fn, value)) {
            changed |= rewrite_call_if_needed(fn, value, widest, arena);
        }
    }
    return changed;
}

IndexArray x86_apply_convention(Module *module, Arena *arena)
{
    IndexArray changed = {0};
    if (module->has_convention)
        return changed;
    module->has_convention = true;
    for_each_global (module, global) {
        if (!global->signature)
            continue;
        Arena scratch = arena_make(arena->pool);
        uint32_t widest = widest_vector_register(cpu_of(module, global).assumed);
        Plan plan = {.signature = global->signature};
        if (needs_plan(global->signature, widest))
            plan = make_plan(module, global->signature, widest, &scratch);
        bool has_changed = global->body && rewrite_body(global->body, widest, &scratch);
        if (global->body && plan.signature != global->signature) {
            rewrite_definition(global->body, &plan, &scratch);
            has_changed = true;
        }
        global->signature = plan.signature;
        if (has_changed)
            array_push(arena, &changed, global->id);
        arena_release(&scratch);
    }
    return changed;
}
