/* Positions, uses, reservations of fixed registers, and live segments. See allocator.h. */
#include "backend/codegen/allocator/allocator.h"

#include <assert.h>

typedef struct PhiUse {
    MachineOperand *input;
    VirtualRegister result;
    uint32_t next;
} PhiUse;

/* What is known of a value before its uses are listed; enough to choose which operand of a tie to overwrite. */
typedef struct Sketch {
    Position last_use;
    VirtualRegister feeds_phi;
    bool is_carried; /* by a phi, or tied to such a value */
} Sketch;

typedef struct Scan {
    Allocator *allocator;
    MachineFunction *fn;
    Sketch *sketches;
    Array(PhiUse) phi_uses;
    uint32_t *first_phi_use; /* by predecessor */
    float frequency;
    /* Calls whose clobbers are not reserved yet: all of one set, and in one word. */
    const RegisterSet *clobbers;
    uint64_t clobber_positions;
    Position clobber_word;
} Scan;

static void number_blocks(Allocator *allocator)
{
    const MachineFunction *fn = allocator->fn;
    Position position = 0;

    allocator->block_start = arena_uninitialized(allocator->arena, Position, fn->blocks.count + 1);
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        assert(fn->blocks.at[i].instructions.count && "a block needs a terminator");
        allocator->block_start[i] = position;
        position += 2 * (1 + fn->blocks.at[i].instructions.count - count_phis(&fn->blocks.at[i]));
    }
    allocator->block_start[fn->blocks.count] = position;
    allocator->block_at = arena_uninitialized(allocator->arena, uint32_t, position / 2 + 1);
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for (Position p = allocator->block_start[i]; p < allocator->block_start[i + 1]; p += 2)
            allocator->block_at[p / 2] = i;
    }
    allocator->block_at[position / 2] = fn->blocks.count;
    allocator->has_folded = bitset_make(allocator->arena, position / 2);
    allocator->occupancy =
        arena_zeroed(allocator->arena, Occupancy, (size_t)(position / 64 + 1) * fn->registers->register_count);
}

static void sketch_phi(Scan *scan, const MachineInstruction *phi, Position label)
{
    LiveValue *values = scan->allocator->values;
    VirtualRegister result = phi->operands[0].value;

    values[result].end_use++;
    values[result].defined_at = label;
    scan->sketches[result].is_carried = true;
    for (MachineOperand *input = phi->operands + 1; input < phi->operands + phi->operand_count; input++) {
        if (!is_value_operand(input))
            continue;
        Sketch *sketch = &scan->sketches[input->value];
        values[input->value].end_use++;
        sketch->feeds_phi = result;
        sketch->last_use = max_u32(sketch->last_use, scan->allocator->block_start[input->predecessor + 1]);
        array_push(scan->allocator->arena, &scan->phi_uses,
                   (PhiUse){input, result, scan->first_phi_use[input->predecessor]});
        scan->first_phi_use[input->predecessor] = scan->phi_uses.count - 1;
    }
}

static void sketch_instruction(Scan *scan, const MachineInstruction *instruction, Position position)
{
    for_each_machine_operand (instruction, operand) {
        if (!is_value_operand(operand))
            continue;
        LiveValue *value = &scan->allocator->values[operand->value];
        value->end_use++;
        if (operand->flags & OPERAND_DEFINES) {
            assert(!value->defined_at && "a value has one definition");
            value->defined_at = position;
        } else {
            scan->sketches[operand->value].last_use = max_u32(scan->sketches[operand->value].last_use, position);
        }
    }
}

