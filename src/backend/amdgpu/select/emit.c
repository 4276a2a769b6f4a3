/* Making machine instructions, and fitting their operands to the encodings. */
#include "backend/amdgpu/select/selector.h"

static uint32_t constant_code(Source source)
{
    return inline_constant(source.bits, source.flags & SOURCE_HALF ? 16 : 32U * source.width);
}

static bool needs_literal(Source source)
{
    return source.kind == SOURCE_CONSTANT && constant_code(source) == AMD_LITERAL;
}

static bool fits_literal(Source source)
{
    return source.width == 1 || (source.flags & SOURCE_DOUBLE ? !(uint32_t)source.bits : source.bits <= INT32_MAX);
}

static uint32_t literal_of(Source source)
{
    return (uint32_t)(source.flags & SOURCE_DOUBLE ? source.bits >> 32
                      : source.flags & SOURCE_HALF ? source.bits & 0xffff
                                                   : source.bits);
}

Source fresh_register(Selector *s, uint32_t file, uint32_t width)
{
    VirtualRegister value = machine_add_value(s->machine, file, width, 4);
    array_extend_zeroed(s->arena, &s->step_of_register, value + 1);
    s->step_of_register.at[value] = s->step;
    return (Source){
        .kind = file == SCALAR_FILE ? SOURCE_SCALAR : SOURCE_VECTOR, .width = (uint8_t)width, .value = value};
}

MachineOperand source_operand(const Selector *s, Source source)
{
    if (source.kind == SOURCE_NONE)
        return (MachineOperand){0};
    assert(is_register_source(source));
    MachineOperand operand = use_operand(source.value);
    if (source.width != s->machine->values.at[source.value].width) {
        operand.part = source.part;
        operand.width = source.width;
    }
    return operand;
}

void draft_begin(Draft *draft, Selector *s)
{
    draft->selector = s;
    draft->code_count = draft->operand_count = 0;
}

Code *draft_code(Draft *draft, AmdOpcode opcode)
{
    assert(draft->code_count < LONGEST_SEQUENCE && amd_has(draft->selector->processor, opcode));
    draft->codes[draft->code_count] = make_code(opcode);
    return &draft->codes[draft->code_count++];
}

uint32_t draft_operand(Draft *draft, MachineOperand operand)
{
    assert(draft->operand_count < MAX_DRAFT_OPERANDS);
    draft->operands[draft->operand_count] = operand;
    return draft->operand_count++;
}

void draft_refer(Draft *draft, Field field, uint32_t operand, uint32_t offset, uint32_t width)
{
    set_field(&draft->codes[draft->code_count - 1], field, FIRST_PLACEHOLDER + operand * PLACEHOLDER_STRIDE + offset,
              width);
}

Source draft_define(Draft *draft, Field field, uint32_t file, uint32_t width, uint32_t flags)
{
    Source result = fresh_register(draft->selector, file, width);
    MachineOperand operand = with_flags(def_operand(result.value), flags);
    if (flags & OPERAND_HINTED)
        operand.reg = AMD_VCC;
    draft_refer(draft, field, draft_operand(draft, operand), 0, width);
    return result;
}

void draft_read(Draft *draft, uint32_t position, Source source)
{
    Code *code = &draft->codes[draft->code_count - 1];
    Field field = FIELD_SRC0 + position;

    assert(!is_double_literal(source) || !(source.flags & (SOURCE_NEGATED | SOURCE_ABSOLUTE)));
    code->traits |= source.flags & SOURCE_HALF || code->instruction.opcode == V_CVT_F16_F32 ? CODE_HAS_HALVES : 0;
    code->instruction.neg |= (uint8_t)((source.flags & SOURCE_NEGATED ? 1 : 0) << position);
    code->instruction.abs |= (uint8_t)((source.flags & SOURCE_ABSOLUTE ? 1 : 0) << position);
    if (is_register_source(source))
        draft_refer(draft, field, draft_operand(draft, source_operand(draft->selector, source)), 0, source.width);
    else if (source.kind != SOURCE_NONE)
        set_field(code, field, source.kind == SOURCE_FIXED ? source.value : constant_code(source), source.width);
    if (needs_literal(source))
        code->instruction.literal = literal_of(source);
}

void append_instruction(Selector *s, MachineInstruction instruction)
{
    InstructionArray *list = &s->machine->blocks.at[s->block].instructions;
    array_push(s->machine->arena, list, instruction);
    if (s->is_in_finished_block) {
        array_last(list) = list->at[list->count - 2];
        list->at[list->count - 2] = instruction;
    }
}

