/* Strength reduction: addresses that step with a loop are no longer computed from scratch in each iteration.
 *
 *     a[i * n + j], i varying   =>   p = phi &a[j], p + 4 * n
 *     a[k * n + i], i varying   =>   base = &a[k * n];  base[i]      on the host, whose addresses scale an index
 *
 * On the host, a 32-bit counter that is sign-extended also becomes a 64-bit one.
 *
 * Needs:  canonical loops, with invariants hoisted.
 * Keeps:  the control-flow graph. Leaves dead code behind.
 * Cost:   linear. */
#include "ir/induction.h"
#include "opt/pass.h"

/* Each holds a register for the whole loop. */
enum { MOST_NEW_POINTERS = 6 };

typedef struct Widened {
    Counter narrow;
    Value phi, next;
} Widened;

typedef struct Reducer {
    Optimizer *opt;
    Function *fn;
    SimpleLoop loop;
    Builder preheader;
    Array(Widened) widened;
    uint32_t new_pointers;
    bool has_changed;
} Reducer;

/* Adds a phi that starts at `start`, and steps just before `before`. */
static Value add_counter(Reducer *reducer, Value start, Value step, Value before, uint8_t flags, Value *next)
{
    Function *fn = reducer->fn;
    Block header = reducer->loop.loop->header;
    Value phi = add_phi(fn, header, type_of(fn, start));
    Builder b = builder_before(fn, before);
    b.is_verbatim = true;
    *next = build_binary_flagged(&b, is_pointer(type_of(fn, start)) ? OP_PTR_ADD : OP_ADD, flags, phi, step);
    for (uint32_t i = 0; i < 2; i++)
        append_operand(fn, phi, predecessors_of(fn, header).at[i] == reducer->loop.latch ? *next : start);
    reducer->has_changed = true;
    return phi;
}

/* The 64-bit form of a counter or of its next value, or NO_VALUE. */
static Value wide_form(Reducer *reducer, Value value, bool may_add)
{
    enum { MOST_WIDENED = 8 };
    Function *fn = reducer->fn;
    for (uint32_t i = 0; i < reducer->widened.count; i++) {
        const Widened *widened = &reducer->widened.at[i];
        if (value == widened->narrow.phi || value == widened->narrow.next)
            return value == widened->narrow.phi ? widened->phi : widened->next;
    }
    Widened widened;
    Value phi = op_of(fn, value) == OP_ADD ? left_of(fn, value) : value;
    if (!may_add || reducer->widened.count == MOST_WIDENED || type_of(fn, value) != TYPE_I32 ||
        !match_counter(&reducer->loop, phi, &widened.narrow) || (value != phi && value != widened.narrow.next) ||
        !(flags_of(fn, widened.narrow.next) & FLAG_NSW))
        return NO_VALUE;
    Value start = build_convert(&reducer->preheader, OP_SEXT, TYPE_I64, widened.narrow.start);
    Value step = build_convert(&reducer->preheader, OP_SEXT, TYPE_I64, widened.narrow.step);
    widened.phi = add_counter(reducer, start, step, widened.narrow.next, FLAG_NSW, &widened.next);
    array_push(&reducer->opt->scratch, &reducer->widened, widened);
    return value == phi ? widened.phi : widened.next;
}

static void widen_comparison(Reducer *reducer, Value compare)
{
    Function *fn = reducer->fn;
    for (uint32_t side = 0; side < 2; side++) {
        Value other = operand(fn, compare, !side), wide = wide_form(reducer, operand(fn, compare, side), false);
        Value wide_other = wide && !varies_in(&reducer->loop, other)
                               ? build_convert(&reducer->preheader, OP_SEXT, TYPE_I64, other)
                               : wide_form(reducer, other, false);
        if (wide && wide_other) {
            set_operand(fn, compare, side, wide);
            set_operand(fn, compare, !side, wide_other);
            return;
        }
    }
}

