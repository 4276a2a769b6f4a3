/* Moving lanes: splats, extracts, inserts and shuffles. What no instruction does goes through the stack. */
#include "backend/x86/select/vector/vector.h"

enum { ANY_LANE = -1, MOST_LANES = 64, CLEAR_BYTE = 0x80 };
/* Controls that pick four quarters, with two bits for each. */
enum { REPEAT_LOW_HALF = 0x44, EXCHANGE_HALVES = 0x4e, EXCHANGE_MIDDLE = 0xd8 };

static Virtual broadcast(Selector *s, VectorShape shape, Virtual x)
{
    if (has_feature(s->features, FEATURE_AVX2))
        return x86_emit_vector_unary(s, X86_PBROADCASTB + shape.lane, shape.part, x, 0);
    for (X86Size lane = shape.lane; lane < SIZE_32; lane++)
        x = x86_emit_vector(s, X86_PUNPCKLBW + lane, SIZE_128, x, x);
    x = x86_emit_vector_unary(s, X86_PSHUFD, SIZE_128, x, shape.lane == SIZE_64 ? REPEAT_LOW_HALF : 0);
    return shape.part == SIZE_256 ? x86_concatenate(s, x, x, SIZE_128) : x;
}

Virtual x86_broadcast_general(Selector *s, VectorShape shape, Virtual x)
{
    if (s->level == CPU_AVX512)
        return x86_emit_vector_unary(s, X86_PBROADCASTB_IN + shape.lane, shape.part, x, 0);
    return broadcast(s, shape, x86_emit_unary(s, shape.lane == SIZE_64 ? X86_MOVQ_IN : X86_MOVD_IN, 0, x));
}

static Virtual splat_part(Selector *s, VectorShape shape, Value x)
{
    X86Opcode load = X86_PBROADCASTB + shape.lane;
    if (!x86_has_row(s->features, load))
        load = X86_BROADCASTSS + (shape.lane == SIZE_64);
    if (s->level > CPU_BASELINE && x86_is_foldable_load(s, x))
        return EMIT(s, load, .length = shape.part, .rm = in_memory(x86_match_address(s, operand(s->fn, x, 0))));
    return (is_general(type_of(s->fn, x)) ? x86_broadcast_general : broadcast)(s, shape, use(s, x));
}

static Address temporary_for(Selector *s, VectorShape shape)
{
    return x86_new_temporary(s, shape.count << shape.part, 16);
}

void x86_select_splat(Selector *s, Value value)
{
    VectorShape shape = x86_shape_of(s, value);
    Value x = operand(s->fn, value, 0);
    if (shape.lane > SIZE_64) {
        Address temporary = temporary_for(s, shape);
        for (uint32_t lane = 0; lane < shape.lanes * shape.count; lane++)
            x86_store_value(s, x, address_plus(temporary, lane << shape.lane));
        x86_load_value(s, value, temporary);
        return;
    }
    Virtual reg = splat_part(s, shape, x);
    for (uint32_t part = 0; part < shape.count; part++)
        x86_define_part(s, value, part, reg);
}

/* A lane number out of range is wrapped, so that it reaches no other object. */
static Address lane_address(Selector *s, Address vector, VectorShape shape, Value lane)
{
    uint32_t last = shape.lanes * shape.count - 1;
    if (is_const(s->fn, lane))
        return address_plus(vector, (int64_t)(immediate_of(s->fn, lane) & last) << shape.lane);
    if (vector.index || vector.anchor == OPERAND_SYMBOL)
        vector = (Address){.base = x86_address_register(s, vector)};
    vector.index = x86_emit_immediate(s, X86_AND_IMM, SIZE_32, use(s, lane), last);
    vector.scale = min_u32(shape.lane, SIZE_64);
    if (shape.lane > SIZE_64)
        vector.index = x86_emit_binary(s, X86_ADD, SIZE_32, vector.index, vector.index);
    return vector;
}

static Address spill_vector(Selector *s, Value vector)
{
    Address temporary = temporary_for(s, x86_shape_of(s, vector));
    x86_store_value(s, vector, temporary);
    return temporary;
}

