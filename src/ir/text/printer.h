/* What the two halves of the printer share. */
#ifndef HEDDLE_IR_TEXT_PRINTER_H
#define HEDDLE_IR_TEXT_PRINTER_H

#include "ir/ir.h"

/* Like printf, with these directives:
 *     %s  a string     %u  a uint32_t      %U  a uint64_t   %D  an int64_t   %q  a string, quoted
 *     %t  a Type       %m  a Type as in an intrinsic's name                  %g  a Global's name
 *     %v  a Value      %V  a Value after its type           %b  a Block, as an operand
 * `fn` is needed only for values. */
void print_ir(Buffer *out, const Function *fn, const char *format, ...);

void print_quoted(Buffer *out, Bytes text);
void print_results(Buffer *out, const Signature *signature, bool with_attributes);
void print_param(Buffer *out, const Param *param);
void print_instruction(Buffer *out, const Function *fn, Value value);

#endif
