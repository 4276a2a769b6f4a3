/* POPCNT. */
#include <immintrin.h>
