/* The list items of OpenMP clauses: variables, other lvalues and array sections. */
#include "front/omp/omp_parser.h"

/* The pointer from which `address` is worked out by arithmetic. */
static Expr *base_of_address(Expr *address)
{
    for (;;) {
        if (address->kind == EXPR_POINTER_ADD || address->kind == EXPR_POINTER_SUBTRACT)
            address = address->left;
        else if (address->kind == EXPR_CONVERT && address->operand->type->kind == CTYPE_POINTER)
            address = address->operand;
        else
            return address;
    }
}

/* What `lvalue` is a member or an element of, or null. */
static const Expr *holder_of(const Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_REAL || lvalue->kind == EXPR_IMAG)
        return lvalue->operand;
    if (lvalue->kind == EXPR_ELEMENT)
        return lvalue->left;
    if (lvalue->kind == EXPR_DEREF && base_of_address(lvalue->operand)->kind == EXPR_ADDRESS)
        return base_of_address(lvalue->operand)->operand;
    return NULL;
}

const Expr *omp_containing_object(const Expr *lvalue)
{
    while (holder_of(lvalue))
        lvalue = holder_of(lvalue);
    return lvalue;
}

const Expr *omp_containing_record(const Expr *lvalue)
{
    const Expr *record = NULL;
    for (; lvalue; lvalue = holder_of(lvalue)) {
        if (lvalue->kind == EXPR_MEMBER)
            record = lvalue->operand;
    }
    return record;
}

Expr *omp_base_pointer(const Expr *lvalue)
{
    const Expr *object = omp_containing_object(lvalue);
    if (object->kind != EXPR_DEREF)
        return NULL;
    Expr *pointer = base_of_address(object->operand);
    return pointer->kind == EXPR_LOAD ? pointer->operand : NULL;
}

static Decl *root_variable(const Expr *lvalue)
{
    while (omp_base_pointer(lvalue))
        lvalue = omp_base_pointer(lvalue);
    const Expr *object = omp_containing_object(lvalue);
    return object->kind == EXPR_DECL && object->decl->kind == DECL_VARIABLE ? object->decl : NULL;
}

const CType *omp_element_type(const CType *type)
{
    while (type->kind == CTYPE_ARRAY)
        type = type->element;
    return type;
}

Decl *omp_parse_variable(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Identifier *name = expect_identifier(parser);
    if (!name)
        return NULL;
    if (!name->decl)
        report_undeclared(parser, name, loc);
    else if (name->decl->kind != DECL_VARIABLE)
        error_at(parser, loc, "'%s' is not a variable", name->name->text);
    else if (name->decl->type->kind != CTYPE_ERROR) {
        name->decl->is_mentioned = name->decl->is_read = true;
        note_decl_use(parser, name->decl, loc, ACTION_READS);
        omp_check_variable_use(parser, name->decl, loc);
        return name->decl;
    }
    return NULL;
}

bool omp_is_depend_object(const Expr *expr)
{
    return expr->is_lvalue && ctype_is_record(expr->type) && expr->type->size == 16;
}

static Expr *as_size(Parser *parser, Expr *expr)
{
    return make_cast(parser, expr, basic_type(parser, CTYPE_ULONG), expr->loc);
}

OmpItem omp_whole_item(Parser *parser, Expr *lvalue, const char *text, SourceLoc loc)
{
    OmpItem item = {.loc = loc, .text = text, .variable = root_variable(lvalue), .first = lvalue};
    item.size = make_sizeof(parser, lvalue->type, loc);
    return item;
}

/* ---- Iterators ---- */

