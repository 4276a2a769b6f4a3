/* Overload resolution. A host function is a candidate only if no other is viable. */
#include "front/cxx/cxx.h"

enum { MOST_LISTED_CANDIDATES = 12 };

typedef struct Candidate {
    Callable *callable;
    Conversion *conversions; /* of any object, and then of the arguments */
} Candidate;

static bool takes_object(const Callable *callable)
{
    return callable->has_object && callable->role != ROLE_CONSTRUCTOR;
}

static ExprList arguments_for(const Entity *entity, const CallSite *site)
{
    ExprList arguments = site->arguments;
    return site->is_operator && owner_of_entity(entity) ? (ExprList){arguments.at + 1, arguments.count - 1, 0}
                                                        : arguments;
}

Conversion rank_object(Parser *parser, const Callable *callable, const Expr *object)
{
    const Prototype *prototype = callable->prototype;
    if (!object || !takes_object(callable))
        return (Conversion){.rank = RANK_EXACT};
    bool has_category = prototype->reference == RVALUE_REFERENCE ? !is_true_lvalue(object)
                        : prototype->reference ? is_true_lvalue(object) || prototype->qualifiers == QUALIFIER_CONST
                                               : true;
    if (!has_category || cv_of(object->type) & ~prototype->qualifiers)
        return (Conversion){.rank = RANK_NONE};
    return (Conversion){RANK_EXACT,
                        .reached = qualified(parser, unqualified(parser, object->type), prototype->qualifiers),
                        .reference = prototype->reference ? prototype->reference : LVALUE_REFERENCE};
}

const char *category_text(const Expr *expr)
{
    return is_true_lvalue(expr) ? "an lvalue of type" : "a value of type";
}

/* With `explains`, an error says why it is not viable. */
static bool check_arguments(Parser *parser, Candidate *candidate, ExprList arguments, const CallSite *site,
                            bool explains)
{
    const Callable *callable = candidate->callable;
    uint32_t count = callable->type->parameter_count, first = !site->is_operator || callable->owner;
    bool has_enough = arguments.count >= count || callable->prototype->parameters.at[arguments.count].default_at;
    if (!has_enough || (arguments.count > count && !callable->type->is_variadic)) {
        if (explains)
            error_at(parser, site->loc, "it takes %u argument%s, not %u", count, count == 1 ? "" : "s",
                     arguments.count);
        return false;
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        Conversion *conversion = &candidate->conversions[first + i];
        /* A list of one element is not converted twice, as a copy's argument. */
        bool is_nested_copy =
            callable->special && callable->role == ROLE_CONSTRUCTOR && list_of(arguments.at[i]) && site->skips_explicit;
        UserConversions users = site->is_converting || is_nested_copy ? ONLY_STANDARD : ALSO_IMPLICIT;
        *conversion = i < count ? rank_conversion(parser, arguments.at[i], callable->type->parameters[i], users)
                                : (Conversion){.rank = RANK_ELLIPSIS};
        if (conversion->rank != RANK_NONE)
            continue;
        if (explains)
            error_at(parser, site->loc, "cannot convert argument %u, %s %s, to %s", i + 1,
                     category_text(arguments.at[i]), quoted(parser, arguments.at[i]->type),
                     quoted(parser, callable->type->parameters[i]));
        return false;
    }
    return true;
}

static bool consider(Parser *parser, const Entity *entity, const CallSite *site, bool explains, Candidate *candidate)
{
    ExprList arguments = arguments_for(entity, site);
    Callable *callable = entity->kind == ENTITY_FUNCTION
                             ? entity->callable
                             : deduce_from_call(parser, entity->generic, site->written, arguments, site->loc);
    if (!callable || (site->written && !callable->generic) || (site->skips_explicit && callable->words & WORD_EXPLICIT))
        return false;
    /* A template never makes a constructor that copies by value. */
    if (callable->generic && callable->role == ROLE_CONSTRUCTOR && callable->type->parameter_count == 1 &&
        callable->type->parameters[0]->tag == callable->owner->tag)
        return false;
    *candidate = (Candidate){callable, arena_zeroed(&parser->scratch, Conversion, site->arguments.count + 1)};
    candidate->conversions[0] = rank_object(parser, callable, site->is_operator ? site->arguments.at[0] : site->object);
    if (candidate->conversions[0].rank != RANK_NONE)
        return check_arguments(parser, candidate, arguments, site, explains);
    if (explains)
        error_at(parser, site->loc, "it does not suit the object's qualifiers");
    return false;
}

static bool is_better(Parser *parser, const Candidate *a, const Candidate *b, const CallSite *site)
{
    bool wins = false;
    for (uint32_t i = 0; i < site->arguments.count + !site->is_operator; i++) {
        int order = compare_conversions(&a->conversions[i], &b->conversions[i]);
        if (order > 0)
            return false;
        wins |= order < 0;
    }
    const Callable *first = a->callable, *second = b->callable;
    if (wins || !first->generic != !second->generic)
        return wins || !first->generic;
    if (first->generic && first->generic != second->generic && !first->owner == !second->owner) {
        uint32_t count = site->arguments.count - (site->is_operator && first->owner);
        bool covers = is_as_specialized(parser, first->generic, second->generic, count);
        if (covers != is_as_specialized(parser, second->generic, first->generic, count))
            return covers;
    }
    /* A class's own member hides an inherited one, and the program's function one of ours. */
    if (first->owner && second->owner && first->owner != second->owner)
        return base_distance(parser, first->owner, second->owner) > 0;
    return second->is_built_in && !first->is_built_in;
}

