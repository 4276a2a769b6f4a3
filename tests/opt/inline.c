// RUN: %passes=inline | FileCheck %s
int setjmp(void *) __attribute__((returns_twice));
static int small(int x) { return x + 1; }
static __attribute__((noinline)) int forbidden(int x) { return x + 1; }
__attribute__((weak)) int replaceable(int x) { return x + 1; }
static int jumps_back(void *state) { return setjmp(state); }
static void *own_caller(void) { return __builtin_return_address(0); }
static int first_extra(int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); return __builtin_va_arg(list, int); }

// CHECK-LABEL: @calls_small(
// CHECK-NOT:   = call
// CHECK:       {{^[}]}}
int calls_small(int x) { return small(x); }

// CHECK-LABEL: @calls_forbidden(
// CHECK:       call {{.*}}@forbidden
int calls_forbidden(int x) { return forbidden(x); }

// CHECK-LABEL: @calls_weak(
// CHECK:       call {{.*}}@replaceable
int calls_weak(int x) { return replaceable(x); }

// CHECK-LABEL: @calls_setjmp(
// CHECK:       call {{.*}}@jumps_back
int calls_setjmp(void *state) { return jumps_back(state); }

// CHECK-LABEL: @calls_frame_reader(
// CHECK:       call {{.*}}@own_caller
void *calls_frame_reader(void) { return own_caller(); }

// CHECK-LABEL: @calls_variadic(
// CHECK:       call {{.*}}@first_extra
int calls_variadic(int x) { return first_extra(1, x); }
