/* The C library's <bits/floatn.h>. From 2.41 on, glibc expects any recent clang to have __float128. Heddle has not. */
#include <features.h>

#pragma push_macro("__glibc_clang_prereq")
#undef __glibc_clang_prereq
#define __glibc_clang_prereq(major, minor) 0
#include_next <bits/floatn.h>
#pragma pop_macro("__glibc_clang_prereq")
