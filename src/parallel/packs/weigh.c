/* Whether a pack in straight-line code pays, and what then becomes of its scalars.
 *
 * Method: a scalar that something else still needs stays, and counts against the pack, unless all those uses can take
 *         it from the vector.
 * Cost:   linear in what the trial built and covers. */
#include "parallel/packs/block_packer.h"

#include <math.h>

enum { DEEPEST_WEIGHED_LOOP = 4 };

/* Vector code waits longer for its results, which costs do not show. */
static const float loop_weight = 8, needed_gain = 1.3F, extracted_lane = 2.5F;

/* Where a scalar is to be had, for the uses that come after `last`. */
typedef struct Source {
    Value vector, last;
    uint32_t lane;
} Source;

static float weight_of(const Packer *p, Block block)
{
    const Loop *loop = loop_of(&p->analysis.forest, block);
    float weight = 1;
    for (uint32_t i = 0; loop && i < min_u32(loop->depth, DEEPEST_WEIGHED_LOOP); i++)
        weight *= loop_weight;
    return weight;
}

/* ---- Weighing ---- */

typedef struct Weighing {
    BlockPacker *packer;
    ValueArray scalars; /* those that the trial covers */
    Map sources;
} Weighing;

static void note_covered(Weighing *w, Value value)
{
    Packer *p = w->packer->p;
    if (value >= p->value_count || !block_of(p->fn, value) || fate_of(w->packer, value) != UNSEEN)
        return;
    w->packer->fates[value] = COVERED;
    array_push(p->arena, &w->scalars, value);
}

static void note_needed(Weighing *w, Value value)
{
    Packer *p = w->packer->p;
    ValueArray pending = {0};
    for (;; value = array_pop(&pending)) {
        if (fate_of(w->packer, value) == COVERED) {
            w->packer->fates[value] = NEEDED;
            for (uint32_t i = 0; i < operand_count(p->fn, value); i++) {
                if (is_near_use(p, operand(p->fn, value, i), value))
                    array_push(p->arena, &pending, operand(p->fn, value, i));
            }
        }
        if (!pending.count)
            return;
    }
}

/* Also takes in what only covered scalars use, such as the inner steps of an idiom. */
static void count_inner_uses(Weighing *w)
{
    Packer *p = w->packer->p;
    for (uint32_t i = 0; i < w->scalars.count; i++) {
        Value user = w->scalars.at[i];
        for (uint32_t j = 0; j < operand_count(p->fn, user); j++) {
            Value value = operand(p->fn, user, j);
            if (value >= p->value_count || !is_near_use(p, value, user))
                continue;
            if (++w->packer->inner_uses[value] == p->near_uses[value] && has_packed_form(p->fn, value, p->level))
                note_covered(w, value);
        }
    }
}

static void find_sources(Weighing *w, Trial trial)
{
    Packer *p = w->packer->p;
    for (const BuiltPack *built = p->built.at + trial.first_built; built < p->built.at + p->built.count; built++) {
        Value first = built->lanes[0].value;
        if (!built->last || built->element != type_of(p->fn, first) || built->element == TYPE_I1)
            continue;
        for (uint32_t i = 0; i < built->count; i++) {
            Source source = {built->vector, built->last, i};
            if (fate_of(w->packer, built->lanes[i].value) == COVERED)
                map_slot(p->arena, &w->sources, built->lanes[i].value)->pointer =
                    arena_copy(p->arena, &source, sizeof source);
        }
    }
}

/* A counting sort: each entry of `first_user` starts at the end of its value's users, and is moved back to the first.
 */
static void list_users(BlockPacker *packer)
{
    Packer *p = packer->p;
    uint32_t *bounds = packer->first_user = arena_zeroed(p->arena, uint32_t, p->value_count + 1);
    for (Value user = 1; user < p->value_count; user++) {
        for (uint32_t i = 0; p->order[user] && i < operand_count(p->fn, user); i++)
            bounds[operand(p->fn, user, i)]++;
    }
    for (Value value = 1; value <= p->value_count; value++)
        bounds[value] += bounds[value - 1];
    packer->users = arena_uninitialized(p->arena, Value, bounds[p->value_count]);
    for (Value user = 1; user < p->value_count; user++) {
        for (uint32_t i = 0; p->order[user] && i < operand_count(p->fn, user); i++)
            packer->users[--bounds[operand(p->fn, user, i)]] = user;
    }
}

static bool can_serve(const Packer *p, const Source *source, Value user)
{
    return block_of(p->fn, user) != block_of(p->fn, source->last) || op_of(p->fn, user) == OP_PHI ||
           p->order[user] > p->order[source->last];
}

/* Of giving a covered scalar to the users that are not covered; infinite if it had better stay. */
static float extraction_cost(Weighing *w, Value value)
{
    enum { MOST_USERS = 32 };
    BlockPacker *packer = w->packer;
    Packer *p = packer->p;
    if (packer->inner_uses[value] >= p->near_uses[value] && !bitset_has(p->has_far_uses, value))
        return 0;
    const Source *source = map_get(&w->sources, value).pointer;
    if (!source || op_of(p->fn, value) == OP_LOAD)
        return INFINITY;
    if (!packer->first_user)
        list_users(packer);
    uint32_t first = packer->first_user[value], end = packer->first_user[value + 1];
    float heaviest = 0;
    for (uint32_t i = first; i < end; i++) {
        Value user = packer->users[i];
        if (fate_of(packer, user) != UNSEEN)
            continue;
        if (end - first > MOST_USERS || !can_serve(p, source, user))
            return INFINITY;
        float weight = weight_of(p, block_of(p->fn, user));
        heaviest = weight > heaviest ? weight : heaviest;
    }
    return heaviest * (is_float(type_of(p->fn, value)) && !source->lane ? extracted_lane / 4 : extracted_lane);
}

