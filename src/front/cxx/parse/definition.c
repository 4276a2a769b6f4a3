/* Finds what defines a function or a member, which may stand later in the source, or outside its class. */
#include "front/cxx/cxx.h"

typedef Array(const NameScope *) ScopeList;

/* The argument scopes around a class's members, innermost first. */
static ScopeList enclosing_arguments(Parser *parser, const NameScope *scope)
{
    ScopeList list = {0};
    for (; scope; scope = scope->parent) {
        if (scope->bound && scope->bound->parameters.count)
            array_push(&parser->scratch, &list, scope);
    }
    return list;
}

/* Binds the parameters in the headers of a definition outside its class to the arguments of that class, and its `own`.
 */
static void bind_headers(Parser *parser, const NameScope *home, ArgumentList own, const Outline *outline)
{
    CxxContext *context = &parser->cxx->context;
    ScopeList outer = enclosing_arguments(parser, home);
    seek(parser, outline->header);
    for (uint32_t i = 0; i < outline->header_count; i++) {
        Template *header =
            new_template(parser, TEMPLATE_FUNCTION, declared_name(parser, outline, outline->name), context->scope);
        header->parameters = parse_template_header(parser);
        ArgumentList arguments = outer.count ? array_pop(&outer)->arguments : own;
        if (header->parameters.count && header->parameters.count != arguments.count)
            error_at(parser, parser->token.loc, "the template parameters do not match");
        else if (header->parameters.count)
            context->scope = bind_arguments(parser, header, context->scope, arguments);
    }
}

static void try_definition(Parser *parser, Callable *callable, const Pending *pending)
{
    Detour detour = begin_apart(parser, callable->home, pending->outline.first, NULL);
    bind_headers(parser, callable->home, callable->arguments, &pending->outline);
    CxxDeclarator declarator;
    const Callable *found =
        has_failed_since(parser, detour.mark) ? NULL : parse_function_head(parser, pending, &declarator);
    bool has_own_header = pending->outline.header_count > enclosing_arguments(parser, callable->home).count;
    if (found && declarator.name.qualifier == callable->home && same_parameters(found->type, callable->type) &&
        found->prototype->qualifiers == callable->prototype->qualifiers && (!has_own_header || callable->generic) &&
        (!declarator.name.has_arguments ||
         same_arguments(declarator.name.arguments, flattened(parser, callable->arguments))) &&
        (callable->role != ROLE_CONVERSION || same_type(found->type->element, callable->type->element))) {
        callable->source = found->source;
        callable->defining = found->defining;
        callable->is_defaulted |= found->is_defaulted;
        callable->words |= found->words & WORD_INLINE;
        callable->decl->attributes |= found->decl->attributes;
    }
    take_errors(parser, detour.mark);
    end_detour(parser, &detour);
}

static void use_template_definition(Parser *parser, Callable *callable)
{
    Template *generic = callable->generic;
    if (generic->source)
        look_up_everywhere(parser, generic->scope, generic->name);
    Template *definition = generic->definition;
    if (callable->source || !definition)
        return;
    NameScope *scope = bind_arguments(parser, definition, definition->scope, callable->arguments);
    Detour detour = begin_apart(parser, scope, definition->source->outline.start, callable->request);
    CxxDeclarator declarator;
    const Callable *found = parse_function_head(parser, definition->source, &declarator);
    end_detour(parser, &detour);
    if (found) {
        callable->source = found->source;
        callable->defining = found->defining;
        callable->decl->details = found->decl->details ? found->decl->details : callable->decl->details;
    }
}

void find_definition(Parser *parser, Callable *callable)
{
    if (callable->generic)
        use_template_definition(parser, callable);
    else if (!callable->source && !callable->owner)
        look_up_everywhere(parser, callable->home, callable->name);
    /* A member that is defined in its class may still be specialized outside it. */
    PendingList outside = qualified_declarations(parser, callable->name);
    for (uint32_t i = 0; i < outside.count; i++) {
        const Outline *outline = &outside.at[i]->outline;
        bool specializes_class = outline->header && kind_at(&parser->cxx->tokens, outline->header + 2) == TOKEN_GREATER;
        if (outline->kind == OUTLINE_FUNCTION && (outline->is_specialization || specializes_class || !callable->source))
            try_definition(parser, callable, outside.at[i]);
    }
}

static bool try_member_definition(Parser *parser, NameScope *home, const Outline *outline, CxxDeclarator *declarator)
{
    Mark start = mark(parser);
    bind_headers(parser, home, (ArgumentList){0}, outline);
    seek(parser, outline->start);
    Specifiers specifiers = parse_cxx_specifiers(parser, outline);
    CxxDeclarator found = parse_cxx_declarator(parser, &specifiers, DECLARES_GLOBAL);
    if (has_failed_since(parser, start) || found.name.qualifier != home || found.prototype) {
        parser->cxx->context.scope = home;
        rewind_to(parser, start);
        return false;
    }
    declarator->type = found.type;
    return true;
}

bool seek_member_definition(Parser *parser, NameScope *home, CxxDeclarator *declarator)
{
    PendingList outside = qualified_declarations(parser, declarator->name.identifier);
    /* Specializations come later than what they specialize. */
    while (outside.count) {
        const Outline *outline = &array_pop(&outside)->outline;
        if (outline->name && !outline->body && try_member_definition(parser, home, outline, declarator))
            return true;
    }
    return false;
}

NameScope *qualifier_of_class(Parser *parser, const Pending *pending)
{
    TokenIndex name = after_attributes(&parser->cxx->tokens, pending->outline.tag_keyword + 1);
    Detour detour = begin_apart(parser, pending->scope, name, NULL);
    NameScope *qualifier = parse_cxx_name(parser, NAME_DECLARED, NULL).qualifier;
    take_errors(parser, detour.mark);
    end_detour(parser, &detour);
    return qualifier;
}
