/* The instruction table, and facts that follow from it. */
#include "backend/amdgpu/isa/isa.h"

#include "backend/amdgpu/isa/layout.h"
#include "backend/amdgpu/isa/matrix.h"
#include "base/bits.h"

#include <assert.h>

#define TYPES(...) TYPES_PADDED(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE, NONE, NONE)
#define TYPES_PADDED(to, a, b, c, d, e, f, ...) \
    .result = AMD_TYPE_##to,                    \
    .sources = {AMD_TYPE_##a, AMD_TYPE_##b, AMD_TYPE_##c, AMD_TYPE_##d, AMD_TYPE_##e, AMD_TYPE_##f}
#define ON(family, format, number) .codes[AMD_##family] = {AMD_##format, number}
#define ON_CDNA(format, number) ON(CDNA2, format, number), ON(CDNA3, format, number)
#define FROM_RDNA3(format, number) ON(RDNA3, format, number), ON(RDNA4, format, number)
#define ON_RDNA(format, number) ON(RDNA2, format, number), FROM_RDNA3(format, number)
#define ON_ALL(format, number) ON_CDNA(format, number), ON_RDNA(format, number)
#define NEEDS(feature) .needs = AMD_FEATURE_##feature
#define BYTES(count) .narrow_bytes = (count)
#define SIGNED_BYTES(count) BYTES(count), .sign_extends = true
#define PRODUCT(side, terms, count, first, second, total)                                                     \
    .matrix.size = (side), .matrix.depth = (terms), .matrix.tiles = (count), .matrix.a = AMD_ELEMENT_##first, \
    .matrix.b = AMD_ELEMENT_##second, .matrix.sum = AMD_ELEMENT_##total
#define PASSES(count) .matrix.passes = (count)
#define WITH_COPIES .matrix.has_copies = true
#define ROW(opcode, ...) [opcode] = {.name = #opcode, __VA_ARGS__},

const AmdRow amd_rows[AMD_OPCODE_COUNT] = {
#include "backend/amdgpu/isa/rows.def"
};

uint32_t amd_fixed_words(AmdType type)
{
    static const uint8_t wide[] = {[AMD_TYPE_B64] = 2,       [AMD_TYPE_F64] = 2,       [AMD_TYPE_PAIR_F32] = 2,
                                   [AMD_TYPE_WORDS_3] = 3,   [AMD_TYPE_WORDS_4] = 4,   [AMD_TYPE_WORDS_8] = 8,
                                   [AMD_TYPE_WORDS_10] = 10, [AMD_TYPE_WORDS_16] = 16, [AMD_TYPE_WORDS_32] = 32};
    assert(type != AMD_TYPE_MASK);
    return type > AMD_TYPE_MASK ? wide[type] : type != AMD_TYPE_NONE;
}

uint32_t amd_type_words(const AmdProcessor *processor, AmdType type)
{
    return type == AMD_TYPE_MASK ? processor->wave_size / 32 : amd_fixed_words(type);
}

/* The table gives a matrix's registers in a wave of 32. Twice the lanes need half as many. */
static uint32_t spread_over_wave(const AmdProcessor *processor, uint32_t words)
{
    return processor->wave_size == 64 ? (words + 1) / 2 : words;
}

uint32_t amd_result_words(const AmdProcessor *processor, const AmdInstruction *instruction)
{
    AmdOpcode opcode = instruction->opcode;
    if (instruction->dst == AMD_ABSENT)
        return 0;
    uint32_t words = amd_type_words(processor, amd_rows[opcode].result);
    bool is_matrix =
        amd_rows[opcode].traits & AMD_WMMA || opcode == GLOBAL_LOAD_TR_B64 || opcode == GLOBAL_LOAD_TR_B128;
    return is_matrix ? spread_over_wave(processor, words) : words;
}

uint32_t amd_source_words(const AmdProcessor *processor, const AmdInstruction *instruction, uint32_t source)
{
    enum { RAY_WORDS = 10, RAY_WORDS_WITH_HALVES = 7 };
    if (instruction->src[source] == AMD_ABSENT)
        return 0;
    if (source < 2 && amd_rows[instruction->opcode].matrix.a == AMD_ELEMENT_CHOSEN)
        return amd_chosen_words(amd_factor_element(instruction, source));
    /* Beside a scalar base, the vector address is only an offset. */
    if (source == 0 && amd_format(processor, instruction->opcode) == AMD_GLOBAL && instruction->src[2] != AMD_ABSENT)
        return 1;
    uint32_t words = amd_type_words(processor, amd_rows[instruction->opcode].sources[source]);
    /* RDNA 3 repeats both factors in every 16 lanes. */
    if (amd_rows[instruction->opcode].traits & AMD_WMMA && (source == 2 || processor->family != AMD_RDNA3))
        return spread_over_wave(processor, words);
    if (source == 0 && amd_format(processor, instruction->opcode) == AMD_MIMG && amd_keeps_ray_together(processor))
        words += instruction->control ? RAY_WORDS_WITH_HALVES : RAY_WORDS;
    return words;
}

bool amd_constant_bits(uint32_t code, AmdType type, uint64_t *bits)
{
    static const struct {
        uint16_t half;
        uint32_t single;
        uint64_t twice;
    } magnitudes[] = {
        {0x3800, 0x3f000000, 0x3fe0000000000000}, {0x3c00, 0x3f800000, 0x3ff0000000000000},
        {0x4000, 0x40000000, 0x4000000000000000}, {0x4400, 0x40800000, 0x4010000000000000},
        {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
    };
    if (code >= AMD_INTEGER_0 && code < AMD_INTEGER_MINUS_1 + 16) {
        *bits = code < AMD_INTEGER_MINUS_1 ? code - AMD_INTEGER_0 : -(uint64_t)(code - AMD_INTEGER_MINUS_1 + 1);
        return true;
    }
    if (code < AMD_FLOAT_HALF || code > AMD_FLOAT_HALF + 8)
        return false;
    uint64_t index = (code - AMD_FLOAT_HALF) / 2, sign = code & 1;
    if (type == AMD_TYPE_F16 || type == AMD_TYPE_PAIR_F16)
        *bits = magnitudes[index].half | sign << 15;
    else if (type == AMD_TYPE_B64 || type == AMD_TYPE_F64)
        *bits = magnitudes[index].twice | sign << 63;
    else
        *bits = magnitudes[index].single | sign << 31;
    return true;
}

/* The export counter, which compute kernels do not use, is left at its highest. */
int32_t amd_wait_immediate(const AmdProcessor *processor, AmdWaitCounts counts)
{
    uint32_t vm = min_u32(counts.vm, 63);
    uint32_t lgkm = min_u32(counts.lgkm, is_cdna(processor) ? 15 : 63);
    if (has_gfx11_encodings(processor))
        return (int32_t)(7 | lgkm << 4 | vm << 10);
    return (int32_t)((vm & 15) | 7 << 4 | lgkm << 8 | vm >> 4 << 14);
}

AmdWaitCounts amd_wait_counts(const AmdProcessor *processor, int32_t immediate)
{
    uint32_t bits = (uint16_t)immediate;
    if (has_gfx11_encodings(processor))
        return (AmdWaitCounts){bits >> 10, bits >> 4 & 63};
    return (AmdWaitCounts){(bits & 15) | bits >> 14 << 4, bits >> 8 & (is_cdna(processor) ? 15 : 63)};
}