static const OmpIterator *parse_iterator(Parser *parser, const OmpIterator *earlier)
{
    TokenArray type_tokens = {0};
    for (; !at_pragma_end(parser) && peek(parser)->kind != TOKEN_ASSIGN; advance(parser))
        array_push(&parser->scratch, &type_tokens, parser->token);
    SourceLoc loc = parser->token.loc;
    Identifier *name = expect_identifier(parser);
    if (!name)
        return earlier;
    replay_tokens(parser, type_tokens);
    const CType *type = type_tokens.count ? parse_type_name(parser) : basic_type(parser, CTYPE_INT);
    if (!ctype_is_integer(type) || type->size > 8)
        syntax_error(parser, loc, "an iterator must be an integer of up to 64 bits");
    if (!expect(parser, TOKEN_ASSIGN))
        return earlier;

    OmpIterator *iterator = arena_new(parser->arena, OmpIterator);
    iterator->next = earlier;
    iterator->begin = omp_parse_integer(parser, CTYPE_LONG);
    expect(parser, TOKEN_COLON);
    iterator->end = omp_parse_integer(parser, CTYPE_LONG);
    iterator->step = accept_token(parser, TOKEN_COLON) ? omp_parse_integer(parser, CTYPE_LONG)
                                                       : make_integer(parser, 1, basic_type(parser, CTYPE_LONG), loc);
    Int128 step;
    if (evaluate_integer(iterator->step, &step) && step == 0)
        error_at(parser, iterator->step->loc, "the step of an iterator cannot be 0");
    for (const OmpIterator *other = earlier; other; other = other->next) {
        if (other->variable->name == name->name)
            error_at(parser, loc, "there is already an iterator '%s'", name->name->text);
    }
    iterator->variable = new_variable(parser, name->name, type->plain, STORAGE_AUTOMATIC, loc);
    iterator->variable->attributes |= CATTR_UNUSED;
    return iterator;
}

