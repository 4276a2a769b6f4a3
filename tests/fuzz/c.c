#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_compile("fuzz.c", data, size, (const char *[]){"-fsyntax-only", "-fopenmp", "-Wall", "-nostdlibinc", NULL});
    return 0;
}
