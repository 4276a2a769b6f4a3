/* The twin of ../mandelbrot.c. */
#include "twin.cuh"

__global__ void render(int w, int h, float left, float top, float pitch, int limit, int *count)
{
    int px = thread_x(), py = thread_y(), k = 0;
    if (px >= w || py >= h) return;
    float cx = left + px * pitch, cy = top + py * pitch, x = 0, y = 0;
    while (k < limit && x * x + y * y <= 4.0f) {
        float t = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = t;
        k++;
    }
    count[py * w + px] += k;
}

int main(int argc, char **argv)
{
    double side = sqrt(scale_of(argc, argv));
    int w = lround(700 * side), h = lround(525 * side);
    Mirrored<int> count((long)w * h);
    upload(count);
    double seconds = time_steps(3, [&](int frame) {
        float span = 3.0f - 0.25f * frame;
        render<<<tiles_for(w, h), TILE>>>(w, h, -0.7f - span / 2, 0.1f - span * 0.375f, span / w, 256, count.device);
    });
    download(count);
    report(image_checksum((long)w * h, [&](long i) { return log(1 + count[i]); }), seconds);
}
