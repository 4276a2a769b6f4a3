/* Finding a builtin by its name; and those that concern types, control and memory. */
#include "base/bits.h"
#include "base/text.h"
#include "front/builtins/table.h"
#include "front/declaration.h"
#include "front/features.h"
#include "front/tree/constant.h"
#include "front/tree/object_size.h"
#include "ir/target.h"

#include <string.h>

Expr *new_builtin(Parser *parser, Builtin builtin, const CType *type, Expr *const *arguments, uint32_t count,
                  SourceLoc loc)
{
    Expr *expr = new_call(parser, EXPR_BUILTIN, type, arguments, count, loc);
    if (!is_error(expr))
        expr->builtin = builtin;
    return expr;
}

Expr *finish_builtin(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call, const CType *result)
{
    return new_builtin(parser, info->builtin, result, call->arguments, call->count, call->loc);
}

static const CType *void_pointer(Parser *parser, unsigned qualifiers)
{
    return ctype_pointer(parser->types, ctype_qualified(parser->types, basic_type(parser, CTYPE_VOID), qualifiers));
}

Expr *pass_argument(Parser *parser, const BuiltinCall *call, uint32_t i, const CType *type)
{
    return call->arguments[i] = convert_as_assigned(parser, call->arguments[i], type, PASSING);
}

Expr *int_literal(Parser *parser, Int128 value, SourceLoc loc)
{
    return make_integer(parser, value, basic_type(parser, CTYPE_INT), loc);
}

Expr *literal_between(Parser *parser, Expr *argument, int64_t least, int64_t most)
{
    Int128 value;
    if (!require_integer_constant(parser, argument, &value))
        return error_expr(parser, argument->loc);
    if (value < least || value > most)
        return fail_at(parser, start_of(argument), "this argument must be between %lld and %lld", (long long)least,
                       (long long)most);
    return make_integer(parser, value, basic_type(parser, most > INT32_MAX ? CTYPE_ULONG : CTYPE_INT), argument->loc);
}

Expr *wrong_argument(Parser *parser, const Expr *argument, const char *wanted)
{
    if (is_error(argument))
        return error_expr(parser, argument->loc);
    return fail_at(parser, start_of(argument), "this argument must be %s, not %s", wanted,
                   quoted(parser, argument->type));
}

/* ---- Variable arguments ---- */

static Expr *va_list_address(Parser *parser, Expr *list)
{
    const CType *type = parser->types->va_list;
    if (type->kind != CTYPE_ARRAY)
        return list->is_lvalue && ctypes_compatible_unqualified(list->type, type)
                   ? make_address(parser, list, list->loc)
                   : wrong_argument(parser, list, "a va_list");
    list = make_rvalue(parser, list);
    bool is_valid = list->type->kind == CTYPE_POINTER &&
                    (list->type->element->plain == type->element || list->type->element->kind == CTYPE_VOID);
    return is_valid ? list : wrong_argument(parser, list, "a va_list");
}

static Expr *check_va(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const Decl *function = parser->function.decl;
    if (info->builtin == BUILTIN_VA_START && (!function || !function->type->is_variadic))
        return fail_at(parser, call->loc, "'va_start' used in a function with fixed arguments");
    uint32_t count = info->builtin == BUILTIN_VA_COPY ? 2 : 1;
    for (uint32_t i = 0; i < count; i++)
        call->arguments[i] = va_list_address(parser, call->arguments[i]);
    return new_builtin(parser, info->builtin, basic_type(parser, CTYPE_VOID), call->arguments, count, call->loc);
}

static Expr *parse_va_arg(Parser *parser, SourceLoc loc)
{
    Expr *list = va_list_address(parser, parse_assignment(parser));
    expect(parser, TOKEN_COMMA);
    uint32_t mark = parser->pending_lengths.count;
    const CType *type = ctype_unqualified(parser->types, parse_type_name(parser)),
                *promoted = promoted_argument_type(parser, type);
    if (!type->is_complete || type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION)
        list = fail_at(parser, loc, "'va_arg' cannot read a value of type %s", quoted(parser, type));
    else if (promoted->size != type->size)
        warn_at(parser, WARNING_VARARGS, loc, "an argument of type %s is promoted to %s when it is passed",
                quoted(parser, type), quoted(parser, promoted));
    return after_lengths(parser, mark,
                         convert_to(parser, new_builtin(parser, BUILTIN_VA_ARG, promoted, &list, 1, loc), type));
}

