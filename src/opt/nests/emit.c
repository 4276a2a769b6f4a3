/* The loops of a plan, around the code that copy.c makes.
 *
 * The code is scalar. Loops that are to get lanes are marked as `simd` would mark them, and widening does the rest.
 * A tile, for rows i, lanes j and an inner loop k, comes out so:
 *
 *     for each strip of j
 *         copy the strip's b[k][j] into a panel
 *         for i, several rows at a time where they have the same j, and else one
 *             for j in the strip, in lanes
 *                 for k
 *                     the body for each row, with c[i][j] in a register and b[k][j] from the panel */
#include "opt/nests/emitter.h"

#include <assert.h>

/* A sweep reads this many rows at a time, which the processor can still prefetch; or all, if they fit in its cache. */
enum { SWEPT_ROWS = 8, CACHED_ELEMENTS = 1 << 16 };

/* ---- Unroll and jam ---- */

/* The rows share the iterations that the first has of the inner loop. Then each in turn does the rest of its work. */
static void emit_triangle(Emitter *e, const Node *jam)
{
    const Node *inner = inner_loop_of(jam);
    uint32_t after = 0;
    do
        emit_node(e, jam->children.at[after]);
    while (jam->children.at[after++] != inner);
    Value shared_end = build_binary(e->b, OP_SMAX, build_lowest(e, inner->level), build_end(e, inner->level));
    e->rows = NULL;
    for (uint32_t row = 0; row < jam->row_count; row++) {
        e->first_row = row;
        e->end_row = row + 1;
        Course rest = written_course(e, inner->level);
        rest.start = narrow_counter(e, inner->level, shared_end);
        if (row)
            resume_loop(e, inner, rest);
        for (uint32_t i = after; i < jam->children.count; i++)
            emit_node(e, jam->children.at[i]);
        forget_body(e, jam);
    }
}

static void emit_jam(Emitter *e, const Node *node)
{
    Builder *b = e->b;
    const Level *level = node->level;
    Course rest = written_course(e, level);
    Value trips = build_binary(b, OP_SUB, build_end(e, level), build_lowest(e, level));
    assert(is_power_of_two(node->row_count));
    Value jammed = build_binary_const(b, OP_AND, build_binary_const(b, OP_SMAX, trips, 0), -(int64_t)node->row_count);
    Value distance = narrow_counter(e, level, build_binary_const(b, OP_MUL, jammed, level->step));
    Course course = {rest.start, build_binary(b, OP_ADD, rest.start, distance), level->step > 0 ? ICMP_SLT : ICMP_SGT,
                     level->step * node->row_count};
    if (!level->is_signed)
        course.stays = ICMP_ULT;
    OpenLoop loop = open_loop(e, level, course, false);
    start_rows(e, level, loop.counter, node->row_count, level->step);
    if (has_bound_in(inner_loop_of(node)->level, level))
        emit_triangle(e, node);
    else
        emit_body(e, node);
    end_rows(e);
    close_loop(e, &loop);
    rest.start = course.bound;
    emit_loop(e, node, rest);
}

/* ---- Lanes ---- */

static OpenLoop open_lanes(Emitter *e, const Level *level, Value low, Value end)
{
    Course course = ascending_course(e, level, low, build_binary(e->b, OP_SMAX, low, end));
    OpenLoop loop = open_loop(e, level, course, true);
    set_counter(e, level, loop.counter);
    return loop;
}

static void emit_lanes(Emitter *e, const Node *node, Value low, Value end)
{
    OpenLoop loop = open_lanes(e, node->level, low, end);
    emit_body(e, node);
    close_loop(e, &loop);
}

static void emit_sweep(Emitter *e, const Node *node)
{
    Builder *b = e->b;
    const Node *inner = inner_loop_of(node);
    const Level *level = inner->level;
    Value low = build_lowest(e, node->level), end = build_end(e, node->level);
    Value lowest = build_lowest(e, level), highest = build_bound(e, level, &level->highest);
    Value rows = build_binary_const(b, OP_ADD, build_binary(b, OP_SUB, highest, lowest), 1);
    Value elements = build_binary(b, OP_MUL, rows, build_binary(b, OP_SUB, end, low));
    Value at_once = build_select(b, build_compare_const(b, ICMP_SLE, elements, CACHED_ELEMENTS), rows,
                                 const_int(e->fn, TYPE_I64, SWEPT_ROWS));

    OpenLoop done = open_loop(e, level, (Course){const_int(e->fn, TYPE_I64, 0), rows, ICMP_SLT, 0}, false);
    Value soon_done = build_binary(b, OP_SMIN, build_binary(b, OP_ADD, done.counter, at_once), rows);
    Opcode advance = level->step > 0 ? OP_ADD : OP_SUB;
    Value first = level->step > 0 ? lowest : highest;
    Course course = ascending_course(e, level, build_binary(b, advance, first, done.counter),
                                     build_binary(b, advance, first, soon_done));
    if (level->step < 0)
        course = (Course){course.start, course.bound, ICMP_SGT, -1};
    OpenLoop lanes = open_lanes(e, node->level, low, end);
    emit_loop(e, inner, course);
    close_loop(e, &lanes);
    close_loop_by(e, &done, at_once);
}

