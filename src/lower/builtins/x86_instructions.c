/* What the intrinsics of <immintrin.h> leave in the tree: checks of the processor, and single instructions. */
#include "ir/intrinsics/x86.h"
#include "lower/lowering.h"

#include <string.h>

static const char *text_of(const Expr *pointer)
{
    while (pointer->kind != EXPR_STRING)
        pointer = pointer->operand;
    return (const char *)pointer->string->bytes.at;
}

/* Only code that is emitted is checked, since headers hold unused functions for other processors. */
void check_x86_features(FunctionLowering *fl, const Expr *needs)
{
    Module *module = fl->unit->module;
    Cpu cpu = cpu_of(module, fl->fn->global);
    FeatureSet missing = (FeatureSet)needs->arguments[1]->integer & ~cpu.assumed;
    if (!missing)
        return;
    const char *name =
        feature_rows[has_features(missing, FEATURE(AVX512F)) ? FEATURE_AVX512F : log2_floor(missing)].name;
    report_error(diagnostics_of(fl->unit), needs->loc,
                 "'%s' needs the target feature '%s'; add -m%s, or target(\"%s\")", text_of(needs->arguments[0]), name,
                 name, name);
    /* Once in a function is enough. */
    cpu.assumed |= missing;
    set_cpu(module, fl->fn->global, cpu);
}

static Type mask_of_bits(Type integer)
{
    return vector_type(TYPE_I1, type_bits(integer));
}

Value lower_x86_instruction(FunctionLowering *fl, const Expr *expr)
{
    X86Use use = {.bits = (uint32_t)expr->arguments[X86_USE_OPERAND]->integer};
    const char *text = text_of(expr->arguments[X86_MNEMONIC_OPERAND]);
    char mnemonic[X86_MNEMONIC_SIZE + 1] = {0};
    strncpy(mnemonic, text, X86_MNEMONIC_SIZE);
    Value operands[X86_MOST_OPERANDS] = {const_from_bytes(fl->fn, vector_type(TYPE_I8, X86_MNEMONIC_SIZE), mnemonic)};
    Type type = lower_type(fl->unit, expr->type);
    bool reads = false;
    for (uint32_t i = X86_USE_OPERAND; i < expr->argument_count; i++) {
        operands[i] = lower_value(fl, expr->arguments[i]);
        reads |= is_pointer(type_of(fl->fn, operands[i]));
    }
    fl->b.loc = expr->loc;
    if (use.is_masked) {
        Value *mask = &operands[expr->argument_count - 1 - use.merges];
        *mask = build_convert(&fl->b, OP_BITCAST, mask_of_bits(type_of(fl->fn, *mask)), *mask);
    }
    Intrinsic intrinsic = reads ? INTRINSIC_X86_LOAD : INTRINSIC_X86_COMPUTE;
    Value result =
        build_intrinsic(&fl->b, type == TYPE_VOID ? INTRINSIC_X86_ACT : intrinsic,
                        use.gives_mask ? mask_of_bits(type) : type, (ValueList){operands, expr->argument_count});
    return use.gives_mask ? build_convert(&fl->b, OP_BITCAST, type, result) : result;
}
