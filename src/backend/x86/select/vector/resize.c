/* Conversions of vectors, and the splitting and joining of registers that a change of lane size takes. */
#include "backend/x86/select/vector/vector.h"

#include <assert.h>

enum { EVEN_LANES = 0x88, INTERLEAVE_HALVES = 0xd8, IDENTITY_SHUFFLE = 0xe4, ROUND_BY_MODE = 4 };

Parts x86_use_parts(Selector *s, Value value)
{
    Parts parts = new_parts(s, x86_shape_of(s, value));
    for (uint32_t i = 0; i < parts.shape.count; i++)
        parts.at[i] = x86_use_part(s, value, i);
    return parts;
}

void x86_define_parts(Selector *s, Value value, Parts parts)
{
    for (uint32_t i = 0; i < parts.shape.count; i++)
        x86_define_part(s, value, i, parts.at[i]);
}

Virtual x86_extract_piece(Selector *s, Virtual reg, X86Size whole, uint32_t offset, X86Size size)
{
    if (offset >= 16)
        reg = EMIT(s, size == SIZE_256 ? X86_EXTRACT256 : X86_EXTRACT128, .length = whole, .in = {reg},
                   .immediate = offset >> max_u32(size, SIZE_128));
    offset %= 16;
    if (offset % 4)
        return x86_emit_vector_unary(s, X86_PSRLDQ, SIZE_128, reg, offset);
    return offset ? x86_emit_vector_unary(s, X86_PSHUFD, SIZE_128, reg, IDENTITY_SHUFFLE >> offset / 2) : reg;
}

Virtual x86_concatenate(Selector *s, Virtual low, Virtual high, X86Size half)
{
    X86Opcode opcode = half < SIZE_128 ? X86_PUNPCKLBW + half : half == SIZE_128 ? X86_INSERT128 : X86_INSERT256;
    return EMIT(s, opcode, .length = half + 1, .in = {low}, .rm = in_register(high), .immediate = 1);
}

Parts x86_join_pieces(Selector *s, Virtual *pieces, X86Size size, VectorShape shape)
{
    for (; size < shape.part; size++) {
        for (uint32_t i = 0; i < shape.count << (shape.part - size - 1); i++)
            pieces[i] = x86_concatenate(s, pieces[2 * i], pieces[2 * i + 1], size);
    }
    return (Parts){shape, pieces};
}

VectorShape x86_register_shape(const Selector *s, Type type)
{
    VectorShape shape = x86_shape_of_type(s->level, type);
    if (is_general(type) || shape.count == 1 || 1U << shape.part == widest_vector_register(s->features))
        return shape;
    assert(2U << shape.part == widest_vector_register(s->features));
    return (VectorShape){
        .lanes = 2 * shape.lanes, .count = shape.count / 2, .lane = shape.lane, .part = shape.part + 1};
}

static X86Opcode extension_opcode(X86Size from, X86Size to, bool is_signed)
{
    static const X86Opcode by_steps[] = {[1] = X86_PMOVSXBW, [2] = X86_PMOVSXBD, [3] = X86_PMOVSXBQ};
    return by_steps[to - from] + from + (is_signed ? 0 : X86_PMOVZXBW - X86_PMOVSXBW);
}

static Parts widen(Selector *s, Parts from, X86Size lane, bool is_signed)
{
    Parts to = new_parts(s, reshaped(s, from.shape, s->level == CPU_BASELINE ? from.shape.lane + 1 : lane));
    X86Size size = to.shape.part - (to.shape.lane - from.shape.lane);
    Virtual extension = 0;
    for (uint32_t i = 0; i < to.shape.count; i++) {
        uint32_t offset = (i << size) % (1U << from.shape.part);
        Virtual reg = from.at[(i << size) >> from.shape.part];
        if (s->level > CPU_BASELINE) {
            to.at[i] = x86_emit_vector_unary(s, extension_opcode(from.shape.lane, lane, is_signed), to.shape.part,
                                             x86_extract_piece(s, reg, from.shape.part, offset, size), 0);
            continue;
        }
        if (!offset)
            extension = x86_filled_register(s, FILE_VECTOR, SIZE_128, false);
        if (!offset && is_signed)
            extension = x86_emit_vector(s, X86_PCMPGTB + from.shape.lane, SIZE_128, extension, reg);
        to.at[i] =
            x86_emit_vector(s, (offset ? X86_PUNPCKHBW : X86_PUNPCKLBW) + from.shape.lane, SIZE_128, reg, extension);
    }
    return to;
}

/* Packing saturates, so each lane is first made the signed value of its low half. */
static Virtual prepare_to_pack(Selector *s, VectorShape shape, Virtual reg, bool fits)
{
    if (fits || shape.lane == SIZE_64)
        return reg;
    reg = x86_emit_vector_unary(s, X86_PSLLB_IMM + shape.lane, shape.part, reg, 4 << shape.lane);
    return x86_emit_vector_unary(s, X86_PSRAB_IMM + shape.lane, shape.part, reg, 4 << shape.lane);
}

