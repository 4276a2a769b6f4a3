#include "ir/edit/compact.h"

#include "ir/edit/clone.h"

typedef struct Compactor {
    Function old, *fn;
    Value *values; /* new indices, by old ones */
    Block *blocks;
} Compactor;

static bool has_taken_address(const Function *fn)
{
    for (Block block = ENTRY_BLOCK; block < fn->blocks.count; block++) {
        if (block_info(fn, block)->is_address_taken)
            return true;
    }
    return false;
}

/* Leaves room for the constants, and for some growth. */
static void start_storage(Compactor *compactor, uint32_t value_count, uint32_t block_count)
{
    const Function *old = &compactor->old;
    Function *fn = compactor->fn;
    *fn = (Function){.module = old->module, .global = old->global, .arena = scratch_arena(old)};
    fn->value_count = value_count;
    fn->value_capacity = value_count + value_count / 4 + old->constant_count;
    fn->insts = arena_uninitialized(&fn->arena, Inst, fn->value_capacity);
    fn->placements = arena_uninitialized(&fn->arena, Placement, fn->value_capacity);
    fn->insts[NO_VALUE] = (Inst){0};
    fn->placements[NO_VALUE] = (Placement){0};
    array_reserve(&fn->arena, &fn->operand_pool, old->operand_pool.count + 1);
    array_reserve(&fn->arena, &fn->blocks, block_count + block_count / 4);
    while (fn->blocks.count < block_count) {
        bool is_taken = block_info(old, fn->blocks.count)->is_address_taken;
        fn->blocks.at[fn->blocks.count++] = (BlockInfo){.is_removed = true, .is_address_taken = is_taken};
    }
}

static ValueArray copy_floating_values(Compactor *compactor, ValueArray values)
{
    Function *fn = compactor->fn;
    ValueArray copies = {0};
    for (uint32_t i = 0; i < values.count; i++) {
        Value copy = compactor->values[values.at[i]];
        if (!copy)
            continue;
        fn->insts[copy] = *inst_of(&compactor->old, values.at[i]);
        fn->placements[copy] = compactor->old.placements[values.at[i]];
        array_push(&fn->arena, &copies, copy);
    }
    return copies;
}

static BlockArray copy_edges(Compactor *compactor, BlockArray edges)
{
    BlockArray copy = {arena_uninitialized(&compactor->fn->arena, Block, edges.count), edges.count, edges.count};
    for (uint32_t i = 0; i < edges.count; i++)
        copy.at[i] = compactor->blocks[edges.at[i]];
    return copy;
}

static void copy_instruction(Compactor *compactor, Value value, Placement placement)
{
    Function *fn = compactor->fn;
    Inst inst = *inst_of(&compactor->old, value);
    ValueList operands = raw_operands(&compactor->old, value);
    Value *copied = inst.args;
    if (opcode_table[inst.op].operand_count == POOLED_OPERANDS) {
        inst.pooled.first = fn->operand_pool.count;
        inst.pooled.capacity = operands.count;
        copied = fn->operand_pool.at + fn->operand_pool.count;
        fn->operand_pool.count += operands.count;
    }
    for (uint32_t i = 0; i < operands.count; i++) {
        Value used = resolve(&compactor->old, operands.at[i]);
        if (!compactor->values[used])
            compactor->values[used] = op_of(&compactor->old, used) == OP_BLOCK_ADDRESS
                                          ? const_block_address(fn, inst_of(&compactor->old, used)->detail)
                                          : copy_constant(&compactor->old, used, fn);
        copied[i] = compactor->values[used];
    }
    fn->insts[compactor->values[value]] = inst;
    fn->placements[compactor->values[value]] = placement;
}

static void copy_block(Compactor *compactor, Block block)
{
    const Function *old = &compactor->old;
    const BlockInfo *from = block_info(old, block);
    Block copy = compactor->blocks[block];
    BlockInfo *info = block_info(compactor->fn, copy);
    info->is_removed = false;
    info->first = compactor->values[from->first];
    info->last = compactor->values[from->last];
    info->predecessors = copy_edges(compactor, from->predecessors);
    info->join_hint = from->join_hint;
    info->successors = copy_edges(compactor, from->successors);
    for (uint32_t i = 0; i < from->cases.count; i++)
        array_push(&compactor->fn->arena, &info->cases,
                   (SwitchCase){from->cases.at[i].value, compactor->blocks[from->cases.at[i].target]});
    for (Value value = from->first, index = info->first; value; value = next_value(old, value), index++) {
        copy_instruction(compactor, value,
                         (Placement){.block = copy,
                                     .previous = index == info->first ? NO_VALUE : index - 1,
                                     .next = index == info->last ? NO_VALUE : index + 1,
                                     .loc = loc_of(old, value)});
    }
}

void compact_function(Function *fn, BlockArray order)
{
    Arena scratch = scratch_arena(fn);
    Compactor compactor = {.old = *fn,
                           .fn = fn,
                           .values = arena_zeroed(&scratch, Value, fn->value_count),
                           .blocks = arena_uninitialized(&scratch, Block, fn->blocks.count)};
    bool keeps_blocks = has_taken_address(fn);
    uint32_t count = NO_VALUE + 1;
    for (uint32_t i = 0; i < fn->params.count; i++)
        compactor.values[fn->params.at[i]] = count++;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
            compactor.values[fn->slots.at[i]] = count++;
    }
    for (uint32_t i = 0; i < order.count; i++) {
        compactor.blocks[order.at[i]] = keeps_blocks ? order.at[i] : ENTRY_BLOCK + i;
        for (Value value = first_value(fn, order.at[i]); value; value = next_value(fn, value))
            compactor.values[value] = count++;
    }
    start_storage(&compactor, count, keeps_blocks ? fn->blocks.count : ENTRY_BLOCK + order.count);
    fn->params = copy_floating_values(&compactor, compactor.old.params);
    fn->slots = copy_floating_values(&compactor, compactor.old.slots);
    for (uint32_t i = 0; i < order.count; i++)
        copy_block(&compactor, order.at[i]);
    arena_release(&compactor.old.arena);
    arena_release(&scratch);
}
