/* The top level of LLVM's text: types, variables, aliases and attribute groups. */
#include "ir/text/reader.h"
#include "ir/text/text.h"
#include "ir/verify.h"

#include <string.h>

/* LLVM lists constructors, destructors and used globals in arrays with reserved names. */
static void apply_reserved_list(Reader *r, const Global *list, const ConstantData *data)
{
    enum { ENTRY_SIZE = 24, FUNCTION_OFFSET = 8 };
    bool constructs = strcmp(list->name->text, "llvm.global_ctors") == 0,
         destructs = strcmp(list->name->text, "llvm.global_dtors") == 0;
    if (!constructs && !destructs && !strstr(list->name->text, ".used"))
        return;
    for (uint32_t i = 0; i < data->addresses.count; i++) {
        const DataAddress *address = &data->addresses.at[i].address;
        if (!constructs && !destructs) {
            address->target->attributes |= ATTR_USED;
        } else if (address->offset % ENTRY_SIZE == FUNCTION_OFFSET) {
            if (address->offset - FUNCTION_OFFSET + sizeof(uint32_t) > data->bytes.size)
                refuse_at(r, list->loc, "a constructor or destructor needs a priority");
            address->target->attributes |= constructs ? ATTR_CONSTRUCTOR : ATTR_DESTRUCTOR;
            memcpy(&address->target->init_priority, data->bytes.at + address->offset - FUNCTION_OFFSET,
                   sizeof(uint32_t));
        }
    }
}

/* LLVM shrinks a table of pointers to 32-bit distances, read only by llvm.load.relative. This undoes that. */
static void restore_pointer_table(Reader *r, Global *table, ConstantData *data)
{
    for (uint32_t i = 0; i < data->addresses.count; i++) {
        TextAddress *entry = &data->addresses.at[i];
        if (!entry->is_relative || entry->address.size != sizeof(int32_t) ||
            table->size != data->addresses.count * sizeof(int32_t) || !global_is_local(table))
            refuse_at(r, entry->loc, "a distance between globals is not supported as an initial value");
        entry->address.size *= 2;
        entry->address.offset *= 2;
    }
    table->size *= 2;
}

static void read_initial_value(Reader *r, Global *global, TextType *type)
{
    ConstantData data = {.bytes = buffer_make(r->module->arena)};
    if (at_text(r, "undef") || at_text(r, "poison"))
        global->attributes |= ATTR_UNINITIALIZED;
    r->variable = global;
    read_constant_data(r, type, 0, &data);
    r->variable = NULL;
    if (data.addresses.count && data.addresses.at[0].is_relative)
        restore_pointer_table(r, global, &data);
    if (is_intrinsic_name(global->name)) {
        apply_reserved_list(r, global, &data);
        global->linkage = LINKAGE_INTERNAL;
        return;
    }
    global->data = buffer_bytes(&data.bytes);
    for (uint32_t i = 0; i < data.addresses.count; i++) {
        TextAddress text = data.addresses.at[i];
        if (!text.minus_label &&
            text.address.size != type_size(pointer_type(r->module->target, (AddressSpace)text.address.space)))
            refuse_at(r, text.loc, "a truncated address is not supported as an initial value");
        if (text.label)
            array_push(r->arena, &r->block_addresses, (PendingAddress){global, i, text});
        array_push(r->module->arena, &global->addresses, text.address);
    }
}

static void read_alias(Reader *r, Global *global)
{
    ConstantData data = {.bytes = buffer_make(r->arena)};
    read_type(r);
    expect_text(r, ",");
    read_constant_data(r, at_text(r, "bitcast") ? leaf_type(r, TYPE_PTR) : read_type(r), 0, &data);
    if (data.addresses.count != 1 || data.addresses.at[0].address.addend)
        refuse_at(r, global->loc, "an alias must name a global");
    global->kind = GLOBAL_ALIAS;
    global->aliasee = data.addresses.at[0].address.target;
    skip_rest_of_line(r);
}

static void read_variable(Reader *r)
{
    Lexeme name = take_lexeme(r);
    bool was_used = module_find(r->module, name.name);
    Global *global = referenced_global(r, name.name, SPACE_GENERIC);
    AddressSpace used_space = global->space;
    if (global->is_defined)
        refuse_at(r, name.loc, "'@%s' is defined more than once", name.name->text);
    expect_text(r, "=");
    global->kind = GLOBAL_VARIABLE;
    global->loc = name.loc;
    global->is_defined = true;
    global->space = SPACE_GENERIC;
    read_prefix_words(r, global);
    if (was_used && global->space != used_space)
        refuse_at(r, name.loc, "'@%s' is used in another address space", name.name->text);
    global->attributes |= accept_text(r, "ifunc") ? ATTR_RESOLVED : 0;
    if (global->attributes & ATTR_RESOLVED || accept_text(r, "alias")) {
        read_alias(r, global);
        return;
    }
    if (accept_text(r, "constant"))
        global->attributes |= ATTR_CONSTANT;
    else if (!accept_text(r, "global"))
        refuse(r, "'%s' is not supported here", r->next.name->text);

    TextType *type = read_type(r);
    if (global->is_defined || type->form != FORM_OPAQUE) {
        global->size = measure_type(r, type)->size;
        global->align = type->align;
    }
    if (global->is_defined)
        read_initial_value(r, global, type);
    while (accept_text(r, ",")) {
        if (accept_text(r, "align"))
            global->align = read_alignment(r);
        else if (accept_text(r, "section"))
            global->section = expect_lexeme(r, LEXEME_STRING, "a section's name").name;
        while (!r->next.starts_line && !at_text(r, ","))
            skip_brackets(r);
    }
    skip_rest_of_line(r);
}

