/* OpenMP clauses: one table says which directives take each, and how it is read. */
#include "front/omp/omp_parser.h"

#include <string.h>

/* ---- Data sharing ---- */

typedef Array(Decl *) DeclArray;

/* With no `sharing`, only checks the names. */
static DeclArray parse_variables(const OmpClause *clause, uint32_t sharing)
{
    Parser *parser = clause->parser;
    DeclArray variables = {0};
    do {
        SourceLoc loc = parser->token.loc;
        Decl *variable = omp_parse_variable(parser);
        if (variable && sharing)
            omp_set_sharing(parser, clause->directive, variable, sharing, loc);
        if (variable)
            array_push(&parser->scratch, &variables, variable);
    } while (accept_token(parser, TOKEN_COMMA));
    return variables;
}

static void parse_sharing(const OmpClause *clause)
{
    parse_variables(clause, clause->value);
}

static void parse_lastprivate(const OmpClause *clause)
{
    bool is_conditional = omp_accept_modifier(clause->parser, "conditional");
    parse_variables(clause, OMP_LASTPRIVATE | (is_conditional ? OMP_CONDITIONAL : 0));
}

static void parse_device_address(const OmpClause *clause)
{
    do {
        OmpItem item;
        if (!omp_parse_item(clause->parser, &item, false))
            continue;
        const Expr *pointer = omp_base_pointer(item.first);
        if (!item.variable || (pointer && pointer->kind != EXPR_DECL))
            error_at(clause->parser, item.loc, "expected a variable or a section of one");
        else
            omp_set_sharing(clause->parser, clause->directive, item.variable,
                            pointer ? OMP_DEVICE_POINTER : OMP_DEVICE_ADDRESS, item.loc);
    } while (accept_token(clause->parser, TOKEN_COMMA));
}

/* Whether the word is here, and is not the name of something that the program declares. */
static bool at_unbound_word(const Parser *parser, const char *word)
{
    return token_is(&parser->token, word) && !look_up(parser->token.identifier);
}

