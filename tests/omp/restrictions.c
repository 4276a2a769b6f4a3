// Programs that break one of OpenMP's restrictions are refused at the line, and their valid neighbours are not.
// RUN: %diagnoses -fopenmp -w
#include <omp.h>

#define LOOP for (int i = 0; i < 8; i++)

struct vector {
    int length, *values;
};
int global;
void work(void);

void code_beside_teams(int n)
{
#pragma omp target // error: cannot have any code outside of it
    {
        n++;
#pragma omp teams // note: the 'teams' construct is here
        work();
    }
#pragma omp target // error: cannot have any code outside of it
    if (n) {
#pragma omp teams distribute
        LOOP work();
    }
#pragma omp target // error: cannot have any code outside of it
    {
#pragma omp metadirective when(device = {kind(gpu)} : teams) otherwise(parallel)
        work();
        work();
    }
#pragma omp target
    {
#pragma omp metadirective when(device = {kind(gpu)} : teams loop) otherwise(parallel loop)
        LOOP work();
    }
}

void variables_in_declarations(int n)
{
#pragma omp declare reduction(a : int : omp_out = (omp_out + omp_in) % n) // error: cannot use 'n'
#pragma omp declare reduction(b : int : omp_out += omp_in) initializer(omp_priv = global) // error: cannot use 'global'
#pragma omp declare reduction(c : const int : omp_out + omp_in) // error: cannot be declared for 'const int'
#pragma omp declare reduction(d : int : omp_out += ({ int own = omp_in; own; }) * sizeof n)
#pragma omp declare mapper(a : struct vector v) map(v, v.values[0 : n]) // error: the local variable 'n'
#pragma omp declare mapper(b : struct vector v) map(v, n) // error: the local variable 'n'
#pragma omp declare mapper(c : struct vector v) map(v, v.values[0 : global])
}

void private_originals(int n, int *p)
{
    int a[4];
#pragma omp for reduction(+ : n) // error: must be shared to be in its 'reduction' clause
    LOOP n++;
#pragma omp for reduction(+ : a[0 : 2]) // error: must be shared
    LOOP a[0]++;
#pragma omp for reduction(+ : p[0 : 2], global)
    LOOP p[0]++;
#pragma omp single copyprivate(global) // error: must be private to be in 'copyprivate'
    work();
#pragma omp parallel default(private)
    {
        int own = 0;
#pragma omp for lastprivate(own) // error: must be shared to be in its 'lastprivate' clause
        LOOP own = i;
#pragma omp loop reduction(+ : n) // error: must be shared
        LOOP n++;
#pragma omp single firstprivate(own) // error: must be shared to be in its 'firstprivate' clause
        work();
#pragma omp single copyprivate(own)
        own = 1;
#pragma omp simd reduction(+ : own)
        LOOP own++;
    }
#pragma omp parallel default(firstprivate)
    global++; // error: 'default' cannot make it private
#pragma omp teams distribute firstprivate(n) lastprivate(n) // error: both firstprivate and lastprivate
    LOOP n++;
#pragma omp teams distribute simd linear(n) // error: only the counter
    LOOP n++;
#pragma omp parallel loop lastprivate(n) // error: only the counters
    LOOP n = i;
}

void reductions(int n, int m)
{
#pragma omp parallel reduction(+ : n)
#pragma omp task
    n++; // error: a task needs 'in_reduction'
#pragma omp taskgroup task_reduction(+ : n)
#pragma omp task in_reduction(* : n) // error: has another operator
    n++;
#pragma omp taskgroup task_reduction(+ : n, n) // error: more than one reduction
    work();
#pragma omp teams reduction(task, + : n) // error: the modifier 'task'
    work();
#pragma omp parallel reduction(inscan, + : n) // error: the modifier 'inscan'
    work();
#pragma omp simd reduction(inscan, + : n, m)
    LOOP {
#pragma omp scan inclusive(n) // error: must list every variable
    }
#pragma omp taskloop in_reduction(+ : n) reduction(+ : m) nogroup // error: 'reduction' and 'nogroup' exclude
    LOOP work();
}

void nesting(int n)
{
#pragma omp teams
#pragma omp critical // error: cannot be nested in this 'teams' region
    work();
#pragma omp parallel for order(concurrent)
    LOOP {
#pragma omp task // error: cannot be nested
        work();
        n = omp_get_thread_num(); // error: cannot call 'omp_get_thread_num'
    }
#pragma omp loop // error: needs a 'bind' clause
    LOOP work();
#pragma omp loop bind(teams) reduction(+ : n) // error: cannot have a reduction
    LOOP n++;
#pragma omp parallel
#pragma omp loop bind(teams) // error: cannot be nested
    LOOP work();
#pragma omp parallel
#pragma omp single
#pragma omp loop bind(parallel) // error: cannot be nested in this 'single' region
    LOOP work();
}

