/* What the files of the math library share with each other. */
#ifndef HEDDLE_MATH_LINKAGE_H
#define HEDDLE_MATH_LINKAGE_H

#define INLINE static inline __attribute__((always_inline))

typedef enum { ANGLE_QUADRANT, ANGLE_REMAINDER, ANGLE_REMAINDER_REST } AnglePart;

/* One part of a finite `x` of at least 2^17 in size, as quadrant * pi/2 + remainder. It returns its
 * parts singly so that it touches no memory of its caller, which can then run in vector lanes. */
__attribute__((const, noinline)) double __heddle_reduce_huge_angle(double x, AnglePart part);

double __heddle_tgamma(double x);
double __heddle_lgamma(double x);

/* Loops in vector lanes do not find these, and call the system's. */
#define KERNEL_ONLY(name) __heddle_libc_##name

double KERNEL_ONLY(lgamma_r)(double x, int *sign);
double KERNEL_ONLY(jn)(int n, double x);
double KERNEL_ONLY(yn)(int n, double x);

#endif
