/* The loops of a loop construct: counts their iterations, and runs a chunk of them.
 *
 * A chunk of a collapsed nest is walked row by row, so only its first iteration costs a division. The innermost loop
 * is a plain counted one, which the widening pass can take. Where each chunk is a single iteration, as on a GPU, the
 * back edges fold away. */
#include "lower/omp/omp_lowering.h"

#include "front/tree/constant.h"

/* ---- Counting ---- */

/* A floating bound becomes the integer at which the comparison changes. */
static Value lower_bound(FunctionLowering *fl, const OmpLoop *loop)
{
    Value bound = lower_value(fl, loop->bound);
    if (!ctype_is_floating(loop->bound->type))
        return build_reinterpret(&fl->b, as_integer(type_of(fl->fn, bound)), bound);
    Value whole = build_convert(&fl->b, OP_FPTOSI, TYPE_I64, bound);
    bool rounds_up = loop->counts_down == loop->includes_bound;
    Value is_short = build_compare(&fl->b, rounds_up ? FCMP_OLT : FCMP_OGT,
                                   build_convert(&fl->b, OP_SITOFP, type_of(fl->fn, bound), whole), bound);
    return build_binary(&fl->b, OP_ADD, whole, build_resize(&fl->b, TYPE_I64, is_short, !rounds_up));
}

static Axis lower_axis(FunctionLowering *fl, const OmpLoop *loop)
{
    Builder *b = &fl->b;
    const CType *type = loop->counter->type;
    Axis axis = {.loop = loop, .start = lower_value(fl, loop->start)};
    Value bound = lower_bound(fl, loop);
    axis.step = lower_value(fl, loop->step);
    if (loop->step_is_negated)
        axis.step = build_negate(b, axis.step);
    if (type->kind == CTYPE_POINTER)
        axis.step = build_binary(b, OP_MUL, axis.step, lower_size(fl, type->element));

    Value start = build_reinterpret(b, as_integer(type_of(fl->fn, axis.start)), axis.start);
    start = build_resize(b, type_of(fl->fn, bound), start, type->is_signed);
    Value low = loop->counts_down ? bound : start, high = loop->counts_down ? start : bound;
    bool is_signed = loop->bound->type->is_signed || ctype_is_floating(loop->bound->type);
    Predicate runs = loop->includes_bound ? (is_signed ? ICMP_SLE : ICMP_ULE) : (is_signed ? ICMP_SLT : ICMP_ULT);
    Value distance = build_binary(b, OP_SUB, high, low), is_run = build_compare(b, runs, low, high);
    Value stride = loop->counts_down ? build_negate(b, axis.step) : axis.step;
    Type narrow = type_of(fl->fn, distance);
    if (const_equals(fl->fn, stride, 1)) {
        axis.count = build_binary_const(b, OP_ADD, distance, loop->includes_bound);
    } else {
        distance = build_resize(b, TYPE_I64, build_binary_const(b, OP_SUB, distance, !loop->includes_bound), false);
        stride = build_binary_const(b, OP_UMAX, stride, 1); /* a loop that never runs may have any step */
        axis.count = build_resize(b, narrow, build_binary(b, OP_UDIV, distance, stride), false);
        axis.count = build_binary_const(b, OP_ADD, axis.count, 1);
    }
    axis.count = build_resize(b, TYPE_I64, build_select(b, is_run, axis.count, const_bits(fl->fn, narrow, 0)), false);
    return axis;
}

LoopSpace omp_measure_loops(FunctionLowering *fl, const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    LoopSpace space = {.directive = directive, .count = omp_i64(fl, 1)};
    space.axes = arena_zeroed(&fl->arena, Axis, nest->loops.count);
    for (uint32_t i = 0; i < nest->loops.count; i++) {
        space.axes[i] = lower_axis(fl, &nest->loops.at[i]);
        if (i < nest->shared_count)
            space.count = build_binary(&fl->b, OP_MUL, space.count, space.axes[i].count);
    }
    for (const Stmt *section = nest->loops.count ? NULL : directive->body->body; section; section = section->next)
        space.count =
            section == directive->body->body ? space.count : build_binary_const(&fl->b, OP_ADD, space.count, 1);
    return space;
}

/* `value + amount`, for an integer or a pointer. */
static Value advance(FunctionLowering *fl, Value value, Value amount, uint8_t flags)
{
    Type type = type_of(fl->fn, value);
    amount = build_resize(&fl->b, as_integer(type), amount, true);
    return is_pointer(type) ? build_ptr_add(&fl->b, value, amount, 0)
                            : build_binary_flagged(&fl->b, OP_ADD, flags, value, amount);
}

