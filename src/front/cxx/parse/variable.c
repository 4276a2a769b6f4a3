/* The variables of a namespace or class. Device code may use the host's only if they are constants. */
#include "front/cxx/cxx.h"
#include "ir/type.h"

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

void declare_variable(Parser *parser, Pending *pending, const CxxDeclarator *declarator)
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
    CxxDeclarator defining = *declarator;
    TokenIndex after = position(parser);
    bool is_bare_member = pending->scope->record && (at(parser, TOKEN_SEMICOLON) || at(parser, TOKEN_COMMA));
    bool is_elsewhere = is_bare_member && is_constant_type(declarator->type) &&
                        seek_member_definition(parser, pending->scope, &defining);
    parse_variable(parser, entity, pending, &defining);
    if (is_elsewhere) {
        parser->cxx->context.scope = pending->scope;
        seek(parser, after);
    }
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
