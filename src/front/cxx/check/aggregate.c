/* Braced lists for arrays and plain classes, as the flat list of stores that C's initializers are. */
#include "front/cxx/cxx.h"
#include "front/tree/input_limits.h"

typedef struct Filling {
    Parser *parser;
    const Unresolved *list;
    uint32_t next;
    SourceLoc loc;
    bool has_failed;
    Array(InitializerItem) items;
    Decl *self; /* the whole object's address, if a default initializer uses it */
} Filling;

static uint64_t fill(Filling *filling, const CType *type, uint64_t offset);

static void add_item(Filling *filling, InitializerItem item)
{
    filling->has_failed |= is_error(item.value);
    const Initializer *inner = is_fresh(item.value) ? item.value->operand->decl->initializer : NULL;
    if (!inner || inner->self || list_element(item.type)) {
        array_push(filling->parser->arena, &filling->items, item);
        return;
    }
    for (uint32_t i = 0; i < inner->count; i++) {
        InitializerItem part = inner->items[i];
        part.offset += item.offset;
        array_push(filling->parser->arena, &filling->items, part);
    }
}

static bool is_string_for(const CType *type, const Expr *value)
{
    return type->kind == CTYPE_ARRAY && value->kind == EXPR_STRING && ctype_is_integer(type->element) &&
           type->element->size == value->string->element_size;
}

/* Whether the value goes to the first part of the type, as if it had braces around it. */
static bool omits_braces(Parser *parser, const CType *type, Expr *value)
{
    if (list_of(value) || is_error(value) || is_string_for(type, value))
        return false;
    const Class *record = class_of(type);
    return type->kind == CTYPE_ARRAY || (record && record->is_aggregate && record->tag->member_count &&
                                         rank_conversion(parser, value, type, ALSO_IMPLICIT).rank == RANK_NONE);
}

static void fill_part(Filling *filling, const CType *type, uint64_t offset, const Member *bit_field)
{
    Expr *value = filling->list->items.at[filling->next];
    if (omits_braces(filling->parser, type, value)) {
        fill(filling, type, offset);
        return;
    }
    filling->next++;
    add_item(filling, (InitializerItem){offset, type, bit_field, copy_initialize(filling->parser, type, value)});
}

/* What the list leaves out is zero, unless a class in it says otherwise. */
static void fill_by_default(Filling *filling, const CType *type, uint64_t offset)
{
    Parser *parser = filling->parser;
    const Class *record = class_of(innermost_element(type));
    if (type->reference || (record && !record->has_trivial_default && type->size))
        add_item(filling, (InitializerItem){offset, type, NULL, value_initialize(parser, type, filling->loc)});
}

static uint64_t fill_array(Filling *filling, const CType *type, uint64_t offset)
{
    const CType *element = type->element;
    uint64_t count = 0;
    for (; filling->next < filling->list->items.count && (count < type->length || !type->is_complete) &&
           count < MAX_INITIALIZER_ITEMS;
         count++)
        fill_part(filling, element, offset + count * element->size, NULL);
    if (count < type->length && type->kind == CTYPE_ARRAY)
        fill_by_default(filling, ctype_array(filling->parser->types, element, type->length - count),
                        offset + count * element->size);
    return count;
}

static bool is_next(const Filling *filling, const Member *member)
{
    const Unresolved *list = filling->list;
    const Name *designator = filling->next < list->designators.count ? list->designators.at[filling->next] : NULL;
    if (designator && !member->name && ctype_is_record(member->type))
        return find_member(filling->parser, member->type->tag, designator) != NULL;
    return filling->next < list->items.count && (!designator || designator == member->name);
}

