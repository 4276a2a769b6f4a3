/* OpenMP's canonical loops: finds the counter, start, bound and step of each loop that a directive applies to. */
#include "front/omp/omp_parser.h"

static bool is_counter(Expr *expr, const Decl *counter)
{
    expr = omp_as_written(expr);
    return expr->kind == EXPR_DECL && expr->decl == counter;
}

static bool read_start(Parser *parser, OmpLoop *loop)
{
    const Stmt *start = loop->stmt->start;
    if (start && !start->next && start->kind == STMT_DECLARATION && start->decl->initializer &&
        start->decl->initializer->count == 1) {
        loop->counter = start->decl;
        loop->start = start->decl->initializer->items[0].value;
    } else if (start && start->kind == STMT_EXPRESSION && start->expr->kind == EXPR_ASSIGN &&
               start->expr->left->kind == EXPR_DECL) {
        loop->counter = start->expr->left->decl;
        loop->start = start->expr->right;
    } else {
        error_at(parser, start ? start->loc : loop->stmt->loc,
                 "an OpenMP loop must start by setting one variable, as in 'i = 0' or 'int i = 0'");
        return false;
    }
    const CType *type = loop->counter->type;
    bool is_integer = ctype_is_integer(type) && type->kind != CTYPE_BOOL && type->size <= 8;
    if (is_integer || type->kind == CTYPE_POINTER)
        return true;
    error_at(parser, start->loc, "the counter of an OpenMP loop must be a pointer or an integer of up to 64 bits");
    return false;
}

static bool read_step(Parser *parser, OmpLoop *loop)
{
    const Expr *step = loop->stmt->step;
    ExprKind operation = EXPR_ERROR;
    while (step && step->kind == EXPR_CONVERT && step->type->kind == CTYPE_VOID)
        step = step->operand;
    if (step && step->kind == EXPR_UPDATE && is_counter(step->left, loop->counter)) {
        operation = step->operation;
        loop->step = step->right;
    } else if (step && step->kind == EXPR_ASSIGN && is_counter(step->left, loop->counter)) {
        const Expr *sum = omp_as_written(step->right);
        bool is_sum = sum->kind == EXPR_ADD || sum->kind == EXPR_POINTER_ADD;
        if ((is_sum || sum->kind == EXPR_SUBTRACT || sum->kind == EXPR_POINTER_SUBTRACT)) {
            loop->step = is_counter(sum->left, loop->counter)              ? sum->right
                         : is_sum && is_counter(sum->right, loop->counter) ? sum->left
                                                                           : NULL;
            operation = sum->kind;
        }
    }
    loop->step_is_negated = operation == EXPR_SUBTRACT || operation == EXPR_POINTER_SUBTRACT;
    if ((loop->step_is_negated || operation == EXPR_ADD || operation == EXPR_POINTER_ADD) && loop->step &&
        ctype_is_integer(loop->step->type) && !omp_mentions(loop->step, loop->counter)) {
        /* As written, so that a negative step of an unsigned counter stays negative. */
        Expr *amount = loop->step;
        while (amount->kind == EXPR_CONVERT && amount->is_implicit && ctype_is_integer(amount->operand->type))
            amount = amount->operand;
        if (amount->kind == EXPR_INTEGER && amount->is_folded && amount->type->size == 4)
            amount = make_cast(parser, amount, basic_type(parser, CTYPE_INT), amount->loc);
        loop->has_unsigned_step = !amount->type->is_signed;
        loop->step = make_cast(parser, amount, basic_type(parser, CTYPE_LONG), amount->loc);
        return true;
    }
    error_at(parser, step ? step->loc : loop->stmt->loc,
             "the increment of an OpenMP loop must add a fixed step to '%s', or subtract one",
             loop->counter->name->text);
    return false;
}

static bool read_bound(Parser *parser, OmpLoop *loop)
{
    const Expr *test = loop->stmt->condition;
    if (test && IS_AMONG(test->kind, EXPRS_COMPARISON) && test->kind != EXPR_EQUAL) {
        bool is_first = is_counter(test->left, loop->counter);
        loop->bound = is_first ? test->right : is_counter(test->right, loop->counter) ? test->left : NULL;
        loop->counts_down = is_first == (test->kind == EXPR_GREATER || test->kind == EXPR_GREATER_EQUAL);
        loop->includes_bound = test->kind == EXPR_LESS_EQUAL || test->kind == EXPR_GREATER_EQUAL;
    }
    if (!loop->bound || omp_mentions(loop->bound, loop->counter)) {
        error_at(parser, test ? test->loc : loop->stmt->loc,
                 "the condition of an OpenMP loop must compare '%s' with a fixed bound", loop->counter->name->text);
        return false;
    }
    if (!ctype_is_integer(loop->bound->type) && loop->bound->type->kind != CTYPE_POINTER &&
        !ctype_is_floating(loop->bound->type)) {
        error_at(parser, test->loc, "the bound of an OpenMP loop cannot have the type %s",
                 quoted(parser, loop->bound->type));
        return false;
    }
    return true;
}

