/* Private copies of variables, and reductions.
 *
 * A combined construct makes each copy once, inside all of its leaves: a copy for the team as well would add nothing
 * that a program can see. So its reduction goes from threads straight to the original. */
#include "lower/omp/omp_lowering.h"

#include "front/tree/constant.h"

enum { LARGEST_REDUCTION_ON_STACK = 64 << 10 };

bool omp_has_sharing(const OmpDirective *directive, uint32_t all_of)
{
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if ((directive->variables.at[i].sharing & all_of) == all_of)
            return true;
    }
    return false;
}

static bool is_task(const OmpDirective *directive)
{
    return directive->leaves & (LEAF(TASK) | LEAF(TASKLOOP));
}

/* A predefined allocator gives ordinary memory, which a slot is too. Handle 0 is whichever is the default. */
static bool needs_allocator(const OmpVariable *variable)
{
    Int128 handle;
    return variable->allocator && (!evaluate_integer(variable->allocator, &handle) || handle == 0);
}

static void allocate_copy(FunctionLowering *fl, Privates *privates, PrivateCopy *copy, Value size, uint32_t align)
{
    const OmpVariable *variable = copy->variable;
    align = max_u32(align, variable->alignment);
    protect_stack_for(fl, variable->decl->type, variable->decl->is_address_taken);
    if (needs_allocator(variable)) {
        copy->storage = FROM_ALLOCATOR;
        copy->copy =
            omp_call(fl, "allocate", TYPE_PTR, VALUES(size, omp_i64(fl, align), lower_value(fl, variable->allocator)));
    } else if (is_const(fl->fn, size) &&
               (!copy->reduction || immediate_of(fl->fn, size) <= LARGEST_REDUCTION_ON_STACK)) {
        copy->copy = add_slot(fl->fn, immediate_of(fl->fn, size), align);
    } else if (copy->reduction) {
        copy->storage = IN_SCRATCH;
        copy->copy = omp_call(fl, "allocate_scratch", TYPE_PTR, VALUES(size));
    } else {
        if (!privates->saved_stack)
            privates->saved_stack = build_inst(&fl->b, (Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR}, NO_VALUES);
        copy->storage = ON_STACK;
        copy->copy =
            build_inst(&fl->b, (Inst){.op = OP_ALLOCA, .type = TYPE_PTR, .detail = log2_floor(align)}, VALUES(size));
    }
}

void omp_call_reducer(FunctionLowering *fl, const PrivateCopy *copy, const Decl *function, Value first, Value second)
{
    Global *callee = global_for_decl(fl->unit, function);
    CountedLoop loop = omp_begin_counted(fl, copy->count);
    Value offset = build_binary(&fl->b, OP_MUL, loop.index, omp_i64(fl, copy->reduction->reducer->type->size));
    build_call(&fl->b, callee->signature, const_global(fl->fn, callee, 0),
               VALUES(build_ptr_add(&fl->b, first, offset, FLAG_INBOUNDS),
                      build_ptr_add(&fl->b, second, offset, FLAG_INBOUNDS)));
    omp_end_counted(fl, &loop);
}

static void allocate_table(FunctionLowering *fl, Privates *privates, PrivateCopy *copy, Value size, uint32_t align)
{
    Block on_host = NO_BLOCK, done = NO_BLOCK;
    Value is_on_gpu = omp_is_on_gpu(fl), cell = omp_new_cell(fl, omp_null(fl));
    omp_begin_table_sum(fl, privates, copy, size);
    branch_to(fl, is_on_gpu, 0, NULL, &on_host);
    omp_put(fl, cell, 0, omp_open_table(fl, copy));
    jump_to(fl, &done);
    continue_at(fl, &on_host);
    allocate_copy(fl, privates, copy, size, align);
    omp_put(fl, cell, 0, copy->copy);
    continue_at(fl, &done);
    copy->copy = omp_get(fl, TYPE_PTR, cell, 0);
    copy->count = build_select(&fl->b, is_on_gpu, omp_i64(fl, 0), copy->count);
}

