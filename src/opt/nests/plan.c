/* Choosing how a nest runs.
 *
 * A band is a chain of loops with nothing between them but free values. A loop of a band that carries no dependence
 * may move anywhere in it. So it can go to the outside and get the lanes, and a second one can give the rows of a tile.
 * The other loops keep their order, and so does every sum.
 *
 * Method: for each loop, take the best of three: a plan for its whole band, plans for the pieces into which it can be
 *         distributed, and plans for the loops inside it. Profit is weighed before legality, which costs more. */
#include "opt/nests/nest.h"

#include <stdlib.h>

/* How much a plan is thought to gain in each iteration. Only their order matters. */
enum {
    GAIN_CELLS = 1,
    GAIN_JAM,
    GAIN_INTERCHANGE,
    GAIN_STRIPS,
    GAIN_SWEEP,
    GAIN_REUSED_STRIPS,
    GAIN_FAR_TILE = 8,
    GAIN_TILE = 9
};
enum { ASSUMED_TRIPS = 16, SHORTEST_LOOP = 8, CALL_SIZE = 40 };
/* Six rows of four registers and their operands fill AVX-512's 32. With AVX2, two registers a row fill its 16. */
enum { TILE_ACCUMULATORS = 6, STRIP_BYTES = 256, ROWS_FOR_TRANSPOSING = 32, MOST_PANELS = 4, LARGEST_TILE_BODY = 24 };
enum { JAMMED_ROWS = 4, SMALL_JAMMED_BODY = 6, LARGEST_JAMMED_BODY = 40 };

typedef struct Plan {
    Node *node;
    uint64_t gain;
} Plan;

typedef struct Band {
    Node *top;
    uint32_t count;
    Node *loops[MOST_LEVELS];
} Band;

static Plan better_plan(Plan usual, Plan other)
{
    return other.gain > usual.gain ? other : usual;
}

static Node *copy_node(const Nest *nest, const Node *node)
{
    return arena_copy(nest->arena, node, sizeof *node);
}

Node *inner_loop_of(const Node *node)
{
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (node->children.at[i]->kind != NODE_CODE)
            return node->children.at[i];
    }
    return NULL;
}

/* Its only inner loop, if all else in it is free. */
static Node *sole_loop_of(const Node *node)
{
    Node *inner = inner_loop_of(node);
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (node->children.at[i] != inner && !node->children.at[i]->is_free)
            return NULL;
    }
    return inner;
}

/* ---- What the loops inside a node do ---- */

/* The loop that its code was written in. */
static const Level *written_level(const Node *innermost)
{
    return innermost->children.at[0]->level;
}

static uint64_t work_of(const Node *innermost)
{
    uint64_t work = 1;
    for (uint32_t depth = 0; depth <= written_level(innermost)->depth; depth++)
        work *= ASSUMED_TRIPS;
    return work;
}

static bool is_within_pragma(const Level *level)
{
    for (uint32_t depth = 0; depth <= level->depth; depth++) {
        if (level->around[depth]->is_marked)
            return true;
    }
    return false;
}

typedef struct Survey {
    uint32_t height;      /* the most loops around anything, below the node */
    uint64_t work;        /* a guess at the iterations of the innermost loops */
    NodeArray innermost;  /* those loops */
    bool has_tied_bounds; /* some depend on the node's counter, or on that of its rows */
} Survey;

static void survey_below(const Nest *nest, const Node *top, const Node *node, uint32_t height, Survey *survey)
{
    for (uint32_t i = 0; i < node->children.count; i++) {
        Node *child = node->children.at[i];
        if (child->kind == NODE_CODE)
            continue;
        survey->has_tied_bounds |=
            has_bound_in(child->level, top->level) || (top->rows && has_bound_in(child->level, top->rows));
        survey->height = max_u32(survey->height, height + 1);
        survey_below(nest, top, child, height + 1, survey);
        if (inner_loop_of(child))
            continue;
        array_push(nest->arena, &survey->innermost, child);
        survey->work += work_of(child);
    }
}

static Survey survey_of(const Nest *nest, const Node *node)
{
    Survey survey = {0};
    survey_below(nest, node, node, 0, &survey);
    return survey;
}

