/* The grammar of expressions. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/literal.h"
#include "front/tree/constant.h"

#include <string.h>

static Expr *parse_unary(Parser *parser);

static uint32_t element_size(Parser *parser, CTypeKind kind)
{
    return (uint32_t)basic_type(parser, kind)->size;
}

/* ---- Primary expressions ---- */

static Expr *parse_number(Parser *parser)
{
    Token token = parser->token;
    Number number = token.kind == TOKEN_NUMBER
                        ? read_number(parser->diagnostics, &token)
                        : read_character(parser->diagnostics, &token, parser->options->char_is_unsigned);
    advance(parser);
    Bytes spelling = token_spelling(&token);
    if (spelling.size > 2 && spelling.at[0] == '0' && (spelling.at[1] | 0x20) == 'b')
        note_later_feature(parser, STANDARD_C23, token.loc, "a binary constant");
    const CType *type = basic_type(parser, number.kind);
    if (number.kind == CTYPE_ERROR)
        return error_expr(parser, token.loc);
    Expr *value = ctype_is_integer(type) ? make_integer(parser, number.integer, type, token.loc)
                                         : make_float(parser, number.real, type, token.loc);
    if (!number.is_imaginary)
        return value;
    note_extension(parser, WARNING_C2Y_EXTENSIONS, token.loc, "an imaginary constant");
    Expr *parts[] = {ctype_is_integer(type) ? make_integer(parser, 0, type, token.loc)
                                            : make_float(parser, 0, type, token.loc),
                     value};
    return new_builtin(parser, BUILTIN_COMPLEX, parser->types->complex[number.kind], parts, 2, token.loc);
}

static Expr *parse_string_literal(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    TokenArray *pieces = &parser->string_pieces;
    CTypeKind kind = CTYPE_CHAR;
    size_t size = 1;
    for (pieces->count = 0; at(parser, TOKEN_STRING); advance(parser)) {
        CTypeKind own = literal_element_kind(&parser->token);
        if (own != CTYPE_CHAR && kind != CTYPE_CHAR && own != kind)
            error_at(parser, parser->token.loc, "string literals with different prefixes cannot be joined");
        kind = own == CTYPE_CHAR ? kind : own;
        size += token_spelling(&parser->token).size;
        array_push(&parser->scratch, pieces, parser->token);
    }
    if (kind == CTYPE_UCHAR && parser->standard < STANDARD_C23)
        kind = CTYPE_CHAR;
    Buffer bytes = {.capacity = size * element_size(parser, kind), .arena = parser->arena};
    bytes.at = arena_allocate(parser->arena, bytes.capacity);
    for (uint32_t i = 0; i < pieces->count; i++)
        read_string(parser->diagnostics, &pieces->at[i], element_size(parser, kind), &bytes);
    buffer_fill(&bytes, 0, element_size(parser, kind));
    return make_string(parser, buffer_bytes(&bytes), basic_type(parser, kind), loc);
}

const char *parse_string_text(Parser *parser)
{
    if (at(parser, TOKEN_STRING) && element_size(parser, literal_element_kind(&parser->token)) == 1)
        return (const char *)parse_string_literal(parser)->string->bytes.at;
    syntax_error(parser, parser->token.loc, "expected a string literal");
    return "";
}

static Expr *parse_function_name(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    FunctionState *function = &parser->function;
    advance(parser);
    if (!function->name_literal) {
        const char *name = function->decl && function->decl->name ? function->decl->name->text : "";
        const CType *element = ctype_qualified(parser->types, basic_type(parser, CTYPE_CHAR), QUALIFIER_CONST);
        function->name_literal = make_string(parser, (Bytes){(const uint8_t *)name, strlen(name) + 1}, element, loc);
    }
    Expr *expr = arena_copy(parser->arena, function->name_literal, sizeof(Expr));
    expr->loc = loc;
    return expr;
}

static Expr *parse_undeclared(Parser *parser)
{
    Identifier *identifier = parser->token.identifier;
    SourceLoc loc = parser->token.loc;
    Expr *builtin = parse_builtin(parser);
    if (!builtin)
        builtin = parse_x86_intrinsic(parser);
    if (builtin)
        return builtin;
    advance(parser);
    if (at(parser, TOKEN_LEFT_PAREN) && parser->standard < STANDARD_C23) {
        Decl *function = declare_implicitly(parser, identifier, loc);
        note_decl_use(parser, function, loc, ACTION_CALLS);
        return make_reference(parser, function, loc);
    }
    report_undeclared(parser, identifier, loc);
    /* Once in a scope is enough. */
    if (parser->scope_depth)
        bind_decl(parser, identifier,
                  new_decl(parser, DECL_VARIABLE, identifier->name, basic_type(parser, CTYPE_ERROR), 0));
    return error_expr(parser, loc);
}

