#include "ir/affine/nest.h"

#include "ir/cfg.h"

#include <assert.h>

bool match_simple_loop(Function *fn, const LoopForest *forest, const Loop *loop, SimpleLoop *simple)
{
    *simple = (SimpleLoop){fn, forest, loop, loop_preheader(fn, forest, loop), loop_latch(fn, forest, loop)};
    return simple->preheader && simple->latch;
}

bool match_counter(const SimpleLoop *loop, Value phi, Counter *counter)
{
    const Function *fn = loop->fn;
    Type type = type_of(fn, phi);
    if (op_of(fn, phi) != OP_PHI || block_of(fn, phi) != loop->loop->header || is_vector(type) ||
        element_bits(type) > 64)
        return false;
    Value next = phi_input(fn, phi, loop->latch);
    Value step = match_unary(fn, next, OP_PTR_ADD) == phi ? right_of(fn, next) : match_partner(fn, next, OP_ADD, phi);
    *counter = (Counter){phi, phi_input(fn, phi, loop->preheader), step, next};
    return step && !varies_in(loop, step);
}

/* ---- Exits ---- */

bool leads_towards_bound(Predicate stays, int64_t step)
{
    if (!step || is_equality(stays))
        return step && stays == ICMP_NE;
    bool stays_below = stays == ICMP_SLT || stays == ICMP_SLE || stays == ICMP_ULT || stays == ICMP_ULE;
    return stays_below == (step > 0);
}

/* Whether the value is a counter, or the next value of one. */
static bool match_tested_counter(const SimpleLoop *loop, Value tested, CountedExit *counted)
{
    const Function *fn = loop->fn;
    counted->is_after_step = op_of(fn, tested) == OP_ADD || op_of(fn, tested) == OP_PTR_ADD;
    Value phi = counted->is_after_step ? operand(fn, tested, !varies_in(loop, left_of(fn, tested))) : tested;
    return match_counter(loop, phi, &counted->counter) && (!counted->is_after_step || tested == counted->counter.next);
}

bool match_counter_test(const SimpleLoop *loop, Block block, CountedExit *counted)
{
    const Function *fn = loop->fn;
    Value test = match_unary(fn, terminator_of(fn, block), OP_BRANCH);
    if (op_of(fn, test) != OP_ICMP)
        return false;
    uint32_t side = !match_tested_counter(loop, left_of(fn, test), counted);
    if (side && !match_tested_counter(loop, right_of(fn, test), counted))
        return false;
    bool stays_if_true = loop_contains(loop->forest, loop->loop, successors_of(fn, block).at[0]);
    Predicate predicate = side ? predicate_swapped(predicate_of(fn, test)) : predicate_of(fn, test);
    counted->stays = stays_if_true ? predicate : predicate_negated(predicate);
    counted->bound = operand(fn, test, !side);
    counted->block = block;
    counted->exit = successors_of(fn, block).at[stays_if_true];
    return !loop_contains(loop->forest, loop->loop, counted->exit);
}

bool match_exit_test(const SimpleLoop *loop, Block block, CountedExit *counted)
{
    return match_counter_test(loop, block, counted) && !varies_in(loop, counted->bound) &&
           is_const(loop->fn, counted->counter.step) &&
           leads_towards_bound(counted->stays, signed_const(loop->fn, counted->counter.step));
}

static bool leaves_only_from_latch(const SimpleLoop *loop)
{
    BlockArray blocks = loop->loop->blocks;
    for (uint32_t i = 0; i < blocks.count; i++) {
        BlockArray successors = successors_of(loop->fn, blocks.at[i]);
        for (uint32_t j = 0; blocks.at[i] != loop->latch && j < successors.count; j++) {
            if (!loop_contains(loop->forest, loop->loop, successors.at[j]))
                return false;
        }
    }
    return true;
}

