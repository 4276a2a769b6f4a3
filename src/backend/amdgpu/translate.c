/* Builtins that the IR has its own words for become those, so that the optimizer understands them; and the library
 * functions that are about one instruction become builtins. */
#include "backend/amdgpu/backend.h"
#include "base/text.h"
#include "ir/match.h"

#include <string.h>

static Value geometry(Builder *b, Intrinsic intrinsic, uint32_t dimension)
{
    return build_intrinsic(b, intrinsic, TYPE_I32, VALUES(const_bits(b->fn, TYPE_I32, dimension)));
}

static Value ballot(Builder *b, Value condition)
{
    return build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64, VALUES(const_int(b->fn, TYPE_I64, -1), condition));
}

static uint32_t control(const Function *fn, Value call, uint32_t position, uint32_t least, uint32_t most,
                        const char *meaning)
{
    uint64_t number = immediate_of(fn, operand(fn, call, position));
    if (number >= least && number <= most)
        return (uint32_t)number;
    report_error(&fn->module->context->diagnostics, loc_of(fn, call), "argument %u of '%s' is not %s", position + 1,
                 intrinsic_info(inst_of(fn, call)->detail)->builtin, meaning);
    return least;
}

/* From the order and scope at `position`. */
static Access atomic_access(const Function *fn, Value call, uint32_t position)
{
    static const Ordering orderings[] = {ORDER_RELAXED, ORDER_ACQUIRE, ORDER_ACQUIRE,
                                         ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST};
    Access access = {.ordering = orderings[control(fn, call, position, 0, COUNT_OF(orderings) - 1, "a memory order")]};
    access.scope = control(fn, call, position + 1, SCOPE_SYSTEM, SCOPE_THREAD, "a scope") & 7;
    return access;
}

static Value atomic_update(Builder *b, Value call, AtomicOperation operation)
{
    const Function *fn = b->fn;
    Type type = type_of(fn, call);
    Access access = atomic_access(fn, call, 2);

    access.align_log2 = natural_access(type).align_log2;
    access.operation = operation;
    access.is_volatile = is_float(type) && immediate_of(fn, operand(fn, call, 4));
    return build_memory(b, OP_ATOMIC_RMW, type, access, VALUES(operand(fn, call, 0), operand(fn, call, 1)));
}

static void translate_fence(Builder *b, Value call)
{
    Function *fn = b->fn;
    Access access = atomic_access(fn, call, 0);
    uint32_t named = 0;

    for (uint32_t i = 2; i < operand_count(fn, call) && !const_equals(fn, operand(fn, call, i), 0); i++)
        named |= control(fn, call, i, MEMORY_WORD + FENCE_SHARED_ONLY, MEMORY_WORD + FENCE_GLOBAL_ONLY,
                         "\"local\" or \"global\"") -
                 MEMORY_WORD;
    access.operation = named == (FENCE_SHARED_ONLY | FENCE_GLOBAL_ONLY) ? FENCE_ALL_MEMORY : named & 3;
    if (access.ordering != ORDER_RELAXED)
        build_memory(b, OP_FENCE, TYPE_VOID, access, NO_VALUES);
    remove_value(fn, call);
}

static Value compare_to_mask(Builder *b, Value call, Predicate first, Predicate last)
{
    Predicate predicate = control(b->fn, call, 2, first, last, "a predicate for these operands");
    return ballot(b, build_compare(b, predicate, operand(b->fn, call, 0), operand(b->fn, call, 1)));
}

/* A 48-bit address, a 16-bit stride, the number of records, and flags. */
static Value buffer_descriptor(Builder *b, Value call)
{
    Function *fn = b->fn;
    Value address = build_reinterpret(b, TYPE_I64, operand(fn, call, 0));
    Value high = build_resize(b, TYPE_I32, build_binary_const(b, OP_LSHR, address, 32), false);
    Value stride = build_binary_const(b, OP_SHL, build_resize(b, TYPE_I32, operand(fn, call, 1), false), 16);
    Value words[] = {address, NO_VALUE, operand(fn, call, 2), operand(fn, call, 3)};
    Value descriptor = const_undef(fn, type_of(fn, call));

    words[1] = build_binary(b, OP_OR, build_binary_const(b, OP_AND, high, 0xffff), stride);
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        descriptor = build_insert(b, descriptor, build_resize(b, TYPE_I32, words[i], false), i);
    return descriptor;
}

