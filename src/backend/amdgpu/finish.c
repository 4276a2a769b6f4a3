/* From allocated machine IR to instructions: fills in registers, picks the short encodings, and adds the frame.
 *
 * VGPRs spill to scratch memory. SGPRs spill to the lanes of spare VGPRs, which are written whatever exec holds; so
 * a function saves all their lanes on entry, and around any call that may use them. */
#include "backend/amdgpu/backend.h"

typedef struct Finisher {
    Unit *unit;
    CodeArray *out;
    SourceLoc loc;
    uint32_t first_spare, spare_count; /* VGPRs */
    uint32_t entry_saves, call_saves;  /* where in the frame */
} Finisher;

static uint32_t wave_size(const Unit *unit)
{
    return 32 * unit->program->mask_width;
}

uint32_t vgprs_for_scalar_spills(const Unit *unit)
{
    uint64_t lanes = 0;
    for (uint32_t i = 0; i < unit->machine->slots.count; i++)
        lanes += unit->machine->slots.at[i].file == SCALAR_FILE ? unit->machine->slots.at[i].size / 4 : 0;
    return (uint32_t)((lanes + wave_size(unit) - 1) / wave_size(unit));
}

static uint32_t count_used(const RegisterSet *set, uint32_t first, uint32_t count)
{
    while (count && !register_set_has(set, first + count - 1))
        count--;
    return count;
}

/* A scalar slot's offset is a lane of the spare registers. */
static void lay_out_frame(Finisher *finisher)
{
    Unit *unit = finisher->unit;
    MachineFunction *machine = unit->machine;
    const Routine *routine = unit->routine;
    uint64_t size = align_up(unit->frame_size, 4), lanes = 0;

    for (uint32_t i = 0; i < machine->slots.count; i++) {
        FrameSlot *slot = &machine->slots.at[i];
        uint64_t *end = slot->file == SCALAR_FILE ? &lanes : &size;
        slot->offset = (int64_t)*end;
        *end += slot->size;
    }
    finisher->spare_count = vgprs_for_scalar_spills(unit);
    finisher->first_spare = AMD_VGPR0 + count_used(&machine->used_registers, AMD_VGPR0, MAX_FILE_REGISTERS);
    finisher->entry_saves = (uint32_t)size;
    size += unit->is_kernel ? 0 : 4 * finisher->spare_count;
    finisher->call_saves = (uint32_t)size;
    size += routine->callees.count || routine->calls_indirectly ? 4 * finisher->spare_count : 0;
    unit->frame_size = align_up(size, unit->program->stack_alignment);
}

static void add(Finisher *finisher, Code code)
{
    code.loc = finisher->loc;
    array_push(finisher->unit->arena, finisher->out, code);
}

static void add_scratch_access(Finisher *finisher, bool is_load, uint32_t vgpr, uint32_t offset)
{
    const Unit *unit = finisher->unit;
    Code access = make_code(is_load ? SCRATCH_LOAD_DWORD : SCRATCH_STORE_DWORD);
    bool is_far = !fits_signed(offset, amd_flat_offset_bits(unit->processor));

    if (is_far) {
        Code address = make_move(unit->is_kernel ? S_MOV_B32 : S_ADD_U32, SPILL_ADDRESS, STACK_POINTER, 1);
        set_constant_field(&address, unit->is_kernel ? FIELD_SRC0 : FIELD_SRC0 + 1, offset);
        add(finisher, address);
    }
    if (is_far || !unit->is_kernel || !amd_supports(unit->processor, AMD_FEATURE_READY_SCRATCH))
        set_field(&access, FIELD_SRC0 + 2, is_far ? SPILL_ADDRESS : unit->is_kernel ? FRAME_POINTER : STACK_POINTER, 1);
    set_field(&access, is_load ? FIELD_DST : FIELD_SRC0 + 1, vgpr, 1);
    access.instruction.offset = is_far ? 0 : (int32_t)offset;
    add(finisher, access);
}

static void transfer_spares(Finisher *finisher, bool is_load, uint32_t offset)
{
    uint32_t width = finisher->unit->program->mask_width;
    Code enable = make_move(width == 1 ? S_OR_SAVEEXEC_B32 : S_OR_SAVEEXEC_B64, SPARE_PAIR, AMD_INTEGER_MINUS_1, width);

    if (!finisher->spare_count)
        return;
    enable.traits = CODE_WRITES_EXEC;
    add(finisher, enable);
    for (uint32_t i = 0; i < finisher->spare_count; i++)
        add_scratch_access(finisher, is_load, finisher->first_spare + i, offset + 4 * i);
    add(finisher, make_move(width == 1 ? S_MOV_B32 : S_MOV_B64, AMD_EXEC, SPARE_PAIR, width));
}

