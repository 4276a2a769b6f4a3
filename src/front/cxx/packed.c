/* Reads the packed declarations as their names are looked up. */
#include "front/cxx/packed.h"

#include "front/cxx/cxx.h"
#include "front/preprocessor/preprocessor.h"

/* ---- NVRTC has no C++ library, so its clients write the parts of `std` that they need. Heddle's types of those names
 * step aside. ---- */

static bool declares_new_type(const CxxTokens *tokens, const Outline *outline, TokenIndex name)
{
    if (kind_at(tokens, name) != TOKEN_IDENTIFIER || !IS_AMONG(outline->kind, OUTLINE_OTHER, OUTLINE_ALIAS))
        return false;
    if (outline->header)
        return kind_at(tokens, name + 1) != TOKEN_LESS && !outline->is_qualified;
    /* The likes of size_t may be declared again. */
    const Name *text = token_at(tokens, name)->identifier->name;
    return text->length < 2 || strcmp(text->text + text->length - 2, "_t") != 0;
}

static void find_own_types_in_std(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    for (TokenIndex at = tokens->first; kind_at(tokens, at) != TOKEN_END; at = after_group(tokens, at)) {
        if (kind_at(tokens, at) != KEYWORD_NAMESPACE || !token_is(token_at(tokens, at + 1), "std") ||
            kind_at(tokens, at + 2) != TOKEN_LEFT_BRACE)
            continue;
        for (TokenIndex inner = at + 3; inner < tokens->partners.at[at + 2];) {
            Outline outline = outline_declaration(tokens, inner);
            inner = outline.end;
            for (uint32_t i = 0; i < outline.names.count; i++) {
                if (declares_new_type(tokens, &outline, outline.names.at[i]))
                    token_at(tokens, outline.names.at[i])->identifier->is_own_in_std = true;
            }
        }
    }
}

/* For a name that is about to be added to the tokens, in a declaration with that text. */
static Identifier *name_aside(Parser *parser, const char *text, Identifier *name)
{
    const Token *last = &array_last(&parser->cxx->tokens.list);
    bool is_of_std = strncmp(text, "namespace std", strlen("namespace std")) == 0 ||
                     (last->kind == TOKEN_SCOPE && token_is(last - 1, "std"));
    return is_of_std ? identifier_named(parser, arena_printf(&parser->scratch, "__heddle_%s", name->name->text)) : name;
}

/* ---- Reading ---- */

static bool is_visible(Parser *parser, const PackedDeclaration *declaration)
{
    const COptions *options = parser->options;
    if (!(declaration->variants >> options->packed_variant & 1))
        return false;
    if (packed_files(options->packed)[declaration->header].is_in_prelude)
        return true;
    return options->own_headers.count &&
           has_included(parser->preprocessor, &options->own_headers.at[declaration->header]);
}

static Lexer open_declaration(Parser *parser, const PackedDeclaration *declaration)
{
    const PackedHeaders *packed = parser->options->packed;
    Context *context = parser->context;
    const char *text = packed_string(packed, declaration->text);
    const Name **path = &parser->cxx->packed_paths[declaration->file];
    if (!*path)
        *path =
            intern_format(&context->names, "<%s>", packed_string(packed, packed_files(packed)[declaration->file].name));
    Bytes bytes = {(const uint8_t *)text, strlen(text)};
    Lexer lexer = parser->preprocessor->lexer;
    lexer.at = lexer.start = bytes.at;
    lexer.end = bytes.at + bytes.size;
    lexer.start_loc = sources_add_text(context->sources, *path, bytes, 0);
    if (!lexer.start_loc)
        report_fatal(parser->diagnostics, 0, "the included files add up to more than 2 GiB");
    sources_set_line(context->sources, lexer.start_loc, declaration->line, *path, true);
    return lexer;
}

static void read_declaration(Parser *parser, const PackedDeclaration *declaration)
{
    CxxTokens *tokens = &parser->cxx->tokens;
    Lexer lexer = open_declaration(parser, declaration);
    TokenInsertion insertion = begin_insertion(tokens, declaration->position);
    Token token;
    for (lex(&lexer, &token); token.kind != TOKEN_END; lex(&lexer, &token)) {
        if (token.kind == TOKEN_IDENTIFIER && token.identifier->is_own_in_std)
            token.identifier = name_aside(parser, (const char *)lexer.start, token.identifier);
        else if (token.kind == TOKEN_IDENTIFIER)
            token.kind = token.identifier->kind;
        else if (token.kind == TOKEN_HASH)
            token.kind = TOKEN_PRAGMA_LOOP;
        else if (token.kind == TOKEN_HASH_HASH)
            token.kind = TOKEN_PRAGMA_END;
        cxx_tokens_add(tokens, token);
    }
    TokenIndex end = end_insertion(tokens, insertion, token.loc);
    index_declarations(parser, parser->cxx->global, insertion.first, end);
}

static void read_by_key(Parser *parser, uint32_t key)
{
    const PackedHeaders *packed = parser->options->packed;
    const PackedName *name = packed_names(packed), *end = name + packed->name_count;
    for (uint32_t size = packed->name_count; size > 1; size -= size / 2) {
        if (name[size / 2 - 1].key < key)
            name += size / 2;
    }
    for (; name < end && name->key == key; name++) {
        const PackedDeclaration *declaration = &packed_declarations(packed)[name->declaration];
        if (bitset_has(parser->cxx->packed_read, name->declaration) || !is_visible(parser, declaration))
            continue;
        bitset_add(parser->cxx->packed_read, name->declaration);
        read_declaration(parser, declaration);
    }
}

void open_packed_headers(Parser *parser)
{
    const PackedHeaders *packed = parser->options->packed;
    Cxx *cxx = parser->cxx;
    cxx->built_in_end = packed->prelude_end;
    cxx->packed_read = bitset_make(&parser->scratch, packed->declaration_count);
    cxx->packed_paths = arena_zeroed(&parser->scratch, const Name *, packed->file_count);
    if (parser->options->has_no_host)
        find_own_types_in_std(parser);
    read_by_key(parser, KEY_OF_UNNAMED);
}

void read_packed_name(Parser *parser, const Identifier *name)
{
    if (name->is_unpacked)
        return;
    ((Identifier *)name)->is_unpacked = true;
    read_by_key(parser, packed_key(name->name));
}
