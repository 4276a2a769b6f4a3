/* Scopes, and the look-up of names in them. A look-up parses the declarations of that name that it can see. */
#include "front/cxx/cxx.h"

#include <string.h>

enum { EVERYWHERE = UINT32_MAX, DEEPEST_DIRECTIVES = 8 };

typedef struct Entry {
    PendingList pending;
    EntityList entities;
} Entry;

NameScope *new_scope(Parser *parser, ScopeKind kind, NameScope *parent)
{
    NameScope *scope = arena_new(&parser->scratch, NameScope);
    *scope = (NameScope){.kind = kind,
                         .id = parser->cxx->scope_count++,
                         .parent = parent,
                         .has_placeholders = parent && parent->has_placeholders,
                         .has_packs = parent && parent->has_packs};
    return scope;
}

NameScope *enclosing_namespace(NameScope *scope)
{
    while (scope->kind != SCOPE_NAMESPACE)
        scope = scope->parent;
    return scope;
}

static uint64_t entry_key(Parser *parser, const NameScope *scope, const Identifier *name)
{
    if (scope->kind == SCOPE_NAMESPACE)
        read_packed_name(parser, name);
    return pair_key(scope->id, name->name->id);
}

static Entry *find_entry(Parser *parser, const NameScope *scope, const Identifier *name)
{
    return map_get(&parser->cxx->entries, entry_key(parser, scope, name)).pointer;
}

static Entry *make_entry(Parser *parser, const NameScope *scope, const Identifier *name)
{
    MapValue *slot = map_slot(&parser->scratch, &parser->cxx->entries, entry_key(parser, scope, name));
    if (!slot->pointer)
        slot->pointer = arena_new(&parser->scratch, Entry);
    return slot->pointer;
}

Entity *new_entity(Parser *parser, Entity entity)
{
    return arena_copy(&parser->scratch, &entity, sizeof entity);
}

Entity *declare_name(Parser *parser, NameScope *scope, Identifier *name, Entity entity)
{
    entity.member_of = scope->kind == SCOPE_CLASS ? scope->record : NULL;
    entity.access = entity.member_of ? parser->cxx->context.access : MEMBER_PUBLIC;
    Entity *added = new_entity(parser, entity);
    Entry *entry = make_entry(parser, scope, name);
    array_push(&parser->scratch, &entry->entities, added);
    scope->has_packs |= entity.kind == ENTITY_PACK;
    return added;
}

void add_pending(Parser *parser, NameScope *scope, const Identifier *name, Pending *pending)
{
    Entry *entry = make_entry(parser, scope, name);
    array_push(&parser->scratch, &entry->pending, pending);
    /* A packed declaration of several names may come out of turn. */
    Pending **slot = &array_last(&entry->pending);
    for (; slot > entry->pending.at && slot[-1]->outline.first > pending->outline.first; slot--)
        *slot = slot[-1];
    *slot = pending;
}

EntityList declared_in(Parser *parser, const NameScope *scope, const Identifier *name)
{
    const Entry *entry = find_entry(parser, scope, name);
    return entry ? (EntityList){entry->entities.at, entry->entities.count, entry->entities.count} : (EntityList){0};
}

bool is_function_entity(const Entity *entity)
{
    return entity->kind == ENTITY_FUNCTION ||
           (entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_FUNCTION);
}

Class *owner_of_entity(const Entity *entity)
{
    if (entity->kind == ENTITY_FUNCTION)
        return entity->callable->owner;
    return entity->kind == ENTITY_TEMPLATE ? entity->generic->scope->record : NULL;
}

/* ---- Look-up ---- */

static bool is_among_first(EntityList list, uint32_t count, const Entity *entity)
{
    for (uint32_t i = 0; i < count; i++) {
        if (list.at[i] == entity)
            return true;
    }
    return false;
}

static void add_once(Parser *parser, EntityList *list, Entity *entity)
{
    if (!is_among_first(*list, list->count, entity))
        array_push(&parser->scratch, list, entity);
}

