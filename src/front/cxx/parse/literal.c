/* Literals. One with a suffix of the program's is a call of its `operator""`. */
#include "front/cxx/cxx.h"

#include <string.h>

/* For the type that C gives to the characters of a literal with a prefix. */
static const CType *prefixed_character(const Parser *parser, const CType *in_c)
{
    static const Character characters[] = {[CTYPE_UCHAR] = CHARACTER_UTF8,
                                           [CTYPE_USHORT] = CHARACTER_UTF16,
                                           [CTYPE_INT] = CHARACTER_WIDE,
                                           [CTYPE_UINT] = CHARACTER_UTF32};
    assert(in_c->kind < COUNT_OF(characters) && characters[in_c->kind]);
    return parser->cxx->characters[characters[in_c->kind]];
}

static Expr *parse_plain_literal(Parser *parser)
{
    Token token = parser->token;
    Expr *literal = parse_primary(parser);
    if (token.kind == TOKEN_CHARACTER && token.text[0] == '\'' && !is_error(literal) && literal->integer >= INT8_MIN &&
        literal->integer <= UINT8_MAX)
        literal->type = basic_type(parser, CTYPE_CHAR);
    if (token.kind == TOKEN_CHARACTER && token.text[0] != '\'' && !is_error(literal))
        literal->type = prefixed_character(parser, literal->type);
    if (literal->kind == EXPR_STRING && literal->type->element->kind != CTYPE_CHAR)
        literal->type =
            ctype_array(parser->types, prefixed_character(parser, literal->type->element), literal->type->length);
    if (literal->kind == EXPR_STRING)
        literal->type = qualified(parser, literal->type, QUALIFIER_CONST);
    return literal;
}

static NameUse find_literal_operators(Parser *parser, Bytes suffix, SourceLoc loc)
{
    NameUse name = {.loc = loc, .identifier = literal_operator_name(parser, suffix)};
    name.found = look_up_name(parser, name.identifier);
    return name;
}

static bool has_operator_for(const NameUse *name, CTypeKind kind)
{
    for (uint32_t i = 0; i < name->found.count; i++) {
        const CType *type = name->found.at[i]->kind == ENTITY_FUNCTION ? name->found.at[i]->callable->type : NULL;
        if (type && type->parameter_count == 1 && type->parameters[0]->kind == kind)
            return true;
    }
    return false;
}

/* A device has no `long double`, so such a call is made now if it can be. */
static Expr *precomputed(Parser *parser, Expr *call)
{
    Expr *number = is_error(call) ? call : fold_constant(parser, call);
    bool is_bytes = !number && !call->is_lvalue && class_of(call->type) && !call->type->tag->has_identity;
    Decl *object = is_bytes ? new_static_constant(parser, call) : NULL;
    if (object)
        return make_rvalue(parser, make_reference(parser, object, call->loc));
    return number ? number : call;
}

/* The operator takes the number's value, or else its text, as a string or as template arguments. */
static Expr *parse_suffixed_number(Parser *parser, Bytes digits, Bytes suffix)
{
    NameUse name = find_literal_operators(parser, suffix, parser->token.loc);
    const CType *character = basic_type(parser, CTYPE_CHAR);
    const char *text = arena_printf(parser->arena, "%.*s", (int)digits.size, digits.at);
    bool is_floating = strpbrk(text, strpbrk(text, "xX") ? ".pP" : ".eE");
    if (has_operator_for(&name, is_floating ? CTYPE_LDOUBLE : CTYPE_ULLONG)) {
        parser->token.text = arena_printf(&parser->scratch, "%s%s", text, is_floating ? "L" : "ULL");
        parser->token.length = (uint16_t)min_u64(strlen(parser->token.text), LONG_TOKEN);
        Expr *call = call_found(parser, name, list_with(parser, parse_primary(parser), NULL));
        return is_floating && !parser->unevaluated ? precomputed(parser, call) : call;
    }
    advance(parser);
    if (has_operator_for(&name, CTYPE_POINTER)) {
        Expr *string = make_string(parser, (Bytes){(const uint8_t *)text, digits.size + 1}, character, name.loc);
        return call_found(parser, name, list_with(parser, string, NULL));
    }
    name.has_arguments = true;
    for (; *text; text++)
        array_push(&parser->scratch, &name.arguments,
                   (TemplateArgument){ARGUMENT_VALUE, .type = character, .value = *text});
    return call_found(parser, name, (ExprList){0});
}

static bool at_suffix(const Parser *parser)
{
    return at(parser, TOKEN_IDENTIFIER) && !(parser->token.flags & (TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE)) &&
           parser->token.identifier->name->text[0] == '_';
}

Expr *parse_cxx_literal(Parser *parser)
{
    Bytes spelling = at(parser, TOKEN_NUMBER) ? token_spelling(&parser->token) : (Bytes){0};
    const uint8_t *suffix = spelling.size ? memchr(spelling.at, '_', spelling.size) : NULL;
    if (suffix) {
        size_t length = (size_t)(suffix - spelling.at);
        return parse_suffixed_number(parser, (Bytes){spelling.at, length}, (Bytes){suffix, spelling.size - length});
    }
    bool is_quoted = at(parser, TOKEN_STRING) || at(parser, TOKEN_CHARACTER);
    Expr *literal = parse_plain_literal(parser);
    if (!is_quoted || !at_suffix(parser))
        return literal;
    NameUse name = find_literal_operators(parser, token_spelling(&parser->token), literal->loc);
    advance(parser);
    Expr *length = literal->kind == EXPR_STRING
                       ? make_integer(parser, literal->type->length - 1, basic_type(parser, CTYPE_ULONG), name.loc)
                       : NULL;
    return call_found(parser, name, list_with(parser, literal, length));
}
