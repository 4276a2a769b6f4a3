/* Variadic calls on GPUs: the caller packs the unnamed arguments into a buffer, and a va_list is a pointer into it.
 *
 * Each argument is naturally aligned, as NVIDIA's vprintf wants. LLVM IR for AMDGPU walks the buffer by itself, and
 * expects 4-byte alignment. */
#include "backend/gpu/gpu.h"

enum { BUFFER_ALIGN = 16, LLVM_AMDGPU_ALIGN = 4 };

static uint64_t argument_size(const Param *param)
{
    return param->passing == PASS_DIRECT ? (uint64_t)1 << log2_ceil(type_size(param->type)) : param->layout.size;
}

static uint32_t argument_align(const Module *module, const Param *param)
{
    if (module->has_convention && module->target.arch == ARCH_AMDGPU)
        return LLVM_AMDGPU_ALIGN;
    return min_u32(param->passing == PASS_DIRECT ? (uint32_t)argument_size(param) : max_u32(param->layout.align, 1),
                   BUFFER_ALIGN);
}

static const Signature *with_buffer(Module *module, const Signature *signature)
{
    Signature fixed = *signature;
    Param *params = arena_zeroed(module->arena, Param, fixed.fixed_count + 1);
    for (uint32_t i = 0; i < fixed.fixed_count; i++)
        params[i] = fixed.params[i];
    params[fixed.fixed_count].type = TYPE_PTR;
    fixed.params = params;
    fixed.param_count = fixed.fixed_count + 1;
    fixed.is_variadic = false;
    return intern_signature(module, fixed);
}

static void pack_arguments(Function *fn, Value call)
{
    const Signature *signature = signature_of(fn, call);
    Builder b = builder_before(fn, call);
    uint64_t size = 0;
    for (uint32_t i = signature->fixed_count; i < signature->param_count; i++)
        size = align_up(size, argument_align(fn->module, &signature->params[i])) + argument_size(&signature->params[i]);

    Value buffer = size ? add_slot(fn, size, BUFFER_ALIGN) : const_bits(fn, TYPE_PTR, 0);
    uint64_t offset = 0;
    for (uint32_t i = signature->fixed_count; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        uint32_t align = argument_align(fn->module, param);
        offset = align_up(offset, align);
        Value address = build_offset(&b, buffer, (int64_t)offset), x = operand(fn, call, i + 1);
        if (param->passing == PASS_DIRECT)
            build_store(&b, address, param->type == TYPE_I1 ? build_resize(&b, TYPE_I8, x, false) : x,
                        aligned_access(align));
        else
            build_memcpy(&b, address, x, param->layout.size, min_u32(align, param->layout.align));
        offset += argument_size(param);
    }
    Inst *inst = inst_of(fn, call);
    inst->flags = 0;
    inst->detail = with_buffer(fn->module, signature)->id;
    inst->pooled.count = 1 + signature->fixed_count;
    append_operand(fn, call, buffer);
}

static void take_argument(Function *fn, Value value)
{
    const Signature *signature = signature_of(fn, value);
    const Param *param = signature->result_count ? signature->results : signature->params;
    uint32_t align = argument_align(fn->module, param);
    Builder b = builder_before(fn, value);
    Value list = operand(fn, value, 0), address = build_load(&b, TYPE_PTR, list, natural_access(TYPE_PTR));
    Value padding =
        build_binary_const(&b, OP_AND, build_negate(&b, build_reinterpret(&b, TYPE_I64, address)), align - 1);

    address = build_ptr_add(&b, address, padding, FLAG_INBOUNDS);
    build_store(&b, list, build_offset(&b, address, (int64_t)argument_size(param)), natural_access(TYPE_PTR));
    if (signature->result_count) {
        Value loaded = build_load(&b, param->type == TYPE_I1 ? TYPE_I8 : param->type, address, aligned_access(align));
        replace_value(fn, value, build_convert(&b, OP_TRUNC, param->type, loaded));
    } else {
        build_memcpy(&b, operand(fn, value, 1), address, param->layout.size, min_u32(align, param->layout.align));
        remove_value(fn, value);
    }
}

static void add_buffer_param(Global *global, Module *module)
{
    const Signature *signature = with_buffer(module, global->signature);
    global->signature = signature;
    if (!global->body)
        return;
    ValueArray old = global->body->params;
    function_set_signature(global->body, signature);
    for (uint32_t i = 0; i < old.count; i++)
        replace_value(global->body, old.at[i], global->body->params.at[i]);
}

void expand_variadics(Module *module)
{
    for_each_global (module, global) {
        if (global->kind == GLOBAL_FUNCTION && global->signature->is_variadic)
            add_buffer_param(global, module);
    }
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (op_of(fn, value) == OP_CALL && signature_of(fn, value)->is_variadic) {
                    pack_arguments(fn, value);
                } else if (op_of(fn, value) == OP_VA_ARG) {
                    take_argument(fn, value);
                } else if (op_of(fn, value) == OP_VA_START && fn->params.count) {
                    Builder b = builder_before(fn, value);
                    build_store(&b, operand(fn, value, 0), array_last(&fn->params), natural_access(TYPE_PTR));
                    remove_value(fn, value);
                }
            }
        }
    }
}