/* Only the section is copied, so the variable is bound to where its start would be. */
static void prepare_reduction(FunctionLowering *fl, Privates *privates, PrivateCopy *copy)
{
    Builder *b = &fl->b;
    const Decl *decl = copy->variable->decl;
    const OmpItem *item = &copy->reduction->item;
    const OmpReducer *reducer = copy->reduction->reducer;
    const OmpRegionLowering *region = omp_region(fl);
    const ReductionPlace *place = region->task == privates->directive
                                      ? &region->reduction_places[copy->reduction - region->task->reductions.at]
                                      : NULL;
    Value size = place ? place->size : lower_value(fl, item->size);
    copy->original = place ? place->first : lower_address(fl, item->first);
    copy->count = build_binary(b, OP_UDIV, size, omp_i64(fl, max_u64(reducer->type->size, 1)));
    uint32_t align = item->first->kind == EXPR_DECL ? decl->alignment : reducer->type->alignment;
    if (omp_is_table_sum(privates->directive, copy))
        allocate_table(fl, privates, copy, size, align);
    else
        allocate_copy(fl, privates, copy, size, align);
    omp_call_reducer(fl, copy, reducer->initialize, copy->copy, copy->original);

    copy->binding = copy->copy;
    if (item->first->kind == EXPR_DECL)
        return;
    bool is_pointer = decl->type->kind == CTYPE_POINTER;
    Value start = is_pointer ? load_place(fl, variable_place(fl, decl)).value : variable_address(fl, decl);
    Value back =
        build_binary(b, OP_SUB, build_reinterpret(b, TYPE_I64, start), build_reinterpret(b, TYPE_I64, copy->original));
    copy->binding = build_ptr_add(b, copy->copy, back, 0);
    if (is_pointer)
        copy->binding = omp_new_cell(fl, copy->binding);
}

static void prepare_copy(FunctionLowering *fl, Privates *privates, PrivateCopy *copy)
{
    const OmpDirective *directive = privates->directive;
    const OmpVariable *variable = copy->variable;
    const Decl *decl = variable->decl;
    uint32_t sharing = variable->sharing;
    if (sharing & (OMP_FIRSTPRIVATE | OMP_LASTPRIVATE | OMP_LINEAR))
        copy->original = variable_address(fl, decl);

    /* Capturing it made a copy already, and nothing else shares that one. */
    bool is_captured_copy = is_task(directive) || directive->leaves == LEAF(TARGET);
    if (sharing == OMP_FIRSTPRIVATE && !needs_allocator(variable) && !variable->alignment && is_captured_copy) {
        copy->storage = IN_PLACE;
        copy->binding = copy->copy = copy->original;
        return;
    }
    allocate_copy(fl, privates, copy, lower_size(fl, decl->type), decl->alignment);
    copy->binding = copy->copy;
    if (sharing & (OMP_FIRSTPRIVATE | OMP_CONDITIONAL))
        omp_copy_object(fl, copy->copy, copy->original, decl->type);
    if (sharing & OMP_LINEAR) {
        copy->linear_start = load_place(fl, variable_place(fl, decl)).value;
        copy->linear_step = lower_value(fl, variable->step);
        if (decl->type->kind == CTYPE_POINTER)
            copy->linear_step = build_binary(&fl->b, OP_MUL, copy->linear_step, lower_size(fl, decl->type->element));
    }
}

static void bind_copy(FunctionLowering *fl, const OmpDirective *directive, PrivateCopy *copy)
{
    const Decl *decl = copy->variable->decl;
    if (copy->reduction && (copy->reduction->takes_tasks || is_task(directive))) {
        MapValue *slot = map_slot(&fl->arena, &omp_region(fl)->reduction_originals, (uintptr_t)decl);
        copy->old_reduction_original = (Value)slot->number;
        slot->number = slot->number ? slot->number : variable_address(fl, decl);
    }
    copy->old_binding = bind_variable(fl, decl, copy->binding);
    copy->old_stability = omp_set_stability(fl, decl, copy->variable->is_exposed ? UNSTABLE : STABLE);
}

