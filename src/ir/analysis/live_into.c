/* Method: walk back from each value's uses to its definition.
 * Cost:   the sum of the live ranges, in blocks. */
#include "ir/analysis/live_into.h"

/* By value: the blocks at whose start it is needed, apart from its own. */
static BlockArray *list_distant_uses(const Function *fn, Arena *arena)
{
    BlockArray *uses = arena_zeroed(arena, BlockArray, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            for (uint32_t i = 0; i < operand_count(fn, user); i++) {
                Value used = operand(fn, user, i);
                if (block_of(fn, used) && block_of(fn, used) != block_of_use(fn, user, i))
                    array_push(arena, &uses[used], block_of_use(fn, user, i));
            }
        }
    }
    return uses;
}

IndexArray *find_live_into(const Function *fn, BlockArray chosen, Arena *arena)
{
    uint32_t *numbers = arena_zeroed(arena, uint32_t, fn->blocks.count); /* its position, plus 1 */
    for (uint32_t i = 0; i < chosen.count; i++)
        numbers[chosen.at[i]] = i + 1;
    BlockArray *uses = list_distant_uses(fn, arena);
    IndexArray *positions = arena_zeroed(arena, IndexArray, fn->value_count);
    Value *latest = arena_zeroed(arena, Value, fn->blocks.count); /* that is live at its start */
    for (Value value = 1; value < fn->value_count; value++) {
        for (BlockArray pending = uses[value]; pending.count;) {
            Block block = array_pop(&pending);
            if (latest[block] == value || block == block_of(fn, value))
                continue;
            latest[block] = value;
            for (uint32_t i = 0; i < predecessors_of(fn, block).count; i++)
                array_push(arena, &pending, predecessors_of(fn, block).at[i]);
            if (numbers[block])
                array_push(arena, &positions[value], numbers[block] - 1);
        }
    }
    return positions;
}
