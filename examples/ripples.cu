/* Drops two stones in a pond, follows the waves with a CUDA kernel, and checks the result against a plain loop. */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int WIDTH = 160, HEIGHT = 96, STEPS = 72, TILE = 16;
constexpr size_t BYTES = sizeof(float) * WIDTH * HEIGHT;
using Pond = std::vector<float>;

__host__ __device__ float height_at(const float *pond, int x, int y)
{
    bool is_inside = x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT;
    return is_inside ? pond[y * WIDTH + x] : 0;
}

/* One step of the wave equation, from a point's last two heights and the sum of its four neighbours. */
__host__ __device__ float next_height(float before, float now, float around)
{
    return 2 * now - before + 0.25F * (around - 4 * now);
}

/* Overwrites `before` with the next heights. Each block first copies its tile and a border to shared memory. */
__global__ void advance(float *before, const float *now)
{
    __shared__ float tile[TILE + 2][TILE + 2];
    int left = blockIdx.x * TILE - 1, top = blockIdx.y * TILE - 1;
    for (int y = threadIdx.y; y < TILE + 2; y += TILE)
        for (int x = threadIdx.x; x < TILE + 2; x += TILE)
            tile[y][x] = height_at(now, left + x, top + y);
    __syncthreads();

    int x = threadIdx.x + 1, y = threadIdx.y + 1, i = (top + y) * WIDTH + left + x;
    before[i] = next_height(before[i], tile[y][x], tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "ripples: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

static Pond run_on_device(Pond pond)
{
    float *before, *now;
    check(cudaMalloc(&before, BYTES));
    check(cudaMalloc(&now, BYTES));
    check(cudaMemcpy(before, pond.data(), BYTES, cudaMemcpyHostToDevice));
    check(cudaMemcpy(now, pond.data(), BYTES, cudaMemcpyHostToDevice));
    for (int step = 0; step < STEPS; step++) {
        advance<<<dim3(WIDTH / TILE, HEIGHT / TILE), dim3(TILE, TILE)>>>(before, now);
        check(cudaGetLastError());
        std::swap(before, now);
    }
    check(cudaMemcpy(pond.data(), now, BYTES, cudaMemcpyDeviceToHost));
    check(cudaFree(before));
    check(cudaFree(now));
    return pond;
}

static Pond run_on_host(Pond now)
{
    Pond before = now;
    for (int step = 0; step < STEPS; step++) {
        auto at = [&](int x, int y) { return height_at(now.data(), x, y); };
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                float &point = before[y * WIDTH + x];
                point = next_height(point, at(x, y), at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1));
            }
        std::swap(before, now);
    }
    return now;
}

static void drop_stone(Pond &pond, int stone_x, int stone_y)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float distance = hypotf(x - stone_x, y - stone_y);
            pond[y * WIDTH + x] += cosf(distance / 2) * expf(-distance * distance / 200);
        }
}

static void draw(const Pond &pond)
{
    for (int y = 2; y < HEIGHT; y += 4) {
        for (int x = 1; x < WIDTH - 2; x += 2)
            putchar(" .:-=+#"[std::clamp(int(pond[y * WIDTH + x] * 50), 0, 6)]);
        putchar('\n');
    }
}

int main()
{
    Pond pond(WIDTH * HEIGHT);
    drop_stone(pond, 52, 48);
    drop_stone(pond, 106, 48);
    Pond result = run_on_device(pond), expected = run_on_host(pond);
    draw(result);

    int wrong = 0;
    for (size_t i = 0; i < result.size(); i++)
        wrong += !(fabsf(result[i] - expected[i]) < 1e-4F);
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    printf("Ran %d launches on %s: %d of %zu points differ from a plain loop's.\n", STEPS, device.name, wrong,
           result.size());
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
