/* How OpenMP constructs relate to those around them: what may nest in what, what a `loop` binds to, and when a
 * teams construct and its loop are one. */
#include "front/omp/omp_parser.h"

#include <string.h>

#define WORKSHARING (LEAF(FOR) | LEAF(SECTIONS) | LEAF(SINGLE))
#define EXPLICIT_TASKS (LEAF(TASK) | LEAF(TASKLOOP))
#define ONE_THREAD (WORKSHARING | EXPLICIT_TASKS | LEAF(CRITICAL) | LEAF(ORDERED) | LEAF(MASKED) | LEAF(LOOP))
#define NEW_TEAM (LEAF(TARGET) | LEAF(TEAMS) | LEAF(PARALLEL))

static OmpLeaves outermost_leaf(const OmpDirective *directive)
{
    /* The enumeration puts `distribute` after `parallel`, because its threads work out the team's share. */
    if (directive->leaves & LEAF(DISTRIBUTE) && !(directive->leaves & LEAF(TEAMS)))
        return LEAF(DISTRIBUTE);
    return directive->leaves & -directive->leaves;
}

static OmpDirective *enclosing(const OmpDirective *directive)
{
    OmpDirective *parent = directive->parent;
    while (parent && parent->leaves & (LEAF(ASSUME) | TRANSFORM_LEAVES))
        parent = parent->parent;
    return parent;
}

/* The innermost construct with one of the leaves, if no new team starts in between. */
static OmpDirective *closely_enclosing(const OmpDirective *directive, OmpLeaves leaves)
{
    for (OmpDirective *outer = directive->parent; outer; outer = outer->parent) {
        if (outer->leaves & leaves)
            return outer;
        if (outer->leaves & NEW_TEAM)
            break;
    }
    return NULL;
}

bool omp_is_in_target_region(const OmpDirective *directive)
{
    while (directive && !(directive->leaves & LEAF(TARGET)))
        directive = directive->parent;
    return directive;
}

static bool is_team_code(const OmpDirective *directive)
{
    return directive && (directive->leaves & ~LEAF(TARGET)) == LEAF(TEAMS);
}

static void refuse(Parser *parser, const OmpDirective *directive, const OmpDirective *outer)
{
    if (!outer)
        return;
    error_at(parser, directive->loc, "'%s' cannot be nested in this '%s' region", directive->name, outer->name);
    note_at(parser, outer->loc, "the enclosing construct is here");
}

static void check_cancellation(Parser *parser, const OmpDirective *directive)
{
    OmpDirective *outer = enclosing(directive);
    if (outer && outer->leaves == LEAF(SECTION))
        outer = enclosing(outer);
    OmpLeaves wanted = directive->cancelled == OMP_TASKGROUP ? EXPLICIT_TASKS : (OmpLeaves)1 << directive->cancelled;
    if (!outer || !(outer->leaves & wanted) || (outer->leaves & ~(wanted | (wanted - 1)) & ~LEAF(DISTRIBUTE)))
        error_at(parser, directive->loc, "'%s' must be directly inside the kind of construct that it names",
                 directive->name);
    else if (directive->leaves == LEAF(CANCEL) && (outer->is_nowait || outer->nest.is_ordered) &&
             !(outer->leaves & LEAF(TARGET)))
        error_at(parser, directive->loc, "a construct with 'nowait' or 'ordered' cannot be cancelled");
    else
        outer->is_cancelled = true;
}

static void check_ordered(Parser *parser, const OmpDirective *directive)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): the sets overlap */
    OmpDirective *loop = closely_enclosing(directive, LOOP_LEAVES | EXPLICIT_TASKS | LEAF(CRITICAL) | LEAF(ORDERED));
    if (directive->leaves == LEAF(DOACROSS))
        return; /* its clauses needed the loop already */
    if (loop && loop->leaves & LEAF(SIMD) && (directive->is_for_simd || loop->nest.is_ordered))
        loop->nest.safe_length = 1;
    else if (loop && (!(loop->leaves & LEAF(FOR)) || directive->is_for_simd))
        refuse(parser, directive, loop);
    else if (loop ? !loop->nest.is_ordered || loop->nest.ordered_depth : closely_enclosing(directive, NEW_TEAM) != NULL)
        error_at(parser, directive->loc, "'ordered' must be inside a loop whose 'ordered' clause has no argument");
    else if (loop)
        loop->open->has_ordered_region = true;
}

static void check_critical(Parser *parser, const OmpDirective *directive)
{
    for (const OmpDirective *outer = directive->parent; outer; outer = outer->parent) {
        if (outer->leaves == LEAF(CRITICAL) && outer->label == directive->label) {
            error_at(parser, directive->loc, "a 'critical' region inside another of the same name would deadlock");
            note_at(parser, outer->loc, "the enclosing construct is here");
        }
    }
}

