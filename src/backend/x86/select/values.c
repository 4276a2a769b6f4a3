/* The registers of IR values, and the operands that an instruction can absorb. */
#include "backend/x86/select/selector.h"

enum { PHI_INPUTS_INSPECTED = 4, PHI_DEPTH_INSPECTED = 2 };

VectorShape x86_shape_of_lanes(CpuLevel level, uint32_t lanes, X86Size lane)
{
    uint32_t whole = log2_ceil(lanes) + lane;
    X86Size part = min_u32(whole, x86_vector_size(level));
    return (VectorShape){.lanes = 1U << (part - lane), .count = 1U << (whole - part), .lane = lane, .part = part};
}

VectorShape x86_shape_of_type(CpuLevel level, Type type)
{
    if (is_general(type))
        return (VectorShape){.lanes = 1, .count = type == TYPE_I128 ? 2 : 1, .lane = SIZE_64, .part = SIZE_64};
    return x86_shape_of_lanes(level, type_lanes(type), element_size(type));
}

VectorShape x86_shape_of(const Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    if (is_mask(type))
        return x86_shape_of_lanes(s->level, type_lanes(type), s->values[value].mask_size);
    return x86_shape_of_type(s->level, type);
}

uint32_t x86_file_of(const Selector *s, Type type)
{
    return is_general(type) ? FILE_GENERAL : is_mask(type) && s->level == CPU_AVX512 ? FILE_MASK : FILE_VECTOR;
}

/* Whether the register of a narrow integer is zero above it. Every 32-bit instruction clears the upper half. */
static bool is_zero_extended(const Selector *s, Value value, uint32_t depth)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    if (type == TYPE_I1)
        return true;
    switch (op_of(fn, value)) {
    case OP_CONST:
    case OP_LOAD:
    case OP_ZEXT:
    case OP_LSHR: return true;
    case OP_AND: return type == TYPE_I32 || is_const(fn, operand(fn, value, 1));
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_ASHR:
    case OP_SEXT:
    case OP_UDIV:
    case OP_UREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_BSWAP:
    case OP_FSHL:
    case OP_FSHR:
    case OP_SELECT: return type == TYPE_I32;
    case OP_PHI: {
        ValueList inputs = operands_of(fn, value);
        bool all = depth < PHI_DEPTH_INSPECTED && inputs.count <= PHI_INPUTS_INSPECTED;
        for (uint32_t i = 0; all && i < inputs.count; i++)
            all = is_zero_extended(s, inputs.at[i], depth + 1);
        return all;
    }
    default: return false;
    }
}

/* Whether a conversion leaves the registers as they are. */
static bool changes_nothing(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value x = operand(fn, value, 0);
    Type to = type_of(fn, value), from = type_of(fn, x);
    switch (op_of(fn, value)) {
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SPACE_CAST: return true;
    case OP_TRUNC: return !is_vector(to) && to != TYPE_I1;
    case OP_ZEXT: return !is_vector(to) && to != TYPE_I128 && !is_const(fn, x) && is_zero_extended(s, x, 0);
    case OP_BITCAST: return !is_general(to) && !is_general(from) && !is_mask(to) && !is_mask(from);
    default: return false;
    }
}

static Virtual registers_of(Selector *s, Value value)
{
    ValueState *state = &s->values[value];
    if (!state->first) {
        VectorShape shape = x86_held_shape(s, value);
        uint32_t file = x86_file_of(s, type_of(s->fn, value));
        state->first = x86_new_register(s, file, shape.part);
        for (uint32_t part = 1; part < shape.count; part++)
            x86_new_register(s, file, shape.part);
        s->may_have_dead_code |= shape.count > 1;
    }
    return state->first;
}

Virtual x86_use_part(Selector *s, Value value, uint32_t part)
{
    bool may_differ_in_shape = s->level != s->function->level || s->values[value].is_whole;
    if (s->values[value].first && !may_differ_in_shape)
        return s->values[value].first + part;
    while (opcode_has(op_of(s->fn, value), TRAIT_CONVERSION) && changes_nothing(s, value)) {
        /* The operand has gained the conversion's users, so none of its own can absorb it. */
        value = operand(s->fn, value, 0);
        s->uses[value] += 1;
    }
    bool is_in_register = op_of(s->fn, value) == OP_PARAM && !s->values[value].place;
    if (is_floating(s->fn, value) && !is_in_register)
        return x86_materialize(s, value, part);
    return x86_part_at_level(s, value, registers_of(s, value), part);
}

