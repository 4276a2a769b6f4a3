/* Declarations in a block, and the initializers of all variables. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"
#include "ir/type.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

/* ---- Initializers ---- */

WrittenInitializer parse_written_initializer(Parser *parser)
{
    if (accept_token(parser, TOKEN_LEFT_PAREN))
        return (WrittenInitializer){INITIALIZER_DIRECT, parse_expression_list(parser, TOKEN_RIGHT_PAREN)};
    bool is_copy = accept_token(parser, TOKEN_ASSIGN);
    if (!is_copy && !at(parser, TOKEN_LEFT_BRACE))
        return (WrittenInitializer){0};
    return (WrittenInitializer){is_copy ? INITIALIZER_COPY : INITIALIZER_DIRECT,
                                list_with(parser, parse_initializer_clause(parser), NULL)};
}

Expr *initial_value(Parser *parser, const CType *type, WrittenInitializer written, SourceLoc loc)
{
    if (written.style == INITIALIZER_NONE)
        return default_initialize(parser, type, loc);
    if (written.style == INITIALIZER_COPY)
        return copy_initialize(parser, type, written.arguments.at[0]);
    return direct_initialize(parser, type, written.arguments, loc);
}

const CType *deduce_variable_type(Parser *parser, const CType *type, WrittenInitializer written, SourceLoc loc)
{
    if (is_undeduced(type))
        return deduce_class(parser, type, written.arguments, loc);
    if (!has_auto(type))
        return type;
    Expr *value = written.arguments.count == 1 ? written.arguments.at[0] : NULL;
    if (value && list_of(value) && written.style == INITIALIZER_DIRECT)
        value = list_of(value)->items.count == 1 ? list_of(value)->items.at[0] : NULL;
    if (value)
        return deduce_auto(parser, type, value);
    error_at(parser, loc, "a variable of type 'auto' needs one value to take its type from");
    return basic_type(parser, CTYPE_ERROR);
}

void initialize_static(Parser *parser, Decl *variable, Expr *value)
{
    if (is_error(value))
        return;
    Expr *literal = fold_constant(parser, value);
    variable->initializer = initializer_of(parser, literal ? literal : value);
    Mark start = mark(parser);
    variable->data = evaluate_object(parser, variable);
    if (variable->data)
        return;
    variable->initializer = NULL;
    if (!has_failed_since(parser, start))
        error_at(parser, variable->loc, "the initializer of '%s' is not a constant, as device code needs",
                 variable->name->text);
}

Decl *new_static_constant(Parser *parser, Expr *value)
{
    Decl *constant = new_decl(parser, DECL_VARIABLE, NULL, qualified(parser, value->type, QUALIFIER_CONST), value->loc);
    constant->name = constant->symbol = intern_format(&parser->context->names, "constant.%u", constant->index);
    constant->function = NULL;
    constant->linkage = CLINKAGE_INTERNAL;
    constant->size = value->type->size;
    constant->initializer = initializer_of(parser, value);
    constant->data = evaluate_object(parser, constant);
    if (!constant->data)
        return NULL;
    mark_defined(parser, constant, value->loc);
    return constant;
}

/* All `extern __shared__` arrays start at one address. */
void make_dynamic_shared(Parser *parser, Decl *variable)
{
    variable->symbol = intern_string(&parser->context->names, "__heddle_dynamic_shared");
    variable->linkage = CLINKAGE_EXTERNAL;
    variable->is_defined = false;
    variable->alignment = max_u32(variable->alignment, DYNAMIC_SHARED_ALIGNMENT);
}

/* ---- Variables ---- */

void append_expression(Parser *parser, StmtList *statements, Expr *expr)
{
    if (!expr)
        return;
    Stmt *stmt = new_stmt(parser, STMT_EXPRESSION, expr->loc);
    stmt->expr = cxx_finish_expression(parser, expr, USED_FOR_EFFECT);
    append_stmt(statements, stmt);
}

void add_cleanup(Parser *parser, Decl *variable, Expr *cleanup)
{
    variable->cleanup = cleanup;
    variable->outer_guarded = parser->function.guarded;
    parser->function.guarded = variable;
}

void append_declaration(Parser *parser, StmtList *statements, Decl *variable)
{
    Stmt *stmt = new_stmt(parser, STMT_DECLARATION, variable->loc);
    stmt->decl = variable;
    append_stmt(statements, stmt);
}

