/* SSE3. */
#include <immintrin.h>
