/* Makes a file part of the compiler. The build names the file in BUNDLED_FILE. */
#ifndef HEDDLE_BUNDLES_EMBED_H
#define HEDDLE_BUNDLES_EMBED_H

#include "compile/compile.h"

/* Defines `symbol` and `symbol_end` around the file's bytes. A zero follows them. */
#define EMBED(symbol, path)                                                                                       \
    __asm__(".pushsection .rodata\n.balign 4\n.hidden " #symbol ", " #symbol "_end\n.globl " #symbol ", " #symbol \
            "_end\n" #symbol ": .incbin \"" path "\"\n" #symbol "_end: .byte 0\n.popsection");                    \
    __attribute__((visibility("hidden"))) extern const uint8_t symbol[], symbol##_end[];

#define EMBEDDED_BYTES(symbol) ((Bytes){symbol, (size_t)(symbol##_end - (symbol))})

#endif
