// A list of records may end with the first member of one, at the end of a page. Lanes read no other member of it.
// RUN: %cc %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O3 -fverify -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
#include <stdio.h>
#include <sys/mman.h>

#define LOOP __attribute__((noinline))
enum { PAGE = 4096, COUNT = 3 * PAGE / sizeof(int), ENDLESS = 1 << 20 };

LOOP unsigned upward(long n, const unsigned *p)
{
    unsigned sum = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (long i = 0; i < n; i++) { if (!p[2 * i]) break; sum += p[2 * i + 1] * 3 + (p[2 * i + 1] >> 2); }
    return sum;
}

LOOP unsigned two_tests(long n, const unsigned *p)
{
    unsigned sum = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (long i = 0; i < n; i++) { if (!p[3 * i] || p[3 * i + 1] == 1) break; sum += p[3 * i + 2] / 7 * p[3 * i] / 11; }
    return sum;
}

LOOP unsigned downward(long n, const unsigned *p)
{
    unsigned sum = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (long i = 0; i < n; i++) { if (!p[-2 * i]) break; sum += p[-2 * i - 1] / 7 * p[-2 * i - 1] / 11; }
    return sum;
}

int main(void)
{
    char *pages = mmap(0, 5 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, 3 * PAGE, PROT_READ | PROT_WRITE);
    unsigned *words = (unsigned *)(pages + PAGE);
    for (int i = 1; i < COUNT - 1; i++) words[i] = 1000 + i;
    for (int skipped = 0; skipped < 70; skipped += 3) {
        printf("%u ", upward(ENDLESS, words + 1 + 2 * skipped));
        printf("%u ", two_tests(ENDLESS, words + 2 + 3 * skipped));
        printf("%u\n", downward(ENDLESS, words + COUNT - 2 - 2 * skipped));
    }
}