static uint32_t count_strides(const Nest *nest, const Node *node, const Level *level, Stride stride)
{
    uint32_t count = 0;
    for (uint32_t i = node->first; i < node->end; i++)
        count += stride_in(&nest->references.at[i], level) == stride;
    return count;
}

/* Its accesses, calls and floating-point arithmetic. */
static uint32_t body_size(const Nest *nest, const Node *node)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < node->blocks.count; i++) {
        for_each_value (nest->fn, node->blocks.at[i], value) {
            Opcode op = op_of(nest->fn, value);
            size += op == OP_CALL ? CALL_SIZE : opcode_has(op, TRAIT_ACCESS | TRAIT_FLOAT_ARITHMETIC);
        }
    }
    return size;
}

static bool is_ordered_float(const Function *fn, Value value)
{
    return is_float(type_of(fn, value)) && !(flags_of(fn, value) & FLAG_REASSOCIATE);
}

/* Whether each iteration waits for floating-point arithmetic of the one before, which also keeps lanes out. */
static bool has_float_recurrence(const Nest *nest, const Node *innermost)
{
    const Function *fn = nest->fn;
    const Level *level = written_level(innermost);
    for_each_phi (fn, level->simple.loop->header, phi) {
        Value next = phi_input(fn, phi, level->simple.latch);
        if (opcode_has(op_of(fn, next), TRAIT_FLOAT_ARITHMETIC) && is_ordered_float(fn, next))
            return true;
    }
    Timings timings = within_one_run(level);
    timings.at[level->depth] = EARLIER;
    const Reference *first = nest->references.at + innermost->first, *end = nest->references.at + innermost->end;
    for (const Reference *store = first; store < end; store++) {
        if (!store->is_store)
            continue;
        Value stored = right_of(fn, store->access);
        bool is_sum = stride_in(store, level) == STRIDE_NONE;
        if (is_sum ? !is_ordered_float(fn, stored) : !is_float(type_of(fn, stored)))
            continue;
        for (const Reference *load = first; load < end; load++) {
            if (!load->is_store && may_depend(store, load, timings))
                return true;
        }
    }
    return false;
}

static bool is_short(const Level *level)
{
    Linear span = level->highest;
    add_linear(&span, &level->lowest, -1);
    span = extreme_of(&span, level, true);
    return is_constant_form(&span) && span.constant + 1 < SHORTEST_LOOP;
}

/* A pragma's loop is left to get the lanes, unless they would lie apart, or it gets them here with their proof. */
static bool overrules_pragmas(const Nest *nest, const Node *innermost, const Level *lanes)
{
    const Level *level = written_level(innermost);
    for (uint32_t depth = 0; depth <= level->depth; depth++) {
        const Level *around = level->around[depth];
        bool is_served = around == lanes && around->needs_proof;
        if (around->is_marked && !is_served && !count_strides(nest, innermost, around, STRIDE_FAR))
            return false;
    }
    return true;
}

/* ---- Bands ---- */

static Band band_of(Node *top)
{
    Band band = {.top = top};
    for (Node *loop = top; loop && !loop->level->carries_values; loop = sole_loop_of(loop))
        band.loops[band.count++] = loop;
    return band;
}

/* The first loops of the band, with `lanes` and `rows` taken out to the top. */
static Node *rearrange(const Nest *nest, const Band *band, NodeKind kind, uint32_t lanes, uint32_t rows)
{
    uint32_t last = max_u32(lanes, rows);
    NodeArray body = band->loops[last]->children;
    for (uint32_t i = last; i--;) {
        if (i == lanes || i == rows)
            continue;
        Node *moved = copy_node(nest, band->top);
        moved->level = band->loops[i]->level;
        moved->children = body;
        body = (NodeArray){0};
        array_push(nest->arena, &body, moved);
    }
    Node *node = copy_node(nest, band->top);
    node->kind = kind;
    node->level = band->loops[lanes]->level;
    node->rows = rows == lanes ? NULL : band->loops[rows]->level;
    node->children = body;
    return node;
}

