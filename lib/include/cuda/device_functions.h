/* Device code has its functions without a header. */
#include "cuda_runtime.h"
