/* Turns one function's instructions, labels and frame rules into bytes and relocations, or into text. */
#ifndef HEDDLE_BACKEND_X86_EMIT_ASSEMBLER_H
#define HEDDLE_BACKEND_X86_EMIT_ASSEMBLER_H

#include "backend/object/unwind.h"
#include "backend/x86/function.h"

typedef uint32_t Label;

/* What completes a symbolic displacement or a call. */
typedef struct Reference {
    SymbolId symbol;
    uint8_t kind; /* OPERAND_SYMBOL, OPERAND_GOT... */
} Reference;

typedef enum { RULE_FRAME_ADDRESS, RULE_SAVED, RULE_UNSAVED, RULE_REMEMBER, RULE_RESTORE } FrameRule;

typedef struct Mark Mark;
typedef struct Gap Gap;

/* A position among the bytes whose length is known, and the number of gaps before it. */
typedef struct CodePosition {
    uint32_t offset, gap_count;
} CodePosition;

/* An instruction since the last label or gap. */
typedef struct Recent {
    uint8_t length; /* 0: there is none */
    bool takes_prefixes, fuses_with_branch;
} Recent;

typedef struct Assembler {
    X86Module *owner;
    const Global *global;
    FeatureSet features; /* all that its instructions may need */
    Arena *arena;
    Buffer code;
    Array(Gap) gaps;
    Array(Mark) marks;
    Array(CodePosition) labels;
    CallSiteArray call_sites;
    SourceLoc loc;
    bool pads_branches; /* see assembler.c */
    bool follows_prefix;
    Recent last, before_last;
    SymbolId start; /* in text with debug information: the function's first label */
} Assembler;

/* Labels below `label_count` exist from the start. */
Assembler x86_begin_code(X86Module *owner, const Global *global, uint32_t label_count, Arena *arena);
void x86_finish_code(Assembler *assembler);

void x86_put(Assembler *assembler, const X86Instruction *instruction, Reference reference);
void x86_put_prefix(Assembler *assembler, uint8_t byte);

Label x86_new_label(Assembler *assembler);
void x86_bind_label(Assembler *assembler, Label label);
void x86_put_jump(Assembler *assembler, Label target);
void x86_put_branch(Assembler *assembler, X86Condition condition, Label target);
void x86_align_code(Assembler *assembler);

void x86_define_here(Assembler *assembler, SymbolId symbol);
/* A table, in read-only data, of the labels' 32-bit distances from the table. */
void x86_put_jump_table(Assembler *assembler, SymbolId table, IndexArray labels);
/* Unwinding through the call just put goes first to `pad`, which is a new label of the object. */
void x86_note_landing_pad(Assembler *assembler, SymbolId pad);
void x86_put_line(Assembler *assembler, SourceLoc loc);
/* See backend/object/unwind.h for what the rules mean. */
void x86_put_frame_rule(Assembler *assembler, FrameRule rule, uint32_t reg, uint32_t distance);

const char *x86_reference_text(const Assembler *assembler, Reference reference);

#endif
