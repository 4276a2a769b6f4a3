/* The IR's operations.
 *
 * Each comment lists the operands, and after a semicolon what Inst.detail holds. Arithmetic works on
 * scalars and lane by lane on vectors, and its operands have the result's type unless noted.
 *
 * There is no poison. A broken no-wrap flag, an over-wide shift or an out-of-range conversion gives
 * an unspecified value and never traps, so `x & 0` is 0 whatever x is. Only division and memory
 * accesses can trap. */
#ifndef HEDDLE_IR_OPCODE_H
#define HEDDLE_IR_OPCODE_H

#include "base/enum_class.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OP_NONE,    /* removed */
    OP_FORWARD, /* replaced; the operand accessors see through it */

    /* Floating values: in no block, and available everywhere. Equal constants are one value. */
    OP_CONST,      /* up to 64 bits, zero-extended; in every lane of a vector */
    OP_WIDE_CONST, /* any other constant; an index into Module.wide_constants */
    OP_UNDEF,
    OP_GLOBAL,        /* a global's address plus a byte offset; the global's id */
    OP_BLOCK_ADDRESS, /* the block */
    OP_PARAM,         /* the parameter's position */
    OP_SLOT,          /* the address of a fixed-size stack object */

    /* Integers. */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_SDIV,
    OP_UDIV,
    OP_SREM,
    OP_UREM,
    OP_SMULH,
    OP_UMULH, /* the high half of the product */
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHL,
    OP_LSHR,
    OP_ASHR,
    OP_SMIN,
    OP_SMAX,
    OP_UMIN,
    OP_UMAX,
    OP_FSHL,
    OP_FSHR, /* high, low, count modulo the width: a rotation if high is low */
    OP_ABS,
    OP_POPCOUNT,
    OP_CLZ,
    OP_CTZ, /* the width for zero, unless FLAG_NONZERO */
    OP_BSWAP,
    OP_BITREVERSE,
    /* a, b: an i1 that says whether the operation would overflow. */
    OP_SADD_OVERFLOWS,
    OP_UADD_OVERFLOWS,
    OP_SSUB_OVERFLOWS,
    OP_USUB_OVERFLOWS,
    OP_SMUL_OVERFLOWS,
    OP_UMUL_OVERFLOWS,

    /* Floating point. */
    OP_FADD,
    OP_FSUB,
    OP_FMUL,
    OP_FDIV,
    OP_FMIN,
    OP_FMAX, /* as C's fmin and fmax: a NaN operand is ignored */
    OP_COPYSIGN,
    OP_FMA,     /* a * b + c, rounded once */
    OP_FMULADD, /* a * b + c, fused wherever the processor has FMA */
    OP_FNEG,
    OP_FABS,
    OP_SQRT,
    OP_FLOOR,
    OP_CEIL,
    OP_FTRUNC, /* to a whole number, toward zero */
    OP_RINT,

    OP_ICMP,   /* a, b (integers or pointers); a Predicate. Gives i1, or a mask */
    OP_FCMP,   /* a, b; a Predicate */
    OP_SELECT, /* condition (i1 or a mask), if true, if false */

    /* Conversions. */
    OP_TRUNC,
    OP_ZEXT,
    OP_SEXT,
    OP_FPTRUNC,
    OP_FPEXT,
    OP_FPTOSI,
    OP_FPTOUI,
    OP_SITOFP,
    OP_UITOFP,
    OP_BITCAST, /* between non-pointer types of equal bits, masks and integers included */
    OP_PTRTOINT,
    OP_INTTOPTR,   /* the integer is as wide as the pointer */
    OP_SPACE_CAST, /* to another address space; null stays null */

    /* Vectors. */
    OP_SPLAT,   /* scalar */
    OP_EXTRACT, /* vector, i32 lane */
    OP_INSERT,  /* vector, scalar, i32 lane */
    OP_SHUFFLE, /* a, b (of one type), a constant i32 vector of lanes of a then b; -1 is any */
    OP_REDUCE,  /* vector; the binary Opcode that combines its lanes, in any fixed order */

    OP_PTR_ADD, /* pointer, byte offset (as wide as the pointer; a vector if the pointer is) */

    /* Memory. Each has an Access in place of a detail. */
    OP_LOAD,         /* address */
    OP_STORE,        /* address, value */
    OP_MASKED_LOAD,  /* address, mask. Disabled lanes read as zero and never fault */
    OP_MASKED_STORE, /* address, value, mask */
    OP_GATHER,       /* base, signed i32 or i64 indices, mask. Lane address: base + (index << Access.operation) */
    OP_SCATTER,      /* base, indices, value, mask. Lanes are stored in ascending order */
    OP_ATOMIC_RMW,   /* address, value. Gives the old value; Access.operation is an AtomicOperation */
    OP_CMPXCHG,      /* address, expected, desired (integers or pointers). Strong; gives the old value */
    OP_FENCE,        /* Access.operation is a FenceMemory */
    OP_MEMCPY,       /* to, from, i64 size. The two are the same or do not overlap; the alignment holds for both */
    OP_MEMMOVE,      /* to, from, i64 size */
    OP_MEMSET,       /* to, i8 byte, i64 size */

    /* The stack. */
    OP_ALLOCA, /* i64 size; log2 of the alignment */
    OP_STACK_SAVE,
    OP_STACK_RESTORE, /* what OP_STACK_SAVE gave */
    OP_SLOT_BEGIN,    /* slot. Its contents become undefined here. A slot need not have markers */
    OP_SLOT_END,      /* slot. It is dead until its next OP_SLOT_BEGIN */
    OP_VA_START,      /* the address of a va_list */
    OP_VA_ARG,        /* the address of a va_list[, where an aggregate goes]; a signature that returns the type */

    OP_CALL,      /* callee, one argument for each parameter of the signature; the signature */
    OP_INTRINSIC, /* arguments; an Intrinsic */
    OP_ASM,       /* its operands that are not direct outputs; an index into Module.assemblies */
    OP_RESULT,    /* tuple; the result's position. Stays in the tuple's block */
    OP_PHI,       /* one value for each predecessor, in their order. Phis come first in a block */

    /* Lanes. Until the widening pass removes these, no pass may copy or move one within its loop, or
     * rotate, peel or unroll that loop. */
    OP_LANE_LOOP,    /* Marks the innermost loop around it as one whose iterations may run side by side; a LaneHint */
    OP_LANE_PARTIAL, /* x; the Opcode that combines. Gives x: a reduction's value at the start of an iteration */

    /* Terminators. Their targets are the block's successors. */
    OP_JUMP,
    OP_BRANCH,        /* i1. To successor 0 if true, else to 1 */
    OP_SWITCH,        /* an integer of up to 64 bits. To a case of the block, else to successor 0 */
    OP_INDIRECT_JUMP, /* a block address */
    OP_RETURN,        /* one value for each result */
    OP_UNREACHABLE,

    OPCODE_COUNT
} Opcode;

