/* The C library's <sys/cdefs.h>. From 2.40 on, glibc fortifies calls for clang 5 and later through overloaded
 * functions. Heddle has no overloading, and checks the same calls through the wrappers that other compilers get. */
#ifndef _FEATURES_H
#include <features.h>
#endif

#if !defined(_SYS_CDEFS_H) && defined(__USE_FORTIFY_LEVEL) && __USE_FORTIFY_LEVEL > 0
#pragma push_macro("__clang_major__")
#undef __clang_major__
#define __clang_major__ 4
#include_next <sys/cdefs.h>
#pragma pop_macro("__clang_major__")

#undef __attribute_overloadable__
#define __attribute_overloadable__

#if __USE_FORTIFY_LEVEL == 3
#undef __glibc_objsize0
#undef __glibc_objsize
#define __glibc_objsize0(pointer) __builtin_dynamic_object_size(pointer, 0)
#define __glibc_objsize(pointer) __builtin_dynamic_object_size(pointer, 1)
#endif
#else
#include_next <sys/cdefs.h>
#endif
