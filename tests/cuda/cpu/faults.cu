// A fault in a kernel on the CPU is the launch's error. The host's own faults are left alone.
// RUN: %openmp -O2 %s -o %t
#include "../runtime/Inputs/expect.h"
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

__global__ void store(int *at)
{
    if (blockIdx.x == 5)
        // WRITE: faults.cu:[[@LINE+1]]:{{[0-9]+}}: error: write to the invalid address 0x4{{$}}
        *at = 1;
}
// RUN: %t write 2>&1 | FileCheck %s --check-prefixes=WRITE,AGAIN
// WRITE-NEXT: block (5, 0, 0), kernel 'store(int*)' on cpu
// WRITE-NEXT: cudaErrorIllegalAddress

// RUN: %t bus 2>&1 | FileCheck %s --check-prefixes=BUS,AGAIN
// BUS: error: write to the invalid address
// BUS: cudaErrorIllegalAddress

__device__ __noinline__ int descend(volatile int *above)
{
    volatile int here[300];
    here[0] = *above;
    return *above ? descend(here) + here[1] : 0;
}
__global__ void overflow(int *at) { *at = 1, *at = descend(at); }
// RUN: %t overflow 2>&1 | FileCheck %s --check-prefixes=STACK,AGAIN
// STACK: error: the stack overflowed
// STACK: cudaErrorIllegalAddress

// The other blocks would wait for ever.
__global__ void trap(volatile int *flag)
{
    if (blockIdx.x == 7)
        // TRAP: faults.cu:[[@LINE+1]]:{{[0-9]+}}: error: the kernel trapped
        __trap();
    while (!*flag) {
    }
}
// RUN: timeout 60 %t trap 2>&1 | FileCheck %s --check-prefixes=TRAP,AGAIN
// TRAP: cudaErrorLaunchFailure

__global__ void insist(int *at) { printf("before\n"), assert(!at); }
// RUN: %t assert 2>&1 | FileCheck %s --check-prefixes=ASSERT,AGAIN
// ASSERT: before
// ASSERT: error: assertion `!at' failed at {{.*}}faults.cu:[[@LINE-3]]
// ASSERT: cudaErrorAssert

// Recursion keeps this one in fibers, where a warp's lanes really wait for each other.
__device__ __noinline__ void part(int depth)
{
    if (depth)
        part(depth - 1), __syncthreads();
    else if (threadIdx.x < 3)
        // DEADLOCK: faults.cu:[[@LINE+1]]:{{[0-9]+}}: error: deadlock: a thread waits for the lanes 0x000000ff
        __syncwarp(0xff), __threadfence();
}
__global__ void deadlock(int depth) { part(depth); }
// RUN: timeout 60 %t deadlock 2>&1 | FileCheck %s --check-prefixes=DEADLOCK,AGAIN
// DEADLOCK-NEXT: in thread (0, 0, 0) of block (0, 0, 0)
// DEADLOCK-NEXT: cudaErrorLaunchFailure

__global__ void stray(const volatile char *block, size_t size, int reach, int *sum)
{
    extern __shared__ volatile char cells[];
    *sum = block[-reach] + block[size + reach] + cells[-reach] + cells[reach];
}
// RUN: %t stray 2>&1 | FileCheck %s --check-prefixes=STRAY,AGAIN
// STRAY: cudaSuccess

// RUN: %t copy 2>&1 | FileCheck %s --check-prefixes=COPY,AGAIN
// COPY: cudaErrorInvalidValue

// RUN: %if !sanitized %{ not --crash %t host %}
// RUN: %t Handled 2>&1 | grep -x 'the earlier handler ran'
static void handle(int)
{
    _exit(write(1, "the earlier handler ran\n", 24) < 0);
}

static void fail(char how, int *block)
{
    switch (how) {
    case 'w': store<<<64, 64>>>((int *)4); break;
    case 'b': store<<<64, 64>>>((int *)mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0)); break;
    case 'o': overflow<<<1, 1>>>(block); break;
    case 't': trap<<<16, 8>>>(block); break;
    case 'a': insist<<<1, 1>>>(block); break;
    case 'd': deadlock<<<1, 32>>>(2); break;
    case 'c': cudaMemset((void *)4096, 0, 4); break;
    case 's':
        for (size_t size = 1; size < 100 << 20; size *= 8) {
            char *bytes;
            OK(cudaMalloc(&bytes, size));
            stray<<<1, 1, 16>>>(bytes, size, 60000, block);
        }
        break;
    default:
        store<<<64, 64>>>(block);
        OK(cudaDeviceSynchronize());
        *(volatile int *)8 = 1;
    }
}

int main(int, char **arguments)
{
    if (*arguments[1] == 'H')
        signal(SIGSEGV, handle);
    setvbuf(stdout, NULL, _IOLBF, 0);
    int *block;
    OK(cudaMallocManaged(&block, sizeof *block));
    *block = 0;
    fail(*arguments[1], block);
    cudaError_t status = cudaDeviceSynchronize();
    puts(cudaGetErrorName(status));
    EXPECT(status < cudaErrorIllegalAddress || cudaDeviceSynchronize() == status);

    OK(cudaDeviceReset());
    OK(cudaMallocManaged(&block, sizeof *block));
    *block = 0;
    store<<<64, 64>>>(block);
    OK(cudaDeviceSynchronize());
    EXPECT(*block == 1);
    // AGAIN: the device works again
    puts("the device works again");
}
