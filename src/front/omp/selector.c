/* Context selectors, and `metadirective`.
 *
 * One tree serves every device, so a selector becomes a set of architectures and perhaps a condition. What it chooses
 * is then an ordinary `if` on the architecture, which is folded once the device is known. */
#include "front/omp/omp_parser.h"
#include "ir/target.h"

#include <string.h>

enum {
    HOST = 1 << ARCH_X86_64,
    NVIDIA = 1 << ARCH_NVPTX,
    AMD = 1 << ARCH_AMDGPU,
    GPUS = NVIDIA | AMD,
    EVERYWHERE = HOST | GPUS,
};

static const struct {
    const char *trait, *property;
    uint32_t architectures;
} properties[] = {
    {"kind", "any", EVERYWHERE}, {"kind", "host", HOST},   {"kind", "cpu", HOST}, {"kind", "nohost", GPUS},
    {"kind", "gpu", GPUS},       {"arch", "x86_64", HOST}, {"arch", "x86", HOST}, {"arch", "nvptx", NVIDIA},
    {"arch", "nvptx64", NVIDIA}, {"arch", "amdgcn", AMD},  {"arch", "gcn", AMD},  {"vendor", "heddle", EVERYWHERE},
};

/* How the properties of a selector combine. clang's extensions choose another way than the first. */
typedef enum { MATCH_ALL, MATCH_ANY, MATCH_NONE } Matching;

/* What a set of traits asks of a device. */
typedef struct Traits {
    uint32_t with_all, with_any; /* the architectures that have each of the properties, and at least one */
    Matching matching;
    Expr *device; /* or null */
} Traits;

/* A word or a string. */
static const char *parse_property(Parser *parser)
{
    const char *property = word_of(parser);
    if (!at(parser, TOKEN_STRING))
        return expect_identifier(parser) ? property : "";
    const Expr *string = parse_assignment(parser);
    return string->kind == EXPR_STRING ? (const char *)string->string->bytes.at : "";
}

static void add_property(Traits *traits, uint32_t architectures)
{
    traits->with_all &= architectures;
    traits->with_any |= architectures;
}

/* One program serves every processor of an architecture, so there is no `isa` that it could rely on. */
static void parse_properties(Parser *parser, Traits *traits, const char *trait)
{
    do {
        const char *property = parse_property(parser);
        uint32_t architectures = 0;
        for (size_t i = 0; i < COUNT_OF(properties); i++) {
            if (strcmp(properties[i].trait, trait) == 0 && strcmp(properties[i].property, property) == 0)
                architectures = properties[i].architectures;
        }
        add_property(traits, architectures);
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_extensions(Parser *parser, Traits *traits)
{
    do {
        const char *extension = parse_property(parser);
        if (strcmp(extension, "match_any") == 0)
            traits->matching = MATCH_ANY;
        else if (strcmp(extension, "match_none") == 0)
            traits->matching = MATCH_NONE;
        else if (strcmp(extension, "match_all") != 0 && strcmp(extension, "allow_templates") != 0)
            add_property(traits, 0);
    } while (accept_token(parser, TOKEN_COMMA));
}

/* A requirement holds once a `requires` directive has named it. */
static void parse_requirement(Parser *parser, Traits *traits)
{
    OmpOrder order = OMP_ORDER_UNSET;
    OmpRequirement requirement = omp_parse_requirement(parser, &order);
    bool holds = parser->omp->requirements >> requirement & 1 && (!order || order == parser->omp->default_order);
    add_property(traits, holds ? EVERYWHERE : 0);
}

static void parse_construct(Parser *parser, OmpSelector *selector)
{
    static const OmpLeaves leaves[] = {0,         LEAF(TARGET), LEAF(TEAMS),   LEAF(PARALLEL),
                                       LEAF(FOR), LEAF(SIMD),   LEAF(DISPATCH)};
    int construct =
        omp_parse_keyword(parser, "construct", WORDS("target", "teams", "parallel", "for", "simd", "dispatch"));
    selector->constructs |= leaves[construct + 1];
    selector->score += 1U << (construct + 1);
    omp_skip_argument(parser);
}

static void add_condition(Parser *parser, OmpSelector *selector, Expr *condition)
{
    bool holds;
    if (evaluate_condition(condition, &holds))
        selector->architectures &= holds ? EVERYWHERE : 0;
    else
        selector->condition = selector->condition
                                  ? make_binary(parser, EXPR_AND, selector->condition, condition, condition->loc)
                                  : condition;
}

/* `usual` is what the trait scores without a `score` of its own. */
static void parse_score(Parser *parser, OmpSelector *selector, Int128 usual)
{
    Int128 score = usual;
    SourceLoc loc = parser->token.loc;
    if (omp_accept_word_before(parser, "score", TOKEN_LEFT_PAREN)) {
        if (parse_integer_constant(parser, &score) && score < 0)
            error_at(parser, loc, "a score cannot be negative");
        expect(parser, TOKEN_RIGHT_PAREN);
        expect(parser, TOKEN_COLON);
    }
    selector->score += (uint64_t)score + 1;
}

static void parse_trait(Parser *parser, OmpSelector *selector, Traits *traits)
{
    const char *trait = word_of(parser);
    if (omp_at_requirement(parser)) {
        selector->score++;
        parse_requirement(parser, traits);
        return;
    }
    enum { KIND, ARCH, ISA, VENDOR, EXTENSION, REQUIRES, DEVICE_NUMBER, CONDITION };
    int found = omp_parse_keyword(
        parser, "selector", WORDS("kind", "arch", "isa", "vendor", "extension", "requires", "device_num", "condition"));
    if (found < 0 || !expect(parser, TOKEN_LEFT_PAREN))
        return;
    parse_score(parser, selector, found <= ISA ? 1 << (8 + found) : 0);
    if (found == CONDITION) {
        add_condition(parser, selector, make_condition(parser, parse_assignment(parser)));
    } else if (found == DEVICE_NUMBER) {
        traits->device = omp_parse_integer(parser, CTYPE_INT);
    } else if (found == EXTENSION) {
        parse_extensions(parser, traits);
    } else if (found == REQUIRES) {
        do
            parse_requirement(parser, traits);
        while (accept_token(parser, TOKEN_COMMA));
    } else {
        parse_properties(parser, traits, trait);
    }
    expect(parser, TOKEN_RIGHT_PAREN);
}

static Expr *is_among(Parser *parser, Expr *architecture, uint32_t architectures)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    SourceLoc loc = architecture->loc;
    Expr *shifted =
        make_binary(parser, EXPR_SHIFT_RIGHT, make_integer(parser, architectures, type, loc), architecture, loc);
    return make_binary(parser, EXPR_BIT_AND, shifted, make_integer(parser, 1, type, loc), loc);
}

Expr *omp_test_architecture(Parser *parser, uint32_t architectures, SourceLoc loc)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    Decl *query = omp_declare_operation(parser, "architecture", type, &type, 0, loc);
    return is_among(parser, make_call(parser, make_reference(parser, query, loc), NULL, 0, loc), architectures);
}

