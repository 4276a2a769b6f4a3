/* One instruction to bytes, in the shortest of the legacy, VEX and EVEX forms that can express it. */
#include "backend/x86/isa/instructions.h"
#include "base/bits.h"

#include <assert.h>
#include <string.h>

/* An instruction's operands, sorted into the fields of its encoding. */
typedef struct Fields {
    uint8_t registers[FIELD_CL + 1];
    uint8_t present; /* a bit for each X86Field */
    uint8_t rm_kind;
    bool needs_rex; /* spl, bpl, sil or dil */
    bool w, x, b;
} Fields;

X86Size x86_operand_size(const X86Instruction *instruction, X86Kind kind)
{
    if (kind < KIND_GPR)
        return (X86Size)kind;
    if (kind == KIND_GPR)
        return instruction->size;
    if (kind >= KIND_XMM)
        return kind == KIND_XMM ? SIZE_128 : SIZE_64;
    return max_u32(instruction->length, SIZE_128) - (kind - KIND_VECTOR);
}

X86Form x86_form_of(const X86Instruction *instruction)
{
    uint32_t forms = x86_rows[instruction->opcode].forms;
    if (forms == LEGACY || (forms & LEGACY && !instruction->avx))
        return LEGACY;
    const uint8_t *registers = instruction->registers;
    uint32_t numbers = registers[0] | registers[1] | registers[2] | registers[3] | instruction->address.index;
    bool needs_evex = numbers >= 16 || instruction->length == SIZE_512 || instruction->mask || instruction->broadcast ||
                      instruction->rounding;
    X86Form form = needs_evex || !(forms & VEX) ? EVEX : VEX;
    assert(forms & form);
    return form;
}

static FeatureSet evex_features(const X86Row *row, bool is_short)
{
    return FEATURE(AVX512F) | feature_bit(row->evex_feature) | (is_short ? FEATURE(AVX512VL) : 0);
}

static bool has_length(const X86Row *row)
{
    for (uint32_t i = 0; i < X86_MAX_OPERANDS; i++) {
        if (row->operands[i].kind == KIND_VECTOR)
            return true;
    }
    return false;
}

FeatureSet x86_needed_features(const X86Instruction *instruction)
{
    const X86Row *row = &x86_rows[instruction->opcode];
    X86Form form = x86_form_of(instruction);
    if (form == EVEX)
        return evex_features(row, instruction->length < SIZE_512 && has_length(row));
    FeatureSet needed = feature_bit(row->feature);
    if (form == VEX && row->traits & V_NAMED)
        needed |= row->traits & WIDE_NEEDS_AVX2 && instruction->length == SIZE_256 ? FEATURE(AVX2) : FEATURE(AVX);
    return needed;
}

bool x86_has_row(FeatureSet features, X86Opcode opcode)
{
    const X86Row *row = &x86_rows[opcode];
    if (row->forms == EVEX)
        return has_features(features, evex_features(row, !(row->traits & ONLY_512) && has_length(row)));
    return row->forms && has_feature(features, row->feature);
}

static Fields sort_operands(const X86Instruction *instruction, const X86Row *row)
{
    Fields fields = {.registers[FIELD_REG] = row->digit};
    for (uint32_t i = 0; i < X86_MAX_OPERANDS && row->operands[i].field; i++) {
        X86OperandForm operand = row->operands[i];
        fields.present |= 1 << operand.field;
        if (operand.field == FIELD_RM) {
            fields.rm_kind = operand.kind;
            if (instruction->memory)
                continue;
        }
        fields.registers[operand.field] = instruction->registers[i];
        if (operand.kind == KIND_GPR8 || (operand.kind == KIND_GPR && instruction->size == SIZE_8))
            fields.needs_rex |= instruction->registers[i] >= RSP;
    }
    fields.w = row->traits & SETS_W || (row->traits & SIZED && instruction->size == SIZE_64);
    if (instruction->memory) {
        fields.b = instruction->address.base & 8;
        fields.x = instruction->address.index & 8;
    } else {
        fields.b = (fields.registers[FIELD_RM] | fields.registers[FIELD_OPCODE]) & 8;
        fields.x = fields.registers[FIELD_RM] & 16;
    }
    return fields;
}

