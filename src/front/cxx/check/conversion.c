/* Whether, and how well, an expression converts to a type. Nothing here reports or builds anything. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

enum { DISTANCE_TO_VOID = 1000, DISTANCE_TO_BOOL };

static const Conversion impossible = {.rank = RANK_NONE};

bool is_true_lvalue(const Expr *expr)
{
    return expr->is_lvalue && !expr->is_expiring;
}

Expr *dummy_of(Parser *parser, const CType *type, SourceLoc loc)
{
    Expr *dummy = new_expr(parser, EXPR_ERROR, referred(type), loc);
    dummy->is_lvalue = type->reference;
    dummy->is_expiring = type->reference == RVALUE_REFERENCE;
    return dummy;
}

const CType *promoted_enum(Parser *parser, const CType *type)
{
    const Tag *tag = type->tag;
    bool fits_int = true;
    for (uint32_t i = 0; i < tag->enumerators.count; i++)
        fits_int &= tag->enumerators.at[i]->value >= INT32_MIN && tag->enumerators.at[i]->value <= INT32_MAX;
    return fits_int && !tag->has_fixed_type ? basic_type(parser, CTYPE_INT) : underlying_type(parser, type);
}

/* ---- Standard conversions ---- */

static bool is_null_literal(const Expr *expr)
{
    return expr->type->kind == CTYPE_NULLPTR ||
           (expr->kind == EXPR_INTEGER && !expr->integer && !expr->is_folded && !expr->type->tag &&
            !expr->type->character && expr->type->kind > CTYPE_UCHAR);
}

/* Whether what points to `from` may point to `to`, which only adds qualifiers. */
static bool adds_qualifiers(const CType *from, const CType *to, bool is_all_const)
{
    if (cv_of(from) & ~cv_of(to) || (cv_of(from) != cv_of(to) && !is_all_const))
        return false;
    if (from->kind == CTYPE_POINTER && to->kind == CTYPE_POINTER)
        return adds_qualifiers(from->element, to->element, is_all_const && cv_of(to) & QUALIFIER_CONST);
    return same_unqualified(from, to);
}

static Conversion rank_pointers(Parser *parser, const CType *from, const CType *to)
{
    if (adds_qualifiers(from, to, true))
        return (Conversion){RANK_EXACT, .reached = to, .adds_qualifiers = !same_type(from, to)};
    if (cv_of(from) & ~cv_of(to))
        return impossible;
    if (to->kind == CTYPE_VOID && from->kind != CTYPE_FUNCTION)
        return (Conversion){RANK_CONVERSION, .reached = to, .distance = DISTANCE_TO_VOID};
    int distance = class_of(from) && class_of(to) ? base_distance(parser, class_of(from), class_of(to)) : -1;
    return distance < 0 ? impossible : (Conversion){RANK_CONVERSION, .reached = to, .distance = (uint16_t)distance};
}

static Conversion rank_numbers(Parser *parser, const CType *from, const CType *to)
{
    if (to->tag || is_scoped_enum(from) || !ctype_is_arithmetic(from))
        return impossible;
    const CType *number = ctype_is_enum(from) ? promoted_enum(parser, from) : from;
    if (from->tag && same_unqualified(number, to))
        return (Conversion){.rank = RANK_PROMOTION};
    CTypeKind promoted = number->kind == CTYPE_FLOAT ? CTYPE_DOUBLE : CTYPE_ERROR;
    if (IS_AMONG(number->kind, CTYPES_PROMOTED))
        promoted = CTYPE_INT;
    else if (number->character)
        promoted = number->kind;
    bool promotes = to->kind == promoted && !to->character;
    return (Conversion){promotes ? RANK_PROMOTION : RANK_CONVERSION, .distance = promotes && from->tag};
}

