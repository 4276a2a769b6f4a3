/* Building the code of a plan.
 *
 * The code is scalar. Loops that are to get lanes are marked as `simd` would mark them, and widening does the rest.
 * A tile, for rows i, lanes j and an inner loop k, comes out so:
 *
 *     for each strip of j
 *         copy the strip's b[k][j] into a panel
 *         for i, several rows at a time where they have the same j, and else one
 *             for j in the strip, in lanes
 *                 for k
 *                     the body for each row, with c[i][j] in a register and b[k][j] from the panel
 *
 * Every phi and cell lives in a slot, so that code can be copied in any order without repairing SSA. */
#include "opt/nests/nest.h"

#include <assert.h>

/* A sweep reads this many rows at a time, which the processor can still prefetch; or all, if they fit in its cache. */
enum { SWEPT_ROWS = 8, CACHED_ELEMENTS = 1 << 16 };

typedef struct Emitter {
    const Nest *nest;
    Function *fn;
    Builder *b;
    const Level *rows;           /* the loop that is jammed, or null */
    uint32_t first_row, end_row; /* the copies of the code that are being made */
    Map images, slots;           /* by row and value. A slot holds a phi, or the cell of an access */
    Map steady_loads;            /* their images, which are made once */
    Value panels;
    /* In a tile: by load, the start of its panel; and the first values of the counters that index the panels. */
    Map panel_of;
    const Node *tile;
    Value first_lane, first_depth;
} Emitter;

/* A counter goes from `start` while `counter stays bound`. */
typedef struct Course {
    Value start, bound;
    Predicate stays;
    int64_t step;
} Course;

typedef struct OpenLoop {
    Value counter;
    Block header, exit;
    Course course;
} OpenLoop;

#define for_each_row(e, row) for (uint32_t row = (e)->first_row; (row) < (e)->end_row; (row)++)

static void emit_node(Emitter *e, const Node *node);

/* ---- Values ---- */

static MapValue *entry(const Emitter *e, Map *map, uint32_t row, Value value)
{
    return map_slot(e->nest->arena, map, pair_key(row, value));
}

static Type stored_type(Type type)
{
    return type == TYPE_I1 ? TYPE_I8 : type;
}

static Value new_slot(const Emitter *e, Type type)
{
    return add_slot(e->fn, type_size(type), type_size(type));
}

static Value load_slot(const Emitter *e, Type type, Value slot)
{
    Type stored = stored_type(type);
    return build_convert(e->b, OP_TRUNC, type, build_load(e->b, stored, slot, natural_access(stored)));
}

static void store_slot(const Emitter *e, Value slot, Value value)
{
    Type stored = stored_type(type_of(e->fn, value));
    build_store(e->b, slot, build_convert(e->b, OP_ZEXT, stored, value), natural_access(stored));
}

static Value slot_of_phi(Emitter *e, uint32_t row, Value phi)
{
    if (!entry(e, &e->slots, row, phi)->number)
        entry(e, &e->slots, row, phi)->number = new_slot(e, type_of(e->fn, phi));
    return (Value)entry(e, &e->slots, row, phi)->number;
}

static void set_image(Emitter *e, uint32_t row, Value value, Value image)
{
    entry(e, &e->images, row, value)->number = image;
}

static Value copy_value(Emitter *e, uint32_t row, Value value);

static Value image_of(Emitter *e, uint32_t row, Value value)
{
    if (is_loop_invariant(e->fn, &e->nest->analysis->forest, e->nest->loop, value))
        return value;
    Value image = (Value)map_get(&e->images, pair_key(row, value)).number;
    assert(image || (freedom_of(e->nest, value) != VALUE_BOUND && op_of(e->fn, value) != OP_PHI));
    return image ? image : copy_value(e, row, value);
}

static Value widen_counter(const Emitter *e, const Level *level, Value value)
{
    return build_resize(e->b, TYPE_I64, value, level->is_signed);
}

static Value narrow_counter(const Emitter *e, const Level *level, Value value)
{
    return build_convert(e->b, OP_TRUNC, type_of(e->fn, level->exit.counter.phi), value);
}

static Value wide_counter(Emitter *e, const Level *level)
{
    return widen_counter(e, level, image_of(e, e->first_row, level->exit.counter.phi));
}

static void set_counter(Emitter *e, const Level *level, Value value)
{
    for_each_row (e, row)
        set_image(e, row, level->exit.counter.phi, value);
}

