/* The mapping table on a simulator, against a model that keeps a record for each byte. */
#include "base/bits.h"
#include "runtime/offload/jobs.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { HOST_SIZE = 512, WORD = sizeof(void *), WORDS = HOST_SIZE / WORD, ROUNDS = 20000 };

static Accelerator accelerator;
static _Alignas(WORD) char host[HOST_SIZE];

/* As in a program, the device and its jobs last until the end. */
static int open_device(void **state)
{
    (void)state;
    DeviceList list;
    DeviceError error;
    if (!device_list_chosen("sim:sm_90", &list, &error))
        return -1;
    accelerator = (Accelerator){.entry = list.at[0], .device = device_open(&list.at[0], &error)};
    device_list_release(&list);
    return accelerator.device ? 0 : -1;
}

static int remove_mappings(void **state)
{
    (void)state;
    for (Mapping *mapping; (mapping = find_mapping(&accelerator, host, HOST_SIZE));)
        remove_mapping(&accelerator, mapping);
    finish_job(send_job(&accelerator));
    return accelerator.mappings || !LIST_EMPTY(&accelerator.with_base) || !LIST_EMPTY(&accelerator.with_pointer);
}

static void ranges_are_found_as_in_the_model(void **state)
{
    (void)state;
    Mapping *owners[HOST_SIZE] = {0};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t start = 1 + draw_below(&seed, HOST_SIZE - 32), size = draw_below(&seed, 24);
        Mapping *found = find_mapping(&accelerator, host + start, size);
        bool is_free = true, overlaps = false, covers = true;
        for (uint32_t i = start; i < start + max_u32(size, 1); i++) {
            is_free &= !owners[i];
            overlaps |= owners[i] == found;
            covers &= owners[i] == found;
        }
        assert_int_equal(!found, is_free);
        assert_true(overlaps);
        if (found)
            assert_int_equal(mapping_holds(found, host + start, size), covers);
        assert_ptr_equal(find_pointee(&accelerator, host + start), owners[start] ? owners[start] : owners[start - 1]);

        if (!found && size) {
            Mapping *added = add_mapping(&accelerator, host + start, size, "part", start % WORD);
            assert_int_equal(device_address(added, host + start) % WORD, start % WORD);
            for (uint32_t i = 0; i < size; i++)
                owners[start + i] = added;
        } else if (found && draw_below(&seed, 3) == 0) {
            for (size_t i = 0; i < found->size; i++)
                owners[found->begin - host + i] = NULL;
            remove_mapping(&accelerator, found);
        }
    }
}

/* A copy of any range, even of a part of a pointer, leaves each side's attached pointers as they were. */
static void copies_move_what_the_model_moves(void **state)
{
    (void)state;
    enum { CHANGE_HOST, ATTACH, DETACH, COPY_TO, COPY_FROM, ACTION_COUNT };
    char expected_host[HOST_SIZE], expected_device[HOST_SIZE], device[HOST_SIZE];
    bool is_attached[WORDS] = {0};
    Mapping *mapping = add_mapping(&accelerator, host, HOST_SIZE, "host", 0);
    copy_to_device(&accelerator, mapping, host, HOST_SIZE, NULL);
    memcpy(expected_host, host, HOST_SIZE);
    memcpy(expected_device, host, HOST_SIZE);
    uint64_t seed = 2;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t start = draw_below(&seed, HOST_SIZE), size = draw_below(&seed, min_u32(HOST_SIZE - start + 1, 64));
        uint32_t action = draw_below(&seed, ACTION_COUNT), word = start / WORD, word_start = word * WORD;
        for (uint32_t i = start; i < start + size; i++) {
            if (action == CHANGE_HOST)
                host[i] = expected_host[i] = (char)draw_below(&seed, 256);
            else if (action == COPY_TO && !is_attached[i / WORD])
                expected_device[i] = expected_host[i];
            else if (action == COPY_FROM && !is_attached[i / WORD])
                expected_host[i] = expected_device[i];
        }
        if (action == ATTACH) {
            DeviceAddress value = seed;
            attach_pointer(&accelerator, mapping, host + word_start, value);
            memcpy(expected_device + word_start, &value, WORD);
            is_attached[word] = true;
        } else if (action == DETACH) {
            detach_pointer(&accelerator, mapping, host + word_start);
            if (is_attached[word])
                memcpy(expected_device + word_start, expected_host + word_start, WORD);
            is_attached[word] = false;
        } else if (action == COPY_TO) {
            copy_to_device(&accelerator, mapping, host + start, size, NULL);
        } else if (action == COPY_FROM) {
            copy_from_device(&accelerator, mapping, host + start, size, NULL);
        }
        read_from(&accelerator, device, mapping->copy, HOST_SIZE, NULL);
        finish_job(send_job(&accelerator));
        assert_memory_equal(device, expected_device, HOST_SIZE);
        assert_memory_equal(host, expected_host, HOST_SIZE);
    }
}

static void a_section_is_found_from_its_base(void **state)
{
    (void)state;
    Mapping *before = add_mapping(&accelerator, host, 16, "b[0:16]", 0);
    Mapping *section = add_mapping(&accelerator, host + 64, 16, "a[48:16]", 0);
    assert_ptr_equal(find_pointee(&accelerator, host + 16), before);
    note_base(&accelerator, section, host + 16);
    assert_ptr_equal(find_pointee(&accelerator, host + 15), before);
    assert_ptr_equal(find_pointee(&accelerator, host + 16), section);
    assert_ptr_equal(find_pointee(&accelerator, host + 40), section);
    assert_null(find_pointee(&accelerator, host + 81));
    assert_int_equal(device_address(section, host + 16), section->copy - 48);
    remove_mapping(&accelerator, section);
    assert_null(find_pointee(&accelerator, host + 40));
}

static void a_holder_that_comes_later_is_attached(void **state)
{
    (void)state;
    char *target = host + 128;
    memcpy(host + WORD, &target, WORD);
    Mapping *section = add_mapping(&accelerator, target, 32, "s.p[0:32]", 0);
    note_unattached(&accelerator, section, host + WORD);
    Mapping *holder = add_mapping(&accelerator, host, 32, "s", 0);
    attach_earlier_sections(&accelerator, holder);
    DeviceAddress value;
    read_now(&accelerator, &value, holder->copy + WORD, WORD, NULL);
    assert_int_equal(value, section->copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(ranges_are_found_as_in_the_model, remove_mappings),
        cmocka_unit_test_teardown(copies_move_what_the_model_moves, remove_mappings),
        cmocka_unit_test_teardown(a_section_is_found_from_its_base, remove_mappings),
        cmocka_unit_test_teardown(a_holder_that_comes_later_is_attached, remove_mappings),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}