static Conversion rank_standard(Parser *parser, const Expr *expr, const CType *to)
{
    const CType *from = decayed(parser, expr->type);
    if (from->kind == CTYPE_POINTER && to->kind == CTYPE_POINTER) {
        /* A string literal may lose its `const`, as gcc allows. */
        if (expr->kind == EXPR_STRING && !cv_of(to->element) && same_unqualified(from->element, to->element))
            return (Conversion){.rank = RANK_CONVERSION};
        return rank_pointers(parser, from->element, to->element);
    }
    if (same_unqualified(from, to) && from->kind != CTYPE_VOID)
        return (Conversion){.rank = RANK_EXACT};
    if (IS_AMONG(to->kind, CTYPES_ADDRESS))
        return is_null_literal(expr) ? (Conversion){.rank = RANK_CONVERSION} : impossible;
    if (from->kind == CTYPE_POINTER)
        return to->kind == CTYPE_BOOL && !to->tag ? (Conversion){RANK_CONVERSION, .distance = DISTANCE_TO_BOOL}
                                                  : impossible;
    if (ctype_is_arithmetic(to))
        return rank_numbers(parser, from, to);
    int distance = class_of(from) && class_of(to) ? base_distance(parser, class_of(from), class_of(to)) : -1;
    return distance < 0 ? impossible : (Conversion){RANK_CONVERSION, .distance = (uint16_t)distance};
}

int compare_conversions(const Conversion *a, const Conversion *b)
{
    if (a->makes_list != b->makes_list)
        return a->makes_list ? -1 : 1;
    if (a->rank != b->rank)
        return (int)a->rank - (int)b->rank;
    if (a->rank == RANK_USER && a->user != b->user)
        return 0;
    if (a->second != b->second)
        return (int)a->second - (int)b->second;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    if (a->adds_qualifiers != b->adds_qualifiers)
        return a->adds_qualifiers - b->adds_qualifiers;
    if (a->reference && b->reference && a->reference != b->reference)
        return a->reference == RVALUE_REFERENCE ? -1 : 1;
    if (!a->reached || !b->reached || !a->reference != !b->reference || !same_unqualified(a->reached, b->reached))
        return 0;
    return ((cv_of(a->reached) & ~cv_of(b->reached)) != 0) - ((cv_of(b->reached) & ~cv_of(a->reached)) != 0);
}

/* ---- Conversions that the program defines ---- */

static bool has_conversion_to(EntityList functions, const Entity *other)
{
    for (uint32_t i = 0; i < functions.count && other->kind == ENTITY_FUNCTION; i++) {
        if (functions.at[i]->kind == ENTITY_FUNCTION &&
            same_type(functions.at[i]->callable->type->element, other->callable->type->element))
            return true;
    }
    return false;
}

EntityList conversions_of(Parser *parser, Class *record, const CType *wanted)
{
    open_class(parser, record);
    EntityList own = look_up_everywhere(parser, record->scope, parser->cxx->conversion), all = own;
    Entity *to_pointer =
        record->is_closure && (!wanted || ctype_is_scalar(wanted)) ? closure_conversion(parser, record, wanted) : NULL;
    if (to_pointer)
        array_push(&parser->scratch, &all, to_pointer);
    for (uint32_t i = 0; i < record->bases.count; i++) {
        EntityList inherited = conversions_of(parser, record->bases.at[i], wanted);
        for (uint32_t k = 0; k < inherited.count; k++) {
            if (!has_conversion_to(own, inherited.at[k]))
                array_push(&parser->scratch, &all, inherited.at[k]);
        }
    }
    return all;
}

static Callable *conversion_candidate(Parser *parser, const Entity *entity, const CType *type, SourceLoc loc)
{
    if (entity->kind != ENTITY_TEMPLATE)
        return entity->kind == ENTITY_FUNCTION ? entity->callable : NULL;
    Mark start = mark(parser);
    const CType *wanted = ctype_function(parser->types, unqualified(parser, referred(type)), NULL, 0);
    Callable *instance = deduce_from_type(parser, entity->generic, NULL, wanted, loc);
    take_errors(parser, start);
    return instance;
}

EntityList conversions_named(Parser *parser, Class *record, const CType *type, SourceLoc loc)
{
    EntityList all = conversions_of(parser, record, type), named = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        Callable *function = conversion_candidate(parser, all.at[i], type, loc);
        if (function && (function->deduces_result || same_type(function->type->element, type))) {
            Entity *entity = new_entity(parser, (Entity){ENTITY_FUNCTION, .callable = function});
            array_push(&parser->scratch, &named, entity);
        }
    }
    return named;
}

/* Negative if the first is better, where they do equally well by their arguments. */
static int compare_origins(Parser *parser, const Callable *a, const Callable *b)
{
    if (!a->generic || !b->generic || a->role != b->role)
        return (a->generic != NULL) - (b->generic != NULL);
    int order = has_as_specialized_result(parser, b->generic, a->generic) -
                has_as_specialized_result(parser, a->generic, b->generic);
    return order ? order
                 : (base_distance(parser, b->owner, a->owner) > 0) - (base_distance(parser, a->owner, b->owner) > 0);
}

