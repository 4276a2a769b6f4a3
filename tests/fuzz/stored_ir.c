#include "fuzz.h"
#include "ir/stored/stored.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Context *context = context_create();
    read_stored_module(context, (Target){.arch = ARCH_AMDGPU, .processor = amd_processor(0)}, (Bytes){data, size});
    context_destroy(context);
    return 0;
}
