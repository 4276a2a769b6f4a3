/* The twin of ../matmul.c. */
#include "twin.cuh"

__global__ void matmul(int n, float alpha, const float *__restrict__ a, const float *__restrict__ b,
                       float *__restrict__ c)
{
    int j = thread_x(), i = thread_y();
    if (i >= n || j >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] += alpha * sum;
}

int main(int argc, char **argv)
{
    int n = lround(500 * cbrt(scale_of(argc, argv)));
    long size = (long)n * n;
    Mirrored<float> a(size), b(size), c(size);
    for (long i = 0; i < size; i++) {
        a[i] = noise(i, 1) - 0.5f;
        b[i] = noise(i, 2) - 0.5f;
    }
    upload(a, b, c);
    double seconds = time_steps(2, [&](int rep) {
        matmul<<<tiles_for(n, n), TILE>>>(n, 1 + 0.25f * rep, a.device, b.device, c.device);
    });
    download(c);
    report(weighted_checksum(size, [&](long i) { return c[i]; }), seconds);
}
