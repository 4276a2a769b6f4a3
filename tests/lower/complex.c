// RUN: %same_as_gcc -ffp-contract=off
#include "Inputs/show.h"

#include <complex.h>
#include <math.h>

static float complex twice(float complex z)
{
    return z + z;
}

int main(void)
{
    double complex a = OPAQUE(1.5) + 2 * I, b = OPAQUE(4.0) - 4 * I;
    SHOW_COMPLEX(a * b), SHOW_COMPLEX(a / b), SHOW_COMPLEX(1 - a), SHOW_COMPLEX(2 / b), SHOW_COMPLEX(-a), SHOW_COMPLEX(~a);
    SHOW_COMPLEX(twice(a)), SHOW_COMPLEX(conj(a)), SHOW_REAL(cimag(a)), SHOW(a == b), SHOW(a != 1.5), SHOW(!a);
    long double complex wide = a;
    wide *= b, wide /= 2, __imag__ wide += 1;
    SHOW_COMPLEX(wide);
    double real = 3;
    real *= b;
    SHOW_REAL(real);

    int _Complex i = OPAQUE(7) + 3i, j = 2 - 1i;
    SHOW_COMPLEX(i * j), SHOW_COMPLEX(i * j / j);

    /* Annex G: an infinite operand gives an infinite product, and a zero quotient. */
    double complex infinite = __builtin_complex(OPAQUE((double)INFINITY), (double)NAN);
    SHOW(isinf(cabs(infinite * a)) != 0), SHOW(a / infinite == 0), SHOW(isinf(creal(a / (b - b))) != 0);
}
