/* Splitting a bundle that found no register. In order of preference:
 *
 *   - the region where one register is free (region.c) takes it, and the rest is split again;
 *   - the hottest loop that uses it evicts what is used less there, and the region of that register takes it;
 *   - each run of uses within a block takes a register that is free for that long. A lone use is folded
 *     into its instruction, or gets a minimal bundle, which evicts anything. */
#include "backend/codegen/allocator/split.h"

enum { REGION_SPLIT_PRICE = 3, LOOP_SPLIT_PRICE = 1, LONGEST_RUN = 1024 };

static const float MINIMAL_WEIGHT = 0x1p100F;
static const float LEAST_STAKES = 0.002F, HIGH_STAKES = 0.05F;
/* To take a register for a loop is to load it, and to store and reload what it held. */
static const float LOOP_ENTRY_COST = 2.5F;

static void add_anchors(Splitter *splitter, const Segment *segment)
{
    const Allocator *allocator = splitter->allocator;
    for (const Use *use = allocator->uses + segment->first_use; use < allocator->uses + segment->end_use; use++) {
        bool defines = use->operand->flags & OPERAND_DEFINES;
        if (use->kind == USE_INTERNAL || (splitter->rematerializes && (defines || use->kind >= USE_COPIED)))
            continue;
        array_push(allocator->arena, &splitter->anchors,
                   (Anchor){{use->from, use->from + use->length}, use->operand->reg, use->kind, defines});
        splitter->definition_cost += defines ? use->frequency : 0;
    }
}

static void add_visits(Splitter *splitter, const Segment *segment)
{
    const Allocator *allocator = splitter->allocator;
    for (uint32_t block = block_at(allocator, segment->from); allocator->block_start[block] < segment->to; block++) {
        Position start = allocator->block_start[block], end = allocator->block_start[block + 1];
        if (!visit_of(splitter, block)) {
            Visit visit = {.block = block,
                           .frequency = block_frequency(allocator, block),
                           .span.from = max_u32(start, segment->from),
                           .is_live_in = segment->from <= start};
            splitter->visit_of[block] = splitter->visits.count;
            array_push(allocator->arena, &splitter->visits, visit);
        }
        array_last(&splitter->visits).span.to = min_u32(end, segment->to);
        array_last(&splitter->visits).is_live_out = segment->to >= end;
    }
}

static Splitter *describe_bundle(Allocator *allocator, Bundle *bundle)
{
    if (!allocator->splitter) {
        allocator->splitter = arena_new(allocator->arena, Splitter);
        allocator->splitter->allocator = allocator;
        allocator->splitter->visit_of = arena_zeroed(allocator->arena, uint32_t, allocator->block_count);
    }
    Splitter *splitter = allocator->splitter;
    splitter->bundle = bundle;
    splitter->planned = NO_REGISTER;
    splitter->edges = edges_of_file(allocator, bundle->file);
    splitter->rematerializes = allocator->values[bundle->segments.at[0].value].recipe;
    splitter->definition_cost = 0;
    splitter->anchors.count = splitter->visits.count = 0;
    for (uint32_t i = 0; i < bundle->segments.count; i++) {
        add_anchors(splitter, &bundle->segments.at[i]);
        add_visits(splitter, &bundle->segments.at[i]);
    }
    uint32_t anchor = 0;
    for (Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count; visit++) {
        visit->first_anchor = anchor;
        while (anchor < splitter->anchors.count && splitter->anchors.at[anchor].span.from < visit->span.to)
            anchor++;
        visit->end_anchor = anchor;
    }
    return splitter;
}

