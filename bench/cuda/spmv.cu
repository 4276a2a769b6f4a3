/* The twin of ../spmv.c. */
#include "twin.cuh"

__global__ void spmv(int rows, const int *first, const int *col, const double *val, const double *x, double *y)
{
    int i = thread_x();
    if (i >= rows) return;
    double sum = 0;
    for (int k = first[i]; k < first[i + 1]; k++) sum += val[k] * x[col[k]];
    y[i] = sum;
}

int main(int argc, char **argv)
{
    int rows = lround(400000 * scale_of(argc, argv)) + 3;
    Mirrored<int> first(rows + 1);
    for (int i = 0; i < rows; i++) first[i + 1] = first[i] + 4 + (int)(noise(i, 1) * 64) % 25;
    Mirrored<int> col(first[rows]);
    Mirrored<double> val(first[rows]), x(rows), y(rows);
    for (int i = 0; i < rows; i++) {
        x[i] = noise(i, 2) - 0.5;
        for (int k = first[i], c = i; k < first[i + 1]; k++) {
            col[k] = c % rows;
            val[k] = 0.9 * (noise(k, 3) - 0.5);
            c += 1 + (int)(noise(k, 4) * 256);
        }
    }
    upload(first, col, val, x, y);
    double seconds = time_steps(30, [&](int rep) {
        spmv<<<blocks_for(rows), BLOCK>>>(rows, first.device, col.device, val.device, (rep % 2 ? x : y).device,
                                          (rep % 2 ? y : x).device);
    });
    download(x, y);
    report(weighted_checksum(rows, [&](long i) { return x[i] + 2 * y[i]; }), seconds);
}
