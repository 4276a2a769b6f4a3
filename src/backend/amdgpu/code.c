/* Facts about single instructions. */
#include "backend/amdgpu/backend.h"

uint32_t inline_constant(uint64_t bits, uint32_t size)
{
    /* 0.5, 1, 2 and 4 are a step of the exponent apart. */
    static const struct {
        uint64_t half, step, inverse_two_pi;
    } floats[] = {
        [16 / 32] = {0x3800, 0x400, 0x3118},
        [32 / 32] = {0x3f000000, 0x800000, 0x3e22f983},
        [64 / 32] = {0x3fe0000000000000, 0x10000000000000, 0x3fc45f306dc9c882},
    };
    int64_t number = sign_extend(bits, size);
    if (number >= -16 && number <= 64)
        return (uint32_t)(number >= 0 ? AMD_INTEGER_0 + number : AMD_INTEGER_MINUS_1 - 1 - number);

    uint64_t magnitude = bits & low_bits_mask(size - 1);
    for (uint32_t i = 0; i < 4; i++) {
        if (magnitude == floats[size / 32].half + i * floats[size / 32].step)
            return AMD_FLOAT_HALF + 2 * i + (number < 0);
    }
    return number > 0 && magnitude == floats[size / 32].inverse_two_pi ? AMD_FLOAT_HALF + 8 : AMD_LITERAL;
}

void set_constant_field(Code *code, uint32_t field, uint32_t bits)
{
    set_field(code, field, inline_constant(bits, 32), 1);
    if (field_at(code, field) == AMD_LITERAL)
        code->instruction.literal = bits;
}

bool code_reads(const Code *code, uint32_t first, uint32_t width)
{
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        if (field_overlaps(code, field, first, width) && field_is_read(code, field))
            return true;
    }
    return (code->traits & CODE_READS_VCC && first < AMD_VCC + 2 && AMD_VCC < first + width) ||
           (code->traits & CODE_READS_M0 && first == AMD_M0);
}

bool code_writes(const Code *code, uint32_t first, uint32_t width)
{
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        if (field_overlaps(code, field, first, width) && field_is_written(code, field))
            return true;
    }
    return code->traits & CODE_WRITES_EXEC && first == AMD_EXEC;
}

bool code_depends_on_exec(const Unit *unit, const Code *code)
{
    AmdOpcode opcode = code->instruction.opcode;
    if (opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32)
        return false;
    /* Hardware ignores exec at a barrier, but a checker learns from it which threads have arrived. */
    if (opcode == S_BARRIER || opcode == S_BARRIER_SIGNAL || opcode == S_BARRIER_WAIT)
        return true;
    return code_format(unit, code) >= AMD_VOP1 || opcode == S_CBRANCH_EXECZ || opcode == S_CBRANCH_EXECNZ ||
           code->traits & CODE_WRITES_EXEC;
}

bool codes_conflict(const Code *earlier, const Code *later)
{
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        if (later->widths[field] && field_is_written(later, field) &&
            code_reads(earlier, field_at(later, field), later->widths[field]))
            return true;
        if (earlier->widths[field] && field_is_written(earlier, field) &&
            (code_reads(later, field_at(earlier, field), earlier->widths[field]) ||
             code_writes(later, field_at(earlier, field), earlier->widths[field])))
            return true;
    }
    return false;
}

AmdOpcode inverse_branch(AmdOpcode branch)
{
    switch (branch) {
    case S_CBRANCH_SCC0: return S_CBRANCH_SCC1;
    case S_CBRANCH_SCC1: return S_CBRANCH_SCC0;
    case S_CBRANCH_EXECZ: return S_CBRANCH_EXECNZ;
    default: return S_CBRANCH_EXECZ;
    }
}
