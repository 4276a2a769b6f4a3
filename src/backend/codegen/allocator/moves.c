/* Turns parallel moves into sequences. A move is made once nothing still reads its destination; what is left
 * then are cycles, broken by swaps or a temporary. Recipes read nothing, and go last. */
#include "backend/codegen/allocator/moves.h"

#include <assert.h>

/* The two emergency slots of a file. */
typedef enum { FOR_CYCLE, FOR_BORROWED_REGISTER, EMERGENCY_KINDS } Emergency;

typedef struct Sequencer {
    Moves *moves;
    Allocator *allocator;
    MachineFunction *fn;
    InstructionArray *out;
    SourceLoc loc;
    Position before, after; /* a temporary must be free at both */
    Location holding;       /* the temporary of the cycle being broken */
    IndexArray readers;     /* by location: the moves yet to read it */
    IndexArray writer;      /* by location: the move yet to write it */
    Location emergency[MAX_REGISTER_FILES][EMERGENCY_KINDS];
} Sequencer;

Moves moves_make(Allocator *allocator)
{
    Moves moves = {.allocator = allocator, .first_exit_list = gap_list(allocator->block_start[allocator->block_count])};
    array_extend_zeroed(allocator->arena, &moves.lists, moves.first_exit_list + allocator->block_count);
    array_push(allocator->arena, &moves.moves, (Move){0});
    return moves;
}

Location add_spill_slot(Moves *moves, VirtualRegisterInfo shape)
{
    MachineFunction *fn = moves->allocator->fn;
    uint32_t slot = machine_add_slot(fn, (uint64_t)shape.width * shape.size, shape.size);
    Location first = FIRST_CELL + moves->cells.count;

    fn->slots.at[slot].is_spill = true;
    fn->slots.at[slot].file = shape.file;
    for (int32_t i = 0; i < shape.width; i++)
        array_push(moves->allocator->arena, &moves->cells, slot_operand(slot, i * shape.size));
    return first;
}

uint32_t edge_list(Moves *moves, EdgeKind kind, uint32_t from, uint32_t to)
{
    const Allocator *allocator = moves->allocator;
    const MachineBlock *source = &allocator->fn->blocks.at[from];

    if (kind == EDGES_LOGICAL ? source->successors[kind].count == 1
                              : array_last(&source->instructions).opcode == MACHINE_JUMP)
        return moves->first_exit_list + from;
    if (allocator->fn->blocks.at[to].predecessors[kind].count == 1)
        return gap_list(allocator->block_start[to]);

    assert(kind == EDGES_LINEAR && "a logical edge cannot be split");
    MapValue *list = map_slot(allocator->arena, &moves->list_of_edge, pair_key(from, to));
    if (!list->number) {
        list->number = moves->lists.count;
        array_push(allocator->arena, &moves->lists, 0);
    }
    return (uint32_t)list->number;
}

void add_move(Moves *moves, uint32_t list, Location to, Location from, VirtualRegister value, uint32_t width)
{
    if (to == from)
        return;
    for (uint32_t i = from == FROM_RECIPE ? 1 : width; i-- > 0;) {
        array_push(moves->allocator->arena, &moves->moves, (Move){to + i, from + i, value, moves->lists.at[list]});
        moves->lists.at[list] = moves->moves.count - 1;
    }
}

static MachineOperand location_operand(const Sequencer *sequencer, Location location, uint32_t size)
{
    MachineOperand operand = location < FIRST_CELL ? physical_operand((Register)location)
                                                   : sequencer->moves->cells.at[location - FIRST_CELL];
    operand.size = (uint8_t)size;
    return operand;
}

static void emit(Sequencer *sequencer, uint32_t opcode, Location to, Location from, uint32_t size)
{
    MachineOperand operands[] = {with_flags(location_operand(sequencer, to, size), OPERAND_DEFINES),
                                 location_operand(sequencer, from, size)};
    MachineInstruction instruction = machine_instruction(sequencer->fn, opcode, sequencer->loc, operands, 2);
    array_push(sequencer->fn->arena, sequencer->out, instruction);
}

static uint32_t largest_size(const MachineFunction *fn, uint32_t file)
{
    uint32_t size = 1;
    for (uint32_t i = 1; i < fn->values.count; i++)
        size = fn->values.at[i].file == file ? max_u32(size, fn->values.at[i].size) : size;
    return size;
}