static Expr *test_target_device(Parser *parser, Traits traits, SourceLoc loc)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    Decl *usual = omp_declare_routine(parser, "omp_get_default_device", type, &type, 0, loc);
    Decl *query = omp_declare_routine(parser, "__heddle_offload_v1_device_architecture", type, &type, 1, loc);
    Expr *device = traits.device ? traits.device : make_call(parser, make_reference(parser, usual, loc), NULL, 0, loc);
    return is_among(parser, make_call(parser, make_reference(parser, query, loc), &device, 1, loc), traits.with_all);
}

static uint32_t matched_architectures(const Traits *traits)
{
    if (traits->matching == MATCH_ALL)
        return traits->with_all;
    return traits->matching == MATCH_ANY ? traits->with_any : EVERYWHERE & ~traits->with_any;
}

OmpSelector omp_parse_selector(Parser *parser)
{
    enum { CONSTRUCT, TARGET_DEVICE, DEVICE, IMPLEMENTATION, USER };
    OmpSelector selector = {.architectures = EVERYWHERE};
    Traits own = {.with_all = EVERYWHERE}, of_target = own;
    SourceLoc loc = parser->token.loc;
    uint32_t sets = 0;
    do {
        int set = omp_parse_keyword(parser, "selector set",
                                    WORDS("construct", "target_device", "device", "implementation", "user"));
        if (set < 0)
            return selector;
        sets |= 1U << set;
        expect(parser, TOKEN_ASSIGN);
        expect(parser, TOKEN_LEFT_BRACE);
        do {
            if (set == CONSTRUCT)
                parse_construct(parser, &selector);
            else
                parse_trait(parser, &selector, set == TARGET_DEVICE ? &of_target : &own);
        } while (accept_token(parser, TOKEN_COMMA));
        expect(parser, TOKEN_RIGHT_BRACE);
    } while (accept_token(parser, TOKEN_COMMA));

    if (own.device)
        error_at(parser, loc, "'device_num' belongs in the set 'target_device'");
    if (own.matching != MATCH_ALL && sets & ~(1U << DEVICE | 1U << IMPLEMENTATION))
        error_at(parser, loc, "'match_any' and 'match_none' are supported only with the set 'device'");
    if (sets & 1U << TARGET_DEVICE)
        add_condition(parser, &selector, test_target_device(parser, of_target, loc));
    selector.architectures &= matched_architectures(&own);
    return selector;
}

uint32_t omp_match_selector(const OmpSelector *selector, const OmpDirective *innermost)
{
    OmpLeaves around = 0;
    for (const OmpDirective *outer = innermost; outer && !(around & LEAF(TARGET)); outer = outer->parent)
        around |= outer->leaves;
    OmpLeaves missing = selector->constructs & ~around;
    if (missing == LEAF(TARGET))
        return selector->architectures & GPUS; /* all of a device's code is inside a target region */
    return missing ? 0 : selector->architectures;
}

/* ---- metadirective ---- */

typedef struct Alternatives {
    Array(OmpSelector) selectors; /* by falling score */
    Array(OmpDirective *) directives;
} Alternatives;

static void parse_alternative(Parser *parser, Alternatives *alternatives)
{
    int clause = omp_parse_keyword(parser, "clause of 'metadirective'", WORDS("when", "default", "otherwise"));
    OmpSelector selector = {.architectures = EVERYWHERE};
    if (clause < 0 || !expect(parser, TOKEN_LEFT_PAREN))
        return;
    if (clause == 0) {
        selector = omp_parse_selector(parser);
        selector.architectures = omp_match_selector(&selector, parser->omp->current);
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
    array_push(&parser->scratch, &alternatives.selectors, (OmpSelector){.architectures = EVERYWHERE});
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
        const OmpSelector *selector = &alternatives.selectors.at[i];
        Stmt *test = new_stmt(parser, STMT_IF, loc);
        test->condition = omp_test_architecture(parser, selector->architectures, loc);
        if (selector->condition)
            test->condition = make_binary(parser, EXPR_AND, test->condition, selector->condition, loc);
        test->body = results[i];
        test->otherwise = chosen;
        chosen = test;
    }
    if (parser->omp->current)
        parser->omp->current->open->metadirective = chosen;
    return chosen;
}
