/* The IR as LLVM's text. */
#ifndef HEDDLE_IR_TEXT_TEXT_H
#define HEDDLE_IR_TEXT_TEXT_H

#include "ir/ir.h"

/* Value N prints as %vN and block N as bN. LLVM 22 accepts the text; it means the same there once the target's
 * convention is applied. */
void print_module(const Module *module, Buffer *out);
void print_function(const Function *fn, Buffer *out);
/* In Graphviz's language, with each block's instructions. */
void draw_flow(const Function *fn, Buffer *out);

/* Reads what clang 14 to 22 print for C, and looser text from generators. Null after an error. */
Module *read_module_text(Context *context, Target target, const Name *path, Bytes text);

#endif
