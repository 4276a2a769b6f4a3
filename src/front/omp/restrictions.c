/* What OpenMP asks of a directive's clauses as a whole, once each has been read. */
#include "front/omp/omp_parser.h"

#include <string.h>

/* A directive takes at most one clause of each row. */
static const char *const exclusive_clauses[][6] = {
    {"read", "write", "update"},
    {"read", "write", "capture"},
    {"read", "write", "compare"},
    {"read", "release"},
    {"write", "acquire"},
    {"relaxed", "acquire", "release", "acq_rel", "seq_cst"},
    {"detach", "mergeable"},
    {"grainsize", "num_tasks"},
    {"reduction", "nogroup"},
    {"copyprivate", "nowait"},
    {"full", "partial"},
    {"inclusive", "exclusive"},
    {"order", "ordered"},
    {"depend", "doacross", "threads"},
    {"depend", "doacross", "simd"},
    {"depend", "destroy", "update"},
};

static const struct {
    OmpLeaves leaves;
    const char *clause, *needed;
} dependent_clauses[] = {
    {LEAF(ATOMIC), "weak", "compare"},
    {LEAF(ATOMIC), "fail", "compare"},
    {LEAF(TASKWAIT), "nowait", "depend"},
};

const OmpWrittenClause *omp_find_clause(const OmpDirective *directive, const char *name)
{
    for (uint32_t i = 0; i < directive->open->clauses.count; i++) {
        if (strcmp(directive->open->clauses.at[i].name, name) == 0)
            return &directive->open->clauses.at[i];
    }
    return NULL;
}

/* Reports the first two clauses that do not go together. */
static void check_exclusions(Parser *parser, const OmpDirective *directive)
{
    if (directive->leaves == LEAF(INTEROP))
        return;
    for (size_t row = 0; row < COUNT_OF(exclusive_clauses) && directive->open->clauses.count > 1; row++) {
        const OmpWrittenClause *earlier = NULL;
        for (const char *const *name = exclusive_clauses[row]; *name; name++) {
            const OmpWrittenClause *clause = omp_find_clause(directive, *name);
            if (clause && earlier) {
                error_at(parser, clause->loc, "'%s' and '%s' exclude each other", earlier->name, clause->name);
                return;
            }
            earlier = clause ? clause : earlier;
        }
    }
}

static void check_needed_clauses(Parser *parser, const OmpDirective *directive)
{
    for (size_t i = 0; i < COUNT_OF(dependent_clauses); i++) {
        const OmpWrittenClause *clause = omp_find_clause(directive, dependent_clauses[i].clause);
        if (clause && directive->leaves == dependent_clauses[i].leaves &&
            !omp_find_clause(directive, dependent_clauses[i].needed))
            error_at(parser, clause->loc, "'%s' needs the clause '%s'", clause->name, dependent_clauses[i].needed);
    }
    bool names_data = directive->maps.count || directive->variables.count;
    if (directive->leaves & (DATA_MOTION | LEAF(TARGET_DATA)) && !names_data)
        error_at(parser, directive->loc, "'%s' needs a clause that names data", directive->name);
    if (directive->leaves == LEAF(INTEROP) && !directive->interops.count)
        error_at(parser, directive->loc, "'interop' needs an 'init', 'use' or 'destroy' clause");
    if (directive->leaves & (LEAF(SCAN) | LEAF(DEPOBJ) | LEAF(MAPPER) | LEAF(TILE)) && !directive->open->clauses.count)
        error_at(parser, directive->loc, "'%s' needs a clause", directive->name);
}

static void check_ordered_loop(Parser *parser, const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    if (directive->open->is_nonmonotonic)
        error_at(parser, directive->loc, "an ordered loop cannot have a 'nonmonotonic' schedule");
    if (!nest->ordered_depth)
        return;
    if (nest->ordered_depth < nest->collapse)
        error_at(parser, directive->loc, "'ordered' cannot cover fewer loops than 'collapse'");
    if (directive->leaves & LEAF(SIMD) || omp_find_clause(directive, "linear"))
        error_at(parser, directive->loc, "'ordered' with an argument cannot go with 'simd' or 'linear'");
}

