/* Pragmas. Those that concern the preprocessor or the diagnostics take effect here, and the others become tokens. */
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"

#include <string.h>

/* In this file `words` ends with TOKEN_PRAGMA_END, so a test of one word guards the look at the next. */

static const char *string_value(Preprocessor *pp, const Token *token)
{
    Buffer text = buffer_make(pp->arena);
    for (; token->kind == TOKEN_STRING; token++)
        read_string(pp->diagnostics, token, 1, &text);
    return buffer_string(&text);
}

static void push_or_pop_macro(Preprocessor *pp, const Token *words)
{
    if (words[1].kind != TOKEN_LEFT_PAREN || words[2].kind != TOKEN_STRING) {
        report_error(pp->diagnostics, words->loc, "pragma %s requires a parenthesized string",
                     words->identifier->name->text);
        return;
    }
    Identifier *identifier = find_identifier_string(&pp->identifiers, string_value(pp, &words[2]));
    if (token_is(words, "push_macro")) {
        array_push(pp->arena, &pp->pushed_macros, (PushedMacro){identifier, identifier->macro});
        return;
    }
    for (uint32_t i = pp->pushed_macros.count; i-- > 0;) {
        PushedMacro *pushed = &pp->pushed_macros.at[i];
        if (pushed->identifier == identifier) {
            identifier->macro = pushed->macro;
            memmove(pushed, pushed + 1, (--pp->pushed_macros.count - i) * sizeof *pushed);
            return;
        }
    }
}

static void control_diagnostics(Preprocessor *pp, const Token *words)
{
    WarningState *state = &pp->diagnostics->warnings;
    if (token_is(words, "push")) {
        array_push(pp->arena, &pp->pushed_warnings, *state);
    } else if (token_is(words, "pop")) {
        if (pp->pushed_warnings.count)
            *state = array_pop(&pp->pushed_warnings);
    } else if (words->kind == TOKEN_IDENTIFIER && words[1].kind == TOKEN_STRING) {
        const char *flag = string_value(pp, &words[1]);
        WarningLevel level = token_is(words, "ignored")   ? WARNING_IS_IGNORED
                             : token_is(words, "warning") ? WARNING_IS_SHOWN
                                                          : WARNING_IS_ERROR;
        if (strncmp(flag, "-W", 2) == 0)
            warning_state_set(state, flag + 2, level);
    } else {
        report_warning(pp->diagnostics, WARNING_PRAGMAS, words->loc, "malformed '#pragma diagnostic' is ignored");
    }
}

/* Macros that were defined earlier may still use the name. */
static bool compute_poisoned(Preprocessor *pp, Token *token)
{
    if (!source_is_from_macro(token->loc))
        report_error(pp->diagnostics, token->loc, "attempt to use the poisoned identifier '%s'",
                     token->identifier->name->text);
    token->flags |= TOKEN_NO_EXPAND;
    return true;
}

static void poison(Preprocessor *pp, const Token *words)
{
    for (; words->kind == TOKEN_IDENTIFIER; words++) {
        Identifier *identifier = words->identifier;
        if (!identifier->macro)
            identifier->macro =
                arena_copy(pp->arena, &(Macro){identifier->name, .compute = compute_poisoned}, sizeof(Macro));
    }
}

/* True if nothing is left to do for the pragma. */
static bool run_own_pragma(Preprocessor *pp, const Token *words)
{
    bool has_vendor = token_is(words, "GCC") || token_is(words, "clang");
    const Token *name = words + has_vendor;
    if (token_is(words, "once")) {
        include_only_once(pp, array_last(&pp->files).file);
    } else if (token_is(words, "push_macro") || token_is(words, "pop_macro")) {
        push_or_pop_macro(pp, words);
    } else if (has_vendor && token_is(name, "system_header")) {
        array_last(&pp->files).is_system |= pp->files.count > 1;
        if (pp->files.count > 1)
            sources_mark_system(pp->context->sources, name->loc);
    } else if (has_vendor && token_is(name, "diagnostic")) {
        control_diagnostics(pp, name + 1);
        return false;
    } else if (has_vendor && token_is(name, "poison")) {
        poison(pp, name + 1);
    } else if (has_vendor && token_is(name, "error")) {
        report_error(pp->diagnostics, name->loc, "%s", string_value(pp, name + 1 + (name[1].kind == TOKEN_LEFT_PAREN)));
    } else if (has_vendor && token_is(name, "warning")) {
        report_warning(pp->diagnostics, WARNING_PRAGMA_MESSAGES, name->loc, "%s",
                       string_value(pp, name + 1 + (name[1].kind == TOKEN_LEFT_PAREN)));
    } else {
        return false;
    }
    return true;
}

