/* Makes machine instructions, with the constraints that their rows imply. */
#include "backend/x86/select/selector.h"

#include <string.h>

enum { MAX_REQUEST_OPERANDS = 12 };

/* Every value is spilled whole, so that an instruction of its size can read it from its slot. */
Virtual x86_new_register(Selector *s, uint32_t file, X86Size size)
{
    s->function->uses_wide_vectors |= file == FILE_VECTOR && size > SIZE_128;
    return machine_add_value(s->machine, file, 1, file == FILE_VECTOR ? 1U << max_u32(size, SIZE_128) : 8);
}

Address x86_new_temporary(Selector *s, uint64_t size, uint32_t alignment)
{
    return slot_address(machine_add_slot(s->machine, size, alignment));
}

void x86_move_code(Selector *s, uint32_t mark, uint32_t block)
{
    InstructionArray *instructions = &s->machine->blocks.at[block].instructions;
    uint32_t count = s->code.count - mark;
    array_reserve(s->machine->arena, instructions, count);
    memcpy(instructions->at + instructions->count, s->code.at + mark, count * sizeof *s->code.at);
    instructions->count += count;
    s->code.count = mark;
}

uint32_t x86_address_operands(const Address *address, MachineOperand *out)
{
    uint32_t count = 0;

    if (address->base || address->from_stack_pointer)
        out[count++] = with_role(address->base ? use_operand(address->base) : physical_operand(RSP), ROLE_BASE);
    if (address->index)
        out[count++] = with_role(use_operand(address->index), ROLE_INDEX);
    if (address->anchor)
        out[count++] = (MachineOperand){
            .kind = address->anchor, .size = ROLE_DISPLACEMENT, .index = address->target, .offset = address->offset};
    else if (address->offset || !count)
        out[count++] = with_role(immediate_operand(address->offset), ROLE_DISPLACEMENT);
    return count;
}

MachineInstruction *x86_emit_raw(Selector *s, uint32_t opcode, X86Modifiers modifiers, OperandList operands,
                                 const Address *address)
{
    MachineOperand parts[MAX_ADDRESS_OPERANDS];
    uint32_t part_count = 0;
    if (address) {
        part_count = x86_address_operands(address, parts);
        modifiers.scale = address->scale;
        modifiers.thread_relative = address->thread_relative;
    }
    MachineOperand *all = arena_uninitialized(s->machine->arena, MachineOperand, operands.count + part_count);
    for (uint32_t i = 0; i < operands.count; i++)
        all[i] = operands.at[i];
    for (uint32_t i = 0; i < part_count; i++)
        all[operands.count + i] = parts[i];
    array_push(s->scratch, &s->code,
               (MachineInstruction){.opcode = (uint16_t)(MACHINE_FIRST_TARGET_OPCODE + opcode),
                                    .operand_count = operands.count + part_count,
                                    .modifiers = modifiers.bits,
                                    .loc = s->loc,
                                    .operands = all});
    return &array_last(&s->code);
}

static X86Size operand_size(const Request *request, X86Kind kind)
{
    return x86_operand_size(&(X86Instruction){.size = request->size & 3, .length = request->length}, kind);
}

static Virtual new_result(Selector *s, const Request *request, X86Kind kind)
{
    if (kind <= KIND_GPR || kind == KIND_MASK)
        return x86_new_register(s, kind == KIND_MASK ? FILE_MASK : FILE_GENERAL, SIZE_64);
    return x86_new_register(s, FILE_VECTOR, operand_size(request, kind));
}

typedef struct Operands {
    MachineOperand at[MAX_REQUEST_OPERANDS];
    uint32_t count;
} Operands;

/* Lists the result, if there is one, and then the registers that the row reads. */
static void list_row_operands(Selector *s, const Request *request, Operands *list)
{
    const X86Row *row = &x86_rows[request->opcode];
    const Virtual *next_input = request->in;
    for (uint32_t i = 0; i < X86_MAX_OPERANDS && row->operands[i].field; i++) {
        X86OperandForm form = row->operands[i];
        if (form.field == FIELD_RM && request->rm.is_memory)
            continue;
        if (form.access & ACCESS_WRITE)
            list->at[list->count++] = with_role(def_operand(new_result(s, request, form.kind)), i);
        if (!(form.access & ACCESS_READ))
            continue;
        MachineOperand input = with_role(use_operand(form.field == FIELD_RM ? request->rm.reg : *next_input++), i);
        assert(input.value);
        if (form.access == ACCESS_UPDATE)
            input.size = ROLE_TIED;
        else if (form.field == FIELD_RM && !(row->traits & REGISTER_ONLY) && !request->stays_in_registers)
            input = foldable(input, 1U << operand_size(request, form.kind));
        else if (form.field == FIELD_CL)
            input = fixed_to(input, RCX);
        list->at[list->count++] = input;
    }
}

