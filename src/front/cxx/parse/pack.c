/* Pack expansion: the same tokens are parsed once for each element, with each pack's name bound to that element. */
#include "front/cxx/cxx.h"

/* Each `auto` among a lambda's parameters is a template parameter. */
Identifier *invented_name(Parser *parser, TokenIndex auto_keyword)
{
    return identifier_named(parser, arena_printf(&parser->scratch, "auto:%u", auto_keyword));
}

static void note_pack(Parser *parser, PackExpansion *expansion, Identifier *name, SourceLoc loc)
{
    Entity *pack = look_up_local(parser, name);
    if (!pack || pack->kind != ENTITY_PACK)
        return;
    if (expansion->packs.count && pack->elements.count != expansion->count)
        error_at(parser, loc, "the packs in this expansion have different lengths (%u and %u)", expansion->count,
                 pack->elements.count);
    expansion->count = expansion->packs.count ? min_u32(expansion->count, pack->elements.count) : pack->elements.count;
    array_push(&parser->scratch, &expansion->names, name);
    array_push(&parser->scratch, &expansion->packs, pack);
}

/* Whether the brackets that open here hold an expansion of their own. */
static bool has_inner_expansion(const CxxTokens *tokens, TokenIndex opening, TokenIndex after)
{
    return after && kind_at(tokens, after - 2) == TOKEN_ELLIPSIS && after_group(tokens, opening) <= after;
}

bool begin_expansion(Parser *parser, TokenIndex first, TokenIndex end, PackExpansion *expansion)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    *expansion = (PackExpansion){.first = first, .outer = parser->cxx->context.scope};
    for (TokenIndex at = first; at < end && expansion->outer->has_packs; at++) {
        const Token *token = token_at(tokens, at);
        bool is_expanded_inside = at + 1 < end && kind_at(tokens, at + 1) == TOKEN_ELLIPSIS;
        if (token->kind == KEYWORD_SIZEOF && is_expanded_inside)
            at = after_group(tokens, at + 2) - 1;
        else if (token->kind == KEYWORD_AUTO)
            note_pack(parser, expansion, invented_name(parser, at), token->loc);
        else if (token->kind == TOKEN_IDENTIFIER && !is_expanded_inside)
            note_pack(parser, expansion, token->identifier, token->loc);
        else if (token->kind == TOKEN_LEFT_PAREN && end_of_element(tokens, at + 1, false) == tokens->partners.at[at] &&
                 has_inner_expansion(tokens, at, after_group(tokens, at)))
            at = tokens->partners.at[at];
    }
    return expansion->packs.count;
}

bool begin_list_expansion(Parser *parser, bool is_template_argument, PackExpansion *expansion)
{
    if (!parser->cxx->context.scope->has_packs || parser->is_stalled)
        return false;
    TokenIndex first = position(parser), last = end_of_element(&parser->cxx->tokens, first, is_template_argument) - 1;
    return kind_at(&parser->cxx->tokens, last) == TOKEN_ELLIPSIS && begin_expansion(parser, first, last, expansion);
}

bool next_expansion(Parser *parser, PackExpansion *expansion, TokenIndex after)
{
    CxxContext *context = &parser->cxx->context;
    if (expansion->next == expansion->count || parser->is_stalled) {
        context->scope = expansion->outer;
        seek(parser, after);
        return false;
    }
    context->scope = new_scope(parser, SCOPE_ARGUMENTS, expansion->outer);
    for (uint32_t i = 0; i < expansion->packs.count; i++) {
        if (!declared_in(parser, context->scope, expansion->names.at[i]).count)
            declare_name(parser, context->scope, expansion->names.at[i],
                         *expansion->packs.at[i]->elements.at[expansion->next]);
    }
    expansion->next++;
    seek(parser, expansion->first);
    return true;
}
