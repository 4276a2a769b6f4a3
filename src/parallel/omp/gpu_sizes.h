/* Formulas by which a launch works out the sizes of a kernel's variable-length arrays. They are estimates: the kernel
 * itself checks that what it takes is there. */
#ifndef HEDDLE_PARALLEL_OMP_GPU_SIZES_H
#define HEDDLE_PARALLEL_OMP_GPU_SIZES_H

#include "ir/ir.h"

/* One step of a formula. Its value is kept sign-extended, and an address is the host's. */
typedef struct SizeTerm {
    /* Integer arithmetic or a conversion; OP_CONST of `number`; OP_PARAM or OP_GLOBAL, the region's argument or the
     * kernel's binding at `number`; OP_LOAD from the device's copy of an address; or OP_UNDEF if it is not known. */
    Opcode op;
    uint32_t bits;
    uint32_t left, right; /* earlier terms */
    uint64_t number;
    bool is_on_thread_stack, is_on_team_stack; /* it is the size of an object there */
} SizeTerm;

enum { MAX_SIZE_TERMS = 512 };

/* If there are any, the first is OP_UNDEF. */
typedef Array(SizeTerm) SizeTerms;

/* Needs a module that is globalized but still has its inner forks. The terms are in the module's arena. */
SizeTerms omp_find_sizes(Global *region);

#endif
