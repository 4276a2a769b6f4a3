/* Blocks and jumps. A block is made only once something jumps to it, so constant conditions and statements that
 * end in a jump leave no empty blocks behind. Dead code is built into one block that nothing reaches. */
#include "lower/lowering.h"

#include <assert.h>

void end_flow(FunctionLowering *fl)
{
    if (!fl->dead_block || is_terminated(fl->fn, fl->dead_block))
        fl->dead_block = add_block(fl->fn);
    builder_move_to_end(&fl->b, fl->dead_block);
}

Block make_target(FunctionLowering *fl, Block *target)
{
    if (!*target)
        *target = add_block(fl->fn);
    return *target;
}

void jump_to(FunctionLowering *fl, Block *target)
{
    if (flow_is_dead(fl))
        return;
    build_jump(&fl->b, make_target(fl, target));
    end_flow(fl);
}

void branch_to(FunctionLowering *fl, Value condition, uint8_t flags, Block *if_true, Block *if_false)
{
    if (flow_is_dead(fl))
        return;
    assert(type_of(fl->fn, condition) == TYPE_I1);
    if (is_const(fl->fn, condition)) {
        Block *taken = immediate_of(fl->fn, condition) ? if_true : if_false;
        if (taken)
            jump_to(fl, taken);
        return;
    }
    Block next = NO_BLOCK;
    Block true_block = make_target(fl, if_true ? if_true : &next);
    Block false_block = make_target(fl, if_false ? if_false : &next);
    Value branch = build_branch(&fl->b, condition, true_block, false_block);
    if (true_block != false_block) {
        inst_of(fl->fn, branch)->flags = flags;
        inst_of(fl->fn, branch)->loop_hint = complete_loop_hint(fl->loop_hint, fl->unit->options->loop_hint);
    }
    if (next)
        builder_move_to_end(&fl->b, next);
    else
        end_flow(fl);
}

void continue_at(FunctionLowering *fl, Block *target)
{
    if (!*target)
        return;
    if (!flow_is_dead(fl))
        build_jump(&fl->b, *target);
    builder_move_to_end(&fl->b, *target);
}

void begin_block(FunctionLowering *fl, Block *target)
{
    fl->has_entries_by_jump |= flow_is_dead(fl);
    make_target(fl, target);
    continue_at(fl, target);
}

void lower_trap(FunctionLowering *fl)
{
    build_intrinsic(&fl->b, INTRINSIC_TRAP, TYPE_VOID, NO_VALUES);
    build_unreachable(&fl->b);
    end_flow(fl);
}

static void add_join_input(Function *fn, Block block, Value *phi, Value input)
{
    if (!input)
        return;
    if (!*phi)
        *phi = add_phi(fn, block, type_of(fn, input));
    assert(type_of(fn, input) == type_of(fn, *phi));
    append_operand(fn, *phi, input);
}

void jump_to_join(FunctionLowering *fl, Join *join, Rvalue value)
{
    if (flow_is_dead(fl))
        return;
    jump_to(fl, &join->block);
    add_join_input(fl->fn, join->block, &join->phis.value, value.value);
    add_join_input(fl->fn, join->block, &join->phis.imaginary, value.imaginary);
}

Rvalue finish_join(FunctionLowering *fl, Join *join, Rvalue value)
{
    if (!join->block)
        return value;
    jump_to_join(fl, join, value);
    continue_at(fl, &join->block);
    return join->phis;
}
