/* Explicit tasks. A task's record holds its firstprivate variables, since the task may outlive the code that made it.
 * A task loop is a loop that makes one task for each chunk. */
#include "lower/omp/omp_lowering.h"

/* `reduction` may be null. A task that joins one goes past the copies of the tasks around it. */
static Value original_for_task(FunctionLowering *fl, const OmpReduction *reduction, const Decl *decl)
{
    bool is_joined = reduction && reduction->is_joined;
    Value original =
        is_joined ? (Value)map_get(&omp_region(fl)->reduction_originals, (uintptr_t)decl).number : NO_VALUE;
    return original ? original : variable_address(fl, decl);
}

static void capture_for_task(Outline *outline, const OmpVariable *variable)
{
    FunctionLowering *fl = outline->outer;
    const Decl *decl = variable->decl;
    bool is_copied = variable->sharing & OMP_FIRSTPRIVATE && !(variable->sharing & OMP_LASTPRIVATE);
    if (!omp_needs_original(variable) || decl->storage == STORAGE_THREAD || (!is_copied && !omp_is_rebound(fl, decl)))
        return;

    Value address = original_for_task(fl, omp_find_reduction(outline->directive, decl), decl);
    if ((is_copied || (variable->sharing & OMP_OWN_COPY && !omp_changes_original(variable))) &&
        omp_fits_word(decl->type))
        omp_capture(outline, variable, CAPTURE_VALUE, load_place(fl, place_at(fl, address, decl->type)).value);
    else if (is_copied)
        omp_capture(outline, variable, decl->type->has_variable_size ? CAPTURE_HEAP_COPY : CAPTURE_COPY, address);
    else
        omp_capture(outline, variable, CAPTURE_ADDRESS, address);
}

/* A section's bounds have the values that they had when the task was made. */
static ReductionPlace place_reduction(FunctionLowering *fl, const OmpReduction *reduction)
{
    const Decl *decl = reduction->item.variable;
    Value original = original_for_task(fl, reduction, decl), binding = bind_variable(fl, decl, original);
    ReductionPlace place = {.first = lower_address(fl, reduction->item.first)};
    place.size = lower_value(fl, reduction->item.size);
    bind_variable(fl, decl, binding);
    return place;
}

static FunctionLowering *open_task(Outline *outline)
{
    FunctionLowering *fl = outline->outer;
    const OmpDirective *directive = outline->directive;
    const Decl *event = directive->event ? directive->event->decl : NULL;
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if (directive->variables.at[i].decl != event)
            capture_for_task(outline, &directive->variables.at[i]);
    }
    uint32_t position = outline->captures.count, count = directive->reductions.count;
    ReductionPlace *places = arena_zeroed(&fl->arena, ReductionPlace, count);
    for (uint32_t i = 0; i < count; i++) {
        places[i] = place_reduction(fl, &directive->reductions.at[i]);
        omp_capture(outline, NULL, CAPTURE_VALUE, places[i].first);
        omp_capture(outline, NULL, CAPTURE_VALUE, places[i].size);
    }

    FunctionLowering *inner = omp_open_outline(outline, arena_printf(&fl->arena, "%s.task", fl->decl->name->text));
    for (uint32_t i = 0; i < count; i++, position += 2)
        places[i] = (ReductionPlace){omp_captured(outline, position), omp_captured_or_constant(outline, position + 1)};
    omp_region(inner)->task = directive;
    omp_region(inner)->reduction_places = places;
    return inner;
}

typedef struct TaskClauses {
    Value may_defer, flags, priority;
} TaskClauses;

static TaskClauses lower_task_clauses(FunctionLowering *fl, const OmpDirective *directive)
{
    TaskClauses clauses = {omp_i32(fl, !directive->depends_on_all_memory), NO_VALUE,
                           omp_value_or(fl, directive->priority, TYPE_I32, 0)};
    if (directive->condition && !directive->depends_on_all_memory)
        clauses.may_defer = build_resize(&fl->b, TYPE_I32, lower_condition(fl, directive->condition), false);
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        if (directive->reductions.at[i].is_undeferred)
            clauses.may_defer = omp_i32(fl, 0);
    }
    int flags = (directive->is_untied ? HEDDLE_TASK_UNTIED : 0) |
                (directive->is_mergeable ? HEDDLE_TASK_MERGEABLE : 0) |
                (directive->dependences.count ? HEDDLE_TASK_DEPENDS : 0) |
                (directive->priority ? HEDDLE_TASK_HAS_PRIORITY : 0) | (directive->event ? HEDDLE_TASK_DETACHES : 0);
    clauses.flags = omp_i32(fl, flags);
    if (directive->final)
        clauses.flags = build_select(&fl->b, lower_condition(fl, directive->final),
                                     omp_i32(fl, flags | HEDDLE_TASK_FINAL), clauses.flags);
    return clauses;
}

