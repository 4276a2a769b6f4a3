#include <mma.h>

struct Mixed {
    char tag;
    double weight;
};

__device__ int bias = 5;

extern "C" __global__ void scale(char factor, int *values, Mixed mixed, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * factor + bias + mixed.tag + (int)mixed.weight;
}

extern "C" __global__ void reverse(int *values)
{
    extern __shared__ int staged[];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void sample(float *out, cudaTextureObject_t texture)
{
    *out = tex2D<float>(texture, 1.5f, 1.5f);
}

extern "C" __global__ void on_tensor_cores(float *out)
{
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sum;
    nvcuda::wmma::fill_fragment(sum, 1.0f);
    nvcuda::wmma::store_matrix_sync(out, sum, 16, nvcuda::wmma::mem_row_major);
}
