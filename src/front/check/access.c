/* Names, addresses, subscripts, members, calls and sizes. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/unicode.h"

#include <string.h>

Expr *make_reference(Parser *parser, Decl *decl, SourceLoc loc)
{
    decl->is_mentioned = true;
    decl->read_count++;
    if (decl->kind == DECL_ENUMERATOR) {
        Expr *literal = make_integer(parser, decl->value, decl->type, loc);
        literal->is_folded = true;
        return literal;
    }
    decl->is_referenced |=
        !parser->unevaluated || decl->type->is_variably_modified || decl->storage == STORAGE_AUTOMATIC;
    Expr *expr = new_expr(parser, decl->type->kind == CTYPE_ERROR ? EXPR_ERROR : EXPR_DECL, decl->type, loc);
    expr->decl = decl;
    expr->is_lvalue = true;
    return expr;
}

static const Expr *whole_object(const Expr *lvalue)
{
    while (IS_AMONG(lvalue->kind, EXPRS_PART))
        lvalue = lvalue->kind == EXPR_ELEMENT ? lvalue->left : lvalue->operand;
    return lvalue;
}

void note_address_taken(const Expr *lvalue)
{
    lvalue = whole_object(lvalue);
    if (lvalue->kind == EXPR_DECL || lvalue->kind == EXPR_COMPOUND_LITERAL)
        lvalue->decl->is_address_taken = true;
}

void note_written(Parser *parser, const Expr *lvalue)
{
    if (parser->references)
        change_action(parser->references, lvalue, ACTION_WRITES);
    lvalue = whole_object(lvalue);
    if (lvalue->kind == EXPR_DECL)
        lvalue->decl->is_written = true;
}

Expr *make_address(Parser *parser, Expr *operand, SourceLoc loc)
{
    const Expr *whole = whole_object(operand);
    if (is_error(operand))
        return operand;
    if (!operand->is_lvalue)
        return fail_at(parser, loc, "cannot take the address of an rvalue of type %s", quoted(parser, operand->type));
    if (bit_field_of(operand) || operand->kind == EXPR_ELEMENT || operand->kind == EXPR_SWIZZLE)
        return fail_at(parser, loc, "cannot take the address of a %s",
                       operand->kind == EXPR_MEMBER ? "bit-field" : "vector element");
    if (operand->type->qualifiers & QUALIFIER_BIG_ENDIAN && operand->type->kind != CTYPE_ARRAY)
        return fail_at(parser, loc, "cannot take the address of a big-endian member");
    if (whole->kind == EXPR_DECL && whole->decl->is_register)
        return fail_at(parser, loc, "cannot take the address of register variable '%s'", whole->decl->name->text);
    note_address_taken(operand);
    return new_unary(parser, EXPR_ADDRESS, ctype_pointer(parser->types, operand->type), operand, loc);
}

Expr *make_deref(Parser *parser, Expr *pointer, SourceLoc loc)
{
    pointer = make_rvalue(parser, pointer);
    if (pointer->type->kind != CTYPE_POINTER)
        return is_error(pointer) ? pointer
                                 : fail_at(parser, loc, "indirection requires pointer operand (%s invalid)",
                                           quoted(parser, pointer->type));
    Expr *expr = new_unary(parser, EXPR_DEREF, pointer->type->element, pointer, loc);
    expr->is_lvalue = true;
    return expr;
}

static bool repeats_lane(const Expr *swizzle)
{
    for (uint64_t i = 1; i < swizzle->type->length; i++) {
        if (memchr(swizzle->lanes, swizzle->lanes[i], i))
            return true;
    }
    return false;
}

bool check_modifiable(Parser *parser, const Expr *lvalue, SourceLoc loc)
{
    const CType *type = lvalue->type;
    if (is_error(lvalue))
        return false;
    note_written(parser, lvalue);
    if (!lvalue->is_lvalue || type->kind == CTYPE_FUNCTION || (lvalue->kind == EXPR_SWIZZLE && repeats_lane(lvalue))) {
        error_at(parser, loc, "expression is not assignable");
    } else if (type->kind == CTYPE_ARRAY) {
        error_at(parser, loc, "array type %s is not assignable", quoted(parser, type));
    } else if (type->qualifiers & QUALIFIER_CONST && lvalue->kind == EXPR_DECL) {
        error_at(parser, loc, "cannot assign to variable '%s' with const-qualified type %s", lvalue->decl->name->text,
                 quoted(parser, type));
        note_at(parser, lvalue->decl->loc, "variable '%s' declared const here", lvalue->decl->name->text);
    } else if (type->qualifiers & QUALIFIER_CONST) {
        error_at(parser, loc, "cannot assign to a read-only object of const-qualified type %s", quoted(parser, type));
    } else if (ctype_is_record(type) && type->tag->has_const_member) {
        error_at(parser, loc, "cannot assign to an object of type %s, which has a const member", quoted(parser, type));
    } else {
        return type->is_complete || require_complete(parser, type, loc, "the target of the assignment");
    }
    return false;
}

/* ---- Parts ---- */

