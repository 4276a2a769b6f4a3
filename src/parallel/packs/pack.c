/* From a list of scalars to a vector.
 *
 * Method: lanes that do the same thing become one instruction, and their operands are packed in turn. It stands before
 *         the last of them, which comes after the last of each operand. Other lanes are inserted one by one.
 * Cost:   each list is built once, and the packer has a budget. */
#include "parallel/packs/packer.h"

#include "ir/cfg.h"

#include <assert.h>
#include <string.h>

enum { DEEPEST_PACK = 80, PIECE_BITS = 128 };

Builder *builder_for(Packer *p, Value user, Builder *storage)
{
    if (p->step)
        return &p->step->body;
    *storage = builder_before(p->fn, user);
    return storage;
}

static Value fail_to_pack(Packer *p, const Pack *pack, Type element)
{
    p->has_failed = true;
    return const_undef(p->fn, vector_type(element, pack->count));
}

static uint32_t order_of(const Packer *p, Value value)
{
    return value < p->value_count ? p->order[value] : 0;
}

Value last_member(const Packer *p, const Pack *pack)
{
    Value last = pack->lanes[0].value;
    for (uint32_t i = 1; i < pack->count; i++) {
        if (order_of(p, pack->lanes[i].value) > order_of(p, last))
            last = pack->lanes[i].value;
    }
    return last;
}

/* ---- What is built already ---- */

static uint64_t hash_of(const Pack *pack, Type element, bool is_ordered)
{
    uint64_t hash = element;
    for (uint32_t i = 0; i < pack->count; i++)
        hash += hash_mix(is_ordered ? i + 1 : 0, pair_key(pack->lanes[i].value, pack->lanes[i].trip));
    return hash >> 1;
}

static const BuiltPack *find_built(const Packer *p, const Pack *pack, Type element, bool is_ordered)
{
    uint64_t position = map_get(&p->built_by_hash, hash_of(pack, element, is_ordered)).number;
    const BuiltPack *built = position && position <= p->built.count ? &p->built.at[position - 1] : NULL;
    return built && built->count == pack->count && built->element == element ? built : NULL;
}

static Value recall(const Packer *p, const Pack *pack, Type element)
{
    const BuiltPack *built = find_built(p, pack, element, true);
    return built && !memcmp(built->lanes, pack->lanes, pack->count * sizeof(Lane)) ? built->vector : NO_VALUE;
}

/* If the same lanes have been computed in another order. */
static Value reorder_built(Packer *p, const Pack *pack, Type element, Value user)
{
    const BuiltPack *built = find_built(p, pack, element, false);
    if (!built || !built->last || element == TYPE_I1 || (element_bits(element) < 32 && p->level == CPU_BASELINE))
        return NO_VALUE;
    int32_t picks[MOST_PACKED];
    for (uint32_t i = 0; i < pack->count; i++) {
        uint32_t position = 0;
        while (position < pack->count && memcmp(&built->lanes[position], &pack->lanes[i], sizeof(Lane)) != 0)
            position++;
        if (position == pack->count)
            return NO_VALUE;
        picks[i] = (int32_t)position;
    }
    Builder storage;
    return build_shuffle(builder_for(p, user, &storage), built->vector, built->vector, pack->count, picks);
}

/* `last` is as in BuiltPack. */
static Value remember(Packer *p, const Pack *pack, Type element, Value vector, Value last)
{
    const Lane *lanes = arena_copy(p->arena, pack->lanes, pack->count * sizeof(Lane));
    array_push(p->arena, &p->built, (BuiltPack){lanes, pack->count, element, vector, last});
    map_slot(p->arena, &p->built_by_hash, hash_of(pack, element, true))->number = p->built.count;
    if (last)
        map_slot(p->arena, &p->built_by_hash, hash_of(pack, element, false))->number = p->built.count;
    return vector;
}

static void cover(Packer *p, const Pack *pack)
{
    for (uint32_t i = 0; !p->step && i < pack->count; i++)
        array_push(p->arena, &p->covered, pack->lanes[i].value);
}

/* ---- Lanes that stay scalars ---- */

static bool has_one_value(const Pack *pack)
{
    for (uint32_t i = 1; i < pack->count; i++) {
        if (pack->lanes[i].value != pack->lanes[0].value)
            return false;
    }
    return true;
}

