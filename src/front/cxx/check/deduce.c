/* Deduction: matches a pattern against types and values, to find what its placeholders stand for. */
#include "front/cxx/cxx.h"

#include <string.h>

typedef struct Deduction {
    Parser *parser;
    Template *generic; /* null for `auto` */
    ArgumentList arguments;
    uint64_t given; /* a bit for each argument that was written */
    bool is_exact;  /* else an argument may gain qualifiers, or become its base */
} Deduction;

static bool deduce_type(Deduction *d, const CType *pattern, const CType *actual);
static bool deduce_list(Deduction *d, ArgumentList patterns, ArgumentList actual);

static bool note_argument(Deduction *d, uint32_t index, TemplateArgument argument)
{
    if (index >= d->arguments.count || (index < 64 && d->given >> index & 1))
        return true;
    TemplateArgument *known = &d->arguments.at[index];
    argument.is_expansion = false;
    if (known->kind == ARGUMENT_NONE)
        *known = argument;
    if (known->kind == ARGUMENT_VALUE && argument.kind == ARGUMENT_VALUE)
        return known->value == argument.value && known->address == argument.address;
    return same_arguments((ArgumentList){known, 1, 1}, (ArgumentList){&argument, 1, 1});
}

static bool deduce_argument(Deduction *d, const TemplateArgument *pattern, const TemplateArgument *actual)
{
    switch (pattern->kind) {
    case ARGUMENT_TYPE: return actual->kind == ARGUMENT_TYPE && deduce_type(d, pattern->type, actual->type);
    case ARGUMENT_PARAMETER: return actual->kind != ARGUMENT_TYPE && note_argument(d, pattern->index, *actual);
    case ARGUMENT_VALUE: return actual->kind == ARGUMENT_VALUE && pattern->value == actual->value;
    case ARGUMENT_TEMPLATE: return actual->kind == ARGUMENT_TEMPLATE && pattern->generic == actual->generic;
    default: return true;
    }
}

/* ---- Packs ---- */

static bool is_open_pack(const Deduction *d, uint32_t index)
{
    return d->generic && d->generic->parameters.at[index].is_pack && !(index < 64 && d->given >> index & 1);
}

/* Each element of an expansion is deduced with the packs' places empty, and what lands there is then collected. */
static ArgumentList begin_elements(Deduction *d)
{
    ArgumentList saved = {0};
    for (uint32_t i = 0; i < d->arguments.count; i++) {
        array_push(&d->parser->scratch, &saved, d->arguments.at[i]);
        if (is_open_pack(d, i))
            d->arguments.at[i] = (TemplateArgument){0};
    }
    array_extend_zeroed(&d->parser->scratch, &saved, 2 * d->arguments.count);
    return saved;
}

static void collect_element(Deduction *d, ArgumentList saved)
{
    for (uint32_t i = 0; i < d->arguments.count; i++) {
        if (!is_open_pack(d, i) || d->arguments.at[i].kind == ARGUMENT_NONE)
            continue;
        TemplateArgument *pack = &saved.at[d->arguments.count + i];
        pack->kind = ARGUMENT_PACK;
        array_push(&d->parser->scratch, &pack->pack, d->arguments.at[i]);
        d->arguments.at[i] = (TemplateArgument){0};
    }
}

static bool end_elements(Deduction *d, ArgumentList saved)
{
    for (uint32_t i = 0; i < d->arguments.count; i++) {
        if (!is_open_pack(d, i))
            continue;
        TemplateArgument collected = saved.at[d->arguments.count + i];
        d->arguments.at[i] = saved.at[i];
        if (collected.kind && !note_argument(d, i, collected))
            return false;
    }
    return true;
}

static bool deduce_list(Deduction *d, ArgumentList patterns, ArgumentList actual)
{
    for (uint32_t i = 0; i < patterns.count; i++) {
        if (!patterns.at[i].is_expansion) {
            if (i >= actual.count || actual.at[i].is_expansion || !deduce_argument(d, &patterns.at[i], &actual.at[i]))
                return false;
            continue;
        }
        ArgumentList saved = begin_elements(d);
        for (uint32_t k = i; k < actual.count; k++) {
            if (!deduce_argument(d, &patterns.at[i], &actual.at[k]))
                return false;
            collect_element(d, saved);
        }
        return end_elements(d, saved);
    }
    /* The rest may be defaults. */
    return true;
}

