/* All intrinsics. */
#include <immintrin.h>
