/* How many blocks and threads a launch gets. */
#include "runtime/offload/launch_shape.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MULTIPROCESSORS = 10, RESIDENT_THREADS = 2048, HEAP_SIZE = 1 << 26 };

typedef struct Launch {
    HeddleSite site;
    HeddleRequest request;
    KernelTraits traits;
    DeviceProperties device;
    KernelProperties kernel;
    StackTotal team_stack;
} Launch;

static Launch loop_of(uint64_t iterations)
{
    return (Launch){.site.flags = HEDDLE_SITE_IS_LOOP | HEDDLE_SITE_DISTRIBUTES_THREADS,
                    .request.iterations = iterations,
                    .traits = {.mode = KERNEL_PLAIN, .has_teams = true},
                    .device = {.warp_size = 32, .multiprocessor_count = MULTIPROCESSORS, .max_blocks = INT32_MAX},
                    .kernel = {.max_threads_per_block = 1024, .resident_threads = RESIDENT_THREADS}};
}

static LaunchShape shape_of(Launch launch)
{
    launch.request.site = &launch.site;
    return choose_launch_shape(&launch.request, &launch.traits, &launch.device, &launch.kernel, HEAP_SIZE,
                               launch.team_stack);
}

static void a_loop_gets_a_thread_for_each_iteration(void **state)
{
    (void)state;
    for (uint64_t iterations = 1; iterations < 3000; iterations++) {
        LaunchShape shape = shape_of(loop_of(iterations));
        assert_in_range(iterations, (uint64_t)(shape.blocks - 1) * shape.block_size + 1,
                        (uint64_t)shape.blocks * shape.block_size);
    }
}

static void a_kernel_without_a_loop_is_never_given_too_few_threads(void **state)
{
    (void)state;
    Launch launch = loop_of(1 << 30);
    assert_int_equal(best_fit(&launch.request), HEDDLE_FIT_COVERED);
    launch.traits.fit = HEDDLE_FIT_COVERED;
    LaunchShape shape = shape_of(launch);
    assert_false(shape.is_too_small);
    assert_int_equal((uint64_t)shape.blocks * shape.block_size, 1 << 30);
    launch.device.max_blocks = 65535;
    assert_true(shape_of(launch).is_too_small);

    launch.request.teams = 4;
    assert_int_equal(best_fit(&launch.request), HEDDLE_FIT_NARROW);
    launch.request.iterations = 1U << 31;
    assert_int_equal(best_fit(&launch.request), HEDDLE_FIT_NONE);
}

static void a_reduction_gets_only_what_runs_at_once(void **state)
{
    (void)state;
    Launch launch = loop_of(UINT64_MAX);
    uint32_t without = shape_of(launch).blocks;
    launch.request.reduction_bytes = sizeof(double);
    LaunchShape shape = shape_of(launch);
    assert_int_equal(shape.blocks * shape.block_size, MULTIPROCESSORS * RESIDENT_THREADS);
    assert_in_range(without, shape.blocks + 1, 100 * shape.blocks);
}

static void clauses_that_fit_are_met_exactly(void **state)
{
    (void)state;
    Launch launch = loop_of(1000000);
    launch.request.teams = 7;
    launch.request.threads = 96;
    assert_int_equal(shape_of(launch).blocks, 7);
    assert_int_equal(shape_of(launch).block_size, 96);
    launch.request.thread_limit = 40;
    assert_int_equal(shape_of(launch).block_size, 40);

    launch.traits.mode = KERNEL_SERIAL;
    for (launch.request.teams = 1; launch.request.teams < 1000; launch.request.teams++)
        assert_int_equal(shape_of(launch).blocks * shape_of(launch).block_size, launch.request.teams);
}

static int32_t draw_clause(uint64_t *seed, uint32_t largest)
{
    return draw_below(seed, 2) ? (int32_t)draw_below(seed, largest) + 1 : 0;
}

static Launch draw_launch(uint64_t *seed)
{
    static const KernelMode modes[] = {KERNEL_SERIAL, KERNEL_PLAIN, KERNEL_GENERIC};
    Launch launch = loop_of(((uint64_t)1 << draw_below(seed, 64)) - 1);
    if (draw_below(seed, 2))
        launch.site.flags = draw_below(seed, 2) ? HEDDLE_SITE_IS_LOOP : 0;
    launch.request.teams = draw_clause(seed, 100000);
    launch.request.threads = draw_clause(seed, 2000);
    launch.request.thread_limit = draw_clause(seed, 2000);
    launch.request.reduction_bytes = (uint64_t)draw_clause(seed, 1 << 20);
    launch.traits.mode = modes[draw_below(seed, 3)];
    launch.traits.has_teams = draw_below(seed, 4);
    launch.traits.uses_heap = draw_below(seed, 2);
    launch.device.warp_size = 32U << draw_below(seed, 2);
    launch.device.max_blocks = 1U << draw_below(seed, 31);
    launch.kernel.max_threads_per_block = 128U << draw_below(seed, 4);
    launch.team_stack.bytes = (uint64_t)draw_clause(seed, 1 << 20);
    launch.team_stack.has_unknown_part = draw_below(seed, 2);
    return launch;
}

static void no_shape_passes_a_limit(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (uint32_t round = 0; round < 50000; round++) {
        Launch launch = draw_launch(&seed);
        LaunchShape shape = shape_of(launch);
        KernelMode mode = launch.traits.mode;
        assert_in_range(shape.blocks, 1, launch.device.max_blocks);
        assert_in_range(shape.block_size, 1, launch.kernel.max_threads_per_block);
        assert_in_range(shape.thread_limit, 1,
                        launch.request.thread_limit ? launch.request.thread_limit : MAX_TEAM_THREADS);
        assert_in_range((uint64_t)shape.blocks * shape.block_size, 1, INT32_MAX);

        uint64_t teams = (uint64_t)shape.blocks * (mode == KERNEL_SERIAL ? shape.block_size : 1);
        if (!launch.traits.has_teams)
            assert_int_equal(teams, 1);
        if (launch.request.teams)
            assert_in_range(teams, 1, launch.request.teams);
        if (launch.traits.uses_heap && launch.team_stack.bytes > TEAM_STACK_BYTES)
            assert_in_range(shape.blocks * launch.team_stack.bytes, 1, HEAP_SIZE);
        if (mode == KERNEL_PLAIN)
            assert_in_range(shape.block_size, 1, shape.thread_limit);
        /* The main thread comes after the workers, alone in its wave. */
        if (mode == KERNEL_GENERIC)
            assert_true(shape.block_size > shape.thread_limit && shape.block_size % launch.device.warp_size == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_gets_a_thread_for_each_iteration),
        cmocka_unit_test(a_kernel_without_a_loop_is_never_given_too_few_threads),
        cmocka_unit_test(a_reduction_gets_only_what_runs_at_once),
        cmocka_unit_test(clauses_that_fit_are_met_exactly),
        cmocka_unit_test(no_shape_passes_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
