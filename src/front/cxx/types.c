/* Types as C++ sees them. A reference is a pointer with a mark, and a placeholder is a class with no members. */
#include "front/cxx/cxx.h"

#include <string.h>

enum { LONGEST_INSTANCE_TEXT = 400 };

Class *new_class(Parser *parser, CTypeKind kind, Identifier *name, NameScope *home, SourceLoc loc)
{
    Class *record = arena_new(&parser->scratch, Class);
    *record = (Class){.name = name, .home = home};
    record->tag = ctype_new_tag(parser->types, kind, name ? name->name : NULL, loc);
    record->tag->record = record;
    record->scope = new_scope(parser, record->tag->is_enum ? SCOPE_ENUM : SCOPE_CLASS, home);
    record->scope->record = record;
    return record;
}

const CType *new_placeholder(Parser *parser, Placeholder kind, const char *name)
{
    Class *record = new_class(parser, CTYPE_STRUCT, identifier_named(parser, name), parser->cxx->global, 0);
    record->placeholder = kind;
    record->opening = record->completion = FINISHED;
    record->tag->type->size = 1;
    ctype_complete_tag(record->tag);
    return record->tag->type;
}

void declare_character_types(Parser *parser)
{
    static const CTypeKind kinds[CHARACTER_COUNT] = {[CHARACTER_UTF8] = CTYPE_UCHAR,
                                                     [CHARACTER_UTF16] = CTYPE_USHORT,
                                                     [CHARACTER_UTF32] = CTYPE_UINT,
                                                     [CHARACTER_WIDE] = CTYPE_INT};
    Cxx *cxx = parser->cxx;
    cxx->characters[CHARACTER_UTF8] = basic_type(parser, CTYPE_CHAR);
    for (Character character = parser->options->has_char8 ? CHARACTER_UTF8 : CHARACTER_UTF16;
         character < CHARACTER_COUNT; character++) {
        CType *type = ctype_copy(parser->types, basic_type(parser, kinds[character]));
        type->character = character;
        cxx->characters[character] = type->plain = type;
        declare_name(parser, cxx->global, identifier_named(parser, ctype_character_word(character)),
                     (Entity){ENTITY_TYPE, .type = type});
    }
}

const CType *underlying_type(Parser *parser, const CType *type)
{
    return type->character ? parser->cxx->characters[type->character] : basic_type(parser, type->kind);
}

const CType *reference_to(Parser *parser, const CType *type, ReferenceKind kind)
{
    if (type->kind == CTYPE_ERROR || type->reference == LVALUE_REFERENCE)
        return type;
    type = referred(type);
    MapValue *known = map_slot(&parser->scratch, &parser->cxx->references, (uintptr_t)type + kind);
    if (!known->pointer) {
        CType *reference = ctype_copy(parser->types, ctype_pointer(parser->types, type));
        reference->reference = kind;
        known->pointer = reference;
    }
    return known->pointer;
}

const CType *unqualified(Parser *parser, const CType *type)
{
    return type->reference ? type : ctype_unqualified(parser->types, type);
}

const CType *qualified(Parser *parser, const CType *type, unsigned qualifiers)
{
    return type->reference ? type : ctype_qualified(parser->types, type, qualifiers);
}

const CType *decayed(Parser *parser, const CType *type)
{
    if (type->kind == CTYPE_ARRAY)
        return ctype_pointer(parser->types, type->element);
    return type->kind == CTYPE_FUNCTION ? ctype_pointer(parser->types, type) : unqualified(parser, type);
}

unsigned cv_of(const CType *type)
{
    return type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
}

const CType *innermost_element(const CType *type)
{
    while (type->kind == CTYPE_ARRAY)
        type = type->element;
    return type;
}

bool is_scoped_enum(const CType *type)
{
    return ctype_is_enum(type) && type->tag->record && type->tag->record->is_scoped_enum;
}

/* ---- Equality. Placeholders are equal by their places, so that two declarations of one template match. ---- */

