/* The x86-64 back end: System V, ELF, and always position-independent. */
#ifndef HEDDLE_BACKEND_X86_X86_H
#define HEDDLE_BACKEND_X86_X86_H

#include "opt/runner.h"

/* Rewrites signatures, calls, returns and va_arg, so that each aggregate left is one that travels in memory. Does
 * nothing if the module has its convention already. Returns the ids of the functions whose bodies changed: they gained
 * slots and copies, which the optimizer's clean-up removes. */
IndexArray x86_apply_convention(Module *module, Arena *arena);

typedef struct X86Options {
    bool writes_assembly; /* text for `as`, in place of an ELF object */
    bool has_line_tables;
    const char *directory; /* that the line tables' paths are relative to; or null */
    StringArray prefix_maps;
    bool optimizes;
    bool keeps_frame_pointer;
    bool has_function_sections, has_data_sections;
    bool verifies; /* check each register allocation */
    PassObserver observer;
} X86Options;

extern const Pass x86_passes[];

/* Whether the module holds inline assembly, so that it can only be written as text. */
bool x86_needs_assembler(const Module *module);

/* Appends the code and data of a module that has its convention, and releases its functions. False after an error. */
bool x86_compile_module(Module *module, const X86Options *options, Buffer *out);

#endif
