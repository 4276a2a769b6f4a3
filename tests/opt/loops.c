// RUN: %passes=unroll-fully,simplify-flow,number-values,dead-code | FileCheck %s --check-prefix=FULL
// DEFINE: %{rotated} = %passes=rotate-loops,simplify-flow,hoist
// RUN: %{rotated},unroll-partly | FileCheck %s --check-prefix=PARTLY
// RUN: %{rotated},replace-loops,simplify-flow,dead-code | FileCheck %s --check-prefix=REPLACED
// RUN: %{rotated},widen-indices,reduce-strength,dead-code | FileCheck %s --check-prefix=REDUCED

// FULL-LABEL: @short_count(
// FULL:       ret i32 14
int short_count(void) { int sum = 0; for (int i = 0; i < 4; i++) sum += i * i; return sum; }

// PARTLY-LABEL:   @shifted(
// PARTLY-COUNT-3: fadd
void shifted(float *a, long n) { for (long i = 0; i < n; i++) a[i] += 1; }

// REPLACED-LABEL: @fill(
// REPLACED:       @llvm.memset
void fill(int *a, long n) { for (long i = 0; i < n; i++) a[i] = 0; }

// REPLACED-LABEL: @copy(
// REPLACED:       @llvm.memcpy
void copy(int *restrict a, int *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }

// REPLACED-LABEL: @smear(
// REPLACED-NOT:   @llvm.mem
// REPLACED:       ret
void smear(int *a, long n) { for (long i = 0; i < n; i++) a[i + 1] = a[i]; }

// REDUCED-LABEL: @column(
// REDUCED:       phi ptr
// REDUCED-NOT:   {{mul|sext}}
// REDUCED:       ret
void column(float *a, int n, int j) { for (int i = 0; i < n; i++) a[i * n + j] = 1; }

// REDUCED-LABEL: @index_wraps(
// REDUCED:       phi i8
// REDUCED:       zext i8
void index_wraps(float *a, unsigned char i, int n) { while (n--) a[i++] = 1; }

// PARTLY-LABEL: @waits_for_its_sum(
// PARTLY:       load double
// PARTLY-NOT:   load double
// PARTLY:       {{^[}]}}
double waits_for_its_sum(double *a, long n) { double s = 0; for (long i = 0; i < n; i++) s += 3 * a[i]; return s; }
