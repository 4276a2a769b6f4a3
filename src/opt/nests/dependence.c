/* The dependence test.
 *
 * Method: two references meet only if their subscripts agree while their counters are within their bounds. That is a
 *         system of linear inequalities. Fourier and Motzkin's elimination, with each inequality rounded to the
 *         integers, looks for a contradiction. References to different arrays are kept apart by the checks.
 * Cost:   bounded: a system that grows too large counts as a dependence. */
#include "opt/nests/nest.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_PARAMETER = 2 * MOST_LEVELS, VARIABLE_COUNT = FIRST_PARAMETER + MOST_PARAMETERS, MOST_INEQUALITIES = 96 };

/* The sum is not negative. The variables are the counters of one reference, those of the other, and the parameters. */
typedef struct Inequality {
    int64_t scales[VARIABLE_COUNT];
    int64_t constant;
} Inequality;

typedef struct System {
    uint32_t count;
    bool is_contradictory;
    Inequality rows[MOST_INEQUALITIES];
} System;

/* To leave one out only makes the system easier to satisfy. That keeps the numbers small enough to multiply. */
static void require(System *system, Inequality row)
{
    int64_t divisor = 0;
    for (uint32_t v = 0; v < VARIABLE_COUNT; v++) {
        if (row.scales[v])
            divisor = common_divisor(llabs(row.scales[v]), divisor);
    }
    if (!divisor) {
        system->is_contradictory |= row.constant < 0;
        return;
    }
    row.constant = row.constant / divisor - (row.constant % divisor < 0);
    bool is_small = fits_signed(row.constant, 40);
    for (uint32_t v = 0; v < VARIABLE_COUNT; v++) {
        if (row.scales[v]) {
            row.scales[v] /= divisor;
            is_small &= fits_signed(row.scales[v], 22);
        }
    }
    for (Inequality *other = system->rows; is_small && other < system->rows + system->count; other++) {
        if (memcmp(other->scales, row.scales, sizeof row.scales) == 0) {
            other->constant = min_i64(other->constant, row.constant);
            return;
        }
    }
    if (is_small && system->count < MOST_INEQUALITIES)
        system->rows[system->count++] = row;
}

/* The one whose elimination makes the fewest inequalities. The system is not empty. */
static uint32_t cheapest_variable(const System *system)
{
    uint32_t best = 0, fewest = UINT32_MAX;
    for (uint32_t v = 0; v < VARIABLE_COUNT && fewest; v++) {
        uint32_t below = 0, above = 0;
        for (uint32_t i = 0; i < system->count; i++) {
            below += system->rows[i].scales[v] > 0;
            above += system->rows[i].scales[v] < 0;
        }
        if (below + above && below * above < fewest) {
            best = v;
            fewest = below * above;
        }
    }
    return best;
}

static void eliminate(const System *from, uint32_t variable, System *to)
{
    const Inequality *end = from->rows + from->count;
    to->count = 0;
    to->is_contradictory = false;
    for (const Inequality *row = from->rows; row < end; row++) {
        if (!row->scales[variable])
            to->rows[to->count++] = *row;
    }
    for (const Inequality *below = from->rows; below < end; below++) {
        for (const Inequality *above = from->rows; below->scales[variable] > 0 && above < end; above++) {
            int64_t x = -above->scales[variable], y = below->scales[variable];
            if (x <= 0)
                continue;
            Inequality sum = {.constant = x * below->constant + y * above->constant};
            for (uint32_t v = 0; v < VARIABLE_COUNT; v++)
                sum.scales[v] = x * below->scales[v] + y * above->scales[v];
            require(to, sum);
        }
    }
}

static bool may_have_solution(System *system)
{
    System spare, *other = &spare;
    while (system->count && !system->is_contradictory) {
        System *next = other;
        eliminate(system, cheapest_variable(system), next);
        other = system;
        system = next;
    }
    return !system->is_contradictory;
}

