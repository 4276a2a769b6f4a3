/* Widening single instructions, and the tools for lanes and masks that the other files of this folder use. */
#include "parallel/lanes/widen/widen.h"

#include "ir/edit/clone.h"

enum {
    DEEPEST_EXTENSION = 8,
    LARGEST_FORWARDED_STORE = 32, /* a small load from a longer one may wait until it reaches the cache */
};

Widener make_widener(const LaneLoop *loop, CpuLevel level, Function *into)
{
    return (Widener){.loop = loop,
                     .from = loop->iteration,
                     .divergence = &loop->plan.divergence,
                     .arena = loop->arena,
                     .level = level,
                     .into = into,
                     .b = {.fn = into, .block = ENTRY_BLOCK, .loc = loop->loc},
                     .width = choose_width(loop, level),
                     .images = arena_zeroed(loop->arena, Value, loop->iteration->value_count),
                     .uses = count_uses(loop->iteration, loop->arena)};
}

Type wide_type(const Widener *w, Type type)
{
    return vector_type(is_pointer(type) ? TYPE_I64 : type, w->width);
}

Value lane_numbers(Widener *w, Type element, int64_t stride)
{
    uint64_t lanes[MOST_LANES];
    for (uint32_t i = 0; i < w->width; i++)
        lanes[i] = (uint64_t)(stride * i) & low_bits_mask(element_bits(element));
    return const_from_lanes(w->into, wide_type(w, element), lanes);
}

Value broadcast(Widener *w, Value scalar)
{
    if (is_pointer(type_of(w->into, scalar)))
        scalar = build_reinterpret(&w->b, TYPE_I64, scalar);
    return build_splat(&w->b, w->width, scalar);
}

Value from_lane_type(Widener *w, Type type, Value lane)
{
    return is_pointer(type) ? build_reinterpret(&w->b, type, lane) : lane;
}

Value scalar_of(Widener *w, Value value)
{
    return w->images[value] ? w->images[value] : copy_constant(w->from, value, w->into);
}

Value vector_of(Widener *w, Value value)
{
    LaneShape shape = shape_of(w->divergence, value);
    if (shape.kind == SHAPE_VARYING)
        return w->images[value];
    Value lanes = broadcast(w, scalar_of(w, value));
    return shape.stride ? build_binary(&w->b, OP_ADD, lanes, lane_numbers(w, type_of(w->from, value), shape.stride))
                        : lanes;
}

/* ---- Masks ---- */

static Value packed_mask(Widener *w, Value mask)
{
    uint32_t lanes = type_lanes(type_of(w->into, mask));
    if (lanes < 8) {
        int32_t padded[8];
        for (uint32_t i = 0; i < 8; i++)
            padded[i] = (int32_t)min_u32(i, lanes);
        mask = build_shuffle(&w->b, mask, const_bits(w->into, type_of(w->into, mask), 0), 8, padded);
    }
    return build_convert(&w->b, OP_BITCAST, integer_type(max_u32(lanes, 8)), mask);
}

Value mask_bits(Widener *w, Value mask)
{
    if (const_equals(w->into, mask, 1))
        return const_bits(w->into, TYPE_I64, low_bits_mask(w->width));
    return build_resize(&w->b, TYPE_I64, packed_mask(w, mask), false);
}

Value any_lane(Widener *w, Value mask)
{
    if (is_const(w->into, mask))
        return const_bits(w->into, TYPE_I1, immediate_of(w->into, mask));
    return build_compare_const(&w->b, ICMP_NE, packed_mask(w, mask), 0);
}

Value every_lane(Widener *w, Value mask)
{
    return build_not(&w->b, any_lane(w, build_not(&w->b, mask)));
}