/* A thread that finishes early must not change an original from which another has yet to start its copy. */
static bool must_wait_for_readers(const OmpDirective *directive)
{
    if (is_task(directive) || !(directive->leaves & (LEAF(PARALLEL) | LEAF(FOR) | LEAF(SECTIONS) | LEAF(SCOPE))))
        return false;
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        if (directive->reductions.at[i].reducer->reads_original)
            return true;
    }
    return omp_has_sharing(directive, OMP_FIRSTPRIVATE | OMP_LASTPRIVATE) || omp_has_sharing(directive, OMP_LINEAR) ||
           omp_has_sharing(directive, OMP_CONDITIONAL);
}

Privates omp_begin_privates(FunctionLowering *fl, const OmpDirective *directive, bool are_joined)
{
    Privates privates = {.directive = directive};
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        PrivateCopy copy = {.variable = &directive->variables.at[i]};
        if (copy.variable->sharing & OMP_REDUCED)
            copy.reduction = omp_find_reduction(directive, copy.variable->decl);
        bool is_joined_by_target = copy.reduction && copy.reduction->is_joined && directive->leaves & LEAF(TARGET);
        if (!(copy.variable->sharing & OMP_OWN_COPY) || is_joined_by_target != are_joined)
            continue;
        if (copy.reduction)
            prepare_reduction(fl, &privates, &copy);
        else
            prepare_copy(fl, &privates, &copy);
        array_push(&fl->arena, &privates.copies, copy);
    }
    for (uint32_t i = 0; i < privates.copies.count; i++)
        bind_copy(fl, directive, &privates.copies.at[i]);
    if (!are_joined && must_wait_for_readers(directive))
        omp_barrier(fl);
    return privates;
}

void omp_keep_last_values(FunctionLowering *fl, const Privates *privates)
{
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        if (copy->variable->sharing & (OMP_LASTPRIVATE | OMP_LINEAR))
            omp_copy_object(fl, copy->original, copy->copy, copy->variable->decl->type);
    }
}

static bool is_pending(const PrivateCopy *copy)
{
    return copy->reduction && !copy->reduction->is_scan;
}

/* A table sum needs no folding on any machine. */
static bool is_folded(const PrivateCopy *copy)
{
    return is_pending(copy) && !copy->table.size;
}

static void combine_into_originals(FunctionLowering *fl, const Privates *privates, bool needs_lock)
{
    Exclusive exclusive = needs_lock ? omp_begin_exclusive(fl, NO_VALUE) : (Exclusive){0};
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        if (is_pending(copy))
            omp_call_reducer(fl, copy, copy->reduction->reducer->combine, copy->original, copy->copy);
    }
    if (needs_lock)
        omp_end_exclusive(fl, &exclusive);
}

/* Calls one of the operations that bring copies together, for each item. */
static void exchange_copies(FunctionLowering *fl, const Privates *privates, const char *operation, Value among)
{
    Builder *b = &fl->b;
    Value offset = omp_i64(fl, 0);
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        if (!is_folded(copy))
            continue;
        const OmpReducer *reducer = copy->reduction->reducer;
        Value size = omp_i64(fl, reducer->type->size),
              other = add_slot(fl->fn, reducer->type->size, reducer->type->alignment);
        omp_call(fl, operation, TYPE_VOID,
                 VALUES(omp_function_address(fl, reducer->combine), copy->copy, other, size,
                        omp_i64(fl, reducer->type->alignment), copy->count, offset, among));
        offset = build_binary(b, OP_ADD, offset, omp_reduction_bytes(fl, build_binary(b, OP_MUL, size, copy->count)));
    }
}

