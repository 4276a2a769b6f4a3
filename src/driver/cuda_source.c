/* A CUDA or HIP source of which only the device code is wanted, as by NVRTC. No other compiler reads it. */
#include "abi/cuda.h"
#include "compile/portable.h"
#include "driver/cuda_unit.h"
#include "front/cxx/packed.h"

/* One that a source may not include has no name. */
static MemoryHeaders packed_header_files(Arena *arena, const PackedHeaders *packed, uint32_t variant)
{
    MemoryHeader *headers = arena_uninitialized(arena, MemoryHeader, packed->file_count);
    for (uint32_t i = 0; i < packed->file_count; i++) {
        const PackedFile *file = &packed_files(packed)[i];
        const char *name = packed_string(packed, file->name);
        headers[i] = (MemoryHeader){variant_has_header(variant, name) && !file->is_in_prelude ? name : "",
                                    {(const uint8_t *)packed_string(packed, file->directives), file->size}};
    }
    return (MemoryHeaders){headers, packed->file_count};
}

const char *standard_date(const Command *command)
{
    static const char *const dates[][2] = {{"98", "199711L"}, {"03", "199711L"}, {"11", "201103L"}, {"0x", "201103L"},
                                           {"14", "201402L"}, {"1y", "201402L"}, {"20", "202002L"}, {"2a", "202002L"},
                                           {"23", "202302L"}, {"2b", "202302L"}};
    for (size_t i = 0; command->cuda.standard && i < COUNT_OF(dates); i++) {
        if (strstr(command->cuda.standard, dates[i][0]))
            return dates[i][1];
    }
    return "201703L";
}

static void define_macros(const Command *command, bool is_hip, COptions *options)
{
    static const char *const for_cuda[] = {"__CUDACC__", "__CUDACC_VER_MAJOR__=" CUDA_MAJOR,
                                           "__CUDACC_VER_MINOR__=" CUDA_MINOR, "__CUDACC_VER_BUILD__=0", NULL};
    static const char *const for_hip[] = {"__HIPCC__", "__HIP__", "__HIP_PLATFORM_AMD__", "__HIP_DEVICE_COMPILE__",
                                          NULL};
    Arena *arena = command_arena(command);
    StringArray macros = {0};
    array_push(arena, &macros, "__HEDDLE_CUDA__");
    array_push(arena, &macros, arena_printf(arena, "__cplusplus=%s", standard_date(command)));
    for (const char *const *macro = is_hip ? for_hip : for_cuda; *macro; macro++)
        array_push(arena, &macros, *macro);
    if (!is_hip)
        array_push(arena, &macros, arena_printf(arena, "__CUDA_ARCH__=%u0", cuda_capability(command)));
    if (!is_hip && command->cuda.is_relocatable)
        array_push(arena, &macros, "__CUDACC_RDC__");
    for (uint32_t i = 0; i < macros.count; i++)
        array_push(arena, &options->macros, (MacroOption){.text = macros.at[i]});
    for (uint32_t i = 0; i < command->c.macros.count; i++)
        array_push(arena, &options->macros, command->c.macros.at[i]);
}

static COptions source_options(const Command *command, bool is_hip)
{
    Arena *arena = command_arena(command);
    const COptions *given = &command->c;
    COptions options = device_cxx_options(command, is_hip);
    options.is_preprocessed = false;
    options.has_no_host = true;
    options.omits_type_facts = !is_hip;
    options.defaults_to_device = given->defaults_to_device;
    options.no_line_markers = given->no_line_markers;
    options.list_macros_only = given->list_macros_only;
    options.prefix_maps = given->prefix_maps;
    options.quote_folders = given->quote_folders;
    options.user_headers = given->user_headers;
    options.folders = given->folders;
    options.system_folders = given->system_folders;
    options.own_headers = packed_header_files(arena, options.packed, options.packed_variant);
    options.first_include = is_hip ? "hip/hip_runtime.h" : "cuda_runtime.h";
    options.forced_includes = given->forced_includes;
    define_macros(command, is_hip, &options);
    return options;
}

static Bytes with_name_expressions(Arena *arena, Bytes text, StringArray expressions)
{
    if (!expressions.count)
        return text;
    Buffer whole = buffer_make(arena);
    buffer_append(&whole, text.at, text.size);
    buffer_puts(&whole, "\n\n#line 1 \"<name expressions>\"\n");
    for (uint32_t i = 0; i < expressions.count; i++)
        buffer_printf(&whole, NAME_EXPRESSION_MARKER " %s;\n", expressions.at[i]);
    return buffer_bytes(&whole);
}

/* Whether the preprocessor has read this word. */
static bool was_mentioned(Context *context, const char *word)
{
    uint32_t count = context->names.count;
    return intern_string(&context->names, word)->id <= count;
}

/* The host stands for none. HIP may use what only AMD has, so it is compiled now only for a processor that is named. */
static Target target_for(const Command *command, const DeviceSource *source)
{
    if (target_is_gpu(command->target))
        return command->target;
    bool has_none = source->is_compiled_later || (source->is_hip && !command->offload_targets.count);
    return has_none ? command->target : device_code_target(command);
}

bool compile_device_source(const Command *command, DeviceSource *source, Buffer *out)
{
    Context *context = command->context;
    COptions options = source_options(command, source->is_hip);
    CSource text = {.path = source->path, .text = source->text};
    if (command->step == STEP_PREPROCESS)
        return c_preprocess(context, &options, &text, out);
    text.text = with_name_expressions(&context->arena, source->text, source->expressions);
    Module *module = translate_cxx(command, context, &options, &text);
    source->symbols = text.named_symbols;
    if (module && source->symbols.count != source->expressions.count)
        report_error(&context->diagnostics, 0, "the name expressions cannot be told from the source");
    if (!module || context->diagnostics.error_count)
        return false;
    PortableOptions portable = {target_for(command, source), source->is_hip ? CUDA_UNIT_HIP : 0,
                                command->compile.has_line_tables, command->cuda.is_relocatable};
    if (source->is_hip && was_mentioned(context, "__GFX9__"))
        portable.flags |= CUDA_UNIT_ASSUMES_WAVES_OF_32;
    return command->step == STEP_CHECK || write_portable_ptx(module, portable, out);
}
