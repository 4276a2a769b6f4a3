// Constants under a minus sign, and a trap, whose text llvm-mc must take too.
#include <gpuintrin.h>
#include <math.h>

__gpu_kernel void literals(double *wide, float *single, _Float16 *half)
{
    unsigned i = __gpu_thread_id_x();
    wide[i] = sin(wide[i]) - 3.125 + 100 / (wide[i + 1] - INFINITY) + (wide[i + 2] - 0.0) / 3.125;
    single[i] = sinf(single[i]) - 3.125F + 100 / (single[i + 1] - INFINITY);
    half[i] = half[i] - (_Float16)3.125;
    if (wide[i] < 0)
        __builtin_trap();
}