static Location emergency_slot(Sequencer *sequencer, VirtualRegisterInfo shape, Emergency kind, uint32_t *size)
{
    enum { WIDEST_RECIPE = 2 };
    Location *slot = &sequencer->emergency[shape.file][kind];

    assert(shape.width <= WIDEST_RECIPE);
    if (!*slot) {
        shape =
            (VirtualRegisterInfo){.file = shape.file, WIDEST_RECIPE, (uint8_t)largest_size(sequencer->fn, shape.file)};
        *slot = add_spill_slot(sequencer->moves, shape);
    }
    *size = sequencer->fn->slots.at[sequencer->moves->cells.at[*slot - FIRST_CELL].index].alignment;
    return *slot;
}

/* Registers of this shape that hold nothing here; failing that, if `may_be_busy`, any that would fit. */
static Register find_temporary(Sequencer *sequencer, VirtualRegisterInfo shape, bool may_be_busy)
{
    const Allocator *allocator = sequencer->allocator;
    const RegisterFile *file = &allocator->registers->files[shape.file];
    Bundle wanted = {.file = shape.file, .width = shape.width};

    for (uint32_t i = 0; i < file->order_count; i++) {
        Register reg = file->order[i];
        if (!is_candidate(allocator, &wanted, reg))
            continue;
        if (!may_be_busy && (reg == sequencer->holding || needs_saving(allocator, reg) ||
                             first_conflict(allocator, reg, shape.width,
                                            (Span){sequencer->before, sequencer->before + 1}) == sequencer->before ||
                             first_conflict(allocator, reg, shape.width,
                                            (Span){sequencer->after, sequencer->after + 1}) == sequencer->after))
            continue;
        for (uint32_t j = 0; j < shape.width; j++)
            register_set_add(&sequencer->fn->used_registers, reg + j);
        return reg;
    }
    return NO_REGISTER;
}

static void emit_into_register(Sequencer *sequencer, Location to, Location from, VirtualRegister value)
{
    if (from != FROM_RECIPE) {
        emit(sequencer, MACHINE_MOVE, to, from, sequencer->fn->values.at[value].size);
        return;
    }
    MachineInstruction copy = *sequencer->allocator->values[value].recipe;
    copy.loc = sequencer->loc;
    copy.operands = arena_copy(sequencer->fn->arena, copy.operands, copy.operand_count * sizeof *copy.operands);
    copy.operands[0].reg = (Register)to;
    array_push(sequencer->fn->arena, sequencer->out, copy);
}

static void emit_through_temporary(Sequencer *sequencer, Location to, Location from, VirtualRegister value)
{
    VirtualRegisterInfo shape = sequencer->fn->values.at[value];
    shape.width = from == FROM_RECIPE ? shape.width : 1;

    Location temporary = find_temporary(sequencer, shape, false), refuge = 0;
    uint32_t full_size = 0;
    if (temporary == NO_REGISTER) {
        temporary = find_temporary(sequencer, shape, true);
        refuge = emergency_slot(sequencer, shape, FOR_BORROWED_REGISTER, &full_size);
    }
    for (uint32_t i = 0; refuge && i < shape.width; i++)
        emit(sequencer, MACHINE_MOVE, refuge + i, temporary + i, full_size);
    emit_into_register(sequencer, temporary, from, value);
    for (uint32_t i = 0; i < shape.width; i++)
        emit(sequencer, MACHINE_MOVE, to + i, temporary + i, shape.size);
    for (uint32_t i = 0; refuge && i < shape.width; i++)
        emit(sequencer, MACHINE_MOVE, temporary + i, refuge + i, full_size);
}

static void emit_move(Sequencer *sequencer, Location to, Location from, VirtualRegister value)
{
    if (from == FROM_RECIPE && sequencer->allocator->values[value].recipe->opcode == MACHINE_UNDEFINED)
        return;
    if (to < FIRST_CELL)
        emit_into_register(sequencer, to, from, value);
    else if (from < FIRST_CELL)
        emit(sequencer, MACHINE_MOVE, to, from, sequencer->fn->values.at[value].size);
    else
        emit_through_temporary(sequencer, to, from, value);
}

