/* The pragmas on floating point: `STDC`, `clang fp` and `float_control`. Each lasts to the end of its block or file.
 *
 * `words` ends with TOKEN_PRAGMA_END, so a test of one word guards the look at the next. */
#include "front/check.h"
#include "front/declaration.h"

static void allow(Parser *parser, uint8_t liberties, bool is_allowed)
{
    FloatPragmas *floats = &parser->pragmas.floats.liberties;
    floats->allowed = is_allowed ? floats->allowed | liberties : floats->allowed & ~liberties;
    floats->forbidden = is_allowed ? floats->forbidden & ~liberties : floats->forbidden | liberties;
}

/* Gives the choice back to the options. A block can only add to what is around it, so there it is made strictly. */
static void reset(Parser *parser, uint8_t liberties)
{
    FloatPragmas *floats = &parser->pragmas.floats.liberties;
    allow(parser, liberties, parser->function.body && !(floats->allowed & liberties));
    floats->allowed &= ~liberties;
    if (!parser->function.body)
        floats->forbidden &= ~liberties;
}

/* The IR has strictness only for whole functions. */
static void set_strictness(Parser *parser, bool is_strict)
{
    parser->pragmas.floats.is_strict = is_strict;
    if (parser->function.body)
        parser->function.body->is_strict_fp |= is_strict;
}

static void run_switch(Parser *parser, uint8_t liberty, const Token *word)
{
    if (token_is(word, "ON") || token_is(word, "OFF"))
        allow(parser, liberty, token_is(word, "ON"));
    else if (token_is(word, "DEFAULT"))
        reset(parser, liberty);
    else
        warn_at(parser, WARNING_PRAGMAS, word->loc, "expected 'ON', 'OFF' or 'DEFAULT' in this pragma");
}

void run_standard_pragma(Parser *parser, const Token *words)
{
    if (token_is(words, "FP_CONTRACT")) {
        run_switch(parser, MAY_FUSE, &words[1]);
    } else if (token_is(words, "CX_LIMITED_RANGE")) {
        run_switch(parser, MAY_LIMIT_COMPLEX_RANGE, &words[1]);
    } else if (token_is(words, "FENV_ACCESS")) {
        set_strictness(parser, token_is(&words[1], "ON"));
    } else if (token_is(words, "FENV_ROUND")) {
        if (!token_is(&words[1], "FE_DYNAMIC"))
            error_at(parser, words->loc, "'#pragma STDC FENV_ROUND' is not supported: use FENV_ACCESS and fesetround");
    } else if (token_is(words, "FLOAT_CONST_DECIMAL64") && token_is(&words[1], "ON")) {
        error_at(parser, words->loc, "decimal floating point is not supported");
    } else {
        warn_at(parser, WARNING_PRAGMAS, words->loc, "unknown pragma in STDC namespace");
    }
}

static bool run_fp_option(Parser *parser, const Token *option, const Token *value)
{
    bool is_on = token_is(value, "on"), is_switch = is_on || token_is(value, "off");
    bool is_strict = token_is(value, "strict") || token_is(value, "maytrap");
    if (token_is(option, "contract") && (is_switch || token_is(value, "fast")))
        allow(parser, MAY_FUSE, !token_is(value, "off"));
    else if (token_is(option, "reassociate") && is_switch)
        allow(parser, MAY_REASSOCIATE, is_on);
    else if (token_is(option, "reciprocal") && is_switch)
        allow(parser, MAY_USE_RECIPROCALS, is_on);
    else if (token_is(option, "exceptions") && (is_strict || token_is(value, "ignore")))
        set_strictness(parser, is_strict || parser->pragmas.floats.is_strict);
    else
        return token_is(option, "eval_method") && token_is(value, "source");
    return true;
}

void run_clang_fp_pragma(Parser *parser, const Token *words)
{
    for (; words->kind != TOKEN_PRAGMA_END; words += 4) {
        bool has_value =
            words[1].kind == TOKEN_LEFT_PAREN && token_is_word(&words[2]) && words[3].kind == TOKEN_RIGHT_PAREN;
        if (!has_value || !run_fp_option(parser, words, &words[2])) {
            error_at(parser, words->loc, "this option of '#pragma clang fp' is not supported");
            return;
        }
    }
}

void run_float_control_pragma(Parser *parser, const Token *words)
{
    PragmaState *state = &parser->pragmas;
    const Token *subject = &words[words->kind == TOKEN_LEFT_PAREN];
    bool is_on = true;
    for (const Token *word = subject; word->kind != TOKEN_PRAGMA_END; word++) {
        is_on &= !token_is(word, "off");
        if (token_is(word, "push"))
            array_push(&parser->scratch, &state->float_stack, state->floats);
    }
    if (token_is(subject, "precise")) {
        allow(parser, MAY_REASSOCIATE | MAY_USE_RECIPROCALS | MAY_ASSUME_FINITE, !is_on);
    } else if (token_is(subject, "except")) {
        set_strictness(parser, is_on);
    } else if (token_is(subject, "pop") && state->float_stack.count) {
        state->floats = array_pop(&state->float_stack);
    } else if (token_is(subject, "pop")) {
        warn_at(parser, WARNING_PRAGMAS, subject->loc, "#pragma float_control(pop) has no matching push");
    } else if (!token_is(subject, "push")) {
        error_at(parser, subject->loc, "'#pragma float_control' takes 'precise', 'except', 'push' or 'pop'");
    }
}
