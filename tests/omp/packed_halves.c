// Vectors of halves are computed two lanes at a time, and give what each lane would alone.
// RUN: %check_on_every_device
// RUN: %heddle -O2 -fopenmp -I%S/Inputs -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --check-prefix=PTX --implicit-check-not=cvt.f32.f16
// RUN: %command inspect %t.o --device sim:gfx942 | FileCheck %s --check-prefix=AMD --implicit-check-not=v_cvt_f32_f16
// PTX-DAG: add.rn.f16x2
// PTX-DAG: mul.rn.f16x2
// PTX-DAG: fma.rn.f16x2
// AMD-DAG: v_pk_add_f16
// AMD-DAG: v_pk_mul_f16
// AMD-DAG: v_pk_fma_f16
#include "check.h"

typedef _Float16 Two __attribute__((ext_vector_type(2)));
typedef _Float16 Four __attribute__((ext_vector_type(4)));

enum { COUNT = 40 };

int main(void)
{
    Four a[COUNT], b[COUNT], sums[COUNT], differences[COUNT], products[COUNT];
    Two steps[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int lane = 0; lane < 4; lane++) {
            a[i][lane] = (_Float16)((i - 7) / (3.0 + lane));
            b[i][lane] = (_Float16)(lane == 3 ? 0x1p-20 : lane - i / 7.0);
        }
        steps[i] = (Two){i, -i};
    }
#pragma omp target teams loop
    for (int i = 0; i < COUNT; i++) {
        sums[i] = a[i] + b[i];
        differences[i] = a[i] - b[i];
        products[i] = a[i] * b[i];
        Two x = steps[i];
        for (int k = 0; k < i % 5; k++)
            x = x * (Two){2, -1} + (Two){1, 3};
        steps[i] = x;
    }
    for (int i = 0; i < COUNT; i++) {
        for (int lane = 0; lane < 4; lane++) {
            double x = a[i][lane], y = b[i][lane];
            CHECK_EQUAL(sums[i][lane], (_Float16)(x + y));
            CHECK_EQUAL(differences[i][lane], (_Float16)(x - y));
            CHECK_EQUAL(products[i][lane], (_Float16)(x * y));
        }
        CHECK_EQUAL(steps[i][0], ((i + 1) << i % 5) - 1);
        CHECK_EQUAL(steps[i][1], i % 5 % 2 ? 3 + i : -i);
    }
}
