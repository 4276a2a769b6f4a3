/* Reducers: for each operator and type, a function that starts a private copy and one that combines two values. The
 * predefined operators get functions just as `declare reduction` does, so that later stages know only one kind. */
#include "front/omp/omp_parser.h"

#include <math.h>
#include <string.h>

static const struct BuiltinOperator {
    const char *name;
    OmpOperator operation;
    ExprKind kind;
} builtin_operators[] = {
    {"+", OMP_REDUCE_ADD, EXPR_ADD},           {"-", OMP_REDUCE_ADD, EXPR_ADD},
    {"*", OMP_REDUCE_MULTIPLY, EXPR_MULTIPLY}, {"&", OMP_REDUCE_BIT_AND, EXPR_BIT_AND},
    {"|", OMP_REDUCE_BIT_OR, EXPR_BIT_OR},     {"^", OMP_REDUCE_BIT_XOR, EXPR_BIT_XOR},
    {"&&", OMP_REDUCE_AND, EXPR_AND},          {"||", OMP_REDUCE_OR, EXPR_OR},
    {"min", OMP_REDUCE_MIN, EXPR_LESS},        {"max", OMP_REDUCE_MAX, EXPR_GREATER},
};

static const struct BuiltinOperator *find_builtin(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtin_operators); i++) {
        if (strcmp(builtin_operators[i].name, name) == 0)
            return &builtin_operators[i];
    }
    return NULL;
}

static bool builtin_applies(const struct BuiltinOperator *builtin, const CType *type)
{
    switch (builtin ? builtin->operation : OMP_REDUCE_DECLARED) {
    case OMP_REDUCE_DECLARED: return false;
    case OMP_REDUCE_BIT_AND:
    case OMP_REDUCE_BIT_OR:
    case OMP_REDUCE_BIT_XOR: return ctype_is_integer(type);
    case OMP_REDUCE_MIN:
    case OMP_REDUCE_MAX: return ctype_is_real(type);
    default: return ctype_is_arithmetic(type);
    }
}

const char *omp_parse_reduction_name(Parser *parser)
{
    const char *name = word_of(parser);
    if (!*name && binary_precedence(parser->token.kind) && find_builtin(token_kind_text(parser->token.kind)))
        name = token_kind_text(parser->token.kind);
    if (!*name) {
        syntax_error(parser, parser->token.loc, "expected a reduction operator or the name of a declared reduction");
        return NULL;
    }
    advance(parser);
    return name;
}

/* A function of two pointers, to the objects that `first` and `second` name. */
typedef struct PairFunction {
    OmpHelper helper;
    Decl *first, *second;
} PairFunction;

static void begin_pair(Parser *parser, PairFunction *function, const CType *type, bool combines, SourceLoc loc)
{
    const CType *pointer = ctype_pointer(parser->types, type);
    const CType **parameters = arena_copy(parser->arena, (const CType *[]){pointer, pointer}, 2 * sizeof(CType *));
    const CType *signature = ctype_function(parser->types, basic_type(parser, CTYPE_VOID), parameters, 2);
    omp_begin_helper(parser, &function->helper, combines ? "omp.combine" : "omp.initialize", signature, loc);
    Decl *first = add_parameter(parser, NULL, pointer, loc), *second = add_parameter(parser, NULL, pointer, loc);
    function->first = omp_helper_alias(parser, &function->helper, combines ? "omp_out" : "omp_priv", first);
    function->second = omp_helper_alias(parser, &function->helper, combines ? "omp_in" : "omp_orig", second);
}

static Expr *identity_of(Parser *parser, OmpOperator operation, const CType *type, SourceLoc loc)
{
    bool is_extreme = operation == OMP_REDUCE_MIN || operation == OMP_REDUCE_MAX;
    if (is_extreme && ctype_is_floating(type)) {
        Expr *infinity = new_expr(parser, EXPR_FLOAT, type, loc);
        infinity->real = operation == OMP_REDUCE_MIN ? INFINITY : -INFINITY;
        return infinity;
    }
    Int128 value = operation == OMP_REDUCE_MULTIPLY || operation == OMP_REDUCE_AND;
    if (operation == OMP_REDUCE_BIT_AND || (operation == OMP_REDUCE_MIN && !type->is_signed)) {
        value = -1;
    } else if (is_extreme && type->is_signed) {
        Uint128 sign = (Uint128)1 << (type->size * 8 - 1);
        return make_integer(parser, wrap_to_type((Int128)(sign - (operation == OMP_REDUCE_MIN)), type), type, loc);
    }
    return make_cast(parser, make_integer(parser, value, basic_type(parser, CTYPE_INT), loc), type, loc);
}

static const OmpReducer *make_builtin_reducer(Parser *parser, const struct BuiltinOperator *builtin, const CType *type,
                                              SourceLoc loc)
{
    OmpReducer *reducer = arena_new(parser->arena, OmpReducer);
    *reducer = (OmpReducer){.operation = builtin->operation, .type = type};
    PairFunction function;

    begin_pair(parser, &function, type, false, loc);
    Expr *start = identity_of(parser, builtin->operation, type, loc);
    omp_helper_evaluate(parser, &function.helper,
                        make_assignment(parser, make_reference(parser, function.first, loc), start, loc));
    reducer->initialize = omp_end_helper(parser, &function.helper);

    begin_pair(parser, &function, type, true, loc);
    Expr *out = make_reference(parser, function.first, loc), *in = make_reference(parser, function.second, loc);
    Expr *result;
    if (builtin->operation == OMP_REDUCE_MIN || builtin->operation == OMP_REDUCE_MAX)
        result = make_conditional(parser, make_binary(parser, builtin->kind, in, out, loc), in, out, loc);
    else
        result = make_binary(parser, builtin->kind, out, in, loc);
    omp_helper_evaluate(parser, &function.helper,
                        make_assignment(parser, out, make_cast(parser, result, type, loc), loc));
    reducer->combine = omp_end_helper(parser, &function.helper);
    return reducer;
}