static bool same_argument(const TemplateArgument *a, const TemplateArgument *b)
{
    if (a->kind != b->kind || a->is_expansion != b->is_expansion)
        return false;
    switch (a->kind) {
    case ARGUMENT_TYPE: return same_type(a->type, b->type);
    case ARGUMENT_VALUE: return a->value == b->value && a->address == b->address && same_type(a->type, b->type);
    case ARGUMENT_TEMPLATE: return a->generic == b->generic;
    case ARGUMENT_PACK: return same_arguments(a->pack, b->pack);
    case ARGUMENT_PARAMETER: return a->index == b->index;
    case ARGUMENT_NONE:
    case ARGUMENT_OPAQUE: break;
    }
    return true;
}

bool same_arguments(ArgumentList a, ArgumentList b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        if (!same_argument(&a.at[i], &b.at[i]))
            return false;
    }
    return a.count == b.count;
}

static bool same_tag(const Tag *a, const Tag *b)
{
    if (a == b || !a || !b || !a->record || !b->record)
        return a == b;
    const Class *x = a->record, *y = b->record;
    return x->placeholder && x->placeholder == y->placeholder && x->index == y->index &&
           same_argument(&x->instance_head, &y->instance_head) && same_arguments(x->arguments, y->arguments);
}

bool same_parameters(const CType *a, const CType *b)
{
    if (a->parameter_count != b->parameter_count || a->is_variadic != b->is_variadic)
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++) {
        if (!same_unqualified(a->parameters[i], b->parameters[i]))
            return false;
    }
    return true;
}

bool same_unqualified(const CType *a, const CType *b)
{
    if (a->tag || b->tag)
        return same_tag(a->tag, b->tag);
    if (a->kind != b->kind || a->reference != b->reference)
        return false;
    switch (a->kind) {
    case CTYPE_POINTER: return same_type(a->element, b->element);
    case CTYPE_ARRAY:
    case CTYPE_VECTOR:
        return a->length == b->length && a->is_complete == b->is_complete && same_unqualified(a->element, b->element);
    case CTYPE_COMPLEX: return a->element->kind == b->element->kind;
    case CTYPE_FUNCTION: return same_type(a->element, b->element) && same_parameters(a, b);
    default: return a->character == b->character;
    }
}

bool same_type(const CType *a, const CType *b)
{
    return a == b || (cv_of(a) == cv_of(b) && same_unqualified(a, b));
}

static uint64_t hash_type(const CType *type)
{
    uint64_t hash = hash_mix(type->tag ? BASIC_CTYPE_COUNT + type->tag->index : type->kind, cv_of(type));
    return type->element && !type->tag ? hash_mix(hash, hash_type(type->element)) : hash;
}

uint64_t hash_arguments(ArgumentList arguments)
{
    uint64_t hash = arguments.count;
    for (const TemplateArgument *at = arguments.at; arguments.count--; at++)
        hash = hash_mix(hash, (uint64_t)at->value + (at->type ? hash_type(at->type) : 0) + hash_arguments(at->pack));
    return hash;
}

/* ---- Dependence ---- */

bool is_dependent_type(const CType *type)
{
    if (type->tag)
        return type->tag->record && type->tag->record->placeholder;
    if (type->kind == CTYPE_ARRAY && type->has_variable_length)
        return true;
    for (uint32_t i = 0; type->kind == CTYPE_FUNCTION && i < type->parameter_count; i++) {
        if (is_dependent_type(type->parameters[i]))
            return true;
    }
    return type->element && is_dependent_type(type->element);
}

bool is_dependent_argument(const TemplateArgument *argument)
{
    for (uint32_t i = 0; i < argument->pack.count; i++) {
        if (is_dependent_argument(&argument->pack.at[i]))
            return true;
    }
    return IS_AMONG(argument->kind, ARGUMENT_PARAMETER, ARGUMENT_OPAQUE) ||
           (argument->kind == ARGUMENT_TYPE && is_dependent_type(argument->type));
}

bool has_auto(const CType *type)
{
    while (!type->tag && type->element)
        type = type->element;
    const Class *record = class_of(type);
    return record && record->placeholder == PLACEHOLDER_PARAMETER && !record->generic;
}

ArgumentList flattened(Parser *parser, ArgumentList arguments)
{
    ArgumentList flat = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        const TemplateArgument *argument = &arguments.at[i];
        if (argument->kind != ARGUMENT_PACK)
            array_push(&parser->scratch, &flat, *argument);
        for (uint32_t k = 0; k < argument->pack.count; k++)
            array_push(&parser->scratch, &flat, argument->pack.at[k]);
    }
    return flat;
}

