// What NVIDIA has an instruction for is that instruction, on the processors that have it.
// RUN: %heddle -O2 --cuda-device-only --offload-arch=sm_90 -S %s -o - | FileCheck %s --check-prefixes=CHECK,NEW
// RUN: %heddle -O2 --cuda-device-only --offload-arch=sm_75 -S %s -o - | FileCheck %s --implicit-check-not=redux

__global__ void fold(int *words, float *sum, cudaTextureObject_t texture)
{
    int x = words[threadIdx.x];
    // CHECK-COUNT-3: shfl.sync.down
    for (int gap = 4; gap; gap /= 2)
        x += __shfl_down_sync(~0u, x, gap);
    // CHECK: match.any.sync.b32
    x = __match_any_sync(~0u, x);
    // NEW: redux.sync.max.s32
    x = __reduce_max_sync(~0u, x);
    // CHECK: tex.2d.v4.f32.f32
    // CHECK-NOT: cas
    // CHECK: {{atom|red}}{{.*}}add.f32
    // CHECK-NOT: cas
    atomicAdd(sum, tex2D<float>(texture, x, 1));
}
