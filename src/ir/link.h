/* Copying globals between modules of one context, and dropping those that nothing reaches. */
#ifndef HEDDLE_IR_LINK_H
#define HEDDLE_IR_LINK_H

#include "ir/ir.h"

/* Calls `visit` for each global that the body, initial value or alias of `global` names, perhaps repeatedly.
 * `loc` is the place of the reference. */
void visit_references(const Global *global, void (*visit)(void *context, Global *target, SourceLoc loc), void *context);

/* The global that a name from another module stands for here: a new one if it is local or absent. */
Global *module_join_name(Module *module, GlobalKind kind, const Name *name, bool is_local);

typedef struct Importer {
    Module *into;
    const Module *from;
    /* If set, decides whether a global comes with its definition or as an external declaration. */
    bool (*wants_definition)(void *context, const Global *global);
    void *context;
    Array(Global *) copies; /* by id in `from` */
    IndexArray pending;
} Importer;

/* Copies a global and all that it reaches; returns the copy. External names are joined with those of `into`, where
 * a strong definition beats a weak one and two strong ones are an error. Internal names are made unique. */
Global *import_global(Importer *importer, const Global *global);

/* Imports all that `from` exports or keeps, as a linker would. Both are for one target. */
void link_module(Module *into, const Module *from);

/* For a module that is loaded whole, where only chosen names are visible. `hide_global` leaves a declaration external,
 * and lets a definition go if nothing reaches it. */
void expose_global(Global *global);
void hide_global(Global *global);

/* Removes declarations and local definitions that no other definition or ATTR_USED global reaches. */
void remove_unused_globals(Module *module);

#endif