static uint32_t first_use_from(const Use *uses, uint32_t low, uint32_t high, Position position)
{
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (uses[middle].from < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_clipped(Allocator *allocator, Bundle *piece, const Bundle *whole, Span window)
{
    const Segment *end = whole->segments.at + whole->segments.count;
    const Segment *segment =
        whole->segments.at + first_ending_after(whole->segments.at, whole->segments.count, window.from);

    for (; segment < end && segment->from < window.to; segment++) {
        Segment part = *segment;
        /* A live value changes places only in a gap. */
        if (part.from < window.from)
            part.from = gap_of(window.from + 1);
        part.to = min_u32(part.to, window.to);
        if (part.from >= part.to)
            continue;
        part.first_use = first_use_from(allocator->uses, part.first_use, part.end_use, part.from);
        part.end_use = first_use_from(allocator->uses, part.first_use, part.end_use, part.to);
        array_push(allocator->arena, &piece->segments, part);
    }
}

static Bundle *new_piece(Allocator *allocator, const Bundle *whole, uint32_t budget)
{
    Bundle *piece = arena_new(allocator->arena, Bundle);
    *piece = (Bundle){.reg = NO_REGISTER,
                      .file = whole->file,
                      .width = whole->width,
                      .stays_low = whole->stays_low,
                      .budget = (uint8_t)budget};
    array_push(allocator->arena, &allocator->pieces, piece);
    return piece;
}

typedef struct Cut {
    Bundle *inside, *outside; /* the windows */
} Cut;

static Cut cut_along_windows(Splitter *splitter, uint32_t price)
{
    Allocator *allocator = splitter->allocator;
    const Bundle *whole = splitter->bundle;
    Bundle *inside = new_piece(allocator, whole, whole->budget - price),
           *outside = new_piece(allocator, whole, whole->budget - price);
    Position from = 0;

    for (const Span *window = splitter->windows.at; window < splitter->windows.at + splitter->windows.count; window++) {
        add_clipped(allocator, outside, whole, (Span){from, window->from});
        add_clipped(allocator, inside, whole, *window);
        from = window->to;
    }
    add_clipped(allocator, outside, whole, (Span){from, allocator->block_start[allocator->block_count]});
    weigh_bundle(allocator, inside);
    if (outside->segments.count)
        weigh_bundle(allocator, outside);
    return (Cut){inside, outside};
}

/* Returns what lies within the windows, and defers the rest if anything uses it. */
static Bundle *take_windows(Splitter *splitter, uint32_t price)
{
    Cut cut = cut_along_windows(splitter, price);
    if (cut.outside->cost > 0)
        defer_bundle(splitter->allocator, cut.outside);
    return cut.inside;
}

static float cost_in_memory(const Splitter *splitter, const Visit *visit)
{
    uint32_t end = visit->is_live_in ? visit->end_anchor : visit->first_anchor;
    return visit->frequency * worth_of_anchors(splitter, visit->first_anchor, end, NO_REGISTER);
}

/* Marks, as `enters_in_register`, the visits connected to `seed` through blocks at least this frequent.
 * Returns the loads saved if they all had the value in a register, less those at their entries. */
static float flood_hot_blocks(Splitter *splitter, Visit *seed, float threshold)
{
    const Allocator *allocator = splitter->allocator;
    float gain = 0;

    splitter->planned = NO_REGISTER;
    for (uint32_t i = 0; i < splitter->visits.count; i++)
        splitter->visits.at[i].enters_in_register = false;
    seed->enters_in_register = true;
    array_push(allocator->arena, &splitter->stack, seed->block);
    while (splitter->stack.count) {
        const Visit *visit = visit_of(splitter, array_pop(&splitter->stack));
        const MachineBlock *block = &allocator->fn->blocks.at[visit->block];
        gain += cost_in_memory(splitter, visit);

        for (uint32_t backward = 0; backward < 2; backward++) {
            const MachineEdgeArray *edges =
                backward ? &block->predecessors[splitter->edges] : &block->successors[splitter->edges];
            for (uint32_t i = 0; (backward ? visit->is_live_in : visit->is_live_out) && i < edges->count; i++) {
                Visit *other = visit_of(splitter, edges->at[i].block);
                if (!other || other->frequency < threshold || !(backward ? other->is_live_out : other->is_live_in)) {
                    float entries = block_frequency(allocator, edges->at[i].block) * edges->at[i].probability;
                    gain -= backward ? LOOP_ENTRY_COST * entries : 0;
                } else if (!other->enters_in_register) {
                    other->enters_in_register = true;
                    array_push(allocator->arena, &splitter->stack, other->block);
                }
            }
        }
    }
    return gain;
}

/* Lists the windows of the tightest set of hot blocks that saves more than `least_gain`, if there is one. */
static bool find_hot_loop(Splitter *splitter, float least_gain)
{
    Visit *const first = splitter->visits.at, *const end = first + splitter->visits.count, *seed = NULL;

    for (Visit *visit = first; visit < end; visit++) {
        if (visit->first_anchor < visit->end_anchor && (!seed || visit->frequency > seed->frequency))
            seed = visit;
    }
    for (uint32_t ratio = 3; seed && seed->frequency > 2 && ratio <= 192; ratio *= 8) {
        if (flood_hot_blocks(splitter, seed, seed->frequency / (float)ratio) <= least_gain + seed->frequency / 2)
            continue;
        uint32_t inside = 0, total = 0;
        splitter->windows.count = 0;
        for (const Visit *visit = first; visit < end; visit++) {
            total += visit->span.to - visit->span.from;
            if (visit->enters_in_register) {
                inside += visit->span.to - visit->span.from;
                add_window(splitter, visit->span.from, visit->span.to);
            }
        }
        return inside <= total - total / 4;
    }
    return false;
}

/* The end of the anchors from `first` on that one free register can serve; `first` if none is free. */
static uint32_t longest_free_run(const Splitter *splitter, const Visit *visit, uint32_t first)
{
    const Allocator *allocator = splitter->allocator;
    const RegisterFile *file = &allocator->registers->files[splitter->bundle->file];
    const Anchor *anchors = splitter->anchors.at;
    Span span = {anchors[first].span.from, anchors[visit->end_anchor - 1].span.to};
    span.to = min_u32(span.to, span.from + LONGEST_RUN);
    Position reach = span.from;
    uint32_t end = first;

    for (uint32_t i = 0; i < file->order_count && reach < span.to; i++) {
        if (is_candidate(allocator, splitter->bundle, file->order[i]) && !needs_saving(allocator, file->order[i]))
            reach = max_u32(reach, first_conflict(allocator, file->order[i], splitter->bundle->width, span));
    }
    while (end < visit->end_anchor && anchors[end].span.to <= reach)
        end++;
    return end;
}

static bool try_to_fold(Splitter *splitter, const Anchor *anchor)
{
    BitSet has_folded = splitter->allocator->has_folded;
    if (anchor->kind != USE_FOLDABLE || splitter->rematerializes || bitset_has(has_folded, anchor->span.from / 2))
        return false;
    bitset_add(has_folded, anchor->span.from / 2);
    return true;
}

static void split_within_block(Splitter *splitter, const Visit *visit, bool may_group)
{
    Allocator *allocator = splitter->allocator;
    const Anchor *anchors = splitter->anchors.at;

    for (uint32_t first = visit->first_anchor, end; first < visit->end_anchor; first = end) {
        end = first + 1;
        if (!can_open_window(&anchors[first]))
            continue;
        while (end < visit->end_anchor && anchors[end].span.from < anchors[first].span.to)
            end++;
        uint32_t run = may_group && end < visit->end_anchor ? longest_free_run(splitter, visit, first) : first;
        bool is_minimal = run <= end;
        if (is_minimal && anchors[first].kind >= USE_COPIED) {
            end = first + 1;
            continue;
        }
        if (is_minimal && end == first + 1 && try_to_fold(splitter, &anchors[first]))
            continue;

        end = max_u32(end, run);
        Bundle *piece = new_piece(allocator, splitter->bundle, 0);
        add_clipped(allocator, piece, splitter->bundle, (Span){anchors[first].span.from, anchors[end - 1].span.to});
        weigh_bundle(allocator, piece);
        piece->is_minimal = is_minimal;
        piece->local_splits = splitter->bundle->local_splits + 1;
        piece->evictions = MAX_EVICTIONS;
        if (is_minimal)
            piece->weight = MINIMAL_WEIGHT * (float)piece->width;
        array_push(allocator->arena, &allocator->pending, piece);
    }
}

/* Clears a register for the windows, and then holds on to it as far around them as pays. */
static bool take_register_for_loop(Splitter *splitter)
{
    Allocator *allocator = splitter->allocator;
    const Bundle *loop = cut_along_windows(splitter, 0).inside;
    Register reg = make_room(allocator, loop);
    /* Away from the loop, what has been evicted should get its register back. */
    Span reach = {splitter->windows.at[0].from, array_last(&splitter->windows).to};
    if (reg == NO_REGISTER || !list_region_windows(splitter, reg, allocator->pending.count ? reach : EVERYWHERE))
        return false;
    Bundle *region = take_windows(splitter, LOOP_SPLIT_PRICE);
    region->weight = region->weight > loop->weight ? region->weight : loop->weight;
    assign_bundle(allocator, region, reg);
    return true;
}

static bool split_across_blocks(Splitter *splitter)
{
    Allocator *allocator = splitter->allocator;
    float gain = 0, spill_cost = splitter->definition_cost;

    for (const Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count; visit++)
        spill_cost += cost_in_memory(splitter, visit);
    /* Planning costs the same for every block, whatever there is to gain. */
    float stakes = spill_cost / (float)splitter->visits.count;
    if (stakes < LEAST_STAKES)
        return false;
    Register reg = choose_region(splitter, stakes < HIGH_STAKES ? 1 : MAX_CANDIDATES, &gain);
    bool has_loop = gain < spill_cost * 0.75F && find_hot_loop(splitter, gain);
    if (has_loop && take_register_for_loop(splitter))
        return true;
    if (reg != NO_REGISTER && list_region_windows(splitter, reg, EVERYWHERE)) {
        assign_bundle(allocator, take_windows(splitter, REGION_SPLIT_PRICE), reg);
        return true;
    }
    /* Other loops may still get a register. */
    if (!has_loop || !find_hot_loop(splitter, gain))
        return false;
    defer_bundle(allocator, take_windows(splitter, REGION_SPLIT_PRICE));
    return true;
}

void split_bundle(Allocator *allocator, Bundle *bundle)
{
    Splitter *splitter = describe_bundle(allocator, bundle);

    bundle->is_split = true;
    if (!bundle->is_hopeless && bundle->budget >= REGION_SPLIT_PRICE && splitter->visits.count > 1 &&
        split_across_blocks(splitter))
        return;
    for (uint32_t i = 0; i < splitter->visits.count; i++)
        split_within_block(splitter, &splitter->visits.at[i], bundle->local_splits < MAX_LOCAL_SPLITS);
}

bool split_at_frame(Allocator *allocator, Bundle *bundle)
{
    const MachineBlock *blocks = allocator->fn->blocks.at;
    bool has_side[2] = {false, false};
    for (const Segment *segment = bundle->segments.at; segment < bundle->segments.at + bundle->segments.count;
         segment++) {
        for (uint32_t block = block_at(allocator, segment->from); allocator->block_start[block] < segment->to; block++)
            has_side[blocks[block].is_frameless] = true;
    }
    if (!has_side[false] || !has_side[true] || bundle->has_parts)
        return false;

    Splitter *splitter = describe_bundle(allocator, bundle);
    splitter->windows.count = 0;
    for (const Visit *visit = splitter->visits.at; visit < splitter->visits.at + splitter->visits.count; visit++) {
        if (blocks[visit->block].is_frameless)
            add_window(splitter, visit->span.from, visit->span.to);
    }
    bundle->is_split = true;
    Cut cut = cut_along_windows(splitter, 0);
    array_push(allocator->arena, &allocator->pending, cut.outside);
    array_push(allocator->arena, &allocator->pending, cut.inside);
    return true;
}
