// A report calls a shared variable what the source does, in any instance of a template.
// RUN: %openmp %s -o %t
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t 2>&1 | FileCheck %s
// CHECK: data race: {{.*}} of the shared variable 'tile'{{$}}

template <int N> __global__ void swap(int *out)
{
    __shared__ int tile[N];
    tile[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = tile[63 - threadIdx.x];
}

int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof *out);
    if (!out)
        swap<64><<<1, 64>>>(out);
    swap<128><<<1, 64>>>(out);
    return cudaDeviceSynchronize();
}
