/* Constructs that use a device. Each becomes a HeddleSite in the object and a call that hands the offload runtime a
 * HeddleRequest. A target region is outlined with one word for each variable that enters it. */
#include "lower/omp/omp_lowering.h"

#include "front/tree/constant.h"

#include <ctype.h>

_Static_assert((int)OMP_MAP_TO == HEDDLE_MAP_TO && (int)OMP_MAP_FROM == HEDDLE_MAP_FROM &&
                   (int)OMP_MAP_ALWAYS == HEDDLE_MAP_ALWAYS && (int)OMP_MAP_DELETE == HEDDLE_MAP_DELETE &&
                   (int)OMP_MAP_PRESENT == HEDDLE_MAP_PRESENT && (int)OMP_MAP_IMPLICIT == HEDDLE_MAP_IMPLICIT,
               "map types pass through unchanged");

/* A construct's tables as they are gathered. */
typedef struct Site {
    FunctionLowering *fl;
    const OmpDirective *directive;
    HeddleSite fixed;
    Global *map_table;
    Buffer map_infos;
    Array(HeddleArgumentInfo) arguments;
    Value maps; /* the slot of HeddleMaps */
} Site;

static void add_address(Module *module, Global *variable, size_t offset, Global *target)
{
    array_push(module->arena, &variable->addresses, (DataAddress){.offset = offset, .target = target, .size = 8});
}

static Global *new_table(Module *module, const char *stem)
{
    Global *table = module_add_internal(module, GLOBAL_VARIABLE, stem);
    table->is_defined = true;
    table->align = 8;
    return table;
}

static void fill_table(Module *module, Global *table, const void *bytes, size_t size)
{
    table->data = (Bytes){arena_copy(module->arena, bytes, size), size};
    table->size = size;
}

Global *omp_piece(UnitLowering *unit)
{
    Global *piece = module_find_named(unit->module, OFFLOAD_PIECE_NAME);
    if (!piece) {
        piece = new_table(unit->module, OFFLOAD_PIECE_NAME);
        piece->size = sizeof(HeddlePiece);
    }
    return piece;
}

/* ---- Maps ---- */

/* `extra` is how many maps lowering may add of its own. */
static Site begin_site(FunctionLowering *fl, const OmpDirective *directive, HeddleAction action, uint32_t extra)
{
    SourcePosition position = source_position(fl->unit->context->sources, directive->loc);
    uint64_t capacity = (uint64_t)directive->maps.count + extra;
    return (Site){
        .fl = fl,
        .directive = directive,
        .fixed = {.line = position.line, .column = position.column, .action = action},
        .map_table = capacity ? new_table(fl->unit->module, "omp.maps") : NULL,
        .map_infos = buffer_make(&fl->arena),
        .maps = capacity ? add_slot(fl->fn, capacity * sizeof(HeddleMap), 8) : omp_null(fl),
    };
}

typedef struct MapValues {
    Value base, begin, size, pointer;
} MapValues;

static void put_map(FunctionLowering *fl, Value map, MapValues values)
{
    omp_put(fl, map, offsetof(HeddleMap, base), values.base);
    omp_put(fl, map, offsetof(HeddleMap, begin), values.begin);
    omp_put(fl, map, offsetof(HeddleMap, size), values.size);
    omp_put(fl, map, offsetof(HeddleMap, pointer), values.pointer);
}

/* Gives the map's anchor. */
static uint32_t add_map(Site *site, const char *text, const Decl *mapper, HeddleMapInfo info, MapValues values)
{
    FunctionLowering *fl = site->fl;
    size_t info_offset = site->map_infos.size, offset = site->fixed.map_count * sizeof(HeddleMap);
    buffer_append(&site->map_infos, &info, sizeof info);
    add_address(fl->unit->module, site->map_table, info_offset + offsetof(HeddleMapInfo, text),
                omp_string(fl->unit, text));
    if (mapper)
        add_address(fl->unit->module, site->map_table, info_offset + offsetof(HeddleMapInfo, mapper),
                    global_for_decl(fl->unit, mapper));
    put_map(fl, build_offset(&fl->b, site->maps, (int64_t)offset), values);
    return ++site->fixed.map_count;
}

