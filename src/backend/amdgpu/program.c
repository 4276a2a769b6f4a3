/* What must be known of the whole module before any function is compiled: who calls whom, which of the
 * hardware's inputs each function needs, and where shared variables lie.
 *
 * Shared variables that functions name have one place in every kernel. A kernel's own follow them, and memory
 * sized at the launch follows those. */
#include "backend/amdgpu/backend.h"

enum { SHARED_ALIGNMENT = 16, LEAST_STACK_ALIGNMENT = 16 };

Input input_of_builtin(uint32_t builtin)
{
    switch (builtin) {
    case AMDGCN_IMPLICITARG_PTR: return INPUT_HIDDEN;
    case AMDGCN_DISPATCH_PTR: return INPUT_DISPATCH;
    case AMDGCN_QUEUE_PTR: return INPUT_QUEUE;
    case AMDGCN_KERNARG_SEGMENT_PTR: return INPUT_ARGUMENTS;
    case AMDGCN_DISPATCH_ID: return INPUT_DISPATCH_ID;
    default: return INPUT_COUNT;
    }
}

uint32_t dimension_of(const Function *fn, Value intrinsic)
{
    return (uint32_t)min_u64(immediate_of(fn, operand(fn, intrinsic, 0)), 2);
}

uint32_t geometry_offset(const Function *fn, Value intrinsic)
{
    if (inst_of(fn, intrinsic)->detail == INTRINSIC_BLOCK_SIZE)
        return HIDDEN_BLOCK_SIZE + 2 * dimension_of(fn, intrinsic);
    return HIDDEN_GRID_SIZE + 4 * dimension_of(fn, intrinsic);
}

static void note_intrinsic(Routine *routine, const Function *fn, Value value)
{
    uint32_t intrinsic = inst_of(fn, value)->detail, input = input_of_builtin(intrinsic);

    if (intrinsic == INTRINSIC_THREAD_ID || intrinsic == INTRINSIC_BLOCK_ID)
        input = (intrinsic == INTRINSIC_THREAD_ID ? INPUT_THREAD_X : INPUT_BLOCK_X) + dimension_of(fn, value);
    if (intrinsic == INTRINSIC_BLOCK_SIZE || intrinsic == INTRINSIC_GRID_SIZE) {
        input = INPUT_HIDDEN;
        routine->geometry_words |= 1U << geometry_offset(fn, value) / 4;
    }
    routine->inputs |= input < INPUT_COUNT ? 1U << input : 0;
    routine->allocates |= intrinsic == AMDGCN_STACK_TOP;
}

static void note_global(Program *program, Routine *routine, Global *global, bool is_called, Map *seen)
{
    MapValue *is_seen = map_slot(program->arena, seen, pair_key(global->id, is_called));
    if (is_seen->number == routine->global->id + 1)
        return;
    is_seen->number = routine->global->id + 1;
    if (global->body && is_called)
        array_push(program->arena, &routine->callees, routine_of(program, global));
    else if (global->body)
        routine_of(program, global)->is_address_taken = true;
    else if (global->space == SPACE_SHARED)
        array_push(program->arena, &routine->shared_variables, global);
}

static void survey_function(Program *program, Routine *routine, Map *seen)
{
    const Function *fn = routine->global->body;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            ValueList operands = operands_of(fn, value);
            bool is_call = op_of(fn, value) == OP_CALL;
            for (uint32_t i = 0; i < operands.count; i++) {
                if (op_of(fn, operands.at[i]) == OP_GLOBAL)
                    note_global(program, routine, global_of(fn, operands.at[i]), is_call && i == 0, seen);
                else if (op_of(fn, operands.at[i]) == OP_SLOT)
                    program->stack_alignment =
                        max_u32(program->stack_alignment, 1U << inst_of(fn, operands.at[i])->detail);
            }
            routine->calls_indirectly |= is_call && !direct_callee(fn, value);
            if (op_of(fn, value) == OP_INTRINSIC)
                note_intrinsic(routine, fn, value);
        }
    }
    routine->uses_shared = routine->shared_variables.count && !is_kernel(routine);
}

typedef struct Visit {
    Routine *routine;
    uint32_t next_callee;
} Visit;

static void order_callees_first(Program *program, Routine *root)
{
    Array(Visit) stack = {0};
    if (root->is_visited)
        return;
    root->is_visited = true;
    array_push(program->arena, &stack, (Visit){root, 0});
    while (stack.count) {
        Visit *visit = &array_last(&stack);
        if (visit->next_callee == visit->routine->callees.count) {
            array_push(program->arena, &program->order, array_pop(&stack).routine);
            continue;
        }
        Routine *callee = visit->routine->callees.at[visit->next_callee++];
        if (!callee->is_visited)
            array_push(program->arena, &stack, (Visit){callee, 0});
        callee->is_visited = true;
    }
}

static void pass_needs_to_callers(Program *program)
{
    bool indirect_uses_shared = false;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < program->order.count; i++) {
            Routine *routine = program->order.at[i];
            uint32_t inputs = routine->inputs | (routine->calls_indirectly ? program->indirect_inputs : 0);
            bool uses_shared = routine->uses_shared || (routine->calls_indirectly && indirect_uses_shared);
            for (uint32_t j = 0; j < routine->callees.count; j++) {
                inputs |= routine->callees.at[j]->inputs;
                uses_shared |= routine->callees.at[j]->uses_shared;
            }
            has_changed |= inputs != routine->inputs || uses_shared != routine->uses_shared;
            routine->inputs = inputs;
            routine->uses_shared = uses_shared;
            if (routine->is_address_taken) {
                has_changed |= inputs & ~program->indirect_inputs || (uses_shared && !indirect_uses_shared);
                program->indirect_inputs |= inputs;
                indirect_uses_shared |= uses_shared;
            }
        }
    }
}