static void check_dependences(Parser *parser, const OmpDirective *directive)
{
    const OmpOpenDirective *open = directive->open;
    if (directive->leaves == LEAF(DOACROSS) && directive->sinks.count < open->clauses.count && open->clauses.count > 1)
        error_at(parser, directive->loc, "'source' must be the only clause of its directive");
    for (uint32_t i = 0; i < directive->dependences.count; i++) {
        const OmpDependence *dependence = &directive->dependences.at[i];
        if (directive->leaves == LEAF(TASKWAIT) && dependence->kind == OMP_DEPEND_MUTEX)
            error_at(parser, dependence->object->loc, "'taskwait' cannot have a 'mutexinoutset' dependence");
    }
    if (directive->leaves != LEAF(DEPOBJ))
        return;
    OmpDependKind kind = directive->dependences.count ? directive->dependences.at[0].kind : directive->depobj.kind;
    if (directive->has_iterators || directive->depends_on_all_memory)
        error_at(parser, directive->loc, "'iterator' and 'omp_all_memory' are not supported in 'depobj'");
    else if (directive->dependences.count > 1)
        error_at(parser, directive->loc, "a depend object holds only one dependence");
    else if (kind == OMP_DEPEND_OBJECT)
        error_at(parser, directive->loc, "a depend object cannot hold a 'depobj' dependence");
}

static void check_reductions(Parser *parser, const OmpDirective *directive)
{
    bool has_threads = directive->leaves & (LEAF(PARALLEL) | LEAF(FOR) | LEAF(SECTIONS) | LEAF(SCOPE));
    bool has_lanes = directive->leaves & (LEAF(SIMD) | LEAF(LOOP));
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        const OmpReduction *reduction = &directive->reductions.at[i];
        if (reduction->takes_tasks && (!has_threads || has_lanes))
            error_at(parser, reduction->item.loc, "a reduction of '%s' cannot have the modifier 'task'",
                     directive->name);
        if (reduction->is_scan && !(directive->leaves & (LEAF(FOR) | LEAF(SIMD))))
            error_at(parser, reduction->item.loc, "a reduction of '%s' cannot have the modifier 'inscan'",
                     directive->name);
    }
}

static void check_variables(Parser *parser, const OmpDirective *directive)
{
    enum { FIRST_AND_LAST = OMP_FIRSTPRIVATE | OMP_LASTPRIVATE };
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        if (variable->allocator && !(variable->sharing & OMP_OWN_COPY) && !directive->open->task_reductions.count)
            error_at(parser, variable->loc, "'%s' is in an 'allocate' clause, but no clause makes it private",
                     variable->decl->name->text);
        /* Nothing makes the last team wait until the others have read the original. */
        if (directive->leaves & LEAF(DISTRIBUTE) && (variable->sharing & FIRST_AND_LAST) == FIRST_AND_LAST)
            error_at(parser, variable->loc, "'%s' cannot be both firstprivate and lastprivate in a distributed loop",
                     variable->decl->name->text);
    }
}

static void check_update(Parser *parser, const OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->maps.count; i++) {
        const OmpMap *map = &directive->maps.at[i];
        for (const OmpMap *earlier = directive->maps.at; earlier < map; earlier++) {
            if ((earlier->type ^ map->type) & OMP_MAP_TO && omp_same_expression(earlier->item.first, map->item.first))
                error_at(parser, map->item.loc, "'%s' cannot be in both 'to' and 'from'", map->item.text);
        }
    }
}

void omp_check_clauses(Parser *parser, const OmpDirective *directive)
{
    check_exclusions(parser, directive);
    check_needed_clauses(parser, directive);
    check_dependences(parser, directive);
    check_reductions(parser, directive);
    check_variables(parser, directive);
    if (directive->nest.is_ordered)
        check_ordered_loop(parser, directive);
    if (directive->leaves == LEAF(UPDATE))
        check_update(parser, directive);
}