/* Whether the counter is sure to fail the test before it wraps. */
static bool must_reach_bound(const Function *fn, const CountedExit *counted)
{
    Predicate stays = counted->stays;
    int64_t step = signed_const(fn, counted->counter.step);
    uint8_t flags = flags_of(fn, counted->counter.next);
    bool leaves_at_bound = stays != ICMP_SLE && stays != ICMP_ULE && stays != ICMP_SGE && stays != ICMP_UGE;
    if (leaves_at_bound && (step == 1 || step == -1))
        return true;
    if (stays == ICMP_NE)
        return flags;
    if (op_of(fn, counted->counter.next) == OP_PTR_ADD)
        return flags & FLAG_INBOUNDS;
    return predicate_is_signed(stays) ? flags & FLAG_NSW : step > 0 && flags & FLAG_NUW;
}

bool match_counted_exit(const SimpleLoop *loop, CountedExit *counted)
{
    return match_exit_test(loop, loop->latch, counted) && counted->is_after_step &&
           must_reach_bound(loop->fn, counted) && leaves_only_from_latch(loop);
}

/* ---- Forms over a nest ---- */

static bool is_invariant(const void *nest, Value value)
{
    return !varies_in(nest, value);
}

/* What is computed outside stays whole, so that code built from the form reuses it. But `n + 1` must cancel `n`. */
static bool is_whole_invariant(const void *context, AffineFactor part)
{
    const SimpleLoop *nest = context;
    const Function *fn = nest->fn;
    Opcode op = op_of(fn, part.value);
    bool adds_constant = (op == OP_ADD || op == OP_PTR_ADD) && is_const(fn, right_of(fn, part.value));
    return !varies_in(nest, part.value) && !adds_constant && !is_extension(fn, part.value);
}

static bool is_counter_of_nest(const SimpleLoop *nest, AffineFactor factor)
{
    Function *fn = nest->fn;
    if (op_of(fn, factor.value) != OP_PHI)
        return false;
    const Loop *innermost = loop_of(nest->forest, block_of(fn, factor.value));
    SimpleLoop loop = *nest;
    if (innermost != nest->loop && !match_simple_loop(fn, nest->forest, innermost, &loop))
        return false;
    Counter counter;
    return match_counter(&loop, factor.value, &counter) && !varies_in(nest, counter.step) &&
           commutes_with_extension(fn, counter.next, factor.extension);
}

bool read_in_nest(const SimpleLoop *nest, Value value, Affine *form)
{
    if (is_vector(type_of(nest->fn, value)))
        return false;
    AffineRules rules = {.context = nest, .keeps_whole = is_whole_invariant, .is_stride = is_invariant};
    read_affine(nest->fn, value, &rules, form);
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        for (uint32_t i = 0; i < term->factor_count; i++) {
            if (varies_in(nest, term->factors[i].value) && !is_counter_of_nest(nest, term->factors[i]))
                return false;
        }
    }
    return true;
}

/* Whether one of the term's factors is a counter of the loop, and which. */
static bool find_counter(const SimpleLoop *loop, const AffineTerm *term, uint32_t *position, Counter *counter)
{
    for (*position = 0; *position < term->factor_count; ++*position) {
        if (match_counter(loop, term->factors[*position].value, counter))
            return true;
    }
    return false;
}

void find_stride(const SimpleLoop *loop, const Affine *form, Affine *stride)
{
    assert(form != stride);
    *stride = (Affine){.type = as_integer(form->type)};
    for (uint32_t i = 0, position; i < form->count; i++) {
        Counter counter;
        if (find_counter(loop, &form->terms[i], &position, &counter)) {
            stride->terms[stride->count] = form->terms[i];
            substitute_factor(loop->fn, &stride->terms[stride->count++], position, counter.step);
        }
    }
    tidy_affine(stride);
}

void find_start(const SimpleLoop *loop, const Affine *form, Affine *start)
{
    *start = *form;
    for (uint32_t i = 0, position; i < start->count; i++) {
        Counter counter;
        if (find_counter(loop, &start->terms[i], &position, &counter))
            substitute_factor(loop->fn, &start->terms[i], position, counter.start);
    }
    tidy_affine(start);
}

bool match_constant_step(const SimpleLoop *loop, Value value, int64_t *step)
{
    Affine form, stride;
    if (!read_in_nest(loop, value, &form))
        return false;
    find_stride(loop, &form, &stride);
    if (stride.count)
        return false;
    *step = stride.constant;
    return true;
}
