// An atomic through a generic pointer tests for private memory once, and only where it may meet some.
// RUN: %heddle -O2 -S --target=nvptx64-nvidia-cuda -march=sm_90 %s -o - | FileCheck %s --implicit-check-not=isspacep \
// RUN:   --check-prefixes=CHECK,EXPORTED
// RUN: %heddle -O2 -S --target=nvptx64-nvidia-cuda -march=sm_90 -DCLOSED %s -o - | FileCheck %s --implicit-check-not=isspacep

// EXPORTED: isspacep.local
// CHECK:    atom.{{.*}}add

#ifdef CLOSED
static
#endif
    __attribute__((noinline)) int count(int **p)
{
    return __atomic_fetch_add(*p, 1, __ATOMIC_RELAXED);
}

__attribute__((nvptx_kernel)) void kernel(int **p, int *out)
{
    *out = count(p);
}