/* Counts each value's uses, and makes room for them. */
static void sketch_values(Scan *scan)
{
    Allocator *allocator = scan->allocator;
    array_push(allocator->arena, &scan->phi_uses, (PhiUse){0});
    for (uint32_t i = 0; i < scan->fn->blocks.count; i++) {
        Position position = allocator->block_start[i];
        for_each_instruction (&scan->fn->blocks.at[i], instruction) {
            if (instruction->opcode == MACHINE_PHI)
                sketch_phi(scan, instruction, position);
            else
                sketch_instruction(scan, instruction, position += 2);
        }
    }
    uint32_t total = 0;
    for (VirtualRegister i = 1; i < scan->fn->values.count; i++) {
        LiveValue *value = &allocator->values[i];
        uint32_t count = value->end_use;
        assert((!count || value->defined_at) && "a value is used but never defined");
        value->first_use = value->end_use = total;
        value->fixed_definition = value->recent = NO_REGISTER;
        total += count;
    }
    allocator->uses = arena_uninitialized(allocator->arena, Use, total);
}

static Use *add_use(Scan *scan, MachineOperand *operand, Position from, uint32_t length, UseKind kind)
{
    LiveValue *value = &scan->allocator->values[operand->value];
    Use *uses = scan->allocator->uses;
    uint32_t at = value->end_use++;

    for (; at > value->first_use && uses[at - 1].from > from; at--)
        uses[at] = uses[at - 1];
    uses[at] =
        (Use){.operand = operand, .from = from, .frequency = scan->frequency, .length = (uint8_t)length, .kind = kind};
    return &uses[at];
}

static void set_partner(Use *use, VirtualRegister partner, int32_t shift)
{
    use->partner = partner;
    use->shift = (int8_t)shift;
}

/* `source` is read in the gap before `position`, into the registers of `result` from `offset` on. */
static void add_copied_use(Scan *scan, MachineOperand *source, Position position, VirtualRegister result,
                           uint32_t offset)
{
    int32_t shift = (int32_t)offset - source->part;
    assert(scan->fn->values.at[source->value].file == scan->fn->values.at[result].file);
    set_partner(add_use(scan, source, position - 1, 1, USE_COPIED), result, shift);
    array_push(scan->allocator->arena, &scan->allocator->affinities,
               (Affinity){source->value, result, shift, scan->frequency});
}

static void reserve(Allocator *allocator, const MachineOperand *operand, Position from, Position to)
{
    for (uint32_t i = 0; i < operand_width(allocator->fn, operand); i++) {
        occupancy_at(allocator, from, operand->reg + i)->busy |= word_positions((Span){from, to});
        register_set_add(&allocator->fn->used_registers, operand->reg + i);
    }
}

static void flush_clobbers(Scan *scan)
{
    for (uint32_t word = 0; scan->clobbers && word * 64 < scan->fn->registers->register_count; word++) {
        uint64_t members = scan->clobbers->words[word] & low_bits_mask(scan->fn->registers->register_count - word * 64);
        Occupancy *row = occupancy_at(scan->allocator, scan->clobber_word * 64, word * 64);
        for (; members; members &= members - 1)
            row[trailing_zeros(members)].busy |= scan->clobber_positions;
    }
    scan->clobber_positions = 0;
}

static void add_clobbers(Scan *scan, const RegisterSet *clobbers, Position position)
{
    if (clobbers != scan->clobbers || position / 64 != scan->clobber_word)
        flush_clobbers(scan);
    scan->clobbers = clobbers;
    scan->clobber_word = position / 64;
    scan->clobber_positions |= (uint64_t)1 << position % 64;
}

/* How good it would be to overwrite `input` with `result`. */
static uint32_t tie_merit(const Scan *scan, VirtualRegister input, VirtualRegister result, Position position)
{
    const Allocator *allocator = scan->allocator;
    const Sketch *sketch = &scan->sketches[input];
    float defined = block_frequency(allocator, block_at(allocator, allocator->values[input].defined_at));

    if (scan->sketches[result].feeds_phi == input)
        return 4;
    if (sketch->last_use != position || defined < scan->frequency)
        return allocator->values[input].recipe ? 1 : 0;
    return sketch->is_carried ? 3 : 2;
}

