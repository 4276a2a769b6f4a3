/* The vectors are CUDA's, with operators. */
#include "../vector_types.h"
