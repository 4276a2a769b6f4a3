/* Calls. A function needs no declaration: its first call gives it a signature. */
#include "ir/text/reader.h"

Operand results_operand(Reader *r, TextType *type, Value value)
{
    Leaves leaves = leaves_of(r, type);
    Operand result = {type, arena_uninitialized(r->arena, Value, leaves.count)};
    for (uint32_t i = 0; i < leaves.count; i++)
        result.leaves[i] =
            leaves.count == 1 ? value : build_result(&r->b, type_in_call(leaves.at[i].type->leaf), value, i);
    return result;
}

void read_arguments(Reader *r, CallText *call)
{
    expect_text(r, "(");
    for (bool more = !at_text(r, ")"); more; more = accept_text(r, ",")) {
        if (accept_text(r, "metadata")) {
            while (!at_text(r, ",") && !at_text(r, ")"))
                skip_brackets(r);
            continue;
        }
        Param attributes = {0};
        TextType *type = read_type(r);
        read_param_attributes(r, &attributes);
        Operand argument = read_operand(r, type);
        array_push(r->arena, &call->arguments, argument);
        array_push(r->arena, &call->attributes, attributes);
    }
    expect_text(r, ")");

    FunctionAttributes unused = {0};
    while (!r->next.starts_line) {
        if (r->next.kind == LEXEME_ATTRIBUTES || at_text(r, "["))
            skip_brackets(r);
        else if (at_text(r, "ret") || at_text(r, "br") || !read_function_attribute(r, &unused))
            break;
    }
}

/* A GPU's va_list walks over whole arguments, so an unnamed aggregate must keep its layout. */
static Value copy_to_slot(Reader *r, Operand aggregate)
{
    Leaves leaves = leaves_of(r, aggregate.type);
    Value slot = add_slot(r->fn, aggregate.type->size, aggregate.type->align);
    for (uint32_t i = 0; i < leaves.count; i++) {
        Value leaf = aggregate.leaves[i];
        if (type_of(r->fn, leaf) == TYPE_I1)
            leaf = build_resize(&r->b, TYPE_I8, leaf, false);
        Access access = access_at_offset(aligned_access(aggregate.type->align), leaves.at[i].offset);
        build_store(&r->b, build_offset(&r->b, slot, (int64_t)leaves.at[i].offset), leaf, access);
    }
    return slot;
}

static Operand build_plain_call(Reader *r, const CallText *call, Value callee, const TextType *declared,
                                Param result_attributes)
{
    Params params = {0}, results = {0};
    ValueArray arguments = {0};
    Signature signature = {.is_variadic = declared->is_variadic};

    append_params(r, &results, call->result, result_attributes);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        Operand argument = call->arguments.at[i];
        Param attributes = call->attributes.at[i];
        bool is_unnamed = declared->is_variadic && i >= declared->members.count;
        if (is_unnamed && argument.type->form != FORM_LEAF && target_is_gpu(r->module->target)) {
            attributes = (Param){.passing = PASS_BY_VALUE,
                                 .layout = {.size = argument.type->size, .align = argument.type->align}};
            argument = leaf_operand(r, leaf_type(r, TYPE_PTR), copy_to_slot(r, argument));
        }
        append_params(r, &params, argument.type, attributes);
        Leaves leaves = leaves_of(r, argument.type);
        for (uint32_t k = 0; k < leaves.count; k++)
            array_push(r->arena, &arguments, value_in_call(r, leaves.at[k].type, argument.leaves[k], attributes));
        if (i < declared->members.count)
            signature.fixed_count = params.count;
    }
    signature.params = params.at;
    signature.param_count = params.count;
    signature.results = results.at;
    signature.result_count = results.count;

    const Signature *interned = intern_signature(r->module, signature);
    Value value = build_call(&r->b, interned, callee, (ValueList){arguments.at, arguments.count});
    Global *global = op_of(r->fn, callee) == OP_GLOBAL ? global_of(r->fn, callee) : NULL;
    if (global && !global->signature && !global->is_defined) {
        global->kind = GLOBAL_FUNCTION;
        global->signature = interned;
    }
    return received_operand(r, results_operand(r, call->result, value));
}

Operand read_call(Reader *r)
{
    CallText call = {.flags = read_flags(r)};
    Param result_attributes = {0};
    read_prefix_words(r, NULL);
    read_param_attributes(r, &result_attributes);
    TextType *declared = read_type(r);
    call.result = measure_type(r, declared->form == FORM_FUNCTION ? declared->element : declared);
    call.callee = r->next;
    if (accept_text(r, "asm"))
        return read_assembly(r, &call);

    if (call.callee.kind == LEXEME_GLOBAL && is_intrinsic_name(call.callee.name)) {
        take_lexeme(r);
        read_arguments(r, &call);
        return build_intrinsic_call(r, &call);
    }
    Value callee = leaf_value(r, read_operand(r, leaf_type(r, TYPE_PTR)));
    read_arguments(r, &call);
    return build_plain_call(r, &call, callee, declared, result_attributes);
}
