/* The uses of one name, recorded as the preprocessor and the parser resolve it. */
#ifndef HEDDLE_FRONT_REFERENCES_H
#define HEDDLE_FRONT_REFERENCES_H

#include "base/context.h"
#include "base/map.h"
#include "front/tree/ast.h"

typedef enum { ACTION_DECLARES, ACTION_READS, ACTION_WRITES, ACTION_CALLS } Action;
typedef enum { ENTITY_DECL, ENTITY_MEMBER, ENTITY_TAG, ENTITY_LABEL, ENTITY_MACRO } EntityKind;

typedef struct Reference {
    SourceLoc loc;
    Action action;
    EntityKind entity;
    union {
        const Decl *decl;
        const Tag *tag; /* the tag itself, or the one that holds the member */
    };
    const Decl *function; /* whose definition holds the use; or null. Set by `finish_references`. */
} Reference;

typedef struct References {
    Context *context;
    const Name *name;
    Array(Reference) list;
    Map by_expr; /* the position in the list, from 1 */
} References;

/* `expr`, if given, is the name as an expression. */
void add_reference(References *references, Reference reference, const Expr *expr);

/* `references` may be null. */
static inline void note_reference(References *references, const Name *name, Reference reference, const Expr *expr)
{
    if (references && references->name == name)
        add_reference(references, reference, expr);
}

/* The lvalue turned out to be written or called, and with it each object that it is part of. */
void change_action(References *references, const Expr *lvalue, Action action);

/* Finds the enclosing functions, and puts the list in the order of the source. */
void finish_references(References *references, const TranslationUnit *unit);

#endif