static Value lower_dimensions(FunctionLowering *fl, const OmpItem *item)
{
    Value dimensions = add_slot(fl->fn, item->dimensions.count * sizeof(HeddleDimension), 8);
    for (uint32_t i = 0; i < item->dimensions.count; i++) {
        size_t offset = i * sizeof(HeddleDimension);
        omp_put(fl, dimensions, offset + offsetof(HeddleDimension, count),
                lower_value(fl, item->dimensions.at[i].count));
        omp_put(fl, dimensions, offset + offsetof(HeddleDimension, stride),
                lower_value(fl, item->dimensions.at[i].stride));
    }
    return dimensions;
}

/* A local pointer whose address goes nowhere has no copy on any device. */
static bool may_be_mapped(const Expr *pointer)
{
    const Decl *decl = pointer->kind == EXPR_DECL ? pointer->decl : NULL;
    return !decl || decl->storage != STORAGE_AUTOMATIC || decl->is_address_taken || (decl->omp && decl->omp->is_mapped);
}

static MapValues lower_item(FunctionLowering *fl, const OmpItem *item)
{
    const Expr *pointer = omp_base_pointer(item->first);
    MapValues values = {.begin = lower_address(fl, item->first)};
    values.size = lower_value(fl, item->size);
    values.base = pointer ? load_place(fl, lower_place(fl, pointer)).value
                          : lower_address(fl, omp_containing_object(item->first));
    values.pointer = pointer && may_be_mapped(pointer) ? lower_address(fl, pointer) : omp_null(fl);
    return values;
}

static MapValues lower_iterated_item(FunctionLowering *fl, const OmpItem *item)
{
    Value count = omp_count_combinations(fl, item->iterators), list = omp_new_array(fl, count, sizeof(HeddleMap));
    CountedLoop loop = omp_begin_counted(fl, count);
    omp_set_iterators(fl, item->iterators, loop.index);
    MapValues values = lower_item(fl, item);
    put_map(fl, omp_element(fl, list, loop.index, sizeof(HeddleMap)), values);
    omp_end_counted(fl, &loop);
    return (MapValues){list, list, build_binary_const(&fl->b, OP_MUL, count, sizeof(HeddleMap)), omp_null(fl)};
}

static void add_listed_maps(Site *site)
{
    FunctionLowering *fl = site->fl;
    for (uint32_t i = 0; i < site->directive->maps.count; i++) {
        const OmpMap *map = &site->directive->maps.at[i];
        const OmpItem *item = &map->item;
        HeddleMapInfo info = {.element_size = map->element_size, .type = map->type};
        MapValues values = item->iterators ? lower_iterated_item(fl, item) : lower_item(fl, item);
        if (item->iterators) {
            info.type |= HEDDLE_MAP_LIST;
        } else if (site->fixed.action == HEDDLE_UPDATE && (item->has_stride || item->dimensions.count > 1)) {
            info.dimension_count = item->dimensions.count;
            values.pointer = lower_dimensions(fl, item);
        }
        add_map(site, item->text, map->mapper, info, values);
    }
}

static Global *define_site(const Site *site, const Outline *region)
{
    UnitLowering *unit = site->fl->unit;
    Module *module = unit->module;
    const Name *file = source_position(unit->context->sources, site->directive->loc).file;
    HeddleSite fixed = site->fixed;
    fixed.argument_count = site->arguments.count;
    Global *global = new_table(module, OFFLOAD_SITE_STEM);
    fill_table(module, global, &fixed, sizeof fixed);
    global->attributes |= ATTR_CONSTANT;
    add_address(module, global, offsetof(HeddleSite, file), omp_string(unit, file ? file->text : ""));
    if (site->map_table) {
        fill_table(module, site->map_table, site->map_infos.at, site->map_infos.size);
        site->map_table->attributes |= ATTR_CONSTANT;
        add_address(module, global, offsetof(HeddleSite, maps), site->map_table);
    }
    if (site->arguments.count) {
        Bytes table = {(const uint8_t *)site->arguments.at, site->arguments.count * sizeof(HeddleArgumentInfo)};
        add_address(module, global, offsetof(HeddleSite, arguments),
                    module_add_constant(module, "omp.arguments", table, 4));
    }
    if (region) {
        add_address(module, global, offsetof(HeddleSite, region), omp_string(unit, region->body->name->text));
        add_address(module, global, offsetof(HeddleSite, run_on_host), region->entry);
        add_address(module, global, offsetof(HeddleSite, piece), omp_piece(unit));
    }
    return global;
}

