/* From assigned bundles to code: fills in operands, and finds the moves between the pieces of each value.
 *
 * A value is stored either once, after its definition, or wherever it first leaves the registers on a path
 * from there, whichever runs less often. A web has one slot, so its phis cost nothing in memory, and if it is cheaper
 * to write that slot eagerly, at each true definition, they need no stores in registers either. Webs that are never
 * live together share slots. */
#include "backend/codegen/allocator/moves.h"

#include <assert.h>
#include <stdlib.h>

enum { SHARED_SLOTS = 24 }; /* the most recent ones are tried for reuse */

/* A stretch of a split value's life in one register. */
typedef struct Stay {
    Position from, to;
    Register reg;
} Stay;

typedef struct SharedSlot {
    Location first_cell;
    VirtualRegisterInfo shape;
    uint64_t *busy;
} SharedSlot;

typedef struct Store {
    uint32_t list;
    VirtualRegister value;
    Register from;
    bool is_eager; /* it is made only if this says how the web is stored */
} Store;

typedef struct Resolver {
    Allocator *allocator;
    MachineFunction *fn;
    Moves moves;
    Stay *all_stays;
    uint32_t *first_stay; /* by value, and one more */
    SharedSlot shared[SHARED_SLOTS];
    uint32_t shared_count;
    Array(Store) stores;

    /* The split value at hand. */
    VirtualRegister index;
    const LiveValue *value;
    const Stay *stays, *stays_end;
    VirtualRegister *reached_by; /* by block */
    IndexArray pending;          /* positions from which it is in a register and not yet stored */
    float store_cost;
} Resolver;

/* Tests the web's positions against the slot's; or with `commit`, adds them. */
static bool claim_slot(SharedSlot *slot, const Bundle *web, bool commit)
{
    for (const Segment *segment = web->segments.at; segment < web->segments.at + web->segments.count; segment++) {
        for (Span span = {segment->from, segment->to}; span.from < span.to; span.from = next_word(span.from)) {
            if (commit)
                slot->busy[span.from / 64] |= word_positions(span);
            else if (slot->busy[span.from / 64] & word_positions(span))
                return false;
        }
    }
    return true;
}

static Location find_slot(Resolver *resolver, const Bundle *web, VirtualRegisterInfo shape)
{
    const Allocator *allocator = resolver->allocator;
    if (resolver->fn->calls_setjmp || web->is_hopeless)
        return add_spill_slot(&resolver->moves, shape);

    for (uint32_t i = 0; i < min_u32(resolver->shared_count, SHARED_SLOTS); i++) {
        SharedSlot *slot = &resolver->shared[i];
        if (slot->shape.file == shape.file && slot->shape.width == shape.width && slot->shape.size == shape.size &&
            claim_slot(slot, web, false) && claim_slot(slot, web, true))
            return slot->first_cell;
    }
    SharedSlot *slot = &resolver->shared[resolver->shared_count++ % SHARED_SLOTS];
    uint32_t word_count = allocator->block_start[allocator->block_count] / 64 + 1;
    if (!slot->busy)
        slot->busy = arena_uninitialized(allocator->arena, uint64_t, word_count);
    __builtin_memset(slot->busy, 0, word_count * sizeof *slot->busy);
    slot->shape = shape;
    claim_slot(slot, web, true);
    return slot->first_cell = add_spill_slot(&resolver->moves, shape);
}

/* Where part of a value is, given the register that holds that part, if any does. */
static Location location_of(Resolver *resolver, VirtualRegister index, Register reg, uint32_t part)
{
    const LiveValue *value = &resolver->allocator->values[index];
    if (reg != NO_REGISTER)
        return reg;
    if (value->recipe)
        return FROM_RECIPE;
    if (!value->web->first_cell)
        value->web->first_cell = find_slot(resolver, value->web, resolver->fn->values.at[index]);
    return value->web->first_cell + part;
}

static void move_value(Resolver *resolver, uint32_t list, VirtualRegister index, Register to, Register from)
{
    if (to != from)
        add_move(&resolver->moves, list, location_of(resolver, index, to, 0), location_of(resolver, index, from, 0),
                 index, resolver->fn->values.at[index].width);
}

