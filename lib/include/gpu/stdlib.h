/* The part of <stdlib.h> that GPU C has. */
#ifndef __HEDDLE_STDLIB_H
#define __HEDDLE_STDLIB_H

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

/* NVIDIA's driver has other functions of these two names. */
void *malloc(size_t) __asm__("__heddle_libc_malloc");
void free(void *) __asm__("__heddle_libc_free");
void *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);

__attribute__((__noreturn__)) void abort(void), exit(int), _Exit(int);

int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int);
long long atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double atof(const char *), strtod(const char *, char **);
float strtof(const char *, char **);

void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));

typedef struct {
    int quot, rem;
} div_t;

typedef struct {
    long quot, rem;
} ldiv_t;

typedef struct {
    long long quot, rem;
} lldiv_t;

int abs(int);
long labs(long);
long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

#if !defined(__STRICT_ANSI__) || defined(_GNU_SOURCE) || defined(_XOPEN_SOURCE) || defined(_POSIX_C_SOURCE)
#define alloca(size) __builtin_alloca(size)
void *reallocarray(void *, size_t, size_t);
int posix_memalign(void **, size_t, size_t);
int rand_r(unsigned *);
double erand48(unsigned short[3]);
long nrand48(unsigned short[3]), jrand48(unsigned short[3]);
#endif

#endif
