/* Macro expansion.
 *
 * Method: an expansion is a run of tokens pushed above the file, and its macro is disabled until the run is left. A
 *         name read while its macro is disabled is marked, and never replaced. An argument is expanded at most once,
 *         as a sealed run. A macro with nothing to substitute is read in place.
 * Cost:   linear in the tokens produced; arrays are reused, so memory follows the deepest nesting. */
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"

#include <string.h>

enum { SPACING = TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE };

/* Ranges within an invocation's two arrays. */
typedef struct Argument {
    uint32_t start, end, expanded_start, expanded_end;
    bool is_expanded;
} Argument;

typedef struct Invocation {
    Macro *macro;
    SourceLoc use;
    uint32_t loc_shift;      /* from the body's locations to this expansion's; 0 if it has none */
    uint32_t first_argument; /* on the preprocessor's stack */
    bool omits_variadic, has_placemarker;
    TokenArray written, expanded;
} Invocation;

TokenArray take_token_array(Preprocessor *pp)
{
    return pp->spare_arrays.count ? array_pop(&pp->spare_arrays) : (TokenArray){0};
}

void return_token_array(Preprocessor *pp, TokenArray tokens)
{
    tokens.count = 0;
    if (tokens.capacity)
        array_push(pp->arena, &pp->spare_arrays, tokens);
}

static TokenRun *push_run(Preprocessor *pp, const Token *tokens, uint32_t count)
{
    array_push(pp->arena, &pp->runs, (TokenRun){.at = tokens, .end = count ? tokens + count : tokens});
    return &array_last(&pp->runs);
}

void push_tokens(Preprocessor *pp, TokenArray tokens)
{
    push_run(pp, tokens.at, tokens.count)->storage = tokens;
}

static void pop_run(Preprocessor *pp)
{
    TokenRun *run = &array_pop(&pp->runs);
    if (run->macro)
        run->macro->is_active = false;
    return_token_array(pp, run->storage);
}

static inline void read_token(Preprocessor *pp, Token *token)
{
    for (;;) {
        if (!pp->runs.count) {
            lex(&pp->lexer, token);
            if (token->kind == TOKEN_HASH && token->flags & TOKEN_STARTS_LINE)
                run_directive(pp, token);
            else if (token->kind != TOKEN_END || pp->is_collecting || !leave_file(pp))
                break;
            continue;
        }
        TokenRun *run = &array_last(&pp->runs);
        if (run->at != run->end) {
            *token = *run->at++;
            token->loc += run->loc_shift;
            if (token->kind == TOKEN_IDENTIFIER && token->identifier->macro && token->identifier->macro->is_active)
                token->flags |= TOKEN_NO_EXPAND;
            break;
        }
        if (run->is_sealed) {
            *token = (Token){.kind = TOKEN_END, .loc = pp->outermost_use};
            break;
        }
        pop_run(pp);
    }
    token->flags |= pp->carried_flags;
    pp->carried_flags = 0;
}

void next_unexpanded(Preprocessor *pp, Token *token)
{
    read_token(pp, token);
}

static bool accept_left_paren(Preprocessor *pp)
{
    for (; pp->runs.count; pop_run(pp)) {
        TokenRun *run = &array_last(&pp->runs);
        if (run->at != run->end)
            return run->at->kind == TOKEN_LEFT_PAREN && run->at++;
        if (run->is_sealed)
            return false;
    }
    const uint8_t *before = pp->lexer.at;
    Token token;
    lex(&pp->lexer, &token);
    if (token.kind == TOKEN_LEFT_PAREN)
        return true;
    pp->lexer.at = before;
    return false;
}

static void charge(Preprocessor *pp, uint64_t tokens)
{
    pp->expansion_work += tokens;
    if (pp->expansion_work > MAX_EXPANSION_WORK)
        report_fatal(pp->diagnostics, pp->outermost_use, "macro expansion takes more than %d steps",
                     MAX_EXPANSION_WORK);
}

/* ---- Arguments ---- */

static bool check_argument_count(Preprocessor *pp, Invocation *call)
{
    const Macro *macro = call->macro;
    uint32_t count = pp->arguments.count - call->first_argument;
    if (count == 1 && !call->written.count && macro->parameter_count == macro->is_variadic) {
        call->omits_variadic = true;
        return true;
    }
    if (macro->is_variadic && count + 1 == macro->parameter_count) {
        call->omits_variadic = true;
        array_push(pp->arena, &pp->arguments, (Argument){0});
        return true;
    }
    if (count == macro->parameter_count)
        return true;
    report_error(pp->diagnostics, call->use, "too %s arguments to macro '%s': expected %s%u, have %u",
                 count < macro->parameter_count ? "few" : "many", macro->name->text,
                 macro->is_variadic ? "at least " : "", macro->parameter_count - macro->is_variadic, count);
    report_note(pp->diagnostics, macro->loc, "macro '%s' defined here", macro->name->text);
    return false;
}

