/* The twin of ../conv2d.c. */
#include "twin.cuh"

constexpr int R = 3, TAPS = 2 * R + 1;

__global__ void convolve(int w, int h, const float *__restrict__ filter, const float *__restrict__ in,
                         float *__restrict__ out)
{
    int x = R + thread_x(), y = R + thread_y();
    if (x >= w - R || y >= h - R) return;
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++)
            sum += filter[j * TAPS + i] * in[(y + j - R) * w + x + i - R];
    out[y * w + x] = sum;
}

int main(int argc, char **argv)
{
    double side = sqrt(scale_of(argc, argv));
    int w = lround(1400 * side) + 2 * R, h = lround(1000 * side) + 2 * R;
    long pixels = (long)w * h;
    Mirrored<float> filter(TAPS * TAPS), a(pixels), b(pixels);
    for (int k = 0; k < TAPS * TAPS; k++) filter[k] = 0.25f * (noise(k, 1) - 0.5f);
    for (long i = 0; i < pixels; i++) a[i] = noise(i, 2) - 0.5f;
    upload(filter, a, b);
    double seconds = time_steps(14, [&](int rep) {
        convolve<<<tiles_for(w, h), TILE>>>(w, h, filter.device, (rep % 2 ? a : b).device, (rep % 2 ? b : a).device);
    });
    download(a, b);
    report(weighted_checksum(pixels, [&](long i) { return a[i] + 2 * b[i]; }), seconds);
}