static Value insert_lanes(Packer *p, Builder *b, const Lane *lanes, uint32_t count, Type element)
{
    Function *fn = p->fn;
    uint64_t constants[MOST_PACKED] = {0};
    uint32_t constant_count = 0;
    for (uint32_t i = 0; i < count; i++)
        constant_count += match_const(fn, lanes[i].value, &constants[i]);
    if (constant_count + 2 < count && count * element_bits(element) > PIECE_BITS) {
        Value low = insert_lanes(p, b, lanes, count / 2, element);
        return build_joined(p, b, low, insert_lanes(p, b, lanes + count / 2, count / 2, element));
    }
    for (uint32_t i = 0; i < count; i++)
        constants[i] &= low_bits_mask(element_bits(element));
    Type type = vector_type(element, count);
    Value vector = constant_count ? const_from_lanes(fn, type, constants) : const_undef(fn, type);
    for (uint32_t i = 0; i < count; i++) {
        if (!is_const(fn, lanes[i].value))
            vector = build_insert(b, vector, build_convert(b, OP_TRUNC, element, lanes[i].value), i);
    }
    return vector;
}

/* Builds the first few lanes and repeats them, if the rest are the same. */
static Value gather(Packer *p, Builder *b, const Pack *pack, Type element)
{
    if (has_one_value(pack))
        return build_splat(b, pack->count, build_convert(b, OP_TRUNC, element, pack->lanes[0].value));
    Value distinct[MOST_PACKED];
    int32_t picks[MOST_PACKED];
    uint32_t count = 0, variables = 0;
    for (uint32_t i = 0; i < pack->count; i++) {
        uint32_t position = 0;
        while (position < count && distinct[position] != pack->lanes[i].value)
            position++;
        distinct[position] = pack->lanes[i].value;
        count += position == count;
        picks[i] = (int32_t)position;
        variables += !is_const(p->fn, pack->lanes[i].value);
    }
    if (2 * count > variables)
        return insert_lanes(p, b, pack->lanes, pack->count, element);
    Lane few[MOST_PACKED];
    uint32_t padded = 1U << log2_ceil(count);
    for (uint32_t i = 0; i < padded; i++)
        few[i].value = distinct[min_u32(i, count - 1)];
    Value vector = insert_lanes(p, b, few, padded, element);
    return build_shuffle(b, vector, vector, pack->count, picks);
}

static uint32_t depth_of(const Packer *p, Block block)
{
    const Loop *loop = loop_of(&p->analysis.forest, block);
    return loop ? loop->depth : 0;
}

static Value build_from_scalars(Packer *p, const Pack *pack, Type element, Value user)
{
    Function *fn = p->fn;
    if (p->step)
        return gather(p, &p->step->setup, pack, element);
    Value last = last_member(p, pack);
    Block home = block_of(fn, last) ? block_of(fn, last) : ENTRY_BLOCK;
    bool is_hoisted = depth_of(p, home) < depth_of(p, block_of(fn, user));
    if (!is_hoisted && (home != block_of(fn, user) || !block_of(fn, last))) {
        Builder b = builder_before(fn, user);
        return gather(p, &b, pack, element);
    }
    bool is_first = !block_of(fn, last) || op_of(fn, last) == OP_PHI;
    Builder b = builder_before(fn, is_first ? first_non_phi(fn, home) : next_value(fn, last));
    return remember(p, pack, element, gather(p, &b, pack, element), NO_VALUE);
}

/* ---- Lanes of several kinds ---- */

Value build_by_halves(Packer *p, const Pack *pack, Type element, Value user)
{
    Pack half = {.count = pack->count / 2};
    Value halves[2];
    for (uint32_t i = 0; i < 2; i++) {
        memcpy(half.lanes, pack->lanes + i * half.count, half.count * sizeof(Lane));
        halves[i] = build_pack(p, &half, element, user);
    }
    Builder storage;
    return build_joined(p, builder_for(p, user, &storage), halves[0], halves[1]);
}