/* Whether the loop can go to the top of its band. Its bounds may depend on `allowed`. */
static bool can_rise(const Band *band, const Level *level, const Level *allowed)
{
    for (uint32_t i = 0; i < band->count; i++) {
        if (band->loops[i]->level != allowed && has_bound_in(level, band->loops[i]->level))
            return false;
    }
    return llabs(level->step) == 1 && !is_short(level);
}

static bool is_parallel(Nest *nest, const Band *band, const Level *level)
{
    Timings timings = within_one_run(band->top->level);
    timings.at[level->depth] = EARLIER;
    if (!may_depend_within(nest, band->top, timings))
        return true;
    nest->obstacle = "an iteration may depend on another";
    return false;
}

/* ---- Tiles ---- */

bool is_packed(const Nest *nest, const Node *tile, const Reference *reference)
{
    return reference->array && !reference->is_store && !reference->is_conditional &&
           freedom_of(nest, reference->access) != VALUE_BOUND && !stride_in(reference, tile->rows) &&
           stride_in(reference, tile->level) && stride_in(reference, inner_loop_of(tile)->level);
}

/* Sets the tile's size. False unless the rows share what the lanes load, and the inner loop only accumulates. */
static bool size_tile(const Nest *nest, Node *tile, const Node *inner)
{
    uint32_t accumulators = 0, shared = 0, panels = 0, widest = sizeof(float);
    for (uint32_t i = inner->first; i < inner->end; i++) {
        const Reference *reference = &nest->references.at[i];
        Stride across = stride_in(reference, tile->level);
        if (!is_pointer(type_of(nest->fn, reference->access)))
            widest = max_u32(widest, reference->size);
        accumulators += reference->is_store;
        if (!stride_in(reference, inner->level))
            continue;
        bool has_panel = is_packed(nest, tile, reference);
        if (reference->is_store || (across == STRIDE_FAR && !has_panel) || reference->size < sizeof(float))
            return false;
        panels += has_panel;
        shared += across && !stride_in(reference, tile->rows);
    }
    for_each_phi (nest->fn, inner->level->simple.loop->header, phi) {
        accumulators += phi != inner->level->exit.counter.phi;
        widest = max_u32(widest, is_float(type_of(nest->fn, phi)) ? type_size(type_of(nest->fn, phi)) : 0);
    }
    if (!shared || !accumulators || panels > MOST_PANELS || body_size(nest, inner) > LARGEST_TILE_BODY)
        return false;
    tile->row_count = shared < TILE_ACCUMULATORS ? (TILE_ACCUMULATORS + 1 - shared) / accumulators : 0;
    tile->lane_count = STRIP_BYTES / widest;
    /* Lanes along the inner loop would do well enough, with no panel to transpose. */
    bool has_other_way = written_level(inner) == inner->level &&
                         !count_strides(nest, inner, inner->level, STRIDE_FAR) && !has_float_recurrence(nest, inner);
    tile->fewest_rows = has_other_way ? ROWS_FOR_TRANSPOSING : tile->row_count;
    return tile->row_count > 1;
}

static Plan plan_tile(Nest *nest, const Band *band, uint32_t lanes, uint32_t rows)
{
    const Level *across = band->loops[lanes]->level, *down = band->loops[rows]->level;
    /* With one end fixed, some row has all the lanes of the others, so a panel reads only what the nest would. */
    bool both_ends_move =
        is_within(across, down) && across->lowest.counters[down->depth] && across->highest.counters[down->depth];
    if (both_ends_move || !can_rise(band, across, down) || !can_rise(band, down, NULL))
        return (Plan){0};
    Node *tile = rearrange(nest, band, NODE_TILE, lanes, rows);
    Survey survey = survey_of(nest, tile);
    if (survey.height != 1 || survey.innermost.count != 1 || survey.has_tied_bounds)
        return (Plan){0};
    const Node *inner = survey.innermost.at[0];
    if (inner->level->step != 1 || is_short(inner->level) || !size_tile(nest, tile, inner) ||
        !is_parallel(nest, band, across) || !is_parallel(nest, band, down))
        return (Plan){0};
    bool stores_side_by_side = false;
    for (const Reference *r = nest->references.at + tile->first; r < nest->references.at + tile->end; r++)
        stores_side_by_side |= r->is_store && stride_in(r, across) == STRIDE_UNIT;
    return (Plan){tile, survey.work * (stores_side_by_side ? GAIN_TILE : GAIN_FAR_TILE)};
}