static Value value_at(FunctionLowering *fl, Value start, Value step, Value index)
{
    Type type = as_integer(type_of(fl->fn, start));
    Value amount =
        build_binary(&fl->b, OP_MUL, build_resize(&fl->b, type, index, false), build_resize(&fl->b, type, step, true));
    return advance(fl, start, amount, 0);
}

static void set_variable(FunctionLowering *fl, const Decl *variable, Value value)
{
    store_place(fl, variable_place(fl, variable), (Rvalue){.value = value});
}

static void set_counter(FunctionLowering *fl, const Axis *axis, Value index)
{
    set_variable(fl, axis->loop->counter, value_at(fl, axis->start, axis->step, index));
}

/* ---- Lanes ---- */

/* OP_NONE if lanes cannot each keep a part. */
static Opcode lane_operation(const OmpReduction *reduction)
{
    const CType *type = reduction->reducer->type;
    bool is_float = ctype_is_floating(type->kind == CTYPE_COMPLEX ? type->element : type);
    OmpOperator operation = reduction->reducer->operation;
    if (reduction->item.first->kind != EXPR_DECL || reduction->item.first->type->kind == CTYPE_ARRAY ||
        reduction->is_scan || (type->kind == CTYPE_COMPLEX && operation != OMP_REDUCE_ADD))
        return OP_NONE;
    switch (operation) {
    case OMP_REDUCE_ADD: return is_float ? OP_FADD : type->kind == CTYPE_BOOL ? OP_OR : OP_ADD;
    case OMP_REDUCE_MULTIPLY: return is_float ? OP_FMUL : OP_MUL;
    case OMP_REDUCE_BIT_AND: return OP_AND;
    case OMP_REDUCE_BIT_OR: return OP_OR;
    case OMP_REDUCE_BIT_XOR: return OP_XOR;
    case OMP_REDUCE_AND: return is_float ? OP_NONE : OP_UMIN; /* `&&` of any nonzero values is true */
    case OMP_REDUCE_OR: return is_float ? OP_NONE : OP_OR;
    case OMP_REDUCE_MIN: return is_float ? OP_FMIN : type->is_signed ? OP_SMIN : OP_UMIN;
    case OMP_REDUCE_MAX: return is_float ? OP_FMAX : type->is_signed ? OP_SMAX : OP_UMAX;
    case OMP_REDUCE_DECLARED: break;
    }
    return OP_NONE;
}

static bool is_asserted_independent(const OmpDirective *directive)
{
    return directive->leaves & LEAF(SIMD) || directive->nest.is_concurrent;
}

static bool may_be_limited_to_one_thread(const OmpDirective *directive)
{
    for (; directive; directive = directive->parent) {
        Int128 limit;
        if (directive->thread_limit && !(evaluate_integer(directive->thread_limit, &limit) && limit > 1))
            return true;
    }
    return false;
}

/* Whether the program cannot know which iterations share a thread, so that none may rely on another. */
static bool has_unknown_workers(const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    bool has_threads = directive->leaves & LEAF(PARALLEL) && directive->leaves & LEAF(FOR);
    bool has_teams = directive->leaves & LEAF(TEAMS) && directive->leaves & LEAF(DISTRIBUTE) && !directive->team_count;
    return ((has_threads && !may_be_limited_to_one_thread(directive)) || has_teams) && !directive->parallel_condition &&
           !directive->thread_count && !nest->chunk && !nest->team_chunk && nest->schedule != OMP_SCHEDULE_RUNTIME;
}

static bool may_use_lanes(const LoopSpace *space)
{
    const OmpDirective *directive = space->directive;
    const OmpLoopNest *nest = &directive->nest;
    bool is_allowed = true;
    if (nest->simd_condition && (!evaluate_condition(nest->simd_condition, &is_allowed) || !is_allowed))
        return false;
    if (nest->is_ordered || nest->safe_length == 1 || directive->is_cancelled)
        return false;
    for (uint32_t i = 0; i < space->privates.copies.count; i++) {
        const PrivateCopy *copy = &space->privates.copies.at[i];
        const OmpVariable *variable = copy->variable;
        bool is_changed = variable->is_written || variable->is_exposed;
        if (copy->reduction ? lane_operation(copy->reduction) == OP_NONE : variable->sharing & OMP_CONDITIONAL)
            return false;
        if (is_changed && (copy->storage != IN_SLOT || (variable->sharing & OMP_FIRSTPRIVATE && variable->is_written)))
            return false;
        /* This schedule tells where each thread starts, and what passes through memory is not followed. */
        bool is_in_memory = variable->is_exposed || is_aggregate(variable->decl->type);
        if (variable->sharing == OMP_PRIVATE && is_in_memory && nest->schedule == OMP_SCHEDULE_STATIC &&
            !is_asserted_independent(directive))
            return false;
    }
    return is_asserted_independent(directive) || has_unknown_workers(directive);
}

