/* Data sharing and mapping: the attributes that clauses give to variables, and the rules for all the others. */
#include "front/omp/omp_parser.h"
#include "ir/target.h"

OmpDeclInfo *omp_info(Parser *parser, Decl *decl)
{
    if (!decl->omp)
        decl->omp = arena_new(parser->arena, OmpDeclInfo);
    return decl->omp;
}

OmpUnitInfo *omp_unit_info(Parser *parser)
{
    if (!parser->unit->omp)
        parser->unit->omp = arena_new(parser->arena, OmpUnitInfo);
    return parser->unit->omp;
}

OmpVariable *omp_find_variable(const OmpDirective *directive, const Decl *decl)
{
    uint64_t position = map_get(&directive->variables_by_decl, (uintptr_t)decl).number;
    return position ? &directive->variables.at[position - 1] : NULL;
}

const OmpReduction *omp_find_reduction(const OmpDirective *directive, const Decl *decl)
{
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        if (directive->reductions.at[i].item.variable == decl)
            return &directive->reductions.at[i];
    }
    return NULL;
}

const OmpReduction *omp_find_task_reduction(const OmpDirective *directive, const Decl *decl)
{
    for (uint32_t i = 0; i < directive->open->task_reductions.count; i++) {
        if (directive->open->task_reductions.at[i].item.variable == decl)
            return &directive->open->task_reductions.at[i];
    }
    return NULL;
}

OmpVariable *omp_variable(Parser *parser, OmpDirective *directive, Decl *decl, SourceLoc loc)
{
    MapValue *position = map_slot(parser->arena, &directive->variables_by_decl, (uintptr_t)decl);
    if (!position->number) {
        array_push(parser->arena, &directive->variables, (OmpVariable){.decl = decl, .loc = loc});
        position->number = directive->variables.count;
    }
    return &directive->variables.at[position->number - 1];
}

bool omp_is_declared_inside(const OmpDirective *directive, const Decl *decl)
{
    if (decl->storage == STORAGE_AUTOMATIC)
        return decl->index >= directive->open->first_local;
    return decl->index >= directive->open->first_static && decl->linkage == CLINKAGE_NONE;
}

/* ---- Clauses ---- */

static bool may_combine(uint32_t old, uint32_t added)
{
    uint32_t both = (old | added) & ~(uint32_t)OMP_CONDITIONAL;
    return !old || (both == (OMP_FIRSTPRIVATE | OMP_LASTPRIVATE) && !(old & added));
}

static const char *objection_to(const Decl *decl, uint32_t sharing)
{
    const CType *type = decl->type;
    bool is_thread_local = decl->storage == STORAGE_THREAD;
    if (sharing & OMP_COPYIN && !is_thread_local)
        return "must be threadprivate to be in 'copyin'";
    if (is_thread_local && !(sharing & (OMP_COPYIN | OMP_COPYPRIVATE)))
        return "is threadprivate, so it cannot be in this clause";
    if (sharing & OMP_OWN_COPY && !type->is_complete)
        return "has an incomplete type";
    if (sharing & (OMP_PRIVATE | OMP_LASTPRIVATE | OMP_LINEAR) && type->qualifiers & QUALIFIER_CONST)
        return "is const, so its copy could never get a value";
    if (sharing & OMP_LINEAR && !ctype_is_integer(type) && type->kind != CTYPE_POINTER)
        return "must be an integer or a pointer to be linear";
    if (sharing & OMP_CONDITIONAL && !ctype_is_scalar(type))
        return "must be a scalar to be conditional";
    if (sharing & OMP_DEVICE_POINTER && type->kind != CTYPE_POINTER && type->kind != CTYPE_ARRAY)
        return "must be a pointer or an array to be in this clause";
    return NULL;
}

void omp_set_sharing(Parser *parser, OmpDirective *directive, Decl *decl, uint32_t sharing, SourceLoc loc)
{
    const char *objection = objection_to(decl, sharing);
    OmpVariable *variable = omp_variable(parser, directive, decl, loc);
    if (!objection && !may_combine(variable->sharing, sharing))
        objection = "is in more than one data-sharing clause";
    if (objection)
        error_at(parser, loc, "'%s' %s", decl->name->text, objection);
    else if (sharing == OMP_DEVICE_POINTER && decl->type->kind == CTYPE_ARRAY)
        variable->sharing |= OMP_DEVICE_ADDRESS;
    else
        variable->sharing |= sharing;
    decl->is_referenced = true;
}