/* ---- Interchange ---- */

/* Of two loops, so that the inner one goes through memory in order. */
static Plan plan_interchange(Nest *nest, const Band *band)
{
    if (band->count != 2 || inner_loop_of(band->loops[1]))
        return (Plan){0};
    const Node *top = band->top, *innermost = band->loops[1];
    const Level *outer = top->level, *inner = innermost->level;
    bool has_simple_bounds = llabs(outer->step) == 1 && llabs(inner->step) == 1 &&
                             llabs(inner->lowest.counters[outer->depth]) <= 1 &&
                             llabs(inner->highest.counters[outer->depth]) <= 1;
    if (!has_simple_bounds || is_short(outer) || !overrules_pragmas(nest, innermost, outer) ||
        2 * count_strides(nest, top, outer, STRIDE_FAR) >= count_strides(nest, top, inner, STRIDE_FAR))
        return (Plan){0};
    Timings timings = within_one_run(outer);
    timings.at[outer->depth] = EARLIER;
    timings.at[inner->depth] = LATER;
    if (may_depend_within(nest, top, timings))
        return (Plan){0};
    Node *node = rearrange(nest, band, NODE_TURNED, 1, 1);
    timings.at[inner->depth] = IN_SAME_ITERATION;
    if (!may_depend_within(nest, top, timings))
        inner_loop_of(node)->kind = NODE_LANES;
    return (Plan){node, work_of(innermost) * GAIN_INTERCHANGE};
}

/* ---- Lanes ---- */

static bool has_accumulator(const Nest *nest, const Node *innermost)
{
    for (uint32_t i = innermost->first; i < innermost->end; i++) {
        if (nest->references.at[i].is_store && !stride_in(&nest->references.at[i], innermost->level))
            return true;
    }
    return false;
}

static bool gains_by_lanes(const Nest *nest, const Node *lanes, const Survey *survey)
{
    uint32_t far_before = 0, far_after = 0;
    bool frees_a_loop = false;
    for (uint32_t i = 0; i < survey->innermost.count; i++) {
        const Node *loop = survey->innermost.at[i];
        const Level *written = written_level(loop);
        if (!overrules_pragmas(nest, loop, lanes->level))
            return false;
        far_before += count_strides(nest, loop, written, STRIDE_FAR);
        far_after += count_strides(nest, loop, lanes->level, STRIDE_FAR);
        if (written == lanes->level)
            frees_a_loop |= has_accumulator(nest, loop);
        else if (!far_after)
            frees_a_loop |= has_float_recurrence(nest, loop);
    }
    return far_after ? 2 * far_after < far_before : far_before || frees_a_loop;
}

static Plan plan_lanes(Nest *nest, const Band *band, uint32_t lanes)
{
    const Level *level = band->loops[lanes]->level;
    if (!can_rise(band, level, NULL))
        return (Plan){0};
    Node *node = rearrange(nest, band, NODE_LANES, lanes, lanes);
    Survey survey = survey_of(nest, node);
    if (!survey.height || survey.has_tied_bounds || !gains_by_lanes(nest, node, &survey) ||
        !is_parallel(nest, band, level))
        return (Plan){0};
    const Node *inner = sole_loop_of(node);
    if (survey.height == 1 && inner && !inner->level->carries_values && llabs(inner->level->step) == 1) {
        node->kind = NODE_SWEEP;
        /* With no sum to keep in registers, one row at a time is best for the caches. */
        Plan turned = has_accumulator(nest, inner) ? (Plan){0} : plan_interchange(nest, band);
        return (Plan){turned.node ? turned.node : node, survey.work * GAIN_SWEEP};
    }
    /* A strip that goes down many rows is slow to fetch, unless it is used again. */
    bool is_reused = survey.height > 1 && inner;
    for (uint32_t i = 0; is_reused && i < survey.innermost.count; i++) {
        const Node *loop = survey.innermost.at[i];
        for (const Reference *r = nest->references.at + loop->first; r < nest->references.at + loop->end; r++)
            is_reused &= !stride_in(r, level) || !stride_in(r, loop->level) || !stride_in(r, inner->level);
    }
    return (Plan){node, survey.work * (is_reused ? GAIN_REUSED_STRIPS : GAIN_STRIPS)};
}