const OmpReducer *omp_find_reducer(Parser *parser, const char *name, const OmpItem *item)
{
    const CType *element = omp_element_type(item->first->type), *type = element->plain;
    const Expr *named = item->first;
    while (named->kind == EXPR_DEREF && named->operand->kind == EXPR_POINTER_ADD)
        named = omp_as_written(named->operand->left);
    if (named->kind == EXPR_DEREF)
        named = omp_as_written(named->operand);
    if (named->kind != EXPR_DECL || named->decl != item->variable) {
        error_at(parser, item->loc, "a reduction applies to a variable, or to an element or section of one");
        return NULL;
    }
    if (element->qualifiers & QUALIFIER_CONST) {
        error_at(parser, item->loc, "'%s' is const, so it cannot be in a reduction", item->text);
        return NULL;
    }

    const struct BuiltinOperator *builtin = find_builtin(name);
    if (builtin_applies(builtin, type)) {
        uint64_t key = (uintptr_t)type + builtin->operation;
        const OmpReducer *known = map_get(&parser->omp->builtin_reducers, key).pointer;
        if (!known)
            known = make_builtin_reducer(parser, builtin, type, item->loc);
        map_slot(&parser->scratch, &parser->omp->builtin_reducers, key)->pointer = (void *)known;
        return known;
    }
    const OmpReducer *declared = omp_find_typed(parser, arena_printf(&parser->scratch, "reduction %s", name), type);
    if (!declared)
        error_at(parser, item->loc, "there is no reduction '%s' for '%s', whose type is %s", name, item->text,
                 quoted(parser, element));
    return declared;
}

/* The expressions are read once for each type, so their tokens are kept. */
static TokenArray take_tokens(Parser *parser)
{
    TokenArray tokens = {0};
    for (; !at_pragma_end(parser); advance(parser))
        array_push(&parser->scratch, &tokens, parser->token);
    return tokens;
}

static void parse_initializer_clause(Parser *parser, OmpReducer *reducer, SourceLoc loc)
{
    const CType *type = reducer->type;
    PairFunction function;
    begin_pair(parser, &function, type, false, loc);
    Stmt *declaration = new_stmt(parser, STMT_DECLARATION, loc);
    declaration->decl = new_variable(parser, function.first->name, type, STORAGE_AUTOMATIC, loc);
    declaration->decl->initializer = arena_new(parser->arena, Initializer); /* zero */

    bool has_clause = omp_accept_word(parser, "initializer") && expect(parser, TOKEN_LEFT_PAREN);
    if (has_clause && !(token_is(&parser->token, "omp_priv") && peek(parser)->kind == TOKEN_ASSIGN)) {
        omp_helper_evaluate(parser, &function.helper, parse_expression(parser));
    } else {
        if (has_clause && omp_accept_word(parser, "omp_priv") && expect(parser, TOKEN_ASSIGN))
            parse_initializer(parser, declaration->decl);
        omp_helper_add(&function.helper, declaration);
        omp_helper_evaluate(parser, &function.helper,
                            make_assignment(parser, make_reference(parser, function.first, loc),
                                            make_reference(parser, declaration->decl, loc), loc));
    }
    if (has_clause)
        expect(parser, TOKEN_RIGHT_PAREN);
    reducer->reads_original = function.second->is_referenced;
    reducer->initialize = omp_end_helper(parser, &function.helper);
}

static void declare_for_type(Parser *parser, const char *name, const CType *type, SourceLoc loc)
{
    if (type->kind == CTYPE_ERROR)
        return;
    if (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION || !type->is_complete || type->is_variably_modified ||
        type->qualifiers || builtin_applies(find_builtin(name), type)) {
        syntax_error(parser, loc, "the reduction '%s' cannot be declared for %s", name, quoted(parser, type));
        return;
    }
    OmpReducer *reducer = arena_new(parser->arena, OmpReducer);
    *reducer = (OmpReducer){.operation = OMP_REDUCE_DECLARED, .type = type->plain};
    PairFunction function;
    begin_pair(parser, &function, reducer->type, true, loc);
    omp_helper_evaluate(parser, &function.helper, parse_expression(parser));
    reducer->combine = omp_end_helper(parser, &function.helper);
    expect(parser, TOKEN_RIGHT_PAREN);
    parse_initializer_clause(parser, reducer, loc);
    omp_bind_typed(parser, arena_printf(&parser->scratch, "reduction %s", name), reducer->type, reducer, loc);
}

void omp_parse_declare_reduction(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    const char *name = expect(parser, TOKEN_LEFT_PAREN) ? omp_parse_reduction_name(parser) : NULL;
    if (!name || !expect(parser, TOKEN_COLON))
        return;
    Array(const CType *) types = {0};
    do {
        const CType *type = parse_type_name(parser);
        array_push(&parser->scratch, &types, type);
    } while (accept_token(parser, TOKEN_COMMA));
    if (!expect(parser, TOKEN_COLON))
        return;

    TokenArray tokens = take_tokens(parser);
    for (uint32_t i = 0; i < types.count && at(parser, TOKEN_PRAGMA_END); i++) {
        replay_tokens(parser, tokens);
        declare_for_type(parser, name, types.at[i], loc);
    }
}
