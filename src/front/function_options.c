/* Reads the attributes `target` and `optimize`, and the pragmas that give them to the functions that follow. */
#include "front/tree/function_options.h"

#include "base/bits.h"
#include "base/text.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/features.h"
#include "front/literal.h"
#include "ir/target.h"

#include <ctype.h>
#include <string.h>

typedef void ReadOption(Parser *parser, FunctionOptions *options, const char *text, SourceLoc loc);

/* ---- target ---- */

/* As in clang, floats are computed by SSE whatever "fpmath" says. */
static bool only_tunes(const char *text)
{
    return after_prefix(text, "tune=") || after_prefix(text, "prefer-vector-width=") || after_prefix(text, "fpmath=") ||
           strcmp(text, "default") == 0;
}

static void read_target_option(Parser *parser, FunctionOptions *options, const char *text, SourceLoc loc)
{
    /* A GPU's features only unlock builtins, and each of those is checked against the processor. */
    if (target_is_gpu(*parser->options->target) || only_tunes(text))
        return;
    const char *processor = after_prefix(text, "arch=");
    if (processor) {
        options->has_processor = features_of_processor(processor, &options->processor);
        if (!options->has_processor)
            error_at(parser, loc, "unknown target CPU '%s'", processor);
        return;
    }
    SwitchResult result = switch_feature(&options->switches, text);
    if (result == SWITCH_UNKNOWN)
        error_at(parser, loc, "unknown target feature '%s'", text);
    else if (result == SWITCH_UNSUPPORTED)
        error_at(parser, loc, "the target option '%s' is not supported", text);
}

/* ---- optimize ---- */

enum {
    UNSAFE_MATH = RULE_ASSOCIATIVE_MATH | RULE_RECIPROCAL_MATH,
    FAST_MATH = UNSAFE_MATH | RULE_FINITE_MATH_ONLY | RULE_CX_LIMITED_RANGE,
};

typedef struct Effect {
    uint32_t on, off;
} Effect;

#define SWITCHES(rules) .plain = {.on = (rules)}, .negated = {.off = (rules)}

/* The options that gcc takes here and that change what code means. All its others tune passes. */
static const struct {
    const char *name;
    Effect plain, negated;
    bool is_refused; /* unless negated */
} meaningful_options[] = {
    {"wrapv", .plain = {RULE_WRAPV, RULE_TRAPV}, .negated = {.off = RULE_WRAPV}},
    {"wrapv-pointer", .plain = {.on = RULE_WRAPV}},
    {"trapv", .plain = {RULE_TRAPV, RULE_WRAPV}, .negated = {.off = RULE_TRAPV}},
    {"strict-overflow", .plain = {.off = RULE_WRAPV}, .negated = {.on = RULE_WRAPV}},
    {"strict-aliasing", SWITCHES(RULE_STRICT_ALIASING)},
    {"delete-null-pointer-checks", SWITCHES(RULE_DELETE_NULL_POINTER_CHECKS)},
    {"fp-contract=off", .plain = {.off = RULE_FP_CONTRACT}},
    {"fp-contract=on", .plain = {.on = RULE_FP_CONTRACT}},
    {"fp-contract=fast", .plain = {.on = RULE_FP_CONTRACT}},
    {"fast-math", .plain = {FAST_MATH, RULE_MATH_ERRNO}, .negated = {RULE_MATH_ERRNO, FAST_MATH}},
    {"unsafe-math-optimizations", SWITCHES(UNSAFE_MATH)},
    {"associative-math", SWITCHES(RULE_ASSOCIATIVE_MATH)},
    {"reciprocal-math", SWITCHES(RULE_RECIPROCAL_MATH)},
    {"signed-zeros", .plain = {.off = RULE_ASSOCIATIVE_MATH}},
    {"finite-math-only", SWITCHES(RULE_FINITE_MATH_ONLY)},
    {"cx-limited-range", SWITCHES(RULE_CX_LIMITED_RANGE)},
    {"math-errno", SWITCHES(RULE_MATH_ERRNO)},
    {"rounding-math", SWITCHES(RULE_ROUNDING_MATH)},
    {"signaling-nans", .plain = {.on = RULE_ROUNDING_MATH}},
    {"trapping-math", .plain = {.on = RULE_ROUNDING_MATH}},
    {"stack-protector", SWITCHES(RULE_STACK_PROTECTOR)},
    {"stack-protector-strong", SWITCHES(RULE_STACK_PROTECTOR)},
    {"stack-protector-all", SWITCHES(RULE_STACK_PROTECTOR)},
    {"tree-loop-distribute-patterns", SWITCHES(RULE_LOOP_PATTERNS)},
    {"unroll-loops", SWITCHES(RULE_UNROLL)},
    {"tree-vectorize", SWITCHES(RULE_VECTORIZE)},
    {"tree-loop-vectorize", SWITCHES(RULE_VECTORIZE)},
    {"exceptions", .is_refused = true},
    {"non-call-exceptions", .is_refused = true},
    {"pack-struct", .is_refused = true},
    {"short-enums", .is_refused = true},
    {"short-wchar", .is_refused = true},
    {"single-precision-constant", .is_refused = true},
    {"stack-check", .is_refused = true},
    {"stack-clash-protection", .is_refused = true},
};

