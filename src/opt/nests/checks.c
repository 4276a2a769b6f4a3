/* What must hold for a plan to run, tested once before the nest: its loops are long enough to repay it, no subscript
 * strays into the next dimension, and no array that is written overlaps another. With constant sizes and distinct
 * objects, all of it folds away. */
#include "opt/nests/nest.h"

#include <assert.h>

enum { FEWEST_LANE_TRIPS = 8, FEWEST_INNER_TRIPS = 8, MOST_PANEL_ROWS = 1 << 16 };
enum { POINTER_SIZE = 8, WORK_FOR_A_PAIR = 16 /* iterations that repay comparing two rows */ };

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

/* A loop that counts down may be turned round, and then stops just past where it began. */
static void check_room_above(Checks *c, const Level *level)
{
    int64_t largest = (int64_t)low_bits_mask(element_bits(type_of(c->b->fn, level->exit.counter.phi)) - 1);
    check(c, build_compare_const(c->b, ICMP_SLT, build_extreme(c->nest, c->b, &level->highest, level, true), largest));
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

/* What the nest may touch of an array. */
typedef struct Footprint {
    Extent bytes; /* addresses; or, with row pointers, offsets from each of those */
    Value table;  /* the row pointers, or none */
    Extent rows;  /* offsets in the table */
} Footprint;

static Footprint check_dimensions(Checks *c, const NestArray *array)
{
    Builder *b = c->b;
    Extent bytes = build_subscript_extent(c, array, 0);
    if (array->has_row_pointers)
        return (Footprint){bytes, build_steady_value(c->nest, b, array->base), build_subscript_extent(c, array, 1)};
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
    return (Footprint){.bytes = {build_binary(b, OP_ADD, base, bytes.low), build_binary(b, OP_ADD, base, bytes.high)}};
}

static bool may_overlap(const Nest *nest, const NestArray *first, const NestArray *second)
{
    const Reference *all = nest->references.at, *end = all + nest->references.count;
    for (const Reference *a = all; a < end; a++) {
        for (const Reference *b = all; a->array == first && b < end; b++) {
            if (b->array == second && (a->is_store || b->is_store) &&
                may_share_object(nest->aliasing, a->access, b->access))
                return true;
        }
    }
    return false;
}

static Value build_overlap(Builder *b, Extent x, Extent y)
{
    Value starts_in_time = build_compare(b, ICMP_SLE, x.low, y.high);
    return build_binary(b, OP_AND, starts_in_time, build_compare(b, ICMP_SLE, y.low, x.high));
}

/* ---- Row pointers. Each row is compared with each other, since an allocator may have put them in any order. ---- */

/* A loop over the rows of a footprint, which counts overlaps. Without a table there is one row, and no loop. */
typedef struct RowWalk {
    const Footprint *footprint;
    Block header;
    Value offset, overlaps;
    Extent bytes; /* of this row */
} RowWalk;

static RowWalk open_row_walk(Builder *b, const Footprint *footprint, Value overlaps)
{
    RowWalk walk = {.footprint = footprint, .overlaps = overlaps, .bytes = footprint->bytes};
    if (!footprint->table)
        return walk;
    walk.header = add_block(b->fn);
    build_jump(b, walk.header);
    builder_move_to_end(b, walk.header);
    walk.offset = add_phi(b->fn, walk.header, TYPE_I64);
    walk.overlaps = add_phi(b->fn, walk.header, TYPE_I64);
    append_operand(b->fn, walk.offset, footprint->rows.low);
    append_operand(b->fn, walk.overlaps, overlaps);
    Value row = build_load(b, TYPE_I64, build_ptr_add(b, footprint->table, walk.offset, 0), natural_access(TYPE_I64));
    walk.bytes.low = build_binary(b, OP_ADD, row, walk.bytes.low);
    walk.bytes.high = build_binary(b, OP_ADD, row, walk.bytes.high);
    return walk;
}

static void close_row_walk(Builder *b, const RowWalk *walk, Value overlaps)
{
    if (!walk->header)
        return;
    Value next = build_binary_flagged(b, OP_ADD, FLAG_NSW, walk->offset, const_int(b->fn, TYPE_I64, POINTER_SIZE));
    Block after = add_block(b->fn);
    build_branch(b, build_compare(b, ICMP_SLE, next, walk->footprint->rows.high), walk->header, after);
    append_operand(b->fn, walk->offset, next);
    append_operand(b->fn, walk->overlaps, overlaps);
    builder_move_to_end(b, after);
}

static Value build_row_count(Builder *b, const Footprint *footprint)
{
    if (!footprint->table)
        return const_int(b->fn, TYPE_I64, 1);
    Value span = build_binary(b, OP_SUB, footprint->rows.high, footprint->rows.low);
    return build_binary_const(b, OP_ADD, build_binary_const(b, OP_UDIV, span, POINTER_SIZE), 1);
}

/* About the iterations of the busiest loop. */
static Value build_work(const Checks *c)
{
    Value most = const_int(c->b->fn, TYPE_I64, 0);
    for (uint32_t i = 0; i < c->nest->levels.count; i++) {
        const Level *level = c->nest->levels.at[i];
        Value work = build_most_trips(c->nest, c->b, level);
        for (uint32_t depth = 0; depth < level->depth; depth++)
            work = build_binary(c->b, OP_MUL, work, build_most_trips(c->nest, c->b, level->around[depth]));
        most = build_binary(c->b, OP_SMAX, most, work);
    }
    return most;
}

/* If the two are one, each row overlaps itself. */
static void check_rows_apart(Checks *c, const Footprint *x, const Footprint *y)
{
    Builder *b = c->b;
    Value rows = build_row_count(b, x), none = const_int(b->fn, TYPE_I64, 0);
    Value pairs = build_binary(b, OP_MUL, rows, build_row_count(b, y));
    check(c, build_compare(b, ICMP_SLE, build_binary_const(b, OP_MUL, pairs, WORK_FOR_A_PAIR), build_work(c)));
    settle_checks(c);
    RowWalk outer = open_row_walk(b, x, none), inner = open_row_walk(b, y, outer.overlaps);
    Value meet = build_convert(b, OP_ZEXT, TYPE_I64, build_overlap(b, outer.bytes, inner.bytes));
    Value overlaps = build_binary(b, OP_ADD, inner.overlaps, meet);
    close_row_walk(b, &inner, overlaps);
    close_row_walk(b, &outer, overlaps);
    check(c, build_compare(b, ICMP_EQ, overlaps, x == y ? rows : none));
}

static void check_arrays(Checks *c)
{
    const Nest *nest = c->nest;
    Footprint *all = arena_zeroed(nest->arena, Footprint, nest->arrays.count);
    for (uint32_t i = 0; i < nest->arrays.count; i++) {
        all[i] = check_dimensions(c, nest->arrays.at[i]);
        for (uint32_t j = 0; j < i + nest->arrays.at[i]->has_row_pointers; j++) {
            if (!may_overlap(nest, nest->arrays.at[i], nest->arrays.at[j]))
                continue;
            if (all[i].table || all[j].table)
                check_rows_apart(c, &all[i], &all[j]);
            else
                check(c, build_not(c->b, build_overlap(c->b, all[i].bytes, all[j].bytes)));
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
        else if (level->step < 0)
            check_room_above(&c, level);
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