static const OmpDirective *enclosing_target(const OmpDirective *directive)
{
    const OmpDirective *outer = directive->parent;
    while (outer && !(outer->leaves & LEAF(TARGET)))
        outer = outer->parent;
    return outer;
}

static OmpBinding binding_of(const OmpDirective *directive)
{
    const OmpDirective *outer = enclosing(directive);
    OmpBinding asked = directive->open->binding;
    if (directive->leaves & LEAF(PARALLEL))
        return asked == BIND_THREAD ? asked : BIND_PARALLEL;
    if (directive->leaves & LEAF(TEAMS) || is_team_code(outer))
        return asked == BIND_UNSET || asked == BIND_TEAMS ? BIND_TEAMS : BIND_THREAD;
    if (outer && outer->leaves & (LEAF(LOOP) | LEAF(SIMD)))
        return BIND_THREAD; /* the outer loop has taken the threads */
    if (asked == BIND_UNSET && outer && (outer->leaves & ~LEAF(TARGET)) == LEAF(PARALLEL))
        return BIND_PARALLEL;
    return asked == BIND_UNSET ? BIND_THREAD : asked;
}

static void check_loop(Parser *parser, const OmpDirective *directive)
{
    const OmpDirective *outer = enclosing(directive);
    OmpBinding asked = directive->open->binding;
    if (!outer && asked == BIND_UNSET && parser->options->openmp)
        error_at(parser, directive->loc, "a 'loop' outside any other construct needs a 'bind' clause");
    else if (!outer && asked == BIND_TEAMS && directive->reductions.count)
        error_at(parser, directive->loc, "a 'loop' that is bound to the teams of a caller cannot have a reduction");
    else if (asked == BIND_TEAMS && outer && outer->leaves & ~(LEAF(TARGET) | LEAF(TEAMS)))
        refuse(parser, directive, outer);
    else if (binding_of(directive) == BIND_PARALLEL)
        refuse(parser, directive, closely_enclosing(directive, ONE_THREAD));
}

/* The iterations of `loop` are concurrent too, but clang lets more into them, and programs make use of that. */
static bool is_concurrent(const OmpDirective *directive)
{
    return directive->nest.is_concurrent && !(directive->leaves & LEAF(LOOP));
}

/* Whether a construct that starts with `leaf` may be directly inside `outer`, if that takes only some kinds. */
static bool admits(const OmpDirective *outer, OmpLeaves leaf)
{
    OmpLeaves anywhere = LEAF(ATOMIC) | LEAF(LOOP) | LEAF(ASSUME) | TRANSFORM_LEAVES;
    if (outer->leaves == LEAF(ATOMIC))
        return false;
    if (outer->leaves & LEAF(SIMD))
        return leaf & (anywhere | LEAF(SIMD) | LEAF(ORDERED) | LEAF(SCAN));
    if (is_concurrent(outer))
        return leaf & (anywhere | LEAF(SIMD) | LEAF(PARALLEL) | LEAF(SCAN) | LEAF(ERROR));
    if (is_team_code(outer))
        return leaf & (anywhere | LEAF(DISTRIBUTE) | LEAF(PARALLEL) | LEAF(ERROR));
    return true;
}

static void check_teams(Parser *parser, const OmpDirective *directive, const OmpDirective *outer)
{
    if (outer && outer->leaves == LEAF(TARGET))
        outer->open->teams = directive;
    else
        refuse(parser, directive, outer);
}

void omp_check_nesting(Parser *parser, OmpDirective *directive)
{
    OmpLeaves leaf = outermost_leaf(directive);
    OmpDirective *outer = enclosing(directive);
    directive->open->has_parallel = directive->leaves & LEAF(PARALLEL);

    if (outer && !admits(outer, leaf))
        refuse(parser, directive, outer);
    else if (leaf & DEVICE_USERS)
        refuse(parser, directive, enclosing_target(directive));
    else if (leaf == LEAF(TEAMS))
        check_teams(parser, directive, outer);
    else if (leaf == LEAF(DISTRIBUTE))
        refuse(parser, directive, is_team_code(outer) ? NULL : outer);
    else if (leaf & (WORKSHARING | LEAF(SCOPE) | LEAF(BARRIER)))
        refuse(parser, directive, closely_enclosing(directive, ONE_THREAD));
    else if (leaf == LEAF(LOOP))
        check_loop(parser, directive);
    else if (leaf == LEAF(MASKED))
        refuse(parser, directive, closely_enclosing(directive, WORKSHARING | EXPLICIT_TASKS | LEAF(LOOP)));
    else if (leaf == LEAF(SECTION) && !(outer && outer->leaves & LEAF(SECTIONS)))
        error_at(parser, directive->loc, "'section' must be directly inside a 'sections' construct");
    else if (leaf == LEAF(SCAN) && !(outer && outer->leaves & (LEAF(FOR) | LEAF(SIMD)) && !outer->nest.scan))
        error_at(parser, directive->loc, "'scan' must be directly inside a 'for' or 'simd' loop, once");
    else if (leaf == LEAF(SCAN))
        outer->nest.scan = directive;
    else if (leaf & (LEAF(CANCEL) | LEAF(CANCELLATION_POINT)))
        check_cancellation(parser, directive);
    else if (leaf & (LEAF(ORDERED) | LEAF(DOACROSS)))
        check_ordered(parser, directive);
    else if (leaf == LEAF(CRITICAL))
        check_critical(parser, directive);
}