static bool converts_all_classes(const Candidate *candidate, const CallSite *site)
{
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        const CType *type = site->arguments.at[i]->type;
        Rank converting = ctype_is_enum(type) ? RANK_PROMOTION : RANK_USER;
        if (type->tag && candidate->conversions[i].rank < converting)
            return false;
    }
    return true;
}

/* A function that takes numbers of just these types wins over any template, so none need be deduced. */
static bool has_perfect_match(EntityList candidates, const CallSite *site)
{
    if (site->written || site->is_operator || !site->arguments.count)
        return false;
    for (uint32_t i = 0; i < candidates.count; i++) {
        const Callable *callable = candidates.at[i]->kind == ENTITY_FUNCTION ? candidates.at[i]->callable : NULL;
        bool is_perfect = callable && !callable->generic && !callable->is_host_only && !takes_object(callable) &&
                          !(site->skips_explicit && callable->words & WORD_EXPLICIT) &&
                          callable->type->parameter_count == site->arguments.count;
        for (uint32_t k = 0; is_perfect && k < site->arguments.count; k++) {
            const Expr *argument = site->arguments.at[k];
            is_perfect = argument->kind != EXPR_UNRESOLVED && ctype_is_arithmetic(argument->type) &&
                         same_unqualified(argument->type, callable->type->parameters[k]);
        }
        if (is_perfect)
            return true;
    }
    return false;
}

Resolution resolve_overloads(Parser *parser, EntityList candidates, const CallSite *site)
{
    Array(Candidate) viable = {0};
    bool has_device = false, skips_templates = has_perfect_match(candidates, site);
    begin_nested(parser);
    for (uint32_t i = 0; i < candidates.count; i++) {
        if (skips_templates && candidates.at[i]->kind == ENTITY_TEMPLATE)
            continue;
        Candidate candidate;
        Mark start = mark(parser);
        if (is_function_entity(candidates.at[i]) && consider(parser, candidates.at[i], site, false, &candidate)) {
            array_push(&parser->scratch, &viable, candidate);
            has_device |= !candidate.callable->is_host_only && !candidate.callable->is_defaulted;
        }
        take_errors(parser, start);
    }
    end_nested(parser);
    const Candidate *best = NULL;
    for (uint32_t i = 0; i < viable.count; i++) {
        if (!(has_device && viable.at[i].callable->is_host_only) &&
            (!best || is_better(parser, &viable.at[i], best, site)))
            best = &viable.at[i];
    }
    Resolution resolution = {.best = best ? best->callable : NULL,
                             .converts_all_classes = best && site->is_operator && converts_all_classes(best, site)};
    for (uint32_t i = 0; i < viable.count; i++) {
        const Candidate *other = &viable.at[i];
        if (other->callable != best->callable && !(has_device && other->callable->is_host_only) &&
            !is_better(parser, best, other, site))
            resolution.rival = other->callable;
    }
    return resolution;
}

/* ---- Reports ---- */

static SourceLoc place_of(const Parser *parser, const Entity *entity)
{
    if (entity->kind == ENTITY_FUNCTION)
        return entity->callable->decl->loc;
    const Template *generic = entity->generic;
    return token_at(&parser->cxx->tokens, generic->source ? generic->source->outline.name : generic->closure->lambda_at)
        ->loc;
}

static void list_candidates(Parser *parser, EntityList candidates, const CallSite *site)
{
    for (uint32_t i = 0; i < candidates.count && i < MOST_LISTED_CANDIDATES; i++) {
        Candidate candidate;
        Mark start = mark(parser);
        if (!is_function_entity(candidates.at[i]))
            continue;
        consider(parser, candidates.at[i], site, true, &candidate);
        Failure reason = take_errors(parser, start);
        parser->diagnostics->is_dropping_notes = false;
        if (reason.count)
            note_at(parser, place_of(parser, candidates.at[i]), "candidate is not viable: %s", reason.at[0].message);
    }
}

Callable *require_overload(Parser *parser, EntityList candidates, const CallSite *site, const char *what)
{
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        if (is_error(site->arguments.at[i]))
            return NULL;
    }
    Resolution resolution = resolve_overloads(parser, candidates, site);
    if (resolution.best && !resolution.rival)
        return resolution.best;
    if (parser->is_stalled)
        return NULL;
    Buffer types = buffer_make(&parser->scratch);
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        const Expr *argument = site->arguments.at[i];
        buffer_printf(&types, "%s%s", i ? ", " : "",
                      list_of(argument) ? "{...}" : ctype_text(&parser->scratch, argument->type));
    }
    error_at(parser, site->loc,
             resolution.best ? "ambiguous %s with arguments (%s)" : "no matching %s with arguments (%s)", what,
             buffer_string(&types));
    if (resolution.best) {
        note_at(parser, resolution.best->decl->loc, "candidate");
        note_at(parser, resolution.rival->decl->loc, "candidate");
    } else {
        list_candidates(parser, candidates, site);
    }
    return NULL;
}
