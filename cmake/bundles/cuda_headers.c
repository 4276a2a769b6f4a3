/* The packed CUDA headers. They are empty in the first stage. */
#include "embed.h"

EMBED(heddle_cuda_headers, BUNDLED_FILE)

Bytes bundled_cuda_headers(void)
{
    return EMBEDDED_BYTES(heddle_cuda_headers);
}
