/* Moves a region into a function of its own, and lowers the constructs that start threads for one.
 *
 * A variable that nothing can change while the region runs is captured by value, so that the optimizer can keep it in
 * a register; any other by address. */
#include "lower/omp/omp_lowering.h"

#include "front/tree/constant.h"

enum { LARGEST_SNAPSHOT = 64 };

bool omp_is_stable(FunctionLowering *fl, const Decl *variable)
{
    if ((variable->omp && variable->omp->is_shared_with_task) ||
        variable->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC))
        return false;
    if (variable->storage == STORAGE_AUTOMATIC && constant_initializer(variable))
        return true;
    Stability stability = (Stability)map_get(&omp_region(fl)->stability, (uintptr_t)variable).number;
    return stability ? stability == STABLE : variable->storage == STORAGE_AUTOMATIC && !variable->is_address_taken;
}

Stability omp_set_stability(FunctionLowering *fl, const Decl *variable, Stability stability)
{
    MapValue *slot = map_slot(&fl->arena, &omp_region(fl)->stability, (uintptr_t)variable);
    Stability old = (Stability)slot->number;
    slot->number = stability;
    return old;
}

bool omp_fits_word(const CType *type)
{
    return ctype_is_scalar(type) && type->kind != CTYPE_COMPLEX && type->size <= 8;
}

bool omp_is_worth_a_snapshot(const CType *type)
{
    return type->kind != CTYPE_ARRAY && type->size <= LARGEST_SNAPSHOT && !(type->tag && type->tag->has_flexible_array);
}

bool omp_is_rebound(FunctionLowering *fl, const Decl *variable)
{
    return variable->storage == STORAGE_AUTOMATIC || map_get(&fl->rebindings, variable->index).number;
}

Outline *omp_new_outline(FunctionLowering *outer, const OmpDirective *directive)
{
    Outline *outline = arena_new(&outer->arena, Outline);
    outline->outer = outer;
    outline->directive = directive;
    outline->record_align = 8;
    return outline;
}

uint32_t omp_capture(Outline *outline, const OmpVariable *variable, CaptureKind kind, Value value)
{
    uint64_t size = kind == CAPTURE_COPY ? variable->decl->type->size : 8;
    uint32_t align = kind == CAPTURE_COPY ? max_u32(variable->decl->alignment, 8) : 8;
    Capture capture = {variable, kind, value, align_up(outline->record_size, align)};
    outline->record_size = capture.offset + size;
    outline->record_align = max_u32(outline->record_align, align);
    array_push(&outline->outer->arena, &outline->captures, capture);
    return outline->captures.count - 1;
}

void omp_capture_value(Outline *outline, const OmpVariable *variable)
{
    FunctionLowering *fl = outline->outer;
    omp_capture(outline, variable, CAPTURE_VALUE, load_place(fl, variable_place(fl, variable->decl)).value);
}

/* `restrict` still holds inside if no other capture can have been derived from the pointer. */
static bool keeps_restrict(const Outline *outline)
{
    for (uint32_t i = 0; i < outline->captures.count; i++) {
        const Decl *decl = outline->captures.at[i].variable ? outline->captures.at[i].variable->decl : NULL;
        const CType *type = decl ? omp_element_type(decl->type) : NULL;
        bool is_fresh = decl && decl->is_parameter && !decl->is_written && !decl->is_address_taken;
        if (decl && !ctype_is_arithmetic(type) && !is_fresh && !(type->qualifiers & QUALIFIER_RESTRICT))
            return false;
    }
    return true;
}

static const Signature *body_signature(const Outline *outline)
{
    FunctionLowering *fl = outline->outer;
    Param *params = arena_zeroed(&fl->arena, Param, outline->captures.count);
    bool may_restrict = fl->unit->options->optimize && keeps_restrict(outline);
    for (uint32_t i = 0; i < outline->captures.count; i++) {
        const Capture *capture = &outline->captures.at[i];
        params[i].type = type_of(fl->fn, capture->value);
        if (may_restrict && capture->variable && capture->kind == CAPTURE_VALUE &&
            capture->variable->decl->storage == STORAGE_AUTOMATIC &&
            capture->variable->decl->type->qualifiers & QUALIFIER_RESTRICT)
            params[i].attributes = PARAM_NOALIAS;
    }
    return intern_signature(fl->unit->module, (Signature){.param_count = outline->captures.count, .params = params});
}

