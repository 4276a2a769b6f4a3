/* The twin of ../lookup.c. */
#include "twin.cuh"

constexpr int POINTS = 50000, CHANNELS = 4;

__global__ void lookup(int n, int points, const double *grid, const double *table, const double *energy, double shift,
                       double *total)
{
    int i = thread_x();
    if (i >= n) return;
    double e = energy[i] * shift, sum = 0;
    int lo = 0, hi = points - 1;
    while (hi - lo > 1) {
        int mid = (lo + hi) / 2;
        if (grid[mid] > e) hi = mid;
        else lo = mid;
    }
    double f = (e - grid[lo]) / (grid[hi] - grid[lo]);
    for (int c = 0; c < CHANNELS; c++)
        sum += (c + 1) * ((1 - f) * table[lo * CHANNELS + c] + f * table[hi * CHANNELS + c]);
    total[i] += sum;
}

int main(int argc, char **argv)
{
    int n = lround(600000 * scale_of(argc, argv)) + 3;
    Mirrored<double> grid(POINTS), table(POINTS * CHANNELS), energy(n), total(n);
    for (int k = 1; k < POINTS; k++) grid[k] = grid[k - 1] + 0.1 + noise(k, 1);
    for (int k = 0; k < POINTS * CHANNELS; k++) table[k] = noise(k, 2) - 0.5;
    for (int i = 0; i < n; i++) energy[i] = noise(i, 3) * grid[POINTS - 1];
    upload(grid, table, energy, total);
    double seconds = time_steps(5, [&](int rep) {
        lookup<<<blocks_for(n), BLOCK>>>(n, POINTS, grid.device, table.device, energy.device, 0.98 - 0.01 * rep,
                                         total.device);
    });
    download(total);
    report(weighted_checksum(n, [&](long i) { return total[i]; }), seconds);
}
