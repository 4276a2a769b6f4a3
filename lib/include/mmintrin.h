/* MMX, whose type Heddle has but not its intrinsics. */
#include <immintrin.h>
