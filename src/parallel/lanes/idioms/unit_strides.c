/* Strides that are known only at run time, and may well be 1, as the increments of BLAS are. The loop then gets a
 * version in which they are.
 *
 * Method: the stride of each address is read from its affine form.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

/* In elements: a stride of one record, such as a complex number, will do as well. */
enum { LARGEST_RECORD = 4 };

static bool read_stride(const SimpleLoop *loop, Value address, Affine *stride)
{
    Affine form;
    if (!read_in_nest(loop, address, &form))
        return false;
    find_stride(loop, &form, stride);
    return true;
}

/* If a loop around it takes small steps, then the access walks down a column, and its stride is a row's length. */
static bool walks_down_column(const SimpleLoop *loop, Value address)
{
    for (const Loop *around = loop->loop->parent; around; around = around->parent) {
        SimpleLoop outer;
        Affine stride;
        if (!match_simple_loop(loop->fn, loop->forest, around, &outer) || !read_stride(&outer, address, &stride))
            return false;
        if (!stride.count && stride.constant)
            return true;
    }
    return false;
}

/* False if the access has a variable stride that is not worth a guess. */
static bool guess_stride(const SimpleLoop *loop, Value access, Arena *arena, Assumptions *guesses)
{
    const Function *fn = loop->fn;
    Value address = operand(fn, access, 0);
    Affine stride;
    if (!read_stride(loop, address, &stride) || !stride.count)
        return true;
    const AffineTerm *term = &stride.terms[0];
    Value factor = term->factors[0].value;
    int64_t size = type_size(accessed_type(fn, access));
    bool is_small = term->scale >= -LARGEST_RECORD * size && term->scale <= LARGEST_RECORD * size;
    if (stride.count > 1 || stride.constant || term->factor_count > 1 || !is_small || is_constant(fn, factor) ||
        element_bits(type_of(fn, factor)) < 32 || walks_down_column(loop, address))
        return false;
    for (uint32_t i = 0; i < guesses->count; i++) {
        if (guesses->at[i].value == factor)
            return true;
    }
    array_push(arena, guesses, (Assumption){factor, max_i64(size / max_i64(term->scale, -term->scale), 1)});
    return true;
}

Assumptions guess_unit_strides(Function *fn, const LoopForest *forest, const Loop *natural, Arena *arena)
{
    Assumptions guesses = {0};
    SimpleLoop loop;
    if (natural->first_child || !match_simple_loop(fn, forest, natural, &loop))
        return guesses;
    for (uint32_t i = 0; i < natural->blocks.count; i++) {
        for_each_value (fn, natural->blocks.at[i], value) {
            if (IS_AMONG(op_of(fn, value), OP_LOAD, OP_STORE) && !guess_stride(&loop, value, arena, &guesses))
                return (Assumptions){0};
        }
    }
    return guesses;
}

Value as_assumed(const LaneLoop *loop, Value value)
{
    Function *fn = loop->fn;
    for (uint32_t i = 0; i < loop->assumptions.count; i++) {
        Assumption assumed = loop->assumptions.at[i];
        if (value == assumed.value || (is_extension(fn, value) && left_of(fn, value) == assumed.value))
            return const_int(fn, type_of(fn, value), assumed.number);
    }
    return value;
}
