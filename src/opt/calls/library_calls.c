#include "opt/calls/library_calls.h"

#include "ir/fold/fold.h"
#include "opt/bytes.h"
#include "opt/calls/math_calls.h"

#include <string.h>

enum { LONGEST_TEXT = 256, WORD_SIZE = 8 };

const char *library_callee(const Function *fn, Value call)
{
    const Global *callee = op_of(fn, call) == OP_CALL ? direct_callee(fn, call) : NULL;
    bool is_library = callee && (!callee->is_defined || callee->linkage == LINKAGE_INLINE_ONLY) &&
                      !(callee->attributes & ATTR_NO_BUILTIN);
    return is_library ? callee->name->text : "";
}

/* Old-style C may call anything with anything. */
static bool has_types(const Function *fn, Value call, Type result, Type first, Type second, Type third)
{
    const Type params[] = {first, second, third, TYPE_VOID};
    uint32_t count = 0;
    while (params[count])
        count++;
    if (type_of(fn, call) != result || operand_count(fn, call) != count + 1)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (type_of(fn, operand(fn, call, i + 1)) != params[i])
            return false;
    }
    return true;
}

/* The byte at `index`, or -1 if it is not known. */
static int32_t constant_byte(Function *fn, Value pointer, uint64_t index)
{
    if (op_of(fn, pointer) != OP_GLOBAL || index > LONGEST_TEXT)
        return -1;
    Value byte = fold_constant_load(fn, TYPE_I8, global_of(fn, pointer), (int64_t)(immediate_of(fn, pointer) + index));
    return byte ? (int32_t)immediate_of(fn, byte) : -1;
}

Value constant_string_length(Function *fn, Value text)
{
    uint64_t length = 0;
    while (constant_byte(fn, text, length) > 0)
        length++;
    return constant_byte(fn, text, length) ? NO_VALUE : const_bits(fn, TYPE_I64, length);
}

static Value load_byte(Builder *b, Value pointer)
{
    return build_convert(b, OP_ZEXT, TYPE_I32, build_load(b, TYPE_I8, pointer, aligned_access(1)));
}

static Value fold_comparison(Builder *b, Value x, Value y, uint64_t limit, bool stops_at_zero)
{
    Function *fn = b->fn;
    if (limit == 1 || (limit && stops_at_zero && (!constant_byte(fn, x, 0) || !constant_byte(fn, y, 0)))) {
        Value first = load_byte(b, x);
        return build_binary(b, OP_SUB, first, load_byte(b, y));
    }
    for (uint64_t i = 0; i < limit && x != y; i++) {
        int32_t left = constant_byte(fn, x, i), right = constant_byte(fn, y, i);
        if (left < 0 || right < 0)
            return NO_VALUE;
        if (left != right)
            return const_int(fn, TYPE_I32, left - right);
        if (!left && stops_at_zero)
            break;
    }
    return const_bits(fn, TYPE_I32, 0);
}

Value simplify_library_call(Function *fn, Value call)
{
    const char *name = library_callee(fn, call);
    if (!*name || operand_count(fn, call) < 2)
        return NO_VALUE;
    Builder b = builder_before(fn, call);
    Value first = operand(fn, call, 1), last = operand(fn, call, operand_count(fn, call) - 1);
    if (has_types(fn, call, TYPE_I64, TYPE_PTR, TYPE_VOID, TYPE_VOID) && strcmp(name, "strlen") == 0)
        return constant_string_length(fn, first);
    if (has_types(fn, call, TYPE_I32, TYPE_PTR, TYPE_PTR, TYPE_VOID) && strcmp(name, "strcmp") == 0)
        return fold_comparison(&b, first, last, UINT64_MAX, true);
    if (has_types(fn, call, TYPE_I32, TYPE_PTR, TYPE_PTR, TYPE_I64) && is_const(fn, last) &&
        (strcmp(name, "strncmp") == 0 || strcmp(name, "memcmp") == 0))
        return fold_comparison(&b, first, operand(fn, call, 2), immediate_of(fn, last), *name == 's');
    return simplify_math_call(fn, call);
}

static bool is_word_size(const Function *fn, Value size)
{
    return is_const(fn, size) && is_power_of_two(immediate_of(fn, size)) && immediate_of(fn, size) <= WORD_SIZE;
}

Value simplify_memory_test(Function *fn, Value compare)
{
    Value call = left_of(fn, compare);
    if (previous_value(fn, compare) != call || op_of(fn, call) != OP_CALL || is_for_gpu(fn) ||
        !is_equality(predicate_of(fn, compare)) || !const_equals(fn, right_of(fn, compare), 0) ||
        strcmp(library_callee(fn, call), "memcmp") != 0 ||
        !has_types(fn, call, TYPE_I32, TYPE_PTR, TYPE_PTR, TYPE_I64) || !is_word_size(fn, operand(fn, call, 3)))
        return NO_VALUE;
    Builder b = builder_before(fn, compare);
    Type word = integer_type(8 * (uint32_t)immediate_of(fn, operand(fn, call, 3)));
    Value x = build_load(&b, word, operand(fn, call, 1), aligned_access(1));
    return build_compare(&b, predicate_of(fn, compare), x,
                         build_load(&b, word, operand(fn, call, 2), aligned_access(1)));
}

bool simplify_transfer(Function *fn, Value transfer)
{
    Inst inst = *inst_of(fn, transfer);
    Value to = inst.args[0], from = inst.args[1], size = inst.args[2];
    if (!access_is_plain(inst.access))
        return true;
    if (to == from || const_equals(fn, size, 0))
        return false;
    if (!is_word_size(fn, size) || (is_for_gpu(fn) && access_align(inst.access) < immediate_of(fn, size)))
        return true;
    Builder b = builder_before(fn, transfer);
    Type word = integer_type(8 * (uint32_t)immediate_of(fn, size));
    Value stored = inst.op == OP_MEMSET ? repeat_byte(&b, from, word) : build_load(&b, word, from, inst.access);
    *inst_of(fn, transfer) = (Inst){.op = OP_STORE, .args = {to, stored}, .access = inst.access};
    return true;
}
