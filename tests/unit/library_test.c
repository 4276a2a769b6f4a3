/* libheddle's promises: diagnostics as data, many threads, failed allocations, and code that the host can call.
 *
 * HEDDLE_TEST_COMPILES sets how many compiles the threads share. */
#include "heddle.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { THREAD_COUNT = 4, DEFAULT_COMPILES = 96 };

static const char *const optimized[] = {"-O2", "-Wall", NULL};
static const char kernel[] = "#include <gpuintrin.h>\n#include <math.h>\n"
                             "__gpu_kernel void k(float *x) { x[__gpu_thread_id_x()] = expf(x[0]); }\n";
static const char cuda_kernel[] = "#include <cuda_fp16.h>\n"
                                  "__global__ void k(half *x) { x[threadIdx.x] = expf(x[0]); }\n";
static const char function[] = "double _Complex outside(int);\nstatic int base;\n"
                               "__attribute__((constructor)) static void start(void) { base = 40; }\n"
                               "int f(int n) { return base + __real__(outside(n) / outside(1)); }\n";

static const struct {
    hd_file source;
    const char *target;
    hd_status status;
} cases[] = {
    {{"k.c", kernel, 0}, "sm_90", HD_OK},
    {{"k.c", kernel, 0}, "gfx942", HD_OK},
    {{"k.cu", cuda_kernel, 0}, "any", HD_OK},
    {{"k.hip", cuda_kernel, 0}, "gfx942", HD_OK},
    {{"f.c", function, 0}, "cpu", HD_OK},
    {{"f.ll", "define i32 @f(i32 %x) { ret i32 %x }", 0}, "x86-64", HD_OK},
    {{"bad.c", "int f(void) { return missing; }", 0}, "cpu", HD_ERROR},
    {{"bad.c", "#include \"absent.h\"", 0}, "sm_80", HD_ERROR},
    {{"bad.ll", "define i32 @f() { ret i64 0 }", 0}, "gfx1200", HD_ERROR},
    {{"k.c", kernel, 0}, "sm_1", HD_ERROR},
    {{"k.c", kernel, 0}, "any", HD_ERROR},
    {{"bad.cu", "__global__ void k() { sqrt(); }", 0}, "sm_90", HD_ERROR},
};
enum { CASE_COUNT = sizeof cases / sizeof *cases };

/* The linker sends the library's calls of malloc here. */
static _Thread_local long allocations_left = -1;
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_malloc(size_t size)
{
    if (allocations_left == 0)
        return NULL;
    allocations_left -= allocations_left > 0;
    return __real_malloc(size);
}

static void diagnostics_are_data(void **state)
{
    (void)state;
    hd_file files[] = {{"main.c", "#include \"part.h\"\nint g(void) { int unused; return 0; }", 0},
                       {"part.h", "\nint f(void) { return nope; }", 0}};
    hd_program *program;
    assert_int_equal(hd_compile(files, 2, "cpu", optimized, &program), HD_ERROR);
    assert_null(hd_program_code(program, NULL));

    const hd_diagnostic *error = hd_program_diagnostic(program, 0);
    assert_int_equal(error->severity, HD_ERROR_SEVERITY);
    assert_non_null(strstr(error->file, "part.h"));
    assert_int_equal(error->line, 2);
    assert_int_equal(error->column, 22);
    assert_non_null(strstr(hd_program_log(program), "part.h:2:22: error: use of undeclared identifier 'nope'"));
    assert_null(hd_program_diagnostic(program, 100));
    hd_program_free(program);
}

static double _Complex outside(int n)
{
    return n;
}

static void host_code_can_be_called(void **state)
{
    (void)state;
    hd_program *program;
    hd_host_module *module;
    hd_error error;
    size_t size;
    assert_int_equal(hd_compile(&(hd_file){"f.c", function, 0}, 1, "cpu", optimized, &program), HD_OK);
    const void *object = hd_program_code(program, &size);

    assert_int_equal(hd_host_load(object, size, NULL, 0, &module, &error), HD_ERROR);
    assert_string_equal(error.message, "undefined symbol 'outside'");
    assert_int_equal(hd_host_load(object, size / 2, NULL, 0, &module, NULL), HD_ERROR);
    assert_int_equal(hd_host_load(object, size, &(hd_symbol){"outside", (void *)outside}, 1, &module, &error), HD_OK);
    hd_program_free(program);
    assert_int_equal(((int (*)(int))hd_host_find(module, "f"))(2), 42);
    assert_null(hd_host_find(module, "start"));
    hd_host_unload(module);
}

