/* Operations that only some targets or few passes know about, described by one table.
 *
 * The front end types each builtin from its row, and the LLVM text form and the stored form name it by it. */
#ifndef HEDDLE_IR_INTRINSICS_INTRINSIC_H
#define HEDDLE_IR_INTRINSICS_INTRINSIC_H

#include "ir/target.h"

typedef enum {
    /* Every target. */
    INTRINSIC_TRAP, /* followed by OP_UNREACHABLE */
    INTRINSIC_DEBUG_TRAP,
    INTRINSIC_PREFETCH,       /* address, i32 is for writing, i32 locality */
    INTRINSIC_FRAME_ADDRESS,  /* i32 level */
    INTRINSIC_RETURN_ADDRESS, /* i32 level */
    INTRINSIC_CLEANUP_BEGIN,  /* slot, function: until the matching end, unwinding the host's stack calls function(slot)
                               */
    INTRINSIC_CLEANUP_END,    /* of the innermost one */
    INTRINSIC_OBJECT_SIZE, /* pointer, i32 OBJECT_SIZE_... Gives the i64 bytes beyond it; folded after the last inlining
                            */
    INTRINSIC_IS_CONSTANT, /* x. Gives i1; folded to false after the last inlining */
    INTRINSIC_ARCH,        /* the i32 Arch that runs the code; folded once the device is known */

    /* The host. */
    INTRINSIC_STORE_MXCSR, /* the address of an i32 */
    /* One instruction, as x86.h describes. The first touches no memory, and the second only reads it. */
    INTRINSIC_X86_COMPUTE,
    INTRINSIC_X86_LOAD,
    INTRINSIC_X86_ACT,

    /* GPUs. A dimension is a constant from 0 to 2; a lane mask is an i64; other integers are i32. */
    INTRINSIC_THREAD_ID,  /* dimension */
    INTRINSIC_BLOCK_ID,   /* dimension */
    INTRINSIC_BLOCK_SIZE, /* dimension */
    INTRINSIC_GRID_SIZE,  /* dimension; in blocks */
    INTRINSIC_LANE_ID,
    INTRINSIC_LANE_COUNT, /* folded once the device is known */
    INTRINSIC_CAPABILITY, /* likewise: NVIDIA's compute capability, such as 90; or 0 */
    INTRINSIC_ACTIVE_LANES,
    INTRINSIC_BALLOT,          /* mask, i1 */
    INTRINSIC_VOTE,            /* the same, but lanes may bring different masks, and other bits are unspecified */
    INTRINSIC_SHUFFLE,         /* mask, source lane, x */
    INTRINSIC_READ_FIRST_LANE, /* mask, x */
    INTRINSIC_SYNC_LANES,      /* mask. Orders memory among them */
    INTRINSIC_SYNC_THREADS,    /* a block's barrier, with its fences. A wave's lanes arrive together */
    INTRINSIC_SYNC_THREADS_UNALIGNED, /* the same, but on NVIDIA lanes may arrive at different instructions */
    INTRINSIC_SYNC_SOME_THREADS,      /* NVIDIA only: barrier number, thread count (a multiple of 32); unaligned */
    INTRINSIC_IS_SHARED,              /* generic pointer. Gives i1 */
    INTRINSIC_IS_PRIVATE,             /* generic pointer. Gives i1 */
    INTRINSIC_SLEEP,                  /* a hint inside a spin loop */
    INTRINSIC_CLOCK,                  /* i64 nanoseconds */
    INTRINSIC_EXIT,                   /* ends the thread; followed by OP_UNREACHABLE */
    /* Of a float, by one instruction. Subnormal numbers count as zero. */
    INTRINSIC_ESTIMATE_EXP2,
    INTRINSIC_ESTIMATE_LOG2,
    INTRINSIC_ESTIMATE_RECIPROCAL,
    INTRINSIC_ESTIMATE_RECIPROCAL_ROOT,
    INTRINSIC_ESTIMATE_SINE,
    INTRINSIC_ESTIMATE_COSINE,
    /* Each i32 holds two halves. */
    INTRINSIC_ADD_HALVES,
    INTRINSIC_MULTIPLY_HALVES,
    INTRINSIC_FUSE_HALVES, /* a * b + c */

    FIRST_AMDGCN_INTRINSIC /* the rows of ir/intrinsics/amdgcn.h follow */
} Intrinsic;

