/* The declarations of a namespace or class, each parsed when a look-up first meets it. */
#include "front/cxx/cxx.h"

/* ---- Aliases ---- */

void declare_alias(Parser *parser, NameScope *scope, Identifier *name, const CType *type, const Attributes *attributes)
{
    Class *record = type->tag ? type->tag->record : NULL;
    if (record && !record->name) {
        record->name = name;
        record->tag->name = name->name;
    }
    if (attributes->alignment || attributes->flags & CATTR_MAY_ALIAS) {
        CType *copy = ctype_copy(parser->types, type);
        copy->may_alias |= (attributes->flags & CATTR_MAY_ALIAS) != 0;
        copy->alignment = attributes->alignment ? attributes->alignment : copy->alignment;
        type = copy;
    }
    declare_name(parser, scope, name, (Entity){ENTITY_TYPE, position(parser) - 1, .type = type});
}

static void parse_using_declaration(Parser *parser, NameScope *into)
{
    accept_token(parser, KEYWORD_TYPENAME);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    if (!name.found.count)
        report_unknown_name(parser, &name, "member");
    for (uint32_t i = 0; i < name.found.count; i++)
        declare_name(parser, into, name.identifier, *name.found.at[i])->position = position(parser) - 1;
}

/* At `using`, or at the `namespace` of an alias. */
void parse_using(Parser *parser, NameScope *into)
{
    Outline outline = outline_declaration(&parser->cxx->tokens, position(parser));
    Identifier *name = identifier_at(parser, outline.name);
    advance(parser);
    if (outline.kind == OUTLINE_USING_NAMESPACE) {
        array_push(&parser->scratch, &into->directives, (Directive){.position = outline.name});
        seek(parser, outline.end - 1);
    } else if (outline.kind == OUTLINE_USING) {
        parse_using_declaration(parser, into);
    } else if (expect_identifier(parser)) {
        Attributes attributes = {0};
        parse_attributes(parser, &attributes);
        expect(parser, TOKEN_ASSIGN);
        NameScope *scope = outline.kind == OUTLINE_ALIAS ? NULL : parse_namespace_name(parser);
        if (outline.kind == OUTLINE_ALIAS)
            declare_alias(parser, into, name, parse_type_name(parser), &attributes);
        else if (scope)
            declare_name(parser, into, name, (Entity){ENTITY_SCOPE, outline.name, .scope = scope});
    }
    expect_semicolon(parser, "declaration");
}

/* ---- Fields ---- */

void skip_initializer(Parser *parser)
{
    seek(parser, end_of_element(&parser->cxx->tokens, position(parser), false));
}

static void declare_field(Parser *parser, Pending *pending, CxxDeclarator *declarator)
{
    Identifier *name = declarator->name.identifier;
    Field field = {.member = {.name = name ? name->name : NULL, .type = declarator->type, .loc = declarator->loc}};
    if (declarator->type->kind == CTYPE_FUNCTION)
        error_at(parser, declarator->loc, "declaring a member function with a typedef is not supported in device code");
    if (accept_token(parser, TOKEN_COLON))
        parse_bit_width(parser, &field.member);
    parse_attributes(parser, &declarator->attributes);
    field.member.alignment = declarator->attributes.alignment;
    field.member.is_packed = declarator->attributes.flags & CATTR_PACKED;
    if (at(parser, TOKEN_ASSIGN) || at(parser, TOKEN_LEFT_BRACE))
        field.initializer = position(parser);
    for (TokenIndex at = pending->outline.first; at < position(parser); at++) {
        const Token *token = token_at(&parser->cxx->tokens, at);
        field.may_overlap |= token_is(token, "no_unique_address") || token_is(token, "__no_unique_address__");
    }
    skip_initializer(parser);
    array_push(&parser->scratch, &pending->fields, field);
    if (name)
        declare_name(parser, pending->scope, name,
                     (Entity){ENTITY_FIELD, .is_mutable = pending->outline.words & WORD_MUTABLE,
                              .type = declarator->type, .member = name->name, .record = pending->scope->record});
}

/* ---- Declarations ---- */

static void parse_simple_declaration(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    bool is_member = pending->scope->kind == SCOPE_CLASS;
    Specifiers specifiers = parse_cxx_specifiers(parser, outline);
    if (at(parser, TOKEN_SEMICOLON))
        return;
    do {
        bool may_be_variable = !is_member && !outline->body && !(outline->words & (WORD_TYPEDEF | WORD_GLOBAL));
        CxxDeclarator declarator =
            parse_cxx_declarator(parser, &specifiers, may_be_variable ? DECLARES_GLOBAL : DECLARES_MEMBER);
        bool is_field = is_member && !declarator.prototype && !(outline->words & (WORD_STATIC | WORD_TYPEDEF));
        if (!declarator.name.identifier && !is_field)
            syntax_error(parser, declarator.loc, "expected a name");
        if (is_field && !pending->scope->record)
            syntax_error(parser, declarator.loc, "a field cannot be used here");
        if (parser->is_stalled)
            return;
        if (outline->words & WORD_TYPEDEF)
            declare_alias(parser, pending->scope, declarator.name.identifier, declarator.type, &declarator.attributes);
        else if (declarator.prototype)
            declare_function(parser, pending, &declarator);
        else if (is_field)
            declare_field(parser, pending, &declarator);
        else
            declare_variable(parser, pending, &declarator);
    } while (accept_token(parser, TOKEN_COMMA));
    if (!outline->body)
        expect_semicolon(parser, "declaration");
}

/* The host's functions and variables may use any C++, and are left out if they cannot be parsed. */
static bool may_be_left_out(const Parser *parser, const Pending *pending)
{
    const Outline *outline = &pending->outline;
    if (parser->options->has_no_host || pending->is_built_in || outline->words & (WORDS_ON_DEVICE | WORD_TYPEDEF))
        return false;
    if (outline->kind != OUTLINE_OTHER)
        return IS_AMONG(outline->kind, OUTLINE_FUNCTION, OUTLINE_USING);
    bool is_field = pending->scope->kind == SCOPE_CLASS && !(outline->words & WORD_STATIC);
    return !is_field && !outline->tag_keyword && !(outline->words & WORD_CONSTEXPR);
}

void parse_pending(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    if (pending->progress != NOT_BEGUN) {
        repeat_failure(parser, pending->failure);
        return;
    }
    pending->progress = UNDER_WAY;
    const Request *request = pending->scope->record ? pending->scope->record->request : NULL;
    Detour detour = begin_apart(parser, pending->scope, outline->start, request);
    parser->cxx->context.access = pending->access;
    if (outline->header)
        declare_template(parser, pending);
    else if (outline->kind == OUTLINE_STATIC_ASSERT)
        cxx_parse_static_assert(parser);
    else if (IS_AMONG(outline->kind, OUTLINE_USING, OUTLINE_ALIAS, OUTLINE_NAMESPACE_ALIAS))
        parse_using(parser, pending->scope);
    else if (!pending->anonymous)
        parse_simple_declaration(parser, pending);
    if (may_be_left_out(parser, pending) && take_errors(parser, detour.mark).count && outline->kind == OUTLINE_FUNCTION)
        note_host_function(parser, outline);
    if (has_failed_since(parser, detour.mark))
        explain_request(parser, request);
    pending->failure = end_detour(parser, &detour);
    pending->progress = FINISHED;
}
