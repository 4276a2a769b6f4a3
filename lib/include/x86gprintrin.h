/* The intrinsics for general registers. */
#include <immintrin.h>