static void parse_linear_modifiers(Parser *parser, Expr **step)
{
    do {
        if (at_unbound_word(parser, "val")) {
            advance(parser);
        } else if (omp_accept_word_before(parser, "step", TOKEN_LEFT_PAREN)) {
            *step = omp_parse_integer(parser, CTYPE_LONG);
            expect(parser, TOKEN_RIGHT_PAREN);
        } else {
            *step = omp_parse_integer(parser, CTYPE_LONG);
        }
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_linear(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    bool is_wrapped = omp_accept_word_before(parser, "val", TOKEN_LEFT_PAREN);
    DeclArray variables = parse_variables(clause, OMP_LINEAR);
    if (is_wrapped)
        expect(parser, TOKEN_RIGHT_PAREN);
    Expr *step = make_integer(parser, 1, basic_type(parser, CTYPE_LONG), clause->loc);
    if (accept_token(parser, TOKEN_COLON))
        parse_linear_modifiers(parser, &step);
    for (uint32_t i = 0; i < variables.count; i++)
        omp_variable(parser, clause->directive, variables.at[i], clause->loc)->step = step;
}

static void parse_default(const OmpClause *clause)
{
    int kind = omp_parse_keyword(clause->parser, "default", WORDS("shared", "none", "private", "firstprivate"));
    clause->directive->open->default_sharing = (OmpDefault)(kind + 1);
}

static void parse_allocate(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    Expr *allocator = NULL;
    uint32_t alignment = 0;
    for (;;) {
        if (omp_accept_word_before(parser, "allocator", TOKEN_LEFT_PAREN))
            allocator = omp_parse_integer(parser, CTYPE_ULONG);
        else if (omp_accept_word_before(parser, "align", TOKEN_LEFT_PAREN))
            alignment = omp_parse_count(parser);
        else
            break;
        expect(parser, TOKEN_RIGHT_PAREN);
        accept_token(parser, TOKEN_COMMA);
    }
    TokenKind next = peek(parser)->kind;
    if (!allocator && !alignment && next != TOKEN_COMMA && next != TOKEN_RIGHT_PAREN)
        allocator = omp_parse_integer(parser, CTYPE_ULONG);
    if (allocator || alignment)
        expect(parser, TOKEN_COLON);
    if (alignment && !is_power_of_two(alignment))
        error_at(parser, clause->loc, "the alignment must be a power of two");

    DeclArray variables = parse_variables(clause, 0);
    for (uint32_t i = 0; i < variables.count; i++) {
        OmpVariable *variable = omp_variable(parser, clause->directive, variables.at[i], clause->loc);
        variable->allocator = allocator ? allocator : make_integer(parser, 0, basic_type(parser, CTYPE_ULONG), 0);
        variable->alignment = alignment;
    }
}

enum { REDUCTION, IN_REDUCTION, TASK_REDUCTION };

static void parse_reduction(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    OmpDirective *directive = clause->directive;
    OmpReduction reduction = {.is_joined = clause->value == IN_REDUCTION};
    if (clause->value == REDUCTION && !omp_accept_word_before(parser, "default", TOKEN_COMMA)) {
        reduction.is_scan = omp_accept_word_before(parser, "inscan", TOKEN_COMMA);
        reduction.takes_tasks = !reduction.is_scan && omp_accept_word_before(parser, "task", TOKEN_COMMA);
    }
    const char *name = omp_parse_reduction_name(parser);
    if (!name || !expect(parser, TOKEN_COLON))
        return;
    do {
        if (!omp_parse_item(parser, &reduction.item, false) ||
            !(reduction.reducer = omp_find_reducer(parser, name, &reduction.item)))
            continue;
        if (clause->value == TASK_REDUCTION) {
            if (omp_find_task_reduction(directive, reduction.item.variable))
                error_at(parser, reduction.item.loc, "'%s' is in more than one reduction", reduction.item.text);
            array_push(&parser->scratch, &directive->open->task_reductions, reduction);
            continue;
        }
        omp_set_sharing(parser, directive, reduction.item.variable, OMP_REDUCED, reduction.item.loc);
        array_push(parser->arena, &directive->reductions, reduction);
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_scan_list(const OmpClause *clause)
{
    clause->directive->is_inclusive = clause->value;
    DeclArray variables = parse_variables(clause, 0);
    const OmpDirective *loop = clause->directive->parent;
    for (uint32_t i = 0; loop && i < variables.count; i++) {
        const OmpVariable *variable = omp_find_variable(loop, variables.at[i]);
        if (!variable || !(variable->sharing & OMP_REDUCED))
            error_at(clause->parser, clause->loc, "'%s' is not in an 'inscan' reduction of the loop",
                     variables.at[i]->name->text);
    }
    if (loop && variables.count < loop->reductions.count)
        error_at(clause->parser, clause->loc, "'scan' must list every variable of the loop's reductions");
}

/* ---- Threads, teams and tasks ---- */

static Expr *parse_positive(Parser *parser, CTypeKind kind)
{
    Expr *expr = omp_parse_integer(parser, kind);
    Int128 value;
    if (!is_error(expr) && evaluate_integer(expr, &value) && value <= 0)
        error_at(parser, expr->loc, "the argument of this clause must be positive");
    return expr;
}

static void parse_if(const OmpClause *clause)
{
    static const struct {
        const char *word;
        OmpLeaves leaves;
    } names[] = {
        {"parallel", LEAF(PARALLEL)}, {"simd", LEAF(SIMD)},     {"task", LEAF(TASK)},
        {"taskloop", LEAF(TASKLOOP)}, {"cancel", LEAF(CANCEL)}, {"target", DEVICE_USERS},
    };
    Parser *parser = clause->parser;
    OmpDirective *directive = clause->directive;
    OmpLeaves leaves = directive->leaves;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!token_is(&parser->token, names[i].word) ||
            (peek(parser)->kind != TOKEN_COLON && !token_is_word(peek(parser))))
            continue;
        SourceLoc loc = parser->token.loc;
        const char *name = names[i].word;
        for (advance(parser); *word_of(parser); advance(parser))
            name = arena_printf(&parser->scratch, "%s %s", name, word_of(parser));
        leaves &= names[i].leaves;
        bool is_data_construct = leaves & DEVICE_USERS & ~LEAF(TARGET);
        if (!leaves || strcmp(name, is_data_construct ? directive->name : names[i].word) != 0)
            error_at(parser, loc, "'%s' is not a part of '%s'", name, directive->name);
        expect(parser, TOKEN_COLON);
        break;
    }
    Expr *condition = make_condition(parser, parse_assignment(parser));
    Expr **places[] = {&directive->parallel_condition, &directive->nest.simd_condition, &directive->condition};
    OmpLeaves takers[] = {LEAF(PARALLEL), LEAF(SIMD),
                          ~(LEAF(TEAMS) | LEAF(PARALLEL) | LEAF(MASKED) | LEAF(SECTIONS) | LEAF(DISTRIBUTE) |
                            LEAF(FOR) | LEAF(SIMD) | LEAF(LOOP))};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (leaves & takers[i] && *places[i])
            error_at(parser, clause->loc, "more than one 'if' clause applies to the same construct");
        if (leaves & takers[i])
            *places[i] = condition;
    }
}

static void parse_num_threads(const OmpClause *clause)
{
    clause->directive->thread_count = parse_positive(clause->parser, CTYPE_INT);
}

static void parse_num_teams(const OmpClause *clause)
{
    Expr *lower = parse_positive(clause->parser, CTYPE_INT), *upper = lower;
    if (accept_token(clause->parser, TOKEN_COLON))
        upper = parse_positive(clause->parser, CTYPE_INT);
    Int128 fewest, most;
    if (evaluate_integer(lower, &fewest) && evaluate_integer(upper, &most) && fewest > most)
        error_at(clause->parser, clause->loc, "the lower bound of 'num_teams' exceeds the upper one");
    clause->directive->team_count = upper;
}

static void parse_thread_limit(const OmpClause *clause)
{
    clause->directive->thread_limit = parse_positive(clause->parser, CTYPE_INT);
}

static void parse_proc_bind(const OmpClause *clause)
{
    int kind = omp_parse_keyword(clause->parser, "policy", WORDS("primary", "close", "spread", "master"));
    clause->directive->placement = kind < 0 ? 0 : 2 + (uint32_t)kind % 3;
}

static void parse_filter(const OmpClause *clause)
{
    if (strstr(clause->directive->name, "master"))
        error_at(clause->parser, clause->loc, "'filter' needs 'masked' in place of 'master'");
    clause->directive->filter = omp_parse_integer(clause->parser, CTYPE_INT);
}

static void parse_final(const OmpClause *clause)
{
    clause->directive->final = make_condition(clause->parser, parse_assignment(clause->parser));
}

static void parse_priority(const OmpClause *clause)
{
    Expr *priority = clause->directive->priority = omp_parse_integer(clause->parser, CTYPE_INT);
    Int128 value;
    if (evaluate_integer(priority, &value) && value < 0)
        error_at(clause->parser, priority->loc, "a priority cannot be negative");
}

static void parse_detach(const OmpClause *clause)
{
    Decl *event = omp_parse_variable(clause->parser);
    if (event && (!ctype_is_enum(event->type) || event->type->size != 8))
        error_at(clause->parser, clause->loc, "expected a variable of type 'omp_event_handle_t'");
    else if (event)
        clause->directive->event = make_reference(clause->parser, event, clause->loc);
}

static void parse_task_size(const OmpClause *clause)
{
    OmpLoopNest *nest = &clause->directive->nest;
    nest->is_strict = omp_accept_modifier(clause->parser, "strict");
    *(clause->value ? &nest->task_count : &nest->grain_size) = parse_positive(clause->parser, CTYPE_LONG);
}

/* ---- Loops ---- */

static void parse_collapse(const OmpClause *clause)
{
    clause->directive->nest.collapse = omp_parse_count(clause->parser);
}

static void parse_ordered(const OmpClause *clause)
{
    OmpLoopNest *nest = &clause->directive->nest;
    nest->is_ordered = true;
    if (clause->directive->leaves & LEAF(DISTRIBUTE))
        error_at(clause->parser, clause->loc, "a distributed loop cannot be ordered");
    if (!accept_token(clause->parser, TOKEN_LEFT_PAREN))
        return;
    nest->ordered_depth = omp_parse_count(clause->parser);
    if (nest->ordered_depth > OMP_MAX_DOACROSS_DEPTH)
        error_at(clause->parser, clause->loc, "at most %d loops can be ordered", OMP_MAX_DOACROSS_DEPTH);
    expect(clause->parser, TOKEN_RIGHT_PAREN);
}

static void parse_schedule(const OmpClause *clause)
{
    static const OmpSchedule kinds[] = {OMP_SCHEDULE_STATIC, OMP_SCHEDULE_DYNAMIC, OMP_SCHEDULE_GUIDED,
                                        OMP_SCHEDULE_RUNTIME, OMP_SCHEDULE_UNSET};
    Parser *parser = clause->parser;
    OmpLoopNest *nest = &clause->directive->nest;
    for (int modifier; (modifier = omp_find_word(word_of(parser), WORDS("monotonic", "nonmonotonic", "simd"))) >= 0;) {
        nest->is_monotonic |= modifier == 0;
        clause->directive->open->is_nonmonotonic |= modifier == 1;
        advance(parser);
        if (!accept_token(parser, TOKEN_COMMA))
            expect(parser, TOKEN_COLON);
    }
    if (nest->is_monotonic && clause->directive->open->is_nonmonotonic)
        error_at(parser, clause->loc, "'monotonic' and 'nonmonotonic' exclude each other");
    int kind = omp_parse_keyword(parser, "schedule", WORDS("static", "dynamic", "guided", "runtime", "auto"));
    nest->schedule = kinds[kind < 0 ? 0 : kind];
    if (!accept_token(parser, TOKEN_COMMA))
        return;
    if (nest->schedule == OMP_SCHEDULE_RUNTIME || nest->schedule == OMP_SCHEDULE_UNSET)
        error_at(parser, parser->token.loc, "this schedule takes no chunk size");
    nest->chunk = parse_positive(parser, CTYPE_LONG);
}

static void parse_dist_schedule(const OmpClause *clause)
{
    omp_parse_keyword(clause->parser, "schedule", WORDS("static"));
    clause->directive->nest.has_team_schedule = true;
    if (accept_token(clause->parser, TOKEN_COMMA))
        clause->directive->nest.team_chunk = parse_positive(clause->parser, CTYPE_LONG);
}

static void parse_order(const OmpClause *clause)
{
    clause->directive->open->is_reproducible = omp_accept_modifier(clause->parser, "reproducible");
    if (!clause->directive->open->is_reproducible)
        omp_accept_modifier(clause->parser, "unconstrained");
    omp_parse_keyword(clause->parser, "order", WORDS("concurrent"));
    clause->directive->nest.is_concurrent = true;
}

static void parse_bind(const OmpClause *clause)
{
    int binding = omp_parse_keyword(clause->parser, "binding", WORDS("teams", "parallel", "thread"));
    clause->directive->open->binding = (OmpBinding)(binding + 1);
}

static void parse_lane_count(const OmpClause *clause)
{
    OmpLoopNest *nest = &clause->directive->nest;
    *(clause->value ? &nest->safe_length : &nest->simd_length) = omp_parse_count(clause->parser);
    if (nest->safe_length && nest->simd_length > nest->safe_length)
        error_at(clause->parser, clause->loc, "'simdlen' cannot exceed 'safelen'");
}

static void add_tile_size(const OmpClause *clause, uint32_t size)
{
    OmpOpenDirective *open = clause->directive->open;
    array_push(&clause->parser->scratch, &open->tile_sizes, size);
    clause->directive->nest.collapse = open->tile_sizes.count;
}

static void parse_sizes(const OmpClause *clause)
{
    do
        add_tile_size(clause, omp_parse_count(clause->parser));
    while (accept_token(clause->parser, TOKEN_COMMA));
}

static void parse_partial(const OmpClause *clause)
{
    enum { USUAL_FACTOR = 4 };
    bool has_factor = accept_token(clause->parser, TOKEN_LEFT_PAREN);
    add_tile_size(clause, has_factor ? omp_parse_count(clause->parser) : USUAL_FACTOR);
    if (has_factor)
        expect(clause->parser, TOKEN_RIGHT_PAREN);
}

static void parse_dispatch_condition(const OmpClause *clause)
{
    OmpOpenDirective *open = clause->directive->open;
    *(clause->value ? &open->no_variants : &open->no_context) =
        make_condition(clause->parser, parse_assignment(clause->parser));
}

/* ---- Hints, which are checked and have no effect ---- */

static void parse_hint(const OmpClause *clause)
{
    Int128 hint;
    if (!parse_integer_constant(clause->parser, &hint))
        return;
    if (hint < 0)
        error_at(clause->parser, clause->loc, "a hint cannot be negative");
    else if (hint && clause->directive->leaves == LEAF(CRITICAL) && !clause->directive->label)
        error_at(clause->parser, clause->loc, "a 'critical' region needs a name to have a hint");
}

static void parse_aligned(const OmpClause *clause)
{
    DeclArray variables = parse_variables(clause, 0);
    for (uint32_t i = 0; i < variables.count; i++) {
        const Decl *variable = variables.at[i];
        if (variable->type->kind != CTYPE_POINTER && variable->type->kind != CTYPE_ARRAY)
            error_at(clause->parser, clause->loc, "'%s' must be a pointer or an array to be in 'aligned'",
                     variable->name->text);
    }
    if (accept_token(clause->parser, TOKEN_COLON))
        omp_parse_count(clause->parser);
}

static void parse_affinity(const OmpClause *clause)
{
    OmpItem item;
    if (omp_parse_iterators(clause->parser, clause->directive))
        expect(clause->parser, TOKEN_COLON);
    do
        omp_parse_item(clause->parser, &item, false);
    while (accept_token(clause->parser, TOKEN_COMMA));
}

static void parse_assumption(const OmpClause *clause)
{
    omp_skip_argument(clause->parser);
}

static void parse_destroy(const OmpClause *clause)
{
    if (clause->directive->leaves == LEAF(DEPOBJ)) {
        omp_skip_argument(clause->parser);
    } else if (expect(clause->parser, TOKEN_LEFT_PAREN)) {
        omp_parse_interop_clause(&(OmpClause){clause->parser, clause->directive, OMP_DESTROY_INTEROP, clause->loc});
        expect(clause->parser, TOKEN_RIGHT_PAREN);
    }
}

static void parse_fail(const OmpClause *clause)
{
    int order = omp_parse_keyword(clause->parser, "memory order", WORDS("relaxed", "acquire", "seq_cst"));
    OmpOrder *success = &clause->directive->order;
    if (order == 2)
        *success = OMP_SEQ_CST;
    else if (order == 1 && *success != OMP_SEQ_CST)
        *success = OMP_ACQ_REL;
}

/* ---- Clauses without arguments ---- */

typedef enum {
    NOTHING,
    NOWAIT,
    UNTIED,
    MERGEABLE,
    NOGROUP,
    THREADS,
    SIMD,
    READ,
    WRITE,
    CAPTURE,
    COMPARE,
    FULL
} Switched;

static void parse_switch(const OmpClause *clause)
{
    OmpDirective *directive = clause->directive;
    OmpOpenDirective *open = directive->open;
    switch ((Switched)clause->value) {
    case NOTHING: break;
    case NOWAIT: directive->is_nowait = true; break;
    case UNTIED: directive->is_untied = true; break;
    case MERGEABLE: directive->is_mergeable = true; break;
    case NOGROUP: directive->has_no_group = true; break;
    case THREADS:
        open->has_threads_clause = true;
        directive->is_for_simd = false;
        break;
    case SIMD: directive->is_for_simd = !open->has_threads_clause; break;
    case READ: open->atomic_form = ATOMIC_FORM_READ; break;
    case WRITE: open->atomic_form = ATOMIC_FORM_WRITE; break;
    case CAPTURE: open->captures = true; break;
    case FULL: open->unrolls_fully = true; break;
    case COMPARE: open->compares = true; break;
    }
}

static void parse_memory_order(const OmpClause *clause)
{
    if (clause->value > clause->directive->order)
        clause->directive->order = (OmpOrder)clause->value;
}

/* ---- The error directive ---- */

static void parse_at(const OmpClause *clause)
{
    int time = omp_parse_keyword(clause->parser, "time", WORDS("compilation", "execution"));
    clause->directive->open->is_at_execution = time == 1;
}

static void parse_severity(const OmpClause *clause)
{
    clause->directive->is_fatal = omp_parse_keyword(clause->parser, "severity", WORDS("fatal", "warning")) == 0;
}

static void parse_message(const OmpClause *clause)
{
    Expr *message = parse_assignment(clause->parser);
    if (message->kind == EXPR_STRING && message->string->element_size == 1)
        clause->directive->label =
            intern_string(&clause->parser->context->names, (const char *)message->string->bytes.at);
    else if (!is_error(message))
        error_at(clause->parser, message->loc, "the message must be a string literal");
}

/* ---- The table ---- */

#define TASKS (LEAF(TASK) | LEAF(TASKLOOP))
#define SHARERS (LEAF(PARALLEL) | LEAF(TEAMS) | TASKS)
#define WORKSHARING (LEAF(FOR) | LEAF(SECTIONS) | LEAF(SINGLE) | LEAF(SCOPE))
#define COPIERS (SHARERS | WORKSHARING | LEAF(TARGET) | LEAF(DISTRIBUTE))
#define REDUCERS (LEAF(PARALLEL) | LEAF(TEAMS) | (WORKSHARING & ~LEAF(SINGLE)) | (LOOP_LEAVES & ~LEAF(DISTRIBUTE)))
#define WAITERS (LEAF(TARGET) | DATA_MOTION | LEAF(TASKWAIT) | LEAF(DISPATCH) | LEAF(INTEROP))
#define ORDERS (LEAF(ATOMIC) | LEAF(FLUSH))

enum { REPEATS = 1, IS_BARE = 2 /* it has no parentheses, or reads them itself */ };

static const struct ClauseRule {
    const char *name;
    OmpLeaves leaves;
    void (*parse)(const OmpClause *clause);
    uint32_t traits, value;
} clause_rules[] = {
    /* NOLINTNEXTLINE(misc-redundant-expression): the sets overlap */
    {"private", COPIERS | LOOP_LEAVES, parse_sharing, .traits = REPEATS, .value = OMP_PRIVATE},
    {"firstprivate", COPIERS, parse_sharing, .traits = REPEATS, .value = OMP_FIRSTPRIVATE},
    {"lastprivate", LOOP_LEAVES | LEAF(SECTIONS), parse_lastprivate, .traits = REPEATS},
    {"shared", SHARERS, parse_sharing, .traits = REPEATS, .value = OMP_SHARED},
    {"linear", LEAF(FOR) | LEAF(SIMD), parse_linear, .traits = REPEATS},
    {"default", SHARERS, .parse = parse_default},
    {"copyin", LEAF(PARALLEL), parse_sharing, .traits = REPEATS, .value = OMP_COPYIN},
    {"copyprivate", LEAF(SINGLE), parse_sharing, .traits = REPEATS, .value = OMP_COPYPRIVATE},
    {"allocate", COPIERS | LEAF(TASKGROUP), parse_allocate, .traits = REPEATS},
    {"reduction", REDUCERS, parse_reduction, .traits = REPEATS, .value = REDUCTION},
    {"in_reduction", TASKS | LEAF(TARGET), parse_reduction, .traits = REPEATS, .value = IN_REDUCTION},
    {"task_reduction", LEAF(TASKGROUP), parse_reduction, .traits = REPEATS, .value = TASK_REDUCTION},
    {"inclusive", LEAF(SCAN), parse_scan_list, .value = true},
    {"exclusive", LEAF(SCAN), parse_scan_list, .value = false},

    {"if", LEAF(PARALLEL) | LEAF(SIMD) | TASKS | DEVICE_USERS | LEAF(CANCEL), parse_if, .traits = REPEATS},
    {"num_threads", LEAF(PARALLEL), .parse = parse_num_threads},
    {"num_teams", LEAF(TEAMS), .parse = parse_num_teams},
    {"thread_limit", LEAF(TEAMS) | LEAF(TARGET), .parse = parse_thread_limit},
    {"proc_bind", LEAF(PARALLEL), .parse = parse_proc_bind},
    {"filter", LEAF(MASKED), .parse = parse_filter},
    {"nowait", WORKSHARING | WAITERS, parse_switch, IS_BARE, NOWAIT},
    {"final", TASKS, .parse = parse_final},
    {"priority", TASKS, .parse = parse_priority},
    {"untied", TASKS, parse_switch, IS_BARE, UNTIED},
    {"mergeable", TASKS, parse_switch, IS_BARE, MERGEABLE},
    {"nogroup", LEAF(TASKLOOP), parse_switch, IS_BARE, NOGROUP},
    {"grainsize", LEAF(TASKLOOP), parse_task_size, .value = false},
    {"num_tasks", LEAF(TASKLOOP), parse_task_size, .value = true},
    {"detach", LEAF(TASK), .parse = parse_detach},
    {"affinity", LEAF(TASK), parse_affinity, .traits = REPEATS},
    {"depend", LEAF(TASK) | WAITERS | LEAF(DEPOBJ) | LEAF(ORDERED) | LEAF(DOACROSS), omp_parse_depend_clause,
     .traits = REPEATS},
    {"doacross", LEAF(ORDERED) | LEAF(DOACROSS), omp_parse_doacross_clause, .traits = REPEATS},
    {"destroy", LEAF(DEPOBJ) | LEAF(INTEROP), parse_destroy, .traits = IS_BARE | REPEATS},
    {"init", LEAF(INTEROP), omp_parse_interop_clause, .traits = REPEATS, .value = OMP_INIT_TARGET},
    {"use", LEAF(INTEROP), omp_parse_interop_clause, .traits = REPEATS, .value = OMP_USE_INTEROP},
    {"update", LEAF(ATOMIC) | LEAF(DEPOBJ), omp_parse_update_clause, .traits = IS_BARE},

    {"collapse", LOOP_LEAVES, .parse = parse_collapse},
    {"ordered", LEAF(FOR), parse_ordered, .traits = IS_BARE},
    {"schedule", LEAF(FOR), .parse = parse_schedule},
    {"dist_schedule", LEAF(DISTRIBUTE), .parse = parse_dist_schedule},
    {"order", LOOP_LEAVES & ~LEAF(TASKLOOP), .parse = parse_order},
    {"bind", LEAF(LOOP), .parse = parse_bind},
    {"safelen", LEAF(SIMD), parse_lane_count, .value = true},
    {"simdlen", LEAF(SIMD), parse_lane_count, .value = false},
    {"aligned", LEAF(SIMD), parse_aligned, .traits = REPEATS},
    {"nontemporal", LEAF(SIMD), parse_sharing, .traits = REPEATS},
    {"sizes", LEAF(TILE), .parse = parse_sizes},
    {"partial", LEAF(UNROLL), parse_partial, .traits = IS_BARE},
    {"full", LEAF(UNROLL), parse_switch, IS_BARE, FULL},
    {"threads", LEAF(ORDERED), parse_switch, IS_BARE, THREADS},
    {"simd", LEAF(ORDERED), parse_switch, IS_BARE, SIMD},

    {"novariants", LEAF(DISPATCH), parse_dispatch_condition, .value = true},
    {"nocontext", LEAF(DISPATCH), parse_dispatch_condition, .value = false},

    {"device", DEVICE_USERS | LEAF(DISPATCH) | LEAF(INTEROP), .parse = omp_parse_device_clause},
    {"map", (DEVICE_USERS & ~LEAF(UPDATE)) | LEAF(MAPPER), omp_parse_map_clause, .traits = REPEATS},
    {"to", LEAF(UPDATE), omp_parse_motion_clause, .traits = REPEATS, .value = OMP_MAP_TO},
    {"from", LEAF(UPDATE), omp_parse_motion_clause, .traits = REPEATS, .value = OMP_MAP_FROM},
    {"defaultmap", LEAF(TARGET), omp_parse_defaultmap_clause, .traits = REPEATS},
    {"is_device_ptr", LEAF(TARGET) | LEAF(DISPATCH), parse_sharing, .traits = REPEATS, .value = OMP_DEVICE_POINTER},
    {"has_device_addr", LEAF(TARGET) | LEAF(DISPATCH), parse_device_address, .traits = REPEATS},
    {"use_device_ptr", LEAF(TARGET_DATA), parse_sharing, .traits = REPEATS, .value = OMP_DEVICE_POINTER},
    {"use_device_addr", LEAF(TARGET_DATA), parse_device_address, .traits = REPEATS},
    {"uses_allocators", LEAF(TARGET), omp_parse_uses_allocators_clause, .traits = REPEATS},

    {"read", LEAF(ATOMIC), parse_switch, IS_BARE, READ},
    {"write", LEAF(ATOMIC), parse_switch, IS_BARE, WRITE},
    {"capture", LEAF(ATOMIC), parse_switch, IS_BARE, CAPTURE},
    {"compare", LEAF(ATOMIC), parse_switch, IS_BARE, COMPARE},
    {"weak", LEAF(ATOMIC), parse_switch, IS_BARE, NOTHING},
    {"fail", LEAF(ATOMIC), .parse = parse_fail},
    {"hint", LEAF(ATOMIC) | LEAF(CRITICAL), .parse = parse_hint},
    {"relaxed", LEAF(ATOMIC), parse_memory_order, IS_BARE, OMP_RELAXED},
    {"acquire", ORDERS, parse_memory_order, IS_BARE, OMP_ACQUIRE},
    {"release", ORDERS, parse_memory_order, IS_BARE, OMP_RELEASE},
    {"acq_rel", ORDERS, parse_memory_order, IS_BARE, OMP_ACQ_REL},
    {"seq_cst", ORDERS, parse_memory_order, IS_BARE, OMP_SEQ_CST},

    {"at", LEAF(ERROR), .parse = parse_at},
    {"severity", LEAF(ERROR), .parse = parse_severity},
    {"message", LEAF(ERROR), .parse = parse_message},

    {"absent", LEAF(ASSUME), parse_assumption, .traits = IS_BARE | REPEATS},
    {"contains", LEAF(ASSUME), parse_assumption, .traits = IS_BARE | REPEATS},
    {"holds", LEAF(ASSUME), parse_assumption, .traits = IS_BARE | REPEATS},
    {"no_openmp", LEAF(ASSUME), parse_switch, IS_BARE, NOTHING},
    {"no_openmp_routines", LEAF(ASSUME), parse_switch, IS_BARE, NOTHING},
    {"no_parallelism", LEAF(ASSUME), parse_switch, IS_BARE, NOTHING},
};

static const struct ClauseRule *find_rule(Parser *parser, const OmpDirective *directive)
{
    const char *name = word_of(parser);
    for (size_t i = 0; i < COUNT_OF(clause_rules); i++) {
        if (strcmp(clause_rules[i].name, name) != 0)
            continue;
        /* The end of a parallel region always waits. */
        bool is_pointless =
            strcmp(name, "nowait") == 0 && directive->leaves & LEAF(PARALLEL) && !(directive->leaves & LEAF(TARGET));
        if (clause_rules[i].leaves & directive->leaves && !is_pointless)
            return &clause_rules[i];
        syntax_error(parser, parser->token.loc, "'#pragma omp %s' does not take the clause '%s'", directive->name,
                     name);
        return NULL;
    }
    if (*name)
        syntax_error(parser, parser->token.loc, "unknown clause '%s' in '#pragma omp %s'", name, directive->name);
    else
        syntax_error(parser, parser->token.loc, "expected an OpenMP clause");
    return NULL;
}

void omp_parse_clauses(Parser *parser, OmpDirective *directive)
{
    uint32_t errors = parser->diagnostics->error_count;
    directive->is_fatal = true;
    while (!at_pragma_end(parser) && !at(parser, TOKEN_RIGHT_PAREN)) {
        accept_token(parser, TOKEN_COMMA);
        const struct ClauseRule *rule = find_rule(parser, directive);
        if (!rule)
            return;
        OmpClause clause = {parser, directive, rule->value, parser->token.loc};
        if (!(rule->traits & REPEATS) && omp_find_clause(directive, rule->name))
            error_at(parser, clause.loc, "a directive can have only one '%s' clause", rule->name);
        array_push(&parser->scratch, &directive->open->clauses, (OmpWrittenClause){rule->name, clause.loc});
        advance(parser);

        SourceLoc opening = parser->token.loc;
        if (rule->traits & IS_BARE) {
            rule->parse(&clause);
        } else if (expect(parser, TOKEN_LEFT_PAREN)) {
            Scope iterators = open_scope(parser);
            rule->parse(&clause);
            close_scope(parser, iterators);
            expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
        }
    }
    if (parser->diagnostics->error_count == errors)
        omp_check_clauses(parser, directive);
}