static hd_host_module *load_files(const hd_file *files, size_t count, const char *flag)
{
    hd_program *program;
    hd_host_module *module;
    hd_error error = {0};
    size_t size;
    hd_compile(files, count, "cpu", (const char *[]){flag, NULL}, &program);
    assert_string_equal(hd_program_log(program), "");
    const void *object = hd_program_code(program, &size);
    hd_host_load(object, size, NULL, 0, &module, &error);
    assert_string_equal(error.message, "");
    hd_program_free(program);
    return module;
}

static int call(const hd_host_module *module, const char *name)
{
    return ((int (*)(void))hd_host_find(module, name))();
}

static void loading_does_what_a_link_would(void **state)
{
    (void)state;
    static const char source[] =
        "#include <pthread.h>\n#include <stdlib.h>\n"
        "static int answer(void) { return 42; }\n"
        "static void *resolve(void) { return answer; }\n"
        "int chosen(void) __attribute__((ifunc(\"resolve\")));\n"
        "static int own(void) __attribute__((ifunc(\"resolve\")));\n"
        "int (*pointer)(void) = own;\n"
        "int call_all(void) { return chosen() + own() + pointer(); }\n"
        "__attribute__((section(\"list\"), used)) static int first = 1, second = 2;\n"
        "extern int __start_list[], __stop_list[];\n"
        "int count(void) { return __stop_list - __start_list; }\n"
        "int *exits;\n"
        "static void leave(void) { ++*exits; }\n"
        "int enrol(void) { return atexit(leave) | at_quick_exit(leave) | pthread_atfork(leave, 0, 0); }\n";
    hd_host_module *module = load_files(&(hd_file){"f.c", source, 0}, 1, "-O2");
    assert_int_equal(call(module, "chosen"), 42);
    assert_int_equal(call(module, "call_all"), 126);
    assert_int_equal(call(module, "count"), 2);

    int exits = 0;
    *(int **)hd_host_find(module, "exits") = &exits;
    assert_int_equal(call(module, "enrol"), 0);
    hd_host_unload(module);
    assert_int_equal(exits, 1);
}

static void headers_are_found_as_files_are(void **state)
{
    (void)state;
    hd_file files[] = {
        {"src/main.c",
         "#include \"d/a.h\"\n#include \"./near.h\"\n#include \"../src//near.h\"\n#include <far.h>\n"
         "int f(void) { return SIBLING + near + FAR; }",
         0},
        {"d/a.h", "#include \"b.h\"", 0},
        {"b.h", "#error the sibling comes first", 0},
        {"d/b.h", "#define SIBLING 100", 0},
        {"src/near.h", "#pragma once\nint near = 20;", 0},
        {"./inc/far.h", "#define FAR 3", 0},
    };
    hd_host_module *module = load_files(files, sizeof files / sizeof *files, "-Iinc");
    assert_int_equal(call(module, "f"), 123);
    hd_host_unload(module);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        hd_status status = HD_OUT_OF_MEMORY;
        hd_program *program = NULL;
        for (long allowed = 0; status == HD_OUT_OF_MEMORY; allowed++) {
            assert_null(program);
            allocations_left = allowed;
            status = hd_compile(&cases[i].source, 1, cases[i].target, optimized, &program);
            allocations_left = -1;
        }
        assert_int_equal(status, cases[i].status);
        hd_program_free(program);
    }
}

/* Returns null if every compile gave the status expected, and the same bytes as the first of its case. */
static void *compile_repeatedly(void *count)
{
    hd_program *firsts[CASE_COUNT] = {0};
    bool all_agree = true;
    for (long round = 0; round < *(const long *)count; round++) {
        size_t i = (size_t)round % CASE_COUNT, size, first_size;
        hd_program *program;
        all_agree &= hd_compile(&cases[i].source, 1, cases[i].target, optimized, &program) == cases[i].status;
        firsts[i] = firsts[i] ? firsts[i] : program;
        const void *code = hd_program_code(program, &size), *first = hd_program_code(firsts[i], &first_size);
        all_agree &= size == first_size && (!size || memcmp(code, first, size) == 0);
        if (program != firsts[i])
            hd_program_free(program);
    }
    for (size_t i = 0; i < CASE_COUNT; i++)
        hd_program_free(firsts[i]);
    return all_agree ? NULL : count;
}

static void threads_compile_at_once(void **state)
{
    (void)state;
    const char *asked = getenv("HEDDLE_TEST_COMPILES");
    long count = (asked ? strtol(asked, NULL, 10) : DEFAULT_COMPILES) / THREAD_COUNT;
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_repeatedly, &count), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diagnostics_are_data),           cmocka_unit_test(host_code_can_be_called),
        cmocka_unit_test(loading_does_what_a_link_would), cmocka_unit_test(headers_are_found_as_files_are),
        cmocka_unit_test(any_allocation_may_fail),        cmocka_unit_test(threads_compile_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
