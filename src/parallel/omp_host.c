#include "parallel/omp.h"

Bytes omp_embed_device_code(Module *module)
{
    (void)module;
    return (Bytes){0};
}

bool omp_expand_for_host(Module *module)
{
    (void)module;
    return false;
}
