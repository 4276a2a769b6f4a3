/* The back end's pipeline. See backend.h. */
#include "backend/amdgpu/backend.h"
#include "backend/amdgpu/listing.h"
#include "backend/gpu/accesses.h"
#include "backend/gpu/gpu.h"
#include "backend/object/assembly.h"
#include "backend/object/debug_info.h"
#include "backend/object/globals.h"

enum {
    OS_ABI_HSA = 64,
    ABI_VERSION_5 = 3,
    ALLOCATED_SGPRS = 96,
    WIDE_ACCESS_ALIGNMENT = 16,
    LARGEST_STACK = (1 << 17) - 16, /* for one lane: what gfx90a can give each wave */
};

const Pass amdgpu_passes[AMDGPU_PASS_COUNT + 1] = {
    [AMDGPU_BUILTINS] = {"amdgpu-builtins", .rewrite = amdgpu_translate_builtins},
    [AMDGPU_EXPAND] = {"amdgpu-expand", .try_rewrite = expand_for_speed},
    [AMDGPU_OFFSETS] = {"split-offsets", .try_rewrite = split_address_offsets},
    [AMDGPU_MERGE] = {"merge-accesses", .try_rewrite = merge_accesses},
    [AMDGPU_REPEAT_OFFSETS] = {"repeat-offsets", .try_rewrite = repeat_address_offsets},
    [AMDGPU_LEGALIZE] = {"amdgpu-legalize", .rewrite = expand_for_selection},
    [AMDGPU_SELECT] = {.name = "select"},
    [AMDGPU_DEAD_CODE] = {.name = "dead-instructions"},
    [AMDGPU_SCHEDULE] = {.name = "schedule-loads"},
    [AMDGPU_TUPLES] = {.name = "shorten-tuples"},
    [AMDGPU_VCC] = {.name = "reserve-vcc"},
    [AMDGPU_ALLOCATE] = {.name = "allocate-registers"},
    [AMDGPU_FINISH] = {.name = "finish-code"},
    [AMDGPU_TIDY] = {.name = "tidy"},
    [AMDGPU_WAITS] = {.name = "waits"},
    [AMDGPU_HAZARDS] = {.name = "hazards"},
    [AMDGPU_ASSEMBLE] = {.name = "amdgpu-code"},
    [AMDGPU_OUTPUT] = {.name = "amdgpu-output"},
};

static bool run_on_ir(const Program *program, AmdgpuPass pass, Function *fn)
{
    return run_function_pass(program->options->opt.observer, &amdgpu_passes[pass], fn);
}

static void report(const Unit *unit, AmdgpuPass pass)
{
    report_pass(unit->program->options->opt.observer, &amdgpu_passes[pass],
                (PassResult){unit->program->module, unit->fn, print_unit, unit});
}

static void run(Unit *unit, AmdgpuPass pass, void (*work)(Unit *unit))
{
    work(unit);
    report(unit, pass);
}

static void prepare_function(Program *program, Function *fn)
{
    const OptOptions *options = &program->options->opt;
    bool has_changed = run_on_ir(program, AMDGPU_EXPAND, fn);

    has_changed |= options->level && run_on_ir(program, AMDGPU_OFFSETS, fn);
    if (has_changed && options->level) {
        clean_up_function(fn, options);
        infer_address_spaces(fn);
        split_wide_values(fn);
    }
    if (options->level) {
        run_on_ir(program, AMDGPU_MERGE, fn);
        run_on_ir(program, AMDGPU_REPEAT_OFFSETS, fn);
    }
    run_on_ir(program, AMDGPU_LEGALIZE, fn);
}

/* Registers are handed out from the lowest, so that a kernel asks for few and many waves fit at once. */
static void describe_registers(Unit *unit, uint32_t vgpr_count)
{
    uint16_t sgpr_count = 0;
    /* A kernel's inputs come last, so that they can stay where they arrive. */
    uint32_t input_count = unit->is_kernel ? kernel_registers(unit->program, unit->routine).total_count : 0;
    for (uint32_t i = 0; i < ALLOCATED_SGPRS; i++) {
        Register reg = (Register)((i + input_count) % ALLOCATED_SGPRS);
        if (reg < STACK_POINTER || reg >= FIRST_UNRESERVED_SGPR)
            unit->scalar_order[sgpr_count++] = reg;
    }
    for (Register i = 0; i < unit->program->mask_width; i++)
        unit->scalar_order[sgpr_count++] = AMD_VCC + i;
    for (Register i = 0; i < vgpr_count; i++)
        unit->vector_order[i] = AMD_VGPR0 + i;

    uint8_t vector_alignment = amd_supports(unit->processor, AMD_FEATURE_UNIFIED_REGISTERS) ? 2 : 1;
    unit->registers = (RegisterInfo){
        .files = {[SCALAR_FILE] = {unit->scalar_order, sgpr_count, .pair_alignment = 2, .tuple_alignment = 4,
                                   .edges = EDGES_LINEAR},
                  [VECTOR_FILE] = {unit->vector_order, (uint16_t)vgpr_count, .pair_alignment = vector_alignment,
                                   .tuple_alignment = vector_alignment, .edges = EDGES_LOGICAL}},
        .file_count = 2,
        .register_count = AMD_VGPR0 + vgpr_count,
    };
}

