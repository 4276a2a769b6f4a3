/* Replaces counted loops that only fill or copy memory with that operation, and removes those that do nothing
 * or only count the bits of a number. A fill or copy also leaves a loop that scatters, since that will stay scalar.
 *
 * Needs:  canonical, rotated loops.
 * Method: for a loop of one block, the store moves out first; then, if only counters are used afterwards, their final
 *         values are computed directly and the back edge goes.
 * Cost:   linear. */
#include "ir/analysis/alias.h"
#include "ir/edit/induction.h"
#include "opt/pass.h"

#include <assert.h>
#include <string.h>

typedef struct Candidate {
    SimpleLoop loop;
    CountedExit counted;
    Value load, store;
} Candidate;

static bool match_candidate(Optimizer *opt, const Loop *loop, Candidate *candidate)
{
    *candidate = (Candidate){0};
    return loop->blocks.count == 1 && match_simple_loop(opt->fn, &opt->analysis.forest, loop, &candidate->loop) &&
           match_counted_exit(&candidate->loop, &candidate->counted);
}

/* Whether it has at most one load and one store, and no other effect. */
static bool find_only_accesses(Candidate *candidate)
{
    const Function *fn = candidate->loop.fn;
    Block body = candidate->loop.latch;
    for (Value value = first_value(fn, body); value != terminator_of(fn, body); value = next_value(fn, value)) {
        if (is_plain_access(fn, value)) {
            Value *only = op_of(fn, value) == OP_LOAD ? &candidate->load : &candidate->store;
            if (*only)
                return false;
            *only = value;
        } else if (has_effects(fn, value) || may_read_memory(fn, value)) {
            return false;
        }
    }
    return true;
}

static bool walks_forward(const Candidate *candidate, Value access)
{
    const Function *fn = candidate->loop.fn;
    int64_t step;
    return match_constant_step(&candidate->loop, left_of(fn, access), &step) &&
           step == type_size(accessed_type(fn, access));
}

/* The byte that every byte of an invariant value equals, or NO_VALUE. */
static Value repeated_byte(const Candidate *candidate, Value value)
{
    Function *fn = candidate->loop.fn;
    if (type_of(fn, value) == TYPE_I8)
        return varies_in(&candidate->loop, value) ? NO_VALUE : value;
    uint64_t bits, mask = low_bits_mask(element_bits(type_of(fn, value)));
    return match_const(fn, value, &bits) && bits == (bits & 255) * (mask / 255) ? const_bits(fn, TYPE_I8, bits)
                                                                                : NO_VALUE;
}

static Location whole_object_of(const Aliasing *aliasing, Value access)
{
    return location_at(aliasing, left_of(aliasing->fn, access), UNKNOWN_SIZE, (Access){0});
}

static bool copies_between_objects(const Candidate *candidate, const Aliasing *aliasing)
{
    const Function *fn = candidate->loop.fn;
    Location to = whole_object_of(aliasing, candidate->store), from = whole_object_of(aliasing, candidate->load);
    return right_of(fn, candidate->store) == candidate->load && walks_forward(candidate, candidate->load) &&
           !may_alias(aliasing, &to, &from);
}

/* The back end may call these functions, which must not then call themselves. */
static bool is_block_routine(const Global *function)
{
    const char *name = function->name->text;
    return strcmp(name, "memcpy") == 0 || strcmp(name, "memmove") == 0 || strcmp(name, "memset") == 0;
}

