/* Enumerations. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"

typedef struct Range {
    Int128 least, most;
} Range;

static bool holds(const CType *type, Range range)
{
    return wrap_to_type(range.least, type) == range.least && wrap_to_type(range.most, type) == range.most;
}

static const CType *smallest_type(Parser *parser, Range range, CTypeKind from)
{
    CTypeKind kind = from + (range.least >= 0);
    while (kind < CTYPE_LONG && !holds(basic_type(parser, kind), range))
        kind += 2;
    return basic_type(parser, kind);
}

static void set_underlying_type(Tag *tag, const CType *underlying)
{
    tag->type->kind = underlying->kind;
    tag->type->size = underlying->size;
    tag->type->alignment = underlying->alignment;
    tag->type->is_signed = underlying->is_signed;
}

static Decl *parse_enumerator(Parser *parser, const TagHead *head, Int128 value)
{
    Tag *tag = head->tag;
    SourceLoc loc = parser->token.loc;
    Identifier *identifier = expect_identifier(parser);
    if (!identifier)
        return NULL;
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Int128 given;
    if (accept_token(parser, TOKEN_ASSIGN) && parse_integer_constant(parser, &given))
        value = given;
    Range range = {value, value};
    const CType *type = tag->has_fixed_type ? tag->type : basic_type(parser, CTYPE_INT);
    if (!tag->has_fixed_type && !holds(type, range)) {
        note_later_feature(parser, STANDARD_C23, loc, "an enumerator that does not fit in 'int'");
        type = smallest_type(parser, range, CTYPE_INT);
    }
    if (!holds(type, range))
        error_at(parser, loc, "the enumerator's value does not fit in %s",
                 quoted(parser, basic_type(parser, type->kind)));
    if (look_up_innermost(parser, identifier) && !head->repeated) {
        error_at(parser, loc, "redefinition of '%s'", identifier->name->text);
        note_at(parser, look_up(identifier)->loc, "previous definition is here");
    }
    Decl *decl = new_decl(parser, DECL_ENUMERATOR, identifier->name, type, loc);
    decl->value = wrap_to_type(value, type);
    decl->attributes = attributes.flags & CATTR_DEPRECATED;
    note_decl_use(parser, decl, loc, ACTION_DECLARES);
    bind_decl(parser, identifier, decl);
    array_push(parser->arena, &tag->enumerators, decl);
    return decl;
}

static Range parse_enumerators(Parser *parser, const TagHead *head)
{
    Range range = {0, 0};
    SourceLoc opening = parser->token.loc;
    advance(parser);
    Int128 next = 0;
    do {
        const Decl *decl = parse_enumerator(parser, head, next);
        if (!decl)
            break;
        range.least = decl->value < range.least ? decl->value : range.least;
        range.most = decl->value > range.most ? decl->value : range.most;
        next = (Int128)((Uint128)decl->value + 1);
        if (parser->standard < STANDARD_C99 && at(parser, TOKEN_COMMA) && peek(parser)->kind == TOKEN_RIGHT_BRACE)
            note_later_feature(parser, STANDARD_C99, parser->token.loc, "a comma after the last enumerator");
    } while (accept_token(parser, TOKEN_COMMA) && !at(parser, TOKEN_RIGHT_BRACE));
    if (!expect_closing(parser, TOKEN_RIGHT_BRACE, opening))
        parser->abandoned_braces++;
    return range;
}

static void apply_fixed_type(Parser *parser, Tag *tag, const CType *type)
{
    note_later_feature(parser, STANDARD_C23, tag->loc, "an enumeration's underlying type");
    if (!ctype_is_integer(type) || !type->is_complete) {
        error_at(parser, tag->loc, "%s cannot underlie an enumeration", quoted(parser, type));
    } else if (!tag->type->is_complete) {
        tag->has_fixed_type = true;
        set_underlying_type(tag, type);
        ctype_complete_tag(tag);
    } else if (!tag->has_fixed_type || tag->type->kind != type->kind) {
        error_at(parser, parser->previous_loc, "the enumeration was declared before with another underlying type");
    }
    if (!at(parser, TOKEN_LEFT_BRACE) && !at(parser, TOKEN_SEMICOLON))
        error_at(parser, parser->token.loc, "expected '{' or ';' after the underlying type of an enumeration");
}

const CType *parse_enum(Parser *parser)
{
    TagHead head = parse_tag_head(parser);
    Tag *tag = head.tag;
    if (head.fixed_type)
        apply_fixed_type(parser, tag, head.fixed_type);
    if (!at(parser, TOKEN_LEFT_BRACE))
        return tag->type;
    if (tag->has_fixed_type && !head.fixed_type)
        error_at(parser, tag->loc, "the enumeration was declared before with an underlying type");
    tag->is_being_defined = true;
    Range range = parse_enumerators(parser, &head);
    tag->is_being_defined = false;
    tag->is_defined = true;
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &head.attributes);
    if (tag->has_fixed_type) {
        match_earlier_definition(parser, &head);
        return tag->type;
    }

    bool is_packed = head.attributes.flags & CATTR_PACKED || parser->options->short_enums;
    const CType *underlying = smallest_type(parser, range, is_packed ? CTYPE_SCHAR : CTYPE_INT);
    if (head.attributes.mode && head.attributes.mode <= CTYPE_INT128)
        underlying = basic_type(parser, head.attributes.mode + !underlying->is_signed);
    set_underlying_type(tag, underlying);
    for (uint32_t i = 0; i < tag->enumerators.count; i++) {
        Decl *decl = tag->enumerators.at[i];
        if (decl->type->kind != CTYPE_INT || (parser->standard >= STANDARD_C23 && !holds(decl->type, range))) {
            decl->type = tag->type;
            decl->value = wrap_to_type(decl->value, decl->type);
        }
    }
    match_earlier_definition(parser, &head);
    ctype_complete_tag(tag);
    return tag->type;
}
