/* Both checks go breadth first from their roots, so that each report has the shortest chain of calls. */
#include "compile/gpu_check.h"

#include "backend/gpu/inline_ptx.h"
#include "compile/gpu_library.h"
#include "ir/intrinsics/x86.h"
#include "ir/link.h"
#include "parallel/omp/calls.h"

#include <string.h>

typedef struct Reached {
    Global *from; /* null for a root */
    SourceLoc loc;
    bool is_reached;
} Reached;

typedef struct Checker {
    Module *module;
    Arena scratch;
    const RegionCheck *region; /* null for a whole module */
    Reached *reached;
    Global **queue;
    uint32_t queue_count;
    Global *current;
} Checker;

static Diagnostics *diagnostics_of(const Checker *checker)
{
    return &checker->module->context->diagnostics;
}

static Checker start_checker(Module *module, const RegionCheck *region)
{
    Checker checker = {.module = module, .scratch = arena_make(module->arena->pool), .region = region};
    checker.reached = arena_zeroed(&checker.scratch, Reached, module->globals.count);
    checker.queue = arena_uninitialized(&checker.scratch, Global *, module->globals.count);
    return checker;
}

static void reach(void *context, Global *global, SourceLoc loc)
{
    Checker *checker = context;
    if (checker->reached[global->id].is_reached)
        return;
    checker->reached[global->id] = (Reached){checker->current, loc, true};
    checker->queue[checker->queue_count++] = global;
}

static bool is_host_only(Type type)
{
    return type_kind(type) == TYPE_F80 || type_kind(type) == TYPE_F128;
}

static bool uses_host_only_type(const Function *fn, Value value)
{
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (is_host_only(type_of(fn, operands.at[i])))
            return true;
    }
    return is_host_only(type_of(fn, value));
}

/* ---- A whole module ---- */

/* The library's functions have no positions, so a fault in one is placed at the user's call. */
static void report_fault(const Checker *checker, const Global *within, SourceLoc loc, const char *fault)
{
    for (; !loc && within; within = checker->reached[within->id].from)
        loc = checker->reached[within->id].loc;
    report_error(diagnostics_of(checker), loc, "%s on a GPU", fault);
    for (; within && checker->reached[within->id].from; within = checker->reached[within->id].from)
        report_note(diagnostics_of(checker), checker->reached[within->id].loc, "'%s' is reached from here",
                    within->name->text);
}

static bool is_nonzero(Bytes data)
{
    while (data.size && !data.at[data.size - 1])
        data.size--;
    return data.size;
}

static bool is_missing(const Module *module, const Global *global)
{
    bool is_dynamic_shared = global->kind == GLOBAL_VARIABLE && global->space == SPACE_SHARED;
    return !global->is_defined && !is_dynamic_shared && !is_supplied_by_driver(module, global);
}

bool lacks_definitions(Module *module)
{
    remove_unused_globals(module);
    for_each_global (module, global) {
        if (is_missing(module, global))
            return true;
    }
    return false;
}

static const char *global_fault(const Module *module, const Global *global)
{
    if (global->attributes & ATTR_THREAD_LOCAL)
        return "the thread-local variable '%s' cannot be used";
    if (global->kind == GLOBAL_ALIAS)
        return "the alias '%s' cannot be used";
    if (is_missing(module, global))
        return global->kind == GLOBAL_FUNCTION ? "'%s' has no definition that can be called"
                                               : "the variable '%s' is not defined";
    if (global->space == SPACE_SHARED && (global->addresses.count || is_nonzero(global->data)))
        return "the shared variable '%s' cannot have an initial value";
    if (global->space == SPACE_PRIVATE)
        return "the variable '%s' cannot be both static and private";
    return NULL;
}

static const char *value_fault(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    bool takes_label = inst->op == OP_INDIRECT_JUMP;
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++)
        takes_label |= op_of(fn, operands.at[i]) == OP_BLOCK_ADDRESS;
    if (uses_host_only_type(fn, value))
        return "'long double' and '__float128' are not supported";
    if (takes_label)
        return "computed goto is not supported";
    if (inst->op == OP_ASM)
        return inline_ptx_operand_fault(fn, value);
    if (opcode_has(inst->op, TRAIT_ACCESS) && inst->access.ordering && inst->op != OP_FENCE &&
        type_size(type_of(fn, inst->op == OP_STORE ? operands.at[1] : value)) >
            min_u32(8, 1U << inst->access.align_log2))
        return "atomic accesses that are misaligned or wider than 8 bytes are not supported";
    if (inst->op == OP_CALL && direct_callee(fn, value) && (direct_callee(fn, value)->attributes & ATTR_KERNEL))
        return "a kernel cannot be called";
    if (inst->op == OP_INTRINSIC && IS_AMONG(inst->detail, INTRINSICS_X86))
        return "this x86 intrinsic is not supported";
    if (inst->op == OP_INTRINSIC && !intrinsic_exists_on((Intrinsic)inst->detail, fn->module->target))
        return arena_printf(fn->module->arena, "'%s' does not exist for %s",
                            intrinsic_info((Intrinsic)inst->detail)->builtin,
                            target_processor_name(fn->module->target));
    return NULL;
}

