/* OpenMP directives: sends each leaf to the file that lowers it, and lowers those that are a call or two. */
#include "lower/omp/omp_lowering.h"

#include <assert.h>
#include <string.h>

static void lower_privatized_body(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves)
{
    Privates privates = omp_begin_privates(fl, directive, false);
    Block skipped = NO_BLOCK;
    if (leaves & LEAF(MASKED)) {
        Value chosen = omp_value_or(fl, directive->filter, TYPE_I32, 0);
        branch_to(fl, build_compare(&fl->b, ICMP_EQ, omp_call(fl, "thread", TYPE_I32, NO_VALUES), chosen), 0, NULL,
                  &skipped);
    }
    lower_statement(fl, directive->body);
    continue_at(fl, &skipped);
    omp_end_privates(fl, &privates);
}

static void lower_masked_taskloop(FunctionLowering *fl, const OmpDirective *directive)
{
    Block skipped = NO_BLOCK;
    Value chosen = omp_value_or(fl, directive->filter, TYPE_I32, 0);
    branch_to(fl, build_compare(&fl->b, ICMP_EQ, omp_call(fl, "thread", TYPE_I32, NO_VALUES), chosen), 0, NULL,
              &skipped);
    omp_lower_taskloop(fl, directive);
    continue_at(fl, &skipped);
}

/* With `copyprivate` the first thread is the one, so that the others know whose values to take. */
static void lower_single(FunctionLowering *fl, const OmpDirective *directive)
{
    bool broadcasts = false;
    for (uint32_t i = 0; i < directive->variables.count; i++)
        broadcasts |= (directive->variables.at[i].sharing & OMP_COPYPRIVATE) != 0;
    Value is_chosen = broadcasts ? build_compare_const(&fl->b, ICMP_EQ, omp_call(fl, "thread", TYPE_I32, NO_VALUES), 0)
                                 : omp_test(fl, "single", NO_VALUES);
    Block skipped = NO_BLOCK;
    branch_to(fl, is_chosen, 0, NULL, &skipped);
    lower_privatized_body(fl, directive, 0);
    continue_at(fl, &skipped);
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const Decl *variable = directive->variables.at[i].decl;
        if (directive->variables.at[i].sharing & OMP_COPYPRIVATE)
            omp_call(fl, "broadcast", TYPE_VOID,
                     VALUES(variable_address(fl, variable), lower_size(fl, variable->type)));
    }
    if (!directive->is_nowait)
        omp_barrier(fl);
}

/* Named as gcc names it, so that its objects share the lock. */
static Value critical_lock(FunctionLowering *fl, const Name *label)
{
    if (!label)
        return omp_null(fl);
    Module *module = fl->unit->module;
    const Name *name = intern_format(&module->context->names, OMP_CRITICAL_PREFIX "%s", label->text);
    Global *lock = module_find(module, name);
    if (!lock) {
        lock = module_add(module, GLOBAL_VARIABLE, name);
        lock->linkage = LINKAGE_COMMON;
        lock->is_defined = true;
        lock->size = lock->align = 8;
    }
    return const_global(fl->fn, lock, 0);
}

static void lower_critical(FunctionLowering *fl, const OmpDirective *directive)
{
    Exclusive exclusive = omp_begin_exclusive(fl, critical_lock(fl, directive->label));
    lower_statement(fl, directive->body);
    omp_end_exclusive(fl, &exclusive);
}

static void lower_between(FunctionLowering *fl, const char *before, const OmpDirective *directive, const char *after)
{
    omp_call(fl, before, TYPE_VOID, NO_VALUES);
    lower_statement(fl, directive->body);
    omp_call(fl, after, TYPE_VOID, NO_VALUES);
}

static void lower_cancellation(FunctionLowering *fl, const OmpDirective *directive)
{
    OmpRegionLowering *region = omp_region(fl);
    OmpLeaf kind = directive->cancelled;
    CancelTarget *target = kind == OMP_PARALLEL    ? region->cancelled_parallel
                           : kind == OMP_TASKGROUP ? region->cancelled_task
                                                   : region->cancelled_workshare;
    int which = kind == OMP_PARALLEL    ? HEDDLE_CANCEL_PARALLEL
                : kind == OMP_TASKGROUP ? HEDDLE_CANCEL_TASKGROUP
                : kind == OMP_FOR       ? HEDDLE_CANCEL_LOOP
                                        : HEDDLE_CANCEL_SECTIONS;
    Value cancels = omp_i32(fl, directive->leaves == LEAF(CANCEL));
    if (directive->condition)
        cancels = build_resize(&fl->b, TYPE_I32, lower_condition(fl, directive->condition), false);
    omp_leave_if(fl, omp_test(fl, "cancel", VALUES(omp_i32(fl, which), cancels)), target);
}

