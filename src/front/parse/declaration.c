/* Declarations: what each declarator declares, and how it merges with earlier ones. */
#include "front/declaration.h"

#include "base/bits.h"
#include "front/check.h"
#include "front/tree/constant.h"
#include "ir/type.h"

static void report_conflict(Parser *parser, SourceLoc loc, const char *problem, const Decl *previous)
{
    error_at(parser, loc, "%s '%s'", problem, previous->name->text);
    note_at(parser, previous->loc, "previous %s is here",
            previous->is_implicit  ? "implicit declaration"
            : previous->is_defined ? "definition"
                                   : "declaration");
}

/* The meaning that a name already has in the present scope. */
static Decl *declared_here(const Parser *parser, const Identifier *identifier)
{
    Decl *decl = look_up_innermost(parser, identifier);
    return decl && decl->type->kind != CTYPE_ERROR ? decl : NULL;
}

static void declare_typedef(Parser *parser, const Declarator *declarator)
{
    Identifier *identifier = declarator->identifier;
    const Attributes *attributes = &declarator->attributes;
    const Decl *previous = declared_here(parser, identifier);
    if (declarator->type->is_variably_modified)
        add_barrier(parser, declarator->loc, "a typedef of a variably modified type");
    if (previous && (previous->kind != DECL_TYPEDEF || !ctypes_identical(previous->type, declarator->type)))
        report_conflict(parser, declarator->loc,
                        previous->kind == DECL_TYPEDEF ? "conflicting types for typedef" : "redefinition of", previous);
    Decl *decl = new_decl(parser, DECL_TYPEDEF, identifier->name, declarator->type, declarator->loc);
    CType *type = ctype_copy(parser->types, declarator->type);
    type->alias = decl;
    type->may_alias |= (attributes->flags & CATTR_MAY_ALIAS) != 0;
    if (attributes->alignment)
        type->alignment = attributes->alignment;
    /* Qualifying it further must keep those attributes. */
    if (type->unqualified && (attributes->alignment || type->may_alias)) {
        CType *unqualified = ctype_copy(parser->types, type->unqualified);
        unqualified->alignment = type->alignment;
        unqualified->may_alias = type->may_alias;
        type->unqualified = unqualified;
    }
    if (attributes->flags & CATTR_TRANSPARENT_UNION && type->kind == CTYPE_UNION)
        type->tag->is_transparent_union = true;
    if (type->tag && !type->tag->first_alias)
        type->tag->first_alias = decl->name;
    note_decl_use(parser, decl, declarator->loc, ACTION_DECLARES);
    decl->type = type;
    decl->attributes = attributes->flags & (CATTR_DEPRECATED | CATTR_UNUSED);
    decl->is_mentioned = !parser->scope_depth || !warns(parser, WARNING_UNUSED_LOCAL_TYPEDEF);
    bind_decl(parser, identifier, decl);
}

/* ---- Names with linkage ---- */

static CLinkage linkage_of(const Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const Decl *previous = declarator->identifier->linked;
    if (specifiers->storage == KEYWORD_STATIC || specifiers->is_constexpr)
        return CLINKAGE_INTERNAL;
    bool inherits =
        specifiers->storage == KEYWORD_EXTERN || declarator->type->kind == CTYPE_FUNCTION || parser->scope_depth;
    return inherits && previous ? previous->linkage : CLINKAGE_EXTERNAL;
}

/* An old-style definition may follow a prototype that has its parameters' types before or after promotion. */
static bool matches_old_style(Parser *parser, const CType *prototype, const CType *definition)
{
    if (prototype->parameter_count != definition->parameter_count ||
        !ctypes_compatible_unqualified(prototype->element, definition->element))
        return false;
    for (uint32_t i = 0; i < prototype->parameter_count; i++) {
        if (!ctypes_compatible_unqualified(promoted_argument_type(parser, prototype->parameters[i]),
                                           definition->parameters[i]))
            return false;
    }
    return true;
}

