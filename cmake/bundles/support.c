/* The support library as one object, for code that libheddle loads. */
#include "embed.h"

EMBED(heddle_support_object, BUNDLED_FILE)

Bytes bundled_support(void)
{
    return EMBEDDED_BYTES(heddle_support_object);
}
