/* A gated activation on pairs of halves. */
#include <cuda_fp16.h>

extern "C" __global__ void gate(half2 *out, const half2 *x, const half2 *gates, half bias, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float2 gate = __half22float2(gates[i]);
    half2 weight = __floats2half2_rn(gate.x / (1 + __expf(-gate.x)), gate.y / (1 + __expf(-gate.y)));
    out[i] = __hfma2(x[i], weight, __half2half2(bias));
}
