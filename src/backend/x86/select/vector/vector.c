/* Integer vector arithmetic, and the way in to the rest of vector selection. */
#include "backend/x86/select/vector/vector.h"

#include <assert.h>

enum { EVEN_LANES = 0x88, ODD_LANES = 0xdd, INTERLEAVE_HALVES = 0xd8 };
enum { TERMS_INSPECTED = 96 };

bool x86_is_memory_piece(const Selector *s, Value value)
{
    bool is_pooled = is_constant(s->fn, value) && !const_equals(s->fn, value, 0) && !x86_hoists_operands(s);
    return is_pooled || x86_is_foldable_load(s, value);
}

/* Whether the r/m operand reads no more than `size` bytes, and can do so at this alignment. */
static bool can_read_memory(const Selector *s, const X86Row *row, X86Size size, uint32_t alignment)
{
    X86Kind kind = KIND_VECTOR;
    for (uint32_t i = 0; i < X86_MAX_OPERANDS; i++)
        kind = row->operands[i].field == FIELD_RM ? row->operands[i].kind : kind;
    bool needs_alignment = s->level == CPU_BASELINE && size == SIZE_128;
    return !(row->traits & REGISTER_ONLY) && size + (kind - KIND_VECTOR) >= SIZE_128 &&
           (!needs_alignment || alignment >= 16);
}

static bool can_broadcast_from_memory(const Selector *s, Value value, const X86Row *row)
{
    VectorShape shape = x86_shape_of(s, value);
    return s->level == CPU_AVX512 && row->traits & BROADCASTS && row->element == 1U << shape.lane && shape.count == 1 &&
           is_absorbable(s, value, OP_SPLAT) && x86_is_foldable_load(s, operand(s->fn, value, 0));
}

Source x86_piece_source(Selector *s, Value value, uint32_t offset, X86Size size, X86Opcode user)
{
    const Function *fn = s->fn;
    const X86Row *row = &x86_rows[user];
    VectorShape shape = x86_shape_of(s, value);
    if (is_const(fn, value))
        return x86_splat_source(s, user, size, shape.lane, immediate_of(fn, value));
    if (op_of(fn, value) == OP_WIDE_CONST && !x86_hoists_operands(s) && can_read_memory(s, row, size, 16))
        return in_memory(x86_pooled_constant(s, x86_constant_bytes(s, value, 0) + offset, 1U << size));
    if (x86_is_foldable_load(s, value)) {
        Address address = address_plus(x86_match_address(s, operand(fn, value, 0)), offset);
        if (can_read_memory(s, row, size, access_align(inst_of(fn, value)->access)))
            return in_memory(address);
        return in_register(x86_load_vector(s, address, size));
    }
    if (size == shape.part && can_broadcast_from_memory(s, value, row))
        return (Source){.is_memory = true,
                        .broadcasts = true,
                        .address = x86_match_address(s, operand(fn, operand(fn, value, 0), 0))};
    return in_register(x86_extract_piece(s, x86_use_part(s, value, offset >> shape.part), shape.part,
                                         offset % (1U << shape.part), size));
}

Virtual x86_emit_lanewise(Selector *s, Request request, Value x, Value y, uint32_t part)
{
    bool swaps = x86_rows[request.opcode].traits & COMMUTES && x86_is_memory_piece(s, x) && !x86_is_memory_piece(s, y);
    request.length = x86_shape_of(s, x).part;
    request.in[0] = x86_use_part(s, swaps ? y : x, part);
    request.rm = x86_piece_source(s, swaps ? x : y, part << request.length, request.length, request.opcode);
    return x86_emit(s, &request);
}

static Virtual emit_plain(Selector *s, X86Opcode opcode, Value x, Value y, uint32_t part)
{
    return x86_emit_lanewise(s, (Request){.opcode = opcode}, x, y, part);
}

static Virtual high_halves(Selector *s, Value value, uint32_t part)
{
    VectorShape shape = x86_shape_of(s, value);
    if (is_const(s->fn, value))
        return x86_splat_register(s, shape.part, shape.lane,
                                  immediate_of(s->fn, value) >> (shape.lane == SIZE_64 ? 32 : 0));
    return x86_emit_vector_unary(s, X86_PSRLQ_IMM, shape.part, x86_use_part(s, value, part), 32);
}