/* Makes the move into `to` if nothing reads there any more, then the one that this unblocks, and so on. */
static void emit_chain(Sequencer *sequencer, Location to)
{
    while (sequencer->writer.at[to] && !sequencer->readers.at[to]) {
        const Move *move = &sequencer->moves->moves.at[sequencer->writer.at[to]];
        emit_move(sequencer, to, move->from, move->value);
        sequencer->writer.at[to] = 0;
        to = move->from;
        sequencer->readers.at[to]--;
    }
}

static void break_cycle(Sequencer *sequencer, Location start)
{
    const Move *all = sequencer->moves->moves.at;
    uint32_t *writer = sequencer->writer.at, size = 0;
    VirtualRegister last_value = 0;
    bool has_slot = false;
    Location at = start;

    do {
        last_value = all[writer[at]].value;
        size = max_u32(size, sequencer->fn->values.at[last_value].size);
        has_slot |= at >= FIRST_CELL;
        at = all[writer[at]].from;
    } while (at != start);

    VirtualRegisterInfo shape = {.file = sequencer->fn->values.at[last_value].file, 1, (uint8_t)size};
    bool swaps = !has_slot && sequencer->allocator->registers->files[shape.file].can_swap;
    if (!swaps) {
        Location temporary = find_temporary(sequencer, shape, false);
        sequencer->holding = temporary != NO_REGISTER ? temporary : emergency_slot(sequencer, shape, FOR_CYCLE, &size);
        emit_move(sequencer, sequencer->holding, start, last_value);
    }
    while (writer[at]) {
        const Move *move = &all[writer[at]];
        if (!swaps)
            emit_move(sequencer, at, move->from == start ? sequencer->holding : move->from, move->value);
        else if (move->from != start)
            emit(sequencer, MACHINE_SWAP, at, move->from, size);
        writer[at] = sequencer->readers.at[at] = 0;
        at = move->from;
    }
    sequencer->holding = FROM_RECIPE;
}

static void emit_parallel_move(Sequencer *sequencer, uint32_t first, Position before, Position after)
{
    const Move *all = sequencer->moves->moves.at;

    sequencer->before = before;
    sequencer->after = after;
    if (!all[first].next) {
        emit_move(sequencer, all[first].to, all[first].from, all[first].value);
        return;
    }
    for (uint32_t i = first; i; i = all[i].next) {
        if (all[i].from != FROM_RECIPE && !sequencer->writer.at[all[i].to]) {
            sequencer->writer.at[all[i].to] = i;
            sequencer->readers.at[all[i].from]++;
        }
    }
    for (uint32_t i = first; i; i = all[i].next)
        emit_chain(sequencer, all[i].to);
    for (uint32_t i = first; i; i = all[i].next) {
        if (sequencer->writer.at[all[i].to])
            break_cycle(sequencer, all[i].to);
    }
    for (uint32_t i = first; i; i = all[i].next) {
        if (all[i].from == FROM_RECIPE)
            emit_move(sequencer, all[i].to, FROM_RECIPE, all[i].value);
    }
}

static inline void emit_list(Sequencer *sequencer, uint32_t list, Position before, Position after)
{
    if (sequencer->moves->lists.at[list])
        emit_parallel_move(sequencer, sequencer->moves->lists.at[list], before, after);
}

/* A block's entry and exit lists may serve both kinds of edge, so each file is sequenced with its own. */
static void emit_edge_moves(Sequencer *sequencer, uint32_t list, uint32_t index, bool is_exit)
{
    const Allocator *allocator = sequencer->allocator;
    const MachineBlock *block = &sequencer->fn->blocks.at[index];
    Move *all = sequencer->moves->moves.at;
    uint32_t by_kind[EDGE_KINDS] = {0};

    for (uint32_t i = sequencer->moves->lists.at[list], next; i; i = next) {
        uint32_t *head = &by_kind[edges_of_file(allocator, sequencer->fn->values.at[all[i].value].file)];
        next = all[i].next;
        all[i].next = *head;
        *head = i;
    }
    for (EdgeKind kind = 0; kind < EDGE_KINDS; kind++) {
        if (!by_kind[kind])
            continue;
        uint32_t from = is_exit ? index : block->predecessors[kind].at[0].block;
        uint32_t to = is_exit ? block->successors[kind].at[0].block : index;
        emit_parallel_move(sequencer, by_kind[kind], allocator->block_start[from + 1] - 1, allocator->block_start[to]);
    }
}