static void commute(const Scan *scan, MachineInstruction *instruction, const MachineOperand *def, Position position)
{
    MachineOperand *partner = &instruction->operands[def->partner];
    for_each_machine_operand (instruction, other) {
        if (other == partner || !is_value_operand(other) || !(other->flags & OPERAND_COMMUTES) ||
            tie_merit(scan, other->value, def->value, position) <=
                tie_merit(scan, partner->value, def->value, position))
            continue;
        MachineOperand old = *partner;
        partner->value = other->value, partner->part = other->part, partner->width = other->width;
        other->value = old.value, other->part = old.part, other->width = old.width;
    }
}

static UseKind register_use_kind(const Scan *scan, const MachineOperand *operand)
{
    if (!(operand->flags & OPERAND_FOLDS))
        return USE_REGISTER;
    /* A register may be read beyond the value that it holds, but a slot ends with it. */
    bool is_overread = !(operand->flags & OPERAND_DEFINES) &&
                       operand->folded_size > scan->allocator->fn->values.at[operand->value].size;
    return is_overread ? USE_REGISTER : USE_FOLDABLE;
}

static void scan_definition(Scan *scan, MachineInstruction *instruction, MachineOperand *def, Position position)
{
    LiveValue *value = &scan->allocator->values[def->value];
    MachineOperand *partner =
        def->flags & (OPERAND_TIED | OPERAND_PREFERS) ? &instruction->operands[def->partner] : NULL;

    if (def->flags & OPERAND_FIXED) {
        if (def->flags & OPERAND_TIED) {
            *partner = fixed_to(*partner, def->reg);
            def->flags &= (uint8_t)~OPERAND_TIED;
        }
        reserve(scan->allocator, def, def->flags & OPERAND_EARLY ? position : position + 1, position + 2);
        value->defined_at = position + 1;
        value->fixed_definition = def->reg;
        add_use(scan, def, position + 2, 0, USE_FIXED);
        return;
    }
    value->defined_at = def->flags & (OPERAND_EARLY | OPERAND_TIED) ? position : position + 1;
    Use *use = add_use(scan, def, value->defined_at, position + 2 - value->defined_at, register_use_kind(scan, def));
    if (partner && is_value_operand(partner)) {
        if (partner->flags & OPERAND_COMMUTES)
            commute(scan, instruction, def, position);
        scan->sketches[def->value].is_carried = scan->sketches[partner->value].is_carried;
        set_partner(use, partner->value, partner->part);
    }
}

static void scan_use(Scan *scan, MachineInstruction *instruction, MachineOperand *operand, bool has_partners,
                     Position position)
{
    VirtualRegister preferred = 0;

    if (operand->flags & OPERAND_FIXED) {
        reserve(scan->allocator, operand, position, position + 1);
        add_use(scan, operand, position - 1, 1, USE_FIXED);
        return;
    }
    for (uint32_t i = 0; has_partners && i < instruction->operand_count; i++) {
        const MachineOperand *def = &instruction->operands[i];
        if (!is_value_operand(def) || !(def->flags & (OPERAND_TIED | OPERAND_PREFERS)))
            continue;
        bool is_partner = operand == &instruction->operands[def->partner];
        if (def->flags & OPERAND_TIED && is_partner) {
            add_copied_use(scan, operand, position, def->value, 0);
            return;
        }
        if (def->flags & OPERAND_TIED && is_tied_to(instruction, operand, def)) {
            bitset_add(scan->allocator->has_folded, position / 2);
            return;
        }
        if (is_partner)
            preferred = def->value;
    }
    set_partner(add_use(scan, operand, position, 1, register_use_kind(scan, operand)), preferred, -operand->part);
}

static void scan_copied_definition(Scan *scan, MachineOperand *def, const MachineOperand *source, Position position)
{
    Use *use = add_use(scan, def, position, 2, USE_COPIED);
    if (is_value_operand(source))
        set_partner(use, source->value, source->part);
}

static void scan_copy(Scan *scan, MachineInstruction *copy, Position position)
{
    uint32_t count = copy->operand_count / 2;
    for (uint32_t i = 0; i < count; i++) {
        MachineOperand *def = &copy->operands[i], *source = &copy->operands[count + i];
        assert(def->value && source->value && !((def->flags | source->flags) & OPERAND_FIXED));
        add_copied_use(scan, source, position, def->value, 0);
        scan_copied_definition(scan, def, source, position);
    }
}