/* ---- Interchange ---- */

/* The values of a counter, from `low` up to but without `end`. */
typedef struct Strip {
    Value low, end;
} Strip;

static Strip strip_of(Emitter *e, const Level *level)
{
    Value low = build_lowest(e, level);
    return (Strip){low, build_end(e, level)};
}

/* Of `inner`, in one iteration of `outer`. */
static Strip strip_in_row(Emitter *e, const Level *inner, const Level *outer, Value row)
{
    set_counter(e, outer, narrow_counter(e, outer, row));
    return strip_of(e, inner);
}

/* Of `inner`, in all the rows. There must be some. */
static Strip strip_in_rows(Emitter *e, const Level *inner, const Level *outer, Strip rows)
{
    Strip top = strip_in_row(e, inner, outer, rows.low);
    Strip bottom = strip_in_row(e, inner, outer, build_binary_const(e->b, OP_ADD, rows.end, -1));
    Value low = build_binary(e->b, OP_SMIN, top.low, bottom.low);
    return (Strip){low, build_binary(e->b, OP_SMAX, top.end, bottom.end)};
}

/* In the level's own direction. The strip is not empty. */
static Course course_over(const Emitter *e, const Level *level, Strip strip)
{
    if (level->step > 0)
        return ascending_course(e, level, strip.low, strip.end);
    Value highest = narrow_counter(e, level, build_binary_const(e->b, OP_ADD, strip.end, -1));
    return (Course){highest, narrow_counter(e, level, strip.low), ICMP_SGE, -1};
}

/* Keeps the values x for which `slack + scale * x` is not negative. */
static void keep_nonnegative(const Emitter *e, Strip *outer, Value slack, int64_t scale)
{
    assert(scale >= -1 && scale <= 1);
    if (scale > 0)
        outer->low = build_binary(e->b, OP_SMAX, outer->low, build_negate(e->b, slack));
    if (scale < 0)
        outer->end = build_binary(e->b, OP_SMIN, outer->end, build_binary_const(e->b, OP_ADD, slack, 1));
}

static void emit_turned(Emitter *e, const Node *node)
{
    Builder *b = e->b;
    const Node *inside = inner_loop_of(node);
    const Level *inner = node->level, *outer = inside->level; /* as they were written */
    Strip rows = strip_of(e, outer);
    Block no_rows = open_if(e, build_compare(b, ICMP_SLT, rows.low, rows.end));
    Strip all = strip_in_rows(e, inner, outer, rows);
    Block no_columns = open_if(e, build_compare(b, ICMP_SLT, all.low, all.end));
    Strip at_zero = strip_in_row(e, inner, outer, const_int(e->fn, TYPE_I64, 0));
    OpenLoop loop = open_loop(e, inner, course_over(e, inner, all), false);
    set_counter(e, inner, loop.counter);
    Value column = wide_counter(e, inner), beyond = build_binary_const(b, OP_ADD, column, 1);
    keep_nonnegative(e, &rows, build_binary(b, OP_SUB, column, at_zero.low), -inner->lowest.counters[outer->depth]);
    keep_nonnegative(e, &rows, build_binary(b, OP_SUB, at_zero.end, beyond), inner->highest.counters[outer->depth]);
    Block none_left = open_if(e, build_compare(b, ICMP_SLT, rows.low, rows.end));
    if (inside->kind == NODE_LANES)
        emit_lanes(e, inside, rows.low, rows.end);
    else
        emit_loop(e, inside, course_over(e, outer, rows));
    close_if(e, none_left);
    close_loop(e, &loop);
    close_if(e, no_columns);
    close_if(e, no_rows);
}

/* ---- Tiles ---- */

static Value build_panel_bytes(const Nest *nest, const Node *tile, const Reference *load, Builder *b)
{
    Value rows = build_most_trips(nest, b, inner_loop_of(tile)->level);
    return build_binary_const(b, OP_MUL, rows, (int64_t)tile->lane_count * load->size);
}

Value build_panel_size(const Nest *nest, const Node *plan, Builder *b)
{
    Value size = const_int(b->fn, TYPE_I64, 0);
    for (uint32_t i = plan->first; plan->kind == NODE_TILE && i < plan->end; i++) {
        if (is_packed(nest, plan, &nest->references.at[i]))
            size = build_binary(b, OP_ADD, size, build_panel_bytes(nest, plan, &nest->references.at[i], b));
    }
    for (uint32_t i = 0; i < plan->children.count; i++)
        size = build_binary(b, OP_SMAX, size, build_panel_size(nest, plan->children.at[i], b));
    return size;
}

/* The inner loop of the copy is the one that reads memory in order. */
static void emit_panel(Emitter *e, const Reference *load, Value low, Value end)
{
    const Level *across = e->tile->level, *along = inner_loop_of(e->tile)->level;
    Value access = load->access;
    bool is_in_order = stride_in(load, across) == STRIDE_UNIT;
    OpenLoop outer = open_loop(e, along, written_course(e, along), false);
    set_counter(e, along, outer.counter);
    OpenLoop inner = open_loop(e, across, ascending_course(e, across, low, end), is_in_order);
    set_counter(e, across, inner.counter);
    Type type = type_of(e->fn, access);
    Value element =
        build_load(e->b, type, image_of(e, e->first_row, left_of(e->fn, access)), inst_of(e->fn, access)->access);
    build_store(e->b, panel_address(e, access), element, natural_access(type));
    close_loop(e, &inner);
    close_loop(e, &outer);
}

