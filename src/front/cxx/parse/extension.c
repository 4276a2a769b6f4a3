/* Expressions that stand apart from the operators: the traits that no template can compute, and `new` and `delete`. */
#include "front/cxx/cxx.h"

static bool is_trivially_copyable(Parser *parser, const CType *type, SourceLoc loc)
{
    Class *record = class_of(innermost_element(type));
    return !record ||
           (complete_class(parser, record, loc) && !record->tag->has_identity && record->has_trivial_assignment);
}

Expr *parse_type_trait(Parser *parser)
{
    enum { NULL_POINTER, IS_ENUM, IS_CLASS, IS_UNION, IS_EMPTY, IS_TRIVIALLY_COPYABLE, IS_BASE_OF, UNDERLYING, COUNT };
    static const char *const names[COUNT] = {"__null",       "__is_enum",          "__is_class",
                                             "__is_union",   "__is_empty",         "__is_trivially_copyable",
                                             "__is_base_of", "__heddle_underlying"};
    SourceLoc loc = parser->token.loc;
    uint32_t trait = 0;
    while (trait < COUNT && !token_is(&parser->token, names[trait]))
        trait++;
    if (trait == COUNT)
        return NULL;
    advance(parser);
    if (trait == NULL_POINTER)
        return make_integer(parser, 0, basic_type(parser, CTYPE_LONG), loc);
    expect(parser, TOKEN_LEFT_PAREN);
    const CType *type = parse_type_name(parser),
                *other = accept_token(parser, TOKEN_COMMA) ? parse_type_name(parser) : type;
    expect(parser, TOKEN_RIGHT_PAREN);
    Class *record = class_of(type);
    bool holds = false;
    switch (trait) {
    case IS_ENUM: holds = ctype_is_enum(type); break;
    case IS_CLASS: holds = type->kind == CTYPE_STRUCT; break;
    case IS_UNION: holds = type->kind == CTYPE_UNION; break;
    case IS_EMPTY: holds = record && complete_class(parser, record, loc) && !type->tag->data_size; break;
    case IS_TRIVIALLY_COPYABLE: holds = is_trivially_copyable(parser, type, loc); break;
    case IS_BASE_OF: holds = record && class_of(other) && base_distance(parser, class_of(other), record) >= 0; break;
    default:
        assert(trait == UNDERLYING);
        return make_integer(parser, 0, basic_type(parser, ctype_is_integer(type) ? type->kind : CTYPE_INT), loc);
    }
    return make_integer(parser, holds, basic_type(parser, CTYPE_BOOL), loc);
}

/* Evaluates a scalar once. `again` then reads it. */
static Expr *keep_value(Parser *parser, Expr *value, Expr **again)
{
    Expr *kept = make_temporary(parser, value->type, value);
    *again = make_rvalue(parser, make_reference(parser, kept->decl, value->loc));
    return kept;
}

static Expr *parse_delete(Parser *parser, SourceLoc loc)
{
    bool is_array = accept_token(parser, TOKEN_LEFT_BRACKET) && expect(parser, TOKEN_RIGHT_BRACKET);
    Expr *pointer = scalar_operand(parser, parse_operand(parser)), *again;
    if (pointer->type->kind != CTYPE_POINTER)
        return is_error(pointer)
                   ? pointer
                   : fail_at(parser, loc, "cannot delete a value of type %s", quoted(parser, pointer->type));
    const CType *type = pointer->type->element;
    if (class_of(type))
        complete_class(parser, class_of(type), loc);
    if (is_array && needs_destruction(type))
        return fail_at(parser, loc, "'delete[]' of a class with a destructor is not supported in device code");
    Expr *effect = keep_value(parser, pointer, &again);
    if (needs_destruction(type))
        effect = sequence(
            parser, effect,
            make_conditional(parser, again, destroy(parser, pointee(parser, again)), no_effect(parser, loc), loc));
    Expr *memory = make_cast(parser, again, ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID)), loc);
    return sequence(parser, effect, call_named(parser, "free", list_with(parser, memory, NULL), loc));
}

static Expr *construct_elements(Parser *parser, Expr *first, Expr *count, Expr *value)
{
    SourceLoc loc = first->loc;
    StmtList start = {0};
    Decl *counter = declare_hidden(parser, count->type, make_integer(parser, 0, count->type, loc), &start);
    Expr *element = pointee(parser, make_binary(parser, EXPR_ADD, first, make_reference(parser, counter, loc), loc));
    return counting_loop(parser, start, count, EXPR_ADD, construct(parser, element, value));
}

static Expr *parse_new(Parser *parser, SourceLoc loc)
{
    Expr *place = NULL, *count = NULL, *counting = NULL, *again;
    if (accept_token(parser, TOKEN_LEFT_PAREN)) {
        place = parse_comma_expression(parser);
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
    const CType *type = parse_pointer_operators(parser, specifiers.type, &specifiers.attributes);
    if (accept_token(parser, TOKEN_LEFT_BRACKET)) {
        counting = keep_value(
            parser, copy_initialize(parser, basic_type(parser, CTYPE_LONG), parse_comma_expression(parser)), &count);
        expect(parser, TOKEN_RIGHT_BRACKET);
    }
    bool has_items = at(parser, TOKEN_LEFT_BRACE) && kind_ahead(parser, 1) != TOKEN_RIGHT_BRACE;
    Expr *size = make_sizeof(parser, type, loc);
    Expr *value = initial_value(parser, type, parse_written_initializer(parser), loc);
    if (count && has_items)
        return fail_at(parser, loc, "'new' of an array from a list is not supported in device code");
    if (!place)
        place = call_named(parser, "malloc",
                           list_with(parser, count ? make_binary(parser, EXPR_MULTIPLY, size, count, loc) : size, NULL),
                           loc);
    Expr *pointer = make_cast(parser, resolved(parser, place), ctype_pointer(parser->types, type), loc);
    if (is_error(pointer))
        return pointer;
    pointer = sequence(parser, counting, pointer);
    if (!value)
        return pointer;
    Expr *effect = keep_value(parser, pointer, &again);
    Expr *construction =
        count ? construct_elements(parser, again, count, value) : construct(parser, pointee(parser, again), value);
    return sequence(parser, construction ? sequence(parser, effect, construction) : effect, again);
}

Expr *parse_new_or_delete(Parser *parser)
{
    Token keyword = parser->token;
    advance(parser);
    return keyword.kind == KEYWORD_NEW ? parse_new(parser, keyword.loc) : parse_delete(parser, keyword.loc);
}