static Expr *as_part_of(Parser *parser, Expr *part, const Expr *whole)
{
    const CType *outer = whole->type;
    part->is_lvalue = whole->is_lvalue;
    if (!whole->is_lvalue && part->type->kind != CTYPE_ARRAY)
        part->type = ctype_unqualified(parser->types, part->type);
    else if (outer->qualifiers)
        part->type = ctype_qualified(parser->types, part->type,
                                     outer->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE | QUALIFIER_BIG_ENDIAN));
    if (outer->address_space)
        part->type = ctype_in_address_space(parser->types, part->type, outer->address_space);
    return part;
}

static Expr *make_element(Parser *parser, Expr *vector, Expr *index, SourceLoc loc)
{
    index = convert_to(parser, index, basic_type(parser, CTYPE_LONG));
    return as_part_of(parser, new_binary(parser, EXPR_ELEMENT, vector->type->element, vector, index, loc), vector);
}

Expr *make_subscript(Parser *parser, Expr *base, Expr *index, SourceLoc loc)
{
    index = make_rvalue(parser, index);
    if (base->type->kind == CTYPE_VECTOR && ctype_is_integer(index->type))
        return make_element(parser, base, index, loc);
    warn_about_index(parser, base, index);
    base = make_rvalue(parser, base);
    if (is_error(base) || is_error(index))
        return error_expr(parser, loc);
    if (base->type->kind != CTYPE_POINTER && index->type->kind != CTYPE_POINTER && base->type->kind != CTYPE_VECTOR)
        return fail_at(parser, loc, "subscripted value of type %s is not an array, pointer, or vector",
                       quoted(parser, base->type));
    if (!ctype_is_integer(base->type) && !ctype_is_integer(index->type))
        return fail_at(parser, start_of(index), "array subscript is not an integer");
    const CType *pointer = ctype_is_integer(base->type) ? index->type : base->type;
    if (pointer->kind == CTYPE_POINTER && pointer->element->kind == CTYPE_FUNCTION)
        return fail_at(parser, loc, "subscript of pointer to function type %s", quoted(parser, pointer->element));
    Expr *element = make_deref(parser, make_binary(parser, EXPR_ADD, base, index, loc), loc);
    element->is_subscript = element->kind == EXPR_DEREF;
    return element;
}

/* Returns how many lanes the name picks; 0 if it is not valid. */
static uint32_t read_swizzle(const Name *name, uint32_t length, uint8_t *lanes)
{
    const char *text = name->text;
    uint32_t half = (length + 1) / 2, count = 0;
    bool is_strided = strcmp(text, "even") == 0 || strcmp(text, "odd") == 0;
    if (is_strided || strcmp(text, "lo") == 0 || strcmp(text, "hi") == 0) {
        for (uint32_t i = 0; i < half; i++)
            lanes[i] =
                (uint8_t)min_u32(is_strided ? 2 * i + (*text == 'o') : i + (*text == 'h' ? half : 0), length - 1);
        return half;
    }
    bool is_numeric = (*text | 0x20) == 's';
    const char *letters = strchr("xyzw", *text) ? "xyzw" : "rgba";
    for (text += is_numeric; *text && count < 16; text++) {
        const char *letter = strchr(letters, *text);
        uint32_t lane = is_numeric ? digit_value((uint8_t)*text) : letter ? (uint32_t)(letter - letters) : UINT32_MAX;
        if (lane >= length)
            return 0;
        lanes[count++] = (uint8_t)lane;
    }
    return *text ? 0 : count;
}

static Expr *make_swizzle(Parser *parser, Expr *vector, const Name *name, SourceLoc loc)
{
    const CType *type = vector->type;
    uint8_t *lanes = arena_allocate(parser->arena, max_u64(type->length, 16));
    uint32_t count = read_swizzle(name, (uint32_t)type->length, lanes);
    if (!count)
        return fail_at(parser, loc, "type %s has no component '%s'", quoted(parser, type), name->text);
    if (vector->kind == EXPR_SWIZZLE) {
        for (uint32_t i = 0; i < count; i++)
            lanes[i] = vector->lanes[lanes[i]];
        vector = vector->operand;
    }
    if (count == 1)
        return make_element(parser, vector, make_integer(parser, *lanes, basic_type(parser, CTYPE_LONG), loc), loc);
    Expr *swizzle =
        new_unary(parser, EXPR_SWIZZLE, ctype_vector(parser->types, type->element, count, true), vector, loc);
    swizzle->lanes = lanes;
    return as_part_of(parser, swizzle, vector);
}

