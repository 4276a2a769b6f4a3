/* Tuples: let each register of one die when it is done with.
 *
 * Needs:  machine IR in SSA form, without dead code.
 * Method: the allocator keeps a whole tuple while any part is live. So once a tuple has been read whole for the
 *         last time, a copy splits it into the parts that are still wanted; that copy then coalesces away.
 *         Before that, a value that went into a tuple is read from there, so that the two need not coexist.
 * Cost:   linear. */
#include "backend/amdgpu/backend.h"

enum { SEVERAL_BLOCKS = UINT32_MAX };

typedef struct Life {
    uint32_t block;    /* of its definition and all its uses, plus one; or SEVERAL_BLOCKS */
    uint32_t split_at; /* the number of the last instruction that defines it or reads it whole */
    uint32_t wanted;   /* a bit for each register read after that */
    uint32_t joined;   /* a bit for each that is read together with the next */
    bool is_read_whole, is_remade;
    bool is_in_flight;       /* loaded, and not read yet: to reuse a part of it would mean waiting */
    VirtualRegister *pieces; /* by register, once split */
    MachineOperand stand_in;
} Life;

static void note_block(Life *life, uint32_t block)
{
    life->block = !life->block || life->block == block ? block : SEVERAL_BLOCKS;
}

static void find_blocks(const MachineFunction *fn, Life *lives)
{
    for (uint32_t i = 0; i < fn->values.count; i++)
        lives[i] = (Life){0};
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            for_each_machine_operand (instruction, operand) {
                if (!is_value_operand(operand))
                    continue;
                bool defines = operand->flags & OPERAND_DEFINES;
                note_block(&lives[operand->value],
                           instruction->opcode == MACHINE_PHI && !defines ? SEVERAL_BLOCKS : i + 1);
                lives[operand->value].is_remade |= defines && instruction->flags & INSTRUCTION_REMATERIALIZES;
            }
        }
    }
}

static void redirect(const MachineFunction *fn, MachineOperand *use, VirtualRegister to, uint32_t part)
{
    uint32_t width = operand_width(fn, use);
    use->value = to;
    use->part = (uint8_t)part;
    use->width = width == fn->values.at[to].width ? 0 : (uint8_t)width;
}

static void read_from_collection(const MachineFunction *fn, Life *lives, const MachineInstruction *collect)
{
    uint32_t offset = 0;
    for (const MachineOperand *source = collect->operands + 1; source < collect->operands + collect->operand_count;
         source++) {
        Life *life = &lives[is_value_operand(source) ? source->value : 0];
        uint32_t width = source->kind ? operand_width(fn, source) : 1;
        if (source->kind && !source->width && life->block != SEVERAL_BLOCKS && !life->is_remade &&
            (width == 1 || offset % 4 == 0))
            life->stand_in = (MachineOperand){.value = collect->operands[0].value, .part = (uint8_t)offset};
        offset += width;
    }
}

static void read_from_collections(const MachineFunction *fn, Life *lives)
{
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            for_each_machine_operand (instruction, use) {
                if (is_value_operand(use) && lives[use->value].stand_in.value)
                    redirect(fn, use, lives[use->value].stand_in.value, use->part + lives[use->value].stand_in.part);
            }
            if (instruction->opcode == MACHINE_COLLECT)
                read_from_collection(fn, lives, instruction);
        }
    }
}

static void note_use(const MachineFunction *fn, Life *life, const MachineInstruction *instruction,
                     const MachineOperand *use, uint32_t number)
{
    uint32_t first = use->part, width = operand_width(fn, use);
    /* Reads that overlap share one piece, and must keep their alignment in it. A copy's read may start anywhere. */
    if ((width > 1 || instruction->flags & INSTRUCTION_NEEDS_TUPLES) && first % 2)
        first--, width++;
    if (width > 2 && fn->values.at[use->value].file == SCALAR_FILE) {
        width += first % 4;
        first -= first % 4;
    }
    if (use->flags & OPERAND_DEFINES) {
        life->split_at = number;
        life->is_in_flight = instruction->flags & INSTRUCTION_LOADS;
    } else if (width == fn->values.at[use->value].width) {
        life->is_read_whole = true;
        life->is_in_flight = false;
        life->split_at = number;
        life->wanted = life->joined = 0;
    } else if (life->split_at != number || instruction->opcode == MACHINE_PHI) {
        life->wanted |= (uint32_t)low_bits_mask(width) << first;
        life->joined |= (uint32_t)low_bits_mask(width - 1) << first;
    }
}

