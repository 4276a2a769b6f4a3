/* Emission: allocated machine IR to instructions.
 *
 * Needs:  registers, the order of blocks, and the frame's layout.
 * Method: most machine instructions are one row of the table. Moves and pseudo-operations are expanded here, where
 *         their registers are known, and so are the few choices that depend on whether the flags are in use.
 * Cost:   one walk. */
#include "backend/x86/emit/emit.h"

#include <assert.h>

enum { FLAGS_LOOKAHEAD = 8, TERNARY_TRUE = 0xff, NO_TRACK_PREFIX = 0x3e };

/* Branches that run less often than this are not worth the bytes that align them. */
static const float PADDED_FREQUENCY = 0.03F;

void x86_decode_address_part(const Emitter *emitter, const MachineOperand *operand, Decoded *decoded)
{
    X86Address *address = &decoded->instruction.address;
    decoded->instruction.memory = true;
    if (operand->kind == OPERAND_REGISTER && operand->size == ROLE_INDEX) {
        address->index = x86_register_number(operand->reg);
        address->has_index = true;
    } else if (operand->kind == OPERAND_REGISTER) {
        address->base = (uint8_t)operand->reg;
    } else if (operand->kind == OPERAND_IMMEDIATE) {
        address->displacement = (int32_t)operand->immediate;
    } else if (operand->kind == OPERAND_SLOT || operand->kind == OPERAND_ARGUMENT) {
        X86Address in_frame = x86_frame_address(emitter->function, operand);
        address->base = in_frame.base;
        address->displacement = in_frame.displacement;
    } else {
        decoded->reference = (Reference){operand->index, operand->kind};
        address->symbolic = true;
        address->displacement = operand->offset;
        if (operand->kind != OPERAND_TLS_OFFSET)
            address->base = RIP;
    }
}

static Decoded decode(const Emitter *emitter, const MachineInstruction *instruction)
{
    X86Modifiers modifiers = {.bits = instruction->modifiers};
    Decoded decoded = {
        .instruction = {.opcode = (uint16_t)x86_opcode_of(instruction),
                        .size = modifiers.size,
                        .length = modifiers.length,
                        .condition = modifiers.condition,
                        .zeroing = modifiers.zeroing,
                        .broadcast = modifiers.broadcast,
                        .rounding = modifiers.rounding,
                        .lock = modifiers.lock,
                        .avx = has_feature(emitter->function->features, FEATURE_AVX),
                        .address = {.base = NO_ADDRESS_REGISTER,
                                    .scale = modifiers.scale,
                                    .thread_relative = modifiers.thread_relative}},
        .tied = NO_REGISTER,
    };
    for_each_machine_operand (instruction, operand) {
        uint32_t role = operand->size;
        if (role < X86_MAX_OPERANDS && operand->kind == OPERAND_REGISTER)
            decoded.instruction.registers[role] = x86_register_number(operand->reg);
        else if (role == ROLE_TIED)
            decoded.tied = operand->kind == OPERAND_REGISTER ? x86_register_number(operand->reg) : NO_REGISTER;
        else if (role == ROLE_IMMEDIATE)
            decoded.instruction.immediate = operand->immediate;
        else if (role == ROLE_MASK)
            decoded.instruction.mask = x86_register_number(operand->reg);
        else if (role != ROLE_IMPLIED)
            x86_decode_address_part(emitter, operand, &decoded);
    }
    return decoded;
}

void x86_put_plain(Emitter *emitter, X86Instruction instruction)
{
    instruction.avx = has_feature(emitter->function->features, FEATURE_AVX);
    x86_put(&emitter->assembler, &instruction, (Reference){0});
}

static void put_as(Emitter *emitter, Decoded *decoded, X86Opcode opcode)
{
    decoded->instruction.opcode = opcode;
    x86_put(&emitter->assembler, &decoded->instruction, decoded->reference);
}

/* ---- Moves ---- */

static X86Size vector_length(uint32_t bytes)
{
    return max_u32(log2_ceil(bytes), SIZE_128);
}