/* One half of each 32-bit lane's product, from the whole products of the even lanes and of the odd ones. */
static Virtual multiply_in_pairs(Selector *s, X86Opcode opcode, uint32_t halves, Value x, Value y, uint32_t part)
{
    X86Size length = x86_shape_of(s, x).part;
    Virtual even = x86_emit_vector(s, opcode, length, x86_use_part(s, x, part), x86_use_part(s, y, part));
    Virtual odd_x = high_halves(s, x, part), odd = x86_emit_vector(s, opcode, length, odd_x, high_halves(s, y, part));
    Virtual sorted = EMIT(s, X86_SHUFPS, .length = length, .in = {even}, .rm = in_register(odd), .immediate = halves);
    return x86_emit_vector_unary(s, X86_PSHUFD, length, sorted, INTERLEAVE_HALVES);
}

static bool fits_32_bits(const Function *fn, Value value, bool is_signed)
{
    Opcode op = op_of(fn, value);
    if (op == OP_CONST)
        return is_signed ? fits_signed(signed_const(fn, value), 32) : immediate_of(fn, value) <= UINT32_MAX;
    if (op == OP_SPLAT)
        return fits_32_bits(fn, operand(fn, value, 0), is_signed);
    if (!is_signed && (op == OP_AND || op == OP_LSHR) && is_const(fn, operand(fn, value, 1))) {
        uint64_t y = immediate_of(fn, operand(fn, value, 1));
        return op == OP_AND ? y <= UINT32_MAX : y >= 32;
    }
    return op == (is_signed ? OP_SEXT : OP_ZEXT);
}

static Virtual multiply_longs(Selector *s, Value x, Value y, uint32_t part)
{
    const Function *fn = s->fn;
    X86Size length = x86_shape_of(s, x).part;
    if (fits_32_bits(fn, x, false) && fits_32_bits(fn, y, false))
        return emit_plain(s, X86_PMULUDQ, x, y, part);
    if (s->level > CPU_BASELINE && fits_32_bits(fn, x, true) && fits_32_bits(fn, y, true))
        return emit_plain(s, X86_PMULDQ, x, y, part);
    if (s->level == CPU_AVX512)
        return emit_plain(s, X86_PMULLQ, x, y, part);
    Virtual cross = 0;
    for (uint32_t side = 0; side < 2; side++) {
        if (fits_32_bits(fn, side ? y : x, false))
            continue;
        Virtual high = high_halves(s, side ? y : x, part);
        Virtual product = x86_emit_vector(s, X86_PMULUDQ, length, high, x86_use_part(s, side ? x : y, part));
        cross = cross ? x86_emit_vector(s, X86_PADDQ, length, cross, product) : product;
    }
    Virtual low = x86_emit_vector(s, X86_PMULUDQ, length, x86_use_part(s, x, part), x86_use_part(s, y, part));
    return x86_emit_vector(s, X86_PADDQ, length, low, x86_emit_vector_unary(s, X86_PSLLQ_IMM, length, cross, 32));
}

static Virtual shift(Selector *s, Opcode op, Value x, Value count, uint32_t part)
{
    const Function *fn = s->fn;
    VectorShape shape = x86_shape_of(s, x);
    /* The three families of shifts have their rows in one order: by direction, and then by lane. */
    static_assert(
        X86_PSRLB_IMM - X86_PSLLB_IMM == X86_PSRLB - X86_PSLLB && X86_PSRLVB - X86_PSLLVB == X86_PSRLB - X86_PSLLB &&
            X86_PSRAB_IMM - X86_PSLLB_IMM == X86_PSRAB - X86_PSLLB && X86_PSRAVB - X86_PSLLVB == X86_PSRAB - X86_PSLLB,
        "the families of shifts differ");
    static const uint8_t directions[] = {
        [OP_SHL] = 0, [OP_LSHR] = X86_PSRLB - X86_PSLLB, [OP_ASHR] = X86_PSRAB - X86_PSLLB};
    assert(opcode_has(op, TRAIT_SHIFT));
    uint32_t member = directions[op] + shape.lane;
    if (is_const(fn, count))
        return x86_emit_vector_unary(s, X86_PSLLB_IMM + member, shape.part, x86_use_part(s, x, part),
                                     immediate_of(fn, count) % 64);
    if (x86_has_row(s->features, X86_PSLLVB + member))
        return emit_plain(s, X86_PSLLVB + member, x, count, part);
    Virtual bits = x86_emit_unary(s, X86_MOVD_IN, SIZE_32, x86_use_extended(s, operand(fn, count, 0), false, SIZE_32));
    return x86_emit_vector(s, X86_PSLLB + member, shape.part, x86_use_part(s, x, part), bits);
}

