/* A step of the build: packs the CUDA headers and the prelude, as front/cxx/packed.h describes.
 *
 *     pack-headers OUTPUT NAME PATH [NAME PATH]...
 *
 * NAME is what #include says. The prelude's files have names that start with "prelude/". */
#include "base/bits.h"
#include "base/text.h"
#include "front/cxx/outline/outline.h"
#include "front/cxx/packed.h"
#include "front/preprocessor/preprocessor.h"
#include "ir/target.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define PRIVATE_MACRO "__HEDDLE_"
#define TYPE_FACTS "heddle/type_facts.h"

typedef struct Directive {
    Bytes text; /* after the `#` */
    uint32_t line;
    const Name *defined; /* by a #define or #undef of a private macro; else null */
    bool is_kept;
} Directive;

typedef struct File {
    Array(Directive) directives;
} File;

/* The variants share one list, in the order of the headers. */
typedef struct Record {
    struct Record *next, *next_alike;
    const Name *text;
    uint32_t token_count;
    uint32_t rank; /* its place in the list when the present variant began; 0 if it is newer */
    PackedDeclaration packed;
    IndexArray keys;
} Record;

typedef struct Packer {
    char **arguments;
    Context *context;
    Arena *arena;
    Array(MemoryHeader) headers;
    File *files;       /* as the headers are */
    Map files_by_path; /* from 1 */
    Record first;      /* stands for nothing */
    Map records;       /* by text */

    /* Of the present run of the preprocessor. */
    uint32_t variant;
    CxxTokens tokens;
    Record *latest;
    uint32_t latest_rank;
    Map opened; /* by header and text: namespaces that have their record */
} Packer;

static bool is_in_prelude(const Packer *packer, uint32_t file)
{
    return starts_with(packer->headers.at[file].name, "prelude/");
}

/* It means something only inside another header, which then owns its declarations. */
static bool is_fragment(const Packer *packer, uint32_t file)
{
    const char *name = packer->headers.at[file].name;
    return starts_with(name, "heddle/") || strcmp(name, "short_real.h") == 0;
}

static Bytes read_file(Packer *packer, const char *path)
{
    Buffer text = buffer_make(packer->arena);
    FILE *file = fopen(path, "rb");
    if (!file)
        report_fatal(&packer->context->diagnostics, 0, "cannot read '%s'", path);
    for (int c; (c = getc(file)) != EOF;)
        buffer_u8(&text, (uint8_t)c);
    fclose(file);
    size_t size = text.size;
    buffer_fill(&text, 0, TEXT_PADDING);
    return (Bytes){text.at, prepare_text(text.at, size, false)};
}

static void add_header(Packer *packer, MemoryHeader header)
{
    const Name *path = intern_format(&packer->context->names, "<%s>", header.name);
    array_push(packer->arena, &packer->headers, header);
    map_slot(packer->arena, &packer->files_by_path, path->id)->number = packer->headers.count;
}

static void add_text(Packer *packer, const char *name, const char *text)
{
    Buffer padded = buffer_make(packer->arena);
    buffer_puts(&padded, text);
    buffer_fill(&padded, 0, TEXT_PADDING);
    add_header(packer, (MemoryHeader){name, {padded.at, strlen(text)}});
}

/* ---- Declarations ---- */

static uint32_t file_at(const Packer *packer, SourceLoc loc)
{
    const Name *path = source_position(packer->context->sources, loc).file;
    return (uint32_t)map_get(&packer->files_by_path, path->id).number - 1;
}

static uint32_t header_at(const Packer *packer, SourceLoc loc)
{
    while (is_fragment(packer, file_at(packer, loc)))
        loc = source_included_from(packer->context->sources, loc);
    return file_at(packer, loc);
}

static Bytes spelling_of(const Token *token)
{
    if (IS_AMONG(token->kind, TOKEN_PRAGMA_LOOP, TOKEN_PRAGMA_END))
        return (Bytes){(const uint8_t *)"##", token->kind == TOKEN_PRAGMA_LOOP ? 1 : 2};
    return token_spelling(token);
}

/* Each token keeps its line, counted from the first one's. */
static void write_tokens(const Packer *packer, TokenIndex first, TokenIndex end, bool keeps_lines, Buffer *out)
{
    Sources *sources = packer->context->sources;
    uint32_t line = source_position(sources, token_at(&packer->tokens, first)->loc).line;
    for (TokenIndex at = first; at < end; at++) {
        const Token *token = token_at(&packer->tokens, at);
        Bytes spelling = spelling_of(token);
        for (; keeps_lines && line < source_position(sources, token->loc).line; line++)
            buffer_u8(out, '\n');
        uint8_t last = out->size ? out->at[out->size - 1] : '\n';
        bool is_apart = token->flags & TOKEN_AFTER_SPACE || characters_could_join(last, *spelling.at);
        if (is_apart && last != '\n' && !(token[-1].flags & TOKEN_JOINS_NEXT))
            buffer_u8(out, ' ');
        buffer_append(out, spelling.at, spelling.size);
    }
}

/* The namespaces and linkage blocks around a declaration. */
typedef struct Nest {
    const char *opening;
    uint32_t token_count, depth;
} Nest;

static Record *add_record(Packer *packer, Nest nest, TokenIndex first, TokenIndex end, SourceLoc loc)
{
    Buffer text = buffer_make(packer->arena);
    buffer_printf(&text, "%s\n", nest.opening);
    write_tokens(packer, first, end, true, &text);
    buffer_fill(&text, '}', nest.depth);
    Record made = {.text = intern_string(&packer->context->names, buffer_string(&text)),
                   .token_count = nest.token_count + end - first + nest.depth,
                   .packed = {.file = (uint16_t)file_at(packer, loc),
                              .line = (uint16_t)source_position(packer->context->sources, loc).line,
                              .header = (uint16_t)header_at(packer, loc)}};
    MapValue *alike = map_slot(packer->arena, &packer->records, made.text->id);
    Record *record = alike->pointer;
    while (record && (record->rank <= packer->latest_rank || record->packed.line != made.packed.line ||
                      record->packed.header != made.packed.header))
        record = record->next_alike;
    if (!record) {
        made.next = packer->latest->next;
        made.next_alike = alike->pointer;
        alike->pointer = packer->latest->next = record = arena_copy(packer->arena, &made, sizeof made);
    }
    record->packed.variants |= 1 << packer->variant;
    record->keys.count = 0;
    packer->latest_rank = max_u32(packer->latest_rank, record->rank);
    return packer->latest = record;
}

static void add_key(Packer *packer, Record *record, TokenIndex name)
{
    const Token *token = token_at(&packer->tokens, name), *next = token + 1;
    uint32_t key = packed_key(token->identifier->name);
    if (token->kind == KEYWORD_OPERATOR)
        key = token_is_word(next) || next->kind == TOKEN_STRING ? ' ' : *token_spelling(next).at;
    array_push(packer->arena, &record->keys, key);
}

static void add_declaration(Packer *packer, Nest nest, const Outline *outline)
{
    SourceLoc loc = token_at(&packer->tokens, outline->first)->loc;
    uint32_t file = file_at(packer, loc);
    bool is_function = outline->kind == OUTLINE_FUNCTION;
    bool is_for_host = is_function && !(outline->words & (WORDS_ON_DEVICE | WORD_CONSTEXPR));
    if ((is_for_host && !is_in_prelude(packer, file)) ||
        strcmp(packer->headers.at[file].name, "heddle/host_only.h") == 0)
        return;
    Record *record = add_record(packer, nest, outline->first, outline->end, loc);
    for (uint32_t i = 0; i < outline->names.count; i++)
        add_key(packer, record, outline->names.at[i]);
    if (outline->kind == OUTLINE_USING_NAMESPACE || (is_function && !outline->has_type))
        array_push(packer->arena, &record->keys, KEY_OF_UNNAMED);
}

/* A namespace is declared by the first time that a header opens it. */
static void add_namespace(Packer *packer, Nest nest, const Outline *outline)
{
    SourceLoc loc = token_at(&packer->tokens, outline->first)->loc;
    uint64_t key = pair_key(header_at(packer, loc), intern_string(&packer->context->names, nest.opening)->id);
    if (map_slot(packer->arena, &packer->opened, key)->number++)
        return;
    Record *record = add_record(packer, nest, outline->body, outline->body, loc);
    if (!outline->name || outline->words & WORD_INLINE)
        array_push(packer->arena, &record->keys, KEY_OF_UNNAMED);
    for (TokenIndex at = outline->name; at && at < outline->body; at++) {
        if (kind_at(&packer->tokens, at) == TOKEN_IDENTIFIER)
            add_key(packer, record, at);
    }
}

