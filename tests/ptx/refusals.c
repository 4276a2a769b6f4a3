// What a GPU cannot do is an error at its line, with the calls that reach it.
// RUN: not %heddle --target=nvptx64-nvidia-cuda -S %s -o %t.ptx 2>&1 | FileCheck %s
#include <gpuintrin.h>

void *fopen(const char *, const char *);

static void *open_log(void) { return fopen("log", "w"); }
static double third(double x) { return x / 3.0L; }

__gpu_kernel void run(void **file, double *x)
{
    *file = open_log();
    *x = third(*x);
}
// CHECK: refusals.c:8:{{.*}} error: 'long double' and '__float128' are not supported on a GPU
// CHECK: refusals.c:13:{{.*}} note: 'third' is reached from here
// CHECK: refusals.c:7:{{.*}} error: 'fopen' has no definition that can be called on a GPU
// CHECK: refusals.c:12:{{.*}} note: 'open_log' is reached from here
