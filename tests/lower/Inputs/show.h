int printf(const char *, ...);

#define SHOW(x) printf("%d: %lld\n", __LINE__, (long long)(x))
#define SHOW_REAL(x) printf("%d: %La\n", __LINE__, (long double)(x))
#define SHOW_COMPLEX(z) (SHOW_REAL(__real__(z)), SHOW_REAL(__imag__(z)))
#define SHOW_WIDE(x) (SHOW((x) >> 64), SHOW(x))
/* The value, hidden from the optimizer. */
#define OPAQUE(x) (*&(volatile __typeof__(x)){x})