static void add_block(Packer *packer, Nest nest, TokenIndex at, TokenIndex end)
{
    while (at < end) {
        Outline outline = outline_declaration(&packer->tokens, at);
        at = outline.end;
        if (IS_AMONG(outline.kind, OUTLINE_NOTHING, OUTLINE_STATIC_ASSERT))
            continue;
        if (!IS_AMONG(outline.kind, OUTLINE_NAMESPACE, OUTLINE_LINKAGE)) {
            add_declaration(packer, nest, &outline);
            continue;
        }
        Buffer opening = buffer_make(packer->arena);
        buffer_puts(&opening, nest.opening);
        write_tokens(packer, outline.first, outline.body + 1, false, &opening);
        Nest inner = {buffer_string(&opening), nest.token_count + outline.body + 1 - outline.first, nest.depth + 1};
        if (outline.kind == OUTLINE_NAMESPACE)
            add_namespace(packer, inner, &outline);
        add_block(packer, inner, outline.body + 1, packer->tokens.partners.at[outline.body]);
        at = after_group(&packer->tokens, outline.body);
    }
}

static void define(Packer *packer, COptions *options, const char *macro)
{
    array_push(packer->arena, &options->macros, (MacroOption){.text = macro});
}

static void read_tokens(Packer *packer, Preprocessor *pp)
{
    packer->tokens = cxx_tokens_make(packer->arena);
    Token token;
    do {
        next_token(pp, &token);
        while (token.kind == TOKEN_PRAGMA) {
            next_token(pp, &token);
            if (token_is(&token, "pack"))
                report_error(pp->diagnostics, token.loc, "a packed header cannot have this pragma");
            while (token.kind != TOKEN_PRAGMA_END)
                next_token(pp, &token);
            next_token(pp, &token);
        }
        if (token.kind == TOKEN_IDENTIFIER)
            token.kind = token.identifier->kind;
        cxx_tokens_add(&packer->tokens, token);
    } while (token.kind != TOKEN_END);
}

static void add_source(Packer *packer, const char *text, bool is_prelude)
{
    COptions options = {.target = &(Target){.arch = ARCH_NVPTX},
                        .standard = STANDARD_C23,
                        .is_cxx = true,
                        .optimize = true,
                        .own_headers = {packer->headers.at, packer->headers.count}};
    define(packer, &options, "__cplusplus=201703L");
    define(packer, &options, "__HEDDLE_CUDA__");
    define(packer, &options, packer->variant & VARIANT_HIP ? "__HIPCC__" : "__CUDACC__");
    if (is_prelude)
        define(packer, &options, "__HEDDLE_PRELUDE__");
    CSource source = {.path = "<all>", .text = {(const uint8_t *)text, strlen(text)}};
    read_tokens(packer, preprocessor_create(packer->context, packer->arena, &options, &source));
    add_block(packer, (Nest){.opening = ""}, 1, packer->tokens.list.count - 1);
}

static const char *include_all(Packer *packer)
{
    Buffer all = buffer_make(packer->arena);
    buffer_puts(&all, "#include <cuda_runtime.h>\n");
    for (uint32_t i = 0; i < packer->headers.count; i++) {
        const char *name = packer->headers.at[i].name;
        if (!is_in_prelude(packer, i) && !is_fragment(packer, i) && variant_has_header(packer->variant, name))
            buffer_printf(&all, "#include <%s>\n", name);
    }
    return buffer_string(&all);
}

static void add_variants(Packer *packer, bool is_prelude)
{
    Record *before = &packer->first;
    while (before->next)
        before = before->next;
    for (packer->variant = 0; packer->variant < VARIANT_COUNT; packer->variant++) {
        uint32_t rank = 0;
        for (Record *record = &packer->first; record; record = record->next)
            record->rank = ++rank;
        packer->latest = before;
        packer->latest_rank = before->rank;
        packer->opened = (Map){0};
        add_source(packer, is_prelude ? "#include <prelude/prelude.h>\n" : include_all(packer), is_prelude);
    }
}

/* ---- Directives. A private macro is kept only if a directive that is kept mentions it. ---- */

static Lexer lexer_for(Packer *packer, IdentifierTable *identifiers, Bytes text)
{
    return (Lexer){.at = text.at,
                   .start = text.at,
                   .end = text.at + text.size,
                   .flags = TOKEN_STARTS_LINE,
                   .has_line_comments = true,
                   .identifiers = identifiers,
                   .diagnostics = &packer->context->diagnostics};
}

