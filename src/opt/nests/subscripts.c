/* Bounds and subscripts as linear forms.
 *
 *     a[(i + 1) * n + j], of doubles   =>   strides 1 and 8 n, with subscripts 8 j and i + 1
 *
 * Method: an array's strides are guessed from what its counters are multiplied by, and each term of an address goes to
 *         the largest stride that divides it. Any guess gives the right address. That different subscripts give
 *         different addresses is left to the checks.
 * Cost:   linear in the references. */
#include "opt/nests/nest.h"

#include <stdlib.h>
#include <string.h>

/* A constant stride makes a dimension if it is this many times the one before it. */
enum { SHORTEST_DIMENSION = 4 };
/* With larger scales, sums of their products might overflow. */
static const int64_t largest_scale = (int64_t)1 << 40, largest_bound_scale = 64;

void add_linear(Linear *sum, const Linear *other, int64_t scale)
{
    sum->constant = (int64_t)((uint64_t)sum->constant + (uint64_t)other->constant * (uint64_t)scale);
    for (uint32_t i = 0; i < MOST_LEVELS; i++)
        sum->counters[i] = (int64_t)((uint64_t)sum->counters[i] + (uint64_t)other->counters[i] * (uint64_t)scale);
    for (uint32_t i = 0; i < MOST_PARAMETERS; i++)
        sum->parameters[i] = (int64_t)((uint64_t)sum->parameters[i] + (uint64_t)other->parameters[i] * (uint64_t)scale);
}

Linear extreme_of(const Linear *form, const Level *level, bool is_highest)
{
    Linear extreme = *form;
    for (uint32_t depth = level->depth + 1; depth--;) {
        int64_t scale = extreme.counters[depth];
        const Level *loop = level->around[depth];
        extreme.counters[depth] = 0;
        add_linear(&extreme, (scale > 0) == is_highest ? &loop->highest : &loop->lowest, scale);
    }
    return extreme;
}

Stride stride_in(const Reference *reference, const Level *level)
{
    if (!is_within(reference->level, level))
        return STRIDE_NONE;
    if (!reference->array)
        return STRIDE_FAR;
    for (uint32_t i = 1; i < reference->array->dimension_count; i++) {
        if (reference->subscripts[i].counters[level->depth])
            return STRIDE_FAR;
    }
    int64_t bytes = llabs(reference->subscripts[0].counters[level->depth]);
    if (!bytes)
        return STRIDE_NONE;
    return bytes == reference->size && llabs(level->step) == 1 ? STRIDE_UNIT : STRIDE_FAR;
}

bool have_same_address(const Reference *a, const Reference *b)
{
    return a->array && a->array == b->array && a->level == b->level &&
           memcmp(a->subscripts, b->subscripts, sizeof a->subscripts) == 0;
}

Value array_base(Function *fn, Value address)
{
    int64_t offset = 0;
    return address_base(fn, address_root(fn, address), &offset);
}

/* ---- Terms ---- */

/* A term of an affine form: a product of steady values, perhaps times one counter. */
typedef struct Term {
    AffineTerm product;
    const Level *counter;
} Term;

typedef struct Sum {
    int64_t constant;
    uint32_t count;
    Term terms[MOST_AFFINE_TERMS];
} Sum;

static bool is_steady(const void *nest, Value value)
{
    return freedom_of(nest, value) == VALUE_STEADY;
}

static bool is_within_scale(int64_t number, int64_t limit)
{
    return number >= -limit && number <= limit;
}

bool is_constant_form(const Linear *form)
{
    Linear constant = {.constant = form->constant};
    return memcmp(form, &constant, sizeof constant) == 0;
}

/* The loop around `level` whose counter, extended as its test reads it, is this factor. */
static const Level *counter_level(const Level *level, AffineFactor factor)
{
    for (uint32_t depth = 0; level && depth <= level->depth; depth++) {
        const Level *loop = level->around[depth];
        if (loop->exit.counter.phi != factor.value)
            continue;
        bool is_nonnegative = is_constant_form(&loop->lowest) && loop->lowest.constant >= 0;
        if (factor.extension == OP_ZEXT)
            return !loop->is_signed || is_nonnegative ? loop : NULL;
        return loop->is_signed || !factor.extension ? loop : NULL;
    }
    return NULL;
}

