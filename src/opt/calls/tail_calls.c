/* Calls in tail position. A function's call to itself becomes a loop, and others are marked for the back end.
 *
 * Needs:  a function with nothing in its frame, since the callee may get a pointer to anything that is.
 * Method: a call that only a jump separates from the return first gets a return of its own.
 * Cost:   linear in the blocks, and in the instructions of a function that has such a call. */
#include "opt/pass.h"

static bool has_empty_frame(const Function *fn)
{
    const Signature *signature = fn->global->signature;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].passing == PASS_BY_VALUE)
            return false;
    }
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
            return false;
    }
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if (op == OP_ALLOCA || op == OP_VA_START || (op == OP_CALL && !is_duplicable(fn, value)) ||
                (op == OP_INTRINSIC && inst_of(fn, value)->detail == INTRINSIC_FRAME_ADDRESS))
                return false;
        }
    }
    return true;
}

/* The call whose result the block returns, at once or through a block that does nothing else; or NO_VALUE. */
static Value call_in_tail_position(const Function *fn, Block block)
{
    Value exit = terminator_of(fn, block), call = previous_value(fn, exit);
    if (op_of(fn, call) != OP_CALL)
        return NO_VALUE;
    Block last = op_of(fn, exit) == OP_JUMP ? successors_of(fn, block).at[0] : block;
    if (last != block)
        exit = first_non_phi(fn, last);
    if (op_of(fn, exit) != OP_RETURN || operand_count(fn, exit) > 1)
        return NO_VALUE;
    Value result = operand_count(fn, exit) ? operand(fn, exit, 0) : call;
    if (last != block && block_of(fn, result) == last)
        result = phi_input(fn, result, block);
    return result == call ? call : NO_VALUE;
}

static ValueArray find_tail_calls(Optimizer *opt, bool only_recursive)
{
    Function *fn = opt->fn;
    ValueArray calls = {0};
    for_each_block (fn, block) {
        Value call = call_in_tail_position(fn, block);
        if (call && (!only_recursive ||
                     (direct_callee(fn, call) == fn->global && signature_of(fn, call) == fn->global->signature)))
            array_push(&opt->scratch, &calls, call);
    }
    calls.count = calls.count && has_empty_frame(fn) ? calls.count : 0;
    return calls;
}

Change mark_tail_calls(Optimizer *opt)
{
    if (opt->options->keeps_call_frames)
        return UNCHANGED;
    Function *fn = opt->fn;
    ValueArray calls = find_tail_calls(opt, false);
    for (uint32_t i = 0; i < calls.count; i++) {
        Value call = calls.at[i];
        inst_of(fn, call)->flags |= FLAG_TAIL;
        remove_terminator(fn, block_of(fn, call));
        Builder b = builder_at_end(fn, block_of(fn, call));
        b.loc = loc_of(fn, call);
        build_return(&b, (ValueList){&call, fn->global->signature->result_count});
    }
    if (!calls.count)
        return UNCHANGED;
    remove_unreachable_blocks(fn);
    return CHANGED_FLOW;
}

Change loop_tail_recursion(Optimizer *opt)
{
    if (opt->options->keeps_call_frames)
        return UNCHANGED;
    Function *fn = opt->fn;
    ValueArray calls = definition_is_final(fn->global) && !has_restrict_parameter(fn->global->signature)
                           ? find_tail_calls(opt, true)
                           : (ValueArray){0};
    if (!calls.count)
        return UNCHANGED;
    Block header = split_block(fn, first_value(fn, ENTRY_BLOCK));
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    build_jump(&b, header);

    ValueArray phis = fn->params;
    function_set_signature(fn, fn->global->signature);
    for (uint32_t i = 0; i < phis.count; i++) {
        Value phi = add_phi(fn, header, type_of(fn, phis.at[i]));
        append_operand(fn, phi, fn->params.at[i]);
        replace_value(fn, phis.at[i], phi);
        phis.at[i] = phi;
    }
    for (uint32_t i = 0; i < calls.count; i++) {
        builder_move_to_end(&b, block_of(fn, calls.at[i]));
        remove_terminator(fn, b.block);
        build_jump(&b, header);
        for (uint32_t j = 0; j < phis.count; j++)
            append_operand(fn, phis.at[j], operand(fn, calls.at[i], j + 1));
        remove_value(fn, calls.at[i]);
    }
    remove_unreachable_blocks(fn);
    return CHANGED_FLOW;
}
