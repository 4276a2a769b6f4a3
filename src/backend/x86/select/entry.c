/* The function's own parameters, and its variable arguments. */
#include "backend/x86/select/arguments.h"

void x86_locate_parameters(Selector *s)
{
    const Signature *signature = s->fn->global->signature;
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        ArgumentPlace place = x86_assign_argument(s, &taken, &signature->params[i], true);
        if (signature->params[i].passing == PASS_BY_VALUE)
            s->values[resolve(s->fn, s->fn->params.at[i])].place = 1 + (uint32_t)place.offset;
    }
}

static Virtual add_entry_register(Selector *s, uint32_t entry, OperandArray *defs, Register reg, X86Size size)
{
    Virtual value = x86_new_register(s, x86_register_file(reg), size);
    array_push(s->machine->arena, defs, fixed_def(value, reg));
    s->code.at[entry].operands = defs->at;
    s->code.at[entry].operand_count = defs->count;
    return value;
}

static void save_variadic_registers(Selector *s, uint32_t entry, OperandArray *defs, Assignment named)
{
    Address area = slot_address(s->register_save_slot - 1);
    for (uint32_t i = named.general; i < GENERAL_ARGUMENT_REGISTERS; i++)
        EMIT(s, X86_MOV_TO, .size = SIZE_64,
             .in = {add_entry_register(s, entry, defs, x86_argument_register((ArgumentPlace){.is_general = true}, i),
                                       SIZE_64)},
             .rm = in_memory(address_plus(area, 8 * i)));
    for (uint32_t i = named.vector; i < VECTOR_ARGUMENT_REGISTERS; i++)
        x86_store_vector(s, address_plus(area, GENERAL_SAVE_SIZE + 16 * i), SIZE_128,
                         add_entry_register(s, entry, defs, XMM0 + i, SIZE_128));
}

void x86_select_entry(Selector *s)
{
    const Signature *signature = s->fn->global->signature;
    if (!x86_check_signature(s, signature))
        return;
    uint32_t entry = s->code.count;
    array_push(s->scratch, &s->code, machine_instruction(s->machine, MACHINE_ENTRY, 0, NULL, 0));
    OperandArray defs = {0};
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        ArgumentPlace place = x86_assign_argument(s, &taken, &signature->params[i], true);
        Value param = s->fn->params.at[i];
        if (!s->values[param].first)
            continue;
        VectorShape shape = x86_register_shape(s, type_of(s->fn, param));
        bool is_scalar = is_general(type_of(s->fn, param));
        for (uint32_t part = 0; part < shape.count; part++) {
            Address address = {.anchor = OPERAND_ARGUMENT, .offset = place.offset + (int32_t)(part << shape.part)};
            X86Size size = is_scalar ? min_u32(element_size(type_of(s->fn, param)), SIZE_64) : shape.part;
            Virtual reg;
            if (place.is_on_stack)
                reg = is_scalar ? x86_load_integer(s, address, size) : x86_load_vector(s, address, size);
            else
                reg = add_entry_register(s, entry, &defs, x86_argument_register(place, part), size);
            x86_define_incoming(s, param, part, reg);
        }
    }
    if (s->register_save_slot)
        save_variadic_registers(s, entry, &defs, taken);
}

void x86_select_va_start(Selector *s, Address list)
{
    if (!s->register_save_slot)
        s->register_save_slot = 1 + x86_new_temporary(s, REGISTER_SAVE_SIZE, 16).target;
    Assignment named = x86_assign_all(s, s->fn->global->signature);
    Virtual stack = x86_address_register(s, (Address){.anchor = OPERAND_ARGUMENT, .offset = (int32_t)named.stack});
    Virtual saved = x86_address_register(s, slot_address(s->register_save_slot - 1));
    EMIT(s, X86_MOV_IMM, .size = SIZE_32, .rm = in_memory(address_plus(list, VA_GENERAL_OFFSET)),
         .immediate = 8 * named.general);
    EMIT(s, X86_MOV_IMM, .size = SIZE_32, .rm = in_memory(address_plus(list, VA_VECTOR_OFFSET)),
         .immediate = GENERAL_SAVE_SIZE + 16 * named.vector);
    EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {stack}, .rm = in_memory(address_plus(list, VA_STACK_AREA)));
    EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {saved}, .rm = in_memory(address_plus(list, VA_SAVE_AREA)));
}