/* Whether the implementation, and not the program or its user, decides how many threads the loop is spread over. */
static bool leaves_workers_open(const OmpDirective *loop, const OmpDirective *teams)
{
    Int128 count;
    if (!omp_is_in_target_region(teams))
        return loop->leaves & LEAF(DISTRIBUTE) && !teams->team_count;
    return !(teams->team_count && evaluate_integer(teams->team_count, &count) && count == 1);
}

/* Not so if its parallel region is nested in another, where it has one thread. */
static bool has_threads_of_teams(const OmpDirective *directive)
{
    const OmpDirective *around = directive;
    while (around && !(around->leaves & LEAF(TEAMS))) {
        around = around->parent;
        if (around && around->leaves & LEAF(PARALLEL))
            return false;
    }
    return around && leaves_workers_open(directive, around);
}

static void mark_lane_loop(FunctionLowering *fl, const OmpDirective *directive)
{
    LaneHint hint = {.is_asserted = is_asserted_independent(directive),
                     .is_in_teams = has_threads_of_teams(directive),
                     .is_in_target = omp_is_in_target_region(directive),
                     .safe_lanes = min_u32(directive->nest.safe_length, MAX_LANES) & 255,
                     .wanted_lanes = min_u32(directive->nest.simd_length, MAX_LANES) & 255};
    build_inst(&fl->b, (Inst){.op = OP_LANE_LOOP, .hint = hint}, NO_VALUES);
}

static Value mark_partial(FunctionLowering *fl, Value value, Opcode operation)
{
    return build_inst(&fl->b, (Inst){.op = OP_LANE_PARTIAL, .type = type_of(fl->fn, value), .detail = operation},
                      VALUES(value));
}

static void begin_slot(FunctionLowering *fl, Value address)
{
    if (op_of(fl->fn, address) == OP_SLOT)
        build_inst(&fl->b, (Inst){.op = OP_SLOT_BEGIN}, VALUES(address));
}

/* Marks the reductions. Under `simd`, also says that nothing else private comes from the iteration before. */
static void mark_lane_state(FunctionLowering *fl, const LoopSpace *space)
{
    for (uint32_t i = 0; i < space->privates.copies.count; i++) {
        const PrivateCopy *copy = &space->privates.copies.at[i];
        if (copy->variable->sharing == OMP_PRIVATE && is_asserted_independent(space->directive))
            begin_slot(fl, copy->copy);
        if (!copy->reduction)
            continue;
        Place place = place_at(fl, copy->copy, copy->reduction->reducer->type);
        Rvalue partial = load_place(fl, place);
        partial.value = mark_partial(fl, partial.value, lane_operation(copy->reduction));
        if (partial.imaginary)
            partial.imaginary = mark_partial(fl, partial.imaginary, lane_operation(copy->reduction));
        store_place(fl, place, partial);
    }
}

/* ---- Scans. One thread runs the loop in order, and the original is the running total. ---- */

typedef enum { START_INPUT, ADD_INPUT, SHOW_TOTAL } ScanStep;

static void step_scan(FunctionLowering *fl, const LoopSpace *space, ScanStep step)
{
    for (uint32_t i = 0; i < space->privates.copies.count; i++) {
        const PrivateCopy *copy = &space->privates.copies.at[i];
        const OmpReducer *reducer = copy->reduction ? copy->reduction->reducer : NULL;
        if (reducer && step == START_INPUT) {
            omp_call_reducer(fl, copy, reducer->initialize, copy->copy, copy->original);
        } else if (reducer && step == ADD_INPUT) {
            omp_call_reducer(fl, copy, reducer->combine, copy->original, copy->copy);
        } else if (reducer) {
            Value size = build_binary(&fl->b, OP_MUL, copy->count, omp_i64(fl, reducer->type->size));
            build_memory(&fl->b, OP_MEMCPY, TYPE_VOID, aligned_access(reducer->type->alignment),
                         VALUES(copy->copy, copy->original, size));
        }
    }
}

