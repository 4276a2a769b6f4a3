/* Lambdas. A closure is a class whose fields have the captured variables' names, so that the body finds them first. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

typedef struct Closure {
    Class *record;
    Array(Field) fields;
    ExprList values;
} Closure;

static void add_capture(Parser *parser, Closure *closure, Identifier *name, Expr *value, bool by_reference)
{
    if (is_error(value) || declared_in(parser, closure->record->scope, name).count)
        return;
    const CType *type = by_reference ? reference_to(parser, value->type, LVALUE_REFERENCE) : value->type;
    if (!by_reference && !is_true_lvalue(value))
        type = unqualified(parser, type);
    Expr *initial = copy_initialize(parser, type, value);
    array_push(&parser->scratch, &closure->fields,
               (Field){.member = {.name = name->name, .type = type, .loc = value->loc}});
    array_push(&parser->scratch, &closure->values, initial);
    declare_name(parser, closure->record->scope, name, (Entity){ENTITY_FIELD, .type = type, .record = closure->record});
}

static Expr *captured_value(Parser *parser, Identifier *name, SourceLoc loc)
{
    if (name == parser->cxx->this_name)
        return this_pointer(parser, loc);
    NameUse use = {.loc = loc, .identifier = name, .found = look_up_name(parser, name)};
    return resolved(parser, expression_for_name(parser, &use));
}

/* Constants and static variables are used in place. */
static bool needs_capture(const Entity *entity)
{
    if (entity->kind == ENTITY_FIELD)
        return entity->record->is_closure;
    return entity->kind == ENTITY_VALUE && entity->decl->kind == DECL_VARIABLE &&
           entity->decl->storage == STORAGE_AUTOMATIC && !literal_value(entity->decl);
}

static void parse_capture(Parser *parser, Closure *closure)
{
    SourceLoc loc = parser->token.loc;
    if (at(parser, TOKEN_STAR))
        syntax_error(parser, loc, "capturing '*this' is not supported in device code");
    bool by_reference = accept_token(parser, TOKEN_AMPERSAND);
    Identifier *name = accept_token(parser, KEYWORD_THIS) ? parser->cxx->this_name : expect_identifier(parser);
    WrittenInitializer written = parse_written_initializer(parser);
    const Entity *entity = name ? look_up_local(parser, name) : NULL;
    if (name && written.arguments.count == 1) {
        Expr *value = resolved(parser, written.arguments.at[0]);
        add_capture(parser, closure, name,
                    by_reference ? value : copy_initialize(parser, decayed(parser, value->type), value), by_reference);
    } else if (name && (!entity || needs_capture(entity))) {
        add_capture(parser, closure, name, captured_value(parser, name, loc), by_reference);
    }
}

/* Takes every local variable whose name stands in the tokens, which may be more than the body needs. */
static void capture_by_default(Parser *parser, Closure *closure, TokenIndex first, TokenIndex end, bool by_reference)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    Identifier *this_name = parser->cxx->this_name;
    if (look_up_local(parser, this_name))
        add_capture(parser, closure, this_name, this_pointer(parser, parser->token.loc), false);
    for (TokenIndex at = first; at < end; at++) {
        const Token *token = token_at(tokens, at);
        if (token->kind != TOKEN_IDENTIFIER || IS_AMONG(kind_at(tokens, at - 1), TOKEN_DOT, TOKEN_ARROW, TOKEN_SCOPE))
            continue;
        const Entity *entity = look_up_local(parser, token->identifier);
        if (!entity || !needs_capture(entity))
            continue;
        /* An enclosing lambda may not have it, and then the name is one of the body's own. */
        Mark start = mark(parser);
        Expr *value = captured_value(parser, token->identifier, token->loc);
        if (!take_errors(parser, start).count)
            add_capture(parser, closure, token->identifier, value, by_reference);
    }
}

