/* SSE4.1. */
#include <immintrin.h>