static Value begin_request(const Site *site, const Outline *region, Value arguments)
{
    FunctionLowering *fl = site->fl;
    const OmpDirective *directive = site->directive;
    Value device = omp_value_or(fl, directive->device, TYPE_I32, HEDDLE_DEFAULT_DEVICE);
    if (directive->condition)
        device =
            build_select(&fl->b, lower_condition(fl, directive->condition), device, omp_i32(fl, HEDDLE_HOST_DEVICE));
    Value request = add_slot(fl->fn, sizeof(HeddleRequest), 8);
    omp_put(fl, request, offsetof(HeddleRequest, site), const_global(fl->fn, define_site(site, region), 0));
    omp_put(fl, request, offsetof(HeddleRequest, maps), site->maps);
    omp_put(fl, request, offsetof(HeddleRequest, arguments), arguments);
    omp_put(fl, request, offsetof(HeddleRequest, dependences), omp_dependences(fl, directive));
    omp_put(fl, request, offsetof(HeddleRequest, device), device);
    return request;
}

/* A file that never waits for tasks has nothing to gain from queued jobs, since none may outlast its code. */
static uint32_t deferral_flags(const FunctionLowering *fl, const OmpDirective *directive)
{
    if (!directive->is_nowait || directive->depends_on_all_memory)
        return 0;
    return HEDDLE_SITE_NOWAIT | (fl->unit->tree->omp->waits_for_tasks ? HEDDLE_SITE_MAY_STAY_QUEUED : 0);
}

static void submit(const Site *site, Value request)
{
    site->fl->b.loc = site->directive->loc;
    build_call_named(&site->fl->b, OFFLOAD_ENTRY_PREFIX "submit", TYPE_VOID, VALUES(request));
}

/* ---- Data constructs ---- */

static bool uses_device_address(const OmpVariable *variable)
{
    return variable->sharing & (OMP_DEVICE_POINTER | OMP_DEVICE_ADDRESS);
}

/* `use_device_ptr` and `use_device_addr` are arguments, which the runtime translates in place. */
static Value list_device_addresses(Site *site)
{
    FunctionLowering *fl = site->fl;
    const OmpDirective *directive = site->directive;
    Value arguments = add_slot(fl->fn, 8 * (uint64_t)max_u32(directive->variables.count, 1), 8);
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        if (!uses_device_address(variable))
            continue;
        bool is_pointer = variable->sharing & OMP_DEVICE_POINTER;
        HeddleArgumentInfo info = {.kind = HEDDLE_ARGUMENT_ADDRESS};
        for (uint32_t map = directive->maps.count; map > 0; map--) {
            const OmpItem *item = &directive->maps.at[map - 1].item;
            const Expr *pointer = omp_base_pointer(item->first);
            if (item->variable == variable->decl && (is_pointer ? pointer && pointer->kind == EXPR_DECL : !pointer))
                info.anchor = map;
        }
        Value address = is_pointer ? load_place(fl, variable_place(fl, variable->decl)).value
                                   : variable_address(fl, variable->decl);
        omp_put(fl, arguments, 8 * (size_t)site->arguments.count, address);
        array_push(&fl->arena, &site->arguments, info);
    }
    return arguments;
}

static void lower_data_region(Site *site)
{
    FunctionLowering *fl = site->fl;
    const OmpDirective *directive = site->directive;
    Value arguments = list_device_addresses(site), request = begin_request(site, NULL, arguments);
    submit(site, request);

    Value *old_bindings = arena_zeroed(&fl->arena, Value, directive->variables.count);
    for (uint32_t i = 0, position = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        if (!uses_device_address(variable))
            continue;
        Value address = omp_get(fl, TYPE_PTR, arguments, 8 * (size_t)position++);
        old_bindings[i] = bind_variable(fl, variable->decl,
                                        variable->sharing & OMP_DEVICE_POINTER ? omp_new_cell(fl, address) : address);
    }
    lower_statement(fl, directive->body);
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if (uses_device_address(&directive->variables.at[i]))
            bind_variable(fl, directive->variables.at[i].decl, old_bindings[i]);
    }
    fl->b.loc = directive->loc;
    build_call_named(&fl->b, OFFLOAD_ENTRY_PREFIX "end_data", TYPE_VOID, VALUES(request));
}

