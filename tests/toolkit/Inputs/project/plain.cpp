#include <cstdio>
#include <cuda_runtime.h>

extern "C" void fill(int *out, int count);

int main()
{
    int *on_device, last = 0;
    cudaMalloc(&on_device, 8 * sizeof(int));
    fill(on_device, 8);
    cudaMemcpy(&last, on_device + 7, sizeof last, cudaMemcpyDeviceToHost);
    printf("last %d\n", last);
    return cudaFree(on_device);
}
