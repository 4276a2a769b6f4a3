/* Templates: their declarations, the binding of their arguments, and their instances. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

TemplateParameters parse_template_header(Parser *parser)
{
    TemplateParameters parameters = {0};
    seek(parser, read_template_header(&parser->cxx->tokens, position(parser), &parameters));
    return parameters;
}

/* ---- Binding ---- */

static Entity entity_for(Parser *parser, const TemplateArgument *argument)
{
    Entity entity = {.is_dependent = is_dependent_argument(argument),
                     .is_expansion = argument->is_expansion,
                     .type = argument->type};
    if (argument->kind == ARGUMENT_TYPE) {
        entity.kind = ENTITY_TYPE;
    } else if (argument->kind == ARGUMENT_TEMPLATE) {
        entity.kind = ENTITY_TEMPLATE;
        entity.generic = argument->generic;
    } else if (argument->kind == ARGUMENT_PACK) {
        entity.kind = ENTITY_PACK;
        for (uint32_t i = 0; i < argument->pack.count; i++) {
            Entity *element = new_entity(parser, entity_for(parser, &argument->pack.at[i]));
            array_push(&parser->scratch, &entity.elements, element);
        }
    } else {
        entity.kind = ENTITY_ARGUMENT;
        entity.argument = arena_copy(&parser->scratch, argument, sizeof *argument);
    }
    return entity;
}

static void bind_argument(Parser *parser, NameScope *scope, const TemplateParameter *parameter,
                          const TemplateArgument *argument)
{
    Entity entity = entity_for(parser, argument);
    scope->has_placeholders |= entity.is_dependent;
    if (parameter->name && argument->kind != ARGUMENT_NONE)
        declare_name(parser, scope, parameter->name, entity);
}

NameScope *bind_arguments(Parser *parser, Template *generic, NameScope *parent, ArgumentList arguments)
{
    NameScope *scope = new_scope(parser, SCOPE_ARGUMENTS, parent);
    scope->bound = generic;
    scope->arguments = arguments;
    for (uint32_t i = 0; i < arguments.count && i < generic->parameters.count; i++)
        bind_argument(parser, scope, &generic->parameters.at[i], &arguments.at[i]);
    return scope;
}

/* A pack's placeholder stands for any one element. */
NameScope *bind_placeholders(Parser *parser, Template *generic, NameScope *parent)
{
    ArgumentList placeholders = {0};
    for (uint32_t i = 0; i < generic->parameters.count; i++) {
        const TemplateParameter *parameter = &generic->parameters.at[i];
        TemplateArgument argument = {ARGUMENT_PARAMETER, .index = i, .generic = generic};
        if (parameter->kind == ARGUMENT_VALUE) {
            argument.type = parser->cxx->opaque_type;
        } else if (parameter->kind == ARGUMENT_TYPE) {
            const CType *type =
                new_placeholder(parser, PLACEHOLDER_PARAMETER, parameter->name ? parameter->name->name->text : "T");
            type->tag->record->generic = generic;
            type->tag->record->index = i;
            argument = (TemplateArgument){ARGUMENT_TYPE, .type = type};
        }
        array_push(&parser->scratch, &placeholders, argument);
    }
    return bind_arguments(parser, generic, parent, placeholders);
}

/* ---- Arguments ---- */

static bool suits_parameter(Parser *parser, const TemplateParameter *parameter, TemplateArgument *argument,
                            SourceLoc loc)
{
    /* Inside a class template, its own name may be meant as the template. */
    const Class *record = argument->kind == ARGUMENT_TYPE ? class_of(argument->type) : NULL;
    if (parameter->kind == ARGUMENT_TEMPLATE && record && record->generic && !record->placeholder)
        *argument = (TemplateArgument){ARGUMENT_TEMPLATE, .generic = record->generic};
    if (argument->kind == parameter->kind || IS_AMONG(argument->kind, ARGUMENT_PARAMETER, ARGUMENT_OPAQUE))
        return !argument->type || argument->type->kind != CTYPE_ERROR;
    if (!argument->type || argument->type->kind != CTYPE_ERROR)
        error_at(parser, loc, "a template argument must be %s here",
                 parameter->kind == ARGUMENT_TYPE    ? "a type"
                 : parameter->kind == ARGUMENT_VALUE ? "a value"
                                                     : "a template");
    return false;
}