static void apply_effect(FunctionOptions *options, Effect effect)
{
    options->rules_on = (options->rules_on | effect.on) & ~effect.off;
    options->rules_off = (options->rules_off | effect.off) & ~effect.on;
}

/* `level` is what follows -O. gcc trusts types to tell objects apart only from level 2 on. */
static Effect effect_of_level(const char *level)
{
    if (strcmp(level, "0") == 0)
        return (Effect){.off = RULE_OPTIMIZE};
    if (strcmp(level, "fast") == 0)
        return (Effect){RULE_OPTIMIZE | FAST_MATH, RULE_MATH_ERRNO};
    bool is_low = !*level || strcmp(level, "1") == 0 || strcmp(level, "g") == 0;
    return (Effect){RULE_OPTIMIZE, is_low ? RULE_STRICT_ALIASING : 0};
}

static void read_optimize_option(Parser *parser, FunctionOptions *options, const char *text, SourceLoc loc)
{
    const char *name = after_prefix(text, "-f") ? text + 2 : text + (*text == '-');
    if (*name == 'O' || isdigit((uint8_t)*name)) {
        apply_effect(options, effect_of_level(name + (*name == 'O')));
        return;
    }
    const char *negated = after_prefix(name, "no-");
    for (size_t i = 0; i < COUNT_OF(meaningful_options); i++) {
        if (strcmp(negated ? negated : name, meaningful_options[i].name) != 0)
            continue;
        if (meaningful_options[i].is_refused && !negated)
            error_at(parser, loc, "the option '%s' is not supported for a single function", name);
        apply_effect(options, negated ? meaningful_options[i].negated : meaningful_options[i].plain);
    }
}

/* Heddle has no other checks, so their names need nothing. */
static void read_sanitizer(Parser *parser, FunctionOptions *options, const char *name, SourceLoc loc)
{
    (void)parser, (void)loc;
    bool is_group = strcmp(name, "undefined") == 0 || strcmp(name, "all") == 0;
    if (is_group || strcmp(name, "nonnull-attribute") == 0)
        options->rules_off |= RULE_CHECK_NONNULL_ARGUMENTS;
    if (is_group || strcmp(name, "returns-nonnull-attribute") == 0)
        options->rules_off |= RULE_CHECK_NONNULL_RESULTS;
}

/* ---- Lists ---- */

static void read_list(Parser *parser, ReadOption *read, FunctionOptions *options, const char *list, SourceLoc loc)
{
    char *rest = arena_printf(&parser->scratch, "%s", list);
    for (const char *item; (item = strsep(&rest, ", "));) {
        if (*item)
            read(parser, options, item, loc);
    }
}

static FunctionOptions *change_options(Parser *parser, const FunctionOptions **options)
{
    FunctionOptions *copy = arena_new(parser->arena, FunctionOptions);
    if (*options)
        *copy = **options;
    *options = copy;
    return copy;
}

const FunctionOptions *merge_function_options(Parser *parser, const FunctionOptions *earlier,
                                              const FunctionOptions *later)
{
    if (!later)
        return earlier;
    FunctionOptions *merged = change_options(parser, &earlier);
    if (later->has_processor) {
        merged->has_processor = true;
        merged->processor = later->processor;
    }
    merged->switches = cpu_with_switches(merged->switches, later->switches);
    apply_effect(merged, (Effect){later->rules_on, later->rules_off});
    return merged;
}

static void parse_attribute_lists(Parser *parser, Attributes *attributes, ReadOption *read)
{
    FunctionOptions *options = change_options(parser, &change_details(parser, &attributes->details)->options);
    do {
        SourceLoc loc = parser->token.loc;
        Int128 level;
        if (at(parser, TOKEN_STRING) || read != read_optimize_option)
            read_list(parser, read, options, parse_string_text(parser), loc);
        else if (parse_integer_constant(parser, &level))
            read(parser, options, arena_printf(&parser->scratch, "O%d", (int)level), loc);
    } while (accept_token(parser, TOKEN_COMMA));
}

void parse_target_attribute(Parser *parser, Attributes *attributes)
{
    parse_attribute_lists(parser, attributes, read_target_option);
}