Value omp_reduction_bytes(FunctionLowering *fl, Value size)
{
    size = build_binary_const(&fl->b, OP_ADD, size, HEDDLE_REDUCTION_ALIGNMENT - 1);
    return build_binary_const(&fl->b, OP_AND, size, -HEDDLE_REDUCTION_ALIGNMENT);
}

/* ---- Small reductions travel together, as one record ---- */

enum { LARGEST_RECORD = 64 };

typedef struct Record {
    uint64_t *offsets; /* by copy */
    uint64_t size;
    uint32_t align;
} Record;

/* Its size is 0 if the copies do not make one. */
static Record lay_out_record(FunctionLowering *fl, const Privates *privates)
{
    Record record = {.offsets = arena_zeroed(&fl->arena, uint64_t, privates->copies.count), .align = 1};
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        if (!is_folded(copy))
            continue;
        const CType *type = copy->reduction->reducer->type;
        if (!const_equals(fl->fn, copy->count, 1) || !type->size)
            return (Record){0};
        record.offsets[i] = align_up(record.size, type->alignment);
        record.size = record.offsets[i] + type->size;
        record.align = max_u32(record.align, type->alignment);
    }
    record.size = align_up(record.size, record.align);
    return record.size <= LARGEST_RECORD && record.align <= HEDDLE_REDUCTION_ALIGNMENT ? record : (Record){0};
}

static Global *define_record_combiner(FunctionLowering *fl, const Privates *privates, const Record *record)
{
    Module *module = fl->unit->module;
    Global *combiner = module_add_internal(module, GLOBAL_FUNCTION, "omp.combine");
    combiner->signature = simple_signature(module, TYPE_VOID, 2, (Type[]){TYPE_PTR, TYPE_PTR});
    combiner->attributes |= ATTR_OUTLINED | ATTR_ALWAYS_INLINE | (fl->fn->global->attributes & ATTR_STRICT_FP);
    Builder b = builder_at_end(function_create(module, combiner), ENTRY_BLOCK);
    b.loc = combiner->loc = privates->directive->loc;
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        if (!is_folded(&privates->copies.at[i]))
            continue;
        Global *callee = global_for_decl(fl->unit, privates->copies.at[i].reduction->reducer->combine);
        int64_t offset = (int64_t)record->offsets[i];
        build_call(&b, callee->signature, const_global(b.fn, callee, 0),
                   VALUES(build_offset(&b, b.fn->params.at[0], offset), build_offset(&b, b.fn->params.at[1], offset)));
    }
    build_return(&b, NO_VALUES);
    return combiner;
}

typedef enum { PACK, UNPACK } Packing;

static void move_copies(FunctionLowering *fl, const Privates *privates, const Record *record, Value packed,
                        Packing packing)
{
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        if (!is_folded(copy))
            continue;
        Value field = build_offset(&fl->b, packed, (int64_t)record->offsets[i]);
        if (packing == PACK)
            omp_copy_object(fl, field, copy->copy, copy->reduction->reducer->type);
        else
            omp_copy_object(fl, copy->copy, field, copy->reduction->reducer->type);
    }
}

/* Gives an i1: whether this team goes on to change the originals. */
static Value fold_as_record(FunctionLowering *fl, const Privates *privates, const Record *record, Value among)
{
    Value mine = add_slot(fl->fn, record->size, record->align), other = add_slot(fl->fn, record->size, record->align);
    Value size = omp_i64(fl, record->size);
    build_memory(&fl->b, OP_MEMSET, TYPE_VOID, aligned_access(record->align),
                 VALUES(mine, const_int(fl->fn, TYPE_I8, 0), size)); /* for the padding */
    move_copies(fl, privates, record, mine, PACK);
    Value combine = const_global(fl->fn, define_record_combiner(fl, privates, record), 0);
    Value goes_on = omp_test(fl, "fold_record", VALUES(combine, mine, other, size, omp_i64(fl, record->align), among));
    move_copies(fl, privates, record, mine, UNPACK);
    return goes_on;
}

