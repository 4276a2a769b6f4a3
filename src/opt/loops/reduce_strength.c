/* Strength reduction: addresses that step with a loop are no longer computed from scratch in each iteration.
 *
 *     a[i * n + j], i varying   =>   p = phi &a[j], p + 4 * n
 *     a[k * n + i], i varying   =>   base = &a[k * n];  base[i]      on the host, whose addresses scale an index
 *
 * Needs:  canonical loops, with invariants hoisted and indices widened.
 * Keeps:  the control-flow graph. Leaves dead code behind.
 * Cost:   linear. */
#include "ir/edit/induction.h"
#include "opt/pass.h"

#include <assert.h>

/* Each holds a register for the whole loop. */
enum { MOST_NEW_POINTERS = 6 };

typedef struct Reducer {
    Optimizer *opt;
    Function *fn;
    SimpleLoop loop;
    Builder preheader;
    uint32_t new_pointers;
    bool has_changed;
} Reducer;

/* Adds a phi that starts at `start`, and steps just before `before`. */
static Value add_pointer(Reducer *reducer, Value start, Value step, Value before)
{
    Function *fn = reducer->fn;
    Block header = reducer->loop.loop->header;
    assert(predecessors_of(fn, header).count == 2);
    Value phi = add_phi(fn, header, type_of(fn, start));
    Builder b = builder_before(fn, before);
    b.is_verbatim = true;
    Value next = build_ptr_add(&b, phi, step, 0);
    for (uint32_t i = 0; i < 2; i++)
        append_operand(fn, phi, predecessors_of(fn, header).at[i] == reducer->loop.latch ? next : start);
    return phi;
}

static bool is_address_scale(int64_t scale)
{
    return scale == 1 || scale == 2 || scale == 4 || scale == 8;
}

/* Whether the offset is a counter, perhaps extended, times something that an address mode applies. */
static bool is_scaled_counter(const Reducer *reducer, Value offset)
{
    const Function *fn = reducer->fn;
    uint64_t shift;
    if (match_with_const(fn, offset, OP_SHL, &offset, &shift) && shift > 3)
        return false;
    if (is_extension(fn, offset))
        offset = left_of(fn, offset);
    return op_of(fn, offset) == OP_PHI;
}

/* Rewrites the address as an invariant base plus a scaled counter, if the loop has one that fits. */
static Value index_by_counter(Reducer *reducer, Value address, const Affine *start, const Affine *stride)
{
    Function *fn = reducer->fn;
    int64_t step = stride->constant;
    if (is_for_gpu(fn) || stride->count)
        return NO_VALUE;
    for_each_phi (fn, reducer->loop.loop->header, phi) {
        Counter counter;
        if (type_of(fn, phi) != TYPE_I64 || !match_counter(&reducer->loop, phi, &counter) ||
            !is_const(fn, counter.step))
            continue;
        int64_t unit = signed_const(fn, counter.step);
        if (!fits_signed(step, 32) || !unit || step % unit || !is_address_scale(step / unit))
            continue;
        Builder *up = &reducer->preheader, b = builder_before(fn, address);
        Value skipped = build_binary_const(up, OP_MUL, counter.start, -(step / unit));
        Value base = build_ptr_add(up, build_affine(up, start), skipped, 0);
        return build_ptr_add(&b, base, build_binary_const(&b, OP_MUL, phi, step / unit), 0);
    }
    return NO_VALUE;
}

/* Before the latch's test, so that the test and its branch stay together. */
static Value end_of_iteration(const Reducer *reducer)
{
    const Function *fn = reducer->fn;
    Value last = terminator_of(fn, reducer->loop.latch), before = previous_value(fn, last);
    return op_of(fn, last) == OP_BRANCH && before == left_of(fn, last) && op_of(fn, before) != OP_PHI ? before : last;
}

static void reduce_address(Reducer *reducer, Value address)
{
    Function *fn = reducer->fn;
    Value base = left_of(fn, address), offset = right_of(fn, address);
    bool fits_address_mode = !is_for_gpu(fn) && is_scaled_counter(reducer, offset) && !varies_in(&reducer->loop, base);
    bool has_room = reducer->new_pointers < (is_for_gpu(fn) ? 2 * MOST_NEW_POINTERS : MOST_NEW_POINTERS);
    Affine form, start, stride;
    if (!varies_in(&reducer->loop, offset) || fits_address_mode || !has_room ||
        !read_in_nest(&reducer->loop, address, &form))
        return;
    find_start(&reducer->loop, &form, &start);
    find_stride(&reducer->loop, &form, &stride);
    Value reduced = index_by_counter(reducer, address, &start, &stride);
    if (!reduced) {
        if (!dominates(&reducer->opt->analysis.dominators, block_of(fn, address), reducer->loop.latch))
            return;
        Value first = build_affine(&reducer->preheader, &start), step = build_affine(&reducer->preheader, &stride);
        reduced = add_pointer(reducer, first, step, end_of_iteration(reducer));
    }
    reducer->new_pointers++;
    reducer->has_changed = true;
    replace_value(fn, address, reduced);
}

static void reduce_addresses(Reducer *reducer)
{
    const Function *fn = reducer->fn;
    const Loop *loop = reducer->loop.loop;
    Value first_new = fn->value_count;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        for_each_value (fn, loop->blocks.at[i], value) {
            if (op_of(fn, value) == OP_PTR_ADD && value < first_new && !is_vector(type_of(fn, value)))
                reduce_address(reducer, value);
        }
    }
}

Change reduce_strength(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Reducer reducer = {.opt = opt, .fn = fn};
    for (uint32_t i = forest->loops.count; i--;) {
        if (forest->loops.at[i]->first_child || !match_simple_loop(fn, forest, forest->loops.at[i], &reducer.loop))
            continue;
        reducer.preheader = builder_before(fn, terminator_of(fn, reducer.loop.preheader));
        reducer.new_pointers = 0;
        reduce_addresses(&reducer);
    }
    return reducer.has_changed ? CHANGED_VALUES : UNCHANGED;
}