static void put_register_move(Emitter *emitter, Register to, Register from, X86Size length)
{
    X86Opcode opcode = to >= K0 ? X86_KMOV : to >= XMM0 ? X86_MOVAPS : X86_MOV_TO;
    if (to != from)
        PUT(emitter, opcode, .size = SIZE_64, .length = to >= XMM0 && to < K0 ? length : 0,
            .registers = {x86_register_number(to), x86_register_number(from)});
}

static void put_move(Emitter *emitter, const MachineOperand *to, const MachineOperand *from)
{
    X86Size length = vector_length(to->size);
    if (to->kind == from->kind) {
        put_register_move(emitter, to->reg, from->reg, length);
        return;
    }
    bool stores = to->kind == OPERAND_SLOT;
    Register reg = stores ? from->reg : to->reg;
    X86Instruction move = {
        .size = SIZE_64, .memory = true, .address = x86_frame_address(emitter->function, stores ? to : from)};
    move.registers[stores] = x86_register_number(reg);
    if (reg >= K0) {
        move.opcode = stores ? X86_KMOV_TO : X86_KMOV;
    } else if (reg >= XMM0) {
        move.opcode = stores ? X86_MOVUPS_TO : X86_MOVUPS;
        move.length = length;
    } else {
        move.opcode = stores ? X86_MOV_TO : X86_MOV;
    }
    x86_put_plain(emitter, move);
}

static void put_swap(Emitter *emitter, const MachineOperand *first, const MachineOperand *second)
{
    uint8_t a = x86_register_number(first->reg), b = x86_register_number(second->reg);
    if (first->reg < XMM0) {
        PUT(emitter, X86_XCHG, .size = SIZE_64, .registers = {a, b});
        return;
    }
    X86Size length = first->reg >= K0 ? 0 : vector_length(max_u32(first->size, second->size));
    X86Opcode xor = length == SIZE_512 ? X86_PXOR : X86_XORPS; /* each is the one that needs the fewest features */
    if (first->reg >= K0)
        xor = X86_KXOR;
    PUT(emitter, xor, .length = length,
        .registers = {
            a, a, b});
    PUT(emitter, xor, .length = length,
        .registers = {
            b, b, a});
    PUT(emitter, xor, .length = length,
        .registers = {
            a, a, b});
}

/* ---- Constants ---- */

/* Selection puts nothing between setting the flags and reading them, so only what the allocator adds comes between. */
static bool flags_may_be_live(const MachineInstruction *after)
{
    for (const MachineInstruction *next = after + 1; next <= after + FLAGS_LOOKAHEAD; next++) {
        if (next->opcode == MACHINE_MOVE || next->opcode == MACHINE_SWAP || next->flags & INSTRUCTION_REMATERIALIZES)
            continue;
        uint32_t opcode = x86_opcode_of(next);
        return opcode == X86_CMOV || opcode == X86_SET || opcode == PSEUDO_BRANCH || opcode == PSEUDO_CHOOSE ||
               (opcode >= X86_ADC && opcode <= X86_SBB_IMM);
    }
    return true;
}

static void put_constant(Emitter *emitter, const MachineInstruction *instruction, uint8_t reg, int64_t x)
{
    if (x == 0 && !(X86Modifiers){.bits = instruction->modifiers}.variant && !flags_may_be_live(instruction))
        PUT(emitter, X86_XOR_TO, .size = SIZE_32, .registers = {reg, reg});
    else if (x < 0 && fits_signed(x, 32))
        PUT(emitter, X86_MOV_IMM, .size = SIZE_64, .registers = {reg}, .immediate = x);
    else
        PUT(emitter, X86_MOV_LITERAL, .size = x >> 32 ? SIZE_64 : SIZE_32, .registers = {reg}, .immediate = x);
}

static void put_fill(Emitter *emitter, Register reg, X86Size length, bool ones)
{
    uint8_t n = x86_register_number(reg);
    if (reg >= K0)
        PUT(emitter, ones ? X86_KXNOR : X86_KXOR, .registers = {n, 0, 0});
    else if (!ones)
        PUT(emitter, X86_XORPS, .registers = {n, n, n});
    else if (n < 16 && length < SIZE_512)
        PUT(emitter, X86_PCMPEQD, .length = length, .registers = {n, n, n});
    else
        PUT(emitter, X86_PTERNLOGD, .length = length, .registers = {n, n, n}, .immediate = TERNARY_TRUE);
}

