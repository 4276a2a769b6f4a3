/* What a GPU module needs of a thread's stack. A driver works out a fixed stack itself, and must be told of any other.
 */
#ifndef HEDDLE_IR_ANALYSIS_STACK_USE_H
#define HEDDLE_IR_ANALYSIS_STACK_USE_H

#include "ir/ir.h"

typedef struct StackUse {
    bool is_dynamic; /* there is recursion, a call through a pointer, or an alloca */
    /* Locals and arguments, without spills: of all functions but the kernels, and of those that a dynamic one reaches.
     */
    uint64_t callee_bytes, deep_bytes;
} StackUse;

/* The first line of PTX whose stack is not dynamic, since PTX has no directive that says so. */
#define PTX_FIXED_STACK_NOTE "// heddle: fixed stack\n"

StackUse measure_stack_use(const Module *module);

/* Marks, by global, at least one function of each cycle of calls. To name a function counts as calling it. */
bool *find_recursion(const Module *module, Arena *arena);

#endif
