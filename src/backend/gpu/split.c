/* Splits vectors into their lanes and 128-bit integers into their halves.
 *
 * Needs:  the GPU convention, so that no i128 crosses a call.
 * Method: in reverse postorder, gives each wide value a list of scalar parts. A vector that must stay whole, such as a
 *         loaded one, has its lanes extracted right after it; a use that needs one whole assembles it again. Unused
 *         extractions are left for dead-code removal.
 * Cost:   linear in the number of parts. */
#include "backend/gpu/split.h"

#include "ir/cfg.h"

#include <string.h>

typedef struct Splitter {
    Function *fn;
    Arena *arena;
    Value **parts; /* of each value that was there at the start */
    uint32_t known_count;
    ValueArray phis, replaced, retyped;
    Builder b;
} Splitter;

static bool is_wide(Type type)
{
    return is_vector(type) || type_kind(type) == TYPE_I128;
}

static Type part_type(Type type)
{
    return type_kind(type) == TYPE_I128 ? TYPE_I64 : element_type(type);
}

static uint32_t parts_per_lane(Type type)
{
    return type_kind(type) == TYPE_I128 ? 2 : 1;
}

static uint32_t part_count(Type type)
{
    return type_lanes(type) * parts_per_lane(type);
}

static Type parts_type(Type type)
{
    return vector_type(part_type(type), part_count(type));
}

static Value *new_parts(Splitter *s, Type type)
{
    return arena_zeroed(s->arena, Value, part_count(type));
}

static Value *extract_lanes(Splitter *s, Builder *b, Value vector)
{
    Value *parts = new_parts(s, type_of(s->fn, vector));
    for (uint32_t lane = 0; lane < type_lanes(type_of(s->fn, vector)); lane++)
        parts[lane] = build_extract(b, vector, lane);
    return parts;
}

static const Value *parts_of(Splitter *s, Value value)
{
    Function *fn = s->fn;
    Type type = type_of(fn, value), part = part_type(type);
    if (value < s->known_count && s->parts[value])
        return s->parts[value];
    Value *parts = new_parts(s, type);
    for (size_t i = 0; i < part_count(type); i++) {
        if (!is_wide(type))
            parts[i] = value;
        else if (op_of(fn, value) == OP_WIDE_CONST)
            parts[i] = const_from_bytes(fn, part, wide_const_bytes(fn, value).at + i * type_size(part));
        else
            parts[i] = is_const(fn, value) ? const_bits(fn, part, immediate_of(fn, value)) : const_undef(fn, part);
    }
    return parts;
}

static Value assemble(Splitter *s, Type type, const Value *parts)
{
    Value vector = const_undef(s->fn, parts_type(type));
    s->b.is_verbatim = true;
    for (uint32_t i = 0; i < part_count(type); i++)
        vector = build_insert(&s->b, vector, parts[i], i);
    s->b.is_verbatim = false;
    return vector;
}

static void split_lane(Splitter *s, Inst inst, const Value *const *operands, const Type *types, uint32_t lane,
                       Value *result)
{
    Halves x[INLINE_OPERANDS] = {0};
    bool takes_halves = false;
    uint32_t count = opcode_table[inst.op].operand_count;
    for (uint32_t i = 0; i < count; i++) {
        const Value *own = operands[i] + (is_vector(types[i]) ? lane * parts_per_lane(types[i]) : 0);
        x[i] = (Halves){own[0], own[parts_per_lane(types[i]) - 1]};
        takes_halves |= type_kind(types[i]) == TYPE_I128;
    }
    Halves halves;
    inst.type = element_type(inst.type);
    if (inst.type != TYPE_I128) {
        *result = takes_halves ? build_from_wide(&s->b, inst, x)
                               : build_inst(&s->b, inst, (ValueList){(Value[]){x[0].low, x[1].low, x[2].low}, count});
    } else if (build_wide_result(&s->b, inst, x, &halves)) {
        result[0] = halves.low;
        result[1] = halves.high;
    }
}