/* The bytes of a `const` variable whose initializer is made of numbers, or else `address`. */
static Value constant_source(FunctionLowering *fl, const Decl *decl, Value address)
{
    const Initializer *initializer = constant_initializer(decl);
    const Expr *culprit;
    if (!initializer || decl->storage != STORAGE_AUTOMATIC || !fl->unit->options->optimize)
        return address;
    const StaticData *data = evaluate_initializer(&fl->arena, initializer, &culprit);
    if (!data || data->address_count)
        return address;
    Global *constant = module_add_constant(fl->unit->module, "omp.constant", data->bytes, decl->alignment);
    constant->size = decl->type->size;
    return const_global(fl->fn, constant, 0);
}

static void bind_capture(FunctionLowering *fl, const Capture *capture, Value value)
{
    const Decl *decl = capture->variable->decl;
    Value address = value;
    if (capture->kind == CAPTURE_VALUE || capture->kind == CAPTURE_SNAPSHOT) {
        address = add_slot(fl->fn, decl->type->size, decl->alignment);
        protect_stack_for(fl, decl->type, decl->is_address_taken);
    }
    if (capture->kind == CAPTURE_VALUE)
        store_place(fl, place_at(fl, address, decl->type->plain), (Rvalue){.value = value});
    else if (capture->kind == CAPTURE_SNAPSHOT)
        omp_copy_object(fl, address, constant_source(fl, decl, value), decl->type);
    bind_variable(fl, decl, address);
    omp_set_stability(fl, decl, capture->kind == CAPTURE_ADDRESS || capture->variable->is_exposed ? UNSTABLE : STABLE);
}

FunctionLowering *omp_open_outline(Outline *outline, const char *name)
{
    FunctionLowering *outer = outline->outer, *fl = &outline->inner;
    outline->body = module_add_internal(outer->unit->module, GLOBAL_FUNCTION, name);
    outline->body->signature = body_signature(outline);
    outline->body->attributes |= ATTR_OUTLINED;
    outline->body->cpu = outer->fn->global->cpu;
    begin_function(fl, outer->unit, outer->decl, outline->body);
    outline->body->loc = fl->b.loc = outline->directive->loc;
    /* Inlining would hide its variables from a debugger. */
    outline->body->attributes |=
        (fl->debug_scope ? 0 : ATTR_ALWAYS_INLINE) | (outer->fn->global->attributes & ATTR_STRICT_FP);
    fl->construct = outer->construct;
    fl->liberties = outer->liberties;
    fl->outer = outer;
    for (uint32_t i = 0; i < outline->captures.count; i++) {
        if (outline->captures.at[i].variable)
            bind_capture(fl, &outline->captures.at[i], omp_captured(outline, i));
    }
    return fl;
}

Value omp_captured(const Outline *outline, uint32_t position)
{
    return outline->inner.fn->params.at[position];
}

Value omp_captured_or_constant(Outline *outline, uint32_t position)
{
    const Function *outer = outline->outer->fn;
    Value value = outline->captures.at[position].value;
    return is_const(outer, value) ? const_bits(outline->inner.fn, type_of(outer, value), immediate_of(outer, value))
                                  : omp_captured(outline, position);
}

static void define_entry(Outline *outline)
{
    Module *module = outline->outer->unit->module;
    const Signature *signature = outline->body->signature;
    Global *entry = outline->entry = module_add_internal(
        module, GLOBAL_FUNCTION, arena_printf(&outline->outer->arena, "%s.entry", outline->body->name->text));
    entry->signature = simple_signature(module, TYPE_VOID, 1, (Type[]){TYPE_PTR});
    entry->loc = outline->directive->loc;
    entry->attributes |= outline->body->attributes & (ATTR_OUTLINED | ATTR_STRICT_FP);
    Builder b = builder_at_end(function_create(module, entry), ENTRY_BLOCK);
    b.loc = entry->loc;
    ValueList arguments = {arena_zeroed(&outline->outer->arena, Value, signature->param_count), signature->param_count};
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type type = signature->params[i].type;
        arguments.at[i] = build_offset(&b, b.fn->params.at[0], (int64_t)outline->captures.at[i].offset);
        if (outline->captures.at[i].kind != CAPTURE_COPY)
            arguments.at[i] = build_load(&b, type, arguments.at[i], natural_access(type));
    }
    build_call(&b, signature, const_global(b.fn, outline->body, 0), arguments);
    build_return(&b, NO_VALUES);
}

