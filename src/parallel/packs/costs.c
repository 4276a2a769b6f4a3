#include "parallel/packs/costs.h"

#include "base/bits.h"

/* A lane that goes through memory or a general register. */
static const float moved_lane = 2;

float operation_cost(const Function *fn, Value value)
{
    switch (op_of(fn, value)) {
    case OP_PHI:
    case OP_JUMP:
    case OP_RETURN:
    case OP_BITCAST:
    case OP_SLOT_BEGIN:
    case OP_SLOT_END: return 0;
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return is_const(fn, operand(fn, value, 1)) ? 4 : 20;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FMA:
    case OP_FMULADD:
    case OP_SELECT: return 2;
    case OP_FDIV:
    case OP_SQRT: return 12;
    case OP_CALL: return 60;
    case OP_ATOMIC_RMW: return 60;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return 8;
    default: return 1;
    }
}

static uint32_t count_registers(Type type, CpuLevel level)
{
    return max_u32(type_bits(type) / vector_bits(level), 1);
}

/* Lanes of a shuffle's result that lie in one register. */
typedef struct Picks {
    uint32_t count, source_lanes; /* the second is how many a source register has */
    uint32_t lanes[MAX_LANES];
} Picks;

static bool is_aligned_run(const uint32_t *lanes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (lanes[i] != lanes[0] + i && lanes[i] != UINT32_MAX)
            return false;
    }
    return lanes[0] % count == 0;
}

static bool is_unpacking(const uint32_t *lanes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (lanes[i] != lanes[i % 2] + i / 2 || lanes[i % 2] % (count / 2))
            return false;
    }
    return true;
}

static float picks_cost(const Picks *picks, uint32_t bits, CpuLevel level, bool permutes_bytes)
{
    uint32_t count = picks->count, half = count / 2;
    if ((count <= picks->source_lanes || picks->lanes[count - 1] == UINT32_MAX) && is_aligned_run(picks->lanes, count))
        return picks->lanes[0] % picks->source_lanes ? 1 : 0;
    if (half <= picks->source_lanes && is_aligned_run(picks->lanes, half) && is_aligned_run(picks->lanes + half, half))
        return 1;
    if (count * bits <= 128 && picks->source_lanes * bits <= 128 && is_unpacking(picks->lanes, count))
        return 1;
    uint64_t used = 0;
    for (uint32_t i = 0; i < count; i++)
        used |= (uint64_t)1 << picks->lanes[i] / picks->source_lanes % 64;
    float sources = (float)count_ones(used);
    uint32_t widest = max_u32(count, picks->source_lanes) * bits;
    if (level == CPU_AVX512 && (bits > 8 || permutes_bytes))
        return sources > 1 ? 1.5F * (sources - 1) : 1;
    if (bits >= 32)
        return level == CPU_BASELINE && count > 2 ? 4 * sources - 3 : 2 * sources - 1;
    if (level == CPU_BASELINE || widest > 256)
        return moved_lane * (float)count + 10;
    return (widest > 128 ? 4 : 2) * sources - 1;
}

static float shuffle_cost(const Function *fn, Value shuffle, CpuLevel level)
{
    Type type = type_of(fn, shuffle);
    uint32_t bits = max_u32(element_bits(type), 8), per_register = vector_bits(level) / bits;
    Picks picks = {.count = min_u32(type_lanes(type), per_register),
                   .source_lanes = min_u32(type_lanes(type_of(fn, left_of(fn, shuffle))), per_register)};
    float cost = type_kind(type) == TYPE_I1 ? 3 : 0;
    for (uint32_t first = 0; first < type_lanes(type); first += picks.count) {
        for (uint32_t i = 0; i < picks.count; i++)
            picks.lanes[i] = (uint32_t)const_lane(fn, operand(fn, shuffle, 2), first + i);
        cost +=
            picks_cost(&picks, bits, level, has_feature(cpu_of(fn->module, fn->global).assumed, FEATURE_AVX512VBMI));
    }
    return cost;
}

static float scalar_cost(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    bool is_part_of_load = is_extension(fn, value) && op_of(fn, left_of(fn, value)) == OP_LOAD;
    if (is_part_of_load || op == OP_TRUNC || op == OP_PTR_ADD)
        return 0;
    return op == OP_ABS || opcode_has(op, TRAIT_MIN_MAX) ? 2 : operation_cost(fn, value);
}

/* For each register, of the wider side if it converts. */
static float register_cost(const Function *fn, Value value, CpuLevel level)
{
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value), from = type_of(fn, left_of(fn, value));
    uint32_t bits = element_bits(type);
    bool is_plain = level == CPU_BASELINE;
    if (opcode_has(op, TRAIT_SHIFT) && !is_const(fn, right_of(fn, value)) && (is_plain || bits < 32))
        return is_plain ? 3 * moved_lane * 128 / (float)bits : 4;
    if (opcode_has(op, TRAIT_MIN_MAX) || op == OP_ABS)
        return is_plain && bits != 16 ? 4 : 1;
    switch (op) {
    case OP_MUL:
        if (bits == 64)
            return 6;
        return is_plain && bits == 32 ? 6 : 1.5F;
    case OP_ASHR: return bits == 64 && level != CPU_AVX512 ? 3 : 1;
    case OP_ICMP: return is_plain && element_bits(from) == 64 ? 12 : 1.5F;
    case OP_SELECT: return is_plain ? 3 : 2;
    case OP_FSHL:
    case OP_FSHR: return level == CPU_AVX512 ? 1 : 3;
    case OP_TRUNC: return (level == CPU_AVX512 ? 1.5F : 2.5F) * (element_bits(from) > 2 * bits ? 1.6F : 1);
    case OP_SEXT:
    case OP_ZEXT: return is_plain ? 2 : 1;
    case OP_SDIV:
    case OP_SREM:
    case OP_UREM: return bits == 16 ? 8 : 12;
    case OP_UDIV: return bits == 16 ? 3 : 7;
    default: return operation_cost(fn, value);
    }
}

float cost_at_level(const Function *fn, Value value, CpuLevel level)
{
    Opcode op = op_of(fn, value);
    Type type = op == OP_STORE ? accessed_type(fn, value) : type_of(fn, value);
    switch (op) {
    case OP_PHI: return 0;
    case OP_SHUFFLE: return shuffle_cost(fn, value, level);
    case OP_SPLAT: return op_of(fn, left_of(fn, value)) == OP_LOAD && level > CPU_BASELINE ? 0.25F : 1.5F;
    case OP_INSERT: return level == CPU_BASELINE || type_bits(type) > 128 ? 1.5F * moved_lane : moved_lane;
    case OP_EXTRACT: return moved_lane;
    case OP_REDUCE: return moved_lane * (float)(1 + log2_floor(type_lanes(type_of(fn, left_of(fn, value)))));
    case OP_INTRINSIC: return 1;
    default: break;
    }
    if (!is_vector(type))
        return scalar_cost(fn, value);
    uint32_t registers = count_registers(type, level);
    if (opcode_has(op, TRAIT_CONVERSION | TRAIT_COMPARISON))
        registers = max_u32(registers, count_registers(type_of(fn, left_of(fn, value)), level));
    return (float)registers * register_cost(fn, value, level);
}