static Value translate_geometry(Builder *b, uint32_t builtin)
{
    uint32_t dimension = (builtin - AMDGCN_WORKITEM_ID_X) % 3;
    switch (builtin - dimension) {
    case AMDGCN_WORKITEM_ID_X: return geometry(b, INTRINSIC_THREAD_ID, dimension);
    case AMDGCN_WORKGROUP_ID_X: return geometry(b, INTRINSIC_BLOCK_ID, dimension);
    case AMDGCN_WORKGROUP_SIZE_X: return geometry(b, INTRINSIC_BLOCK_SIZE, dimension);
    default: {
        Value blocks = geometry(b, INTRINSIC_GRID_SIZE, dimension);
        return build_binary(b, OP_MUL, blocks, geometry(b, INTRINSIC_BLOCK_SIZE, dimension));
    }
    }
}

/* The instructions take an angle in turns, and on CDNA one of at most 256. */
static Value estimate_wave(Builder *b, uint32_t builtin, Value angle)
{
    const double turns_per_radian = 0.15915494309189535;
    Value turns = build_binary(b, OP_FMUL, angle, const_float(b->fn, TYPE_F32, turns_per_radian));
    Value beyond_whole = build_binary(b, OP_FSUB, turns, build_unary(b, OP_RINT, turns));
    return build_amdgcn(b, builtin, TYPE_F32, VALUES(beyond_whole));
}

/* An integer result may be wider than the builtin's. */
static Value translate_builtin(Builder *b, Value call)
{
    Function *fn = b->fn;
    uint32_t builtin = inst_of(fn, call)->detail;
    ValueList operands = operands_of(fn, call);

    if (builtin >= AMDGCN_WORKITEM_ID_X && builtin <= AMDGCN_GRID_SIZE_Z)
        return translate_geometry(b, builtin);
    switch (builtin) {
    case INTRINSIC_ESTIMATE_EXP2: return build_amdgcn(b, AMDGCN_EXP2F, TYPE_F32, VALUES(operands.at[0]));
    case INTRINSIC_ESTIMATE_LOG2: return build_amdgcn(b, AMDGCN_LOGF, TYPE_F32, VALUES(operands.at[0]));
    case INTRINSIC_ESTIMATE_RECIPROCAL: return build_amdgcn(b, AMDGCN_RCPF, TYPE_F32, VALUES(operands.at[0]));
    case INTRINSIC_ESTIMATE_RECIPROCAL_ROOT: return build_amdgcn(b, AMDGCN_RSQF, TYPE_F32, VALUES(operands.at[0]));
    case INTRINSIC_ESTIMATE_SINE: return estimate_wave(b, AMDGCN_SINF, operands.at[0]);
    case INTRINSIC_ESTIMATE_COSINE: return estimate_wave(b, AMDGCN_COSF, operands.at[0]);
    case AMDGCN_WAVEFRONTSIZE: return const_bits(fn, TYPE_I32, target_wave_size(fn->module->target));
    case AMDGCN_IS_SHARED: return build_intrinsic(b, INTRINSIC_IS_SHARED, TYPE_I1, operands);
    case AMDGCN_IS_PRIVATE: return build_intrinsic(b, INTRINSIC_IS_PRIVATE, TYPE_I1, operands);
    case AMDGCN_ALIGNBIT: return build_ternary(b, OP_FSHR, operands.at[0], operands.at[1], operands.at[2]);
    case AMDGCN_BALLOT_W32:
    case AMDGCN_BALLOT_W64: return ballot(b, operands.at[0]);
    case AMDGCN_READ_EXEC:
    case AMDGCN_READ_EXEC_LO:
    case AMDGCN_READ_EXEC_HI:
        return build_binary_const(b, OP_LSHR, build_intrinsic(b, INTRINSIC_ACTIVE_LANES, TYPE_I64, NO_VALUES),
                                  builtin == AMDGCN_READ_EXEC_HI ? 32 : 0);
    case AMDGCN_UICMP:
    case AMDGCN_UICMPL:
    case AMDGCN_SICMP:
    case AMDGCN_SICMPL: return compare_to_mask(b, call, ICMP_EQ, ICMP_SLE);
    case AMDGCN_FCMP:
    case AMDGCN_FCMPF: return compare_to_mask(b, call, FCMP_OEQ, FCMP_UNE);
    case AMDGCN_ATOMIC_INC32:
    case AMDGCN_ATOMIC_INC64: return atomic_update(b, call, ATOMIC_INC_WRAP);
    case AMDGCN_ATOMIC_DEC32:
    case AMDGCN_ATOMIC_DEC64: return atomic_update(b, call, ATOMIC_DEC_WRAP);
    case AMDGCN_DS_FADDF: return atomic_update(b, call, ATOMIC_FADD);
    case AMDGCN_DS_FMINF: return atomic_update(b, call, ATOMIC_FMIN);
    case AMDGCN_DS_FMAXF: return atomic_update(b, call, ATOMIC_FMAX);
    case AMDGCN_MAKE_BUFFER_RSRC: return buffer_descriptor(b, call);
    case AMDGCN_FENCE: translate_fence(b, call); return NO_VALUE;
    default: return NO_VALUE;
    }
}

