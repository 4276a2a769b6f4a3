// A construct that is left to gcc's code to wait for has finished by then.
// RUN: %cc -fopenmp -DWAITER -c %s -o %t.o
// RUN: %openmp -O2 %s %t.o -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: %with_cuda %t
void start(int *value);

#ifdef WAITER
int main(void)
{
    int value = 0;
    start(&value);
#pragma omp taskwait
    return value != 1;
}
#else
void start(int *value)
{
#pragma omp target map(value[0 : 1]) nowait
    *value = 1;
}

void unrelated(void)
{
#pragma omp taskwait
}
#endif
