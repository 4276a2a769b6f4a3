/* Region splitting: keep a bundle in one register wherever that register is free and it pays.
 *
 * A backward pass finds, for each block, the chance that the value is used before the register is needed
 * for something else. A forward pass then assumes that the value is in the register everywhere, and gives
 * that up at each block where reloading on the incoming edges that lack it would cost more than the reloads
 * it is expected to save. So a value that crosses a cold call is reloaded right after it, and one that a
 * loop uses is reloaded before the loop. Any outcome is correct, so both passes stop after a few rounds. */
#include "codegen/allocator/split.h"

enum { CANDIDATES = 3, MAX_ROUNDS = 6 };

/* Where another piece of the web holds the value, crossing over is likely a move and not a load. */
static const float MOVE_COST = 0.25F;

static const MachineEdgeArray *successors_of(const Splitter *splitter, const Visit *visit)
{
    return &splitter->allocator->fn->blocks.at[visit->block].successors[splitter->edges];
}

static bool has_conflict(const Visit *visit)
{
    return visit->first_conflict < visit->span.to;
}

static void find_conflicts(Splitter *splitter, Visit *visit, Register reg)
{
    const Allocator *allocator = splitter->allocator;
    const Anchor *anchors = splitter->anchors.at;
    uint32_t width = splitter->bundle->width, head = visit->first_anchor, tail = visit->first_anchor;
    Position clear_from = visit->span.from;

    visit->first_conflict = first_conflict(allocator, reg, width, visit->span);
    if (has_conflict(visit)) {
        clear_from = after_last_conflict(allocator, reg, width, visit->span);
        while (head < visit->end_anchor && anchors[head].span.to <= visit->first_conflict)
            head++;
    } else {
        head = visit->end_anchor;
    }
    while (tail < visit->end_anchor && (anchors[tail].span.from < clear_from || !can_open_window(&anchors[tail])))
        tail++;
    visit->end_of_head = head;
    visit->start_of_tail = tail;
    visit->enters_in_register = visit->is_live_in && visit->first_conflict >= visit->span.from + 2;
    visit->demand = visit->enters_in_register && head > visit->first_anchor ? 1 : 0;
}

static void update_exit(Visit *visit)
{
    visit->leaves_in_register = visit->is_live_out && (visit->start_of_tail < visit->end_anchor ||
                                                       (visit->enters_in_register && !has_conflict(visit)));
}

static void propagate_demand(Splitter *splitter)
{
    bool has_spread = true;
    for (uint32_t round = 0; has_spread && round < MAX_ROUNDS; round++) {
        has_spread = round == 0;
        for (Visit *visit = splitter->visits.at + splitter->visits.count; visit-- > splitter->visits.at;) {
            if (!visit->enters_in_register || !visit->is_live_out || has_conflict(visit) ||
                visit->first_anchor < visit->end_anchor)
                continue;
            const MachineEdgeArray *successors = successors_of(splitter, visit);
            float demand = 0;
            for (uint32_t i = 0; i < successors->count; i++) {
                const Visit *next = visit_of(splitter, successors->at[i].block);
                demand += next ? next->demand * successors->at[i].probability : 0;
            }
            has_spread |= demand > 0 && visit->demand == 0;
            visit->demand = demand;
        }
    }
}

/* How often the block is entered in all, and what it costs to have the value in the register by then. */
static float entry_cost(const Splitter *splitter, const Visit *visit, float *entries)
{
    const MachineEdgeArray *predecessors =
        &splitter->allocator->fn->blocks.at[visit->block].predecessors[splitter->edges];
    float cost = 0;

    *entries = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const Visit *previous = visit_of(splitter, predecessors->at[i].block);
        float frequency =
            block_frequency(splitter->allocator, predecessors->at[i].block) * predecessors->at[i].probability;
        *entries += frequency;
        if (!previous || !previous->is_live_out)
            cost += frequency * MOVE_COST;
        else if (!previous->leaves_in_register)
            cost += frequency + 0x1p-20F;
    }
    return cost;
}

static void settle_entries(Splitter *splitter)
{
    bool has_changed = true;
    for (uint32_t round = 0; has_changed && round < MAX_ROUNDS; round++) {
        has_changed = false;
        for (Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count; visit++) {
            if (!visit->enters_in_register)
                continue;
            float entries, cost = entry_cost(splitter, visit, &entries);
            if (cost > 0 && cost >= entries * visit->demand) {
                visit->enters_in_register = false;
                update_exit(visit);
                has_changed = true;
            }
        }
    }
}

static float loads_within(const Splitter *splitter, const Visit *visit)
{
    uint32_t first = visit->enters_in_register ? visit->end_of_head : visit->first_anchor;
    uint32_t count = first < visit->end_anchor && !splitter->anchors.at[first].defines;
    if (has_conflict(visit) && first < visit->start_of_tail && visit->start_of_tail < visit->end_anchor)
        count += !splitter->anchors.at[visit->start_of_tail].defines;
    return (float)count * visit->frequency;
}