bool match_arguments(Parser *parser, Template *generic, ArgumentList written, SourceLoc loc, ArgumentList *matched)
{
    uint32_t next = 0;
    *matched = (ArgumentList){0};
    array_extend_zeroed(&parser->scratch, matched, generic->parameters.count);
    for (uint32_t i = 0; i < generic->parameters.count && next < written.count; i++) {
        const TemplateParameter *parameter = &generic->parameters.at[i];
        do {
            TemplateArgument argument = written.at[next++];
            if (!suits_parameter(parser, parameter, &argument, loc))
                return false;
            if (parameter->is_pack)
                array_push(&parser->scratch, &matched->at[i].pack, argument);
            matched->at[i] =
                parameter->is_pack ? (TemplateArgument){ARGUMENT_PACK, .pack = matched->at[i].pack} : argument;
        } while (parameter->is_pack && next < written.count);
    }
    if (next < written.count)
        error_at(parser, loc, "too many template arguments for '%s'", generic->name->name->text);
    return next == written.count;
}

/* The parameter's type chooses among overloads, and says whether it wants the thing or its address. */
static void convert_address(Parser *parser, const CType *type, TemplateArgument *argument, SourceLoc loc)
{
    if (argument->overloads) {
        Callable *chosen = choose_overload_for(parser, argument->overloads, type);
        *argument = value_argument(parser, chosen ? function_designator(parser, chosen, loc)
                                                  : resolved(parser, argument->overloads));
    }
    if (!argument->address)
        return;
    const CType *named = argument->address->type;
    bool is_address = type->kind == CTYPE_POINTER;
    bool is_first_element = is_address && named->kind == CTYPE_ARRAY && same_unqualified(type->element, named->element);
    if (is_first_element || (is_address && same_unqualified(type->element, argument->type->element)))
        argument->type = type;
    else if (!type->reference)
        argument->type = decayed(parser, referred(argument->type));
}

static void convert_value(Parser *parser, const CType *type, TemplateArgument *argument, SourceLoc loc)
{
    for (uint32_t i = 0; i < argument->pack.count; i++)
        convert_value(parser, type, &argument->pack.at[i], loc);
    if (member_pointed_to(type) && argument->kind == ARGUMENT_VALUE && !is_dependent_type(type)) {
        Expr *value = copy_initialize(parser, type,
                                      argument->overloads ? argument->overloads : use_argument(parser, argument, loc));
        if (!is_error(value))
            *argument = member_pointer_argument(parser, value);
        return;
    }
    if (!argument->type || !member_pointed_to(argument->type))
        convert_address(parser, type, argument, loc);
    if (argument->kind != ARGUMENT_VALUE || is_dependent_type(type) || type->kind == CTYPE_ERROR)
        return;
    bool is_null = type->kind == CTYPE_POINTER && !argument->value && !argument->address;
    bool is_number =
        ctype_is_integer(type) && ctype_is_integer(argument->type) && (!type->tag || type->tag == argument->type->tag);
    if (!is_null && !is_number && !same_unqualified(type, argument->type))
        error_at(parser, loc, "a template argument of type %s cannot be one of type %s", quoted(parser, argument->type),
                 quoted(parser, type));
    argument->type = unqualified(parser, type);
    if (is_number)
        argument->value = type->kind == CTYPE_BOOL ? argument->value != 0 : wrap_to_type(argument->value, type);
}

