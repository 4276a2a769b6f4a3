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
    const Level *rows; /* the loop that is jammed, or null */
    uint32_t row_count;
    Map images, slots; /* by row and value. A slot holds a phi, or the cell of an access */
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
    return widen_counter(e, level, image_of(e, 0, level->exit.counter.phi));
}

static void set_counter(Emitter *e, const Level *level, Value value)
{
    for (uint32_t row = 0; row < e->row_count; row++)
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
                for (uint32_t row = 0; row < e->row_count; row++)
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
    return (Course){image_of(e, 0, exit->counter.start), image_of(e, 0, exit->bound), exit->stays, level->step};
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
    Value address, slot, first;
} HeldCell;

static void assign_cell(Emitter *e, const Node *loop, const Cell *cell, uint32_t row, Value slot)
{
    for (uint32_t i = loop->first; i < loop->end; i++) {
        if (have_same_address(cell->leader, &e->nest->references.at[i]))
            entry(e, &e->slots, row, e->nest->references.at[i].access)->number = slot;
    }
}

/* The address does not depend on the loop's counter, though it may be computed from it. */
static HeldCell hold_cell(Emitter *e, const Node *loop, const Cell *cell, uint32_t row)
{
    Value access = cell->leader->access;
    Type type = accessed_type(e->fn, access);
    HeldCell held = {image_of(e, row, left_of(e->fn, access)), new_slot(e, type), NO_VALUE};
    held.first = build_load(e->b, type, held.address, inst_of(e->fn, access)->access);
    store_slot(e, held.slot, held.first);
    assign_cell(e, loop, cell, row, held.slot);
    return held;
}

/* A place that the program may not have written is written only if it has changed. */
static void release_cell(Emitter *e, const Node *loop, const Cell *cell, uint32_t row, HeldCell held)
{
    assign_cell(e, loop, cell, row, NO_VALUE);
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

static void emit_iterations(Emitter *e, const Node *node, Course course)
{
    const Level *level = node->level;
    Value counter = level->exit.counter.phi;
    OpenLoop loop = open_loop(e, level, course, false);
    set_counter(e, level, loop.counter);
    for (uint32_t row = 0; row < e->row_count; row++)
        load_phis(e, row, level->exit.block, counter);
    emit_children(e, node);
    for (uint32_t row = 0; row < e->row_count; row++)
        store_phis(e, row, level->simple.latch, level->exit.block, counter);
    forget_body(e, node);
    close_loop(e, &loop);
}

static void emit_with_cells(Emitter *e, const Node *node, Course course, CellArray cells)
{
    Block after = open_if(e, build_compare(e->b, course.stays, course.start, course.bound));
    uint32_t count = cells.count * e->row_count;
    HeldCell *held = arena_zeroed(e->nest->arena, HeldCell, count);
    set_counter(e, node->level, course.start);
    for (uint32_t i = 0; i < count; i++)
        held[i] = hold_cell(e, node, &cells.at[i % cells.count], i / cells.count);
    emit_iterations(e, node, course);
    for (uint32_t i = 0; i < count; i++)
        release_cell(e, node, &cells.at[i % cells.count], i / cells.count, held[i]);
    close_if(e, after);
}

static void emit_loop(Emitter *e, const Node *node, Course course)
{
    const Level *level = node->level;
    for (uint32_t row = 0; row < e->row_count; row++)
        store_phis(e, row, level->simple.preheader, level->exit.block, level->exit.counter.phi);
    CellArray cells = inner_loop_of(node) ? (CellArray){0} : find_cells(e->nest, node, e->rows);
    if (cells.count)
        emit_with_cells(e, node, course, cells);
    else
        emit_iterations(e, node, course);
    for (uint32_t row = 0; row < e->row_count; row++)
        load_phis(e, row, level->exit.block, level->exit.counter.phi);
}

/* ---- Rows ---- */

/* From here on, code is copied for `count` iterations of the level, the first of which has this counter. */
static void start_rows(Emitter *e, const Level *level, Value first, uint32_t count, int64_t step)
{
    assert(e->row_count == 1);
    e->rows = count > 1 ? level : NULL;
    e->row_count = count;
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
    e->row_count = 1;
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
    Value element = build_load(e->b, type, image_of(e, 0, left_of(e->fn, access)), inst_of(e->fn, access)->access);
    build_store(e->b, panel_address(e, access), element, natural_access(type));
    close_loop(e, &inner);
    close_loop(e, &outer);
}

/* The lanes of one row. */
typedef struct Strip {
    Value low, end;
} Strip;

static Strip lanes_of_row(Emitter *e, const Node *tile, Value row)
{
    set_counter(e, tile->rows, narrow_counter(e, tile->rows, row));
    return (Strip){build_lowest(e, tile->level), build_end(e, tile->level)};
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
    Strip lanes = clip(e, lanes_of_row(e, tile, loop.counter), strip),
          below = clip(e, lanes_of_row(e, tile, last), strip);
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
    Strip rows = {build_lowest(e, tile->rows), build_end(e, tile->rows)};
    Block after = open_if(e, build_compare(b, ICMP_SLT, rows.low, rows.end));
    Strip top = lanes_of_row(e, tile, rows.low);
    Strip bottom = lanes_of_row(e, tile, build_binary_const(b, OP_ADD, rows.end, -1));
    Strip all = {build_binary(b, OP_SMIN, top.low, bottom.low), build_binary(b, OP_SMAX, top.end, bottom.end)};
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
        for (uint32_t row = 0; row < e->row_count; row++)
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
    case NODE_SERIES: emit_children(e, node); break;
    }
}

void emit_plan(const Nest *nest, const Node *plan, Builder *b, Value panels)
{
    emit_node(&(Emitter){.nest = nest, .fn = nest->fn, .b = b, .row_count = 1, .panels = panels}, plan);
}
