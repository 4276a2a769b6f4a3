/* The C library's <complex.h>. Older versions of glibc give C11's CMPLX macros only to gcc. */
#include_next <complex.h>

#if !defined(CMPLX) && defined(__USE_ISOC11)
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif
