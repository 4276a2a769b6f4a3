/* Partial unrolling: a short counted loop of one block does several iterations between tests.
 *
 * Needs:  canonical, rotated loops.
 * Method: the unrolled loop goes in front, and leaves the last iterations, at least one, to the original. So no value
 *         that is used after the loop changes. If the count is a known multiple, the original goes.
 * Cost:   linear. */
#include "ir/edit/clone.h"
#include "ir/edit/induction.h"
#include "opt/pass.h"

#include <assert.h>

enum { HOST_BUDGET = 40, GPU_BUDGET = 128, GIVEN_BUDGET = 4000, HOST_FACTOR = 4, GPU_FACTOR = 8 };

typedef struct Unroller {
    Function *fn;
    Cloner cloner;
    SimpleLoop loop;
    CountedExit counted;
    ValueArray phis, carried; /* the header's phis, and what they would be next */
    uint32_t factor;
} Unroller;

/* Such a loop waits for its sum, not for its test. Unrolled, it would end in two branches that are hard to predict. */
static bool has_float_sum(const Function *fn, Block body)
{
    for_each_phi (fn, body, phi) {
        Value next = phi_input(fn, phi, body);
        if (op_of(fn, next) == OP_FADD && (left_of(fn, next) == phi || right_of(fn, next) == phi))
            return true;
        if (op_of(fn, next) == OP_FMULADD && operand(fn, next, 2) == phi)
            return true;
    }
    return false;
}

static uint32_t choose_factor(const Function *fn, Block body, uint32_t asked)
{
    bool is_given = asked != UNROLL_UNSET && asked != UNROLL_FULLY;
    if (!asked && !is_for_gpu(fn) && has_float_sum(fn, body))
        return 1;
    uint32_t size = 0;
    for_each_value (fn, body, value) {
        bool gains_little = op_of(fn, value) == OP_CALL || (!is_for_gpu(fn) && is_vector(type_of(fn, value)));
        if (!is_duplicable(fn, value) || (gains_little && !is_given))
            return 1;
        size += size_of_value(fn, value);
    }
    uint32_t factor = is_for_gpu(fn) ? GPU_FACTOR : HOST_FACTOR, budget = is_for_gpu(fn) ? GPU_BUDGET : HOST_BUDGET;
    if (is_given) {
        factor = 1U << log2_floor(asked); /* the count of iterations is rounded with a mask */
        budget = GIVEN_BUDGET;
    }
    while (factor > 1 && (uint64_t)factor * max_u32(size, 1) > budget)
        factor /= 2;
    return factor;
}

static void copy_iteration(Unroller *unroller, Builder *b)
{
    Function *fn = unroller->fn;
    Block body = unroller->loop.latch;
    for (uint32_t i = 0; i < unroller->phis.count; i++)
        set_value_image(&unroller->cloner, unroller->phis.at[i], unroller->carried.at[i]);
    for (Value value = first_non_phi(fn, body); value != terminator_of(fn, body); value = next_value(fn, value))
        clone_value(&unroller->cloner, b, value);
    for (uint32_t i = 0; i < unroller->phis.count; i++)
        unroller->carried.at[i] = value_image(&unroller->cloner, phi_input(fn, unroller->phis.at[i], body));
}

/* Fills `unrolled`, whose only predecessor so far is the preheader. It goes on to `after` when the counter is `end`. */
static void build_unrolled_loop(Unroller *unroller, Block unrolled, Value end, Block after)
{
    Function *fn = unroller->fn;
    Arena *arena = unroller->cloner.arena;
    ValueArray new_phis = {0};
    uint32_t entry = !predecessor_index(fn, unroller->loop.latch, unroller->loop.latch);
    unroller->carried.count = 0;
    for (uint32_t i = 0; i < unroller->phis.count; i++) {
        Value phi = add_phi(fn, unrolled, type_of(fn, unroller->phis.at[i]));
        append_operand(fn, phi, operand(fn, unroller->phis.at[i], entry));
        array_push(arena, &new_phis, phi);
        array_push(arena, &unroller->carried, phi);
    }
    /* The folder looks through no phi, so these may be incomplete for now. */
    Builder b = builder_at_end(fn, unrolled);
    for (uint32_t i = 0; i < unroller->factor; i++)
        copy_iteration(unroller, &b);
    Value counter = value_image(&unroller->cloner, unroller->counted.counter.next);
    b.is_verbatim = true;
    Value branch = build_branch(&b, build_compare(&b, ICMP_NE, counter, end), unrolled, after);
    inst_of(fn, branch)->loop_hint.unroll = UNROLL_NEVER;
    for (uint32_t i = 0; i < new_phis.count; i++)
        append_operand(fn, new_phis.at[i], unroller->carried.at[i]);
}