static bool read_term(const Nest *nest, const Level *level, const AffineTerm *whole, Term *term)
{
    *term = (Term){.product.scale = whole->scale};
    for (uint32_t i = 0; i < whole->factor_count; i++) {
        AffineFactor factor = whole->factors[i];
        if (is_pointer(type_of(nest->fn, factor.value)))
            return false;
        if (is_steady(nest, factor.value))
            term->product.factors[term->product.factor_count++] = factor;
        else if (term->counter || !(term->counter = counter_level(level, factor)))
            return false;
    }
    return is_within_scale(whole->scale, largest_scale);
}

/* Leaves out `base`, the pointer that an address starts from. */
static bool read_sum(const Nest *nest, const Level *level, AffineFactor whole, Value base, Sum *sum)
{
    Function *fn = nest->fn;
    Affine form;
    read_extended_affine(fn, whole, &(AffineRules){.context = nest, .is_stride = is_steady}, &form);
    *sum = (Sum){.constant = form.constant};
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++) {
        Value first = term->factors[0].value;
        if (base && is_pointer(type_of(fn, first)) && op_of(fn, first) != OP_PTR_ADD) {
            if (term->scale != 1 || address_base(fn, first, &sum->constant) != base)
                return false;
            base = NO_VALUE;
        } else if (!read_term(nest, level, term, &sum->terms[sum->count++])) {
            return false;
        }
    }
    return !base && is_within_scale(sum->constant, largest_scale);
}

/* Whether `product` has all the factors of `divisor`. If so, they are taken out. */
static bool cancel_factors(AffineTerm *product, const AffineTerm *divisor)
{
    AffineTerm rest = *product;
    for (const AffineFactor *factor = divisor->factors; factor < divisor->factors + divisor->factor_count; factor++) {
        uint32_t i = 0;
        while (i < rest.factor_count &&
               (rest.factors[i].value != factor->value || rest.factors[i].extension != factor->extension))
            i++;
        if (i == rest.factor_count)
            return false;
        rest.factors[i] = rest.factors[--rest.factor_count];
    }
    *product = rest;
    return true;
}

static bool are_like_terms(AffineTerm a, const AffineTerm *b)
{
    return cancel_factors(&a, b) && !a.factor_count;
}

/* Adds the term with another scale. False if it is not linear, or if there are too many parameters. */
static bool add_term(Nest *nest, Linear *form, Term term, int64_t scale)
{
    if (term.counter) {
        form->counters[term.counter->depth] += scale;
        return !term.product.factor_count;
    }
    if (!term.product.factor_count) {
        form->constant += scale;
        return true;
    }
    uint32_t i = 0;
    while (i < nest->parameters.count && !are_like_terms(term.product, &nest->parameters.at[i]))
        i++;
    if (i == MOST_PARAMETERS)
        return false;
    term.product.scale = 1;
    if (i == nest->parameters.count)
        array_push(nest->arena, &nest->parameters, term.product);
    form->parameters[i] += scale;
    return true;
}

/* ---- Bounds ---- */

static bool read_bound(Nest *nest, const Level *level, Value value, Linear *form)
{
    AffineFactor whole = {value, level->is_signed ? OP_SEXT : OP_ZEXT};
    if (type_of(nest->fn, value) == TYPE_I64)
        whole.extension = OP_NONE;
    Sum sum;
    const Level *parent = level->depth ? level->around[level->depth - 1] : NULL;
    if (freedom_of(nest, value) == VALUE_BOUND || !read_sum(nest, parent, whole, NO_VALUE, &sum))
        return false;
    form->constant = sum.constant;
    for (const Term *term = sum.terms; term < sum.terms + sum.count; term++) {
        if (!is_within_scale(term->product.scale, largest_bound_scale) ||
            !add_term(nest, form, *term, term->product.scale))
            return false;
    }
    return true;
}