static void read_type_definition(Reader *r)
{
    Lexeme name = take_lexeme(r);
    TextType *type = named_type(r, name.name);
    expect_text(r, "=");
    expect_text(r, "type");
    if (type->form != FORM_OPAQUE)
        refuse_at(r, name.loc, "the type '%%%s' is defined more than once", name.name->text);
    *type = *read_type(r);
}

static void read_attribute_group(Reader *r)
{
    const Name *name = expect_lexeme(r, LEXEME_ATTRIBUTES, "a group's number").name;
    FunctionAttributes *group = arena_new(r->arena, FunctionAttributes);
    expect_text(r, "=");
    expect_text(r, "{");
    while (read_function_attribute(r, group))
        continue;
    expect_text(r, "}");
    map_slot(r->arena, &r->groups, name->id)->pointer = group;
}

/* Of all metadata, only NVPTX's older way to mark a kernel has a meaning: {function, !"kernel", i32 1}. */
static void read_metadata(Reader *r)
{
    Global *named = NULL;
    do {
        Lexeme lexeme = take_lexeme(r);
        if (lexeme.kind == LEXEME_GLOBAL)
            named = referenced_global(r, lexeme.name, SPACE_GENERIC);
        else if (named && lexeme.kind == LEXEME_METADATA && strcmp(lexeme.name->text, "kernel") == 0)
            named->attributes |= ATTR_KERNEL;
    } while (!r->next.starts_line);
}

static void read_target_line(Reader *r)
{
    bool is_triple = at_text(r, "triple");
    take_lexeme(r);
    expect_text(r, "=");
    Lexeme text = expect_lexeme(r, LEXEME_STRING, "a string");
    Target stated;
    if (is_triple && text.name->length &&
        (!target_from_triple(text.name->text, &stated) || stated.arch != r->module->target.arch))
        refuse_at(r, text.loc, "the IR is for '%s', but the target is '%s'", text.name->text,
                  target_triple(r->module->target));
}

static Block addressed_block(Reader *r, const TextAddress *text, const Name *label)
{
    Global *function = text->address.target;
    Block block = (Block)map_get(&r->labels, pair_key(function->id, label->id)).number;
    if (!block || block_info(function->body, block)->is_removed)
        refuse_at(r, text->loc, "'@%s' has no block '%%%s' whose address can be taken", function->name->text,
                  label->text);
    block_info(function->body, block)->is_address_taken = true;
    return block;
}

static void resolve_forward_references(Reader *r)
{
    for (uint32_t i = 0; i < r->group_uses.count; i++) {
        const FunctionAttributes *group = map_get(&r->groups, r->group_uses.at[i].group->id).pointer;
        Global *global = r->group_uses.at[i].global;
        if (group) {
            global->attributes |= group->attributes;
            global->max_threads = max_u32(global->max_threads, group->max_threads);
            apply_cpu_attributes(r, global, group);
        }
    }
    for (uint32_t i = 0; i < r->block_addresses.count; i++) {
        const PendingAddress *pending = &r->block_addresses.at[i];
        DataAddress *address = &pending->owner->addresses.at[pending->index];
        address->block = addressed_block(r, &pending->text, pending->text.label);
        if (pending->text.minus_label)
            address->minus_block = addressed_block(r, &pending->text, pending->text.minus_label);
    }
}

static void read_top_level(void *argument)
{
    Reader *r = argument;
    take_lexeme(r);
    while (r->next.kind != LEXEME_END) {
        bool defines = at_text(r, "define");
        if (accept_text(r, "define") || accept_text(r, "declare")) {
            read_function(r, defines);
        } else if (r->next.kind == LEXEME_GLOBAL) {
            read_variable(r);
        } else if (r->next.kind == LEXEME_LOCAL) {
            read_type_definition(r);
        } else if (r->next.kind == LEXEME_METADATA) {
            read_metadata(r);
        } else if (accept_text(r, "attributes")) {
            read_attribute_group(r);
        } else if (accept_text(r, "target")) {
            read_target_line(r);
        } else if (accept_text(r, "module")) {
            expect_text(r, "asm");
            array_push(r->module->arena, &r->module->file_assembly,
                       expect_lexeme(r, LEXEME_STRING, "a string").name->text);
        } else if (at_text(r, "source_filename") || r->next.name->text[0] == '$') {
            take_lexeme(r);
            skip_rest_of_line(r);
        } else {
            refuse(r, "expected a definition or declaration, not '%s'", r->next.name->text);
        }
    }
    resolve_forward_references(r);
}

Module *read_module_text(Context *context, Target target, const Name *path, Bytes text)
{
    Arena arena = arena_make(&context->pool);
    Reader reader = {.module = module_create(context, target, path),
                     .arena = &arena,
                     .text = text,
                     .start = sources_add_text(context->sources, path, text, 0)};
    reader.module->has_convention = true;
    Escape escape = pool_guard(&context->pool, read_top_level, &reader);
    arena_release(&arena);
    if (escape == ESCAPE_OUT_OF_MEMORY)
        pool_escape(&context->pool, escape);
    return escape == ESCAPE_NONE && verify_module(reader.module, "reading") ? reader.module : NULL;
}