static bool can_merge(Parser *parser, const Decl *previous, const Declarator *declarator, CLinkage linkage,
                      bool is_definition)
{
    const CType *old = previous->type, *type = declarator->type;
    bool is_function = type->kind == CTYPE_FUNCTION,
         is_old_style = is_function && is_definition && !type->has_prototype;
    bool is_replaceable = previous->is_inline && !previous->is_declared_plain && previous->is_declared_extern;
    if (is_function != (previous->kind == DECL_FUNCTION))
        report_conflict(parser, declarator->loc, "a different kind of symbol is already called", previous);
    else if (is_old_style && old->has_prototype ? !matches_old_style(parser, old, type) : !ctypes_compatible(old, type))
        report_conflict(parser, declarator->loc, "conflicting types for", previous);
    else if (is_function && type->has_prototype && !old->has_prototype && old->parameter_count &&
             !matches_old_style(parser, type, old))
        report_conflict(parser, declarator->loc, "conflicting types for", previous);
    else if (linkage != previous->linkage && !is_replaceable && !previous->is_implicit)
        report_conflict(parser, declarator->loc,
                        linkage == CLINKAGE_INTERNAL ? "static declaration follows non-static declaration of"
                                                     : "non-static declaration follows static declaration of",
                        previous);
    else
        return true;
    return false;
}

static Decl *new_linked(Parser *parser, const Declarator *declarator, CLinkage linkage)
{
    Identifier *identifier = declarator->identifier;
    bool is_function = declarator->type->kind == CTYPE_FUNCTION;
    Decl *decl = new_decl(parser, is_function ? DECL_FUNCTION : DECL_VARIABLE, identifier->name, declarator->type,
                          declarator->loc);
    decl->symbol = identifier->name;
    decl->function = NULL;
    decl->is_file_scope = true;
    decl->linkage = linkage;
    if (is_function && linkage == CLINKAGE_EXTERNAL && identifier->library_function)
        add_library_attributes(parser, identifier, decl);
    if (linkage == CLINKAGE_EXTERNAL && parser->pragmas.visibility_stack.count)
        decl->visibility = array_last(&parser->pragmas.visibility_stack);
    identifier->linked = decl;
    array_push(&parser->scratch, &parser->file_decls, decl);
    return decl;
}

/* `is_declared_plain` records a declaration that makes an inline function's definition an external one. */
static void note_inline(Parser *parser, Decl *decl, const Specifiers *specifiers, bool is_definition)
{
    bool is_extern = specifiers->storage == KEYWORD_EXTERN;
    bool has_old_rules =
        decl->attributes & CATTR_GNU_INLINE || parser->options->gnu89_inline || parser->standard < STANDARD_C99;
    decl->is_inline |= specifiers->is_inline;
    if (has_old_rules) {
        if (specifiers->is_inline && is_extern && !decl->is_declared_extern)
            decl->is_declared_plain = false;
        decl->is_declared_extern |= specifiers->is_inline;
        decl->is_declared_plain |= specifiers->is_inline ? !is_extern : is_definition;
    } else if (!parser->scope_depth) {
        decl->is_declared_plain |= is_extern || !specifiers->is_inline;
    }
}

static void note_nonnull_parameters(Parser *parser, Decl *decl, const ParameterList *list)
{
    for (uint32_t i = 0, position = 0; i < list->variable_count && position < 64;
         position += list->variables[i++]->is_parameter) {
        if (list->variables[i]->details && list->variables[i]->type->kind == CTYPE_POINTER)
            change_details(parser, &decl->details)->nonnull_parameters |= (uint64_t)1 << position;
    }
}

void mark_defined(Parser *parser, Decl *decl, SourceLoc loc)
{
    if (!decl->is_defined)
        array_push(parser->arena, &parser->unit->definitions, decl);
    decl->is_defined = true;
    decl->loc = loc;
}