/* One of the level's bounds, as an i64. */
static Value build_bound(Emitter *e, const Level *level, const Linear *bound)
{
    Value counters[MOST_LEVELS] = {0};
    for (uint32_t depth = 0; depth < level->depth; depth++) {
        if (bound->counters[depth])
            counters[depth] = wide_counter(e, level->around[depth]);
    }
    return build_linear(e->nest, e->b, bound, counters);
}

static Value build_lowest(Emitter *e, const Level *level)
{
    return build_bound(e, level, &level->lowest);
}

static Value build_end(Emitter *e, const Level *level)
{
    return build_binary_const(e->b, OP_ADD, build_bound(e, level, &level->highest), 1);
}

static Value panel_address(Emitter *e, Value load)
{
    Builder *b = e->b;
    int64_t size = type_size(type_of(e->fn, load));
    Value depth = build_binary(b, OP_SUB, wide_counter(e, inner_loop_of(e->tile)->level), e->first_depth);
    Value lane = build_binary(b, OP_SUB, wide_counter(e, e->tile->level), e->first_lane);
    Value row = build_ptr_add(b, (Value)map_get(&e->panel_of, load).number,
                              build_binary_const(b, OP_MUL, depth, size * e->tile->lane_count), FLAG_INBOUNDS);
    return build_ptr_add(b, row, build_binary_const(b, OP_MUL, lane, size), FLAG_INBOUNDS);
}

static Value copy_value(Emitter *e, uint32_t row, Value value)
{
    Function *fn = e->fn;
    Inst inst = *inst_of(fn, value);
    Value steady = (Value)map_get(&e->steady_loads, value).number;
    if (steady)
        return steady;
    Value cell = (Value)map_get(&e->slots, pair_key(row, value)).number;
    if (cell && inst.op == OP_STORE) {
        store_slot(e, cell, image_of(e, row, right_of(fn, value)));
        return NO_VALUE;
    }
    if (cell)
        return load_slot(e, inst.type, cell);
    if (e->tile && map_get(&e->panel_of, value).number)
        return build_load(e->b, inst.type, panel_address(e, value), natural_access(inst.type));
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    assert(count <= INLINE_OPERANDS);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = image_of(e, row, operand(fn, value, i));
    e->b->loc = loc_of(fn, value);
    return build_inst(e->b, inst, (ValueList){operands, count});
}

/* ---- Code ---- */

/* Those other than `except`. */
static void store_phis(Emitter *e, uint32_t row, Block from, Block to, Value except)
{
    for_each_phi (e->fn, to, phi) {
        if (phi != except)
            store_slot(e, slot_of_phi(e, row, phi), image_of(e, row, phi_input(e->fn, phi, from)));
    }
}

static void load_phis(Emitter *e, uint32_t row, Block block, Value except)
{
    for_each_phi (e->fn, block, phi) {
        if (phi != except)
            set_image(e, row, phi, load_slot(e, type_of(e->fn, phi), slot_of_phi(e, row, phi)));
    }
}

static void copy_edges(Emitter *e, uint32_t row, Block block, Block first, const Block *copies)
{
    const uint32_t *position = e->nest->analysis->forest.position;
    Block targets[2];
    uint32_t count = successors_of(e->fn, block).count;
    for (uint32_t i = 0; i < count; i++) {
        Block target = successors_of(e->fn, block).at[i];
        store_phis(e, row, block, target, NO_VALUE);
        targets[i] = copies[position[target] - position[first]];
    }
    if (count == 1)
        build_jump(e->b, targets[0]);
    else
        build_branch(e->b, image_of(e, row, left_of(e->fn, terminator_of(e->fn, block))), targets[0], targets[1]);
}

static void emit_code(Emitter *e, uint32_t row, BlockArray blocks)
{
    Function *fn = e->fn;
    Block *copies = arena_zeroed(e->nest->arena, Block, blocks.count);
    for (uint32_t i = 1; i < blocks.count; i++)
        copies[i] = add_block(fn);
    for (uint32_t i = 0; i < blocks.count; i++) {
        Block block = blocks.at[i];
        if (i)
            builder_move_to_end(e->b, copies[i]);
        load_phis(e, row, block, NO_VALUE);
        for (Value value = first_non_phi(fn, block); value != terminator_of(fn, block); value = next_value(fn, value)) {
            if (op_of(fn, value) != OP_LANE_LOOP)
                set_image(e, row, value, copy_value(e, row, value));
        }
        if (i + 1 < blocks.count)
            copy_edges(e, row, block, blocks.at[0], copies);
    }
}

