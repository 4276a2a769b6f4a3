#include "ir/edit/clone.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"

#include <assert.h>

Cloner cloner_make(const Function *from, Function *into, Arena *arena)
{
    Cloner cloner = {.from = from, .into = into, .arena = arena};
    array_extend_zeroed(arena, &cloner.values, from->value_count);
    array_extend_zeroed(arena, &cloner.blocks, from->blocks.count);
    return cloner;
}

void set_value_image(Cloner *cloner, Value value, Value image)
{
    array_extend_zeroed(cloner->arena, &cloner->values, value + 1);
    cloner->values.at[value] = image;
}

void set_block_image(Cloner *cloner, Block block, Block image)
{
    array_extend_zeroed(cloner->arena, &cloner->blocks, block + 1);
    cloner->blocks.at[block] = image;
}

Block block_image(const Cloner *cloner, Block block)
{
    return block < cloner->blocks.count ? cloner->blocks.at[block] : NO_BLOCK;
}

Value copy_constant(const Function *from, Value value, Function *into)
{
    Type type = type_of(from, value);
    switch (op_of(from, value)) {
    case OP_CONST: return const_bits(into, type, immediate_of(from, value));
    case OP_WIDE_CONST: return const_from_bytes(into, type, wide_const_bytes(from, value).at);
    case OP_GLOBAL: return const_global(into, global_of(from, value), (int64_t)immediate_of(from, value));
    default: assert(op_of(from, value) == OP_UNDEF); return const_undef(into, type);
    }
}

static Value import_floating_value(Cloner *cloner, Value value)
{
    const Function *from = cloner->from;
    if (op_of(from, value) == OP_SLOT)
        return add_slot(cloner->into, immediate_of(from, value), 1U << inst_of(from, value)->detail);
    return copy_constant(from, value, cloner->into);
}

Value value_image(Cloner *cloner, Value value)
{
    value = resolve(cloner->from, value);
    if (value < cloner->values.count && cloner->values.at[value])
        return resolve(cloner->into, cloner->values.at[value]);
    if (cloner->from == cloner->into)
        return value;
    Value image = import_floating_value(cloner, value);
    set_value_image(cloner, value, image);
    return image;
}

static SourceLoc copy_location(Cloner *cloner, Value value)
{
    SourceLoc own = loc_of(cloner->from, value);
    if (!own || !cloner->inlined_call)
        return own ? own : cloner->loc;
    MapValue *marked = map_slot(cloner->arena, &cloner->marked_locations, own);
    if (!marked->number)
        marked->number = sources_add_copy(cloner->into->module->context->sources, own, cloner->inlined_call);
    return (SourceLoc)marked->number;
}

Value clone_value(Cloner *cloner, Builder *b, Value value)
{
    uint32_t count = operand_count(cloner->from, value);
    cloner->operands.count = 0;
    array_reserve(cloner->arena, &cloner->operands, count);
    for (uint32_t i = 0; i < count; i++)
        cloner->operands.at[i] = value_image(cloner, operand(cloner->from, value, i));
    b->loc = copy_location(cloner, value);
    Value image = build_inst(b, *inst_of(cloner->from, value), (ValueList){cloner->operands.at, count});
    set_value_image(cloner, value, image);
    return image;
}

typedef struct Region {
    Cloner *cloner;
    Block first;
    Map members;
    uint32_t waiting; /* copies that are still empty */
} Region;

static bool is_inner_block(const Region *region, Block block)
{
    return block != region->first && map_get(&region->members, block).number;
}

static Block copied_target(Region *region, Block target)
{
    Cloner *cloner = region->cloner;
    if (!is_inner_block(region, target))
        return target;
    if (!block_image(cloner, target)) {
        Block copy = add_block(cloner->into);
        set_block_image(cloner, target, copy);
        region->waiting++;
        for_each_phi (cloner->from, target, phi)
            set_value_image(cloner, phi, add_phi(cloner->into, copy, type_of(cloner->from, phi)));
    }
    return block_image(cloner, target);
}

