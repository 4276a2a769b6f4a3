/* Region splitting: keep a bundle in one register wherever that register is free and it pays.
 *
 * A backward pass finds each block's demand: the loads that are saved, on average, if the value enters it in the
 * register. A forward pass then assumes that the value is in the register everywhere, and gives that up at each block
 * where reloading on the incoming edges that lack it would cost more. So a value that crosses a cold call is reloaded
 * right after it, and one that a loop uses is reloaded before the loop. Any outcome is correct, so both passes stop
 * after a few rounds. */
#include "backend/codegen/allocator/split.h"

enum { MAX_ROUNDS = 6 };
/* A guess walks all of a bundle's blocks, so a long bundle tries fewer registers. */
enum { MOST_GUESSED_VISITS = 1 << 16, FEWEST_GUESSES = 4 };

/* Where another piece of the web holds the value, crossing over is likely a move and not a load. */
static const float MOVE_COST = 0.25F;
/* A reload on a critical edge brings a jump with it, and each one takes space: a share of one that always runs. */
static const float JUMP_COST = 0.5F, SIZE_COST = 0.002F;
static const float SAVE_COST = 2;

static const MachineEdgeArray *successors_of(const Splitter *splitter, const Visit *visit)
{
    return &splitter->allocator->fn->blocks.at[visit->block].successors[splitter->edges];
}

static bool has_conflict(const Visit *visit)
{
    return visit->first_conflict < visit->span.to;
}