void x86_select_extract(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value vector = operand(fn, value, 0), lane = operand(fn, value, 1);
    VectorShape shape = x86_shape_of(s, vector);
    if (x86_is_foldable_load(s, vector) || !is_const(fn, lane) || shape.lane > SIZE_64) {
        Address start =
            x86_is_foldable_load(s, vector) ? x86_match_address(s, operand(fn, vector, 0)) : spill_vector(s, vector);
        x86_load_value(s, value, lane_address(s, start, shape, lane));
        return;
    }
    uint32_t position = (uint32_t)immediate_of(fn, lane), offset = position % shape.lanes << shape.lane;
    Virtual reg = x86_use_part(s, vector, position / shape.lanes % shape.count);
    bool is_integer_lane = is_general(type_of(fn, value));
    if (is_integer_lane && offset % 16 && x86_has_row(s->features, X86_PEXTRB + shape.lane)) {
        reg = x86_extract_piece(s, reg, shape.part, offset / 16 * 16, SIZE_128);
        x86_define(s, value,
                   EMIT(s, X86_PEXTRB + shape.lane, .in = {reg}, .rm = in_register(reg),
                        .immediate = offset % 16 >> shape.lane));
        return;
    }
    reg = x86_extract_piece(s, reg, shape.part, offset, shape.lane);
    x86_define_part(s, value, 0,
                    is_integer_lane ? EMIT(s, shape.lane == SIZE_64 ? X86_MOVQ_OUT : X86_MOVD_OUT, .in = {reg}) : reg);
}

static Virtual blend_by_constant(Selector *s, VectorShape shape, uint64_t bits, Virtual if_true, Virtual if_false)
{
    if (s->level != CPU_AVX2 || shape.lane < SIZE_32)
        return x86_blend(s, shape, x86_constant_mask(s, shape, bits), in_register(if_true), if_false);
    uint32_t words = 0;
    for (uint32_t i = 0; i < 8; i++)
        words |= (bits >> (i >> (shape.lane - SIZE_32)) & 1) << i;
    return EMIT(s, X86_BLENDPS, .length = shape.part, .in = {if_false}, .rm = in_register(if_true), .immediate = words);
}

static Virtual insert_lane(Selector *s, VectorShape shape, Virtual reg, Value x, uint32_t lane)
{
    bool is_integer_lane = is_general(type_of(s->fn, x));
    if (shape.part <= SIZE_128 && is_integer_lane && x86_has_row(s->features, X86_PINSRB + shape.lane))
        return EMIT(s, X86_PINSRB + shape.lane, .in = {reg}, .rm = x86_source_of(s, x, shape.lane), .immediate = lane);
    if (shape.part > SIZE_128 || is_integer_lane || shape.lane < SIZE_32)
        return blend_by_constant(s, shape, (uint64_t)1 << lane, splat_part(s, shape, x), reg);
    if (lane == 0)
        return x86_emit_vector(s, X86_MOVSS_MERGE + (shape.lane == SIZE_64), SIZE_128, reg, use(s, x));
    if (lane == 1 && shape.lanes == 2)
        return x86_concatenate(s, reg, use(s, x), shape.lane);
    if (!x86_has_row(s->features, X86_INSERTPS))
        return blend_by_constant(s, shape, (uint64_t)1 << lane, splat_part(s, shape, x), reg);
    return EMIT(s, X86_INSERTPS, .in = {reg}, .rm = x86_source_of(s, x, SIZE_32), .immediate = lane << 4);
}

/* The other lanes hold anything; but zeros, if a lane of 4 or 8 bytes comes from memory or from a general register. */
static Virtual in_first_lane(Selector *s, Value x, X86Size lane)
{
    if (lane >= SIZE_32 && x86_is_foldable_load(s, x))
        return x86_load_vector(s, x86_match_address(s, operand(s->fn, x, 0)), lane);
    if (!is_general(type_of(s->fn, x)))
        return use(s, x);
    return x86_emit_unary(s, lane == SIZE_64 ? X86_MOVQ_IN : X86_MOVD_IN, 0, use(s, x));
}

