/* The stored IR of lib. It is empty in the first stage, which compiles it. */
#include "embed.h"

EMBED(heddle_library_ir, BUNDLED_FILE)

Bytes bundled_library(void)
{
    return EMBEDDED_BYTES(heddle_library_ir);
}