static Expr *parse_name(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Decl *decl = look_up(parser->token.identifier);
    if (!decl)
        return parse_undeclared(parser);
    if (decl->kind == DECL_TYPEDEF) {
        syntax_error(parser, loc, "unexpected type name '%s': expected expression", decl->name->text);
        return error_expr(parser, loc);
    }
    if (decl->attributes & CATTR_DEPRECATED &&
        !(parser->function.decl && parser->function.decl->attributes & CATTR_DEPRECATED))
        warn_at(parser, WARNING_DEPRECATED_DECLARATIONS, loc, "'%s' is deprecated", decl->name->text);
    advance(parser);
    Expr *expr = make_reference(
        parser, parser->omp && decl->kind != DECL_ENUMERATOR ? omp_note_reference(parser, decl, loc) : decl, loc);
    note_reference(parser->references, decl->name, (Reference){loc, ACTION_READS, ENTITY_DECL, .decl = decl}, expr);
    return expr;
}

/* The type of an association; null for `default`. */
static const CType *parse_association_type(Parser *parser)
{
    bool was_in_type = parser->in_generic_type;
    parser->in_generic_type = true;
    const CType *type = accept_token(parser, KEYWORD_DEFAULT) ? NULL : parse_type_name(parser);
    parser->in_generic_type = was_in_type;
    expect(parser, TOKEN_COLON);
    return type;
}

typedef Array(const CType *) AssociationTypes;

/* The types are compared in pairs, so only this many. */
enum { MAX_COMPARED_ASSOCIATIONS = 256 };

static void check_association(Parser *parser, AssociationTypes *earlier, const CType *type, SourceLoc loc)
{
    if (type->is_variably_modified)
        error_at(parser, loc, "an association of _Generic cannot have a variably modified type");
    for (uint32_t i = 0; i < earlier->count && type->kind != CTYPE_ERROR; i++) {
        if (ctypes_compatible(type, earlier->at[i])) {
            error_at(parser, loc, "type %s is compatible with that of an earlier association", quoted(parser, type));
            return;
        }
    }
    if (type->kind != CTYPE_ERROR && earlier->count < MAX_COMPARED_ASSOCIATIONS)
        array_push(&parser->scratch, earlier, type);
}

