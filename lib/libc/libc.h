/* What the files of the GPUs' C library share. Results are those of glibc in the "C" locale. */
#ifndef HEDDLE_LIBC_LIBC_H
#define HEDDLE_LIBC_LIBC_H

#include "omp/gpu.h"

#include <stdarg.h>

/* src/compile/gpu_library.c finds what a kernel names under these prefixes. */
#define LIBC(name) __heddle_libc_##name
#define LIBC_VARIABLE(name) __heddle_variable_##name
/* One that calls its argument. A target region needs it early, since it knows functions by the host's addresses. */
#define LIBC_CALLING_BACK(name) __heddle_calling_##name
/* One that takes a va_list as GPU C passes it: the cursor itself, where a target region passes its address. */
#define LIBC_WITH_CURSOR(name) __heddle_cursor_##name

enum { ENOMEM = 12, EINVAL = 22, ERANGE = 34, EOVERFLOW = 75, EILSEQ = 84 };

/* src/compile/gpu_library.c defines this as one of the two in errno.c. */
void __heddle_set_errno(int number);

size_t strlen(const char *text);
size_t strnlen(const char *text, size_t most);
int strncasecmp(const char *left, const char *right, size_t most);

INLINE _Noreturn void stop_kernel(const char *message)
{
    OPERATION(stop)(message, "", 0, "");
}

INLINE bool is_digit(int letter)
{
    return (unsigned)letter - '0' < 10;
}

INLINE bool is_space(int letter)
{
    return letter == ' ' || (unsigned)letter - '\t' < 5;
}

INLINE int to_lower(int letter)
{
    return (unsigned)letter - 'A' < 26 ? letter + ('a' - 'A') : letter;
}

enum { MOST_BASE = 36 };

/* MOST_BASE if it is no digit in any base. */
INLINE int digit_value(int letter)
{
    unsigned from_a = to_lower(letter) - 'a';
    if (is_digit(letter))
        return letter - '0';
    return from_a < 26 ? 10 + from_a : MOST_BASE;
}

INLINE const char *skip_space_and_sign(const char *text, bool *is_negative)
{
    while (is_space(*text))
        text++;
    *is_negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

/* Counts all that it is given, and keeps what fits. */
typedef struct Writer {
    char *at;
    size_t room, size;
} Writer;

INLINE void write_byte(Writer *writer, char byte)
{
    if (writer->size < writer->room)
        writer->at[writer->size] = byte;
    writer->size++;
}

/* As vprintf. It leaves `list` as it was. */
int __heddle_format(Writer *writer, const char *format, va_list list);

/* In a variadic function: runs a call that names `arguments`, and returns its result. */
#define RETURN_WITH_ARGUMENTS(last, call) \
    va_list arguments;                    \
    va_start(arguments, last);            \
    int result = call;                    \
    va_end(arguments);                    \
    return result

/* The same in a function that is given a cursor, which is all of a va_list that a GPU uses. */
#define RETURN_WITH_CURSOR(cursor, call)                    \
    va_list arguments;                                      \
    __builtin_memcpy(arguments, &(cursor), sizeof(char *)); \
    return call

#endif