/* ---- Operations of several instructions ---- */

/* An addition whose result is in neither operand's register needs no move. */
static void put_add(Emitter *emitter, Decoded *decoded)
{
    X86Instruction *add = &decoded->instruction;
    uint8_t to = add->registers[0], first = (uint8_t)decoded->tied, second = add->registers[1];
    if (add->opcode == X86_ADD_IMM) {
        X86Address sum = {.base = first, .displacement = (int32_t)add->immediate};
        PUT(emitter, X86_LEA, .size = add->size, .registers = {to}, .memory = true, .address = sum);
    } else if (add->memory) {
        PUT(emitter, X86_MOV, .size = add->size, .registers = {to}, .memory = true, .address = add->address);
        PUT(emitter, X86_ADD, .size = add->size, .registers = {to, first});
    } else if (second == to) {
        PUT(emitter, X86_ADD, .size = add->size, .registers = {to, first});
    } else {
        bool swaps = first == RBP || first == R13;
        X86Address sum = {.base = swaps ? second : first, .index = swaps ? first : second, .has_index = true};
        PUT(emitter, X86_LEA, .size = add->size, .registers = {to}, .memory = true, .address = sum);
    }
}

/* Many processors divide 64-bit numbers several times more slowly, even when they are small. */
static void put_divide(Emitter *emitter, Decoded *decoded, bool is_signed)
{
    Assembler *assembler = &emitter->assembler;
    uint8_t divisor = decoded->instruction.registers[0];
    bool is_long = decoded->instruction.size == SIZE_64;
    Label done = x86_new_label(assembler);
    if (is_long) {
        Label slow = x86_new_label(assembler);
        PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {RDX, RAX});
        PUT(emitter, X86_OR, .size = SIZE_64, .registers = {RDX, divisor});
        PUT(emitter, X86_SHR_IMM, .size = SIZE_64, .registers = {RDX}, .immediate = 32);
        x86_put_branch(assembler, CC_NE, slow);
        PUT(emitter, X86_DIV, .size = SIZE_32, .registers = {divisor});
        x86_put_jump(assembler, done);
        x86_bind_label(assembler, slow);
    }
    if (is_signed)
        PUT(emitter, is_long ? X86_CQTO : X86_CLTD);
    else
        PUT(emitter, X86_XOR_TO, .size = SIZE_32, .registers = {RDX, RDX});
    put_as(emitter, decoded, is_signed ? X86_IDIV : X86_DIV);
    if (is_long)
        x86_bind_label(assembler, done);
}

static void put_choice(Emitter *emitter, const MachineInstruction *instruction, const X86Instruction *decoded)
{
    Label skip = x86_new_label(&emitter->assembler);
    Register to = instruction->operands[0].reg;
    x86_put_branch(&emitter->assembler, decoded->condition ^ 1, skip);
    put_register_move(emitter, to, to - decoded->registers[0] + decoded->registers[1], decoded->length);
    x86_bind_label(&emitter->assembler, skip);
}

/* Operands 1 to 3 are a, b and c. The variant says that c, not b, is the one that may be in memory. */
static void put_fma(Emitter *emitter, Decoded *decoded, bool addend_last)
{
    enum { ORDER_132, ORDER_213, ORDER_231 };
    X86Instruction *fma = &decoded->instruction;
    uint8_t to = fma->registers[0], a = fma->registers[1], b = fma->registers[2], c = fma->registers[3];
    bool b_in_memory = fma->memory && !addend_last, c_in_memory = fma->memory && addend_last;
    if (!b_in_memory && b == to) {
        b = a;
        a = to;
    }
    uint32_t order = !c_in_memory && c == to ? ORDER_231 : c_in_memory ? ORDER_213 : ORDER_132;
    if (order != ORDER_231)
        put_register_move(emitter, XMM0 + to, XMM0 + a, fma->length);
    fma->registers[1] = order == ORDER_231 ? a : order == ORDER_213 ? b : c;
    fma->registers[2] = fma->memory ? 0 : b;
    fma->registers[3] = 0;
    put_as(emitter, decoded, (X86Opcode)fma->immediate + order * X86_FMA_ORDER);
}

/* Both destroy their mask, so they work on a copy: operand 1, of operand 2 or else of all ones. A gather starts
 * from its tied operand, or else from zeros. */
