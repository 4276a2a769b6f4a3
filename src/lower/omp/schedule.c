/* Shares out the iterations of a loop, or the sections of a `sections`, among teams and threads. */
#include "lower/omp/omp_lowering.h"

/* i32s. Those of a level that the construct does not share among are 0 and 1. */
typedef struct Workers {
    Value team, teams, thread, threads;
} Workers;

static Workers find_workers(FunctionLowering *fl, OmpLeaves leaves)
{
    const OmpRegionLowering *region = omp_region(fl);
    Workers workers = {omp_i32(fl, 0), omp_i32(fl, 1), omp_i32(fl, 0), omp_i32(fl, 1)};
    if (leaves & LEAF(DISTRIBUTE)) {
        workers.team = region->team ? region->team : omp_call(fl, "team", TYPE_I32, NO_VALUES);
        workers.teams = region->teams ? region->teams : omp_call(fl, "teams", TYPE_I32, NO_VALUES);
    }
    if (leaves & (LEAF(FOR) | LEAF(SECTIONS))) {
        workers.thread = omp_call(fl, "thread", TYPE_I32, NO_VALUES);
        workers.threads = omp_call(fl, "threads", TYPE_I32, NO_VALUES);
    }
    return workers;
}

static void run_all_on_first_worker(FunctionLowering *fl, LoopSpace *space, Workers workers)
{
    Block done = NO_BLOCK;
    Value number = build_binary(&fl->b, OP_OR, workers.team, workers.thread);
    branch_to(fl, build_compare_const(&fl->b, ICMP_EQ, number, 0), 0, NULL, &done);
    branch_to(fl, build_compare_const(&fl->b, ICMP_NE, space->count, 0), 0, NULL, &done);
    omp_run_chunk(fl, space, omp_i64(fl, 0), space->count);
    continue_at(fl, &done);
}

/* A loop has fewer iterations than its counter has values. */
static Type position_type(const OmpLoopNest *nest)
{
    return nest->shared_count == 1 && nest->loops.at[0].counter->type->size <= 4 ? TYPE_I32 : TYPE_I64;
}

/* With no schedule given, the machine chooses where each worker starts, how much it takes and how far it then skips.
 * On a GPU that comes to a plain grid-stride loop, or to no loop if the launch has a worker for each iteration. */
static void run_spread(FunctionLowering *fl, LoopSpace *space, Workers workers)
{
    Builder *b = &fl->b;
    omp_fit_to_launch(fl, space);
    Value worker = build_binary(b, OP_ADD, build_binary(b, OP_MUL, workers.team, workers.threads), workers.thread);
    Value all = build_binary(b, OP_MUL, workers.teams, workers.threads);
    Value is_distributed = omp_i32(fl, (space->directive->leaves & LEAF(DISTRIBUTE)) != 0);
    Value first = omp_call(fl, "spread_begin", TYPE_I64, VALUES(space->count, worker, all, is_distributed));
    Value size = omp_call(fl, "spread_size", TYPE_I64, VALUES(space->count, worker, all, is_distributed));
    Value stride = omp_call(fl, "spread_stride", TYPE_I64, VALUES(space->count, worker, all, is_distributed));
    space->is_single = omp_is_on_gpu(fl);

    Block head = NO_BLOCK, done = NO_BLOCK;
    Type type = position_type(&space->directive->nest);
    Value count = build_resize(b, type, space->count, false);
    branch_to(fl, build_compare(b, ICMP_ULT, first, build_resize(b, TYPE_I64, count, false)), 0, NULL, &done);
    /* A position below this has another after it, so the step never wraps. */
    Value step =
        build_resize(b, type, build_binary(b, OP_UMIN, stride, build_resize(b, TYPE_I64, count, false)), false);
    step = build_select(b, space->is_narrow, build_resize(b, type, stride, false), step);
    Value limit = build_binary(b, OP_SUB, count, step), cell = omp_new_cell(fl, build_resize(b, type, first, false));

    begin_block(fl, &head);
    Value position = omp_get(fl, type, cell, 0), begin = build_resize(b, TYPE_I64, position, false);
    Value end = build_binary(b, OP_ADD, begin, size);
    omp_run_chunk(fl, space, begin,
                  build_select(b, space->is_single, end, build_binary(b, OP_UMIN, end, space->count)));
    if (!is_const(fl->fn, space->is_covered))
        branch_to(fl, space->is_covered, 0, &done, NULL);
    /* A narrow position and a step are each below 2^31. */
    Value next = build_binary(b, OP_ADD, position, step), narrow = build_resize(b, TYPE_I32, next, false);
    omp_put(fl, cell, 0, build_select(b, space->is_narrow, build_resize(b, type, narrow, false), next));
    Value goes_on =
        build_select(b, space->is_narrow, build_compare(b, ICMP_ULT, narrow, build_resize(b, TYPE_I32, count, false)),
                     build_compare(b, ICMP_ULT, position, limit));
    branch_to(fl, goes_on, 0, &head, NULL);
    continue_at(fl, &done);
}

