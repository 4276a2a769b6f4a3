// RUN: %passes=inline | FileCheck %s --check-prefix=INLINE
// RUN: %passes=tail-recursion,tail-calls | FileCheck %s --check-prefix=TAIL
int other(int *);
int small(int x) { return x * 3; }
__attribute__((noinline)) int unwilling(int x) { return x * 5; }
__attribute__((weak)) int replaceable(int x) { return x * 7; }

// INLINE-LABEL: @caller(
// INLINE-NOT:   @small
// INLINE:       call i32 @unwilling
// INLINE:       call i32 @replaceable
int caller(int x) { return replaceable(unwilling(small(x))); }

// TAIL-LABEL: @gcd(
// TAIL-NOT:   call
// TAIL:       }
int gcd(int a, int b) { if (!b) return a; return gcd(b, a % b); }

// TAIL-LABEL: @passes_on(
// TAIL:       tail call
int passes_on(int *p) { return other(p); }

// TAIL-LABEL: @lends_its_frame(
// TAIL:       = call
int lends_its_frame(void) { int x = 0; return other(&x); }