/* ---- Target constructs ---- */

static bool is_own_storage(const OmpItem *item)
{
    return omp_containing_object(item->first)->kind == EXPR_DECL;
}

void omp_add_map(Parser *parser, OmpDirective *directive, OmpMap map)
{
    /* A constant cannot have changed, and may lie in memory that cannot be written. */
    bool is_const = omp_element_type(map.item.first->type)->qualifiers & QUALIFIER_CONST;
    if (is_const && is_own_storage(&map.item) && !map.mapper)
        map.type &= ~(uint32_t)OMP_MAP_FROM;
    array_push(parser->arena, &directive->maps, map);
}

static void add_implicit_map(Parser *parser, OmpDirective *directive, OmpItem item, uint32_t type)
{
    const CType *element = omp_element_type(item.first->type);
    OmpMap map = {item, type | OMP_MAP_IMPLICIT, omp_find_mapper(parser, NULL, element), element->size};
    omp_add_map(parser, directive, map);
}

static OmpItem item_for_variable(Parser *parser, const OmpVariable *variable)
{
    Expr *reference = make_reference(parser, variable->decl, variable->loc);
    return omp_whole_item(parser, reference, variable->decl->name->text, variable->loc);
}

/* Lets a variable enter by the maps from `first` on that start from it. Its own storage comes before what it points
 * to. */
static void enter_by_maps(OmpDirective *directive, uint32_t first)
{
    for (uint32_t i = first; i < directive->maps.count; i++) {
        const OmpItem *item = &directive->maps.at[i].item;
        OmpVariable *variable = item->variable ? omp_find_variable(directive, item->variable) : NULL;
        const Expr *pointer = omp_base_pointer(item->first);
        if (!variable || variable->entry == OMP_ENTERS_MAPPED)
            continue;
        if (is_own_storage(item) || (!variable->entry && pointer && pointer->kind == EXPR_DECL)) {
            variable->entry = is_own_storage(item) ? OMP_ENTERS_MAPPED : OMP_ENTERS_POINTING;
            variable->anchor = i + 1;
        }
    }
}

/* Makes room for one of the pointers that lead to an item. */
static void map_pointer(Parser *parser, OmpDirective *directive, const OmpItem *item, Expr *pointer)
{
    OmpItem holder =
        omp_whole_item(parser, pointer, arena_printf(parser->arena, "pointer in %s", item->text), item->loc);
    holder.iterators = item->iterators;
    add_implicit_map(parser, directive, holder, 0);
}

static bool maps_member_of(const OmpDirective *directive, uint32_t map_count, const Expr *record)
{
    for (uint32_t i = 0; i < map_count; i++) {
        const Expr *other = omp_containing_record(directive->maps.at[i].item.first);
        if (other && omp_same_expression(other, record))
            return true;
    }
    return false;
}

/* After `map(s.n, s.p[0:s.n])`, regions find only a part of `s` on the device. That part must have `s.p` in it. */
static void map_pointers_beside_members(Parser *parser, OmpDirective *directive)
{
    uint32_t count = directive->maps.count;
    for (uint32_t i = 0; i < count; i++) {
        OmpItem item = directive->maps.at[i].item;
        for (Expr *pointer = omp_base_pointer(item.first); pointer; pointer = omp_base_pointer(pointer)) {
            const Expr *record = omp_containing_record(pointer);
            if (record && maps_member_of(directive, count, record))
                map_pointer(parser, directive, &item, pointer);
        }
    }
}

/* For `a->b->c[0:n]`, the pointers on the way must be on the device too. */
static void map_base_pointers(Parser *parser, OmpDirective *directive)
{
    uint32_t count = directive->maps.count;
    for (uint32_t i = 0; i < count; i++) {
        OmpItem item = directive->maps.at[i].item;
        for (Expr *pointer = omp_base_pointer(item.first); pointer; pointer = omp_base_pointer(pointer)) {
            const OmpVariable *root = item.variable ? omp_find_variable(directive, item.variable) : NULL;
            bool is_in_root = omp_containing_object(pointer)->kind == EXPR_DECL;
            if (pointer->kind == EXPR_DECL || !root || (is_in_root && root->entry != OMP_ENTERS_MAPPED))
                continue;
            map_pointer(parser, directive, &item, pointer);
        }
    }
    enter_by_maps(directive, count);
}