static void select_and_allocate(Unit *unit, const Flow *flow, uint32_t vgpr_count)
{
    const AmdgpuOptions *options = unit->program->options;
    SourceLoc failure = 0;

    describe_registers(unit, vgpr_count);
    unit->machine = machine_function_create(unit->arena, &unit->registers);
    unit->templates.count = 0;
    select_instructions(unit, flow);
    report(unit, AMDGPU_SELECT);
    remove_dead_instructions(unit->machine);
    report(unit, AMDGPU_DEAD_CODE);
    if (options->opt.level)
        run(unit, AMDGPU_SCHEDULE, schedule_loads);
    run(unit, AMDGPU_TUPLES, shorten_tuples);
    run(unit, AMDGPU_VCC, reserve_vcc);
    if (!(options->checks_allocation ? allocate_registers_checked : allocate_registers)(unit->machine, &failure))
        report_fatal(program_diagnostics(unit->program), failure,
                     "this operation needs more registers than '%s' may use", unit->fn->global->name->text);
    report(unit, AMDGPU_ALLOCATE);
}

static bool needs_scratch(const Unit *unit)
{
    const Routine *routine = unit->routine;
    bool calls = routine->callees.count || routine->calls_indirectly;
    bool is_needed = unit->frame_size || routine->allocates || routine->calls_indirectly;

    for (uint32_t i = 0; i < routine->callees.count; i++)
        is_needed |= routine->callees.at[i]->stack_size || routine->callees.at[i]->has_dynamic_stack;
    for (uint32_t i = 0; unit->machine && i < unit->machine->slots.count; i++)
        is_needed |= calls || unit->machine->slots.at[i].file == VECTOR_FILE;
    return is_needed;
}

static bool has_room_for_spares(const Unit *unit, uint32_t limit)
{
    uint32_t spares = vgprs_for_scalar_spills(unit);
    if (spares > limit / 2)
        report_fatal(program_diagnostics(unit->program), unit->fn->global->loc,
                     "'%s' has too many uniform values live at once", unit->fn->global->name->text);
    for (uint32_t i = limit - spares; i < limit; i++) {
        if (register_set_has(&unit->machine->used_registers, AMD_VGPR0 + i))
            return false;
    }
    return true;
}

/* Spills can call for scratch memory, or for VGPRs to be kept back, and either changes what came before. */
static void allocate_until_settled(Unit *unit)
{
    const Flow *flow = plan_flow(unit->fn, unit->arena);
    uint32_t limit = vgpr_limit(unit->program, unit->routine), kept_back = 0;
    bool may_set_up = unit->is_kernel && !amd_supports(unit->processor, AMD_FEATURE_READY_SCRATCH);

    for (;;) {
        unit->routine->sets_up_scratch |= may_set_up && needs_scratch(unit);
        select_and_allocate(unit, flow, limit - kept_back);
        if (!has_room_for_spares(unit, limit))
            kept_back = max_u32(kept_back + 1, vgprs_for_scalar_spills(unit));
        else if (!may_set_up || unit->routine->sets_up_scratch || !needs_scratch(unit))
            return;
    }
}

static void include_callee(Routine *routine, const Routine *callee)
{
    for (size_t i = 0; i < COUNT_OF(routine->clobbers.words); i++)
        routine->clobbers.words[i] |= callee->clobbers.words[i];
    routine->sgpr_count = max_u32(routine->sgpr_count, callee->sgpr_count);
    routine->vgpr_count = max_u32(routine->vgpr_count, callee->vgpr_count);
    routine->has_dynamic_stack |= callee->has_dynamic_stack;
}

static void include_callees(Unit *unit)
{
    Routine *routine = unit->routine;
    routine->reaches_unknown = routine->calls_indirectly;
    for (uint32_t i = 0; i < routine->callees.count; i++) {
        const Routine *callee = routine->callees.at[i];
        routine->reaches_unknown |= !callee->is_compiled || callee->reaches_unknown;
        routine->stack_size = max_u64(routine->stack_size, callee->stack_size);
        include_callee(routine, callee);
    }
    routine->stack_size += unit->frame_size;
    routine->has_dynamic_stack |= routine->reaches_unknown || routine->allocates;
    if (routine->reaches_unknown)
        routine->clobbers = unit->program->all_registers;
    if (routine->stack_size > LARGEST_STACK)
        report_fatal(program_diagnostics(unit->program), routine->global->loc,
                     "'%s' needs %llu bytes of stack for each thread, and the limit is %d", routine->global->name->text,
                     (unsigned long long)routine->stack_size, LARGEST_STACK);
    routine->is_compiled = true;
}