/* ---- Those that the parser works out ---- */

static Expr *parse_offset_step(Parser *parser, Expr *place, Expr **offset, SourceLoc loc)
{
    const CType *size_type = basic_type(parser, CTYPE_ULONG);
    if (accept_token(parser, TOKEN_LEFT_BRACKET)) {
        Expr *index = make_rvalue(parser, parse_expression(parser));
        expect(parser, TOKEN_RIGHT_BRACKET);
        if (place->type->kind != CTYPE_ARRAY || !ctype_is_integer(index->type))
            return is_error(place) || is_error(index) ? error_expr(parser, loc)
                                                      : fail_at(parser, loc, "invalid subscript in 'offsetof'");
        index = make_binary(parser, EXPR_MULTIPLY, convert_to(parser, index, size_type),
                            make_sizeof(parser, place->type->element, loc), loc);
        *offset = make_binary(parser, EXPR_ADD, *offset, index, loc);
        return new_expr(parser, EXPR_ERROR, place->type->element, loc);
    }
    loc = parser->token.loc;
    const Identifier *name = expect_identifier(parser);
    Expr *member = name ? make_member(parser, place, name->name, false, loc) : error_expr(parser, loc);
    if (bit_field_of(member))
        return fail_at(parser, loc, "cannot compute the offset of bit-field '%s'", name->name->text);
    for (const Expr *part = member; part != place && part->kind == EXPR_MEMBER; part = part->operand)
        *offset =
            make_binary(parser, EXPR_ADD, *offset, make_integer(parser, part->member->offset, size_type, loc), loc);
    return member;
}

static Expr *parse_offsetof(Parser *parser, SourceLoc loc)
{
    /* Only the type of `place` matters. */
    Expr *place = new_expr(parser, EXPR_ERROR, parse_type_name(parser), loc);
    Expr *offset = make_integer(parser, 0, basic_type(parser, CTYPE_ULONG), loc);
    expect(parser, TOKEN_COMMA);
    do
        place = parse_offset_step(parser, place, &offset, loc);
    while (accept_token(parser, TOKEN_DOT) || at(parser, TOKEN_LEFT_BRACKET));
    return is_error(place) ? error_expr(parser, loc) : offset;
}

static Expr *parse_types_compatible(Parser *parser, SourceLoc loc)
{
    uint32_t mark = parser->pending_lengths.count;
    const CType *a = parse_type_name(parser);
    expect(parser, TOKEN_COMMA);
    const CType *b = parse_type_name(parser);
    parser->pending_lengths.count = mark;
    return int_literal(parser, ctypes_compatible_unqualified(a, b), loc);
}

static Expr *parse_choose_expr(Parser *parser, SourceLoc loc)
{
    Int128 condition = 0;
    bool is_valid = parse_integer_constant(parser, &condition);
    Expr *choices[2];
    for (int i = 0; i < 2; i++) {
        expect(parser, TOKEN_COMMA);
        parser->unreachable += i != !condition;
        choices[i] = parse_assignment(parser);
        parser->unreachable -= i != !condition;
    }
    return is_valid ? choices[!condition] : error_expr(parser, loc);
}

static Expr *parse_convertvector(Parser *parser, SourceLoc loc)
{
    Expr *vector = make_rvalue(parser, parse_assignment(parser));
    expect(parser, TOKEN_COMMA);
    const CType *type = ctype_unqualified(parser->types, parse_type_name(parser));
    if (vector->type->kind != CTYPE_VECTOR || type->kind != CTYPE_VECTOR || type->length != vector->type->length)
        return wrong_argument(parser, vector, "a vector of the same length as the type");
    return new_unary(parser, EXPR_CONVERT, type, vector, loc);
}

static bool is_plain_bits(const CType *type)
{
    return IS_AMONG(type->kind, CTYPE_VECTOR, CTYPES_STANDARD_INTEGER, CTYPES_INT128, CTYPES_HALF, CTYPE_FLOAT,
                    CTYPE_DOUBLE);
}

