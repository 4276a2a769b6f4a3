/* Switches: a search tree whose leaves are jump tables, tests of a bit set, or a few comparisons. */
#include "backend/x86/select/selector.h"

enum { FEW_RANGES = 3, SLOTS_PER_RANGE = 10, LARGEST_PADDED_TABLE = 256 };

/* Consecutive values with one target. */
typedef struct CaseRange {
    uint64_t low, high;
    uint32_t target;
    float weight; /* of the ranges before it */
} CaseRange;

typedef struct Switch {
    Virtual value;
    X86Size size;
    CaseRange *ranges; /* and one more, for its weight */
    uint32_t otherwise;
    float otherwise_weight; /* for each range */
    bool is_exhaustive;
} Switch;

/* A part of the search: its machine block, its ranges, and what is known of the value there. */
typedef struct Node {
    uint32_t block, first, end;
    uint64_t least, most;
} Node;

static float weight_between(const Switch *sw, uint32_t first, uint32_t end)
{
    return sw->ranges[end].weight - sw->ranges[first].weight + sw->otherwise_weight * (float)(end - first);
}

static uint32_t add_child(Selector *s, uint32_t parent, float odds)
{
    return x86_add_machine_block(s, s->machine->blocks.at[parent].frequency * odds);
}

/* The value less `low`, zero-extended. */
static Virtual rebase(Selector *s, const Switch *sw, uint64_t low)
{
    int64_t negated = sign_extend(-low, 8U << sw->size);
    if (!low)
        return sw->value;
    if (fits_signed(negated, 32))
        return x86_emit_immediate(s, X86_ADD_IMM, sw->size, sw->value, negated);
    return x86_emit_binary(s, X86_ADD, sw->size, sw->value, x86_constant_register(s, negated));
}

static void lower_node(Selector *s, const Switch *sw, Node node);

static void lower_child(Selector *s, const Switch *sw, Node node)
{
    uint32_t mark = s->code.count;
    lower_node(s, sw, node);
    x86_move_code(s, mark, node.block);
}

static void compare_first_range(Selector *s, const Switch *sw, Node node)
{
    CaseRange range = sw->ranges[node.first];
    bool is_last = node.first + 1 == node.end;

    float odds = (sw->ranges[node.first + 1].weight - range.weight) / weight_between(sw, node.first, node.end);
    uint32_t rest = is_last ? sw->otherwise : add_child(s, node.block, 1 - odds);
    if (range.low == range.high)
        x86_compare_with_constant(s, in_register(sw->value), sw->size, (int64_t)range.low, CC_E);
    else
        x86_compare_with_constant(s, in_register(rebase(s, sw, range.low)), sw->size, (int64_t)(range.high - range.low),
                                  CC_BE);
    x86_emit_branch(s, node.block, range.low == range.high ? CC_E : CC_BE, range.target, rest, odds);
    if (!is_last)
        lower_child(s, sw, (Node){rest, node.first + 1, node.end, node.least, node.most});
}

static void test_bit_set(Selector *s, const Switch *sw, Node node, Virtual index)
{
    uint64_t bits = 0;
    for (uint32_t i = node.first; i < node.end; i++)
        bits |= low_bits_mask((uint32_t)(sw->ranges[i].high - sw->ranges[i].low + 1))
                << (sw->ranges[i].low - node.least);
    EMIT(s, X86_BT, .size = SIZE_64, .in = {index}, .rm = in_register(x86_constant_register(s, (int64_t)bits)));
    x86_emit_branch(s, node.block, CC_B, sw->ranges[node.first].target, sw->otherwise, 0.5F);
}

static void jump_through_table(Selector *s, const Switch *sw, Node node, Virtual index)
{
    Arena *arena = s->machine->arena;
    JumpTable table = {.label = object_label(s->function->owner->object)};
    float total = weight_between(sw, node.first, node.end);
    /* The edge is there even if the table has no hole, so that every block stays reachable. */
    uint32_t hole = machine_add_edge(s->machine, EDGES_LINEAR, node.block, sw->otherwise, sw->otherwise_weight / total);
    for (uint32_t i = node.first; i <= node.end; i++) {
        uint64_t next = i < node.end ? sw->ranges[i].low - node.least : node.most - node.least + 1;

        while (table.successors.count < next)
            array_push(arena, &table.successors, hole);
        if (i == node.end)
            break;
        float odds = (sw->ranges[i + 1].weight - sw->ranges[i].weight) / total;
        uint32_t position = machine_add_edge(s->machine, EDGES_LINEAR, node.block, sw->ranges[i].target, odds);
        while (table.successors.count <= sw->ranges[i].high - node.least)
            array_push(arena, &table.successors, position);
    }
    array_push(arena, &s->function->tables, table);

    Virtual start = x86_address_register(s, (Address){.anchor = OPERAND_SYMBOL, .target = table.label});
    Virtual distance = EMIT(s, X86_MOVSL, .rm = in_memory((Address){.base = start, .index = index, .scale = SIZE_32}));
    Virtual target = x86_emit_binary(s, X86_ADD, SIZE_64, distance, start);
    x86_emit_raw(
        s, PSEUDO_TABLE_JUMP, (X86Modifiers){0},
        OPERAND_LIST(use_operand(target), with_role(immediate_operand(s->function->tables.count - 1), ROLE_IMMEDIATE)),
        NULL);
}