static void list_directives(Packer *packer, IdentifierTable *identifiers, uint32_t file)
{
    Lexer lexer = lexer_for(packer, identifiers, packer->headers.at[file].text);
    const uint8_t *counted = lexer.at;
    uint32_t line = 1;
    Token token, name;
    for (lex(&lexer, &token); token.kind != TOKEN_END; lex(&lexer, &token)) {
        if (token.kind != TOKEN_HASH || !(token.flags & TOKEN_STARTS_LINE))
            continue;
        for (; counted < lexer.at; counted++)
            line += *counted == '\n';
        Lexer words = lexer;
        Directive directive = {.text = lex_rest_of_line(&lexer), .line = line};
        lex(&words, &token);
        lex(&words, &name);
        bool is_on_macro = token_is(&token, "define") || token_is(&token, "undef");
        if (is_on_macro && starts_with(name.identifier->name->text, PRIVATE_MACRO))
            directive.defined = name.identifier->name;
        if (!token_is(&token, "pragma") || token_is(&name, "once") || token_is(&name, "push_macro") ||
            token_is(&name, "pop_macro"))
            array_push(packer->arena, &packer->files[file].directives, directive);
    }
}

static void note_mentions(Packer *packer, IdentifierTable *identifiers, const Directive *directive, Map *mentioned)
{
    Lexer lexer = lexer_for(packer, identifiers, directive->text);
    Token token;
    for (lexer.in_directive = true, lex(&lexer, &token); token.kind != TOKEN_NEWLINE && lexer.at <= lexer.end;
         lex(&lexer, &token)) {
        if (token.kind == TOKEN_IDENTIFIER)
            map_slot(packer->arena, mentioned, token.identifier->name->id)->number = true;
    }
}

static void choose_directives(Packer *packer)
{
    IdentifierTable identifiers = {.arena = packer->arena, .names = &packer->context->names};
    find_identifier_string(&identifiers, "define");
    for (uint32_t file = 0; file < packer->headers.count; file++) {
        if (!is_in_prelude(packer, file))
            list_directives(packer, &identifiers, file);
    }
    Map mentioned = {0};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (File *file = packer->files; file < packer->files + packer->headers.count; file++) {
            for (uint32_t i = 0; i < file->directives.count; i++) {
                Directive *directive = &file->directives.at[i];
                if (directive->is_kept || (directive->defined && !map_get(&mentioned, directive->defined->id).number))
                    continue;
                has_grown = directive->is_kept = true;
                note_mentions(packer, &identifiers, directive, &mentioned);
            }
        }
    }
}

/* They would take a third of a small compilation's time, so they come only with the headers that use them. */
static void add_type_facts(Packer *packer)
{
    Buffer text = buffer_make(packer->arena);
    buffer_puts(&text, "#ifndef __INT_MAX__\n");
    write_type_facts(&text);
    buffer_puts(&text, "#endif\n");
    add_text(packer, TYPE_FACTS, buffer_string(&text));
}

static const char *directives_of(Packer *packer, uint32_t index)
{
    const File *file = &packer->files[index];
    const char *name = packer->headers.at[index].name;
    Buffer text = buffer_make(packer->arena);
    uint32_t line = 1;
    if (strcmp(name, "float.h") == 0 || strcmp(name, "math.h") == 0) {
        buffer_puts(&text, "#include <" TYPE_FACTS ">\n");
        line++;
    }
    for (uint32_t i = 0; i < file->directives.count; i++) {
        const Directive *directive = &file->directives.at[i];
        if (!directive->is_kept)
            continue;
        buffer_fill(&text, '\n', directive->line - line);
        buffer_printf(&text, "#%.*s\n", (int)directive->text.size, directive->text.at);
        line = directive->line + 1;
        for (size_t k = 0; k < directive->text.size; k++)
            line += directive->text.at[k] == '\n';
    }
    return buffer_string(&text);
}

/* ---- Writing ---- */

static int by_key(const void *left, const void *right)
{
    const PackedName *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->declaration > b->declaration) - (a->declaration < b->declaration);
}

static uint32_t add_string(Buffer *out, const char *text)
{
    size_t offset = out->size;
    buffer_append(out, text, strlen(text) + 1);
    return (uint32_t)offset;
}

