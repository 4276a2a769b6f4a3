/* The routines that compiled code calls for what x86-64 has no instruction for. Their names and
 * conventions are libgcc's, so objects from other compilers link against them too. */
#ifndef HEDDLE_SUPPORT_H
#define HEDDLE_SUPPORT_H

#include <stdbool.h>
#include <stdint.h>

typedef __int128 Int128;
typedef unsigned __int128 UInt128;

/* Reads the bytes of a value of type `From` as the type `To`. Bytes that `From` lacks are zero. */
#define REINTERPRET(From, To, value) \
    (((union {                       \
         struct {                    \
             From from;              \
             char rest[sizeof(To)];  \
         } bytes;                    \
         To to;                      \
     }){.bytes.from = (value)})      \
         .to)

/* The number of bits up to and including the highest one that is set. */
static inline int bit_length(UInt128 x)
{
    uint64_t high = (uint64_t)(x >> 64), low = (uint64_t)x;
    if (high)
        return 128 - __builtin_clzll(high);
    return low ? 64 - __builtin_clzll(low) : 0;
}

static inline UInt128 magnitude(Int128 x)
{
    return x < 0 ? -(UInt128)x : (UInt128)x;
}

#endif
