/* Finds what a GPU cannot do, before any back end meets it. */
#ifndef HEDDLE_COMPILE_GPU_CHECK_H
#define HEDDLE_COMPILE_GPU_CHECK_H

#include "ir/ir.h"

/* Reports each such thing as an error, with the chain of calls that reaches it. Returns whether there is none. */
bool check_gpu_module(Module *module);

#endif