bool read_bounds(Nest *nest, Level *level)
{
    const CountedExit *exit = &level->exit;
    Predicate stays = exit->stays;
    level->step = signed_const(nest->fn, exit->counter.step);
    level->is_signed = predicate_is_signed(stays);
    bool ascends = IS_AMONG(stays, ICMP_SLT, ICMP_SLE, ICMP_ULT), is_strict = stays != ICMP_SLE && stays != ICMP_SGE;
    bool is_known_test = level->is_signed || stays == ICMP_ULT;
    if (!is_known_test || !level->step || ascends != (level->step > 0) || !is_within_scale(level->step, INT32_MAX))
        return false;
    bool has_promise = level->is_signed && flags_of(nest->fn, exit->counter.next) & FLAG_NSW;
    if (!has_promise && !(is_strict && llabs(level->step) == 1))
        return false;
    Linear *first = ascends ? &level->lowest : &level->highest, *last = ascends ? &level->highest : &level->lowest;
    if (!read_bound(nest, level, exit->counter.start, first) || !read_bound(nest, level, exit->bound, last))
        return false;
    if (is_strict)
        last->constant += ascends ? -1 : 1;
    return true;
}

/* ---- Strides ---- */

typedef Array(Term) TermArray;

/* Constants come first. Of two variable strides, the one of the inner loop is likely to be the smaller. */
static bool is_smaller_stride(const Term *a, const Term *b)
{
    if (a->product.factor_count != b->product.factor_count)
        return a->product.factor_count < b->product.factor_count;
    if (are_like_terms(a->product, &b->product))
        return a->product.scale < b->product.scale;
    return a->counter->depth > b->counter->depth;
}

static void insert_stride(Arena *arena, TermArray *strides, Term term)
{
    term.product.scale = llabs(term.product.scale);
    array_push(arena, strides, term);
    for (uint32_t i = strides->count - 1; i && is_smaller_stride(&term, &strides->at[i - 1]); i--) {
        strides->at[i] = strides->at[i - 1];
        strides->at[i - 1] = term;
    }
}

static bool makes_dimension(const NestArray *array, const AffineTerm *stride, int64_t element_size)
{
    for (uint32_t i = array->dimension_count; i--;) {
        int64_t below = i ? array->strides[i].scale : element_size;
        if (are_like_terms(*stride, &array->strides[i]))
            return !stride->factor_count && stride->scale % below == 0 && stride->scale >= SHORTEST_DIMENSION * below;
    }
    return true;
}

static void guess_strides(Nest *nest, NestArray *array, const Sum *addresses)
{
    TermArray strides = {0};
    uint32_t element_size = 1;
    for (uint32_t i = 0; i < nest->references.count; i++) {
        if (nest->references.at[i].array != array)
            continue;
        element_size = max_u32(element_size, nest->references.at[i].size);
        for (const Term *term = addresses[i].terms; term < addresses[i].terms + addresses[i].count; term++) {
            if (term->counter)
                insert_stride(nest->arena, &strides, *term);
        }
    }
    array->strides[array->dimension_count++] = (AffineTerm){.scale = 1};
    for (uint32_t i = 0; i < strides.count && array->dimension_count < MOST_DIMENSIONS && !array->has_row_pointers;
         i++) {
        if (makes_dimension(array, &strides.at[i].product, element_size))
            array->strides[array->dimension_count++] = strides.at[i].product;
    }
}

/* ---- Subscripts ---- */

/* Spreads a term over the constant strides, as the digits of a number. A subscript that has no variable part is taken
 * to count from zero, and any other may have a small negative offset. */
static bool spread_term(Nest *nest, Reference *reference, Term term)
{
    const NestArray *array = reference->array;
    bool is_offset = !term.counter && !term.product.factor_count;
    int64_t rest = term.product.scale;
    for (uint32_t i = 0;; i++) {
        Linear *subscript = &reference->subscripts[i];
        if (i + 1 == array->dimension_count || array->strides[i + 1].factor_count)
            return !rest || add_term(nest, subscript, term, rest);
        int64_t radix = array->strides[i + 1].scale / array->strides[i].scale, digit = (rest % radix + radix) % radix;
        if (2 * digit > radix && !(is_offset && is_constant_form(subscript)))
            digit -= radix;
        if (digit && !add_term(nest, subscript, term, digit))
            return false;
        rest = (rest - digit) / radix;
    }
}

static bool place_term(Nest *nest, Reference *reference, Term term)
{
    const NestArray *array = reference->array;
    for (uint32_t i = array->dimension_count - 1; array->strides[i].factor_count; i--) {
        int64_t scale = array->strides[i].scale;
        if (term.product.scale % scale == 0 && cancel_factors(&term.product, &array->strides[i]))
            return add_term(nest, &reference->subscripts[i], term, term.product.scale / scale);
    }
    return spread_term(nest, reference, term);
}

