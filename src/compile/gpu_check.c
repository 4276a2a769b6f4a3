#include "compile/gpu_check.h"

#include "compile/gpu_library.h"
#include "ir/intrinsics/intrinsic.h"
#include "ir/link.h"

#include <string.h>

typedef struct Reached {
    Global *from; /* null for a root */
    SourceLoc loc;
    bool is_reached;
} Reached;

typedef struct Checker {
    Module *module;
    Reached *reached;
    Global **queue;
    uint32_t queue_count;
    Global *current;
} Checker;

static Diagnostics *diagnostics_of(const Checker *checker)
{
    return &checker->module->context->diagnostics;
}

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

static void reach(void *context, Global *global, SourceLoc loc)
{
    Checker *checker = context;
    if (checker->reached[global->id].is_reached)
        return;
    checker->reached[global->id] = (Reached){checker->current, loc, true};
    checker->queue[checker->queue_count++] = global;
}

static bool is_nonzero(Bytes data)
{
    while (data.size && !data.at[data.size - 1])
        data.size--;
    return data.size;
}

static const char *global_fault(const Module *module, const Global *global)
{
    bool is_dynamic_shared = global->kind == GLOBAL_VARIABLE && global->space == SPACE_SHARED;
    if (global->attributes & ATTR_THREAD_LOCAL)
        return "the thread-local variable '%s' cannot be used";
    if (global->kind == GLOBAL_ALIAS)
        return "the alias '%s' cannot be used";
    if (!global->is_defined && !is_dynamic_shared && !is_supplied_by_driver(module, global))
        return global->kind == GLOBAL_FUNCTION ? "'%s' has no definition that can be called"
                                               : "the variable '%s' is not defined";
    if (global->space == SPACE_SHARED && (global->addresses.count || is_nonzero(global->data)))
        return "the shared variable '%s' cannot have an initial value";
    if (global->space == SPACE_PRIVATE)
        return "the variable '%s' cannot be both static and private";
    return NULL;
}

static bool is_host_only(Type type)
{
    return type_kind(type) == TYPE_F80 || type_kind(type) == TYPE_F128;
}

static const char *value_fault(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    bool uses_host_type = is_host_only(inst->type), takes_label = inst->op == OP_INDIRECT_JUMP;
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++) {
        uses_host_type |= is_host_only(type_of(fn, operands.at[i]));
        takes_label |= op_of(fn, operands.at[i]) == OP_BLOCK_ADDRESS;
    }
    if (uses_host_type)
        return "'long double' and '__float128' are not supported";
    if (takes_label)
        return "computed goto is not supported";
    if (inst->op == OP_ASM)
        return "inline assembly is not supported";
    if (opcode_has(inst->op, TRAIT_ACCESS) && inst->access.ordering && inst->op != OP_FENCE &&
        type_size(type_of(fn, inst->op == OP_STORE ? operands.at[1] : value)) >
            min_u32(8, 1U << inst->access.align_log2))
        return "atomic accesses that are misaligned or wider than 8 bytes are not supported";
    if (inst->op == OP_CALL && direct_callee(fn, value) && (direct_callee(fn, value)->attributes & ATTR_KERNEL))
        return "a kernel cannot be called";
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
    Arena scratch = arena_make(module->arena->pool);
    Checker checker = {.module = module,
                       .reached = arena_zeroed(&scratch, Reached, module->globals.count),
                       .queue = arena_uninitialized(&scratch, Global *, module->globals.count)};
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
                         arena_printf(&scratch, fault, global->name->text));
        else if (global->body)
            check_body(&checker, global->body);
        visit_references(global, reach, &checker);
    }
    arena_release(&scratch);
    return diagnostics_of(&checker)->error_count == error_count;
}
