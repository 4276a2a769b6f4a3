#include "compile/blocks.h"

bool compile_block_module(Context *context, Cpu cpu, Bytes image, BlockModule *result)
{
    (void)cpu, (void)image, (void)result;
    report_error(&context->diagnostics, 0, "kernels cannot be compiled for the CPU yet");
    return false;
}

bool compile_block_kernel(Context *context, Cpu cpu, Bytes image, const char *name, const uint32_t shape[3],
                          BlockCode *result)
{
    (void)name, (void)shape, (void)result;
    return compile_block_module(context, cpu, image, NULL);
}