static void tie_result(const Selector *s, const Request *request, Operands *list)
{
    const X86Row *row = &x86_rows[request->opcode];
    bool has_vvvv = row->operands[0].field == FIELD_VVVV || row->operands[1].field == FIELD_VVVV;
    if (row->traits & COMMUTES && !request->rm.is_memory && !request->keeps_order) {
        list->at[1].flags |= OPERAND_COMMUTES;
        list->at[2].flags |= OPERAND_COMMUTES;
    }
    if (list->count < 2 ||
        (list->at[1].size != ROLE_TIED && !(has_vvvv && row->forms & LEGACY && !has_feature(s->features, FEATURE_AVX))))
        return;
    bool may_be_lea = (request->opcode == X86_ADD || request->opcode == X86_ADD_IMM) && !request->sets_flags &&
                      !request->rm.is_memory;
    list->at[0].flags |= may_be_lea ? OPERAND_PREFERS : OPERAND_TIED;
    list->at[0].partner = 1;
}

Virtual x86_emit(Selector *s, const Request *request)
{
    const X86Row *row = &x86_rows[request->opcode];
    assert(x86_has_row(s->features, request->opcode));
    Operands list;
    list.count = 0;
    list_row_operands(s, request, &list);
    Virtual result = list.count && list.at[0].flags & OPERAND_DEFINES ? list.at[0].value : 0;
    if (result)
        tie_result(s, request, &list);
    if (request->merge) {
        list.at[0] = with_role(tied_def_operand(result, list.count), 0);
        list.at[list.count++] = with_role(use_operand(request->merge), ROLE_TIED);
    }
    if (request->mask)
        list.at[list.count++] = with_role(use_operand(request->mask), ROLE_MASK);
    if (row->immediate)
        list.at[list.count++] = with_role(immediate_operand(request->immediate), ROLE_IMMEDIATE);
    for (uint32_t i = 0; i < request->implied.count; i++)
        list.at[list.count++] = request->implied.at[i];

    bool blends = request->opcode >= X86_PBLENDMB && request->opcode <= X86_PBLENDMQ;
    X86Modifiers modifiers = {
        .size = request->size & 3,
        .length = request->length,
        .condition = request->condition,
        .zeroing = request->mask && result && !request->merge && !request->keeps_disabled_lanes && !blends &&
                   row->operands[0].kind != KIND_MASK,
        .broadcast = request->rm.broadcasts,
        .rounding = request->rounding,
        .lock = request->lock,
    };
    MachineInstruction *instruction = x86_emit_raw(s, request->opcode, modifiers, (OperandList){list.at, list.count},
                                                   request->rm.is_memory ? &request->rm.address : NULL);
    bool may_have_effect = request->sets_flags || request->rm.is_memory || function_has(s->fn, ATTR_STRICT_FP);
    if (result && !may_have_effect)
        instruction->flags |= INSTRUCTION_PURE;
    return result;
}

Virtual x86_emit_unary(Selector *s, X86Opcode opcode, X86Size size, Virtual x)
{
    return EMIT(s, opcode, .size = size, .in = {x}, .rm = in_register(x));
}

Virtual x86_emit_binary(Selector *s, X86Opcode opcode, X86Size size, Virtual x, Virtual y)
{
    return EMIT(s, opcode, .size = size, .in = {x}, .rm = in_register(y));
}

Virtual x86_emit_immediate(Selector *s, X86Opcode opcode, X86Size size, Virtual x, int64_t immediate)
{
    return EMIT(s, opcode, .size = size, .rm = in_register(x), .immediate = immediate);
}

Virtual x86_emit_vector(Selector *s, X86Opcode opcode, X86Size length, Virtual x, Virtual y)
{
    return EMIT(s, opcode, .length = length, .in = {x}, .rm = in_register(y));
}

Virtual x86_emit_vector_unary(Selector *s, X86Opcode opcode, X86Size length, Virtual x, int64_t immediate)
{
    return EMIT(s, opcode, .length = length, .rm = in_register(x), .immediate = immediate);
}