static Expr *default_value(Filling *filling, Class *record, uint32_t index, uint64_t offset)
{
    Parser *parser = filling->parser;
    const CType *type = record->tag->type;
    SourceLoc loc = filling->loc;
    Decl *self = filling->self ? filling->self
                               : new_variable(parser, NULL, ctype_pointer(parser->types, type), STORAGE_AUTOMATIC, loc);
    Expr *address =
        moved_pointer(parser, make_reference(parser, self, loc), long_literal(parser, (int64_t)offset, loc), type);
    Expr *value = default_member_value(parser, record, index, pointee(parser, address));
    /* One that uses `this` first sets it. */
    if (value->kind == EXPR_COMMA)
        filling->self = self;
    return value;
}

static void fill_class(Filling *filling, Class *record, uint64_t offset)
{
    const Tag *tag = record->tag;
    bool is_union = tag->type->kind == CTYPE_UNION;
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i], *bit_field = member->is_bit_field ? member : NULL;
        if (bit_field && !member->name)
            continue;
        bool is_given = is_next(filling, member),
             has_default = record->initializers.at[i] && !(is_union && filling->list->items.count);
        if (is_given)
            fill_part(filling, member->type, offset + member->offset, bit_field);
        else if (has_default)
            add_item(filling, (InitializerItem){offset + member->offset, member->type, bit_field,
                                                default_value(filling, record, i, offset)});
        else if (!is_union)
            fill_by_default(filling, member->type, offset + member->offset);
        if (is_union && (is_given || has_default))
            return;
    }
}

/* Returns the number of an array's elements that were given. */
static uint64_t fill(Filling *filling, const CType *type, uint64_t offset)
{
    if (!class_of(type))
        return fill_array(filling, type, offset);
    fill_class(filling, class_of(type), offset);
    return 0;
}

static Expr *from_string(Parser *parser, const CType *type, Expr *string)
{
    if (!is_string_for(type, string) || (type->is_complete && type->length < string->type->length))
        return fail_at(parser, string->loc, "this string does not fit type %s", quoted(parser, type));
    InitializerItem item = {.type = type->is_complete ? type
                                                      : ctype_array(parser->types, type->element, string->type->length),
                            .value = string};
    return value_from(parser, item.type,
                      (Initializer){.items = arena_copy(parser->arena, &item, sizeof item), .count = 1}, string->loc);
}

/* `list` may also be a string. */
Expr *initialize_aggregate(Parser *parser, const CType *type, Expr *list)
{
    const Unresolved *braces = list_of(list);
    if (!braces || (braces->items.count == 1 && is_string_for(type, braces->items.at[0])))
        return from_string(parser, type, braces ? braces->items.at[0] : list);
    Filling filling = {.parser = parser, .list = braces, .loc = list->loc};
    uint64_t count = fill(&filling, type, 0);
    if (filling.has_failed)
        return error_expr(parser, list->loc);
    if (filling.next < braces->items.count)
        return fail_at(parser, braces->items.at[filling.next]->loc, "%s has no part for this initializer",
                       quoted(parser, type));
    if (!type->is_complete)
        type = ctype_array(parser->types, type->element, count);
    return value_from(parser, type,
                      (Initializer){.items = filling.items.at, .count = filling.items.count, .self = filling.self},
                      list->loc);
}

/* A trial on stand-ins for the values, since converting one may use it up. */
static Expr *stand_in(Parser *parser, Expr *value)
{
    if (!list_of(value))
        return value->kind == EXPR_LOAD ? dummy_of(parser, value->type, value->loc) : value;
    Unresolved list = *list_of(value);
    list.items = (ExprList){0};
    for (uint32_t i = 0; i < list_of(value)->items.count; i++) {
        Expr *item = stand_in(parser, list_of(value)->items.at[i]);
        array_push(&parser->scratch, &list.items, item);
    }
    return new_unresolved(parser, list, value->loc);
}

bool suits_aggregate(Parser *parser, const CType *type, Expr *list)
{
    Mark start = mark(parser);
    parser->unevaluated++;
    bool suits = !is_error(initialize_aggregate(parser, type, stand_in(parser, list)));
    parser->unevaluated--;
    return !take_errors(parser, start).count && suits;
}