Decl *declare_linked(Parser *parser, const Specifiers *specifiers, const Declarator *declarator, bool is_definition)
{
    Identifier *identifier = declarator->identifier;
    CLinkage linkage = linkage_of(parser, specifiers, declarator);
    const Decl *here = declared_here(parser, identifier);
    Decl *decl = identifier->linked;
    if (here && !here->linkage)
        report_conflict(parser, declarator->loc, "redefinition of", here);
    if (decl && decl->type->kind != CTYPE_ERROR && declarator->type->kind != CTYPE_ERROR &&
        can_merge(parser, decl, declarator, linkage, is_definition)) {
        decl->type = ctype_composite(parser->types, declarator->type, decl->type);
        decl->linkage = linkage;
        decl->is_implicit = false;
        if (decl->kind == DECL_VARIABLE && (decl->storage == STORAGE_THREAD) != specifiers->is_thread_local &&
            !decl->omp)
            report_conflict(parser, declarator->loc, "conflicting thread storage for", decl);
    } else {
        decl = new_linked(parser, declarator, linkage);
        decl->storage = specifiers->is_thread_local && decl->kind == DECL_VARIABLE ? STORAGE_THREAD : STORAGE_STATIC;
    }
    if (look_up_innermost(parser, identifier) != decl)
        bind_decl(parser, identifier, decl);
    note_decl_use(parser, decl, declarator->loc, ACTION_DECLARES);
    if (declarator->asm_label && decl->symbol != decl->name && decl->symbol != declarator->asm_label)
        report_conflict(parser, declarator->loc, "conflicting asm label for", decl);
    if (declarator->asm_label)
        decl->symbol = declarator->asm_label;
    apply_decl_attributes(parser, decl, &declarator->attributes);
    if (decl->kind == DECL_FUNCTION) {
        decl->attributes |= decl->type->is_noreturn ? CATTR_NORETURN : 0;
        note_inline(parser, decl, specifiers, is_definition);
        note_nonnull_parameters(parser, decl, &declarator->parameters);
    }
    if (decl->details && decl->details->alias_target && !decl->is_defined)
        mark_defined(parser, decl, declarator->loc);
    if (decl->linkage == CLINKAGE_INTERNAL &&
        !warns(parser, decl->kind == DECL_FUNCTION ? WARNING_UNUSED_FUNCTION : WARNING_UNUSED_VARIABLE))
        decl->is_mentioned = true;
    return decl;
}

Decl *declare_implicitly(Parser *parser, Identifier *identifier, SourceLoc loc)
{
    const char *name = identifier->name->text;
    if (parser->standard >= STANDARD_C99 && warns(parser, WARNING_IMPLICIT_FUNCTION_DECLARATION))
        warn_at(parser, WARNING_IMPLICIT_FUNCTION_DECLARATION, loc, "call to undeclared function '%s'%s", name,
                suggest_function(parser, identifier));
    Decl *decl = identifier->linked;
    if (!decl || decl->kind != DECL_FUNCTION) {
        const Decl *known = parser->options->is_freestanding ? NULL : new_library_function(parser, name, loc);
        CType *type = ctype_function(parser->types, basic_type(parser, CTYPE_INT), NULL, 0);
        type->has_prototype = false;
        decl =
            new_linked(parser, &(Declarator){.identifier = identifier, .loc = loc, .type = known ? known->type : type},
                       CLINKAGE_EXTERNAL);
        decl->is_implicit = true;
        /* The program may go on to give that name a type of its own. */
        if (known)
            identifier->linked = NULL;
    }
    bind_decl(parser, identifier, decl);
    return decl;
}

/* ---- Variables ---- */

static void note_declaration(Parser *parser, Decl *decl, const Declarator *declarator)
{
    if (parser->omp)
        omp_note_declaration(parser, decl, &declarator->parameters);
}

static void declare_function(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    note_declaration(parser, declare_linked(parser, specifiers, declarator, false), declarator);
    if (at(parser, TOKEN_ASSIGN))
        syntax_error(parser, parser->token.loc, "only variables can be initialized");
}

static void check_constexpr(Parser *parser, const Decl *decl)
{
    if (!decl->initializer)
        error_at(parser, decl->loc, "constexpr variable '%s' needs an initializer", decl->name->text);
}

static void initialize(Parser *parser, Decl *decl, Expr *inferred_from)
{
    if (inferred_from)
        set_whole_initializer(parser, decl, inferred_from);
    else
        parse_initializer(parser, decl);
    decl->is_in_own_initializer = decl->read_count > 0;
    if (decl->attributes & CATTR_LOADER_UNINITIALIZED)
        error_at(parser, decl->loc, "a variable with 'loader_uninitialized' cannot have an initializer");
}

