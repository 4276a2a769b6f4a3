/* Reading affine forms, and arithmetic on them.
 *
 * Method: walk down from the value, carrying what it is multiplied by and how it is extended.
 * Cost:   bounded by a limit on depth. */
#include "ir/affine/form.h"

#include "ir/analysis/known_bits.h"

#include <assert.h>

enum { DEEPEST_OPERATION = 10 };

typedef struct FormReader {
    const Function *fn;
    const AffineRules *rules;
    Affine *form;
} FormReader;

static int64_t wrapping_sum(int64_t x, int64_t y)
{
    return (int64_t)((uint64_t)x + (uint64_t)y);
}

static int64_t wrapping_product(int64_t x, int64_t y)
{
    return (int64_t)((uint64_t)x * (uint64_t)y);
}

static int64_t extended_constant(const Function *fn, AffineFactor constant)
{
    return constant.extension == OP_ZEXT ? (int64_t)immediate_of(fn, constant.value) : signed_const(fn, constant.value);
}

/* ---- Terms ---- */

static bool append_term(Affine *form, const AffineTerm *term)
{
    if (!term->factor_count)
        form->constant = wrapping_sum(form->constant, term->scale);
    else if (form->count < MOST_AFFINE_TERMS)
        form->terms[form->count++] = *term;
    else
        return false;
    return true;
}

static uint32_t count_factor(const AffineTerm *term, AffineFactor factor)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < term->factor_count; i++)
        count += term->factors[i].value == factor.value && term->factors[i].extension == factor.extension;
    return count;
}

static bool have_same_factors(const AffineTerm *x, const AffineTerm *y)
{
    bool are_same = x->factor_count == y->factor_count;
    for (uint32_t i = 0; are_same && i < x->factor_count; i++)
        are_same = count_factor(x, x->factors[i]) == count_factor(y, x->factors[i]);
    return are_same;
}

static bool join_term(Affine *form, const AffineTerm *term)
{
    for (uint32_t i = 0; i < form->count; i++) {
        if (have_same_factors(&form->terms[i], term)) {
            form->terms[i].scale = wrapping_sum(form->terms[i].scale, term->scale);
            return true;
        }
    }
    return append_term(form, term);
}

void tidy_affine(Affine *form)
{
    uint32_t bits = element_bits(form->type), count = form->count, kept = 0;
    form->count = 0;
    for (uint32_t i = 0; i < count; i++)
        join_term(form, &form->terms[i]);
    for (uint32_t i = 0; i < form->count; i++) {
        form->terms[i].scale = sign_extend((uint64_t)form->terms[i].scale, bits);
        if (form->terms[i].scale)
            form->terms[kept++] = form->terms[i];
    }
    form->count = kept;
    form->constant = sign_extend((uint64_t)form->constant, bits);
}

bool add_affine(Affine *sum, const Affine *other, int64_t scale)
{
    assert(sum != other && element_bits(sum->type) == element_bits(other->type));
    sum->constant = wrapping_sum(sum->constant, wrapping_product(other->constant, scale));
    for (uint32_t i = 0; i < other->count; i++) {
        AffineTerm term = other->terms[i];
        term.scale = wrapping_product(term.scale, scale);
        if (!join_term(sum, &term))
            return false;
    }
    tidy_affine(sum);
    return true;
}

void substitute_factor(const Function *fn, AffineTerm *term, uint32_t position, Value value)
{
    assert(position < term->factor_count);
    AffineFactor *factor = &term->factors[position];
    factor->value = value;
    if (is_const(fn, value) && !is_pointer(type_of(fn, value))) {
        term->scale = wrapping_product(term->scale, extended_constant(fn, *factor));
        *factor = term->factors[--term->factor_count];
    }
}

/* ---- Reading ---- */

static bool add_part(const FormReader *r, AffineFactor part, const AffineTerm *multiplier, uint32_t depth);

/* Whether an `or` or a sum adds a constant to bits that are zero, so that nothing carries. */
static bool fills_zeros(const Function *fn, Value value)
{
    Value constant = right_of(fn, value);
    return is_const(fn, constant) && signed_const(fn, constant) >= 0 &&
           !(immediate_of(fn, constant) & ~known_bits(fn, left_of(fn, value)).zeros);
}

static bool is_exact_sum(const FormReader *r, AffineFactor sum)
{
    const Function *fn = r->fn;
    bool is_or = op_of(fn, sum.value) == OP_OR;
    if (!is_or && commutes_with_extension(fn, sum.value, sum.extension))
        return true;
    if (!r->rules->uses_known_bits)
        return false;
    if (fills_zeros(fn, sum.value))
        return true;
    /* Two values that are each below half the range cannot wrap, except into the sign. */
    return !is_or && is_known_nonnegative(fn, right_of(fn, sum.value)) &&
           is_known_nonnegative(fn, left_of(fn, sum.value)) &&
           (sum.extension == OP_ZEXT || is_known_nonnegative(fn, sum.value));
}

/* Two extensions in a row are the inner one, unless that would spread a sign which the outer one does not. */
static bool can_strip_extension(const Function *fn, AffineFactor part)
{
    return op_of(fn, part.value) == OP_ZEXT || (op_of(fn, part.value) == OP_SEXT && part.extension != OP_ZEXT);
}

static AffineFactor strip_extension(const Function *fn, AffineFactor part)
{
    return (AffineFactor){left_of(fn, part.value), op_of(fn, part.value)};
}

