// NVIDIA's driver does the printing, unless some call of the module is beyond it.
// RUN: %heddle -O2 --cuda-device-only --offload-arch=sm_90 -S %s -o - | FileCheck %s --check-prefix=DRIVER
// RUN: %heddle -O2 --cuda-device-only --offload-arch=sm_90 -S %s -DSIZE -o - | not grep vprintf
// RUN: %openmp -O2 %s -o %t && %everywhere sh -c '%t | FileCheck %s'
// RUN: %openmp -O2 %s -DSIZE -o %t && %everywhere sh -c '%t | FileCheck %s'
// DRIVER: .extern .func {{.*}} vprintf
// DRIVER-NOT: __heddle_console
#include <cstdio>

__global__ void speak(const char *word, long long big)
{
    // CHECK: one -7 1099511627776 2.50 x 100%
    printf("%s %d %lld %.2f %c 100%%\n", word ? word : "one", -7, big, 2.5f, 'x');
    // CHECK-NEXT: two 8
#ifdef SIZE
    printf("two %zu\n", sizeof big);
#else
    printf("two 8\n");
#endif
}

int main()
{
    speak<<<1, 1>>>(nullptr, 1LL << 40);
    cudaDeviceSynchronize();
    // CHECK-NEXT: three
    puts("three");
}