static float weigh_vectors(Weighing *w, Trial trial)
{
    Packer *p = w->packer->p;
    float cost = 0;
    for (Value value = trial.first_value; value < p->fn->value_count; value++) {
        if (!block_of(p->fn, value))
            continue;
        cost += weight_of(p, block_of(p->fn, value)) * cost_at_level(p->fn, value, p->level);
        for (uint32_t i = 0; i < operand_count(p->fn, value); i++) {
            if (is_near_use(p, operand(p->fn, value, i), value))
                note_needed(w, operand(p->fn, value, i));
        }
    }
    return cost;
}

static void settle(Weighing *w, Trial trial, bool is_kept)
{
    BlockPacker *packer = w->packer;
    Packer *p = packer->p;
    for (uint32_t i = 0; i < w->scalars.count; i++) {
        Value scalar = w->scalars.at[i];
        bool goes = is_kept && packer->fates[scalar] == COVERED;
        packer->fates[scalar] = goes ? GONE : UNSEEN;
        for (uint32_t j = 0; j < operand_count(p->fn, scalar); j++) {
            Value value = operand(p->fn, scalar, j);
            if (value < p->value_count && is_near_use(p, value, scalar)) {
                packer->inner_uses[value] = 0;
                p->near_uses[value] -= goes && p->near_uses[value];
            }
        }
        if (goes && map_get(&w->sources, scalar).pointer)
            *map_slot(p->arena, &packer->sources, scalar) = map_get(&w->sources, scalar);
    }
    for (Value user = trial.first_value; is_kept && user < p->fn->value_count; user++) {
        for (uint32_t i = 0; block_of(p->fn, user) && i < operand_count(p->fn, user); i++) {
            if (operand(p->fn, user, i) < p->value_count)
                p->near_uses[operand(p->fn, user, i)]++;
        }
    }
}

bool trial_pays(BlockPacker *packer, Trial trial, Block block, Value root, Judgement judgement)
{
    Packer *p = packer->p;
    if (p->has_failed)
        return false;
    Weighing w = {.packer = packer};
    for (uint32_t i = trial.first_covered; i < p->covered.count; i++)
        note_covered(&w, p->covered.at[i]);
    count_inner_uses(&w);
    find_sources(&w, trial);
    float *extractions = arena_zeroed(p->arena, float, w.scalars.count);
    for (uint32_t i = 0; judgement == KEEP_IF_IT_PAYS && i < w.scalars.count; i++) {
        extractions[i] = w.scalars.at[i] == root ? 0 : extraction_cost(&w, w.scalars.at[i]);
        if (isinf(extractions[i]))
            note_needed(&w, w.scalars.at[i]);
    }
    float cost = weigh_vectors(&w, trial) + weight_of(p, block) * (p->penalty - trial.penalty), saved = 0;
    for (uint32_t i = 0; i < w.scalars.count; i++) {
        Value value = w.scalars.at[i];
        if (packer->fates[value] == COVERED) {
            saved += weight_of(p, block_of(p->fn, value)) * cost_at_level(p->fn, value, p->level);
            cost += extractions[i];
        }
    }
    bool does_pay = saved > needed_gain * cost;
    settle(&w, trial, does_pay && judgement == KEEP_IF_IT_PAYS);
    return does_pay;
}

/* ---- Replacing ---- */

static void serve_from_vectors(const BlockPacker *packer, Value user)
{
    Packer *p = packer->p;
    Function *fn = p->fn;
    for (uint32_t i = 0; i < operand_count(fn, user); i++) {
        Value value = operand(fn, user, i);
        const Source *source = fate_of(packer, value) == GONE ? map_get(&packer->sources, value).pointer : NULL;
        if (!source || (user < p->value_count ? !can_serve(p, source, user) : is_near_use(p, value, user)))
            continue;
        bool is_phi = op_of(fn, user) == OP_PHI;
        Builder b =
            builder_before(fn, is_phi ? terminator_of(fn, predecessors_of(fn, block_of(fn, user)).at[i]) : user);
        set_operand(fn, user, i, build_extract(&b, source->vector, source->lane));
    }
}

void remove_packed_scalars(const BlockPacker *packer)
{
    Function *fn = packer->p->fn;
    for (Value user = 1, end = fn->value_count; packer->sources.count && user < end; user++) {
        if (block_of(fn, user) && fate_of(packer, user) != GONE)
            serve_from_vectors(packer, user);
    }
    for (uint32_t i = 0; i < packer->replacements.count; i++) {
        Replacement replacement = packer->replacements.at[i];
        if (replacement.with)
            replace_value(fn, replacement.old, replacement.with);
        else
            remove_value(fn, replacement.old);
    }
}
