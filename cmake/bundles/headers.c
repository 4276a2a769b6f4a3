/* The headers of lib/include, which BUNDLED_FILE lists. */
#include "embed.h"

#define HEADER(symbol, name, path) EMBED(symbol, path)
#include BUNDLED_FILE
#undef HEADER

const BundledHeader bundled_headers[] = {
#define HEADER(symbol, name, path) {name, symbol, symbol##_end},
#include BUNDLED_FILE
    {0},
};
