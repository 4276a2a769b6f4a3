/* Instructions on values, and terminators. The verifier checks their types afterwards. */
#include "ir/cfg.h"
#include "ir/text/reader.h"
#include "ir/text/spelling.h"

#include <string.h>

uint8_t read_flags(Reader *r)
{
    static const char *const words[] = {"nsw",  "nuw",      "exact", "inbounds", "fast", "reassoc", "nsz",      "nnan",
                                        "ninf", "disjoint", "nneg",  "samesign", "nusw", "arcp",    "contract", "afn"};
    enum { NSW = 1, NUW = 2, EXACT = 4, INBOUNDS = 8, FAST = 16, REASSOCIATE = 32 | 64, FINITE = 128 | 256 };
    uint32_t seen = 0;
    for (int32_t found; (found = accept_one_of(r, words, COUNT_OF(words))) >= 0;)
        seen |= 1U << found;
    seen |= seen & FAST ? REASSOCIATE | FINITE : 0;
    if (seen & INBOUNDS)
        return FLAG_INBOUNDS;
    return (seen & NSW ? FLAG_NSW : 0) | (seen & NUW ? FLAG_NUW : 0) | (seen & EXACT ? FLAG_EXACT : 0) |
           ((seen & REASSOCIATE) == REASSOCIATE ? FLAG_REASSOCIATE : 0) | ((seen & FINITE) == FINITE ? FLAG_FINITE : 0);
}

static int64_t padding_bits(const TextType *type)
{
    return element_bits(type->leaf) - type->odd_bits;
}

Value signed_value(Reader *r, const TextType *type, Value value)
{
    if (!type->odd_bits)
        return value;
    int64_t padding = padding_bits(type);
    return build_binary_const(&r->b, OP_ASHR, build_binary_const(&r->b, OP_SHL, value, padding), padding);
}

Value signed_form(Reader *r, Operand integer)
{
    return signed_value(r, integer.type, leaf_value(r, integer));
}

Value wrapped_value(Reader *r, const TextType *type, Value value)
{
    if (!type->odd_bits)
        return value;
    Value ones = build_binary_const(&r->b, OP_LSHR, const_int(r->fn, type->leaf, -1), padding_bits(type));
    return build_binary(&r->b, OP_AND, value, ones);
}

Operand wrapped_operand(Reader *r, TextType *type, Value value)
{
    return leaf_operand(r, type, wrapped_value(r, type, value));
}

static Operand read_next(Reader *r, TextType *type)
{
    expect_text(r, ",");
    if (type && r->in_expression) /* which repeats the type */
        read_type(r);
    return type ? read_operand(r, type) : read_typed_operand(r);
}

static Operand read_binary(Reader *r, Opcode op)
{
    uint8_t flags = read_flags(r);
    open_operands(r);
    Operand x = read_typed_operand(r), y = read_next(r, x.type);
    bool divides_signed = op == OP_SDIV || op == OP_SREM, divides = divides_signed || op == OP_UDIV || op == OP_UREM;
    Value left = divides_signed || op == OP_ASHR ? signed_form(r, x) : leaf_value(r, x);
    Value right = divides_signed ? signed_form(r, y) : leaf_value(r, y);
    if (r->in_expression && divides && (!is_const(r->fn, right) || signed_const(r->fn, right) <= 0))
        refuse_at(r, r->b.loc, "a constant expression that may trap is not supported");
    return wrapped_operand(r, x.type, build_binary_flagged(&r->b, op, x.type->odd_bits ? 0 : flags, left, right));
}

static Operand read_remainder(Reader *r)
{
    read_flags(r);
    Operand x = read_typed_operand(r), y = read_next(r, x.type);
    return leaf_operand(r, x.type,
                        build_math_call(r, "fmod", x.type->leaf, VALUES(leaf_value(r, x), leaf_value(r, y))));
}