/* Regroups the bits of the parts. */
static void split_bitcast(Splitter *s, Type from, const Value *sources, Type to, Value *parts)
{
    Builder *b = &s->b;
    Type source = as_integer(part_type(from)), part = as_integer(part_type(to));
    uint32_t source_bits = element_bits(source), part_bits = element_bits(part);
    for (uint32_t i = 0; i < part_count(to); i++) {
        Value bits = const_bits(s->fn, part, 0);
        for (uint32_t at = i * part_bits; at < (i + 1) * part_bits; at += source_bits) {
            Value piece = build_binary_const(b, OP_LSHR, build_reinterpret(b, source, sources[at / source_bits]),
                                             at % source_bits);
            piece = build_binary_const(b, OP_SHL, build_resize(b, part, piece, false), at % part_bits);
            bits = build_binary(b, OP_OR, bits, piece);
        }
        parts[i] = build_reinterpret(b, part_type(to), bits);
    }
}

static void split_lane_choice(Splitter *s, Value value, const Value *const *x, Value *parts)
{
    Builder *b = &s->b;
    bool inserts = op_of(s->fn, value) == OP_INSERT;
    Type vector = type_of(s->fn, operand(s->fn, value, 0));
    uint32_t width = parts_per_lane(vector);
    for (uint32_t i = 0; i < part_count(vector); i++) {
        Value is_chosen = build_compare_const(b, ICMP_EQ, x[inserts ? 2 : 1][0], i / width);
        if (inserts)
            parts[i] = build_select(b, is_chosen, x[1][i % width], x[0][i]);
        else
            parts[i % width] = i < width ? x[0][i] : build_select(b, is_chosen, x[0][i], parts[i % width]);
    }
}

static void split_shuffle(Splitter *s, Value value, const Value *const *x, Value *parts)
{
    Type type = type_of(s->fn, value), source = type_of(s->fn, operand(s->fn, value, 0));
    uint32_t width = parts_per_lane(type), count = part_count(source);
    for (uint32_t i = 0; i < part_count(type); i++) {
        uint64_t chosen = immediate_of(s->fn, x[2][i / width]) * width + i % width;
        parts[i] =
            chosen < 2 * (uint64_t)count ? x[chosen / count][chosen % count] : const_undef(s->fn, part_type(type));
    }
}

static void split_pure(Splitter *s, Value value, Value *parts)
{
    Inst inst = *inst_of(s->fn, value);
    const Value *x[INLINE_OPERANDS] = {0};
    Type types[INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < INLINE_OPERANDS; i++) {
        Value used = operand(s->fn, value, min_u32(i, operand_count(s->fn, value) - 1));
        types[i] = type_of(s->fn, used);
        x[i] = parts_of(s, used);
    }
    switch (inst.op) {
    case OP_BITCAST: split_bitcast(s, types[0], x[0], inst.type, parts); break;
    case OP_EXTRACT:
    case OP_INSERT: split_lane_choice(s, value, x, parts); break;
    case OP_SHUFFLE: split_shuffle(s, value, x, parts); break;
    case OP_SPLAT:
        for (uint32_t i = 0; i < part_count(inst.type); i++)
            parts[i] = x[0][i % parts_per_lane(inst.type)];
        break;
    case OP_REDUCE:
        memcpy(parts, x[0], part_count(inst.type) * sizeof *parts);
        for (uint32_t lane = 1; lane < type_lanes(types[0]); lane++)
            split_lane(s, (Inst){.op = (uint8_t)inst.detail, .type = inst.type}, (const Value *[]){parts, x[0]},
                       (Type[]){inst.type, types[0]}, lane, parts);
        break;
    default:
        for (uint32_t lane = 0; lane < type_lanes(inst.type); lane++)
            split_lane(s, inst, x, types, lane, parts + (size_t)lane * parts_per_lane(inst.type));
        break;
    }
}

/* The instruction stays, with whole vectors for operands and result. */
static void keep_whole(Splitter *s, Value value)
{
    Function *fn = s->fn;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        Value used = operand(fn, value, i);
        Type type = type_of(fn, used);
        bool was_split =
            !is_floating(fn, used) && (opcode_has(op_of(fn, used), TRAIT_PURE) || op_of(fn, used) == OP_PHI);
        if (type_kind(type) == TYPE_I128 || (is_vector(type) && was_split)) {
            Value whole = assemble(s, type, parts_of(s, used));
            set_operand(fn, value, i, whole);
        }
    }
    Type type = type_of(fn, value);
    if (is_wide(type)) {
        /* An i128 that is loaded becomes a vector, once its users have seen its own type. */
        inst_of(fn, value)->type = parts_type(type);
        Builder after = builder_before(fn, next_value(fn, value));
        after.is_verbatim = true;
        s->parts[value] = extract_lanes(s, &after, value);
        inst_of(fn, value)->type = type;
        array_push(s->arena, &s->retyped, value);
    }
}

