/* From the device's side of a CUDA or HIP source to a module. */
#include "driver/cuda_unit.h"
#include "front/cuda/cuda.h"
#include "front/cxx/packed.h"

#include <assert.h>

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

COptions device_cxx_options(const Command *command, bool is_hip)
{
    COptions options = preprocessed_cxx_options(command);
    assert(bundled_cuda_headers().size);
    options.packed = (const PackedHeaders *)bundled_cuda_headers().at;
    options.has_char8 = strcmp(standard_date(command), "202002L") >= 0;
    options.is_relocatable = command->cuda.is_relocatable;
    options.packed_variant = is_hip ? VARIANT_HIP : 0;
    return options;
}

/* Device code is optimized when it is loaded, whatever the level of the host's. */
static LowerOptions device_lowering(const Command *command, bool is_hip)
{
    LowerOptions options = command->lower;
    options.target = reading_target;
    options.optimize = options.no_math_errno = true;
    options.debug_info = options.is_pic = options.common = false;
    options.uses_reciprocals |= command->cuda.uses_fast_math;
    options.no_contraction |= command->cuda.never_fuses;
    options.clamps_shifts = !is_hip;
    options.visibility = VISIBILITY_DEFAULT;
    options.stack_protection = PROTECT_NONE;
    options.host = (HostRules){.local_filling = options.host.local_filling};
    return options;
}

Module *translate_cxx(const Command *command, Context *context, const COptions *options, CSource *source)
{
    LowerOptions lowering = device_lowering(command, options->packed_variant & VARIANT_HIP);
    Arena tree_arena = arena_make(&context->pool);
    const TranslationUnit *tree = c_parse(context, &tree_arena, options, source);
    Module *module = tree ? lower_unit(context, tree, &lowering) : NULL;
    arena_release(&tree_arena);
    return module;
}

static void make_variables_static(Module *module)
{
    for_each_global (module, global) {
        if (global->kind == GLOBAL_VARIABLE && global->is_defined && global->linkage == LINKAGE_EXTERNAL)
            global->linkage = LINKAGE_INTERNAL;
    }
}

Module *translate_device_side(const Command *command, Context *context, const DeviceSide *side)
{
    Buffer text = buffer_make(&context->arena);
    write_device_side(context, side->text, &text);
    buffer_puts(&text, "# 1 \"<kernels>\"\n;\n");
    for (uint32_t i = 0; i < side->kernels->count; i++)
        buffer_printf(&text, "%s;\n", side->kernels->at[i].text);

    COptions options = device_cxx_options(command, side->is_hip);
    CSource source = {.path = side->path, .text = buffer_bytes(&text), .kernels = side->kernels};
    Module *module = translate_cxx(command, context, &options, &source);
    /* Device code that is written alone is a module of its own anyway, whose variables are found by name. */
    bool is_alone = command->cuda.portable_suffix || command->cuda.is_device_only;
    bool shares_variables = command->cuda.is_relocatable || command->cuda.dialect == DIALECT_HEDDLE;
    if (module && !shares_variables && !is_alone)
        make_variables_static(module);
    return module;
}
