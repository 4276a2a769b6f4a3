/* The allocator's main loop: take a bundle; give it a free register, or evict lighter bundles, or put it
 * off until all others are placed and then split it. See allocator.h. */
#include "backend/codegen/allocator/allocator.h"
#include "backend/codegen/order.h"

enum { MAX_HINTS = 6, LONG_WEB = 2048, OVERBOOKING = 4 };

typedef struct Hints {
    Register registers[MAX_HINTS];
    float benefits[MAX_HINTS];
    uint32_t count;
} Hints;

static void list_claims(Allocator *allocator, const Bundle *bundle)
{
    allocator->claims.count = 0;
    for (const Segment *segment = bundle->segments.at; segment < bundle->segments.at + bundle->segments.count;
         segment++) {
        uint32_t first = 0, width = bundle->width;
        if (bundle->has_parts) {
            first = allocator->values[segment->value].offset;
            width = allocator->fn->values.at[segment->value].width;
        }
        for (Span span = {segment->from, segment->to}; span.from < span.to; span.from = next_word(span.from)) {
            Claim claim = {word_positions(span), span.from / 64 * allocator->registers->register_count + first};
            for (uint32_t i = 0; i < width; i++, claim.cell++) {
                if (allocator->claims.count && array_last(&allocator->claims).cell == claim.cell)
                    array_last(&allocator->claims).positions |= claim.positions;
                else
                    array_push(allocator->arena, &allocator->claims, claim);
            }
        }
    }
}

static bool is_free(const Allocator *allocator, uint32_t reg)
{
    for (const Claim *claim = allocator->claims.at; claim < allocator->claims.at + allocator->claims.count; claim++) {
        if (allocator->occupancy[claim->cell + reg].busy & claim->positions)
            return false;
    }
    return true;
}

Position first_conflict(const Allocator *allocator, uint32_t reg, uint32_t width, Span span)
{
    for (; span.from < span.to; span.from = next_word(span.from)) {
        uint64_t busy = 0;
        for (uint32_t i = 0; i < width; i++)
            busy |= occupancy_at(allocator, span.from, reg + i)->busy;
        if (busy &= word_positions(span))
            return (span.from & ~63U) + trailing_zeros(busy);
    }
    return span.to;
}

Position after_last_conflict(const Allocator *allocator, uint32_t reg, uint32_t width, Span span)
{
    while (span.from < span.to) {
        Span last = {max_u32(span.from, (span.to - 1) & ~63U), span.to};
        uint64_t busy = 0;
        for (uint32_t i = 0; i < width; i++)
            busy |= occupancy_at(allocator, last.from, reg + i)->busy;
        if (busy &= word_positions(last))
            return (last.from & ~63U) + log2_floor(busy) + 1;
        span.to = last.from;
    }
    return span.from;
}

static bool takes_any_register(const Bundle *bundle)
{
    return bundle->width == 1 && !bundle->stays_low;
}

bool is_candidate(const Allocator *allocator, const Bundle *bundle, uint32_t reg)
{
    if (bundle->stays_low && reg >= allocator->registers->files[bundle->file].first_high)
        return false;
    if (reg + bundle->width > allocator->registers->register_count ||
        reg & (tuple_alignment(&allocator->registers->files[bundle->file], bundle->width) - 1))
        return false;
    for (uint32_t i = 0; i < bundle->width; i++) {
        if (!register_set_has(&allocator->allocatable[bundle->file], reg + i))
            return false;
    }
    return true;
}

bool needs_saving(const Allocator *allocator, uint32_t reg)
{
    return register_set_has(&allocator->registers->callee_saved, reg) &&
           !register_set_has(&allocator->fn->used_registers, reg);
}