static bool involves_wide(const Function *fn, Value value)
{
    bool is_involved = is_wide(type_of(fn, value));
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++)
        is_involved |= is_wide(type_of(fn, operands.at[i]));
    return is_involved;
}

static void split_value(Splitter *s, Value value)
{
    Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    s->b = builder_before(fn, value);
    if (op != OP_PHI && !opcode_has(op, TRAIT_PURE)) {
        keep_whole(s, value);
        return;
    }
    Value *parts = new_parts(s, type);
    if (op == OP_PHI) {
        for (uint32_t i = 0; i < part_count(type); i++)
            parts[i] = add_phi(fn, block_of(fn, value), part_type(type));
        array_push(s->arena, &s->phis, value);
    } else {
        split_pure(s, value, parts);
    }
    if (!parts[0])
        report_fatal(&fn->module->context->diagnostics, loc_of(fn, value),
                     "this operation on 128-bit integers is not supported on a GPU");
    if (is_wide(type)) {
        s->parts[value] = parts;
        array_push(s->arena, &s->replaced, value);
    } else {
        replace_value(fn, value, parts[0]);
    }
}

static void connect_phis(Splitter *s)
{
    for (uint32_t i = 0; i < s->phis.count; i++) {
        Value phi = s->phis.at[i];
        for (uint32_t edge = 0; edge < operand_count(s->fn, phi); edge++) {
            const Value *inputs = parts_of(s, operand(s->fn, phi, edge));
            for (uint32_t part = 0; part < part_count(type_of(s->fn, phi)); part++)
                append_operand(s->fn, s->parts[phi][part], inputs[part]);
        }
    }
}

/* These need no rule of their own for halves. */
static void expand_rare_operations(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        Opcode op = op_of(fn, value);
        bool tests_sum = opcode_has(op, TRAIT_OVERFLOW_TEST) && overflow_tested_operation(op) != OP_MUL;
        bool counts_or_reverses =
            op == OP_POPCOUNT || (opcode_has(op, TRAIT_BIT_POSITIONS) && operand_count(fn, value) == 1);
        if (!(tests_sum || counts_or_reverses) || !block_of(fn, value) ||
            type_kind(type_of(fn, operand(fn, value, 0))) != TYPE_I128)
            continue;
        Builder b = builder_before(fn, value);
        b.is_verbatim = true;
        replace_value(fn, value, build_expanded(&b, value));
    }
}

bool split_wide_values(Function *fn)
{
    bool has_wide_values = false;
    for (Value value = 1; value < fn->value_count; value++)
        has_wide_values |= is_wide(type_of(fn, value));
    if (!has_wide_values)
        return false;

    remove_unreachable_blocks(fn);
    expand_rare_operations(fn);
    Arena scratch = scratch_arena(fn);
    Splitter s = {.fn = fn,
                  .arena = &scratch,
                  .parts = arena_zeroed(&scratch, Value *, fn->value_count),
                  .known_count = fn->value_count};
    Builder entry = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    entry.is_verbatim = true;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        if (is_vector(type_of(fn, fn->params.at[i])))
            s.parts[fn->params.at[i]] = extract_lanes(&s, &entry, fn->params.at[i]);
    }
    BlockArray order = reverse_postorder(fn, &scratch);
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (value < s.known_count && involves_wide(fn, value))
                split_value(&s, value);
        }
    }
    connect_phis(&s);
    for (uint32_t i = 0; i < s.retyped.count; i++)
        inst_of(fn, s.retyped.at[i])->type = parts_type(type_of(fn, s.retyped.at[i]));
    for (uint32_t i = 0; i < s.replaced.count; i++)
        remove_value(fn, s.replaced.at[i]);
    arena_release(&scratch);
    return true;
}