static Value counter_after(Unroller *unroller, Builder *b, Value iterations)
{
    const Counter *counter = &unroller->counted.counter;
    return build_induction(b, counter->start, counter->step, iterations);
}

static void replace_loop(Unroller *unroller, Builder *b, Value trips)
{
    Function *fn = unroller->fn;
    Block body = unroller->loop.latch, exit = unroller->counted.exit;
    Value end = counter_after(unroller, b, trips);
    Block unrolled = split_edge(fn, unroller->loop.preheader, body), entry = split_edge(fn, unrolled, body);
    Block leaving = split_edge(fn, body, exit);
    remove_terminator(fn, unrolled);
    build_unrolled_loop(unroller, unrolled, end, leaving);
    for (Value value = first_value(fn, body); value != terminator_of(fn, body); value = first_value(fn, body))
        replace_value(fn, value, value_image(&unroller->cloner, value));
    remove_block(fn, entry);
    remove_block(fn, body);
}

static void precede_loop(Unroller *unroller, Builder *b, Value repeats)
{
    Function *fn = unroller->fn;
    Block body = unroller->loop.latch, preheader = unroller->loop.preheader;
    Value covered = build_binary_const(b, OP_AND, repeats, -(int64_t)unroller->factor);
    Value end = counter_after(unroller, b, covered), is_long = build_compare_const(b, ICMP_NE, covered, 0);
    Block rest = split_edge(fn, preheader, body), unrolled = add_block(fn);
    remove_terminator(fn, preheader);
    builder_move_to_end(b, preheader);
    build_branch(b, is_long, unrolled, rest);
    build_unrolled_loop(unroller, unrolled, end, rest);
    for (uint32_t i = 0; i < unroller->phis.count; i++) {
        Value phi = unroller->phis.at[i], start = add_phi(fn, rest, type_of(fn, phi));
        append_operand(fn, start, phi_input(fn, phi, rest));
        append_operand(fn, start, unroller->carried.at[i]);
        set_operand(fn, phi, predecessor_index(fn, body, rest), start);
    }
    forget_images(&unroller->cloner, unroller->loop.loop->blocks);
}

static void unroll_loop(Unroller *unroller)
{
    assert(unroller->loop.latch == unroller->loop.loop->header && is_power_of_two(unroller->factor));
    Function *fn = unroller->fn;
    /* Neither loop that results should be unrolled again, by a driver's compiler. */
    inst_of(fn, terminator_of(fn, unroller->loop.latch))->loop_hint.unroll = UNROLL_NEVER;
    unroller->phis.count = 0;
    for_each_phi (fn, unroller->loop.latch, phi)
        array_push(unroller->cloner.arena, &unroller->phis, phi);
    Builder b = builder_before(fn, terminator_of(fn, unroller->loop.preheader));
    Value repeats = build_repeat_count(&unroller->counted, &b);
    if (is_const(fn, repeats) && (immediate_of(fn, repeats) + 1) % unroller->factor == 0)
        replace_loop(unroller, &b, build_binary_const(&b, OP_ADD, repeats, 1));
    else
        precede_loop(unroller, &b, repeats);
}

Change unroll_partly(Optimizer *opt)
{
    Function *fn = opt->fn;
    bool needs_hint = opt->options->prefers_size || opt->options->level < 2;
    if (fn->global->is_chosen_at_run_time)
        return UNCHANGED;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Unroller unroller = {.fn = fn, .cloner = {.from = fn, .into = fn, .arena = &opt->scratch}};
    Change change = UNCHANGED;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        if (loop->blocks.count != 1 || block_info(fn, loop->header)->is_address_taken ||
            !match_simple_loop(fn, forest, loop, &unroller.loop) ||
            !match_counted_exit(&unroller.loop, &unroller.counted) ||
            element_bits(type_of(fn, unroller.counted.bound)) < 32)
            continue;
        uint32_t asked = hint_of_loop(fn, forest, loop).unroll;
        unroller.factor = needs_hint && !asked ? 1 : choose_factor(fn, loop->header, asked);
        if (unroller.factor > 1) {
            unroll_loop(&unroller);
            change = CHANGED_FLOW;
        }
    }
    return change;
}
