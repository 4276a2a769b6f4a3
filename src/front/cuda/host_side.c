/* Turns a CUDA or HIP source into the C++ that the host runs.
 *
 * Kernels become stubs, and launches become calls. Functions that only the device has become traps, so that their names
 * and addresses still mean something. Device variables stay, as shadows: their addresses name them to the runtime. */
#include "front/cuda/rewriter.h"
#include "front/preprocessor/preprocessor.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SCOPE_DEPTH = 256 };

/* ---- Declarations ---- */

/* An attribute may stand wherever one of CUDA's keywords does. */
static void add_attribute(Rewriter *rewriter, const Outline *outline, const char *attribute)
{
    for (TokenIndex at = outline->start; at < outline->end; at = after_group(&rewriter->tokens, at)) {
        if (keyword_bit(token_at(&rewriter->tokens, at)) & WORDS_ON_DEVICE) {
            replace_token(rewriter, at, attribute);
            return;
        }
    }
}

static void rewrite_device_function(Rewriter *rewriter, const Outline *outline)
{
    const CxxTokens *tokens = &rewriter->tokens;
    bool is_empty = !outline->initializers && outline->body + 2 == outline->end;
    bool is_constructor =
        !outline->has_type && !outline->is_destructor && kind_at(tokens, outline->name) != KEYWORD_OPERATOR;
    if (is_empty || outline->words & (WORD_HOST | WORD_CONSTEXPR))
        return;
    /* A constructor would have to set its references and constants even before a trap. */
    if (!is_constructor)
        replace_tokens(rewriter, outline->body, outline->end, "{ __builtin_trap(); }");
    else if (outline->is_qualified)
        replace_tokens(rewriter, outline->first, outline->end, "");
    else
        replace_tokens(rewriter, outline->initializers ? outline->initializers : outline->body, outline->end, ";");
}

static void mark_managed(Rewriter *rewriter, const Outline *outline)
{
    Buffer markers = buffer_make(rewriter->arena);
    buffer_puts(&markers, ";");
    for (uint32_t i = 0; i < outline->names.count; i++) {
        if (outline->names.at[i] >= outline->name)
            buffer_printf(&markers, " __attribute__((used)) static const volatile void *" MANAGED_MARKER "%u = &%s;",
                          rewriter->managed_count++, token_text(rewriter, outline->names.at[i]));
    }
    replace_token(rewriter, outline->end - 1, buffer_string(&markers));
}

static void rewrite_variable(Rewriter *rewriter, const Outline *outline)
{
    if (!(outline->words & (WORD_EXTERN | WORD_SHARED)))
        add_attribute(rewriter, outline, "__attribute__((used))");
    if (outline->words & WORD_MANAGED && (outline->header || outline->is_qualified))
        report_error(rewriter->diagnostics, loc_at(rewriter, outline->name),
                     "a '__managed__' variable that is a template or has a qualified name is not supported");
    else if (outline->words & WORD_MANAGED)
        mark_managed(rewriter, outline);
}

/* The device's side would report it too, but only after the C++ compiler had complained of the stub. */
static void check_kernel_type(Rewriter *rewriter, const Outline *outline)
{
    for (TokenIndex at = outline->start; at < outline->name_start; at = after_group(&rewriter->tokens, at)) {
        TokenKind kind = kind_at(&rewriter->tokens, at);
        if (kind == TOKEN_LESS)
            return;
        if (kind != KEYWORD_VOID && IS_AMONG(kind, KEYWORDS_NAMED_TYPE, TOKEN_STAR, TOKEN_AMPERSAND)) {
            report_error(rewriter->diagnostics, loc_at(rewriter, at), "a kernel must return void");
            return;
        }
    }
}