static Expr *report_member_misuse(Parser *parser, const CType *type, bool is_arrow, SourceLoc loc)
{
    if (type->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    if (is_arrow && type->kind != CTYPE_POINTER)
        return fail_at(parser, loc, "member reference type %s is not a pointer%s", quoted(parser, type),
                       ctype_is_record(type) ? "; did you mean to use '.'?" : "");
    if (type->kind == CTYPE_POINTER && ctype_is_record(type->element))
        return fail_at(parser, loc, "member reference type %s is a pointer; did you mean to use '->'?",
                       quoted(parser, type));
    return fail_at(parser, loc, "member reference base type %s is not a structure or union", quoted(parser, type));
}

Expr *make_member(Parser *parser, Expr *base, const Name *name, bool is_arrow, SourceLoc loc)
{
    if (is_arrow) {
        base = make_rvalue(parser, base);
        if (base->type->kind != CTYPE_POINTER)
            return report_member_misuse(parser, base->type, true, loc);
        base = make_deref(parser, base, loc);
        base->is_implicit = true;
    }
    if (base->type->is_ext_vector)
        return make_swizzle(parser, base, name, loc);
    if (!ctype_is_record(base->type))
        return report_member_misuse(parser, base->type, false, loc);
    if (!base->type->is_complete && !require_complete(parser, base->type, loc, "the base of the member access"))
        return error_expr(parser, loc);
    if (base->type->qualifiers & QUALIFIER_ATOMIC)
        return fail_at(parser, loc, "a member of an atomic struct or union cannot be accessed on its own");
    for (;;) {
        const Member *member = find_member(parser, base->type->tag, name);
        if (!member) {
            report_no_member(parser, base->type, name, loc);
            return error_expr(parser, loc);
        }
        Expr *part = new_unary(parser, EXPR_MEMBER, member->type, base, loc);
        part->member = member;
        note_reference(parser->references, member->name,
                       (Reference){loc, ACTION_READS, ENTITY_MEMBER, .tag = base->type->tag}, part);
        base = as_part_of(parser, part, base);
        if (member->name)
            return base;
    }
}

/* ---- Calls ---- */

Decl *named_callee(const Expr *call)
{
    const Expr *callee = call->callee;
    return callee->kind == EXPR_ADDRESS && callee->operand->kind == EXPR_DECL ? callee->operand->decl : NULL;
}

bool check_argument_count(Parser *parser, uint32_t count, uint32_t least, uint32_t most, SourceLoc loc)
{
    if (count >= least && count <= most)
        return true;
    error_at(parser, loc, "too %s arguments to function call, expected %s%u, have %u", count < least ? "few" : "many",
             least == most   ? ""
             : count < least ? "at least "
                             : "at most ",
             count < least ? least : most, count);
    return false;
}

Expr *make_call(Parser *parser, Expr *callee, Expr **arguments, uint32_t count, SourceLoc loc)
{
    Decl *named = callee->kind == EXPR_DECL && callee->decl->kind == DECL_FUNCTION ? callee->decl : NULL;
    bool was_taken = named && named->is_address_taken;
    if (parser->references)
        change_action(parser->references, callee, ACTION_CALLS);
    callee = make_rvalue(parser, callee);
    if (named)
        named->is_address_taken = was_taken;
    if (callee->type->kind != CTYPE_POINTER || callee->type->element->kind != CTYPE_FUNCTION)
        return is_error(callee) ? callee
                                : fail_at(parser, loc, "called object type %s is not a function or function pointer",
                                          quoted(parser, callee->type));
    const CType *type = callee->type->element;
    uint32_t fixed = type->has_prototype ? type->parameter_count : 0;
    if (!check_argument_count(parser, count, fixed, type->has_prototype && !type->is_variadic ? fixed : UINT32_MAX,
                              loc)) {
        if (named)
            note_at(parser, named->loc, "'%s' declared here", named->name->text);
        return error_expr(parser, loc);
    }
    if (type->element->kind != CTYPE_VOID && !require_complete(parser, type->element, loc, "the call's result"))
        return error_expr(parser, loc);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i < fixed ? convert_as_assigned(parser, arguments[i], type->parameters[i], PASSING)
                                 : promote_argument(parser, arguments[i]);
    Expr *call = new_call(parser, EXPR_CALL, type->element, arguments, count, callee->loc);
    if (is_error(call))
        return error_expr(parser, loc);
    call->callee = attach(parser, call, callee);
    if (named && named->attributes & CATTR_RETURNS_TWICE && parser->function.body)
        parser->function.body->calls_returns_twice = true;
    warn_about_call(parser, call);
    return call;
}

Expr *make_sizeof(Parser *parser, const CType *type, SourceLoc loc)
{
    const CType *size_type = basic_type(parser, CTYPE_ULONG);
    if (type->kind == CTYPE_ERROR ||
        (type->kind != CTYPE_VOID && !require_complete(parser, type, loc, "the operand of 'sizeof'")))
        return error_expr(parser, loc);
    Expr *size = type->has_variable_size ? new_expr(parser, EXPR_VARIABLE_SIZE, size_type, loc)
                                         : make_integer(parser, type->size, size_type, loc);
    if (type->has_variable_size)
        size->sized_type = type;
    size->is_folded = true;
    return size;
}
