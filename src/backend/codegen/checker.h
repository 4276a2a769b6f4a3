/* The two halves of `allocate_registers_checked`. */
#ifndef HEDDLE_BACKEND_CODEGEN_CHECKER_H
#define HEDDLE_BACKEND_CODEGEN_CHECKER_H

#include "backend/codegen/machine.h"

typedef struct AllocationChecker AllocationChecker;

AllocationChecker *record_before_allocation(Arena *arena, const MachineFunction *fn);
/* Describes the first fault in the allocated function; null if there is none. Call it once. */
const char *find_allocation_fault(AllocationChecker *checker);

#endif