void omp_lower_data(FunctionLowering *fl, const OmpDirective *directive)
{
    OmpLeaves leaf = directive->leaves;
    HeddleAction action = leaf == LEAF(TARGET_DATA)  ? HEDDLE_BEGIN_DATA
                          : leaf == LEAF(ENTER_DATA) ? HEDDLE_ENTER_DATA
                          : leaf == LEAF(EXIT_DATA)  ? HEDDLE_EXIT_DATA
                          : leaf == LEAF(UPDATE)     ? HEDDLE_UPDATE
                                                     : HEDDLE_MAP_ELEMENT;
    Site site = begin_site(fl, directive, action, 0);
    site.fixed.flags = deferral_flags(fl, directive);
    add_listed_maps(&site);
    if (action == HEDDLE_BEGIN_DATA)
        lower_data_region(&site);
    else if (action == HEDDLE_MAP_ELEMENT)
        build_call_named(
            &fl->b, OFFLOAD_ENTRY_PREFIX "add_maps", TYPE_VOID,
            VALUES(lower_value(fl, directive->list), const_global(fl->fn, define_site(&site, NULL), 0), site.maps));
    else
        submit(&site, begin_request(&site, NULL, omp_null(fl)));
}

/* ---- The shape of a launch ---- */

/* Whether the host can evaluate an expression of the region without harm. With `must_agree`, it must also get what the
 * device would. */
static bool is_known_to_host(const OmpDirective *target, const Expr *expr, bool must_agree)
{
    if (!expr || expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT || expr->kind == EXPR_VARIABLE_SIZE)
        return true;
    if (expr->kind == EXPR_DECL) {
        const OmpVariable *variable = omp_find_variable(target, expr->decl);
        return variable && (!must_agree || variable->entry == OMP_ENTERS_COPIED) &&
               !(expr->type->qualifiers & QUALIFIER_VOLATILE);
    }
    if (expr->kind == EXPR_LOAD || expr->kind == EXPR_CONVERT || expr->kind == EXPR_MEMBER ||
        expr->kind == EXPR_NEGATE || expr->kind == EXPR_NOT || (expr->kind == EXPR_ADDRESS && !must_agree))
        return is_known_to_host(target, expr->operand, must_agree);
    bool divides = expr->kind == EXPR_DIVIDE || expr->kind == EXPR_REMAINDER;
    return IS_AMONG(expr->kind, EXPRS_EAGER_BINARY, EXPRS_LOGICAL) && (!divides || expr->right->kind == EXPR_INTEGER) &&
           is_known_to_host(target, expr->left, must_agree) && is_known_to_host(target, expr->right, must_agree);
}

/* What the host must tell the runtime about the teams and threads that a region starts. */
typedef struct Launch {
    LeagueShape shape;
    const OmpDirective *shaped;
    Value iterations, reduction_bytes;
    HostCounts counts;
    uint32_t flags;
} Launch;

/* The smaller of two limits, where 0 is none. */
static Value tighter(FunctionLowering *fl, Value a, Value b)
{
    Value least = build_binary(&fl->b, OP_UMIN, build_binary_const(&fl->b, OP_SUB, a, 1),
                               build_binary_const(&fl->b, OP_SUB, b, 1));
    return build_binary_const(&fl->b, OP_ADD, least, 1);
}

static bool has_known_bounds(const OmpDirective *target, const OmpDirective *loop, bool must_agree)
{
    for (uint32_t i = 0; i < loop->nest.loops.count; i++) {
        const OmpLoop *axis = &loop->nest.loops.at[i];
        if (!is_known_to_host(target, axis->start, must_agree) || !is_known_to_host(target, axis->bound, must_agree) ||
            !is_known_to_host(target, axis->step, must_agree))
            return false;
    }
    return true;
}

static void estimate_iterations(FunctionLowering *fl, const OmpDirective *target, const OmpDirective *loop,
                                Launch *launch)
{
    if (!has_known_bounds(target, loop, false))
        return;
    LoopSpace space = omp_measure_loops(fl, loop);
    launch->iterations = build_binary_const(&fl->b, OP_UMAX, space.count, 1);
    bool is_whole_region = loop == target || loop == omp_sole_directive(target->body);
    if (is_whole_region && omp_is_spread(loop) && has_known_bounds(target, loop, true))
        launch->counts = omp_count_on_host(fl, &space);
}

