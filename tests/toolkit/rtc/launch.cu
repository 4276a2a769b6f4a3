// `heddle launch` compiles a kernel that C++ names, with no other compiler.
// RUN: env PATH= %command launch %s 'count<long, 3>' -DSTART=5 --device sim:gfx942 --block 4 u32:2 | FileCheck %s
// RUN: env PATH= %command launch %s 'count<long, 3>' -DSTART=5 --device sim:sm_90 --block 4 u32:2 | FileCheck %s
// CHECK: 8 bytes: 16
// RUN: not %command launch %s count -DSTART=5 2>&1 | FileCheck %s --check-prefix=UNNAMED
// UNNAMED: error: this must name one __global__ function

template <class T, int Factor> __global__ void count(uint32_t active)
{
    __shared__ T values[4];
    if (threadIdx.x >= active)
        return;
    values[threadIdx.x] = START + Factor * threadIdx.x * 2;
    __syncthreads();
    if (threadIdx.x == 0)
        printf("%d bytes: %ld\n", (int)sizeof(T), values[0] + values[1]);
}

int main()
{
    count<int, 1><<<1, 4>>>(2);
}