/* An omp_depend_t is an address, then a kind. */
static void lower_depobj(FunctionLowering *fl, const OmpDirective *directive)
{
    Value object = lower_address(fl, directive->depobj.object);
    int64_t kind = directive->depobj.kind ? (int64_t)directive->depobj.kind : -1;
    if (directive->dependences.count) {
        omp_put(fl, object, 0, lower_address(fl, directive->dependences.at[0].object));
        kind = directive->dependences.at[0].kind;
    }
    omp_put(fl, object, 8, omp_i64(fl, (uint64_t)kind));
}

static void lower_interop(FunctionLowering *fl, const OmpDirective *directive)
{
    static const HeddleInteropAction actions[] = {
        [OMP_INIT_TARGET] = HEDDLE_INIT_TARGET,
        [OMP_INIT_TARGETSYNC] = HEDDLE_INIT_TARGETSYNC,
        [OMP_USE_INTEROP] = HEDDLE_USE_INTEROP,
        [OMP_DESTROY_INTEROP] = HEDDLE_DESTROY_INTEROP,
    };
    Value device = omp_value_or(fl, directive->device, TYPE_I32, HEDDLE_DEFAULT_DEVICE);
    for (uint32_t i = 0; i < directive->interops.count; i++) {
        const OmpInterop *interop = &directive->interops.at[i];
        Value object = lower_address(fl, interop->object);
        Value dependences = i == 0 ? omp_dependences(fl, directive) : omp_null(fl);
        build_call_named(&fl->b, OFFLOAD_ENTRY_PREFIX "interop", TYPE_VOID,
                         VALUES(object, omp_i32(fl, actions[interop->action]), device, dependences));
    }
}

static void lower_error(FunctionLowering *fl, const OmpDirective *directive)
{
    Global *message = omp_string(fl->unit, directive->label ? directive->label->text : "'#pragma omp error' was met");
    omp_call(fl, "error", TYPE_VOID, VALUES(const_global(fl->fn, message, 0), omp_i32(fl, directive->is_fatal)));
}

/* The call is never deferred, which `nowait` allows. */
static void lower_dispatch(FunctionLowering *fl, const OmpDirective *directive)
{
    if (directive->dependences.count)
        omp_call(fl, "wait_for_tasks", TYPE_VOID, VALUES(omp_dependences(fl, directive)));
    Value usual =
        directive->device ? build_call_named(&fl->b, "omp_get_default_device", TYPE_I32, NO_VALUES) : NO_VALUE;
    if (usual)
        build_call_named(&fl->b, "omp_set_default_device", TYPE_VOID, VALUES(lower_value(fl, directive->device)));
    lower_statement(fl, directive->body);
    if (usual)
        build_call_named(&fl->b, "omp_set_default_device", TYPE_VOID, VALUES(usual));
}

static void lower_simple_directive(FunctionLowering *fl, const OmpDirective *directive)
{
    switch ((OmpLeaf)trailing_zeros(directive->leaves)) {
    case OMP_SECTION:
    case OMP_ASSUME: lower_statement(fl, directive->body); break;
    case OMP_DISPATCH: lower_dispatch(fl, directive); break;
    case OMP_SINGLE: lower_single(fl, directive); break;
    case OMP_SCOPE:
        lower_privatized_body(fl, directive, 0);
        if (!directive->is_nowait)
            omp_barrier(fl);
        break;
    case OMP_TASK: omp_lower_task(fl, directive); break;
    case OMP_TASKGROUP: lower_between(fl, "begin_taskgroup", directive, "end_taskgroup"); break;
    case OMP_CRITICAL: lower_critical(fl, directive); break;
    case OMP_ORDERED:
        if (directive->is_for_simd)
            lower_between(fl, "keep_lanes_apart", directive, "keep_lanes_apart");
        else
            lower_between(fl, "enter_ordered", directive, "leave_ordered");
        break;
    case OMP_ATOMIC: omp_lower_atomic(fl, directive); break;
    case OMP_TARGET_DATA:
    case OMP_ENTER_DATA:
    case OMP_EXIT_DATA:
    case OMP_UPDATE:
    case OMP_MAPPER: omp_lower_data(fl, directive); break;
    case OMP_DOACROSS: omp_lower_doacross(fl, directive); break;
    case OMP_BARRIER: omp_barrier(fl); break;
    case OMP_TASKWAIT: omp_call(fl, "wait_for_tasks", TYPE_VOID, VALUES(omp_dependences(fl, directive))); break;
    case OMP_TASKYIELD: omp_call(fl, "yield", TYPE_VOID, NO_VALUES); break;
    case OMP_FLUSH: {
        Ordering ordering = directive->order ? omp_ordering(directive->order) : ORDER_SEQ_CST;
        build_memory(&fl->b, OP_FENCE, TYPE_VOID, (Access){.ordering = ordering, .scope = SCOPE_DEVICE}, NO_VALUES);
        break;
    }
    case OMP_CANCEL:
    case OMP_CANCELLATION_POINT: lower_cancellation(fl, directive); break;
    case OMP_SCAN: omp_lower_scan(fl, directive); break;
    case OMP_DEPOBJ: lower_depobj(fl, directive); break;
    case OMP_INTEROP: lower_interop(fl, directive); break;
    case OMP_ERROR: lower_error(fl, directive); break;
    case OMP_ALIAS: bind_variable(fl, directive->alias.variable, lower_value(fl, directive->alias.address)); break;
    default: assert(!"a leaf that combines is lowered with the others");
    }
}