/* ---- Unroll and jam ---- */

/* Whether a later row may not run reference `b` before an earlier row runs `a`, which is in `child`. */
static bool may_be_overtaken(const Node *jam, const Node *child, const Reference *a, const Reference *b,
                             bool is_b_before)
{
    const Level *inner = inner_loop_of(jam)->level;
    Timings timings = within_one_run(jam->level);
    timings.at[jam->level->depth] = EARLIER;
    timings.shared = has_bound_in(inner, jam->level) ? inner : NULL;
    if (!is_b_before)
        timings.at[child->level->depth] = LATER;
    return may_depend(a, b, timings);
}

/* Jamming runs a child for several rows before the next child, and so for each iteration of an inner loop. */
static bool can_jam(const Nest *nest, const Node *node)
{
    const Reference *all = nest->references.at;
    for (uint32_t i = 0; i < node->children.count; i++) {
        const Node *child = node->children.at[i];
        for (uint32_t a = child->first; a < child->end; a++) {
            for (uint32_t b = node->first; b < (child->kind == NODE_CODE ? child->first : child->end); b++) {
                if (may_be_overtaken(node, child, &all[a], &all[b], b < child->first))
                    return false;
            }
        }
    }
    return true;
}

/* Whether its only inner loop starts at one place, and goes further in each row. */
static bool is_triangle(const Node *loop, const Survey *survey)
{
    const Level *rows = loop->level, *inner = survey->innermost.at[0]->level;
    return survey->innermost.count == 1 && inner->step == 1 && !inner->lowest.counters[rows->depth] &&
           inner->highest.counters[rows->depth] == rows->step;
}

static Plan plan_jam(Nest *nest, const Node *loop)
{
    Survey survey = survey_of(nest, loop);
    if (survey.height != 1 || (survey.has_tied_bounds && !is_triangle(loop, &survey)) ||
        llabs(loop->level->step) != 1 || is_short(loop->level) || body_size(nest, loop) > LARGEST_JAMMED_BODY)
        return (Plan){0};
    bool waits = false, is_small = true;
    for (uint32_t i = 0; i < survey.innermost.count; i++) {
        const Node *inner = survey.innermost.at[i];
        if (is_within_pragma(inner->level) || is_short(inner->level))
            return (Plan){0};
        waits |= has_float_recurrence(nest, inner);
        is_small &= body_size(nest, inner) <= SMALL_JAMMED_BODY;
    }
    if (!waits)
        return (Plan){0};
    if (!can_jam(nest, loop)) {
        nest->obstacle = "an iteration may depend on another";
        return (Plan){0};
    }
    Node *jam = copy_node(nest, loop);
    jam->kind = NODE_JAM;
    jam->row_count = is_small ? 2 * JAMMED_ROWS : JAMMED_ROWS;
    return (Plan){jam, survey.work * GAIN_JAM};
}

static Plan plan_band(Nest *nest, Node *top)
{
    Band band = band_of(top);
    Plan best = {top, 0};
    for (uint32_t lanes = band.count; lanes--;) {
        for (uint32_t rows = 0; rows < band.count; rows++) {
            if (rows != lanes)
                best = better_plan(best, plan_tile(nest, &band, lanes, rows));
        }
    }
    for (uint32_t lanes = band.count; !best.gain && lanes--;)
        best = better_plan(best, plan_lanes(nest, &band, lanes));
    if (!best.gain)
        best = better_plan(best, plan_interchange(nest, &band));
    return best.gain || !band.count ? best : better_plan(best, plan_jam(nest, top));
}

/* ---- Distribution ---- */