static Virtual rotate(Selector *s, Value value, uint32_t part)
{
    const Function *fn = s->fn;
    VectorShape shape = x86_shape_of(s, value);
    Value count = operand(fn, value, 2);
    bool is_left = op_of(fn, value) == OP_FSHL, is_long = shape.lane == SIZE_64;
    Virtual x = x86_use_part(s, operand(fn, value, 0), part);
    if (is_const(fn, count))
        return x86_emit_vector_unary(s, X86_PROLD + is_long, shape.part, x,
                                     (is_left ? immediate_of(fn, count) : -immediate_of(fn, count)) %
                                         (8U << shape.lane));
    Virtual bits = x86_use_part(s, count, part);
    if (!is_left)
        bits = x86_emit_vector(s, X86_PSUBB + shape.lane, shape.part,
                               x86_filled_register(s, FILE_VECTOR, shape.part, false), bits);
    return x86_emit_vector(s, X86_PROLVD + is_long, shape.part, x, bits);
}

/* Of 64-bit lanes: looks up each group of four bits, and adds the bytes. */
static Virtual count_set_bits(Selector *s, X86Size length, Virtual x)
{
    uint8_t counts[64];
    for (uint32_t i = 0; i < sizeof counts; i++)
        counts[i] = (uint8_t)((i & 1) + (i >> 1 & 1) + (i >> 2 & 1) + (i >> 3 & 1));
    Virtual table = x86_vector_from_bytes(s, counts, length), low_bits = x86_splat_register(s, length, SIZE_8, 0x0f);
    Virtual halves[] = {x, x86_emit_vector_unary(s, X86_PSRLQ_IMM, length, x, 4)};
    for (uint32_t i = 0; i < 2; i++)
        halves[i] =
            x86_emit_vector(s, X86_PSHUFB, length, table, x86_emit_vector(s, X86_PAND, length, halves[i], low_bits));
    Virtual bytes = x86_emit_vector(s, X86_PADDB, length, halves[0], halves[1]);
    return x86_emit_vector(s, X86_PSADBW, length, bytes, x86_filled_register(s, FILE_VECTOR, length, false));
}

X86Opcode x86_lanewise_opcode(const Selector *s, Value value)
{
    static const X86Opcode by_lane[OPCODE_COUNT] = {
        [OP_ADD] = X86_PADDB,   [OP_PTR_ADD] = X86_PADDB, [OP_SUB] = X86_PSUBB,   [OP_SMIN] = X86_PMINSB,
        [OP_SMAX] = X86_PMAXSB, [OP_UMIN] = X86_PMINUB,   [OP_UMAX] = X86_PMAXUB,
    };
    static const X86Opcode by_length[OPCODE_COUNT] = {
        [OP_AND] = X86_PAND,   [OP_OR] = X86_POR,     [OP_XOR] = X86_PXOR,   [OP_FADD] = X86_ADDPS,
        [OP_FSUB] = X86_SUBPS, [OP_FMUL] = X86_MULPS, [OP_FDIV] = X86_DIVPS,
    };
    Opcode op = op_of(s->fn, value);
    X86Size lane = element_size(type_of(s->fn, value));
    return by_lane[op] ? by_lane[op] + lane : by_length[op] ? by_length[op] + (lane == SIZE_64) : X86_NO_OPCODE;
}

/* `steps` is how many more values may be inspected. */
static bool adds_to_phi(const Function *fn, Block header, Value value, uint32_t *steps)
{
    if (!*steps || !block_of(fn, value))
        return false;
    --*steps;
    Opcode op = op_of(fn, value);
    if (op == OP_ADD && adds_to_phi(fn, header, operand(fn, value, 1), steps))
        return true;
    if (op == OP_ADD || op == OP_BITCAST)
        return adds_to_phi(fn, header, operand(fn, value, 0), steps);
    return op == OP_PHI && block_of(fn, value) == header;
}

/* Whether it is a running sum of the present loop. */
static bool is_carried(const Selector *s, Value value)
{
    const Loop *loop = loop_of(&s->loops, s->block);
    return loop && adds_to_phi(s->fn, loop->header, value, &(uint32_t){TERMS_INSPECTED});
}

/* (sum + a) + b as sum + (a + b), so that the next iteration waits for one addition. Returns 0 for any other sum. */
static Virtual add_carried_last(Selector *s, Value inner, Value b, uint32_t part)
{
    if (!is_absorbable(s, inner, OP_ADD) || is_carried(s, b))
        return 0;
    uint32_t side = is_carried(s, operand(s->fn, inner, 1));
    Value sum = operand(s->fn, inner, side), a = operand(s->fn, inner, !side);
    if (!is_carried(s, sum))
        return 0;
    VectorShape shape = x86_shape_of(s, inner);
    Virtual step = emit_plain(s, X86_PADDB + shape.lane, a, b, part);
    return x86_emit_vector(s, X86_PADDB + shape.lane, shape.part, x86_use_part(s, sum, part), step);
}

