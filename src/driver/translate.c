/* From one source to a module, as a command asks. */
#include "driver/command.h"
#include "ir/analysis/loops.h"
#include "ir/text/text.h"

void configure_diagnostics(const Command *command, Diagnostics *diagnostics)
{
    diagnostics->error_limit = command->error_limit;
    /* A -Wno-NAME counts wherever it stands, so this goes first. */
    if (command->pedantry)
        diagnostics_apply_flag(diagnostics, command->pedantry);
    for (uint32_t i = 0; i < command->warning_flags.count; i++)
        diagnostics_apply_flag(diagnostics, command->warning_flags.at[i]);
}

COptions options_for_input(const Command *command, InputKind kind)
{
    COptions options = command->c;
    options.is_preprocessed = kind == INPUT_PREPROCESSED;
    options.is_assembly = kind == INPUT_ASSEMBLY_WITH_MACROS;
    return options;
}

Module *translate_source(const Command *command, Context *context, InputKind kind, CSource *source)
{
    if (kind == INPUT_LLVM) {
        Module *module =
            read_module_text(context, command->target, intern_string(&context->names, source->path), source->text);
        if (module) {
            module->is_pic = command->lower.is_pic;
            module->host = command->lower.host;
            hint_all_loops(module, command->lower.loop_hint);
        }
        return module;
    }
    COptions options = options_for_input(command, kind);
    Arena tree_arena = arena_make(&context->pool);
    const TranslationUnit *tree = c_parse(context, &tree_arena, &options, source);
    Module *module = tree ? lower_unit(context, tree, &command->lower) : NULL;
    arena_release(&tree_arena);
    return module;
}

OutputKind output_kind(const Command *command)
{
    if (command->emits_stored_ir)
        return OUTPUT_STORED_IR;
    if (command->step == STEP_ASSEMBLY)
        return command->emits_llvm ? OUTPUT_LLVM : OUTPUT_ASSEMBLY;
    return command->step == STEP_LINK && target_is_gpu(command->target) ? OUTPUT_LOADABLE : OUTPUT_OBJECT;
}