static Value take_lanes(Widener *w, Value x, Value y, uint32_t first, uint32_t count)
{
    int32_t order[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        order[i] = (int32_t)(first + i);
    return build_shuffle(&w->b, x, y, count, order);
}

Value concatenate(Widener *w, const Value *parts, uint32_t count)
{
    if (count == 1)
        return parts[0];
    Value low = concatenate(w, parts, count / 2), high = concatenate(w, parts + count / 2, count / 2);
    return take_lanes(w, low, high, 0, 2 * type_lanes(type_of(w->into, low)));
}

Value slice(Widener *w, Value vector, uint32_t first, uint32_t count)
{
    return count == type_lanes(type_of(w->into, vector)) ? vector : take_lanes(w, vector, vector, first, count);
}

Value blend(Widener *w, Value mask, Value if_set, Value if_clear)
{
    Builder *b = &w->b;
    if (op_of(w->into, if_set) == OP_UNDEF || op_of(w->into, if_clear) == OP_UNDEF)
        return op_of(w->into, if_set) == OP_UNDEF ? if_clear : if_set;
    if (element_type(type_of(w->into, if_set)) != TYPE_I1)
        return build_select(b, mask, if_set, if_clear);
    Value kept = build_binary(b, OP_AND, build_not(b, mask), if_clear);
    return build_binary(b, OP_OR, build_binary(b, OP_AND, mask, if_set), kept);
}

/* ---- Usual and rare cases ---- */

Cases begin_usual_case(Widener *w, Value condition)
{
    Block usual = add_block(w->into);
    Cases cases = {add_block(w->into), add_block(w->into)};
    Value branch = build_branch(&w->b, condition, usual, cases.rare);
    inst_of(w->into, branch)->flags = FLAG_LIKELY;
    builder_move_to_end(&w->b, usual);
    return cases;
}

void begin_rare_case(Widener *w, Cases cases)
{
    build_jump(&w->b, cases.after);
    builder_move_to_end(&w->b, cases.rare);
}

void end_cases(Widener *w, Cases cases)
{
    build_jump(&w->b, cases.after);
    builder_move_to_end(&w->b, cases.after);
}

Value merge_cases(Widener *w, Value usual, Value rare)
{
    Value phi = add_phi(w->into, w->b.block, type_of(w->into, usual));
    append_operand(w->into, phi, usual);
    append_operand(w->into, phi, rare);
    return phi;
}

/* ---- One lane at a time ---- */

Value spill_lanes(Widener *w, Value vector)
{
    Type type = type_in_memory(type_of(w->into, vector));
    uint32_t piece = min_u32(type_size(type), LARGEST_FORWARDED_STORE), size = type_size(element_type(type));
    Value slot = add_slot(w->into, type_size(type), piece), stored = build_convert(&w->b, OP_ZEXT, type, vector);
    /* Volatile, or the optimizer would take the lanes from the register, which is slower. */
    Access access = natural_access(type);
    access.is_volatile = true;
    for (uint32_t offset = 0; offset < type_size(type); offset += piece)
        build_store(&w->b, build_offset(&w->b, slot, offset), slice(w, stored, offset / size, piece / size), access);
    return slot;
}

Value zeroed_memory(Widener *w)
{
    if (!w->zeros) {
        w->zeros = add_slot(w->into, LONGEST_GROUP, 16);
        Builder b = builder_before(w->into, first_value(w->into, ENTRY_BLOCK));
        build_memory(&b, OP_MEMSET, TYPE_VOID, aligned_access(16),
                     VALUES(w->zeros, const_int(w->into, TYPE_I8, 0), const_int(w->into, TYPE_I64, LONGEST_GROUP)));
    }
    return w->zeros;
}

Value lane_address(Widener *w, Value spilled, Type type, Value lane)
{
    return build_ptr_add(&w->b, spilled, build_binary_const(&w->b, OP_MUL, lane, type_size(type)), FLAG_INBOUNDS);
}

Value read_lane(Widener *w, Value spilled, Type type, Value lane)
{
    Value x = build_load(&w->b, type_in_memory(type), lane_address(w, spilled, type, lane), natural_access(type));
    return build_convert(&w->b, OP_TRUNC, type, x);
}

LaneWalk begin_lane_walk(Widener *w, Value mask)
{
    Builder *b = &w->b;
    Value bits = mask_bits(w, mask);
    LaneWalk walk = {.header = add_block(w->into), .after = add_block(w->into)};
    build_branch(b, build_compare_const(b, ICMP_NE, bits, 0), walk.header, walk.after);
    builder_move_to_end(b, walk.header);
    walk.remaining = add_phi(w->into, walk.header, TYPE_I64);
    walk.lane = build_inst(b, (Inst){.op = OP_CTZ, .flags = FLAG_NONZERO, .type = TYPE_I64}, VALUES(walk.remaining));
    walk.first_bits = bits;
    return walk;
}

void end_lane_walk(Widener *w, LaneWalk walk)
{
    Builder *b = &w->b;
    Value rest = build_binary(b, OP_AND, walk.remaining, build_binary_const(b, OP_ADD, walk.remaining, -1));
    build_branch(b, build_compare_const(b, ICMP_NE, rest, 0), walk.header, walk.after);
    append_operand(w->into, walk.remaining, walk.first_bits);
    append_operand(w->into, walk.remaining, rest);
    builder_move_to_end(b, walk.after);
}

void widen_lane_by_lane(Widener *w, Value value)
{
    Inst inst = *inst_of(w->from, value);
    ValueList original = operands_of(w->from, value);
    ValueList operands = {arena_zeroed(w->arena, Value, original.count), original.count};
    for (uint32_t i = 0; i < operands.count; i++)
        operands.at[i] = is_uniform(w->divergence, original.at[i]) ? scalar_of(w, original.at[i])
                                                                   : spill_lanes(w, vector_of(w, original.at[i]));
    bool has_result = inst.type != TYPE_VOID && w->uses[value];
    Type stored = has_result ? wide_type(w, type_in_memory(inst.type)) : TYPE_VOID;
    Value results = has_result ? add_slot(w->into, type_size(stored), 16) : NO_VALUE;

    LaneWalk walk = begin_lane_walk(w, w->mask);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (!is_uniform(w->divergence, original.at[i]))
            operands.at[i] = read_lane(w, operands.at[i], type_of(w->from, original.at[i]), walk.lane);
    }
    Value result = build_inst(&w->b, inst, operands);
    if (has_result) {
        result = build_convert(&w->b, OP_ZEXT, type_in_memory(inst.type), result);
        build_store(&w->b, lane_address(w, results, inst.type, walk.lane), result, natural_access(stored));
    }
    end_lane_walk(w, walk);
    if (has_result)
        w->images[value] = build_convert(&w->b, OP_TRUNC, wide_type(w, inst.type),
                                         build_load(&w->b, stored, results, natural_access(stored)));
}