static bool collect_arguments(Preprocessor *pp, Invocation *call)
{
    const Macro *macro = call->macro;
    uint32_t depth = 0, start = 0, commas_left = macro->is_variadic ? macro->parameter_count - 1 : UINT32_MAX;
    for (;;) {
        Token token;
        read_token(pp, &token);
        if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE) {
            report_error(pp->diagnostics, call->use, "unterminated invocation of macro '%s'", macro->name->text);
            return false;
        }
        if (token.kind == TOKEN_LEFT_PAREN || IS_AMONG(token.kind, TOKENS_PRAGMA)) {
            depth++;
        } else if (depth) {
            depth -= token.kind == TOKEN_RIGHT_PAREN || token.kind == TOKEN_PRAGMA_END;
        } else if (token.kind == TOKEN_RIGHT_PAREN || (token.kind == TOKEN_COMMA && commas_left)) {
            array_push(pp->arena, &pp->arguments, (Argument){.start = start, .end = call->written.count});
            if (token.kind == TOKEN_RIGHT_PAREN)
                return check_argument_count(pp, call);
            start = call->written.count;
            commas_left--;
            continue;
        }
        token.flags &= (uint8_t)~TOKEN_STARTS_LINE;
        array_push(pp->arena, &call->written, token);
    }
}

typedef struct Tokens {
    const Token *at;
    uint32_t count;
} Tokens;

static Tokens slice(const TokenArray *array, uint32_t start, uint32_t end)
{
    return (Tokens){start == end ? NULL : array->at + start, end - start};
}

static Tokens written_argument(Preprocessor *pp, const Invocation *call, uint32_t index)
{
    const Argument *argument = &pp->arguments.at[call->first_argument + index];
    return slice(&call->written, argument->start, argument->end);
}

static bool names_a_macro(Tokens tokens)
{
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (tokens.at[i].kind == TOKEN_IDENTIFIER && tokens.at[i].identifier->macro)
            return true;
    }
    return false;
}

static void expand_into(Preprocessor *pp, Tokens tokens, TokenArray *out)
{
    if (++pp->argument_depth > MAX_MACRO_NESTING)
        report_fatal(pp->diagnostics, pp->outermost_use, "macro invocations are nested more than %d deep",
                     MAX_MACRO_NESTING);
    push_run(pp, tokens.at, tokens.count)->is_sealed = true;
    Token token;
    for (next_token(pp, &token); token.kind != TOKEN_END; next_token(pp, &token))
        array_push(pp->arena, out, token);
    pop_run(pp);
    pp->argument_depth--;
}

static Tokens expanded_argument(Preprocessor *pp, Invocation *call, uint32_t index)
{
    Argument argument = pp->arguments.at[call->first_argument + index];
    if (!argument.is_expanded) {
        Tokens written = written_argument(pp, call, index);
        if (!names_a_macro(written))
            return written;
        if (!call->expanded.capacity)
            call->expanded = take_token_array(pp);
        argument.expanded_start = call->expanded.count;
        expand_into(pp, written, &call->expanded);
        argument.expanded_end = call->expanded.count;
        argument.is_expanded = true;
        pp->arguments.at[call->first_argument + index] = argument;
    }
    return slice(&call->expanded, argument.expanded_start, argument.expanded_end);
}

/* ---- `#` and `##` ---- */

void append_spelling(Buffer *out, const Token *token)
{
    Bytes spelling = token_spelling(token);
    buffer_append(out, spelling.at, spelling.size);
}

bool token_from_spelling(Preprocessor *pp, Token *token)
{
    size_t size = pp->spelling.size;
    buffer_fill(&pp->spelling, 0, TEXT_PADDING);
    const uint8_t *text = pp->spelling.at;
    if (text[0] == '/' && (text[1] == '/' || text[1] == '*'))
        return false;
    Lexer lexer = pp->lexer;
    lexer.at = lexer.start = text;
    lexer.end = text + size;
    Token made;
    lex(&lexer, &made);
    if (lexer.at != lexer.end)
        return false;
    if (IS_AMONG(made.kind, TOKENS_SPELLED))
        made.text = arena_copy(pp->arena, text, size + 1);
    made.loc = token->loc;
    made.flags = (made.flags & TOKEN_IS_DIGRAPH) | (token->flags & SPACING);
    *token = made;
    return true;
}

