/* What the device's side of a CUDA or HIP program knows before its first line. All of it is device code, and a
 * declaration is parsed only when it is named. It may name what <vector_types.h> declares later. Its macros do not
 * reach the program. */
typedef unsigned long size_t;

#define ULL unsigned long long
#define UNWRAP(...) __VA_ARGS__
#define BITS(T, x) __builtin_bit_cast(T, x)

/* A function that is one expression. */
#define IS(...) { return __VA_ARGS__; }

/* From a compute capability on, one of NVIDIA's instructions gives the result. What follows serves other devices. */
#define FROM_SM(capability, T, kind, text, ...) \
    if (__builtin_heddle_capability() >= capability) { \
        T result; \
        asm(text : "=" #kind(result) : __VA_ARGS__); \
        return result; \
    }
#define ON_NVIDIA(...) FROM_SM(1, __VA_ARGS__)

#include "traits.h"

#include "atomics.h"
#include "halves.h"
#include "integers.h"
#include "language.h"
#include "libc.h"
#include "reals.h"
#include "textures.h"
#include "threads.h"
#include "utility.h"
#include "warps.h"
