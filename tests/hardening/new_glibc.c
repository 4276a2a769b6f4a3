// A recent glibc takes Heddle for clang. It is kept from asking for what only clang has, and still sees clang after.
// RUN: %heddle -nostdlibinc -idirafter %S/Inputs/new-glibc -D_FORTIFY_SOURCE=3 -E -P %s | FileCheck %s
// RUN: %heddle -nostdlibinc -idirafter %S/Inputs/new-glibc -D_FORTIFY_SOURCE=3 -include sys/cdefs.h -E -P %s | FileCheck %s
#include <bits/floatn.h>

// CHECK-NOT: {{__float128|overloadable}}
// CHECK: __builtin_dynamic_object_size(p, 1)
#if __glibc_clang_prereq(9, 0)
__attribute_overloadable__ __glibc_objsize(p)
#endif
