/* A card's pool of memory, over a stand-in driver that only keeps accounts. */
#include "runtime/device/card.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MIB = 1 << 20, MAX_BLOCKS = 256, BLOCK_SHIFT = 40, OUT_OF_MEMORY = 2 };

static struct {
    size_t sizes[MAX_BLOCKS]; /* by the top of the address; 0 if it is free */
    size_t used, capacity, allocations;
} driver;

static Card card;
static DeviceError error;

static Status driver_allocate(DeviceAddress *address, size_t size)
{
    assert_int_not_equal(size, 0);
    if (size > driver.capacity - driver.used)
        return OUT_OF_MEMORY;
    size_t block = 1;
    while (driver.sizes[block])
        assert_true(++block < MAX_BLOCKS);
    driver.sizes[block] = size;
    driver.used += size;
    driver.allocations++;
    *address = (DeviceAddress)block << BLOCK_SHIFT;
    return 0;
}

static Status driver_free(DeviceAddress address)
{
    size_t *size = &driver.sizes[address >> BLOCK_SHIFT];
    assert_int_not_equal(*size, 0);
    driver.used -= *size;
    *size = 0;
    return 0;
}

static Status bind_card(Card *bound)
{
    (void)bound;
    return 0;
}

static const char *explain(const Driver *functions, Status status)
{
    (void)functions, (void)status;
    return "full";
}

static int open_stand_in(void **state)
{
    (void)state;
    static const Vendor vendor = {.bind = bind_card, .explain = explain};
    memset(&driver, 0, sizeof driver);
    driver.capacity = (size_t)1 << BLOCK_SHIFT;
    card = (Card){.vendor = &vendor,
                  .driver = {.allocate = driver_allocate, .free = driver_free},
                  .memory.max_spare_bytes = (size_t)64 * MIB};
    return 0;
}

static int give_everything_back(void **state)
{
    (void)state;
    card_release_memory(&card);
    return driver.used != 0;
}

static DeviceAddress allocate(size_t size)
{
    DeviceAddress address;
    assert_true(card_allocate(&card.device, size, (DeviceLabel){0}, &address, &error));
    return address;
}

static void release(DeviceAddress address)
{
    assert_true(card_free(&card.device, address, &error));
}

static void the_same_request_reaches_the_driver_once(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 100; i++)
        release(allocate((size_t)60 * MIB));
    assert_int_equal(driver.allocations, 1);
}

static void a_block_larger_than_the_pool_goes_back(void **state)
{
    (void)state;
    release(allocate((size_t)100 * MIB));
    assert_int_equal(driver.used, 0);
}

static void spares_give_way_when_the_card_is_full(void **state)
{
    (void)state;
    DeviceAddress address;
    driver.capacity = (size_t)10 * MIB;
    release(allocate((size_t)4 * MIB));
    allocate(driver.capacity);
    assert_false(card_allocate(&card.device, 1, (DeviceLabel){0}, &address, &error));
    assert_string_equal(error.message, "cannot allocate memory: full (error 2)");
    assert_false(card_allocate(&card.device, SIZE_MAX, (DeviceLabel){0}, &address, &error));
}

static void only_a_live_block_can_be_freed(void **state)
{
    (void)state;
    DeviceAddress address = allocate(64);
    assert_false(card_free(&card.device, address + 8, &error));
    release(address);
    assert_false(card_free(&card.device, address, &error));
    assert_non_null(strstr(error.message, "no allocation starts there"));
}

static void live_blocks_are_distinct_and_little_is_wasted(void **state)
{
    (void)state;
    enum { SLOTS = 100 };
    DeviceAddress live[SLOTS] = {0};
    size_t live_bytes = 0;
    uint64_t seed = 4;
    for (uint32_t round = 0; round < 20000; round++) {
        uint32_t slot = draw_below(&seed, SLOTS);
        if (live[slot]) {
            live_bytes -= driver.sizes[live[slot] >> BLOCK_SHIFT];
            release(live[slot]);
            live[slot] = 0;
        } else {
            size_t size = draw_below(&seed, 1U << draw_below(&seed, 27));
            DeviceAddress address = allocate(size);
            for (uint32_t i = 0; i < SLOTS; i++)
                assert_int_not_equal(live[i], address);
            assert_in_range(driver.sizes[address >> BLOCK_SHIFT], size + !size, (size + 256) / 4 * 5 + 5);
            live_bytes += driver.sizes[address >> BLOCK_SHIFT];
            live[slot] = address;
        }
        assert_in_range(driver.used, live_bytes, live_bytes + (size_t)64 * MIB);
    }
}

#define POOL_TEST(test) cmocka_unit_test_setup_teardown(test, open_stand_in, give_everything_back)

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(the_same_request_reaches_the_driver_once),      POOL_TEST(a_block_larger_than_the_pool_goes_back),
        POOL_TEST(spares_give_way_when_the_card_is_full),         POOL_TEST(only_a_live_block_can_be_freed),
        POOL_TEST(live_blocks_are_distinct_and_little_is_wasted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