static void define_automatic(Parser *parser, Decl *variable, Expr *value, StmtList *statements)
{
    if (value && !is_error(value)) {
        extend_temporaries(parser, variable->type, value, statements);
        Expr *literal = cv_of(variable->type) == QUALIFIER_CONST ? fold_constant(parser, value) : NULL;
        if (!literal && variable->is_constexpr)
            error_at(parser, variable->loc, "the initializer of '%s' is not a constant expression",
                     variable->name->text);
        variable->initializer = initializer_of(parser, end_full_expression(parser, literal ? literal : value));
    }
    variable->is_constexpr = false;
    append_declaration(parser, statements, variable);
    if (!needs_destruction(variable->type))
        return;
    add_cleanup(parser, variable, destroy(parser, make_reference(parser, variable, variable->loc)));
    add_barrier(parser, variable->loc, "a variable with a destructor");
}

Decl *declare_hidden(Parser *parser, const CType *type, Expr *value, StmtList *statements)
{
    Decl *variable = new_variable(parser, NULL, type, STORAGE_AUTOMATIC, value->loc);
    define_automatic(parser, variable, copy_initialize(parser, type, value), statements);
    return variable;
}

Decl *declare_deduced(Parser *parser, const CType *pattern, Expr *value, StmtList *statements)
{
    return declare_hidden(parser, deduce_auto(parser, pattern, value), value, statements);
}

/* A constant table is made once, if it can be. Returns whether it is now static. */
static bool make_constant_table(Parser *parser, Decl *variable, Expr *value)
{
    variable->initializer = initializer_of(parser, value);
    variable->data = evaluate_object(parser, variable);
    if (!variable->data)
        return false;
    variable->storage = STORAGE_STATIC;
    variable->index = parser->unit->decl_count++;
    return true;
}

/* Each file has its own copy of an inline function, but they all have one of its variables. */
static void share_among_files(Parser *parser, Decl *variable)
{
    const Callable *function = parser->cxx->context.callable;
    if (!function || function->decl->linkage == CLINKAGE_EXTERNAL ||
        (function->words & WORD_STATIC && !function->owner))
        return;
    variable->symbol =
        mangle_static_local(parser, function, variable->name, parser->function.body->static_locals.count);
    if (!variable->symbol)
        return;
    variable->linkage = CLINKAGE_EXTERNAL;
    variable->attributes |= CATTR_WEAK;
}

static void define_static_local(Parser *parser, Decl *variable, uint32_t words, Expr *value, StmtList *statements)
{
    if (words & WORD_SHARED)
        variable->type = ctype_in_address_space(parser->types, variable->type, SPACE_SHARED);
    if (words & WORD_SHARED && words & WORD_EXTERN) {
        make_dynamic_shared(parser, variable);
        return;
    }
    if (value)
        initialize_static(parser, variable, value);
    if (parser->options->is_relocatable && !(words & WORD_SHARED) && cv_of(variable->type) != QUALIFIER_CONST)
        share_among_files(parser, variable);
    array_push(parser->arena, &parser->function.body->static_locals, variable);
    append_declaration(parser, statements, variable);
}

/* The name is in scope in its own initializer. */
static Entity *declare_local_name(Parser *parser, const Specifiers *specifiers, const CxxDeclarator *declarator)
{
    uint32_t words = specifiers->cxx_words;
    Identifier *name = declarator->name.identifier;
    NameScope *scope = parser->cxx->context.scope;
    const CType *type =
        words & WORD_CONSTEXPR ? qualified(parser, declarator->type, QUALIFIER_CONST) : declarator->type;
    if (words & WORD_EXTERN && !(words & WORD_SHARED))
        error_at(parser, declarator->loc, "an 'extern' variable in device code must be '__shared__'");
    EntityList earlier = declared_in(parser, scope, name);
    if (earlier.count && earlier.at[0]->kind == ENTITY_VALUE) {
        error_at(parser, declarator->loc, "redefinition of '%s'", name->name->text);
        note_at(parser, earlier.at[0]->decl->loc, "previous definition is here");
    }
    Storage storage = words & (WORD_STATIC | WORD_SHARED) ? STORAGE_STATIC : STORAGE_AUTOMATIC;
    Decl *variable = new_variable(parser, name->name, type, storage, declarator->loc);
    return declare_name(parser, scope, name,
                        (Entity){ENTITY_VALUE, position(parser) - 1, .type = type, .decl = variable});
}

