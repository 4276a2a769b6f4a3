/* The declarations of functions. parse/function.c has their bodies. */
#include "front/cxx/cxx.h"

const CType *with_object(Parser *parser, const CType *function, const CType *object)
{
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, function->parameter_count + 1);
    parameters[0] = ctype_pointer(parser->types, object);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        parameters[i + 1] = function->parameters[i];
    CType *whole = ctype_function(parser->types, function->element, parameters, function->parameter_count + 1);
    whole->is_variadic = function->is_variadic;
    return whole;
}

void set_result_type(Parser *parser, Callable *callable, const CType *result)
{
    CType *type = ctype_function(parser->types, result, callable->type->parameters, callable->type->parameter_count);
    type->is_variadic = callable->type->is_variadic;
    callable->decl->type = callable->type = type;
    if (callable->has_object)
        callable->decl->type =
            with_object(parser, type, qualified(parser, callable->owner->tag->type, callable->prototype->qualifiers));
    callable->deduces_result = has_auto(result);
}

Callable *new_callable(Parser *parser, Identifier *name, const CType *type, Prototype *prototype, Class *owner,
                       uint32_t words, SourceLoc loc)
{
    const Cxx *cxx = parser->cxx;
    Callable *callable = arena_new(&parser->scratch, Callable);
    *callable = (Callable){.name = name, .type = type, .prototype = prototype, .owner = owner, .words = words};
    callable->has_object = owner && !(words & WORD_STATIC);
    callable->home = owner ? owner->scope : enclosing_namespace(cxx->context.scope);
    callable->role = name == cxx->constructor  ? ROLE_CONSTRUCTOR
                     : name == cxx->destructor ? ROLE_DESTRUCTOR
                     : name == cxx->conversion ? ROLE_CONVERSION
                                               : ROLE_PLAIN;
    callable->decl = new_decl(parser, DECL_FUNCTION, name->name, type, loc);
    callable->decl->function = NULL;
    callable->decl->is_file_scope = true;
    callable->decl->attributes =
        (words & WORD_GLOBAL ? CATTR_KERNEL : 0) | (words & WORD_NOINLINE ? CATTR_NOINLINE : 0);
    set_result_type(parser, callable, type->element);
    return callable;
}

static Class *owner_of(const Pending *source, const NameScope *scope)
{
    while (scope->kind == SCOPE_ARGUMENTS)
        scope = scope->parent;
    return source->outline.words & WORD_FRIEND ? NULL : scope->record;
}

static void parse_function_ending(Parser *parser, Callable *callable)
{
    while (token_is(&parser->token, "override") || token_is(&parser->token, "final")) {
        callable->words |= WORD_VIRTUAL;
        advance(parser);
    }
    if (accept_token(parser, KEYWORD_ASM) && expect(parser, TOKEN_LEFT_PAREN)) {
        callable->decl->symbol = intern_string(&parser->context->names, parse_string_text(parser));
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    if (accept_token(parser, TOKEN_ASSIGN)) {
        callable->is_deleted = at(parser, KEYWORD_DELETE);
        callable->is_defaulted = at(parser, KEYWORD_DEFAULT);
        callable->is_pure = at(parser, TOKEN_NUMBER);
        advance(parser);
    }
}

static Callable *make_callable(Parser *parser, const Pending *source, const CxxDeclarator *declarator)
{
    const Outline *outline = &source->outline;
    Identifier *name = outline->has_type ? declarator->name.identifier : declared_name(parser, outline, outline->name);
    Callable *callable = new_callable(parser, name, declarator->type, declarator->prototype,
                                      owner_of(source, parser->cxx->context.scope), outline->words, declarator->loc);
    if (callable->role != ROLE_PLAIN && !callable->has_object) {
        error_at(parser, declarator->loc, "this function needs a result type");
        callable->role = ROLE_PLAIN;
    }
    parse_function_ending(parser, callable);
    apply_decl_attributes(parser, callable->decl, &declarator->attributes);
    callable->is_built_in = source->is_built_in;
    if (source->is_built_in && outline->body)
        callable->decl->attributes |= CATTR_ARTIFICIAL;
    callable->is_host_only = !source->is_built_in && !callable->is_defaulted && !callable->is_deleted &&
                             !(outline->words & (WORDS_ON_DEVICE | WORD_CONSTEXPR));
    if (outline->words & WORD_GLOBAL && !IS_AMONG(callable->type->element->kind, CTYPES_WITHOUT_VALUE) &&
        !is_dependent_type(callable->type->element))
        error_at(parser, declarator->loc, "a kernel must return 'void'");
    if (outline->body) {
        callable->source = source;
        callable->defining = declarator->prototype;
    }
    return callable;
}

Callable *parse_function_head(Parser *parser, const Pending *source, CxxDeclarator *declarator)
{
    Mark start = mark(parser);
    seek(parser, source->outline.start);
    Specifiers specifiers = parse_cxx_specifiers(parser, &source->outline);
    *declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_MEMBER);
    if (!declarator->prototype || !declarator->name.identifier)
        syntax_error(parser, declarator->loc, "expected a function");
    return has_failed_since(parser, start) || parser->is_stalled ? NULL : make_callable(parser, source, declarator);
}

static bool redeclares(const Callable *earlier, const Callable *later)
{
    /* HIP lets each side have its own definition. */
    if (earlier->source && later->source && earlier->is_host_only != later->is_host_only)
        return false;
    return same_parameters(earlier->type, later->type) && earlier->owner == later->owner &&
           earlier->prototype->qualifiers == later->prototype->qualifiers &&
           earlier->prototype->reference == later->prototype->reference && later->role != ROLE_CONVERSION &&
           !(earlier->is_built_in && later->is_host_only);
}

static void merge_declarations(Parser *parser, Callable *earlier, const Callable *later)
{
    for (uint32_t i = 0; i < later->prototype->parameters.count; i++) {
        Parameter *known = &earlier->prototype->parameters.at[i], added = later->prototype->parameters.at[i];
        if (added.default_at) {
            known->default_at = added.default_at;
            known->default_scope = added.default_scope;
        }
    }
    if (later->source && earlier->source && !earlier->is_built_in) {
        error_at(parser, later->decl->loc, "redefinition of '%s'", later->name->name->text);
        note_at(parser, earlier->decl->loc, "previous definition is here");
    } else if (later->source && earlier->progress != FINISHED) {
        earlier->source = later->source;
        earlier->defining = later->defining;
        earlier->decl->loc = later->decl->loc;
    }
    earlier->words |= later->words;
    earlier->is_host_only &= later->is_host_only;
    earlier->decl->attributes |= later->decl->attributes;
    earlier->decl->details = later->decl->details ? later->decl->details : earlier->decl->details;
}

void declare_function(Parser *parser, Pending *pending, const CxxDeclarator *declarator)
{
    Callable *callable = pending->callable = make_callable(parser, pending, declarator);
    EntityList known = declared_in(parser, pending->scope, callable->name);
    for (uint32_t i = 0; i < known.count; i++) {
        if (known.at[i]->kind == ENTITY_FUNCTION && redeclares(known.at[i]->callable, callable)) {
            merge_declarations(parser, known.at[i]->callable, callable);
            return;
        }
    }
    declare_name(parser, pending->scope, callable->name,
                 (Entity){ENTITY_FUNCTION, pending->outline.name, .callable = callable});
}