/* Whether the loop can run all its iterations of the children before `cut`, and then those of the others. */
static bool can_cut(const Nest *nest, const Node *loop, uint32_t cut)
{
    const Function *fn = nest->fn;
    const LoopForest *forest = &nest->analysis->forest;
    const Node *next = loop->children.at[cut];
    uint32_t start = forest->position[loop->blocks.at[0]], middle = forest->position[next->blocks.at[0]];
    for (uint32_t i = middle - start; i < loop->blocks.count; i++) {
        for_each_value (fn, loop->blocks.at[i], user) {
            for (uint32_t j = 0; j < operand_count(fn, user); j++) {
                Value used = operand(fn, user, j);
                if (freedom_of(nest, used) == VALUE_BOUND &&
                    forest->position[block_of(fn, used)] - start < middle - start)
                    return false;
            }
        }
    }
    Timings timings = within_one_run(loop->level);
    timings.at[loop->level->depth] = EARLIER;
    for (uint32_t a = next->first; a < loop->end; a++) {
        for (uint32_t b = loop->first; b < next->first; b++) {
            if (may_depend(&nest->references.at[a], &nest->references.at[b], timings))
                return false;
        }
    }
    return true;
}

/* The loop around its children from `first` to `end`, for which `inner` has the plans. */
static Plan plan_piece(Nest *nest, const Node *loop, const Plan *inner, uint32_t first, uint32_t end)
{
    Node *piece = copy_node(nest, loop), *around = copy_node(nest, loop);
    piece->children = (NodeArray){loop->children.at + first, end - first, 0};
    piece->first = around->first = piece->children.at[0]->first;
    piece->end = around->end = array_last(&piece->children)->end;
    around->children = (NodeArray){0};
    Plan inside = {around, 0};
    for (uint32_t i = first; i < end; i++) {
        array_push(nest->arena, &around->children, inner[i].node);
        inside.gain += inner[i].gain;
    }
    return inner_loop_of(piece) ? better_plan(plan_band(nest, piece), inside) : inside;
}

static Plan plan_pieces(Nest *nest, const Node *loop, const Plan *inner)
{
    Node *series = arena_new(nest->arena, Node);
    series->kind = NODE_SERIES;
    Plan all = {series, 0};
    uint32_t first = 0, count = loop->children.count;
    bool has_work = false;
    for (uint32_t i = 0; i <= count; i++) {
        bool is_work = i < count && !loop->children.at[i]->is_free;
        bool ends_piece = i == count ? first > 0 : is_work && has_work && can_cut(nest, loop, i);
        has_work |= is_work;
        if (!ends_piece)
            continue;
        Plan piece = plan_piece(nest, loop, inner, first, i);
        array_push(nest->arena, &series->children, piece.node);
        all.gain += piece.gain;
        first = i;
    }
    return all;
}

/* The loop stays as it is, but keeps in a register what its other accesses seem to reach. */
static Plan plan_cells(const Nest *nest, Node *loop)
{
    if (is_within_pragma(loop->level) || is_short(loop->level) || !has_accumulator(nest, loop))
        return (Plan){loop, 0};
    CellArray cells = find_cells(nest, loop, NULL);
    for (const Cell *cell = cells.at; cell < cells.at + cells.count; cell++) {
        for (uint32_t i = loop->first; cell->is_written && i < loop->end; i++) {
            const Reference *other = &nest->references.at[i];
            if (other->array == cell->leader->array && !have_same_address(cell->leader, other))
                return (Plan){loop, work_of(loop) * GAIN_CELLS};
        }
    }
    return (Plan){loop, 0};
}

static Plan plan_loop(Nest *nest, Node *loop)
{
    if (!inner_loop_of(loop))
        return loop->kind == NODE_CODE ? (Plan){loop, 0} : plan_cells(nest, loop);
    Plan *inner = arena_zeroed(nest->arena, Plan, loop->children.count);
    for (uint32_t i = 0; i < loop->children.count; i++)
        inner[i] = plan_loop(nest, loop->children.at[i]);
    Plan whole = plan_piece(nest, loop, inner, 0, loop->children.count);
    return loop->level->carries_values ? whole : better_plan(whole, plan_pieces(nest, loop, inner));
}

Node *plan_nest(Nest *nest)
{
    Plan plan = plan_loop(nest, nest->root);
    return plan.gain ? plan.node : NULL;
}
