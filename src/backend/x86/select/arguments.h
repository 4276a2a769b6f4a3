/* Where System V puts arguments and results. Aggregates left by now travel in memory. */
#ifndef HEDDLE_BACKEND_X86_SELECT_ARGUMENTS_H
#define HEDDLE_BACKEND_X86_SELECT_ARGUMENTS_H

#include "backend/x86/convention.h"
#include "backend/x86/select/selector.h"

typedef Array(MachineOperand) OperandArray;

/* What the arguments or results so far have taken. */
typedef struct Assignment {
    uint32_t general, vector;
    uint64_t stack;
    uint32_t stack_alignment;
} Assignment;

typedef struct ArgumentPlace {
    bool is_on_stack, is_general;
    uint32_t first; /* among the argument registers of its kind */
    int32_t offset;
} ArgumentPlace;

ArgumentPlace x86_assign_argument(const Selector *s, Assignment *taken, const Param *param, bool is_named);
Assignment x86_assign_all(const Selector *s, const Signature *signature);
Register x86_argument_register(ArgumentPlace place, uint32_t part);
Register x86_next_result_register(Assignment *taken, Type type);
/* Reports what the convention has no place for. False after any error. */
bool x86_check_signature(Selector *s, const Signature *signature);
/* Defines a part of a parameter, or of a call's result, if it is used. */
void x86_define_incoming(Selector *s, Value value, uint32_t part, Virtual reg);

#endif