static uint8_t *put_legacy_prefixes(const X86Instruction *instruction, const X86Row *row, const Fields *fields,
                                    X86Encoded *encoded, uint8_t *out)
{
    static const uint8_t prefix_bytes[] = {[PREFIX_66] = 0x66, [PREFIX_F3] = 0xf3, [PREFIX_F2] = 0xf2};
    if (row->traits & WORD_FORM && instruction->size == SIZE_16)
        *out++ = 0x66;
    if (instruction->lock)
        *out++ = 0xf0;
    if (row->prefix)
        *out++ = prefix_bytes[row->prefix];
    uint32_t r = row->traits & FIXED_MODRM ? 0 : fields->registers[FIELD_REG] >> 3;
    uint32_t rex = fields->w << 3 | r << 2 | fields->x << 1 | fields->b;
    encoded->has_rex = rex || fields->needs_rex;
    if (encoded->has_rex)
        *out++ = (uint8_t)(0x40 | rex);
    if (row->map != MAP_PLAIN)
        *out++ = 0x0f;
    if (row->map > MAP_0F)
        *out++ = row->map == MAP_0F38 ? 0x38 : 0x3a;
    return out;
}

static uint8_t *put_vex_prefix(const X86Instruction *instruction, const X86Row *row, const Fields *fields, uint8_t *out)
{
    bool r = fields->registers[FIELD_REG] & 8;
    bool l = row->traits & SETS_L || instruction->length == SIZE_256;
    uint32_t last = (~fields->registers[FIELD_VVVV] & 15) << 3 | l << 2 | row->prefix;
    if (row->map == MAP_0F && !fields->x && !fields->b && !fields->w) {
        *out++ = 0xc5;
        *out++ = (uint8_t)(!r << 7 | last);
    } else {
        *out++ = 0xc4;
        *out++ = (uint8_t)(!r << 7 | !fields->x << 6 | !fields->b << 5 | row->map);
        *out++ = (uint8_t)(fields->w << 7 | last);
    }
    return out;
}

static uint8_t *put_evex_prefix(const X86Instruction *instruction, const X86Row *row, const Fields *fields,
                                uint8_t *out)
{
    uint32_t reg = fields->registers[FIELD_REG], vvvv = fields->registers[FIELD_VVVV];
    bool high_v = (row->traits & VECTOR_INDEX ? instruction->address.index : vvvv) & 16;
    bool w = fields->w || row->traits & EVEX_SETS_W || (row->element == 8 && !(row->traits & SIZED));
    uint32_t length = x86_operand_size(instruction, KIND_VECTOR) - SIZE_128;
    if (instruction->rounding)
        length = (instruction->rounding - ROUNDING_TO_NEAREST) % 4;
    bool b = instruction->broadcast || instruction->rounding;
    *out++ = 0x62;
    *out++ = (uint8_t)(!(reg & 8) << 7 | !fields->x << 6 | !fields->b << 5 | !(reg & 16) << 4 | row->map);
    *out++ = (uint8_t)(w << 7 | (~vvvv & 15) << 3 | 4 | row->prefix);
    *out++ = (uint8_t)(instruction->zeroing << 7 | length << 5 | b << 4 | !high_v << 3 | instruction->mask);
    return out;
}

/* EVEX counts a one-byte displacement in units of the memory operand. */
static int32_t displacement_unit(const X86Instruction *instruction, const X86Row *row, X86Kind kind)
{
    bool by_length =
        kind >= KIND_GPR && kind < KIND_XMM && !instruction->broadcast && !(row->traits & (VECTOR_INDEX | SOME_LANES));
    return by_length ? 1 << x86_operand_size(instruction, kind) : row->element;
}

