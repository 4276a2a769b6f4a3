/* The twin of ../triad.c. */
#include "twin.cuh"

__global__ void triad(long n, double *__restrict__ a, const double *__restrict__ b, const double *__restrict__ c,
                      double s)
{
    long i = thread_x();
    if (i < n) a[i] = b[i] + s * c[i];
}

int main(int argc, char **argv)
{
    long n = lround(4000000 * scale_of(argc, argv)) + 3;
    Mirrored<double> a(n), b(n), c(n);
    for (long i = 0; i < n; i++) {
        b[i] = noise(i, 1) - 0.5;
        c[i] = noise(i, 2) - 0.5;
    }
    upload(a, b, c);
    double seconds = time_steps(60, [&](int rep) {
        if (rep % 2) triad<<<blocks_for(n), BLOCK>>>(n, a.device, b.device, c.device, 0.03);
        else triad<<<blocks_for(n), BLOCK>>>(n, b.device, a.device, c.device, 0.01);
    });
    download(a, b);
    report(weighted_checksum(n, [&](long i) { return a[i] + 2 * b[i]; }), seconds);
}
