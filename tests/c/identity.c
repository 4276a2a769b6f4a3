// What headers expect of a compiler that says it is clang.
// RUN: %heddle -O2 -Wall -Werror -S %s -o - | not grep __isnan
#include <math.h>

#if !__heddle__ || __clang_major__ != 22 || __GNUC__ != 4
#error the identity
#endif
#if !__has_extension(__c_static_assert__) || __has_declspec_attribute(dllexport) || __building_module(any)
#error the features
#endif
#if !__is_target_arch(x86_64) || !__is_target_os(Linux) || !__is_target_environment(gnu) || __is_target_vendor(apple)
#error the target
#endif

struct __attribute__((capability("mutex"))) lock { int word; } lock;
int total __attribute__((guarded_by(lock)));

int is_nan(double x) { return isnan(x); }
