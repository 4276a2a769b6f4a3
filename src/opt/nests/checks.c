/* What must hold for a plan to run, tested once before the nest: its loops are long enough to repay it, no subscript
 * strays into the next dimension, and no array that is written overlaps another. With constant sizes and distinct
 * objects, all of it folds away. */
#include "opt/nests/nest.h"

#include <assert.h>

enum { FEWEST_LANE_TRIPS = 8, FEWEST_INNER_TRIPS = 8, MOST_PANEL_ROWS = 1 << 16 };

typedef struct Checks {
    const Nest *nest;
    Builder *b;
    Block old;
    Value all_hold; /* those since the last branch */
    bool is_hopeless;
} Checks;

/* Both ends are included. */
typedef struct Extent {
    Value low, high;
} Extent;

Value build_steady_value(const Nest *nest, Builder *b, Value value)
{
    Function *fn = nest->fn;
    assert(freedom_of(nest, value) == VALUE_STEADY);
    if (is_loop_invariant(fn, &nest->analysis->forest, nest->loop, value))
        return value;
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = build_steady_value(nest, b, operand(fn, value, i));
    return build_inst(b, *inst_of(fn, value), (ValueList){operands, count});
}

static Value build_product(const Nest *nest, Builder *b, AffineTerm product)
{
    for (uint32_t i = 0; i < product.factor_count; i++)
        product.factors[i].value = build_steady_value(nest, b, product.factors[i].value);
    return build_affine(b, &(Affine){.type = TYPE_I64, .count = 1, .terms = {product}});
}

static Value build_stride(const Nest *nest, Builder *b, AffineTerm stride)
{
    return stride.factor_count ? build_product(nest, b, stride) : const_int(b->fn, TYPE_I64, stride.scale);
}

Value build_linear(const Nest *nest, Builder *b, const Linear *form, const Value *counters)
{
    Value sum = const_int(b->fn, TYPE_I64, 0);
    for (uint32_t i = 0; i < nest->parameters.count; i++) {
        if (form->parameters[i]) {
            Value parameter = build_product(nest, b, nest->parameters.at[i]);
            sum = build_binary(b, OP_ADD, sum, build_binary_const(b, OP_MUL, parameter, form->parameters[i]));
        }
    }
    for (uint32_t depth = 0; depth < MOST_LEVELS; depth++) {
        if (form->counters[depth]) {
            assert(counters && counters[depth]);
            sum = build_binary(b, OP_ADD, sum, build_binary_const(b, OP_MUL, counters[depth], form->counters[depth]));
        }
    }
    return build_binary_const(b, OP_ADD, sum, form->constant);
}

static Value build_extreme(const Nest *nest, Builder *b, const Linear *form, const Level *level, bool is_highest)
{
    Linear extreme = extreme_of(form, level, is_highest);
    return build_linear(nest, b, &extreme, NULL);
}

Value build_most_trips(const Nest *nest, Builder *b, const Level *level)
{
    Linear trips = level->highest;
    add_linear(&trips, &level->lowest, -1);
    trips.constant++;
    return build_extreme(nest, b, &trips, level, true);
}

static void check(Checks *c, Value holds)
{
    c->all_hold = build_binary(c->b, OP_AND, c->all_hold, holds);
}

void fall_back_if(Builder *b, Value condition, Block old)
{
    if (const_equals(b->fn, condition, 0))
        return;
    Block onward = add_block(b->fn);
    build_branch(b, condition, old, onward);
    builder_move_to_end(b, onward);
}

/* What is built from here on may rely on the checks so far. */
static void settle_checks(Checks *c)
{
    c->is_hopeless |= const_equals(c->b->fn, c->all_hold, 0);
    fall_back_if(c->b, build_not(c->b, c->all_hold), c->old);
    c->all_hold = const_bits(c->b->fn, TYPE_I1, 1);
}

/* ---- Loops ---- */

static void check_trips(Checks *c, const Level *level, Predicate predicate, int64_t limit)
{
    check(c, build_compare_const(c->b, predicate, build_most_trips(c->nest, c->b, level), limit));
}

