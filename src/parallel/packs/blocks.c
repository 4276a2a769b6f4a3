/* Packs in straight-line code. They start from adjacent stores, from a loop's tile of running values, and from the
 * terms of a sum.
 *
 * Method: a packed store stands where the last of its lanes did. Packs of one block may share their work, so they are
 *         first weighed together.
 * Cost:   linear, since accesses move a bounded distance and the packer has a budget. */
#include "parallel/packs/block_packer.h"

#include "ir/cfg.h"

#include <stdlib.h>

enum { FARTHEST_MOVE = 512, FEWEST_TERMS = 4, FEWEST_COPIES = 4 };

static void note_success(BlockPacker *packer, Value at, const char *what, uint32_t count)
{
    Packer *p = packer->p;
    packer->pack_count++;
    if (p->options->remarks)
        add_remark(p, loc_of(p->fn, at), arena_printf(p->fn->module->arena, "vectorized %u %s", count, what));
}

/* ---- Stores ---- */

static bool is_candidate_store(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_STORE && access_is_plain(inst_of(fn, value)->access) &&
           is_packable_type(accessed_type(fn, value));
}

/* As a copy of a struct does. */
static bool stores_pair(const Function *fn, Value store)
{
    Value word = right_of(fn, store);
    return type_of(fn, word) == TYPE_I64 && op_of(fn, word) == OP_OR &&
           (op_of(fn, left_of(fn, word)) == OP_ZEXT || op_of(fn, right_of(fn, word)) == OP_ZEXT);
}

