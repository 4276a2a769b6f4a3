/* SSE4.2. */
#include <immintrin.h>