void parse_optimize_attribute(Parser *parser, Attributes *attributes)
{
    parse_attribute_lists(parser, attributes, read_optimize_option);
}

void parse_no_sanitize_attribute(Parser *parser, Attributes *attributes)
{
    parse_attribute_lists(parser, attributes, read_sanitizer);
}

/* ---- Pragmas ---- */

static void run_list_pragma(Parser *parser, const Token *name, ReadOption *read)
{
    Buffer list = buffer_make(&parser->scratch);
    for (const Token *word = name + 1; word->kind != TOKEN_PRAGMA_END; word++) {
        if (word->kind == TOKEN_STRING) {
            read_string(parser->diagnostics, word, 1, &list);
        } else if (word->kind == TOKEN_NUMBER) {
            buffer_printf(&list, "%d", (int)read_number(parser->diagnostics, word).integer);
        } else if (word->kind == TOKEN_COMMA) {
            buffer_u8(&list, ',');
        } else if (word->kind != TOKEN_LEFT_PAREN && word->kind != TOKEN_RIGHT_PAREN) {
            error_at(parser, word->loc, "'#pragma GCC %s' takes strings", name->identifier->name->text);
            return;
        }
    }
    read_list(parser, read, change_options(parser, &parser->pragmas.options), buffer_string(&list), name->loc);
}

static void pop_options(Parser *parser, SourceLoc loc)
{
    PragmaState *state = &parser->pragmas;
    if (state->options_stack.count)
        state->options = array_pop(&state->options_stack);
    else
        warn_at(parser, WARNING_PRAGMAS, loc, "this pragma has no matching push");
}

static bool run_gcc_pragma(Parser *parser, const Token *name)
{
    PragmaState *state = &parser->pragmas;
    if (token_is(name, "target") || token_is(name, "optimize")) {
        if (parser->function.body)
            error_at(parser, name->loc, "'#pragma GCC %s' is not allowed inside a function",
                     name->identifier->name->text);
        else
            run_list_pragma(parser, name, token_is(name, "target") ? read_target_option : read_optimize_option);
    } else if (token_is(name, "push_options")) {
        array_push(&parser->scratch, &state->options_stack, state->options);
    } else if (token_is(name, "pop_options")) {
        pop_options(parser, name->loc);
    } else if (token_is(name, "reset_options")) {
        state->options = NULL;
    } else {
        return false;
    }
    return true;
}

/* `push (__attribute__((target("..."))), apply_to = function)`, and its `pop`.
 * Another attribute is refused, unless it is one that is ignored anyway. */
static void run_clang_attribute_pragma(Parser *parser, const Token *words)
{
    if (token_is(words, "pop")) {
        pop_options(parser, words->loc);
        return;
    }
    const Token *name = words + token_is(words, "push");
    while (name->kind == TOKEN_LEFT_PAREN || token_is(name, "__attribute__"))
        name++;
    bool is_target = token_is(words, "push") && (token_is(name, "target") || token_is(name, "__target__"));
    const Token *end = is_target && name[1].kind == TOKEN_LEFT_PAREN ? name + 2 : name;
    Buffer list = buffer_make(&parser->scratch);
    for (; end->kind == TOKEN_STRING; end++)
        read_string(parser->diagnostics, end, 1, &list);
    array_push(&parser->scratch, &parser->pragmas.options_stack, parser->pragmas.options);
    if (is_target && end->kind == TOKEN_RIGHT_PAREN && end[1].kind == TOKEN_RIGHT_PAREN)
        read_list(parser, read_target_option, change_options(parser, &parser->pragmas.options), buffer_string(&list),
                  name->loc);
    else if (!token_is(words, "push") || !token_is_word(name) || !is_ignored_attribute(name->identifier->name->text))
        error_at(parser, name->loc, "'#pragma clang attribute' is supported only to push and pop 'target'");
}

bool run_options_pragma(Parser *parser, const Token *words)
{
    if (token_is(words, "clang") && token_is(&words[1], "attribute")) {
        run_clang_attribute_pragma(parser, words + 2);
        return true;
    }
    if (token_is(words, "clang") && token_is(&words[1], "optimize")) {
        Effect effect = token_is(&words[2], "off") ? (Effect){.off = RULE_OPTIMIZE} : (Effect){.on = RULE_OPTIMIZE};
        apply_effect(change_options(parser, &parser->pragmas.options), effect);
        return true;
    }
    return token_is(words, "GCC") && run_gcc_pragma(parser, words + 1);
}

void apply_options_pragmas(Parser *parser, Decl *function)
{
    if (!parser->pragmas.options)
        return;
    DeclDetails *details = change_details(parser, &function->details);
    details->options = merge_function_options(parser, parser->pragmas.options, details->options);
}
