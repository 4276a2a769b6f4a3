/* Calls. A function needs no declaration: its first call gives it a signature. */
#include "ir/text/reader.h"

Operand results_operand(Reader *r, TextType *type, Value value)
{
    Leaves leaves = leaves_of(r, type);
    Operand result = {type, arena_uninitialized(r->arena, Value, leaves.count)};
    for (uint32_t i = 0; i < leaves.count; i++)
        result.leaves[i] = leaves.count == 1 ? value : build_result(&r->b, leaves.at[i].type->leaf, value, i);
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

static Operand build_plain_call(Reader *r, const CallText *call, Value callee, const TextType *declared,
                                Param result_attributes)
{
    Params params = {0}, results = {0};
    ValueArray arguments = {0};
    Signature signature = {.is_variadic = declared->is_variadic};

    append_params(r, &results, call->result, result_attributes);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        Operand argument = call->arguments.at[i];
        append_params(r, &params, argument.type, call->attributes.at[i]);
        for (uint64_t leaf = 0; leaf < argument.type->leaf_count; leaf++)
            array_push(r->arena, &arguments, argument.leaves[leaf]);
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
    return results_operand(r, call->result, value);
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
