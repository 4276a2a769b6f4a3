/* Simplifications of calls to the C library, and of copies and fills. Value numbering applies them. */
#ifndef HEDDLE_OPT_CALLS_LIBRARY_CALLS_H
#define HEDDLE_OPT_CALLS_LIBRARY_CALLS_H

#include "opt/pass.h"

/* The name of the library function that is called, or "". */
const char *library_callee(const Function *fn, Value call);

/* An i64; or NO_VALUE. */
Value constant_string_length(Function *fn, Value text);

/* A value to replace the call, built before it without writing memory; or NO_VALUE. */
Value simplify_library_call(Function *fn, Value call);
/* For a test of whether `memcmp` of one word gives zero: the same test of two loads; or NO_VALUE. */
Value simplify_memory_test(Function *fn, Value compare);

/* Turns a copy or fill of one word into a store, in place. Returns false if it does nothing at all. */
bool simplify_transfer(Function *fn, Value transfer);

#endif
