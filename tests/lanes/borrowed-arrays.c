// A local array that only a widened loop is given overlaps nothing, and the caller still sees what that loop did.
// RUN: %heddle -O2 -fverify -march=znver4 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %heddle -O2 -fverify %s -o %t && %t

enum { LONGEST = 700 };

// CHECK-LABEL: @smooth(
// CHECK-NOT:   ptrtoint
// CHECK:       {{^[}]}}
__attribute__((noinline)) void smooth(double **rows, int n)
{
    double sums[LONGEST];
    sums[1] = -1;
    for (int i = 0; i < n; i++)
        sums[i] = rows[0][i] + rows[1][i];
    for (int i = 1; i < n; i++)
        rows[2][i] = sums[i - 1] + sums[i];
    rows[2][0] = sums[1];
}

// The loop hands out the array's addresses, so later stores through them must be seen.
__attribute__((noinline)) long lends(long **places, int n)
{
    long cells[LONGEST];
    for (int i = 0; i < n; i++)
        places[i] = &cells[i];
    cells[1] = 1;
    *places[1] = 2;
    return cells[1];
}

int main(void)
{
    static double data[3][LONGEST];
    static long *places[LONGEST];
    for (int n = 2; n < LONGEST; n += 41) {
        for (int i = 0; i < n; i++)
            data[0][i] = i, data[1][i] = n;
        smooth((double *[]){data[0], data[1], data[2]}, n);
        for (int i = 0; i < n; i++) {
            if (data[2][i] != (i ? 2 * i - 1 + 2 * n : 1 + n))
                return 1;
        }
        if (lends(places, n) != 2)
            return 2;
    }
}