static void emit_children(Emitter *e, const Node *node)
{
    for (uint32_t i = 0; i < node->children.count; i++)
        emit_node(e, node->children.at[i]);
}

/* Elsewhere, the free values of a body are computed afresh. */
static void forget_body(Emitter *e, const Node *node)
{
    for (uint32_t i = 0; i < node->children.count; i++) {
        const Node *child = node->children.at[i];
        for (uint32_t j = 0; child->kind == NODE_CODE && j < child->blocks.count; j++) {
            for_each_value (e->fn, child->blocks.at[j], value) {
                for_each_row (e, row)
                    set_image(e, row, value, NO_VALUE);
            }
        }
    }
}

static void emit_body(Emitter *e, const Node *node)
{
    emit_children(e, node);
    forget_body(e, node);
}

/* ---- Control ---- */

/* Gives the block at which `close_if` goes on. */
static Block open_if(const Emitter *e, Value condition)
{
    Block then = add_block(e->fn), after = add_block(e->fn);
    build_branch(e->b, condition, then, after);
    builder_move_to_end(e->b, then);
    return after;
}

static void close_if(const Emitter *e, Block after)
{
    build_jump(e->b, after);
    builder_move_to_end(e->b, after);
}

static OpenLoop open_loop(const Emitter *e, const Level *level, Course course, bool has_lanes)
{
    Function *fn = e->fn;
    Builder *b = e->b;
    OpenLoop loop = {.header = add_block(fn), .course = course};
    b->loc = loc_of(fn, terminator_of(fn, level->exit.block));
    close_if(e, loop.header);
    loop.counter = add_phi(fn, loop.header, type_of(fn, course.start));
    append_operand(fn, loop.counter, course.start);
    if (has_lanes)
        build_inst(b, (Inst){.op = OP_LANE_LOOP, .hint.is_asserted = true}, NO_VALUES);
    /* Folding must not look into a phi that lacks an input. */
    b->is_verbatim = true;
    Value stays = build_compare(b, course.stays, loop.counter, course.bound);
    b->is_verbatim = false;
    loop.exit = open_if(e, stays);
    return loop;
}

static void close_loop_by(const Emitter *e, const OpenLoop *loop, Value step)
{
    uint8_t flags = predicate_is_signed(loop->course.stays) ? FLAG_NSW : FLAG_NUW;
    append_operand(e->fn, loop->counter, build_binary_flagged(e->b, OP_ADD, flags, loop->counter, step));
    build_jump(e->b, loop->header);
    builder_move_to_end(e->b, loop->exit);
}

static void close_loop(const Emitter *e, const OpenLoop *loop)
{
    close_loop_by(e, loop, const_int(e->fn, type_of(e->fn, loop->counter), loop->course.step));
}

static Course written_course(Emitter *e, const Level *level)
{
    const CountedExit *exit = &level->exit;
    return (Course){image_of(e, e->first_row, exit->counter.start), image_of(e, e->first_row, exit->bound), exit->stays,
                    level->step};
}

/* Over the i64 values from `low` up to `end`, in the level's own type. Both must fit that, or be equal. */
static Course ascending_course(const Emitter *e, const Level *level, Value low, Value end)
{
    return (Course){narrow_counter(e, level, low), narrow_counter(e, level, end),
                    level->is_signed ? ICMP_SLT : ICMP_ULT, 1};
}

/* ---- Loops as they were ---- */

/* What the cells of one row held when their loop began. */
typedef struct HeldCell {
    const Cell *cell;
    uint32_t row;
    Value address, slot, first;
} HeldCell;

typedef Array(HeldCell) HeldCells;

static void assign_cell(Emitter *e, const Node *loop, const Cell *cell, uint32_t row, Value slot)
{
    for (uint32_t i = loop->first; i < loop->end; i++) {
        if (have_same_address(cell->leader, &e->nest->references.at[i]))
            entry(e, &e->slots, row, e->nest->references.at[i].access)->number = slot;
    }
}

/* The loop's counter must be at its start. */
static HeldCell hold_cell(Emitter *e, const Node *loop, const Cell *cell, uint32_t row)
{
    Value access = cell->leader->access;
    Type type = accessed_type(e->fn, access);
    HeldCell held = {cell, row, image_of(e, row, left_of(e->fn, access)), new_slot(e, type), NO_VALUE};
    held.first = build_load(e->b, type, held.address, inst_of(e->fn, access)->access);
    store_slot(e, held.slot, held.first);
    assign_cell(e, loop, cell, row, held.slot);
    return held;
}

