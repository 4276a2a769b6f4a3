/* How aggregates cross calls on GPUs. A module is compiled whole, so only the layout of kernel arguments is fixed.
 *
 * A small aggregate travels as its pieces: its fields if they are few and apart, else its words. The slots that this
 * leaves on both sides are for the optimizer's clean-up to remove. */
#include "backend/gpu/gpu.h"

enum { MAX_PIECES = 16, WORD_SIZE = 4 };

typedef struct Pieces {
    bool is_small;
    uint32_t count;
    LayoutField at[MAX_PIECES + 1];
} Pieces;

static bool fields_are_apart(const Layout *layout)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const LayoutField *field = &layout->fields[i];
        if (field->offset < end || element_bits(field->type) > 64 || element_bits(field->type) < 8)
            return false;
        end = field->offset + type_size(field->type);
    }
    return layout->field_count && layout->field_count <= MAX_PIECES && end <= layout->size;
}

static Pieces pieces_of(const Param *param)
{
    const Layout *layout = &param->layout;
    Pieces pieces = {.is_small = param->passing != PASS_DIRECT && layout->size <= (uint64_t)MAX_PIECES * WORD_SIZE};
    if (pieces.is_small && fields_are_apart(layout)) {
        for (; pieces.count < layout->field_count; pieces.count++)
            pieces.at[pieces.count] = layout->fields[pieces.count];
        return pieces;
    }
    for (uint32_t offset = 0, size; pieces.is_small && offset < layout->size; offset += size) {
        size = min_u32(WORD_SIZE, 1U << log2_floor(layout->size - offset));
        pieces.at[pieces.count++] = (LayoutField){offset, integer_type(8 * size)};
    }
    return pieces;
}

static Type carried_type(Type type)
{
    return type_kind(type) == TYPE_I128 ? vector_type(TYPE_I64, 2 * type_lanes(type)) : type;
}

static bool needs_rewriting(const Signature *signature)
{
    bool is_needed = false;
    for (uint32_t i = 0; i < signature->param_count; i++)
        is_needed |= signature->params[i].passing != PASS_DIRECT || type_kind(signature->params[i].type) == TYPE_I128;
    for (uint32_t i = 0; i < signature->result_count; i++)
        is_needed |= type_kind(signature->results[i].type) == TYPE_I128;
    return is_needed;
}

static const Signature *rewritten_signature(Module *module, const Signature *signature, bool is_kernel)
{
    Array(Param) params = {0}, results = {0};
    for (uint32_t i = 0; i < signature->result_count; i++)
        array_push(
            module->arena, &results,
            (Param){.type = carried_type(signature->results[i].type), .attributes = signature->results[i].attributes});
    for (uint32_t i = 0; i < signature->param_count; i++) {
        Param param = signature->params[i];
        Pieces pieces = is_kernel ? (Pieces){0} : pieces_of(&param);
        for (uint32_t k = 0; k < pieces.count; k++) {
            if (param.passing == PASS_RESULT)
                array_push(module->arena, &results, (Param){.type = pieces.at[k].type});
            else
                array_push(module->arena, &params, (Param){.type = pieces.at[k].type});
        }
        if (!is_kernel && param.passing != PASS_DIRECT)
            param = (Param){.type = TYPE_PTR, .attributes = PARAM_NONNULL};
        param.type = carried_type(param.type);
        if (!pieces.is_small)
            array_push(module->arena, &params, param);
    }
    return intern_signature(module, (Signature){.param_count = params.count,
                                                .params = params.at,
                                                .result_count = results.count,
                                                .results = results.at});
}

static Access piece_access(const Param *param, LayoutField piece)
{
    return access_at_offset(aligned_access(param->layout.align), piece.offset);
}

static void load_pieces(Builder *b, const Param *param, Value address, ValueArray *values)
{
    Pieces pieces = pieces_of(param);
    for (uint32_t k = 0; k < pieces.count; k++) {
        LayoutField piece = pieces.at[k];
        array_push(&b->fn->arena, values,
                   build_load(b, piece.type, build_offset(b, address, piece.offset), piece_access(param, piece)));
    }
}

/* Returns how many values that took. */
static uint32_t store_pieces(Builder *b, const Param *param, Value address, const Value *values)
{
    Pieces pieces = pieces_of(param);
    for (uint32_t k = 0; k < pieces.count; k++)
        build_store(b, build_offset(b, address, pieces.at[k].offset), values[k], piece_access(param, pieces.at[k]));
    return pieces.count;
}

static Value slot_for(Function *fn, const Param *param)
{
    return add_slot(fn, param->layout.size, max_u32(param->layout.align, 1));
}

