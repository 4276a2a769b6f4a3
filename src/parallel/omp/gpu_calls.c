/* Rewrites what device code takes from its surroundings: the machine, variables and function addresses. */
#include "ir/cfg.h"
#include "ir/link.h"
#include "opt/pipeline.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

static bool asks_if_on_host(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee && !callee->is_defined && strcmp(callee->name->text, "omp_is_initial_device") == 0 &&
           type_of(fn, value) == TYPE_I32;
}

static void bypass_aliases(Function *fn, Value value)
{
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        Value used = operand(fn, value, i);
        Global *original = op_of(fn, used) == OP_GLOBAL ? omp_original_of(global_of(fn, used)) : NULL;
        if (original)
            set_operand(fn, value, i, const_global(fn, original, (int64_t)immediate_of(fn, used)));
    }
}

void omp_specialize(Module *module)
{
    /* To the program, a kernel on the CPU runs on the host. */
    bool is_on_host = module->target.arch == ARCH_BLOCKS;
    omp_take_turns_at_locks(module);
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                bypass_aliases(fn, value);
                if (omp_is_operation(fn, value, "architecture"))
                    replace_value(fn, value, const_int(fn, TYPE_I32, is_on_host ? ARCH_X86_64 : module->target.arch));
                else if (asks_if_on_host(fn, value))
                    replace_value(fn, value, const_int(fn, TYPE_I32, is_on_host));
            }
        }

        clean_up_function(fn, &(OptOptions){.level = 1});
    }
    remove_unused_globals(module);
}

/* ---- Calls through pointers ---- */

static bool is_pointer_call(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_CALL && op_of(fn, operand(fn, value, 0)) != OP_GLOBAL;
}

bool omp_calls_by_pointer(const Module *module)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (is_pointer_call(fn, value))
                    return true;
            }
        }
    }
    return false;
}

static bool can_be_called_as(const Signature *function, const Signature *call)
{
    if (function->is_variadic ? function->param_count != call->fixed_count : function->param_count != call->param_count)
        return false;
    for (uint32_t i = 0; i < function->param_count; i++) {
        const Param *a = &function->params[i], *b = &call->params[i];
        if (a->type != b->type || a->passing != b->passing || a->layout.size != b->layout.size)
            return false;
    }
    return signature_result(function) == signature_result(call);
}

static void stop_at_unknown_function(Builder *b)
{
    static const char message[] = "a call through a pointer that names no function of the device code";
    Global *text = module_add_constant(b->fn->module, "omp.text", (Bytes){(const uint8_t *)message, sizeof message}, 1);
    omp_build_operation(b, "error", TYPE_VOID, VALUES(const_global(b->fn, text, 0), const_int(b->fn, TYPE_I32, 1)));
    build_unreachable(b);
}

static void resolve_pointer_call(Function *fn, Value call, Global **candidates, uint32_t count)
{
    Arena scratch = scratch_arena(fn);
    ValueList operands = operands_of(fn, call);
    Value pointer = operands.at[0];
    ValueList arguments = {arena_copy(&scratch, operands.at + 1, (operands.count - 1) * sizeof(Value)),
                           operands.count - 1};
    const Signature *signature = signature_of(fn, call);
    Builder b = builder_at_end(fn, block_of(fn, call));
    b.loc = loc_of(fn, call);
    Block rest = split_block(fn, call);
    Value result = type_of(fn, call) ? add_phi(fn, rest, type_of(fn, call)) : NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (omp_original_of(candidates[i]) || !candidates[i]->signature ||
            !can_be_called_as(candidates[i]->signature, signature))
            continue;
        Block is_meant = add_block(fn), is_not = add_block(fn);
        Value address = const_global(fn, candidates[i], 0);
        build_branch(&b, build_compare(&b, ICMP_EQ, pointer, address), is_meant, is_not);
        builder_move_to_end(&b, is_meant);
        Value direct = build_call(&b, candidates[i]->signature->is_variadic ? signature : candidates[i]->signature,
                                  address, arguments);
        build_jump(&b, rest);
        if (result)
            append_operand(fn, result, direct);
        builder_move_to_end(&b, is_not);
    }
    stop_at_unknown_function(&b);
    if (result)
        replace_value(fn, call, result);
    else
        remove_value(fn, call);
    arena_release(&scratch);
}

void omp_resolve_pointer_calls(Module *module, Global **candidates, uint32_t count)
{
    for_each_function (module, fn) {
        bool has_changed = false;
        for (Value value = 1, end = fn->value_count; value < end; value++) {
            if (block_of(fn, value) && is_pointer_call(fn, value)) {
                resolve_pointer_call(fn, value, candidates, count);
                has_changed = true;
            }
        }
        if (has_changed)
            remove_unreachable_blocks(fn);
    }
}

/* ---- Symbols ---- */

typedef struct Binder {
    Module *module;
    Bindings bindings;
    Map positions; /* by global: 1 + its position */
    Map loaded;    /* by global, in the present function */
    Arena arena;
} Binder;

Global *omp_environment(Module *module)
{
    const Name *name = intern_string(&module->context->names, DEVICE_ENVIRONMENT_NAME);
    Global *environment = module_find(module, name);
    return environment ? environment : module_add(module, GLOBAL_VARIABLE, name);
}

/* The load goes at the function's start, where it serves every use, those of phis included. */
static Value bound_address(Binder *binder, Function *fn, Value constant)
{
    const Global *global = global_of(fn, constant);
    int64_t offset = (int64_t)immediate_of(fn, constant);
    MapValue *position = map_slot(&binder->arena, &binder->positions, global->id);
    if (!position->number) {
        array_push(binder->module->arena, &binder->bindings, global->name->text);
        position->number = binder->bindings.count;
    }
    int64_t place = (int64_t)(offsetof(DeviceEnvironment, bindings) + 8 * (position->number - 1));
    MapValue *loaded = map_slot(&binder->arena, &binder->loaded, global->id);
    if (!loaded->number) {
        Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
        Inst load = {.op = OP_LOAD, .flags = FLAG_INVARIANT, .type = TYPE_PTR, .access = aligned_access(8)};
        loaded->number = build_inst(&b, load, VALUES(const_global(fn, omp_environment(binder->module), place)));
    }
    Builder b = builder_before(fn, next_value(fn, (Value)loaded->number));
    return build_ptr_add(&b, (Value)loaded->number, const_int(fn, TYPE_I64, offset), 0);
}

Bindings omp_bind_symbols(Module *module, bool (*is_supplied)(void *context, const Global *global), void *context)
{
    Binder binder = {.module = module, .arena = arena_make(module->arena->pool)};
    const Global *environment = omp_environment(module);
    for_each_function (module, fn) {
        binder.loaded = (Map){0};
        for (Value value = 1, end = fn->value_count; value < end; value++) {
            bool is_call = op_of(fn, value) == OP_CALL;
            if (!block_of(fn, value))
                continue;
            bool is_operation = is_call && omp_called_operation(fn, value);
            for (uint32_t i = is_call; i < operand_count(fn, value); i++) {
                Value used = operand(fn, value, i);
                const Global *global = op_of(fn, used) == OP_GLOBAL ? global_of(fn, used) : NULL;
                if (!global || global == environment ||
                    (global->kind == GLOBAL_VARIABLE ? global->is_defined || is_supplied(context, global)
                                                     : is_operation))
                    continue;
                Value address = bound_address(&binder, fn, used);
                set_operand(fn, value, i, address);
            }
        }
    }
    arena_release(&binder.arena);
    return binder.bindings;
}
