/* The allocation checker: proves that every use reads the value that it named before allocation.
 *
 * It shares no analysis with the allocator. Copies are seen through, so that each register's worth of data
 * has one name. Each block is run symbolically: a location holds a name, or what some location held on entry.
 * A use of the latter becomes a demand on every predecessor, with a phi renamed to its input, until it meets
 * a definition. A demand that reaches the function's entry, a clobber or another name is a fault. */
#include "backend/codegen/checker.h"

#include "base/map.h"

#include <assert.h>

typedef uint32_t Place; /* a register, or from MAX_REGISTERS on, a numbered piece of a slot */
typedef uint32_t Datum; /* one register of a value */

enum { UNDEFINED = 0 };

typedef struct Contents {
    uint32_t source; /* a datum, or the place that held it on entry */
    bool is_from_entry;
    uint8_t size; /* the bytes that have survived; 0: clobbered */
} Contents;

typedef struct Demand {
    uint32_t block;
    Place place; /* on entry to the block */
    Datum datum;
    uint8_t size;
} Demand;

typedef struct Origin {
    VirtualRegister value;
    Datum copy_of; /* itself, unless a copy defines it */
    const MachineInstruction *phi;
    uint32_t phi_block;
} Origin;

struct AllocationChecker {
    Arena *arena;
    const MachineFunction *fn;
    uint32_t original_block_count;
    Map original_operands; /* by the address of the operands that allocation rewrites */
    Datum *first_datum;    /* by value */
    Origin *origins;       /* by datum */

    Map slot_places;
    Array(Contents) contents; /* by place, in the current block */
    IndexArray written_in;    /* by place: the block, plus one */
    Map at_exit;              /* by block and place: an index in `exits` */
    Array(Contents) exits;
    Map known_holdings; /* by place and datum: a number for the pair */
    Map known_demands;  /* by block and that number: the size */
    Array(Demand) demands;
    uint32_t block;
    const char *fault;
};

static Datum datum_of(const AllocationChecker *checker, const MachineOperand *operand, uint32_t unit)
{
    return is_value_operand(operand) ? checker->first_datum[operand->value] + operand->part + unit : UNDEFINED;
}

static void note_origins(AllocationChecker *checker, const MachineInstruction *instruction, uint32_t block)
{
    const MachineOperand *operands = instruction->operands;
    uint32_t half = instruction->operand_count / 2;
    Origin *origin = &checker->origins[datum_of(checker, operands, 0)];

    switch (instruction->opcode) {
    case MACHINE_COPY:
        for (uint32_t i = 0; i < half; i++) {
            for (uint32_t unit = 0; unit < operand_width(checker->fn, &operands[i]); unit++)
                checker->origins[datum_of(checker, &operands[i], unit)].copy_of =
                    datum_of(checker, &operands[half + i], unit);
        }
        return;
    case MACHINE_COLLECT:
        for (uint32_t i = 1; i < instruction->operand_count; i++) {
            for (uint32_t unit = 0; unit < operand_width(checker->fn, &operands[i]); unit++)
                origin++->copy_of = datum_of(checker, &operands[i], unit);
        }
        return;
    default:
        for (uint32_t unit = 0; unit < operand_width(checker->fn, operands); unit++) {
            if (instruction->opcode == MACHINE_UNDEFINED)
                origin[unit].copy_of = UNDEFINED;
            origin[unit].phi = instruction->opcode == MACHINE_PHI ? instruction : NULL;
            origin[unit].phi_block = block;
        }
    }
}

AllocationChecker *record_before_allocation(Arena *arena, const MachineFunction *fn)
{
    AllocationChecker *checker = arena_new(arena, AllocationChecker);
    Datum count = 1;

    *checker = (AllocationChecker){.arena = arena, .fn = fn, .original_block_count = fn->blocks.count};
    checker->first_datum = arena_zeroed(arena, Datum, fn->values.count);
    for (VirtualRegister value = 1; value < fn->values.count; count += fn->values.at[value++].width)
        checker->first_datum[value] = count;
    checker->origins = arena_zeroed(arena, Origin, count);
    for (VirtualRegister value = 1; value < fn->values.count; value++) {
        for (Datum datum = checker->first_datum[value];
             datum < checker->first_datum[value] + fn->values.at[value].width; datum++)
            checker->origins[datum] = (Origin){.value = value, .copy_of = datum};
    }
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            MachineInstruction *copy = arena_copy(arena, instruction, sizeof *copy);
            copy->operands = arena_copy(arena, copy->operands, copy->operand_count * sizeof *copy->operands);
            if (copy->opcode <= MACHINE_UNDEFINED)
                note_origins(checker, copy, i);
            else if (copy->operand_count)
                map_slot(arena, &checker->original_operands, (uintptr_t)instruction->operands)->pointer =
                    copy->operands;
        }
    }
    return checker;
}

