/* Lambdas. A closure is a class whose fields have the captured variables' names, so that the body finds them first. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

typedef struct Closure {
    Class *record;
    FieldList fields;
    ExprList values;
} Closure;

/* ---- Captures ---- */

/* `captured` is null unless the value is a variable's. */
static Entity add_field(Parser *parser, Closure *closure, const Name *name, Expr *value, bool by_reference,
                        const Entity *captured)
{
    const CType *type = value->type;
    if (by_reference || type->kind == CTYPE_FUNCTION)
        type = reference_to(parser, type, LVALUE_REFERENCE);
    else if (!is_true_lvalue(value))
        type = unqualified(parser, type);
    Expr *initial = direct_initialize(parser, type, list_with(parser, value, NULL), value->loc);
    array_push(&parser->scratch, &closure->values, initial);
    if (!is_error(initial))
        array_push(&parser->scratch, &closure->fields,
                   (Field){.member = {.name = name, .type = type, .loc = value->loc}});
    return (Entity){ENTITY_FIELD, .type = type, .member = name, .captured = captured, .record = closure->record};
}

static bool has_captured(Parser *parser, const Closure *closure, const Identifier *name)
{
    return declared_in(parser, closure->record->scope, name).count;
}

static void capture_value(Parser *parser, Closure *closure, Identifier *name, Expr *value, bool by_reference)
{
    if (!is_error(value) && !has_captured(parser, closure, name))
        declare_name(parser, closure->record->scope, name,
                     add_field(parser, closure, name->name, value, by_reference, NULL));
}

/* Static variables are used in place. */
static bool can_be_captured(const Entity *entity)
{
    if (entity->kind == ENTITY_PACK)
        return entity->elements.count && can_be_captured(entity->elements.at[0]);
    if (entity->kind == ENTITY_FIELD)
        return entity->record->is_closure;
    return entity->kind == ENTITY_VALUE && entity->decl->kind == DECL_VARIABLE &&
           entity->decl->storage == STORAGE_AUTOMATIC;
}

static void capture_pack(Parser *parser, Closure *closure, const Token *token, const Entity *pack, bool by_reference)
{
    Entity fields = {.kind = ENTITY_PACK};
    for (uint32_t i = 0; i < pack->elements.count; i++) {
        const Name *name = intern_format(&parser->context->names, "%s.%u", token->identifier->name->text, i);
        Expr *value = use_entity(parser, pack->elements.at[i], token->identifier, token->loc);
        Entity *field = new_entity(parser, add_field(parser, closure, name, value, by_reference, pack->elements.at[i]));
        array_push(&parser->scratch, &fields.elements, field);
    }
    declare_name(parser, closure->record->scope, token->identifier, fields);
}

static void capture_variable(Parser *parser, Closure *closure, const Token *token, const Entity *entity,
                             bool by_reference)
{
    Identifier *name = token->identifier;
    if (has_captured(parser, closure, name))
        return;
    if (entity->kind == ENTITY_PACK) {
        capture_pack(parser, closure, token, entity, by_reference);
        return;
    }
    Expr *value = use_entity(parser, entity, name, token->loc);
    /* A constant that an enclosing lambda has not captured is no object here. */
    if (!is_error(value) && value->is_lvalue)
        declare_name(parser, closure->record->scope, name,
                     add_field(parser, closure, name->name, value, by_reference, entity));
}

static void parse_capture(Parser *parser, Closure *closure)
{
    SourceLoc loc = parser->token.loc;
    bool copies_object = accept_token(parser, TOKEN_STAR), by_reference = accept_token(parser, TOKEN_AMPERSAND);
    if (copies_object || at(parser, KEYWORD_THIS)) {
        expect(parser, KEYWORD_THIS);
        Expr *self = this_pointer(parser, loc);
        capture_value(parser, closure, parser->cxx->this_name, copies_object ? pointee(parser, self) : self, false);
        return;
    }
    Token token = parser->token;
    Identifier *name = expect_identifier(parser);
    accept_token(parser, TOKEN_ELLIPSIS);
    WrittenInitializer written = parse_written_initializer(parser);
    const Entity *entity = name ? look_up_local(parser, name) : NULL;
    if (name && written.style) {
        const CType *any = parser->cxx->auto_type;
        const CType *type = deduce_variable_type(
            parser, by_reference ? reference_to(parser, any, LVALUE_REFERENCE) : any, written, loc);
        capture_value(parser, closure, name, as_result(parser, initial_value(parser, type, written, loc), type),
                      by_reference);
    } else if (entity && can_be_captured(entity)) {
        capture_variable(parser, closure, &token, entity, by_reference);
    } else if (name && !entity) {
        error_at(parser, loc, "there is no local variable '%s' to capture", name->name->text);
    }
}

