/* The stored form of the IR: it keeps a module's meaning, and a damaged image gets an error. */
#include "compile/compile.h"
#include "ir/stored/stored.h"
#include "ir/text/text.h"

#include <string.h>

#include <cmocka.h>

static const char sample[] =
    "@limit = global i32 9\n"
    "@where = constant ptr getelementptr (i8, ptr @limit, i64 2)\n"
    "@tile = internal addrspace(3) global [8 x i32] undef\n"
    "define internal <2 x float> @helper(ptr byval([12 x i8]) %p) { ret <2 x float> <float 1.0, float 2.0> }\n"
    "define i32 @unused() { ret i32 1 }\n"
    "define i32 @count(i32 %n) {\n"
    "entry:\n"
    "  %slot = alloca [12 x i8]\n"
    "  %pair = call <2 x float> @helper(ptr byval([12 x i8]) %slot)\n"
    "  store volatile i32 %n, ptr addrspace(3) @tile\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i32 [0, %entry], [%next, %loop]\n"
    "  %next = add nsw i32 %i, 1\n"
    "  %old = atomicrmw umax ptr @limit, i32 %next acq_rel\n"
    "  switch i32 %old, label %loop [i32 -1, label %done]\n"
    "done:\n"
    "  ret i32 %i\n"
    "}\n";

static const Target host = {0};

static Buffer stored(const Module *module)
{
    Buffer image = buffer_make(module->arena);
    write_stored_module(module, &image);
    return image;
}

static Buffer sample_image(Context *context)
{
    Module *module = read_module_text(context, host, intern_string(&context->names, "sample.ll"),
                                      (Bytes){(const uint8_t *)sample, strlen(sample)});
    assert_non_null(module);
    return stored(module);
}

static void assert_refused(Context *context, Bytes image, const char *cause)
{
    assert_null(read_stored_module(context, host, image));
    assert_non_null(strstr(array_last(&context->diagnostics.list).message, cause));
}

static void writing_what_was_read_gives_the_same_bytes(void **state)
{
    Buffer images[] = {sample_image(*state), {(uint8_t *)bundled_library().at, .size = bundled_library().size}};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        Module *module = read_stored_module(*state, host, buffer_bytes(&images[i]));
        assert_non_null(module);
        Buffer again = stored(module), once_more = stored(read_stored_module(*state, host, buffer_bytes(&again)));
        assert_int_equal(again.size, once_more.size);
        assert_memory_equal(again.at, once_more.at, again.size);
    }
}

static void linking_takes_only_what_is_reached(void **state)
{
    Context *context = *state;
    Buffer image = sample_image(context), text = buffer_make(&context->arena);
    Module *module = module_create(context, (Target){.arch = ARCH_AMDGPU, .processor = amd_processor(0)}, NULL);
    Global *count = link_stored_global(open_stored_image(module, buffer_bytes(&image), true), "count", NULL);

    assert_int_equal(source_position(context->sources, count->loc).line, 6);
    print_module(module, &text);
    assert_non_null(strstr(buffer_string(&text), "addrspacecast ptr addrspace(3) @tile to ptr"));
    assert_non_null(strstr(buffer_string(&text), "atomicrmw umax ptr @limit"));
    assert_non_null(strstr(buffer_string(&text), "<float 1.0, float 2.0>"));
    assert_null(strstr(buffer_string(&text), "@unused"));
    assert_null(strstr(buffer_string(&text), "@where"));
}

static void cut_off_and_newer_images_are_named(void **state)
{
    Buffer image = sample_image(*state);
    for (size_t size = 0; size < image.size; size++)
        assert_refused(*state, (Bytes){image.at, size}, "cut off");
    image.at[8]++;
    assert_refused(*state, buffer_bytes(&image), "link with a newer one");
}

static void a_damaged_byte_gives_a_module_or_an_error(void **state)
{
    Buffer image = sample_image(*state);
    for (size_t i = 0; i < 8 * image.size; i++) {
        Context *context = context_create();
        image.at[i / 8] ^= (uint8_t)(1 << i % 8);
        bool is_read = read_stored_module(context, host, buffer_bytes(&image));
        assert_int_equal(is_read, !context->diagnostics.error_count);
        image.at[i / 8] ^= (uint8_t)(1 << i % 8);
        context_destroy(context);
    }
}

static int create_context(void **state)
{
    *state = context_create();
    return !*state;
}

static int destroy_context(void **state)
{
    context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writing_what_was_read_gives_the_same_bytes),
        cmocka_unit_test(linking_takes_only_what_is_reached),
        cmocka_unit_test(a_damaged_byte_gives_a_module_or_an_error),
        cmocka_unit_test(cut_off_and_newer_images_are_named),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
