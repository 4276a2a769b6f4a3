// Blocks of short rows still get whole vectors.
// RUN: %heddle -march=x86-64-v4 --cuda-device-only --offload-arch=cpu -fblock-shape=16,16 -S -emit-llvm %s -o - | FileCheck %s
#define KERNEL extern "C" __global__ void

// CHECK-LABEL: ; columns: in 16 lanes
// CHECK-NOT: scatter
// CHECK: store <16 x float>
KERNEL columns(int n, const float *x, float *y)
{
    int i = (int)threadIdx.x * n + (int)threadIdx.y;
    y[i] = 2 * x[i];
}

// CHECK-LABEL: ; with_warps: in 32 lanes
// CHECK-COUNT-2: = load <16 x float>
KERNEL with_warps(int n, float *x)
{
    int i = threadIdx.y * n + threadIdx.x;
    x[i] = __shfl_xor_sync(~0u, x[i], 16);
}