/* ---- Types ---- */

static bool mentions_pack(const CType *type)
{
    while (!type->tag && type->element)
        type = type->element;
    const Class *record = class_of(type);
    return record && record->placeholder == PLACEHOLDER_PARAMETER && record->generic &&
           record->generic->parameters.at[record->index].is_pack;
}

static ArgumentList parameters_as_arguments(Parser *parser, const CType *function)
{
    ArgumentList list = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++)
        array_push(
            &parser->scratch, &list,
            (TemplateArgument){ARGUMENT_TYPE, mentions_pack(function->parameters[i]), .type = function->parameters[i]});
    return list;
}

static bool deduce_instance(Deduction *d, const Class *pattern, Class *actual)
{
    TemplateArgument head =
        actual->placeholder ? actual->instance_head : (TemplateArgument){ARGUMENT_TEMPLATE, .generic = actual->generic};
    size_t size = d->arguments.count * sizeof(TemplateArgument);
    const TemplateArgument *before = arena_copy(&d->parser->scratch, d->arguments.at, size);
    bool was_exact = d->is_exact,
         is_instance = actual->placeholder ? actual->placeholder == PLACEHOLDER_INSTANCE : actual->generic != NULL;
    d->is_exact = true;
    bool matches = is_instance && deduce_argument(d, &pattern->instance_head, &head) &&
                   deduce_list(d, pattern->arguments, flattened(d->parser, actual->arguments));
    d->is_exact = was_exact;
    if (matches || was_exact || actual->placeholder)
        return matches;
    try_opening(d->parser, actual);
    for (uint32_t i = 0; i < actual->bases.count; i++) {
        memcpy(d->arguments.at, before, size);
        if (deduce_instance(d, pattern, actual->bases.at[i]))
            return true;
    }
    return false;
}

static bool deduce_length(Deduction *d, const CType *pattern, uint64_t length)
{
    if (!pattern->has_variable_length)
        return pattern->length == length;
    TemplateArgument argument = {ARGUMENT_VALUE, .type = basic_type(d->parser, CTYPE_ULONG), .value = length};
    uint32_t number = (uint32_t)pattern->length_variable->value;
    return !number || note_argument(d, number - 1, argument);
}

static bool deduce_array(Deduction *d, const CType *pattern, const CType *actual)
{
    if (pattern->has_variable_length && actual->has_variable_length)
        return deduce_type(d, pattern->element, actual->element);
    return deduce_length(d, pattern, actual->length) && pattern->is_complete == actual->is_complete &&
           deduce_type(d, pattern->element, actual->element);
}

static bool deduce_type(Deduction *d, const CType *pattern, const CType *actual)
{
    if (!is_dependent_type(pattern))
        return !d->is_exact || same_type(pattern, actual);
    const Class *record = class_of(pattern);
    if (record && record->placeholder == PLACEHOLDER_OPAQUE)
        return true;
    if (d->is_exact && pattern->kind != CTYPE_ARRAY && cv_of(pattern) & ~cv_of(actual))
        return false;
    if (record && record->placeholder == PLACEHOLDER_PARAMETER) {
        const CType *rest = actual->kind == CTYPE_FUNCTION
                                ? actual
                                : qualified(d->parser, unqualified(d->parser, actual), cv_of(actual) & ~cv_of(pattern));
        return record->generic != d->generic ||
               note_argument(d, record->index, (TemplateArgument){ARGUMENT_TYPE, .type = rest});
    }
    if (record)
        return class_of(actual) && deduce_instance(d, record, class_of(actual));
    if (pattern->kind != actual->kind || pattern->reference != actual->reference || actual->tag)
        return false;
    if (pattern->kind == CTYPE_ARRAY)
        return deduce_array(d, pattern, actual);
    /* The qualifiers of a member function. */
    if (pattern->kind == CTYPE_FUNCTION && d->is_exact && cv_of(pattern) != cv_of(actual))
        return false;
    if (pattern->kind == CTYPE_FUNCTION &&
        !deduce_list(d, parameters_as_arguments(d->parser, pattern), parameters_as_arguments(d->parser, actual)))
        return false;
    return deduce_type(d, pattern->element, actual->element);
}

