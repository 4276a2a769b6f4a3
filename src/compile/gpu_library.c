#include "compile/gpu_library.h"

#include "base/text.h"
#include "ir/fold/builder.h"
#include "parallel/omp/gpu.h"

#include <string.h>

#define LIBC_PREFIX "__heddle_libc_"
#define CALLING_BACK_PREFIX "__heddle_calling_"

/* The prefixes keep the library's functions apart from the host's, and a user's variable `y0` from the function. */
static const char *const *prefixes_for(const Global *global, bool is_in_region)
{
    static const char *const for_variables[] = {"__heddle_variable_", NULL};
    static const char *const in_regions[] = {DEVICE_ROUTINE_PREFIX, LIBC_PREFIX, "", "__heddle_", NULL};
    static const char *const in_gpu_c[] = {"", "__heddle_", "__heddle_cursor_", LIBC_PREFIX, CALLING_BACK_PREFIX, NULL};
    if (global->kind == GLOBAL_VARIABLE)
        return for_variables;
    return is_in_region ? in_regions : in_gpu_c;
}

const char *library_name_in_region(StoredImage *library, Arena *arena, const Global *global)
{
    for (const char *const *prefix = prefixes_for(global, true); *prefix && !global->is_defined; prefix++) {
        const char *name = arena_printf(arena, "%s%s", *prefix, global->name->text);
        if (stored_image_defines(library, name))
            return name;
    }
    return NULL;
}

bool stands_in_for_libc(const char *name)
{
    return starts_with(name, LIBC_PREFIX);
}

void link_if_calling_back(StoredImage *library, Arena *arena, Global *declaration)
{
    if (declaration->kind == GLOBAL_FUNCTION)
        link_stored_global(library, arena_printf(arena, CALLING_BACK_PREFIX "%s", declaration->name->text),
                           declaration);
}

bool is_supplied_by_driver(const Module *module, const Global *global)
{
    static const char *const names[] = {"__assertfail", "vprintf", "malloc", "free"};
    for (size_t i = 0; module->target.arch == ARCH_NVPTX && i < COUNT_OF(names); i++) {
        if (global->kind == GLOBAL_FUNCTION && strcmp(global->name->text, names[i]) == 0)
            return true;
    }
    return false;
}

static bool link_declaration(Job *job, Global *global)
{
    for (const char *const *prefix = prefixes_for(global, false); *prefix; prefix++) {
        if (link_bundled(job, arena_printf(job->module->arena, "%s%s", *prefix, global->name->text), global))
            return true;
    }
    return false;
}

bool link_declarations(Job *job)
{
    bool has_linked = false;
    for_each_global (job->module, global)
        has_linked |=
            !global->is_defined && !is_supplied_by_driver(job->module, global) && link_declaration(job, global);
    return has_linked;
}

static bool link_as(Job *job, const char *declared, const char *name)
{
    Global *global = module_find_named(job->module, declared);
    return global && !global->is_defined && link_bundled(job, name, global);
}

/* It is in shared memory, which has no initial value. */
static void clear_errno_in_kernels(Module *module)
{
    for_each_function (module, fn) {
        if (!function_has(fn, ATTR_KERNEL))
            continue;
        Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
        build_call_named(&b, "__heddle_set_errno", TYPE_VOID, VALUES(const_int(fn, TYPE_I32, 0)));
    }
}

bool link_dependent_declarations(Job *job)
{
    Module *module = job->module;
    bool has_linked = link_as(job, "__heddle_errno", "__heddle_errno_of_thread");
    if (has_linked)
        clear_errno_in_kernels(module);
    bool has_errno = module_find_named(module, "__heddle_errno");
    has_linked |= link_as(job, "__heddle_set_errno", has_errno ? "__heddle_store_errno" : "__heddle_drop_errno");
    if (module->target.arch != ARCH_NVPTX)
        has_linked |= link_as(job, "__assertfail", "__heddle_trap_instead");
    /* A module has one heap: if any of it uses the library's, none uses the driver's. */
    if (module_find_named(module, KERNEL_HEAP_NAME)) {
        has_linked |= link_as(job, "malloc", LIBC_PREFIX "malloc");
        has_linked |= link_as(job, "free", LIBC_PREFIX "free");
    }
    return has_linked;
}

static void define_variable(Module *module, const char *name, uint64_t size)
{
    Global *variable = module_find_named(module, name);
    if (!variable || variable->is_defined)
        return;
    variable->is_defined = true;
    variable->size = size;
    variable->align = sizeof(uint64_t);
}

void define_service_variables(Module *module)
{
    define_variable(module, KERNEL_CONSOLE_NAME, sizeof(KernelConsole));
    define_variable(module, KERNEL_HEAP_NAME, sizeof(KernelHeap));
}