/* A place that the program may not have written is written only if it has changed. */
static void release_cell(Emitter *e, const Node *loop, HeldCell held)
{
    const Cell *cell = held.cell;
    assign_cell(e, loop, cell, held.row, NO_VALUE);
    if (!cell->is_written)
        return;
    Builder *b = e->b;
    Type type = type_of(e->fn, held.first), bits = as_integer(type);
    Value last = load_slot(e, type, held.slot);
    Block after = NO_BLOCK;
    if (!cell->is_always_written) {
        Value before = build_reinterpret(b, bits, held.first);
        after = open_if(e, build_compare(b, ICMP_NE, build_reinterpret(b, bits, last), before));
    }
    build_store(b, held.address, last, inst_of(e->fn, cell->leader->access)->access);
    if (after)
        close_if(e, after);
}

static void emit_iterations(Emitter *e, const Node *node, Course course, HeldCells held)
{
    const Level *level = node->level;
    Value counter = level->exit.counter.phi;
    OpenLoop loop = open_loop(e, level, course, false);
    set_counter(e, level, loop.counter);
    for_each_row (e, row)
        load_phis(e, row, level->exit.block, counter);
    emit_children(e, node);
    for_each_row (e, row)
        store_phis(e, row, level->simple.latch, level->exit.block, counter);
    for (uint32_t i = 0; i < held.count; i++) {
        const Reference *source = held.at[i].cell->source;
        if (source)
            store_slot(e, held.at[i].slot, image_of(e, held.at[i].row, right_of(e->fn, source->access)));
    }
    forget_body(e, node);
    close_loop(e, &loop);
}

static void emit_with_cells(Emitter *e, const Node *node, Course course, CellArray cells)
{
    Block after = open_if(e, build_compare(e->b, course.stays, course.start, course.bound));
    HeldCells held = {0};
    set_counter(e, node->level, course.start);
    for_each_row (e, row) {
        for (uint32_t i = 0; i < cells.count; i++)
            array_push(e->nest->arena, &held, hold_cell(e, node, &cells.at[i], row));
    }
    emit_iterations(e, node, course, held);
    for (uint32_t i = 0; i < held.count; i++)
        release_cell(e, node, held.at[i]);
    close_if(e, after);
}

/* With what its phis hold already. */
static void resume_loop(Emitter *e, const Node *node, Course course)
{
    CellArray cells = inner_loop_of(node) ? (CellArray){0} : find_cells(e->nest, node, e->rows);
    if (cells.count)
        emit_with_cells(e, node, course, cells);
    else
        emit_iterations(e, node, course, (HeldCells){0});
    for_each_row (e, row)
        load_phis(e, row, node->level->exit.block, node->level->exit.counter.phi);
}

static void emit_loop(Emitter *e, const Node *node, Course course)
{
    const Level *level = node->level;
    for_each_row (e, row)
        store_phis(e, row, level->simple.preheader, level->exit.block, level->exit.counter.phi);
    resume_loop(e, node, course);
}

/* ---- Rows ---- */

/* From here on, code is copied for `count` iterations of the level, the first of which has this counter. */
static void start_rows(Emitter *e, const Level *level, Value first, uint32_t count, int64_t step)
{
    assert(e->end_row == 1);
    e->rows = count > 1 ? level : NULL;
    e->end_row = count;
    uint8_t flags = level->is_signed ? FLAG_NSW : FLAG_NUW;
    /* The other rows see all that is outside as the first does. */
    for (uint32_t i = 0; count > 1 && i < e->nest->loop->blocks.count; i++) {
        for_each_value (e->fn, e->nest->loop->blocks.at[i], value) {
            Value image = (Value)map_get(&e->images, pair_key(0, value)).number;
            for (uint32_t row = 1; row < count; row++)
                set_image(e, row, value, image);
        }
    }
    for (uint32_t row = 0; row < count; row++) {
        Value offset = const_int(e->fn, type_of(e->fn, first), step * row);
        set_image(e, row, level->exit.counter.phi, build_binary_flagged(e->b, OP_ADD, flags, first, offset));
    }
}

static void end_rows(Emitter *e)
{
    e->rows = NULL;
    e->first_row = 0;
    e->end_row = 1;
}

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
    close_loop_by(
        e, &loop,
        build_select(b, is_whole, const_int(e->fn, TYPE_I64, tile->row_count), const_int(e->fn, TYPE_I64, 1)));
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

static void emit_node(Emitter *e, const Node *node)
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