Value x86_only_lane(const Selector *s, Value vector)
{
    const Function *fn = s->fn;
    if (is_absorbable(s, vector, OP_BITCAST))
        vector = operand(fn, vector, 0);
    for (uint32_t lane = type_lanes(type_of(fn, vector)); lane--; vector = operand(fn, vector, 0)) {
        if ((vector != s->root && !is_absorbable(s, vector, OP_INSERT)) ||
            !const_equals(fn, operand(fn, vector, 2), lane))
            return NO_VALUE;
        if (!lane)
            return operand(fn, vector, 1);
        if (!const_equals(fn, operand(fn, vector, 1), 0))
            break;
    }
    return NO_VALUE;
}

/* A first lane that nothing else in the vector matters beside. */
static Value lone_first_lane(const Selector *s, Value insert, VectorShape shape)
{
    const Function *fn = s->fn;
    if (shape.count > 1 || shape.part > SIZE_128)
        return NO_VALUE;
    if (op_of(fn, operand(fn, insert, 0)) == OP_UNDEF && const_equals(fn, operand(fn, insert, 2), 0))
        return operand(fn, insert, 1);
    Value only = shape.lane >= SIZE_32 ? x86_only_lane(s, insert) : NO_VALUE;
    return only && (is_general(type_of(fn, only)) || x86_is_foldable_load(s, only)) ? only : NO_VALUE;
}

void x86_select_insert(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value vector = operand(fn, value, 0), x = operand(fn, value, 1), lane = operand(fn, value, 2);
    VectorShape shape = x86_shape_of(s, value);
    if (!is_const(fn, lane) || shape.lane > SIZE_64) {
        Address temporary = spill_vector(s, vector);
        x86_store_value(s, x, lane_address(s, temporary, shape, lane));
        x86_load_value(s, value, temporary);
        return;
    }
    Value lone = lone_first_lane(s, value, shape);
    if (lone) {
        x86_define_part(s, value, 0, in_first_lane(s, lone, shape.lane));
        return;
    }
    Parts parts = x86_use_parts(s, vector);
    Virtual *changed = &parts.at[immediate_of(fn, lane) / shape.lanes % shape.count];
    *changed = insert_lane(s, shape, *changed, x, immediate_of(fn, lane) % shape.lanes);
    x86_define_parts(s, value, parts);
}

/* ---- Shuffles ---- */

/* Lanes are numbered through the parts of both operands. */
typedef struct Shuffle {
    Value operands[2];
    VectorShape shape; /* of each operand */
    Address spilled;
} Shuffle;

static Virtual source_register(Selector *s, const Shuffle *shuffle, uint32_t index)
{
    return x86_use_part(s, shuffle->operands[index / shuffle->shape.count], index % shuffle->shape.count);
}

/* The first lane of an aligned run that the lanes follow, or ANY_LANE if they follow none. */
static int32_t run_start(const int32_t *lanes, uint32_t count)
{
    int32_t start = ANY_LANE;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        if (lanes[i] == ANY_LANE)
            continue;
        if (lanes[i] % (int32_t)count != i || (start != ANY_LANE && start != lanes[i] - i))
            return ANY_LANE;
        start = lanes[i] - i;
    }
    return start == ANY_LANE ? 0 : start;
}

static bool is_made_of_runs(const Shuffle *shuffle, const int32_t *lanes, uint32_t count)
{
    uint32_t run = min_u32(shuffle->shape.lanes, max_u32(count / 2, 1));
    for (uint32_t i = 0; i < count; i += run) {
        if (run_start(lanes + i, run) == ANY_LANE)
            return false;
    }
    return true;
}

static bool are_all_unused(const int32_t *lanes, uint32_t count)
{
    while (count && lanes[count - 1] == ANY_LANE)
        count--;
    return !count;
}

