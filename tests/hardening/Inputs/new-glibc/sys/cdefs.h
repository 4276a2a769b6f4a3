#ifndef _SYS_CDEFS_H
#define _SYS_CDEFS_H
#include <features.h>
#define __attribute_overloadable__ __attribute__((overloadable))
#if __clang_major__ >= 5
#error "fortifies through overloading"
#endif
#define __glibc_objsize(pointer) __builtin_object_size(pointer, 1)
#endif