static bool check_direction(Parser *parser, OmpLoop *loop)
{
    Int128 step = 0;
    bool is_known = evaluate_integer(loop->step, &step);
    step = loop->step_is_negated ? -step : step;
    SourceLoc loc = loop->stmt->step->loc;
    if (loop->stmt->condition->kind == EXPR_NOT_EQUAL) {
        loop->counts_down = step < 0;
        if (step == 1 || step == -1)
            return true;
        error_at(parser, loc, "an OpenMP loop whose condition is '!=' must step by 1 or -1");
        return false;
    }
    /* In 64 unsigned bits, a large step up is also a step down. */
    bool is_either = loop->has_unsigned_step && (step < 0) != loop->step_is_negated;
    if (!is_known || is_either || (step && (step < 0) == loop->counts_down))
        return true;
    error_at(parser, loc, "the increment must move '%s' toward the bound of the loop", loop->counter->name->text);
    return false;
}

/* The one loop in `stmt`. Clears `*is_perfect` if there is other code beside it. */
static Stmt *find_loop(Stmt *stmt, bool *is_perfect)
{
    if (stmt->kind != STMT_BLOCK)
        return stmt->kind == STMT_FOR ? stmt : NULL;
    Stmt *found = NULL;
    for (Stmt *item = stmt->body; item; item = item->next) {
        Stmt *loop = find_loop(item, is_perfect);
        if (loop && found)
            return NULL;
        found = loop ? loop : found;
        *is_perfect &= loop || item->kind == STMT_EMPTY;
    }
    return found;
}

static bool depends_on_outer_counter(const OmpLoopNest *nest, const OmpLoop *loop)
{
    for (uint32_t i = 0; i < nest->loops.count; i++) {
        const Decl *counter = nest->loops.at[i].counter;
        if (omp_mentions(loop->start, counter) || omp_mentions(loop->bound, counter) ||
            omp_mentions(loop->step, counter))
            return true;
    }
    return false;
}

/* Whether the counter is a target region's own copy, and the loop is the last that the region sees of it. */
static bool ends_unseen(const OmpDirective *directive, const Decl *counter)
{
    const OmpDirective *target = directive;
    while (target && !(target->leaves & LEAF(TARGET)))
        target = target->parent;
    if (!target || !(directive->leaves & (LEAF(TARGET) | LEAF(DISTRIBUTE))) ||
        (counter->omp && counter->omp->is_on_device) ||
        target->open->default_maps[CATEGORY_SCALAR].behaviour == DEFAULTMAP_MAP)
        return false;
    for (uint32_t i = 0; i < target->maps.count; i++) {
        if (target->maps.at[i].item.variable == counter)
            return false;
    }
    return true;
}

/* Only the outer loops of an irregular nest are shared out, and the last of their iterations may run no statement. */
static void track_last_values(OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        uint32_t *sharing = &directive->variables.at[i].sharing;
        if (*sharing & (OMP_LASTPRIVATE | OMP_LINEAR) && !(*sharing & OMP_COUNTER))
            *sharing = (*sharing & OMP_FIRSTPRIVATE) | OMP_LASTPRIVATE | OMP_CONDITIONAL;
    }
}

static void share_counter(Parser *parser, OmpDirective *directive, const OmpLoop *loop)
{
    if (omp_is_declared_inside(directive, loop->counter))
        return;
    OmpVariable *counter = omp_variable(parser, directive, loop->counter, loop->stmt->loc);
    if (counter->sharing & ~(uint32_t)(OMP_PRIVATE | OMP_LASTPRIVATE | OMP_LINEAR) ||
        loop->counter->storage == STORAGE_THREAD)
        error_at(parser, loop->stmt->start->loc, "'%s' is the counter of the loop, so it must be private",
                 loop->counter->name->text);
    if (counter->sharing & OMP_LINEAR)
        counter->sharing = OMP_LASTPRIVATE;
    if (!counter->sharing && directive->leaves & LEAF(SIMD) && !ends_unseen(directive, loop->counter)) {
        counter->sharing = OMP_LASTPRIVATE;
        counter->is_implicit = true;
    }
    counter->sharing |= OMP_COUNTER;
}

static void check_breaks(Parser *parser, const OmpDirective *directive, const Stmt *loop)
{
    for (uint32_t i = 0; i < directive->open->breaks.count; i++) {
        if (directive->open->breaks.at[i].target == loop)
            error_at(parser, directive->open->breaks.at[i].loc, "'break' cannot leave an OpenMP loop");
    }
}

