/* Copying the code of a nest, and its loops as they were written, for one row or for several.
 *
 * Every phi and cell lives in a slot, so that code can be copied in any order without repairing SSA. */
#include "opt/nests/emitter.h"

#include <assert.h>

/* ---- Values ---- */

static MapValue *entry(const Emitter *e, Map *map, uint32_t row, Value value)
{
    return map_slot(e->nest->arena, map, pair_key(row, value));
}

static Value new_slot(const Emitter *e, Type type)
{
    return add_slot(e->fn, type_size(type), type_size(type));
}

static Value load_slot(const Emitter *e, Type type, Value slot)
{
    Type stored = type_in_memory(type);
    return build_convert(e->b, OP_TRUNC, type, build_load(e->b, stored, slot, natural_access(stored)));
}

static void store_slot(const Emitter *e, Value slot, Value value)
{
    Type stored = type_in_memory(type_of(e->fn, value));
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

Value image_of(Emitter *e, uint32_t row, Value value)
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

Value narrow_counter(const Emitter *e, const Level *level, Value value)
{
    return build_convert(e->b, OP_TRUNC, type_of(e->fn, level->exit.counter.phi), value);
}

Value wide_counter(Emitter *e, const Level *level)
{
    return widen_counter(e, level, image_of(e, e->first_row, level->exit.counter.phi));
}

void set_counter(Emitter *e, const Level *level, Value value)
{
    for_each_row (e, row)
        set_image(e, row, level->exit.counter.phi, value);
}

Value build_bound(Emitter *e, const Level *level, const Linear *bound)
{
    Value counters[MOST_LEVELS] = {0};
    for (uint32_t depth = 0; depth < level->depth; depth++) {
        if (bound->counters[depth])
            counters[depth] = wide_counter(e, level->around[depth]);
    }
    return build_linear(e->nest, e->b, bound, counters);
}

Value build_lowest(Emitter *e, const Level *level)
{
    return build_bound(e, level, &level->lowest);
}

Value build_end(Emitter *e, const Level *level)
{
    return build_binary_const(e->b, OP_ADD, build_bound(e, level, &level->highest), 1);
}

Value panel_address(Emitter *e, Value load)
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

void emit_code(Emitter *e, uint32_t row, BlockArray blocks)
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

void emit_children(Emitter *e, const Node *node)
{
    for (uint32_t i = 0; i < node->children.count; i++)
        emit_node(e, node->children.at[i]);
}

void forget_body(Emitter *e, const Node *node)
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

void emit_body(Emitter *e, const Node *node)
{
    emit_children(e, node);
    forget_body(e, node);
}

/* ---- Control ---- */

Block open_if(const Emitter *e, Value condition)
{
    Block then = add_block(e->fn), after = add_block(e->fn);
    build_branch(e->b, condition, then, after);
    builder_move_to_end(e->b, then);
    return after;
}

void close_if(const Emitter *e, Block after)
{
    build_jump(e->b, after);
    builder_move_to_end(e->b, after);
}

OpenLoop open_loop(const Emitter *e, const Level *level, Course course, bool has_lanes)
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

void close_loop_by(const Emitter *e, const OpenLoop *loop, Value step)
{
    uint8_t flags = predicate_is_signed(loop->course.stays) ? FLAG_NSW : FLAG_NUW;
    append_operand(e->fn, loop->counter, build_binary_flagged(e->b, OP_ADD, flags, loop->counter, step));
    build_jump(e->b, loop->header);
    builder_move_to_end(e->b, loop->exit);
}

void close_loop(const Emitter *e, const OpenLoop *loop)
{
    close_loop_by(e, loop, const_int(e->fn, type_of(e->fn, loop->counter), loop->course.step));
}

Course written_course(Emitter *e, const Level *level)
{
    const CountedExit *exit = &level->exit;
    return (Course){image_of(e, e->first_row, exit->counter.start), image_of(e, e->first_row, exit->bound), exit->stays,
                    level->step};
}

Course ascending_course(const Emitter *e, const Level *level, Value low, Value end)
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

void resume_loop(Emitter *e, const Node *node, Course course)
{
    CellArray cells = inner_loop_of(node) ? (CellArray){0} : find_cells(e->nest, node, e->rows);
    if (cells.count)
        emit_with_cells(e, node, course, cells);
    else
        emit_iterations(e, node, course, (HeldCells){0});
    for_each_row (e, row)
        load_phis(e, row, node->level->exit.block, node->level->exit.counter.phi);
}

void emit_loop(Emitter *e, const Node *node, Course course)
{
    const Level *level = node->level;
    for_each_row (e, row)
        store_phis(e, row, level->simple.preheader, level->exit.block, level->exit.counter.phi);
    resume_loop(e, node, course);
}

/* ---- Rows ---- */

void start_rows(Emitter *e, const Level *level, Value first, uint32_t count, int64_t step)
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

void end_rows(Emitter *e)
{
    e->rows = NULL;
    e->first_row = 0;
    e->end_row = 1;
}