static void check_lengths(Checks *c, const Node *node)
{
    if (IS_AMONG(node->kind, NODE_LANES, NODE_SWEEP, NODE_TILE))
        check_trips(c, node->level, ICMP_SGE, FEWEST_LANE_TRIPS);
    if (IS_AMONG(node->kind, NODE_JAM, NODE_TILE))
        check_trips(c, inner_loop_of(node)->level, ICMP_SGE, FEWEST_INNER_TRIPS);
    if (node->kind == NODE_TILE) {
        check_trips(c, node->rows, ICMP_SGE, node->fewest_rows);
        check_trips(c, inner_loop_of(node)->level, ICMP_SLE, MOST_PANEL_ROWS);
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        check_lengths(c, node->children.at[i]);
}

/* Forms wrap at 64 bits, and are read as signed. So wide counters must keep far from the ends of that range. */
static void check_wide_counter(Checks *c, const Level *level)
{
    const int64_t limit = (int64_t)1 << 40;
    Linear end = level->highest;
    end.constant++;
    const Linear *bounds[] = {&level->lowest, &end};
    for (uint32_t i = 0; i < COUNT_OF(bounds); i++) {
        Value low = build_extreme(c->nest, c->b, bounds[i], level, false);
        check(c, build_compare_const(c->b, ICMP_SGE, low, level->is_signed ? -limit : 0));
        check(c, build_compare_const(c->b, ICMP_SLE, build_extreme(c->nest, c->b, bounds[i], level, true), limit));
    }
}

/* ---- Arrays ---- */

static Extent build_subscript_extent(const Checks *c, const NestArray *array, uint32_t dimension)
{
    Extent extent = {0};
    for (uint32_t i = 0; i < c->nest->references.count; i++) {
        const Reference *reference = &c->nest->references.at[i];
        if (reference->array != array)
            continue;
        Linear subscript = reference->subscripts[dimension];
        Value low = build_extreme(c->nest, c->b, &subscript, reference->level, false);
        subscript.constant += dimension ? 0 : reference->size - 1;
        Value high = build_extreme(c->nest, c->b, &subscript, reference->level, true);
        extent.low = extent.low ? build_binary(c->b, OP_SMIN, extent.low, low) : low;
        extent.high = extent.high ? build_binary(c->b, OP_SMAX, extent.high, high) : high;
    }
    extent.high = build_binary(c->b, OP_SMAX, extent.low, extent.high);
    return extent;
}

/* Gives the addresses of the array's first and last bytes. */
static Extent check_dimensions(Checks *c, const NestArray *array)
{
    Builder *b = c->b;
    Extent bytes = build_subscript_extent(c, array, 0);
    for (uint32_t i = 1; i < array->dimension_count; i++) {
        Value stride = build_stride(c->nest, b, array->strides[i]);
        if (array->is_written)
            check(c, build_compare(b, ICMP_SLT, build_binary(b, OP_SUB, bytes.high, bytes.low), stride));
        else
            check(c, build_compare_const(b, ICMP_SGE, stride, 0));
        Extent subscript = build_subscript_extent(c, array, i);
        bytes.low = build_binary(b, OP_ADD, bytes.low, build_binary(b, OP_MUL, subscript.low, stride));
        bytes.high = build_binary(b, OP_ADD, bytes.high, build_binary(b, OP_MUL, subscript.high, stride));
    }
    Value base = build_reinterpret(b, TYPE_I64, build_steady_value(c->nest, b, array->base));
    return (Extent){build_binary(b, OP_ADD, base, bytes.low), build_binary(b, OP_ADD, base, bytes.high)};
}

static bool may_overlap(const Nest *nest, const NestArray *first, const NestArray *second)
{
    const Reference *all = nest->references.at, *end = all + nest->references.count;
    for (const Reference *a = all; a < end; a++) {
        for (const Reference *b = all; a->array == first && b < end; b++) {
            if (b->array == second && (a->is_store || b->is_store) && may_share_memory(nest, a->access, b->access))
                return true;
        }
    }
    return false;
}

static void check_arrays(Checks *c)
{
    const Nest *nest = c->nest;
    Extent *extents = arena_zeroed(nest->arena, Extent, nest->arrays.count);
    for (uint32_t i = 0; i < nest->arrays.count; i++) {
        extents[i] = check_dimensions(c, nest->arrays.at[i]);
        for (uint32_t j = 0; j < i; j++) {
            if (!may_overlap(nest, nest->arrays.at[i], nest->arrays.at[j]))
                continue;
            Value is_below = build_compare(c->b, ICMP_SLT, extents[i].high, extents[j].low);
            check(c,
                  build_binary(c->b, OP_OR, is_below, build_compare(c->b, ICMP_SLT, extents[j].high, extents[i].low)));
        }
    }
}

bool emit_checks(const Nest *nest, const Node *plan, Builder *b, Block old)
{
    Checks c = {.nest = nest, .b = b, .old = old, .all_hold = const_bits(b->fn, TYPE_I1, 1)};
    for (uint32_t i = 0; i < nest->levels.count; i++) {
        const Level *level = nest->levels.at[i];
        if (type_of(b->fn, level->exit.counter.phi) == TYPE_I64)
            check_wide_counter(&c, level);
        if (level->must_run) {
            check_trips(&c, level, ICMP_SGT, 0);
            settle_checks(&c);
        }
    }
    check_lengths(&c, plan);
    settle_checks(&c);
    check_arrays(&c);
    settle_checks(&c);
    if (c.is_hopeless)
        build_jump(b, old);
    return !c.is_hopeless;
}
