/* The conversions that feed matrix instructions: to tf32, to and from pairs of 8-bit floats, and packing integers. */
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/reader.h"

#include <math.h>

#define PTX_BITS(bits) ((PtxType){{NUMBER_UNSIGNED, bits}, .is_untyped = true})

typedef enum { TF32_NEAREST_AWAY, TF32_NEAREST_EVEN, TF32_TO_ZERO } Tf32Rounding;

static uint64_t round_to_tf32(uint64_t x, uint64_t rounding)
{
    enum { LAST_PLACE = 1 << 13 };
    if (isnan(f32_value(x)))
        return INT32_MAX & -LAST_PLACE;
    if (rounding != TF32_TO_ZERO)
        x += LAST_PLACE / 2 - (rounding == TF32_NEAREST_EVEN && !(x & LAST_PLACE));
    return x & -(uint64_t)LAST_PLACE;
}

/* `format` is the bits of a field, plus 1 if it is signed. */
static uint64_t pack_saturated(uint64_t high, uint64_t low, uint64_t rest, uint64_t format)
{
    uint32_t bits = (uint32_t)format & ~1U;
    Operation narrow = {LANE_CONVERT,
                        1,
                        {NUMBER_SIGNED, 32},
                        {format & 1 ? NUMBER_SIGNED : NUMBER_UNSIGNED, (uint8_t)bits},
                        .saturates = true};
    uint64_t packed = rest << bits | (lane_compute(&narrow, high, 0, 0, 0) & low_bits_mask(bits));
    return packed << bits | (lane_compute(&narrow, low, 0, 0, 0) & low_bits_mask(bits));
}

LANE_FUNCTION(to_tf32, round_to_tf32(a, d))
LANE_FUNCTION(to_e4m3_pair, e4m3_bits(f32_value(a)) << 8 | e4m3_bits(f32_value(b)))
LANE_FUNCTION(to_e5m2_pair, e5m2_bits(f32_value(a)) << 8 | e5m2_bits(f32_value(b)))
LANE_FUNCTION(halves_to_e4m3, e4m3_bits(f16_value(a >> 16)) << 8 | e4m3_bits(f16_value(a)))
LANE_FUNCTION(halves_to_e5m2, e5m2_bits(f16_value(a >> 16)) << 8 | e5m2_bits(f16_value(a)))
LANE_FUNCTION(from_e4m3_pair, f16_bits(e4m3_value(a >> 8)) << 16 | f16_bits(e4m3_value(a)))
LANE_FUNCTION(from_e5m2_pair, f16_bits(e5m2_value(a >> 8)) << 16 | f16_bits(e5m2_value(a)))

typedef struct Conversion {
    LaneFunction *function;
    uint8_t result_bits, source_bits, source_count;
    uint32_t variant; /* the function's last source */
} Conversion;

static Conversion take_byte_floats(PtxReader *reader, bool is_e5m2)
{
    ptx_require_choice(reader, PTX_CHOICES(".rn"));
    bool is_widening = !ptx_take(reader, ".satfinite");
    if (is_widening) {
        ptx_require_choice(reader, PTX_CHOICES(".f16x2"));
        return (Conversion){is_e5m2 ? from_e5m2_pair : from_e4m3_pair, 32, 16, .source_count = 1};
    }
    if (ptx_require_choice(reader, PTX_CHOICES(".f32", ".f16x2")))
        return (Conversion){is_e5m2 ? halves_to_e5m2 : halves_to_e4m3, 16, 32, .source_count = 1};
    return (Conversion){is_e5m2 ? to_e5m2_pair : to_e4m3_pair, 16, 32, .source_count = 2};
}

static Conversion take_packing(PtxReader *reader)
{
    ptx_require_choice(reader, PTX_CHOICES(".sat"));
    ptx_require_choice(reader, PTX_CHOICES(".s32"));
    int field = ptx_require_choice(reader, PTX_CHOICES(".u2", ".s2", ".u4", ".s4", ".u8", ".s8", ".u16", ".s16"));
    uint32_t bits = 2U << field / 2;
    if (bits < 16)
        ptx_require_choice(reader, PTX_CHOICES(".b32"));
    return (Conversion){pack_saturated, 32, 32, bits < 16 ? 3 : 2, bits + (uint32_t)field % 2};
}

/* Has no function if the conversion is an ordinary one. */
static Conversion take_conversion(PtxReader *reader)
{
    if (ptx_take(reader, ".tf32")) {
        ptx_require_choice(reader, PTX_CHOICES(".f32"));
        return (Conversion){to_tf32, 32, 32, 1,
                            (uint32_t)ptx_require_choice(reader, PTX_CHOICES(".rna", ".rn", ".rz"))};
    }
    int format = ptx_take_choice(reader, PTX_CHOICES(".e4m3x2", ".e5m2x2"));
    if (format >= 0)
        return take_byte_floats(reader, format);
    return ptx_take(reader, ".pack") ? take_packing(reader) : (Conversion){0};
}

bool ptx_decode_special_conversion(PtxReader *reader)
{
    Conversion conversion = take_conversion(reader);
    if (!conversion.function)
        return false;
    PtxValue sources[MAX_SOURCES] = {PTX_ZERO, PTX_ZERO, PTX_ZERO, ptx_constant(reader, conversion.variant)};
    PtxValue result = ptx_read_result(reader, PTX_BITS(conversion.result_bits));
    for (uint32_t i = 0; i < conversion.source_count; i++)
        sources[i] = ptx_next_source(reader, PTX_BITS(conversion.source_bits), PTX_TEMPORARY + i);
    Operation op = {LANE_CUSTOM, MAX_SOURCES, PTX_BITS(conversion.source_bits).lane, PTX_U32,
                    .custom = conversion.function};
    ptx_emit_compute(reader, op, result, sources);
    return true;
}
