// Each mistake in a directive is an error at its line, and so is each feature that is not supported.
// RUN: not %heddle -fopenmp -ferror-limit=0 -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
int global;
// CHECK: :[[@LINE+1]]:{{.*}} error: 'requires reverse_offload' is not supported
#pragma omp requires reverse_offload

void clauses(int n, int *p, double x)
{
    int a[8];
    // CHECK: :[[@LINE+1]]:{{.*}} error: unknown clause 'reducton'
#pragma omp parallel reducton(+ : n)
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: unknown OpenMP directive 'paralel'
#pragma omp paralel
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'interop' needs an 'init', 'use' or 'destroy' clause
#pragma omp interop
    // CHECK: :[[@LINE+1]]:{{.*}} error: OpenMP directives as attributes are not supported
    [[omp::directive(parallel)]] {}
    // CHECK: :[[@LINE+1]]:{{.*}} error: '#pragma omp single' does not take the clause 'schedule'
#pragma omp single schedule(static)
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'n' is in more than one data-sharing clause
#pragma omp parallel private(n) shared(n)
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: there is no reduction '&' for 'x'
#pragma omp parallel reduction(& : x)
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: this section needs a length
#pragma omp target map(p[1:])
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: the section does not fit in an array of 8 elements
#pragma omp target map(a[4 : 5])
    ;
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'target enter data' does not take the map type 'from'
#pragma omp target enter data map(from : a)
    // CHECK: :[[@LINE+1]]:{{.*}} error: OpenMP array shaping is not supported
#pragma omp target update to(([2][4])p)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'uses_allocators' supports only the predefined allocators
#pragma omp target uses_allocators(n(a))
    ;
    // CHECK: :[[@LINE+2]]:{{.*}} error: 'global' needs a data-sharing clause
#pragma omp parallel default(none)
    global++;
}

void statements(int n, int *p)
{
    // CHECK: :[[@LINE+2]]:{{.*}} error: '#pragma omp for' must be followed by a 'for' loop
#pragma omp for
    while (n--) {}
    // CHECK: :[[@LINE+2]]:{{.*}} error: the increment of an OpenMP loop must add a fixed step
#pragma omp for
    for (int i = 1; i < n; i *= 2) {}
    // CHECK: :[[@LINE+3]]:{{.*}} error: 'break' cannot leave an OpenMP loop
#pragma omp tile sizes(2)
    for (int i = 0; i < n; i++)
        break;
    // CHECK: :[[@LINE+2]]:{{.*}} error: 'unroll' leaves a loop for 'for' only with the clause 'partial'
#pragma omp for
#pragma omp unroll full
    for (int i = 0; i < 4; i++) {}
    // CHECK: :[[@LINE+2]]:{{.*}} error: the statement of this 'atomic' must have a form
#pragma omp atomic
    *p = n;
    // CHECK: :[[@LINE+2]]:{{.*}} error: the statement of a 'dispatch' must have the form
#pragma omp dispatch
    n++;
    // CHECK: :[[@LINE+3]]:{{.*}} error: 'barrier' cannot be nested in this 'critical' region
#pragma omp critical
    {
#pragma omp barrier
    }
    // CHECK: :[[@LINE+2]]:{{.*}} error: {{.*}}OpenMP
#pragma omp parallel
    return;
}
