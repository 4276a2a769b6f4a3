/* LLVM's words for the IR's enumerations, shared by the printer and the reader. */
#ifndef HEDDLE_IR_TEXT_SPELLING_H
#define HEDDLE_IR_TEXT_SPELLING_H

#include "ir/ir.h"

typedef struct AttributeSpelling {
    uint32_t attribute;
    const char *word;
} AttributeSpelling;

extern const char *const kind_words[TYPE_PTR];
extern const char *const predicate_words[ICMP_SLE + 1];
extern const char *const ordering_words[ORDER_SEQ_CST + 1];
extern const char *const atomic_words[ATOMIC_OPERATION_COUNT];
extern const char *const tls_model_words[TLS_LOCAL_EXEC + 1]; /* LLVM leaves out the first */
extern const AttributeSpelling function_attribute_words[];    /* up to one with no word */

/* Null for the system scope, and for scopes that LLVM widens to it on this target. */
const char *scope_word(Target target, SyncScope scope);
/* The last part of an llvm.vector.reduce name. */
const char *reduction_word(Opcode combine);
/* Whether LLVM has this arithmetic or comparison as an instruction, and not as an intrinsic. */
bool is_llvm_operator(Opcode op);

#endif
