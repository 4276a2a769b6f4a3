/* What a constructor does before its body. */
#include "front/cxx/cxx.h"

typedef struct MemberInitializer {
    TokenIndex arguments; /* its `(` or `{`; or 0 */
    NameScope *scope;     /* binds the elements of any packs */
} MemberInitializer;

/* A member, or a base, that is named in the list. It may lie in anonymous members. */
typedef struct NamedPart {
    const Member *member; /* null if another constructor is named */
    MemberInitializer initializer;
} NamedPart;

typedef Array(NamedPart) NamedParts;

static const Member *field_named(const Parser *parser, const Tag *tag, const Name *name)
{
    const Member *member = find_member(parser, tag, name);
    return member && !member->name ? field_named(parser, member->type->tag, name) : member;
}

static void note_initializer(Parser *parser, const Tag *tag, NamedParts *parts)
{
    const Member *member =
        at(parser, TOKEN_IDENTIFIER) ? field_named(parser, tag, parser->token.identifier->name) : NULL;
    NameUse name = member ? (NameUse){.loc = parser->token.loc, .identifier = expect_identifier(parser)}
                          : parse_cxx_name(parser, NAME_OF_TAG, NULL);
    for (uint32_t i = 0; name.is_type && i < tag->member_count; i++) {
        if (tag->members[i].is_base && same_unqualified(tag->members[i].type, name.type))
            member = &tag->members[i];
    }
    if (member || (name.is_type && name.type->tag == tag))
        array_push(&parser->scratch, parts, (NamedPart){member, {position(parser), parser->cxx->context.scope}});
    else if (name.identifier)
        error_at(parser, name.loc, "'%s' is no member or base of %s", name.identifier->name->text,
                 quoted(parser, tag->type));
    skip_group(parser);
}

static NamedParts note_initializers(Parser *parser, const Tag *tag)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    NamedParts parts = {0};
    for (bool more = accept_token(parser, TOKEN_COLON); more; more = accept_token(parser, TOKEN_COMMA)) {
        TokenIndex end = after_group(tokens, after_qualified_name(tokens, position(parser)));
        PackExpansion expansion;
        if (kind_at(tokens, end) != TOKEN_ELLIPSIS || !begin_expansion(parser, position(parser), end, &expansion))
            note_initializer(parser, tag, &parts);
        else
            while (next_expansion(parser, &expansion, end + 1))
                note_initializer(parser, tag, &parts);
    }
    return parts;
}

static MemberInitializer initializer_for(NamedParts parts, const Member *member)
{
    for (uint32_t i = 0; i < parts.count; i++) {
        if (parts.at[i].member == member)
            return parts.at[i].initializer;
    }
    return (MemberInitializer){0};
}

/* Whether it is named, or is anonymous and holds one that is. */
static bool is_named(NamedParts parts, const Member *member)
{
    const Tag *inner = !member->name && !member->is_base && class_of(member->type) ? member->type->tag : NULL;
    for (uint32_t i = 0; inner && i < inner->member_count; i++) {
        if (is_named(parts, &inner->members[i]))
            return true;
    }
    return initializer_for(parts, member).arguments;
}

static Expr *parse_member_initializer(Parser *parser, Expr *target, MemberInitializer initializer)
{
    Detour detour = begin_detour(parser, initializer.scope, initializer.arguments);
    SourceLoc loc = parser->token.loc;
    Expr *value = initial_value(parser, target->type, parse_written_initializer(parser), loc);
    end_detour(parser, &detour);
    return construct(parser, target, value);
}

static void initialize_parts(Parser *parser, Expr *object, NamedParts parts, StmtList *statements)
{
    const Tag *tag = object->type->tag;
    bool takes_defaults = object->type->kind != CTYPE_UNION || !parts.count;
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i];
        MemberInitializer initializer = initializer_for(parts, member);
        if (initializer.arguments)
            append_expression(parser, statements,
                              parse_member_initializer(parser, raw_member(parser, object, member), initializer));
        else if (is_named(parts, member))
            initialize_parts(parser, raw_member(parser, object, member), parts, statements);
        else if (takes_defaults)
            append_expression(parser, statements, initialize_member_by_default(parser, object, i));
        append_expression(parser, statements, point_to_tables_after(parser, object, i));
    }
}

void initialize_members(Parser *parser, Callable *callable, StmtList *statements)
{
    Expr *object = pointee(parser, make_reference(parser, callable->self, callable->decl->loc));
    NamedParts parts = note_initializers(parser, callable->owner->tag);
    MemberInitializer delegation = initializer_for(parts, NULL);
    if (delegation.arguments)
        append_expression(parser, statements, parse_member_initializer(parser, object, delegation));
    else
        initialize_parts(parser, object, parts, statements);
}