/* In the scope of any arguments for its `auto` parameters. */
Callable *parse_call_operator(Parser *parser, Class *closure)
{
    Mark start = mark(parser);
    seek(parser, closure->lambda_at);
    SourceLoc loc = parser->token.loc;
    Prototype *prototype = arena_new(&parser->scratch, Prototype);
    const CType *type = parse_prototype(parser, parser->cxx->auto_type, prototype);
    prototype->qualifiers = prototype->is_mutable ? 0 : QUALIFIER_CONST;
    if (!at(parser, TOKEN_LEFT_BRACE))
        syntax_error(parser, parser->token.loc, "expected the body of the lambda");
    if (has_failed_since(parser, start))
        return NULL;
    Callable *callable =
        new_callable(parser, identifier_named(parser, "operator()"), type, prototype, closure, WORD_DEVICE, loc);
    callable->source = new_pending(parser, closure->scope, (Outline){.body = position(parser)});
    callable->defining = prototype;
    return callable;
}

static TemplateParameters invented_parameters(Parser *parser, TokenIndex opening)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TemplateParameters parameters = {0};
    for (TokenIndex at = opening + 1; kind_at(tokens, opening) == TOKEN_LEFT_PAREN && at < tokens->partners.at[opening];
         at++) {
        if (kind_at(tokens, at) == KEYWORD_AUTO)
            array_push(&parser->scratch, &parameters,
                       (TemplateParameter){ARGUMENT_TYPE, .name = invented_name(parser, at)});
        else if (kind_at(tokens, at) == TOKEN_ELLIPSIS && parameters.count)
            array_last(&parameters).is_pack = true;
    }
    return parameters;
}

static void declare_call_operator(Parser *parser, Class *record)
{
    Identifier *name = identifier_named(parser, "operator()");
    TemplateParameters parameters = invented_parameters(parser, record->lambda_at);
    if (parameters.count) {
        Template *generic = new_template(parser, TEMPLATE_FUNCTION, name, record->scope);
        generic->parameters = parameters;
        generic->closure = record;
        declare_name(parser, record->scope, name, (Entity){ENTITY_TEMPLATE, .generic = generic});
        return;
    }
    Detour detour = begin_apart(parser, record->scope, record->lambda_at, record->request);
    Callable *callable = parse_call_operator(parser, record);
    end_detour(parser, &detour);
    if (callable)
        declare_name(parser, record->scope, name, (Entity){ENTITY_FUNCTION, .callable = callable});
}

Expr *parse_lambda(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    SourceLoc loc = parser->token.loc;
    Class *record =
        new_class(parser, CTYPE_STRUCT, identifier_named(parser, "(lambda)"), parser->cxx->context.scope, loc);
    Closure closure = {.record = record};
    record->is_closure = true;
    record->request = parser->cxx->context.request;
    record->opening = FINISHED;
    TokenIndex body = record->lambda_at = after_group(tokens, position(parser));
    while (!IS_AMONG(kind_at(tokens, body), TOKEN_LEFT_BRACE, TOKEN_SEMICOLON, TOKEN_END))
        body = after_group(tokens, body);
    advance(parser);
    TokenKind by_default =
        IS_AMONG(kind_ahead(parser, 1), TOKEN_COMMA, TOKEN_RIGHT_BRACKET) ? parser->token.kind : TOKEN_END;
    bool has_default = IS_AMONG(by_default, TOKEN_ASSIGN, TOKEN_AMPERSAND);
    if (has_default)
        advance(parser);
    for (bool more = has_default ? accept_token(parser, TOKEN_COMMA) : !at(parser, TOKEN_RIGHT_BRACKET); more;
         more = accept_token(parser, TOKEN_COMMA))
        parse_capture(parser, &closure);
    if (!expect_closing(parser, TOKEN_RIGHT_BRACKET, loc))
        return error_expr(parser, loc);
    if (has_default)
        capture_by_default(parser, &closure, body, after_group(tokens, body), by_default == TOKEN_AMPERSAND);
    lay_out_class(parser, record, closure.fields.at, closure.fields.count);
    declare_call_operator(parser, record);
    seek(parser, after_group(tokens, body));

    Initializer initializer = {.items = arena_zeroed(parser->arena, InitializerItem, closure.values.count)};
    for (uint32_t i = 0; i < closure.values.count; i++) {
        const Member *member = &record->tag->members[i];
        if (is_error(closure.values.at[i]))
            return closure.values.at[i];
        initializer.items[initializer.count++] =
            (InitializerItem){member->offset, member->type, NULL, closure.values.at[i]};
    }
    return value_from(parser, record->tag->type, initializer, loc);
}