static Token stringify(Preprocessor *pp, Tokens tokens, Token place)
{
    Buffer *out = &pp->spelling;
    out->size = 0;
    buffer_u8(out, '"');
    for (uint32_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.at[i];
        if (token->flags & TOKEN_AFTER_SPACE && token->kind != TOKEN_PLACEMARKER && out->size > 1)
            buffer_u8(out, ' ');
        Bytes spelling = token_spelling(token);
        bool is_quoted = token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER;
        for (size_t j = 0; j < spelling.size; j++) {
            if (spelling.at[j] == '"' || (is_quoted && spelling.at[j] == '\\'))
                buffer_u8(out, '\\');
            buffer_u8(out, spelling.at[j]);
        }
    }
    buffer_u8(out, '"');
    charge(pp, out->size);
    if (!token_from_spelling(pp, &place) || place.kind != TOKEN_STRING) {
        report_error(pp->diagnostics, place.loc, "'#' does not give a valid string literal");
        return (Token){.kind = TOKEN_STRING, .loc = place.loc, .length = 2, .text = "\"\""};
    }
    return place;
}

/* Joins the token at `right` to the one before it. */
static void paste(Preprocessor *pp, TokenArray *out, uint32_t right)
{
    Token *first = &out->at[right - 1], *second = first + 1;
    if (first->kind == TOKEN_PLACEMARKER) {
        second->flags = (second->flags & ~SPACING) | (first->flags & SPACING);
        *first = *second;
    } else if (second->kind != TOKEN_PLACEMARKER) {
        pp->spelling.size = 0;
        append_spelling(&pp->spelling, first);
        append_spelling(&pp->spelling, second);
        charge(pp, pp->spelling.size / sizeof(Token));
        if (!token_from_spelling(pp, first)) {
            second->flags &= (uint8_t)~SPACING;
            if (!pp->options->is_assembly)
                report_error(pp->diagnostics, first->loc, "pasting formed '%s', an invalid preprocessing token",
                             (const char *)pp->spelling.at);
            return;
        }
    }
    memmove(second, second + 1, (--out->count - right) * sizeof *second);
}

/* ---- Substitution ---- */

static void append_tokens(Preprocessor *pp, TokenArray *out, Tokens tokens)
{
    if (!tokens.count)
        return;
    charge(pp, tokens.count);
    array_reserve(pp->arena, out, tokens.count);
    memcpy(out->at + out->count, tokens.at, tokens.count * sizeof(Token));
    out->count += tokens.count;
}

/* GNU's `, ## __VA_ARGS__`, which pastes nothing, and drops the comma if the argument was left out. */
static bool is_optional_comma(const Macro *macro, const Token *token)
{
    return token->kind == TOKEN_COMMA && macro->is_variadic && token[1].kind == TOKEN_PARAMETER &&
           token[1].index + 1 == macro->parameter_count && !(token[1].flags & TOKEN_STRINGIFIED);
}

static void substitute(Preprocessor *pp, Invocation *call, Tokens body, TokenArray *out);

/* Appends what a parameter or __VA_OPT__ stands for. `place` is that token, relocated. */
static void substitute_parameter(Preprocessor *pp, Invocation *call, const Token *parameter, Token place,
                                 bool is_pasted, TokenArray *out)
{
    uint32_t start = out->count;
    bool is_stringified = parameter->flags & TOKEN_STRINGIFIED;
    if (parameter->kind == TOKEN_VA_OPT) {
        if (expanded_argument(pp, call, call->macro->parameter_count - 1).count)
            substitute(pp, call, (Tokens){parameter + 1, parameter->index}, out);
    } else {
        append_tokens(pp, out,
                      is_pasted || is_stringified ? written_argument(pp, call, parameter->index)
                                                  : expanded_argument(pp, call, parameter->index));
    }
    if (is_stringified) {
        place = stringify(pp, slice(out, start, out->count), place);
        out->count = start;
        array_push(pp->arena, out, place);
    } else if (out->count == start) {
        place.kind = TOKEN_PLACEMARKER;
        call->has_placemarker = true;
        array_push(pp->arena, out, place);
    } else {
        out->at[start].flags = (out->at[start].flags & ~SPACING) | (place.flags & SPACING);
    }
}

