/* Arenas, maps, names and float formats. */
#include "base/array.h"
#include "base/bits.h"
#include "base/cursor.h"
#include "base/floats.h"
#include "base/map.h"
#include "base/name.h"

#include <stdarg.h>

#include <cmocka.h>

static void ask_for_too_much(void *arena)
{
    arena_allocate(arena, 100);
    arena_allocate(arena, SIZE_MAX / 2);
}

static void failed_allocation_escapes(void **state)
{
    (void)state;
    Pool pool = {0};
    Arena arena = arena_make(&pool);
    assert_int_equal(pool_guard(&pool, ask_for_too_much, &arena), ESCAPE_OUT_OF_MEMORY);
    pool_release(&pool);
}

static void containers_keep_what_they_are_given(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    Pool pool = {0};
    Arena arena = arena_make(&pool);
    NameTable names = {.arena = &arena};
    Array(const Name *) interned = {0};
    Map map = {0};

    for (uint32_t i = 0; i < COUNT; i++) {
        array_push(&arena, &interned, intern_format(&names, "name %u", i));
        map_slot(&arena, &map, pair_key(i, i % 3))->number = i + 1;
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(intern_format(&names, "name %u", i), interned.at[i]);
        assert_int_equal(interned.at[i]->id, i + 1);
        assert_int_equal(map_get(&map, pair_key(i, i % 3)).number, i + 1);
        assert_int_equal(map_get(&map, pair_key(i, 3)).number, 0);
    }
    pool_release(&pool);
}

static void singles_round_as_the_processor_does(void **state)
{
    (void)state;
    for (uint64_t i = 1, random = 0; i < 200000; i++) {
        random = hash_mix(random, i);
        /* Exponents around the range of a float, and often a tie. */
        uint64_t bits = (random & ~((uint64_t)2047 << 52)) | (860 + i % 300) << 52;
        double x = double_from_bits(i % 4 ? bits : bits & ~low_bits_mask(28));
        assert_int_equal(narrow_float(x, SINGLE_FORMAT), float_to_bits((float)x));
        assert_int_equal(double_to_bits(widen_float(float_to_bits((float)x), SINGLE_FORMAT)), double_to_bits((float)x));
    }
}

static void every_half_survives_widening(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++)
        assert_int_equal(narrow_float(widen_float(bits, HALF_FORMAT), HALF_FORMAT), bits);
}

static void long_doubles_are_rounded_once(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits < 0x7bff; bits++) {
        long double tie = ((long double)widen_float(bits, HALF_FORMAT) + widen_float(bits + 1, HALF_FORMAT)) / 2;
        assert_int_equal(narrow_float(round_to_odd_double(tie), HALF_FORMAT), bits + (bits & 1));
        assert_int_equal(narrow_float(round_to_odd_double(tie - tie * 0x1p-62L), HALF_FORMAT), bits);
        assert_int_equal(narrow_float(round_to_odd_double(-tie - tie * 0x1p-62L), HALF_FORMAT), 0x8000 + bits + 1);
    }
}

static void leb128_reads_back(void **state)
{
    (void)state;
    Pool pool = {0};
    Arena arena = arena_make(&pool);
    for (uint32_t shift = 0; shift < 64; shift++) {
        uint64_t number = (uint64_t)1 << shift;
        Buffer buffer = buffer_make(&arena);
        buffer_uleb128(&buffer, number);
        buffer_sleb128(&buffer, (int64_t)(0 - number));
        buffer_u8(&buffer, 0x80);
        ByteCursor cursor = {.rest = buffer_bytes(&buffer)};
        assert_int_equal(cursor_leb128(&cursor, false), number);
        assert_int_equal(cursor_leb128(&cursor, true), 0 - number);
        assert_false(cursor.overran);
        assert_int_equal(cursor_leb128(&cursor, false), 0);
        assert_true(cursor.overran);
    }
    pool_release(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failed_allocation_escapes),           cmocka_unit_test(containers_keep_what_they_are_given),
        cmocka_unit_test(singles_round_as_the_processor_does), cmocka_unit_test(every_half_survives_widening),
        cmocka_unit_test(long_doubles_are_rounded_once),       cmocka_unit_test(leb128_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