static ValueArray pass_arguments(Builder *b, Value call, const Signature *signature)
{
    Function *fn = b->fn;
    ValueArray arguments = {0};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        Value x = operand(fn, call, i + 1);
        if (param->passing == PASS_DIRECT) {
            array_push(&fn->arena, &arguments, build_convert(b, OP_BITCAST, carried_type(param->type), x));
        } else if (!pieces_of(param).is_small) {
            Value passed =
                param->passing == PASS_RESULT ? build_convert(b, OP_SPACE_CAST, TYPE_PTR, x) : slot_for(fn, param);
            if (param->passing == PASS_BY_VALUE)
                build_memcpy(b, passed, x, param->layout.size, param->layout.align);
            array_push(&fn->arena, &arguments, passed);
        } else if (param->passing == PASS_BY_VALUE) {
            load_pieces(b, param, x, &arguments);
        }
    }
    return arguments;
}

static void rewrite_call(Function *fn, Value call)
{
    const Signature *before = signature_of(fn, call), *after = rewritten_signature(fn->module, before, false);
    Builder b = builder_before(fn, call);
    ValueArray arguments = pass_arguments(&b, call, before);
    Value made = build_call(&b, after, operand(fn, call, 0), (ValueList){arguments.at, arguments.count});

    if (before->result_count) {
        replace_value(fn, call, build_convert(&b, OP_BITCAST, signature_result(before), made));
        return;
    }
    Value results[MAX_PIECES + 1];
    for (uint32_t k = 0; k < after->result_count; k++)
        results[k] = after->result_count == 1 ? made : build_result(&b, after->results[k].type, made, k);
    if (after->result_count)
        store_pieces(&b, before->params, operand(fn, call, 1), results);
    remove_value(fn, call);
}

static void rewrite_returns(Function *fn, const Signature *before, Value result_slot)
{
    for_each_block (fn, block) {
        Value exit = terminator_of(fn, block);
        if (op_of(fn, exit) != OP_RETURN)
            continue;
        Builder b = builder_before(fn, exit);
        for (uint32_t i = 0; i < before->result_count; i++) {
            Value x = build_convert(&b, OP_BITCAST, carried_type(before->results[i].type), operand(fn, exit, i));
            set_operand(fn, exit, i, x);
        }
        ValueArray pieces = {0};
        if (result_slot)
            load_pieces(&b, before->params, result_slot, &pieces);
        for (uint32_t k = 0; k < pieces.count; k++)
            append_operand(fn, exit, pieces.at[k]);
    }
}

static void rewrite_definition(Function *fn)
{
    const Signature *before = fn->global->signature;
    bool is_kernel = function_has(fn, ATTR_KERNEL);
    ValueArray old = fn->params;
    Value result_slot = NO_VALUE;

    function_set_signature(fn, rewritten_signature(fn->module, before, is_kernel));
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    const Value *arriving = fn->params.at;
    for (uint32_t i = 0; i < old.count; i++) {
        const Param *param = &before->params[i];
        Value x = !is_kernel && pieces_of(param).is_small ? slot_for(fn, param) : *arriving++;
        if (op_of(fn, x) == OP_SLOT && param->passing == PASS_RESULT)
            result_slot = x;
        else if (op_of(fn, x) == OP_SLOT)
            arriving += store_pieces(&b, param, x, arriving);
        replace_value(fn, old.at[i],
                      build_convert(&b, is_pointer(param->type) ? OP_SPACE_CAST : OP_BITCAST, param->type, x));
    }
    rewrite_returns(fn, before, result_slot);
}

bool apply_gpu_convention(Function *fn)
{
    bool has_changed = needs_rewriting(fn->global->signature);
    if (has_changed)
        rewrite_definition(fn);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_CALL && needs_rewriting(signature_of(fn, value))) {
                rewrite_call(fn, value);
                has_changed = true;
            }
        }
    }
    return has_changed;
}

void copy_kernel_aggregates(Function *fn)
{
    Module *module = fn->module;
    const Signature *before = fn->global->signature;
    if (!function_has(fn, ATTR_KERNEL) || !needs_rewriting(before))
        return;
    Type pointer = pointer_type(module->target,
                                module->target.arch == ARCH_NVPTX ? (AddressSpace)SPACE_KERNEL_PARAM : SPACE_CONSTANT);
    Signature after = *before;
    Param *params = arena_copy(module->arena, before->params, before->param_count * sizeof(Param));
    for (uint32_t i = 0; i < before->param_count; i++)
        params[i].type = params[i].passing == PASS_BY_VALUE ? pointer : params[i].type;
    after.params = params;

    ValueArray old = fn->params;
    function_set_signature(fn, intern_signature(module, after));
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    for (uint32_t i = 0; i < old.count; i++) {
        Value x = fn->params.at[i];
        if (params[i].type != before->params[i].type) {
            Value copy = slot_for(fn, &params[i]);
            build_memcpy(&b, copy, x, params[i].layout.size, params[i].layout.align);
            x = build_convert(&b, OP_SPACE_CAST, before->params[i].type, copy);
        }
        replace_value(fn, old.at[i], x);
    }
}