void omp_lower_scan(FunctionLowering *fl, const OmpDirective *directive)
{
    const LoopSpace *space = omp_region(fl)->space;
    if (directive->is_inclusive)
        step_scan(fl, space, ADD_INPUT);
    step_scan(fl, space, directive->is_inclusive ? SHOW_TOTAL : START_INPUT);
}

/* ---- Running ---- */

static void lower_iteration(FunctionLowering *fl, LoopSpace *space)
{
    const OmpLoopNest *nest = &space->directive->nest;
    OmpRegionLowering *region = omp_region(fl);
    JumpTarget next = {.guarded = fl->guarded}, *outer_next = fl->continue_target;
    LoopSpace *outer_space = region->space;
    fl->continue_target = &next;
    region->space = space;
    if (nest->scan)
        step_scan(fl, space, nest->scan->is_inclusive ? START_INPUT : SHOW_TOTAL);
    lower_statement(fl, nest->loops.at[nest->shared_count - 1].stmt->body);
    continue_at(fl, &next.block);
    fl->b.loc = nest->loops.at[nest->shared_count - 1].stmt->loc;
    if (nest->scan && !nest->scan->is_inclusive)
        step_scan(fl, space, ADD_INPUT);
    fl->continue_target = outer_next;
    region->space = outer_space;
}

/* A variable that moves by a fixed step in each iteration. */
typedef struct Induction {
    const Decl *variable;
    Value cell, step, current;
    uint8_t flags;
} Induction;

typedef Array(Induction) Inductions;

/* The source's own increment overflows no sooner than this one. */
static uint8_t counter_flags(FunctionLowering *fl, const Axis *axis)
{
    const CType *type = axis->loop->counter->type;
    if (type->kind == CTYPE_POINTER || type->size < 4 || !is_const(fl->fn, axis->step) || fl->unit->options->wraps)
        return 0;
    if (!fits_signed(signed_const(fl->fn, axis->step), 32))
        return 0;
    return type->is_signed ? FLAG_NSW : axis->loop->counts_down ? 0 : FLAG_NUW;
}

static Inductions start_inductions(FunctionLowering *fl, const LoopSpace *space, Value position, Value index)
{
    const Axis *axis = &space->axes[space->directive->nest.shared_count - 1];
    Inductions inductions = {0};
    Induction counter = {axis->loop->counter, omp_new_cell(fl, value_at(fl, axis->start, axis->step, index)),
                         axis->step, NO_VALUE, counter_flags(fl, axis)};
    array_push(&fl->arena, &inductions, counter);
    for (uint32_t i = 0; i < space->privates.copies.count; i++) {
        const PrivateCopy *copy = &space->privates.copies.at[i];
        if (!copy->linear_start)
            continue;
        Value cell = omp_new_cell(fl, value_at(fl, copy->linear_start, copy->linear_step, position));
        array_push(&fl->arena, &inductions,
                   (Induction){.variable = copy->variable->decl, .cell = cell, .step = copy->linear_step});
    }
    return inductions;
}

/* Runs `length` iterations of the innermost loop from its `index`th, which is at `position` in the whole space. */
static void run_row(FunctionLowering *fl, LoopSpace *space, Value position, Value index, Value length)
{
    Builder *b = &fl->b;
    Inductions inductions = start_inductions(fl, space, position, index);
    Induction *counter = &inductions.at[0];
    Type type = lower_type(fl->unit, counter->variable->type);
    Value end = length;
    Predicate runs = ICMP_ULT;
    /* With a unit step the counter can count for itself. */
    if (const_equals(fl->fn, counter->step, 1) && counter->flags) {
        end = advance(fl, omp_get(fl, type, counter->cell, 0), length, 0);
        runs = counter->flags == FLAG_NSW ? ICMP_SLT : ICMP_ULT;
    } else {
        Induction own = {.cell = omp_new_cell(fl, omp_i64(fl, 0)), .step = omp_i64(fl, 1), .flags = FLAG_NUW};
        array_push(&fl->arena, &inductions, own);
        counter = &array_last(&inductions);
    }

    Block head = NO_BLOCK, done = NO_BLOCK;
    bool uses_lanes = may_use_lanes(space);
    begin_block(fl, &head);
    for (Induction *induction = inductions.at; induction < inductions.at + inductions.count; induction++)
        induction->current = omp_get(
            fl, induction->variable ? lower_type(fl->unit, induction->variable->type) : TYPE_I64, induction->cell, 0);
    if (uses_lanes)
        mark_lane_loop(fl, space->directive);
    Value is_inside = build_compare(b, runs, counter->current, end);
    branch_to(fl, space->is_single ? build_binary(b, OP_OR, space->is_single, is_inside) : is_inside, 0, NULL, &done);
    if (uses_lanes)
        mark_lane_state(fl, space);
    for (uint32_t i = 0; i < inductions.count && inductions.at[i].variable; i++) {
        if (uses_lanes && i == 0)
            begin_slot(fl, variable_address(fl, inductions.at[i].variable));
        set_variable(fl, inductions.at[i].variable, inductions.at[i].current);
    }
    lower_iteration(fl, space);
    for (const Induction *induction = inductions.at; induction < inductions.at + inductions.count; induction++)
        omp_put(fl, induction->cell, 0, advance(fl, induction->current, induction->step, induction->flags));
    if (space->is_single)
        branch_to(fl, space->is_single, 0, &done, NULL);
    jump_to(fl, &head);
    continue_at(fl, &done);
}