/* Whether the statement of `outer` is nothing but a teams construct, or a metadirective that may choose one. */
static bool holds_only_teams(const OmpDirective *outer)
{
    const Stmt *sole = omp_sole_statement(outer->body);
    if (!sole || sole->kind != STMT_OMP)
        return sole && sole == outer->open->metadirective;
    return sole->omp->leaves == LEAF(ASSUME) ? holds_only_teams(sole->omp) : sole->omp->leaves & LEAF(TEAMS);
}

void omp_check_teams_stand_alone(Parser *parser, const OmpDirective *target)
{
    if (holds_only_teams(target))
        return;
    error_at(parser, target->loc, "a target region with a 'teams' construct cannot have any code outside of it");
    note_at(parser, target->open->teams->loc, "the 'teams' construct is here");
}

void omp_check_routine_use(Parser *parser, const Decl *function, SourceLoc loc)
{
    const OmpDirective *innermost = parser->omp->current;
    if (innermost && is_concurrent(innermost) && strcmp(function->name->text, "omp_get_thread_num") == 0)
        error_at(parser, loc, "a loop with 'order(concurrent)' cannot call '%s'", function->name->text);
}

void omp_bind_loop(OmpDirective *directive)
{
    if (!(directive->leaves & LEAF(LOOP)))
        return;
    OmpBinding binding = binding_of(directive);
    directive->leaves &= ~LEAF(LOOP);
    directive->nest.is_concurrent = true;
    directive->open->is_free_to_bind = binding == BIND_THREAD && directive->open->binding != BIND_THREAD;
    if (binding == BIND_THREAD)
        directive->leaves |= LEAF(SIMD);
    else if (binding == BIND_PARALLEL)
        directive->leaves |= LEAF(FOR);
    else if (directive->open->has_nested_workers || omp_give_threads_to_inner_loops(directive))
        directive->leaves |= LEAF(DISTRIBUTE);
    else
        directive->leaves |= LEAF(DISTRIBUTE) | LEAF(PARALLEL) | LEAF(FOR);
}

/* Whether a team can do without its own copy, because its threads have theirs or nothing changes it. */
static bool can_drop_team_copy(const OmpDirective *teams, const OmpVariable *variable, const OmpDirective *loop)
{
    if (variable->allocator)
        return false;
    if (!(variable->sharing & OMP_REDUCED))
        return !(variable->sharing & OMP_OWN_COPY) || (!variable->is_written && !variable->is_exposed);
    const OmpReduction *outer = omp_find_reduction(teams, variable->decl),
                       *inner = omp_find_reduction(loop, variable->decl);
    return inner && inner->reducer == outer->reducer && omp_same_expression(inner->item.first, outer->item.first) &&
           omp_same_expression(inner->item.size, outer->item.size);
}

void omp_merge_teams(OmpDirective *directive)
{
    OmpDirective *loop = is_team_code(directive) ? omp_sole_directive(directive->body) : NULL;
    if (!loop || !(loop->leaves & LEAF(DISTRIBUTE)))
        return;
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if (!can_drop_team_copy(directive, &directive->variables.at[i], loop))
            return;
    }
    loop->leaves |= LEAF(TEAMS);
    loop->team_count = directive->team_count;
    loop->thread_limit = directive->thread_limit;
    directive->leaves &= ~LEAF(TEAMS);
    directive->team_count = directive->thread_limit = NULL;
    directive->reductions.count = 0;
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        OmpVariable *variable = &directive->variables.at[i];
        variable->is_written |= omp_changes_original(variable);
        variable->sharing &= ~(uint32_t)(OMP_REDUCED | OMP_FIRSTPRIVATE);
    }
}