static Expr *parse_bit_cast(Parser *parser, SourceLoc loc)
{
    const CType *type = ctype_unqualified(parser->types, parse_type_name(parser));
    expect(parser, TOKEN_COMMA);
    Expr *value = make_rvalue(parser, parse_assignment(parser));
    if (is_error(value) || type->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    if (!type->is_complete || !value->type->is_complete || type->size != value->type->size ||
        type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION)
        return fail_at(parser, loc, "cannot cast the bits of type %s to %s, which differs in size",
                       quoted(parser, value->type), quoted(parser, type));
    if (is_plain_bits(type) && is_plain_bits(value->type))
        return new_unary(parser, EXPR_BITCAST, type, value, loc);
    CType *view = ctype_copy(parser->types, type);
    view->may_alias = true;
    view->alignment = value->type->alignment;
    Expr *address = make_address(parser, make_temporary(parser, value->type, value), loc);
    return make_rvalue(parser,
                       make_deref(parser, convert_to(parser, address, ctype_pointer(parser->types, view)), loc));
}

static Expr *check_constant_p(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expr *value = call->arguments[0] = make_rvalue(parser, call->arguments[0]);
    CConstant constant;
    if (evaluate_scalar(value, &constant))
        return int_literal(parser,
                           constant.kind != CCONSTANT_ADDRESS || (constant.address.string && !constant.address.offset),
                           call->loc);
    if (!ctype_is_real(value->type) || has_side_effects(value))
        return int_literal(parser, 0, call->loc);
    return finish_builtin(parser, info, call, basic_type(parser, CTYPE_INT));
}

static Expr *check_classify_type(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    enum {
        VOID = 0,
        INTEGER = 1,
        BOOLEAN = 4,
        POINTER = 5,
        REAL = 8,
        COMPLEX = 9,
        STRUCT = 12,
        UNION = 13,
        VECTOR = 19
    };
    static const uint8_t classes[CTYPE_FUNCTION] = {
        [CTYPE_BOOL] = BOOLEAN,
        [CTYPE_CHAR... CTYPE_UINT128] = INTEGER,
        [CTYPE_BF16... CTYPE_LDOUBLE] = REAL,
        [CTYPE_COMPLEX] = COMPLEX,
        [CTYPE_POINTER] = POINTER,
        [CTYPE_VECTOR] = VECTOR,
        [CTYPE_STRUCT] = STRUCT,
        [CTYPE_UNION] = UNION,
    };
    (void)info;
    return int_literal(parser, classes[make_rvalue(parser, call->arguments[0])->type->kind], call->loc);
}

static Expr *check_object_size(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const Expr *pointer = pass_argument(parser, call, 0, void_pointer(parser, QUALIFIER_CONST | QUALIFIER_VOLATILE));
    Expr *mode = call->arguments[1] = literal_between(parser, call->arguments[1], 0, SIZE_IN_SUBOBJECT | SIZE_AT_LEAST);
    if (is_error(mode))
        return mode;
    const CType *type = basic_type(parser, CTYPE_ULONG);
    Int128 size = bytes_left_in_variable(pointer, mode->integer & SIZE_IN_SUBOBJECT);
    if (size >= 0)
        return make_integer(parser, size, type, call->loc);
    /* The optimizer sees whole objects, which give no lower bound for a part of one. */
    if (!parser->function.body || has_side_effects(pointer) || mode->integer == (SIZE_IN_SUBOBJECT | SIZE_AT_LEAST))
        return make_integer(parser, unknown_object_size((uint64_t)mode->integer), type, call->loc);
    parser->function.body->asks_object_size = true;
    return finish_builtin(parser, info, call, type);
}

static Expr *check_position(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    SourcePosition position = source_position(parser->context->sources, call->loc);
    if (info->kind == CTYPE_UINT)
        return make_integer(parser, *info->name == 'L' ? position.line : position.column,
                            basic_type(parser, CTYPE_UINT), call->loc);
    const Decl *function = parser->function.decl;
    const char *text = strcmp(info->name, "FILE") == 0 ? position.file->text
                       : function && function->name    ? function->name->text
                                                       : "";
    return make_rvalue(parser, make_string(parser, (Bytes){(const uint8_t *)text, strlen(text) + 1},
                                           basic_type(parser, CTYPE_CHAR), call->loc));
}

static Expr *check_lock_free(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    (void)info;
    Int128 size;
    if (!require_integer_constant(parser, call->arguments[0], &size))
        return error_expr(parser, call->loc);
    return make_integer(parser, size > 0 && size <= 8 && is_power_of_two((uint64_t)size),
                        basic_type(parser, CTYPE_BOOL), call->loc);
}

static Expr *check_identity(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    return pass_argument(parser, call, 0, info->kind ? basic_type(parser, info->kind) : void_pointer(parser, 0));
}

/* Instruction caches are coherent on x86-64, so only the arguments are evaluated. */
static Expr *check_clear_cache(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    (void)info;
    return make_cast(parser, make_binary(parser, EXPR_COMMA, call->arguments[0], call->arguments[1], call->loc),
                     basic_type(parser, CTYPE_VOID), call->loc);
}

/* ---- Control and memory ---- */

static Expr *check_plain(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    for (uint32_t i = 0; i < call->count; i++)
        call->arguments[i] = make_condition(parser, call->arguments[i]);
    return finish_builtin(parser, info, call, basic_type(parser, info->kind));
}

static Expr *check_expect(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const CType *type = basic_type(parser, CTYPE_LONG);
    pass_argument(parser, call, 0, type);
    pass_argument(parser, call, 1, type);
    return new_builtin(parser, info->builtin, type, call->arguments, 2, call->loc);
}

static Expr *check_assume_aligned(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    pass_argument(parser, call, 0, void_pointer(parser, QUALIFIER_CONST | QUALIFIER_VOLATILE));
    call->arguments[1] = literal_between(parser, call->arguments[1], 1, UINT32_MAX);
    if (call->count > 2)
        pass_argument(parser, call, 2, basic_type(parser, CTYPE_ULONG));
    return finish_builtin(parser, info, call, void_pointer(parser, 0));
}

static Expr *check_prefetch(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expr *arguments[] = {
        pass_argument(parser, call, 0, void_pointer(parser, QUALIFIER_CONST | QUALIFIER_VOLATILE)),
        call->count > 1 ? literal_between(parser, call->arguments[1], 0, 1) : int_literal(parser, 0, call->loc),
        call->count > 2 ? literal_between(parser, call->arguments[2], 0, 3) : int_literal(parser, 3, call->loc)};
    return new_builtin(parser, info->builtin, basic_type(parser, CTYPE_VOID), arguments, 3, call->loc);
}

static Expr *check_alloca(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expr *arguments[] = {pass_argument(parser, call, 0, basic_type(parser, CTYPE_ULONG)),
                         call->count > 1 ? literal_between(parser, call->arguments[1], 8, INT32_MAX)
                                         : int_literal(parser, 128, call->loc)};
    arguments[1]->integer /= 8;
    if (!is_error(arguments[1]) && !is_power_of_two((uint64_t)arguments[1]->integer))
        return fail_at(parser, arguments[1]->loc, "requested alignment is not a power of 2");
    return new_builtin(parser, info->builtin, void_pointer(parser, 0), arguments, 2, call->loc);
}

static Expr *check_address_of(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    (void)info;
    return make_address(parser, call->arguments[0], call->loc);
}

/* The hint for the cache is dropped. */
static Expr *check_nontemporal(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    Expr *object = make_deref(parser, call->arguments[call->count - 1], call->loc);
    if (call->count == 1)
        return make_rvalue(parser, object);
    return make_cast(parser, make_assignment(parser, object, call->arguments[0], call->loc),
                     basic_type(parser, info->kind), call->loc);
}

static Expr *check_frame(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    call->arguments[0] = literal_between(parser, call->arguments[0], 0, UINT16_MAX);
    return finish_builtin(parser, info, call, void_pointer(parser, 0));
}

static Expr *check_jump(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    pass_argument(parser, call, 0, void_pointer(parser, 0));
    if (call->count > 1)
        call->arguments[1] = literal_between(parser, call->arguments[1], 1, 1);
    else if (parser->function.body)
        parser->function.body->calls_returns_twice = true;
    return finish_builtin(parser, info, call, basic_type(parser, info->kind));
}

/* ---- The table ---- */

static const BuiltinInfo builtins[] = {
    {"va_arg", .parse = parse_va_arg},
    {"offsetof", .parse = parse_offsetof},
    {"types_compatible_p", .parse = parse_types_compatible},
    {"choose_expr", .parse = parse_choose_expr},
    {"convertvector", .parse = parse_convertvector},
    {"bit_cast", .parse = parse_bit_cast},
    {"va_start", check_va, 1, 2, .builtin = BUILTIN_VA_START},
    {"c23_va_start", check_va, 1, 2, .builtin = BUILTIN_VA_START},
    ROW("va_end", check_va, 1, .builtin = BUILTIN_VA_END),
    ROW("va_copy", check_va, 2, .builtin = BUILTIN_VA_COPY),
    ROW("expect", check_expect, 2, .builtin = BUILTIN_EXPECT),
    ROW("expect_with_probability", check_expect, 3, .builtin = BUILTIN_EXPECT),
    ROW("unpredictable", check_identity, 1, .kind = CTYPE_LONG),
    ROW("constant_p", check_constant_p, 1, .builtin = BUILTIN_CONSTANT_P),
    ROW("classify_type", check_classify_type, 1, .kind = CTYPE_INT),
    ROW("object_size", check_object_size, 2, .builtin = BUILTIN_OBJECT_SIZE),
    ROW("dynamic_object_size", check_object_size, 2, .builtin = BUILTIN_DYNAMIC_OBJECT_SIZE),
    ROW("assume", check_plain, 1, BUILTIN_ASSUME, .kind = CTYPE_VOID),
    ROW("unreachable", check_plain, 0, BUILTIN_UNREACHABLE, .kind = CTYPE_VOID),
    ROW("trap", check_plain, 0, BUILTIN_TRAP, .kind = CTYPE_VOID),
    ROW("debugtrap", check_plain, 0, BUILTIN_DEBUGTRAP, .kind = CTYPE_VOID),
    ROW("readcyclecounter", check_plain, 0, BUILTIN_CYCLE_COUNTER, .kind = CTYPE_ULLONG),
    {"assume_aligned", check_assume_aligned, 2, 3, .builtin = BUILTIN_ASSUME_ALIGNED},
    {"prefetch", check_prefetch, 1, 3, .builtin = BUILTIN_PREFETCH},
    ROW("alloca", check_alloca, 1, .builtin = BUILTIN_ALLOCA),
    ROW("alloca_with_align", check_alloca, 2, .builtin = BUILTIN_ALLOCA),
    ROW("frame_address", check_frame, 1, .builtin = BUILTIN_FRAME_ADDRESS),
    ROW("return_address", check_frame, 1, .builtin = BUILTIN_RETURN_ADDRESS),
    ROW("extract_return_addr", check_identity, 1, .kind = CTYPE_ERROR),
    ROW("frob_return_addr", check_identity, 1, .kind = CTYPE_ERROR),
    ROW("__clear_cache", check_clear_cache, 2, .kind = CTYPE_VOID),
    ROW("setjmp", check_jump, 1, BUILTIN_SETJMP, .kind = CTYPE_INT),
    ROW("longjmp", check_jump, 2, BUILTIN_LONGJMP, .kind = CTYPE_VOID),
    ROW("addressof", check_address_of, 1, .kind = CTYPE_ERROR),
    ROW("nontemporal_load", check_nontemporal, 1, .kind = CTYPE_ERROR),
    ROW("nontemporal_store", check_nontemporal, 2, .kind = CTYPE_VOID),
    ROW("LINE", check_position, 0, .kind = CTYPE_UINT),
    ROW("COLUMN", check_position, 0, .kind = CTYPE_UINT),
    ROW("FILE", check_position, 0, .kind = CTYPE_CHAR),
    ROW("FUNCTION", check_position, 0, .kind = CTYPE_CHAR),
    /* These have no prefix. */
    ROW("__atomic_always_lock_free", check_lock_free, 2, .kind = CTYPE_BOOL),
    ROW("__atomic_is_lock_free", check_lock_free, 2, .kind = CTYPE_BOOL),
    ROW("__c11_atomic_is_lock_free", check_lock_free, 1, .kind = CTYPE_BOOL),
    {0},
};

static const BuiltinInfo *const tables[] = {builtins, number_builtins, host_builtins};

/* An identifier's `builtin` is a table's number times TABLE_STEP plus a row, from 1; or one of these. */
enum {
    TABLE_STEP = 1024,
    NOT_A_BUILTIN = COUNT_OF(tables) * TABLE_STEP,
    AN_ATOMIC,
    A_TARGET_BUILTIN,
    A_LIBRARY_FUNCTION
};

#define PREFIX "__builtin_"

static bool has_prefix(const char *name)
{
    return starts_with(name, PREFIX);
}

static uint16_t classify(const COptions *options, const char *name, bool must_exist)
{
    /* alloca is no function of the library, so a call of it without a declaration means the builtin. */
    if (strncmp(name, "__", 2) != 0 && (options->is_strict || strcmp(name, "alloca") != 0))
        return NOT_A_BUILTIN;
    const char *stem = has_prefix(name) ? name + strlen(PREFIX) : name;
    for (size_t t = 0; t < COUNT_OF(tables) && !(tables[t] == host_builtins && target_is_gpu(*options->target)); t++) {
        for (size_t i = 0; tables[t][i].name; i++) {
            if (*tables[t][i].name == *stem && strcmp(tables[t][i].name, stem) == 0)
                return (uint16_t)(t * TABLE_STEP + i + 1);
        }
    }
    if (stem != name && is_library_function(stem))
        return A_LIBRARY_FUNCTION;
    return is_atomic_builtin(name)                        ? AN_ATOMIC
           : is_target_builtin(options, name, must_exist) ? A_TARGET_BUILTIN
                                                          : NOT_A_BUILTIN;
}

bool has_builtin(const COptions *options, const char *name)
{
    return classify(options, name, true) != NOT_A_BUILTIN;
}

static Expr *parse_builtin_call(Parser *parser, const Identifier *identifier, SourceLoc loc)
{
    uint32_t id = identifier->builtin;
    const BuiltinInfo *info = id < NOT_A_BUILTIN ? &tables[id / TABLE_STEP][id % TABLE_STEP - 1] : NULL;
    SourceLoc opening = parser->token.loc;
    expect(parser, TOKEN_LEFT_PAREN);
    if (info && info->parse) {
        Expr *expr = info->parse(parser, loc);
        expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
        return expr;
    }
    BuiltinCall call = {.name = identifier->name->text, .count = parse_arguments(parser, opening), .loc = loc};
    parser->expr_stack.count -= call.count;
    call.arguments = call.count ? parser->expr_stack.at + parser->expr_stack.count : NULL;
    if (info)
        return check_argument_count(parser, call.count, info->least, info->most, loc) ? info->check(parser, info, &call)
                                                                                      : error_expr(parser, loc);
    if (identifier->builtin == NOT_A_BUILTIN)
        return fail_at(parser, loc, "use of unknown builtin '%s'", call.name);
    return identifier->builtin == AN_ATOMIC ? check_atomic_builtin(parser, &call) : check_target_builtin(parser, &call);
}

Expr *parse_builtin(Parser *parser)
{
    Identifier *identifier = parser->token.identifier;
    const char *name = identifier->name->text;
    SourceLoc loc = parser->token.loc;
    if (!identifier->builtin)
        identifier->builtin = classify(parser->options, name, false);
    if (identifier->builtin == NOT_A_BUILTIN && (!has_prefix(name) || peek(parser)->kind != TOKEN_LEFT_PAREN))
        return NULL;
    advance(parser);
    if (identifier->builtin != A_LIBRARY_FUNCTION)
        return parse_builtin_call(parser, identifier, loc);
    if (!identifier->linked) {
        identifier->linked = new_library_function(parser, name + strlen(PREFIX), loc);
        identifier->linked->is_builtin = true;
    }
    return make_reference(parser, identifier->linked, loc);
}