static void put_gather_or_scatter(Emitter *emitter, const MachineInstruction *instruction, Decoded *decoded)
{
    const MachineOperand *operands = instruction->operands;
    X86Instruction *access = &decoded->instruction;
    if (decoded->tied != NO_REGISTER)
        put_register_move(emitter, operands[0].reg, XMM0 + decoded->tied, access->length);
    else if (access->opcode == PSEUDO_GATHER)
        put_fill(emitter, operands[0].reg, SIZE_128, false);
    if (operands[2].kind == OPERAND_REGISTER)
        put_register_move(emitter, operands[1].reg, operands[2].reg, access->length);
    else
        put_fill(emitter, operands[1].reg, access->length, true);
    put_as(emitter, decoded, (X86Opcode)access->immediate);
}

/* The linker recognizes these sixteen bytes. */
static void put_tls_call(Emitter *emitter, Decoded *decoded)
{
    Object *object = emitter->function->owner->object;
    SymbolId helper = object_symbol(object, intern_string(&object->context->names, "__tls_get_addr"));
    decoded->instruction.registers[0] = RDI;
    x86_put_prefix(&emitter->assembler, 0x66);
    put_as(emitter, decoded, X86_LEA);
    x86_put_prefix(&emitter->assembler, 0x66);
    x86_put_prefix(&emitter->assembler, 0x66);
    x86_put_prefix(&emitter->assembler, 0x48);
    x86_put(&emitter->assembler, &(X86Instruction){.opcode = X86_CALL}, (Reference){helper, OPERAND_PLT});
}

/* ---- Control flow ---- */

static uint32_t successor(const Emitter *emitter, uint32_t position)
{
    return emitter->function->machine->blocks.at[emitter->block].successors[EDGES_LINEAR].at[position].block;
}

static void put_goto(Emitter *emitter, uint32_t target)
{
    if (target != emitter->next_block)
        x86_put_jump(&emitter->assembler, target);
}

static void put_branch(Emitter *emitter, X86Condition condition)
{
    const MachineEdge *edges = emitter->function->machine->blocks.at[emitter->block].successors[EDGES_LINEAR].at;
    bool inverts = edges[0].block == emitter->next_block ||
                   (edges[1].block != emitter->next_block && edges[1].probability > edges[0].probability);
    uint32_t taken = edges[inverts].block, otherwise = edges[!inverts].block;
    condition ^= inverts;
    if (condition >= CC_E_AND_NP) {
        x86_put_branch(&emitter->assembler, CC_P, condition == CC_NE_OR_P ? taken : otherwise);
        condition = condition == CC_NE_OR_P ? CC_NE : CC_E;
    }
    x86_put_branch(&emitter->assembler, condition, taken);
    put_goto(emitter, otherwise);
}

static void put_table_jump(Emitter *emitter, Decoded *decoded)
{
    JumpTable *table = &emitter->function->tables.at[decoded->instruction.immediate];
    if (x86_rules(emitter->function)->flow_protection & FLOW_BRANCHES)
        x86_put_prefix(&emitter->assembler, NO_TRACK_PREFIX); /* the index was checked, and the table is read-only */
    put_as(emitter, decoded, X86_JMP_INDIRECT);
    if (table->is_written)
        return;
    table->is_written = true;
    IndexArray labels = {0};
    for (uint32_t i = 0; i < table->successors.count; i++)
        array_push(emitter->assembler.arena, &labels, successor(emitter, table->successors.at[i]));
    x86_put_jump_table(&emitter->assembler, table->label, labels);
}

/* A tail call's arguments take the place of the function's own, once nothing will read those. No argument is in r10. */
static void move_stack_arguments(Emitter *emitter, int64_t size)
{
    for (int32_t offset = 0; offset < size; offset += 8) {
        X86Address from = {.base = RSP, .displacement = offset};
        X86Address to =
            x86_frame_address(emitter->function, &(MachineOperand){.kind = OPERAND_ARGUMENT, .offset = offset});
        PUT(emitter, X86_MOV, .size = SIZE_64, .registers = {R10}, .memory = true, .address = from);
        PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {0, R10}, .memory = true, .address = to);
    }
}

