/* DWARF 4 line tables, from the rows that targets add to an object. */
#ifndef HEDDLE_BACKEND_OBJECT_LINES_H
#define HEDDLE_BACKEND_OBJECT_LINES_H

#include "backend/object/object.h"

/* A file's number in the line table, from 1. Every file must have one before the table is emitted. */
uint32_t line_table_file(Object *object, const Name *file);

/* Writes .debug_line for every finished function. */
void emit_line_table(Object *object);

#endif
