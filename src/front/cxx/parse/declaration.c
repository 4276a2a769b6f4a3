/* The declarations of a namespace or class, each parsed when a look-up first meets it. */
#include "front/cxx/cxx.h"
#include "ir/type.h"

/* ---- Aliases ---- */

void declare_alias(Parser *parser, NameScope *scope, Identifier *name, const CType *type, const Attributes *attributes)
{
    Class *record = type->tag ? type->tag->record : NULL;
    if (record && !record->name) {
        record->name = name;
        record->tag->name = name->name;
    }
    if (attributes->alignment || attributes->flags & CATTR_MAY_ALIAS) {
        CType *copy = ctype_copy(parser->types, type);
        copy->may_alias |= (attributes->flags & CATTR_MAY_ALIAS) != 0;
        copy->alignment = attributes->alignment ? attributes->alignment : copy->alignment;
        type = copy;
    }
    declare_name(parser, scope, name, (Entity){ENTITY_TYPE, position(parser) - 1, .type = type});
}

static void parse_using_declaration(Parser *parser, NameScope *into)
{
    accept_token(parser, KEYWORD_TYPENAME);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    if (!name.found.count)
        report_unknown_name(parser, &name, "member");
    for (uint32_t i = 0; i < name.found.count; i++)
        declare_name(parser, into, name.identifier, *name.found.at[i])->position = position(parser) - 1;
}

/* At `using`, or at the `namespace` of an alias. */
void parse_using(Parser *parser, NameScope *into)
{
    Outline outline = outline_declaration(&parser->cxx->tokens, position(parser));
    Identifier *name = token_at(&parser->cxx->tokens, outline.name)->identifier;
    advance(parser);
    if (outline.kind == OUTLINE_USING_NAMESPACE) {
        array_push(&parser->scratch, &into->directives, (Directive){.position = outline.name});
        seek(parser, outline.end - 1);
    } else if (outline.kind == OUTLINE_USING) {
        parse_using_declaration(parser, into);
    } else if (expect_identifier(parser)) {
        Attributes attributes = {0};
        parse_attributes(parser, &attributes);
        expect(parser, TOKEN_ASSIGN);
        NameScope *scope = outline.kind == OUTLINE_ALIAS ? NULL : parse_namespace_name(parser);
        if (outline.kind == OUTLINE_ALIAS)
            declare_alias(parser, into, name, parse_type_name(parser), &attributes);
        else if (scope)
            declare_name(parser, into, name, (Entity){ENTITY_SCOPE, outline.name, .scope = scope});
    }
    expect_semicolon(parser, "declaration");
}

/* ---- Functions ---- */

static const CType *with_object(Parser *parser, const Callable *callable)
{
    const CType *type = callable->type;
    if (!callable->has_object)
        return type;
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, type->parameter_count + 1);
    parameters[0] =
        ctype_pointer(parser->types, qualified(parser, callable->owner->tag->type, callable->prototype->qualifiers));
    for (uint32_t i = 0; i < type->parameter_count; i++)
        parameters[i + 1] = type->parameters[i];
    CType *whole = ctype_function(parser->types, type->element, parameters, type->parameter_count + 1);
    whole->is_variadic = type->is_variadic;
    return whole;
}