/* Reports a function's first fault only, since one cause usually makes many. */
static void check_body(const Checker *checker, const Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            const char *fault = value_fault(fn, value);
            if (fault) {
                report_fault(checker, fn->global, loc_of(fn, value), fault);
                return;
            }
        }
    }
    const Signature *signature = fn->global->signature;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        if (is_host_only(signature->params[i].type))
            report_fault(checker, fn->global, fn->global->loc, "'long double' and '__float128' are not supported");
    }
    if (function_has(fn, ATTR_KERNEL) &&
        (signature->result_count || (signature->param_count && signature->params->passing == PASS_RESULT)))
        report_fault(checker, fn->global, fn->global->loc, "a kernel cannot return a value");
}

bool check_gpu_module(Module *module)
{
    Checker checker = start_checker(module, NULL);
    uint32_t error_count = diagnostics_of(&checker)->error_count;

    for_each_global (module, global) {
        if (global->is_defined && (!global_is_local(global) || (global->attributes & ATTR_USED)))
            reach(&checker, global, global->loc);
    }
    for (uint32_t i = 0; i < checker.queue_count; i++) {
        Global *global = checker.current = checker.queue[i];
        const char *fault = global_fault(module, global);
        if (fault)
            report_fault(&checker, checker.reached[global->id].from, checker.reached[global->id].loc,
                         arena_printf(&checker.scratch, fault, global->name->text));
        else if (global->body)
            check_body(&checker, global->body);
        visit_references(global, reach, &checker);
    }
    arena_release(&checker.scratch);
    return diagnostics_of(&checker)->error_count == error_count;
}

/* ---- A target region ---- */

/* A static function's name may have gained a suffix, and an outlined region's has. */
static int plain_length(const Global *global)
{
    return (int)strcspn(global->name->text, ".");
}

static void report_in_region(Checker *checker, SourceLoc loc, const char *message)
{
    Context *context = checker->module->context;
    Diagnostics *diagnostics = diagnostics_of(checker);
    SourcePosition position = source_position(context->sources, loc);
    uint64_t key = hash_mix(hash_mix(position.file ? position.file->id : 0, position.line),
                            intern_string(&context->names, message)->id);
    MapValue *is_reported = map_slot(&context->arena, checker->region->reported, key >> 1);
    if (is_reported->number++)
        return;
    if (checker->region->is_warning)
        report_warning(diagnostics, WARNING_OPENMP_TARGET, loc, "%s", message);
    else
        report_error(diagnostics, loc, "%s", message);
    const Global *within = checker->current;
    for (; checker->reached[within->id].from; within = checker->reached[within->id].from) {
        if (!(within->attributes & ATTR_OUTLINED))
            report_note(diagnostics, checker->reached[within->id].loc, "in '%.*s', which is called here",
                        plain_length(within), within->name->text);
    }
    report_note(diagnostics, within->loc, "in this target region");
}

static void check_region_use(Checker *checker, Global *global, SourceLoc loc, bool is_called)
{
    const RegionCheck *check = checker->region;
    const char *name = global->name->text;
    if (global->attributes & ATTR_THREAD_LOCAL) {
        report_in_region(
            checker, loc,
            arena_printf(&checker->scratch, "a GPU cannot use the thread-local '%.*s'", plain_length(global), name));
        return;
    }
    if (!is_called || global->kind == GLOBAL_VARIABLE || omp_operation_of(global) ||
        check->is_supplied(check->context, global))
        return;
    bool may_be_defined_later = check->is_partial && global->attributes & ATTR_DECLARE_TARGET;
    if (strcmp(name, OFFLOAD_ENTRY_PREFIX "submit") == 0)
        report_in_region(checker, loc, "a GPU cannot run a target construct of its own");
    else if (global->aliasee)
        check_region_use(checker, global->aliasee, loc, true);
    else if (global->body)
        reach(checker, global, loc);
    else if (!may_be_defined_later)
        report_in_region(checker, loc,
                         arena_printf(&checker->scratch, "a GPU cannot call '%.*s', which has no device code",
                                      plain_length(global), name));
}

static void check_region_body(Checker *checker, const Function *fn)
{
    bool has_reported_type = false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            SourceLoc loc = loc_of(fn, value);
            bool is_call = op_of(fn, value) == OP_CALL;
            for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                Value used = operand(fn, value, i);
                if (op_of(fn, used) == OP_GLOBAL)
                    check_region_use(checker, global_of(fn, used), loc,
                                     is_call && (i == 0 || omp_called_operation(fn, value)));
            }
            if (loc && !has_reported_type && uses_host_only_type(fn, value)) {
                report_in_region(checker, loc, "a GPU cannot compute with 'long double'");
                has_reported_type = true;
            }
            if (op_of(fn, value) == OP_ASM)
                report_in_region(checker, loc, "a GPU cannot run the host's inline assembly");
        }
    }
}

void check_target_region(Global *region, const RegionCheck *check)
{
    Checker checker = start_checker(region->body->module, check);
    reach(&checker, region, region->loc);
    for (uint32_t i = 0; i < checker.queue_count; i++) {
        checker.current = checker.queue[i];
        check_region_body(&checker, checker.current->body);
    }
    arena_release(&checker.scratch);
}