static bool add_multiple(const FormReader *r, AffineFactor part, AffineTerm multiplier, int64_t scale, uint32_t depth)
{
    multiplier.scale = wrapping_product(multiplier.scale, scale);
    bool vanishes = !sign_extend((uint64_t)multiplier.scale, element_bits(r->form->type));
    return !vanishes && add_part(r, part, &multiplier, depth);
}

static bool add_product(const FormReader *r, AffineFactor x, AffineFactor y, AffineTerm multiplier, uint32_t depth)
{
    const AffineRules *rules = r->rules;
    if (is_const(r->fn, y.value))
        return add_multiple(r, x, multiplier, extended_constant(r->fn, y), depth);
    /* The last place is for what the strides multiply. */
    if (!rules->is_stride || multiplier.factor_count + 1 == MOST_AFFINE_FACTORS)
        return false;
    bool is_second = rules->is_stride(rules->context, y.value);
    if (!is_second && !rules->is_stride(rules->context, x.value))
        return false;
    AffineFactor stride = is_second ? y : x;
    if (can_strip_extension(r->fn, stride))
        stride = strip_extension(r->fn, stride);
    multiplier.factors[multiplier.factor_count++] = stride;
    return add_part(r, is_second ? x : y, &multiplier, depth);
}

/* False if the part is no sum or multiple of its operands, or if there is no room. Some terms may be added by then. */
static bool add_operands(const FormReader *r, AffineFactor part, const AffineTerm *multiplier, uint32_t depth)
{
    const Function *fn = r->fn;
    Opcode op = op_of(fn, part.value);
    AffineFactor x = {left_of(fn, part.value), part.extension}, y = {right_of(fn, part.value), part.extension};
    bool is_exact = commutes_with_extension(fn, part.value, part.extension);
    uint64_t shift;
    switch (op) {
    case OP_SEXT:
    case OP_ZEXT: return can_strip_extension(fn, part) && add_part(r, strip_extension(fn, part), multiplier, depth);
    case OP_TRUNC:
        return !part.extension && element_bits(type_of(fn, x.value)) <= 64 && add_part(r, x, multiplier, depth);
    case OP_PTR_ADD:
    case OP_ADD:
    case OP_OR: return is_exact_sum(r, part) && add_part(r, x, multiplier, depth) && add_part(r, y, multiplier, depth);
    case OP_SUB: return is_exact && add_part(r, x, multiplier, depth) && add_multiple(r, y, *multiplier, -1, depth);
    /* Turning every bit subtracts from all ones, and never borrows. */
    case OP_XOR:
        return is_all_ones(fn, y.value) && add_part(r, y, multiplier, depth) &&
               add_multiple(r, x, *multiplier, -1, depth);
    case OP_MUL: return is_exact && add_product(r, x, y, *multiplier, depth);
    default:
        assert(op == OP_SHL);
        return is_exact && match_const(fn, y.value, &shift) && shift < element_bits(type_of(fn, x.value)) &&
               add_multiple(r, x, *multiplier, (int64_t)((uint64_t)1 << shift), depth);
    }
}

static bool may_look_into(const FormReader *r, AffineFactor part)
{
    switch (op_of(r->fn, part.value)) {
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_PTR_ADD:
    case OP_ADD:
    case OP_OR:
    case OP_SUB:
    case OP_XOR:
    case OP_MUL:
    case OP_SHL: return !r->rules->keeps_whole || !r->rules->keeps_whole(r->rules->context, part);
    default: return false;
    }
}

/* Adds the part times the multiplier. False if there is no room. */
static bool add_part(const FormReader *r, AffineFactor part, const AffineTerm *multiplier, uint32_t depth)
{
    Affine *form = r->form;
    if (depth && may_look_into(r, part)) {
        uint32_t old_count = form->count;
        int64_t old_constant = form->constant;
        if (add_operands(r, part, multiplier, depth - 1) &&
            (!r->rules->seeks_constant || form->constant != old_constant))
            return true;
        form->count = old_count;
        form->constant = old_constant;
    }
    AffineTerm term = *multiplier;
    assert(term.factor_count < MOST_AFFINE_FACTORS);
    term.factors[term.factor_count++] = part;
    substitute_factor(r->fn, &term, term.factor_count - 1, part.value);
    return append_term(form, &term);
}

static void read_form(const Function *fn, AffineFactor whole, Type type, const AffineRules *rules, Affine *form)
{
    assert(!is_float(type) && element_bits(type) <= 64);
    form->type = type;
    form->count = 0;
    form->constant = 0;
    add_part(&(FormReader){fn, rules, form}, whole, &(AffineTerm){.scale = 1}, DEEPEST_OPERATION);
    tidy_affine(form);
}

void read_affine(const Function *fn, Value value, const AffineRules *rules, Affine *form)
{
    read_form(fn, (AffineFactor){value, OP_NONE}, type_of(fn, value), rules, form);
}

void read_extended_affine(const Function *fn, AffineFactor whole, const AffineRules *rules, Affine *form)
{
    assert(whole.extension || element_bits(type_of(fn, whole.value)) == 64);
    read_form(fn, whole, TYPE_I64, rules, form);
}

bool constant_distance(const Function *fn, Value from, Value to, int64_t *distance)
{
    Affine start, difference;
    read_affine(fn, from, &(AffineRules){0}, &start);
    read_affine(fn, to, &(AffineRules){0}, &difference);
    if (!add_affine(&difference, &start, -1) || difference.count)
        return false;
    *distance = difference.constant;
    return true;
}
