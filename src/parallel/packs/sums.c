/* Reductions: a tree of one operation whose order is free becomes a vector of partial results.
 *
 * Only the total matters, so an instruction that adds neighbouring lanes serves as well as one that keeps them apart.
 * That gives sums of absolute differences and dot products in the width of their inputs. */
#include "parallel/packs/packer.h"

#include "ir/cfg.h"

#include <assert.h>

enum { MOST_TERMS = 1024, FREELY_ORDERED = FLAG_REASSOCIATE | FLAG_FINITE };

Opcode sum_operation(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (!is_packable_type(type_of(fn, value)))
        return OP_NONE;
    if (op == OP_ADD || opcode_has(op, TRAIT_BITWISE | TRAIT_MIN_MAX))
        return op;
    if (!IS_AMONG(op, OP_FADD, OP_FMULADD, OP_FMIN, OP_FMAX) ||
        (flags_of(fn, value) & FREELY_ORDERED) != FREELY_ORDERED)
        return OP_NONE;
    return op == OP_FMULADD ? OP_FADD : op;
}

static void add_to_sum(Packer *p, Sum *sum, Value value)
{
    const Function *fn = p->fn;
    bool is_link = value == sum->root ||
                   (sum_operation(fn, value) == sum->op && value < p->value_count && p->near_uses[value] == 1 &&
                    !bitset_has(p->has_far_uses, value) && block_of(fn, value) == block_of(fn, sum->root));
    if (!is_link || sum->links.count == MOST_TERMS) {
        array_push(p->arena, &sum->terms, (Term){value, NO_VALUE});
        return;
    }
    array_push(p->arena, &sum->links, value);
    if (op_of(fn, value) == OP_FMULADD) {
        add_to_sum(p, sum, operand(fn, value, 2));
        array_push(p->arena, &sum->terms, (Term){left_of(fn, value), right_of(fn, value)});
    } else {
        add_to_sum(p, sum, left_of(fn, value));
        add_to_sum(p, sum, right_of(fn, value));
    }
}

Sum read_sum(Packer *p, Value root)
{
    Sum sum = {.root = root, .op = sum_operation(p->fn, root)};
    assert(sum.op);
    sum.flags = is_float(type_of(p->fn, root)) ? FREELY_ORDERED : 0;
    add_to_sum(p, &sum, root);
    return sum;
}

/* ---- Idioms ---- */

static bool has_shape(Packer *p, const Pack *pack, Opcode op, Shape *shape)
{
    return find_shape(p, pack, shape) && shape->inst.op == op;
}

static Value build_absolute_differences(Packer *p, const Pack *pack, Value user)
{
    enum { BYTES_PER_SUM = 8 };
    if (pack->count < BYTES_PER_SUM || !pack_fits(p, pack, 8, false))
        return NO_VALUE;
    Shape magnitude, difference;
    bool has_two = has_shape(p, pack, OP_ABS, &magnitude) &&
                   has_shape(p, &magnitude.operands[0], OP_SUB, &difference) &&
                   pack_fits(p, &difference.operands[0], 8, false) && pack_fits(p, &difference.operands[1], 8, false);
    Value x = build_pack(p, has_two ? &difference.operands[0] : pack, TYPE_I8, user);
    Value y = has_two ? build_pack(p, &difference.operands[1], TYPE_I8, user) : const_bits(p->fn, type_of(p->fn, x), 0);
    Builder storage;
    return build_on_registers(p, builder_for(p, user, &storage), "psadbw", TYPE_I32, x, y);
}

/* Unsigned bytes times signed ones, in fours. */
static Value build_byte_products(Packer *p, const Shape *product, Value user)
{
    uint32_t count = product->operands[0].count;
    FeatureSet features = cpu_of(p->fn->module, p->fn->global).assumed;
    if (p->level != CPU_AVX512 || !has_feature(features, FEATURE_AVX512VNNI) || count < 16)
        return NO_VALUE;
    for (uint32_t side = 0; side < 2; side++) {
        if (!pack_fits(p, &product->operands[side], 8, false) || !pack_fits(p, &product->operands[!side], 8, true))
            continue;
        Value x = build_pack(p, &product->operands[side], TYPE_I8, user);
        Value y = build_pack(p, &product->operands[!side], TYPE_I8, user);
        Type type = vector_type(TYPE_I32, count / 4);
        Builder storage;
        return build_x86_operation(builder_for(p, user, &storage), "pdpbusd", type,
                                   VALUES(const_bits(p->fn, type, 0), x, y));
    }
    return NO_VALUE;
}

static Value build_dot_product(Packer *p, const Pack *pack, Value user)
{
    if (pack->count < 8)
        return NO_VALUE;
    Shape product;
    bool has_two = has_shape(p, pack, OP_MUL, &product) && pack_fits(p, &product.operands[0], 16, true) &&
                   pack_fits(p, &product.operands[1], 16, true);
    Value of_bytes = has_two ? build_byte_products(p, &product, user) : NO_VALUE;
    if (of_bytes || (!has_two && !pack_fits(p, pack, 16, true)))
        return of_bytes;
    Value x = build_pack(p, has_two ? &product.operands[0] : pack, TYPE_I16, user);
    Value y = has_two ? build_pack(p, &product.operands[1], TYPE_I16, user) : const_bits(p->fn, type_of(p->fn, x), 1);
    Builder storage;
    return build_on_registers(p, builder_for(p, user, &storage), "pmaddwd", TYPE_I32, x, y);
}

