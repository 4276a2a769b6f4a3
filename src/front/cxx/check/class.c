/* Classes and their bases. Opening a class finds its bases and indexes its members. */
#include "front/cxx/cxx.h"

/* ---- Opening ---- */

bool names_template_parameter(Parser *parser, TokenIndex first, TokenIndex end)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    for (const NameScope *scope = parser->cxx->context.scope; scope; scope = scope->parent) {
        for (TokenIndex at = first; scope->kind == SCOPE_ARGUMENTS && at < end; at++) {
            if (is_unqualified_name(tokens, at) && declared_in(parser, scope, token_at(tokens, at)->identifier).count)
                return true;
        }
    }
    return false;
}

static void derive_from(Parser *parser, Class *record, Class *base, MemberAccess access)
{
    array_push(&parser->scratch, &record->bases, base);
    array_push(&parser->scratch, &record->base_access, access);
    record->restricts_access |= access != MEMBER_PUBLIC || base->restricts_access;
}

static void add_base(Parser *parser, Class *record)
{
    MemberAccess access = default_access(parser, record);
    for (; IS_AMONG(parser->token.kind, KEYWORD_ACCESS, KEYWORD_MEMBER_SPECIFIER); advance(parser)) {
        if (at(parser, KEYWORD_ACCESS))
            access = access_named(&parser->token);
        if (keyword_bit(&parser->token) == WORD_VIRTUAL)
            error_at(parser, parser->token.loc, "virtual bases are not supported in device code");
    }
    TokenIndex first = position(parser);
    NameUse name = parse_cxx_name(parser, NAME_OF_TAG, NULL);
    Class *base = name.is_type ? class_of(name.type) : NULL;
    if (base && names_template_parameter(parser, first, position(parser)))
        array_push(&parser->scratch, &record->dependent_bases, base);
    if (base && (base == record || base->opening == UNDER_WAY))
        error_at(parser, name.loc, "base %s is incomplete", quoted(parser, name.type));
    else if (base && open_class(parser, base))
        derive_from(parser, record, base, access);
    else if (name.is_type && name.type->kind != CTYPE_ERROR)
        error_at(parser, name.loc, "%s cannot be a base, since it is no complete class", quoted(parser, name.type));
    else if (!name.is_type)
        report_unknown_name(parser, &name, "type");
}

static void parse_bases(Parser *parser, Class *record)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    do {
        PackExpansion expansion;
        TokenIndex end = position(parser);
        while (!IS_AMONG(kind_at(tokens, end), TOKEN_ELLIPSIS, TOKEN_COMMA, TOKEN_LEFT_BRACE, TOKEN_END))
            end = after_group_or_angles(tokens, end);
        if (kind_at(tokens, end) != TOKEN_ELLIPSIS || !begin_expansion(parser, position(parser), end, &expansion))
            add_base(parser, record);
        else
            while (next_expansion(parser, &expansion, end + 1))
                add_base(parser, record);
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_class_head(Parser *parser, Class *record)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex body = outline_declaration(tokens, record->head).tag_body;
    advance(parser);
    for (parse_attributes(parser, &record->attributes); at(parser, KEYWORD_ALIGNAS);
         parse_attributes(parser, &record->attributes))
        parse_alignas(parser, &record->attributes);
    while (position(parser) < body && !at(parser, TOKEN_COLON) && !at(parser, TOKEN_END))
        skip_group(parser);
    if (accept_token(parser, TOKEN_COLON))
        parse_bases(parser, record);
    seek(parser, after_group(tokens, body));
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &record->attributes);
    if (record->name)
        declare_name(parser, record->scope, record->name, (Entity){ENTITY_TYPE, .type = record->tag->type});
    index_declarations(parser, record->scope, body + 1, tokens->partners.at[body]);
}

static void find_body(Parser *parser, Class *record)
{
    if (record->generic) {
        NameScope *bindings = choose_specialization(parser, record->generic, record->arguments, record->request->loc);
        if (!bindings)
            return;
        record->head = bindings->bound->source->outline.tag_keyword;
        record->scope->parent = bindings;
        record->scope->has_packs = bindings->has_packs;
    } else if (record->name) {
        look_up_everywhere(parser, record->home, record->name);
        PendingList outside = qualified_declarations(parser, record->name);
        for (uint32_t i = 0; i < outside.count && !record->head; i++) {
            if (outside.at[i]->outline.tag_body && !outside.at[i]->outline.header &&
                qualifier_of_class(parser, outside.at[i]) == record->home)
                record->head = outside.at[i]->outline.tag_keyword;
        }
    }
}

bool open_class(Parser *parser, Class *record)
{
    if (record->opening != NOT_BEGUN || record->tag->is_enum)
        return repeat_failure(parser, record->failure);
    record->opening = UNDER_WAY;
    Detour detour = begin_apart(parser, record->home, record->head, record->request);
    if (!record->head)
        find_body(parser, record);
    if (record->head) {
        parser->cxx->context.scope = record->scope->parent;
        seek(parser, record->head);
        parse_class_head(parser, record);
    }
    if (has_failed_since(parser, detour.mark))
        explain_request(parser, record->request);
    record->failure = end_detour(parser, &detour);
    record->opening = record->head || record->failure.count ? FINISHED : NOT_BEGUN;
    return record->head && !record->failure.count;
}

void try_opening(Parser *parser, Class *record)
{
    Mark start = mark(parser);
    open_class(parser, record);
    take_errors(parser, start);
}

/* ---- Bases and members of an object ---- */

int base_distance(Parser *parser, Class *derived, const Class *base)
{
    if (derived == base)
        return 0;
    try_opening(parser, derived);
    for (uint32_t i = 0; i < derived->bases.count; i++) {
        int distance = base_distance(parser, derived->bases.at[i], base);
        if (distance >= 0)
            return distance + 1;
    }
    return -1;
}

/* A reference stays its pointer. */
Expr *raw_member(Parser *parser, Expr *object, const Member *member)
{
    const CType *type = object->is_lvalue ? qualified(parser, member->type, cv_of(object->type)) : member->type;
    Expr *part = new_unary(parser, EXPR_MEMBER, type, object, object->loc);
    part->member = member;
    part->is_lvalue = object->is_lvalue;
    part->is_expiring = object->is_expiring;
    return part;
}

Expr *member_of(Parser *parser, Expr *object, const Member *member)
{
    Expr *part = raw_member(parser, object, member);
    return member->type->reference ? through_reference(parser, part) : part;
}

static const Member *step_towards(Parser *parser, const Class *derived, const Class *base)
{
    for (uint32_t i = 0; i < derived->tag->member_count; i++) {
        const Member *member = &derived->tag->members[i];
        if (member->is_base && base_distance(parser, class_of(member->type), base) >= 0)
            return member;
    }
    return NULL;
}

Expr *as_base(Parser *parser, Expr *object, Class *base)
{
    while (class_of(object->type) != base) {
        const Member *step = class_of(object->type) && require_complete(parser, object->type, object->loc, "object")
                                 ? step_towards(parser, class_of(object->type), base)
                                 : NULL;
        if (!step)
            return is_error(object) ? object
                                    : fail_at(parser, object->loc, "%s is no base of %s",
                                              quoted(parser, base->tag->type), quoted(parser, object->type));
        object = raw_member(parser, object, step);
    }
    return object;
}

uint64_t base_offset(Parser *parser, Class *derived, Class *base)
{
    if (derived == base || !complete_class(parser, derived, parser->token.loc))
        return 0;
    const Member *step = step_towards(parser, derived, base);
    return step->offset + base_offset(parser, class_of(step->type), base);
}