static void define_local(Parser *parser, Entity *entity, uint32_t words, const CxxDeclarator *declarator,
                         WrittenInitializer written, StmtList *statements)
{
    const CType *type = deduce_variable_type(parser, entity->type, written, declarator->loc);
    if (words & WORD_SHARED && written.style)
        error_at(parser, declarator->loc, "a '__shared__' variable cannot have an initializer");
    Expr *value = words & WORD_SHARED ? NULL : initial_value(parser, type, written, declarator->loc);
    if (value && !type->is_complete && !is_error(value))
        type = qualified(parser, value->type, cv_of(type));
    if (!(words & WORD_EXTERN) && !require_complete(parser, type, declarator->loc, "variable"))
        type = basic_type(parser, CTYPE_ERROR);

    Decl *variable = entity->decl;
    entity->type = type;
    variable->type = has_mutable_part(type) ? unqualified(parser, type) : type;
    variable->size = type->size;
    variable->alignment = max_u32(variable->alignment, type->alignment);
    variable->is_constexpr =
        words & WORD_CONSTEXPR && ctype_is_arithmetic(type) && variable->storage == STORAGE_AUTOMATIC;
    apply_decl_attributes(parser, variable, &declarator->attributes);
    bool may_be_table = words & WORD_CONSTEXPR && !ctype_is_arithmetic(type) && !has_mutable_part(type) &&
                        !variable->is_mentioned && value && !is_error(value);
    if (variable->storage == STORAGE_STATIC)
        define_static_local(parser, variable, words, value, statements);
    else if (may_be_table && make_constant_table(parser, variable, value))
        define_static_local(parser, variable, words, NULL, statements);
    else
        define_automatic(parser, variable, value, statements);
}

Entity *declare_local_variable(Parser *parser, const Specifiers *specifiers, const CxxDeclarator *declarator,
                               WrittenInitializer written, StmtList *statements)
{
    Entity *entity = declare_local_name(parser, specifiers, declarator);
    define_local(parser, entity, specifiers->cxx_words, declarator, written, statements);
    return entity;
}

/* ---- Declarations ---- */

/* It is a function of the namespace, and hides the others of its name. */
static void declare_local_function(Parser *parser, uint32_t words, const CxxDeclarator *declarator)
{
    Identifier *name = declarator->name.identifier;
    NameScope *scope = parser->cxx->context.scope;
    for (uint32_t i = 0; i < declarator->prototype->parameters.count; i++) {
        if (declarator->prototype->parameters.at[i].default_at)
            error_at(parser, declarator->loc, "a default argument in a block is not supported in device code");
    }
    EntityList outer = look_up_everywhere(parser, enclosing_namespace(scope), name);
    Callable *callable = NULL;
    for (uint32_t i = 0; i < outer.count; i++) {
        Callable *known = outer.at[i]->kind == ENTITY_FUNCTION ? outer.at[i]->callable : NULL;
        if (known && same_parameters(known->type, declarator->type) && (!callable || !known->is_host_only))
            callable = known;
    }
    if (!callable)
        callable = new_callable(parser, name, declarator->type, declarator->prototype, NULL, words, declarator->loc);
    declare_name(parser, scope, name, (Entity){ENTITY_FUNCTION, position(parser) - 1, .callable = callable});
}

static void parse_local_declarator(Parser *parser, const Specifiers *specifiers, StmtList *statements)
{
    bool is_typedef = specifiers->storage == KEYWORD_TYPEDEF;
    CxxDeclarator declarator = parse_cxx_declarator(parser, specifiers, is_typedef ? DECLARES_MEMBER : DECLARES_LOCAL);
    TokenIndex names = at(parser, TOKEN_LEFT_BRACKET) && !is_typedef ? position(parser) : 0;
    if (names)
        skip_group(parser);
    if (!names && !declarator.name.identifier)
        syntax_error(parser, declarator.loc, "expected a name");
    if (parser->is_stalled)
        return;
    if (is_typedef) {
        declare_alias(parser, parser->cxx->context.scope, declarator.name.identifier, declarator.type,
                      &declarator.attributes);
        return;
    }
    if (names) {
        declare_bindings(parser, &declarator, names, parse_written_initializer(parser), statements);
        return;
    }
    if (declarator.prototype) {
        declare_local_function(parser, specifiers->cxx_words, &declarator);
        return;
    }
    Entity *entity = declare_local_name(parser, specifiers, &declarator);
    define_local(parser, entity, specifiers->cxx_words, &declarator, parse_written_initializer(parser), statements);
}

