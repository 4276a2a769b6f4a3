// An over-aligned argument arrives aligned, also from a caller whose frame has a variable size.
// RUN: %heddle -O0 %s -o %t && %t
// RUN: %heddle -O2 %s -o %t && %t
#include <assert.h>
#include <stdint.h>

typedef struct {
    _Alignas(256) int count;
} Padded;

__attribute__((noinline)) static void receive(int size, Padded padded)
{
    volatile uintptr_t address = (uintptr_t)&padded;
    assert(address % 256 == 0 && padded.count == size);
}

int main(void)
{
    for (int size = 1; size < 600; size += 16) {
        volatile char scratch[size];
        scratch[size - 1] = 1;
        receive(size, (Padded){size});
        assert(scratch[size - 1] == 1);
    }
}