static Conversion rank_result(Parser *parser, const Callable *function, const CType *type, SourceLoc loc)
{
    return rank_conversion(parser, dummy_of(parser, function->type->element, loc), type, ONLY_STANDARD);
}

/* Null also if two are equally good. */
Callable *find_conversion_function(Parser *parser, Expr *object, const CType *type, UserConversions users)
{
    Class *record = class_of(object->type);
    EntityList found = record ? conversions_of(parser, record, referred(type)) : (EntityList){0};
    Callable *best = NULL;
    Conversion best_object = impossible, best_result = impossible;
    bool is_tied = false;
    for (uint32_t i = 0; i < found.count; i++) {
        Callable *function = conversion_candidate(parser, found.at[i], type, object->loc);
        Conversion as_object = function ? rank_object(parser, function, object) : impossible;
        if (as_object.rank == RANK_NONE || (function->deduces_result && !use_callable(parser, function, object->loc)))
            continue;
        Conversion result = rank_result(parser, function, type, object->loc);
        if (result.rank == RANK_NONE ||
            (function->words & WORD_EXPLICIT && (users != ALSO_EXPLICIT || result.rank != RANK_EXACT)))
            continue;
        int order = compare_conversions(&as_object, &best_object);
        order = order ? order : compare_conversions(&result, &best_result);
        order = order ? order : compare_origins(parser, function, best);
        is_tied = order ? is_tied && order > 0 : true;
        if (order < 0) {
            best = function;
            best_object = as_object;
            best_result = result;
        }
    }
    return is_tied ? NULL : best;
}

static Conversion by_constructor(Parser *parser, EntityList constructors, const CallSite *site)
{
    Resolution resolution = resolve_overloads(parser, constructors, site);
    return resolution.best ? (Conversion){RANK_USER, .user = resolution.rival ? NULL : resolution.best} : impossible;
}

static bool beats_constructor(Parser *parser, Expr *expr, const Callable *function, const Callable *constructor)
{
    if (!constructor || !constructor->type->parameter_count)
        return true;
    Conversion as_object = rank_object(parser, function, expr),
               as_argument = rank_conversion(parser, expr, constructor->type->parameters[0], ONLY_STANDARD);
    int order = compare_conversions(&as_object, &as_argument);
    return (order ? order : compare_origins(parser, function, constructor)) < 0;
}

static Conversion rank_user(Parser *parser, Expr *expr, const CType *type, UserConversions users)
{
    CallSite site = {expr->loc, .arguments = list_with(parser, expr, NULL), .skips_explicit = true,
                     .is_converting = true};
    Class *record = class_of(type);
    Conversion made = record && try_completing(parser, record, expr->loc)
                          ? by_constructor(parser, record->constructors, &site)
                          : impossible;
    Callable *function = find_conversion_function(parser, expr, type, users);
    if (!function || !beats_constructor(parser, expr, function, made.user))
        return made;
    return (Conversion){RANK_USER, rank_result(parser, function, type, expr->loc).rank, .user = function};
}

/* ---- Lists and overloads ---- */

static Conversion rank_list(Parser *parser, Expr *expr, const CType *type, UserConversions users)
{
    ExprList items = list_of(expr)->items;
    Class *record = class_of(type);
    if (record && items.count == 1 && class_of(items.at[0]->type) == record)
        return rank_conversion(parser, items.at[0], type, users);
    if (list_element(type)) {
        Conversion worst = rank_elements(parser, expr, list_element(type));
        worst.makes_list = worst.rank != RANK_NONE;
        return worst;
    }
    if (type->kind == CTYPE_ARRAY) {
        /* Of two arrays, the shorter is better. */
        Rank worst = rank_elements(parser, expr, type->element).rank;
        Conversion conversion = {worst == RANK_NONE ? RANK_CONVERSION : worst,
                                 .distance = (uint16_t)min_u64(type->length, UINT16_MAX)};
        return suits_aggregate(parser, type, expr) ? conversion : impossible;
    }
    if (!record && items.count <= 1)
        return items.count ? rank_conversion(parser, items.at[0], type, users) : (Conversion){.rank = RANK_EXACT};
    if (!record || users == ONLY_STANDARD || !try_completing(parser, record, expr->loc))
        return impossible;
    if (record->is_aggregate)
        return suits_aggregate(parser, type, expr) ? (Conversion){.rank = RANK_USER} : impossible;
    CallSite site;
    return by_constructor(parser, candidates_for_list(parser, record->constructors, expr, &site), &site);
}

