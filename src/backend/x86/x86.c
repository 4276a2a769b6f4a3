/* A module to an object or to assembly, one function at a time. */
#include "backend/object/assembly.h"
#include "backend/object/debug_info.h"
#include "backend/object/globals.h"
#include "backend/object/unwind.h"
#include "backend/x86/function.h"
#include "ir/debug.h"
#include "ir/text/text.h"

#include <string.h>

static const ObjectFormat object_format = {.machine = EM_X86_64,
                                           .absolute_64 = R_X86_64_64,
                                           .absolute_32 = R_X86_64_32,
                                           .relative_32 = R_X86_64_PC32,
                                           .thread_offset_64 = R_X86_64_DTPOFF64};

static bool has_instructions(const Assembly *assembly)
{
    const char *text = assembly->text;
    while (*text == ' ' || *text == '\t' || *text == '\n')
        text++;
    return *text;
}

bool x86_needs_assembler(const Module *module)
{
    if (module->file_assembly.count || !module->assemblies.count)
        return module->file_assembly.count;
    for_each_function (module, fn) {
        for (Value value = 1; value < fn->value_count; value++) {
            if (op_of(fn, value) == OP_ASM && has_instructions(module->assemblies.at[inst_of(fn, value)->detail]))
                return true;
        }
    }
    return false;
}

static void locate_variables(const X86Function *function)
{
    for (uint32_t i = 0; i < function->described_slots.count; i++) {
        MachineOperand slot = slot_operand(function->described_slots.at[i].slot, 0);
        X86Address address = x86_frame_address(function, &slot);
        debug_locate(function->owner->module, function->described_slots.at[i].record, x86_dwarf_register(address.base),
                     address.displacement);
    }
}

typedef enum {
    LEGALIZE,
    SELECT,
    FRAMELESS,
    ALLOCATE,
    FRAME,
    SHRINK_WRAP,
    PEEPHOLE,
    PLACE,
    TAILS,
    EMIT,
    PASS_COUNT
} PassId;

const Pass x86_passes[PASS_COUNT + 1] = {
    [LEGALIZE] = {.name = "x86-legalize"},
    [SELECT] = {.name = "select"},
    [FRAMELESS] = {.name = "frameless-blocks"},
    [ALLOCATE] = {.name = "allocate-registers"},
    [FRAME] = {.name = "frame"},
    [SHRINK_WRAP] = {.name = "shrink-wrap"},
    [PEEPHOLE] = {.name = "peephole"},
    [PLACE] = {.name = "place-blocks"},
    [TAILS] = {.name = "duplicate-tails"},
    [EMIT] = {.name = "emit"},
};

static void print_opcode(const void *target, const MachineInstruction *instruction, Buffer *out)
{
    static const char *const pseudos[] = {
        [PSEUDO_CONSTANT - X86_ROW_COUNT] = "constant",
        [PSEUDO_ZEROS - X86_ROW_COUNT] = "zeros",
        [PSEUDO_ONES - X86_ROW_COUNT] = "ones",
        [PSEUDO_DIVIDE - X86_ROW_COUNT] = "divide",
        [PSEUDO_CHOOSE - X86_ROW_COUNT] = "choose",
        [PSEUDO_FMA - X86_ROW_COUNT] = "fma",
        [PSEUDO_GATHER - X86_ROW_COUNT] = "gather",
        [PSEUDO_SCATTER - X86_ROW_COUNT] = "scatter",
        [PSEUDO_TLS_ADDRESS - X86_ROW_COUNT] = "tls_address",
        [PSEUDO_ALLOCA_START - X86_ROW_COUNT] = "alloca_start",
        [PSEUDO_PROBE - X86_ROW_COUNT] = "probe",
        [PSEUDO_CLEANUP_BEGIN - X86_ROW_COUNT] = "cleanup_begin",
        [PSEUDO_CLEANUP_END - X86_ROW_COUNT] = "cleanup_end",
        [PSEUDO_CALL - X86_ROW_COUNT] = "call",
        [PSEUDO_ASM - X86_ROW_COUNT] = "asm",
        [PSEUDO_BRANCH - X86_ROW_COUNT] = "branch",
        [PSEUDO_TABLE_JUMP - X86_ROW_COUNT] = "table_jump",
        [PSEUDO_RETURN - X86_ROW_COUNT] = "return",
        [PSEUDO_TAIL_CALL - X86_ROW_COUNT] = "tail_call",
        [PSEUDO_UNREACHABLE - X86_ROW_COUNT] = "unreachable",
    };
    (void)target;
    uint32_t opcode = x86_opcode_of(instruction);
    buffer_puts(out, opcode < X86_ROW_COUNT ? x86_rows[opcode].mnemonic : pseudos[opcode - X86_ROW_COUNT]);
}

static void print_code(const void *code, Buffer *out)
{
    const X86Function *function = code;
    if (function->machine->blocks.count)
        print_machine_function(function->machine, print_opcode, NULL, out);
    else
        print_function(function->global->body, out);
}