static Deduction start_deduction(Parser *parser, Template *generic, bool is_exact)
{
    Deduction d = {parser, generic, .is_exact = is_exact};
    array_extend_zeroed(&parser->scratch, &d.arguments, generic ? generic->parameters.count : 1);
    return d;
}

bool deduce_arguments(Parser *parser, Template *generic, ArgumentList patterns, ArgumentList actual,
                      ArgumentList *deduced)
{
    Deduction d = start_deduction(parser, generic, true);
    *deduced = d.arguments;
    bool ends_in_pack = patterns.count && array_last(&patterns).is_expansion;
    bool leaves_pack = !ends_in_pack && actual.count > patterns.count && array_last(&actual).is_expansion;
    return !leaves_pack && deduce_list(&d, patterns, actual);
}

/* ---- Calls ---- */

static bool deduce_from_argument(Deduction *d, const CType *pattern, Expr *argument);

/* A braced list says something only about a `std::initializer_list` or an array. */
static bool deduce_from_list(Deduction *d, const CType *pattern, ExprList items)
{
    const CType *element = pattern->kind == CTYPE_ARRAY ? pattern->element : list_element(pattern);
    for (uint32_t i = 0; element && i < items.count; i++) {
        if (!deduce_from_argument(d, element, items.at[i]))
            return false;
    }
    return !pattern->has_variable_length || !items.count || deduce_length(d, pattern, items.count);
}

/* Whether it is `T &&`, which takes an lvalue too. A class's own parameter does not, in a guide. */
static bool is_forwarding(const Deduction *d, const CType *pattern)
{
    const Class *parameter = class_of(referred(pattern));
    if (pattern->reference != RVALUE_REFERENCE || cv_of(pattern->element) || !parameter ||
        parameter->placeholder != PLACEHOLDER_PARAMETER)
        return false;
    bool is_implied = d->generic && d->generic->guided && d->generic->pattern->is_built_in;
    return !is_implied || parameter->index >= d->generic->guided->parameters.count;
}

static bool deduce_from_argument(Deduction *d, const CType *pattern, Expr *argument)
{
    Parser *parser = d->parser;
    const CType *actual = argument->type;
    if (list_of(argument))
        return deduce_from_list(d, referred(pattern), list_of(argument)->items);
    if (argument->kind == EXPR_UNRESOLVED) {
        const Callable *only = choose_overload(parser, argument, NULL);
        if (!only)
            return true;
        actual = only->type;
    }
    if (is_forwarding(d, pattern) && (is_true_lvalue(argument) || actual->kind == CTYPE_FUNCTION))
        actual = reference_to(parser, actual, LVALUE_REFERENCE);
    else if (!pattern->reference)
        actual = decayed(parser, actual);
    return deduce_type(d, pattern->reference ? pattern->element : unqualified(parser, pattern), actual);
}

static bool take_written(Deduction *d, const ArgumentList *written, SourceLoc loc)
{
    if (written && !match_arguments(d->parser, d->generic, *written, loc, &d->arguments))
        return false;
    for (uint32_t i = 0; i < d->arguments.count && i < 64; i++)
        d->given |= (uint64_t)(d->arguments.at[i].kind != ARGUMENT_NONE) << i;
    return true;
}

static Callable *finish_deduction(Deduction *d, SourceLoc loc)
{
    const Entity *instance = complete_arguments(d->parser, d->generic, &d->arguments, loc)
                                 ? instantiate(d->parser, d->generic, d->arguments, loc)
                                 : NULL;
    return instance ? instance->callable : NULL;
}

Callable *deduce_from_call(Parser *parser, Template *generic, const ArgumentList *written, ExprList arguments,
                           SourceLoc loc)
{
    const Callable *pattern = pattern_of(parser, generic);
    Deduction d = start_deduction(parser, generic, false);
    if (!pattern || !take_written(&d, written, loc))
        return NULL;
    const Prototype *prototype = pattern->prototype;
    for (uint32_t i = 0, next = 0; i < prototype->parameters.count && next < arguments.count; i++) {
        const CType *type = pattern->type->parameters[i];
        bool expands = prototype->parameters.at[i].is_expansion;
        ArgumentList saved = expands ? begin_elements(&d) : (ArgumentList){0};
        bool matches = true;
        do {
            matches = deduce_from_argument(&d, type, arguments.at[next++]);
            if (expands)
                collect_element(&d, saved);
        } while (matches && expands && next < arguments.count);
        if (!matches || (expands && !end_elements(&d, saved))) {
            error_at(parser, loc, "cannot match %s to argument %u, of type %s", quoted(parser, type), next,
                     quoted(parser, arguments.at[next - 1]->type));
            return NULL;
        }
    }
    return finish_deduction(&d, loc);
}