static void add_teams(FunctionLowering *fl, const OmpDirective *target, const OmpDirective *teams, Launch *launch)
{
    launch->flags |= HEDDLE_SITE_HAS_TEAMS;
    launch->shape.teams = tighter(fl, launch->shape.teams, omp_value_or(fl, teams->team_count, TYPE_I32, 0));
    if (teams != target)
        launch->shape.thread_limit =
            tighter(fl, launch->shape.thread_limit, omp_value_or(fl, teams->thread_limit, TYPE_I32, 0));
    for (uint32_t i = 0; i < teams->reductions.count; i++) {
        Value bytes = omp_reduction_bytes(fl, lower_value(fl, teams->reductions.at[i].item.size));
        launch->reduction_bytes = build_binary(&fl->b, OP_ADD, launch->reduction_bytes, bytes);
    }
    if (teams->leaves & LEAF(DISTRIBUTE))
        estimate_iterations(fl, target, teams, launch);
    if (teams->leaves & LEAF(DISTRIBUTE) || teams->has_distribute)
        launch->flags |= HEDDLE_SITE_IS_LOOP;
    if (teams->leaves & LEAF(FOR))
        launch->flags |= HEDDLE_SITE_DISTRIBUTES_THREADS;
}

/* A metadirective leaves its alternatives in a chain of `if`s. */
static void find_teams(FunctionLowering *fl, const OmpDirective *target, const Stmt *stmt, Launch *launch)
{
    for (; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF)
            find_teams(fl, target, stmt->body, launch);
        if (stmt->kind == STMT_IF)
            find_teams(fl, target, stmt->otherwise, launch);
        if (stmt->kind == STMT_OMP && stmt->omp->leaves & LEAF(TEAMS))
            add_teams(fl, target, stmt->omp, launch);
    }
}

/* The parallel construct that is all of the region, if the host can tell how many threads it wants. */
static const OmpDirective *whole_parallel(const OmpDirective *target)
{
    if (target->leaves != LEAF(TARGET))
        return target->leaves & LEAF(PARALLEL) ? target : NULL;
    const OmpDirective *inner = omp_sole_directive(target->body);
    return inner && inner->leaves & LEAF(PARALLEL) && is_known_to_host(target, inner->thread_count, true) &&
                   is_known_to_host(target, inner->parallel_condition, true)
               ? inner
               : NULL;
}

static Launch plan_launch(FunctionLowering *fl, const OmpDirective *target)
{
    Launch launch = {.shaped = whole_parallel(target), .iterations = omp_i64(fl, 0), .reduction_bytes = omp_i64(fl, 0)};
    launch.shape = (LeagueShape){omp_i32(fl, 0), omp_value_or(fl, target->thread_limit, TYPE_I32, 0),
                                 omp_i32(fl, target->most_threads)};
    if (launch.shaped)
        launch.shape.threads = omp_lower_thread_count(fl, launch.shaped);
    if (target->leaves & LEAF(TEAMS))
        add_teams(fl, target, target, &launch);
    else if (target->leaves == LEAF(TARGET))
        find_teams(fl, target, target->body, &launch);
    return launch;
}

/* Whether the threads share nothing that the region's own code holds, so that each can run that code for itself. */
static bool shares_no_locals(const OmpDirective *target)
{
    for (uint32_t i = 0; i < target->variables.count; i++) {
        const OmpVariable *variable = &target->variables.at[i];
        bool is_copied = variable->entry == OMP_ENTERS_COPIED || variable->entry == OMP_ENTERS_POINTING;
        if (target->leaves == LEAF(TARGET) && variable->sharing & (OMP_PRIVATE | OMP_FIRSTPRIVATE) &&
            (variable->is_written || variable->is_exposed || variable->allocator))
            return false;
        if (is_copied && omp_fits_word(variable->decl->type) && omp_changes_original(variable))
            return false;
    }
    return true;
}

/* ---- Target regions ---- */

static void enter_variable(Site *site, Outline *outline, const OmpVariable *variable)
{
    FunctionLowering *fl = site->fl;
    const Decl *decl = variable->decl;
    HeddleArgumentInfo info = {HEDDLE_ARGUMENT_ADDRESS, variable->anchor};
    if (variable->entry == OMP_ENTERS_POINTING || (variable->entry == OMP_ENTERS_COPIED && omp_fits_word(decl->type))) {
        info.kind = variable->entry == OMP_ENTERS_COPIED ? HEDDLE_ARGUMENT_BITS : HEDDLE_ARGUMENT_ADDRESS;
        omp_capture_value(outline, variable);
    } else {
        Value address = variable_address(fl, decl);
        if (variable->entry == OMP_ENTERS_COPIED)
            info.anchor = add_map(site, decl->name->text, NULL,
                                  (HeddleMapInfo){.element_size = decl->alignment, .type = HEDDLE_MAP_PRIVATE},
                                  (MapValues){address, address, lower_size(fl, decl->type), omp_null(fl)});
        if (variable->entry == OMP_ENTERS_RESIDENT)
            info.kind = HEDDLE_ARGUMENT_BITS;
        /* A struct may be only partly mapped. */
        bool is_whole =
            variable->entry == OMP_ENTERS_COPIED ||
            (variable->anchor && site->directive->maps.at[variable->anchor - 1].item.first->kind == EXPR_DECL &&
             (ctype_is_scalar(decl->type) || !(decl->omp && decl->omp->is_partly_mapped)));
        bool is_fixed =
            !omp_changes_original(variable) && (variable->entry == OMP_ENTERS_COPIED || omp_is_stable(fl, decl));
        omp_capture(outline, variable,
                    is_whole && is_fixed && omp_is_worth_a_snapshot(decl->type) ? CAPTURE_SNAPSHOT : CAPTURE_ADDRESS,
                    address);
    }
    array_push(&fl->arena, &site->arguments, info);
}

