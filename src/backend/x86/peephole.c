/* Drops moves and comparisons whose results are there already.
 *
 *     mov rdi, rbx; ...; mov rbx, rdi        cmp a, b; je; cmp a, b; ja        sub a, b; test b, b; js
 *
 * Needs:  allocated registers, predecessor lists, and the blocks that build the frame.
 * Method: walk each tree of blocks with single predecessors, knowing which general registers hold equal values, which
 *         mirror a spill slot, and what the flags describe.
 * Cost:   linear. */
#include "backend/x86/function.h"

enum { GENERAL_REGISTERS = XMM0 };

typedef struct Knowledge {
    uint32_t contents[GENERAL_REGISTERS]; /* equal numbers mean equal values */
    uint32_t slots[GENERAL_REGISTERS];    /* a slot with the same value, plus one */
    const MachineInstruction *flags;      /* that set them, if its registers are unchanged */
    uint32_t flag_registers;              /* a bit for each of those */
    MachineInstruction *zero;             /* a constant since then, which keeps the flags only if told to */
} Knowledge;

typedef struct Task {
    uint32_t block;
    Knowledge known;
} Task;

typedef struct Peephole {
    Knowledge known;
    uint32_t last_contents;
} Peephole;

static void forget_all(Peephole *peephole)
{
    peephole->known = (Knowledge){0};
    for (uint32_t reg = 0; reg < GENERAL_REGISTERS; reg++)
        peephole->known.contents[reg] = ++peephole->last_contents;
}

static void overwrite(Peephole *peephole, Register reg)
{
    Knowledge *known = &peephole->known;
    if (reg >= GENERAL_REGISTERS)
        return;
    known->contents[reg] = ++peephole->last_contents;
    known->slots[reg] = 0;
    if (known->flag_registers >> reg & 1)
        known->flags = NULL;
}

/* Returns whether the move is needed. A reload of what a register holds becomes a copy of that register. */
static bool follow_move(Peephole *peephole, MachineOperand *to, MachineOperand *from)
{
    Knowledge *known = &peephole->known;
    if ((to->kind == OPERAND_SLOT ? from : to)->reg >= GENERAL_REGISTERS)
        return true;
    if (to->kind == OPERAND_SLOT) {
        if (known->slots[from->reg] == to->index + 1)
            return false;
        for (Register reg = 0; reg < GENERAL_REGISTERS; reg++)
            known->slots[reg] = known->slots[reg] == to->index + 1 ? 0 : known->slots[reg];
        known->slots[from->reg] = to->index + 1;
        return true;
    }
    for (Register reg = 0; from->kind == OPERAND_SLOT && reg < GENERAL_REGISTERS; reg++) {
        if (known->slots[reg] == from->index + 1)
            *from = physical_operand(reg);
    }
    bool reloads = from->kind == OPERAND_SLOT;
    if (!reloads && known->contents[to->reg] == known->contents[from->reg])
        return false;
    overwrite(peephole, to->reg);
    known->slots[to->reg] = reloads ? from->index + 1 : known->slots[from->reg];
    if (!reloads)
        known->contents[to->reg] = known->contents[from->reg];
    return true;
}

static bool is_comparison(uint32_t opcode)
{
    return opcode >= X86_CMP && opcode <= X86_TEST_IMM;
}

static bool keeps_flags(uint32_t opcode)
{
    return (opcode >= X86_MOV && opcode <= X86_SET) || opcode == PSEUDO_BRANCH || opcode == PSEUDO_CONSTANT;
}

static X86Modifiers modifiers_of(const MachineInstruction *instruction)
{
    return (X86Modifiers){.bits = instruction->modifiers};
}

/* Whether the two operands of a comparison are registers or numbers. */
static bool compares_registers(const MachineInstruction *compare)
{
    const MachineOperand *x = &compare->operands[0], *y = &compare->operands[1];
    return compare->operand_count == 2 && x->kind == OPERAND_REGISTER && x->size == 0 &&
           (y->size == ROLE_IMMEDIATE || (y->kind == OPERAND_REGISTER && y->size == 1));
}