Callable *deduce_from_type(Parser *parser, Template *generic, const ArgumentList *written, const CType *type,
                           SourceLoc loc)
{
    const Callable *pattern = pattern_of(parser, generic);
    Deduction d = start_deduction(parser, generic, false);
    if (!pattern || !take_written(&d, written, loc))
        return NULL;
    Callable *instance = !type || deduce_type(&d, pattern->type, type) ? finish_deduction(&d, loc) : NULL;
    return instance && (!type || same_parameters(instance->type, type)) ? instance : NULL;
}

/* Whether `b` could take whatever `a` takes. */
bool is_as_specialized(Parser *parser, Template *a, Template *b, uint32_t argument_count)
{
    const Callable *first = a->pattern, *second = b->pattern;
    Deduction d = start_deduction(parser, b, true);
    uint32_t count = second->type->parameter_count;
    bool ends_in_pack = count && array_last(&second->prototype->parameters).is_expansion;
    for (uint32_t i = 0; i < first->type->parameter_count; i++) {
        bool is_in_pack = ends_in_pack && i + 1 >= count;
        if (first->prototype->parameters.at[i].is_expansion && !is_in_pack)
            return false;
        if (i >= argument_count || (i >= count && !is_in_pack))
            break;
        const CType *actual = first->type->parameters[i],
                    *pattern = second->type->parameters[is_in_pack ? count - 1 : i];
        bool are_alike = actual->reference && pattern->reference && same_unqualified(actual->element, pattern->element);
        if (are_alike && (cv_of(pattern->element) & ~cv_of(actual->element) || pattern->reference < actual->reference))
            return false;
        ArgumentList saved = is_in_pack ? begin_elements(&d) : (ArgumentList){0};
        bool is_general = is_dependent_type(pattern) || is_dependent_type(actual);
        if (is_general &&
            !deduce_type(&d, unqualified(parser, referred(pattern)), unqualified(parser, referred(actual))))
            return false;
        if (is_in_pack)
            end_elements(&d, saved);
    }
    return true;
}

bool has_as_specialized_result(Parser *parser, Template *a, Template *b)
{
    Deduction d = start_deduction(parser, b, true);
    return deduce_type(&d, referred(b->pattern->type->element), referred(a->pattern->type->element));
}

/* ---- `auto` ---- */

static const CType *replace_auto(Parser *parser, const CType *pattern, const CType *actual)
{
    if (pattern->tag)
        return qualified(parser, actual,
                         pattern->qualifiers & (actual->kind == CTYPE_POINTER ? UINT8_MAX : ~QUALIFIER_RESTRICT));
    const CType *inner = replace_auto(parser, pattern->element, actual);
    if (pattern->reference)
        return reference_to(parser, inner, pattern->reference);
    return qualified(parser, ctype_pointer(parser->types, inner), pattern->qualifiers);
}

const CType *deduce_auto(Parser *parser, const CType *pattern, Expr *value)
{
    if (is_error(value))
        return value->type;
    if (pattern->tag == parser->cxx->decltype_auto->tag)
        return decltype_of(parser, resolved(parser, value));
    Deduction d = start_deduction(parser, NULL, false);
    const CType *any = parser->cxx->auto_type;
    if (list_of(value) && deduce_from_list(&d, ctype_unsized_array(parser->types, any), list_of(value)->items) &&
        d.arguments.at[0].kind)
        return replace_auto(parser, pattern, list_type(parser, d.arguments.at[0].type, value->loc));
    if (!list_of(value) && deduce_from_argument(&d, pattern, value) && d.arguments.at[0].kind)
        return replace_auto(parser, pattern, d.arguments.at[0].type);
    error_at(parser, value->loc, "cannot deduce %s from this value", quoted(parser, pattern));
    return basic_type(parser, CTYPE_ERROR);
}
