/* SSSE3. */
#include <immintrin.h>