static Parts narrow(Selector *s, Parts from, bool fit)
{
    VectorShape shape = from.shape;
    Parts to = new_parts(s, shape);
    to.shape = reshaped(s, shape, shape.lane - 1);
    if (s->level == CPU_AVX512) {
        for (uint32_t i = 0; i < shape.count; i++)
            to.at[i] = EMIT(s, X86_PMOVWB + to.shape.lane, .length = shape.part, .in = {from.at[i]});
        return x86_join_pieces(s, to.at, shape.part - 1, to.shape);
    }
    X86Opcode pack = shape.lane == SIZE_64 ? X86_SHUFPS : X86_PACKSSWB + to.shape.lane;
    for (uint32_t i = 0; i < to.shape.count; i++) {
        Virtual low = prepare_to_pack(s, shape, from.at[2 * i], fit), high = low;
        if (shape.count > 1)
            high = prepare_to_pack(s, shape, from.at[2 * i + 1], fit);
        else if (shape.part == SIZE_256)
            high = x86_extract_piece(s, low, SIZE_256, 16, SIZE_128);
        to.at[i] =
            EMIT(s, pack, .length = to.shape.part, .in = {low}, .rm = in_register(high), .immediate = EVEN_LANES);
        if (to.shape.part == SIZE_256)
            to.at[i] = x86_emit_vector_unary(s, X86_PERMQ, SIZE_256, to.at[i], INTERLEAVE_HALVES);
    }
    return to;
}

Parts x86_resize_lanes(Selector *s, Parts parts, X86Size lane, bool is_signed, bool fit)
{
    while (parts.shape.lane != lane)
        parts = parts.shape.lane < lane ? widen(s, parts, lane, is_signed) : narrow(s, parts, fit);
    return parts;
}

/* Converts as many lanes at a time as the wider side has in a register. */
static Parts convert_with(Selector *s, X86Opcode opcode, Value x, VectorShape to)
{
    VectorShape from = x86_shape_of(s, x), wider = from.lane > to.lane ? from : to;
    X86Size read = wider.part - (wider.lane - from.lane);
    Virtual *pieces = new_parts(s, wider).at;
    for (uint32_t i = 0; i < wider.count; i++) {
        if (opcode == X86_CVTPS2PH)
            pieces[i] =
                EMIT(s, opcode, .length = wider.part, .in = {x86_use_part(s, x, i)}, .immediate = ROUND_BY_MODE);
        else
            pieces[i] = EMIT(s, opcode, .length = wider.part, .rm = x86_piece_source(s, x, i << read, read, opcode));
    }
    return x86_join_pieces(s, pieces, wider.part - (wider.lane - to.lane), to);
}

static X86Opcode conversion_opcode(Opcode op, X86Size from, X86Size to)
{
    switch (op) {
    case OP_SEXT:
    case OP_ZEXT: return extension_opcode(from, to, op == OP_SEXT);
    case OP_FPEXT: return from == SIZE_16 ? X86_CVTPH2PS : X86_CVTPS2PD;
    case OP_FPTRUNC: return to == SIZE_16 ? X86_CVTPS2PH : X86_CVTPD2PS;
    case OP_SITOFP:
    case OP_UITOFP: return (op == OP_SITOFP ? X86_CVTDQ2PS : X86_CVTUDQ2PS) + 2 * (from == SIZE_64) + (to == SIZE_64);
    default:
        assert(op == OP_FPTOSI || op == OP_FPTOUI);
        return (op == OP_FPTOSI ? X86_CVTTPS2DQ : X86_CVTTPS2UDQ) + 2 * (to == SIZE_64) + (from == SIZE_64);
    }
}

/* The comparisons of AVX2 give a vector in one step, but only in the low registers. Returns 0 if they do not serve. */
static Virtual compare_without_mask(Selector *s, Value mask, VectorShape shape)
{
    if (!s->names_instructions || s->level != CPU_AVX512 || shape.part > SIZE_256 || !is_absorbable(s, mask, OP_ICMP))
        return 0;
    Predicate predicate = inst_of(s->fn, mask)->detail;
    Value x = operand(s->fn, mask, predicate == ICMP_SLT), y = operand(s->fn, mask, predicate != ICMP_SLT);
    if (!IS_AMONG(predicate, ICMP_EQ, ICMP_SGT, ICMP_SLT) || x86_shape_of(s, x).lane != shape.lane)
        return 0;
    Request request = {.opcode = (predicate == ICMP_EQ ? X86_PCMPEQB : X86_PCMPGTB) + shape.lane};
    return x86_emit_lanewise(s, request, x, y, 0);
}

static Parts extend_mask(Selector *s, Value mask, VectorShape shape)
{
    Parts parts = new_parts(s, shape);
    parts.at[0] = compare_without_mask(s, mask, shape);
    for (uint32_t i = parts.at[0] != 0; i < shape.count; i++) {
        parts.at[i] = x86_use_mask_part(s, mask, shape.lane, i);
        if (s->level == CPU_AVX512)
            parts.at[i] = x86_emit_vector_unary(s, X86_PMOVM2B + shape.lane, shape.part, parts.at[i], 0);
    }
    return parts;
}

void x86_select_vector_conversion(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    Value x = operand(s->fn, value, 0);
    VectorShape shape = x86_shape_of(s, value);
    if (is_mask(type_of(s->fn, x)))
        x86_define_parts(s, value, extend_mask(s, x, shape));
    else if (op == OP_TRUNC || ((op == OP_ZEXT || op == OP_SEXT) && s->level == CPU_BASELINE))
        x86_define_parts(s, value, x86_resize_lanes(s, x86_use_parts(s, x), shape.lane, op == OP_SEXT, false));
    else
        x86_define_parts(s, value,
                         convert_with(s, conversion_opcode(op, x86_shape_of(s, x).lane, shape.lane), x, shape));
}