static Expr *parse_generic(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    note_later_feature(parser, STANDARD_C11, loc, "'_Generic'");
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    parser->unevaluated++;
    const CType *subject = starts_type_name(&parser->token) ? parse_type_name(parser)
                                                            : make_rvalue(parser, parse_assignment(parser))->type;
    parser->unevaluated--;
    Expr *chosen = NULL, *fallback = NULL;
    AssociationTypes types = {0};
    while (accept_token(parser, TOKEN_COMMA)) {
        SourceLoc association = parser->token.loc;
        const CType *type = parse_association_type(parser);
        uint32_t errors_before = parser->diagnostics->error_count;
        if (type)
            check_association(parser, &types, type, association);
        bool matches = type && ctypes_compatible(type, subject) && parser->diagnostics->error_count == errors_before;
        parser->unreachable += !matches;
        Expr *value = parse_assignment(parser);
        parser->unreachable -= !matches;
        if (matches ? chosen && subject->kind != CTYPE_ERROR : !type && fallback)
            error_at(parser, association, "more than one association of _Generic applies");
        chosen = matches ? value : chosen;
        fallback = type ? fallback : value;
    }
    expect(parser, TOKEN_RIGHT_PAREN);
    if (subject->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    return chosen     ? chosen
           : fallback ? fallback
                      : fail_at(parser, loc, "type %s matches no association of _Generic", quoted(parser, subject));
}

Expr *parse_primary(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    TokenKind kind = parser->token.kind;
    switch (kind) {
    case TOKEN_IDENTIFIER: return parse_name(parser);
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER: return parse_number(parser);
    case TOKEN_STRING: return parse_string_literal(parser);
    case KEYWORD_GENERIC: return parse_generic(parser);
    case KEYWORD_FUNC:
    case KEYWORD_PRETTY_FUNCTION: return parse_function_name(parser);
    case KEYWORD_TRUE:
    case KEYWORD_FALSE:
    case KEYWORD_NULLPTR:
        advance(parser);
        return make_integer(parser, kind == KEYWORD_TRUE,
                            kind == KEYWORD_NULLPTR ? parser->types->nullptr_type : basic_type(parser, CTYPE_BOOL),
                            loc);
    default: syntax_error(parser, loc, "expected expression"); return error_expr(parser, loc);
    }
}

/* ---- Postfix expressions ---- */

uint32_t parse_arguments(Parser *parser, SourceLoc opening)
{
    uint32_t count = 0;
    for (bool more = !at(parser, TOKEN_RIGHT_PAREN); more; more = accept_token(parser, TOKEN_COMMA), count++) {
        Expr *argument = parse_assignment(parser);
        array_push(&parser->scratch, &parser->expr_stack, argument);
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    return count;
}

static Expr *parse_call(Parser *parser, Expr *callee, SourceLoc opening)
{
    uint32_t count = parse_arguments(parser, opening);
    parser->expr_stack.count -= count;
    return make_call(parser, callee, count ? parser->expr_stack.at + parser->expr_stack.count : NULL, count, opening);
}

static Expr *parse_suffixes(Parser *parser, Expr *expr)
{
    for (;;) {
        TokenKind kind = parser->token.kind;
        SourceLoc loc = parser->token.loc;
        if (!IS_AMONG(kind, TOKENS_POSTFIX))
            return expr;
        advance(parser);
        if (kind == TOKEN_LEFT_PAREN) {
            expr = parse_call(parser, expr, loc);
        } else if (kind == TOKEN_LEFT_BRACKET) {
            expr = make_subscript(parser, expr, parse_expression(parser), loc);
            expect_closing(parser, TOKEN_RIGHT_BRACKET, loc);
        } else if (kind == TOKEN_DOT || kind == TOKEN_ARROW) {
            loc = parser->token.loc;
            const Identifier *name = expect_identifier(parser);
            expr = name ? make_member(parser, expr, name->name, kind == TOKEN_ARROW, loc) : error_expr(parser, loc);
        } else {
            expr = make_increment(parser, kind == TOKEN_PLUS_PLUS ? EXPR_ADD : EXPR_SUBTRACT, expr, true, loc);
        }
    }
}

static Expr *parse_compound_literal(Parser *parser, const CType *type, SourceLoc loc)
{
    note_later_feature(parser, STANDARD_C99, loc, "a compound literal");
    bool is_static = !parser->function.decl && !parser->prototype_depth && !parser->unevaluated;
    Decl *decl = new_variable(parser, NULL, type, is_static ? STORAGE_STATIC : STORAGE_AUTOMATIC, loc);
    parse_initializer(parser, decl);
    Expr *expr = new_expr(parser, EXPR_COMPOUND_LITERAL, decl->type, loc);
    expr->decl = decl;
    expr->is_lvalue = true;
    for (uint32_t i = 0; i < decl->initializer->count; i++)
        attach(parser, expr, decl->initializer->items[i].value);
    return expr;
}

/* ---- Unary expressions and casts ---- */

/* After the `(`. If `sized` is given, a type name alone is stored there, and the result is null. */
static Expr *parse_parenthesized(Parser *parser, SourceLoc opening, const CType **sized)
{
    if (!starts_type_name(&parser->token)) {
        Expr *expr =
            at(parser, TOKEN_LEFT_BRACE) ? parse_statement_expression(parser, opening) : parse_expression(parser);
        expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
        expr->is_parenthesized = true;
        return parse_suffixes(parser, expr);
    }
    uint32_t mark = parser->pending_lengths.count;
    const CType *type = parse_type_name(parser);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    if (at(parser, TOKEN_LEFT_BRACE))
        return parse_suffixes(parser, after_lengths(parser, mark, parse_compound_literal(parser, type, opening)));
    if (!sized)
        return after_lengths(parser, mark, make_cast(parser, parse_unary(parser), type, opening));
    *sized = type;
    return NULL;
}

static uint32_t alignment_of(const Expr *expr)
{
    if (expr->kind == EXPR_DECL)
        return expr->decl->alignment > 1 ? expr->decl->alignment : expr->type->alignment;
    return expr->kind == EXPR_MEMBER ? expr->member->alignment : expr->type->alignment;
}

static Expr *parse_size_or_alignment(Parser *parser, bool is_size, SourceLoc loc)
{
    uint32_t mark = parser->pending_lengths.count;
    SourceLoc opening = parser->token.loc;
    const CType *type = NULL;
    parser->unevaluated++;
    Expr *operand =
        accept_token(parser, TOKEN_LEFT_PAREN) ? parse_parenthesized(parser, opening, &type) : parse_unary(parser);
    parser->unevaluated--;
    type = operand ? operand->type : type;
    if (operand && operand->kind == EXPR_MEMBER && operand->member->is_bit_field)
        return fail_at(parser, loc, "invalid application of '%s' to a bit-field", is_size ? "sizeof" : "alignof");
    if (type->kind == CTYPE_VOID || type->kind == CTYPE_FUNCTION)
        note_extension(parser, WARNING_GNU_POINTER_ARITH, loc, "measuring void or a function");
    if (!is_size || !type->has_variable_size)
        parser->pending_lengths.count = mark;
    if (!is_size) {
        if (type->kind != CTYPE_VOID && type->kind != CTYPE_ARRAY)
            require_complete(parser, type, loc, "the operand of 'alignof'");
        return make_integer(parser, operand ? alignment_of(operand) : type->alignment, basic_type(parser, CTYPE_ULONG),
                            loc);
    }
    if (operand && operand->kind == EXPR_DECL && operand->decl->was_array)
        warn_at(parser, WARNING_SIZEOF_ARRAY_ARGUMENT, loc, "sizeof on array parameter '%s' gives the size of %s",
                operand->decl->name->text, quoted(parser, type));
    if (operand && type->has_variable_size && has_side_effects(operand))
        array_push(&parser->scratch, &parser->pending_lengths, operand);
    Expr *size = make_sizeof(parser, type, loc);
    if (size->kind == EXPR_INTEGER) {
        size->is_sizeof = true;
        size->measured = operand;
    }
    return after_lengths(parser, mark, size);
}

static Expr *parse_label_address(Parser *parser, SourceLoc loc)
{
    note_extension(parser, WARNING_GNU_LABEL_AS_VALUE, loc, "the address of a label");
    SourceLoc name_loc = parser->token.loc;
    Identifier *name = expect_identifier(parser);
    if (!name || !parser->function.decl)
        return fail_at(parser, loc, "the address of a label can be taken only inside a function");
    Expr *expr =
        new_expr(parser, EXPR_LABEL_ADDRESS, ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID)), loc);
    Label *label = expr->label = find_label(parser, name, name_loc, ACTION_READS);
    if (!label->is_address_taken)
        array_push(parser->arena, &parser->function.body->address_taken_labels, label);
    label->is_used = label->is_address_taken = true;
    return expr;
}