static void complete_argument(Parser *parser, const Template *generic, uint32_t index, TemplateArgument *argument,
                              SourceLoc loc)
{
    const TemplateParameter *parameter = &generic->parameters.at[index];
    if (argument->kind == ARGUMENT_NONE && parameter->is_pack) {
        argument->kind = ARGUMENT_PACK;
    } else if (argument->kind == ARGUMENT_NONE && parameter->default_at) {
        seek(parser, parameter->default_at);
        *argument = parse_template_argument(parser);
        suits_parameter(parser, parameter, argument, loc);
    } else if (argument->kind == ARGUMENT_NONE) {
        error_at(parser, loc, "no argument is given or deduced for template parameter '%s'",
                 parameter->name ? parameter->name->name->text : "");
    }
    if (parameter->kind == ARGUMENT_VALUE) {
        seek(parser, parameter->start);
        Specifiers specifiers = {0};
        parse_specifiers(parser, &specifiers, IN_PARAMETER);
        const CType *type = parse_cxx_declarator(parser, &specifiers, DECLARES_PARAMETER).type;
        convert_value(parser, type->reference ? type : decayed(parser, type), argument, loc);
    }
}

/* A guide has what its constructor may use, but is in no class. */
static void begin_substitution(Parser *parser, const Template *generic)
{
    parser->cxx->context.substituted = generic->guided ? NULL : generic;
}

bool complete_arguments(Parser *parser, Template *generic, ArgumentList *arguments, SourceLoc loc)
{
    const TemplateParameters *own = &generic->parameters;
    bool is_complete = true;
    for (uint32_t i = 0; i < own->count; i++)
        is_complete &= own->at[i].kind == ARGUMENT_TYPE && arguments->at[i].kind != ARGUMENT_NONE;
    if (is_complete)
        return true;
    /* The defaults may stand in either declaration. */
    const Template *definition = generic->definition;
    if (definition && definition->parameters.count == own->count && !array_last(own).default_at &&
        array_last(&definition->parameters).default_at)
        generic = generic->definition;
    NameScope *scope = new_scope(parser, SCOPE_ARGUMENTS, generic->scope);
    Detour detour = begin_apart(parser, scope, 0, parser->cxx->context.request);
    begin_substitution(parser, generic);
    for (uint32_t i = 0; i < own->count && !has_failed_since(parser, detour.mark); i++) {
        complete_argument(parser, generic, i, &arguments->at[i], loc);
        bind_argument(parser, scope, &generic->parameters.at[i], &arguments->at[i]);
    }
    return !end_detour(parser, &detour).count;
}

/* ---- Instances ---- */

static Callable *parse_instance_head(Parser *parser, Template *generic)
{
    if (generic->guided)
        return parse_guide(parser, generic);
    CxxDeclarator declarator;
    return generic->closure ? parse_call_operator(parser, generic->closure)
                            : parse_function_head(parser, generic->source, &declarator);
}

Callable *pattern_of(Parser *parser, Template *generic)
{
    if (generic->pattern_progress == NOT_BEGUN) {
        generic->pattern_progress = UNDER_WAY;
        Detour detour = begin_apart(parser, bind_placeholders(parser, generic, generic->scope), 0, NULL);
        generic->pattern = parse_instance_head(parser, generic);
        generic->failure = take_errors(parser, detour.mark);
        end_detour(parser, &detour);
        generic->pattern_progress = FINISHED;
    }
    repeat_failure(parser, generic->failure);
    return generic->pattern;
}

static Entity *new_class_instance(Parser *parser, Template *generic, ArgumentList arguments, SourceLoc loc)
{
    bool is_union = kind_at(&parser->cxx->tokens, generic->source->outline.tag_keyword) == KEYWORD_UNION;
    SourceLoc declared = token_at(&parser->cxx->tokens, generic->source->outline.tag_name)->loc;
    Class *record = new_class(parser, is_union ? CTYPE_UNION : CTYPE_STRUCT, generic->name, generic->scope, declared);
    record->generic = generic;
    record->arguments = arguments;
    record->tag->name = intern_string(&parser->context->names, instance_text(parser, generic->name, arguments));
    record->request = new_request(parser, record->tag->name->text, loc);
    adopt_host_lambda(parser, record);
    return new_entity(parser, (Entity){ENTITY_TYPE, .type = record->tag->type});
}

