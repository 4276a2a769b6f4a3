/* The C library that kernels have, less <math.h>. */
#define IN_STD(name) namespace std { using ::name; }
#define C_FUNCTION(T, name, ...) extern "C" T name(__VA_ARGS__); IN_STD(name)

C_FUNCTION(void *, memcpy, void *, const void *, size_t)
C_FUNCTION(void *, memmove, void *, const void *, size_t)
C_FUNCTION(void *, memset, void *, int, size_t)
C_FUNCTION(int, memcmp, const void *, const void *, size_t)
C_FUNCTION(__attribute__((noreturn)) void, abort)
C_FUNCTION(long, labs, long)
C_FUNCTION(long long, llabs, long long)
extern "C" __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);

/* By this name the compiler knows that NVIDIA's driver may do the printing. */
extern "C" int printf(const char *, ...) __asm__("__heddle_cuda_printf");
IN_STD(printf)

/* NVIDIA's driver has other functions of these names. */
extern "C" void *malloc(size_t) __asm__("__heddle_libc_malloc");
extern "C" void free(void *) __asm__("__heddle_libc_free");
IN_STD(malloc) IN_STD(free)

extern "C" int abs(int);
inline long abs(long x) IS(__builtin_labs(x))
inline long long abs(long long x) IS(__builtin_llabs(x))
inline float abs(float x) IS(__builtin_fabsf(x))
inline double abs(double x) IS(__builtin_fabs(x))
IN_STD(abs)
