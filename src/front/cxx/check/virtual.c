/* Virtual functions. Objects are laid out as on the host, but the tables are the device's own, so an object must be
 * made on the side that calls it.
 *
 * A class's slots are those of its primary base, and then one for each virtual function that it declares, even if that
 * overrides another. So a call always finds its own signature. Before the slots stands the way back to the whole
 * object. */
#include "front/cxx/cxx.h"

/* A part of an object, with the classes that it is a base of. */
typedef struct Subobject {
    Class *record;
    int64_t offset;
    const struct Subobject *derived; /* or null */
} Subobject;

bool is_table_address(const Class *record, uint32_t member)
{
    return member < record->first_field && !record->tag->members[member].is_base;
}

/* ---- Slots ---- */

static bool overrides(const Callable *later, const Callable *earlier)
{
    return later->name == earlier->name && same_parameters(later->type, earlier->type) &&
           later->prototype->qualifiers == earlier->prototype->qualifiers &&
           later->prototype->reference == earlier->prototype->reference &&
           (later->role != ROLE_CONVERSION || same_type(later->type->element, earlier->type->element));
}

static bool overrides_in_bases(const Callable *callable, const Class *record)
{
    for (uint32_t i = 0; i < record->bases.count; i++) {
        const Class *base = record->bases.at[i];
        for (uint32_t k = 0; k < base->slots.count; k++) {
            if (overrides(callable, base->slots.at[k]))
                return true;
        }
        if (base->is_polymorphic && overrides_in_bases(callable, base))
            return true;
    }
    return false;
}

static void add_slot_if_virtual(Parser *parser, Class *record, Callable *callable)
{
    if (callable && callable->has_object && callable->role != ROLE_CONSTRUCTOR && !callable->deduces_result &&
        (callable->words & WORD_VIRTUAL || overrides_in_bases(callable, record)))
        array_push(&parser->scratch, &record->slots, callable);
}

static void number_slots(Parser *parser, Class *record)
{
    if (record->has_slots || !record->is_polymorphic || !record->destructor)
        return;
    record->has_slots = true;
    bool has_primary = false;
    for (uint32_t i = 0; i < record->bases.count; i++) {
        Class *base = record->bases.at[i];
        number_slots(parser, base);
        for (uint32_t k = 0; !has_primary && k < base->slots.count; k++)
            array_push(&parser->scratch, &record->slots, base->slots.at[k]);
        has_primary |= base->is_polymorphic;
    }
    add_slot_if_virtual(parser, record, record->destructor);
    for (uint32_t i = 0; i < record->assignments.count; i++) {
        if (record->assignments.at[i]->kind == ENTITY_FUNCTION)
            add_slot_if_virtual(parser, record, record->assignments.at[i]->callable);
    }
    for (uint32_t i = 0; i < record->members.count; i++) {
        Pending *pending = record->members.at[i];
        if (pending->outline.kind != OUTLINE_FUNCTION || pending->outline.is_destructor)
            continue;
        Mark start = mark(parser);
        parse_pending(parser, pending);
        take_errors(parser, start);
        add_slot_if_virtual(parser, record, pending->callable);
    }
}

/* From 1; 0 if it is not virtual. */
static uint32_t slot_of(const Callable *callable)
{
    uint32_t slot = callable->owner->slots.count;
    while (slot && callable->owner->slots.at[slot - 1] != callable)
        slot--;
    return slot;
}

bool is_virtual(Parser *parser, const Callable *callable)
{
    if (!callable->has_object)
        return false;
    number_slots(parser, callable->owner);
    return slot_of(callable);
}

/* Also gives the way from the part to that function's object. */
static Callable *final_overrider(const Subobject *part, Callable *slot, int64_t *adjustment)
{
    Callable *last = slot;
    for (const Subobject *around = part; around; around = around->derived) {
        for (uint32_t i = 0; i < around->record->slots.count; i++) {
            Callable *other = around->record->slots.at[i];
            bool may_override = around == part || other->owner == around->record;
            if (may_override && overrides(other, slot)) {
                last = other;
                *adjustment = around->offset - part->offset;
            }
        }
    }
    return last;
}

static bool has_pure_slot(const Subobject *part)
{
    for (uint32_t i = 0; i < part->record->slots.count; i++) {
        if (final_overrider(part, part->record->slots.at[i], &(int64_t){0})->is_pure)
            return true;
    }
    for (uint32_t i = 0; i < part->record->bases.count; i++) {
        Subobject base = {part->record->bases.at[i], .derived = part};
        if (base.record->is_polymorphic && has_pure_slot(&base))
            return true;
    }
    return false;
}

bool is_abstract(Parser *parser, Class *record)
{
    number_slots(parser, record);
    return has_pure_slot(&(Subobject){.record = record});
}

/* ---- Tables ---- */

static const CType *entry_type(Parser *parser)
{
    return ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID));
}

