/* Indexes the declarations of a namespace or class by the names that they declare, without parsing them. */
#include "front/cxx/cxx.h"

Pending *new_pending(Parser *parser, NameScope *scope, Outline outline)
{
    Pending *pending = arena_new(&parser->scratch, Pending);
    *pending = (Pending){.outline = outline, .scope = scope, .is_built_in = outline.first < parser->cxx->built_in_end};
    return pending;
}

MemberAccess access_named(const Token *keyword)
{
    if (token_is(keyword, "public"))
        return MEMBER_PUBLIC;
    return token_is(keyword, "protected") ? MEMBER_PROTECTED : MEMBER_PRIVATE;
}

MemberAccess default_access(const Parser *parser, const Class *record)
{
    return record && token_is(token_at(&parser->cxx->tokens, record->head), "class") ? MEMBER_PRIVATE : MEMBER_PUBLIC;
}

Identifier *literal_operator_name(Parser *parser, Bytes suffix)
{
    return identifier_named(parser, arena_printf(&parser->scratch, "operator\"\"%.*s", (int)suffix.size, suffix.at));
}

Identifier *allocation_name(Parser *parser, TokenKind keyword, bool is_array)
{
    const char *word = keyword == KEYWORD_NEW ? "new" : "delete";
    return identifier_named(parser, arena_printf(&parser->scratch, "operator %s%s", word, is_array ? "[]" : ""));
}

Identifier *operator_name(Parser *parser, TokenIndex keyword)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    const Token *first = token_at(tokens, keyword + 1);
    const Token *second = token_at(tokens, keyword + 2);
    if (first->kind == TOKEN_STRING)
        return literal_operator_name(parser, token_spelling(second));
    if (IS_AMONG(first->kind, KEYWORD_NEW, KEYWORD_DELETE))
        return allocation_name(parser, first->kind, second->kind == TOKEN_LEFT_BRACKET);
    if (first->kind == TOKEN_ARROW && second->kind == TOKEN_STAR)
        return identifier_named(parser, "operator->*");
    if (token_is_word(first) || first->kind == TOKEN_SCOPE)
        return parser->cxx->conversion;
    const char *text = token_kind_text(first->flags & TOKEN_JOINS_NEXT ? TOKEN_SHIFT_RIGHT : first->kind);
    const char *closing = IS_AMONG(first->kind, TOKENS_OPENING) ? token_kind_text(first->kind + 1) : "";
    return identifier_named(parser, arena_printf(&parser->scratch, "operator%s%s", text, closing));
}

Identifier *identifier_at(Parser *parser, TokenIndex at)
{
    const Token *token = token_at(&parser->cxx->tokens, at);
    return token_is_word(token) ? token->identifier : identifier_named(parser, "(no name)");
}

Identifier *declared_name(Parser *parser, const Outline *outline, TokenIndex name)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    const Token *token = token_at(tokens, name);
    if (token->kind == KEYWORD_OPERATOR)
        return operator_name(parser, name);
    if (outline->kind == OUTLINE_FUNCTION && !outline->has_type && name == outline->name)
        return outline->is_destructor ? parser->cxx->destructor : parser->cxx->constructor;
    return identifier_at(parser, name);
}

static PendingList *qualified_slot(Parser *parser, const Identifier *name)
{
    read_packed_name(parser, name);
    MapValue *slot = map_slot(&parser->scratch, &parser->cxx->out_of_line, name->name->id);
    if (!slot->pointer)
        slot->pointer = arena_new(&parser->scratch, PendingList);
    return slot->pointer;
}

PendingList qualified_declarations(Parser *parser, const Identifier *name)
{
    return *qualified_slot(parser, name);
}

static NameScope *open_namespace(Parser *parser, NameScope *parent, Identifier *name, bool is_inline, TokenIndex at)
{
    Identifier *key = name ? name : identifier_named(parser, "(anonymous namespace)");
    EntityList known = declared_in(parser, parent, key);
    if (known.count && known.at[0]->kind == ENTITY_SCOPE)
        return known.at[0]->scope;
    NameScope *scope = new_scope(parser, SCOPE_NAMESPACE, parent);
    scope->name = name;
    declare_name(parser, parent, key, (Entity){ENTITY_SCOPE, .scope = scope});
    if (is_inline || !name)
        array_push(&parser->scratch, &parent->directives, (Directive){scope, at, true, true});
    return scope;
}

static void index_block(Parser *parser, NameScope *scope, TokenIndex first, TokenIndex end, uint32_t words);