/* ---- Partial results ---- */

static Value fold_halves(Builder *b, const Sum *sum, Value vector, uint32_t most_lanes)
{
    for (uint32_t half = type_lanes(type_of(b->fn, vector)) / 2; half >= most_lanes; half /= 2) {
        Value low = build_slice(b, vector, 0, half);
        vector = build_binary_flagged(b, sum->op, sum->flags, low, build_slice(b, vector, half, half));
    }
    return vector;
}

static Value build_partial(Packer *p, const Sum *sum, Pack *values, Pack *factors)
{
    Type type = type_of(p->fn, sum->root);
    if (sum->op == OP_ADD && type == TYPE_I32) {
        Value idiom = build_absolute_differences(p, values, sum->root);
        if (!idiom)
            idiom = build_dot_product(p, values, sum->root);
        if (idiom)
            return idiom;
    }
    if (!factors->lanes[0].value)
        return build_pack(p, values, type, sum->root);
    align_operands(p, values, factors);
    Value x = build_pack(p, values, type, sum->root), y = build_pack(p, factors, type, sum->root);
    Builder storage;
    return build_binary_flagged(builder_for(p, sum->root, &storage), OP_FMUL, sum->flags, x, y);
}

Value add_terms(Packer *p, const Sum *sum, const Term *terms, uint32_t count, Value partial)
{
    uint32_t lanes = count * (p->step ? p->step->trips : 1);
    assert(lanes <= MOST_PACKED);
    Pack values = {.count = lanes}, factors = {.count = lanes};
    for (uint32_t i = 0; i < lanes; i++) {
        values.lanes[i] = (Lane){terms[i % count].value, i / count};
        factors.lanes[i] = (Lane){terms[i % count].factor, i / count};
    }
    Value added = build_partial(p, sum, &values, &factors);
    Builder storage, *b = builder_for(p, sum->root, &storage);
    if (!partial)
        return fold_halves(b, sum, added, vector_bits(p->level) / element_bits(type_of(p->fn, added)));
    uint32_t common = min_u32(type_lanes(type_of(p->fn, added)), type_lanes(type_of(p->fn, partial)));
    partial = fold_halves(b, sum, partial, common);
    return build_binary_flagged(b, sum->op, sum->flags, partial, fold_halves(b, sum, added, common));
}

Value finish_sum(Builder *b, const Sum *sum, Value rest, Value partial)
{
    Inst reduce = {.op = OP_REDUCE, .flags = sum->flags, .type = type_of(b->fn, sum->root), .detail = sum->op};
    Value total = build_inst(b, reduce, VALUES(partial));
    return rest ? build_binary_flagged(b, sum->op, sum->flags, rest, total) : total;
}

/* ---- Running totals ---- */

static uint32_t count_uses_in(const Function *fn, Block block, Value value)
{
    uint32_t count = 0;
    for_each_value (fn, block, user) {
        for (uint32_t i = 0; i < operand_count(fn, user); i++)
            count += operand(fn, user, i) == value;
    }
    return count;
}

static void keep_in_lanes(Function *fn, Block block, Value phi, const uint32_t *uses)
{
    Value next = phi_input(fn, phi, block);
    Sum sum = {.root = next, .op = sum_operation(fn, next), .flags = is_float(type_of(fn, phi)) ? FREELY_ORDERED : 0};
    Value reduce = sum.op ? match_partner(fn, next, sum.op, phi) : NO_VALUE;
    if (op_of(fn, reduce) != OP_REDUCE || inst_of(fn, reduce)->detail != sum.op || block_of(fn, next) != block ||
        uses[phi] != 1 || count_uses_in(fn, block, next) != 1)
        return;
    uint32_t entry = !predecessor_index(fn, block, block);
    Value start = operand(fn, phi, entry), added = left_of(fn, reduce);
    Type type = type_of(fn, added);
    Builder b = builder_before(fn, terminator_of(fn, predecessors_of(fn, block).at[entry]));
    bool starts_from_zero = IS_AMONG(sum.op, OP_ADD, OP_FADD, OP_OR, OP_XOR);
    Value first = starts_from_zero ? const_bits(fn, type, 0) : build_splat(&b, type_lanes(type), start);

    Value lanes = add_phi(fn, block, type);
    b = builder_before(fn, next);
    Value next_lanes = build_binary_flagged(&b, sum.op, sum.flags, lanes, added);
    append_operand(fn, lanes, entry ? next_lanes : first);
    append_operand(fn, lanes, entry ? first : next_lanes);
    Block after = split_edge(fn, block, successors_of(fn, block).at[successors_of(fn, block).at[0] == block]);
    builder_move(&b, after, terminator_of(fn, after));
    replace_value(fn, next, finish_sum(&b, &sum, start, next_lanes));
    remove_value(fn, phi);
}

void keep_sums_in_lanes(Function *fn, Arena *arena)
{
    uint32_t value_count = fn->value_count;
    const uint32_t *uses = count_uses(fn, arena);
    for_each_block (fn, block) {
        if (op_of(fn, terminator_of(fn, block)) != OP_BRANCH || predecessors_of(fn, block).count != 2 ||
            !has_edge(fn, block, block))
            continue;
        for_each_phi (fn, block, phi) {
            if (phi < value_count)
                keep_in_lanes(fn, block, phi, uses);
        }
    }
}