void cxx_parse_static_assert(Parser *parser)
{
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    SourceLoc loc = parser->token.loc;
    Expr *condition = to_bool(parser, parse_constant_expression(parser));
    const Expr *value = is_error(condition) ? NULL : fold_constant(parser, condition);
    const char *message = accept_token(parser, TOKEN_COMMA) ? parse_string_text(parser) : "";
    if (!value && !is_error(condition))
        error_at(parser, loc, "the condition of the static assertion is not a constant expression");
    else if (value && !value->integer)
        error_at(parser, loc, "static assertion failed%s%s", *message ? ": " : "", message);
    expect(parser, TOKEN_RIGHT_PAREN);
    expect_semicolon(parser, "static assertion");
}

void cxx_parse_declaration(Parser *parser, Attributes leading, StmtList *statements)
{
    if (at(parser, KEYWORD_STATIC_ASSERT)) {
        cxx_parse_static_assert(parser);
        return;
    }
    if (at(parser, KEYWORD_USING) || at(parser, KEYWORD_NAMESPACE)) {
        parse_using(parser, parser->cxx->context.scope);
        return;
    }
    Specifiers specifiers = parse_cxx_specifiers(parser, NULL);
    specifiers.attributes.alignment = max_u32(specifiers.attributes.alignment, leading.alignment);
    if (specifiers.is_implicit_int)
        syntax_error(parser, parser->token.loc, "expected a type");
    if (at(parser, TOKEN_SEMICOLON) && class_of(specifiers.type) && !specifiers.type->tag->name)
        declare_anonymous_union(parser, &specifiers, statements);
    for (bool more = !at(parser, TOKEN_SEMICOLON); more; more = accept_token(parser, TOKEN_COMMA))
        parse_local_declarator(parser, &specifiers, statements);
    expect_semicolon(parser, "declaration");
}

/* After a type: `T(x).f()` and `T{}` are expressions. `T (*p)[3]` and `T(x);` are not. */
static bool continues_declaration(Parser *parser)
{
    if (!at(parser, TOKEN_LEFT_PAREN))
        return !at(parser, TOKEN_LEFT_BRACE);
    TokenKind after = kind_at(&parser->cxx->tokens, after_group(&parser->cxx->tokens, position(parser)));
    if (kind_ahead(parser, 1) == TOKEN_IDENTIFIER && kind_ahead(parser, 2) == TOKEN_RIGHT_PAREN)
        return IS_AMONG(after, TOKEN_SEMICOLON, TOKEN_ASSIGN);
    return opens_declarator(&parser->cxx->tokens, position(parser)) &&
           IS_AMONG(after, TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACKET, TOKEN_ASSIGN);
}

bool cxx_starts_declaration(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    /* `void(x);` only drops a value. */
    if (kind == KEYWORD_VOID && kind_ahead(parser, 1) == TOKEN_LEFT_PAREN &&
        kind_ahead(parser, 2) == TOKEN_IDENTIFIER && kind_ahead(parser, 3) == TOKEN_RIGHT_PAREN)
        return false;
    bool is_basic = IS_AMONG(kind, KEYWORDS_BASIC_TYPE, KEYWORD_UNSIGNED, KEYWORD_LONG, KEYWORD_SHORT);
    if (!at_name(parser) && !is_basic)
        return IS_AMONG(kind, KEYWORDS_STARTING_DECLARATION, KEYWORD_TYPENAME, KEYWORD_USING, KEYWORD_NAMESPACE,
                        KEYWORD_CUDA_SPECIFIER);
    if (kind == TOKEN_IDENTIFIER && !IS_AMONG(kind_ahead(parser, 1), TOKEN_LESS, TOKEN_SCOPE, TOKEN_STAR,
                                              TOKEN_AMPERSAND, TOKEN_AND, TOKEN_LEFT_PAREN))
        return token_is_word(peek(parser));
    Mark start = mark(parser);
    bool is_type = is_basic;
    if (is_basic)
        advance(parser);
    else
        is_type = parse_cxx_name(parser, NAME_IN_USE, NULL).is_type;
    bool is_declaration = is_type ? continues_declaration(parser) : at(parser, TOKEN_IDENTIFIER);
    rewind_to(parser, start);
    return is_declaration;
}