/* `reg` holds the value's first part at this use. Operands of copies keep NO_REGISTER to mean its slot. */
static void resolve_use(Resolver *resolver, const Use *use, Register reg)
{
    MachineOperand *operand = use->operand;
    VirtualRegister index = operand->value;

    if (reg != NO_REGISTER)
        reg += operand->part;
    if (use->kind != USE_FIXED)
        operand->reg = reg;
    else if (!(operand->flags & OPERAND_DEFINES) && operand->reg != reg)
        add_move(&resolver->moves, gap_list(use->from + 1), operand->reg,
                 location_of(resolver, index, reg, operand->part), index, operand_width(resolver->fn, operand));
}

static void resolve_whole_value(Resolver *resolver, VirtualRegister index)
{
    const Allocator *allocator = resolver->allocator;
    const LiveValue *value = &allocator->values[index];
    Register reg = value->web ? (Register)(value->web->reg + value->offset) : value->fixed_definition;
    bool is_fixed = value->fixed_definition != NO_REGISTER;

    if (is_fixed)
        move_value(resolver, gap_list(value->defined_at + 1), index, reg, value->fixed_definition);
    for (const Use *use = allocator->uses + value->first_use; use < allocator->uses + value->end_use; use++)
        resolve_use(resolver, use, is_fixed && use->from == value->defined_at ? value->fixed_definition : reg);
}

