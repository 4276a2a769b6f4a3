// Under -ffast-math a nest may call <math.h>. Otherwise its calls keep libm's bits, and their order.
// RUN: %heddle -O2 -ffast-math -fverify -Rpass=vectorize %s -o %t -lm 2>&1 | FileCheck %s && %t
// RUN: %heddle -O2 -Rpass=vectorize -c %s -o %t.o 2>&1 | not grep tiled
#include <math.h>

enum { N = 70 };
float in[N * N], weights[N * N], out[N * N];

__attribute__((noinline)) void layer(int n, float *out, const float *in, const float *weights)
{
    for (int i = 0; i < n; i++) {
        // CHECK: :[[@LINE+1]]:{{.*}} remark: tiled nest
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += in[i * n + k] * weights[j * n + k];
            out[i * n + j] = tanhf(sum);
        }
    }
}

int main(void)
{
    for (int i = 0; i < N * N; i++) {
        in[i] = i / N * 0x1p-9f;
        weights[i] = i / N * 0x1p-9f;
    }
    layer(N, out, in, weights);
    for (int i = 0; i < N * N; i++) {
        if (fabs(out[i] - tanh(N * (i / N) * (i % N) * 0x1p-18)) > 1e-5)
            return 1;
    }
}
