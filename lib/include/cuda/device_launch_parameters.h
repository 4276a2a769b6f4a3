/* threadIdx and its kin, which every CUDA source has already. */
#include "cuda_runtime.h"