/* ---- Instances ---- */

const CType *instance_type(Parser *parser, TemplateArgument head, ArgumentList arguments, SourceLoc loc)
{
    if (head.kind != ARGUMENT_TEMPLATE ||
        is_dependent_argument(&(TemplateArgument){ARGUMENT_PACK, .pack = arguments})) {
        const CType *type = new_placeholder(parser, PLACEHOLDER_INSTANCE, "a dependent type");
        type->tag->record->instance_head = head;
        type->tag->record->arguments = arguments;
        return type;
    }
    const Entity *instance = instantiate_as_written(parser, head.generic, arguments, loc);
    return instance ? instance->type : basic_type(parser, CTYPE_ERROR);
}

const CType *library_type(Parser *parser, const char *name, const CType *first, const CType *second, SourceLoc loc)
{
    Template *generic = library_template(parser, name);
    if (!generic)
        return fail_at(parser, loc, "this needs 'std::%s'", name)->type;
    ArgumentList arguments = {0};
    array_push(&parser->scratch, &arguments, (TemplateArgument){ARGUMENT_TYPE, .type = first});
    if (second)
        array_push(&parser->scratch, &arguments, (TemplateArgument){ARGUMENT_TYPE, .type = second});
    return instance_type(parser, (TemplateArgument){ARGUMENT_TEMPLATE, .generic = generic}, arguments, loc);
}

const CType *library_argument(const CType *type, const char *name, uint32_t index)
{
    const Class *record = class_of(type);
    if (!record || index >= record->arguments.count || record->arguments.at[index].kind != ARGUMENT_TYPE)
        return NULL;
    const Template *generic = record->placeholder ? record->instance_head.generic : record->generic;
    bool is_ours = generic && generic->source && (generic->source->is_built_in || is_namespace_std(generic->scope));
    return is_ours && strcmp(generic->name->name->text, name) == 0 ? record->arguments.at[index].type : NULL;
}

/* ---- Text ---- */

static void write_argument(Parser *parser, Buffer *out, const TemplateArgument *argument)
{
    if (argument->kind == ARGUMENT_TYPE)
        buffer_puts(out, ctype_text(&parser->scratch, argument->type));
    else if (argument->kind == ARGUMENT_TEMPLATE)
        buffer_puts(out, argument->generic->name->name->text);
    else if (argument->kind != ARGUMENT_VALUE)
        buffer_puts(out, "?");
    else if (argument->address)
        buffer_puts(out, argument->address->name->text);
    else if (argument->type->kind == CTYPE_BOOL)
        buffer_puts(out, argument->value ? "true" : "false");
    else
        buffer_printf(out, "%lld", (long long)argument->value);
}

const char *instance_text(Parser *parser, const Identifier *name, ArgumentList arguments)
{
    Buffer text = buffer_make(&parser->scratch);
    buffer_printf(&text, "%s<", name->name->text);
    arguments = flattened(parser, arguments);
    for (uint32_t i = 0; i < arguments.count; i++) {
        buffer_puts(&text, i ? ", " : "");
        write_argument(parser, &text, &arguments.at[i]);
    }
    if (text.size > LONGEST_INSTANCE_TEXT)
        return arena_printf(&parser->scratch, "%s<...>", name->name->text);
    buffer_puts(&text, ">");
    return buffer_string(&text);
}

const char *callable_text(Parser *parser, const Callable *callable)
{
    const Class *owner = callable->owner;
    const char *name = callable->name->name->text, *record = owner && owner->tag->name ? owner->tag->name->text : "";
    if (owner && owner->name && IS_AMONG(callable->role, ROLE_CONSTRUCTOR, ROLE_DESTRUCTOR))
        name = arena_printf(&parser->scratch, "%s%s", callable->role == ROLE_DESTRUCTOR ? "~" : "",
                            owner->name->name->text);
    else if (callable->generic)
        name = instance_text(parser, callable->name, callable->arguments);
    return *record ? arena_printf(&parser->scratch, "%s::%s", record, name) : name;
}
