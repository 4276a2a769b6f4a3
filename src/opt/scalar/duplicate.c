/* Copies are verbatim, so that each value's image is a constant or is defined in the copy itself. An image from some
 * other block might have copies of its own by the time of the repair. */
#include "opt/scalar/duplicate.h"

#include "ir/edit/ssa_update.h"

#include <assert.h>

typedef struct Original {
    Block block;
    SsaVariable variable;
} Original;

uint32_t duplication_cost(const Function *fn, Block block, uint32_t limit)
{
    enum { FREE_VALUES_PER_UNIT = 4 };
    uint32_t cost = 0, count = 0;
    if (block_info(fn, block)->is_address_taken)
        return NOT_DUPLICABLE;
    for_each_value (fn, block, value) {
        cost += value == terminator_of(fn, block) ? 0 : size_of_value(fn, value);
        if (cost > limit || ++count > FREE_VALUES_PER_UNIT * (limit + 4) || !is_duplicable(fn, value))
            return NOT_DUPLICABLE;
    }
    return cost;
}

static void note_image(Duplicator *duplicator, Value value, Block copy, Value image)
{
    Function *fn = duplicator->fn;
    set_value_image(&duplicator->cloner, value, image);
    if (type_of(fn, value) == TYPE_VOID)
        return;
    array_extend_zeroed(duplicator->arena, &duplicator->originals, value + 1);
    Original *original = duplicator->originals.at[value];
    if (!original) {
        original = duplicator->originals.at[value] = arena_uninitialized(duplicator->arena, Original, 1);
        *original = (Original){block_of(fn, value), {.fn = fn, .arena = duplicator->arena, .type = type_of(fn, value)}};
        ssa_define(&original->variable, original->block, value);
    }
    ssa_define(&original->variable, copy, image);
}

static void copy_phis(Duplicator *duplicator, Block block, Block copy)
{
    Function *fn = duplicator->fn;
    for_each_phi (fn, block, phi) {
        Value input = phi_input(fn, phi, copy), image = input;
        if (!is_floating(fn, input) && block_of(fn, input) != copy) {
            image = add_phi(fn, copy, type_of(fn, phi));
            for (uint32_t i = 0; i < predecessors_of(fn, copy).count; i++)
                append_operand(fn, image, input);
        }
        note_image(duplicator, phi, copy, image);
    }
}

Block duplicate_block(Duplicator *duplicator, Block block, BlockArray predecessors, Block successor)
{
    Function *fn = duplicator->fn;
    assert(predecessors.count && !block_info(fn, block)->is_address_taken);
    Cloner *cloner = &duplicator->cloner;
    Block copy = merge_predecessors(fn, block, predecessors);
    copy_phis(duplicator, block, copy);
    remove_terminator(fn, copy);

    Builder b = builder_at_end(fn, copy);
    b.is_verbatim = true;
    Value terminator = terminator_of(fn, block);
    for (Value value = first_non_phi(fn, block); value != terminator; value = next_value(fn, value))
        note_image(duplicator, value, copy, clone_value(cloner, &b, value));
    b.loc = loc_of(fn, terminator);
    if (successor) {
        build_jump(&b, successor);
    } else {
        BlockArray targets = successors_of(fn, block);
        Value branch = build_branch(&b, value_image(cloner, left_of(fn, terminator)), targets.at[0], targets.at[1]);
        inst_of(fn, branch)->flags = flags_of(fn, terminator);
        inst_of(fn, branch)->loop_hint = inst_of(fn, terminator)->loop_hint;
    }
    for (uint32_t i = 0; i < successors_of(fn, copy).count; i++) {
        Block target = successors_of(fn, copy).at[i];
        uint32_t position = predecessor_index(fn, target, block);
        for_each_phi (fn, target, phi)
            append_operand(fn, phi, value_image(cloner, operand(fn, phi, position)));
    }
    forget_images(cloner, (BlockArray){&block, 1, 1});
    return copy;
}

static void repair_uses(Duplicator *duplicator, Block block, Value user)
{
    Function *fn = duplicator->fn;
    for (uint32_t i = 0, count = operand_count(fn, user); i < count; i++) {
        Value used = operand(fn, user, i);
        Original *original = used < duplicator->originals.count ? duplicator->originals.at[used] : NULL;
        if (!original)
            continue;
        if (op_of(fn, user) == OP_PHI)
            used = ssa_value_at_end(&original->variable, predecessors_of(fn, block).at[i]);
        else if (block != original->block)
            used = ssa_value_at_start(&original->variable, block);
        set_operand(fn, user, i, used);
    }
}

void repair_ssa(Duplicator *duplicator)
{
    Function *fn = duplicator->fn;
    remove_unreachable_blocks(fn);
    Value first_new = fn->value_count;
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            if (user < first_new)
                repair_uses(duplicator, block, user);
        }
    }
}