static void scan_collect(Scan *scan, MachineInstruction *collect, Position position)
{
    uint32_t offset = 0;
    for (uint32_t i = 1; i < collect->operand_count; i++) {
        MachineOperand *source = &collect->operands[i];
        if (is_value_operand(source))
            add_copied_use(scan, source, position, collect->operands[0].value, offset);
        offset += is_value_operand(source) ? operand_width(scan->fn, source) : 1;
    }
    assert(offset == operand_width(scan->fn, &collect->operands[0]));
    scan_copied_definition(scan, &collect->operands[0], &collect->operands[1], position);
}

static void scan_instruction(Scan *scan, MachineInstruction *instruction, Position position)
{
    uint32_t definition_flags = 0;
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && operand->flags & OPERAND_DEFINES) {
            scan_definition(scan, instruction, operand, position);
            definition_flags |= operand->flags;
        }
    }
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && !(operand->flags & OPERAND_DEFINES))
            scan_use(scan, instruction, operand, definition_flags & (OPERAND_TIED | OPERAND_PREFERS), position);
    }
    if (instruction->clobbers)
        add_clobbers(scan, instruction->clobbers, position + 1);
    if ((instruction->flags & INSTRUCTION_REMATERIALIZES || instruction->opcode == MACHINE_UNDEFINED) &&
        !(definition_flags & OPERAND_FIXED))
        scan->allocator->values[instruction->operands[0].value].recipe = instruction;
}

static void scan_block(Scan *scan, uint32_t index)
{
    const MachineBlock *block = &scan->fn->blocks.at[index];
    Position position = scan->allocator->block_start[index];

    scan->frequency = block->frequency;
    for_each_instruction (block, instruction) {
        switch (instruction->opcode) {
        case MACHINE_PHI:
            scan_copied_definition(scan, instruction->operands, &instruction->operands[instruction->operand_count - 1],
                                   position);
            break;
        case MACHINE_COPY: scan_copy(scan, instruction, position += 2); break;
        case MACHINE_COLLECT: scan_collect(scan, instruction, position += 2); break;
        default: scan_instruction(scan, instruction, position += 2);
        }
    }
    for (uint32_t i = scan->first_phi_use[index]; i; i = scan->phi_uses.at[i].next)
        add_copied_use(scan, scan->phi_uses.at[i].input, position + 2, scan->phi_uses.at[i].result, 0);
}

/* Live segments, a value at a time: walk up from each use to the definition. */
typedef struct Walk {
    Allocator *allocator;
    VirtualRegister *live_out; /* by block: the last value that was */
    BitSet is_reached;
    uint32_t *stack;
    uint32_t lowest, highest;
} Walk;

static void mark_live_blocks(Walk *walk, VirtualRegister index)
{
    const Allocator *allocator = walk->allocator;
    const LiveValue *value = &allocator->values[index];
    EdgeKind kind = edges_of_file(allocator, allocator->fn->values.at[index].file);
    uint32_t depth = 0;

    walk->lowest = walk->highest = block_at(allocator, value->defined_at);
    bitset_add(walk->is_reached, walk->lowest);
    for (uint32_t i = value->first_use; i < value->end_use; i++) {
        uint32_t block = block_at(allocator, allocator->uses[i].from);
        if (!bitset_has(walk->is_reached, block)) {
            bitset_add(walk->is_reached, block);
            walk->stack[depth++] = block;
        }
    }
    while (depth) {
        uint32_t block = walk->stack[--depth];
        const MachineEdgeArray *predecessors = &allocator->fn->blocks.at[block].predecessors[kind];
        assert(block && "a definition must dominate its uses");
        walk->lowest = min_u32(walk->lowest, block);
        walk->highest = max_u32(walk->highest, block);
        for (uint32_t i = 0; i < predecessors->count; i++) {
            uint32_t predecessor = predecessors->at[i].block;
            walk->live_out[predecessor] = index;
            if (!bitset_has(walk->is_reached, predecessor)) {
                bitset_add(walk->is_reached, predecessor);
                walk->stack[depth++] = predecessor;
            }
        }
    }
}

