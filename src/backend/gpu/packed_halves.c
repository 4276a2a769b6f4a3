/* Does the arithmetic of vectors of halves two lanes at a time, in words.
 *
 *     <4 x half> c = a * b   =>   c = bitcast {multiply_halves(a.word0, b.word0), multiply_halves(a.word1, b.word1)}
 *
 * Needs:  vectors that are still whole.
 * Method: loads, stores and phis of such vectors become ones of words too. The casts between them then cancel, and no
 *         value is unpacked only to be packed again.
 * Cost:   linear. */
#include "backend/gpu/gpu.h"

enum { WORD_BYTES = 4 };

static bool is_made_of_pairs(Type type)
{
    return type_kind(type) == TYPE_F16 && type_lanes(type) % 2 == 0;
}

static Type words_for(Type type)
{
    return type_lanes(type) == 2 ? TYPE_I32 : vector_type(TYPE_I32, type_lanes(type) / 2);
}

static Value as_words(Builder *b, Value x)
{
    return build_reinterpret(b, words_for(type_of(b->fn, x)), x);
}

static bool has_packed_form(const Function *fn, Value value)
{
    return is_made_of_pairs(type_of(fn, value)) &&
           IS_AMONG(op_of(fn, value), ANY_OF(OP_FADD, OP_FSUB, OP_FMUL, OP_FMA, OP_FMULADD));
}

static Value build_pair(Builder *b, Opcode op, Value *x)
{
    enum { BOTH_SIGNS = INT32_MIN | 0x8000 };
    if (op == OP_FSUB)
        x[1] = build_binary_const(b, OP_XOR, x[1], BOTH_SIGNS);
    if (op == OP_FADD || op == OP_FSUB)
        return build_intrinsic(b, INTRINSIC_ADD_HALVES, TYPE_I32, VALUES(x[0], x[1]));
    if (op == OP_FMUL)
        return build_intrinsic(b, INTRINSIC_MULTIPLY_HALVES, TYPE_I32, VALUES(x[0], x[1]));
    return build_intrinsic(b, INTRINSIC_FUSE_HALVES, TYPE_I32, VALUES(x[0], x[1], x[2]));
}

static Value build_packed(Builder *b, Value value)
{
    Function *fn = b->fn;
    Type words = words_for(type_of(fn, value));
    Value result = const_undef(fn, words);
    for (uint32_t lane = 0; lane < type_lanes(words); lane++) {
        Value x[3] = {0};
        for (uint32_t i = 0; i < operand_count(fn, value); i++) {
            Value whole = as_words(b, operand(fn, value, i));
            x[i] = is_vector(words) ? build_extract(b, whole, lane) : whole;
        }
        Value pair = build_pair(b, op_of(fn, value), x);
        result = is_vector(words) ? build_insert(b, result, pair, lane) : pair;
    }
    return result;
}

static void retype_phi(Function *fn, Value phi)
{
    Block block = block_of(fn, phi);
    Type type = type_of(fn, phi);
    Value words = add_phi(fn, block, words_for(type)), first = phi;
    for (uint32_t i = 0; i < operand_count(fn, phi); i++) {
        Builder b = builder_before(fn, terminator_of(fn, predecessors_of(fn, block).at[i]));
        append_operand(fn, words, as_words(&b, operand(fn, phi, i)));
    }
    while (op_of(fn, first) == OP_PHI)
        first = next_value(fn, first);
    Builder b = builder_before(fn, first);
    replace_value(fn, phi, build_reinterpret(&b, type, words));
}

static void pack_value(Function *fn, Value value)
{
    Inst inst = *inst_of(fn, value);
    Type type = inst.op == OP_STORE ? type_of(fn, operand(fn, value, 1)) : inst.type;
    if (!is_made_of_pairs(type))
        return;
    Builder b = builder_before(fn, value);
    if (has_packed_form(fn, value)) {
        replace_value(fn, value, build_reinterpret(&b, type, build_packed(&b, value)));
    } else if (inst.op == OP_PHI) {
        retype_phi(fn, value);
    } else if (inst.op == OP_LOAD && access_align(inst.access) >= WORD_BYTES) {
        inst.type = words_for(type);
        replace_value(fn, value, build_reinterpret(&b, type, build_inst(&b, inst, VALUES(operand(fn, value, 0)))));
    } else if (inst.op == OP_STORE && access_align(inst.access) >= WORD_BYTES) {
        Value words = as_words(&b, operand(fn, value, 1));
        set_operand(fn, value, 1, words);
    }
}

bool pack_halves(Function *fn)
{
    Value end = fn->value_count;
    bool has_arithmetic = false;
    for (Value value = 1; value < end && !has_arithmetic; value++)
        has_arithmetic = has_packed_form(fn, value) && block_of(fn, value);
    if (!has_arithmetic || function_has(fn, ATTR_STRICT_FP))
        return false;
    for (Value value = 1; value < end; value++) {
        if (block_of(fn, value))
            pack_value(fn, value);
    }
    return true;
}
