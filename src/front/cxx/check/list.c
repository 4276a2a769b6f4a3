/* `std::initializer_list`, which points to a temporary array of a braced list's values. */
#include "front/cxx/cxx.h"

static const char template_name[] = "initializer_list";

const CType *list_element(const CType *type)
{
    return library_argument(type, template_name, 0);
}

const CType *list_type(Parser *parser, const CType *element, SourceLoc loc)
{
    return library_type(parser, template_name, element, NULL, loc);
}

/* The worst that any element needs. */
Conversion rank_elements(Parser *parser, const Expr *list, const CType *element)
{
    ExprList items = list_of(list)->items;
    Rank worst = RANK_EXACT;
    for (uint32_t i = 0; i < items.count; i++) {
        Rank rank = rank_conversion(parser, items.at[i], element, ALSO_IMPLICIT).rank;
        worst = rank > worst ? rank : worst;
    }
    return (Conversion){.rank = worst};
}

Expr *make_initializer_list(Parser *parser, const CType *type, Expr *list)
{
    SourceLoc loc = list->loc;
    uint32_t count = list_of(list)->items.count;
    const CType *element = list_element(type);
    if (!count)
        return value_from(parser, type, (Initializer){0}, loc);
    if (!require_complete(parser, element, loc, "element"))
        return error_expr(parser, loc);
    Expr *array = materialize(parser, initialize_aggregate(parser, ctype_array(parser->types, element, count), list));
    if (is_error(array))
        return array;
    Expr *values[] = {make_rvalue(parser, array), long_literal(parser, count, loc)};
    InitializerItem *items = arena_zeroed(parser->arena, InitializerItem, COUNT_OF(values));
    if (type->tag->member_count != COUNT_OF(values))
        return fail_at(parser, loc, "%s must have the library's fields", quoted(parser, type));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const Member *member = &type->tag->members[i];
        items[i] =
            (InitializerItem){member->offset, member->type, NULL, copy_initialize(parser, member->type, values[i])};
    }
    return value_from(parser, type, (Initializer){.items = items, .count = COUNT_OF(values)}, loc);
}

static bool takes_list(Parser *parser, const Entity *constructor)
{
    Mark start = mark(parser);
    const Callable *callable =
        constructor->kind == ENTITY_TEMPLATE ? pattern_of(parser, constructor->generic) : constructor->callable;
    take_errors(parser, start);
    return callable && !callable->special && callable->type->parameter_count &&
           list_element(referred(callable->type->parameters[0]));
}

EntityList candidates_for_list(Parser *parser, EntityList constructors, Expr *list, CallSite *site)
{
    EntityList preferred = {0};
    for (uint32_t i = 0; i < constructors.count; i++) {
        if (takes_list(parser, constructors.at[i]))
            array_push(&parser->scratch, &preferred, constructors.at[i]);
    }
    CallSite items = {list->loc, .arguments = list_of(list)->items},
             whole = {list->loc, .arguments = list_with(parser, list, NULL)};
    /* Empty braces mean the default constructor, if there is one. */
    bool is_default = preferred.count && !items.arguments.count && resolve_overloads(parser, constructors, &items).best;
    bool takes_whole = preferred.count && !is_default && resolve_overloads(parser, preferred, &whole).best;
    *site = takes_whole ? whole : items;
    return takes_whole ? preferred : constructors;
}
