/* Succeeds only if the parts share one mapping table and one copy of `factor`. */
#include "parts.h"

int main(void)
{
    int values[3] = {1, 2, 3};
#pragma omp target data map(values)
    {
        scale_all(values, 3);
        factor = 10;
#pragma omp target update to(factor)
        scale_all(values, 3);
#pragma omp target
        values[0] = scaled(values[0]);
    }
    return !(values[0] == 410 && values[2] == 101);
}
