/* Function headers and bodies: names of values and blocks, which may be used before they are defined. */
#include "ir/cfg.h"
#include "ir/text/reader.h"

#include <stdlib.h>
#include <string.h>

Block labelled_block(Reader *r, Lexeme label)
{
    MapValue *slot = map_slot(r->arena, &r->labels, pair_key(r->fn->global->id, label.name->id));
    if (!slot->number) {
        slot->number = add_block(r->fn);
        array_push(r->arena, &r->label_uses, label);
    }
    return (Block)slot->number;
}

static void require_same_leaves(Reader *r, Lexeme name, TextType *defined, TextType *used)
{
    if (defined == used)
        return;
    Leaves a = leaves_of(r, defined), b = leaves_of(r, used);
    bool is_same = a.count == b.count && defined->form == used->form;
    for (uint32_t i = 0; is_same && i < a.count; i++)
        is_same = a.at[i].type == b.at[i].type;
    if (!is_same)
        refuse_at(r, name.loc, "'%%%s' is defined with one type and used with another", name.name->text);
}

Operand read_operand(Reader *r, TextType *type)
{
    if (r->next.kind != LEXEME_LOCAL)
        return at_computed_constant(r) ? read_computed_constant(r, type) : read_constant_operand(r, type);
    if (r->in_expression)
        refuse(r, "expected a constant");
    Lexeme name = take_lexeme(r);
    MapValue *slot = map_slot(r->arena, &r->locals, name.name->id);
    Local *local = slot->pointer;
    if (!local) {
        Leaves leaves = leaves_of(r, type);
        local = slot->pointer = arena_new(r->arena, Local);
        *local = (Local){.operand = {type, arena_uninitialized(r->arena, Value, leaves.count)}, .first_use = name};
        for (uint32_t i = 0; i < leaves.count; i++)
            local->operand.leaves[i] =
                add_inst(r->fn, (Inst){.op = OP_NONE, .type = leaves.at[i].type->leaf}, NO_VALUES, 0);
        array_push(r->arena, &r->forward_locals, local);
    }
    require_same_leaves(r, name, local->operand.type, type);
    return (Operand){type, local->operand.leaves};
}

Operand read_typed_operand(Reader *r)
{
    return read_operand(r, read_type(r));
}

Value leaf_value(Reader *r, Operand operand)
{
    if (operand.type->form != FORM_LEAF || operand.type->leaf == TYPE_VOID)
        refuse_at(r, r->b.loc, "expected a scalar or vector operand");
    return resolve(r->fn, operand.leaves[0]);
}

Operand leaf_operand(Reader *r, TextType *type, Value value)
{
    if (type->form != FORM_LEAF || type->leaf != type_of(r->fn, value))
        refuse_at(r, r->b.loc, "the result does not have the type given");
    return (Operand){type, arena_copy(r->arena, &value, sizeof value)};
}

/* An unnamed value or block takes the next number. */
static Lexeme settle_name(Reader *r, Lexeme name)
{
    if (!name.name)
        name = (Lexeme){.name = intern_format(&r->module->context->names, "%u", r->next_number), .loc = r->next.loc};
    if (strspn(name.name->text, "0123456789") == name.name->length)
        r->next_number = (uint32_t)strtoul(name.name->text, NULL, 10) + 1;
    return name;
}

static void define_local(Reader *r, Lexeme name, Operand operand)
{
    name = settle_name(r, name);
    MapValue *slot = map_slot(r->arena, &r->locals, name.name->id);
    Local *local = slot->pointer;
    if (!local) {
        local = slot->pointer = arena_new(r->arena, Local);
    } else if (local->is_defined) {
        refuse_at(r, name.loc, "'%%%s' is defined more than once", name.name->text);
    } else {
        require_same_leaves(r, local->first_use, operand.type, local->operand.type);
        for (uint64_t i = 0; i < operand.type->leaf_count; i++) {
            Value placeholder = local->operand.leaves[i];
            if (resolve(r->fn, operand.leaves[i]) == placeholder)
                refuse_at(r, name.loc, "'%%%s' is defined as itself", name.name->text);
            replace_value(r->fn, placeholder, operand.leaves[i]);
        }
    }
    *local = (Local){.operand = operand, .is_defined = true};
}

static void read_block(Reader *r)
{
    Lexeme label = settle_name(r, r->next.kind == LEXEME_LABEL ? take_lexeme(r) : (Lexeme){0});
    Block block = labelled_block(r, label);
    if (is_terminated(r->fn, block))
        refuse_at(r, label.loc, "label '%s' is defined more than once", label.name->text);
    if (!r->first_block)
        r->first_block = block;
    builder_move_to_end(&r->b, block);

    while (!is_terminated(r->fn, block)) {
        Lexeme name = {0};
        r->b.loc = r->next.loc;
        if (r->next.kind == LEXEME_ATTRIBUTES) { /* a debug record */
            take_lexeme(r);
            skip_rest_of_line(r);
            continue;
        }
        if (r->next.kind == LEXEME_LOCAL) {
            name = take_lexeme(r);
            expect_text(r, "=");
        }
        Operand result = read_instruction(r);
        if (result.type && !(result.type->form == FORM_LEAF && result.type->leaf == TYPE_VOID))
            define_local(r, name, result);
        else if (name.name)
            refuse_at(r, name.loc, "the instruction has no result to name");
        while (accept_text(r, ",")) {
            expect_lexeme(r, LEXEME_METADATA, "metadata or the end of the instruction");
            expect_lexeme(r, LEXEME_METADATA, "metadata");
            if (at_text(r, "{") || at_text(r, "("))
                skip_brackets(r);
        }
    }
}

