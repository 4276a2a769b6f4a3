/* Deduces a class template's arguments from an initializer.
 *
 * A *guide* is a function template whose result is an instance of the class. The program may write some, and each
 * constructor implies one, which has the class's template parameters before its own. The best overload gives the type.
 */
#include "front/cxx/cxx.h"

bool is_undeduced(const CType *type)
{
    return class_of(type) && class_of(type)->placeholder == PLACEHOLDER_UNDEDUCED;
}

const CType *undeduced_class(Parser *parser, Template *generic)
{
    const CType *type = new_placeholder(parser, PLACEHOLDER_UNDEDUCED, generic->name->name->text);
    class_of(type)->instance_head = (TemplateArgument){ARGUMENT_TEMPLATE, .generic = generic};
    return type;
}

/* ---- Guides ---- */

static bool is_implied(const Template *guide)
{
    return guide->source->scope->kind == SCOPE_CLASS;
}

/* Enters a scope with the class's own name and its members, for which no class is made. Returns the class's type. */
static const CType *enter_class(Parser *parser, Template *generic)
{
    CxxContext *context = &parser->cxx->context;
    const Outline *outline = &generic->definition->source->outline;
    ArgumentList own = flattened(parser, (ArgumentList){context->scope->arguments.at, generic->parameters.count, 0});
    if (context->scope->has_placeholders && own.count)
        array_last(&own).is_expansion = array_last(&generic->parameters).is_pack;
    const CType *type =
        instance_type(parser, (TemplateArgument){ARGUMENT_TEMPLATE, .generic = generic}, own, parser->token.loc);
    context->scope = new_scope(parser, SCOPE_CLASS, context->scope);
    declare_name(parser, context->scope, generic->name, (Entity){ENTITY_TYPE, .type = type});
    index_declarations(parser, context->scope, outline->tag_body + 1,
                       parser->cxx->tokens.partners.at[outline->tag_body]);
    return type;
}

/* In the scope of its arguments. */
Callable *parse_guide(Parser *parser, Template *guide)
{
    Mark start = mark(parser);
    const Outline *outline = &guide->source->outline;
    const CType *result = is_implied(guide) ? enter_class(parser, guide->guided) : basic_type(parser, CTYPE_VOID);
    Prototype *prototype = arena_new(&parser->scratch, Prototype);
    seek(parser, outline->parameters);
    const CType *type = parse_prototype(parser, result, prototype);
    if (has_failed_since(parser, start))
        return NULL;
    SourceLoc loc = token_at(&parser->cxx->tokens, outline->name)->loc;
    Callable *callable = new_callable(parser, guide->name, type, prototype, NULL, WORD_DEVICE, loc);
    /* So one that is written wins a tie. */
    callable->is_built_in = is_implied(guide);
    return callable;
}

static void add_guide(Parser *parser, Template *generic, Pending *source)
{
    Template *guide = new_template(parser, TEMPLATE_FUNCTION, generic->name, generic->scope);
    guide->source = source;
    guide->guided = generic;
    for (uint32_t i = 0; is_implied(guide) && i < generic->parameters.count; i++) {
        TemplateParameter parameter = generic->definition->parameters.at[i];
        parameter.default_at = parameter.default_at ? parameter.default_at : generic->parameters.at[i].default_at;
        array_push(&parser->scratch, &guide->parameters, parameter);
    }
    if (source->outline.header)
        read_template_header(&parser->cxx->tokens, source->outline.header, &guide->parameters);
    Entity *entity = new_entity(parser, (Entity){ENTITY_TEMPLATE, .generic = guide});
    array_push(&parser->scratch, &generic->guides, entity);
}

static void add_implied_guides(Parser *parser, Template *generic)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    NameScope *members = new_scope(parser, SCOPE_CLASS, generic->scope);
    TokenIndex body = generic->definition->source->outline.tag_body;
    for (TokenIndex at = body + 1; at < tokens->partners.at[body];) {
        Outline outline = outline_declaration(tokens, at);
        if (outline.kind == OUTLINE_FUNCTION &&
            declared_name(parser, &outline, outline.name) == parser->cxx->constructor)
            add_guide(parser, generic, new_pending(parser, members, outline));
        at = max_u32(outline.end, after_group(tokens, at));
    }
}

static EntityList guides_of(Parser *parser, Template *generic)
{
    if (generic->guides.count)
        return generic->guides;
    look_up_everywhere(parser, generic->scope, generic->name);
    if (generic->definition && generic->definition->parameters.count == generic->parameters.count)
        add_implied_guides(parser, generic);
    PendingList written = parser->cxx->guides;
    for (uint32_t i = 0; i < written.count; i++) {
        const Token *name = token_at(&parser->cxx->tokens, written.at[i]->outline.name);
        if (written.at[i]->scope == generic->scope && name->identifier == generic->name)
            add_guide(parser, generic, written.at[i]);
    }
    return generic->guides;
}

/* ---- Deduction ---- */

static const CType *deduce_instance_type(Parser *parser, Template *generic, ExprList arguments, SourceLoc loc)
{
    Expr *list =
        arguments.count == 1 && list_of(arguments.at[0]) && !arguments.at[0]->is_parenthesized ? arguments.at[0] : NULL;
    CallSite site = {loc, .arguments = list ? list_of(list)->items : arguments};
    const Class *copied = site.arguments.count == 1 ? class_of(site.arguments.at[0]->type) : NULL;
    if (copied && !copied->placeholder && copied->generic == generic)
        return copied->tag->type;
    EntityList guides = guides_of(parser, generic);
    if (!site.arguments.count && !resolve_overloads(parser, guides, &site).best)
        return instance_type(parser, (TemplateArgument){ARGUMENT_TEMPLATE, .generic = generic}, (ArgumentList){0}, loc);
    if (list)
        guides = candidates_for_list(parser, guides, list, &site);
    const char *what = arena_printf(&parser->scratch, "way to deduce the arguments of '%s'", generic->name->name->text);
    const Callable *best = require_overload(parser, guides, &site, what);
    return best ? best->type->element : basic_type(parser, CTYPE_ERROR);
}

const CType *deduce_class(Parser *parser, const CType *undeduced, ExprList arguments, SourceLoc loc)
{
    const CType *type = deduce_instance_type(parser, class_of(undeduced)->instance_head.generic, arguments, loc);
    return qualified(parser, type, cv_of(undeduced));
}