/* Those that act, or that ask about the frame or about what is known where they stand. */
#define INTRINSICS_BOUND_TO_PLACE                                                                           \
    ANY_OF(INTRINSIC_TRAP, INTRINSIC_DEBUG_TRAP, INTRINSIC_PREFETCH, INTRINSIC_FRAME_ADDRESS,               \
           INTRINSIC_RETURN_ADDRESS, INTRINSIC_CLEANUP_BEGIN, INTRINSIC_CLEANUP_END, INTRINSIC_OBJECT_SIZE, \
           INTRINSIC_IS_CONSTANT)

/* Without these an object size is a constant upper bound, and all ones if nothing is known. */
enum { OBJECT_SIZE_AT_LEAST = 1, OBJECT_SIZE_MAY_VARY = 2 };

enum {
    INTRINSIC_READS = 1 << 0,
    INTRINSIC_WRITES = 1 << 1,
    INTRINSIC_KEPT = 1 << 2, /* has an effect other than on memory, or a result that changes with time */
    INTRINSIC_CONVERGENT = 1 << 3,
    INTRINSIC_NORETURN = 1 << 4,
    INTRINSIC_VARIES = 1 << 5,       /* its result differs by lane even if its operands do not */
    INTRINSIC_UNIFORM = 1 << 6,      /* its result is the same in all lanes even if its operands are not */
    INTRINSIC_ROUNDS = 1 << 7,       /* as TRAIT_ROUNDS */
    INTRINSIC_MAKES_STRICT = 1 << 8, /* a function that uses it gets ATTR_STRICT_FP */
    INTRINSIC_VARIADIC = 1 << 9,     /* more operands may follow, and its result has any type. C cannot name it */
};

/* Where an intrinsic exists. Code with target regions may hold any; the device's back end checks. */
enum {
    NEEDED_FEATURE = 0xff, /* the AmdFeature, beside ON_AMDGPU */
    ON_AMD_WAVE32 = 1 << 12,
    ON_AMD_WAVE64 = 1 << 13,
    ON_AMDGPU = ON_AMD_WAVE32 | ON_AMD_WAVE64,
    ON_NVPTX = 1 << 14,
    ON_HOST = 1 << 15,
    ON_GPUS = ON_AMDGPU | ON_NVPTX,
    ON_ALL = ON_GPUS | ON_HOST,
};

/* How C sees an operand or result. TYPE_I1 is _Bool, and any object pointer converts to a pointer operand. */
enum {
    OPERAND_SIGNED = 1 << 0,
    OPERAND_CONSTANT = 1 << 1, /* an integer constant expression */
    OPERAND_ANY_TYPE = 1 << 2, /* has the type of the first such argument; `type` is ignored */
    OPERAND_OUTPUT = 1 << 3,   /* in C a pointer to `type`; in the IR no operand but a further result */
    OPERAND_WORD = 1 << 4,     /* in C a string literal; in the IR the i32 from `intrinsic_word` */
    OPERAND_OPTIONAL = 1 << 5, /* a trailing argument, zero if left out */
    OPERAND_BFLOAT = 1 << 6,   /* in C __bf16, whose bits TYPE_F16 holds */
};

typedef struct IntrinsicOperand {
    Type type;
    uint8_t traits;
} IntrinsicOperand;

enum { MAX_INTRINSIC_OPERANDS = 10 };

typedef struct IntrinsicInfo {
    const char *builtin; /* its name in C, which also names it in stored IR */
    const char *llvm;    /* LLVM's name without type suffixes, if one has the same operands; else null */
    IntrinsicOperand result;
    IntrinsicOperand operands[MAX_INTRINSIC_OPERANDS]; /* up to the first that is all zero */
    uint16_t traits;
    uint16_t targets;
} IntrinsicInfo;

const IntrinsicInfo *intrinsic_info(Intrinsic intrinsic);
uint32_t intrinsic_count(void);
uint32_t intrinsic_operand_count(const IntrinsicInfo *info); /* as C counts them */
bool intrinsic_from_builtin(const char *name, Intrinsic *intrinsic);
bool intrinsic_exists_on(Intrinsic intrinsic, Target target);
/* The number for a scope name ("agent": a SyncScope) or memory name ("local": MEMORY_WORD + a FenceMemory); or -1. */
enum { MEMORY_WORD = 16 };
int32_t intrinsic_word(const char *word);

#endif