/* ---- Finishing ---- */

/* The runtime folds copies together as far as it likes, in a fixed order, and then lets those threads that still hold
 * a part through, one after another. */
static void reduce_together(FunctionLowering *fl, const Privates *privates, bool needs_lock)
{
    bool has_teams = privates->directive->leaves & LEAF(TEAMS);
    Value among = omp_i32(fl, has_teams ? HEDDLE_AMONG_TEAMS : HEDDLE_AMONG_THREADS);
    Block done = NO_BLOCK;
    Record record = lay_out_record(fl, privates);
    if (record.size)
        branch_to(fl, fold_as_record(fl, privates, &record, among), 0, NULL, &done);
    else
        exchange_copies(fl, privates, "fold_in_team", among);
    if (has_teams && !record.size) {
        branch_to(fl, omp_test(fl, "is_last_team", NO_VALUES), 0, NULL, &done);
        exchange_copies(fl, privates, "fold_teams", among);
    }
    branch_to(fl, omp_test(fl, "enter_reduction", VALUES(among)), 0, NULL, &done);
    combine_into_originals(fl, privates, needs_lock);
    omp_call(fl, "leave_reduction", TYPE_VOID, NO_VALUES);
    continue_at(fl, &done);
}

static void finish_reductions(FunctionLowering *fl, const Privates *privates)
{
    OmpLeaves leaves = privates->directive->leaves;
    bool has_any = false, has_tasks = is_task(privates->directive), is_joined = false;
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        has_any |= is_pending(copy);
        has_tasks |= copy->reduction && copy->reduction->takes_tasks;
        is_joined |= copy->reduction && copy->reduction->is_joined;
    }
    if (!has_any)
        return;
    bool spans_teams = leaves & LEAF(DISTRIBUTE) && !(leaves & LEAF(TEAMS));
    bool has_peers = leaves & (LEAF(TEAMS) | LEAF(PARALLEL) | LEAF(FOR) | LEAF(SECTIONS) | LEAF(SCOPE));
    /* A thread that was cancelled would never take its turn. */
    if (is_task(privates->directive) || is_joined || (has_peers && omp_region(fl)->cancelled_parallel))
        combine_into_originals(fl, privates, true);
    else if (has_peers)
        reduce_together(fl, privates, has_tasks || spans_teams);
    else
        combine_into_originals(fl, privates, spans_teams);
}

static void release_copy(FunctionLowering *fl, const PrivateCopy *copy)
{
    Block on_host = NO_BLOCK, done = NO_BLOCK;
    if (copy->table.size) {
        branch_to(fl, omp_is_on_gpu(fl), 0, NULL, &on_host);
        omp_close_table(fl, copy);
        jump_to(fl, &done);
        continue_at(fl, &on_host);
    }
    if (copy->storage == IN_SCRATCH || copy->storage == FROM_ALLOCATOR)
        omp_call(fl, copy->storage == IN_SCRATCH ? "free_scratch" : "free", TYPE_VOID, VALUES(copy->copy));
    continue_at(fl, &done);
}

void omp_end_privates(FunctionLowering *fl, Privates *privates)
{
    fl->b.loc = privates->directive->loc;
    finish_reductions(fl, privates);
    for (uint32_t i = 0; i < privates->copies.count; i++) {
        const PrivateCopy *copy = &privates->copies.at[i];
        const Decl *decl = copy->variable->decl;
        bind_variable(fl, decl, copy->old_binding);
        omp_set_stability(fl, decl, copy->old_stability);
        if (copy->reduction && (copy->reduction->takes_tasks || is_task(privates->directive)))
            map_slot(&fl->arena, &omp_region(fl)->reduction_originals, (uintptr_t)decl)->number =
                copy->old_reduction_original;
        release_copy(fl, copy);
    }
    if (privates->saved_stack)
        build_inst(&fl->b, (Inst){.op = OP_STACK_RESTORE}, VALUES(privates->saved_stack));
}
