/* Scopes. Each identifier points at its present meaning, so a look-up is one load; leaving a scope undoes its
 * bindings. */
#include "front/check.h"

#include <assert.h>

Scope open_scope(Parser *parser)
{
    parser->scope_depth++;
    if (parser->cxx)
        cxx_open_block(parser);
    return (Scope){parser->shadowed.count, parser->function.barrier, parser->function.guarded};
}

void close_scope(Parser *parser, Scope scope)
{
    assert(parser->scope_depth && scope.shadowed_count <= parser->shadowed.count);
    for (uint32_t i = scope.shadowed_count; i < parser->shadowed.count && !parser->prototype_depth; i++) {
        if (parser->shadowed.at[i].space == SHADOWED_DECL)
            warn_if_unused(parser, parser->shadowed.at[i].identifier->decl);
    }
    while (parser->shadowed.count > scope.shadowed_count) {
        const Shadowed *shadowed = &array_pop(&parser->shadowed);
        Identifier *identifier = shadowed->identifier;
        if (shadowed->space == SHADOWED_DECL) {
            identifier->decl = shadowed->meaning;
            identifier->decl_depth = shadowed->depth;
        } else if (shadowed->space == SHADOWED_TAG) {
            identifier->tag = shadowed->meaning;
            identifier->tag_depth = shadowed->depth;
        } else {
            identifier->label = shadowed->meaning;
        }
    }
    parser->function.guarded = scope.guarded;
    parser->function.barrier = scope.barrier;
    parser->scope_depth--;
    if (parser->cxx)
        cxx_close_block(parser);
}

void add_barrier(Parser *parser, SourceLoc loc, const char *what)
{
    JumpLimit barrier = {parser->function.barrier, loc, what};
    parser->function.barrier = arena_copy(&parser->scratch, &barrier, sizeof barrier);
}

void bind_decl(Parser *parser, Identifier *identifier, Decl *decl)
{
    if (parser->scope_depth)
        array_push(&parser->scratch, &parser->shadowed,
                   (Shadowed){identifier, SHADOWED_DECL, identifier->decl_depth, identifier->decl});
    identifier->decl = decl;
    identifier->decl_depth = parser->scope_depth;
}

void bind_tag(Parser *parser, Identifier *identifier, Tag *tag)
{
    if (parser->scope_depth)
        array_push(&parser->scratch, &parser->shadowed,
                   (Shadowed){identifier, SHADOWED_TAG, identifier->tag_depth, identifier->tag});
    identifier->tag = tag;
    identifier->tag_depth = parser->scope_depth;
}

void bind_local_label(Parser *parser, Identifier *identifier, Label *label)
{
    assert(parser->scope_depth);
    array_push(&parser->scratch, &parser->shadowed, (Shadowed){identifier, SHADOWED_LABEL, 0, identifier->label});
    identifier->label = label;
}

static Decl *allocate_decl(Parser *parser, DeclKind kind, const Name *name, const CType *type, SourceLoc loc)
{
    Decl *decl = arena_new(parser->arena, Decl);
    decl->kind = kind;
    decl->name = name;
    decl->type = type;
    decl->loc = loc;
    decl->alignment = kind == DECL_FUNCTION ? 0 : type->alignment;
    decl->function = parser->function.decl;
    decl->is_file_scope = !parser->scope_depth;
    return decl;
}

Decl *new_decl(Parser *parser, DeclKind kind, const Name *name, const CType *type, SourceLoc loc)
{
    Decl *decl = allocate_decl(parser, kind, name, type, loc);
    decl->storage = STORAGE_STATIC;
    decl->index = parser->unit->decl_count++;
    return decl;
}

Decl *new_variable(Parser *parser, const Name *name, const CType *type, Storage storage, SourceLoc loc)
{
    Decl *decl = allocate_decl(parser, DECL_VARIABLE, name, type, loc);
    decl->storage = storage;
    decl->size = type->size;
    decl->is_defined = true;
    /* A parameter list's variables are numbered only if it turns out to start a definition. */
    if (storage != STORAGE_AUTOMATIC)
        decl->index = parser->unit->decl_count++;
    else if (parser->prototype_depth)
        array_push(&parser->scratch, &parser->parameter_stack, decl);
    else if (parser->function.body)
        decl->index = parser->function.body->local_count++;
    return decl;
}