static Value build_logb(Builder *b, Value x)
{
    Function *fn = b->fn;
    Type type = type_of(fn, x);
    Value exponent = build_amdgcn(b, type == TYPE_F32 ? AMDGCN_FREXP_EXPF : AMDGCN_FREXP_EXP, TYPE_I32, VALUES(x));
    Value usual = build_convert(b, OP_SITOFP, type, build_binary_const(b, OP_SUB, exponent, 1));
    Value magnitude = build_unary(b, OP_FABS, x);
    Value is_finite = build_compare(b, FCMP_OLT, magnitude, const_float(fn, type, __builtin_inf()));
    Value nonzero = build_select(b, is_finite, usual, magnitude);
    return build_select(b, build_compare(b, FCMP_OEQ, x, const_float(fn, type, 0)),
                        const_float(fn, type, -__builtin_inf()), nonzero);
}

static bool is_math_function(const Global *callee, const char *stem, Type type)
{
    const char *name = callee->name->text;
    return starts_with(name, stem) && strcmp(name + strlen(stem), type == TYPE_F32 ? "f" : "") == 0;
}

static Value translate_call(Builder *b, Value call)
{
    const Function *fn = b->fn;
    const Global *callee = direct_callee(fn, call);
    Type type = type_of(fn, call);
    uint32_t count = operand_count(fn, call) - 1;

    if (!callee || callee->is_defined || (type != TYPE_F32 && type != TYPE_F64) || !count ||
        type_of(fn, operand(fn, call, 1)) != type)
        return NO_VALUE;
    if (count == 1 && is_math_function(callee, "logb", type))
        return build_logb(b, operand(fn, call, 1));
    if (count == 2 && type_of(fn, operand(fn, call, 2)) == TYPE_I32 &&
        (is_math_function(callee, "ldexp", type) || is_math_function(callee, "scalbn", type)))
        return build_amdgcn(b, type == TYPE_F32 ? AMDGCN_LDEXPF : AMDGCN_LDEXP, type,
                            VALUES(operand(fn, call, 1), operand(fn, call, 2)));
    return NO_VALUE;
}

void amdgpu_translate_builtins(Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Inst inst = *inst_of(fn, value);
            /* One that the processor lacks stays, to be reported if it is ever reached. */
            if (inst.op != OP_CALL &&
                (inst.op != OP_INTRINSIC || !intrinsic_exists_on(inst.detail, fn->module->target)))
                continue;
            Builder b = builder_before(fn, value);
            Value result = inst.op == OP_CALL ? translate_call(&b, value) : translate_builtin(&b, value);
            if (result)
                replace_value(fn, value,
                              type_of(fn, result) == inst.type ? result : build_resize(&b, inst.type, result, false));
        }
    }
}