/* Inst.flags. What a bit means depends on the operation. */
enum {
    FLAG_NSW = 1,          /* add, sub, mul, shl: no signed overflow */
    FLAG_NUW = 2,          /* add, sub, mul, shl: no unsigned overflow */
    FLAG_EXACT = 4,        /* divisions and right shifts: nothing is left over */
    FLAG_INBOUNDS = 1,     /* ptr_add: stays within its object */
    FLAG_NONZERO = 1,      /* clz, ctz: the result for zero is unspecified */
    FLAG_NONNULL = 1,      /* space_cast: the pointer is not null */
    FLAG_REASSOCIATE = 1,  /* floating point, under -ffast-math: also ignores the sign of zero */
    FLAG_FINITE = 2,       /* floating point: no NaN or infinity goes in or comes out */
    FLAG_IN_REDUCTION = 4, /* floating point: a clause lets it combine with its reduction in any order */
    FLAG_INVARIANT = 1,    /* load: nothing writes this memory while the function runs */
    FLAG_MAY_FLUSH = 1,    /* atomic sum: subnormal numbers may count as zero */
    FLAG_TAIL = 1,         /* call: reads no slot of the caller, so it may reuse the frame */
    FLAG_MUST_TAIL = 2,    /* call: the same, at every level; whatever follows it only returns its result */
    FLAG_APPROXIMATE = 4,  /* call of <math.h>, under -ffast-math: any formula that is equal on paper will do */
    FLAG_BORROWS = 8,      /* call: keeps no copy of a pointer that it is given */
    FLAG_LIKELY = 1,       /* branch: usually true */
    FLAG_UNLIKELY = 2,     /* branch: usually false */
};