NameScope *enter_namespace(Parser *parser, NameScope *scope, const Outline *outline)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    if (!outline->name)
        return open_namespace(parser, scope, NULL, true, outline->first);
    for (TokenIndex at = outline->name; at; at = kind_at(tokens, at + 1) == TOKEN_SCOPE ? at + 2 : 0) {
        if (kind_at(tokens, at) == TOKEN_IDENTIFIER)
            scope = open_namespace(parser, scope, token_at(tokens, at)->identifier, outline->words & WORD_INLINE, at);
    }
    return scope;
}

static void index_namespace(Parser *parser, NameScope *scope, const Outline *outline, uint32_t words)
{
    if (outline->kind == OUTLINE_LINKAGE)
        words = outline->words & WORD_C_LINKAGE;
    else
        scope = enter_namespace(parser, scope, outline);
    begin_nested(parser);
    index_block(parser, scope, outline->body + 1, parser->cxx->tokens.partners.at[outline->body], words);
    end_nested(parser);
}

/* Its members are found as if they were the holder's. */
static void index_anonymous_member(Parser *parser, Pending *pending)
{
    const Token *keyword = token_at(&parser->cxx->tokens, pending->outline.tag_keyword);
    CTypeKind kind = keyword->kind == KEYWORD_UNION ? CTYPE_UNION : CTYPE_STRUCT;
    Class *record = pending->anonymous = new_class(parser, kind, NULL, pending->scope, keyword->loc);
    record->head = pending->outline.tag_keyword;
    record->holder = pending->scope->record;
    if (open_class(parser, record))
        array_push(&parser->scratch, &pending->scope->directives, (Directive){record->scope, 0, true, false});
    for (uint32_t i = 0; i < record->members.count; i++)
        record->members.at[i]->access = pending->access;
}

/* `using Base::Base`, whose qualifier may have arguments. */
static bool inherits_constructors(const Parser *parser, const Outline *outline)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    if (outline->kind != OUTLINE_USING || kind_at(tokens, outline->name) != TOKEN_IDENTIFIER)
        return false;
    for (TokenIndex at = outline->name_start; at < outline->name; at++) {
        if (kind_at(tokens, at) == TOKEN_IDENTIFIER &&
            token_at(tokens, at)->identifier == token_at(tokens, outline->name)->identifier)
            return true;
    }
    return false;
}

/* Returns the scope in which its names are found; or null. */
static NameScope *index_member(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    Class *record = pending->scope->record;
    /* A deduction guide sees the members, but has no class. */
    if (!record)
        return pending->scope;
    if (inherits_constructors(parser, outline)) {
        record->inherits_constructors = true;
        return NULL;
    }
    if (outline->words & WORD_FRIEND) {
        array_push(&parser->scratch, &record->befriended, pending);
        if (!outline->body)
            return NULL;
        if (!record->friends)
            record->friends = new_scope(parser, SCOPE_CLASS, record->scope);
        return pending->scope = record->friends;
    }
    array_push(&parser->scratch, &record->members, pending);
    record->restricts_access |= pending->access != MEMBER_PUBLIC;
    const CxxTokens *tokens = &parser->cxx->tokens;
    if (kind_at(tokens, outline->name) == KEYWORD_OPERATOR &&
        IS_AMONG(kind_at(tokens, outline->name + 1), KEYWORD_NEW, KEYWORD_DELETE))
        pending->outline.words |= WORD_STATIC;
    bool is_enum = kind_at(tokens, outline->tag_keyword) == KEYWORD_ENUM;
    if (outline->tag_body && !outline->names.count && !is_enum)
        index_anonymous_member(parser, pending);
    return pending->scope;
}

/* Other files, or the host, may use it. */
static bool is_root(const Pending *pending)
{
    const Outline *outline = &pending->outline;
    if (pending->is_built_in || outline->header || !(outline->words & WORDS_ON_DEVICE))
        return false;
    if (outline->kind != OUTLINE_FUNCTION)
        return !(outline->words & WORD_SHARED);
    return outline->words & WORD_GLOBAL || !(outline->words & (WORD_STATIC | WORD_INLINE | WORD_CONSTEXPR));
}

/* With no host compiler to find errors, these are parsed although nothing names them. A mistake in a declaration's
 * first words makes it look like one of the host's. */