static void run_rows(FunctionLowering *fl, LoopSpace *space, Value begin, Value end)
{
    Builder *b = &fl->b;
    uint32_t last = space->directive->nest.shared_count - 1;
    Value *cells = arena_zeroed(&fl->arena, Value, last + 1), rest = begin;
    for (uint32_t i = last; i > 0; i--) {
        AxisPlace place = omp_place_on_axis(fl, space, i, rest);
        cells[i] = omp_new_cell(fl, place.index);
        rest = place.above;
    }
    cells[0] = omp_new_cell(fl, rest);
    Value position_cell = omp_new_cell(fl, begin);

    Block head = NO_BLOCK, done = NO_BLOCK;
    begin_block(fl, &head);
    for (uint32_t i = 0; i < last; i++)
        set_counter(fl, &space->axes[i], omp_get(fl, TYPE_I64, cells[i], 0));
    Value position = omp_get(fl, TYPE_I64, position_cell, 0), index = omp_get(fl, TYPE_I64, cells[last], 0);
    Value length = build_binary(b, OP_UMIN, build_binary(b, OP_SUB, end, position),
                                build_binary(b, OP_SUB, space->axes[last].count, index));
    run_row(fl, space, position, index, length);
    if (space->is_single)
        branch_to(fl, space->is_single, 0, &done, NULL);
    position = build_binary(b, OP_ADD, position, length);
    branch_to(fl, build_compare(b, ICMP_ULT, position, end), 0, NULL, &done);

    omp_put(fl, position_cell, 0, position);
    omp_put(fl, cells[last], 0, omp_i64(fl, 0));
    Value carry = omp_i64(fl, 1);
    for (uint32_t i = last; i-- > 0;) {
        Value next = build_binary(b, OP_ADD, omp_get(fl, TYPE_I64, cells[i], 0), carry);
        Value wraps = i ? build_compare(b, ICMP_EQ, next, space->axes[i].count) : const_int(fl->fn, TYPE_I1, 0);
        omp_put(fl, cells[i], 0, build_select(b, wraps, omp_i64(fl, 0), next));
        carry = build_resize(b, TYPE_I64, wraps, false);
    }
    jump_to(fl, &head);
    continue_at(fl, &done);
}

static void run_sections(FunctionLowering *fl, const LoopSpace *space, Value begin, Value end)
{
    CountedLoop loop = omp_begin_counted(fl, build_binary(&fl->b, OP_SUB, end, begin));
    Value chosen = build_binary(&fl->b, OP_ADD, begin, loop.index);
    int64_t number = 0;
    for (const Stmt *section = space->directive->body->body; section; section = section->next) {
        Block skipped = NO_BLOCK;
        branch_to(fl, build_compare_const(&fl->b, ICMP_EQ, chosen, number++), 0, NULL, &skipped);
        lower_statement(fl, section);
        continue_at(fl, &skipped);
    }
    omp_end_counted(fl, &loop);
}

static bool has_last_values(const Privates *privates)
{
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        if (privates->copies.at[i].variable->sharing & (OMP_LASTPRIVATE | OMP_LINEAR))
            return true;
    }
    return false;
}