static Entity *parse_instance(Parser *parser, Template *generic, ArgumentList arguments, SourceLoc loc)
{
    CxxContext *context = &parser->cxx->context;
    if (generic->kind == TEMPLATE_VARIABLE) {
        const char *name = instance_text(parser, generic->name, arguments);
        context->request = new_request(parser, name, loc);
        context->scope = choose_specialization(parser, generic, arguments, loc);
        return parse_variable_instance(parser, context->scope->bound->source, (VariableInstance){generic, arguments},
                                       name);
    }
    context->scope = bind_arguments(parser, generic, generic->scope, arguments);
    begin_substitution(parser, generic);
    if (generic->kind == TEMPLATE_ALIAS) {
        seek(parser, after_attributes(&parser->cxx->tokens, generic->source->outline.name + 1) + 1);
        return new_entity(parser, (Entity){ENTITY_TYPE, .type = parse_type_name(parser)});
    }
    Callable *callable = parse_instance_head(parser, generic);
    if (!callable)
        return NULL;
    callable->generic = generic;
    callable->arguments = arguments;
    return new_entity(parser, (Entity){ENTITY_FUNCTION, .callable = callable});
}

Entity *instantiate(Parser *parser, Template *generic, ArgumentList complete, SourceLoc loc)
{
    uint64_t key = hash_mix(hash_arguments(complete), generic->id) >> 1;
    Instance *first = map_get(&parser->cxx->instances, key).pointer, *instance = first;
    while (instance && !same_arguments(instance->arguments, complete))
        instance = instance->next;
    /* Dependent types are equal only within one pattern. */
    bool is_kept = !is_dependent_argument(&(TemplateArgument){ARGUMENT_PACK, .pack = complete});
    if (instance && is_kept) {
        if (repeat_failure(parser, instance->failure) && !instance->entity)
            error_at(parser, loc, "'%s' depends on itself", instance_text(parser, generic->name, complete));
        return instance->entity;
    }
    instance = arena_copy(&parser->scratch, &(Instance){.arguments = complete, .next = first}, sizeof *instance);
    if (is_kept)
        map_slot(&parser->scratch, &parser->cxx->instances, key)->pointer = instance;
    if (generic->kind == TEMPLATE_CLASS)
        return instance->entity = new_class_instance(parser, generic, complete, loc);
    Detour detour = begin_apart(parser, generic->scope, 0, parser->cxx->context.request);
    Entity *entity = parse_instance(parser, generic, complete, loc);
    instance->failure = end_detour(parser, &detour);
    return instance->entity = instance->failure.count ? NULL : entity;
}

Entity *instantiate_as_written(Parser *parser, Template *generic, ArgumentList written, SourceLoc loc)
{
    /* An expansion can only be passed on to another pack. */
    const TemplateParameters *parameters = &generic->parameters;
    for (uint32_t i = 0; i < written.count; i++) {
        bool joins_pack = parameters->count && i + 1 >= parameters->count && array_last(parameters).is_pack;
        if (written.at[i].is_expansion && !joins_pack)
            return new_entity(parser, (Entity){ENTITY_TYPE, .type = parser->cxx->opaque_type});
    }
    ArgumentList arguments;
    if (!match_arguments(parser, generic, written, loc, &arguments) ||
        !complete_arguments(parser, generic, &arguments, loc))
        return NULL;
    return instantiate(parser, generic, arguments, loc);
}

/* ---- Declarations ---- */

Template *new_template(Parser *parser, TemplateKind kind, Identifier *name, NameScope *scope)
{
    Template *generic = arena_new(&parser->scratch, Template);
    *generic = (Template){.kind = kind, .id = parser->cxx->template_count++, .name = name, .scope = scope};
    return generic;
}