static Virtual join_runs(Selector *s, const Shuffle *shuffle, const int32_t *lanes, uint32_t count)
{
    VectorShape shape = shuffle->shape;
    X86Size size = shape.lane + log2_floor(count);
    int32_t start = count <= shape.lanes ? run_start(lanes, count) : ANY_LANE;
    if (start != ANY_LANE)
        return x86_extract_piece(s, source_register(s, shuffle, (uint32_t)start / shape.lanes), shape.part,
                                 (uint32_t)start % shape.lanes << shape.lane, size);
    Virtual low = join_runs(s, shuffle, lanes, count / 2);
    if (size > SIZE_128 && are_all_unused(lanes + count / 2, count / 2))
        return x86_emit_vector_unary(s, X86_MOVAPS, size, low, 0);
    bool appends_second = shape.count == 1 && size == shape.part + 1 && shape.part >= SIZE_128 &&
                          run_start(lanes + count / 2, count / 2) == (int32_t)shape.lanes;
    if (appends_second && x86_is_foldable_load(s, shuffle->operands[1]))
        return EMIT(s, size == SIZE_256 ? X86_INSERT128 : X86_INSERT256, .length = size, .in = {low},
                    .rm = in_memory(x86_match_address(s, operand(s->fn, shuffle->operands[1], 0))), .immediate = 1);
    return x86_concatenate(s, low, join_runs(s, shuffle, lanes + count / 2, count / 2), size - 1);
}

/* A register of lane numbers, each split into those of `size` pieces. A byte shuffle clears for ANY_LANE. */
static Virtual index_register(Selector *s, VectorShape shape, const int32_t *picks, X86Size size)
{
    assert(size <= shape.lane && shape.lanes << shape.lane <= MOST_LANES);
    uint8_t bytes[MOST_LANES] = {0};
    uint32_t pieces = 1U << (shape.lane - size);
    for (uint32_t i = 0; i < shape.lanes * pieces; i++) {
        int32_t pick = picks[i / pieces];
        bytes[i << size] = pick < 0 ? CLEAR_BYTE : (uint8_t)((uint32_t)pick * pieces + i % pieces);
    }
    return x86_vector_from_bytes(s, bytes, shape.part);
}

/* pshufb stays within halves, so it runs on the register and on a copy with the halves exchanged. */
static Virtual permute_bytes(Selector *s, VectorShape shape, Virtual reg, const int32_t *picks)
{
    assert(shape.part <= SIZE_256);
    int32_t half = 16 >> shape.lane;
    Virtual result = 0;
    for (int32_t crosses = 0; crosses < 2; crosses++) {
        int32_t local[MOST_LANES];
        bool is_used = false;
        for (int32_t i = 0; i < (int32_t)shape.lanes; i++) {
            bool is_from_other_half = picks[i] / half != i / half;
            bool moves_now = picks[i] >= 0 && is_from_other_half == crosses;
            local[i] = moves_now ? picks[i] % half : ANY_LANE;
            is_used |= moves_now;
        }
        if (!is_used)
            continue;
        Virtual source = crosses ? x86_emit_vector_unary(s, X86_PERMQ, SIZE_256, reg, EXCHANGE_HALVES) : reg;
        Virtual moved = x86_emit_vector(s, X86_PSHUFB, shape.part, source, index_register(s, shape, local, SIZE_8));
        result = result ? x86_emit_vector(s, X86_POR, shape.part, result, moved) : moved;
    }
    return result;
}

static Virtual permute(Selector *s, VectorShape shape, Virtual reg, const int32_t *picks)
{
    if (run_start(picks, shape.lanes) == 0)
        return reg;
    if (shape.lane < SIZE_32)
        return permute_bytes(s, shape, reg, picks);
    if (shape.part > SIZE_128)
        return x86_emit_vector(s, X86_PERMD, shape.part, index_register(s, shape, picks, SIZE_32), reg);
    uint32_t control = 0, words = 1U << (shape.lane - SIZE_32);
    for (uint32_t i = 0; i < 4; i++)
        control |= ((uint32_t)picks[i / words] * words + i % words) % 4 << 2 * i;
    return x86_emit_vector_unary(s, X86_PSHUFD, SIZE_128, reg, control);
}

/* A register of the result, gathered from one source register after another. */
typedef struct Gathering {
    const Shuffle *shuffle;
    const int32_t *lanes;
    uint32_t count;
    VectorShape working; /* as wide as both a source register and the result */
} Gathering;