/* The maps hold an offset plus one. */
static uint64_t place_shared_variables(Program *program, const Routine *routine, Map *offsets, uint64_t end)
{
    for (uint32_t i = 0; i < routine->shared_variables.count; i++) {
        const Global *variable = routine->shared_variables.at[i];
        if (!variable->is_defined || map_get(&program->shared_offsets, variable->id).number)
            continue;
        end = align_up(end, max_u32(variable->align, 1));
        map_slot(program->arena, offsets, variable->id)->number = end + 1;
        end += min_u64(variable->size, UINT32_MAX);
    }
    return end;
}

static bool names_dynamic_memory(const Routine *routine)
{
    for (uint32_t i = 0; i < routine->shared_variables.count; i++) {
        if (!routine->shared_variables.at[i]->is_defined)
            return true;
    }
    return false;
}

/* All dynamic variables start at one place, so it suits the strictest. */
static uint32_t dynamic_alignment(const Program *program)
{
    uint32_t align = SHARED_ALIGNMENT;
    for (uint32_t i = 0; i < program->order.count; i++) {
        const Routine *routine = program->order.at[i];
        for (uint32_t j = 0; j < routine->shared_variables.count; j++) {
            const Global *variable = routine->shared_variables.at[j];
            align = variable->is_defined ? align : max_u32(align, variable->align);
        }
    }
    return align;
}

static void lay_out_shared_memory(Program *program)
{
    uint64_t common = 0, largest = 0;
    uint32_t dynamic_align = dynamic_alignment(program);
    bool is_dynamic_in_function = false;

    for (uint32_t i = 0; i < program->order.count; i++) {
        if (!is_kernel(program->order.at[i])) {
            common = place_shared_variables(program, program->order.at[i], &program->shared_offsets, common);
            is_dynamic_in_function |= names_dynamic_memory(program->order.at[i]);
        }
    }
    for (uint32_t i = 0; i < program->order.count; i++) {
        Routine *kernel = program->order.at[i];
        for (uint32_t j = 0; j < kernel->shared_variables.count; j++)
            kernel->uses_shared |= map_get(&program->shared_offsets, kernel->shared_variables.at[j]->id).number != 0;
        kernel->shared_size =
            place_shared_variables(program, kernel, &kernel->shared_offsets, kernel->uses_shared ? common : 0);
        if (names_dynamic_memory(kernel) || is_dynamic_in_function)
            kernel->shared_size = align_up(kernel->shared_size, dynamic_align);
        largest = kernel->uses_shared ? max_u64(largest, kernel->shared_size) : largest;
    }
    for (uint32_t i = 0; i < program->order.count; i++) {
        Routine *routine = program->order.at[i];
        if (is_dynamic_in_function && routine->uses_shared)
            routine->shared_size = largest;
        if (is_kernel(routine) && routine->shared_size > program->processor->shared_bytes)
            report_error(program_diagnostics(program), routine->global->loc,
                         "'%s' needs %llu bytes of shared memory, and the limit is %u", routine->global->name->text,
                         (unsigned long long)routine->shared_size, program->processor->shared_bytes);
    }
}

uint32_t shared_offset(const Program *program, const Routine *routine, const Global *variable)
{
    uint64_t common = map_get(&program->shared_offsets, variable->id).number;
    if (!variable->is_defined)
        return (uint32_t)routine->shared_size;
    return (uint32_t)(common ? common : map_get(&routine->shared_offsets, variable->id).number) - 1;
}

/* All the waves of a block must fit the four SIMDs that run it. */
uint32_t vgpr_limit(const Program *program, const Routine *routine)
{
    enum { GRANULES_IN_A_SIMD = 64 };
    if (!is_kernel(routine))
        return program->function_vgpr_limit;
    uint32_t threads =
        routine->global->max_threads ? min_u32(routine->global->max_threads, LARGEST_BLOCK_SIZE) : LARGEST_BLOCK_SIZE;
    uint32_t lanes = 4 * 32 * program->mask_width, waves = (threads + lanes - 1) / lanes;
    uint32_t total = (program->processor->register_kib << 10) / (4 * program->processor->wave_size);
    uint32_t granule = total / GRANULES_IN_A_SIMD;
    return min_u32(total / waves / granule * granule, MAX_FILE_REGISTERS);
}

void survey_program(Program *program)
{
    Module *module = program->module;
    Map seen = {0};

    program->routines = arena_zeroed(program->arena, Routine, module->globals.count);
    program->stack_alignment = LEAST_STACK_ALIGNMENT;
    program->function_vgpr_limit = MAX_FILE_REGISTERS;
    for_each_global (module, global) {
        routine_of(program, global)->global = global;
        for (uint32_t i = 0; i < global->addresses.count; i++) {
            const Global *target = global->addresses.at[i].target;
            routine_of(program, target)->is_address_taken = true;
            if (target->space == SPACE_SHARED)
                report_error(program_diagnostics(program), global->loc,
                             "the address of the shared variable '%s' cannot initialize '%s'", target->name->text,
                             global->name->text);
        }
    }
    for_each_function (module, fn)
        survey_function(program, routine_of(program, fn->global), &seen);
    for_each_function (module, fn)
        order_callees_first(program, routine_of(program, fn->global));
    pass_needs_to_callers(program);
    lay_out_shared_memory(program);
    for (uint32_t i = 0; i < program->order.count; i++) {
        Routine *kernel = program->order.at[i];
        if (is_kernel(kernel))
            lay_out_arguments(program, kernel);
        if (is_kernel(kernel) && (kernel->callees.count || kernel->calls_indirectly))
            program->function_vgpr_limit = min_u32(program->function_vgpr_limit, vgpr_limit(program, kernel));
    }
}
