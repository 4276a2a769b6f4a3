// Programs work with every libgomp from GCC 8 on, whose newest symbol versions are GOMP_4.5 and OMP_4.5.
// The sanitizers allow neither a static link nor a dlsym of our own.
// UNSUPPORTED: sanitized
// DEFINE: %{needs_only_old} = FileCheck %s --implicit-check-not='OMP_{{[5-9]}}'
// RUN: %openmp -O2 %s -o %t && readelf -V %t | %{needs_only_old}
// RUN: %openmp -O0 %s -o %t.plain && readelf -V %t.plain | %{needs_only_old}
// RUN: readelf -V %build/lib/libheddle-offload.so | %{needs_only_old}
// CHECK: File: libgomp.so.1

// The later entry points are used where they exist, in a static program too, and done without where they do not.
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_TEAMS=3 %t 2>&1 | FileCheck %s --check-prefix=RUNS -DTEAMS=3
// RUN: for flag in -static -static-pie; do %openmp -O2 $flag %s -o %t.static && \
// RUN:   env HEDDLE_DEVICE=cpu OMP_NUM_TEAMS=3 %t.static 2>&1 | FileCheck %s --check-prefix=RUNS -DTEAMS=3 || exit 1; done
// RUN: %openmp -O2 -DNO_LATER_ENTRIES %s -o %t.old
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_TEAMS=3 %t.old 2>&1 | FileCheck %s --check-prefix=RUNS -DTEAMS=1
// RUN: env HEDDLE_DEVICE=sim:sm_90 OMP_NUM_TEAMS=3 %t.old 2>&1 | FileCheck %s --check-prefix=RUNS -DTEAMS=1
// RUNS: warning: halfway
// RUNS-NEXT: 3 teams of a kernel
// RUNS-NEXT: [[TEAMS]] teams of libgomp
#include <assert.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

#ifdef NO_LATER_ENTRIES
void *dlsym(void *library, const char *name) { return NULL; }
#endif

enum { N = 100 };

#define PRAGMA(text) _Pragma(#text)
#define CHECK_SCHEDULE(kind)                                                      \
    do {                                                                          \
        int sum = 0, next = 0, chain[N] = {0};                                    \
        PRAGMA(omp parallel for num_threads(3) schedule(kind) reduction(+ : sum)) \
        for (int i = 0; i < N; i++)                                               \
            sum += i;                                                             \
        PRAGMA(omp parallel for num_threads(3) schedule(kind) ordered)            \
        for (int i = 0; i < N; i++) {                                             \
            PRAGMA(omp ordered)                                                   \
            next += next == i;                                                    \
        }                                                                         \
        PRAGMA(omp parallel for num_threads(2) schedule(kind) ordered(1))         \
        for (int i = 1; i < 8; i++) {                                             \
            PRAGMA(omp ordered depend(sink : i - 1))                              \
            chain[i] = chain[i - 1] + 1;                                          \
            PRAGMA(omp ordered depend(source))                                    \
        }                                                                         \
        assert(sum == N * (N - 1) / 2 && next == N && chain[7] == 7);             \
    } while (0)

static void check_dependences(int none)
{
    int x = 1, y = 0, seen = 0;
    omp_depend_t reads_y, writes_x;
#pragma omp depobj(reads_y) depend(in : y)
#pragma omp depobj(writes_x) depend(inout : x)
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp task depend(mutexinoutset : y)
        y += 2;
#pragma omp task depend(mutexinoutset : y)
        y += 3;
#pragma omp task depend(in : seen) depend(depobj : reads_y, writes_x)
        x *= y;
#pragma omp target nowait depend(in : x) depend(out : seen) map(from : seen) map(to : x)
        seen = x;
#pragma omp taskwait depend(iterator(i = 0 : none), in : x)
#pragma omp taskwait depend(in : seen)
        assert(seen == 5);
    }
}

static void check_copies(int count)
{
    int chosen = 0, bins[count];
    for (int i = 0; i < count; i++)
        bins[i] = 0;
#pragma omp parallel num_threads(3) private(chosen) allocate(allocator(omp_default_mem_alloc), align(256) : chosen) reduction(+ : bins[ : count])
    {
#pragma omp single copyprivate(chosen)
        chosen = 7;
        assert((uintptr_t)&chosen % 256 == 0);
        bins[count - 1] += chosen;
    }
    assert(bins[count - 1] == 21);
}

int main(int count, char **arguments)
{
    CHECK_SCHEDULE(static);
    CHECK_SCHEDULE(dynamic);
    CHECK_SCHEDULE(guided);
    CHECK_SCHEDULE(runtime);
    check_dependences(count - 1);
    check_copies(count * N);
#pragma omp error at(execution) severity(warning) message("halfway")

    int teams = 0, threads = 0, limit = omp_get_thread_limit();
#pragma omp target teams thread_limit(2) reduction(max : teams, threads)
#pragma omp parallel num_threads(4) reduction(max : teams, threads)
    teams = omp_get_num_teams(), threads = omp_get_num_threads();
    assert(threads == 2);
    printf("%d teams of a kernel\n", teams);

    teams = threads = 0;
#pragma omp teams thread_limit(2) reduction(max : teams, threads)
#pragma omp parallel num_threads(4) reduction(max : teams, threads)
    teams = omp_get_num_teams(), threads = omp_get_num_threads();
    assert(threads == 2 && omp_get_thread_limit() == limit);
    printf("%d teams of libgomp\n", teams);
}