static void find_conflicts(Splitter *splitter, Visit *visit, Register reg, Span reach)
{
    const Allocator *allocator = splitter->allocator;
    const Anchor *anchors = splitter->anchors.at;
    uint32_t width = splitter->bundle->width, head = visit->first_anchor, tail = visit->first_anchor;
    Position clear_from = visit->span.from;
    bool is_in_reach = visit->span.from >= reach.from && visit->span.from < reach.to;

    visit->first_conflict = is_in_reach ? first_conflict(allocator, reg, width, visit->span) : visit->span.from;
    if (has_conflict(visit)) {
        clear_from = is_in_reach ? after_last_conflict(allocator, reg, width, visit->span) : visit->span.to;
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
    visit->head_worth = visit->enters_in_register ? worth_of_anchors(splitter, visit->first_anchor, head, reg) : 0;
    visit->tail_worth = worth_of_anchors(splitter, tail, visit->end_anchor, reg);
    visit->demand = visit->head_worth;
    visit->onward_demand = 0;
}

static bool passes_through(const Visit *visit)
{
    return visit->enters_in_register && !has_conflict(visit);
}

static void update_exit(Visit *visit)
{
    bool is_worth_a_load = visit->start_of_tail < visit->end_anchor && visit->tail_worth + visit->onward_demand >= 1;
    visit->leaves_in_register = visit->is_live_out && (passes_through(visit) || is_worth_a_load);
}

static void propagate_demand(Splitter *splitter)
{
    bool has_spread = true;
    for (uint32_t round = 0; has_spread && round < MAX_ROUNDS; round++) {
        has_spread = round == 0;
        for (Visit *visit = splitter->visits.at + splitter->visits.count; visit-- > splitter->visits.at;) {
            if (!visit->is_live_out)
                continue;
            const MachineEdgeArray *successors = successors_of(splitter, visit);
            float onward = 0;
            for (uint32_t i = 0; i < successors->count; i++) {
                const Visit *next = visit_of(splitter, successors->at[i].block);
                onward += next ? next->demand * successors->at[i].probability : 0;
            }
            visit->onward_demand = onward;
            if (!passes_through(visit))
                continue;
            has_spread |= onward > 0 && visit->demand == 0;
            visit->demand = visit->head_worth + (1 - visit->head_worth) * onward;
        }
    }
}

/* How often the block is entered in all, and what it costs to have the value in the register by then. */
static float entry_cost(const Splitter *splitter, const Visit *visit, float *entries)
{
    const MachineBlock *blocks = splitter->allocator->fn->blocks.at;
    const MachineEdgeArray *predecessors = &blocks[visit->block].predecessors[splitter->edges];
    float cost = 0, reloads = 0;

    *entries = 0;
    for (const MachineEdge *edge = predecessors->at; edge < predecessors->at + predecessors->count; edge++) {
        const Visit *previous = visit_of(splitter, edge->block);
        float frequency = blocks[edge->block].frequency * edge->probability;
        *entries += frequency;
        if (previous && previous->leaves_in_register)
            continue;
        bool needs_jump = predecessors->count > 1 && edge->probability < 1;
        cost += frequency * ((previous && previous->is_live_out ? 1 : MOVE_COST) + (needs_jump ? JUMP_COST : 0));
        reloads++;
    }
    return cost + reloads * (SIZE_COST * *entries + 0x1p-20F);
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

/* Plans the region of `reg` in the visits. Returns what it saves over memory; 0 if it spans no edge. */
static float plan_region(Splitter *splitter, Register reg, Span reach)
{
    Visit *const first = splitter->visits.at, *const end = first + splitter->visits.count;
    float gain = 0, stores = 0, entries;
    bool spans_blocks = false;

    for (Visit *visit = first; visit < end; visit++)
        find_conflicts(splitter, visit, reg, reach);
    propagate_demand(splitter);
    for (Visit *visit = first; visit < end; visit++)
        update_exit(visit);
    settle_entries(splitter);
    for (const Visit *visit = first; visit < end; visit++) {
        if (visit->enters_in_register)
            gain += visit->frequency * visit->head_worth - entry_cost(splitter, visit, &entries);
        if (visit->leaves_in_register && !passes_through(visit))
            gain -= visit->frequency * (1 - visit->tail_worth);
        stores += stores_from(splitter, visit);
        spans_blocks |= visit->enters_in_register && visit->demand > 0;
    }
    if (stores < splitter->definition_cost)
        return spans_blocks ? gain + splitter->definition_cost - stores : 0;
    /* The slot is going to be valid everywhere, so the register is better left to others where no use follows. */
    for (Visit *visit = first; visit < end; visit++) {
        visit->enters_in_register &= visit->demand > 0;
        update_exit(visit);
    }
    return spans_blocks ? gain : 0;
}

/* A first guess at a register's cost: how often the bundle meets something else in it. */
static float contention(const Splitter *splitter, Register reg, float limit)
{
    float sum = 0;
    for (const Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count && sum <= limit;
         visit++) {
        if (first_conflict(splitter->allocator, reg, splitter->bundle->width, visit->span) < visit->span.to)
            sum += visit->frequency * (visit->first_anchor < visit->end_anchor ? 1 : 0.25F);
    }
    return sum;
}

Register choose_region(Splitter *splitter, uint32_t candidates, float *gain)
{
    const Allocator *allocator = splitter->allocator;
    const RegisterFile *file = &allocator->registers->files[splitter->bundle->file];
    Register shortlist[MAX_CANDIDATES + 1], best = NO_REGISTER;
    float guesses[MAX_CANDIDATES + 1];
    uint32_t count = 0;

    /* The last registers tend to be the least contended, so asking them first ends the other searches early. */
    uint32_t tries = max_u32(MOST_GUESSED_VISITS / splitter->visits.count, FEWEST_GUESSES);
    for (uint32_t i = file->order_count; tries && i--;) {
        if (!is_candidate(allocator, splitter->bundle, file->order[i]))
            continue;
        tries--;
        float guess = contention(splitter, file->order[i], count == candidates ? guesses[count - 1] : __builtin_inff());
        guess += needs_saving(allocator, file->order[i]) ? 1 : 0;
        uint32_t at = count;
        for (; at && guesses[at - 1] >= guess; at--) {
            shortlist[at] = shortlist[at - 1];
            guesses[at] = guesses[at - 1];
        }
        shortlist[at] = file->order[i];
        guesses[at] = guess;
        count = min_u32(count + 1, candidates);
    }
    for (uint32_t i = 0; i < count; i++) {
        /* Equal guesses mostly mean equal conflicts: the same calls. */
        if (i && guesses[i] == guesses[i - 1])
            continue;
        float planned =
            plan_region(splitter, shortlist[i], EVERYWHERE) - (needs_saving(allocator, shortlist[i]) ? SAVE_COST : 0);
        if (planned > *gain) {
            best = shortlist[i];
            *gain = planned;
        }
        splitter->planned = best == shortlist[i] ? best : NO_REGISTER;
    }
    return best;
}

bool list_region_windows(Splitter *splitter, Register reg, Span reach)
{
    const Anchor *anchors = splitter->anchors.at;

    if (reg != splitter->planned && plan_region(splitter, reg, reach) <= 0)
        return false;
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
    return true;
}
