#include <cstdio>

__device__ int twice(int x);

__global__ void show(int x)
{
#ifdef __CUDA_ARCH__
    printf("%s: %d on %d\n", GREETING, twice(x), __CUDA_ARCH__);
#endif
}

int main()
{
    show<<<1, 1>>>(21);
    return cudaDeviceSynchronize();
}
