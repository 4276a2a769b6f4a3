/* Makes loaded code known to debuggers and profilers, and finds its source lines. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_SYMBOLS_H
#define HEDDLE_RUNTIME_DEVICE_CPU_SYMBOLS_H

#include "backend/object/symbol_file.h"

/* The layout is that of gdb's JIT interface, which lldb has too. */
typedef struct Publication {
    struct Publication *next, *previous;
    Bytes file;
} Publication;

/* The code must not be running. */
void publish_symbols(Publication *publication, SymbolFile file);
void withdraw_symbols(Publication *publication);
/* Writes "file:line:column". False if the instruction has no line there. */
bool locate_instruction(const Publication *publication, uintptr_t address, char *text, size_t size);

#endif
