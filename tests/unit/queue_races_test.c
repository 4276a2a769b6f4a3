/* A simulator's reports of races between queues, and between queued work and the host. */
#include "runtime/device/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static const char code[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                           ".visible .entry successor(.param .u64 to, .param .u64 from) {\n"
                           "  .reg .u64 %to, %from;\n"
                           "  .reg .u32 %value;\n"
                           "  ld.param.u64 %to, [to];\n"
                           "  ld.param.u64 %from, [from];\n"
                           "  ld.global.u32 %value, [%from];\n"
                           "  add.u32 %value, %value, 1;\n"
                           "  st.global.u32 [%to], %value;\n"
                           "  ret;\n"
                           "}\n";

enum { WORD = 4, WORDS = 4 };

static Device *device;
static DeviceKernel *successor;
static DeviceQueue *first, *second;
static DeviceAddress a, b, c, pinned_address;
static uint32_t *pinned;
static DeviceError error;

static int open_device(void **state)
{
    (void)state;
    DeviceList list;
    assert_true(device_list_chosen("sim:sm_90", &list, &error));
    device = device_open(&list.at[0], &error);
    device_list_release(&list);
    DeviceModule *module = device_load_module(device, (Bytes){(const uint8_t *)code, sizeof code - 1}, &error);
    assert_non_null(module);
    successor = device_find_kernel(device, module, "successor", NULL, &error);
    first = device_create_queue(device, DEVICE_QUEUE_APART, &error);
    second = device_create_queue(device, DEVICE_QUEUE_APART, &error);
    assert_true(device_allocate(device, (size_t)WORDS * WORD, (DeviceLabel){.name = "words"}, &a, &error));
    assert_true(device_fill(device, a, 0, (size_t)WORDS * WORD, &error));
    b = a + WORD;
    c = b + WORD;
    pinned = device_allocate_host(device, DEVICE_MEMORY_PINNED, (size_t)WORDS * WORD, NULL, &pinned_address, &error);
    return !pinned;
}

static int close_device(void **state)
{
    (void)state;
    assert_true(device_free_host(device, DEVICE_MEMORY_PINNED, pinned, &error));
    device_destroy_queue(device, first);
    device_destroy_queue(device, second);
    device_close(device);
    return 0;
}

static void launch(DeviceQueue *queue, DeviceAddress to, DeviceAddress from)
{
    DeviceAddress arguments[] = {to, from};
    DeviceLaunch request = {
        successor, {1, 1, 1}, {1, 1, 1}, .arguments = {(const uint8_t *)arguments, sizeof arguments}};
    assert_true(device_launch_async(device, queue, &request, &error));
}

static void expect_race(const char *access, const char *other)
{
    assert_false(device_wait_for_all(device, &error));
    if (!strstr(error.message, access) || !strstr(error.message, other))
        fail_msg("the report is: %s", error.message);
}

static void a_consumer_must_wait(void **state)
{
    (void)state;
    launch(first, b, a);
    launch(second, c, b);
    expect_race("data race: read at byte 4 of the mapped section 'words'",
                "kernel 'successor', on another queue, wrote it at line 11 of the PTX");
}

static void an_event_orders_two_queues(void **state)
{
    (void)state;
    DeviceEvent *event = device_create_event(device, false, &error);
    launch(first, b, a);
    assert_true(device_record_event(device, first, event, &error));
    launch(first, c + WORD, b);
    assert_true(device_follow_event(device, second, event, &error));
    launch(second, c, b);
    assert_true(device_wait_for_all(device, &error));
    launch(first, b, c);
    assert_true(device_wait_for_all(device, &error));
    device_destroy_event(device, event);
}

static void a_copy_must_wait_for_a_kernel(void **state)
{
    (void)state;
    launch(first, b, a);
    assert_true(device_read_async(device, second, pinned, b, WORD, &error));
    expect_race("a copy reads byte 4 of", "kernel 'successor', on another queue, wrote it");
}

static void a_kernel_must_wait_for_a_copy(void **state)
{
    (void)state;
    assert_true(device_fill_async(device, first, a, 1, WORD, &error));
    launch(second, b, a);
    expect_race("read at byte 0 of", "a copy on another queue wrote it");
}

static void two_copies_can_race(void **state)
{
    (void)state;
    assert_true(device_copy_async(device, first, c, b, WORD, &error));
    assert_true(device_fill_async(device, second, b, 1, WORD, &error));
    expect_race("a copy writes byte 4 of", "a copy on another queue read it");
}

static void a_copy_that_changes_nothing_is_no_race(void **state)
{
    (void)state;
    assert_true(device_fill_async(device, first, a, 0, WORD, &error));
    launch(second, b, a);
    assert_true(device_fill_async(device, first, a, 0, WORD, &error));
    assert_true(device_wait_for_all(device, &error));
}

static void the_host_must_leave_a_source_alone(void **state)
{
    (void)state;
    assert_true(device_write_async(device, first, a, pinned, WORD, &error));
    pinned[0] = 7;
    expect_race("a copy reads byte 0 of pinned memory", "the host wrote it");
}

static void the_host_must_leave_an_argument_alone(void **state)
{
    (void)state;
    launch(first, a, pinned_address);
    pinned[0] = 7;
    expect_race("read at byte 0 of pinned memory", "the host wrote it");
}

static void the_host_may_fill_the_next_buffer(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < WORDS; i++) {
        pinned[i] = 10 * i;
        launch(first, a + (size_t)i * WORD, pinned_address + (size_t)i * WORD);
    }
    assert_true(device_read_async(device, first, pinned, a, (size_t)WORDS * WORD, &error));
    assert_true(device_wait_for_queue(device, first, &error));
    assert_int_equal(pinned[WORDS - 1], 10 * (WORDS - 1) + 1);
}

/* This opens its own device, since cmocka takes over the signal after a fixture has run. */
static void the_host_must_wait_for_a_result(void **state)
{
    int ends[2], status = 0;
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        open_device(state);
        device_read_async(device, first, pinned, a, (size_t)WORDS * WORD, &error);
        _Exit(2 + (int)*(volatile uint32_t *)pinned);
    }
    close(ends[1]);
    char report[256] = "";
    assert_true(read(ends[0], report, sizeof report - 1) > 0 && wait(&status) > 0);
    close(ends[0]);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE);
    assert_non_null(strstr(report, "which a queued copy from the device is still to fill"));
}

#define DEVICE_TEST(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_must_wait_for_a_result),
        DEVICE_TEST(a_consumer_must_wait),
        DEVICE_TEST(an_event_orders_two_queues),
        DEVICE_TEST(a_copy_must_wait_for_a_kernel),
        DEVICE_TEST(a_kernel_must_wait_for_a_copy),
        DEVICE_TEST(two_copies_can_race),
        DEVICE_TEST(a_copy_that_changes_nothing_is_no_race),
        DEVICE_TEST(the_host_must_leave_a_source_alone),
        DEVICE_TEST(the_host_must_leave_an_argument_alone),
        DEVICE_TEST(the_host_may_fill_the_next_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
