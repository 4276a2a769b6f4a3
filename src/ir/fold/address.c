/* Addresses: code for an affine form, and the folder's rule that an address adds its constant last. */
#include "ir/affine/form.h"
#include "ir/fold/rules.h"

#include <assert.h>

enum { MOST_SCALINGS = 3 };

static bool is_pointer_term(const Function *fn, const AffineTerm *term)
{
    return is_pointer(type_of(fn, term->factors[0].value));
}

/* The greatest that divides the scales of all the integer terms. */
static int64_t common_scale(const Function *fn, const Affine *form)
{
    int64_t divisor = 0;
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        if (term->scale == INT64_MIN)
            return 1;
        if (!is_pointer_term(fn, term))
            divisor = common_divisor(divisor, max_i64(term->scale, -term->scale));
    }
    return max_i64(divisor, 1);
}

static Value build_factors(Builder *b, Type type, const AffineTerm *term)
{
    Value product = NO_VALUE;
    for (const AffineFactor *factor = term->factors; factor < term->factors + term->factor_count; factor++) {
        assert(factor->extension || element_bits(type_of(b->fn, factor->value)) >= element_bits(type));
        Value resized = build_resize(b, type, factor->value, factor->extension == OP_SEXT);
        product = product ? build_binary(b, OP_MUL, product, resized) : resized;
    }
    return product;
}

Value build_affine(Builder *b, const Affine *form)
{
    Function *fn = b->fn;
    Type type = as_integer(form->type);
    int64_t divisor = common_scale(fn, form);
    Value base = NO_VALUE, sum = NO_VALUE;
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        if (is_pointer_term(fn, term)) {
            assert(is_pointer(form->type) && !base && term->scale == 1 && term->factor_count == 1);
            base = term->factors[0].value;
            continue;
        }
        Value part = build_factors(b, type, term);
        if (term->scale != divisor)
            part = build_binary_const(b, OP_MUL, part, term->scale / divisor);
        sum = sum ? build_binary(b, OP_ADD, sum, part) : part;
    }
    sum = sum ? build_binary_const(b, OP_MUL, sum, divisor) : const_bits(fn, type, 0);
    if (!is_pointer(form->type))
        return form->constant ? build_binary_const(b, OP_ADD, sum, form->constant) : sum;
    base = build_ptr_add(b, base ? base : const_bits(fn, form->type, 0), sum, 0);
    return build_ptr_add(b, base, const_int(fn, type, form->constant), 0);
}

/* Rebuilding a sum of two variables would repeat its work, since it may have other uses. And `~x` is shorter
 * than `-x - 1`. */
static bool keeps_whole(const void *fn, AffineFactor part)
{
    bool has_one_variable = is_extension(fn, part.value) || is_const(fn, right_of(fn, part.value));
    return !has_one_variable || op_of(fn, part.value) == OP_XOR;
}

/* Every offset that is built comes here, and most fail this quick test. */
static bool may_have_constant(const Function *fn, Value offset)
{
    for (uint32_t i = 0; i < MOST_SCALINGS; i++) {
        if (!is_extension(fn, offset) && op_of(fn, offset) != OP_SHL && op_of(fn, offset) != OP_MUL)
            break;
        offset = left_of(fn, offset);
    }
    return op_of(fn, offset) == OP_ADD && is_const(fn, right_of(fn, offset));
}

/* Takes the constant out of `*offset`, if it is one that an address mode could hold. */
static uint64_t take_constant(Builder *b, Value *offset)
{
    AffineRules rules = {.context = b->fn, .keeps_whole = keeps_whole, .seeks_constant = true};
    Affine form;
    read_affine(b->fn, *offset, &rules, &form);
    int64_t constant = form.constant;
    if (!constant || !fits_signed(constant, 32))
        return 0;
    form.constant = 0;
    *offset = build_affine(b, &form);
    return (uint64_t)constant;
}

Value fold_ptr_add(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value pointer = inst->args[0], offset = inst->args[1], base = pointer;
    Type offset_type = type_of(fn, offset);
    uint64_t added, earlier = 0;
    bool has_earlier = match_with_const(fn, pointer, OP_PTR_ADD, &base, &earlier);
    if (match_const(fn, offset, &added)) {
        if (!added)
            return pointer;
        if (op_of(fn, pointer) == OP_GLOBAL)
            return const_global(fn, global_of(fn, pointer),
                                (int64_t)(immediate_of(fn, pointer) + (uint64_t)signed_const(fn, offset)));
        if (!has_earlier)
            return NO_VALUE;
        return become(b, inst, OP_PTR_ADD, inst->flags & flags_of(fn, pointer), base,
                      const_bits(fn, offset_type, earlier + added));
    }

    /* Neighbouring accesses then share one base, which is what alias analysis and address modes want. */
    added = may_have_constant(fn, offset) ? take_constant(b, &offset) : 0;
    if (!added && !has_earlier)
        return NO_VALUE;
    Value moved = build_ptr_add(b, base, offset, 0);
    return become(b, inst, OP_PTR_ADD, 0, moved, const_bits(fn, offset_type, added + earlier));
}
