#include "compile/cuda.h"

#include "base/bits.h"
#include "compile/compile.h"
#include "ir/link.h"
#include "ir/stored/stored.h"

#include <string.h>

static Module *read_image(Context *context, Target target, Bytes image)
{
    Module *module = read_stored_module(context, target, image);
    if (!module)
        pool_escape(&context->pool, ESCAPE_FATAL_ERROR);
    return module;
}

/* ---- Which images go together ---- */

static bool is_linked_to(const Module *module, Bytes bytes)
{
    StoredImage *image = open_stored_image(module_create(module->context, module->target, NULL), bytes, false);
    for_each_global (module, global) {
        const char *name = global->name->text;
        if (global_is_local(global))
            continue;
        bool may_be_elsewhere =
            !global->is_defined || (global->kind == GLOBAL_VARIABLE && global->linkage == LINKAGE_WEAK);
        if ((may_be_elsewhere && stored_image_defines(image, name)) ||
            (global->is_defined && declare_stored_global(image, name)))
            return true;
    }
    return false;
}

void mark_linked_images(Context *context, Target target, ImageArray images, bool *is_marked)
{
    IndexArray marked = {0};
    for (uint32_t i = 0; i < images.count; i++) {
        if (is_marked[i])
            array_push(&context->arena, &marked, i);
    }
    for (uint32_t next = 0; next < marked.count && marked.count < images.count; next++) {
        const Module *module = read_image(context, target, images.at[marked.at[next]]);
        for (uint32_t i = 0; i < images.count; i++) {
            if (!is_marked[i] && is_linked_to(module, images.at[i])) {
                is_marked[i] = true;
                array_push(&context->arena, &marked, i);
            }
        }
    }
}

/* ---- Compiling ---- */

bool may_be_named(const Global *global)
{
    if (!global->is_defined)
        return false;
    if (global->kind == GLOBAL_FUNCTION)
        return global->attributes & ATTR_KERNEL;
    return global->space != SPACE_SHARED && (!global_is_local(global) || global->attributes & ATTR_USED);
}

static void list_symbols(const Module *module, CudaSource *source)
{
    for_each_global (module, global) {
        if (!may_be_named(global))
            continue;
        const char *name = arena_copy(source->listing, global->name->text, global->name->length + 1);
        array_push(source->listing, &source->symbols,
                   (CudaSymbol){.name = name, .is_kernel = global->kind == GLOBAL_FUNCTION});
    }
}

/* The other images join the first, which is the module. Fills `globals`, by symbol. */
static void link_images(Module *module, const CudaSource *source, Global **globals)
{
    Context *context = module->context;
    for (uint32_t image = 0; image < source->images.count; image++) {
        Module *from = image ? read_image(context, source->target, source->images.at[image]) : module;
        Importer importer = {.into = module, .from = from};
        for (uint32_t i = 0; i < source->symbols.count; i++) {
            const CudaSymbol *symbol = &source->symbols.at[i];
            Global *global = symbol->image == image ? module_find_named(from, symbol->name) : NULL;
            if (global && global->is_defined)
                globals[i] = image ? import_global(&importer, global) : global;
        }
        for (Global *global = next_global(from, 0); image && global; global = next_global(from, global->id + 1)) {
            if (global->is_defined && !global_is_local(global))
                import_global(&importer, global);
        }
    }
}

/* An initial value that points to the variable is left to fail, as naming one that is not defined. */
static void move_variable(Module *module, Global *variable, uint64_t address)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                    Value used = operand(fn, value, i);
                    if (op_of(fn, used) == OP_GLOBAL && global_of(fn, used) == variable)
                        set_operand(fn, value, i, const_bits(fn, type_of(fn, used), address + immediate_of(fn, used)));
                }
            }
        }
    }
    variable->is_defined = false;
    variable->linkage = LINKAGE_EXTERNAL;
}

static void lay_out_parameters(Arena *arena, const Signature *signature, CudaSymbol *symbol)
{
    symbol->parameter_count = signature->param_count;
    symbol->parameters = arena_zeroed(arena, KernelParameter, signature->param_count);
    uint32_t end = 0;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        symbol->parameters[i] = (KernelParameter){place_kernel_argument(param, &end), kernel_argument_size(param)};
    }
}

/* A name that was made unique has a dot, which PTX cannot spell. */
static void export_global(Module *module, Global *global)
{
    expose_global(global);
    const char *name = global->name->text;
    int length = (int)strcspn(name, ".");
    if (name[length])
        module_rename(module, global,
                      module_unused_name(module, arena_printf(module->arena, "%.*s__%u", length, name, global->id)));
}

/* False after an error. */
static bool compile_cuda(Context *context, CudaSource *source, Bytes *code)
{
    Module *module = read_image(context, source->target, source->images.at[0]);
    if (source->listing && !source->symbols.count)
        list_symbols(module, source);
    Global **globals = arena_zeroed(&context->arena, Global *, source->symbols.count);
    link_images(module, source, globals);
    if (context->diagnostics.error_count)
        return false;
    for_each_global (module, global)
        hide_global(global);
    for (uint32_t i = 0; i < source->symbols.count; i++) {
        CudaSymbol *symbol = &source->symbols.at[i];
        Global *global = globals[i];
        symbol->loaded_name = NULL;
        if (!global || symbol->is_left_out)
            continue;
        if (symbol->address) {
            move_variable(module, global, symbol->address);
            continue;
        }
        export_global(module, global);
        symbol->loaded_name = global->name->text;
        if (global->kind == GLOBAL_FUNCTION)
            lay_out_parameters(&context->arena, global->signature, symbol);
    }
    remove_unused_globals(module);

    Buffer out = buffer_make(&context->arena);
    CompileOptions options = {.output = OUTPUT_LOADABLE, .opt_level = 2, .has_line_tables = true};
    bool is_compiled = compile_module(module, &options, &out);
    *code = buffer_bytes(&out);
    return is_compiled;
}

/* ---- Leaving out what the target cannot run ---- */

static void compile_build(void *argument)
{
    CudaBuild *build = argument;
    if (!compile_cuda(build->context, &build->source, &build->code))
        pool_escape(&build->context->pool, ESCAPE_FATAL_ERROR);
}

static bool try_to_compile(CudaBuild *build)
{
    context_destroy(build->context);
    build->context = context_create();
    Escape escape = build->context ? context_guard(build->context, compile_build, build) : ESCAPE_OUT_OF_MEMORY;
    if (escape == ESCAPE_OUT_OF_MEMORY) {
        context_destroy(build->context);
        build->context = NULL;
    }
    return escape == ESCAPE_NONE;
}

bool build_cuda(CudaBuild *build)
{
    if (try_to_compile(build))
        return true;
    CudaSymbol *symbols = build->source.symbols.at;
    uint32_t count = build->source.symbols.count;
    for (uint32_t i = 0; i < count; i++)
        symbols[i].is_left_out = symbols[i].is_kernel;
    for (uint32_t i = 0; i < count && build->context; i++) {
        if (!symbols[i].is_kernel)
            continue;
        symbols[i].is_left_out = false;
        if (!try_to_compile(build) && build->context)
            symbols[i].refusal = copy_diagnostics(build->context);
        symbols[i].is_left_out = true;
    }
    for (uint32_t i = 0; i < count; i++)
        symbols[i].is_left_out = symbols[i].refusal;
    return build->context && try_to_compile(build);
}
