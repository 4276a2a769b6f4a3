/* Pragmas that concern the parser. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"

typedef struct SavedPack {
    uint32_t pack;
    const Identifier *label; /* or null */
} SavedPack;

/* An unknown label pops one entry, as in gcc. */
static void pop_pack(Parser *parser, const Identifier *label, SourceLoc loc)
{
    PragmaState *state = &parser->pragmas;
    uint32_t count = state->pack_stack.count;
    while (label && count && state->pack_stack.at[count - 1].label != label)
        count--;
    if (count)
        state->pack_stack.count = count;
    else
        warn_at(parser, WARNING_PRAGMAS, loc, "#pragma pack(pop) has no matching push");
    if (state->pack_stack.count)
        state->pack = array_pop(&state->pack_stack).pack;
}

/* `words` ends with TOKEN_PRAGMA_END, so a test of one word guards the look at the next. */

static void run_pack(Parser *parser, const Token *words)
{
    PragmaState *state = &parser->pragmas;
    bool pushes = false, pops = false, sets = words[1].kind == TOKEN_LEFT_PAREN && words[2].kind == TOKEN_RIGHT_PAREN;
    const Identifier *label = NULL;
    uint32_t pack = 0;
    for (const Token *word = words + 1; word->kind != TOKEN_PRAGMA_END; word++) {
        if (token_is_word(word) && (pushes || pops)) {
            label = word->identifier;
        } else if (word->kind == TOKEN_NUMBER) {
            Number number = read_number(parser->diagnostics, word);
            if (IS_AMONG(number.kind, CTYPES_INT128, CTYPES_FLOATING) || number.integer > 16 ||
                number.integer & (number.integer - 1)) {
                warn_at(parser, WARNING_PRAGMAS, word->loc, "expected #pragma pack parameter to be 1, 2, 4, 8 or 16");
                return;
            }
            pack = (uint32_t)number.integer;
            sets = true;
        }
        pushes |= !label && token_is(word, "push");
        pops |= !label && token_is(word, "pop");
    }
    if (pushes)
        array_push(&parser->scratch, &state->pack_stack, (SavedPack){state->pack, label});
    else if (pops)
        pop_pack(parser, label, words->loc);
    if (sets)
        state->pack = pack;
}

static void run_visibility(Parser *parser, const Token *words)
{
    IndexArray *stack = &parser->pragmas.visibility_stack;
    if (token_is(words, "pop") && stack->count)
        stack->count--;
    else if (token_is(words, "push") && words[1].kind == TOKEN_LEFT_PAREN && token_is_word(&words[2]))
        array_push(&parser->scratch, stack, visibility_named(words[2].identifier->name->text));
    else
        warn_at(parser, WARNING_PRAGMAS, words->loc, "malformed '#pragma GCC visibility' is ignored");
}

static void run_weak(Parser *parser, const Token *words)
{
    bool has_target = words[1].kind == TOKEN_ASSIGN && words[2].kind == TOKEN_IDENTIFIER;
    WeakPragma weak = {words->identifier, has_target ? words[2].identifier : NULL, words->loc};
    array_push(&parser->scratch, &parser->pragmas.weak_names, weak);
}

static void run_message(Parser *parser, const Token *words)
{
    Buffer text = buffer_make(&parser->scratch);
    for (const Token *word = words; word->kind != TOKEN_PRAGMA_END; word++) {
        if (word->kind == TOKEN_STRING)
            read_string(parser->diagnostics, word, 1, &text);
    }
    warn_at(parser, WARNING_PRAGMA_MESSAGES, words->loc, "%s", buffer_string(&text));
}

static void run_words(Parser *parser, const Token *words)
{
    if (run_options_pragma(parser, words))
        return;
    if (token_is(words, "pack"))
        run_pack(parser, words);
    else if (token_is(words, "GCC") && token_is(&words[1], "visibility"))
        run_visibility(parser, words + 2);
    else if (token_is(words, "STDC"))
        run_standard_pragma(parser, words + 1);
    else if (token_is(words, "clang") && token_is(&words[1], "fp"))
        run_clang_fp_pragma(parser, words + 2);
    else if (token_is(words, "float_control"))
        run_float_control_pragma(parser, words + 1);
    else if (token_is(words, "weak") && words[1].kind == TOKEN_IDENTIFIER)
        run_weak(parser, words + 1);
    else if (token_is(words, "message"))
        run_message(parser, words);
    else if (token_is(words, "omp"))
        warn_at(parser, WARNING_SOURCE_USES_OPENMP, words->loc, "'#pragma omp' is ignored without -fopenmp");
    else if (words->kind != TOKEN_PRAGMA_END && !token_is(&words[1], "diagnostic"))
        pass_over_pragma(parser, words);
}

void run_parser_pragma(Parser *parser)
{
    Preprocessor *pp = parser->preprocessor;
    TokenArray words = take_token_array(pp);
    Token word;
    do {
        next_token(pp, &word);
        word.kind = word.kind == TOKEN_END ? TOKEN_PRAGMA_END : word.kind;
        array_push(pp->arena, &words, word);
    } while (word.kind != TOKEN_PRAGMA_END);
    run_words(parser, words.at);
    return_token_array(pp, words);
}

void apply_weak_pragmas(Parser *parser)
{
    for (uint32_t i = 0; i < parser->pragmas.weak_names.count; i++) {
        const WeakPragma *weak = &parser->pragmas.weak_names.at[i];
        Decl *decl = weak->name->linked;
        if (weak->target && weak->target->linked) {
            Declarator declarator = {
                .identifier = weak->name, .loc = weak->loc, .type = decl ? decl->type : weak->target->linked->type};
            change_details(parser, &declarator.attributes.details)->alias_target = weak->target->name;
            decl = declare_linked(parser, &(Specifiers){.storage = KEYWORD_EXTERN}, &declarator, false);
        }
        if (decl)
            decl->attributes |= CATTR_WEAK;
    }
}