static float stores_from(const Splitter *splitter, const Visit *visit)
{
    bool holds_value = visit->enters_in_register || visit->first_anchor < visit->end_anchor;
    float cost = has_conflict(visit) && holds_value ? visit->frequency : 0;
    const MachineEdgeArray *successors = successors_of(splitter, visit);

    for (uint32_t i = 0; visit->leaves_in_register && i < successors->count; i++) {
        const Visit *next = visit_of(splitter, successors->at[i].block);
        if (next && next->is_live_in && !next->enters_in_register)
            cost += visit->frequency * successors->at[i].probability;
    }
    return cost;
}

/* Plans the region of `reg` in the visits. Returns its cost, or a negative number if it spans no edge. */
static float plan_region(Splitter *splitter, Register reg)
{
    Visit *const first = splitter->visits.at, *const end = first + splitter->visits.count;
    float loads = 0, stores = 0, entries;
    bool spans_blocks = false;

    for (Visit *visit = first; visit < end; visit++) {
        find_conflicts(splitter, visit, reg);
        update_exit(visit);
    }
    propagate_demand(splitter);
    settle_entries(splitter);
    for (const Visit *visit = first; visit < end; visit++) {
        loads +=
            loads_within(splitter, visit) + (visit->enters_in_register ? entry_cost(splitter, visit, &entries) : 0);
        stores += stores_from(splitter, visit);
        spans_blocks |= visit->enters_in_register && visit->demand > 0;
    }
    /* If the slot is going to be valid everywhere, the register is better left to others where no use follows. */
    if (splitter->definition_cost <= stores) {
        stores = splitter->definition_cost;
        for (Visit *visit = first; visit < end; visit++) {
            visit->enters_in_register &= visit->demand > 0;
            update_exit(visit);
        }
    }
    return spans_blocks ? loads + stores : -1;
}

/* A first guess at a register's cost: how often the bundle meets something else in it. */
static float contention(const Splitter *splitter, Register reg, float limit)
{
    float sum = 0;
    for (const Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count && sum < limit;
         visit++) {
        if (first_conflict(splitter->allocator, reg, splitter->bundle->width, visit->span) < visit->span.to)
            sum += visit->frequency * (visit->first_anchor < visit->end_anchor ? 1 : 0.25F);
    }
    return sum;
}

Register choose_region(Splitter *splitter, float *cost)
{
    const Allocator *allocator = splitter->allocator;
    const RegisterFile *file = &allocator->registers->files[splitter->bundle->file];
    Register shortlist[CANDIDATES + 1], best = NO_REGISTER;
    float guesses[CANDIDATES + 1];
    uint32_t count = 0;

    for (uint32_t i = 0; i < file->order_count; i++) {
        if (!is_candidate(allocator, splitter->bundle, file->order[i]))
            continue;
        float guess = contention(splitter, file->order[i], count == CANDIDATES ? guesses[count - 1] : __builtin_inff());
        guess += needs_saving(allocator, file->order[i]) ? 1 : 0;
        uint32_t at = count;
        for (; at && guesses[at - 1] > guess; at--) {
            shortlist[at] = shortlist[at - 1];
            guesses[at] = guesses[at - 1];
        }
        shortlist[at] = file->order[i];
        guesses[at] = guess;
        count = min_u32(count + 1, CANDIDATES);
    }
    for (uint32_t i = 0; i < count; i++) {
        /* Equal guesses mostly mean equal conflicts: the same calls. */
        if (i && guesses[i] == guesses[i - 1])
            continue;
        float planned = plan_region(splitter, shortlist[i]);
        if (planned < 0)
            continue;
        planned += needs_saving(allocator, shortlist[i]) ? 2 : 0;
        if (best == NO_REGISTER || planned < *cost) {
            best = shortlist[i];
            *cost = planned;
        }
    }
    return best;
}

void list_region_windows(Splitter *splitter, Register reg)
{
    const Anchor *anchors = splitter->anchors.at;

    plan_region(splitter, reg);
    splitter->windows.count = 0;
    for (const Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count; visit++) {
        if (visit->enters_in_register) {
            Position to = visit->span.to;
            if (has_conflict(visit)) {
                to = visit->span.from + 2;
                if (visit->end_of_head > visit->first_anchor)
                    to = max_u32(to, anchors[visit->end_of_head - 1].span.to);
            }
            add_window(splitter, visit->span.from, to);
        }
        if (visit->leaves_in_register && visit->start_of_tail < visit->end_anchor)
            add_window(splitter, anchors[visit->start_of_tail].span.from, visit->span.to);
    }
}