static Virtual compute_part(Selector *s, Value value, uint32_t part)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    VectorShape shape = x86_shape_of(s, value);
    Value x = operand(fn, value, 0), y = operand_count(fn, value) > 1 ? operand(fn, value, 1) : NO_VALUE;
    switch (op) {
    case OP_ADD:
        for (uint32_t side = 0; side < 2; side++) {
            Virtual sum = add_carried_last(s, side ? y : x, side ? x : y, part);
            if (sum)
                return sum;
        }
        break;
    case OP_MUL:
        if (shape.lane == SIZE_64)
            return multiply_longs(s, x, y, part);
        if (!x86_has_row(s->features, X86_PMULLB + shape.lane))
            return multiply_in_pairs(s, X86_PMULUDQ, EVEN_LANES, x, y, part);
        return emit_plain(s, X86_PMULLB + shape.lane, x, y, part);
    case OP_SMULH: return multiply_in_pairs(s, X86_PMULDQ, ODD_LANES, x, y, part);
    case OP_UMULH: return multiply_in_pairs(s, X86_PMULUDQ, ODD_LANES, x, y, part);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift(s, op, x, y, part);
    case OP_FSHL:
    case OP_FSHR: return rotate(s, value, part);
    case OP_ABS: return x86_emit_vector_unary(s, X86_PABSB + shape.lane, shape.part, x86_use_part(s, x, part), 0);
    case OP_POPCOUNT: return count_set_bits(s, max_u32(shape.part, SIZE_128), x86_use_part(s, x, part));
    case OP_CLZ:
        return x86_emit_vector_unary(s, X86_PLZCNTD + (shape.lane == SIZE_64), shape.part, x86_use_part(s, x, part), 0);
    case OP_AND:
        if (is_absorbable(s, x, OP_XOR) && x86_complemented(s, x))
            return emit_plain(s, X86_PANDN + (shape.lane == SIZE_64), x86_complemented(s, x), y, part);
        if (is_absorbable(s, y, OP_XOR) && x86_complemented(s, y))
            return emit_plain(s, X86_PANDN + (shape.lane == SIZE_64), x86_complemented(s, y), x, part);
        break;
    default: break;
    }
    return emit_plain(s, x86_lanewise_opcode(s, value), x, y, part);
}

static bool takes_mask_apart(Selector *s, Value value)
{
    Value mask = operand(s->fn, value, 0);
    Opcode op = op_of(s->fn, value);
    if (!is_mask(type_of(s->fn, mask)) || (op != OP_BITCAST && op != OP_EXTRACT))
        return false;
    Virtual bits = x86_mask_bits(s, mask);
    if (op == OP_EXTRACT) {
        Value lane = operand(s->fn, value, 1);
        bits = is_const(s->fn, lane) ? x86_emit_immediate(s, X86_SHR_IMM, SIZE_64, bits, immediate_of(s->fn, lane) % 64)
                                     : EMIT(s, X86_SHR, .size = SIZE_64, .in = {use(s, lane)}, .rm = in_register(bits));
        bits = x86_emit_immediate(s, X86_AND_IMM, SIZE_32, bits, 1);
    }
    x86_define(s, value, bits);
    return true;
}

void x86_select_vector(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    if (op == OP_BITCAST && type_bits(type_of(fn, value)) > 64) {
        x86_report_unsupported(s, "reinterpreting a vector of more than 64 i1 lanes");
    } else if (op == OP_SELECT) {
        (is_vector(type_of(fn, operand(fn, value, 0))) ? x86_select_blend : x86_select_choice)(s, value);
    } else if (is_mask(type_of(fn, value))) {
        x86_select_mask(s, value);
    } else if (takes_mask_apart(s, value)) {
        return;
    } else if (opcode_has(op, TRAIT_CONVERSION)) {
        x86_select_vector_conversion(s, value);
    } else if (op == OP_SPLAT) {
        x86_select_splat(s, value);
    } else if (op == OP_EXTRACT) {
        x86_select_extract(s, value);
    } else if (op == OP_INSERT) {
        x86_select_insert(s, value);
    } else if (op == OP_SHUFFLE) {
        x86_select_shuffle(s, value);
    } else if (op == OP_MASKED_LOAD || op == OP_MASKED_STORE) {
        x86_select_masked_access(s, value);
    } else if (op == OP_GATHER || op == OP_SCATTER) {
        x86_select_indexed_access(s, value);
    } else {
        for (uint32_t part = 0, count = x86_shape_of(s, value).count; part < count; part++)
            x86_define_part(s, value, part, compute_part(s, value, part));
    }
}
