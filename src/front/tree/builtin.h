/* Builtins that reach the tree as EXPR_BUILTIN.
 *
 * The others do not: __builtin_NAME for a library function (memcpy, sqrt, fabs, copysign, fma, abs, printf...)
 * is a call of a Decl whose symbol is NAME; atomics are EXPR_ATOMIC; target builtins are EXPR_INTRINSIC; and the
 * parser works out the likes of offsetof, choose_expr, inf, nan and convertvector. */
#ifndef HEDDLE_FRONT_TREE_BUILTIN_H
#define HEDDLE_FRONT_TREE_BUILTIN_H

typedef enum {
    /* The first argument points to the va_list's storage; so does va_copy's second. va_arg's type is the node's. */
    BUILTIN_VA_START,
    BUILTIN_VA_ARG,
    BUILTIN_VA_END,
    BUILTIN_VA_COPY,

    BUILTIN_EXPECT,         /* (long value, long expected) */
    BUILTIN_ASSUME,         /* (condition): not evaluated */
    BUILTIN_ASSUME_ALIGNED, /* (pointer, literal alignment[, offset]) */
    BUILTIN_UNREACHABLE,
    BUILTIN_TRAP,
    BUILTIN_DEBUGTRAP,
    BUILTIN_PREFETCH,       /* (pointer, literal is_write, literal locality) */
    BUILTIN_ALLOCA,         /* (size, literal alignment in bytes) */
    BUILTIN_FRAME_ADDRESS,  /* (literal level) */
    BUILTIN_RETURN_ADDRESS, /* (literal level) */
    BUILTIN_SETJMP,         /* (five words) */
    BUILTIN_LONGJMP,        /* (five words, 1) */
    BUILTIN_CONSTANT_P,     /* (an rvalue with no side effects, which the parser could not evaluate): 0 is right */
    /* (a pointer with no side effects, whose object the parser could not see; literal mode): "unknown" is right */
    BUILTIN_OBJECT_SIZE,
    BUILTIN_DYNAMIC_OBJECT_SIZE,
    BUILTIN_CYCLE_COUNTER,

    /* Only for x86-64. */
    BUILTIN_PAUSE,
    BUILTIN_ROUNDING_MODE,
    BUILTIN_SAVE_REGISTERS,
    BUILTIN_THREAD_POINTER,
    BUILTIN_CPU_SUPPORTS,    /* (literal index of the feature, as in glibc's <sys/platform/x86.h>) */
    BUILTIN_NEEDS_FEATURES,  /* (an intrinsic's name, literal FeatureSet): an error in a function that lacks one */
    BUILTIN_X86_INSTRUCTION, /* as in ir/intrinsics/x86.h, but with a string for a mnemonic and integers for masks */

    /* One integer of any width. Counts are ints; the others have the argument's type. */
    BUILTIN_CLZ,
    BUILTIN_CTZ,
    BUILTIN_CLRSB,
    BUILTIN_FFS,
    BUILTIN_POPCOUNT,
    BUILTIN_PARITY,
    BUILTIN_BSWAP,
    BUILTIN_BITREVERSE,
    BUILTIN_ROTATE_LEFT, /* (value, count), of one type */
    BUILTIN_ROTATE_RIGHT,

    /* (a, b, pointer to the result): three integer types, which may all differ. A bool: whether it overflowed. */
    BUILTIN_ADD_OVERFLOW,
    BUILTIN_SUB_OVERFLOW,
    BUILTIN_MUL_OVERFLOW,

    /* One floating argument; the node is an int. */
    BUILTIN_ISNAN,
    BUILTIN_ISINF,
    BUILTIN_ISINF_SIGN,
    BUILTIN_ISFINITE,
    BUILTIN_ISNORMAL,
    BUILTIN_SIGNBIT,
    BUILTIN_FPCLASSIFY, /* (int nan, infinite, normal, subnormal, zero, floating value) */
    /* Two floating arguments of one type; the node is an int. */
    BUILTIN_ISGREATER,
    BUILTIN_ISGREATEREQUAL,
    BUILTIN_ISLESS,
    BUILTIN_ISLESSEQUAL,
    BUILTIN_ISLESSGREATER,
    BUILTIN_ISUNORDERED,

    /* Of numbers, or lane by lane of vectors; the arguments have the node's type. */
    BUILTIN_ABS,
    BUILTIN_MIN,
    BUILTIN_MAX,
    /* One vector; the node has the type of its elements. */
    BUILTIN_REDUCE_MIN,
    BUILTIN_REDUCE_MAX,
    BUILTIN_REDUCE_ADD,
    BUILTIN_REDUCE_MUL,
    BUILTIN_REDUCE_AND,
    BUILTIN_REDUCE_OR,
    BUILTIN_REDUCE_XOR,

    BUILTIN_FMA,           /* three floating numbers or vectors of the node's type */
    BUILTIN_POWI,          /* (floating base, int exponent) */
    BUILTIN_COMPLEX,       /* (real, imaginary), of the node's element type; also imaginary literals */
    BUILTIN_SHUFFLEVECTOR, /* (a, b, one literal index for each lane of the result; -1: any value) */
} Builtin;

#endif
