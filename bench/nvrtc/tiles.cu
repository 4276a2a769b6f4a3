/* Four instances of a tiled matrix product, as a tuner would ask for them. */
// name: multiply<float, 16, 2>
// name: multiply<float, 16, 4>
// name: multiply<float, 8, 8>
// name: multiply<double, 8, 4>

template <class T, int Side, int Work> __global__ void multiply(T *c, const T *a, const T *b, int n)
{
    __shared__ T left[Side * Work][Side], right[Side][Side * Work];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Side * Work + y, column = blockIdx.x * Side * Work + x;
    T sums[Work][Work] = {};
    for (int start = 0; start < n; start += Side) {
#pragma unroll
        for (int i = 0; i < Work; i++) {
            left[y + i * Side][x] = a[(row + i * Side) * n + start + x];
            right[y][x + i * Side] = b[(start + y) * n + column + i * Side];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Side; k++)
#pragma unroll
            for (int i = 0; i < Work; i++)
#pragma unroll
                for (int j = 0; j < Work; j++)
                    sums[i][j] += left[y + i * Side][k] * right[k][x + j * Side];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < Work; i++)
#pragma unroll
        for (int j = 0; j < Work; j++)
            c[(row + i * Side) * n + column + j * Side] = sums[i][j];
}