static const Stay *stay_at(const Resolver *resolver, Position position)
{
    const Stay *low = resolver->stays, *high = resolver->stays_end;
    while (low < high) {
        const Stay *middle = low + (high - low) / 2;
        if (middle->to <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < resolver->stays_end && low->from <= position ? low : NULL;
}

static Register register_at(const Resolver *resolver, Position position)
{
    const Stay *stay = stay_at(resolver, position);
    return stay ? stay->reg : NO_REGISTER;
}

static bool is_live_at(const Resolver *resolver, Position position)
{
    const Segment *segments = resolver->allocator->segments.at + resolver->value->first_segment;
    uint32_t count = resolver->value->end_segment - resolver->value->first_segment;
    uint32_t at = first_ending_after(segments, count, position);
    return at < count && segments[at].from <= position;
}

static EdgeKind value_edges(const Resolver *resolver)
{
    return edges_of_file(resolver->allocator, resolver->fn->values.at[resolver->index].file);
}

/* Adds the moves and reloads by which the value comes to be in the register of this stay. */
static void enter_stay(Resolver *resolver, const Stay *stay)
{
    const Allocator *allocator = resolver->allocator;
    uint32_t block = block_at(allocator, stay->from);

    if (stay->from != allocator->block_start[block]) {
        if (stay->from != resolver->value->defined_at)
            move_value(resolver, gap_list(stay->from), resolver->index, stay->reg,
                       register_at(resolver, stay->from - 1));
        block++;
    }
    for (EdgeKind kind = value_edges(resolver); allocator->block_start[block] < stay->to; block++) {
        const MachineEdgeArray *predecessors = &resolver->fn->blocks.at[block].predecessors[kind];
        for (uint32_t i = 0; allocator->block_start[block] != resolver->value->defined_at && i < predecessors->count;
             i++) {
            Position exit = allocator->block_start[predecessors->at[i].block + 1] - 1;
            Register from = exit >= stay->from && exit < stay->to ? stay->reg : register_at(resolver, exit);
            if (from != stay->reg)
                move_value(resolver, edge_list(&resolver->moves, kind, predecessors->at[i].block, block),
                           resolver->index, stay->reg, from);
        }
    }
}

static void note_store(Resolver *resolver, uint32_t list, Register from, float frequency)
{
    array_push(resolver->allocator->arena, &resolver->stores, (Store){list, resolver->index, from, false});
    resolver->store_cost += frequency;
}

/* Follows the unstored value from a position in a register to the end of that block. */
static void follow_unstored(Resolver *resolver, Position position)
{
    const Allocator *allocator = resolver->allocator;
    uint32_t block = block_at(allocator, position);
    Position end = allocator->block_start[block + 1];
    const Stay *stay = stay_at(resolver, position);

    while (stay->to < end && stay + 1 < resolver->stays_end && stay[1].from == stay->to)
        stay++;
    if (stay->to < end) {
        if (is_live_at(resolver, stay->to))
            note_store(resolver, gap_list(stay->to), register_at(resolver, gap_of(stay->to) - 1),
                       block_frequency(allocator, block));
        return;
    }
    const MachineEdgeArray *successors = &resolver->fn->blocks.at[block].successors[value_edges(resolver)];
    for (const MachineEdge *edge = successors->at; edge < successors->at + successors->count; edge++) {
        Position start = allocator->block_start[edge->block];
        if (resolver->reached_by[edge->block] == resolver->index)
            continue;
        if (stay_at(resolver, start)) {
            resolver->reached_by[edge->block] = resolver->index;
            array_push(allocator->arena, &resolver->pending, start);
        } else if (is_live_at(resolver, start)) {
            note_store(resolver, edge_list(&resolver->moves, value_edges(resolver), block, edge->block), stay->reg,
                       block_frequency(allocator, block) * edge->probability);
        }
    }
}

static void plan_stores(Resolver *resolver)
{
    const Allocator *allocator = resolver->allocator;
    Position defined_at = resolver->value->defined_at;
    uint32_t block = block_at(allocator, defined_at), first = resolver->stores.count;
    float frequency = block_frequency(allocator, block);

    if (resolver->value->recipe || !stay_at(resolver, defined_at))
        return;
    resolver->pending.count = 0;
    resolver->store_cost = 0;
    resolver->reached_by[block] = resolver->index;
    follow_unstored(resolver, defined_at);
    while (resolver->pending.count && resolver->store_cost < frequency)
        follow_unstored(resolver, array_pop(&resolver->pending));

    Store at_once = {gap_list(defined_at + 2), resolver->index, register_at(resolver, defined_at), false};
    if (resolver->stores.count > first && resolver->store_cost >= frequency) {
        resolver->stores.count = first;
        array_push(allocator->arena, &resolver->stores, at_once);
        resolver->store_cost = frequency;
    }
    resolver->value->web->eager_saving += resolver->store_cost;
    if (defined_at != allocator->block_start[block]) {
        at_once.is_eager = true;
        array_push(allocator->arena, &resolver->stores, at_once);
        resolver->value->web->eager_saving -= frequency;
    }
}

static bool is_stored_eagerly(const Bundle *web)
{
    return web->eager_saving > 0;
}

/* An eager web stores what its phis take in from elsewhere; any other, what they take from registers into memory. */
static void weigh_phi_stores(const Allocator *allocator, const MachineInstruction *phi)
{
    const MachineOperand *def = phi->operands;
    Bundle *web = allocator->values[def->value].web;
    for (const MachineOperand *input = def + 1; web->is_split && input < def + phi->operand_count; input++) {
        if (!is_value_operand(input))
            continue;
        bool is_member = allocator->values[input->value].web == web;
        if (is_member && def->reg == NO_REGISTER && input->reg != NO_REGISTER)
            web->eager_saving += block_frequency(allocator, input->predecessor);
        else if (!is_member && def->reg != NO_REGISTER)
            web->eager_saving -= block_frequency(allocator, input->predecessor);
    }
}

static void place_stores(Resolver *resolver)
{
    const Allocator *allocator = resolver->allocator;
    for (uint32_t i = 0; i < allocator->block_count; i++) {
        for (const MachineInstruction *phi = resolver->fn->blocks.at[i].instructions.at; phi->opcode == MACHINE_PHI;
             phi++)
            weigh_phi_stores(allocator, phi);
    }
    for (uint32_t i = 0; i < resolver->stores.count; i++) {
        Store store = resolver->stores.at[i];
        if (store.is_eager == is_stored_eagerly(allocator->values[store.value].web))
            move_value(resolver, store.list, store.value, NO_REGISTER, store.from);
    }
}

static int compare_stays(const void *a, const void *b)
{
    return ((const Stay *)a)->from < ((const Stay *)b)->from ? -1 : 1;
}

static void resolve_split_value(Resolver *resolver, VirtualRegister index)
{
    const Allocator *allocator = resolver->allocator;
    Stay *stays = resolver->all_stays + resolver->first_stay[index];
    uint32_t count = resolver->first_stay[index + 1] - resolver->first_stay[index];

    if (count > 1)
        qsort(stays, count, sizeof *stays, compare_stays);
    resolver->index = index;
    resolver->value = &allocator->values[index];
    resolver->stays = stays;
    resolver->stays_end = stays + count;
    for (uint32_t i = resolver->value->first_use; i < resolver->value->end_use; i++)
        resolve_use(resolver, &allocator->uses[i], register_at(resolver, allocator->uses[i].from));
    for (uint32_t i = 0; i < count; i++)
        enter_stay(resolver, &stays[i]);
    plan_stores(resolver);
}

/* Counts each split value's stays; or with `all_stays` there, fills them in from the back. */
static void gather_stays(Resolver *resolver)
{
    const Allocator *allocator = resolver->allocator;
    for (VirtualRegister index = 1; index < resolver->fn->values.count; index++) {
        const LiveValue *value = &allocator->values[index];
        if (!value->web || !value->web->is_split || value->fixed_definition == NO_REGISTER)
            continue;
        if (resolver->all_stays)
            resolver->all_stays[--resolver->first_stay[index]] =
                (Stay){value->defined_at, value->defined_at + 1, value->fixed_definition};
        else
            resolver->first_stay[index]++;
    }
    for (uint32_t i = 0; i < allocator->pieces.count; i++) {
        const Bundle *piece = allocator->pieces.at[i];
        for (uint32_t j = 0; piece->reg != NO_REGISTER && j < piece->segments.count; j++) {
            const Segment *segment = &piece->segments.at[j];
            if (resolver->all_stays)
                resolver->all_stays[--resolver->first_stay[segment->value]] =
                    (Stay){segment->from, segment->to, piece->reg};
            else
                resolver->first_stay[segment->value]++;
        }
    }
}

static void prepare_split_values(Resolver *resolver)
{
    Arena *arena = resolver->allocator->arena;
    uint32_t count = resolver->fn->values.count;

    resolver->reached_by = arena_zeroed(arena, VirtualRegister, resolver->allocator->block_count);
    resolver->first_stay = arena_zeroed(arena, uint32_t, count + 1);
    gather_stays(resolver);
    for (uint32_t i = 1; i <= count; i++)
        resolver->first_stay[i] += resolver->first_stay[i - 1];
    resolver->all_stays = arena_uninitialized(arena, Stay, resolver->first_stay[count]);
    gather_stays(resolver);
}

/* Whether the copy of a whole value into another needs no move. */
static bool is_in_place(const Resolver *resolver, const MachineOperand *def, const MachineOperand *source)
{
    const LiveValue *values = resolver->allocator->values;
    return def->reg == source->reg && (def->reg != NO_REGISTER || values[def->value].web == values[source->value].web);
}

static void copy_operand(Resolver *resolver, uint32_t list, const MachineOperand *def, uint32_t offset,
                         const MachineOperand *source)
{
    const VirtualRegisterInfo *shapes = resolver->fn->values.at;
    Location from = location_of(resolver, source->value, source->reg, source->part);
    bool narrows = from != FROM_RECIPE && shapes[def->value].size < shapes[source->value].size;

    add_move(&resolver->moves, list, location_of(resolver, def->value, def->reg, 0) + offset, from,
             narrows ? def->value : source->value, operand_width(resolver->fn, source));
}

static void resolve_phi(Resolver *resolver, const MachineInstruction *phi, uint32_t block)
{
    const MachineOperand *def = phi->operands;
    EdgeKind kind = edges_of_file(resolver->allocator, resolver->fn->values.at[def->value].file);
    const LiveValue *values = resolver->allocator->values;
    bool is_eager = is_stored_eagerly(values[def->value].web);
    MachineOperand in_slot = def_operand(def->value);

    for (const MachineOperand *input = def + 1; input < def + phi->operand_count; input++) {
        if (!is_value_operand(input))
            continue;
        bool fills_register = def->reg != NO_REGISTER && def->reg != input->reg;
        bool fills_slot = values[input->value].web == values[def->value].web
                              ? !is_eager && def->reg == NO_REGISTER && input->reg != NO_REGISTER
                              : is_eager || def->reg == NO_REGISTER;
        if (!fills_register && !fills_slot)
            continue;
        uint32_t list = edge_list(&resolver->moves, kind, input->predecessor, block);
        if (fills_register)
            copy_operand(resolver, list, def, 0, input);
        if (fills_slot)
            copy_operand(resolver, list, &in_slot, 0, input);
    }
}

static void resolve_collect(Resolver *resolver, const MachineInstruction *collect, uint32_t list)
{
    uint32_t offset = 0;
    for (const MachineOperand *source = collect->operands + 1; source < collect->operands + collect->operand_count;
         source++) {
        if (is_value_operand(source))
            copy_operand(resolver, list, collect->operands, offset, source);
        offset += is_value_operand(source) ? operand_width(resolver->fn, source) : 1;
    }
}

static void fold_operand(Resolver *resolver, MachineOperand *operand, VirtualRegister index)
{
    assert(!resolver->allocator->values[index].recipe);
    const Location location = location_of(resolver, index, NO_REGISTER, operand->part);
    const MachineOperand *cell = &resolver->moves.cells.at[location - FIRST_CELL];
    operand->kind = OPERAND_SLOT;
    operand->index = cell->index;
    operand->offset = cell->offset;
}

static void resolve_tie(Resolver *resolver, MachineInstruction *instruction, const MachineOperand *def, uint32_t list)
{
    MachineOperand *partner = &instruction->operands[def->partner];
    if (!is_value_operand(partner))
        return;
    if (!is_in_place(resolver, def, partner))
        copy_operand(resolver, list, def, 0, partner);
    for_each_machine_operand (instruction, operand) {
        if (is_tied_to(instruction, operand, def))
            operand->reg = def->reg;
    }
    if (def->reg == NO_REGISTER) {
        partner->part = 0;
        fold_operand(resolver, partner, def->value);
    }
}

static void resolve_instruction(Resolver *resolver, MachineInstruction *instruction, uint32_t list)
{
    if (instruction->flags & INSTRUCTION_REMATERIALIZES || instruction->opcode == MACHINE_UNDEFINED) {
        if (resolver->allocator->values[instruction->operands[0].value].recipe)
            return;
    }
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && operand->flags & OPERAND_TIED)
            resolve_tie(resolver, instruction, operand, list);
    }
    for (uint32_t i = 0; resolver->first_stay && i < instruction->operand_count; i++) {
        MachineOperand *operand = &instruction->operands[i];
        if (is_value_operand(operand) && operand->reg == NO_REGISTER) {
            assert(operand->flags & OPERAND_FOLDS);
            fold_operand(resolver, operand, operand->value);
        }
    }
}