/* ---- The system of two references ---- */

/* The variable of each of a reference's counters. */
typedef struct Naming {
    uint32_t at[MOST_LEVELS];
} Naming;

static void add_form(Inequality *row, const Linear *form, const Naming *naming, int64_t sign)
{
    row->constant += sign * form->constant;
    for (uint32_t depth = 0; depth < MOST_LEVELS; depth++)
        row->scales[naming->at[depth]] += sign * form->counters[depth];
    for (uint32_t i = 0; i < MOST_PARAMETERS; i++)
        row->scales[FIRST_PARAMETER + i] += sign * form->parameters[i];
}

/* low <= high + slack */
static void require_at_most(System *system, const Linear *low, const Naming *of_low, const Linear *high,
                            const Naming *of_high, int64_t slack)
{
    Inequality row = {.constant = slack};
    add_form(&row, high, of_high, 1);
    add_form(&row, low, of_low, -1);
    require(system, row);
}

static void require_bounds(System *system, const Level *level, const Naming *naming)
{
    for (uint32_t depth = 0; depth <= level->depth; depth++) {
        Linear counter = {0};
        counter.counters[depth] = 1;
        require_at_most(system, &level->around[depth]->lowest, naming, &counter, naming, 0);
        require_at_most(system, &counter, naming, &level->around[depth]->highest, naming, 0);
    }
}

static void require_shared(System *system, const Level *shared, const Naming *own, const Naming *other)
{
    Linear counter = {0};
    counter.counters[shared->depth] = 1;
    require_at_most(system, &counter, own, &shared->highest, other, 0);
}

Timings within_one_run(const Level *level)
{
    Timings timings = {0};
    for (uint32_t depth = 0; depth < level->depth; depth++)
        timings.at[depth] = IN_SAME_ITERATION;
    return timings;
}

bool may_depend(const Reference *a, const Reference *b, Timings timings)
{
    if (!a->array || a->array != b->array || !(a->is_store || b->is_store))
        return false;
    System system;
    system.count = 0;
    system.is_contradictory = false;
    Naming of_a, of_b;
    for (uint32_t depth = 0; depth < MOST_LEVELS; depth++) {
        const Level *level = a->level->around[depth];
        Timing timing = level && level == b->level->around[depth] ? timings.at[depth] : AT_ANY_TIME;
        of_a.at[depth] = depth;
        of_b.at[depth] = timing == IN_SAME_ITERATION ? depth : MOST_LEVELS + depth;
        if (timing == EARLIER || timing == LATER) {
            Inequality row = {.constant = -llabs(level->step)};
            row.scales[of_b.at[depth]] = (timing == EARLIER) == (level->step > 0) ? 1 : -1;
            row.scales[of_a.at[depth]] = -row.scales[of_b.at[depth]];
            require(&system, row);
        }
    }
    for (uint32_t i = 0; i < a->array->dimension_count; i++) {
        require_at_most(&system, &a->subscripts[i], &of_a, &b->subscripts[i], &of_b, i ? 0 : b->size - 1);
        require_at_most(&system, &b->subscripts[i], &of_b, &a->subscripts[i], &of_a, i ? 0 : a->size - 1);
    }
    if (system.is_contradictory)
        return false;
    require_bounds(&system, a->level, &of_a);
    require_bounds(&system, b->level, &of_b);
    if (timings.shared && is_within(a->level, timings.shared))
        require_shared(&system, timings.shared, &of_a, &of_b);
    if (timings.shared && is_within(b->level, timings.shared))
        require_shared(&system, timings.shared, &of_b, &of_a);
    return may_have_solution(&system);
}

bool may_depend_within(const Nest *nest, const Node *node, Timings timings)
{
    for (uint32_t a = node->first; a < node->end; a++) {
        for (uint32_t b = node->first; b < node->end; b++) {
            if (may_depend(&nest->references.at[a], &nest->references.at[b], timings))
                return true;
        }
    }
    return false;
}
