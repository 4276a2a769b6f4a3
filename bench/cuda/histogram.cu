/* The twin of ../histogram.c. */
#include "twin.cuh"

constexpr int BINS = 4096;

__global__ void histogram(long n, const float *sample, float lo, float hi, float per_unit, unsigned *count)
{
    long i = thread_x();
    if (i < n && sample[i] >= lo && sample[i] < hi) atomicAdd(&count[(int)((sample[i] - lo) * per_unit)], 1);
}

int main(int argc, char **argv)
{
    long n = lround(12000000 * scale_of(argc, argv)) + 3;
    Mirrored<float> sample(n);
    Mirrored<uint32_t> count(BINS);
    for (long i = 0; i < n; i++) sample[i] = ((int)(noise(i, 1) * 65536) + (int)(noise(i, 2) * 65536)) / 65536.0f;
    upload(sample, count);
    double seconds = time_steps(8, [&](int rep) {
        float lo = rep / 64.0f, hi = 2 + lo;
        histogram<<<blocks_for(n), BLOCK>>>(n, sample.device, lo, hi, BINS / (hi - lo), count.device);
    });
    download(count);
    report(exact_checksum(count), seconds);
}