static bool replace_store(Optimizer *opt, Candidate *candidate, Aliasing *aliasing)
{
    Function *fn = opt->fn;
    Value store = candidate->store, load = candidate->load;
    bool keeps_loops = function_has(fn, ATTR_KEEPS_LOOPS) || is_block_routine(fn->global);
    if (is_for_gpu(fn) || keeps_loops || !walks_forward(candidate, store))
        return false;
    if (load && !aliasing->fn)
        *aliasing = analyze_aliasing(fn, &opt->scratch);
    if (load ? !copies_between_objects(candidate, aliasing) : !repeated_byte(candidate, right_of(fn, store)))
        return false;

    Builder b = builder_before(fn, terminator_of(fn, candidate->loop.preheader));
    b.loc = loc_of(fn, store);
    Value repeats = build_resize(&b, TYPE_I64, build_repeat_count(&candidate->counted, &b), false);
    Value size =
        build_binary_const(&b, OP_MUL, build_binary_const(&b, OP_ADD, repeats, 1), type_size(accessed_type(fn, store)));
    Value to = build_affine_start(&candidate->loop, &b, left_of(fn, store));
    Value from = load ? build_affine_start(&candidate->loop, &b, left_of(fn, load))
                      : repeated_byte(candidate, right_of(fn, store));
    uint32_t align =
        min_u32(access_align(inst_of(fn, store)->access), access_align(inst_of(fn, load ? load : store)->access));
    build_memory(&b, load ? OP_MEMCPY : OP_MEMSET, TYPE_VOID, aligned_access(align), VALUES(to, from, size));
    remove_value(fn, store);
    return true;
}

/* Whether it stores at an address with no stride, and does nothing else that has an order but a few plain accesses. */
static bool is_plain_scatter(const Candidate *candidate)
{
    enum { MOST_ACCESSES = 8 };
    const Function *fn = candidate->loop.fn;
    Block body = candidate->loop.latch;
    uint32_t accesses = 0;
    bool scatters = false;
    for (Value value = first_value(fn, body); value != terminator_of(fn, body); value = next_value(fn, value)) {
        Opcode op = op_of(fn, value);
        if (!is_plain_access(fn, value)) {
            if (op != OP_LANE_LOOP && (has_effects(fn, value) || may_read_memory(fn, value)))
                return false;
            continue;
        }
        if (++accesses > MOST_ACCESSES)
            return false;
        Affine address;
        scatters |= op == OP_STORE && !read_in_nest(&candidate->loop, left_of(fn, value), &address);
    }
    return scatters;
}

/* Whether no other access of the loop meets what the store writes, and no store meets what it copies. */
static bool is_store_apart(const Candidate *candidate, const Aliasing *aliasing)
{
    const Function *fn = candidate->loop.fn;
    Location to = whole_object_of(aliasing, candidate->store);
    Location from = candidate->load ? whole_object_of(aliasing, candidate->load) : to;
    for_each_value (fn, candidate->loop.latch, value) {
        if (value == candidate->store || !is_load_or_store(fn, value))
            continue;
        Location other = whole_object_of(aliasing, value);
        if (may_alias(aliasing, &other, &to) || (op_of(fn, value) == OP_STORE && may_alias(aliasing, &other, &from)))
            return false;
    }
    return true;
}

static bool split_off_store(Optimizer *opt, Candidate *candidate, Aliasing *aliasing)
{
    Function *fn = opt->fn;
    if (!is_plain_scatter(candidate))
        return false;
    if (!aliasing->fn)
        *aliasing = analyze_aliasing(fn, &opt->scratch);
    for_each_value (fn, candidate->loop.latch, store) {
        if (op_of(fn, store) != OP_STORE)
            continue;
        Value stored = right_of(fn, store);
        candidate->store = store;
        candidate->load = op_of(fn, stored) == OP_LOAD && varies_in(&candidate->loop, stored) ? stored : NO_VALUE;
        if (is_store_apart(candidate, aliasing) && replace_store(opt, candidate, aliasing))
            return true;
    }
    return false;
}

