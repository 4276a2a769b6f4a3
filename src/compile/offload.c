#include "compile/offload.h"

#include "abi/omp.h"
#include "base/text.h"
#include "compile/compile.h"
#include "compile/embedded.h"
#include "compile/gpu_check.h"
#include "compile/gpu_library.h"
#include "compile/region_linker.h"
#include "ir/link.h"

static bool is_undefined(const Global *global)
{
    return !global->is_defined && !starts_with(global->name->text, OMP_OPERATION_PREFIX);
}

static Global *link_from_pieces(Linker *linker, const char *name, Global *declaration)
{
    for (uint32_t i = 0; i < linker->source->images.count; i++) {
        if (!linker->images[i])
            linker->images[i] = open_stored_image(linker->module, linker->source->images.at[i], true);
        Global *global = link_stored_global(linker->images[i], name, declaration);
        linker->has_foreign_code |= global && i > 0;
        if (global)
            return global;
    }
    return NULL;
}

static void link_pieces(Linker *linker)
{
    bool is_for_card = linker->module->target.arch != ARCH_BLOCKS;
    for_each_global (linker->module, global) {
        if (is_undefined(global) && !link_from_pieces(linker, global->name->text, global) && is_for_card)
            link_if_calling_back(linker->library, linker->module->arena, global);
    }
    if (is_for_card) {
        leave_formatting_to_host(linker->module);
        choose_gpu_math(linker->module);
    }
    omp_specialize(linker->module);
}

static const char *library_name(const Linker *linker, const Global *global)
{
    return library_name_in_region(linker->library, linker->module->arena, global);
}

static bool is_supplied(void *context, const Global *global)
{
    return library_name(context, global) != NULL;
}

static void link_pointed_functions(Linker *linker)
{
    Module *module = linker->module;
    Array(Global *) candidates = {0};
    for (uint32_t i = 0; i < linker->source->pointed_functions.count; i++) {
        const char *name = linker->source->pointed_functions.at[i];
        Global *function = module_find_named(module, name);
        if (!function || !function->is_defined)
            function = link_from_pieces(linker, name, function);
        if (!function)
            function = module_find_named(module, name);
        /* A library function that only an initializer names. */
        for (uint32_t k = 0; !function && k < linker->source->images.count; k++)
            function = declare_stored_global(linker->images[k], name);
        if (function && !(function->attributes & ATTR_USED) &&
            (function->is_defined || is_supplied(linker, function))) {
            function->attributes |= ATTR_USED;
            array_push(module->arena, &candidates, function);
        }
    }
    link_pieces(linker);
    omp_resolve_pointer_calls(module, candidates.at, candidates.count);
    for (uint32_t i = 0; i < candidates.count; i++)
        candidates.at[i]->attributes &= ~(uint32_t)ATTR_USED;
    remove_unused_globals(module);
}

Linker link_region(Context *context, const RegionSource *source)
{
    Linker linker = {.source = source,
                     .module = module_create(context, source->target, intern_string(&context->names, source->name))};
    linker.images = arena_zeroed(linker.module->arena, StoredImage *, source->images.count);
    linker.library = open_stored_image(linker.module, bundled_library(), false);

    linker.region = link_from_pieces(&linker, source->name, NULL);
    if (!linker.region)
        report_fatal(&context->diagnostics, 0, "the device code has no region '%s'", source->name);
    linker.region->attributes |= ATTR_USED;
    link_pieces(&linker);
    return linker;
}

static void link_library(Linker *linker)
{
    for_each_global (linker->module, global) {
        const char *name = library_name(linker, global);
        if (name)
            link_stored_global(linker->library, name, global);
    }
}

static bool finish_region(Linker *linker, CompiledRegion *result)
{
    Module *module = linker->module;
    result->bindings = omp_bind_symbols(module, is_supplied, linker);
    bool calls_by_pointer = result->traits.calls_by_pointer;
    result->traits = omp_build_kernel(linker->region, linker->source->fit);
    result->traits.calls_by_pointer = calls_by_pointer;
    omp_check_stack(module);
    link_library(linker);
    omp_finish_kernel(module, result->bindings.count, &result->traits);
    result->has_foreign_code = linker->has_foreign_code;

    Buffer code = buffer_make(&module->context->arena);
    CompileOptions options = {.output = OUTPUT_LOADABLE, .opt_level = 2, .has_line_tables = true};
    if (linker->source->wants_assembly)
        options = (CompileOptions){.output = OUTPUT_ASSEMBLY, .opt_level = 2};
    options.stack_use = &result->stack_use;
    bool is_compiled = compile_module(module, &options, &code);
    result->code = buffer_bytes(&code);
    return is_compiled;
}

bool compile_region(Context *context, const RegionSource *source, CompiledRegion *result)
{
    Linker linker = link_region(context, source);
    *result = (CompiledRegion){.traits.calls_by_pointer = omp_calls_by_pointer(linker.module)};
    if (result->traits.calls_by_pointer)
        link_pointed_functions(&linker);
    check_target_region(linker.region,
                        &(RegionCheck){.is_supplied = is_supplied, .context = &linker, .reported = &(Map){0}});
    return !context->diagnostics.error_count && finish_region(&linker, result);
}

/* ---- Checks ahead of time ---- */

static bool is_complete(Linker *linker)
{
    for_each_global (linker->module, global) {
        if (global->kind == GLOBAL_FUNCTION && is_undefined(global) && !is_supplied(linker, global))
            return false;
    }
    return !omp_calls_by_pointer(linker->module);
}

/* A function that no system header declares may have its device code in another file. */
static bool may_be_supplied(void *context, const Global *global)
{
    const Module *host = ((const Linker *)context)->host;
    const Global *declaration = host && !global->is_defined ? module_find(host, global->name) : NULL;
    return is_supplied(context, global) || (declaration && !declaration->is_defined && declaration->loc &&
                                            !source_is_system(host->context->sources, declaration->loc));
}

static void check_regions(Context *context, RegionArray regions, Target target, const Module *host, bool is_warning)
{
    RegionCheck check = {
        .is_supplied = may_be_supplied, .is_partial = true, .is_warning = is_warning, .reported = &(Map){0}};
    for (uint32_t i = 0; i < regions.count; i++) {
        RegionSource source = regions.at[i].source;
        source.target = target;
        source.fit = HEDDLE_FIT_COVERED;
        Linker linker = link_region(context, &source);
        linker.host = host;
        check.context = &linker;
        check_target_region(linker.region, &check);
        if (!is_warning && !context->diagnostics.error_count && is_complete(&linker))
            finish_region(&linker, &(CompiledRegion){0});
        for_each_function (linker.module, fn)
            function_release(fn);
    }
}

void check_device_code(const Module *host, Bytes image, Target target)
{
    Context *context = host->context;
    if (!context->diagnostics.error_count)
        check_regions(context, list_regions(context, (ImageArray){&image, 1, 1}), target, host, false);
}

void check_linked_device_code(Context *context, Bytes file, const Target *targets, uint32_t target_count)
{
    RegionArray regions = list_regions(context, find_embedded_images(context, file, OFFLOAD_SECTION));
    for (uint32_t i = 0; i < target_count && !context->diagnostics.error_count; i++)
        check_regions(context, regions, targets[i], NULL, false);
    Target any_gpu;
    if (!target_count && target_from_gpu_name("sm_90", &any_gpu))
        check_regions(context, regions, any_gpu, NULL, true);
}
