/* Leaves the formatting of most printf calls to the host.
 *
 *     printf("%d %f", i, x);   =>   words[2] = {i, x};  __heddle_print_on_host(stdout, "%d %f", words);
 *
 * Printing a double exactly takes thousands of instructions, which would slow a kernel's compilation and take its
 * registers. A call keeps them only if its result is used, or if its format is unusual or not a constant.
 *
 * CUDA's printf is left to NVIDIA's driver, as it is with nvcc, if that understands all the calls of the module. */
#include "abi/kernel_services.h"
#include "compile/gpu_library.h"
#include "ir/fold/builder.h"

#include <string.h>

typedef struct Printer {
    const char *name;
    bool takes_stream; /* first */
    uint32_t fixed_count;
} Printer;

static const Printer printers[] = {
    {"printf", .fixed_count = 1},
    {"__printf_chk", .fixed_count = 2},
    {"fprintf", .takes_stream = true, .fixed_count = 2},
    {"__fprintf_chk", .takes_stream = true, .fixed_count = 3},
};

/* Null unless it is a constant. */
static const char *constant_text(const Function *fn, Value value)
{
    const Global *global = op_of(fn, value) == OP_GLOBAL && !immediate_of(fn, value) ? global_of(fn, value) : NULL;
    if (!global || !(global->attributes & ATTR_CONSTANT) || !definition_is_final(global) || !global->data.size)
        return NULL;
    return arena_printf(fn->module->arena, "%.*s", (int)global->data.size, (const char *)global->data.at);
}

static bool is_ordinary(const char *format, const char *size_letters)
{
    for (const char *at = format; (at = strchr(at, '%')); at++) {
        size_t length = strspn(++at, " #+-.*0123456789");
        size_t size_length = strspn(at + length, size_letters);
        at += length + size_length;
        const char *letters = size_length ? "diouxXaAeEfFgG" : "diouxXaAeEfFgGcsp";
        bool is_percent = *at == '%' && !length && !size_length;
        if (length + size_length > LONGEST_CONVERSION || !*at || !(is_percent || strchr(letters, *at)))
            return false;
    }
    return true;
}

static bool is_word(Type type)
{
    return type == TYPE_I32 || type == TYPE_I64 || type == TYPE_F64 || is_pointer(type);
}

/* The format of a call that passes only words, or null. */
static const char *known_format(const Function *fn, Value call, uint32_t fixed_count)
{
    const Signature *signature = signature_of(fn, call);
    if (!signature->is_variadic || signature->fixed_count != fixed_count)
        return NULL;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].passing != PASS_DIRECT || !is_word(signature->params[i].type))
            return NULL;
    }
    return constant_text(fn, operand(fn, call, fixed_count));
}

static bool can_leave_to_host(const Function *fn, Value call, const Printer *printer)
{
    const char *format = known_format(fn, call, printer->fixed_count);
    return format && is_ordinary(format, "hljzt");
}

static void leave_to_host(Function *fn, Value call, const Printer *printer)
{
    Builder b = builder_before(fn, call);
    uint32_t first = 1 + printer->fixed_count, count = operand_count(fn, call) - first;
    Value words = count ? add_slot(fn, 8 * (uint64_t)count, 8) : const_bits(fn, TYPE_PTR, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value argument = operand(fn, call, first + i);
        if (is_integer(type_of(fn, argument)))
            argument = build_resize(&b, TYPE_I64, argument, true);
        build_store(&b, build_offset(&b, words, 8 * (int64_t)i), argument, aligned_access(8));
    }
    Value stream = printer->takes_stream ? operand(fn, call, 1) : const_bits(fn, TYPE_PTR, STREAM_OUTPUT);
    build_call_named(&b, "__heddle_print_on_host", TYPE_VOID, VALUES(stream, operand(fn, call, first - 1), words));
    remove_value(fn, call);
}

static void rewrite_calls(Function *fn, const Global *callee, const Printer *printer)
{
    Arena scratch = scratch_arena(fn);
    const uint32_t *uses = count_uses(fn, &scratch);
    for (Value value = 1, end = fn->value_count; value < end; value++) {
        bool is_call = block_of(fn, value) && op_of(fn, value) == OP_CALL && direct_callee(fn, value) == callee;
        if (is_call && !uses[value] && can_leave_to_host(fn, value, printer))
            leave_to_host(fn, value, printer);
    }
    arena_release(&scratch);
}

/* ---- CUDA's printf ---- */

static bool can_leave_to_driver(const Function *fn, Value call)
{
    enum { MOST_ARGUMENTS = 32 };
    const char *format = known_format(fn, call, 1);
    return format && is_ordinary(format, "hl") && !strstr(format, "hh") && !strstr(format, ".*") &&
           operand_count(fn, call) - 2 <= MOST_ARGUMENTS;
}

/* The driver's result is not C's. */
static bool driver_serves(const Function *fn, const Global *declaration)
{
    Arena scratch = scratch_arena(fn);
    const uint32_t *uses = count_uses(fn, &scratch);
    bool serves = true;
    for (Value value = 1; value < fn->value_count && serves; value++) {
        if (block_of(fn, value) && op_of(fn, value) == OP_CALL && direct_callee(fn, value) == declaration)
            serves = !uses[value] && can_leave_to_driver(fn, value);
    }
    arena_release(&scratch);
    return serves;
}

/* A variadic call packs its arguments just as vprintf wants them. One module has one printer, to keep its lines in
 * order. */
static void choose_cuda_printer(Module *module)
{
    Global *declaration = module_find_named(module, "__heddle_cuda_printf");
    if (!declaration)
        return;
    bool uses_driver = module->target.arch == ARCH_NVPTX && !module_find_named(module, "vprintf");
    for_each_function (module, fn)
        uses_driver = uses_driver && driver_serves(fn, declaration);
    const Name *name = intern_string(&module->context->names, uses_driver ? "vprintf" : "printf");
    Global *namesake = module_find(module, name);
    if (namesake)
        module_rename(module, namesake, module_unused_name(module, "__heddle_libc_printf"));
    module_rename(module, declaration, name);
}

void leave_formatting_to_host(Module *module)
{
    choose_cuda_printer(module);
    for (const Printer *printer = printers; printer < printers + COUNT_OF(printers); printer++) {
        const Global *callee = module_find_named(module, printer->name);
        if (!callee || callee->is_defined)
            continue;
        for_each_function (module, fn)
            rewrite_calls(fn, callee, printer);
    }
}