void set_result_type(Parser *parser, Callable *callable, const CType *result)
{
    CType *type = ctype_function(parser->types, result, callable->type->parameters, callable->type->parameter_count);
    type->is_variadic = callable->type->is_variadic;
    callable->type = type;
    callable->decl->type = with_object(parser, callable);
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

static void declare_function(Parser *parser, Pending *pending, const CxxDeclarator *declarator)
{
    Callable *callable = make_callable(parser, pending, declarator);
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

/* ---- Fields and variables ---- */

static void skip_initializer(Parser *parser)
{
    seek(parser, end_of_element(&parser->cxx->tokens, position(parser), false));
}

static void declare_field(Parser *parser, Pending *pending, CxxDeclarator *declarator)
{
    Identifier *name = declarator->name.identifier;
    Field field = {.member = {.name = name ? name->name : NULL, .type = declarator->type, .loc = declarator->loc}};
    if (declarator->type->kind == CTYPE_FUNCTION)
        error_at(parser, declarator->loc, "declaring a member function with a typedef is not supported in device code");
    if (accept_token(parser, TOKEN_COLON))
        parse_bit_width(parser, &field.member);
    parse_attributes(parser, &declarator->attributes);
    field.member.alignment = declarator->attributes.alignment;
    field.member.is_packed = declarator->attributes.flags & CATTR_PACKED;
    if (at(parser, TOKEN_ASSIGN) || at(parser, TOKEN_LEFT_BRACE))
        field.initializer = position(parser);
    skip_initializer(parser);
    array_push(&parser->scratch, &pending->fields, field);
    if (name)
        declare_name(parser, pending->scope, name,
                     (Entity){ENTITY_FIELD, .is_mutable = pending->outline.words & WORD_MUTABLE,
                              .type = declarator->type, .record = pending->scope->record});
}

static bool is_constant_type(const CType *type)
{
    return cv_of(type) == QUALIFIER_CONST;
}

/* It has the symbol of its shadow on the host. */
static void name_device_variable(Parser *parser, Entity *entity, const Pending *source, Identifier *name,
                                 const VariableInstance *instance)
{
    uint32_t words = source->outline.words;
    Decl *decl = entity->decl;
    bool is_shared_by_files = instance || words & WORD_INLINE;
    bool is_static = words & WORD_STATIC || (is_constant_type(entity->type) && !(words & (WORD_EXTERN | WORD_INLINE)));
    decl->symbol =
        words & WORD_C_LINKAGE ? name->name : mangle_variable(parser, source->scope, name, is_static, instance);
    decl->linkage = is_static || is_in_unnamed_namespace(decl->symbol) ? CLINKAGE_INTERNAL : CLINKAGE_EXTERNAL;
    decl->attributes |= CATTR_USED;
    if (decl->linkage == CLINKAGE_EXTERNAL && is_shared_by_files)
        decl->attributes |= CATTR_WEAK;
}

/* Gives a variable of a device its name, place and first value. The host may write it, so it is never constant. */
static void place_on_device(Parser *parser, Entity *entity, const Pending *source, Identifier *name)
{
    uint32_t words = source->outline.words;
    Decl *decl = entity->decl;
    AddressSpace space = words & WORD_SHARED ? SPACE_SHARED : words & WORD_CONSTANT ? SPACE_CONSTANT : SPACE_GENERIC;
    const CType *type = words & WORD_CONSTEXPR ? decl->type : unqualified(parser, decl->type);
    decl->type = ctype_in_address_space(parser->types, type, space);
    if (words & WORD_SHARED && words & WORD_EXTERN) {
        make_dynamic_shared(parser, decl);
    } else if (!(words & WORD_SHARED) && !source->outline.header && !source->is_built_in) {
        name_device_variable(parser, entity, source, name, NULL);
    }
}

static void define_variable(Parser *parser, Entity *entity, const Pending *source, Identifier *name)
{
    uint32_t words = source->outline.words;
    Decl *decl = entity->decl;
    WrittenInitializer written = parse_written_initializer(parser);
    bool is_defined = written.style || (!(words & WORD_EXTERN) && words & WORDS_ON_DEVICE);
    decl->type = deduce_variable_type(parser, decl->type, written, decl->loc);
    Expr *value = is_defined && !(words & WORD_SHARED) ? initial_value(parser, decl->type, written, decl->loc) : NULL;
    if (value && !is_error(value) && !decl->type->is_complete)
        decl->type = qualified(parser, value->type, cv_of(decl->type));
    if (is_defined)
        require_complete(parser, decl->type, decl->loc, "variable");
    else if (class_of(decl->type))
        complete_class(parser, class_of(decl->type), decl->loc);
    entity->type = decl->type;
    entity->is_host_only = (!is_defined || has_mutable_part(decl->type)) && !(words & WORDS_ON_DEVICE);
    decl->size = decl->type->size;
    decl->alignment = max_u32(decl->alignment, decl->type->alignment);
    if (value)
        initialize_static(parser, decl, value);
    if (words & WORDS_ON_DEVICE)
        place_on_device(parser, entity, source, name);
    if (is_defined)
        mark_defined(parser, decl, decl->loc);
}

/* A host's variable may be used on a device only if it is a constant. */
static void parse_variable(Parser *parser, Entity *entity, const Pending *source, const CxxDeclarator *declarator)
{
    uint32_t words = source->outline.words;
    entity->type = words & WORD_CONSTEXPR ? qualified(parser, declarator->type, QUALIFIER_CONST) : declarator->type;
    if (!entity->decl) {
        entity->decl =
            new_decl(parser, DECL_VARIABLE, declarator->name.identifier->name, entity->type, declarator->loc);
        entity->decl->linkage = CLINKAGE_INTERNAL;
    }
    entity->decl->type = entity->type;
    apply_decl_attributes(parser, entity->decl, &declarator->attributes);
    entity->is_host_only = !(words & WORDS_ON_DEVICE) && !is_constant_type(entity->type);
    Mark start = mark(parser);
    if (!entity->is_host_only)
        define_variable(parser, entity, source, declarator->name.identifier);
    if (!entity->is_host_only && (words & (WORDS_ON_DEVICE | WORD_CONSTEXPR) || !has_failed_since(parser, start)))
        return;
    rewind_to(parser, start);
    entity->is_host_only = true;
    entity->decl->is_defined = false;
    skip_initializer(parser);
}

static void declare_variable(Parser *parser, Pending *pending, const CxxDeclarator *declarator)
{
    EntityList known = declared_in(parser, pending->scope, declarator->name.identifier);
    Entity *entity = known.count && array_last(&known)->kind == ENTITY_VALUE ? array_last(&known) : NULL;
    if (entity && entity->decl->is_defined) {
        skip_initializer(parser);
        return;
    }
    if (!entity)
        entity = declare_name(parser, pending->scope, declarator->name.identifier,
                              (Entity){.kind = ENTITY_VALUE, .position = position(parser) - 1});
    parse_variable(parser, entity, pending, declarator);
}

Entity *parse_variable_instance(Parser *parser, const Pending *source, VariableInstance instance, const char *name)
{
    seek(parser, source->outline.start);
    Specifiers specifiers = parse_cxx_specifiers(parser, &source->outline);
    CxxDeclarator declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_GLOBAL);
    if (!declarator.name.identifier)
        return NULL;
    Entity *entity = new_entity(parser, (Entity){.kind = ENTITY_VALUE});
    parse_variable(parser, entity, source, &declarator);
    entity->decl->name = intern_string(&parser->context->names, name);
    if (source->outline.words & (WORD_DEVICE | WORD_CONSTANT) && !(source->outline.words & WORD_SHARED))
        name_device_variable(parser, entity, source, declarator.name.identifier, &instance);
    return entity;
}

/* ---- Declarations ---- */

static void parse_simple_declaration(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    bool is_member = pending->scope->kind == SCOPE_CLASS;
    Specifiers specifiers = parse_cxx_specifiers(parser, outline);
    if (at(parser, TOKEN_SEMICOLON))
        return;
    do {
        bool may_be_variable = !is_member && !outline->body && !(outline->words & (WORD_TYPEDEF | WORD_GLOBAL));
        CxxDeclarator declarator =
            parse_cxx_declarator(parser, &specifiers, may_be_variable ? DECLARES_GLOBAL : DECLARES_MEMBER);
        bool is_field = is_member && !declarator.prototype && !(outline->words & (WORD_STATIC | WORD_TYPEDEF));
        if (!declarator.name.identifier && !is_field)
            syntax_error(parser, declarator.loc, "expected a name");
        if (parser->is_stalled)
            return;
        if (outline->words & WORD_TYPEDEF)
            declare_alias(parser, pending->scope, declarator.name.identifier, declarator.type, &declarator.attributes);
        else if (declarator.prototype)
            declare_function(parser, pending, &declarator);
        else if (is_field)
            declare_field(parser, pending, &declarator);
        else
            declare_variable(parser, pending, &declarator);
    } while (accept_token(parser, TOKEN_COMMA));
    if (!outline->body)
        expect_semicolon(parser, "declaration");
}

/* The host's functions and variables may use any C++, and are left out if they cannot be parsed. */
static bool may_be_left_out(const Pending *pending)
{
    const Outline *outline = &pending->outline;
    if (pending->is_built_in || outline->words & (WORDS_ON_DEVICE | WORD_TYPEDEF))
        return false;
    if (outline->kind != OUTLINE_OTHER)
        return IS_AMONG(outline->kind, OUTLINE_FUNCTION, OUTLINE_USING);
    bool is_field = pending->scope->kind == SCOPE_CLASS && !(outline->words & WORD_STATIC);
    return !is_field && !outline->tag_keyword && !(outline->words & WORD_CONSTEXPR);
}

void parse_pending(Parser *parser, Pending *pending)
{
    const Outline *outline = &pending->outline;
    if (pending->progress != NOT_BEGUN) {
        repeat_failure(parser, pending->failure);
        return;
    }
    pending->progress = UNDER_WAY;
    const Request *request = pending->scope->record ? pending->scope->record->request : NULL;
    Detour detour = begin_apart(parser, pending->scope, outline->start, request);
    if (outline->header)
        declare_template(parser, pending);
    else if (outline->kind == OUTLINE_STATIC_ASSERT)
        cxx_parse_static_assert(parser);
    else if (IS_AMONG(outline->kind, OUTLINE_USING, OUTLINE_ALIAS, OUTLINE_NAMESPACE_ALIAS))
        parse_using(parser, pending->scope);
    else if (!pending->anonymous)
        parse_simple_declaration(parser, pending);
    if (may_be_left_out(pending) && take_errors(parser, detour.mark).count && outline->kind == OUTLINE_FUNCTION)
        map_slot(&parser->scratch, &parser->cxx->host_names, declared_name(parser, outline, outline->name)->name->id)
            ->number = 1;
    if (has_failed_since(parser, detour.mark))
        explain_request(parser, request);
    pending->failure = end_detour(parser, &detour);
    pending->progress = FINISHED;
}
