/* The scans are beside the reductions. */
#include "reduce.h"
