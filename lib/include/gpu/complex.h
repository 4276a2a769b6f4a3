/* The part of <complex.h> that GPU C has. */
#ifndef __HEDDLE_COMPLEX_H
#define __HEDDLE_COMPLEX_H

#define complex _Complex
#define _Complex_I __builtin_complex(0.0F, 1.0F)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))

#define __HEDDLE_COMPLEX(T, C, s)                                                      \
    C cacos##s(C), casin##s(C), catan##s(C), ccos##s(C), csin##s(C), ctan##s(C);       \
    C cacosh##s(C), casinh##s(C), catanh##s(C), ccosh##s(C), csinh##s(C), ctanh##s(C); \
    C cexp##s(C), clog##s(C), cpow##s(C, C), csqrt##s(C), conj##s(C), cproj##s(C);     \
    T cabs##s(C), carg##s(C), creal##s(C), cimag##s(C);

__HEDDLE_COMPLEX(double, double _Complex, )
__HEDDLE_COMPLEX(float, float _Complex, f)
#undef __HEDDLE_COMPLEX

#endif
