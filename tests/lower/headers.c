// RUN: %same_as_gcc
// RUN: %heddle -ffreestanding -nostdlibinc -DFREESTANDING %s -o %t.free && %t.free > %t.actual
// RUN: %cc -DFREESTANDING %s -o %t.gcc && %t.gcc | diff - %t.actual
#include "Inputs/show.h"

#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>
#ifndef FREESTANDING
#include <tgmath.h>
#endif

#define SHOW_LIMIT(x) (SHOW(x), SHOW(sizeof(x)), SHOW((x) * 0 - 1 < 0))

int main(void)
{
    SHOW_LIMIT(CHAR_MIN), SHOW_LIMIT(USHRT_MAX), SHOW_LIMIT(UINT_MAX), SHOW_LIMIT(LONG_MIN), SHOW_LIMIT(ULLONG_MAX);
    SHOW_LIMIT(INT8_MIN), SHOW_LIMIT(UINT32_MAX), SHOW_LIMIT(INT_FAST16_MAX), SHOW_LIMIT(SIZE_MAX), SHOW_LIMIT(UINT64_C(1));
    SHOW(sizeof(max_align_t)), SHOW(alignof(max_align_t)), SHOW(sizeof(int_fast32_t)), SHOW(true and not false);
    SHOW_REAL(FLT_EPSILON), SHOW_REAL(DBL_TRUE_MIN), SHOW_REAL(LDBL_MAX), SHOW(DECIMAL_DIG), SHOW(FLT_ROUNDS);
#ifndef FREESTANDING
    SHOW(sizeof sqrt(1.0F)), SHOW(sizeof sqrt(1)), SHOW(sizeof pow(1.0F, 2)), SHOW(sizeof exp(1.0F * I));
    SHOW_REAL(fabs(3 + 4 * I)), SHOW(PATH_MAX);
#endif
}
