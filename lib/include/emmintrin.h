/* SSE2. */
#include <immintrin.h>