static void occupy(Allocator *allocator, Bundle *bundle, Register reg)
{
    array_reserve(allocator->arena, &allocator->occupants, allocator->claims.count);
    for (const Claim *claim = allocator->claims.at; claim < allocator->claims.at + allocator->claims.count; claim++) {
        Occupancy *cell = &allocator->occupancy[claim->cell + reg];
        allocator->occupants.at[allocator->occupants.count] =
            (Occupant){claim->positions, bundle, cell->first_occupant};
        cell->first_occupant = allocator->occupants.count++;
        cell->busy |= claim->positions;
    }
    bundle->reg = reg;
    for (uint32_t i = 0; i < bundle->width; i++)
        register_set_add(&allocator->fn->used_registers, reg + i);
    for (uint32_t i = 0; i < bundle->segments.count; i++) {
        LiveValue *value = &allocator->values[bundle->segments.at[i].value];
        value->recent = (Register)(reg + value->offset);
    }
}

void assign_bundle(Allocator *allocator, Bundle *bundle, Register reg)
{
    list_claims(allocator, bundle);
    occupy(allocator, bundle, reg);
}

static void vacate(Allocator *allocator, Bundle *bundle)
{
    list_claims(allocator, bundle);
    for (const Claim *claim = allocator->claims.at; claim < allocator->claims.at + allocator->claims.count; claim++) {
        Occupancy *cell = &allocator->occupancy[claim->cell + bundle->reg];
        uint32_t *link = &cell->first_occupant;
        while (allocator->occupants.at[*link].bundle != bundle)
            link = &allocator->occupants.at[*link].next;
        cell->busy &= ~allocator->occupants.at[*link].positions;
        *link = allocator->occupants.at[*link].next;
    }
    bundle->reg = NO_REGISTER;
}

static void add_hint(Hints *hints, int32_t reg, float benefit)
{
    uint32_t at = 0;
    while (at < hints->count && hints->registers[at] != reg)
        at++;
    if (reg < 0 || at == MAX_HINTS)
        return;
    benefit += at < hints->count ? hints->benefits[at] : 0;
    hints->count = max_u32(hints->count, at + 1);
    for (; at && hints->benefits[at - 1] < benefit; at--) {
        hints->registers[at] = hints->registers[at - 1];
        hints->benefits[at] = hints->benefits[at - 1];
    }
    hints->registers[at] = (Register)reg;
    hints->benefits[at] = benefit;
}

/* The registers that would save a move, best first. */
static void list_hints(const Allocator *allocator, const Bundle *bundle, Hints *hints)
{
    for (const Segment *segment = bundle->segments.at; segment < bundle->segments.at + bundle->segments.count;
         segment++) {
        const LiveValue *value = &allocator->values[segment->value];
        for (const Use *use = allocator->uses + segment->first_use; use < allocator->uses + segment->end_use; use++) {
            if (use->operand->flags & (OPERAND_FIXED | OPERAND_HINTED))
                add_hint(hints, use->operand->reg - use->operand->part - value->offset, use->frequency);
            if (!use->partner)
                continue;
            const LiveValue *partner = &allocator->values[use->partner];
            Register reg = partner->recent != NO_REGISTER ? partner->recent : partner->fixed_definition;
            if (reg != NO_REGISTER)
                add_hint(hints, reg + use->shift - value->offset, use->frequency);
        }
    }
}

static Register find_free_register(const Allocator *allocator, const Bundle *bundle)
{
    const RegisterFile *file = &allocator->registers->files[bundle->file];
    Hints hints;

    hints.count = 0;
    list_hints(allocator, bundle, &hints);
    for (uint32_t i = 0; i < hints.count; i++) {
        if (is_candidate(allocator, bundle, hints.registers[i]) && is_free(allocator, hints.registers[i]))
            return hints.registers[i];
    }
    for (uint32_t i = 0; i < file->order_count; i++) {
        if ((takes_any_register(bundle) || is_candidate(allocator, bundle, file->order[i])) &&
            is_free(allocator, file->order[i]))
            return file->order[i];
    }
    return NO_REGISTER;
}

/* The weight of the heaviest bundle in the way; or `limit`, if that is reached or the register is reserved. */
static float heaviest_obstacle(const Allocator *allocator, uint32_t reg, float limit)
{
    float heaviest = 0;
    for (const Claim *claim = allocator->claims.at; claim < allocator->claims.at + allocator->claims.count; claim++) {
        const Occupancy *cell = &allocator->occupancy[claim->cell + reg];
        uint64_t contested = cell->busy & claim->positions;
        for (uint32_t i = cell->first_occupant; i && contested; i = allocator->occupants.at[i].next) {
            const Occupant *occupant = &allocator->occupants.at[i];
            if (occupant->positions & contested && occupant->bundle->weight > heaviest)
                heaviest = occupant->bundle->weight;
            contested &= ~occupant->positions;
        }
        if (contested || heaviest >= limit)
            return limit;
    }
    return heaviest;
}