/* Adds the value's segment in one block, where its uses start at `use`. Returns the first use after them. */
static uint32_t add_segment(Walk *walk, VirtualRegister index, uint32_t block, uint32_t use)
{
    Allocator *allocator = walk->allocator;
    const LiveValue *value = &allocator->values[index];
    Position end = allocator->block_start[block + 1];
    Segment segment = {.from = allocator->block_start[block], .value = index};

    if (block == block_at(allocator, value->defined_at)) {
        assert(allocator->uses[use].from >= value->defined_at && "a definition must come before its uses");
        segment.from = value->defined_at + (value->fixed_definition != NO_REGISTER);
        while (allocator->uses[use].from < segment.from)
            use++;
    }
    segment.first_use = use;
    for (; use < value->end_use && allocator->uses[use].from < end; use++)
        segment.to = max_u32(segment.to, allocator->uses[use].from + allocator->uses[use].length);
    segment.end_use = use;
    if (walk->live_out[block] == index)
        segment.to = end;

    Segment *last = allocator->segments.count > value->first_segment ? &array_last(&allocator->segments) : NULL;
    if (last && last->to == segment.from && segment.from != value->defined_at) {
        last->to = segment.to;
        last->end_use = use;
    } else if (segment.from < segment.to) {
        array_push(allocator->arena, &allocator->segments, segment);
    }
    return use;
}

static void build_segments(Allocator *allocator)
{
    Walk walk = {
        .allocator = allocator,
        .live_out = arena_zeroed(allocator->arena, VirtualRegister, allocator->block_count),
        .is_reached = bitset_make(allocator->arena, allocator->block_count),
        .stack = arena_uninitialized(allocator->arena, uint32_t, allocator->block_count),
    };
    array_reserve(allocator->arena, &allocator->segments, allocator->fn->values.count);
    for (VirtualRegister index = 1; index < allocator->fn->values.count; index++) {
        LiveValue *value = &allocator->values[index];
        uint32_t use = value->first_use;
        if (use == value->end_use)
            continue;

        value->first_segment = allocator->segments.count;
        uint32_t block = block_at(allocator, allocator->uses[use].from);
        if (block == block_at(allocator, allocator->uses[value->end_use - 1].from)) {
            add_segment(&walk, index, block, use);
        } else {
            mark_live_blocks(&walk, index);
            for (uint32_t word = walk.lowest / 64; word <= walk.highest / 64; word++) {
                for (uint64_t *bits = &walk.is_reached.words[word]; *bits; *bits &= *bits - 1)
                    use = add_segment(&walk, index, word * 64 + trailing_zeros(*bits), use);
            }
        }
        value->end_segment = allocator->segments.count;

        /* A recipe makes the whole tuple, so it cannot serve a copy of one part. */
        for (use = value->first_use; value->recipe && use < value->end_use; use++) {
            if (allocator->uses[use].operand->width && allocator->uses[use].kind >= USE_COPIED)
                value->recipe = NULL;
        }
    }
}

void analyse_liveness(Allocator *allocator)
{
    MachineFunction *fn = allocator->fn;
    Scan scan = {
        .allocator = allocator,
        .fn = fn,
        .sketches = arena_zeroed(allocator->arena, Sketch, fn->values.count),
        .first_phi_use = arena_zeroed(allocator->arena, uint32_t, fn->blocks.count),
    };
    allocator->block_count = fn->blocks.count;
    allocator->values = arena_zeroed(allocator->arena, LiveValue, fn->values.count);
    number_blocks(allocator);
    sketch_values(&scan);
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        scan_block(&scan, i);
    flush_clobbers(&scan);
    build_segments(allocator);
}