static void substitute(Preprocessor *pp, Invocation *call, Tokens body, TokenArray *out)
{
    bool follows_paste = false, keeps_apart = false;
    for (uint32_t i = 0; i < body.count; i++) {
        const Token *token = &body.at[i];
        Token place = *token;
        place.loc = call->loc_shift ? token->loc + call->loc_shift : call->use;
        place.flags &= (uint8_t) ~(TOKEN_PASTES | TOKEN_STRINGIFIED);
        bool pastes = token->flags & TOKEN_PASTES;
        uint32_t start = out->count;
        if (token->kind == TOKEN_PARAMETER || token->kind == TOKEN_VA_OPT) {
            substitute_parameter(pp, call, token, place, pastes || follows_paste, out);
            i += token->kind == TOKEN_VA_OPT ? token->index : 0;
        } else {
            array_push(pp->arena, out, place);
        }
        if (follows_paste && !keeps_apart)
            paste(pp, out, start);
        follows_paste = pastes;
        keeps_apart = pastes && is_optional_comma(call->macro, token);
        if (keeps_apart && call->omits_variadic)
            array_last(out).kind = TOKEN_PLACEMARKER;
    }
}

static void drop_placemarkers(TokenArray *tokens)
{
    uint32_t kept = 0;
    uint8_t spacing = 0;
    for (uint32_t i = 0; i < tokens->count; i++) {
        Token token = tokens->at[i];
        token.flags |= spacing;
        spacing = token.kind == TOKEN_PLACEMARKER ? token.flags & SPACING : 0;
        if (token.kind != TOKEN_PLACEMARKER)
            tokens->at[kept++] = token;
    }
    tokens->count = kept;
}

static void push_expansion(Preprocessor *pp, Invocation *call)
{
    Macro *macro = call->macro;
    if (!macro->length)
        return;
    charge(pp, macro->length);
    SourceLoc body = macro->body->loc;
    SourceLoc start = sources_add_expansion(pp->context->sources, macro->name, body, macro->body_span, call->use);
    call->loc_shift = start ? start - body : 0;
    if (start && !macro->parameter_count && !macro->pastes) {
        push_run(pp, macro->body, macro->length)->loc_shift = call->loc_shift;
    } else {
        TokenArray out = take_token_array(pp);
        substitute(pp, call, (Tokens){macro->body, macro->length}, &out);
        if (call->has_placemarker)
            drop_placemarkers(&out);
        push_tokens(pp, out);
    }
    array_last(&pp->runs).macro = macro;
    macro->is_active = true;
}

/* True if `token` is final: it was left alone, or replaced by a single one. */
static bool expand_macro(Preprocessor *pp, Token *token)
{
    Macro *macro = token->identifier->macro;
    if (!pp->runs.count && !pp->is_collecting) {
        pp->outermost_use = token->loc;
        pp->expansion_work = pp->expansion_tokens = 0;
    }
    if (macro->is_function_like && !accept_left_paren(pp))
        return true;
    note_macro_use(pp, token, macro->is_function_like ? ACTION_CALLS : ACTION_READS);
    if (macro->compute)
        return macro->compute(pp, token);
    Invocation call = {.macro = macro, .use = token->loc, .first_argument = pp->arguments.count};
    if (macro->is_function_like) {
        bool was_collecting = pp->is_collecting;
        pp->is_collecting = true;
        call.written = take_token_array(pp);
        bool is_valid = collect_arguments(pp, &call);
        pp->is_collecting = was_collecting;
        charge(pp, 4 * (uint64_t)call.written.count);
        if (is_valid)
            push_expansion(pp, &call);
        pp->arguments.count = call.first_argument;
        return_token_array(pp, call.expanded);
        return_token_array(pp, call.written);
        if (!is_valid)
            return become_number(pp, token, 0);
    } else {
        push_expansion(pp, &call);
    }
    pp->carried_flags = token->flags & SPACING;
    return false;
}

void next_token(Preprocessor *pp, Token *token)
{
    do
        read_token(pp, token);
    while (token->kind == TOKEN_IDENTIFIER && token->identifier->macro && !(token->flags & TOKEN_NO_EXPAND) &&
           !expand_macro(pp, token));
    if (pp->runs.count && array_last(&pp->runs).macro && !pp->argument_depth &&
        ++pp->expansion_tokens > MAX_EXPANSION_TOKENS)
        report_fatal(pp->diagnostics, pp->outermost_use, "macro expands to more than %d tokens", MAX_EXPANSION_TOKENS);
}