static bool redeclares(Parser *parser, Template *earlier, Template *later)
{
    if (earlier->kind != later->kind ||
        (earlier->kind == TEMPLATE_FUNCTION && earlier->definition && later->definition))
        return false;
    if (earlier->kind != TEMPLATE_FUNCTION)
        return true;
    Mark start = mark(parser);
    const Callable *a = pattern_of(parser, earlier), *b = pattern_of(parser, later);
    take_errors(parser, start);
    bool is_same = a && b && earlier->parameters.count == later->parameters.count && same_type(a->type, b->type);
    for (uint32_t i = 0; is_same && i < earlier->parameters.count; i++)
        is_same = earlier->parameters.at[i].kind == later->parameters.at[i].kind;
    /* Two declarations that differ only where patterns cannot see are overloads. */
    return is_same && (earlier->definition || later->definition) &&
           a->prototype->qualifiers == b->prototype->qualifiers;
}

static void specialize_function(Parser *parser, Pending *pending, const Identifier *name)
{
    CxxDeclarator declarator;
    const Callable *special = parse_function_head(parser, pending, &declarator);
    EntityList known = declared_in(parser, pending->scope, name);
    Callable *best = NULL;
    for (uint32_t i = 0; special && i < known.count; i++) {
        if (known.at[i]->kind != ENTITY_TEMPLATE)
            continue;
        Mark start = mark(parser);
        Callable *instance =
            deduce_from_type(parser, known.at[i]->generic, &declarator.name.arguments, special->type, declarator.loc);
        take_errors(parser, start);
        if (instance && (!best || is_as_specialized(parser, instance->generic, best->generic, UINT32_MAX)))
            best = instance;
    }
    if (special && !best)
        error_at(parser, declarator.loc, "no function template matches this specialization of '%s'", name->name->text);
    if (!best)
        return;
    best->is_deleted = special->is_deleted;
    best->is_host_only = special->is_host_only && best->is_host_only;
    if (special->source) {
        best->source = special->source;
        best->defining = special->defining;
    }
}

static TemplateKind kind_of(const Outline *outline)
{
    if (outline->kind == OUTLINE_OTHER)
        return outline->name ? TEMPLATE_VARIABLE : TEMPLATE_CLASS;
    return outline->kind == OUTLINE_ALIAS ? TEMPLATE_ALIAS : TEMPLATE_FUNCTION;
}

void declare_template(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    TemplateKind kind = kind_of(outline);
    TokenIndex name_at = kind == TEMPLATE_CLASS ? outline->tag_name : outline->name;
    if (!IS_AMONG(kind_at(&parser->cxx->tokens, name_at), TOKEN_IDENTIFIER, KEYWORD_OPERATOR)) {
        error_at(parser, parser->token.loc, "a template needs a name");
        return;
    }
    Template *generic = new_template(parser, kind, declared_name(parser, outline, name_at), pending->scope);
    seek(parser, outline->header);
    generic->source = pending;
    generic->parameters = parse_template_header(parser);
    generic->definition =
        outline->body || outline->tag_body || IS_AMONG(kind, TEMPLATE_ALIAS, TEMPLATE_VARIABLE) ? generic : NULL;
    if (kind == TEMPLATE_FUNCTION && outline->is_specialization) {
        specialize_function(parser, pending, generic->name);
        return;
    }
    bool specializes = kind != TEMPLATE_FUNCTION && kind_at(&parser->cxx->tokens, name_at + 1) == TOKEN_LESS;
    EntityList known = declared_in(parser, pending->scope, generic->name);
    for (uint32_t i = 0; i < known.count; i++) {
        Template *earlier = known.at[i]->kind == ENTITY_TEMPLATE ? known.at[i]->generic : NULL;
        if (!earlier || !redeclares(parser, earlier, generic))
            continue;
        if (specializes && generic->definition)
            add_specialization(parser, earlier, generic, name_at);
        else if (generic->definition)
            earlier->definition = generic;
        return;
    }
    /* What specializes a template of the host's library is left out. */
    if (!specializes)
        declare_name(parser, pending->scope, generic->name, (Entity){ENTITY_TEMPLATE, name_at, .generic = generic});
}