/* Says where in one source register each lane of the result is. Returns a bit for each that it has. */
static uint64_t find_picks(const Gathering *g, uint32_t source, int32_t picks[MOST_LANES])
{
    assert(g->count <= g->working.lanes && g->working.lanes <= MOST_LANES);
    int32_t per_source = (int32_t)g->shuffle->shape.lanes;
    uint64_t taken = 0;
    for (uint32_t i = 0; i < g->working.lanes; i++) {
        bool takes = i < g->count && g->lanes[i] != ANY_LANE && g->lanes[i] / per_source == (int32_t)source;
        picks[i] = takes ? g->lanes[i] % per_source : ANY_LANE;
        taken |= (uint64_t)takes << i;
    }
    return taken;
}

static Virtual working_register(Selector *s, const Gathering *g, uint32_t source)
{
    Virtual reg = source_register(s, g->shuffle, source);
    bool is_too_narrow = g->working.part > max_u32(g->shuffle->shape.part, SIZE_128);
    return is_too_narrow ? x86_emit_vector_unary(s, X86_MOVAPS, g->working.part, reg, 0) : reg;
}

static Virtual permute_and_blend(Selector *s, const Gathering *g)
{
    Virtual result = 0;
    for (uint32_t source = 0; source < 2 * g->shuffle->shape.count; source++) {
        int32_t picks[MOST_LANES];
        uint64_t taken = find_picks(g, source, picks);
        if (!taken)
            continue;
        /* pshufb clears the lanes that it does not fill. */
        bool clears = g->working.lane < SIZE_32;
        Virtual moved = (clears ? permute_bytes : permute)(s, g->working, working_register(s, g, source), picks);
        if (!result)
            result = moved;
        else if (clears)
            result = x86_emit_vector(s, X86_POR, g->working.part, result, moved);
        else
            result = blend_by_constant(s, g->working, taken, moved, result);
    }
    assert(result);
    return result;
}

/* `picks` numbers the lanes of `second` after those of `first`. */
static Virtual permute_two(Selector *s, VectorShape shape, Virtual first, Virtual second, const int32_t *picks)
{
    return EMIT(s, X86_PERMT2B + shape.lane, .length = shape.part,
                .in = {first, index_register(s, shape, picks, shape.lane)}, .rm = in_register(second));
}

/* The first source stays as it is, and each later one is merged in by a permutation of two registers. */
static Virtual permute_in_pairs(Selector *s, const Gathering *g)
{
    int32_t width = (int32_t)g->working.lanes;
    int32_t placed[MOST_LANES]; /* where each lane that is done lies in `result` */
    Virtual result = 0;
    bool is_in_order = false;
    for (uint32_t source = 0; source < 2 * g->shuffle->shape.count; source++) {
        int32_t picks[MOST_LANES];
        if (!find_picks(g, source, result ? picks : placed))
            continue;
        Virtual reg = working_register(s, g, source);
        if (!result) {
            result = reg;
            continue;
        }
        for (int32_t i = 0; i < width; i++) {
            picks[i] = picks[i] == ANY_LANE ? placed[i] : width + picks[i];
            placed[i] = picks[i] == ANY_LANE ? ANY_LANE : i;
        }
        result = permute_two(s, g->working, result, reg, picks);
        is_in_order = true;
    }
    assert(result);
    if (is_in_order)
        return result;
    if (g->working.lane >= SIZE_32)
        return permute(s, g->working, result, placed);
    return x86_emit_vector(s, X86_PERMB + g->working.lane, g->working.part,
                           index_register(s, g->working, placed, g->working.lane), result);
}

static Virtual copy_lanes(Selector *s, Shuffle *shuffle, const int32_t *lanes, uint32_t count)
{
    VectorShape shape = shuffle->shape;
    uint32_t operand_size = shape.count << shape.part;
    if (!shuffle->spilled.anchor) {
        shuffle->spilled = x86_new_temporary(s, 2 * operand_size, 16);
        x86_store_value(s, shuffle->operands[0], shuffle->spilled);
        x86_store_value(s, shuffle->operands[1], address_plus(shuffle->spilled, operand_size));
    }
    Address result = x86_new_temporary(s, count << shape.lane, 16);
    for (uint32_t i = 0; i < count; i++) {
        if (lanes[i] != ANY_LANE)
            x86_copy_memory(s, address_plus(result, i << shape.lane),
                            address_plus(shuffle->spilled, lanes[i] << shape.lane), 1U << shape.lane);
    }
    return x86_load_vector(s, result, shape.lane + log2_floor(count));
}

