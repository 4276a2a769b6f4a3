// With AVX-512, a stencil's neighbours are shifted out of one load. Nothing beyond them is read.
// RUN: %heddle -O2 -fverify -march=znver4 -S %s -o - | FileCheck %s
// RUN: %heddle -O2 -fverify %s -o %t && %t
#include <sys/mman.h>

enum { PAGE = 4096, SIZE = 2 * PAGE };

// CHECK-DAG: valignd $1,
// CHECK-DAG: valignq $7,
#define STENCIL(name, T, a, b, c) \
    __attribute__((noinline)) static void name##_loop(T *restrict out, const T *in, int n) \
    { \
        for (int i = 0; i < n; i++) \
            out[i] = in[i + a] + 3 * in[i + b] - 7 * in[i + c]; \
    } \
    static int name(void *pages, int reach) \
    { \
        static T out[SIZE]; \
        int count = SIZE / sizeof(T); \
        T *in = pages; \
        for (int i = 0; i < count; i++) \
            in[i] = i * i % 1009; \
        for (int first = 0; first < 70; first++) { \
            name##_loop(out, in + first, count - first - reach); \
            for (volatile int i = first; i < count - reach; i++) { \
                if (out[i - first] != in[i + a] + 3 * in[i + b] - 7 * in[i + c]) \
                    return 1; \
            } \
        } \
        return 0; \
    }

STENCIL(adjacent, float, 1, 0, 2)
STENCIL(widest, int, 15, 4, 0)
STENCIL(too_wide, int, 0, 16, 8)
STENCIL(doubles, double, 0, 7, 3)

int main(void)
{
    char *pages = mmap(0, SIZE + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages += PAGE;
    mprotect(pages, SIZE, PROT_READ | PROT_WRITE);
    return adjacent(pages, 2) || widest(pages, 15) || too_wide(pages, 16) || doubles(pages, 7);
}
