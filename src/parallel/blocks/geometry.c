/* A thread's place in the launch, and the launch's arguments: constants where the kernel is compiled for them, and
 * otherwise read from the BlockThread. */
#include "parallel/blocks/blocks.h"

#include "ir/affine/form.h"
#include "ir/cfg.h"

#include <assert.h>

static uint32_t dimension_of(const Function *fn, Value query)
{
    assert(immediate_of(fn, operand(fn, query, 0)) < 3);
    return (uint32_t)immediate_of(fn, operand(fn, query, 0));
}

static Value build_query(Builder *b, Intrinsic query, uint32_t dimension)
{
    return build_intrinsic(b, query, TYPE_I32, VALUES(const_int(b->fn, TYPE_I32, dimension)));
}

/* ---- For one form of launch ---- */

/* The mask changes nothing. It shows the optimizer that a thread's index in the grid is positive and cannot wrap. */
static Value with_grid_bound(Builder *b, Value query, const LaunchForm *form)
{
    uint32_t dimension = dimension_of(b->fn, query);
    Value number = build_query(b, (Intrinsic)inst_of(b->fn, query)->detail, dimension);
    uint32_t bits = usual_grid_bits(form->shape[dimension]);
    return build_binary_const(b, OP_AND, number, (int64_t)low_bits_mask(bits));
}

static Value specialized_query(Builder *b, Value query, const LaunchForm *form)
{
    Function *fn = b->fn;
    switch ((Intrinsic)inst_of(fn, query)->detail) {
    case INTRINSIC_BLOCK_SIZE: return const_int(fn, TYPE_I32, form->shape[dimension_of(fn, query)]);
    case INTRINSIC_THREAD_ID: return form->shape[dimension_of(fn, query)] == 1 ? const_int(fn, TYPE_I32, 0) : NO_VALUE;
    case INTRINSIC_BLOCK_ID:
    case INTRINSIC_GRID_SIZE: return form->has_huge_grid ? NO_VALUE : with_grid_bound(b, query, form);
    default: return NO_VALUE;
    }
}

static bool is_only_read(const Function *fn, Value object)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            Opcode op = op_of(fn, user);
            for (uint32_t i = 0; i < operand_count(fn, user); i++) {
                bool reads = op == OP_LOAD || op == OP_PTR_ADD || (op == OP_MEMCPY && i == 1);
                if (!reads && address_root(fn, operand(fn, user, i)) == object)
                    return false;
            }
        }
    }
    return true;
}

/* A thread gets a copy of its own only if it could change it. */
static Value take_aggregate(Builder *b, Value old, Value address, const Layout *layout)
{
    Function *fn = b->fn;
    if (!is_only_read(fn, old)) {
        Value copy = add_slot(fn, layout->size, max_u32(layout->align, 1));
        build_memcpy(b, copy, address, layout->size, max_u32(layout->align, 1));
        return copy;
    }
    for (Value load = 1; load < fn->value_count; load++) {
        if (op_of(fn, load) == OP_LOAD && address_root(fn, left_of(fn, load)) == old)
            inst_of(fn, load)->flags |= FLAG_INVARIANT;
    }
    return address;
}

static void make_parameters_direct(Function *kernel)
{
    Module *module = kernel->module;
    const Signature *before = kernel->global->signature;
    Param *params = arena_copy(module->arena, before->params, before->param_count * sizeof *params);
    for (uint32_t i = 0; i < before->param_count; i++) {
        if (params[i].passing == PASS_BY_VALUE)
            params[i] = (Param){.type = TYPE_PTR, .attributes = PARAM_NOALIAS | PARAM_NONNULL};
    }
    ValueArray old = kernel->params;
    function_set_signature(kernel, intern_signature(module, (Signature){.param_count = old.count, .params = params}));
    Builder b = builder_before(kernel, first_value(kernel, ENTRY_BLOCK));
    for (uint32_t i = 0; i < old.count; i++) {
        Value given = kernel->params.at[i];
        if (before->params[i].passing == PASS_BY_VALUE)
            given = take_aggregate(&b, old.at[i], given, &before->params[i].layout);
        replace_value(kernel, old.at[i], given);
    }
}

static void return_instead(Function *kernel, Value exit)
{
    Builder b = builder_before(kernel, exit);
    Block block = b.block;
    split_block(kernel, exit);
    builder_move_to_end(&b, block);
    build_return(&b, NO_VALUES);
}