/* Of 32-bit words: shufps fills each half of each 128-bit block from that block of one register, all alike. */
static Virtual shuffle_within_blocks(Selector *s, const Shuffle *shuffle, const int32_t *words, X86Size size)
{
    int32_t count = 1 << (size - SIZE_32);
    for (int32_t i = 0; i < count; i++) {
        int32_t source = words[i & 2] / count, block = i / 4, in_block = words[i % 4] % 4;
        if (words[i] < 0 || words[i] != source * count + block * 4 + in_block)
            return 0;
    }
    uint32_t control = 0;
    for (uint32_t i = 0; i < 4; i++)
        control |= (uint32_t)words[i] % 4 << 2 * i;
    Virtual low = source_register(s, shuffle, (uint32_t)(words[0] / count));
    return EMIT(s, X86_SHUFPS, .length = size, .in = {low},
                .rm = in_register(source_register(s, shuffle, (uint32_t)(words[2] / count))), .immediate = control);
}

/* One shufps, or with AVX2 one that an exchange of the middle quarters completes; else 0. */
static Virtual shuffle_words(Selector *s, const Shuffle *shuffle, const int32_t *lanes, VectorShape shape)
{
    if (shape.part != shuffle->shape.part || shape.part < SIZE_128 || (shape.lane != SIZE_32 && shape.lane != SIZE_64))
        return 0;
    int32_t words[MOST_LANES] = {0}, per_lane = shape.lane == SIZE_64 ? 2 : 1;
    for (int32_t i = 0; i < (int32_t)shape.lanes * per_lane; i++)
        words[i] = lanes[i / per_lane] == ANY_LANE ? ANY_LANE : lanes[i / per_lane] * per_lane + i % per_lane;
    Virtual result = shuffle_within_blocks(s, shuffle, words, shape.part);
    if (result || s->level != CPU_AVX2 || shape.part != SIZE_256)
        return result;
    const int32_t exchanged[] = {words[0], words[1], words[4], words[5], words[2], words[3], words[6], words[7]};
    result = shuffle_within_blocks(s, shuffle, exchanged, shape.part);
    return result ? x86_emit_vector_unary(s, X86_PERMQ, SIZE_256, result, EXCHANGE_MIDDLE) : 0;
}

/* Whether the lanes are those of a load of 16 bytes, again and again. */
static bool repeats_load(const Selector *s, const Shuffle *shuffle, const int32_t *lanes, VectorShape shape)
{
    Value vector = shuffle->operands[0];
    if (shuffle->shape.part != SIZE_128 || shuffle->shape.count != 1 || shape.part <= SIZE_128 ||
        !x86_is_foldable_load(s, vector))
        return false;
    for (uint32_t i = 0; i < shape.lanes; i++) {
        if (lanes[i] != (int32_t)(i % shuffle->shape.lanes))
            return false;
    }
    return true;
}

/* One block of 16 bytes that takes its lanes from two runs in turn; else 0. */
static Virtual unpack_runs(Selector *s, const Shuffle *shuffle, const int32_t *lanes, VectorShape shape)
{
    VectorShape from = shuffle->shape;
    uint32_t half = shape.lanes / 2;
    if (shape.part > SIZE_128 || from.part > SIZE_128 || half < 2 || half > from.lanes)
        return 0;
    for (uint32_t i = 0; i < shape.lanes; i++) {
        if (lanes[i % 2] < 0 || lanes[i] != lanes[i % 2] + (int32_t)i / 2)
            return 0;
    }
    uint32_t first = (uint32_t)lanes[0], second = (uint32_t)lanes[1], start = first % from.lanes;
    if (second % from.lanes != start || (start && start << shape.lane != 8) || start + half > from.lanes)
        return 0;
    Virtual x = source_register(s, shuffle, first / from.lanes), y = source_register(s, shuffle, second / from.lanes);
    return x86_emit_vector(s, (start ? X86_PUNPCKHBW : X86_PUNPCKLBW) + shape.lane, SIZE_128, x, y);
}