static Datum root_of(const AllocationChecker *checker, Datum datum)
{
    while (checker->origins[datum].copy_of != datum)
        datum = checker->origins[datum].copy_of;
    return datum;
}

static void fail(AllocationChecker *checker, const char *what, VirtualRegister value)
{
    if (!checker->fault)
        checker->fault = arena_printf(checker->arena, "b%u: %%%u %s", checker->block, value, what);
}

static Place place_of(AllocationChecker *checker, const MachineOperand *operand, uint32_t unit, uint32_t size)
{
    if (operand->kind == OPERAND_REGISTER)
        return operand->reg + unit;
    MapValue *place = map_slot(checker->arena, &checker->slot_places,
                               pair_key(operand->index, (uint32_t)operand->offset + unit * size));
    if (!place->number) {
        place->number = checker->contents.count;
        array_push(checker->arena, &checker->contents, (Contents){0});
        array_push(checker->arena, &checker->written_in, 0);
    }
    return (Place)place->number;
}

static Contents read_place(const AllocationChecker *checker, Place place, uint32_t size)
{
    Contents contents = {place, true, UINT8_MAX};
    if (checker->written_in.at[place] == checker->block + 1)
        contents = checker->contents.at[place];
    contents.size = (uint8_t)min_u32(contents.size, size);
    return contents;
}

static void write_place(AllocationChecker *checker, Place place, Contents contents)
{
    checker->written_in.at[place] = checker->block + 1;
    checker->contents.at[place] = contents;
    MapValue *exit = map_slot(checker->arena, &checker->at_exit, pair_key(checker->block, place));
    if (!exit->number) {
        exit->number = checker->exits.count;
        array_push(checker->arena, &checker->exits, contents);
    }
    checker->exits.at[exit->number] = contents;
}

static void require(AllocationChecker *checker, Contents contents, Datum wanted, uint32_t size)
{
    Datum datum = root_of(checker, wanted);
    const Origin *origin = &checker->origins[datum];

    /* A phi with one input may get it at the top of its own block, where a recipe makes it afresh. */
    if (!contents.is_from_entry && origin->phi && origin->phi->operand_count == 2 &&
        origin->phi_block == checker->block)
        datum =
            root_of(checker, datum_of(checker, &origin->phi->operands[1], datum - checker->first_datum[origin->value]));
    if (datum == UNDEFINED)
        return;
    VirtualRegister value = checker->origins[datum].value;
    size = min_u32(size, checker->fn->values.at[value].size);
    if (contents.size < size || (!contents.is_from_entry && contents.source != datum) ||
        (contents.is_from_entry && checker->block == 0)) {
        fail(checker, "is not where it is read", value);
        return;
    }
    if (!contents.is_from_entry)
        return;

    MapValue *holding = map_slot(checker->arena, &checker->known_holdings, pair_key(contents.source, datum));
    if (!holding->number)
        holding->number = checker->known_holdings.count;
    MapValue *known =
        map_slot(checker->arena, &checker->known_demands, pair_key(checker->block, (uint32_t)holding->number));
    if (known->number < size) {
        known->number = size;
        array_push(checker->arena, &checker->demands, (Demand){checker->block, contents.source, datum, (uint8_t)size});
    }
}

static bool is_allocatable(const RegisterFile *file, uint32_t reg)
{
    for (uint32_t i = 0; i < file->order_count; i++) {
        if (file->order[i] == reg)
            return true;
    }
    return false;
}

/* Whether `size` bytes lie inside the slot, aligned as a whole. */
static bool slot_holds(const FrameSlot *slot, int32_t offset, uint32_t size)
{
    return (uint64_t)offset + size <= slot->size && slot->alignment >= size;
}