void omp_run_chunk(FunctionLowering *fl, LoopSpace *space, Value begin, Value end)
{
    uint32_t axis_count = space->directive->nest.shared_count;
    if (axis_count == 0)
        run_sections(fl, space, begin, end);
    else if (axis_count == 1)
        run_row(fl, space, begin, begin, build_binary(&fl->b, OP_SUB, end, begin));
    else
        run_rows(fl, space, begin, end);
    if (!has_last_values(&space->privates))
        return;
    Block done = NO_BLOCK;
    branch_to(fl, build_compare(&fl->b, ICMP_EQ, end, space->count), 0, NULL, &done);
    for (uint32_t i = 0; i < axis_count; i++)
        set_counter(fl, &space->axes[i], space->axes[i].count);
    omp_keep_last_values(fl, &space->privates);
    continue_at(fl, &done);
}

/* ---- Dependences between iterations. An iteration is named by its number in the shared space, and then by its
 * number in each further ordered loop. ---- */

/* Stores the name of the iteration at these offsets from the present one, and gives an i1: whether there is one. */
static Value name_iteration(FunctionLowering *fl, const LoopSpace *space, const int64_t *offsets, Value name)
{
    Builder *b = &fl->b;
    const OmpLoopNest *nest = &space->directive->nest;
    Value exists = const_int(fl->fn, TYPE_I1, 1), shared = omp_i64(fl, 0);
    for (uint32_t i = 0; i < nest->loops.count; i++) {
        const Axis *axis = &space->axes[i];
        const CType *type = axis->loop->counter->type;
        Value counter = load_place(fl, variable_place(fl, axis->loop->counter)).value;
        Type integer = as_integer(type_of(fl->fn, counter));
        Value distance =
            build_binary(b, OP_SUB, build_resize(b, TYPE_I64, build_reinterpret(b, integer, counter), type->is_signed),
                         build_resize(b, TYPE_I64, build_reinterpret(b, integer, axis->start), type->is_signed));
        int64_t scale = type->kind == CTYPE_POINTER ? (int64_t)type->element->size : 1;
        distance = build_binary_const(b, OP_ADD, distance, offsets ? offsets[i] * scale : 0);
        Value index = build_binary(b, OP_SDIV, distance, axis->step);
        exists = build_binary(b, OP_AND, exists, build_compare(b, ICMP_ULT, index, axis->count));
        exists = build_binary(b, OP_AND, exists,
                              build_compare(b, ICMP_EQ, build_binary(b, OP_MUL, index, axis->step), distance));
        if (i < nest->shared_count)
            shared = build_binary(b, OP_ADD, build_binary(b, OP_MUL, shared, axis->count), index);
        else
            omp_put(fl, name, 8 * (size_t)(i - nest->shared_count + 1), index);
    }
    omp_put(fl, name, 0, shared);
    return exists;
}

/* The same for the iteration that comes before the present one, as an odometer is turned back. */
static Value name_previous_iteration(FunctionLowering *fl, const LoopSpace *space, Value name)
{
    Builder *b = &fl->b;
    const OmpLoopNest *nest = &space->directive->nest;
    name_iteration(fl, space, NULL, name);
    Value borrows = const_int(fl->fn, TYPE_I1, 1);
    for (uint32_t word = nest->loops.count - nest->shared_count + 1; word-- > 0;) {
        Value count = word ? space->axes[nest->shared_count + word - 1].count : space->count;
        Value index = omp_get(fl, TYPE_I64, name, 8 * (size_t)word),
              is_first = build_compare_const(b, ICMP_EQ, index, 0);
        Value before = build_binary_const(b, OP_SUB, build_select(b, is_first, count, index), 1);
        omp_put(fl, name, 8 * (size_t)word, build_select(b, borrows, before, index));
        borrows = build_binary(b, OP_AND, borrows, is_first);
    }
    return build_compare_const(b, ICMP_EQ, borrows, 0);
}

void omp_lower_doacross(FunctionLowering *fl, const OmpDirective *directive)
{
    const LoopSpace *space = omp_region(fl)->space;
    Value name = add_slot(fl->fn, 8 * (uint64_t)OMP_MAX_DOACROSS_DEPTH, 8);
    for (uint32_t i = 0; i < directive->sinks.count; i++) {
        Block skipped = NO_BLOCK;
        const int64_t *offsets = directive->sinks.at[i];
        Value exists = offsets ? name_iteration(fl, space, offsets, name) : name_previous_iteration(fl, space, name);
        branch_to(fl, exists, 0, NULL, &skipped);
        omp_call(fl, "wait_for_iteration", TYPE_VOID, VALUES(name));
        continue_at(fl, &skipped);
    }
    if (!directive->sinks.count) {
        name_iteration(fl, space, NULL, name);
        omp_call(fl, "finish_iteration", TYPE_VOID, VALUES(name));
    }
}
