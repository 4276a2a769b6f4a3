/* Reading and writing a wave's registers. */
#include "runtime/sim/amd/wave.h"

static Scalar read_literal(const AmdStep *step, AmdType type)
{
    uint64_t literal = step->instruction.literal;
    if (type == AMD_TYPE_F64)
        return (Scalar){.bits = literal << 32};
    bool is_signed = step->formula.first.type.kind == NUMBER_SIGNED;
    return (Scalar){.bits = is_signed ? (uint64_t)sign_extend(literal, 32) : literal};
}

Scalar amd_read_scalar(AmdWave *wave, const AmdStep *step, uint32_t code, AmdType type)
{
    bool is_wide = type > AMD_TYPE_MASK || (type == AMD_TYPE_MASK && wave->processor->wave_size == 64);
    Scalar value = {0};
    if (code == AMD_NULL || code == AMD_ABSENT)
        return value;
    if (code < SCALAR_CODES) {
        value = (Scalar){wave->scalars[code], wave->scalars_undefined[code]};
        if (is_wide) {
            value.bits |= (uint64_t)wave->scalars[code + 1] << 32;
            value.undefined |= (uint64_t)wave->scalars_undefined[code + 1] << 32;
        }
        return value;
    }
    if (amd_constant_bits(code, type, &value.bits))
        return value;
    switch (code) {
    case AMD_LITERAL: return read_literal(step, type);
    case AMD_SCC: return wave->scc;
    /* The apertures are 64-bit operands: read as 32 bits, they give their low half. */
    case AMD_SHARED_BASE: return (Scalar){.bits = SHARED_WINDOW};
    case AMD_SHARED_BASE + 1: return (Scalar){.bits = SHARED_WINDOW + WINDOW_SIZE - 1};
    case AMD_PRIVATE_BASE: return (Scalar){.bits = PRIVATE_WINDOW};
    case AMD_PRIVATE_BASE + 1: return (Scalar){.bits = PRIVATE_WINDOW + WINDOW_SIZE - 1};
    default:
        machine_fault(wave->machine, active_lanes(wave), "the simulator does not model the operand with code %u", code);
    }
}

void amd_write_scalar(AmdWave *wave, uint32_t code, uint32_t words, Scalar value)
{
    for (uint32_t i = 0; i < words && code != AMD_NULL; i++) {
        wave->scalars[code + i] = (uint32_t)(value.bits >> 32 * i);
        wave->scalars_undefined[code + i] = (uint32_t)(value.undefined >> 32 * i);
    }
    if (code == AMD_EXEC && value.undefined & low_bits_mask(32 * words))
        machine_fault_undefined(wave->machine, value.undefined, "a branch");
}

Lanes *amd_broadcast(Scalar value, LaneMask active, LaneStorage *room)
{
    Lanes *lanes = lanes_in(room);
    for (size_t lane = trailing_zeros(active), end = 64 - leading_zeros(active); lane < end; lane++)
        room->bits[lane] = value.bits;
    lanes->tainted = value.undefined ? active : 0;
    for_each_lane (lanes->tainted, lane)
        room->undefined[lane] = value.undefined;
    return lanes;
}

const Lanes *amd_read_lanes(AmdWave *wave, const AmdStep *step, uint32_t code, AmdType type, LaneMask active,
                            LaneStorage *room)
{
    uint32_t first = trailing_zeros(active), end = 64 - leading_zeros(active);
    if (code < AMD_VGPR0 || code == AMD_ABSENT) {
        Scalar value = amd_read_scalar(wave, step, code, type);
        if (type != AMD_TYPE_MASK)
            return amd_broadcast(value, active, room);
        for (size_t lane = first; lane < end; lane++)
            room->bits[lane] = value.bits >> lane & 1;
        lanes_in(room)->tainted = value.undefined & active;
        for_each_lane (room->lanes.tainted, lane)
            room->undefined[lane] = 1;
        return &room->lanes;
    }
    const Lanes *low = vector_register(wave, code), *high = low + 1;
    if (type <= AMD_TYPE_MASK)
        return low;
    for (size_t lane = first; lane < end; lane++)
        room->bits[lane] = (uint32_t)low->bits[lane] | high->bits[lane] << 32;
    lanes_in(room)->tainted = (low->tainted | high->tainted) & active;
    for_each_lane (room->lanes.tainted, lane)
        room->undefined[lane] = (uint32_t)lane_undefined(low, lane) | lane_undefined(high, lane) << 32;
    return &room->lanes;
}

void amd_write_lanes(AmdWave *wave, uint32_t code, uint32_t words, LaneMask active, const Lanes *value)
{
    Lanes *low = vector_register(wave, code), *high = low + 1;
    if (words == 2) {
        for (size_t lane = 0, end = lanes_are_first(active) ? 64 - leading_zeros(active) : 0; lane < end; lane++)
            high->bits[lane] = value->bits[lane] >> 32;
        for_each_lane (lanes_are_first(active) ? 0 : active, lane)
            high->bits[lane] = value->bits[lane] >> 32;
        high->tainted &= ~active;
        for_each_lane (value->tainted &active, lane)
            lane_set(high, lane, high->bits[lane], value->undefined[lane] >> 32);
    }
    lanes_copy(active, low, value);
}

void amd_write_part(Lanes *to, LaneMask active, const Lanes *value, uint32_t position, uint32_t width, uint64_t kept)
{
    uint64_t field = low_bits_mask(width) << position;
    kept &= ~field;
    for_each_lane (active, lane)
        lane_set(to, lane, (to->bits[lane] & kept) | (value->bits[lane] << position & field),
                 (lane_undefined(to, lane) & kept) | (lane_undefined(value, lane) << position & field));
}

Scalar amd_read_field(const Lanes *registers, uint64_t lane, uint32_t position, uint32_t width)
{
    const Lanes *low = &registers[position / 32];
    Scalar words = {(uint32_t)low->bits[lane], (uint32_t)lane_undefined(low, lane)};
    position %= 32;
    if (position + width > 32) {
        words.bits |= low[1].bits[lane] << 32;
        words.undefined |= lane_undefined(low + 1, lane) << 32;
    }
    return (Scalar){words.bits >> position & low_bits_mask(width), words.undefined >> position & low_bits_mask(width)};
}

void amd_write_field(Lanes *registers, uint64_t lane, uint32_t position, uint32_t width, Scalar value)
{
    Lanes *to = &registers[position / 32];
    position %= 32;
    for (uint32_t shift = 0; shift < position + width; shift += 32, to++) {
        uint32_t field = (uint32_t)(low_bits_mask(width) << position >> shift);
        lane_set(to, lane, (to->bits[lane] & ~field) | (value.bits << position >> shift & field),
                 (lane_undefined(to, lane) & ~field) | (value.undefined << position >> shift & field));
    }
}

Operation amd_in_mode(const AmdWave *wave, const Formula *formula, Operation op)
{
    enum { USUAL_MODE = 0xf0, KEEPS_SUBNORMALS = 3 };
    if (((wave->mode & 0xff) == USUAL_MODE && !formula->flushes) || op.code <= LANE_CUSTOM)
        return op;
    LaneType type = lane_type_is_float(op.result) ? op.result : op.type;
    if (!lane_type_is_float(type))
        return op;
    uint32_t mode = wave->mode >> (type.bits == 32 ? 0 : 2);
    op.flushes = formula->flushes || (mode >> 4 & 3) != KEEPS_SUBNORMALS;
    if (op.code != LANE_ROUND && lane_type_is_float(op.result))
        op.rounding = mode & 3;
    return op;
}