static void check_constraints(AllocationChecker *checker, const MachineOperand *operands,
                              const MachineOperand *originals, uint32_t i)
{
    const MachineOperand *now = &operands[i], *before = &originals[i];
    const RegisterFile *file = &checker->fn->registers->files[checker->fn->values.at[before->value].file];
    uint32_t width = operand_width(checker->fn, before);

    if (before->flags & OPERAND_TIED) {
        const MachineOperand *partner = &operands[before->partner];
        if (partner->kind != now->kind ||
            (now->kind == OPERAND_SLOT ? partner->index != now->index : partner->reg != now->reg))
            fail(checker, "is not tied", before->value);
    }
    if (now->kind == OPERAND_SLOT) {
        bool is_folded_use = (before->flags & (OPERAND_FOLDS | OPERAND_DEFINES)) == OPERAND_FOLDS;
        if (is_folded_use && !slot_holds(&checker->fn->slots.at[now->index], now->offset, before->folded_size))
            fail(checker, "is read from a slot that is too narrow", before->value);
        return;
    }
    if (now->flags & OPERAND_FIXED) {
        if (before->flags & OPERAND_FIXED && now->reg != before->reg)
            fail(checker, "is not in its fixed register", before->value);
        return;
    }
    for (uint32_t unit = 0; unit < width; unit++) {
        if (!is_allocatable(file, now->reg + unit) || !register_set_has(&checker->fn->used_registers, now->reg + unit))
            fail(checker, "is in a register that it may not have", before->value);
    }
    if (now->reg % tuple_alignment(file, width))
        fail(checker, "is misaligned", before->value);
}

/* The operand whose value is now read at operand `i`: its own, unless two were commuted. */
static const MachineOperand *value_read_at(const MachineInstruction *instruction, const MachineOperand *originals,
                                           uint32_t i)
{
    const MachineOperand *now = instruction->operands;
    for (uint32_t j = 0; originals[i].flags & OPERAND_COMMUTES && j < instruction->operand_count; j++) {
        if (j == i || !(originals[j].flags & OPERAND_COMMUTES) || !is_value_operand(&originals[j]))
            continue;
        /* A folded operand no longer names its value, so ask the other. */
        uint32_t witness = now[i].kind == OPERAND_REGISTER ? i : j;
        if (now[witness].kind == OPERAND_REGISTER &&
            (now[witness].value != originals[witness].value || now[witness].part != originals[witness].part))
            return &originals[j];
    }
    return &originals[i];
}

static void run_definitions(AllocationChecker *checker, const MachineInstruction *instruction,
                            const MachineOperand *originals, bool early)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const MachineOperand *def = &originals[i];
        if (!is_value_operand(def) || !(def->flags & OPERAND_DEFINES) ||
            (early && (def->flags & (OPERAND_EARLY | OPERAND_TIED)) != OPERAND_EARLY))
            continue;
        VirtualRegisterInfo shape = checker->fn->values.at[def->value];
        for (uint32_t unit = 0; unit < shape.width; unit++) {
            Contents contents = {datum_of(checker, def, unit), false, shape.size};
            write_place(checker, place_of(checker, &instruction->operands[i], unit, shape.size), contents);
        }
    }
}

/* A use that is tied to a narrower definition is read only as far as that goes. */
static uint32_t size_read_at(const AllocationChecker *checker, const MachineInstruction *instruction,
                             const MachineOperand *originals, uint32_t i)
{
    uint32_t size = checker->fn->values.at[value_read_at(instruction, originals, i)->value].size;
    for (uint32_t j = 0; j < instruction->operand_count; j++) {
        if (!is_value_operand(&originals[j]) || !(originals[j].flags & OPERAND_TIED))
            continue;
        bool shares_register = originals[originals[j].partner].value == originals[i].value &&
                               instruction->operands[i].reg == instruction->operands[j].reg;
        if (originals[j].partner == i || shares_register)
            size = min_u32(size, checker->fn->values.at[originals[j].value].size);
    }
    return size;
}