static void compile_routine(Program *program, Routine *routine)
{
    Arena arena = arena_make(program->arena->pool);
    Unit unit = {.program = program,
                 .routine = routine,
                 .fn = routine->global->body,
                 .arena = &arena,
                 .processor = program->processor,
                 .is_kernel = is_kernel(routine)};

    allocate_until_settled(&unit);
    run(&unit, AMDGPU_FINISH, finish_code);
    include_callees(&unit);
    run(&unit, AMDGPU_TIDY, tidy_code);
    run(&unit, AMDGPU_WAITS, insert_waits);
    run(&unit, AMDGPU_HAZARDS, resolve_hazards);
    run(&unit, AMDGPU_ASSEMBLE, assemble_function);
    arena_release(&arena);
}

/* A call whose target is not known may reach any function, and then at least the deepest of their stacks. */
static void cover_unknown_callees(Program *program)
{
    Routine any = {0};
    for (uint32_t i = 0; i < program->order.count; i++) {
        if (!is_kernel(program->order.at[i])) {
            include_callee(&any, program->order.at[i]);
            any.stack_size = max_u64(any.stack_size, program->order.at[i]->stack_size);
        }
    }
    for (uint32_t i = 0; i < program->order.count; i++) {
        Routine *routine = program->order.at[i];
        if (routine->reaches_unknown) {
            include_callee(routine, &any);
            routine->stack_size = min_u64(routine->stack_size + any.stack_size, LARGEST_STACK);
        }
    }
}

static ObjectFormat object_format(const AmdProcessor *processor)
{
    return (ObjectFormat){
        .machine = EM_AMDGPU,
        .os_abi = OS_ABI_HSA,
        .abi_version = ABI_VERSION_5,
        .flags = processor->elf_flags,
        .absolute_64 = R_AMDGPU_ABS64,
        .absolute_32 = R_AMDGPU_ABS32,
        .relative_32 = R_AMDGPU_REL32,
        .relative_64 = R_AMDGPU_REL64,
    };
}

static void prepare_module(Program *program)
{
    for_each_global (program->module, global) {
        /* Code reaches everything by its distance, so nothing may be replaced at load time. */
        if (global->visibility == VISIBILITY_DEFAULT || global->attributes & ATTR_KERNEL)
            global->visibility = VISIBILITY_PROTECTED;
        if (global->linkage == LINKAGE_COMMON || global->attributes & ATTR_KERNEL)
            global->linkage = LINKAGE_EXTERNAL;
        if (global->space == SPACE_SHARED && global->size >= WIDE_ACCESS_ALIGNMENT)
            global->align = max_u32(global->align, WIDE_ACCESS_ALIGNMENT);
    }
    for_each_function (program->module, fn)
        prepare_function(program, fn);
    for (size_t i = 0; i < COUNT_OF(program->all_registers.words); i++)
        program->all_registers.words[i] = UINT64_MAX;
    survey_program(program);
}

static void write_output(Program *program, Buffer *out)
{
    if (program->text) {
        print_data(program->object, out);
        return;
    }
    if (program->options->has_line_tables)
        emit_debug_info(program->object, program->module, "");
    if (program->options->output == AMDGPU_OBJECT)
        write_elf_object(program->object, out);
    else
        write_code_object(program->object, out);
}

bool amdgpu_compile(Module *module, const AmdgpuOptions *options, Buffer *out)
{
    Arena arena = arena_make(module->arena->pool);
    Program program = {
        .module = module,
        .options = options,
        .arena = &arena,
        .processor = module->target.processor,
        .mask_width = target_wave_size(module->target) / 32,
        .object = object_create(module->context, &arena, object_format(module->target.processor)),
        .text = options->output == AMDGPU_ASSEMBLY ? out : NULL,
    };
    prepare_module(&program);
    if (program.text)
        buffer_printf(out, "\t.amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n\t.amdhsa_code_object_version 5\n\t.text\n",
                      target_processor_name(module->target));
    for (uint32_t i = 0; i < program.order.count && !program_diagnostics(&program)->error_count; i++)
        compile_routine(&program, program.order.at[i]);
    if (!program_diagnostics(&program)->error_count) {
        pad_code(&program);
        cover_unknown_callees(&program);
        describe_kernels(&program);
        emit_variables(program.object, module, false);
        write_output(&program, out);
    }
    arena_release(&arena);
    return !module->context->diagnostics.error_count;
}
