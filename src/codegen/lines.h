/* DWARF 4 line tables, from the rows that targets add to an object. */
#ifndef HEDDLE_CODEGEN_LINES_H
#define HEDDLE_CODEGEN_LINES_H

#include "codegen/object.h"

/* A file's number in the line table, from 1. Every file must have one before the table is emitted. */
uint32_t line_table_file(Object *object, const Name *file);

/* Writes .debug_line for every finished function, and .debug_ranges with the list of their code. */
void emit_line_table(Object *object);

/* The same, and the least .debug_info that debuggers need beside it: a unit, and each function's name. */
void emit_line_tables_only(Object *object, const Name *source_name, const char *directory);

#endif
