// `heddle inspect` lists CUDA kernels, with what a device makes of them.
// RUN: %heddle -c %s -o %t.o && %command inspect %t.o | FileCheck %s
// RUN: %openmp %s -o %t && %command inspect %t | FileCheck %s
// RUN: %command inspect %t --device sim:gfx942 | FileCheck %s --check-prefix=AMD

// CHECK: inspect.cu:[[@LINE+2]]: _Z7reversePf: blocks of 256 threads run in {{[0-9]+}} lanes, 1024 bytes of shared memory
// AMD: _Z7reversePf: {{[0-9]+}} registers, 1024 bytes of shared memory
__global__ void reverse(float *values)
{
    __shared__ float held[256];
    held[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = held[255 - threadIdx.x];
}

__device__ int descend(int depth)
{
    __syncthreads();
    return depth > 1 ? descend(depth - 1) ^ descend(depth - 2) : 0;
}

// CHECK-NEXT: inspect.cu:[[@LINE+1]]: _Z4meetPVi: blocks of 64 threads run in fibers, because
__global__ void __launch_bounds__(64) meet(volatile int *flag)
{
    descend(*flag);
}

// CHECK-NEXT: inspect.cu:[[@LINE+2]]: _Z6commitv: cannot be compiled for cpu
// CHECK-NEXT: error: in inline PTX
__global__ void commit() { asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r0;"); }

int main() {}
