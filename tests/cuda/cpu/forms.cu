// Each kernel gets the fastest form that is right for it. They are shown in the order of their names.
// RUN: %heddle -march=x86-64-v4 --cuda-device-only --offload-arch=cpu -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not='call {{.*}}_yield' < %t.ll
// RUN: %heddle -march=x86-64-v3 --cuda-device-only --offload-arch=cpu -fblock-shape=7,3,2 -S %s -o %t.s
// RUN: %heddle --cuda-device-only --offload-arch=cpu -fblock-shape=16,16 -S %s -o - | FileCheck %s --check-prefix=PLAIN
// RUN: not %heddle --cuda-device-only --offload-arch=cpu -fblock-shape=64,32 -S %s 2>&1 | grep "'64,32'"
// RUN: not %heddle --offload-arch=cpu -c %s -o %t.o 2>&1 | grep "needs '--cuda-device-only -S'"
#include <cassert>

#define KERNEL extern "C" __global__ void

// CHECK-LABEL: ; count_in_block: in {{[0-9]+}} lanes
// CHECK-NOT: atomicrmw
// CHECK-NOT: cmpxchg
KERNEL count_in_block(const unsigned char *data, unsigned *out)
{
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[data[threadIdx.x]], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

// CHECK-LABEL: ; draw_tickets: {{in [0-9]+ lanes|as scalar code}}
KERNEL draw_tickets(int n, int chunk, int *next, int *out)
{
    for (int i; (i = atomicAdd(next, chunk)) < n;)
        out[i] = i;
}

// CHECK-LABEL: ; leave_first: in {{[0-9]+}} lanes
KERNEL leave_first(int n, int *out)
{
    __shared__ int row[256];
    if (threadIdx.x >= n) {
        row[threadIdx.x] = 0;
        return;
    }
    row[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = row[255 - threadIdx.x];
}

// CHECK-LABEL: ; leave_later: as scalar code, because some threads of a warp may pass a barrier by
KERNEL leave_later(int *out)
{
    __shared__ int row[256];
    for (int round = 0; round < threadIdx.x; round++) {
        __syncthreads();
        out[threadIdx.x] += row[round];
    }
    row[threadIdx.x] = 1;
}

// CHECK-LABEL: ; probe: {{in [0-9]+ lanes|as scalar code}}
KERNEL probe(unsigned *table)
{
    for (unsigned slot = threadIdx.x; atomicCAS(&table[slot], 0, threadIdx.x + 1);)
        slot = (slot + 1) & 1023;
}

// CHECK-LABEL: ; retry: {{in [0-9]+ lanes|as scalar code}}
KERNEL retry(unsigned *p)
{
    unsigned old = *p, assumed;
    do {
        assumed = old;
        old = atomicCAS(p, assumed, assumed * 3 + 1);
    } while (old != assumed);
}

// CHECK-LABEL: ; retry_if_larger: {{in [0-9]+ lanes|as scalar code}}
KERNEL retry_if_larger(int *p, const float *x)
{
    int old = *p, assumed;
    do {
        assumed = old;
        old = atomicCAS(p, assumed, __float_as_int(fmaxf(x[threadIdx.x], __int_as_float(assumed))));
    } while (old != assumed && __int_as_float(old) < x[threadIdx.x]);
}

// CHECK-LABEL: ; retry_until_clear: in 32 lanes
// CHECK: call {{.*}}_yield
KERNEL retry_until_clear(int *lock)
{
    int old = 0, assumed;
    do {
        assumed = old;
        old = atomicCAS(lock, assumed, assumed | 1);
    } while (old != assumed || old & 1);
}

// A warp's number is the same in all its lanes, so its row is read as vectors.
// CHECK-LABEL: ; row_sums: in 32 lanes
// CHECK-NOT: gather
// CHECK: = load <32 x float>
// CHECK: shufflevector <32 x
// PLAIN: # row_sums: in fibers, because lanes need AVX2
KERNEL row_sums(int n, const float *x, float *sums)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / warpSize;
    float sum = 0;
    for (int k = i % warpSize; k < n; k += warpSize)
        sum += x[row * n + k];
    for (int gap = 16; gap; gap /= 2)
        sum += __shfl_down_sync(~0u, sum, gap);
    if (i % warpSize == 0)
        sums[row] = sum;
}

// A step that passes the test has no mask, and an unsigned index still has a unit stride.
// CHECK-LABEL: ; scale: in 64 lanes
// CHECK-NOT: gather
// CHECK: = load <64 x float>
// CHECK-NOT: scatter
// PLAIN: # scale: as scalar code, because lanes need AVX2
KERNEL scale(unsigned n, float *x)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

// The flag only cuts the work short.
// CHECK-LABEL: ; search: {{in [0-9]+ lanes|as scalar code}}
KERNEL search(int n, int number, volatile int *found)
{
    for (int i = threadIdx.x + 2; i < n; i += blockDim.x) {
        if (*found)
            return;
        if (number % i == 0) {
            *found = i;
            return;
        }
    }
}

// CHECK-LABEL: ; take_lock: in 32 lanes
// CHECK: call {{.*}}_yield
KERNEL take_lock(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    ++*total;
    atomicExch(lock, 0);
}

// CHECK-LABEL: ; take_permit: in 32 lanes
// CHECK: call {{.*}}_yield
KERNEL take_permit(int *permits)
{
    while (atomicSub(permits, 1) <= 0)
        atomicSub(permits, -1);
}

// CHECK-LABEL: ; with_assertion: in {{[0-9]+}} lanes
KERNEL with_assertion(float *x)
{
    assert(x[threadIdx.x] >= 0);
    x[threadIdx.x] = sqrtf(x[threadIdx.x]);
}