static uint8_t *put_address(const X86Address *address, uint32_t reg, int32_t unit, uint8_t *out,
                            uint8_t **displacement_at)
{
    enum { SIB_FOLLOWS = 4, NO_INDEX = 4, NO_BASE = 5 };
    enum { MOD_NONE = 0x00, MOD_BYTE = 0x40, MOD_LONG = 0x80 };
    int32_t displacement = address->displacement;
    bool has_base = address->base < RIP;
    uint32_t base = has_base ? address->base & 7 : NO_BASE;
    uint32_t mod = MOD_LONG;
    if (!has_base || (!address->symbolic && displacement == 0 && base != NO_BASE))
        mod = MOD_NONE;
    else if (!address->symbolic && !(displacement & (unit - 1)) && fits_signed(displacement >> trailing_zeros(unit), 8))
        mod = MOD_BYTE;

    if (address->has_index || base == SIB_FOLLOWS || address->base == NO_ADDRESS_REGISTER) {
        *out++ = (uint8_t)(mod | reg << 3 | SIB_FOLLOWS);
        *out++ =
            (uint8_t)((address->has_index ? address->scale << 6 | (address->index & 7) << 3 : NO_INDEX << 3) | base);
    } else {
        *out++ = (uint8_t)(mod | reg << 3 | base);
    }
    *displacement_at = out;
    if (mod == MOD_BYTE) {
        *out++ = (uint8_t)(displacement >> trailing_zeros(unit));
    } else if (mod == MOD_LONG || !has_base) {
        memcpy(out, &displacement, 4);
        out += 4;
    }
    return out;
}

static uint32_t immediate_bytes(const X86Instruction *instruction, X86Immediate kind)
{
    switch (kind) {
    case IMMEDIATE_NONE: return 0;
    case IMMEDIATE_BYTE: return 1;
    case IMMEDIATE_RELATIVE: return 4;
    case IMMEDIATE_FULL: return 1U << instruction->size;
    case IMMEDIATE_SHRINKING:
        if (fits_signed(instruction->immediate, 8))
            return 1;
        break;
    case IMMEDIATE_SIZED: break;
    }
    return 1U << min_u32(instruction->size, SIZE_32);
}

X86Encoded x86_encode(const X86Instruction *instruction, uint8_t *out)
{
    const X86Row *row = &x86_rows[instruction->opcode];
    Fields fields = sort_operands(instruction, row);
    X86Form form = x86_form_of(instruction);
    X86Encoded encoded = {0};
    uint8_t *start = out;

    if (instruction->address.thread_relative)
        *out++ = 0x64;
    if (form == LEGACY)
        out = put_legacy_prefixes(instruction, row, &fields, &encoded, out);
    else if (form == VEX)
        out = put_vex_prefix(instruction, row, &fields, out);
    else
        out = put_evex_prefix(instruction, row, &fields, out);

    uint32_t immediate_size = immediate_bytes(instruction, row->immediate);
    uint32_t opcode = row->opcode + (fields.registers[FIELD_OPCODE] & 7);
    if (row->traits & CONDITIONAL)
        opcode += instruction->condition;
    if (row->traits & BYTE_FORM && instruction->size == SIZE_8)
        opcode -= 1;
    else if (row->immediate == IMMEDIATE_SHRINKING && immediate_size == 1)
        opcode += 2;
    *out++ = (uint8_t)opcode;

    uint8_t *displacement_at = out;
    uint32_t reg = fields.registers[FIELD_REG] & 7;
    if (instruction->memory) {
        int32_t unit = form == EVEX ? displacement_unit(instruction, row, fields.rm_kind) : 1;
        out = put_address(&instruction->address, reg, unit, out, &displacement_at);
    } else if (fields.present & 1 << FIELD_RM) {
        *out++ = (uint8_t)(0xc0 | reg << 3 | (fields.registers[FIELD_RM] & 7));
    } else if (row->traits & FIXED_MODRM) {
        *out++ = row->digit;
    }
    if (fields.present & 1 << FIELD_IMMEDIATE)
        *out++ = (uint8_t)(fields.registers[FIELD_IMMEDIATE] << 4);
    memcpy(out, &instruction->immediate, sizeof instruction->immediate);
    encoded.length = (uint8_t)(out + immediate_size - start);
    encoded.displacement_at = (uint8_t)(displacement_at - start);
    return encoded;
}
