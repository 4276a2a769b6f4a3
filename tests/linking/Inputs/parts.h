#pragma omp declare target
extern int factor;
int scaled(int x);
#pragma omp end declare target

/* The values must be on the device already. */
void scale_all(int *values, int count);