/* With each phi a counter, running only the last iteration gives the same values. */
static bool skip_to_last_iteration(const Candidate *candidate, Arena *arena)
{
    assert(candidate->loop.latch == candidate->loop.loop->header);
    Function *fn = candidate->loop.fn;
    Block body = candidate->loop.latch;
    Array(Counter) counters = {0};
    for_each_phi (fn, body, phi) {
        Counter counter;
        if (!match_counter(&candidate->loop, phi, &counter))
            return false;
        array_push(arena, &counters, counter);
    }
    Builder b = builder_before(fn, terminator_of(fn, candidate->loop.preheader));
    Value repeats = build_repeat_count(&candidate->counted, &b);
    keep_only_edge(fn, body, candidate->counted.exit);
    for (uint32_t i = 0; i < counters.count; i++) {
        Counter counter = counters.at[i];
        replace_value(fn, counter.phi, build_induction(&b, counter.start, counter.step, repeats));
    }
    return true;
}

/* `do n++; while (x >>= 1);` runs once for each bit of x. It may be assumed to end, so x is not negative. */
static bool count_bits_at_once(Optimizer *opt, const Loop *natural)
{
    Function *fn = opt->fn;
    Block body = natural->header;
    Value test = match_unary(fn, terminator_of(fn, body), OP_BRANCH);
    SimpleLoop loop;
    if (natural->blocks.count != 1 || op_of(fn, test) != OP_ICMP ||
        !match_simple_loop(fn, &opt->analysis.forest, natural, &loop))
        return false;
    bool stays_if_true = successors_of(fn, body).at[0] == body;
    Value next = left_of(fn, test);
    if (predicate_of(fn, test) != (stays_if_true ? ICMP_NE : ICMP_EQ) || !const_equals(fn, right_of(fn, test), 0) ||
        !IS_AMONG(op_of(fn, next), OP_LSHR, OP_ASHR) || !const_equals(fn, right_of(fn, next), 1))
        return false;
    Value shifted = left_of(fn, next);
    Type type = type_of(fn, next);
    if (op_of(fn, shifted) != OP_PHI || block_of(fn, shifted) != body || phi_input(fn, shifted, body) != next ||
        (type != TYPE_I32 && type != TYPE_I64))
        return false;
    Array(Counter) counters = {0};
    for (Value value = first_value(fn, body); value != terminator_of(fn, body); value = next_value(fn, value)) {
        Counter counter;
        if (match_counter(&loop, value, &counter))
            array_push(&opt->scratch, &counters, counter);
        else if (value != shifted && (op_of(fn, value) == OP_PHI || !is_speculatable(fn, value)))
            return false;
    }
    Builder b = builder_before(fn, terminator_of(fn, loop.preheader));
    Value start = phi_input(fn, shifted, loop.preheader);
    Inst count_zeros = {.op = OP_CLZ, .flags = FLAG_NONZERO, .type = type};
    Value zeros = build_inst(&b, count_zeros, VALUES(build_binary_const(&b, OP_OR, start, 1)));
    Value repeats = build_binary_const(&b, OP_XOR, zeros, element_bits(type) - 1);
    keep_only_edge(fn, body, successors_of(fn, body).at[stays_if_true]);
    replace_value(fn, shifted, build_binary(&b, OP_LSHR, start, repeats));
    for (const Counter *counter = counters.at; counter < counters.at + counters.count; counter++)
        replace_value(fn, counter->phi, build_induction(&b, counter->start, counter->step, repeats));
    return true;
}

Change replace_loops(Optimizer *opt)
{
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Aliasing aliasing = {0};
    Change change = UNCHANGED;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        if (count_bits_at_once(opt, forest->loops.at[i])) {
            change = CHANGED_FLOW;
            continue;
        }
        Candidate candidate;
        if (!match_candidate(opt, forest->loops.at[i], &candidate))
            continue;
        if (!find_only_accesses(&candidate)) {
            if (split_off_store(opt, &candidate, &aliasing))
                change = CHANGED_FLOW;
            continue;
        }
        if (candidate.store && !replace_store(opt, &candidate, &aliasing))
            continue;
        if (skip_to_last_iteration(&candidate, &opt->scratch) || candidate.store)
            change = CHANGED_FLOW;
    }
    return change;
}