static bool should_split(const Life *life, uint32_t number)
{
    return life->split_at == number && life->wanted && !life->pieces && !life->is_remade &&
           (!life->is_read_whole || life->block != SEVERAL_BLOCKS);
}

/* A piece's entry is at its first register. */
static MachineInstruction split(MachineFunction *fn, Life *life, VirtualRegister tuple)
{
    VirtualRegisterInfo shape = fn->values.at[tuple];
    uint32_t count = count_ones(life->wanted & ~life->joined), made = 0;
    MachineInstruction copy = machine_instruction(fn, MACHINE_COPY, 0, NULL, 2 * count);

    life->pieces = arena_zeroed(fn->arena, VirtualRegister, shape.width);
    for (uint32_t first = 0, width; first < shape.width; first += width) {
        width = 1 + trailing_zeros(~((uint64_t)life->joined >> first));
        if (!(life->wanted >> first & 1))
            continue;
        life->pieces[first] = machine_add_value(fn, shape.file, width, shape.size);
        copy.operands[made] = def_operand(life->pieces[first]);
        copy.operands[count + made] = use_operand(tuple);
        copy.operands[count + made].part = (uint8_t)first;
        copy.operands[count + made++].width = width == shape.width ? 0 : (uint8_t)width;
    }
    return copy;
}

static void read_from_pieces(const MachineFunction *fn, const Life *lives, const MachineInstruction *instruction)
{
    for_each_machine_operand (instruction, use) {
        const VirtualRegister *pieces = is_value_operand(use) ? lives[use->value].pieces : NULL;
        uint32_t first = use->part;
        if (!pieces || use->flags & OPERAND_DEFINES)
            continue;
        while (!pieces[first])
            first--;
        redirect(fn, use, pieces[first], use->part - first);
    }
}

static bool reads_value(const MachineInstruction *instruction, VirtualRegister value)
{
    for_each_machine_operand (instruction, use) {
        if (is_value_operand(use) && use->value == value)
            return true;
    }
    return false;
}

/* Adds the copies that are due before `next`, and keeps the others waiting. */
static void release_copies(MachineFunction *fn, const Life *lives, InstructionArray *waiting,
                           const MachineInstruction *next, bool ends_block, InstructionArray *out)
{
    enum { MOST_WAITING = 32 };
    uint32_t kept = 0;

    for (uint32_t i = 0; i < waiting->count; i++) {
        const MachineInstruction *copy = &waiting->at[i];
        VirtualRegister tuple = copy->operands[copy->operand_count - 1].value;
        if (lives[tuple].is_in_flight && !ends_block && kept < MOST_WAITING && !next->clobbers &&
            !reads_value(next, tuple))
            waiting->at[kept++] = *copy;
        else
            array_push(fn->arena, out, *copy);
    }
    waiting->count = kept;
}

static void split_in_block(MachineFunction *fn, Life *lives, MachineBlock *block, uint32_t *number)
{
    InstructionArray out = {0}, waiting = {0};
    for_each_instruction (block, instruction) {
        if (instruction->opcode != MACHINE_PHI) {
            release_copies(fn, lives, &waiting, instruction, instruction == &array_last(&block->instructions), &out);
            read_from_pieces(fn, lives, instruction);
        }
        array_push(fn->arena, &out, *instruction);
        ++*number;
        for_each_machine_operand (instruction, operand) {
            if (is_value_operand(operand) && should_split(&lives[operand->value], *number))
                array_push(fn->arena, &waiting, split(fn, &lives[operand->value], operand->value));
        }
    }
    block->instructions = out;
}

void shorten_tuples(Unit *unit)
{
    MachineFunction *fn = unit->machine;
    uint32_t capacity = fn->values.count, number = 0;
    for (uint32_t i = 1; i < fn->values.count; i++)
        capacity += fn->values.at[i].width > 1 ? fn->values.at[i].width : 0;
    Life *lives = arena_zeroed(unit->arena, Life, capacity);

    find_blocks(fn, lives);
    read_from_collections(fn, lives);
    find_blocks(fn, lives);
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            number++;
            for_each_machine_operand (instruction, operand) {
                if (is_value_operand(operand) && fn->values.at[operand->value].width > 1)
                    note_use(fn, &lives[operand->value], instruction, operand, number);
            }
        }
    }
    number = 0;
    for (uint32_t i = 0; i < fn->blocks.count; i++)
        split_in_block(fn, lives, &fn->blocks.at[i], &number);
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for (const MachineInstruction *phi = fn->blocks.at[i].instructions.at; phi->opcode == MACHINE_PHI; phi++)
            read_from_pieces(fn, lives, phi);
    }
}