static Operand read_compare(Reader *r, Opcode op)
{
    uint8_t flags = read_flags(r);
    uint32_t first = op == OP_ICMP ? ICMP_EQ : FCMP_FALSE, last = op == OP_ICMP ? ICMP_SLE : FCMP_TRUE;
    int32_t found = accept_one_of(r, predicate_words + first, last - first + 1);
    if (found < 0)
        refuse(r, "expected a predicate");
    Predicate predicate = (Predicate)(first + (uint32_t)found);
    open_operands(r);
    Operand x = read_typed_operand(r), y = read_next(r, x.type);
    bool is_signed = predicate_is_signed(predicate);
    Value left = is_signed ? signed_form(r, x) : leaf_value(r, x),
          right = is_signed ? signed_form(r, y) : leaf_value(r, y);
    Inst compare = {.op = op, .flags = flags, .type = with_element(x.type->leaf, TYPE_I1), .detail = predicate};
    return leaf_operand(r, leaf_type(r, compare.type), build_inst(&r->b, compare, VALUES(left, right)));
}

/* The first `lanes` lanes of a vector, with zeros past its end. */
static Value with_lanes(Reader *r, Value vector, uint32_t lanes)
{
    Type type = type_of(r->fn, vector);
    int32_t selector[MAX_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        selector[i] = (int32_t)min_u32(i, type_lanes(type));
    return build_shuffle(&r->b, vector, const_bits(r->fn, type, 0), lanes, selector);
}

/* An i80 lives in an i128, and the IR has no cast between that and a long double. */
static Value cast_through_memory(Reader *r, Value value, Type to)
{
    Value slot = add_slot(r->fn, 16, 16);
    Access access = {.align_log2 = 4};
    build_store(&r->b, slot, const_int(r->fn, TYPE_I128, 0), access);
    build_store(&r->b, slot, value, access);
    return build_load(&r->b, to, slot, access);
}

static Value bitcast_value(Reader *r, Operand x, const TextType *to)
{
    Value value = leaf_value(r, x);
    Type from = x.type->leaf;
    if ((from == TYPE_F80 && to->odd_bits == 80) || (x.type->odd_bits == 80 && to->leaf == TYPE_F80))
        return cast_through_memory(r, value, to->leaf);
    bool has_odd_lanes = (is_vector(from) && x.type->odd_bits) || (is_vector(to->leaf) && to->odd_bits);
    if (has_odd_lanes || (is_vector(from) && is_vector(to->leaf) && !is_power_of_two(type_bits(from)))) {
        if (lane_width(x.type) * type_lanes(from) != lane_width(to) * type_lanes(to->leaf) || is_pointer(from) ||
            is_pointer(to->leaf))
            refuse_at(r, r->b.loc, "a bitcast needs two types of the same size");
        return lanes_from_bits(r, to, bits_of_lanes(r, x.type, value));
    }
    if (to->odd_bits && is_vector(from))
        value = with_lanes(r, value, element_bits(to->leaf) / element_bits(from));
    if (x.type->odd_bits && is_vector(to->leaf)) {
        Type padded = vector_type(to->leaf, element_bits(from) / element_bits(to->leaf));
        return with_lanes(r, build_convert(&r->b, OP_BITCAST, padded, value), type_lanes(to->leaf));
    }
    return build_convert(&r->b, OP_BITCAST, to->leaf, value);
}

static Operand read_conversion(Reader *r, Opcode op)
{
    Builder *b = &r->b;
    read_flags(r);
    open_operands(r);
    Operand x = read_typed_operand(r);
    expect_text(r, "to");
    TextType *to = read_type(r);
    Value value = op == OP_SEXT || op == OP_SITOFP ? signed_form(r, x) : leaf_value(r, x);
    if (to->form != FORM_LEAF || to->leaf == TYPE_VOID)
        refuse_at(r, b->loc, "cannot convert to this type");
    if (op == OP_BITCAST)
        value = bitcast_value(r, x, to);
    else if (op == OP_PTRTOINT)
        value = build_resize(b, to->leaf, build_convert(b, op, as_integer(x.type->leaf), value), false);
    else if (op == OP_INTTOPTR)
        value = build_convert(b, op, to->leaf, build_resize(b, as_integer(to->leaf), value, false));
    else
        value = build_convert(b, op, to->leaf, value);
    return wrapped_operand(r, to, value);
}

static Operand new_operand(Reader *r, TextType *type)
{
    return (Operand){type, arena_uninitialized(r->arena, Value, leaves_of(r, type).count)};
}

static Operand read_select(Reader *r)
{
    read_flags(r);
    open_operands(r);
    Value condition = leaf_value(r, read_typed_operand(r));
    Operand x = read_next(r, NULL);
    expect_text(r, ",");
    read_type(r);
    Operand y = read_operand(r, x.type), result = new_operand(r, x.type);
    for (uint64_t i = 0; i < x.type->leaf_count; i++)
        result.leaves[i] = build_select(&r->b, condition, x.leaves[i], y.leaves[i]);
    return result;
}

static Block read_label(Reader *r)
{
    return labelled_block(r, expect_lexeme(r, LEXEME_LOCAL, "a label"));
}

static Operand read_phi(Reader *r)
{
    read_flags(r);
    Operand result = new_operand(r, read_type(r));
    Leaves leaves = leaves_of(r, result.type);
    Value last = terminator_of(r->fn, r->b.block);
    if (last && op_of(r->fn, last) != OP_PHI)
        refuse_at(r, r->b.loc, "phis must come first in their block");
    for (uint32_t i = 0; i < leaves.count; i++)
        result.leaves[i] = build_inst(&r->b, (Inst){.op = OP_PHI, .type = leaves.at[i].type->leaf}, NO_VALUES);
    for (bool more = at_text(r, "["); more; more = accept_operand_comma(r)) {
        expect_text(r, "[");
        Operand input = read_operand(r, result.type);
        expect_text(r, ",");
        Block from = read_label(r);
        expect_text(r, "]");
        for (uint32_t i = 0; i < leaves.count; i++)
            array_push(r->arena, &r->phis, (PendingPhi){result.leaves[i], input.leaves[i], from});
    }
    return result;
}

/* The member that the indices of an extractvalue or insertvalue choose; it shares the aggregate's leaves. */
static Operand read_member(Reader *r, Operand part)
{
    while (accept_operand_comma(r)) {
        uint64_t index = read_count(r), offset = 0;
        TextType *aggregate = part.type;
        if (aggregate->form == FORM_LEAF || (aggregate->form == FORM_ARRAY && index >= aggregate->length))
            refuse(r, "the index does not suit the type");
        part.type = member_type(r, aggregate, index, &offset);
        for (uint64_t i = 0; i < index && aggregate->form == FORM_STRUCT; i++)
            part.leaves += aggregate->members.at[i]->leaf_count;
        part.leaves += aggregate->form == FORM_ARRAY ? index * part.type->leaf_count : 0;
    }
    return part;
}

static Operand read_insert_value(Reader *r)
{
    Operand whole = read_typed_operand(r), inserted = read_next(r, NULL);
    whole.leaves = arena_copy(r->arena, whole.leaves, whole.type->leaf_count * sizeof(Value));
    Operand part = read_member(r, whole);
    if (part.type->leaf_count != inserted.type->leaf_count)
        refuse_at(r, r->b.loc, "the inserted value does not have the member's type");
    memcpy(part.leaves, inserted.leaves, part.type->leaf_count * sizeof(Value));
    return whole;
}

static Value read_lane(Reader *r)
{
    Value lane = leaf_value(r, read_next(r, NULL));
    return is_const(r->fn, lane) ? const_bits(r->fn, TYPE_I32, immediate_of(r->fn, lane))
                                 : build_resize(&r->b, TYPE_I32, lane, false);
}

static Operand read_element(Reader *r, Opcode op)
{
    open_operands(r);
    Operand vector = read_typed_operand(r);
    Operand element = op == OP_INSERT ? read_next(r, NULL) : vector;
    Value lane = read_lane(r);
    Type type = vector.type->leaf;
    if (!is_vector(type))
        return element;
    if (op == OP_INSERT)
        return leaf_operand(r, vector.type,
                            build_ternary(&r->b, op, leaf_value(r, vector), leaf_value(r, element), lane));
    Value value = build_inst(&r->b, (Inst){.op = op, .type = element_type(type)}, VALUES(leaf_value(r, vector), lane));
    return leaf_operand(r, with_lane_count(r, vector.type, 1), value);
}

static Operand read_shuffle(Reader *r)
{
    Function *fn = r->fn;
    Operand first = read_typed_operand(r);
    Value x = leaf_value(r, first), y = leaf_value(r, read_next(r, NULL));
    Value selector = leaf_value(r, read_next(r, NULL));
    uint32_t count = type_lanes(type_of(fn, selector)), source_lanes = type_lanes(type_of(fn, x));
    int32_t lanes[MAX_LANES];
    if (!is_const(fn, selector) && op_of(fn, selector) != OP_WIDE_CONST && op_of(fn, selector) != OP_UNDEF)
        refuse_at(r, r->b.loc, "a shuffle's selector must be constant");
    for (uint32_t i = 0; i < count; i++) {
        uint64_t lane = op_of(fn, selector) == OP_UNDEF ? UINT64_MAX : const_lane(fn, selector, i);
        lanes[i] = lane < 2 * (uint64_t)source_lanes ? (int32_t)lane : -1;
    }
    Type type = vector_type(type_of(fn, x), count);
    Value value = source_lanes > 1 ? build_shuffle(&r->b, x, y, count, lanes) : const_undef(fn, type);
    for (uint32_t i = 0; source_lanes == 1 && i < count; i++)
        value = build_insert(&r->b, value, lanes[i] == 1 ? y : x, i);
    return leaf_operand(r, with_lane_count(r, first.type, count), value);
}

static Block read_target(Reader *r)
{
    expect_text(r, "label");
    return read_label(r);
}

static void read_branch(Reader *r)
{
    if (at_text(r, "label")) {
        build_jump(&r->b, read_target(r));
        return;
    }
    Value condition = leaf_value(r, read_typed_operand(r));
    expect_text(r, ",");
    Block if_true = read_target(r);
    expect_text(r, ",");
    build_branch(&r->b, condition, if_true, read_target(r));
}

static void read_switch(Reader *r)
{
    Array(SwitchCase) cases = {0};
    Value x = leaf_value(r, read_typed_operand(r));
    /* The IR's cases have at most 64 bits, so a wider switch is on the position of the case that matches. */
    Value position = type_of(r->fn, x) == TYPE_I128 ? const_int(r->fn, TYPE_I32, -1) : NO_VALUE;
    expect_text(r, ",");
    Block otherwise = read_target(r);
    expect_text(r, "[");
    while (!accept_text(r, "]")) {
        Value value = leaf_value(r, read_typed_operand(r));
        if (position && op_of(r->fn, value) == OP_WIDE_CONST) {
            Value matches = build_compare(&r->b, ICMP_EQ, x, value);
            value = const_bits(r->fn, TYPE_I32, cases.count);
            position = build_select(&r->b, matches, value, position);
        } else if (position || !is_const(r->fn, value)) {
            refuse(r, "a case must be a constant of the switch's type");
        }
        expect_text(r, ",");
        Block target = read_target(r);
        array_push(r->arena, &cases, (SwitchCase){immediate_of(r->fn, value), target});
    }
    build_switch(&r->b, position ? position : x, otherwise, cases.count, cases.at);
}

static void read_indirect_branch(Reader *r)
{
    Value address = leaf_value(r, read_typed_operand(r));
    expect_text(r, ",");
    expect_text(r, "[");
    for (bool more = !at_text(r, "]"); more; more = accept_text(r, ",")) {
        Block target = read_target(r);
        if (!has_edge(r->fn, r->b.block, target))
            add_edge(r->fn, r->b.block, target);
    }
    expect_text(r, "]");
    build_indirect_jump(&r->b, address, (BlockArray){0});
}

static void read_return(Reader *r)
{
    if (accept_text(r, "void")) {
        /* With typed pointers, this may be the start of a function pointer's type. */
        if (!at_text(r, "(")) {
            build_return(&r->b, NO_VALUES);
            return;
        }
        skip_brackets(r);
        while (accept_text(r, "*"))
            continue;
        build_return(&r->b, VALUES(leaf_value(r, read_operand(r, leaf_type(r, TYPE_PTR)))));
        return;
    }
    Operand result = read_typed_operand(r);
    Leaves leaves = leaves_of(r, result.type);
    const Signature *signature = r->fn->global->signature;
    ValueList passed = {arena_uninitialized(r->arena, Value, leaves.count), leaves.count};
    for (uint32_t i = 0; i < leaves.count; i++)
        passed.at[i] = value_in_call(r, leaves.at[i].type, result.leaves[i],
                                     i < signature->result_count ? signature->results[i] : (Param){0});
    build_return(&r->b, passed);
}

static bool read_terminator(Reader *r, const char *word)
{
    if (strcmp(word, "br") == 0)
        read_branch(r);
    else if (strcmp(word, "ret") == 0)
        read_return(r);
    else if (strcmp(word, "switch") == 0)
        read_switch(r);
    else if (strcmp(word, "indirectbr") == 0)
        read_indirect_branch(r);
    else if (strcmp(word, "unreachable") == 0)
        build_unreachable(&r->b);
    else
        return false;
    return true;
}

static Opcode opcode_between(const char *word, Opcode first, Opcode last)
{
    for (Opcode op = first; op <= last; op++) {
        if (strcmp(word, opcode_table[op].name) == 0)
            return op;
    }
    return OP_NONE;
}

static Operand read_required_tail_call(Reader *r)
{
    Function *fn = r->b.fn;
    Value first_new = fn->value_count;
    expect_text(r, "call");
    Operand result = read_call(r);
    for (Value value = first_new; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_CALL)
            inst_of(fn, value)->flags |= FLAG_MUST_TAIL;
    }
    return result;
}