/* In a loop: a vector for all the trips of each scalar, and lanes picked from those. */
static Value build_by_member(Packer *p, const Pack *pack, Type element)
{
    uint32_t trips = p->step->trips, count = 0;
    Value members[MOST_PACKED], vectors[MOST_PACKED];
    int32_t picks[MOST_PACKED];
    for (uint32_t i = 0; i < pack->count; i++) {
        uint32_t position = 0;
        while (position < count && members[position] != pack->lanes[i].value)
            position++;
        members[position] = pack->lanes[i].value;
        count += position == count;
        picks[i] = (int32_t)(position * trips + pack->lanes[i].trip);
    }
    if (count == 1)
        return fail_to_pack(p, pack, element);
    Pack member = {.count = trips};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t trip = 0; trip < trips; trip++)
            member.lanes[trip] = (Lane){members[i], trip};
        vectors[i] = build_pack(p, &member, element, NO_VALUE);
    }
    return build_picked(p, &p->step->body, (ValueList){vectors, count}, pack->count, picks);
}

/* Half of the lanes do one thing and half another, as in complex numbers and butterflies. Else NO_VALUE. */
static Value build_two_kinds(Packer *p, const Pack *pack, Type element, Value user)
{
    Pack kinds[2] = {0};
    int32_t picks[MOST_PACKED];
    for (uint32_t i = 0; i < pack->count; i++) {
        Opcode op = op_of(p->fn, pack->lanes[i].value);
        uint32_t side = op != op_of(p->fn, pack->lanes[0].value);
        Pack *kind = &kinds[side];
        if (kind->count == pack->count / 2 || (kind->count && op != op_of(p->fn, kind->lanes[0].value)))
            return NO_VALUE;
        picks[i] = (int32_t)(side * pack->count / 2 + kind->count);
        kind->lanes[kind->count++] = pack->lanes[i];
    }
    Value first = build_pack(p, &kinds[0], element, user), second = build_pack(p, &kinds[1], element, user);
    Builder b = builder_before(p->fn, user);
    return build_shuffle(&b, first, second, pack->count, picks);
}

/* As in a product of complex numbers. Gives NO_VALUE unless some lanes are negations. */
static Value build_some_negated(Packer *p, const Pack *pack, Type element, Value user)
{
    Pack plain = *pack;
    uint64_t signs[MOST_PACKED] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < pack->count; i++) {
        Value value = pack->lanes[i].value;
        if (op_of(p->fn, value) == OP_FNEG && (!p->step || varies_in(p->step->loop, value))) {
            plain.lanes[i].value = left_of(p->fn, value);
            signs[i] = (uint64_t)1 << (element_bits(element) - 1);
            count++;
        }
    }
    if (2 * count < pack->count)
        return NO_VALUE;
    Value vector = build_pack(p, &plain, element, user);
    Builder storage, *b = builder_for(p, user, &storage);
    if (count == pack->count)
        return build_unary(b, OP_FNEG, vector);
    Type type = vector_type(element, pack->count);
    Value bits = build_reinterpret(b, as_integer(type), vector);
    return build_reinterpret(b, type, build_binary(b, OP_XOR, bits, const_from_lanes(p->fn, as_integer(type), signs)));
}

static Value build_unlike(Packer *p, const Pack *pack, Type element, Value user)
{
    Value negated = build_some_negated(p, pack, element, user);
    if (negated)
        return negated;
    if (p->step)
        return build_by_member(p, pack, element);
    Value vector = pack->count > 2 ? build_two_kinds(p, pack, element, user) : NO_VALUE;
    return vector ? vector : build_from_scalars(p, pack, element, user);
}

/* ---- Lanes of one kind ---- */

static Value build_counter(Packer *p, const Pack *pack, Type element)
{
    Counter counter;
    if (!match_counter(p->step->loop, pack->lanes[0].value, &counter) || !is_const(p->fn, counter.step))
        return fail_to_pack(p, pack, element);
    uint64_t offsets[MOST_PACKED];
    for (uint32_t i = 0; i < pack->count; i++)
        offsets[i] = pack->lanes[i].trip * immediate_of(p->fn, counter.step) & low_bits_mask(element_bits(element));
    Builder *b = &p->step->body;
    Value first = build_convert(b, OP_TRUNC, element, (Value)map_get(&p->step->counters, counter.phi).number);
    return build_binary(b, OP_ADD, build_splat(b, pack->count, first),
                        const_from_lanes(p->fn, vector_type(element, pack->count), offsets));
}

