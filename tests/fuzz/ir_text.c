#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_compile("fuzz.ll", data, size, (const char *[]){"-fsyntax-only", NULL});
    return 0;
}
