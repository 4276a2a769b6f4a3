#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_load("gfx942", data, size);
    fuzz_load("gfx1200", data, size);
    return 0;
}