static void start_task(Outline *outline, TaskClauses clauses)
{
    FunctionLowering *fl = outline->outer;
    const OmpDirective *directive = outline->directive;
    fl->b.loc = directive->loc;
    Value record = omp_fill_record(outline), dependences = omp_dependences(fl, directive);
    Value event = directive->event ? lower_address(fl, directive->event) : omp_null(fl);
    omp_call(fl, "task", TYPE_VOID,
             VALUES(const_global(fl->fn, outline->entry, 0), record, omp_i64(fl, outline->record_size),
                    omp_i64(fl, outline->record_align), clauses.may_defer, clauses.flags, dependences, clauses.priority,
                    event));
}

void omp_lower_task(FunctionLowering *fl, const OmpDirective *directive)
{
    TaskClauses clauses = lower_task_clauses(fl, directive);
    Outline *outline = omp_new_outline(fl, directive);
    /* libgomp puts a detached task's event in the first word of its record. */
    OmpVariable event = {.decl = directive->event ? directive->event->decl : NULL};
    if (event.decl)
        omp_capture(outline, &event, CAPTURE_VALUE, omp_i64(fl, 0));

    FunctionLowering *inner = open_task(outline);
    Privates privates = omp_begin_privates(inner, directive, false);
    CancelTarget cancelled = {.guarded = inner->guarded};
    omp_region(inner)->cancelled_task = &cancelled;
    lower_statement(inner, directive->body);
    continue_at(inner, &cancelled.block);
    omp_end_privates(inner, &privates);
    omp_close_outline(outline);
    start_task(outline, clauses);
}

/* Captures 0 and 1 are the chunk's bounds. */
static Outline *outline_chunk(FunctionLowering *fl, const LoopSpace *space)
{
    const OmpDirective *directive = space->directive;
    uint32_t axis_count = directive->nest.shared_count;
    Outline *outline = omp_new_outline(fl, directive);
    omp_capture(outline, NULL, CAPTURE_VALUE, space->count);
    omp_capture(outline, NULL, CAPTURE_VALUE, space->count);
    uint32_t position = omp_capture(outline, NULL, CAPTURE_VALUE, space->count);
    for (uint32_t i = 0; i < axis_count; i++) {
        omp_capture(outline, NULL, CAPTURE_VALUE, space->axes[i].start);
        omp_capture(outline, NULL, CAPTURE_VALUE, space->axes[i].step);
        omp_capture(outline, NULL, CAPTURE_VALUE, space->axes[i].count);
    }

    FunctionLowering *inner = open_task(outline);
    LoopSpace chunk = {.directive = directive, .axes = arena_zeroed(&inner->arena, Axis, axis_count)};
    chunk.count = omp_captured(outline, position++);
    for (uint32_t i = 0; i < axis_count; i++, position += 3) {
        chunk.axes[i] = (Axis){space->axes[i].loop, omp_captured(outline, position),
                               omp_captured_or_constant(outline, position + 1), omp_captured(outline, position + 2)};
    }
    chunk.privates = omp_begin_privates(inner, directive, false);
    CancelTarget cancelled = {.guarded = inner->guarded};
    omp_region(inner)->cancelled_task = &cancelled;
    omp_run_chunk(inner, &chunk, omp_captured(outline, 0), omp_captured(outline, 1));
    continue_at(inner, &cancelled.block);
    omp_end_privates(inner, &chunk.privates);
    omp_close_outline(outline);
    return outline;
}

void omp_lower_taskloop(FunctionLowering *fl, const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    Builder *b = &fl->b;
    TaskClauses clauses = lower_task_clauses(fl, directive);
    LoopSpace space = omp_measure_loops(fl, directive);
    Value grain = omp_value_or(fl, nest->grain_size, TYPE_I64, 0),
          wanted = omp_value_or(fl, nest->task_count, TYPE_I64, 0);
    /* One task in order knows which assignment was the last. */
    if (omp_has_sharing(directive, OMP_CONDITIONAL)) {
        grain = omp_i64(fl, 0);
        wanted = omp_i64(fl, 1);
    }
    Value fixed_grain = nest->is_strict ? grain : omp_i64(fl, 0);
    Value tasks = omp_call(fl, "count_tasks", TYPE_I64, VALUES(space.count, grain, wanted, fixed_grain));
    Outline *outline = outline_chunk(fl, &space);

    if (!directive->has_no_group)
        omp_call(fl, "begin_taskgroup", TYPE_VOID, NO_VALUES);
    CountedLoop loop = omp_begin_counted(fl, tasks);
    for (uint32_t i = 0; i < 2; i++) {
        Value task = build_binary_const(b, OP_ADD, loop.index, i);
        outline->captures.at[i].value =
            omp_call(fl, "task_begin", TYPE_I64, VALUES(space.count, task, tasks, fixed_grain));
    }
    start_task(outline, clauses);
    omp_end_counted(fl, &loop);
    if (!directive->has_no_group)
        omp_call(fl, "end_taskgroup", TYPE_VOID, NO_VALUES);
}
