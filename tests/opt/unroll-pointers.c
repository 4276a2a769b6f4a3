// A pointer that walks from one known offset to another has a known trip count, so its array can live in registers.
// RUN: %heddle -O2 --target=nvptx64-nvidia-cuda -march=sm_90 -S %s -o - | FileCheck %s --implicit-check-not=.local
// CHECK-COUNT-3: mul.
// CHECK-NOT: bra

int product(int a, int b, int c, int d)
{
    int factors[] = {a, b, c, d}, result = 1;
    for (int *at = factors; at != factors + 4; at++)
        result *= *at;
    return result;
}