void loops(int n, int k)
{
#pragma omp for
    for (k = k; k < 8; k++) {} // error: before its own loop sets it
#pragma omp for collapse(2)
    for (k = 0; k < n; k++)
        for (n = 0; n < 8; n++) {} // error: before its own loop sets it
#pragma omp for ordered(2)
    LOOP for (int j = 0; j < 8; j++) {
#pragma omp ordered depend(sink : j - 1, j) // error: expected 'i'
#pragma omp ordered depend(source)
    }
#pragma omp for ordered(1)
    LOOP {
#pragma omp ordered depend(sink : i - 1) // error: the loop has no 'source'
    }
#pragma omp for ordered(1)
    LOOP {
#pragma omp ordered depend(sink : i - 1) depend(source) // error: 'source' must be the only clause
#pragma omp ordered doacross(sink : omp_cur_iteration - 2) // error: expected '- 1'
    }
#pragma omp for ordered
    LOOP {
#pragma omp ordered
        work();
#pragma omp ordered // error: only one 'ordered' region
        work();
    }
#pragma omp for ordered
    LOOP {
#pragma omp ordered simd // error: cannot be nested
        work();
    }
#pragma omp for ordered schedule(nonmonotonic : dynamic) // error: cannot have a 'nonmonotonic' schedule
    LOOP work();
#pragma omp for simd ordered(1) // error: cannot go with 'simd' or 'linear'
    LOOP work();
#pragma omp simd aligned(n) // error: must be a pointer or an array
    LOOP work();
#pragma omp for
    { // error: must be followed by a 'for' loop
        work();
        LOOP work();
    }
}

void dependences(int n, int *p, omp_depend_t object)
{
#pragma omp taskwait depend(depobj : n) // error: of type 'omp_depend_t'
#pragma omp taskwait depend(in : p[0 : 0]) // error: empty array section
#pragma omp taskwait depend(in : omp_all_memory) // error: must be 'out' or 'inout'
#pragma omp taskwait depend(iterator(k = 0 : 4 : 0), in : p[k]) // error: cannot be 0
#pragma omp taskwait depend(iterator(k = 0 : 4, k = 0 : 2), in : p[k]) // error: already an iterator 'k'
#pragma omp taskwait depend(mutexinoutset : n) // error: cannot have a 'mutexinoutset'
#pragma omp taskwait nowait // error: 'nowait' needs the clause 'depend'
#pragma omp depobj(object) depend(in : n, p) // error: only one dependence
#pragma omp depobj(object) depend(in : n) destroy // error: exclude each other
#pragma omp depobj(object) update(depobj) // error: cannot hold a 'depobj' dependence
}

void atomics(int n, int m)
{
#pragma omp atomic read write // error: 'read' and 'write' exclude each other
    n = m;
#pragma omp atomic read release // error: exclude each other
    n = m;
#pragma omp atomic seq_cst relaxed // error: exclude each other
    n++;
#pragma omp atomic weak // error: 'weak' needs the clause 'compare'
    n++;
#pragma omp atomic compare weak
    if (n < m) { n = m; } // error: must be '=='
#pragma omp atomic update capture
    m = n++;
}

void devices(int n, int *p, int (*rows)[n])
{
#pragma omp target map(p[0 : 2]) private(p) // error: both mapped and private
    p[0]++;
#pragma omp target map(p[0 : 2]) is_device_ptr(p) // error: cannot be mapped
    p[0]++;
#pragma omp target map(rows[0 : 2][1 :]) // error: not contiguous
    work();
#pragma omp target defaultmap(to) defaultmap(from : scalar) // error: more than one 'defaultmap'
    work();
#pragma omp target if (target data : n) // error: 'target data' is not a part of 'target'
    work();
#pragma omp target data device(0) // error: needs a clause that names data
    work();
#pragma omp target teams num_teams(5 : 2) // error: exceeds the upper one
    work();
#pragma omp target update to(n) from(n) // error: both 'to' and 'from'
#pragma omp target update to(p[0 : 2 : 0]) // error: must be positive
#pragma omp target update to(n) if (target update : n)
    {
#pragma omp allocate(p) // error: in the scope that declares 'p'
    }
#pragma omp requires dynamic_allocators // error: only at file scope
}

#pragma omp requires unified_shared_memory // error: before every construct that uses a device
#pragma omp requires atomic_default_mem_order(seq_cst) // error: before every 'atomic'
#pragma omp declare target enter(work) device_type(host) indirect // error: needs the device type 'any'
#pragma omp declare variant(work) match(construct = {parallel}) // error: a variant of itself
void work(void);
#pragma omp declare variant(work) match(construct = {parallel}) // error: must be followed by a function
