/* Names for the parts of one hidden variable: structured bindings, and the members of an anonymous union in a block. */
#include "front/cxx/cxx.h"

static void declare_part(Parser *parser, Identifier *name, Decl *whole, const Expr *part)
{
    declare_name(parser, parser->cxx->context.scope, name,
                 (Entity){ENTITY_VALUE, position(parser) - 1, .type = part->type, .part = part, .decl = whole});
}

/* ---- Anonymous unions ---- */

static void declare_members(Parser *parser, Decl *whole, Expr *object)
{
    const Tag *tag = object->type->tag;
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i];
        if (member->name)
            declare_part(parser, identifier_named(parser, member->name->text), whole,
                         member_of(parser, object, member));
        else if (class_of(member->type))
            declare_members(parser, whole, raw_member(parser, object, member));
    }
}

void declare_anonymous_union(Parser *parser, const Specifiers *specifiers, StmtList *statements)
{
    const char *name = arena_printf(&parser->scratch, "union.%u", specifiers->type->tag->index);
    CxxDeclarator declarator = {
        {.identifier = identifier_named(parser, name)}, specifiers->loc, .type = specifiers->type};
    const Entity *whole = declare_local_variable(parser, specifiers, &declarator, (WrittenInitializer){0}, statements);
    Expr *object = use_variable(parser, whole, specifiers->loc);
    if (!is_error(object))
        declare_members(parser, whole->decl, object);
}

/* ---- Structured bindings ---- */

static bool is_tuple_like(Parser *parser, const CType *type, SourceLoc loc)
{
    if (!class_of(type) || !library_template(parser, "tuple_size"))
        return false;
    Class *size = class_of(library_type(parser, "tuple_size", unqualified(parser, type), NULL, loc));
    return size && try_completing(parser, size, loc);
}

static Expr *tuple_element(Parser *parser, Expr *whole, uint32_t index)
{
    NameUse name = {.loc = whole->loc, .identifier = identifier_named(parser, "get"), .has_arguments = true};
    array_push(&parser->scratch, &name.arguments,
               (TemplateArgument){ARGUMENT_VALUE, .type = basic_type(parser, CTYPE_ULONG), .value = index});
    return call_member_or_free(parser, name, whole);
}

/* The fields are all the class's own, or all of one base. Null if there are too few. */
static Expr *nth_field(Parser *parser, Expr *whole, uint32_t index)
{
    const Tag *tag = whole->type->tag;
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i];
        if (member->is_base && member->type->tag->data_size)
            return nth_field(parser, raw_member(parser, whole, member), index);
        if (member->name && !is_table_address(tag->record, i) && !index--)
            return member_of(parser, whole, member);
    }
    return NULL;
}

static Expr *nth_part(Parser *parser, Expr *whole, uint32_t index)
{
    const CType *type = whole->type;
    if (is_error(whole))
        return whole;
    if (type->kind == CTYPE_ARRAY && index < type->length)
        return make_subscript(parser, whole, long_literal(parser, index, whole->loc), whole->loc);
    Expr *field =
        class_of(type) && require_complete(parser, type, whole->loc, "object") ? nth_field(parser, whole, index) : NULL;
    return field ? field
                 : fail_at(parser, whole->loc, "type %s has no part %u to bind", quoted(parser, type), index + 1);
}

static void bind_name(Parser *parser, const Token *name, Decl *whole, uint32_t index, StmtList *statements)
{
    Expr *object = variable_lvalue(parser, whole, name->loc), *part;
    if (is_tuple_like(parser, object->type, name->loc)) {
        object->is_expiring = whole->type->reference != LVALUE_REFERENCE;
        const CType *any = reference_to(parser, parser->cxx->auto_type, RVALUE_REFERENCE);
        whole = declare_deduced(parser, any, tuple_element(parser, object, index), statements);
        part = variable_lvalue(parser, whole, name->loc);
    } else {
        part = nth_part(parser, object, index);
    }
    declare_part(parser, name->identifier, whole, part);
}

void declare_bindings(Parser *parser, const CxxDeclarator *declarator, TokenIndex names, WrittenInitializer written,
                      StmtList *statements)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    Expr *value = written.arguments.count ? written.arguments.at[0] : NULL;
    const CType *type = declarator->type;
    if (value && value->type->kind == CTYPE_ARRAY && !type->reference)
        type = qualified(parser, value->type, cv_of(type));
    type = deduce_variable_type(parser, type, written, declarator->loc);
    if (type->kind == CTYPE_ERROR || !value)
        return;
    Decl *whole = declare_hidden(parser, type, value, statements);
    for (TokenIndex at = names + 1; kind_at(tokens, at) == TOKEN_IDENTIFIER && at < tokens->partners.at[names]; at += 2)
        bind_name(parser, token_at(tokens, at), whole, (at - names) / 2, statements);
}