Callable *choose_overload(Parser *parser, const Expr *overloads, const CType *type)
{
    const NameUse *name = &overloads->unresolved->name;
    /* Only a call evaluates the object. */
    if (overloads->unresolved->object && has_side_effects(overloads->unresolved->object))
        return NULL;
    Callable *best = NULL;
    for (uint32_t i = 0; i < name->found.count; i++) {
        const Entity *entity = name->found.at[i];
        Callable *function = entity->kind == ENTITY_FUNCTION && !name->has_arguments ? entity->callable : NULL;
        Mark start = mark(parser);
        if (entity->kind == ENTITY_TEMPLATE && (type || name->has_arguments))
            function = deduce_from_type(parser, entity->generic, &name->arguments, type, name->loc);
        take_errors(parser, start);
        if (!function || (type && !same_parameters(function->type, type)) ||
            (type && overloads->unresolved->is_member_pointer && function->prototype->qualifiers != cv_of(type)))
            continue;
        if (best && !type && best != function)
            return NULL;
        if (!best || best->is_host_only ||
            (best->generic &&
             (!function->generic || is_as_specialized(parser, function->generic, best->generic, UINT32_MAX))))
            best = function;
    }
    return best;
}

Callable *choose_overload_for(Parser *parser, const Expr *overloads, const CType *target)
{
    const CType *function = member_pointed_to(target) ? member_pointed_to(target) : target;
    function = function->kind == CTYPE_POINTER ? function->element : function;
    return choose_overload(parser, overloads, function->kind == CTYPE_FUNCTION ? function : NULL);
}

static Conversion rank_overloads(Parser *parser, Expr *expr, const CType *type, UserConversions users)
{
    const Callable *chosen = choose_overload_for(parser, expr, type);
    if (!chosen || chosen->has_object)
        return chosen && member_pointed_to(type) && expr->unresolved->is_member_pointer
                   ? (Conversion){.rank = RANK_EXACT}
                   : impossible;
    return rank_conversion(parser, dummy_of(parser, reference_to(parser, chosen->type, LVALUE_REFERENCE), expr->loc),
                           type, users);
}

/* ---- References ---- */

int reference_distance(Parser *parser, const CType *from, const CType *to)
{
    if (same_unqualified(from, to))
        return 0;
    return class_of(from) && class_of(to) ? base_distance(parser, class_of(from), class_of(to)) : -1;
}

static Conversion rank_reference(Parser *parser, Expr *expr, const CType *type, UserConversions users)
{
    const CType *to = type->element;
    bool takes_rvalues = type->reference == RVALUE_REFERENCE || cv_of(to) == QUALIFIER_CONST;
    int distance = expr->kind == EXPR_UNRESOLVED ? -1 : reference_distance(parser, expr->type, to);
    if (distance >= 0) {
        bool suits = is_true_lvalue(expr) ? type->reference == LVALUE_REFERENCE : takes_rvalues;
        if (!suits || cv_of(expr->type) & ~cv_of(to))
            return impossible;
        return (Conversion){distance ? RANK_CONVERSION : RANK_EXACT, .reached = to, .reference = type->reference,
                            .distance = (uint16_t)distance};
    }
    Callable *function =
        !takes_rvalues && users != ONLY_STANDARD ? find_conversion_function(parser, expr, type, users) : NULL;
    if (!takes_rvalues)
        return function ? (Conversion){RANK_USER, .user = function} : impossible;
    Conversion conversion = rank_conversion(parser, expr, unqualified(parser, to), users);
    conversion.reference = type->reference;
    return conversion;
}

Conversion rank_conversion(Parser *parser, Expr *expr, const CType *type, UserConversions users)
{
    if (overloads_of(expr))
        return rank_overloads(parser, expr,
                              type->reference && type->element->kind != CTYPE_FUNCTION ? type->element : type, users);
    if (type->reference)
        return rank_reference(parser, expr, type, users);
    if (list_of(expr))
        return rank_list(parser, expr, type, users);
    Conversion standard = rank_standard(parser, expr, type);
    if (standard.rank != RANK_NONE || users == ONLY_STANDARD || (!class_of(type) && !class_of(expr->type)))
        return standard;
    return rank_user(parser, expr, type, users);
}