void omp_lower_leaves(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves)
{
    if (leaves & LEAF(TARGET))
        omp_lower_target(fl, directive);
    else if (leaves & (LEAF(TEAMS) | LEAF(PARALLEL)))
        omp_lower_fork(fl, directive, leaves);
    else if (leaves & LEAF(TASKLOOP) && leaves & LEAF(MASKED))
        lower_masked_taskloop(fl, directive);
    else if (leaves & LEAF(TASKLOOP))
        omp_lower_taskloop(fl, directive);
    else if (leaves & (LOOP_LEAVES | LEAF(SECTIONS)))
        omp_lower_workshare(fl, directive);
    else if (leaves & ~LEAF(MASKED))
        lower_simple_directive(fl, directive);
    else
        lower_privatized_body(fl, directive, leaves);
}

void lower_omp(FunctionLowering *fl, const Stmt *statement)
{
    const OmpDirective *directive = statement->omp;
    fl->b.loc = directive->loc;
    /* The alternatives of a metadirective share a statement, whose labels each needs afresh. No jump crosses its edge.
     */
    Block *labels = fl->labels;
    if (directive->body)
        fl->labels = arena_zeroed(&fl->arena, Block, fl->decl->body->label_count);
    LocalScope scope = open_local_scope(fl);
    Value stack = directive->has_iterators
                      ? build_inst(&fl->b, (Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR}, NO_VALUES)
                      : NO_VALUE;
    if (directive->depends_on_all_memory)
        omp_call(fl, "wait_for_tasks", TYPE_VOID, VALUES(omp_null(fl)));
    omp_lower_leaves(fl, directive, directive->leaves);
    if (stack)
        build_inst(&fl->b, (Inst){.op = OP_STACK_RESTORE}, VALUES(stack));
    close_local_scope(fl, scope);
    fl->labels = labels;
}

void omp_lower_decl(UnitLowering *unit, const Decl *decl, Global *global)
{
    (void)unit;
    const OmpDeclInfo *info = decl->omp;
    global->attributes |= (info->is_on_device ? ATTR_DECLARE_TARGET : 0) | (info->is_linked ? ATTR_TARGET_LINK : 0) |
                          (info->is_host_only ? ATTR_HOST_ONLY : 0) | (info->is_device_only ? ATTR_DEVICE_ONLY : 0);
    /* Shared memory has no first value, and the host cannot copy to it. */
    bool is_devices_own = (info->is_on_device || decl->function) && !info->is_mapped;
    if (info->is_in_team_memory && is_devices_own && !decl->data)
        global->space = SPACE_SHARED;
}

/* The piece starts as a record with only its requirements, which src/parallel completes. Its addresses are the
 * functions that a device may be asked to call by pointer. */
void omp_lower_unit(UnitLowering *unit)
{
    const OmpUnitInfo *info = unit->tree->omp;
    for (uint32_t i = 0; i < info->device_decls.count; i++) {
        const Decl *decl = info->device_decls.at[i];
        bool is_needed =
            decl->linkage == CLINKAGE_EXTERNAL ? !decl->is_inline_only : decl->omp->is_mapped || decl->omp->is_indirect;
        if (!decl->is_defined || !is_needed)
            continue;
        Global *global = global_for_decl(unit, decl);
        if (decl->kind == DECL_FUNCTION && decl->omp->is_indirect) {
            Global *piece = omp_piece(unit);
            array_push(unit->module->arena, &piece->addresses, (DataAddress){.target = global, .size = 8});
        }
    }
    if (info->requires_shared_memory) {
        HeddlePiece piece = {.requirements = HEDDLE_REQUIRES_SHARED_MEMORY};
        omp_piece(unit)->data = (Bytes){arena_copy(unit->module->arena, &piece, sizeof piece), sizeof piece};
    }
}