MachineInstruction *draft_commit(Draft *draft, uint32_t flags)
{
    Selector *s = draft->selector;
    CodeArray *templates = &s->unit->templates;
    MachineInstruction instruction =
        machine_instruction(s->machine, AMD_SEQUENCE, s->loc, draft->operands, draft->operand_count);

    instruction.flags = (uint16_t)flags;
    instruction.modifiers = templates->count;
    if (flags & (INSTRUCTION_PURE | INSTRUCTION_REMATERIALIZES) && !(flags & INSTRUCTION_LOADS) &&
        draft->code_count == 1)
        draft->codes[0].traits |= CODE_PURE;
    draft->codes[draft->code_count - 1].traits |= CODE_ENDS_SEQUENCE;
    for (uint32_t i = 0; i < draft->code_count; i++)
        array_push(s->arena, templates, draft->codes[i]);
    append_instruction(s, instruction);
    return &array_last(&s->machine->blocks.at[s->block].instructions) - s->is_in_finished_block;
}

void emit_simple(Selector *s, AmdOpcode opcode, int32_t immediate)
{
    Draft draft;
    draft_begin(&draft, s);
    draft_code(&draft, opcode)->instruction.offset = immediate;
    draft_commit(&draft, 0);
}

void emit_drain(Selector *s, uint32_t counters)
{
    Draft draft;
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, S_NOP);
    code->traits = CODE_ONLY_WAITS;
    code->drains = (uint8_t)counters;
    draft_commit(&draft, 0);
}

void legalize_scalar_sources(Selector *s, Source *a, Source *b)
{
    *a = unflagged(*a);
    *b = unflagged(*b);
    if (is_vector_source(*a) || (needs_literal(*a) && !fits_literal(*a)))
        *a = in_sgpr(s, *a);
    if (is_vector_source(*b) || (needs_literal(*b) && (!fits_literal(*b) || (needs_literal(*a) && a->bits != b->bits))))
        *b = in_sgpr(s, *b);
}

Source scalar_op(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b)
{
    Draft draft;
    legalize_scalar_sources(s, &a, &b);
    draft_begin(&draft, s);
    draft_code(&draft, opcode);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, width, 0);
    draft_read(&draft, 0, a);
    draft_read(&draft, 1, b);
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

/* The opcode that takes the first two sources the other way round, or AMD_OPCODE_COUNT. */
static AmdOpcode reversed(AmdOpcode opcode)
{
    switch (opcode) {
    case V_SUB_U32: return V_SUBREV_U32;
    case V_SUB_F32: return V_SUBREV_F32;
    case V_ADD_U32:
    case V_ADD_CO_U32:
    case V_ADDC_CO_U32:
    case V_AND_B32:
    case V_OR_B32:
    case V_XOR_B32:
    case V_XNOR_B32:
    case V_MIN_I32:
    case V_MAX_I32:
    case V_MIN_U32:
    case V_MAX_U32:
    case V_MUL_U32_U24:
    case V_MUL_I32_I24:
    case V_MUL_HI_U32_U24:
    case V_ADD_F32:
    case V_MUL_F32:
    case V_MIN_F32:
    case V_MAX_F32:
    case V_FMA_F32:
    case V_FMA_F64:
    case V_ADD_F64:
    case V_MUL_F64: return opcode;
    default: return AMD_OPCODE_COUNT;
    }
}

static Source moved(Source to, Source from)
{
    to.flags = from.flags;
    return to;
}

/* The constant bus carries the scalar registers and the literal that a vector instruction reads. */
typedef struct Bus {
    Source taken[3];
    uint32_t count, limit;
    bool may_add_literal;
} Bus;

static bool is_on_bus(const Bus *bus, Source source)
{
    for (uint32_t i = 0; i < bus->count; i++) {
        if (same_source(bus->taken[i], source))
            return true;
    }
    return false;
}

static Source put_on_bus(Selector *s, Bus *bus, Source source)
{
    if (source.kind == SOURCE_NONE || is_vector_source(source) ||
        (source.kind == SOURCE_CONSTANT && !needs_literal(source)) || is_on_bus(bus, source))
        return source;
    if (source.kind == SOURCE_CONSTANT && bus->count < bus->limit) {
        if (!bus->may_add_literal || !fits_literal(source))
            source = moved(in_sgpr(s, source), source);
        else
            bus->may_add_literal = false;
    }
    if (bus->count == bus->limit)
        return moved(in_vgpr(s, source), source);
    bus->taken[bus->count++] = source;
    return source;
}

static bool is_wide_shift(AmdOpcode opcode)
{
    return opcode == V_LSHLREV_B64 || opcode == V_LSHRREV_B64 || opcode == V_ASHRREV_I64;
}