static void declare_global(Parser *parser, const Specifiers *specifiers, const Declarator *declarator,
                           Expr *inferred_from)
{
    if (specifiers->storage == KEYWORD_REGISTER || (specifiers->storage == KEYWORD_AUTO && !inferred_from))
        error_at(parser, declarator->loc,
                 declarator->asm_label ? "global register variables are not supported"
                                       : "invalid storage class for a variable at file scope");
    if (declarator->type->is_variably_modified)
        error_at(parser, declarator->loc, "a variable with linkage cannot have a variably modified type");
    Decl *decl = declare_linked(parser, specifiers, declarator, false);
    decl->is_constexpr = specifiers->is_constexpr;
    note_declaration(parser, decl, declarator);
    if (inferred_from || accept_token(parser, TOKEN_ASSIGN)) {
        if (parser->scope_depth)
            error_at(parser, declarator->loc, "an 'extern' variable in a block cannot have an initializer");
        else if (decl->initializer)
            report_conflict(parser, declarator->loc, "redefinition of", decl);
        else if (specifiers->storage == KEYWORD_EXTERN && !(decl->type->qualifiers & QUALIFIER_CONST))
            warn_at(parser, WARNING_EXTERN_INITIALIZER, declarator->loc, "'extern' variable has an initializer");
        mark_defined(parser, decl, declarator->loc);
        decl->is_tentative = false;
        initialize(parser, decl, inferred_from);
    } else if (specifiers->storage != KEYWORD_EXTERN && !decl->is_defined) {
        mark_defined(parser, decl, declarator->loc);
        decl->is_tentative = true;
    }
    if (!decl->initializer)
        decl->size = decl->type->size;
    decl->alignment = max_u32(decl->alignment, decl->type->alignment);
    if (decl->is_constexpr)
        check_constexpr(parser, decl);
}

static void guard_variable(Parser *parser, Decl *decl)
{
    Decl *function = decl->details ? decl->details->cleanup_function : NULL;
    if (function) {
        Expr *address = make_address(parser, make_reference(parser, decl, decl->loc), decl->loc);
        decl->cleanup = make_call(parser, make_reference(parser, function, decl->loc), &address, 1, decl->loc);
    }
    if (function || decl->type->is_variably_modified)
        add_barrier(parser, decl->loc,
                    function ? "a variable with a cleanup function" : "a variable of a variably modified type");
    if (function || decl->type->has_variable_size) {
        decl->outer_guarded = parser->function.guarded;
        parser->function.guarded = decl;
    }
}

static Decl *new_local(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    Identifier *identifier = declarator->identifier;
    const Decl *previous = declared_here(parser, identifier), *outer = look_up(identifier);
    if (previous && declarator->type->kind != CTYPE_ERROR)
        report_conflict(parser, declarator->loc, "redefinition of", previous);
    else if (!previous && outer && outer->kind == DECL_VARIABLE && warns(parser, WARNING_SHADOW)) {
        warn_at(parser, WARNING_SHADOW, declarator->loc, "declaration shadows a %s variable",
                outer->is_file_scope ? "global" : "local");
        note_at(parser, outer->loc, "previous declaration is here");
    }
    bool is_static =
        specifiers->storage == KEYWORD_STATIC || (specifiers->is_constexpr && !ctype_is_real(declarator->type));
    if (specifiers->is_thread_local && !is_static)
        error_at(parser, declarator->loc, "a thread-local variable in a block must be 'static' or 'extern'");
    Storage storage = !is_static ? STORAGE_AUTOMATIC : specifiers->is_thread_local ? STORAGE_THREAD : STORAGE_STATIC;
    Decl *decl = new_variable(parser, identifier->name, declarator->type, storage, declarator->loc);
    decl->is_register = specifiers->storage == KEYWORD_REGISTER;
    decl->is_constexpr = specifiers->is_constexpr;
    decl->is_mentioned = !warns(parser, WARNING_UNUSED_VARIABLE);
    apply_decl_attributes(parser, decl, &declarator->attributes);
    if (declarator->asm_label && decl->is_register)
        change_details(parser, &decl->details)->register_name = declarator->asm_label;
    else if (is_static)
        decl->symbol = declarator->asm_label;
    if (is_static)
        array_push(parser->arena, &parser->function.body->static_locals, decl);
    note_decl_use(parser, decl, declarator->loc, ACTION_DECLARES);
    bind_decl(parser, identifier, decl);
    return decl;
}

static void declare_local(Parser *parser, const Specifiers *specifiers, const Declarator *declarator,
                          Expr *inferred_from, StmtList *statements)
{
    Decl *decl = new_local(parser, specifiers, declarator);
    note_declaration(parser, decl, declarator);
    if (decl->storage != STORAGE_AUTOMATIC && decl->type->has_variable_size)
        error_at(parser, decl->loc, "a variable-length array cannot have static storage");
    if (decl->storage == STORAGE_AUTOMATIC && decl->type->address_space && decl->type->address_space != SPACE_PRIVATE)
        error_at(parser, decl->loc, "an automatic variable cannot be in an address space");
    if (inferred_from || accept_token(parser, TOKEN_ASSIGN))
        initialize(parser, decl, inferred_from);
    else if (!require_complete(parser, decl->type, decl->loc, "variable"))
        decl->type = basic_type(parser, CTYPE_ERROR);
    if (decl->is_constexpr)
        check_constexpr(parser, decl);
    if (decl->storage == STORAGE_AUTOMATIC)
        guard_variable(parser, decl);
    Stmt *stmt = new_stmt(parser, STMT_DECLARATION, decl->loc);
    stmt->decl = decl;
    append_stmt(statements, stmt);
}