/* ---- Uniform and strided values ---- */

/* Lane 0's value of a strided integer, extended. If that lane is not running, its narrow arithmetic may have wrapped,
 * so the arithmetic is done again at the wider size. */
static Value extend_first_lane(Widener *w, Value value, Opcode extension, Type type, uint32_t depth)
{
    Opcode op = op_of(w->from, value);
    bool is_affine = op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL;
    if (!depth || !is_affine || is_uniform(w->divergence, value))
        return build_convert(&w->b, extension, type, scalar_of(w, value));
    Value x = extend_first_lane(w, operand(w->from, value, 0), extension, type, depth - 1);
    return build_binary(&w->b, op, x, extend_first_lane(w, operand(w->from, value, 1), extension, type, depth - 1));
}

/* Host code must round in lanes as in the scalar loop, which may be built for a processor without FMA. */
static bool may_fuse(const LaneLoop *loop, Inst inst)
{
    bool scalar_fuses = function_has_feature(loop->fn->module, loop->fn->global, FEATURE_FMA);
    return scalar_fuses || loop->is_in_target || (!loop->is_plain_c && inst.flags & FLAG_REASSOCIATE);
}

Value build_arithmetic(Widener *w, Inst inst, ValueList operands)
{
    if (inst.op != OP_FMULADD || may_fuse(w->loop, inst))
        return build_inst(&w->b, inst, operands);
    return build_binary(&w->b, OP_FADD, build_binary(&w->b, OP_FMUL, operands.at[0], operands.at[1]), operands.at[2]);
}

static Value widen_scalar(Widener *w, Value value)
{
    Inst inst = *inst_of(w->from, value);
    ValueList original = operands_of(w->from, value);
    if (!is_uniform(w->divergence, value)) {
        if (inst.op == OP_SEXT || inst.op == OP_ZEXT)
            return extend_first_lane(w, original.at[0], (Opcode)inst.op, inst.type, DEEPEST_EXTENSION);
        if (w->mask != w->entry_mask)
            inst.flags = 0;
    }
    ValueList operands = {arena_zeroed(w->arena, Value, original.count), original.count};
    for (uint32_t i = 0; i < operands.count; i++)
        operands.at[i] = scalar_of(w, original.at[i]);
    return build_arithmetic(w, inst, operands);
}

/* ---- Varying values ---- */

