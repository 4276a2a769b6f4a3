/* The function that runs one step of a kernel's threads: the iteration, once, for all lanes. */
#include "parallel/lanes/widen/widen.h"

#include "abi/blocks.h"

#include <assert.h>

uint64_t build_wide_step(const LaneLoop *loop, CpuLevel level, Function *into, Value lane, Value frame)
{
    const Function *from = loop->iteration;
    Widener w = make_widener(loop, level, into);
    assert(w.width == loop->slot_lanes);
    for (uint32_t i = 0; i < from->params.count; i++)
        w.images[from->params.at[i]] = into->params.at[i];
    w.images[lane] = const_int(into, TYPE_I32, 0);
    w.frame = frame;
    w.mask = w.entry_mask = const_bits(into, wide_type(&w, TYPE_I1), 1);
    static const uint8_t zeros[LONGEST_GROUP];
    w.zeros = const_global(into, module_add_constant(into->module, "zeros", (Bytes){zeros, sizeof zeros}, 16), 0);
    reserve_private_slots(&w);
    widen_iteration(&w, NULL);
    build_return(&w.b, NO_VALUES);
    return w.frame_bytes;
}

/* ---- What a warp does together ---- */

static Value permute_by_constant(Widener *w, Value words, Value sources)
{
    int32_t lanes[BLOCK_WARP_SIZE];
    for (uint32_t i = 0; i < BLOCK_WARP_SIZE; i++)
        lanes[i] = (int32_t)const_lane(w->into, sources, i);
    return build_shuffle(&w->b, words, words, BLOCK_WARP_SIZE, lanes);
}

/* A warp's words fill two registers of AVX-512, which one instruction can pick from. AVX2 picks from one of four. */
static Value permute_part(Widener *w, Value words, Value sources)
{
    Builder *b = &w->b;
    Type type = type_of(w->into, sources);
    uint32_t lanes = type_lanes(type);
    if (w->level == CPU_AVX512)
        return build_x86_instruction(b, "permt2d", (X86Use){0}, type,
                                     VALUES(slice(w, words, 0, lanes), sources, slice(w, words, lanes, lanes)));
    Value picked = NO_VALUE;
    for (uint32_t first = 0; first < BLOCK_WARP_SIZE; first += lanes) {
        Value from_here =
            build_x86_instruction(b, "permd", (X86Use){0}, type, VALUES(sources, slice(w, words, first, lanes)));
        picked =
            picked ? build_select(b, build_compare_const(b, ICMP_SLT, sources, first), picked, from_here) : from_here;
    }
    return picked;
}

static Value widen_shuffle(Widener *w, Value shuffle)
{
    Builder *b = &w->b;
    Value source = operand(w->from, shuffle, 1), words = vector_of(w, operand(w->from, shuffle, 2));
    Value sources = build_binary_const(b, OP_AND, vector_of(w, source), BLOCK_WARP_SIZE - 1);
    assert(w->width == BLOCK_WARP_SIZE);
    if (is_literal(w->into, sources))
        return permute_by_constant(w, words, sources);
    Value parts[BLOCK_WARP_SIZE / 8];
    uint32_t lanes = vector_bits(w->level) / 32;
    for (uint32_t i = 0; i < BLOCK_WARP_SIZE / lanes; i++)
        parts[i] = permute_part(w, words, slice(w, sources, i * lanes, lanes));
    return concatenate(w, parts, BLOCK_WARP_SIZE / lanes);
}

static Value read_first_lane(Widener *w, Value word)
{
    if (is_uniform(w->divergence, word))
        return scalar_of(w, word);
    Value first = build_unary(&w->b, OP_CTZ, mask_bits(w, w->mask));
    return read_lane(w, spill_lanes(w, vector_of(w, word)), type_of(w->from, word), first);
}

Value widen_meeting(Widener *w, Value meeting)
{
    Intrinsic intrinsic = (Intrinsic)inst_of(w->from, meeting)->detail;
    switch (intrinsic) {
    case INTRINSIC_SYNC_THREADS:
    case INTRINSIC_SYNC_THREADS_UNALIGNED: return build_intrinsic(&w->b, intrinsic, TYPE_VOID, NO_VALUES);
    case INTRINSIC_ACTIVE_LANES: return mask_bits(w, w->mask);
    case INTRINSIC_BALLOT: {
        Value votes = mask_bits(w, build_binary(&w->b, OP_AND, w->mask, vector_of(w, operand(w->from, meeting, 1))));
        return build_binary(&w->b, OP_AND, votes, read_first_lane(w, operand(w->from, meeting, 0)));
    }
    case INTRINSIC_READ_FIRST_LANE: return read_first_lane(w, operand(w->from, meeting, 1));
    case INTRINSIC_SHUFFLE:
        return is_uniform(w->divergence, meeting) ? scalar_of(w, operand(w->from, meeting, 2))
                                                  : widen_shuffle(w, meeting);
    default: assert(intrinsic == INTRINSIC_SYNC_LANES); return NO_VALUE;
    }
}
