/* The parts of assembly text that all targets share, in the syntax of GNU as and llvm-mc. */
#ifndef HEDDLE_BACKEND_OBJECT_ASSEMBLY_H
#define HEDDLE_BACKEND_OBJECT_ASSEMBLY_H

#include "backend/object/object.h"

/* Quoted if need be. A label is ".Lh" and its number. */
void print_symbol(const Object *object, SymbolId symbol, Buffer *out);
/* Names the files that the line table has gained. */
void print_line_files(const Object *object, uint32_t *printed_count, Buffer *out);
void print_section_switch(const Section *section, Buffer *out);
/* Binding, visibility and type, then the name and a colon. */
void print_symbol_definition(const Object *object, SymbolId symbol, Buffer *out);

/* Every section without code, with its symbols and addresses; then aliases, and what must be said of
 * common and undefined symbols. */
void print_data(const Object *object, Buffer *out);

#endif