void specialize_kernel(Function *kernel, const LaunchForm *form)
{
    make_parameters_direct(kernel);
    for (Value value = kernel->value_count; --value;) {
        if (op_of(kernel, value) != OP_INTRINSIC || !block_of(kernel, value))
            continue;
        Builder b = builder_before(kernel, value);
        Value known = specialized_query(&b, value, form);
        if (known)
            replace_value(kernel, value, known);
        else if (is_intrinsic(kernel, value, INTRINSIC_EXIT))
            return_instead(kernel, value);
    }
    remove_unreachable_blocks(kernel);
}

/* ---- The BlockThread ---- */

#define THREAD_ROUTINE "__heddle_block_thread"

static bool gives_thread(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee && callee == module_find_named(fn->module, THREAD_ROUTINE);
}

Value thread_of(Function *fn)
{
    Value first = first_value(fn, ENTRY_BLOCK);
    if (gives_thread(fn, first))
        return first;
    Builder b = builder_before(fn, first);
    Value thread = build_call_named(&b, THREAD_ROUTINE, TYPE_PTR, NO_VALUES);
    direct_callee(fn, thread)->attributes |= ATTR_NO_MEMORY;
    return thread;
}

static Value field_address(Builder *b, size_t offset)
{
    return build_offset(b, thread_of(b->fn), (int64_t)offset);
}

/* It is read once, at the start of the function. */
Value build_thread_field(Builder *b, Type type, size_t offset)
{
    Builder start = builder_before(b->fn, next_value(b->fn, thread_of(b->fn)));
    return build_load(&start, type, field_address(&start, offset), natural_access(type));
}

static Value read_dimension(Builder *b, size_t offset, uint32_t dimension)
{
    return build_thread_field(b, TYPE_I32, offset + dimension * sizeof(uint32_t));
}

static Value read_lane_id(Builder *b)
{
    Value linear = const_int(b->fn, TYPE_I32, 0);
    for (uint32_t dimension = 3; dimension--;) {
        linear = build_binary(b, OP_MUL, linear, read_dimension(b, offsetof(BlockThread, block_size), dimension));
        linear = build_binary(b, OP_ADD, linear, read_dimension(b, offsetof(BlockThread, thread_id), dimension));
    }
    return build_binary_const(b, OP_AND, linear, BLOCK_WARP_SIZE - 1);
}

static Value build_is_within(Builder *b, Value pointer, Value start, Value size)
{
    Value offset =
        build_binary(b, OP_SUB, build_reinterpret(b, TYPE_I64, pointer), build_reinterpret(b, TYPE_I64, start));
    return build_compare(b, ICMP_ULT, offset, build_resize(b, TYPE_I64, size, false));
}

static Value read_query(Builder *b, Value query)
{
    Function *fn = b->fn;
    switch ((Intrinsic)inst_of(fn, query)->detail) {
    case INTRINSIC_THREAD_ID: return read_dimension(b, offsetof(BlockThread, thread_id), dimension_of(fn, query));
    case INTRINSIC_BLOCK_ID: return read_dimension(b, offsetof(BlockThread, block_id), dimension_of(fn, query));
    case INTRINSIC_BLOCK_SIZE: return read_dimension(b, offsetof(BlockThread, block_size), dimension_of(fn, query));
    case INTRINSIC_GRID_SIZE: return read_dimension(b, offsetof(BlockThread, grid_size), dimension_of(fn, query));
    case INTRINSIC_LANE_ID: return read_lane_id(b);
    case INTRINSIC_CLOCK: return build_call_named(b, "__heddle_block_clock", TYPE_I64, NO_VALUES);
    case INTRINSIC_IS_PRIVATE:
        return build_call_named(b, "__heddle_block_is_private", TYPE_I1, VALUES(operand(fn, query, 0)));
    case INTRINSIC_IS_SHARED: {
        Value start = build_thread_field(b, TYPE_PTR, offsetof(BlockThread, shared));
        return build_is_within(b, operand(fn, query, 0), start,
                               build_thread_field(b, TYPE_I32, offsetof(BlockThread, shared_bytes)));
    }
    default: return NO_VALUE;
    }
}

