/* Unwind tables: .eh_frame, from each function's account of its frame. Registers have DWARF's numbers. */
#ifndef HEDDLE_BACKEND_OBJECT_UNWIND_H
#define HEDDLE_BACKEND_OBJECT_UNWIND_H

#include "backend/object/object.h"

/* The rules for one function, for `object_finish_function`. Starts as `{.bytes = buffer_make(arena)}`.
 * Each call gives the offset in the function from which its rule holds; offsets do not decrease. */
typedef struct UnwindRules {
    Buffer bytes;
    uint32_t offset;
} UnwindRules;

/* The frame address (the stack pointer before the call) is `reg` plus `distance`. */
void unwind_frame_address(UnwindRules *rules, uint32_t offset, uint32_t reg, uint64_t distance);
/* The caller's `reg` is `below` bytes, a multiple of 8, under the frame address. */
void unwind_saved_register(UnwindRules *rules, uint32_t offset, uint32_t reg, uint64_t below);
/* The caller's `reg` is in its own place. */
void unwind_unsaved_register(UnwindRules *rules, uint32_t offset, uint32_t reg);
/* Bracket an epilogue that more code follows. */
void unwind_remember(UnwindRules *rules, uint32_t offset);
void unwind_restore(UnwindRules *rules, uint32_t offset);

/* A call that unwinding does not simply pass: where it returns to, and where to go first. */
typedef struct CallSite {
    CodeOffset end, landing_pad;
} CallSite;

typedef Array(CallSite) CallSiteArray;

/* Both take the sites of the function being finished, in order, and put their table in the section `name`.
 * The first returns the table for CodeRange.call_sites. The second is for text, before `.cfi_endproc`. */
SymbolId write_call_sites(Object *object, const char *name, CallSiteArray sites);
void print_call_sites(Object *object, const char *name, SymbolId function, CallSiteArray sites, Buffer *out);

/* For every finished function. On entry, the return address is the 8 bytes at the stack pointer. */
void emit_unwind_tables(Object *object, uint32_t stack_pointer, uint32_t return_address);

#endif