static void resolve_block(Resolver *resolver, uint32_t index)
{
    uint32_t list = gap_list(resolver->allocator->block_start[index]);
    for_each_instruction (&resolver->fn->blocks.at[index], instruction) {
        uint32_t half = instruction->operand_count / 2;
        list += instruction->opcode != MACHINE_PHI;
        switch (instruction->opcode) {
        case MACHINE_PHI: resolve_phi(resolver, instruction, index); break;
        case MACHINE_COLLECT: resolve_collect(resolver, instruction, list); break;
        case MACHINE_COPY:
            for (uint32_t i = 0; i < half; i++)
                copy_operand(resolver, list, &instruction->operands[i], 0, &instruction->operands[half + i]);
            break;
        default: resolve_instruction(resolver, instruction, list);
        }
    }
}

void rewrite_function(Allocator *allocator)
{
    Resolver resolver = {.allocator = allocator, .fn = allocator->fn, .moves = moves_make(allocator)};

    for (VirtualRegister index = 1; index < allocator->fn->values.count; index++) {
        const LiveValue *value = &allocator->values[index];
        if (value->web && value->web->is_split) {
            if (!resolver.first_stay)
                prepare_split_values(&resolver);
            resolve_split_value(&resolver, index);
        } else if (value->first_use != value->end_use) {
            resolve_whole_value(&resolver, index);
        }
    }
    if (resolver.first_stay)
        place_stores(&resolver);
    for (uint32_t i = 0; i < allocator->block_count; i++)
        resolve_block(&resolver, i);
    insert_moves(&resolver.moves);
}