void omp_close_outline(Outline *outline)
{
    FunctionLowering *fl = &outline->inner;
    for (uint32_t i = 0; i < outline->captures.count; i++) {
        if (outline->captures.at[i].kind == CAPTURE_HEAP_COPY)
            omp_call(fl, "free_scratch", TYPE_VOID, VALUES(omp_captured(outline, i)));
    }
    build_return(&fl->b, NO_VALUES);
    end_flow(fl);
    end_function(fl);
    define_entry(outline);
}

Value omp_fill_record(Outline *outline)
{
    FunctionLowering *fl = outline->outer;
    if (!outline->captures.count)
        return omp_null(fl);
    Value record = add_slot(fl->fn, align_up(outline->record_size, 8), outline->record_align);
    for (uint32_t i = 0; i < outline->captures.count; i++) {
        const Capture *capture = &outline->captures.at[i];
        Value value = capture->value;
        if (capture->kind == CAPTURE_HEAP_COPY) {
            value = omp_call(fl, "allocate_scratch", TYPE_PTR, VALUES(lower_size(fl, capture->variable->decl->type)));
            omp_copy_object(fl, value, capture->value, capture->variable->decl->type);
        }
        if (capture->kind == CAPTURE_COPY)
            omp_copy_object(fl, build_offset(&fl->b, record, (int64_t)capture->offset), value,
                            capture->variable->decl->type);
        else
            omp_put(fl, record, capture->offset, value);
    }
    return record;
}

/* ---- teams and parallel ---- */

static void capture_for_threads(Outline *outline, const OmpVariable *variable)
{
    FunctionLowering *fl = outline->outer;
    const Decl *decl = variable->decl;
    if (!omp_needs_original(variable) || decl->storage == STORAGE_THREAD || !omp_is_rebound(fl, decl))
        return;
    bool is_fixed = !omp_changes_original(variable) && (variable->sharing & OMP_OWN_COPY || omp_is_stable(fl, decl));
    if (is_fixed && omp_fits_word(decl->type))
        omp_capture_value(outline, variable);
    else if (is_fixed && omp_is_worth_a_snapshot(decl->type))
        omp_capture(outline, variable, CAPTURE_SNAPSHOT, variable_address(fl, decl));
    else
        omp_capture(outline, variable, CAPTURE_ADDRESS, variable_address(fl, decl));
}

static LeagueShape lower_shape(FunctionLowering *fl, const OmpDirective *directive)
{
    LeagueShape shape = {omp_value_or(fl, directive->team_count, TYPE_I32, 0),
                         omp_value_or(fl, directive->thread_limit, TYPE_I32, 0), NO_VALUE};
    shape.threads = omp_lower_thread_count(fl, directive);
    return shape;
}

Value omp_lower_thread_count(FunctionLowering *fl, const OmpDirective *directive)
{
    Value threads = omp_value_or(fl, directive->thread_count, TYPE_I32, 0);
    if (directive->parallel_condition)
        threads = build_select(&fl->b, lower_condition(fl, directive->parallel_condition), threads, omp_i32(fl, 1));
    return threads;
}

/* Inside a target region, the host has worked out some of it. */
static LeagueShape shape_of_fork(FunctionLowering *fl, const OmpDirective *directive)
{
    const OmpRegionLowering *region = omp_region(fl);
    if (!region->shape.teams)
        return lower_shape(fl, directive);
    LeagueShape shape = region->shape;
    if (region->shaped != directive)
        shape.threads = omp_lower_thread_count(fl, directive);
    return shape;
}

/* Each thread's copy of a threadprivate variable starts as the first thread's, which must not change until all have
 * read it. */
