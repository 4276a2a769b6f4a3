/* Calls to <math.h> that cost less in another form. */
#ifndef HEDDLE_OPT_CALLS_MATH_CALLS_H
#define HEDDLE_OPT_CALLS_MATH_CALLS_H

#include "opt/pass.h"

/* Whether it is a call of the library's `name` for double, or of its twin for float, with `count` such arguments. */
bool is_math_call(const Function *fn, Value value, const char *name, uint32_t count);

/* A value to replace the call, built before it; or NO_VALUE. Value numbering applies this. */
Value simplify_math_call(Function *fn, Value call);

/* Makes a call of `sqrt` an instruction. The call stays on a rare path of its own, to set errno. */
void inline_square_root(Function *fn, Value call);

#endif