static void connect_phis(Reader *r)
{
    Function *fn = r->fn;
    Map inputs = {0};
    for (uint32_t i = 0; i < r->phis.count; i++)
        map_slot(r->arena, &inputs, pair_key(r->phis.at[i].phi, r->phis.at[i].from))->number = r->phis.at[i].input;
    for_each_block (fn, block) {
        BlockArray predecessors = predecessors_of(fn, block);
        for_each_phi (fn, block, phi) {
            for (uint32_t i = 0; i < predecessors.count; i++) {
                Value input = (Value)map_get(&inputs, pair_key(phi, predecessors.at[i])).number;
                if (!input)
                    refuse_at(r, loc_of(fn, phi), "the phi lacks a value for one of its block's predecessors");
                append_operand(fn, phi, input);
            }
        }
    }
}

static void finish_body(Reader *r)
{
    for (uint32_t i = 0; i < r->forward_locals.count; i++) {
        const Local *local = r->forward_locals.at[i];
        if (!local->is_defined)
            refuse_at(r, local->first_use.loc, "use of undefined value '%%%s'", local->first_use.name->text);
    }
    for (uint32_t i = 0; i < r->label_uses.count; i++) {
        if (!is_terminated(r->fn, labelled_block(r, r->label_uses.at[i])))
            refuse_at(r, r->label_uses.at[i].loc, "use of undefined label '%%%s'", r->label_uses.at[i].name->text);
    }
    if (predecessors_of(r->fn, r->first_block).count || op_of(r->fn, first_value(r->fn, r->first_block)) == OP_PHI)
        refuse_at(r, r->fn->global->loc, "the entry block cannot have predecessors");
    connect_phis(r);
    build_jump(&r->prologue, r->first_block);
    merge_with_successor(r->fn, ENTRY_BLOCK);
}

typedef struct NamedParam {
    Lexeme name;
    TextType *type;
} NamedParam;

typedef Array(NamedParam) NamedParams;

static void read_body(Reader *r, Global *global, NamedParams params)
{
    r->fn = function_create(r->module, global);
    r->b = r->prologue = (Builder){.fn = r->fn, .block = ENTRY_BLOCK, .loc = global->loc, .is_verbatim = true};
    r->first_block = NO_BLOCK;
    r->next_number = 0;
    r->locals = (Map){0};
    r->forward_locals.count = r->label_uses.count = r->phis.count = 0;

    Value *leaves = r->fn->params.at;
    for (uint32_t i = 0; i < params.count; leaves += params.at[i++].type->leaf_count)
        define_local(r, params.at[i].name, received_operand(r, (Operand){params.at[i].type, leaves}));
    expect_text(r, "{");
    do
        read_block(r);
    while (!accept_text(r, "}"));
    finish_body(r);
}

static void read_suffix_words(Reader *r, Global *global, bool is_definition)
{
    FunctionAttributes found = {0};
    while (is_definition ? !at_text(r, "{") : !r->next.starts_line) {
        if (r->next.kind == LEXEME_ATTRIBUTES)
            array_push(r->arena, &r->group_uses, (GroupUse){global, take_lexeme(r).name});
        else if (accept_text(r, "section"))
            global->section = expect_lexeme(r, LEXEME_STRING, "a section's name").name;
        else if (accept_text(r, "align"))
            global->align = read_alignment(r);
        else if (!read_function_attribute(r, &found))
            expect_lexeme(r, LEXEME_METADATA, "a function attribute");
    }
    global->attributes |= found.attributes;
    global->max_threads = found.max_threads;
    apply_cpu_attributes(r, global, &found);
}

void read_function(Reader *r, bool is_definition)
{
    Global prefix = {0};
    Param result_attributes = {0};
    Params results = {0}, params = {0};
    NamedParams named = {0};
    bool is_variadic = false;

    while (r->next.kind == LEXEME_METADATA)
        take_lexeme(r);
    read_prefix_words(r, &prefix);
    read_param_attributes(r, &result_attributes);
    TextType *result = read_type(r);
    Lexeme name = expect_lexeme(r, LEXEME_GLOBAL, "a function's name");
    if (!is_definition && is_intrinsic_name(name.name)) {
        skip_rest_of_line(r);
        return;
    }
    append_params(r, &results, result, result_attributes);
    expect_text(r, "(");
    while (!is_variadic && !at_text(r, ")")) {
        if (named.count)
            expect_text(r, ",");
        is_variadic = accept_text(r, "...");
        if (is_variadic)
            break;
        Param attributes = {0};
        TextType *type = read_type(r);
        read_param_attributes(r, &attributes);
        append_params(r, &params, type, attributes);
        array_push(r->arena, &named, (NamedParam){r->next.kind == LEXEME_LOCAL ? take_lexeme(r) : (Lexeme){0}, type});
    }
    expect_text(r, ")");

    Global *global = referenced_global(r, name.name, SPACE_GENERIC);
    if (global->is_defined)
        refuse_at(r, name.loc, "'@%s' is defined more than once", name.name->text);
    global->kind = GLOBAL_FUNCTION;
    global->loc = name.loc;
    global->linkage = prefix.linkage;
    global->visibility = prefix.visibility;
    global->attributes |= prefix.attributes;
    global->signature = intern_signature(r->module, (Signature){.param_count = params.count,
                                                                .fixed_count = params.count,
                                                                .params = params.at,
                                                                .result_count = results.count,
                                                                .results = results.at,
                                                                .is_variadic = is_variadic});
    read_suffix_words(r, global, is_definition);
    if (is_definition)
        read_body(r, global, named);
}
