/* From the device's side of a CUDA or HIP source to a module. */
#include "driver/cuda_unit.h"
#include "front/cuda/cuda.h"

/* Device code is read as for this processor. Stored IR keeps nothing of it. */
static const Target reading_target = {.arch = ARCH_NVPTX, .sm = 90};

COptions preprocessed_cxx_options(const Command *command)
{
    return (COptions){.target = &reading_target,
                      .standard = STANDARD_C23,
                      .is_cxx = true,
                      .is_preprocessed = true,
                      .char_is_unsigned = command->c.char_is_unsigned,
                      .short_enums = command->c.short_enums,
                      .no_math_errno = true,
                      .optimize = true};
}

static void define(Arena *arena, COptions *options, const char *macro)
{
    array_push(arena, &options->macros, (MacroOption){.text = macro});
}

static bool write_prelude(const Command *command, Context *context, const DeviceSide *side, Buffer *out)
{
    Arena *arena = &context->arena;
    COptions options = preprocessed_cxx_options(command);
    options.is_preprocessed = false;
    options.own_headers = bundled_headers_for(arena, reading_target);
    array_push(arena, &options.system_folders, arena_printf(arena, "%s/toolkit/include", side->own_folder));
    define(arena, &options, "__HEDDLE_CUDA__");
    define(arena, &options, "__HEDDLE_PRELUDE__");
    define(arena, &options, side->is_hip ? "__HIPCC__" : "__CUDACC__");
    if (command->cuda.uses_fast_math)
        define(arena, &options, "__HEDDLE_FAST_MATH__");
    CSource source = {.path = arena_printf(arena, "%s/cuda/prelude.h", side->own_folder)};
    return c_preprocess(context, &options, &source, out);
}

/* Device code is optimized when it is loaded, whatever the level of the host's. */
static LowerOptions device_lowering(const Command *command, const DeviceSide *side)
{
    LowerOptions options = command->lower;
    options.target = reading_target;
    options.optimize = options.no_math_errno = true;
    options.debug_info = options.is_pic = options.common = false;
    options.uses_reciprocals |= command->cuda.uses_fast_math;
    options.no_contraction |= command->cuda.never_fuses;
    options.clamps_shifts = !side->is_hip;
    options.visibility = VISIBILITY_DEFAULT;
    options.stack_protection = PROTECT_NONE;
    options.host = (HostRules){.local_filling = options.host.local_filling};
    return options;
}

Module *translate_device_side(const Command *command, Context *context, const DeviceSide *side)
{
    Buffer text = buffer_make(&context->arena);
    if (!write_prelude(command, context, side, &text))
        return NULL;
    write_device_side(context, side->text, &text);
    buffer_puts(&text, "# 1 \"<kernels>\"\n;\n");
    for (uint32_t i = 0; i < side->kernels->count; i++)
        buffer_printf(&text, "%s;\n", side->kernels->at[i].text);

    COptions options = preprocessed_cxx_options(command);
    LowerOptions lowering = device_lowering(command, side);
    CSource source = {.path = side->path, .text = buffer_bytes(&text), .kernels = side->kernels};
    Arena tree_arena = arena_make(&context->pool);
    const TranslationUnit *tree = c_parse(context, &tree_arena, &options, &source);
    Module *module = tree ? lower_unit(context, tree, &lowering) : NULL;
    arena_release(&tree_arena);
    return module;
}
