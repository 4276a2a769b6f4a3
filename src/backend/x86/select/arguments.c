#include "backend/x86/select/arguments.h"

static const Register argument_registers[GENERAL_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register result_registers[] = {RAX, RDX, RCX};

ArgumentPlace x86_assign_argument(const Selector *s, Assignment *taken, const Param *param, bool is_named)
{
    Type type = param->type;
    VectorShape shape = x86_register_shape(s, type);
    uint64_t size = (uint64_t)shape.count << shape.part, alignment = size;
    uint32_t *used = is_general(type) ? &taken->general : &taken->vector;
    if (param->passing == PASS_BY_VALUE) {
        size = param->layout.size;
        alignment = param->layout.align;
    } else if (type != TYPE_F80 && (is_named || shape.part <= SIZE_128) &&
               *used + shape.count <= (is_general(type) ? GENERAL_ARGUMENT_REGISTERS : VECTOR_ARGUMENT_REGISTERS)) {
        *used += shape.count;
        return (ArgumentPlace){.is_general = is_general(type), .first = *used - shape.count};
    }
    uint64_t offset = align_up(taken->stack, max_u64(alignment, 8));
    taken->stack = offset + align_up(size, 8);
    taken->stack_alignment = max_u32(taken->stack_alignment, (uint32_t)alignment);
    return (ArgumentPlace){.is_on_stack = true, .offset = (int32_t)offset};
}

Assignment x86_assign_all(const Selector *s, const Signature *signature)
{
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++)
        x86_assign_argument(s, &taken, &signature->params[i], !signature->is_variadic || i < signature->fixed_count);
    return taken;
}

Register x86_argument_register(ArgumentPlace place, uint32_t part)
{
    assert(!place.is_on_stack);
    assert(place.first + part < (place.is_general ? GENERAL_ARGUMENT_REGISTERS : VECTOR_ARGUMENT_REGISTERS));
    return place.is_general ? argument_registers[place.first + part] : (Register)(XMM0 + place.first + part);
}

bool x86_check_signature(Selector *s, const Signature *signature)
{
    uint32_t general = 0, vector = 0;
    bool has_mask = false;
    for (uint32_t i = 0; i < signature->param_count; i++)
        has_mask |= is_mask(signature->params[i].type);
    for (uint32_t i = 0; i < signature->result_count; i++) {
        Type type = signature->results[i].type;
        has_mask |= is_mask(type);
        *(is_general(type) ? &general : &vector) += x86_register_shape(s, type).count;
    }
    if (has_mask)
        x86_report_unsupported(s, "passing or returning a vector of i1");
    else if (general > COUNT_OF(result_registers) || vector > VECTOR_ARGUMENT_REGISTERS)
        x86_report_unsupported(s, "a result that does not fit the registers");
    return !s->failed;
}

/* Other compilers leave anything above the low byte of a _Bool. */
void x86_define_incoming(Selector *s, Value value, uint32_t part, Virtual reg)
{
    if (value && s->values[value].first)
        x86_define_whole_register(s, value, part,
                                  type_of(s->fn, value) == TYPE_I1 ? x86_emit_immediate(s, X86_AND_IMM, SIZE_32, reg, 1)
                                                                   : reg);
}

Register x86_next_result_register(Assignment *taken, Type type)
{
    assert(type != TYPE_F80 && (!is_general(type) || taken->general < COUNT_OF(result_registers)));
    return is_general(type) ? result_registers[taken->general++] : (Register)(XMM0 + taken->vector++);
}