static void enter_by_default(Parser *parser, OmpDirective *directive, OmpVariable *variable)
{
    const Decl *decl = variable->decl;
    const CType *type = decl->type;
    OmpCategory category = type->kind == CTYPE_POINTER ? CATEGORY_POINTER
                           : ctype_is_scalar(type)     ? CATEGORY_SCALAR
                                                       : CATEGORY_AGGREGATE;
    OmpDefaultMap rule = directive->open->default_maps[category];
    if (!decl->name)
        rule.behaviour = DEFAULTMAP_FIRSTPRIVATE; /* the length of an array */
    else if ((decl->omp && decl->omp->is_linked) ||
             (rule.behaviour == DEFAULTMAP_USUAL && category == CATEGORY_AGGREGATE))
        rule = (OmpDefaultMap){DEFAULTMAP_MAP, OMP_MAP_TO | OMP_MAP_FROM};

    if (rule.behaviour == DEFAULTMAP_NONE && !variable->sharing)
        error_at(parser, variable->loc, "'%s' needs a 'map' or data-sharing clause, because of 'defaultmap(none)'",
                 decl->name->text);
    else if (!type->is_complete)
        variable->entry = OMP_ENTERS_MAPPED; /* whatever of it is on the device already */
    else if (rule.behaviour == DEFAULTMAP_MAP)
        add_implicit_map(parser, directive, item_for_variable(parser, variable), rule.type);
    else if (rule.behaviour == DEFAULTMAP_USUAL && category == CATEGORY_POINTER &&
             type->element->kind != CTYPE_FUNCTION)
        variable->entry = OMP_ENTERS_POINTING;
    else
        variable->entry = OMP_ENTERS_COPIED;
}

static bool names_device_global(const OmpDirective *directive, const Decl *decl)
{
    for (const OmpDirective *outer = directive->parent; outer; outer = outer->parent) {
        const OmpVariable *variable = omp_find_variable(outer, decl);
        if (variable && variable->sharing & OMP_OWN_COPY)
            return false;
    }
    return (decl->omp && decl->omp->is_on_device) || decl->type->address_space == SPACE_SHARED;
}

static void enter_target(Parser *parser, OmpDirective *directive, OmpVariable *variable)
{
    const Decl *decl = variable->decl;
    uint32_t sharing = variable->sharing;
    if (decl->storage == STORAGE_THREAD) {
        error_at(parser, variable->loc, "a target region cannot use the thread-local '%s'", decl->name->text);
    } else if (names_device_global(directive, decl) && !(sharing & OMP_FIRSTPRIVATE) &&
               !(sharing & OMP_DEVICE_POINTER)) {
        variable->entry = OMP_ENTERS_NOT;
    } else if (!omp_needs_original(variable)) {
        variable->entry = OMP_ENTERS_NOT;
    } else if (sharing & OMP_DEVICE_POINTER) {
        variable->entry = OMP_ENTERS_COPIED;
    } else if (sharing & OMP_DEVICE_ADDRESS) {
        variable->entry = OMP_ENTERS_RESIDENT;
    } else if (variable->entry) {
        return;
    } else if (sharing & OMP_REDUCED) {
        add_implicit_map(parser, directive, omp_find_reduction(directive, decl)->item, OMP_MAP_TO | OMP_MAP_FROM);
    } else if (sharing & (OMP_LASTPRIVATE | OMP_LINEAR) && !variable->is_implicit) {
        add_implicit_map(parser, directive, item_for_variable(parser, variable), OMP_MAP_TO | OMP_MAP_FROM);
    } else if (sharing & OMP_FIRSTPRIVATE && !variable->is_implicit) {
        variable->entry = OMP_ENTERS_COPIED;
    } else {
        enter_by_default(parser, directive, variable);
    }
}