static void run_instruction(AllocationChecker *checker, const MachineInstruction *instruction)
{
    const MachineOperand *originals = map_get(&checker->original_operands, (uintptr_t)instruction->operands).pointer;
    if (!originals) /* rematerialized */
        originals = instruction->operands;

    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (is_value_operand(&originals[i]))
            check_constraints(checker, instruction->operands, originals, i);
    }
    if (checker->fault)
        return;
    run_definitions(checker, instruction, originals, true);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!is_value_operand(&originals[i]) || originals[i].flags & OPERAND_DEFINES)
            continue;
        const MachineOperand *use = value_read_at(instruction, originals, i);
        uint32_t size = checker->fn->values.at[use->value].size;
        for (uint32_t unit = 0; unit < operand_width(checker->fn, use); unit++)
            require(checker, read_place(checker, place_of(checker, &instruction->operands[i], unit, size), size),
                    datum_of(checker, use, unit), size_read_at(checker, instruction, originals, i));
    }
    for (Place reg = 0; instruction->clobbers && reg < checker->fn->registers->register_count; reg++) {
        if (register_set_has(instruction->clobbers, reg))
            write_place(checker, reg, (Contents){0});
    }
    run_definitions(checker, instruction, originals, false);
}

static void run_move(AllocationChecker *checker, const MachineInstruction *move)
{
    uint32_t size = move->operands[0].size;
    Place to = place_of(checker, &move->operands[0], 0, size), from = place_of(checker, &move->operands[1], 0, size);
    Contents displaced = read_place(checker, to, size);

    if (to >= MAX_REGISTERS && from >= MAX_REGISTERS)
        fail(checker, "moves between slots", 0);
    for_each_machine_operand (move, operand) {
        if (operand->kind == OPERAND_SLOT && !slot_holds(&checker->fn->slots.at[operand->index], operand->offset, size))
            fail(checker, "moves more than its slot holds", 0);
    }
    write_place(checker, to, read_place(checker, from, size));
    if (move->opcode == MACHINE_SWAP)
        write_place(checker, from, displaced);
}

static Datum datum_before_edge(const AllocationChecker *checker, Demand demand, uint32_t predecessor)
{
    const Origin *origin = &checker->origins[demand.datum];
    if (!origin->phi || origin->phi_block != demand.block)
        return demand.datum;
    if (predecessor >= checker->original_block_count)
        predecessor = checker->fn->blocks.at[predecessor].predecessors[EDGES_LINEAR].at[0].block;
    for (uint32_t i = 1; i < origin->phi->operand_count; i++) {
        if (is_value_operand(&origin->phi->operands[i]) && origin->phi->operands[i].predecessor == predecessor)
            return datum_of(checker, &origin->phi->operands[i], demand.datum - checker->first_datum[origin->value]);
    }
    return UNDEFINED;
}

static void pass_to_predecessors(AllocationChecker *checker, Demand demand)
{
    const MachineFunction *fn = checker->fn;
    EdgeKind kind = fn->registers->files[fn->values.at[checker->origins[demand.datum].value].file].edges;
    const MachineEdgeArray *predecessors = &fn->blocks.at[demand.block].predecessors[kind];

    for (uint32_t i = 0; i < predecessors->count; i++) {
        checker->block = predecessors->at[i].block;
        uint64_t exit = map_get(&checker->at_exit, pair_key(checker->block, demand.place)).number;
        require(checker, exit ? checker->exits.at[exit] : (Contents){demand.place, true, UINT8_MAX},
                datum_before_edge(checker, demand, checker->block), demand.size);
    }
}

const char *find_allocation_fault(AllocationChecker *checker)
{
    array_extend_zeroed(checker->arena, &checker->contents, MAX_REGISTERS);
    array_extend_zeroed(checker->arena, &checker->written_in, MAX_REGISTERS);
    array_push(checker->arena, &checker->exits, (Contents){0});
    for (checker->block = 0; checker->block < checker->fn->blocks.count; checker->block++) {
        for_each_instruction (&checker->fn->blocks.at[checker->block], instruction) {
            if (instruction->opcode == MACHINE_MOVE || instruction->opcode == MACHINE_SWAP)
                run_move(checker, instruction);
            else
                run_instruction(checker, instruction);
        }
    }
    while (checker->demands.count && !checker->fault)
        pass_to_predecessors(checker, array_pop(&checker->demands));
    return checker->fault;
}

bool allocate_registers_checked(MachineFunction *fn, SourceLoc *failure)
{
    Arena scratch = arena_make(fn->arena->pool);
    AllocationChecker *checker = record_before_allocation(&scratch, fn);
    bool has_succeeded = allocate_registers(fn, failure);
    const char *fault = has_succeeded ? find_allocation_fault(checker) : NULL;

    if (fault)
        __assert_fail(fault, __FILE__, __LINE__, __func__);
    arena_release(&scratch);
    return has_succeeded;
}