static Register find_register_to_clear(const Allocator *allocator, const Bundle *bundle)
{
    const RegisterFile *file = &allocator->registers->files[bundle->file];
    Register best = NO_REGISTER;
    float lightest = bundle->weight;

    for (uint32_t i = 0; i < file->order_count; i++) {
        if (!takes_any_register(bundle) && !is_candidate(allocator, bundle, file->order[i]))
            continue;
        float weight = heaviest_obstacle(allocator, file->order[i], lightest);
        if (weight < lightest) {
            lightest = weight;
            best = file->order[i];
        }
    }
    return best;
}

static void evict_obstacles(Allocator *allocator, Register reg)
{
    uint32_t first = allocator->pending.count;
    for (uint32_t i = 0; i < allocator->claims.count; i++) {
        Claim claim = allocator->claims.at[i];
        for (uint32_t j = allocator->occupancy[claim.cell + reg].first_occupant; j;
             j = allocator->occupants.at[j].next) {
            Bundle *victim = allocator->occupants.at[j].bundle;
            if (allocator->occupants.at[j].positions & claim.positions && !victim->is_leaving) {
                victim->is_leaving = true;
                array_push(allocator->arena, &allocator->pending, victim);
            }
        }
    }
    for (uint32_t i = first; i < allocator->pending.count; i++) {
        Bundle *victim = allocator->pending.at[i];
        vacate(allocator, victim);
        victim->is_leaving = false;
        victim->evictions += victim->evictions < MAX_EVICTIONS;
    }
}

Register make_room(Allocator *allocator, const Bundle *bundle)
{
    list_claims(allocator, bundle);
    Register reg = find_free_register(allocator, bundle);
    if (reg == NO_REGISTER && (reg = find_register_to_clear(allocator, bundle)) != NO_REGISTER)
        evict_obstacles(allocator, reg);
    return reg;
}

void defer_bundle(Allocator *allocator, Bundle *bundle)
{
    BundleArray *heap = &allocator->deferred;
    uint32_t at = heap->count;

    array_push(allocator->arena, heap, bundle);
    for (; at && heap->at[(at - 1) / 2]->cost < bundle->cost; at = (at - 1) / 2)
        heap->at[at] = heap->at[(at - 1) / 2];
    heap->at[at] = bundle;
}

static Bundle *take_deferred(BundleArray *heap)
{
    Bundle *top = heap->at[0], *moved = array_pop(heap);
    uint32_t at = 0;

    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->at[child + 1]->cost > heap->at[child]->cost;
        if (heap->at[child]->cost <= moved->cost)
            break;
        heap->at[at] = heap->at[child];
    }
    heap->at[at] = moved;
    return top;
}

static void place_bundle(Allocator *allocator, Bundle *bundle)
{
    if (bundle->cost == 0 && allocator->values[bundle->segments.at[0].value].recipe) {
        bundle->is_split = true;
        return;
    }
    if (bundle->is_hopeless) {
        defer_bundle(allocator, bundle);
        return;
    }
    list_claims(allocator, bundle);
    Register reg = find_free_register(allocator, bundle);
    bool is_scratch = reg != NO_REGISTER && !register_set_has(&allocator->registers->callee_saved, reg);
    if (!is_scratch && allocator->fn->blocks.at[0].is_frameless && split_at_frame(allocator, bundle))
        return;
    if (reg != NO_REGISTER) {
        occupy(allocator, bundle, reg);
        return;
    }
    if (bundle->is_minimal || bundle->evictions < MAX_EVICTIONS)
        reg = find_register_to_clear(allocator, bundle);
    if (reg != NO_REGISTER) {
        evict_obstacles(allocator, reg);
        assign_bundle(allocator, bundle, reg);
    } else if (bundle->is_minimal) {
        allocator->failed_at = bundle->segments.at[0].from;
    } else if (bundle->has_parts) {
        dissolve_web(allocator, bundle);
    } else {
        defer_bundle(allocator, bundle);
    }
}

