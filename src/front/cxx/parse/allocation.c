/* `new` and `delete`. The prelude has the global `operator new` and its kin. */
#include "front/cxx/cxx.h"

/* What is made or deleted: `count` elements, or one object if that is null. */
typedef struct Allocation {
    const CType *type;
    Expr *count;
    bool is_global; /* after `::` */
    SourceLoc loc;
} Allocation;

static NameUse find_allocators(Parser *parser, const Allocation *allocation, TokenKind keyword, bool is_array)
{
    NameUse name = {.loc = allocation->loc, .identifier = allocation_name(parser, keyword, is_array)};
    const Class *record = class_of(innermost_element(allocation->type));
    if (record && !allocation->is_global)
        name.found = look_up_in(parser, record->scope, name.identifier);
    if (!name.found.count)
        name.found = look_up_everywhere(parser, parser->cxx->global, name.identifier);
    return name;
}

/* An array whose elements have a destructor has its length just before it, at the end of a header of this size. */
static int64_t header_size(const CType *element)
{
    return needs_destruction(element) ? (int64_t)max_u64(element->alignment, sizeof(int64_t)) : 0;
}

static Expr *stored_length(Parser *parser, Expr *first)
{
    Expr *back = long_literal(parser, -(int64_t)sizeof(int64_t), first->loc);
    return pointee(parser, moved_pointer(parser, first, back, back->type));
}

static Expr *size_with_header(Parser *parser, const Allocation *allocation, int64_t header)
{
    SourceLoc loc = allocation->loc;
    Expr *size = make_sizeof(parser, allocation->type, loc);
    if (allocation->count)
        size = make_binary(parser, EXPR_MULTIPLY, size, allocation->count, loc);
    return make_binary(parser, EXPR_ADD, size, long_literal(parser, header, loc), loc);
}

/* ---- `delete` ---- */

static Expr *destroy_elements(Parser *parser, Expr *first, Expr *count)
{
    SourceLoc loc = first->loc;
    StmtList start = {0};
    Expr *last = make_binary(parser, EXPR_SUBTRACT, count, long_literal(parser, 1, loc), loc);
    Expr *index = make_reference(parser, declare_hidden(parser, count->type, last, &start), loc);
    Expr *effect = destroy(parser, make_subscript(parser, first, index, loc));
    return counting_loop(parser, start, long_literal(parser, -1, loc), EXPR_SUBTRACT, effect);
}

/* A class's `operator delete` may ask for the size as well. */
static Expr *release(Parser *parser, const Allocation *allocation, bool is_array, Expr *memory)
{
    NameUse name = find_allocators(parser, allocation, KEYWORD_DELETE, is_array);
    CallSite site = {allocation->loc, .arguments = list_with(parser, memory, NULL)};
    if (name.found.count && !resolve_overloads(parser, name.found, &site).best) {
        const Class *record = class_of(allocation->type);
        if (is_array ? !allocation->count : record && record->destructor && is_virtual(parser, record->destructor))
            return fail_at(parser, site.loc, "device code cannot tell the size that this '%s' takes",
                           name.identifier->name->text);
        Expr *size = size_with_header(parser, allocation, is_array ? header_size(allocation->type) : 0);
        array_push(&parser->scratch, &site.arguments, size);
    }
    return call_found(parser, name, site.arguments);
}

static Expr *delete_object(Parser *parser, Allocation allocation, bool is_array, Expr *pointer)
{
    const CType *type = allocation.type, *untyped = basic_type(parser, CTYPE_VOID);
    const Class *record = class_of(type);
    Expr *back = long_literal(parser, is_array ? -header_size(type) : 0, allocation.loc);
    Expr *memory = moved_pointer(parser, pointer, back, untyped), *effect = NULL;
    if (needs_destruction(type) && is_array) {
        effect = keep_value(parser, make_rvalue(parser, stored_length(parser, pointer)), &allocation.count);
        effect = sequence(parser, effect, destroy_elements(parser, pointer, allocation.count));
    } else if (needs_destruction(type)) {
        if (record && is_virtual(parser, record->destructor))
            effect = keep_value(parser, whole_object_address(parser, pointer), &memory);
        effect = sequence(parser, effect, destroy(parser, pointee(parser, pointer)));
    }
    return sequence(parser, effect, release(parser, &allocation, is_array, memory));
}

static Expr *parse_delete(Parser *parser, Allocation allocation)
{
    SourceLoc loc = allocation.loc;
    bool is_array = accept_token(parser, TOKEN_LEFT_BRACKET) && expect(parser, TOKEN_RIGHT_BRACKET);
    Expr *pointer = scalar_operand(parser, parse_operand(parser)), *again;
    if (is_error(pointer))
        return pointer;
    if (pointer->type->kind != CTYPE_POINTER)
        return fail_at(parser, loc, "cannot delete a value of type %s", quoted(parser, pointer->type));
    allocation.type = pointer->type->element;
    Expr *kept = keep_value(parser, pointer, &again);
    return make_conditional(parser, kept, delete_object(parser, allocation, is_array, again), no_effect(parser, loc),
                            loc);
}

/* ---- `new` ---- */