/* Says whether the stores can wait for the last of them, and marks them as moved there. */
static bool move_stores(Packer *p, Place *const *stores, uint32_t count, uint32_t last)
{
    for (uint32_t i = 0; i < count; i++) {
        if (&p->places.at[last] - stores[i] > FARTHEST_MOVE)
            return false;
        for (const Place *other = stores[i] + 1; other <= &p->places.at[last]; other++) {
            if (places_may_meet(p, stores[i], other))
                return false;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        stores[i]->moved_to = last;
    return true;
}

static void build_stores(BlockPacker *packer, Place *const *stores, uint32_t count, Value last)
{
    Packer *p = packer->p;
    Function *fn = p->fn;
    Pack pack = {.count = count};
    for (uint32_t i = 0; i < count; i++) {
        pack.lanes[i].value = right_of(fn, stores[i]->access);
        array_push(p->arena, &p->covered, stores[i]->access);
    }
    Value vector = build_pack(p, &pack, accessed_type(fn, last), last);
    Builder b = builder_before(fn, last);
    build_store(&b, left_of(fn, stores[0]->access), vector, access_for_all(fn, (const Place *const *)stores, count));
}

/* Two lanes repay only real arithmetic, and the optimizer joins a few constants or copies well enough. */
static bool looks_promising(const Packer *p, Place *const *stores, uint32_t count)
{
    const Function *fn = p->fn;
    Type type = accessed_type(fn, stores[0]->access);
    uint32_t computed = 0;
    for (uint32_t i = 0; i < count; i++)
        computed += has_packed_form(p->fn, right_of(fn, stores[i]->access), p->level);
    if (count == 2)
        return computed == 2 && (type == TYPE_F64 || stores_pair(fn, stores[0]->access));
    return count * stores[0]->size >= (2 * computed > count ? 4 : 16);
}

static bool try_stores(BlockPacker *packer, Place *const *stores, uint32_t count, Judgement judgement)
{
    Packer *p = packer->p;
    uint32_t last = 0;
    for (uint32_t i = 0; i < count; i++)
        last = max_u32(last, (uint32_t)(stores[i] - p->places.at));
    if (p->effort_left < count || !looks_promising(p, stores, count) || !move_stores(p, stores, count, last))
        return false;
    Trial trial = begin_trial(p);
    Value at = p->places.at[last].access;
    build_stores(packer, stores, count, at);
    if (trial_pays(packer, trial, block_of(p->fn, at), NO_VALUE, judgement))
        return true;
    undo_trial(p, trial);
    for (uint32_t i = 0; i < count; i++)
        stores[i]->moved_to = 0;
    return false;
}

static int compare_places(const void *first, const void *second)
{
    const Place *x = *(Place *const *)first, *y = *(Place *const *)second;
    if (x->base != y->base)
        return x->base < y->base ? -1 : 1;
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    return x < y ? -1 : x > y;
}

static uint32_t count_run(const Packer *p, Place *const *stores, uint32_t available)
{
    uint32_t most = min_u32(available, vector_bits(p->level) / 8 / stores[0]->size), count = 1;
    while (count < most && stores[count]->base == stores[0]->base &&
           stores[count]->offset == stores[count - 1]->offset + stores[0]->size &&
           accessed_type(p->fn, stores[count]->access) == accessed_type(p->fn, stores[0]->access))
        count++;
    return 1U << log2_floor(count);
}

/* Takes the longest runs that pay, from stores that are sorted by address. */
static void pack_runs(BlockPacker *packer, Place *const *stores, uint32_t count, Judgement judgement)
{
    for (uint32_t first = 0, length; first < count; first += length) {
        uint32_t longest = length = count_run(packer->p, stores + first, count - first);
        while (length > 1 && !try_stores(packer, stores + first, length, judgement))
            length /= 2;
        if (length == 1)
            length = max_u32(longest / 4, 1);
    }
}

static void pack_stores(BlockPacker *packer, Place **stores, uint32_t count)
{
    Packer *p = packer->p;
    qsort((void *)stores, count, sizeof *stores, compare_places);
    Trial trial = begin_trial(p);
    pack_runs(packer, stores, count, HOPE_THEY_GO);
    if (p->covered.count == trial.first_covered)
        return;
    if (!trial_pays(packer, trial, block_of(p->fn, stores[0]->access), NO_VALUE, KEEP_IF_IT_PAYS)) {
        undo_trial(p, trial);
        for (uint32_t i = 0; i < count; i++)
            stores[i]->moved_to = 0;
        pack_runs(packer, stores, count, KEEP_IF_IT_PAYS);
    }
    uint32_t packed = 0;
    Value last = NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (stores[i]->moved_to) {
            last = stores[i]->access;
            array_push(p->arena, &packer->replacements, (Replacement){last, NO_VALUE});
            packed++;
        }
    }
    if (packed)
        note_success(packer, last, "stores", packed);
}

static bool is_forbidden(const Packer *p, Block block)
{
    const Loop *loop = loop_of(&p->analysis.forest, block);
    return loop && !loop->first_child && hint_of_loop(p->fn, &p->analysis.forest, loop).vectorize == VECTORIZE_NEVER;
}

static void pack_all_stores(BlockPacker *packer)
{
    Packer *p = packer->p;
    Array(Place *) stores = {0};
    for (Place *place = p->places.at + 1, *end = p->places.at + p->places.count; place < end; place++) {
        if (is_candidate_store(p->fn, place->access))
            array_push(p->arena, &stores, place);
        if (place + 1 < end && place[1].stretch == place->stretch)
            continue;
        if (stores.count > 1 && !is_forbidden(p, block_of(p->fn, place->access)))
            pack_stores(packer, stores.at, stores.count);
        stores.count = 0;
    }
}

/* ---- Tiles of running values ---- */

static bool try_phis(BlockPacker *packer, const Value *phis, uint32_t count)
{
    Packer *p = packer->p;
    Pack pack = {.count = count};
    for (uint32_t i = 0; i < count; i++)
        pack.lanes[i].value = phis[i];
    Block header = block_of(p->fn, phis[0]);
    Trial trial = begin_trial(p);
    build_pack(p, &pack, type_of(p->fn, phis[0]), terminator_of(p->fn, header));
    if (!trial_pays(packer, trial, header, NO_VALUE, KEEP_IF_IT_PAYS)) {
        undo_trial(p, trial);
        return false;
    }
    note_success(packer, terminator_of(p->fn, header), "running values", count);
    return true;
}

/* Whether the phi is updated by arithmetic on that edge, and is no counter. */
static bool is_running_value(const Function *fn, Value phi, uint32_t edge)
{
    Value next = operand(fn, phi, edge);
    return is_packable_type(type_of(fn, phi)) && opcode_has(op_of(fn, next), TRAIT_ARITHMETIC) &&
           operand_count(fn, next) > 1 && block_of(fn, right_of(fn, next));
}

/* The lanes are in the order in which the source updates them. */
static void pack_tiles(BlockPacker *packer, Block header, uint32_t edge)
{
    Packer *p = packer->p;
    Function *fn = p->fn;
    ValueArray phis = {0};
    for_each_phi (fn, header, phi) {
        if (phi >= p->value_count || fate_of(packer, phi) != UNSEEN || !is_running_value(fn, phi, edge) ||
            phis.count == MOST_PACKED * 4)
            continue;
        uint32_t place = phis.count, order = p->order[operand(fn, phi, edge)];
        array_push(p->arena, &phis, phi);
        for (; place && p->order[operand(fn, phis.at[place - 1], edge)] > order; place--)
            phis.at[place] = phis.at[place - 1];
        phis.at[place] = phi;
    }
    for (uint32_t first = 0, length; first < phis.count; first += length) {
        Type type = type_of(fn, phis.at[first]);
        uint32_t most = min_u32(phis.count - first, vector_bits(p->level) / element_bits(type));
        for (length = 1; length < most && type_of(fn, phis.at[first + length]) == type;)
            length++;
        uint32_t fewest = type == TYPE_F64 ? 2 : FEWEST_TERMS;
        for (length = 1U << log2_floor(length); length >= fewest && !try_phis(packer, phis.at + first, length);)
            length /= 2;
        length = length < fewest ? 1 : length;
    }
}

/* ---- Sums ---- */

static bool are_alike(const Function *fn, Term x, Term y)
{
    return op_of(fn, x.value) == op_of(fn, y.value) && block_of(fn, x.value) == block_of(fn, y.value) &&
           !x.factor == !y.factor;
}

/* Moves the terms that are like the middle one to the front, and returns how many they are. */
static uint32_t sort_terms(Packer *p, Sum *sum)
{
    Term model = sum->terms.at[sum->terms.count / 2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < sum->terms.count; i++) {
        Term term = sum->terms.at[i];
        if (are_alike(p->fn, term, model)) {
            sum->terms.at[i] = sum->terms.at[count];
            sum->terms.at[count++] = term;
        }
    }
    return block_of(p->fn, model.value) ? count : 0;
}

static Value add_scalar_term(Builder *b, const Sum *sum, Value total, Term term)
{
    Value value = term.factor ? build_binary_flagged(b, OP_FMUL, sum->flags, term.value, term.factor) : term.value;
    return total ? build_binary_flagged(b, sum->op, sum->flags, total, value) : value;
}

static void pack_sum(BlockPacker *packer, Sum *sum)
{
    Packer *p = packer->p;
    uint32_t alike = sort_terms(p, sum);
    if (alike < FEWEST_TERMS)
        return;
    Trial trial = begin_trial(p);
    uint32_t width = min_u32(1U << log2_floor(alike), MOST_PACKED / 2), packed = alike / width * width;
    Value partial = NO_VALUE, rest = NO_VALUE;
    for (uint32_t first = 0; first < packed; first += width)
        partial = add_terms(p, sum, sum->terms.at + first, width, partial);
    Builder b = builder_before(p->fn, sum->root);
    for (uint32_t i = packed; i < sum->terms.count; i++)
        rest = add_scalar_term(&b, sum, rest, sum->terms.at[i]);
    Value total = finish_sum(&b, sum, rest, partial);
    for (uint32_t i = 0; i < sum->links.count; i++)
        array_push(p->arena, &p->covered, sum->links.at[i]);
    if (total < trial.first_value || !trial_pays(packer, trial, b.block, sum->root, KEEP_IF_IT_PAYS)) {
        undo_trial(p, trial);
        return;
    }
    array_push(p->arena, &packer->replacements, (Replacement){sum->root, total});
    note_success(packer, sum->root, "terms of a reduction", packed);
}

/* Whether it ends a chain of several links. */
static bool may_end_sum(const Function *fn, Value value)
{
    Opcode op = sum_operation(fn, value);
    for (uint32_t i = 0; op && i < FEWEST_TERMS - 2; i++) {
        Value next = operand(fn, value, op_of(fn, value) == OP_FMULADD ? 2 : 0);
        if (is_const(fn, right_of(fn, value)))
            return false;
        value = sum_operation(fn, next) == op ? next : right_of(fn, value);
        if (sum_operation(fn, value) != op)
            return false;
    }
    return op;
}

static void pack_sums(BlockPacker *packer, Block block, BitSet seen)
{
    Packer *p = packer->p;
    for_each_value_reversed (p->fn, block, value) {
        if (value >= p->value_count || bitset_has(seen, value) || fate_of(packer, value) != UNSEEN ||
            !may_end_sum(p->fn, value))
            continue;
        Sum sum = read_sum(p, value);
        for (uint32_t i = 0; i < sum.links.count; i++)
            bitset_add(seen, sum.links.at[i]);
        if (!is_forbidden(p, block))
            pack_sum(packer, &sum);
    }
}

/* ---- The pass ---- */

bool pack_blocks(Packer *p)
{
    BlockPacker packer = {.p = p,
                          .fates = arena_zeroed(p->arena, uint8_t, p->value_count),
                          .inner_uses = arena_zeroed(p->arena, uint32_t, p->value_count)};
    find_block_places(p);
    pack_all_stores(&packer);
    BitSet seen = bitset_make(p->arena, p->value_count);
    for (uint32_t i = 0; i < p->analysis.forest.order.count; i++) {
        Block block = p->analysis.forest.order.at[i];
        const LoopForest *forest = &p->analysis.forest;
        Block latch = is_loop_header(forest, block) ? loop_latch(p->fn, forest, loop_of(forest, block)) : NO_BLOCK;
        if (latch && !is_forbidden(p, block))
            pack_tiles(&packer, block, predecessor_index(p->fn, block, latch));
        pack_sums(&packer, block, seen);
    }
    remove_packed_scalars(&packer);
    return packer.pack_count;
}

static bool may_pack_block(const Function *fn, Block block)
{
    uint32_t stores[TYPE_F64 + 1] = {0}, running[TYPE_F64 + 1] = {0};
    for (Value value = first_value(fn, block); value; value = next_value(fn, value)) {
        Opcode op = op_of(fn, value);
        if (op == OP_STORE && is_candidate_store(fn, value) && !is_const(fn, right_of(fn, value))) {
            Type type = accessed_type(fn, value);
            if (++stores[type] >= (type == TYPE_F64 || stores_pair(fn, value) ? 2 : FEWEST_COPIES))
                return true;
        } else if (op == OP_PHI && operand_count(fn, value) == 2 &&
                   (is_running_value(fn, value, 0) || is_running_value(fn, value, 1))) {
            Type type = type_of(fn, value);
            if (++running[type] == (type == TYPE_F64 ? 2 : FEWEST_TERMS))
                return true;
        } else if (opcode_has(op, TRAIT_ARITHMETIC) && may_end_sum(fn, value)) {
            return true;
        }
    }
    return false;
}

bool may_pack_blocks(const Function *fn)
{
    for_each_block (fn, block) {
        if (may_pack_block(fn, block))
            return true;
    }
    return false;
}