static void copy_in(FunctionLowering *fl, const Outline *outline, uint32_t first)
{
    const OmpDirective *directive = outline->directive;
    uint32_t position = first;
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const Decl *decl = directive->variables.at[i].decl;
        if (!(directive->variables.at[i].sharing & OMP_COPYIN))
            continue;
        Block copied = NO_BLOCK;
        Value own = variable_address(fl, decl), source = omp_captured(outline, position++);
        branch_to(fl, build_compare(&fl->b, ICMP_EQ, own, source), 0, &copied, NULL);
        omp_copy_object(fl, own, source, decl->type);
        continue_at(fl, &copied);
    }
    if (position != first)
        omp_barrier(fl);
}

static Outline *outline_threads(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves)
{
    Outline *outline = omp_new_outline(fl, directive);
    bool hands_down_team = leaves & LEAF(DISTRIBUTE) && !(leaves & LEAF(TEAMS));
    if (hands_down_team) {
        omp_capture(outline, NULL, CAPTURE_VALUE, omp_call(fl, "team", TYPE_I32, NO_VALUES));
        omp_capture(outline, NULL, CAPTURE_VALUE, omp_call(fl, "teams", TYPE_I32, NO_VALUES));
    }
    const HostCounts *counts = &omp_region(fl)->host_counts;
    uint32_t first_count = counts->loop == directive ? omp_capture_counts(outline, counts) : 0;
    uint32_t first_copyin = outline->captures.count;
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if (directive->variables.at[i].sharing & OMP_COPYIN)
            omp_capture(outline, NULL, CAPTURE_VALUE, variable_address(fl, directive->variables.at[i].decl));
    }
    for (uint32_t i = 0; i < directive->variables.count; i++)
        capture_for_threads(outline, &directive->variables.at[i]);

    const char *kind = leaves & LEAF(PARALLEL) ? "parallel" : "teams";
    FunctionLowering *inner = omp_open_outline(outline, arena_printf(&fl->arena, "%s.%s", fl->decl->name->text, kind));
    OmpRegionLowering *region = omp_region(inner);
    if (hands_down_team) {
        region->team = omp_captured(outline, 0);
        region->teams = omp_captured(outline, 1);
    }
    if (counts->loop == directive)
        omp_receive_counts(outline, counts, first_count);
    copy_in(inner, outline, first_copyin);
    CancelTarget cancelled = {.guarded = inner->guarded};
    if (directive->is_cancelled && !(leaves & (LEAF(FOR) | LEAF(SECTIONS) | LEAF(TASKLOOP))))
        region->cancelled_parallel = &cancelled;
    omp_lower_leaves(inner, directive, leaves & ~(LEAF(TEAMS) | LEAF(PARALLEL)));
    continue_at(inner, &cancelled.block);
    omp_close_outline(outline);
    return outline;
}

void omp_lower_fork(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves)
{
    const OmpRegionLowering *region = omp_region(fl);
    LeagueShape shape = shape_of_fork(fl, directive);
    Outline *outline = outline_threads(fl, directive, leaves);
    fl->b.loc = directive->loc;
    Value entry = const_global(fl->fn, outline->entry, 0), record = omp_fill_record(outline);
    Value flags = omp_i32(fl, (leaves & LEAF(TEAMS) ? HEDDLE_FORK_HAS_TEAMS : 0) |
                                  (leaves & LEAF(DISTRIBUTE) ? HEDDLE_FORK_IS_LOOP : 0) |
                                  (region->is_kernel ? HEDDLE_FORK_IS_KERNEL : 0) |
                                  (int64_t)directive->placement << HEDDLE_FORK_PLACEMENT_SHIFT);
    if (!(leaves & LEAF(PARALLEL)))
        omp_call(fl, "fork_teams", TYPE_VOID, VALUES(entry, record, flags, shape.teams, shape.thread_limit));
    else if (leaves & LEAF(TEAMS))
        omp_call(fl, "fork_league", TYPE_VOID,
                 VALUES(entry, record, flags, shape.teams, shape.thread_limit, shape.threads));
    else
        omp_call(fl, "fork_threads", TYPE_VOID, VALUES(entry, record, flags, shape.threads));
}
