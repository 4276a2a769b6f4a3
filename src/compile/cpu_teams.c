/* The region is expanded as for a GPU. But what a card must imitate, the CPU has: the C library, libgomp's locks and
 * allocators, and the program's variables. Only math is the bundled library's, so that it runs in lanes. */
#include "compile/cpu_teams.h"

#include "compile/compile.h"
#include "compile/gpu_library.h"
#include "compile/region_linker.h"
#include "ir/link.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/cpu_teams.h"
#include "parallel/omp/omp.h"

static const char *library_name(const Linker *linker, const Global *global)
{
    return library_name_in_region(linker->library, linker->module->arena, global);
}

/* A function that kernels lack may block, or ask libgomp about its thread. */
static const char *find_obstacle(const Linker *linker)
{
    Module *module = linker->module;
    if (omp_calls_by_pointer(module))
        return "it calls a function by pointer";
    if (module->assemblies.count)
        return "it has inline assembly";
    const char *need = omp_find_need_of_host(module);
    if (need)
        return need;
    for_each_global (module, global) {
        const char *name = global->name->text;
        if (global->attributes & ATTR_THREAD_LOCAL)
            return "it uses a thread-local variable";
        bool is_declared_only = global->kind != GLOBAL_VARIABLE && !global->is_defined && !omp_operation_of(global);
        if (is_declared_only && !library_name(linker, global))
            return arena_printf(module->arena, "it uses '%s', which has no device code", name);
    }
    return NULL;
}

/* ---- What the process supplies ---- */

static const struct {
    const char *operation, *on_host;
} host_operations[] = {
    {"enter_critical", "enter_critical"},
    {"leave_critical", "leave_critical"},
    {"enter_atomic", "enter_atomic"},
    {"leave_atomic", "leave_atomic"},
    {"allocate_scratch", "allocate_scratch"},
    {"free_scratch", "free_scratch"},
    {"move_to_allocator", "move_to_allocator"},
    {"allocate", "allocate"},
    {"free", "free"},
    {"heap_free", "free"},
    {"error", "error"},
};

static void define_as_call(Module *module, const char *name, Global *callee)
{
    Global *global = module_declare_function(module, name, callee->signature);
    global->attributes |= ATTR_ALWAYS_INLINE;
    Function *fn = function_create(module, global);
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    Value result =
        build_call(&b, callee->signature, const_global(fn, callee, 0), (ValueList){fn->params.at, fn->params.count});
    build_return(&b, (ValueList){&result, callee->signature->result_count});
}

/* Before the GPU's library, which calls some of them. */
static void link_host_operations(const Linker *linker)
{
    Arena *arena = linker->module->arena;
    for (size_t i = 0; i < COUNT_OF(host_operations); i++) {
        const char *name = arena_printf(arena, HOST_LIBRARY_PREFIX "%s", host_operations[i].on_host);
        define_as_call(linker->module, arena_printf(arena, OMP_OPERATION_PREFIX "%s", host_operations[i].operation),
                       link_stored_global(linker->library, name, NULL));
    }
}

static void link_library(const Linker *linker)
{
    for_each_global (linker->module, global) {
        const char *name = global->kind == GLOBAL_VARIABLE ? NULL : library_name(linker, global);
        if (name && !stands_in_for_libc(name) && !omp_traits_of(global).reads_clock)
            link_stored_global(linker->library, name, global);
    }
}

/* Gives the name of a function that the process does not show, or null. */
static const char *bind_to_process(Function *fn, const TeamsSource *source)
{
    for (Value value = 1, end = fn->value_count; value < end; value++) {
        for (uint32_t i = 0; block_of(fn, value) && i < operand_count(fn, value); i++) {
            Value used = operand(fn, value, i);
            const Global *global = op_of(fn, used) == OP_GLOBAL ? global_of(fn, used) : NULL;
            if (!global || global->is_defined)
                continue;
            uintptr_t address = (uintptr_t)source->find_in_process(global->name->text);
            if (!address && global->linkage != LINKAGE_WEAK)
                return global->name->text;
            set_operand(fn, value, i, const_bits(fn, TYPE_PTR, address + immediate_of(fn, used)));
        }
    }
    return NULL;
}

/* ---- The pipeline ---- */

static bool is_never_supplied(void *context, const Global *global)
{
    (void)context, (void)global;
    return false;
}

static const char *build_image(const Linker *linker, const TeamsSource *source, CompiledTeams *result)
{
    Module *module = linker->module;
    CompiledRegion *region = &result->region;
    if (module_find_named(module, OMP_OPERATION_PREFIX "enter_critical") ||
        module_find_named(module, OMP_OPERATION_PREFIX "enter_atomic"))
        result->obstacle_to_fibers = "a fiber could hold a lock while another runs";
    region->bindings = omp_bind_symbols(module, is_never_supplied, NULL);
    result->fixed = omp_fix_sizes(linker->region->body, source->arguments, source->thread_limit);
    region->traits = omp_build_kernel(linker->region, HEDDLE_FIT_NONE);
    link_host_operations(linker);
    link_library(linker);
    omp_finish_kernel(module, region->bindings.count, &region->traits);
    if (omp_may_lend_locals(module))
        result->obstacle_to_fibers = "fibers cannot reach each other's locals";
    for_each_function (module, fn) {
        const char *missing = bind_to_process(fn, source);
        if (missing)
            return arena_printf(module->arena, "the program does not export '%s'", missing);
    }
    Buffer image = buffer_make(&module->context->arena);
    CompileOptions options = {.output = OUTPUT_LOADABLE, .opt_level = 2, .has_line_tables = true};
    if (!compile_module(module, &options, &image))
        return "it does what a kernel cannot";
    region->code = buffer_bytes(&image);
    return NULL;
}

void compile_teams(Context *context, const TeamsSource *source, CompiledTeams *result)
{
    Linker linker = link_region(context, &source->region);
    *result = (CompiledTeams){.is_like_blocks = omp_is_written_like_blocks(linker.module),
                              .region.has_foreign_code = linker.has_foreign_code};
    if (!result->is_like_blocks)
        return;
    result->obstacle = find_obstacle(&linker);
    if (!result->obstacle)
        result->obstacle = build_image(&linker, source, result);
}
