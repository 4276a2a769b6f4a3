// wmma in each shape and type. The numbers are small, so that all sums are exact.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
#include "Inputs/expect.h"

#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N, int K, class Factor, class Stored, class Sum, class Order> __global__ void product(Stored *a, Stored *b, Sum *c)
{
    fragment<matrix_a, M, N, K, Factor, Order> left;
    fragment<matrix_b, M, N, K, Factor, row_major> right;
    fragment<accumulator, M, N, K, Sum> start, sums;
    load_matrix_sync(left, a, 32);
    load_matrix_sync(right, b, 32);
    load_matrix_sync(start, c, 32, mem_row_major);
    mma_sync(sums, left, right, start);
    fill_fragment(start, 3);
    for (int i = 0; i < sums.num_elements; i++)
        sums.x[i] += start.x[i];
    store_matrix_sync(c + 1024, sums, 32, mem_col_major);
}

template <int M, int N, int K, class Factor, class Sum, class Order, class Stored = Factor> void compare()
{
    Stored *a = shared_array<Stored>(1024), *b = shared_array<Stored>(1024);
    Sum *c = shared_array<Sum>(2048);
    for (int i = 0; i < 1024; i++)
        a[i] = i % 7, b[i] = i % 5, c[i] = i % 11;
    product<M, N, K, Factor, Stored, Sum, Order><<<1, 32>>>(a, b, c);
    finish();
    for (int row = 0; row < M; row++) {
        for (int column = 0; column < N; column++) {
            float sum = (float)c[32 * row + column] + 3;
            for (int k = 0; k < K; k++)
                sum += (float)a[std::is_same<Order, row_major>::value ? 32 * row + k : 32 * k + row] * (float)b[32 * k + column];
            EXPECT_ON_HOST((float)c[1024 + 32 * column + row] == sum, "%s at %d, %d\n", __PRETTY_FUNCTION__, row, column);
        }
    }
}

int main()
{
    compare<16, 16, 16, half, float, row_major>();
    compare<32, 8, 16, half, half, col_major>();
    compare<8, 32, 16, nv_bfloat16, float, row_major>();
    compare<32, 8, 16, signed char, int, row_major>();
    compare<16, 16, 16, unsigned char, int, col_major>();
    compare<16, 16, 8, precision::tf32, float, col_major, float>();
    compare<8, 8, 4, double, double, row_major>();
    return verdict();
}