static bool must_be_checked(const Parser *parser, const Outline *outline)
{
    if (!parser->options->has_no_host || outline->first < parser->cxx->tokens.first || outline->header)
        return false;
    bool declares_type = outline->words & WORD_TYPEDEF || outline->tag_keyword;
    bool is_marked = outline->words & (WORDS_ON_DEVICE | WORD_HOST | WORD_CONSTEXPR);
    return outline->kind == OUTLINE_STATIC_ASSERT || (IS_AMONG(outline->kind, OUTLINE_FUNCTION, OUTLINE_OTHER) &&
                                                      !declares_type && !is_marked && !outline->is_qualified);
}

static bool is_device_by_default(const Parser *parser, const NameScope *scope, const Outline *outline)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    if (!parser->options->defaults_to_device || outline->first < tokens->first ||
        outline->words & (WORDS_ON_DEVICE | WORD_HOST | WORD_CONSTEXPR | WORD_TYPEDEF))
        return false;
    if (outline->kind != OUTLINE_OTHER)
        return outline->kind == OUTLINE_FUNCTION;
    bool is_variable = scope->kind == SCOPE_NAMESPACE && outline->name;
    for (TokenIndex at = outline->start; at < outline->name_start; at++)
        is_variable &= kind_at(tokens, at) != KEYWORD_CONST;
    return is_variable;
}

static bool is_system_function(Parser *parser, const Pending *pending)
{
    const Outline *outline = &pending->outline;
    return outline->kind == OUTLINE_FUNCTION && !pending->is_built_in &&
           !(outline->words & (WORDS_ON_DEVICE | WORD_CONSTEXPR)) &&
           source_is_system(parser->context->sources, token_at(&parser->cxx->tokens, outline->name)->loc);
}

void note_host_function(Parser *parser, const Outline *outline)
{
    const Identifier *name = declared_name(parser, outline, outline->name);
    map_slot(&parser->scratch, &parser->cxx->host_names, name->name->id)->number = true;
}

/* `Box(int) -> Box<long>;` */
static bool is_deduction_guide(const Parser *parser, const Outline *outline)
{
    return outline->kind == OUTLINE_FUNCTION && !outline->has_type && !outline->is_qualified && !outline->body &&
           kind_at(&parser->cxx->tokens, outline->name) == TOKEN_IDENTIFIER;
}

static void index_pending(Parser *parser, Pending *pending)
{
    Cxx *cxx = parser->cxx;
    const Outline *outline = &pending->outline;
    NameScope *scope = pending->scope;
    if (scope->kind == SCOPE_CLASS) {
        scope = index_member(parser, pending);
    } else if (is_deduction_guide(parser, outline)) {
        array_push(&parser->scratch, &cxx->guides, pending);
        return;
    } else if (is_system_function(parser, pending)) {
        note_host_function(parser, outline);
        return;
    } else if (is_root(pending) || must_be_checked(parser, outline)) {
        array_push(&parser->scratch, &cxx->roots, pending);
    }
    for (uint32_t i = 0; scope && i < outline->names.count && !outline->is_instantiation; i++) {
        Identifier *name = declared_name(parser, outline, outline->names.at[i]);
        PendingList *list = outline->is_qualified ? qualified_slot(parser, name) : NULL;
        if (list)
            array_push(&parser->scratch, list, pending);
        else
            add_pending(parser, scope, name, pending);
    }
}

static void index_block(Parser *parser, NameScope *scope, TokenIndex first, TokenIndex end, uint32_t words)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    MemberAccess access = default_access(parser, scope->record);
    for (TokenIndex at = first; at < end && kind_at(tokens, at) != TOKEN_END;) {
        Outline outline = outline_declaration(tokens, at);
        outline.words |= words | (is_device_by_default(parser, scope, &outline) ? WORD_DEVICE : 0);
        at = outline.end;
        if (outline.kind == OUTLINE_NAMESPACE || outline.kind == OUTLINE_LINKAGE) {
            if (scope->kind == SCOPE_NAMESPACE)
                index_namespace(parser, scope, &outline, words);
            at = after_group(tokens, outline.body);
        } else if (outline.kind == OUTLINE_USING_NAMESPACE) {
            array_push(&parser->scratch, &scope->directives, (Directive){.position = outline.name});
        } else if (outline.kind == OUTLINE_ACCESS) {
            access = access_named(token_at(tokens, outline.start));
        } else if (outline.kind != OUTLINE_NOTHING) {
            Pending *pending = new_pending(parser, scope, outline);
            pending->access = access;
            index_pending(parser, pending);
        }
    }
}

void index_declarations(Parser *parser, NameScope *scope, TokenIndex first, TokenIndex end)
{
    index_block(parser, scope, first, end, 0);
}