static Value build_phis(Packer *p, const Pack *pack, Type element)
{
    Function *fn = p->fn;
    Block block = block_of(fn, pack->lanes[0].value);
    Value phi = remember(p, pack, element, add_phi(fn, block, vector_type(element, pack->count)), last_member(p, pack));
    Pack inputs = {.count = pack->count};
    for (uint32_t edge = 0; edge < predecessors_of(fn, block).count; edge++) {
        for (uint32_t i = 0; i < pack->count; i++)
            inputs.lanes[i].value = operand(fn, pack->lanes[i].value, edge);
        append_operand(fn, phi,
                       build_pack(p, &inputs, element, terminator_of(fn, predecessors_of(fn, block).at[edge])));
    }
    cover(p, pack);
    return phi;
}

/* Gives NO_VALUE unless they are known lanes of at most two vectors of one type. */
static Value build_extracts(Packer *p, const Pack *pack, Value user)
{
    Function *fn = p->fn;
    Value sources[2] = {left_of(fn, pack->lanes[0].value), NO_VALUE};
    Type type = type_of(fn, sources[0]);
    int32_t picks[MOST_PACKED];
    for (uint32_t i = 0; i < pack->count; i++) {
        Value source = left_of(fn, pack->lanes[i].value);
        uint32_t side = source != sources[0];
        uint64_t lane;
        if (!match_const(fn, right_of(fn, pack->lanes[i].value), &lane) || lane >= type_lanes(type) ||
            type_of(fn, source) != type || (sources[side] && sources[side] != source))
            return NO_VALUE;
        sources[side] = source;
        picks[i] = (int32_t)(side * type_lanes(type) + lane);
    }
    cover(p, pack);
    Builder b = builder_before(fn, user);
    return build_shuffle(&b, sources[0], sources[sources[1] != NO_VALUE], pack->count, picks);
}

static Value build_integer_conversion(Packer *p, const Shape *shape, Type element, Value last)
{
    const Pack *source = &shape->operands[0];
    Type from = type_of(p->fn, source->lanes[0].value);
    if (element_bits(from) >= element_bits(element))
        return build_pack(p, source, element, last);
    Value narrow = build_pack(p, source, from, last);
    Builder storage;
    return build_convert(builder_for(p, last, &storage), shape->inst.op, vector_type(element, source->count), narrow);
}

static Value build_operation(Packer *p, const Pack *pack, Shape *shape, Type element)
{
    Value last = last_member(p, pack);
    Function *fn = p->fn;
    if (IS_AMONG((Opcode)shape->inst.op, OP_TRUNC, OP_ZEXT, OP_SEXT))
        return build_integer_conversion(p, shape, element, last);
    Value idiom = build_narrow_idiom(p, shape, element, last);
    if (idiom)
        return idiom;
    Type working = narrow_shape(p, shape, element);
    uint32_t count = shape->operands[0].count;
    Value operands[INLINE_OPERANDS];
    for (uint32_t i = 0; i < shape->operand_count; i++) {
        Type own = type_of(fn, shape->operands[i].lanes[0].value);
        bool keeps_type = opcode_has(shape->inst.op, TRAIT_CONVERSION) || (shape->inst.op == OP_SELECT && !i);
        operands[i] = build_pack(p, &shape->operands[i], keeps_type ? own : working, last);
    }
    /* The operands may have led round a loop, and back here. */
    Value known = recall(p, pack, element);
    if (known)
        return known;
    Inst inst = shape->inst;
    inst.type = vector_type(opcode_has(inst.op, TRAIT_COMPARISON) ? TYPE_I1 : working, count);
    Builder storage, *b = builder_for(p, last, &storage);
    Value result = build_inst(b, inst, (ValueList){operands, shape->operand_count});
    return build_convert(b, OP_TRUNC, vector_type(element, count), result);
}

static bool all_have_opcode(const Packer *p, const Pack *pack, Opcode op)
{
    Value first = pack->lanes[0].value;
    for (uint32_t i = 0; i < pack->count; i++) {
        Value value = pack->lanes[i].value;
        bool stands_for_load = op_of(p->fn, value) == OP_PHI && place_of(p, value);
        if ((stands_for_load ? OP_LOAD : op_of(p->fn, value)) != op || block_of(p->fn, value) != block_of(p->fn, first))
            return false;
    }
    return true;
}

static bool is_invariant(const Packer *p, const Pack *pack)
{
    for (uint32_t i = 0; i < pack->count; i++) {
        Value value = pack->lanes[i].value;
        if (p->step ? varies_in(p->step->loop, value) : block_of(p->fn, value) != NO_BLOCK)
            return false;
    }
    return true;
}