/* With AVX-512, a run that starts in one register and goes on in the next; else 0. */
static Virtual shift_across(Selector *s, const Shuffle *shuffle, const int32_t *lanes, VectorShape shape)
{
    if (s->level != CPU_AVX512 || shape.part != shuffle->shape.part || shape.part < SIZE_256 ||
        (shape.lane != SIZE_32 && shape.lane != SIZE_64))
        return 0;
    for (uint32_t i = 0; i < shape.lanes; i++) {
        if (lanes[0] == ANY_LANE || lanes[i] != lanes[0] + (int32_t)i)
            return 0;
    }
    uint32_t first = (uint32_t)lanes[0] / shape.lanes, shift = (uint32_t)lanes[0] % shape.lanes;
    assert(shift);
    Virtual low = source_register(s, shuffle, first);
    return EMIT(s, X86_ALIGND + (shape.lane == SIZE_64), .length = shape.part,
                .in = {source_register(s, shuffle, first + 1)}, .rm = in_register(low), .immediate = shift);
}

static Virtual shuffle_part(Selector *s, Shuffle *shuffle, const int32_t *lanes, VectorShape shape)
{
    if (repeats_load(s, shuffle, lanes, shape))
        return EMIT(s, X86_BROADCAST128, .length = shape.part,
                    .rm = in_memory(x86_match_address(s, operand(s->fn, shuffle->operands[0], 0))));
    bool picks_upper_half = shape.lanes == 2 && shape.part == SIZE_128 && shuffle->shape.part == SIZE_128 &&
                            lanes[0] != ANY_LANE && lanes[0] % 2 && lanes[1] != ANY_LANE;
    if (!picks_upper_half && is_made_of_runs(shuffle, lanes, shape.lanes))
        return join_runs(s, shuffle, lanes, shape.lanes);
    Virtual simple = shuffle_words(s, shuffle, lanes, shape);
    if (!simple)
        simple = unpack_runs(s, shuffle, lanes, shape);
    if (!simple)
        simple = shift_across(s, shuffle, lanes, shape);
    if (simple)
        return simple;
    X86Size size = max_u32(max_u32(shape.part, shuffle->shape.part), SIZE_128);
    bool lacks_byte_shuffle = s->level == CPU_BASELINE ||
                              (shape.lane == SIZE_8 && size == SIZE_512 && !x86_has_row(s->features, X86_PERMT2B));
    if ((shape.lane < SIZE_32 && lacks_byte_shuffle) || shape.lane > SIZE_64)
        return copy_lanes(s, shuffle, lanes, shape.lanes);
    Gathering g = {shuffle, lanes, shape.lanes, x86_shape_of_lanes(s->level, 1U << (size - shape.lane), shape.lane)};
    return x86_has_row(s->features, X86_PERMT2B + shape.lane) ? permute_in_pairs(s, &g) : permute_and_blend(s, &g);
}

/* The lane that a lane of the result takes, now that the first operand is padded to whole registers. */
static int32_t source_lane(const Function *fn, Value value, const Shuffle *shuffle, uint32_t position)
{
    Value first = shuffle->operands[0], second = shuffle->operands[1], order = operand(fn, value, 2);
    if (position >= type_lanes(type_of(fn, value)) || op_of(fn, order) == OP_UNDEF)
        return ANY_LANE;
    int32_t lane = (int32_t)const_lane(fn, order, position), given = (int32_t)type_lanes(type_of(fn, first));
    if (lane < given)
        return lane;
    if (op_of(fn, second) == OP_UNDEF)
        return ANY_LANE;
    int32_t start_of_second = second == first ? 0 : (int32_t)(shuffle->shape.lanes * shuffle->shape.count);
    return start_of_second + lane - given;
}

void x86_select_shuffle(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value first = operand(fn, value, 0), second = operand(fn, value, 1);
    Shuffle shuffle = {.operands = {first, second}, .shape = x86_shape_of(s, first)};
    VectorShape shape = x86_shape_of(s, value);
    assert(shape.lane == shuffle.shape.lane && shape.lanes * shape.count <= MAX_LANES);
    int32_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < shape.lanes * shape.count; i++)
        lanes[i] = source_lane(fn, value, &shuffle, i);
    for (uint32_t part = 0; part < shape.count; part++)
        x86_define_part(s, value, part, shuffle_part(s, &shuffle, lanes + part * shape.lanes, shape));
}
