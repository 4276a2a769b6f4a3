// declare variant, dispatch and metadirective.
// RUN: %check_on_every_device
#include "check.h"

static int on_gpu(void) { return 1; }
static int in_parallel(void) { return 2; }
static int preferred(void) { return 3; }

#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
#pragma omp declare variant(in_parallel) match(construct = {parallel})
#pragma omp declare variant(preferred) match(construct = {teams}, user = {condition(score(5000) : 1)})
static int where(void) { return 0; }

static char vendor(void) { return 'h'; }
#pragma omp begin declare variant match(device = {arch(nvptx64)})
static char vendor(void) { return 'n'; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {arch(amdgcn)})
static char vendor(void) { return 'a'; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {arch(riscv64)})
this is never read
#pragma omp end declare variant

#pragma omp requires dynamic_allocators
#pragma omp declare variant(preferred) match(device = {isa("sm_35")})
#pragma omp declare variant(preferred) match(implementation = {unified_address})
#pragma omp declare variant(on_gpu) match(device = {arch(nvptx64, amdgcn)}, implementation = {extension(match_any)})
static int on_either_gpu(void) { return 0; }

#pragma omp declare variant(preferred) match(implementation = {requires(dynamic_allocators)})
static int as_required(void) { return 0; }

#pragma omp declare variant(preferred) match(implementation = {extension(match_none)}, device = {kind(gpu)})
static int on_no_gpu(void) { return 0; }

static void chosen_by_other_traits(void)
{
    int found[3];
#pragma omp target
    found[0] = on_either_gpu(), found[1] = as_required(), found[2] = on_no_gpu();
    CHECK_EQUAL(found[0], has_own_memory());
    CHECK_EQUAL(found[1], 3);
    CHECK_EQUAL(found[2], has_own_memory() ? 0 : 3);
}

static void chosen_by_context(void)
{
    int found[3], expected_vendor = 'h';
#pragma omp parallel num_threads(1)
    CHECK_EQUAL(where(), 2);
    CHECK_EQUAL(where() + (&where)(), 0);
#pragma omp target
    found[0] = where(), found[1] = vendor();
#pragma omp target teams num_teams(1)
    found[2] = where();

#pragma omp metadirective when(target_device = {arch(nvptx64)} : masked) otherwise(masked filter(1))
    expected_vendor = 'n';
#pragma omp metadirective when(target_device = {arch(amdgcn)} : masked) otherwise(masked filter(1))
    expected_vendor = 'a';
    CHECK_EQUAL(found[0], has_own_memory());
    CHECK_EQUAL(found[1], expected_vendor);
    CHECK_EQUAL(found[2], 3);
    CHECK_EQUAL(expected_vendor != 'h', has_own_memory());
}

static void metadirectives(int is_wide)
{
    int threads, on_device;
#pragma omp target map(from : threads, on_device)
    {
#pragma omp metadirective when(user = {condition(is_wide)} : parallel masked num_threads(3))
        threads = omp_get_num_threads();
#pragma omp metadirective when(device = {kind(nohost)} : parallel masked num_threads(2)) default(nothing)
        on_device = omp_get_num_threads() - 1;
    }
    CHECK_EQUAL(threads, is_wide ? 3 : 1);
    CHECK_EQUAL(on_device, has_own_memory());
}

static short fill_on_device(int count, int *values)
{
#pragma omp target is_device_ptr(values)
    values[count - 1] = 1;
    return 1;
}

#pragma omp declare variant(fill_on_device) match(construct = {dispatch}) adjust_args(need_device_ptr : values)
static short fill(int count, int *values)
{
    return 0;
}

static void dispatch(int yes)
{
    int values[2] = {0}, result;
#pragma omp target data map(values)
    {
        CHECK_EQUAL(fill(2, values), 0);
#pragma omp dispatch novariants(yes)
        result = fill(2, values);
        CHECK_EQUAL(result, 0);
#pragma omp dispatch nocontext(yes)
        result = fill(2, values);
        CHECK_EQUAL(result, 0);
#pragma omp dispatch nocontext(!yes) device(omp_get_default_device())
        result = fill(2 + fill(2, values), values);
    }
    CHECK(result == 1 && values[1] == 1);
}

int main(void)
{
    chosen_by_context();
    chosen_by_other_traits();
    metadirectives(0);
    metadirectives(1);
    dispatch(1);
}