static Bytes write_packed(Packer *packer)
{
    PackedHeaders head = {.file_count = packer->headers.count, .token_count = 1};
    Array(PackedName) names = {0};
    for (Record *record = packer->first.next; record; record = record->next, head.declaration_count++) {
        for (uint32_t i = 0; i < record->keys.count; i++)
            array_push(packer->arena, &names, (PackedName){record->keys.at[i], head.declaration_count});
        record->packed.position = head.token_count;
        head.token_count += record->token_count + INSERTION_PADDING;
        if (is_in_prelude(packer, record->packed.header))
            head.prelude_end = head.token_count;
    }
    assert(names.count);
    qsort(names.at, head.name_count = names.count, sizeof *names.at, by_key);

    Buffer out = buffer_make(packer->arena), tables = buffer_make(packer->arena);
    buffer_fill(&out, 0,
                sizeof head + head.file_count * sizeof(PackedFile) +
                    head.declaration_count * sizeof(PackedDeclaration) + head.name_count * sizeof(PackedName));
    buffer_append(&tables, &head, sizeof head);
    for (uint32_t i = 0; i < head.file_count; i++) {
        const char *directives = directives_of(packer, i);
        uint32_t name = add_string(&out, packer->headers.at[i].name);
        PackedFile file = {name, add_string(&out, directives), (uint32_t)strlen(directives), is_in_prelude(packer, i)};
        buffer_append(&tables, &file, sizeof file);
    }
    for (Record *record = packer->first.next; record; record = record->next) {
        record->packed.text = add_string(&out, record->text->text);
        buffer_append(&tables, &record->packed, sizeof record->packed);
    }
    buffer_append(&tables, names.at, names.count * sizeof *names.at);
    memcpy(out.at, tables.at, tables.size);
    buffer_fill(&out, 0, TEXT_PADDING);
    return buffer_bytes(&out);
}

/* It can also be had as <cuda/std/NAME>. */
static void add_standard_header(Packer *packer, const char *name, const char *text)
{
    add_text(packer, name, text);
    add_text(packer, arena_printf(packer->arena, "cuda/std/%s", name),
             arena_printf(packer->arena, "%s#include <cuda/std/version>\n", text));
}

/* The prelude has what these declare in `std`. */
static void add_standard_headers(Packer *packer)
{
    static const char *const from_c[] = {"assert", "float", "limits", "math",  "stddef",
                                         "stdint", "stdio", "stdlib", "string"};
    static const char *const others[] = {"algorithm", "array", "ctime",       "initializer_list",
                                         "limits",    "new",   "type_traits", "utility"};
    add_text(packer, "time.h", "");
    add_text(packer, "cuda/std/version", "#pragma once\nnamespace cuda { namespace std { using namespace ::std; } }\n");
    for (size_t i = 0; i < COUNT_OF(from_c); i++)
        add_standard_header(packer, arena_printf(packer->arena, "c%s", from_c[i]),
                            arena_printf(packer->arena, "#include <%s.h>\n", from_c[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        add_standard_header(packer, others[i], "");
}

static void pack(void *argument)
{
    Packer *packer = argument;
    for (char **pair = packer->arguments + 1; pair[0] && pair[1]; pair += 2)
        add_header(packer, (MemoryHeader){pair[0], read_file(packer, pair[1])});
    add_standard_headers(packer);
    add_type_facts(packer);
    packer->files = arena_zeroed(packer->arena, File, packer->headers.count);
    add_variants(packer, true);
    add_variants(packer, false);
    choose_directives(packer);
    if (packer->context->diagnostics.error_count)
        return;
    Bytes packed = write_packed(packer);
    FILE *file = fopen(packer->arguments[0], "wb");
    if (!file || (fwrite(packed.at, 1, packed.size, file) != packed.size) + (fclose(file) != 0))
        report_error(&packer->context->diagnostics, 0, "cannot write '%s'", packer->arguments[0]);
}

int main(int count, char **arguments)
{
    Context *context = count > 1 ? context_create() : NULL;
    if (!context)
        return 1;
    Packer packer = {.arguments = arguments + 1, .context = context, .arena = &context->arena};
    bool has_failed = pool_guard(&context->pool, pack, &packer) != ESCAPE_NONE || context->diagnostics.error_count;
    char *messages = copy_diagnostics(context);
    fputs(messages ? messages : "", stderr);
    free(messages);
    context_destroy(context);
    return has_failed;
}