static bool is_loop_pragma(const Token *words)
{
    return token_is(words, "unroll") || token_is(words, "nounroll") ||
           (token_is(words, "GCC") && (token_is(words + 1, "unroll") || token_is(words + 1, "novector"))) ||
           (token_is(words, "clang") && token_is(words + 1, "loop"));
}

/* `tokens` holds the opening token, the words and the end. */
static void deliver_pragma(Preprocessor *pp, TokenArray tokens)
{
    Token *words = tokens.at + 1;
    if (run_own_pragma(pp, words)) {
        return_token_array(pp, tokens);
        return;
    }
    bool is_omp = token_is(words, "omp") && (pp->options->openmp || pp->options->openmp_simd);
    bool is_loop = is_loop_pragma(words);
    bool expands = is_omp || is_loop || token_is(words, "pack") || token_is(words, "message") ||
                   (token_is(words, "clang") && token_is(words + 1, "attribute"));
    for (uint32_t i = 1; i < (expands ? 2 : tokens.count); i++)
        tokens.at[i].flags |= TOKEN_NO_EXPAND;
    tokens.at[0].kind = is_omp ? TOKEN_PRAGMA_OMP : is_loop ? TOKEN_PRAGMA_LOOP : TOKEN_PRAGMA;
    if (is_omp)
        memmove(words, words + 1, (--tokens.count - 1) * sizeof *words);
    push_tokens(pp, tokens);
}

/* If `place` is given, every token is put there. */
static TokenArray read_pragma(Preprocessor *pp, Lexer *lexer, SourceLoc start, SourceLoc place)
{
    TokenArray tokens = take_token_array(pp);
    Token token = {.kind = TOKEN_PRAGMA, .loc = start};
    do {
        array_push(pp->arena, &tokens, token);
        lex(lexer, &token);
        token.loc = place ? place : token.loc;
    } while (token.kind != TOKEN_NEWLINE);
    token.kind = TOKEN_PRAGMA_END;
    array_push(pp->arena, &tokens, token);
    return tokens;
}

void run_pragma(Preprocessor *pp, SourceLoc loc)
{
    deliver_pragma(pp, read_pragma(pp, &pp->lexer, loc, 0));
}

static Lexer lexer_for_string(Preprocessor *pp, const Token *string)
{
    Bytes spelling = token_spelling(string);
    const uint8_t *at = memchr(spelling.at, '"', spelling.size), *end = spelling.at + spelling.size - 1;
    uint8_t *text = arena_allocate_zeroed(pp->arena, spelling.size + TEXT_PADDING), *out = text;
    for (at++; at < end; at++) {
        at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
        *out++ = *at;
    }
    Lexer lexer = pp->lexer;
    lexer.at = lexer.start = text;
    lexer.end = out;
    lexer.start_loc = source_outermost(pp->context->sources, string->loc);
    lexer.in_directive = true;
    return lexer;
}

bool compute_pragma_operator(Preprocessor *pp, Token *token)
{
    /* Inside an argument it waits for the final scan, which puts it in its place. */
    if (pp->argument_depth || pp->lexer.in_directive)
        return true;
    static const TokenKind expected[] = {TOKEN_LEFT_PAREN, TOKEN_STRING, TOKEN_RIGHT_PAREN};
    Token operand[3];
    pp->argument_depth++;
    for (size_t i = 0; i < 3; i++) {
        next_token(pp, &operand[i]);
        if (operand[i].kind != expected[i])
            report_fatal(pp->diagnostics, token->loc, "_Pragma takes a parenthesized string literal");
    }
    pp->argument_depth--;
    Lexer lexer = lexer_for_string(pp, &operand[1]);
    deliver_pragma(pp, read_pragma(pp, &lexer, token->loc, token->loc));
    return false;
}