/* Takes what is declared before the token `horizon`. */
static void search_scope(Parser *parser, NameScope *scope, const Identifier *name, TokenIndex horizon,
                         EntityList *found)
{
    Entry *entry = find_entry(parser, scope, name);
    if (!entry)
        return;
    if (scope->kind == SCOPE_CLASS || scope->kind == SCOPE_ARGUMENTS)
        horizon = EVERYWHERE;
    for (uint32_t i = 0; i < entry->pending.count && entry->pending.at[i]->outline.first < horizon; i++)
        parse_pending(parser, entry->pending.at[i]);
    /* A scope holds nothing twice. */
    uint32_t earlier = found->count;
    for (uint32_t i = 0; i < entry->entities.count; i++) {
        Entity *entity = entry->entities.at[i];
        if (entity->position < horizon && !is_among_first(*found, earlier, entity))
            array_push(&parser->scratch, found, entity);
    }
}

static void search_with_inline(Parser *parser, NameScope *scope, const Identifier *name, TokenIndex horizon,
                               EntityList *found)
{
    search_scope(parser, scope, name, horizon, found);
    for (uint32_t i = 0; i < scope->directives.count; i++) {
        if (scope->directives.at[i].is_inline)
            search_with_inline(parser, scope->directives.at[i].target, name, horizon, found);
    }
}

static NameScope *target_of(Parser *parser, NameScope *scope, uint32_t index)
{
    Directive *directive = &scope->directives.at[index];
    if (!directive->is_resolved) {
        directive->is_resolved = true;
        Detour detour = begin_apart(parser, scope, directive->position, NULL);
        NameScope *target = parse_namespace_name(parser);
        /* It may be one of the host's library. */
        take_errors(parser, detour.mark);
        end_detour(parser, &detour);
        scope->directives.at[index].target = target;
    }
    return scope->directives.at[index].target;
}

static void search_with_directives(Parser *parser, NameScope *scope, const Identifier *name, TokenIndex horizon,
                                   uint32_t depth, EntityList *found)
{
    search_scope(parser, scope, name, horizon, found);
    for (uint32_t i = 0; i < scope->directives.count && depth < DEEPEST_DIRECTIVES; i++) {
        NameScope *target = scope->directives.at[i].position < horizon ? target_of(parser, scope, i) : NULL;
        if (target && target != scope)
            search_with_directives(parser, target, name, horizon, depth + 1, found);
    }
}

static bool is_dependent_base(const Class *record, const Class *base)
{
    for (uint32_t i = 0; i < record->dependent_bases.count; i++) {
        if (record->dependent_bases.at[i] == base)
            return true;
    }
    return false;
}

static void search_class(Parser *parser, Class *record, const Identifier *name, bool skips_dependent, EntityList *found)
{
    open_class(parser, record);
    if (!record->scope)
        return;
    uint32_t before = found->count;
    search_with_directives(parser, record->scope, name, EVERYWHERE, 0, found);
    if (found->count != before)
        return;
    for (uint32_t i = 0; i < record->bases.count; i++) {
        if (!skips_dependent || !is_dependent_base(record, record->bases.at[i]))
            search_class(parser, record->bases.at[i], name, false, found);
    }
}

static void search(Parser *parser, NameScope *scope, const Identifier *name, TokenIndex horizon, EntityList *found)
{
    if (scope->kind == SCOPE_CLASS && scope->record)
        search_class(parser, scope->record, name, false, found);
    else
        search_with_directives(parser, scope, name, horizon, 0, found);
}

/* A namespace's own names hide those that its `using namespace` brings in. */
EntityList look_up_in(Parser *parser, NameScope *scope, const Identifier *name)
{
    EntityList found = {0};
    if (scope->kind == SCOPE_NAMESPACE)
        search_with_inline(parser, scope, name, position(parser), &found);
    if (!found.count)
        search(parser, scope, name, position(parser), &found);
    return found;
}

EntityList look_up_everywhere(Parser *parser, NameScope *scope, const Identifier *name)
{
    EntityList found = {0};
    search_scope(parser, scope, name, EVERYWHERE, &found);
    return found;
}

static EntityList search_outwards(Parser *parser, const Identifier *name, bool skips_dependent)
{
    EntityList found = {0}, nominated = {0};
    TokenIndex horizon = position(parser);
    for (NameScope *scope = parser->cxx->context.scope; scope; scope = scope->parent) {
        /* What a block's directives bring in joins the names of a namespace. */
        if (scope->kind == SCOPE_BLOCK) {
            search_scope(parser, scope, name, horizon, &found);
            if (!found.count && scope->directives.count)
                search(parser, scope, name, horizon, &nominated);
        } else if (scope->kind == SCOPE_CLASS && scope->record) {
            search_class(parser, scope->record, name, skips_dependent, &found);
        } else {
            search(parser, scope, name, horizon, &found);
        }
        if (found.count && scope->kind != SCOPE_NAMESPACE)
            return found;
        if (found.count)
            break;
    }
    for (uint32_t i = 0; i < nominated.count; i++)
        add_once(parser, &found, nominated.at[i]);
    /* The prelude uses the types of the headers that follow it. */
    if (!found.count && horizon < parser->cxx->built_in_end)
        search_scope(parser, parser->cxx->global, name, EVERYWHERE, &found);
    return found;
}

