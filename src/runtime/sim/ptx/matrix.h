/* PTX's matrix instructions, once decoded. Each matrix is spread over the registers of a whole warp. */
#ifndef HEDDLE_RUNTIME_SIM_PTX_MATRIX_H
#define HEDDLE_RUNTIME_SIM_PTX_MATRIX_H

#include "runtime/sim/ptx/program.h"

typedef enum {
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_TF32,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_S4,
    ELEMENT_U4,
    ELEMENT_S8,
    ELEMENT_U8,
    ELEMENT_S32,
} PtxElement;

enum { MAX_FRAGMENT_REGISTERS = 8, MAX_MATRIX_ELEMENTS = 1024 };

/* One lane's registers of a matrix. B is held transposed, so that a row of either factor runs along k. */
typedef struct PtxFragment {
    PtxElement element;
    uint32_t element_bits;
    uint32_t rows, columns;
    uint32_t run; /* how many neighbours in a row one lane holds */
    uint32_t register_count;
    PtxValue registers[MAX_FRAGMENT_REGISTERS];
} PtxFragment;

/* Those that access memory have the address as their first source. */
typedef enum {
    MATRIX_MULTIPLY,
    MATRIX_TRANSPOSE,
    MATRIX_LOAD,      /* the second source is the stride, in elements */
    MATRIX_STORE,     /* the same */
    MATRIX_LOAD_ROWS, /* each lane gives the address of one row of eight */
    MATRIX_STORE_ROWS,
} PtxMatrixOperation;

enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_C, FRAGMENT_COUNT };

struct PtxMatrix {
    PtxFragment result, sources[FRAGMENT_COUNT]; /* only a product has more than one source */
    uint64_t offset;                             /* from the address */
    bool is_transposed;                          /* in memory */
    bool saturates;
};

static inline uint32_t elements_in_register(const PtxFragment *fragment)
{
    return max_u32(1, 32 / fragment->element_bits);
}

#endif