/* LLVM's numbers. For floats, bits 0 to 3 accept equal, greater, less and unordered operands. */
typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
    ICMP_EQ = 32,
    ICMP_NE,
    ICMP_UGT,
    ICMP_UGE,
    ICMP_ULT,
    ICMP_ULE,
    ICMP_SGT,
    ICMP_SGE,
    ICMP_SLT,
    ICMP_SLE,
} Predicate;

Predicate predicate_negated(Predicate predicate);
Predicate predicate_swapped(Predicate predicate);
static inline bool predicate_is_integer(Predicate predicate)
{
    return predicate >= ICMP_EQ && predicate <= ICMP_SLE;
}
static inline bool predicate_is_signed(Predicate predicate)
{
    return predicate >= ICMP_SGT;
}
/* The same order of integers under the other reading. An equality stays as it is. */
static inline Predicate predicate_as_unsigned(Predicate predicate)
{
    return predicate_is_signed(predicate) ? predicate - (ICMP_SGT - ICMP_UGT) : predicate;
}
static inline Predicate predicate_as_signed(Predicate predicate)
{
    return predicate >= ICMP_UGT && predicate <= ICMP_ULE ? predicate + (ICMP_SGT - ICMP_UGT) : predicate;
}

typedef enum { ORDER_NONE, ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST } Ordering;
typedef enum { SCOPE_SYSTEM, SCOPE_DEVICE, SCOPE_BLOCK, SCOPE_WAVE, SCOPE_THREAD } SyncScope;
typedef enum { FENCE_ALL_MEMORY, FENCE_SHARED_ONLY, FENCE_GLOBAL_ONLY } FenceMemory;

typedef enum {
    ATOMIC_XCHG,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_NAND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SMAX,
    ATOMIC_SMIN,
    ATOMIC_UMAX,
    ATOMIC_UMIN,
    ATOMIC_FADD,
    ATOMIC_FSUB,
    ATOMIC_FMAX,
    ATOMIC_FMIN,
    ATOMIC_INC_WRAP,
    ATOMIC_DEC_WRAP,
    ATOMIC_OPERATION_COUNT
} AtomicOperation;

/* C's effective types. Accesses of two different ones, neither ALIAS_ANY, touch different memory. */
typedef enum {
    ALIAS_ANY,
    ALIAS_SHORT,
    ALIAS_INT,
    ALIAS_LONG,
    ALIAS_INT128,
    ALIAS_HALF,
    ALIAS_FLOAT,
    ALIAS_DOUBLE,
    ALIAS_LONG_DOUBLE,
    ALIAS_POINTER,
    ALIAS_BOOL
} AliasType;

enum { ALIAS_MEMBER_BITS = 11 };

typedef struct Access {
    uint32_t align_log2 : 5;
    uint32_t is_volatile : 1;
    uint32_t ordering : 3;   /* Ordering */
    uint32_t scope : 3;      /* SyncScope */
    uint32_t operation : 5;  /* see the opcode */
    uint32_t alias_type : 4; /* AliasType */
    /* A hash of the struct member that is accessed (its struct's tag, its name and its offset), or 0.
     * Accesses with two different nonzero hashes touch different memory. */
    uint32_t alias_member : ALIAS_MEMBER_BITS;
} Access;