AmdOpcode legalize_vector_sources(Selector *s, AmdOpcode opcode, Source sources[3], bool is_long)
{
    if (is_vector_source(sources[0]) && !is_vector_source(sources[1]) && reversed(opcode) != AMD_OPCODE_COUNT) {
        Source first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
        opcode = reversed(opcode);
    }
    AmdFormat format = amd_format(s->processor, opcode);
    bool is_short = !is_long && sources[2].kind == SOURCE_NONE &&
                    !((sources[0].flags | sources[1].flags) & (SOURCE_NEGATED | SOURCE_ABSOLUTE)) &&
                    (format == AMD_VOP1 || (format == AMD_VOP2 && is_vector_source(sources[1])));
    Bus bus = {.limit = is_cdna(s->processor) || is_wide_shift(opcode) ? 1 : 2,
               .may_add_literal = !is_cdna(s->processor) || is_short};

    if (sources[2].flags & SOURCE_MASK)
        sources[2] = put_on_bus(s, &bus, sources[2].kind == SOURCE_CONSTANT ? in_sgpr(s, sources[2]) : sources[2]);
    /* Registers first, widest first: a constant in a VGPR is cheaper to come by than a copy. */
    for (uint32_t round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < 3; i++) {
            if (round == (sources[i].kind == SOURCE_CONSTANT ? 2U : sources[i].width == 1))
                sources[i] = put_on_bus(s, &bus, sources[i]);
        }
    }
    return opcode;
}

static Source draft_vector_op(Draft *draft, AmdOpcode opcode, uint32_t width, const Source sources[3], uint32_t flags)
{
    Code *code = draft_code(draft, opcode);
    Source result = draft_define(draft, FIELD_DST, VECTOR_FILE, width, flags);
    for (uint32_t i = 0; i < 3; i++)
        draft_read(draft, i, sources[i]);
    /* v_fmac is half the size. */
    if ((opcode == V_FMA_F32 || opcode == V_FMA_F64) && is_vector_source(sources[2]) && !code->instruction.neg) {
        draft->operands[0].flags |= OPERAND_PREFERS;
        draft->operands[0].partner = (uint8_t)(draft->operand_count - 1);
    }
    return result;
}

uint32_t arithmetic_flags(const Selector *s)
{
    return function_has(s->fn, ATTR_STRICT_FP) && s->is_rounding ? 0 : INSTRUCTION_PURE;
}

Source vector_op(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b, Source c)
{
    Draft draft;
    Source sources[] = {a, b, c};
    opcode = legalize_vector_sources(s, opcode, sources, false);
    /* gfx90a misreads a count that is in the wave's last register, which the first of a pair never is. */
    bool needs_pair = amd_suffers(s->processor, AMD_ERRATUM_SHIFT_BY_LAST_VGPR) && is_wide_shift(opcode) &&
                      is_vector_source(sources[0]);
    if (needs_pair)
        sources[0] = join_pair(s, sources[0], NO_SOURCE);
    draft_begin(&draft, s);
    Source result = draft_vector_op(&draft, opcode, width, sources, 0);
    if (needs_pair)
        draft.codes[0].widths[FIELD_SRC0] = 1;
    draft_commit(&draft, arithmetic_flags(s));
    return result;
}

Source vector_op_with_carry(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b, Source c, Source *carry)
{
    Draft draft;
    Source sources[] = {a, b, c};
    bool forwards_badly =
        amd_suffers(s->processor, AMD_ERRATUM_MAD_FORWARDING) && (opcode == V_MAD_U64_U32 || opcode == V_MAD_I64_I32);

    opcode = legalize_vector_sources(s, opcode, sources, true);
    draft_begin(&draft, s);
    Source result = draft_vector_op(&draft, opcode, width, sources, forwards_badly ? OPERAND_EARLY : 0);
    if (carry)
        *carry = flagged(draft_define(&draft, FIELD_CARRY, SCALAR_FILE, s->mask_width, OPERAND_HINTED),
                         SOURCE_MASK | SOURCE_WITHIN_EXEC);
    else if (is_cdna(s->processor) || amd_format(s->processor, opcode) == AMD_VOP2)
        draft_define(&draft, FIELD_CARRY, SCALAR_FILE, s->mask_width, OPERAND_HINTED);
    else
        set_field(&draft.codes[0], FIELD_CARRY, AMD_NULL, 1);
    draft_commit(&draft, arithmetic_flags(s));
    return result;
}

Source vector_compare(Selector *s, AmdOpcode opcode, Source a, Source b)
{
    Draft draft;
    Source sources[] = {a, b, NO_SOURCE};
    legalize_vector_sources(s, opcode, sources, true);
    draft_begin(&draft, s);
    draft_code(&draft, opcode);
    Source mask = draft_define(&draft, FIELD_DST, SCALAR_FILE, s->mask_width, OPERAND_HINTED);
    draft_read(&draft, 0, sources[0]);
    draft_read(&draft, 1, sources[1]);
    draft_commit(&draft, arithmetic_flags(s));
    return flagged(mask, SOURCE_WITHIN_EXEC);
}
