/* A dense switch that only chooses constants becomes a load from a table.
 *
 * Cost:   linear in the cases and the phis that they feed.
 * Never:  on a GPU, where the table would be far away. */
#include "opt/pass.h"

#include <string.h>

enum { FEWEST_CASES = 4, MOST_ENTRIES = 1024, ENTRIES_PER_CASE = 4, MOST_TABLES = 3 };

typedef struct Choice {
    Function *fn;
    Block block, join;
    uint64_t first, count;
} Choice;

/* The constant that `phi` gets when the switch goes to `target`, or NO_VALUE. */
static Value chosen_constant(const Choice *choice, Value phi, Block target)
{
    const Function *fn = choice->fn;
    if (target != choice->join && !(only_jumps(fn, target) && successors_of(fn, target).at[0] == choice->join))
        return NO_VALUE;
    Value input = phi_input(fn, phi, target == choice->join ? choice->block : target);
    return is_const(fn, input) && !is_vector(type_of(fn, input)) ? input : NO_VALUE;
}

static bool chooses_constants(const Choice *choice)
{
    const Function *fn = choice->fn;
    const BlockInfo *info = block_info(fn, choice->block);
    uint32_t tables = 0;
    for_each_phi (fn, choice->join, phi) {
        for (uint32_t i = choice->count == info->cases.count; i < info->successors.count; i++) {
            if (!chosen_constant(choice, phi, info->successors.at[i]) ||
                ++tables > MOST_TABLES * info->successors.count)
                return false;
        }
    }
    for (uint32_t i = 0; i < info->cases.count; i++) {
        if (info->cases.at[i].target == info->successors.at[0])
            return false;
    }
    return tables;
}

static Value build_look_up(const Choice *choice, Builder *b, Value phi, Value index, Arena *arena)
{
    Function *fn = choice->fn;
    const BlockInfo *info = block_info(fn, choice->block);
    Type type = type_of(fn, phi), stored = type == TYPE_I1 ? TYPE_I8 : type;
    uint32_t size = type_size(stored);
    uint8_t *table = arena_uninitialized(arena, uint8_t, choice->count * size);
    for (uint32_t i = 0, next_case = 0; i < choice->count; i++) {
        bool is_case = info->cases.at[next_case].value == choice->first + i;
        uint64_t bits = immediate_of(
            fn, chosen_constant(choice, phi, is_case ? info->cases.at[next_case++].target : info->successors.at[0]));
        memcpy(table + (size_t)i * size, &bits, size);
    }
    Value start = const_global(
        fn, module_add_constant(fn->module, "switch.table", (Bytes){table, choice->count * size}, size), 0);
    Value address = build_ptr_add(b, start, build_binary_const(b, OP_MUL, index, size), FLAG_INBOUNDS);
    return build_convert(b, OP_TRUNC, type, build_load(b, stored, address, natural_access(stored)));
}

static void replace_switch(const Choice *choice, Arena *arena)
{
    Function *fn = choice->fn;
    Block block = choice->block, look_up = add_block(fn);
    Builder b = builder_before(fn, terminator_of(fn, block));
    Value position = build_binary_const(&b, OP_SUB, left_of(fn, b.before), (int64_t)choice->first);
    Value is_inside = build_compare_const(&b, ICMP_ULE, position, (int64_t)choice->count - 1);

    builder_move_to_end(&b, look_up);
    Value index = build_resize(&b, TYPE_I64, position, false);
    for_each_phi (fn, choice->join, phi)
        append_operand(fn, phi, build_look_up(choice, &b, phi, index, arena));
    build_jump(&b, choice->join);

    Block otherwise = split_edge(fn, block, successors_of(fn, block).at[0]);
    remove_terminator(fn, block);
    builder_move_to_end(&b, block);
    build_branch(&b, is_inside, look_up, otherwise);
}

Change tabulate_switches(Optimizer *opt)
{
    Function *fn = opt->fn;
    Change change = UNCHANGED;
    for (Block block = ENTRY_BLOCK; block && !is_for_gpu(fn); block = next_block(fn, block)) {
        const BlockInfo *info = block_info(fn, block);
        if (info->cases.count < FEWEST_CASES)
            continue;
        uint64_t first = info->cases.at[0].value, span = array_last(&info->cases).value - first;
        Block target = info->cases.at[0].target;
        Choice choice = {fn, block, only_jumps(fn, target) ? successors_of(fn, target).at[0] : target, first, span + 1};
        if (span < min_u64(MOST_ENTRIES, (uint64_t)ENTRIES_PER_CASE * info->cases.count) &&
            chooses_constants(&choice)) {
            replace_switch(&choice, &opt->scratch);
            change = CHANGED_FLOW;
        }
    }
    if (change)
        remove_unreachable_blocks(fn);
    return change;
}