static NestArray *array_at(Nest *nest, Value base, bool has_row_pointers)
{
    for (uint32_t i = 0; i < nest->arrays.count; i++) {
        if (nest->arrays.at[i]->base == base && nest->arrays.at[i]->has_row_pointers == has_row_pointers)
            return nest->arrays.at[i];
    }
    NestArray *array = arena_new(nest->arena, NestArray);
    array->base = base;
    array->has_row_pointers = has_row_pointers;
    array_push(nest->arena, &nest->arrays, array);
    return array;
}

static bool is_out_of_reach(const Nest *nest, const Reference *load)
{
    for (const Reference *other = nest->references.at; other < nest->references.at + nest->references.count; other++) {
        if (other->is_store && (other == load || may_share_object(nest->aliasing, load->access, other->access)))
            return false;
    }
    return true;
}

/* The load that gives the reference its pointer, or null. */
static const Reference *row_pointer_of(const Nest *nest, const Reference *reference)
{
    Value base = address_root(nest->fn, left_of(nest->fn, reference->access));
    for (const Reference *earlier = nest->references.at; earlier < reference; earlier++) {
        if (earlier->access == base && !is_steady(nest, base))
            return earlier;
    }
    return NULL;
}

/* Whether the checks may read all the pointers that this load will, and whether the nest is deep enough to repay it. */
static bool is_from_row_table(const Nest *nest, const Reference *load, const Sum *address)
{
    bool is_deep = false, is_aligned = address->constant % load->size == 0;
    for (uint32_t i = 0; i < nest->levels.count; i++)
        is_deep |= nest->levels.at[i]->depth >= 2;
    if (!is_deep || !load->array || load->array->has_row_pointers)
        return false;
    for (const Term *term = address->terms; term < address->terms + address->count; term++) {
        is_aligned &= term->product.scale % load->size == 0;
        if (term->counter && (llabs(term->counter->step) != 1 || llabs(term->product.scale) != load->size))
            return false;
    }
    return is_aligned && demand_to_run(nest, load->level, block_of(nest->fn, load->access));
}

static bool find_array(Nest *nest, uint32_t index, Sum *addresses)
{
    Reference *reference = &nest->references.at[index];
    const Reference *row = row_pointer_of(nest, reference);
    Value address = left_of(nest->fn, reference->access), base = array_base(nest->fn, address);
    if (freedom_of(nest, address) == VALUE_BOUND ||
        !(row ? is_from_row_table(nest, row, &addresses[row - nest->references.at]) : is_steady(nest, base)) ||
        !read_sum(nest, reference->level, (AffineFactor){address, OP_NONE}, base, &addresses[index]))
        return is_out_of_reach(nest, reference);
    reference->array = array_at(nest, row ? row->array->base : base, row);
    reference->array->is_written |= reference->is_store;
    return true;
}

static bool add_row_subscripts(Nest *nest)
{
    for (Reference *reference = nest->references.at; reference < nest->references.at + nest->references.count;
         reference++) {
        if (!reference->array || !reference->array->has_row_pointers)
            continue;
        const Reference *row = row_pointer_of(nest, reference);
        if (row->array->dimension_count != 1)
            return false;
        reference->array->dimension_count = 2;
        reference->subscripts[1] = row->subscripts[0];
    }
    return true;
}

bool read_subscripts(Nest *nest)
{
    Sum *addresses = arena_uninitialized(nest->arena, Sum, nest->references.count);
    for (uint32_t i = 0; i < nest->references.count; i++) {
        if (!find_array(nest, i, addresses))
            return false;
    }
    for (uint32_t i = 0; i < nest->arrays.count; i++)
        guess_strides(nest, nest->arrays.at[i], addresses);
    for (uint32_t i = 0; i < nest->references.count; i++) {
        Reference *reference = &nest->references.at[i];
        if (!reference->array)
            continue;
        for (uint32_t t = 0; t < addresses[i].count; t++) {
            if (!place_term(nest, reference, addresses[i].terms[t]))
                return false;
        }
        spread_term(nest, reference, (Term){.product.scale = addresses[i].constant});
    }
    return add_row_subscripts(nest);
}