static void check_mapped_variable(Parser *parser, const OmpDirective *directive, const OmpVariable *variable)
{
    if (!variable->entry)
        return;
    /* A pointer to a section is firstprivate in any case. */
    uint32_t copies = variable->entry == OMP_ENTERS_MAPPED ? OMP_PRIVATE | OMP_FIRSTPRIVATE : OMP_PRIVATE;
    if (directive->leaves == LEAF(TARGET) && variable->sharing & copies)
        error_at(parser, variable->loc, "'%s' cannot be both mapped and private", variable->decl->name->text);
    else if (variable->sharing & (OMP_DEVICE_POINTER | OMP_DEVICE_ADDRESS))
        error_at(parser, variable->loc, "'%s' cannot be mapped, since another clause says that it is on the device",
                 variable->decl->name->text);
}

static void map_implicitly(Parser *parser, OmpDirective *directive)
{
    omp_unit_info(parser);
    enter_by_maps(directive, 0);
    for (uint32_t i = 0; i < directive->variables.count; i++)
        check_mapped_variable(parser, directive, &directive->variables.at[i]);
    map_base_pointers(parser, directive);
    uint32_t explicit_count = directive->maps.count;
    for (uint32_t i = 0; i < directive->variables.count; i++)
        enter_target(parser, directive, &directive->variables.at[i]);
    enter_by_maps(directive, explicit_count);
}

/* ---- Defaults ---- */

static void apply_default(Parser *parser, const OmpDirective *directive, OmpVariable *variable)
{
    const Decl *decl = variable->decl;
    OmpDefault rule = directive->open->default_sharing;
    if (variable->sharing || !variable->is_used || !decl->name || decl->storage == STORAGE_THREAD ||
        rule == DEFAULT_UNSET)
        return;
    if (rule == DEFAULT_NONE && !(decl->type->qualifiers & QUALIFIER_CONST)) {
        error_at(parser, variable->loc, "'%s' needs a data-sharing clause, because of 'default(none)'",
                 decl->name->text);
        note_at(parser, directive->loc, "the construct is here");
    } else if (rule != DEFAULT_SHARED && decl->is_file_scope &&
               !(omp_element_type(decl->type)->qualifiers & QUALIFIER_CONST)) {
        error_at(parser, variable->loc, "the global '%s' needs a data-sharing clause: 'default' cannot make it private",
                 decl->name->text);
    }
    variable->sharing = rule == DEFAULT_PRIVATE        ? OMP_PRIVATE
                        : rule == DEFAULT_FIRSTPRIVATE ? OMP_FIRSTPRIVATE
                                                       : OMP_SHARED;
    variable->is_implicit = true;
}

void omp_share_implicitly(Parser *parser, OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->variables.count; i++)
        apply_default(parser, directive, &directive->variables.at[i]);
    if (directive->leaves & LEAF(TARGET))
        map_implicitly(parser, directive);
    else if (directive->leaves & (LEAF(TARGET_DATA) | LEAF(ENTER_DATA)))
        map_pointers_beside_members(parser, directive);
    for (uint32_t i = 0; i < directive->maps.count; i++) {
        const OmpItem *item = &directive->maps.at[i].item;
        if (!is_own_storage(item) || !item->variable)
            continue;
        omp_info(parser, item->variable)->is_mapped = true;
        item->variable->omp->is_partly_mapped |= item->first->kind != EXPR_DECL;
    }
}

/* ---- Rules that depend on the constructs around ---- */

/* Whether every thread of the team around a construct sees the same object by this name. */
static bool is_shared_around(const OmpDirective *directive, const Decl *decl)
{
    if (directive->leaves & LEAF(PARALLEL))
        return true;
    for (const OmpDirective *outer = directive->parent; outer; outer = outer->parent) {
        const OmpVariable *variable = omp_find_variable(outer, decl);
        if (omp_is_declared_inside(outer, decl))
            return decl->storage != STORAGE_AUTOMATIC;
        if (variable && variable->sharing & OMP_OWN_COPY)
            return false;
        if (outer->leaves & (LEAF(PARALLEL) | LEAF(TEAMS)))
            return true;
        if (outer->leaves & LEAF(TARGET))
            return variable && variable->entry != OMP_ENTERS_COPIED && variable->entry != OMP_ENTERS_POINTING;
    }
    return decl->storage != STORAGE_AUTOMATIC;
}