static inline bool access_is_plain(Access access)
{
    return !access.is_volatile && access.ordering == ORDER_NONE;
}

typedef struct LaneHint {
    uint32_t is_asserted : 1; /* by simd, loop or order(concurrent); else only if nothing ties iterations to a thread */
    uint32_t safe_lanes : 8;  /* safelen, or 0 */
    uint32_t wanted_lanes : 8; /* simdlen, or 0 */
    /* Only the host reads these, so stored IR leaves them out. */
    uint32_t is_in_teams : 1;  /* its threads are those of `teams`, whose number the program cannot rely on */
    uint32_t is_in_target : 1; /* it may round as a GPU does */
} LaneHint;

enum {
    TRAIT_FLOATING = 1 << 0,
    TRAIT_CONSTANT = 1 << 1,
    TRAIT_PURE = 1 << 2,     /* its result depends on its operands alone, and it has no effect */
    TRAIT_COMMUTES = 1 << 3, /* in its first two operands */
    TRAIT_MAY_TRAP = 1 << 4,
    TRAIT_READS = 1 << 5,
    TRAIT_WRITES = 1 << 6,
    TRAIT_ACCESS = 1 << 7, /* has an Access */
    TRAIT_KEPT = 1 << 8,   /* stays even if its result is unused */
    TRAIT_TERMINATOR = 1 << 9,
    TRAIT_CONVERSION = 1 << 10,
    TRAIT_ROUNDS = 1 << 11, /* depends on the floating-point environment, in a strict function */

    /* Classes. Ask for one of these, since the order of Opcode means nothing. */
    TRAIT_LANEWISE = 1 << 12,           /* works on scalars, or on each lane of vectors alone */
    TRAIT_INTEGER_ARITHMETIC = 1 << 13, /* its operands and its result have one integer type */
    TRAIT_FLOAT_ARITHMETIC = 1 << 14,   /* its operands and its result have one floating-point type */
    TRAIT_OVERFLOW_TEST = 1 << 15,
    TRAIT_COMPARISON = 1 << 16,
    TRAIT_DIVISION = 1 << 17,      /* an integer quotient or remainder */
    TRAIT_BITWISE = 1 << 18,       /* and, or, xor */
    TRAIT_SHIFT = 1 << 19,         /* but not a funnel shift */
    TRAIT_MIN_MAX = 1 << 20,       /* of integers */
    TRAIT_BIT_POSITIONS = 1 << 21, /* rotates, reverses or searches bits, so that it cannot just be made wider */
    TRAIT_TO_WHOLE = 1 << 22,      /* rounds a float to a whole number of the same type */
    TRAIT_ACROSS_LANES = 1 << 23,  /* makes, takes apart or rearranges a vector */
    TRAIT_STACK = 1 << 24,         /* manages the frame or variable arguments */
    TRAIT_CALL = 1 << 25,          /* runs a function, an intrinsic or assembly */

    TRAIT_ARITHMETIC = TRAIT_INTEGER_ARITHMETIC | TRAIT_FLOAT_ARITHMETIC | TRAIT_OVERFLOW_TEST,
};

enum { INLINE_OPERANDS = 3, POOLED_OPERANDS = 255 };

typedef struct OpcodeInfo {
    const char *name;
    uint8_t operand_count; /* or POOLED_OPERANDS: any number, in Function.operand_pool */
    uint32_t traits;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

static inline bool opcode_has(Opcode op, uint32_t traits)
{
    return opcode_table[op].traits & traits;
}

/* The comparison under which an integer minimum or maximum gives its first operand. It holds for equal operands. */
Predicate min_max_predicate(Opcode op);
/* The addition, subtraction or multiplication that an overflow test asks about. */
Opcode overflow_tested_operation(Opcode op);

#endif
