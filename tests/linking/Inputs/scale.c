/* Device code with no target region of its own. */
#include "parts.h"

#pragma omp declare target
int factor = 3;

static int helper(int x)
{
    return factor * x;
}

int scaled(int x)
{
    return helper(x);
}
#pragma omp end declare target
