/* The twin of ../stencil2d.c. */
#include "twin.cuh"

__global__ void sweep(int n, float *__restrict__ next, const float *__restrict__ u, const float *__restrict__ f)
{
    int x = 1 + thread_x(), y = 1 + thread_y(), at = y * n + x;
    if (x < n - 1 && y < n - 1) next[at] = 0.25f * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + f[at]);
}

int main(int argc, char **argv)
{
    int n = lround(2900 * sqrt(scale_of(argc, argv))) + 2;
    long cells = (long)n * n;
    Mirrored<float> u(cells), v(cells), f(cells);
    for (long i = 0; i < cells; i++) f[i] = noise(i, 1) - 0.5f;
    upload(u, v, f);
    double seconds = time_steps(40, [&](int step) {
        sweep<<<tiles_for(n, n), TILE>>>(n, (step % 2 ? v : u).device, (step % 2 ? u : v).device, f.device);
    });
    download(u, v);
    report(weighted_checksum(cells, [&](long i) { return u[i] + 2 * v[i]; }), seconds);
}
