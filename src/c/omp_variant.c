/* Context selectors, and their two users: `declare variant` and `metadirective`.
 *
 * One tree serves every device, so a selector becomes a set of architectures and perhaps a condition. What it chooses
 * is then an ordinary `if` on the architecture, which is folded once the device is known. */
#include "c/omp_parser.h"
#include "ir/target.h"

#include <string.h>

enum {
    HOST = 1 << ARCH_X86_64,
    NVIDIA = 1 << ARCH_NVPTX,
    AMD = 1 << ARCH_AMDGPU,
    GPUS = NVIDIA | AMD,
    EVERYWHERE = HOST | GPUS,
};

typedef struct Selector {
    uint32_t architectures;
    OmpLeaves constructs;
    Expr *condition; /* or null */
    uint64_t score;
} Selector;

typedef struct OmpVariant {
    Selector selector;
    Decl *function;
} OmpVariant;

static const struct {
    const char *trait, *property;
    uint32_t architectures;
} properties[] = {
    {"kind", "any", EVERYWHERE}, {"kind", "host", HOST},   {"kind", "cpu", HOST}, {"kind", "nohost", GPUS},
    {"kind", "gpu", GPUS},       {"arch", "x86_64", HOST}, {"arch", "x86", HOST}, {"arch", "nvptx", NVIDIA},
    {"arch", "nvptx64", NVIDIA}, {"arch", "amdgcn", AMD},  {"arch", "gcn", AMD},  {"vendor", "heddle", EVERYWHERE},
};

