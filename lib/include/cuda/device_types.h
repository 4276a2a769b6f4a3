/* Programs include this part of the runtime's header by its own name. */
#include "cuda_runtime.h"
