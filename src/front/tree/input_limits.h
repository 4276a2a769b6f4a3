/* Input past these limits is refused at once. They are listed in docs/limits.md. */
#ifndef HEDDLE_FRONT_TREE_INPUT_LIMITS_H
#define HEDDLE_FRONT_TREE_INPUT_LIMITS_H

#include <stdint.h>

enum {
    MAX_INCLUDE_DEPTH = 200,
    MAX_INCLUDES = 1 << 20,
    MAX_MACRO_NESTING = 1024,       /* of invocations inside arguments */
    MAX_EXPANSION_TOKENS = 1 << 21, /* that one use of a macro yields */
    MAX_EXPANSION_WORK = 1 << 26,   /* tokens read and written on the way */
    MAX_MACRO_PARAMETERS = 4096,
    MAX_NESTING = 1024,    /* of brackets, statements and unary operators */
    MAX_TYPE_DEPTH = 1024, /* of pointers, arrays and functions derived from each other */
    MAX_EXPRESSION_HEIGHT = 10000,
    MAX_INITIALIZER_ITEMS = 1 << 26,
    MAX_INSTANTIATION_DEPTH = 256,
    MAX_CONSTANT_CALL_DEPTH = 512, /* of constexpr functions */
    MAX_CONSTANT_STEPS = 1 << 24,  /* for one constant */
    MAX_ALIGNMENT = 1 << 28,
};

#define MAX_TYPE_SIZE ((uint64_t)1 << 61)
#define MAX_STATIC_DATA_SIZE ((uint64_t)1 << 31)
#define MAX_SOURCE_SIZE ((uint64_t)1 << 30)

#endif