Operand read_instruction(Reader *r)
{
    if (accept_text(r, "musttail"))
        return read_required_tail_call(r);
    if (!accept_text(r, "tail"))
        accept_text(r, "notail");
    Lexeme first = expect_lexeme(r, LEXEME_WORD, "an instruction");
    const char *word = first.name->text;
    Operand result = {0};
    Opcode op;

    if (read_memory_instruction(r, word, &result) || read_terminator(r, word))
        return result;
    if (strcmp(word, "call") == 0)
        return read_call(r);
    if ((op = opcode_between(word, OP_ADD, OP_ASHR)) || (op = opcode_between(word, OP_FADD, OP_FDIV)))
        return read_binary(r, op);
    if ((op = opcode_between(word, OP_ICMP, OP_FCMP)))
        return read_compare(r, op);
    if ((op = opcode_between(word, OP_TRUNC, OP_SPACE_CAST)))
        return read_conversion(r, op);
    if ((op = opcode_between(word, OP_EXTRACT, OP_INSERT)))
        return read_element(r, op);
    if (strcmp(word, "phi") == 0)
        return read_phi(r);
    if (strcmp(word, "select") == 0)
        return read_select(r);
    if (strcmp(word, "shufflevector") == 0)
        return read_shuffle(r);
    if (strcmp(word, "extractvalue") == 0)
        return read_member(r, read_typed_operand(r));
    if (strcmp(word, "insertvalue") == 0)
        return read_insert_value(r);
    if (strcmp(word, "freeze") == 0)
        return read_typed_operand(r);
    if (strcmp(word, "frem") == 0)
        return read_remainder(r);
    if (strcmp(word, "fneg") != 0)
        refuse_at(r, first.loc, "the instruction '%s' is not supported", word);
    read_flags(r);
    result = read_typed_operand(r);
    return leaf_operand(r, result.type, build_unary(&r->b, OP_FNEG, leaf_value(r, result)));
}
