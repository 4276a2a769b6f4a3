// CMPLX makes a constant from its parts with no arithmetic, so an infinity or a negative zero stays what it is.
// RUN: %heddle -std=c11 -Wall -Werror %s -o %t && %t
#include <assert.h>
#include <complex.h>
#include <math.h>

static const double complex far = CMPLX(-0.0, INFINITY);

int main(void)
{
    assert(creal(far) == 0 && signbit(creal(far)) && isinf(cimag(far)));
    assert(CMPLXF(1, 2) == 1 + 2 * I && sizeof CMPLXF(1, 2) == sizeof(float complex));
    assert(CMPLXL(1, 2) == 1 + 2 * I && sizeof CMPLXL(1, 2) == sizeof(long double complex));
}
