/* Working memory for code that a pass adds, which must have some other way to run if there is none. */
#ifndef HEDDLE_IR_EDIT_HEAP_H
#define HEDDLE_IR_EDIT_HEAP_H

#include "ir/fold/builder.h"

/* An i1 that says whether the program has no `malloc` or no `free`. They are weak references, so that a freestanding
 * program still links. */
Value build_lacks_heap(Builder *b);
/* The call, which may give null. */
Value build_allocation(Builder *b, Value size);
void build_release(Builder *b, Value memory);

#endif