/* A template does not see into its dependent bases. Old compilers did, so they are the last resort. */
EntityList look_up_name(Parser *parser, const Identifier *name)
{
    EntityList found = search_outwards(parser, name, true);
    return found.count ? found : search_outwards(parser, name, false);
}

Template *library_template(Parser *parser, const char *name)
{
    EntityList found = declared_in(parser, parser->cxx->global, identifier_named(parser, "std"));
    if (!found.count || found.at[0]->kind != ENTITY_SCOPE)
        return NULL;
    found = look_up_everywhere(parser, found.at[0]->scope, identifier_named(parser, name));
    Template *generic = found.count && found.at[0]->kind == ENTITY_TEMPLATE ? found.at[0]->generic : NULL;
    return generic && generic->kind == TEMPLATE_CLASS ? generic : NULL;
}

Entity *look_up_local(Parser *parser, const Identifier *name)
{
    for (NameScope *scope = parser->cxx->context.scope; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        EntityList found = declared_in(parser, scope, name);
        if (found.count && (scope->kind != SCOPE_CLASS || (scope->record && scope->record->is_closure)))
            return array_last(&found);
    }
    return NULL;
}

/* ---- Argument-dependent look-up ---- */

typedef struct Association {
    const Identifier *name;
    TokenIndex horizon;
    EntityList found;
} Association;

static void search_namespace(Parser *parser, NameScope *scope, Association *search)
{
    search_with_inline(parser, scope, search->name, search->horizon, &search->found);
}

static void search_associated(Parser *parser, const CType *type, Association *search)
{
    while (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY)
        type = type->element;
    Class *record = type->tag ? type->tag->record : NULL;
    if (!record)
        return;
    search_namespace(parser, enclosing_namespace(record->home), search);
    if (record->tag->is_enum)
        return;
    try_opening(parser, record);
    if (record->friends)
        search_scope(parser, record->friends, search->name, EVERYWHERE, &search->found);
    for (uint32_t i = 0; i < record->bases.count; i++)
        search_associated(parser, record->bases.at[i]->tag->type, search);
    ArgumentList arguments = flattened(parser, record->arguments);
    for (uint32_t i = 0; i < arguments.count; i++) {
        const CType *argument = arguments.at[i].type;
        if (arguments.at[i].kind == ARGUMENT_TYPE && argument->tag && argument->tag->record)
            search_namespace(parser, enclosing_namespace(argument->tag->record->home), search);
    }
}

/* An instance also sees what is declared after its template. */
static bool may_be_in_instance(const NameScope *scope)
{
    while (scope && scope->kind != SCOPE_ARGUMENTS && scope->kind != SCOPE_CLASS)
        scope = scope->parent;
    return scope != NULL;
}

void add_associated_functions(Parser *parser, const Identifier *name, ExprList arguments, EntityList *found)
{
    Association search = {.name = name,
                          .horizon = may_be_in_instance(parser->cxx->context.scope) ? EVERYWHERE : position(parser)};
    for (uint32_t i = 0; i < arguments.count; i++)
        search_associated(parser, arguments.at[i]->type, &search);
    /* The list may be another's. */
    found->capacity = found->count;
    for (uint32_t i = 0; i < search.found.count; i++) {
        if (is_function_entity(search.found.at[i]))
            add_once(parser, found, search.found.at[i]);
    }
}

/* ---- Blocks, for the statements of C ---- */

void cxx_open_block(Parser *parser)
{
    parser->cxx->context.scope = new_scope(parser, SCOPE_BLOCK, parser->cxx->context.scope);
}

void cxx_close_block(Parser *parser)
{
    assert(parser->cxx->context.scope->kind == SCOPE_BLOCK);
    parser->cxx->context.scope = parser->cxx->context.scope->parent;
}

bool is_namespace_std(const NameScope *scope)
{
    return scope->name && !scope->parent->parent && strcmp(scope->name->name->text, "std") == 0;
}
