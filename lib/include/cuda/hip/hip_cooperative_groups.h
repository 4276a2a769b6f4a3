/* The same groups as CUDA has, with tiles of up to 64 lanes. */
#include "../cooperative_groups/reduce.h"