/* A call, a return or a tail call. Code that knows nothing of AVX runs slowly while upper halves hold data. */
static void put_transfer(Emitter *emitter, const MachineInstruction *machine, Decoded *decoded)
{
    X86Modifiers modifiers = {.bits = machine->modifiers};
    bool passes_wide_vectors = modifiers.variant;
    X86Instruction *transfer = &decoded->instruction;
    if (emitter->function->uses_wide_vectors && !passes_wide_vectors)
        PUT(emitter, X86_VZEROUPPER);
    bool is_direct = decoded->reference.kind == OPERAND_PLT;
    if (is_direct)
        transfer->memory = false;
    if (transfer->opcode == PSEUDO_CALL) {
        transfer->opcode = is_direct ? X86_CALL : X86_CALL_INDIRECT;
        x86_put_call(emitter, transfer, decoded->reference);
        if (modifiers.returns_twice)
            x86_mark_indirect_target(emitter);
        return;
    }
    move_stack_arguments(emitter, transfer->immediate);
    transfer->immediate = 0;
    transfer->opcode = transfer->opcode == PSEUDO_RETURN ? X86_RET : is_direct ? X86_JMP : X86_JMP_INDIRECT;
    x86_put_epilogue(emitter, decoded, x86_registers_to_clear(emitter->function, machine));
}

static void put_pseudo(Emitter *emitter, const MachineInstruction *machine, Decoded *decoded)
{
    X86Instruction *instruction = &decoded->instruction;
    bool variant = (X86Modifiers){.bits = machine->modifiers}.variant;
    switch ((X86Pseudo)instruction->opcode) {
    case PSEUDO_CONSTANT: put_constant(emitter, machine, instruction->registers[0], instruction->immediate); break;
    case PSEUDO_ZEROS: put_fill(emitter, machine->operands[0].reg, instruction->length, false); break;
    case PSEUDO_ONES: put_fill(emitter, machine->operands[0].reg, instruction->length, true); break;
    case PSEUDO_DIVIDE: put_divide(emitter, decoded, variant); break;
    case PSEUDO_CHOOSE: put_choice(emitter, machine, instruction); break;
    case PSEUDO_FMA: put_fma(emitter, decoded, variant); break;
    case PSEUDO_GATHER:
    case PSEUDO_SCATTER: put_gather_or_scatter(emitter, machine, decoded); break;
    case PSEUDO_TLS_ADDRESS: put_tls_call(emitter, decoded); break;
    case PSEUDO_ALLOCA_START:
        PUT(emitter, X86_LEA, .size = SIZE_64, .registers = {instruction->registers[0]}, .memory = true,
            .address = {.base = RSP,
                        .displacement = (int32_t)(emitter->function->frame.outgoing_size + instruction->immediate)});
        break;
    case PSEUDO_PROBE:
        /* The last page before may not have been touched. Its bytes may be in use, so this only reads. */
        PUT(emitter, X86_CMP_IMM, .size = SIZE_8, .memory = true, .address = {.base = RSP});
        x86_put_probe_loop(emitter, instruction->registers[0]);
        break;
    case PSEUDO_CLEANUP_BEGIN:
    case PSEUDO_CLEANUP_END: x86_pass_cleanup_marker(emitter, machine); break;
    case PSEUDO_CALL:
    case PSEUDO_RETURN:
    case PSEUDO_TAIL_CALL: put_transfer(emitter, machine, decoded); break;
    case PSEUDO_BRANCH: put_branch(emitter, instruction->condition); break;
    case PSEUDO_TABLE_JUMP: put_table_jump(emitter, decoded); break;
    case PSEUDO_UNREACHABLE: PUT(emitter, X86_UD2); break;
    case PSEUDO_ASM: assert(!"inline assembly is not decoded");
    }
}

/* ---- Table rows ---- */

/* With rbp or r13 as its base an address needs a displacement, which lengthens it and slows a lea. */
static void avoid_displacement(X86Instruction *instruction)
{
    X86Address *address = &instruction->address;
    if (address->has_index && !address->scale && !address->displacement &&
        (address->base == RBP || address->base == R13) && !(x86_rows[instruction->opcode].traits & VECTOR_INDEX)) {
        uint8_t base = address->base;
        address->base = address->index;
        address->index = base;
    }
}