const OmpIterator *omp_parse_iterators(Parser *parser, OmpDirective *directive)
{
    const OmpIterator *iterators = NULL;
    if (!omp_accept_word_before(parser, "iterator", TOKEN_LEFT_PAREN))
        return NULL;
    do
        iterators = parse_iterator(parser, iterators);
    while (accept_token(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_PAREN);
    /* Only now, since no range may depend on another iterator. */
    for (const OmpIterator *iterator = iterators; iterator; iterator = iterator->next)
        bind_decl(parser, identifier_of(parser, iterator->variable->name), iterator->variable);
    directive->has_iterators = true;
    return iterators;
}

/* ---- The item's text, for messages at run time ---- */

static void describe(Buffer *text, Expr *expr)
{
    static const char *const operators[] = {
        [EXPR_MULTIPLY] = "*", [EXPR_DIVIDE] = "/", [EXPR_REMAINDER] = "%", [EXPR_ADD] = "+", [EXPR_SUBTRACT] = "-"};
    expr = omp_as_written(expr);
    if (expr->kind == EXPR_LOAD || expr->kind == EXPR_CONVERT) {
        describe(text, expr->operand);
    } else if (expr->kind == EXPR_DECL && expr->decl->name) {
        buffer_puts(text, expr->decl->name->text);
    } else if (expr->kind == EXPR_INTEGER) {
        buffer_printf(text, "%lld", (long long)expr->integer);
    } else if (expr->kind == EXPR_MEMBER && expr->member->name) {
        bool is_arrow = expr->operand->kind == EXPR_DEREF && !expr->operand->is_subscript;
        describe(text, is_arrow ? expr->operand->operand : expr->operand);
        buffer_printf(text, "%s%s", is_arrow ? "->" : ".", expr->member->name->text);
    } else if (IS_AMONG(expr->kind, EXPRS_ARITHMETIC)) {
        buffer_puts(text, expr->is_parenthesized ? "(" : "");
        describe(text, expr->left);
        buffer_puts(text, operators[expr->kind]);
        describe(text, expr->right);
        buffer_puts(text, expr->is_parenthesized ? ")" : "");
    } else {
        buffer_puts(text, "...");
    }
}

/* ---- Sections ---- */

typedef struct ItemReader {
    Parser *parser;
    OmpItem *item;
    Buffer text;
    bool allows_stride;
    bool spans_several;        /* a dimension so far may have more than one element */
    bool surely_spans_several; /* and its length is a constant */
} ItemReader;

static Expr *parse_bound(ItemReader *reader)
{
    Parser *parser = reader->parser;
    if (at(parser, TOKEN_COLON) || at(parser, TOKEN_RIGHT_BRACKET))
        return NULL;
    Expr *bound = make_rvalue(parser, parse_expression(parser));
    describe(&reader->text, bound);
    if (is_error(bound) || ctype_is_integer(bound->type))
        return bound;
    error_at(parser, bound->loc, "the bounds of an array section must be integers");
    return error_expr(parser, bound->loc);
}

static bool accept_colon(ItemReader *reader)
{
    if (!accept_token(reader->parser, TOKEN_COLON))
        return false;
    buffer_u8(&reader->text, ':');
    return true;
}

static void check_constant_bounds(ItemReader *reader, const CType *array, Expr *lower, Expr *count, SourceLoc loc)
{
    Int128 start = 0, length = 0;
    bool has_start = evaluate_integer(lower, &start), has_length = evaluate_integer(count, &length);
    bool is_fixed = array->kind == CTYPE_ARRAY && array->is_complete && !array->length_variable && array->length;
    bool is_partial = array->kind != CTYPE_ARRAY || (is_fixed && has_length && length != (Int128)array->length);
    bool leaves_gaps =
        (reader->spans_several && is_partial) || (reader->surely_spans_several && has_start && start > 0);
    if (has_length && length < 0)
        error_at(reader->parser, loc, "the length of an array section cannot be negative");
    else if (is_fixed && has_start && (start < 0 || start + length > (Int128)array->length))
        error_at(reader->parser, loc, "the section does not fit in an array of %llu elements",
                 (unsigned long long)array->length);
    else if (leaves_gaps && !reader->allows_stride)
        error_at(reader->parser, loc, "the array section is not contiguous");
    reader->item->spans_pointers |= reader->spans_several && array->kind != CTYPE_ARRAY;
    reader->spans_several |= !has_length || length > 1;
    reader->surely_spans_several |= has_length && length > 1;
}

/* After `[`. Gives the first element. */
static Expr *parse_subscript(ItemReader *reader, Expr *base, SourceLoc loc)
{
    Parser *parser = reader->parser;
    const CType *size_type = basic_type(parser, CTYPE_ULONG);
    buffer_u8(&reader->text, '[');
    Expr *lower = parse_bound(reader), *count = NULL, *stride = NULL;
    bool is_section = accept_colon(reader);
    if (is_section)
        count = parse_bound(reader);
    if (is_section && accept_colon(reader))
        stride = parse_bound(reader);
    buffer_u8(&reader->text, ']');
    if (!lower && !is_section)
        syntax_error(parser, parser->token.loc, "expected expression");
    expect_closing(parser, TOKEN_RIGHT_BRACKET, loc);

    lower = lower ? lower : make_integer(parser, 0, size_type, loc);
    Expr *element = make_subscript(parser, base, lower, loc);
    if (is_error(element) || (count && is_error(count)) || (stride && is_error(stride)))
        return error_expr(parser, loc);
    if (!is_section && !reader->item->dimensions.count)
        return element;
    if (!is_section)
        count = make_integer(parser, 1, size_type, loc);

    Int128 steps = 1;
    if (stride && (!evaluate_integer(stride, &steps) || steps != 1)) {
        reader->item->has_stride = true;
        if (!reader->allows_stride)
            error_at(parser, stride->loc, "only 'target update' takes an array section with a stride");
        else if (steps <= 0)
            error_at(parser, stride->loc, "the stride of an array section must be positive");
    }
    Expr *one = make_integer(parser, 1, size_type, loc), *element_size = make_sizeof(parser, element->type, loc);
    stride = stride ? as_size(parser, stride) : one;
    if (!count && (base->type->kind != CTYPE_ARRAY || !base->type->is_complete)) {
        error_at(parser, loc, "this section needs a length, since the size of the array is not known");
        return error_expr(parser, loc);
    }
    if (!count) {
        count = make_binary(parser, EXPR_DIVIDE, make_sizeof(parser, base->type, loc), element_size, loc);
        count = make_binary(parser, EXPR_SUBTRACT, count, as_size(parser, lower), loc);
        count = make_binary(parser, EXPR_ADD, count, make_binary(parser, EXPR_SUBTRACT, stride, one, loc), loc);
        count = make_binary(parser, EXPR_DIVIDE, count, stride, loc);
    }
    check_constant_bounds(reader, base->type, lower, count, loc);
    OmpDimension dimension = {as_size(parser, count), make_binary(parser, EXPR_MULTIPLY, stride, element_size, loc)};
    array_push(parser->arena, &reader->item->dimensions, dimension);
    return element;
}

static Expr *parse_locator(ItemReader *reader)
{
    Parser *parser = reader->parser;
    SourceLoc loc = parser->token.loc;
    Expr *expr;
    if (token_is_word(&parser->token) && peek(parser)->kind == TOKEN_LEFT_PAREN) {
        expr = parse_cast(parser);
        describe(&reader->text, expr);
    } else if (at(parser, TOKEN_STAR)) {
        expr = parse_cast(parser);
        buffer_u8(&reader->text, '*');
        if (expr->kind == EXPR_DEREF)
            describe(&reader->text, expr->operand);
    } else if (accept_token(parser, TOKEN_LEFT_PAREN)) {
        if (at(parser, TOKEN_LEFT_BRACKET))
            syntax_error(parser, loc, "OpenMP array shaping is not supported");
        expr = parse_expression(parser);
        describe(&reader->text, expr);
        expect_closing(parser, TOKEN_RIGHT_PAREN, loc);
    } else {
        Decl *variable = omp_parse_variable(parser);
        expr = variable ? make_reference(parser, variable, loc) : error_expr(parser, loc);
        buffer_puts(&reader->text, variable ? variable->name->text : "");
    }

    for (;;) {
        loc = parser->token.loc;
        bool is_arrow = at(parser, TOKEN_ARROW);
        if (accept_token(parser, TOKEN_LEFT_BRACKET)) {
            expr = parse_subscript(reader, expr, loc);
        } else if (accept_token(parser, TOKEN_DOT) || accept_token(parser, TOKEN_ARROW)) {
            if (reader->item->dimensions.count)
                syntax_error(parser, loc, "an array section has no members");
            Identifier *member = expect_identifier(parser);
            if (!member)
                return error_expr(parser, loc);
            buffer_printf(&reader->text, "%s%s", is_arrow ? "->" : ".", member->name->text);
            expr = make_member(parser, expr, member->name, is_arrow, loc);
        } else {
            return expr;
        }
    }
}

bool omp_parse_item(Parser *parser, OmpItem *item, bool allows_stride)
{
    *item = (OmpItem){.loc = parser->token.loc};
    ItemReader reader = {
        .parser = parser, .item = item, .text = buffer_make(parser->arena), .allows_stride = allows_stride};
    Expr *first = parse_locator(&reader);
    if (is_error(first))
        return false;
    if (!first->is_lvalue || (first->kind == EXPR_MEMBER && first->member->is_bit_field)) {
        error_at(parser, item->loc, "expected an lvalue that has an address, or an array section");
        return false;
    }
    item->text = buffer_string(&reader.text);
    if (!first->type->is_complete) {
        error_at(parser, item->loc, "'%s' has the incomplete type %s", item->text, quoted(parser, first->type));
        return false;
    }
    item->first = first;
    item->variable = root_variable(first);
    item->size = make_sizeof(parser, first->type, item->loc);
    for (uint32_t i = 0; i < item->dimensions.count; i++)
        item->size = make_binary(parser, EXPR_MULTIPLY, item->dimensions.at[i].count, item->size, item->loc);
    return true;
}
