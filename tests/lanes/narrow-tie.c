// The allocation checker accepts a 32-byte instruction that updates the low half of a 64-byte value.
// RUN: %heddle -O2 -fopenmp -fverify -march=x86-64-v4 -c %s -o %t.o
unsigned char chosen[99];
unsigned places[99];
short in[999], out[999];

unsigned long spread(int n)
{
    unsigned long sum = 0;
#pragma omp simd simdlen(64) reduction(+ : sum)
    for (long i = 0; i < n; i++) {
        if (chosen[i] & 1) {
            unsigned x = in[7 * (int)(places[i] % 211) + 3] * 4U + in[7 * (int)(places[i] % 211) + 1] * 4U;
            for (int k = 0; k < 8; k++)
                out[8 * i + k] = (x + k) % 9999;
            sum += x;
        }
    }
    return sum;
}
