/* The twin of ../dot.c. */
#include "twin.cuh"

__global__ void dot(long n, const double *__restrict__ x, const double *__restrict__ y, double *total)
{
    double sum = 0;
    for (long i = thread_x(); i < n; i += gridDim.x * BLOCK) sum += x[i] * y[i];
    add_block_sum(sum, total);
}

int main(int argc, char **argv)
{
    long n = lround(6000000 * scale_of(argc, argv)) + 3;
    const int lags = 60;
    Mirrored<double> x(n), y(n + lags), sum(1);
    for (long i = 0; i < n; i++) x[i] = noise(i, 1) - 0.5;
    for (long i = 0; i < n + lags; i++) y[i] = noise(i, 2) - 0.5;
    upload(x, y);
    int processors;
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    double checksum = 0, seconds = time_steps(lags, [&](int lag) {
        check(cudaMemsetAsync(sum.device, 0, sizeof(double)));
        dot<<<8 * processors, BLOCK>>>(n, x.device, y.device + lag + 1, sum.device);
        download(sum);
        checksum += (lag + 2) * fabs(sum[0]);
    });
    report(checksum, seconds);
}
