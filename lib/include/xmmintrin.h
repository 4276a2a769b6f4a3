/* SSE. */
#include <immintrin.h>