static Strip clip(const Emitter *e, Strip strip, Strip limits)
{
    return (Strip){build_binary(e->b, OP_SMAX, strip.low, limits.low),
                   build_binary(e->b, OP_SMIN, strip.end, limits.end)};
}

static void emit_rows(Emitter *e, const Node *tile, Value first, uint32_t count, Strip lanes)
{
    start_rows(e, tile->rows, narrow_counter(e, tile->rows, first), count, 1);
    emit_lanes(e, tile, lanes.low, lanes.end);
    end_rows(e);
}

static void emit_strip(Emitter *e, const Node *tile, Strip rows, Strip strip)
{
    Builder *b = e->b;
    OpenLoop loop = open_loop(e, tile->rows, (Course){rows.low, rows.end, ICMP_SLT, 0}, false);
    Value last = build_binary_const(b, OP_ADD, loop.counter, tile->row_count - 1);
    Strip lanes = clip(e, strip_in_row(e, tile->level, tile->rows, loop.counter), strip);
    Strip below = clip(e, strip_in_row(e, tile->level, tile->rows, last), strip);
    Value are_alike = build_binary(b, OP_AND, build_compare(b, ICMP_EQ, lanes.low, below.low),
                                   build_compare(b, ICMP_EQ, lanes.end, below.end));
    Value is_whole = build_binary(b, OP_AND, are_alike, build_compare(b, ICMP_SLT, last, rows.end));
    Block single = open_if(e, is_whole), after = add_block(e->fn);
    emit_rows(e, tile, loop.counter, tile->row_count, lanes);
    build_jump(b, after);
    builder_move_to_end(b, single);
    emit_rows(e, tile, loop.counter, 1, lanes);
    close_if(e, after);
    Value all_rows = const_int(e->fn, TYPE_I64, tile->row_count), one_row = const_int(e->fn, TYPE_I64, 1);
    close_loop_by(e, &loop, build_select(b, is_whole, all_rows, one_row));
}

static void emit_tile(Emitter *e, const Node *tile)
{
    Builder *b = e->b;
    const Reference *first = e->nest->references.at + tile->first, *end = e->nest->references.at + tile->end;
    Strip rows = strip_of(e, tile->rows);
    Block after = open_if(e, build_compare(b, ICMP_SLT, rows.low, rows.end));
    Strip all = strip_in_rows(e, tile->level, tile->rows, rows);
    e->tile = tile;
    e->first_depth = build_lowest(e, inner_loop_of(tile)->level);
    e->panel_of = (Map){0};

    OpenLoop strips = open_loop(e, tile->level, (Course){all.low, all.end, ICMP_SLT, tile->lane_count}, false);
    Value full_end = build_binary_const(b, OP_ADD, strips.counter, tile->lane_count), panel = e->panels;
    Strip strip = {strips.counter, build_binary(b, OP_SMIN, full_end, all.end)};
    e->first_lane = strip.low;
    for (const Reference *load = first; load < end; load++) {
        if (!is_packed(e->nest, tile, load))
            continue;
        map_slot(e->nest->arena, &e->panel_of, load->access)->number = panel;
        emit_panel(e, load, strip.low, strip.end);
        panel = build_ptr_add(b, panel, build_panel_bytes(e->nest, tile, load, b), FLAG_INBOUNDS);
    }
    emit_strip(e, tile, rows, strip);
    close_loop(e, &strips);
    e->tile = NULL;
    close_if(e, after);
}

void emit_node(Emitter *e, const Node *node)
{
    switch (node->kind) {
    case NODE_CODE:
        for_each_row (e, row)
            emit_code(e, row, node->blocks);
        break;
    case NODE_LOOP: emit_loop(e, node, written_course(e, node->level)); break;
    case NODE_JAM: emit_jam(e, node); break;
    case NODE_LANES: {
        Value low = build_lowest(e, node->level);
        emit_lanes(e, node, low, build_end(e, node->level));
        break;
    }
    case NODE_SWEEP: emit_sweep(e, node); break;
    case NODE_TILE: emit_tile(e, node); break;
    case NODE_TURNED: emit_turned(e, node); break;
    case NODE_SERIES: emit_children(e, node); break;
    }
}

void emit_plan(const Nest *nest, const Node *plan, Builder *b, Value panels)
{
    Emitter e = {.nest = nest, .fn = nest->fn, .b = b, .end_row = 1, .panels = panels};
    for (uint32_t i = 0; i < nest->references.count; i++) {
        Value access = nest->references.at[i].access;
        if (freedom_of(nest, access) == VALUE_STEADY)
            map_slot(nest->arena, &e.steady_loads, access)->number = build_steady_value(nest, b, access);
    }
    emit_node(&e, plan);
}