/* The function that the slot leads to; or null if there is none for the device. */
static Callable *slot_entry(Parser *parser, const Subobject *part, Callable *slot)
{
    int64_t adjustment = 0;
    Callable *last = final_overrider(part, slot, &adjustment);
    if (last->is_pure || last->is_host_only || last->is_deleted)
        return NULL;
    bool needs_thunk = adjustment || !same_type(last->type->element, slot->type->element);
    return needs_thunk ? new_forwarder(parser, slot, slot->owner, last, adjustment) : last;
}

static Decl *make_table(Parser *parser, const Subobject *part, SourceLoc loc)
{
    const CType *entry = entry_type(parser);
    uint32_t count = part->record->slots.count + 1;
    Initializer initializer = {.items = arena_zeroed(parser->arena, InitializerItem, count)};
    Expr *way_back = long_literal(parser, -part->offset, loc);
    initializer.items[initializer.count++] = (InitializerItem){.type = way_back->type, .value = way_back};
    for (uint32_t i = 1; i < count; i++) {
        Callable *function = slot_entry(parser, part, part->record->slots.at[i - 1]);
        Expr *address = function ? make_cast(parser, function_designator(parser, function, loc), entry, loc) : NULL;
        if (address && !is_error(address))
            initializer.items[initializer.count++] = (InitializerItem){i * entry->size, entry, NULL, address};
    }
    Decl *table =
        new_static_constant(parser, value_from(parser, ctype_array(parser->types, entry, count), initializer, loc));
    assert(table);
    return table;
}

/* The lvalue of the table's address, which starts each polymorphic object. */
static Expr *table_address_in(Parser *parser, Expr *pointer)
{
    return pointee(parser, make_cast(parser, pointer, ctype_pointer(parser->types, entry_type(parser)), pointer->loc));
}

static Expr *point_to_table(Parser *parser, Expr *object, Class *whole, const Subobject *part)
{
    SourceLoc loc = object->loc;
    Decl *table = map_get(&whole->tables, (uint64_t)part->offset).pointer;
    if (!table) {
        table = make_table(parser, part, loc);
        map_slot(&parser->scratch, &whole->tables, (uint64_t)part->offset)->pointer = table;
    }
    return construct(parser, table_address_in(parser, pointer_to_object(parser, object)),
                     make_cast(parser, make_reference(parser, table, loc), entry_type(parser), loc));
}

static Expr *point_parts_to_tables(Parser *parser, Expr *object, Class *whole, const Subobject *part)
{
    bool shares_table = part->derived && part->derived->offset == part->offset;
    Expr *effect = shares_table ? no_effect(parser, object->loc) : point_to_table(parser, object, whole, part);
    const Tag *tag = part->record->tag;
    for (const Member *member = tag->members; member < tag->members + tag->member_count; member++) {
        if (!member->is_base || !class_of(member->type)->is_polymorphic)
            continue;
        Subobject base = {class_of(member->type), part->offset + (int64_t)member->offset, part};
        effect =
            sequence(parser, effect, point_parts_to_tables(parser, raw_member(parser, object, member), whole, &base));
    }
    return effect;
}

Expr *point_to_tables(Parser *parser, Expr *object)
{
    Class *record = class_of(object->type);
    if (!record || !record->is_polymorphic || !record->destructor || parser->unevaluated)
        return NULL;
    /* `delete` would call that of the pointer's class. */
    if (is_virtual(parser, record->destructor) && record->bases.count &&
        look_up_everywhere(parser, record->scope, allocation_name(parser, KEYWORD_DELETE, false)).count)
        return fail_at(parser, record->tag->loc,
                       "a derived class with a virtual destructor cannot have an 'operator delete' in device code");
    number_slots(parser, record);
    return point_parts_to_tables(parser, object, record, &(Subobject){.record = record});
}

Expr *point_to_tables_after(Parser *parser, Expr *object, uint32_t member)
{
    return member + 1 == class_of(object->type)->first_field ? point_to_tables(parser, object) : NULL;
}

/* ---- Uses ---- */

static Expr *read_entry(Parser *parser, Expr *pointer, uint32_t slot, const CType *type)
{
    Expr *offset = long_literal(parser, (int64_t)(slot * entry_type(parser)->size), pointer->loc);
    return make_rvalue(parser, pointee(parser, moved_pointer(parser, table_address_in(parser, pointer), offset, type)));
}

Expr *virtual_callee(Parser *parser, const Callable *callable, Expr *pointer)
{
    assert(slot_of(callable));
    Expr *entry = read_entry(parser, pointer, slot_of(callable), entry_type(parser));
    return make_cast(parser, entry, ctype_pointer(parser->types, callable->decl->type), pointer->loc);
}

Expr *whole_object_address(Parser *parser, Expr *pointer)
{
    Expr *way_back = read_entry(parser, pointer, 0, basic_type(parser, CTYPE_LONG));
    return moved_pointer(parser, pointer, way_back, basic_type(parser, CTYPE_VOID));
}