static bool survives(const MachineInstruction *instruction)
{
    if (instruction->opcode <= MACHINE_UNDEFINED)
        return false;
    return !(instruction->flags & INSTRUCTION_REMATERIALIZES) || instruction->operands[0].reg != NO_REGISTER;
}

static void rebuild_block(Sequencer *sequencer, uint32_t index)
{
    MachineBlock *block = &sequencer->fn->blocks.at[index];
    const uint32_t *lists = sequencer->moves->lists.at;
    Position position = sequencer->allocator->block_start[index], end = sequencer->allocator->block_start[index + 1];
    uint32_t exit_list = sequencer->moves->first_exit_list + index, phi_count = count_phis(block), changes = phi_count;
    InstructionArray out = {0};

    for (Position p = position; p < end; p += 2)
        changes += lists[gap_list(p)] ||
                   (p > position && !survives(&block->instructions.at[phi_count + (p - position) / 2 - 1]));
    if (!changes && !lists[exit_list])
        return;

    /* Recipes point into the old array, so it stays as it is. */
    array_reserve(sequencer->fn->arena, &out, block->instructions.count + 2 * changes);
    sequencer->out = &out;
    sequencer->loc = block->instructions.at[phi_count].loc;
    emit_edge_moves(sequencer, gap_list(position), index, false);
    for (uint32_t i = phi_count; i < block->instructions.count; i++) {
        const MachineInstruction *instruction = &block->instructions.at[i];
        position += 2;
        sequencer->loc = instruction->loc;
        emit_list(sequencer, gap_list(position), position - 1, position);
        if (position + 2 == end)
            emit_edge_moves(sequencer, exit_list, index, true);
        if (survives(instruction))
            array_push(sequencer->fn->arena, &out, *instruction);
    }
    block->instructions = out;
}

/* By list: the place of its critical edge among the target's predecessors, which may be too many to search. */
static uint32_t *find_predecessor_indices(const Moves *moves)
{
    const Allocator *allocator = moves->allocator;
    uint32_t *indices = arena_uninitialized(allocator->arena, uint32_t, moves->lists.count);
    for (uint32_t to = 0; to < allocator->block_count; to++) {
        MachineEdgeArray predecessors = allocator->fn->blocks.at[to].predecessors[EDGES_LINEAR];
        for (uint32_t i = 0; predecessors.count > 1 && i < predecessors.count; i++)
            indices[map_get(&moves->list_of_edge, pair_key(predecessors.at[i].block, to)).number] = i;
    }
    return indices;
}

static void split_critical_edges(Sequencer *sequencer, uint32_t from, const uint32_t *predecessor_indices)
{
    MachineFunction *fn = sequencer->fn;
    const Position *block_start = sequencer->allocator->block_start;

    for (uint32_t i = 0; i < fn->blocks.at[from].successors[EDGES_LINEAR].count; i++) {
        uint32_t to = fn->blocks.at[from].successors[EDGES_LINEAR].at[i].block;
        uint32_t list = (uint32_t)map_get(&sequencer->moves->list_of_edge, pair_key(from, to)).number;
        if (!list || !sequencer->moves->lists.at[list])
            continue;
        uint32_t middle = machine_split_edge(fn, from, i, predecessor_indices[list]);
        sequencer->out = &fn->blocks.at[middle].instructions;
        sequencer->loc = 0;
        MachineInstruction jump = array_pop(sequencer->out);
        emit_list(sequencer, list, block_start[from + 1] - 1, block_start[to]);
        array_push(fn->arena, sequencer->out, jump);
    }
}

void insert_moves(Moves *moves)
{
    Allocator *allocator = moves->allocator;
    Sequencer sequencer = {.moves = moves, .allocator = allocator, .fn = allocator->fn, .holding = FROM_RECIPE};
    uint32_t location_count =
        moves->cells.count ? FIRST_CELL + moves->cells.count : allocator->registers->register_count;

    array_extend_zeroed(allocator->arena, &sequencer.readers, location_count);
    array_extend_zeroed(allocator->arena, &sequencer.writer, location_count);
    for (uint32_t i = 0; i < allocator->block_count; i++)
        rebuild_block(&sequencer, i);
    if (!moves->list_of_edge.count)
        return;
    const uint32_t *predecessor_indices = find_predecessor_indices(moves);
    for (uint32_t i = 0; i < allocator->block_count; i++)
        split_critical_edges(&sequencer, i, predecessor_indices);
}