static const uint8_t unary_operators[TOKEN_KIND_COUNT] = {
    [TOKEN_AMPERSAND] = EXPR_ADDRESS, [TOKEN_STAR] = EXPR_DEREF,       [TOKEN_PLUS] = EXPR_ADD,
    [TOKEN_MINUS] = EXPR_NEGATE,      [TOKEN_TILDE] = EXPR_COMPLEMENT, [TOKEN_BANG] = EXPR_NOT,
    [KEYWORD_REAL] = EXPR_REAL,       [KEYWORD_IMAG] = EXPR_IMAG,
};

static Expr *parse_extension(Parser *parser)
{
    advance(parser);
    parser->extension_depth++;
    Expr *expr = parse_unary(parser);
    parser->extension_depth--;
    return expr;
}

static Expr *parse_prefixed(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    SourceLoc loc = parser->token.loc;
    switch (kind) {
    case TOKEN_LEFT_PAREN: advance(parser); return parse_parenthesized(parser, loc, NULL);
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS:
        advance(parser);
        return make_increment(parser, kind == TOKEN_PLUS_PLUS ? EXPR_ADD : EXPR_SUBTRACT, parse_unary(parser), false,
                              loc);
    case KEYWORD_SIZEOF:
    case KEYWORD_ALIGNOF: advance(parser); return parse_size_or_alignment(parser, kind == KEYWORD_SIZEOF, loc);
    case TOKEN_AND: advance(parser); return parse_label_address(parser, loc);
    case KEYWORD_EXTENSION: return parse_extension(parser);
    default:
        if (!unary_operators[kind])
            return parse_suffixes(parser, parse_primary(parser));
        advance(parser);
        bool was_under_address = parser->is_under_address;
        parser->is_under_address = kind == TOKEN_AMPERSAND;
        Expr *operand = parse_unary(parser);
        parser->is_under_address = was_under_address;
        return make_unary(parser, unary_operators[kind], operand, loc);
    }
}