static void report(const X86Function *function, PassId pass)
{
    report_pass(function->owner->options->observer, &x86_passes[pass],
                (PassResult){function->owner->module, function->global->body, print_code, function});
}

static void run(X86Function *function, PassId pass, void (*work)(X86Function *function))
{
    work(function);
    report(function, pass);
}

static void run_on_machine(X86Function *function, PassId pass, void (*work)(MachineFunction *machine))
{
    work(function->machine);
    report(function, pass);
}

static bool generate_code(X86Function *function, Function *fn)
{
    Diagnostics *diagnostics = &fn->module->context->diagnostics;
    const X86Options *options = function->owner->options;
    x86_legalize(function, fn);
    report(function, LEGALIZE);
    if (!x86_select(function, fn))
        return false;
    report(function, SELECT);
    x86_choose_registers(function);
    if (options->optimizes)
        run(function, FRAMELESS, x86_find_frameless_blocks);
    SourceLoc failure = 0;
    if (!(options->verifies ? allocate_registers_checked : allocate_registers)(function->machine, &failure)) {
        report_error(diagnostics, failure, "inline assembly requires more registers than available");
        return false;
    }
    report(function, ALLOCATE);
    if (!x86_lay_out_frame(function)) {
        report_error(diagnostics, fn->global->loc, "the stack frame of '%s' exceeds 2 GB", fn->global->name->text);
        return false;
    }
    report(function, FRAME);
    if (options->optimizes) {
        run(function, SHRINK_WRAP, x86_shrink_wrap);
        run_on_machine(function, PEEPHOLE, x86_drop_redundant_instructions);
    }
    run_on_machine(function, PLACE, place_blocks);
    if (options->optimizes)
        run_on_machine(function, TAILS, duplicate_tails);
    locate_variables(function);
    run(function, EMIT, x86_emit_function);
    return true;
}

static bool compile_function(X86Module *owner, Function *fn)
{
    Arena arena = scratch_arena(fn);
    FeatureSet features = cpu_of(fn->module, fn->global).assumed;
    X86Function function = {
        .owner = owner,
        .global = fn->global,
        .features = features,
        .level = cpu_level_of(features),
        .frame = {.has_frame_pointer = owner->options->keeps_frame_pointer},
    };
    function.machine = machine_function_create(&arena, &function.registers);
    bool succeeded = generate_code(&function, fn);
    arena_release(&arena);
    return succeeded;
}

static void finish_object(X86Module *owner, Buffer *out)
{
    Object *object = owner->object;
    emit_variables(object, owner->module, owner->options->has_data_sections);
    object_section(object, ".note.GNU-stack", SHT_PROGBITS, 0);
    if (owner->module->host.flow_protection)
        x86_note_flow_protection(object, owner->module->host.flow_protection);
    if (owner->options->has_line_tables)
        emit_debug_info(object, owner->module, owner->options->directory);
    if (owner->text) {
        print_line_files(object, &owner->printed_files, out);
        print_data(object, out);
    } else {
        emit_unwind_tables(object, x86_dwarf_register(RSP), x86_dwarf_register(RIP));
        write_elf_object(object, out);
    }
}

/* A vector that straddles two cache lines costs two accesses. Variables in a named section may form one table. */
static void align_large_variables(Module *module)
{
    enum { CACHE_LINE = 64, LARGE_VARIABLE = 1024 };
    for_each_global (module, global) {
        if (global->kind == GLOBAL_VARIABLE && global->is_defined && global->size >= LARGE_VARIABLE &&
            !global->section && global->linkage != LINKAGE_PRIVATE && !(global->attributes & ATTR_THREAD_LOCAL))
            global->align = max_u32(global->align, CACHE_LINE);
    }
}

bool x86_compile_module(Module *module, const X86Options *options, Buffer *out)
{
    Arena arena = arena_make(&module->context->pool);
    X86Module owner = {.module = module,
                       .options = options,
                       .object = object_create(module->context, &arena, object_format),
                       .text = options->writes_assembly ? out : NULL};
    /* Loaders that copy the sections in order and jump to the start need the code first. */
    object_text_section(owner.object);
    const char *slash = strrchr(module->source_name->text, '/');
    owner.object->file_name = slash ? slash + 1 : module->source_name->text;
    owner.object->prefix_maps = options->prefix_maps;
    owner.object->is_text = options->writes_assembly;
    for (uint32_t i = 0; i < module->file_assembly.count; i++)
        buffer_printf(out, "\t.text\n%s\n", module->file_assembly.at[i]);

    if (options->optimizes)
        align_large_variables(module);
    bool succeeded = true;
    for_each_global (module, global) {
        if (!global->body)
            continue;
        if (global->linkage != LINKAGE_INLINE_ONLY)
            succeeded &= compile_function(&owner, global->body);
        function_release(global->body);
    }
    if (succeeded)
        finish_object(&owner, out);
    arena_release(&arena);
    return succeeded;
}
