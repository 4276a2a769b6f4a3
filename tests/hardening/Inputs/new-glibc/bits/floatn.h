#include <features.h>
#if __glibc_clang_prereq(3, 9)
typedef __float128 _Float128;
#endif