static Expr *parse_unary(Parser *parser)
{
    begin_nested(parser);
    Expr *expr = parse_prefixed(parser);
    end_nested(parser);
    return expr;
}

Expr *parse_cast(Parser *parser)
{
    return parse_unary(parser);
}

/* ---- Binary, conditional and assignment expressions ---- */

static bool is_literal_truth(const Expr *expr, bool truth)
{
    return expr->kind == EXPR_INTEGER && (expr->integer != 0) == truth;
}

static Expr *parse_binary(Parser *parser, int lowest)
{
    Expr *left = parse_unary(parser);
    for (int precedence; (precedence = binary_precedence(parser->token.kind)) >= lowest;) {
        TokenKind token = parser->token.kind;
        SourceLoc loc = parser->token.loc;
        ExprKind kind = token_operation(token);
        bool is_skipped = IS_AMONG(kind, EXPRS_LOGICAL) && is_literal_truth(left, kind == EXPR_OR);
        advance(parser);
        parser->unreachable += is_skipped;
        Expr *right = parse_binary(parser, precedence + 1);
        parser->unreachable -= is_skipped;
        left = make_binary(parser, kind, left, right, loc);
    }
    return left;
}

static Expr *parse_branch(Parser *parser, Expr *(*parse)(Parser *parser), bool is_skipped)
{
    begin_nested(parser);
    parser->unreachable += is_skipped;
    Expr *expr = parse(parser);
    parser->unreachable -= is_skipped;
    end_nested(parser);
    return expr;
}

/* GNU's `a ?: b`, which evaluates `a` once. */
static Expr *make_first_nonzero(Parser *parser, Expr *first, Expr *second, SourceLoc loc)
{
    note_extension(parser, WARNING_GNU_CONDITIONAL_OMITTED_OPERAND, loc, "'?:' with no middle operand");
    first = make_condition(parser, first);
    CConstant value;
    if (is_error(first) || evaluate_scalar(first, &value))
        return make_conditional(parser, first, first, second, loc);
    Expr *saved = make_temporary(parser, first->type, first);
    return make_conditional(parser, saved, make_reference(parser, saved->decl, loc), second, loc);
}

Expr *parse_conditional(Parser *parser)
{
    Expr *condition = parse_binary(parser, 1);
    SourceLoc loc = parser->token.loc;
    if (!accept_token(parser, TOKEN_QUESTION))
        return condition;
    warn_about_choice(parser, condition, loc);
    Expr *left =
        at(parser, TOKEN_COLON) ? NULL : parse_branch(parser, parse_expression, is_literal_truth(condition, false));
    expect(parser, TOKEN_COLON);
    Expr *right = parse_branch(parser, parse_conditional, is_literal_truth(condition, true));
    return left ? make_conditional(parser, condition, left, right, loc)
                : make_first_nonzero(parser, condition, right, loc);
}

Expr *parse_assignment(Parser *parser)
{
    if (parser->cxx)
        return cxx_parse_expression(parser, false);
    Expr *left = parse_conditional(parser);
    TokenKind kind = parser->token.kind;
    SourceLoc loc = parser->token.loc;
    if (!IS_AMONG(kind, TOKEN_ASSIGN, TOKENS_COMPOUND_ASSIGNMENT))
        return left;
    advance(parser);
    Expr *right = parse_branch(parser, parse_assignment, false);
    if (kind == TOKEN_ASSIGN)
        return make_assignment(parser, left, right, loc);
    return make_update(parser, token_operation(kind), left, right, loc);
}

Expr *parse_expression(Parser *parser)
{
    if (parser->cxx)
        return cxx_parse_expression(parser, true);
    Expr *expr = parse_assignment(parser);
    for (SourceLoc loc = parser->token.loc; accept_token(parser, TOKEN_COMMA); loc = parser->token.loc)
        expr = make_binary(parser, EXPR_COMMA, expr, parse_assignment(parser), loc);
    return expr;
}

bool require_integer_constant(Parser *parser, Expr *expr, Int128 *value)
{
    expr = make_rvalue(parser, expr);
    if (evaluate_integer(expr, value))
        return true;
    if (!is_error(expr))
        error_at(parser, start_of(expr), "expression is not an integer constant expression");
    return false;
}

bool parse_integer_constant(Parser *parser, Int128 *value)
{
    if (parser->cxx)
        return cxx_parse_integer_constant(parser, value);
    return require_integer_constant(parser, parse_conditional(parser), value);
}