static void add_spill(Finisher *finisher, bool is_load, uint32_t reg, const MachineOperand *slot)
{
    uint32_t offset = (uint32_t)(finisher->unit->machine->slots.at[slot->index].offset + slot->offset);
    if (is_vgpr(reg)) {
        add_scratch_access(finisher, is_load, reg, offset);
        return;
    }
    uint32_t spare = finisher->first_spare + offset / 4 / wave_size(finisher->unit);
    Code code = is_load ? make_move(V_READLANE_B32, reg, spare, 1) : make_move(V_WRITELANE_B32, spare, reg, 1);
    code.traits = is_load ? CODE_PURE : CODE_READS_DST;
    set_constant_field(&code, FIELD_SRC0 + 1, offset / 4 % wave_size(finisher->unit));
    add(finisher, code);
}

/* Joins a move to the one before it if they are the halves of aligned pairs. */
static void add_register_move(Finisher *finisher, uint32_t to, uint32_t from)
{
    Code *last = finisher->out->count ? &array_last(finisher->out) : NULL;
    AmdOpcode single = is_vgpr(to) ? V_MOV_B32 : S_MOV_B32, pair = is_vgpr(to) ? V_MOV_B64 : S_MOV_B64;
    Code code = make_move(single, to, from, 1);

    if (last && last->instruction.opcode == single && last->instruction.form == AMD_FORM_NATIVE &&
        amd_has(finisher->unit->processor, pair) && to % 2 == from % 2 && last->instruction.dst == (to ^ 1) &&
        last->instruction.src[0] == (from ^ 1)) {
        code = make_move(pair, to & ~1U, from & ~1U, 2);
        finisher->out->count--;
    }
    code.traits = CODE_PURE;
    add(finisher, code);
}

static bool is_vcc_or_absent(uint32_t code)
{
    return code == AMD_VCC || code == AMD_ABSENT;
}

static void choose_encoding(const Unit *unit, Code *code)
{
    AmdInstruction *instruction = &code->instruction;
    bool has_modifiers = instruction->neg || instruction->abs || instruction->clamp || instruction->op_sel;
    AmdOpcode accumulating = instruction->opcode == V_FMA_F32 ? V_FMAC_F32 : V_FMAC_F64;

    if ((instruction->opcode == V_FMA_F32 || instruction->opcode == V_FMA_F64) &&
        amd_has(unit->processor, accumulating) && !has_modifiers && instruction->dst == instruction->src[2] &&
        is_vgpr(instruction->src[1])) {
        instruction->opcode = (uint16_t)accumulating;
        code->traits |= CODE_READS_DST;
        set_field(code, FIELD_SRC0 + 2, AMD_ABSENT, 0);
    }
    AmdFormat format = code_format(unit, code);
    if (format < AMD_VOP1 || format > AMD_VOPC || instruction->form != AMD_FORM_NATIVE)
        return;
    bool is_short = !has_modifiers && (format == AMD_VOP1 || is_vgpr(instruction->src[1])) &&
                    is_vcc_or_absent(instruction->carry) && is_vcc_or_absent(instruction->src[2]) &&
                    (format != AMD_VOPC || instruction->dst == AMD_VCC);
    /* On RDNA, a short encoding of a 16-bit operand reaches only half the VGPRs. */
    for (uint32_t field = 0; code->traits & CODE_HAS_HALVES &&
                             amd_supports(unit->processor, AMD_FEATURE_REGISTER_HALVES) && field < FIELD_COUNT;
         field++)
        is_short &= !is_vgpr(field_at(code, field)) || field_at(code, field) < AMD_VGPR0 + 128;
    if (!is_short)
        instruction->form = AMD_FORM_E64;
}

static void add_sequence(Finisher *finisher, const MachineInstruction *instruction)
{
    const Unit *unit = finisher->unit;
    for (const Code *template = &unit->templates.at[instruction->modifiers];; template ++) {
        Code code = *template;
        for (uint32_t field = 0; field < FIELD_COUNT; field++) {
            uint32_t place = field_at(&code, field) - FIRST_PLACEHOLDER;
            if (field_at(&code, field) >= FIRST_PLACEHOLDER && field_at(&code, field) != AMD_ABSENT)
                *field_of(&code, field) =
                    (uint16_t)(instruction->operands[place / PLACEHOLDER_STRIDE].reg + place % PLACEHOLDER_STRIDE);
        }
        if (code.traits & CODE_NEEDS_FRAME_SIZE)
            set_constant_field(&code, unit->is_kernel ? FIELD_SRC0 : FIELD_SRC0 + 1, (uint32_t)unit->frame_size);
        choose_encoding(unit, &code);
        if (!(code.traits & CODE_NEEDS_FRAME_SIZE) || unit->frame_size ||
            code.instruction.dst != code.instruction.src[0])
            add(finisher, code);
        if (code.traits & CODE_ENDS_SEQUENCE)
            return;
    }
}

static void add_call(Finisher *finisher, const MachineInstruction *call)
{
    bool loses_spares = false;
    for (uint32_t i = 0; i < finisher->spare_count; i++)
        loses_spares |= register_set_has(call->clobbers, finisher->first_spare + i);
    if (loses_spares)
        transfer_spares(finisher, false, finisher->call_saves);
    add_sequence(finisher, call);
    if (loses_spares)
        transfer_spares(finisher, true, finisher->call_saves);
}

