/* What it costs to launch and to copy on the CPU, in microseconds. ../blocks/twin.h runs the same on OpenCL. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__global__ void scale(int n, float *__restrict__ x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 0.5f;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * now.tv_sec + 1e-3 * now.tv_nsec;
}

template <class Work> static void report(const char *name, int batches, int repeats, Work work)
{
    double best = 1e30;
    for (int batch = 0; batch < batches; batch++) {
        double start = microseconds();
        for (int i = 0; i < repeats; i++) {
            work();
            cudaDeviceSynchronize();
        }
        double each = (microseconds() - start) / repeats;
        best = each < best ? each : best;
    }
    printf("%-28s %10.2f\n", name, best);
}

int main()
{
    const size_t large = 64 << 20;
    float *host = (float *)malloc(large), *device;
    memset(host, 0, large);
    cudaMalloc((void **)&device, large);
    cudaMemcpy(device, host, large, cudaMemcpyHostToDevice);

    auto launch = [&](int n) { scale<<<(n + 255) / 256, 256>>>(n, device); };
    report("first launch", 1, 1, [&] { launch(256); });
    report("launch of 256 threads", 5, 2000, [&] { launch(256); });
    report("launch of 65,536 threads", 5, 500, [&] { launch(1 << 16); });
    report("launch of 16 million threads", 5, 3, [&] { launch(1 << 24); });
    report("copy of 4 KB", 5, 2000, [&] { cudaMemcpy(device, host, 4096, cudaMemcpyHostToDevice); });
    report("copy of 64 MB", 5, 3, [&] { cudaMemcpy(device, host, large, cudaMemcpyHostToDevice); });
    return cudaGetLastError();
}