/* ---- Declarations ---- */

void append_pending_lengths(Parser *parser, uint32_t mark, StmtList *statements)
{
    for (uint32_t i = mark; i < parser->pending_lengths.count && statements; i++) {
        Expr *length = parser->pending_lengths.at[i];
        bool is_variable = length->kind == EXPR_COMPOUND_LITERAL;
        Stmt *stmt = new_stmt(parser, is_variable ? STMT_DECLARATION : STMT_EXPRESSION, length->loc);
        if (is_variable)
            stmt->decl = length->decl;
        else
            stmt->expr = length;
        append_stmt(statements, stmt);
    }
    parser->pending_lengths.count = mark;
}

/* `auto x = value`. Returns the value. */
static Expr *parse_inferred(Parser *parser, const Specifiers *specifiers, Declarator *declarator)
{
    Specifiers placeholder = *specifiers;
    placeholder.type = basic_type(parser, CTYPE_INT);
    parse_declarator(parser, &placeholder, NAME_REQUIRED, declarator);
    if (declarator->type != placeholder.type || specifiers->storage == KEYWORD_TYPEDEF ||
        !accept_token(parser, TOKEN_ASSIGN))
        syntax_error(parser, declarator->loc, "a type can be inferred only for a plain variable with an initializer");
    Expr *value = make_rvalue(parser, parse_assignment(parser));
    if (!require_complete(parser, value->type, declarator->loc, "variable"))
        value = error_expr(parser, value->loc);
    declarator->type = ctype_qualified(parser->types, value->type, specifiers->qualifiers);
    return value;
}

static bool starts_function_body(Parser *parser, const Declarator *declarator)
{
    if (!declarator->has_parameters)
        return false;
    return at(parser, TOKEN_LEFT_BRACE) || (declarator->parameters.is_identifier_list && starts_declaration(parser));
}

static void declare(Parser *parser, const Specifiers *specifiers, Declarator *declarator, Expr *inferred_from,
                    StmtList *statements)
{
    if (specifiers->is_constexpr)
        declarator->type = ctype_qualified(parser->types, declarator->type, QUALIFIER_CONST);
    check_declarator(parser, specifiers, declarator);
    if (specifiers->storage == KEYWORD_TYPEDEF)
        declare_typedef(parser, declarator);
    else if (declarator->type->kind == CTYPE_FUNCTION)
        declare_function(parser, specifiers, declarator);
    else if (!statements || specifiers->storage == KEYWORD_EXTERN)
        declare_global(parser, specifiers, declarator, inferred_from);
    else
        declare_local(parser, specifiers, declarator, inferred_from, statements);
}

void parse_static_assert(Parser *parser)
{
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    SourceLoc loc = parser->token.loc;
    Expr *condition = make_condition(parser, parse_conditional(parser));
    bool value, is_valid = evaluate_condition(condition, &value);
    if (!is_valid && !is_error(condition))
        error_at(parser, loc, "the condition of the static assertion is not a constant expression");
    note_later_feature(parser, STANDARD_C11, loc, "a static assertion");
    if (!at(parser, TOKEN_COMMA))
        note_later_feature(parser, STANDARD_C23, parser->token.loc, "a static assertion with no message");
    const char *message = accept_token(parser, TOKEN_COMMA) ? parse_string_text(parser) : "";
    if (is_valid && !value)
        error_at(parser, loc, "static assertion failed%s%s", *message ? ": " : "", message);
    expect(parser, TOKEN_RIGHT_PAREN);
    expect_semicolon(parser, "static assertion");
}

