// Rounding a quiet NaN raises no exception, with or without the instructions of SSE4.1.
// RUN: for flags in -O0 -O2 '-O2 -msse4.1'; do %heddle $flags %s -o %t -lm && %t || exit 1; done
#include <assert.h>
#include <fenv.h>
#include <math.h>

static volatile double wide = NAN;
static volatile float narrow = NAN;

int main(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    wide = floor(wide), wide = ceil(wide), wide = trunc(wide), wide = rint(wide);
    narrow = floorf(narrow), narrow = ceilf(narrow), narrow = truncf(narrow), narrow = rintf(narrow);
    assert(!fetestexcept(FE_INVALID));
    assert(isnan(wide) && isnan(narrow));
}