/* It becomes the name of a kernel, so it is plain ASCII. */
static const char *region_name(FunctionLowering *fl, uint32_t line)
{
    Module *module = fl->unit->module;
    char *function = arena_printf(&fl->arena, "%s", fl->decl->name->text);
    for (char *letter = function; *letter; letter++)
        *letter = isascii(*letter) && isalnum(*letter) ? *letter : '_';
    const char *name = arena_printf(&fl->arena, "__omp_%s_l%u", function, line);
    for (uint32_t copy = 2; module_find_named(module, name); copy++)
        name = arena_printf(&fl->arena, "__omp_%s_l%u_%u", function, line, copy);
    return name;
}

static Outline *outline_region(Site *site, const Launch *launch)
{
    FunctionLowering *fl = site->fl;
    const OmpDirective *directive = site->directive;
    Outline *outline = omp_new_outline(fl, directive);
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        if (directive->variables.at[i].entry)
            enter_variable(site, outline, &directive->variables.at[i]);
    }
    Value counts[] = {launch->shape.teams, launch->shape.thread_limit, launch->shape.threads};
    uint32_t positions[COUNT_OF(counts)] = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (!is_const(fl->fn, counts[i]))
            positions[i] = omp_capture(outline, NULL, CAPTURE_VALUE, counts[i]);
    }
    uint32_t first_count = omp_capture_counts(outline, &launch->counts);
    while (site->arguments.count < outline->captures.count)
        array_push(&fl->arena, &site->arguments, (HeddleArgumentInfo){.kind = HEDDLE_ARGUMENT_BITS});

    FunctionLowering *inner = omp_open_outline(outline, region_name(fl, site->fixed.line));
    outline->body->attributes |= ATTR_TARGET_REGION;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        counts[i] = is_const(fl->fn, counts[i]) ? omp_i32(inner, signed_const(fl->fn, counts[i]))
                                                : omp_captured(outline, positions[i]);
    OmpRegionLowering *region = omp_region(inner);
    region->shape = (LeagueShape){counts[0], counts[1], counts[2]};
    region->shaped = launch->shaped;
    omp_receive_counts(outline, &launch->counts, first_count);
    region->is_kernel = launch->shaped && shares_no_locals(directive);
    omp_lower_leaves(inner, directive, directive->leaves & ~LEAF(TARGET));
    omp_close_outline(outline);
    return outline;
}

void omp_lower_target(FunctionLowering *fl, const OmpDirective *directive)
{
    Privates joined = omp_begin_privates(fl, directive, true);
    Site site = begin_site(fl, directive, HEDDLE_LAUNCH, directive->variables.count);
    add_listed_maps(&site);
    Launch launch = plan_launch(fl, directive);
    site.fixed.flags = launch.flags | (joined.copies.count ? 0 : deferral_flags(fl, directive));
    Outline *outline = outline_region(&site, &launch);

    fl->b.loc = directive->loc;
    Value request = begin_request(&site, outline, omp_fill_record(outline));
    omp_put(fl, request, offsetof(HeddleRequest, iterations), launch.iterations);
    omp_put(fl, request, offsetof(HeddleRequest, reduction_bytes), launch.reduction_bytes);
    omp_put(fl, request, offsetof(HeddleRequest, teams), launch.shape.teams);
    omp_put(fl, request, offsetof(HeddleRequest, thread_limit), launch.shape.thread_limit);
    omp_put(fl, request, offsetof(HeddleRequest, threads), launch.shape.threads);
    submit(&site, request);
    omp_end_privates(fl, &joined);
}
