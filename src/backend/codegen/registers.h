/* A target's registers, as the allocator sees them. All files share one numbering. */
#ifndef HEDDLE_BACKEND_CODEGEN_REGISTERS_H
#define HEDDLE_BACKEND_CODEGEN_REGISTERS_H

#include "base/bits.h"

typedef uint16_t Register;

enum { MAX_REGISTERS = 512, MAX_FILE_REGISTERS = 256, MAX_REGISTER_FILES = 4, NO_REGISTER = UINT16_MAX };

typedef struct RegisterSet {
    uint64_t words[MAX_REGISTERS / 64];
} RegisterSet;

static inline bool register_set_has(const RegisterSet *set, uint32_t reg)
{
    return set->words[reg / 64] >> (reg % 64) & 1;
}
static inline void register_set_add(RegisterSet *set, uint32_t reg)
{
    set->words[reg / 64] |= (uint64_t)1 << (reg % 64);
}

/* The program counter follows linear edges. On a GPU each lane follows logical edges, while its wave
 * visits both sides of a branch; other targets have no logical edges. */
typedef enum { EDGES_LINEAR, EDGES_LOGICAL, EDGE_KINDS } EdgeKind;

typedef struct RegisterFile {
    /* The registers that may be handed out, best first: those that cost a save come last. Fixed operands
     * may name others. A tuple takes consecutive numbers, all of them listed here. */
    const Register *order;
    uint16_t order_count;
    Register first_high;     /* some instructions cannot name this one, or those after it */
    uint8_t pair_alignment;  /* of a two-register tuple; 0 means 1 */
    uint8_t tuple_alignment; /* of wider ones */
    EdgeKind edges;          /* along which its values live */
    bool can_swap;           /* the target expands MACHINE_SWAP for this file */
} RegisterFile;

/* May differ from one function to the next: with a frame pointer, say, or an occupancy target. */
typedef struct RegisterInfo {
    RegisterFile files[MAX_REGISTER_FILES];
    uint32_t file_count;
    uint32_t register_count; /* above every register's number */
    RegisterSet callee_saved;
} RegisterInfo;

static inline uint32_t tuple_alignment(const RegisterFile *file, uint32_t width)
{
    return width == 1 ? 1 : max_u32(1, width == 2 ? file->pair_alignment : file->tuple_alignment);
}

#endif