/* Whether the name may be bound to a reference, or have its address taken, as opposed to being only read. */
static bool may_need_address(const CxxTokens *tokens, TokenIndex at)
{
    return kind_at(tokens, at - 1) == TOKEN_AMPERSAND ||
           (!binary_precedence(kind_at(tokens, at - 1)) &&
            IS_AMONG(kind_at(tokens, at + 1), TOKEN_RIGHT_PAREN, TOKEN_RIGHT_BRACE, TOKEN_COMMA, TOKEN_SEMICOLON,
                     TOKEN_COLON));
}

/* Takes each variable that the body names, even where it is not evaluated. */
static void capture_by_default(Parser *parser, Closure *closure, TokenIndex head, TokenIndex body, bool by_reference)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    Identifier *this_name = parser->cxx->this_name;
    if (look_up_local(parser, this_name))
        capture_value(parser, closure, this_name, this_pointer(parser, parser->token.loc), false);
    for (TokenIndex at = body; at < tokens->partners.at[body]; at++) {
        const Token *token = token_at(tokens, at);
        const Entity *entity = is_unqualified_name(tokens, at) ? look_up_local(parser, token->identifier) : NULL;
        if (!entity || !can_be_captured(entity) || has_captured(parser, closure, token->identifier) ||
            (constant_of(entity) && !may_need_address(tokens, at)) ||
            find_local(tokens, locals_in_scope(tokens, head, at), at).kind)
            continue;
        /* If it cannot be had, a use that needs it will say so. */
        Mark start = mark(parser);
        bool is_reachable =
            entity->kind == ENTITY_PACK || !is_error(use_entity(parser, entity, token->identifier, token->loc));
        take_errors(parser, start);
        if (is_reachable)
            capture_variable(parser, closure, token, entity, by_reference);
    }
}

/* ---- The closure's functions ---- */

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

void define_closure(Parser *parser, Class *closure, TokenIndex lambda, FieldList fields)
{
    closure->is_closure = true;
    closure->opening = FINISHED;
    closure->lambda_at = head_of_lambda(&parser->cxx->tokens, lambda);
    lay_out_class(parser, closure, fields);
    declare_call_operator(parser, closure);
}

Entity *closure_conversion(Parser *parser, Class *closure, const CType *wanted)
{
    NameUse name = {.loc = closure->tag->loc, .identifier = identifier_named(parser, "operator()")};
    name.found = declared_in(parser, closure->scope, name.identifier);
    if (closure->tag->member_count || !name.found.count)
        return NULL;
    Expr *overloads = new_unresolved(parser, (Unresolved){.name = name}, name.loc);
    Callable *call = wanted ? choose_overload_for(parser, overloads, wanted) : choose_overload(parser, overloads, NULL);
    if (!call || (call->deduces_result && (call->progress == UNDER_WAY || !define_callable(parser, call))))
        return NULL;
    if (!call->forwarder) {
        Prototype *prototype = arena_new(&parser->scratch, Prototype);
        *prototype =
            (Prototype){.scope = new_scope(parser, SCOPE_BLOCK, closure->scope), .qualifiers = QUALIFIER_CONST};
        const CType *type = ctype_function(parser->types, ctype_pointer(parser->types, call->type), NULL, 0);
        call->forwarder =
            new_callable(parser, parser->cxx->conversion, type, prototype, closure, WORD_DEVICE, name.loc);
        call->forwarder->target = new_forwarder(parser, call, NULL, call, 0);
    }
    return new_entity(parser, (Entity){ENTITY_FUNCTION, .callable = call->forwarder});
}

/* ---- The expression ---- */

Expr *parse_lambda(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    SourceLoc loc = parser->token.loc;
    Class *record =
        new_class(parser, CTYPE_STRUCT, identifier_named(parser, "(lambda)"), parser->cxx->context.scope, loc);
    Closure closure = {.record = record};
    record->request = parser->cxx->context.request;
    TokenIndex lambda = position(parser), head = head_of_lambda(tokens, lambda), body = body_of_lambda(tokens, head);
    if (!body) {
        syntax_error(parser, loc, "expected the body of the lambda");
        return error_expr(parser, loc);
    }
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
        capture_by_default(parser, &closure, head, body, by_default == TOKEN_AMPERSAND);
    if (closure.fields.count != closure.values.count) {
        seek(parser, after_group(tokens, body));
        return error_expr(parser, loc);
    }
    define_closure(parser, record, lambda, closure.fields);
    seek(parser, after_group(tokens, body));

    Initializer initializer = {.items = arena_zeroed(parser->arena, InitializerItem, closure.values.count)};
    for (uint32_t i = 0; i < closure.values.count; i++) {
        const Member *member = &record->tag->members[i];
        initializer.items[initializer.count++] =
            (InitializerItem){member->offset, member->type, NULL, closure.values.at[i]};
    }
    return value_from(parser, record->tag->type, initializer, loc);
}
