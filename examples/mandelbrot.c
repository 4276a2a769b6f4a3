/* Draws the Mandelbrot set with one offloaded loop, and times it against the same loop with no pragma. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1560, HEIGHT = 1040, LIMIT = 256, COLUMNS = 78, ROWS = 26 };

static int escape_count(int row, int column)
{
    float cx = -2.2F + 3.0F * (float)column / WIDTH, cy = -1.15F + 2.3F * (float)row / HEIGHT, x = 0, y = 0;
    int count = 0;
    for (; count < LIMIT && x * x + y * y <= 4; count++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return count;
}

static double render_offloaded(int *counts)
{
    double start = omp_get_wtime();
#pragma omp target teams distribute parallel for collapse(2) map(from : counts [0:WIDTH * HEIGHT])
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            counts[row * WIDTH + column] = escape_count(row, column);
    return omp_get_wtime() - start;
}

/* The volatile store keeps the compiler from running this loop in vector lanes by itself. */
static double render_serial(volatile int *counts)
{
    double start = omp_get_wtime();
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            counts[row * WIDTH + column] = escape_count(row, column);
    return omp_get_wtime() - start;
}

static void draw(const int *counts)
{
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int count = counts[row * (HEIGHT / ROWS) * WIDTH + column * (WIDTH / COLUMNS)];
            putchar(count == LIMIT ? '#' : " .:-=+"[count < 18 ? count / 3 : 5]);
        }
        putchar('\n');
    }
}

int main(void)
{
    int *counts = malloc(sizeof(int) * WIDTH * HEIGHT);
    if (!counts)
        return 1;
    double serial = render_serial(counts);
    render_offloaded(counts); /* The first launch starts threads, or compiles the kernel for the card. */
    double offloaded = render_offloaded(counts);
    draw(counts);

    if (omp_get_num_devices() > 0)
        printf("Ran on offload device %d", omp_get_default_device());
    else
        printf("Ran on the CPU, in %d threads,", omp_get_max_threads());
    printf(" in %.1f ms: %.1f times as fast as one scalar thread (%.1f ms).\n", offloaded * 1e3, serial / offloaded,
           serial * 1e3);
    free(counts);
    return 0;
}