static Value ordered_counts(FunctionLowering *fl, const LoopSpace *space)
{
    const OmpLoopNest *nest = &space->directive->nest;
    if (!nest->ordered_depth)
        return omp_null(fl);
    Value counts = add_slot(fl->fn, 8 * (uint64_t)OMP_MAX_DOACROSS_DEPTH, 8);
    omp_put(fl, counts, 0, space->count);
    for (uint32_t i = nest->shared_count; i < nest->loops.count; i++)
        omp_put(fl, counts, 8 * (size_t)(i - nest->shared_count + 1), space->axes[i].count);
    return counts;
}

static Value describe_loop(FunctionLowering *fl, const LoopSpace *space, Workers workers)
{
    const OmpLoopNest *nest = &space->directive->nest;
    uint32_t schedule = space->directive->leaves & LEAF(SECTIONS) ? HEDDLE_SCHEDULE_DYNAMIC : (uint32_t)nest->schedule;
    schedule |= (nest->is_ordered ? HEDDLE_SCHEDULE_ORDERED : 0) | (nest->is_monotonic ? HEDDLE_SCHEDULE_MONOTONIC : 0);
    Value state = add_slot(fl->fn, sizeof(HeddleLoop), 8);
    omp_put(fl, state, offsetof(HeddleLoop, count), space->count);
    omp_put(fl, state, offsetof(HeddleLoop, chunk), omp_value_or(fl, nest->chunk, TYPE_I64, 0));
    omp_put(fl, state, offsetof(HeddleLoop, team_chunk), omp_value_or(fl, nest->team_chunk, TYPE_I64, 0));
    omp_put(fl, state, offsetof(HeddleLoop, ordered_counts), ordered_counts(fl, space));
    omp_put(fl, state, offsetof(HeddleLoop, schedule), omp_i32(fl, schedule));
    omp_put(fl, state, offsetof(HeddleLoop, ordered_depth),
            omp_i32(fl, nest->ordered_depth ? nest->loops.count - nest->shared_count + 1 : 0));
    omp_put(fl, state, offsetof(HeddleLoop, thread), workers.thread);
    omp_put(fl, state, offsetof(HeddleLoop, threads), workers.threads);
    omp_put(fl, state, offsetof(HeddleLoop, team), workers.team);
    omp_put(fl, state, offsetof(HeddleLoop, teams), workers.teams);
    return state;
}

static void run_scheduled(FunctionLowering *fl, LoopSpace *space, Value state)
{
    Block head = NO_BLOCK, done = NO_BLOCK;
    omp_call(fl, "begin_loop", TYPE_VOID, VALUES(state));
    begin_block(fl, &head);
    branch_to(fl, omp_test(fl, "next_chunk", VALUES(state)), 0, NULL, &done);
    Value begin = omp_get(fl, TYPE_I64, state, offsetof(HeddleLoop, begin)),
          end = omp_get(fl, TYPE_I64, state, offsetof(HeddleLoop, end));
    Block next = NO_BLOCK;
    branch_to(fl, build_compare(&fl->b, ICMP_ULT, begin, end), 0, NULL, &next);
    omp_run_chunk(fl, space, begin, end);
    continue_at(fl, &next);
    jump_to(fl, &head);
    continue_at(fl, &done);
}

static bool runs_on_one_worker(const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    return !(directive->leaves & (LEAF(FOR) | LEAF(SECTIONS) | LEAF(DISTRIBUTE))) || nest->scan ||
           (omp_has_sharing(directive, OMP_CONDITIONAL) && !nest->is_ordered);
}

bool omp_is_spread(const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    return !nest->schedule && !nest->has_team_schedule && !nest->is_ordered && nest->loops.count &&
           !runs_on_one_worker(directive);
}

void omp_lower_workshare(FunctionLowering *fl, const OmpDirective *directive)
{
    OmpRegionLowering *region = omp_region(fl);
    bool has_threads = directive->leaves & (LEAF(FOR) | LEAF(SECTIONS));
    bool is_serial = runs_on_one_worker(directive), is_spread = omp_is_spread(directive);

    LoopSpace space = omp_measure_loops(fl, directive);
    Workers workers = find_workers(fl, directive->leaves);
    Value state = is_serial || is_spread ? NO_VALUE : describe_loop(fl, &space, workers);
    space.privates = omp_begin_privates(fl, directive, false);

    CancelTarget cancelled = {.guarded = fl->guarded}, *outer = region->cancelled_workshare;
    region->cancelled_workshare = &cancelled;
    if (is_serial)
        run_all_on_first_worker(fl, &space, workers);
    else if (is_spread)
        run_spread(fl, &space, workers);
    else
        run_scheduled(fl, &space, state);
    continue_at(fl, &cancelled.block);
    region->cancelled_workshare = outer;
    if (state)
        omp_call(fl, "end_loop", TYPE_VOID, VALUES(state));

    omp_end_privates(fl, &space.privates);
    if (has_threads && !directive->is_nowait && !(directive->leaves & LEAF(PARALLEL)))
        omp_barrier(fl);
}
