#include "parts.h"

/* scale.c has another function of this name. */
static int helper(int x)
{
    return scaled(x) + 1;
}

void scale_all(int *values, int count)
{
#pragma omp target teams distribute parallel for map(present, alloc : values[0 : count])
    for (int i = 0; i < count; i++)
        values[i] = helper(values[i]);
}