/* Checks the bounds unless they are known, and then looks the value up. */
static void look_up(Selector *s, const Switch *sw, Node node, bool uses_bit_set)
{
    uint64_t limit = uses_bit_set ? 64 : LARGEST_PADDED_TABLE;
    uint64_t low = sw->ranges[node.first].low, high = sw->ranges[node.end - 1].high;
    if (high < limit && (uses_bit_set || low < SLOTS_PER_RANGE))
        low = 0;
    bool is_bounded = low <= node.least && node.most - low < limit;
    node.least = low;
    node.most = is_bounded ? node.most : high;
    Virtual index = rebase(s, sw, low);
    uint32_t mark = 0, guard = node.block;
    bool checks = !is_bounded && !sw->is_exhaustive;
    if (checks) {
        float odds =
            1 - sw->otherwise_weight * (float)(node.end - node.first) / weight_between(sw, node.first, node.end);
        node.block = add_child(s, guard, odds);
        x86_compare_with_constant(s, in_register(index), sw->size, (int64_t)(high - low), CC_BE);
        x86_emit_branch(s, guard, CC_BE, node.block, sw->otherwise, odds);
        mark = s->code.count;
    }
    (uses_bit_set ? test_bit_set : jump_through_table)(s, sw, node, index);
    if (checks)
        x86_move_code(s, mark, node.block);
}

/* At a gap that takes most of the span, which leaves dense clusters whole; else in the middle. */
static void split(Selector *s, const Switch *sw, Node node)
{
    const CaseRange *ranges = sw->ranges;
    uint64_t span = ranges[node.end - 1].high - ranges[node.first].low;
    uint32_t middle = (node.first + node.end) / 2;
    for (uint32_t i = node.first + 1; i < node.end; i++) {
        if (ranges[i].low - ranges[i - 1].high > span / 4 * 3)
            middle = i;
    }
    float odds = weight_between(sw, node.first, middle) / weight_between(sw, node.first, node.end);
    Node below = {add_child(s, node.block, odds), node.first, middle, node.least, ranges[middle].low - 1};
    Node above = {add_child(s, node.block, 1 - odds), middle, node.end, ranges[middle].low, node.most};
    x86_compare_with_constant(s, in_register(sw->value), sw->size, (int64_t)ranges[middle].low, CC_B);
    x86_emit_branch(s, node.block, CC_B, below.block, above.block, odds);
    lower_child(s, sw, below);
    lower_child(s, sw, above);
}

static void lower_node(Selector *s, const Switch *sw, Node node)
{
    uint32_t count = node.end - node.first;
    uint64_t span = sw->ranges[node.end - 1].high - sw->ranges[node.first].low;
    bool fits_bit_set = count >= FEW_RANGES && span < 64;
    for (uint32_t i = node.first; fits_bit_set && i < node.end; i++)
        fits_bit_set = sw->ranges[i].target == sw->ranges[node.first].target;
    if (fits_bit_set || (count > FEW_RANGES && span < (uint64_t)count * SLOTS_PER_RANGE))
        look_up(s, sw, node, fits_bit_set);
    else if (count <= FEW_RANGES)
        compare_first_range(s, sw, node);
    else
        split(s, sw, node);
}

/* Returns their number. Each successor's probability is shared among its cases. */
static uint32_t collect_ranges(Selector *s, Switch *sw)
{
    static const float least_weight = 1e-6F;
    const BlockInfo *info = block_info(s->fn, s->block);
    Map positions = {0};
    uint32_t *case_counts = arena_zeroed(s->scratch, uint32_t, info->successors.count);
    for (uint32_t i = 0; i < info->successors.count; i++)
        map_slot(s->scratch, &positions, info->successors.at[i])->number = i;
    for (uint32_t i = 0; i < info->cases.count; i++)
        case_counts[map_get(&positions, info->cases.at[i].target).number]++;

    sw->ranges = arena_zeroed(s->scratch, CaseRange, info->cases.count + 1);
    uint32_t count = 0;
    float weight = 0;
    for (uint32_t i = 0; i < info->cases.count; i++) {
        uint64_t value = info->cases.at[i].value, position = map_get(&positions, info->cases.at[i].target).number;
        uint32_t target = s->edge_targets[position];
        if (count && sw->ranges[count - 1].high + 1 == value && sw->ranges[count - 1].target == target)
            sw->ranges[count - 1].high = value;
        else
            sw->ranges[count++] = (CaseRange){value, value, target, weight};
        weight += s->frequencies.probabilities[s->block][position] / (float)case_counts[position];
    }
    sw->ranges[count].weight = weight;
    sw->otherwise_weight = least_weight + s->frequencies.probabilities[s->block][0] / (float)max_u32(count, 1);
    return count;
}

static uint64_t largest_value(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_AND && is_const(fn, operand(fn, value, 1)))
        return immediate_of(fn, operand(fn, value, 1));
    return low_bits_mask(element_bits(type_of(fn, op_of(fn, value) == OP_ZEXT ? operand(fn, value, 0) : value)));
}

void x86_select_switch(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value x = operand(fn, value, 0);
    Switch sw = {.size = working_size(type_of(fn, x)), .otherwise = s->edge_targets[0]};
    Node root = {.block = machine_block_of(s, s->block), .end = collect_ranges(s, &sw), .most = largest_value(fn, x)};
    if (!root.end) {
        x86_emit_jump(s, root.block, sw.otherwise);
        return;
    }
    root.most = max_u64(root.most, sw.ranges[root.end - 1].high);
    sw.is_exhaustive = op_of(fn, first_value(fn, successors_of(fn, s->block).at[0])) == OP_UNREACHABLE;
    sw.value = x86_use_extended(s, x, false, SIZE_64);
    lower_node(s, &sw, root);
}