static void retire_narrow_counters(Reducer *reducer)
{
    Function *fn = reducer->fn;
    for (uint32_t i = 0; i < reducer->widened.count; i++) {
        const Widened *widened = &reducer->widened.at[i];
        Builder b = builder_before(fn, widened->narrow.next);
        replace_value(fn, widened->narrow.next, build_convert(&b, OP_TRUNC, TYPE_I32, widened->next));
        b = builder_before(fn, first_non_phi(fn, reducer->loop.loop->header));
        replace_value(fn, widened->narrow.phi, build_convert(&b, OP_TRUNC, TYPE_I32, widened->phi));
    }
    reducer->widened.count = 0;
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
static Value index_by_counter(Reducer *reducer, Value address)
{
    Function *fn = reducer->fn;
    int64_t step;
    if (is_for_gpu(fn) || !match_constant_step(&reducer->loop, address, &step))
        return NO_VALUE;
    for_each_phi (fn, reducer->loop.loop->header, phi) {
        Counter counter;
        if (!is_integer(type_of(fn, phi)) || !match_counter(&reducer->loop, phi, &counter) ||
            !is_const(fn, counter.step))
            continue;
        int64_t unit = signed_const(fn, counter.step);
        if (!fits_signed(step, 32) || !unit || step % unit || !is_address_scale(step / unit))
            continue;
        Value index = type_of(fn, phi) == TYPE_I64 ? phi : wide_form(reducer, phi, true);
        if (!index)
            continue;
        Builder *up = &reducer->preheader, b = builder_before(fn, address);
        Value skipped = build_binary_const(up, OP_MUL, build_resize(up, TYPE_I64, counter.start, true), -(step / unit));
        Value base = build_ptr_add(up, affine_start(&reducer->loop, up, address), skipped, 0);
        return build_ptr_add(&b, base, build_binary_const(&b, OP_MUL, index, step / unit), 0);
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
    if (!varies_in(&reducer->loop, offset) || !is_affine(&reducer->loop, address) ||
        (!is_for_gpu(fn) && is_scaled_counter(reducer, offset) && !varies_in(&reducer->loop, base)))
        return;
    if (reducer->new_pointers >= (is_for_gpu(fn) ? 2 * MOST_NEW_POINTERS : MOST_NEW_POINTERS))
        return;
    Value reduced = index_by_counter(reducer, address), next;
    if (!reduced) {
        if (!dominates(&reducer->opt->analysis.dominators, block_of(fn, address), reducer->loop.latch))
            return;
        Value start = affine_start(&reducer->loop, &reducer->preheader, address);
        Value step = affine_step(&reducer->loop, &reducer->preheader, address);
        reduced = add_counter(reducer, start, step, end_of_iteration(reducer), 0, &next);
    }
    reducer->new_pointers++;
    reducer->has_changed = true;
    replace_value(fn, address, reduced);
}

static void visit_own_values(Reducer *reducer, Opcode op, void (*visit)(Reducer *reducer, Value value))
{
    const Function *fn = reducer->fn;
    const Loop *loop = reducer->loop.loop;
    Value first_new = fn->value_count;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        if (loop_of(reducer->loop.forest, loop->blocks.at[i]) != loop)
            continue;
        for_each_value (fn, loop->blocks.at[i], value) {
            if (op_of(fn, value) == op && value < first_new && !is_vector(type_of(fn, value)))
                visit(reducer, value);
        }
    }
}

static void widen_extension(Reducer *reducer, Value extension)
{
    Function *fn = reducer->fn;
    Value wide = type_of(fn, extension) == TYPE_I64 ? wide_form(reducer, left_of(fn, extension), true) : NO_VALUE;
    if (wide)
        replace_value(fn, extension, wide);
}

Change reduce_strength(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Reducer reducer = {.opt = opt, .fn = fn};
    for (uint32_t i = forest->loops.count; i--;) {
        if (!match_simple_loop(fn, forest, forest->loops.at[i], &reducer.loop))
            continue;
        reducer.preheader = builder_before(fn, terminator_of(fn, reducer.loop.preheader));
        reducer.new_pointers = 0;
        if (!reducer.loop.loop->first_child)
            visit_own_values(&reducer, OP_PTR_ADD, reduce_address);
        if (!is_for_gpu(fn))
            visit_own_values(&reducer, OP_SEXT, widen_extension);
        if (reducer.widened.count) {
            visit_own_values(&reducer, OP_ICMP, widen_comparison);
            retire_narrow_counters(&reducer);
        }
    }
    return reducer.has_changed ? CHANGED_VALUES : UNCHANGED;
}