static void put_row(Emitter *emitter, Decoded *decoded)
{
    X86Instruction *instruction = &decoded->instruction;
    X86Opcode opcode = instruction->opcode;
    uint8_t first = instruction->registers[0];
    bool updates_memory = instruction->memory && x86_rows[opcode].operands[0].field == FIELD_RM;
    if (opcode == X86_CMP_IMM && !instruction->memory && instruction->immediate == 0) {
        PUT(emitter, X86_TEST, .size = instruction->size, .registers = {first, first});
    } else if ((opcode == X86_ADD || opcode == X86_ADD_IMM) && !updates_memory && decoded->tied != first) {
        put_add(emitter, decoded);
    } else {
        avoid_displacement(instruction);
        x86_put(&emitter->assembler, instruction, decoded->reference);
    }
}

static void put_instruction(Emitter *emitter, const MachineInstruction *instruction)
{
    if (instruction->opcode >= MACHINE_FIRST_TARGET_OPCODE && x86_opcode_of(instruction) < X86_ROW_COUNT) {
        Decoded decoded = decode(emitter, instruction);
        put_row(emitter, &decoded);
        return;
    }
    switch (instruction->opcode) {
    case MACHINE_ENTRY:
    case MACHINE_UNDEFINED: break;
    case MACHINE_JUMP: put_goto(emitter, successor(emitter, 0)); break;
    case MACHINE_MOVE: put_move(emitter, &instruction->operands[0], &instruction->operands[1]); break;
    case MACHINE_SWAP: put_swap(emitter, &instruction->operands[0], &instruction->operands[1]); break;
    case MACHINE_FIRST_TARGET_OPCODE + PSEUDO_ASM: x86_put_inline_assembly(emitter, instruction); break;
    default: {
        Decoded decoded = decode(emitter, instruction);
        put_pseudo(emitter, instruction, &decoded);
    }
    }
}

static void put_block(Emitter *emitter, const MachineBlock *block)
{
    Assembler *assembler = &emitter->assembler;
    bool has_lines = emitter->function->owner->options->has_line_tables;
    x86_describe_frame(emitter, emitter->block && !block->is_frameless && !block->opens_frame);
    if (block->is_aligned)
        x86_align_code(assembler);
    if (emitter->block)
        x86_bind_label(assembler, emitter->block);
    if (block->label)
        x86_define_here(assembler, block->label);
    if (block->label || !emitter->block)
        x86_mark_indirect_target(emitter);
    if (emitter->cleanups.owed_on_entry)
        emitter->cleanups.owed = emitter->cleanups.owed_on_entry[emitter->block];
    assembler->pads_branches = emitter->function->owner->options->optimizes && block->frequency >= PADDED_FREQUENCY;
    if (block->opens_frame || (!emitter->block && !block->is_frameless))
        x86_put_prologue(emitter);
    for (uint32_t i = 0; !emitter->block && i < emitter->function->stray_labels.count; i++)
        x86_define_here(assembler, emitter->function->stray_labels.at[i]);
    for_each_instruction (block, instruction) {
        if (has_lines && instruction->opcode != MACHINE_ENTRY)
            x86_put_line(assembler, instruction->loc);
        put_instruction(emitter, instruction);
    }
}

void x86_emit_function(X86Function *function)
{
    const MachineFunction *machine = function->machine;
    Emitter emitter = {
        .function = function,
        .assembler = x86_begin_code(function->owner, function->global, machine->blocks.count, machine->arena),
    };
    if (function->owner->options->has_line_tables)
        x86_put_line(&emitter.assembler, function->global->loc);
    if (function->frame.has_cleanups)
        x86_find_cleanups(&emitter);
    for (uint32_t i = 0; i < machine->layout.count; i++) {
        emitter.block = machine->layout.at[i];
        emitter.next_block = i + 1 < machine->layout.count ? machine->layout.at[i + 1] : UINT32_MAX;
        put_block(&emitter, &machine->blocks.at[emitter.block]);
    }
    if (function->frame.has_cleanups)
        x86_put_landing_pads(&emitter);
    if (function->frame.has_canary)
        x86_put_canary_failure(&emitter);
    x86_finish_code(&emitter.assembler);
}