static bool flags_answer(const MachineInstruction *setter, const MachineInstruction *compare)
{
    const MachineOperand *x = &compare->operands[0], *y = &compare->operands[1], *earlier = setter->operands;
    if (modifiers_of(setter).size != modifiers_of(compare).size || earlier[0].reg != x->reg)
        return false;
    if (is_comparison(x86_opcode_of(setter)))
        return setter->opcode == compare->opcode &&
               (y->kind == OPERAND_REGISTER ? earlier[1].reg == y->reg : earlier[1].immediate == y->immediate);
    uint32_t condition = modifiers_of(compare).condition & ~1U;
    return x86_opcode_of(compare) == X86_CMP_IMM && y->immediate == 0 && (condition == CC_E || condition == CC_S);
}

/* Arithmetic that sets the zero and sign flags by its register. An addition elsewhere than in place is a lea. */
static bool describes_result(const MachineInstruction *instruction)
{
    const MachineOperand *operands = instruction->operands;
    return x86_opcode_of(instruction) <= X86_XOR_IMM && operands[0].flags & OPERAND_DEFINES &&
           operands[1].kind == OPERAND_REGISTER && operands[0].reg == operands[1].reg;
}

static void note_flags(Knowledge *known, const MachineInstruction *setter, uint32_t register_count)
{
    known->flags = setter;
    known->zero = NULL;
    known->flag_registers = 0;
    for (uint32_t i = 0; i < register_count; i++)
        known->flag_registers |= 1U << setter->operands[i].reg;
}

/* Returns whether the comparison is needed. */
static bool follow_comparison(Knowledge *known, const MachineInstruction *compare)
{
    if (!known->flags || !flags_answer(known->flags, compare)) {
        note_flags(known, compare, compare->operands[1].kind == OPERAND_REGISTER ? 2 : 1);
        return true;
    }
    if (known->zero)
        known->zero->modifiers |= (X86Modifiers){.variant = true}.bits;
    return false;
}

/* Returns whether the instruction is needed. */
static bool follow(Peephole *peephole, MachineInstruction *instruction)
{
    Knowledge *known = &peephole->known;
    uint32_t opcode = x86_opcode_of(instruction);
    if (instruction->opcode == MACHINE_MOVE)
        return follow_move(peephole, &instruction->operands[0], &instruction->operands[1]);
    if (instruction->opcode == MACHINE_SWAP || instruction->clobbers || opcode == PSEUDO_ASM) {
        forget_all(peephole);
        return true;
    }
    if (is_comparison(opcode) && compares_registers(instruction))
        return follow_comparison(known, instruction);

    for_each_machine_operand (instruction, operand) {
        if (operand->flags & OPERAND_DEFINES)
            overwrite(peephole, operand->reg);
    }
    bool is_zero = opcode == PSEUDO_CONSTANT && instruction->operands[1].immediate == 0;
    if (!keeps_flags(opcode) || (is_zero && known->zero))
        known->flags = NULL;
    if (is_zero)
        known->zero = instruction;
    if (describes_result(instruction))
        note_flags(known, instruction, 1);
    return true;
}

static bool continues_predecessor(const MachineBlock *block)
{
    return block->predecessors[EDGES_LINEAR].count == 1 && !block->opens_frame && !block->label;
}

static void follow_block(Peephole *peephole, MachineBlock *block)
{
    uint32_t kept = 0;
    for_each_instruction (block, instruction) {
        block->instructions.at[kept] = *instruction;
        kept += follow(peephole, &block->instructions.at[kept]);
    }
    block->instructions.count = kept;
}

void x86_drop_redundant_instructions(MachineFunction *fn)
{
    Array(Task) tasks = {0};
    Peephole peephole = {0};
    for (uint32_t root = 0; root < fn->blocks.count; root++) {
        if (continues_predecessor(&fn->blocks.at[root]))
            continue;
        forget_all(&peephole);
        for (uint32_t block = root;; block = array_pop(&tasks).block) {
            follow_block(&peephole, &fn->blocks.at[block]);
            const MachineEdgeArray *successors = &fn->blocks.at[block].successors[EDGES_LINEAR];
            for (uint32_t i = 0; i < successors->count; i++) {
                if (continues_predecessor(&fn->blocks.at[successors->at[i].block]))
                    array_push(fn->arena, &tasks, (Task){successors->at[i].block, peephole.known});
            }
            if (!tasks.count)
                break;
            peephole.known = array_last(&tasks).known;
        }
    }
}