static void rewrite_declaration(Rewriter *rewriter, const Outline *outline)
{
    if (outline->kind == OUTLINE_OTHER && outline->name) {
        rewrite_variable(rewriter, outline);
    } else if (outline->body && outline->words & WORD_GLOBAL) {
        add_attribute(rewriter, outline, "__attribute__((noipa, used))");
        check_kernel_type(rewriter, outline);
        write_kernel_stub(rewriter, outline);
    } else if (outline->body) {
        rewrite_device_function(rewriter, outline);
    }
}

static bool is_same_token(const CxxTokens *tokens, TokenIndex left, TokenIndex right)
{
    Bytes a = token_spelling(token_at(tokens, left)), b = token_spelling(token_at(tokens, right));
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

/* Whether two definitions are written alike from the name to the body, but for the parameters' names. */
static bool has_same_head(const CxxTokens *tokens, const Outline *left, const Outline *right)
{
    uint32_t length = left->body - left->name_start;
    if (length != right->body - right->name_start || left->header || right->header)
        return false;
    for (uint32_t i = 0; i < length; i++) {
        TokenIndex at = left->name_start + i, other = right->name_start + i;
        bool is_name = at > left->parameters && kind_at(tokens, at) == TOKEN_IDENTIFIER &&
                       kind_at(tokens, other) == TOKEN_IDENTIFIER &&
                       IS_AMONG(kind_at(tokens, at + 1), TOKEN_COMMA, TOKEN_RIGHT_PAREN) &&
                       !IS_AMONG(kind_at(tokens, at - 1), TOKEN_COMMA, TOKEN_LEFT_PAREN, TOKEN_SCOPE);
        if (!is_name && !is_same_token(tokens, at, other))
            return false;
    }
    return true;
}

/* HIP lets each side have its own definition of a function. */
static void drop_device_twins(Rewriter *rewriter, OutlineList device, OutlineList host)
{
    for (uint32_t i = 0; i < device.count; i++) {
        for (uint32_t k = 0; k < host.count; k++) {
            if (has_same_head(&rewriter->tokens, &device.at[i], &host.at[k]))
                replace_tokens(rewriter, device.at[i].first, device.at[i].end, "");
        }
    }
}

static void rewrite_scope(Rewriter *rewriter, TokenIndex first, TokenIndex end, uint32_t depth)
{
    const CxxTokens *tokens = &rewriter->tokens;
    if (depth > MAX_SCOPE_DEPTH)
        report_fatal(rewriter->diagnostics, loc_at(rewriter, first), "scopes are nested too deeply");
    OutlineList device = {0}, host = {0};
    for (TokenIndex at = first; at < end;) {
        Outline outline = outline_declaration(tokens, at);
        bool is_block = outline.kind == OUTLINE_NAMESPACE || outline.kind == OUTLINE_LINKAGE;
        TokenIndex inner = is_block ? outline.body : outline.tag_body;
        at = is_block ? after_group(tokens, inner) : outline.end;
        if (inner)
            rewrite_scope(rewriter, inner + 1, tokens->partners.at[inner], depth + 1);
        if (!is_block && outline.words & WORDS_ON_DEVICE)
            rewrite_declaration(rewriter, &outline);
        uint32_t sides = outline.words & (WORDS_ON_DEVICE | WORD_HOST);
        if (!is_block && outline.body && (sides == WORD_DEVICE || !(sides & WORDS_ON_DEVICE)))
            array_push(rewriter->arena, sides == WORD_DEVICE ? &device : &host, outline);
    }
    drop_device_twins(rewriter, device, host);
}

/* ---- Keywords ---- */

static void drop_keyword(Rewriter *rewriter, TokenIndex at)
{
    const CxxTokens *tokens = &rewriter->tokens;
    bool names_attribute = IS_AMONG(kind_at(tokens, at + 1), TOKEN_RIGHT_PAREN, TOKEN_COMMA, TOKEN_RIGHT_BRACKET);
    if (kind_at(tokens, at) == KEYWORD_LAUNCH_BOUNDS)
        replace_tokens(rewriter, at, after_group(tokens, at + 1), "");
    else if (!names_attribute)
        replace_token(rewriter, at, "");
}

/* ---- Text ---- */

/* Pragmas stay in the text, between the tokens. Returns the location of the text's start. */
static SourceLoc read_tokens(Rewriter *rewriter, Context *context, const COptions *options, Bytes text)
{
    WarningState warnings = context->diagnostics.warnings;
    diagnostics_apply_flag(&context->diagnostics, "-w");
    CSource source = {.path = "<host side>", .text = blank_library(rewriter->arena, text)};
    Preprocessor *pp = preprocessor_create(context, rewriter->arena, options, &source);
    SourceLoc start = pp->lexer.start_loc;
    Token token = {0};
    bool is_in_pragma = false;
    do {
        bool follows_omp = token.kind == TOKEN_PRAGMA_OMP;
        next_token(pp, &token);
        /* The C++ compiler would quietly run it on the host. */
        if (follows_omp && token_is(&token, "target"))
            report_error(rewriter->diagnostics, token.loc, "OpenMP's 'target' is supported only in C sources");
        is_in_pragma |= IS_AMONG(token.kind, TOKENS_PRAGMA);
        if (token.kind == TOKEN_IDENTIFIER)
            token.kind = token.identifier->kind;
        if (!is_in_pragma || token.kind == TOKEN_END)
            cxx_tokens_add(&rewriter->tokens, token);
        is_in_pragma &= token.kind != TOKEN_PRAGMA_END;
    } while (token.kind != TOKEN_END);
    context->diagnostics.warnings = warnings;
    return start;
}

/* Of text that goes, only what counts lines stays. */
static void write_line_breaks(const uint8_t *at, const uint8_t *end, Buffer *out)
{
    for (bool is_in_marker = false; at < end; at++) {
        if (*at == '\n')
            is_in_marker = end - at > 3 && at[1] == '#' && at[2] == ' ' && isdigit(at[3]);
        if (*at == '\n' || is_in_marker)
            buffer_u8(out, *at);
    }
}

static void write_text(const Rewriter *rewriter, Bytes text, SourceLoc start, Buffer *out)
{
    const uint8_t *done = text.at;
    for (TokenIndex at = 1; kind_at(&rewriter->tokens, at) != TOKEN_END; at++) {
        if (!is_replaced(rewriter, at))
            continue;
        const uint8_t *first = text.at + (loc_at(rewriter, at) - start);
        buffer_append(out, done, (size_t)(first - done));
        buffer_puts(out, rewriter->replacements[at]);
        while (is_replaced(rewriter, at + 1) && !*rewriter->replacements[at + 1])
            at++;
        done = text.at + (loc_at(rewriter, at) - start) + token_at(&rewriter->tokens, at)->length;
        write_line_breaks(first, done, out);
    }
    buffer_append(out, done, (size_t)(text.at + text.size - done));
}

bool write_host_side(Context *context, const COptions *options, Bytes text, Buffer *out)
{
    Arena arena = arena_make(&context->pool);
    Rewriter rewriter = {.arena = &arena, .diagnostics = &context->diagnostics, .tokens = cxx_tokens_make(&arena)};
    SourceLoc start = read_tokens(&rewriter, context, options, text);
    TokenIndex end = rewriter.tokens.list.count - 1;
    rewriter.replacements = arena_zeroed(&arena, const char *, end + 2);
    rewrite_scope(&rewriter, 1, end, 0);
    rewrite_device_lambdas(&rewriter, context->sources);
    for (TokenIndex at = 1; at < end; at++) {
        if (is_replaced(&rewriter, at))
            continue;
        if (IS_AMONG(kind_at(&rewriter.tokens, at), KEYWORD_CUDA_SPECIFIER, KEYWORD_LAUNCH_BOUNDS))
            drop_keyword(&rewriter, at);
        else
            rewrite_launch(&rewriter, at);
    }
    if (!context->diagnostics.error_count)
        write_text(&rewriter, text, start, out);
    arena_release(&arena);
    return !context->diagnostics.error_count;
}