static void parse_properties(Parser *parser, const char *trait, Selector *selector)
{
    do {
        const char *property = word_of(parser);
        Expr *string = at(parser, TOKEN_STRING) ? parse_assignment(parser) : NULL;
        if (string && string->kind == EXPR_STRING)
            property = (const char *)string->string->bytes.at;
        else if (!string && !expect_identifier(parser))
            return;
        uint32_t architectures = 0;
        for (size_t i = 0; i < COUNT_OF(properties); i++) {
            if (strcmp(properties[i].trait, trait) == 0 && strcmp(properties[i].property, property) == 0)
                architectures = properties[i].architectures;
        }
        selector->architectures &= architectures;
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_construct(Parser *parser, Selector *selector)
{
    static const OmpLeaves leaves[] = {0, LEAF(TARGET), LEAF(TEAMS), LEAF(PARALLEL), LEAF(FOR), LEAF(SIMD)};
    int construct = omp_parse_keyword(parser, "construct", WORDS("target", "teams", "parallel", "for", "simd"));
    selector->constructs |= leaves[construct + 1];
    selector->score += 1U << (construct + 1);
    omp_skip_argument(parser);
}

static void parse_trait(Parser *parser, Selector *selector)
{
    const char *trait = word_of(parser);
    enum { CONDITION, KIND, ARCH };
    int found = omp_parse_keyword(parser, "selector", WORDS("condition", "kind", "arch", "vendor"));
    if (found < 0 || !expect(parser, TOKEN_LEFT_PAREN))
        return;
    Int128 score = found == KIND ? 1 << 8 : found == ARCH ? 1 << 9 : 0;
    if (token_is(&parser->token, "score") && peek(parser)->kind == TOKEN_LEFT_PAREN) {
        advance(parser);
        advance(parser);
        parse_integer_constant(parser, &score);
        expect(parser, TOKEN_RIGHT_PAREN);
        expect(parser, TOKEN_COLON);
    }
    selector->score += (uint64_t)score + 1;
    bool holds;
    if (found != CONDITION) {
        parse_properties(parser, trait, selector);
    } else if (evaluate_condition(selector->condition = make_condition(parser, parse_assignment(parser)), &holds)) {
        selector->architectures &= holds ? EVERYWHERE : 0;
        selector->condition = NULL;
    }
    expect(parser, TOKEN_RIGHT_PAREN);
}

static Selector parse_selector(Parser *parser)
{
    Selector selector = {.architectures = EVERYWHERE};
    do {
        int set = omp_parse_keyword(parser, "selector set", WORDS("construct", "device", "implementation", "user"));
        expect(parser, TOKEN_ASSIGN);
        expect(parser, TOKEN_LEFT_BRACE);
        do {
            if (set == 0)
                parse_construct(parser, &selector);
            else
                parse_trait(parser, &selector);
        } while (accept_token(parser, TOKEN_COMMA));
        expect(parser, TOKEN_RIGHT_BRACE);
    } while (accept_token(parser, TOKEN_COMMA));
    return selector;
}

/* The architectures on which the selector matches at this place in the source. */
static uint32_t match_here(const Parser *parser, const Selector *selector)
{
    OmpLeaves around = 0;
    for (const OmpDirective *outer = parser->omp->current; outer && !(around & LEAF(TARGET)); outer = outer->parent)
        around |= outer->leaves;
    OmpLeaves missing = selector->constructs & ~around;
    if (missing == LEAF(TARGET))
        return selector->architectures & GPUS; /* all of a device's code is inside a target region */
    return missing ? 0 : selector->architectures;
}

static Expr *test_architecture(Parser *parser, uint32_t architectures, SourceLoc loc)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    Decl *query = omp_declare_operation(parser, "architecture", type, &type, 0, loc);
    Expr *architecture = make_call(parser, make_reference(parser, query, loc), NULL, 0, loc);
    Expr *shifted =
        make_binary(parser, EXPR_SHIFT_RIGHT, make_integer(parser, architectures, type, loc), architecture, loc);
    return make_binary(parser, EXPR_BIT_AND, shifted, make_integer(parser, 1, type, loc), loc);
}

/* ---- declare variant ---- */

void omp_parse_declare_variant(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    OmpVariant *variant = arena_new(parser->arena, OmpVariant);
    Identifier *name = expect(parser, TOKEN_LEFT_PAREN) ? expect_identifier(parser) : NULL;
    expect(parser, TOKEN_RIGHT_PAREN);
    omp_parse_keyword(parser, "clause of 'declare variant'", WORDS("match"));
    expect(parser, TOKEN_LEFT_PAREN);
    variant->selector = parse_selector(parser);
    if (!expect(parser, TOKEN_RIGHT_PAREN) || !name)
        return;
    variant->function = name->decl;
    if (!name->decl || name->decl->kind != DECL_FUNCTION)
        error_at(parser, loc, "'%s' is not a declared function", name->name->text);
    else if (variant->selector.condition)
        error_at(parser, loc, "the condition of a variant must be a constant");
    else if (parser->options->openmp)
        array_push(&parser->scratch, &parser->omp->pending_variants, variant);
}

void omp_add_variant(Parser *parser, Decl *base, OmpVariant *variant)
{
    variant->function->is_mentioned = true;
    if (!ctypes_compatible(base->type, variant->function->type) || base->type->is_variadic)
        error_at(parser, base->loc, "'%s' and its variant '%s' must have the same type, without '...'",
                 base->name->text, variant->function->name->text);
    else
        array_push(parser->arena, &omp_info(parser, base)->variants, variant);
}

/* A function that calls the choice of whichever architecture runs it. */
static Decl *make_dispatcher(Parser *parser, Decl *const *choices, SourceLoc loc)
{
    const CType *type = choices[0]->type;
    OmpHelper helper;
    omp_begin_helper(parser, &helper, "omp.variant", type, loc);
    Expr **arguments = arena_zeroed(&parser->scratch, Expr *, type->parameter_count);
    Decl **parameters = arena_zeroed(&parser->scratch, Decl *, type->parameter_count);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        parameters[i] = add_parameter(parser, NULL, type->parameters[i], loc);
    for (Arch arch = ARCH_X86_64; arch <= ARCH_AMDGPU; arch++) {
        for (uint32_t i = 0; i < type->parameter_count; i++)
            arguments[i] = make_reference(parser, parameters[i], loc);
        Stmt *result = new_stmt(parser, STMT_RETURN, loc), *test = new_stmt(parser, STMT_IF, loc);
        result->expr =
            make_call(parser, make_reference(parser, choices[arch], loc), arguments, type->parameter_count, loc);
        test->condition = test_architecture(parser, 1U << arch, loc);
        test->body = result;
        omp_helper_add(&helper, arch == ARCH_AMDGPU ? result : test);
    }
    return omp_end_helper(parser, &helper);
}

Decl *omp_note_reference(Parser *parser, Decl *decl, SourceLoc loc)
{
    if (!decl->omp || !decl->omp->variants.count || parser->unevaluated)
        return decl;
    if ((parser->token.loc == loc ? peek(parser)->kind : parser->token.kind) != TOKEN_LEFT_PAREN)
        return decl;
    Decl *choices[] = {[ARCH_X86_64] = decl, [ARCH_NVPTX] = decl, [ARCH_AMDGPU] = decl};
    uint64_t scores[COUNT_OF(choices)] = {0};
    for (uint32_t i = 0; i < decl->omp->variants.count; i++) {
        const OmpVariant *variant = decl->omp->variants.at[i];
        uint32_t architectures = match_here(parser, &variant->selector);
        for (size_t arch = 0; arch < COUNT_OF(choices); arch++) {
            if (architectures >> arch & 1 && variant->selector.score > scores[arch]) {
                choices[arch] = variant->function;
                scores[arch] = variant->selector.score;
            }
        }
    }
    return choices[0] == choices[1] && choices[1] == choices[2] ? choices[0] : make_dispatcher(parser, choices, loc);
}

/* ---- metadirective ---- */

typedef struct Alternatives {
    Array(Selector) selectors; /* by falling score */
    Array(OmpDirective *) directives;
} Alternatives;

static void parse_alternative(Parser *parser, Alternatives *alternatives)
{
    int clause = omp_parse_keyword(parser, "clause of 'metadirective'", WORDS("when", "default", "otherwise"));
    Selector selector = {.architectures = EVERYWHERE};
    if (clause < 0 || !expect(parser, TOKEN_LEFT_PAREN))
        return;
    if (clause == 0) {
        selector = parse_selector(parser);
        selector.architectures = match_here(parser, &selector);
        expect(parser, TOKEN_COLON);
    }
    OmpDirective *directive = NULL;
    if (!at(parser, TOKEN_RIGHT_PAREN) && !omp_accept_word(parser, "nothing"))
        directive = omp_parse_directive(parser);
    if (!expect(parser, TOKEN_RIGHT_PAREN) || !selector.architectures)
        return;

    array_push(&parser->scratch, &alternatives->selectors, selector);
    array_push(&parser->scratch, &alternatives->directives, directive);
    for (uint32_t i = alternatives->selectors.count - 1; i && alternatives->selectors.at[i - 1].score < selector.score;
         i--) {
        alternatives->selectors.at[i] = alternatives->selectors.at[i - 1];
        alternatives->directives.at[i] = alternatives->directives.at[i - 1];
        alternatives->selectors.at[i - 1] = selector;
        alternatives->directives.at[i - 1] = directive;
    }
}

Stmt *omp_parse_metadirective(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Alternatives alternatives = {0};
    for (; !at_pragma_end(parser); accept_token(parser, TOKEN_COMMA))
        parse_alternative(parser, &alternatives);
    omp_end_pragma(parser);
    array_push(&parser->scratch, &alternatives.selectors, (Selector){.architectures = EVERYWHERE});
    array_push(&parser->scratch, &alternatives.directives, NULL);

    /* Nothing is chosen after an alternative that always matches. */
    uint32_t count = 1;
    while (alternatives.selectors.at[count - 1].architectures != EVERYWHERE ||
           alternatives.selectors.at[count - 1].condition)
        count++;
    Stmt **results = arena_zeroed(&parser->scratch, Stmt *, count);
    omp_parse_alternatives(parser, alternatives.directives.at, count, results);

    Stmt *chosen = results[count - 1];
    for (uint32_t i = count - 1; i-- > 0;) {
        const Selector *selector = &alternatives.selectors.at[i];
        Stmt *test = new_stmt(parser, STMT_IF, loc);
        test->condition = test_architecture(parser, selector->architectures, loc);
        if (selector->condition)
            test->condition = make_binary(parser, EXPR_AND, test->condition, selector->condition, loc);
        test->body = results[i];
        test->otherwise = chosen;
        chosen = test;
    }
    return chosen;
}