/* The clause by which a worksharing construct or a distributed loop reads or sets the one original. Or null. */
static const char *clause_on_original(const OmpDirective *directive, const OmpVariable *variable)
{
    bool shares_work = directive->leaves & (LEAF(FOR) | LEAF(SECTIONS) | LEAF(SINGLE) | LEAF(SCOPE));
    if (variable->sharing & OMP_FIRSTPRIVATE && (shares_work || directive->leaves & LEAF(DISTRIBUTE)))
        return "firstprivate";
    if (!shares_work || variable->sharing & OMP_COUNTER)
        return NULL;
    if (variable->sharing & OMP_LASTPRIVATE)
        return "lastprivate";
    const OmpReduction *reduction = omp_find_reduction(directive, variable->decl);
    return reduction && is_own_storage(&reduction->item) ? "reduction" : NULL;
}

/* For a construct that works with the threads or teams of another. */
static void check_originals(Parser *parser, const OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        const Decl *decl = variable->decl;
        const char *clause = clause_on_original(directive, variable);
        if (clause && !is_shared_around(directive, decl))
            error_at(parser, variable->loc,
                     "'%s' is private around this '%s', but must be shared to be in its '%s' clause", decl->name->text,
                     directive->name, clause);
        if (variable->sharing & OMP_COPYPRIVATE && decl->storage != STORAGE_THREAD && is_shared_around(directive, decl))
            error_at(parser, variable->loc,
                     "'%s' is shared around this 'single', but must be private to be in 'copyprivate'",
                     decl->name->text);
    }
}

/* The reduction of a variable that a construct in this function has set up around a task, or null. */
static const OmpReduction *visible_reduction(const OmpDirective *task, const Decl *decl)
{
    const OmpReduction *reduction = NULL;
    for (const OmpDirective *outer = task->parent; outer && !reduction; outer = outer->parent) {
        reduction = omp_find_reduction(outer, decl);
        if (!reduction)
            reduction = omp_find_task_reduction(outer, decl);
    }
    return reduction;
}

/* Whether the name stands for a thread's part of a reduction, which a task's copy would never be added to. */
static bool is_reduced_by_threads(const OmpDirective *task, const Decl *decl)
{
    for (const OmpDirective *outer = task->parent; outer; outer = outer->parent) {
        const OmpVariable *variable = omp_find_variable(outer, decl);
        if (variable && variable->sharing & OMP_OWN_COPY)
            return variable->sharing & OMP_REDUCED && !(outer->leaves & (LEAF(TASK) | LEAF(TASKLOOP)));
    }
    return false;
}

static void share_with_task(Parser *parser, OmpDirective *task)
{
    for (uint32_t i = 0; i < task->variables.count; i++) {
        OmpVariable *variable = &task->variables.at[i];
        Decl *decl = variable->decl;
        if (!variable->sharing && decl->storage != STORAGE_THREAD && (!decl->name || !is_shared_around(task, decl))) {
            if (variable->is_written && is_reduced_by_threads(task, decl))
                error_at(parser, variable->loc, "a task needs 'in_reduction' to change the reduction variable '%s'",
                         decl->name->text);
            variable->sharing = OMP_FIRSTPRIVATE;
        }
        if (omp_changes_original(variable) || !(variable->sharing & OMP_OWN_COPY))
            omp_info(parser, decl)->is_shared_with_task = true;
    }
    for (uint32_t i = 0; i < task->reductions.count; i++) {
        OmpReduction *reduction = &task->reductions.at[i];
        if (!reduction->is_joined)
            continue;
        const OmpReduction *joined = visible_reduction(task, reduction->item.variable);
        if (joined && joined->reducer != reduction->reducer)
            error_at(parser, reduction->item.loc, "'%s' joins a reduction that has another operator",
                     reduction->item.text);
        reduction->is_undeferred = !joined && !is_own_storage(&reduction->item);
    }
}

void omp_share_in_context(Parser *parser, OmpDirective *directive)
{
    if (directive->leaves & (LEAF(TASK) | LEAF(TASKLOOP)))
        share_with_task(parser, directive);
    else if (!(directive->leaves & (LEAF(TARGET) | LEAF(TEAMS))))
        check_originals(parser, directive);
    for (uint32_t i = 0; i < directive->open->children.count; i++)
        omp_share_in_context(parser, directive->open->children.at[i]);
}
