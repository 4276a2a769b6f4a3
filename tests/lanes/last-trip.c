// Lanes run a loop's last trip too, and the code after it reads what the scalar loop would have left.
// RUN: %cc %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O2 -fverify -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
// CHECK-COUNT-3: vectorized loop
#include <stdio.h>

unsigned data[1000];

/* The second loop's bound and input are results of the first. */
__attribute__((noinline)) unsigned chained(long n, unsigned *a, const unsigned *b)
{
    unsigned sum = 0, bits = 0;
    long i = 0;
    do {
        sum += a[i] = b[i] * 3 + 1;
        i += 2;
    } while (i < n);
    for (long k = 0; k < i; k++)
        bits ^= a[k] * sum;
    return bits + i;
}

__attribute__((noinline)) unsigned reads_last_value(int n, unsigned *a)
{
    unsigned last = 0;
    for (int i = 0; i < n; i++)
        a[i] = 5 * (last = a[i] + i);
    return last;
}

/* From some starts, the counter steps over its bound and wraps. */
__attribute__((noinline)) unsigned wraps(unsigned char i, unsigned char bound, unsigned factor)
{
    unsigned sum = 0;
    do {
        sum += (i * factor ^ i) * (i + factor);
        i += 3;
    } while (i < bound);
    return sum;
}

int main(void)
{
    for (int n = 20; n < 300; n += n < 60 || n > 135 ? 9 : 1) {
        printf("%u\n", chained(n, data + n % 3, data + (n % 2 ? 400 : 0)));
        printf("%u\n", reads_last_value(n, data + 400));
        printf("%u\n", wraps(n % 7, 255, n));
    }
    return 0;
}