/* x86 divides no vectors of integers, but a double holds any quotient of 32 bits exactly enough. */
static Value divide_as_doubles(Widener *w, Opcode op, Value x, Value y)
{
    Builder *b = &w->b;
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    Type type = type_of(w->into, x), words = with_element(type, TYPE_I32), doubles = with_element(type, TYPE_F64);
    bool needs_unsigned = !is_signed && type == words;
    Value dividend =
        build_convert(b, needs_unsigned ? OP_UITOFP : OP_SITOFP, doubles, build_resize(b, words, x, is_signed));
    Value divisor =
        build_convert(b, needs_unsigned ? OP_UITOFP : OP_SITOFP, doubles, build_resize(b, words, y, is_signed));
    Value quotient =
        build_convert(b, needs_unsigned ? OP_FPTOUI : OP_FPTOSI, words, build_binary(b, OP_FDIV, dividend, divisor));
    quotient = build_resize(b, type, quotient, is_signed);
    return op == OP_SDIV || op == OP_UDIV ? quotient : build_binary(b, OP_SUB, x, build_binary(b, OP_MUL, quotient, y));
}

static Value widen_division(Widener *w, Inst inst, Value x, Value y)
{
    if (is_const(w->into, y) && signed_const(w->into, y) != 0 && signed_const(w->into, y) != -1)
        return build_inst(&w->b, inst, VALUES(x, y));
    if (element_bits(inst.type) <= 32)
        return divide_as_doubles(w, (Opcode)inst.op, x, y);
    return build_inst(&w->b, inst, VALUES(x, build_select(&w->b, w->mask, y, const_bits(w->into, inst.type, 1))));
}

static Value widen_vector(Widener *w, Value value)
{
    Inst inst = *inst_of(w->from, value);
    ValueList original = operands_of(w->from, value);
    Value x[INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < original.count; i++)
        x[i] = vector_operand(w, value, i);
    inst.type = wide_type(w, inst.type);
    switch (inst.op) {
    case OP_PTR_ADD: return build_binary(&w->b, OP_ADD, x[0], x[1]);
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SPACE_CAST: return build_resize(&w->b, inst.type, x[0], false);
    case OP_SELECT: return blend(w, x[0], x[1], x[2]);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return widen_division(w, inst, x[0], x[1]);
    default: return build_arithmetic(w, inst, (ValueList){x, original.count});
    }
}

/* The parameter holds its feed's lanes of the step before. It gets those of each lane's forerunner. */
static void feed_parameter(Widener *w, Value param, Value feed)
{
    w->images[param] = take_lanes(w, w->images[param], vector_of(w, feed), w->width - 1, w->width);
    use_new_image(w, param);
}

void feed_from_inductions(Widener *w)
{
    const LaneLoop *loop = w->loop;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        Value feed = feed_of(loop, &loop->carried.at[i]);
        bool is_fed_itself = carried_as(loop, feed) && feed_of(loop, carried_as(loop, feed));
        if (feed && is_floating(w->from, feed) && !is_fed_itself)
            feed_parameter(w, w->from->params.at[i], feed);
    }
}

void use_new_image(Widener *w, Value value)
{
    const LaneLoop *loop = w->loop;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (feed_of(loop, &loop->carried.at[i]) == value)
            feed_parameter(w, w->from->params.at[i], value);
    }
    for (uint32_t i = 0; i < loop->stops.count; i++) {
        if (iteration_result(loop, loop->stops.at[i]) == value)
            stop_if(w, vector_of(w, value));
    }
}

void widen_instruction(Widener *w, Value value)
{
    Opcode op = op_of(w->from, value);
    w->b.loc = loc_of(w->from, value);
    if (op == OP_SLOT_BEGIN || op == OP_SLOT_END)
        return;
    if (op == OP_LOAD)
        watch_load(w, value);
    if (op == OP_ATOMIC_RMW)
        (w->loop->is_kernel ? widen_thread_update : widen_atomic_update)(w, value);
    else if (op == OP_INTRINSIC && is_convergent(w->from, value))
        w->images[value] = widen_meeting(w, value);
    else if (is_packed(w->loop, value))
        widen_packed_access(w, value);
    else if (memory_sum_of(w->loop, value))
        widen_memory_sum(w, memory_sum_of(w->loop, value));
    else if (runs_lane_by_lane(w->loop, value))
        widen_lane_by_lane(w, value);
    else if (!is_varying(w->divergence, value))
        w->images[value] = widen_scalar(w, value);
    else if (op == OP_LOAD)
        widen_load(w, value);
    else if (op == OP_STORE)
        widen_store(w, value);
    else
        w->images[value] = widen_vector(w, value);
}