static void place_pending(Allocator *allocator)
{
    while (allocator->pending.count)
        place_bundle(allocator, array_pop(&allocator->pending));
}

/* Tuples go first, to pack well; then long ranges, which have the least choice; then those within a block
 * in order, which colours them optimally. */
static uint8_t priority_of(const Allocator *allocator, const Bundle *web)
{
    Position from = web->segments.at[0].from, to = array_last(&web->segments).to;
    uint32_t length = block_at(allocator, from) != block_at(allocator, to - 1) ? web->length : 0;
    return (uint8_t)(min_u32(log2_ceil(web->width), 3) * 16 + min_u32(log2_floor(length), 15));
}

/* Trying a web costs its length. So that the sum stays linear, only the heaviest are tried, up to a few times what the
 * registers could hold. */
static void find_hopeless_webs(Allocator *allocator)
{
    uint64_t room[MAX_REGISTER_FILES] = {0};
    Position end = allocator->block_start[allocator->block_count];
    if (end < LONG_WEB)
        return;
    for (uint32_t file = 0; file < allocator->registers->file_count; file++)
        room[file] = (uint64_t)OVERBOOKING * allocator->registers->files[file].order_count * end;

    uint8_t *keys = arena_uninitialized(allocator->arena, uint8_t, allocator->webs.count);
    for (uint32_t i = 0; i < allocator->webs.count; i++)
        keys[i] = frequency_key(allocator->webs.at[i]->weight * (float)end);
    const uint32_t *order = order_by_key(allocator->arena, keys, allocator->webs.count);
    for (uint32_t i = 0; i < allocator->webs.count; i++) {
        Bundle *web = allocator->webs.at[order[i]];
        web->is_hopeless = web->length >= LONG_WEB && room[web->file] < web->length && !web->has_parts;
        room[web->file] -= min_u64(room[web->file], web->length);
    }
}

static void assign_registers(Allocator *allocator)
{
    uint32_t count = allocator->webs.count;
    uint8_t *priorities = arena_uninitialized(allocator->arena, uint8_t, count);

    array_reserve(allocator->arena, &allocator->occupants, count + count / 2 + 1);
    allocator->occupants.count = 1;
    find_hopeless_webs(allocator);
    for (uint32_t i = 0; i < count; i++)
        priorities[i] = priority_of(allocator, allocator->webs.at[i]);
    const uint32_t *order = order_by_key(allocator->arena, priorities, count);
    for (uint32_t i = 0; i < count; i++) {
        place_bundle(allocator, allocator->webs.at[order[i]]);
        place_pending(allocator);
    }
    while (allocator->deferred.count) {
        split_bundle(allocator, take_deferred(&allocator->deferred));
        place_pending(allocator);
    }
}

static SourceLoc loc_at(const Allocator *allocator, Position position)
{
    uint32_t index = block_at(allocator, position);
    const MachineBlock *block = &allocator->fn->blocks.at[index];
    return block->instructions.at[count_phis(block) + (position - allocator->block_start[index]) / 2 - 1].loc;
}

bool allocate_registers(MachineFunction *fn, SourceLoc *failure)
{
    Arena scratch = arena_make(fn->arena->pool);
    Allocator allocator = {.fn = fn, .registers = fn->registers, .arena = &scratch};

    for (uint32_t file = 0; file < fn->registers->file_count; file++) {
        for (uint32_t i = 0; i < fn->registers->files[file].order_count; i++)
            register_set_add(&allocator.allocatable[file], fn->registers->files[file].order[i]);
    }
    analyse_liveness(&allocator);
    build_webs(&allocator);
    assign_registers(&allocator);
    if (allocator.failed_at)
        *failure = loc_at(&allocator, allocator.failed_at);
    else
        rewrite_function(&allocator);
    arena_release(&scratch);
    return !allocator.failed_at;
}