static void copy_phi_inputs(Region *region, Block block, Block target)
{
    Cloner *cloner = region->cloner;
    if (op_of(cloner->from, first_value(cloner->from, target)) != OP_PHI)
        return;
    uint32_t position = predecessor_index(cloner->from, target, block);
    bool is_inner = is_inner_block(region, target);
    for_each_phi (cloner->from, target, phi) {
        Value input = value_image(cloner, operand(cloner->from, phi, position));
        if (is_inner && predecessors_of(cloner->from, target).count == 1)
            replace_value(cloner->into, value_image(cloner, phi), input);
        else
            append_operand(cloner->into, is_inner ? value_image(cloner, phi) : phi, input);
    }
}

static void copy_terminator(Region *region, Builder *b, Block block)
{
    Cloner *cloner = region->cloner;
    const Function *from = cloner->from;
    Value terminator = terminator_of(from, block);
    Inst inst = *inst_of(from, terminator);
    BlockInfo info = *block_info(from, block);
    assert(inst.op != OP_INDIRECT_JUMP);
    b->loc = copy_location(cloner, terminator);

    Value tested = inst.op == OP_JUMP ? NO_VALUE : value_image(cloner, inst.args[0]);
    if (!tested || is_const(cloner->into, tested)) {
        Block taken = successor_for(from, block, tested ? immediate_of(cloner->into, tested) : 0);
        build_jump(b, copied_target(region, taken));
        copy_phi_inputs(region, block, taken);
        return;
    }
    Block first = copied_target(region, info.successors.at[0]);
    if (inst.op == OP_BRANCH) {
        Value branch = build_branch(b, tested, first, copied_target(region, info.successors.at[1]));
        inst_of(cloner->into, branch)->flags = inst.flags;
        inst_of(cloner->into, branch)->loop_hint = inst.loop_hint;
    } else {
        SwitchCase *cases = arena_copy(cloner->arena, info.cases.at, info.cases.count * sizeof *cases);
        for (uint32_t i = 0; i < info.cases.count; i++)
            cases[i].target = copied_target(region, cases[i].target);
        build_switch(b, tested, first, info.cases.count, cases);
    }
    for (uint32_t i = 0; i < info.successors.count; i++)
        copy_phi_inputs(region, block, info.successors.at[i]);
}

static void copy_block(Region *region, Block block)
{
    Cloner *cloner = region->cloner;
    Builder b = builder_at_end(cloner->into, block_image(cloner, block));
    Value terminator = terminator_of(cloner->from, block);
    for (Value value = first_non_phi(cloner->from, block); value != terminator; value = next_value(cloner->from, value))
        clone_value(cloner, &b, value);
    if (successors_of(cloner->from, block).count)
        copy_terminator(region, &b, block);
    else
        clone_value(cloner, &b, terminator);
    region->waiting--;
}

Block clone_region(Cloner *cloner, BlockArray blocks)
{
    Region region = {.cloner = cloner, .first = blocks.at[0], .waiting = 1};
    for (uint32_t i = 0; i < blocks.count; i++) {
        map_slot(cloner->arena, &region.members, blocks.at[i])->number = true;
        set_block_image(cloner, blocks.at[i], NO_BLOCK);
    }
    set_block_image(cloner, region.first, add_block(cloner->into));

    /* One round is enough, unless a folded branch leaves a cycle with only a later way in. */
    while (region.waiting) {
        for (uint32_t i = 0; i < blocks.count; i++) {
            Block copy = block_image(cloner, blocks.at[i]);
            if (copy && !is_terminated(cloner->into, copy))
                copy_block(&region, blocks.at[i]);
        }
    }
    return block_image(cloner, region.first);
}

void forget_images(Cloner *cloner, BlockArray blocks)
{
    for (uint32_t i = 0; i < blocks.count; i++) {
        set_block_image(cloner, blocks.at[i], NO_BLOCK);
        for_each_value (cloner->from, blocks.at[i], value)
            set_value_image(cloner, value, NO_VALUE);
    }
}