/* flat_scratch is a pair of scalar registers on CDNA, and of hardware registers on RDNA. */
static void point_to_scratch(Finisher *finisher)
{
    const Unit *unit = finisher->unit;
    KernelRegisters registers = kernel_registers(unit->program, unit->routine);
    uint32_t sum = is_cdna(unit->processor) ? AMD_FLAT_SCRATCH : registers.scratch_base;

    for (uint32_t i = 0; i < 2; i++) {
        Code code = make_move(i ? S_ADDC_U32 : S_ADD_U32, sum + i, registers.scratch_base + i, 1);
        set_field(&code, FIELD_SRC0 + 1, i ? AMD_INTEGER_0 : registers.wave_offset, 1);
        add(finisher, code);
    }
    for (uint32_t i = 0; sum != AMD_FLAT_SCRATCH && i < 2; i++) {
        Code code = immediate_code(S_SETREG_B32, amd_hardware_field(AMD_HARDWARE_FLAT_SCRATCH + i, 32));
        set_field(&code, FIELD_SRC0, sum + i, 1);
        add(finisher, code);
    }
}

static void add_prologue(Finisher *finisher)
{
    const Unit *unit = finisher->unit;
    if (!unit->is_kernel) {
        transfer_spares(finisher, false, finisher->entry_saves);
        return;
    }
    if (!unit->routine->sets_up_scratch)
        return;

    point_to_scratch(finisher);
    /* Such a processor's scratch instructions get a base register even for a frame at zero. */
    Code base = make_move(S_MOV_B32, FRAME_POINTER, AMD_INTEGER_0, 1);
    base.traits = CODE_PURE;
    add(finisher, base);
}

static void add_instruction(Finisher *finisher, const MachineInstruction *instruction)
{
    const MachineOperand *operands = instruction->operands;
    finisher->loc = instruction->loc;

    switch (instruction->opcode) {
    case MACHINE_JUMP: break;
    case MACHINE_ENTRY: add_prologue(finisher); break;
    case MACHINE_MOVE:
        if (operands[0].kind == OPERAND_SLOT)
            add_spill(finisher, false, operands[1].reg, &operands[0]);
        else if (operands[1].kind == OPERAND_SLOT)
            add_spill(finisher, true, operands[0].reg, &operands[1]);
        else
            add_register_move(finisher, operands[0].reg, operands[1].reg);
        break;
    case AMD_CALL: add_call(finisher, instruction); break;
    case AMD_RETURN:
        if (!finisher->unit->is_kernel)
            transfer_spares(finisher, true, finisher->entry_saves);
        add_sequence(finisher, instruction);
        break;
    default: add_sequence(finisher, instruction);
    }
}

/* What callers and descriptors need to know. A spare VGPR is restored, so it is used but not clobbered. */
static void summarize(const Finisher *finisher)
{
    const Unit *unit = finisher->unit;
    Routine *routine = unit->routine;
    RegisterSet used = unit->machine->used_registers;

    for (const CodeBlock *block = unit->blocks.at; block < unit->blocks.at + unit->blocks.count; block++) {
        for (const Code *code = block->codes.at; code < block->codes.at + block->codes.count; code++) {
            for (uint32_t field = 0; field < FIELD_COUNT; field++) {
                uint32_t first = field_at(code, field);
                for (uint32_t reg = first; (is_vgpr(first) || is_sgpr(first)) && reg < first + code->widths[field];
                     reg++) {
                    register_set_add(&used, reg);
                    if (field_is_written(code, field) && reg < finisher->first_spare)
                        register_set_add(&routine->clobbers, reg);
                }
            }
        }
    }
    register_set_add(&routine->clobbers, RETURN_ADDRESS);
    register_set_add(&routine->clobbers, RETURN_ADDRESS + 1);
    routine->vgpr_count = count_used(&used, AMD_VGPR0, MAX_FILE_REGISTERS);
    routine->sgpr_count = count_used(&used, 0, AMD_FLAT_SCRATCH);
}

void finish_code(Unit *unit)
{
    const MachineFunction *machine = unit->machine;
    Finisher finisher = {.unit = unit};

    lay_out_frame(&finisher);
    array_extend_zeroed(unit->arena, &unit->blocks, machine->blocks.count);
    for (uint32_t i = 0; i < machine->blocks.count; i++) {
        const MachineEdgeArray *successors = &machine->blocks.at[i].successors[EDGES_LINEAR];
        CodeBlock *block = &unit->blocks.at[i];
        finisher.out = &block->codes;
        for_each_instruction (&machine->blocks.at[i], instruction)
            add_instruction(&finisher, instruction);
        for (; block->successor_count < successors->count; block->successor_count++)
            block->successors[block->successor_count] = successors->at[block->successor_count].block;
    }
    summarize(&finisher);
}