void parse_declaration(Parser *parser, Attributes leading, StmtList *statements)
{
    if (parser->cxx) {
        cxx_parse_declaration(parser, leading, statements);
        return;
    }
    if (at(parser, KEYWORD_STATIC_ASSERT)) {
        parse_static_assert(parser);
        return;
    }
    uint32_t mark = parser->pending_lengths.count;
    Specifiers specifiers = {.attributes = leading};
    parse_specifiers(parser, &specifiers, IN_DECLARATION);
    if (at(parser, TOKEN_SEMICOLON) || specifiers.lacks_semicolon) {
        if (specifiers.type && !specifiers.type->tag && !specifiers.is_implicit_int)
            warn_at(parser, WARNING_MISSING_DECLARATIONS, specifiers.loc, "declaration does not declare anything");
        append_pending_lengths(parser, mark, statements);
        expect_semicolon(parser, "declaration");
        return;
    }
    for (bool is_first = true; is_first || accept_token(parser, TOKEN_COMMA); is_first = false) {
        Declarator declarator;
        Expr *inferred_from = specifiers.type ? NULL : parse_inferred(parser, &specifiers, &declarator);
        if (specifiers.type)
            parse_declarator(parser, &specifiers, NAME_REQUIRED, &declarator);
        append_pending_lengths(parser, mark, statements);
        if (!declarator.identifier || parser->is_stalled)
            return;
        if (specifiers.is_implicit_int && is_first && parser->standard >= STANDARD_C99)
            warn_at(parser, WARNING_IMPLICIT_INT, declarator.loc, "type specifier missing, defaults to 'int'");
        if (is_first && specifiers.storage != KEYWORD_TYPEDEF && starts_function_body(parser, &declarator)) {
            if (statements)
                syntax_error(parser, parser->token.loc,
                             "a function cannot be defined inside another; is a '}' missing?");
            else
                parse_function_definition(parser, &specifiers, &declarator);
            return;
        }
        declare(parser, &specifiers, &declarator, inferred_from, statements);
    }
    expect_semicolon(parser, "declaration");
}

void parse_external_declaration(Parser *parser)
{
    while (accept_token(parser, KEYWORD_EXTENSION))
        parser->extension_depth++;
    switch (parser->token.kind) {
    case TOKEN_SEMICOLON:
        note_extension(parser, WARNING_EXTRA_SEMI, parser->token.loc, "an extra ';'");
        advance(parser);
        break;
    case TOKEN_RIGHT_BRACE:
        error_at(parser, parser->token.loc, "extraneous closing brace ('}')");
        advance(parser);
        break;
    case TOKEN_PRAGMA_OMP: omp_parse_declarative(parser); break;
    case TOKEN_PRAGMA_LOOP:
        error_at(parser, parser->token.loc, "expected a loop after this pragma");
        skip_pragma(parser);
        break;
    case KEYWORD_ASM: parse_file_asm(parser); break;
    default: parse_declaration(parser, (Attributes){0}, NULL); break;
    }
    parser->extension_depth = 0;
    recover(parser);
}

/* ---- The end of the unit ---- */

static void finish_tentative(Parser *parser, Decl *decl)
{
    if (decl->type->kind == CTYPE_ARRAY && !decl->type->is_complete) {
        warn_at(parser, WARNING_TENTATIVE_DEFINITION_ARRAY, decl->loc,
                "tentative array definition assumed to have one element");
        decl->type = ctype_array(parser->types, decl->type->element, 1);
    }
    require_complete(parser, decl->type, decl->loc, "variable");
}

static void keep_alias_target(Parser *parser, const Decl *alias)
{
    Decl *target = identifier_of(parser, alias->details->alias_target)->linked;
    if (target)
        target->is_referenced = target->is_mentioned = true;
}

void finish_declarations(Parser *parser)
{
    apply_weak_pragmas(parser);
    for (uint32_t i = 0; i < parser->file_decls.count; i++) {
        Decl *decl = parser->file_decls.at[i];
        if (decl->is_tentative)
            finish_tentative(parser, decl);
        if (decl->kind == DECL_VARIABLE) {
            decl->size = max_u64(decl->size, decl->type->size);
            decl->alignment = max_u32(decl->alignment, decl->type->alignment);
        }
        if (decl->details && decl->details->alias_target)
            keep_alias_target(parser, decl);
        decl->is_inline_only =
            decl->is_inline && decl->is_defined && !decl->is_declared_plain && decl->linkage == CLINKAGE_EXTERNAL;
        if (decl->linkage == CLINKAGE_INTERNAL && decl->is_referenced && !decl->is_defined) {
            warn_at(parser, WARNING_UNDEFINED_INTERNAL, decl->loc, "'%s' has internal linkage but is not defined",
                    decl->name->text);
            decl->linkage = CLINKAGE_EXTERNAL;
        }
    }
    for (uint32_t i = 0; i < parser->file_decls.count; i++) {
        if (parser->file_decls.at[i]->linkage == CLINKAGE_INTERNAL)
            warn_if_unused(parser, parser->file_decls.at[i]);
    }
}