Virtual x86_use_extended(Selector *s, Value value, bool is_signed, X86Size size)
{
    static const X86Opcode zero_extensions[] = {X86_MOVZB, X86_MOVZW, X86_MOV};
    static const X86Opcode sign_extensions[] = {X86_MOVSB, X86_MOVSW, X86_MOVSL};
    Type type = type_of(s->fn, value);
    X86Size from = element_size(type);
    if (from >= size || (!is_signed && is_zero_extended(s, value, 0)))
        return use(s, value);
    if (is_const(s->fn, value))
        return x86_constant_register(s, signed_const(s->fn, value) & (int64_t)low_bits_mask(8U << size));
    if (type == TYPE_I1)
        return x86_emit_unary(s, X86_NEG, size, use(s, value));
    if (is_signed)
        return EMIT(s, sign_extensions[from], .size = size, .rm = x86_source_of(s, value, from));
    return EMIT(s, zero_extensions[from], .size = SIZE_32, .rm = in_register(use(s, value)));
}

bool x86_is_foldable_load(const Selector *s, Value value)
{
    return is_absorbable(s, value, OP_LOAD) && access_is_plain(inst_of(s->fn, value)->access) &&
           s->values[value].epoch == s->values[s->root].epoch && !s->values[value].first;
}

Source x86_source_of(Selector *s, Value value, X86Size size)
{
    const Function *fn = s->fn;
    if (x86_is_foldable_load(s, value) && element_size(type_of(fn, value)) >= size)
        return in_memory(x86_match_address(s, operand(fn, value, 0)));
    if (is_const(fn, value) && is_float(type_of(fn, value)) && immediate_of(fn, value))
        return in_memory(x86_pooled_constant(s, &(uint64_t){immediate_of(fn, value)}, 1U << size));
    return in_register(use(s, value));
}

bool x86_is_immediate(const Selector *s, Value value, int64_t *immediate)
{
    if (!is_const(s->fn, value))
        return false;
    *immediate = type_of(s->fn, value) == TYPE_I1 ? (int64_t)immediate_of(s->fn, value) : signed_const(s->fn, value);
    return fits_signed(*immediate, 32);
}

Value x86_complemented(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    if (op_of(fn, value) != OP_XOR)
        return NO_VALUE;
    bool inverts = const_equals(fn, operand(fn, value, 1), low_bits_mask(element_bits(type_of(fn, value))));
    return inverts ? operand(fn, value, 0) : NO_VALUE;
}

void x86_set_alias(Selector *s, Virtual wanted, Virtual reg)
{
    array_extend_zeroed(s->scratch, &s->aliases, wanted + 1);
    s->aliases.at[wanted] = reg;
}

void x86_define_part(Selector *s, Value value, uint32_t part, Virtual reg)
{
    if (s->values[value].first)
        x86_set_alias(s, s->values[value].first + part, reg);
}

void x86_define(Selector *s, Value value, Virtual reg)
{
    Virtual wanted = s->values[value].first;
    MachineInstruction *last = s->code.count ? &array_last(&s->code) : NULL;
    bool is_fresh = last && last->operand_count && reg == s->machine->values.count - 1 &&
                    last->operands[0].flags & OPERAND_DEFINES && last->operands[0].value == reg;
    if (wanted && is_fresh) {
        last->operands[0].value = wanted;
        s->machine->values.at[wanted] = array_pop(&s->machine->values);
    } else {
        x86_define_part(s, value, 0, reg);
    }
}

void x86_report_unsupported(Selector *s, const char *what)
{
    report_error(&s->fn->module->context->diagnostics, s->loc ? s->loc : s->fn->global->loc,
                 "%s is not supported on x86-64", what);
    s->failed = true;
}