/* A copy of a struct moves its members in pairs, as `low | high << half`. */
static Value build_pairs(Packer *p, const Pack *pack, Value user)
{
    Function *fn = p->fn;
    Type type = type_of(fn, pack->lanes[0].value);
    if (2 * pack->count > MOST_PACKED || element_bits(type) < 16)
        return NO_VALUE;
    Type half = integer_type(element_bits(type) / 2);
    Pack halves = {.count = 2 * pack->count};
    for (uint32_t i = 0; i < pack->count; i++) {
        Value pair = pack->lanes[i].value, high;
        uint32_t side = op_of(fn, left_of(fn, pair)) == OP_SHL;
        uint64_t shift;
        if (!match_with_const(fn, operand(fn, pair, !side), OP_SHL, &high, &shift) || shift != element_bits(half) ||
            !is_extension(fn, high) || type_of(fn, left_of(fn, high)) != half)
            return NO_VALUE;
        Value low = match_unary(fn, operand(fn, pair, side), OP_ZEXT);
        if (type_of(fn, low) != half)
            return NO_VALUE;
        halves.lanes[2 * i] = (Lane){low, pack->lanes[i].trip};
        halves.lanes[2 * i + 1] = (Lane){left_of(fn, high), pack->lanes[i].trip};
    }
    cover(p, pack);
    Value vector = build_pack(p, &halves, half, user);
    Builder storage;
    return build_convert(builder_for(p, user, &storage), OP_BITCAST, vector_type(type, pack->count), vector);
}

/* Of what cannot be computed in narrower lanes. Gives NO_VALUE for other kinds. */
static Value build_whole(Packer *p, const Pack *pack, Value user)
{
    Type type = type_of(p->fn, pack->lanes[0].value);
    if (all_have_opcode(p, pack, OP_LOAD)) {
        Value vector = recall(p, pack, type);
        if (vector)
            return vector;
        cover(p, pack);
        return remember(p, pack, type, build_loads(p, pack, last_member(p, pack)), NO_VALUE);
    }
    if (all_have_opcode(p, pack, OP_OR))
        return build_pairs(p, pack, user);
    if (p->step)
        return NO_VALUE;
    if (all_have_opcode(p, pack, OP_PHI) && type != TYPE_I1) {
        Value vector = recall(p, pack, type);
        return vector ? vector : build_phis(p, pack, type);
    }
    return all_have_opcode(p, pack, OP_EXTRACT) ? build_extracts(p, pack, user) : NO_VALUE;
}

static Value build_new_pack(Packer *p, const Pack *pack, Type element, Value user)
{
    bool is_single = has_one_value(pack);
    /* A fused product takes a negation for free. */
    if (is_single && !p->step && op_of(p->fn, pack->lanes[0].value) == OP_FNEG)
        return build_some_negated(p, pack, element, user);
    if (is_invariant(p, pack) || (is_single && !p->step))
        return build_from_scalars(p, pack, element, user);
    if (p->step && p->step->is_by_member && !is_single)
        return build_by_member(p, pack, element);
    Value whole = build_whole(p, pack, user);
    Builder storage;
    if (whole)
        return build_convert(builder_for(p, user, &storage), OP_TRUNC, vector_type(element, pack->count), whole);
    if (p->step && is_single && op_of(p->fn, pack->lanes[0].value) == OP_PHI)
        return build_counter(p, pack, element);
    Value reordered = reorder_built(p, pack, element, user);
    if (reordered)
        return reordered;
    Shape shape;
    if (!find_shape(p, pack, &shape))
        return build_unlike(p, pack, element, user);
    Value vector = build_operation(p, pack, &shape, element);
    cover(p, pack);
    return remember(p, pack, element, vector, last_member(p, pack));
}

Value build_pack(Packer *p, const Pack *pack, Type element, Value user)
{
    assert(pack->count >= 2 && pack->count <= MOST_PACKED && is_power_of_two(pack->count));
    Value vector = recall(p, pack, element);
    if (vector)
        return vector;
    if (p->has_failed || p->depth == DEEPEST_PACK || p->effort_left < pack->count)
        return fail_to_pack(p, pack, element);
    p->effort_left -= pack->count;
    p->depth++;
    vector = build_new_pack(p, pack, element, user);
    p->depth--;
    return p->step ? remember(p, pack, element, vector, NO_VALUE) : vector;
}
