/* Checks the IR's invariants: the shape of blocks and edges, operand types, and that definitions dominate uses. */
#ifndef HEDDLE_IR_VERIFY_H
#define HEDDLE_IR_VERIFY_H

#include "ir/ir.h"

/* Reports the first fault as an error that names `stage`, and returns false. Unreachable blocks may use anything. */
bool verify_function(const Function *fn, const char *stage);
bool verify_module(const Module *module, const char *stage);

#endif