/* The first elements come from any list. The rest get what an empty one would give, if there is an initializer. */
static Expr *construct_elements(Parser *parser, const Allocation *allocation, Expr *first, WrittenInitializer written)
{
    const CType *type = allocation->type;
    SourceLoc loc = allocation->loc;
    Expr *effect = NULL, *made = long_literal(parser, 0, loc);
    if (written.arguments.count) {
        Expr *leading = initial_value(parser, ctype_unsized_array(parser->types, type), written, loc);
        if (is_error(leading))
            return leading;
        made = long_literal(parser, (int64_t)leading->type->length, loc);
        effect = construct(parser,
                           pointee(parser, make_cast(parser, first, ctype_pointer(parser->types, leading->type), loc)),
                           leading);
    }
    if (allocation->count->kind == EXPR_INTEGER && allocation->count->integer == made->integer)
        return effect;
    Expr *value = written.style ? value_initialize(parser, type, loc) : default_initialize(parser, type, loc);
    if (!value)
        return effect;
    StmtList start = {0};
    Expr *index = make_reference(parser, declare_hidden(parser, made->type, made, &start), loc);
    Expr *each = construct(parser, make_subscript(parser, first, index, loc), value);
    return sequence(parser, effect, counting_loop(parser, start, allocation->count, EXPR_ADD, each));
}

/* Returns what must be evaluated first, or null. */
static Expr *parse_new_type(Parser *parser, Allocation *allocation)
{
    Expr *counting = NULL;
    allocation->type = at(parser, TOKEN_LEFT_PAREN) ? parse_parenthesized_type(parser) : NULL;
    if (!allocation->type) {
        Specifiers specifiers = {0};
        parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
        allocation->type = parse_pointer_operators(parser, specifiers.type, NULL, &specifiers.attributes);
    }
    if (accept_token(parser, TOKEN_LEFT_BRACKET)) {
        Expr *count = copy_initialize(parser, basic_type(parser, CTYPE_LONG), parse_comma_expression(parser));
        allocation->count = fold_constant(parser, count);
        if (!allocation->count)
            counting = keep_value(parser, count, &allocation->count);
        expect(parser, TOKEN_RIGHT_BRACKET);
        if (at(parser, TOKEN_LEFT_BRACKET))
            allocation->type = parse_array(parser, allocation->type, &(CxxDeclarator){0});
    } else if (allocation->type->kind == CTYPE_ARRAY) {
        allocation->count = long_literal(parser, (int64_t)allocation->type->length, allocation->loc);
        allocation->type = allocation->type->element;
    }
    return counting;
}

static ExprList parse_placement(Parser *parser)
{
    Mark start = mark(parser);
    bool is_placement = at(parser, TOKEN_LEFT_PAREN) && !parse_parenthesized_type(parser);
    rewind_to(parser, start);
    return is_placement && accept_token(parser, TOKEN_LEFT_PAREN) ? parse_expression_list(parser, TOKEN_RIGHT_PAREN)
                                                                  : (ExprList){0};
}

static Expr *allocate(Parser *parser, const Allocation *allocation, ExprList placement, int64_t *header)
{
    NameUse name = find_allocators(parser, allocation, KEYWORD_NEW, allocation->count);
    bool is_in_place = placement.count == 1 && IS_AMONG(placement.at[0]->type->kind, CTYPE_POINTER, CTYPE_ARRAY);
    *header = allocation->count && !is_in_place ? header_size(allocation->type) : 0;
    ExprList arguments = list_with(parser, size_with_header(parser, allocation, *header), NULL);
    for (uint32_t i = 0; i < placement.count; i++)
        array_push(&parser->scratch, &arguments, placement.at[i]);
    return make_rvalue(parser, call_found(parser, name, arguments));
}

static Expr *parse_new(Parser *parser, Allocation allocation)
{
    SourceLoc loc = allocation.loc;
    ExprList placement = parse_placement(parser);
    Expr *counting = parse_new_type(parser, &allocation), *memory;
    WrittenInitializer written = parse_written_initializer(parser);
    const CType *type = allocation.type = deduce_variable_type(parser, allocation.type, written, loc);
    if (type->reference || type->kind == CTYPE_FUNCTION)
        return fail_at(parser, loc, "'new' cannot make %s", quoted(parser, type));
    if (type->kind == CTYPE_ERROR || !require_complete(parser, type, loc, "object"))
        return error_expr(parser, loc);
    int64_t header;
    Expr *kept = keep_value(parser, allocate(parser, &allocation, placement, &header), &memory);
    Expr *first = moved_pointer(parser, memory, long_literal(parser, header, loc), type);
    if (is_error(first))
        return first;
    Expr *effect = allocation.count
                       ? construct_elements(parser, &allocation, first, written)
                       : construct(parser, pointee(parser, first), initial_value(parser, type, written, loc));
    Expr *note = header ? construct(parser, stored_length(parser, first), allocation.count) : NULL;
    /* With no memory, nothing is made. */
    Expr *made = sequence(parser, note, sequence(parser, effect, first)),
         *none = make_cast(parser, memory, first->type, loc);
    return sequence(parser, counting, make_conditional(parser, kept, made, none, loc));
}

Expr *parse_new_or_delete(Parser *parser)
{
    Allocation allocation = {.loc = parser->token.loc};
    allocation.is_global = accept_token(parser, TOKEN_SCOPE);
    bool is_new = at(parser, KEYWORD_NEW);
    advance(parser);
    return is_new ? parse_new(parser, allocation) : parse_delete(parser, allocation);
}