void read_geometry(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        if (op_of(fn, value) != OP_INTRINSIC || !block_of(fn, value))
            continue;
        Builder b = builder_before(fn, value);
        Value answer = read_query(&b, value);
        if (answer)
            replace_value(fn, value, answer);
    }
}

/* ---- Calls from a kernel that runs many threads ---- */

/* Takes a call's arguments, then its callee and the thread's three coordinates. */
static Function *build_thread_setter(Module *module, const Signature *called)
{
    Signature signature = *called;
    Param *params = arena_zeroed(module->arena, Param, called->param_count + 4);
    for (uint32_t i = 0; i < called->param_count + 4; i++)
        params[i] = i < called->param_count ? called->params[i] : (Param){.type = TYPE_I32};
    params[called->param_count].type = TYPE_PTR;
    signature.params = params;
    signature.param_count += 4;
    Global *global = module_add_internal(module, GLOBAL_FUNCTION, "call_as_thread");
    global->signature = intern_signature(module, signature);
    global->attributes |= ATTR_NOINLINE;

    Function *fn = function_create(module, global);
    const Value *added = fn->params.at + called->param_count;
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    Value thread = build_call_named(&b, THREAD_ROUTINE, TYPE_PTR, NO_VALUES);
    for (uint32_t i = 0; i < 3; i++)
        build_store(&b, build_offset(&b, thread, (int64_t)(offsetof(BlockThread, thread_id) + i * sizeof(uint32_t))),
                    added[1 + i], natural_access(TYPE_I32));
    Value call = build_call(&b, called, added[0], (ValueList){fn->params.at, called->param_count});
    ValueList results = {arena_zeroed(module->arena, Value, called->result_count), called->result_count};
    for (uint32_t i = 0; i < results.count; i++)
        results.at[i] = results.count == 1 ? call : build_result(&b, called->results[i].type, call, i);
    build_return(&b, results);
    return fn;
}

void pass_thread_ids(Function *kernel, const Needs *needs)
{
    Map setters = {0}; /* by signature */
    for (Value call = kernel->value_count; --call;) {
        if (op_of(kernel, call) != OP_CALL || !block_of(kernel, call) ||
            !(needs_of(needs, kernel, call) & NEEDS_THREAD_ID))
            continue;
        MapValue *known = map_slot(needs->arena, &setters, signature_of(kernel, call)->id);
        if (!known->pointer)
            known->pointer = build_thread_setter(kernel->module, signature_of(kernel, call))->global;
        const Global *setter = known->pointer;
        Builder b = builder_before(kernel, call);
        append_operand(kernel, call, operand(kernel, call, 0));
        for (uint32_t dimension = 0; dimension < 3; dimension++)
            append_operand(kernel, call, build_query(&b, INTRINSIC_THREAD_ID, dimension));
        Value address = const_global(kernel, setter, 0);
        set_operand(kernel, call, 0, address);
        inst_of(kernel, call)->detail = setter->signature->id;
    }
}

/* ---- The entry ---- */

void make_block_entry(Function *kernel, const Signature *declared, uint32_t static_shared_bytes)
{
    Value thread = thread_of(kernel);
    Builder b = builder_before(kernel, next_value(kernel, thread));
    build_store(&b, field_address(&b, offsetof(BlockThread, static_bytes)),
                const_int(kernel, TYPE_I32, static_shared_bytes), natural_access(TYPE_I32));
    Value arguments =
        build_load(&b, TYPE_PTR, field_address(&b, offsetof(BlockThread, arguments)), natural_access(TYPE_PTR));
    uint32_t end = 0;
    for (uint32_t i = 0; i < declared->param_count; i++) {
        const Param *param = &declared->params[i];
        Value given = build_offset(&b, arguments, place_kernel_argument(param, &end));
        if (param->passing == PASS_DIRECT) {
            Type stored = param->type == TYPE_I1 ? TYPE_I8 : param->type;
            given = build_convert(&b, OP_TRUNC, param->type, build_load(&b, stored, given, natural_access(stored)));
        }
        replace_value(kernel, kernel->params.at[i], given);
    }
    function_set_signature(kernel, simple_signature(kernel->module, TYPE_VOID, 1, &(Type){TYPE_PTR}));
    for (Value value = kernel->value_count; --value;) {
        if (block_of(kernel, value) && gives_thread(kernel, value))
            replace_value(kernel, value, kernel->params.at[0]);
    }
}