static void check_scan(Parser *parser, const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    bool is_in_body = false;
    const Stmt *body = nest->loops.at[nest->shared_count - 1].stmt->body;
    for (const Stmt *item = body->kind == STMT_BLOCK ? body->body : NULL; item; item = item->next)
        is_in_body |= item->kind == STMT_OMP && item->omp == nest->scan;
    if (nest->scan && !is_in_body)
        error_at(parser, nest->scan->loc, "'scan' must be directly in the body of the loop");
    if (nest->scan && directive->leaves & (LEAF(DISTRIBUTE) | LEAF(TASKLOOP)))
        error_at(parser, nest->scan->loc, "'%s' cannot have a scan", directive->name);
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        if (directive->reductions.at[i].is_scan != (nest->scan != NULL))
            error_at(parser, directive->reductions.at[i].item.loc,
                     "a loop must have a 'scan' directive exactly if its reductions are 'inscan'");
    }
}

/* A loop's counter is private to the nest, so what is evaluated before that loop runs cannot use it. */
static bool check_counter_is_fresh(Parser *parser, const OmpLoopNest *nest, const OmpLoop *loop)
{
    bool is_used = omp_mentions(loop->start, loop->counter);
    for (uint32_t i = 0; i < nest->loops.count; i++) {
        const OmpLoop *outer = &nest->loops.at[i];
        is_used |= outer->counter == loop->counter || omp_mentions(outer->bound, loop->counter) ||
                   omp_mentions(outer->step, loop->counter);
    }
    if (is_used)
        error_at(parser, loop->stmt->start->loc, "the counter '%s' is used in the nest before its own loop sets it",
                 loop->counter->name->text);
    return !is_used;
}

static void check_sinks(Parser *parser, const OmpDirective *directive)
{
    if (directive->open->first_sink && !directive->open->has_source)
        error_at(parser, directive->open->first_sink, "this 'sink' would wait for ever, as the loop has no 'source'");
    for (uint32_t i = 0; i < directive->open->sink_counters.count; i++) {
        const OmpSinkCounter *written = &directive->open->sink_counters.at[i];
        const Decl *counter = directive->nest.loops.at[written->level].counter;
        if (written->variable != counter)
            error_at(parser, written->loc, "expected '%s': a 'sink' lists the counters of the loops in order",
                     counter->name->text);
    }
}

static void check_ordered_once(Parser *parser, const Stmt *body)
{
    uint32_t count = 0;
    for (const Stmt *item = body->kind == STMT_BLOCK ? body->body : NULL; item; item = item->next) {
        bool is_ordered = item->kind == STMT_OMP && item->omp->leaves == LEAF(ORDERED) && !item->omp->is_for_simd;
        if (is_ordered && count++)
            error_at(parser, item->loc, "an iteration can run only one 'ordered' region");
    }
}

/* Some loops can give nothing but their counters a last value. */
static void check_last_values(Parser *parser, const OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        if (variable->sharing & OMP_COUNTER)
            continue;
        if (directive->leaves & LEAF(LOOP) && variable->sharing & OMP_LASTPRIVATE)
            error_at(parser, variable->loc, "only the counters of '%s' can be lastprivate", directive->name);
        else if (directive->leaves & LEAF(DISTRIBUTE) && variable->sharing & OMP_LINEAR)
            error_at(parser, variable->loc, "only the counter of '%s' can be linear", directive->name);
    }
}

void omp_check_loops(Parser *parser, OmpDirective *directive)
{
    OmpLoopNest *nest = &directive->nest;
    uint32_t collapse = max_u32(nest->collapse, 1), depth = max_u32(collapse, nest->ordered_depth);
    Stmt *stmt = directive->body;
    bool is_regular = true;
    for (uint32_t level = 0; level < depth; level++) {
        OmpLoop loop = {.stmt = find_loop(stmt, &is_regular)};
        if (level == 0 && !is_regular)
            loop.stmt = NULL; /* braces may stand around the outermost loop, but no other code */
        if (!loop.stmt && level == 0)
            error_at(parser, stmt->loc, "'#pragma omp %s' must be followed by a 'for' loop", directive->name);
        else if (!loop.stmt)
            error_at(parser, stmt->loc, "expected %u nested 'for' loops after '#pragma omp %s', but found %u", depth,
                     directive->name, level);
        if (!loop.stmt || !read_start(parser, &loop) || !read_bound(parser, &loop) || !read_step(parser, &loop) ||
            !check_direction(parser, &loop) || !check_counter_is_fresh(parser, nest, &loop))
            return;
        is_regular = is_regular && !depends_on_outer_counter(nest, &loop);
        if (!is_regular && nest->ordered_depth) {
            error_at(parser, loop.stmt->loc, "ordered loops must be rectangular and perfectly nested");
            return;
        }
        if (is_regular)
            array_push(parser->arena, &nest->loops, loop);
        nest->shared_count += is_regular && level < collapse;
        share_counter(parser, directive, &loop);
        check_breaks(parser, directive, loop.stmt);
        stmt = loop.stmt->body;
    }
    directive->body = nest->loops.at[0].stmt;
    check_sinks(parser, directive);
    check_ordered_once(parser, stmt);
    check_last_values(parser, directive);
    if (!is_regular)
        track_last_values(directive);
    if (directive->open->is_reproducible && nest->schedule)
        nest->schedule = OMP_SCHEDULE_STATIC;
    check_scan(parser, directive);
}
