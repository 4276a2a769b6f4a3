/* Finding the one operation that all lanes of a pack do. Folding has made some of them look different: `x + 0` is `x`,
 * `x * 4` is a shift, and operands that commute come in any order. */
#include "parallel/packs/packer.h"

enum { SMALLEST_REGISTER_BITS = 128, LOOKAHEAD = 2 };

/* SSE2's tests of order trap on a quiet NaN. A scalar one does so only where it chooses between such numbers. */
static bool compares_as_scalar(const Function *fn, Value compare, CpuLevel level)
{
    Predicate predicate = predicate_of(fn, compare);
    if (level > CPU_BASELINE || flags_of(fn, compare) & FLAG_FINITE ||
        IS_AMONG(predicate, FCMP_OEQ, FCMP_UNE, FCMP_ORD, FCMP_UNO))
        return true;
    Value user = next_value(fn, compare);
    return match_unary(fn, user, OP_SELECT) == compare && type_of(fn, user) == type_of(fn, left_of(fn, compare)) &&
           predicate != FCMP_ONE && predicate != FCMP_UEQ;
}

bool has_packed_form(const Function *fn, Value value, CpuLevel level)
{
    Opcode op = op_of(fn, value);
    if (!opcode_has(op, TRAIT_LANEWISE))
        return false;
    Type type = type_of(fn, value), from = type_of(fn, left_of(fn, value));
    if (opcode_has(op, TRAIT_COMPARISON))
        return is_packable_type(from) && (op == OP_ICMP || compares_as_scalar(fn, value, level));
    if (type == TYPE_I1)
        return opcode_has(op, TRAIT_BITWISE) || op == OP_SELECT;
    if (!is_packable_type(type) || (!is_packable_type(from) && from != TYPE_I1))
        return false;
    if (opcode_has(op, TRAIT_DIVISION))
        return is_const(fn, right_of(fn, value)) && signed_const(fn, right_of(fn, value)) > 1 && type != TYPE_I64;
    if (opcode_has(op, TRAIT_TO_WHOLE))
        return level > CPU_BASELINE;
    switch (op) {
    case OP_FSHL:
    case OP_FSHR: return element_bits(type) >= 32 && is_const(fn, operand(fn, value, 2));
    case OP_FMA: return level > CPU_BASELINE && has_feature(cpu_of(fn->module, fn->global).assumed, FEATURE_FMA);
    case OP_SITOFP: return from != TYPE_I1 && (from != TYPE_I64 || level == CPU_AVX512);
    case OP_UITOFP: return from != TYPE_I1 && (element_bits(from) < 32 || level == CPU_AVX512);
    case OP_FPTOSI: return type != TYPE_I64 || level == CPU_AVX512;
    case OP_FPTOUI: return element_bits(type) < 32;
    default:
        return opcode_has(op, TRAIT_FLOAT_ARITHMETIC | TRAIT_BITWISE | TRAIT_SHIFT | TRAIT_MIN_MAX) ||
               IS_AMONG(op, OP_ADD, OP_SUB, OP_MUL, OP_ABS, OP_SELECT) ||
               IS_AMONG(op, OP_TRUNC, OP_ZEXT, OP_SEXT, OP_FPTRUNC, OP_FPEXT, OP_BITCAST);
    }
}

/* The rest of a register holds anything, so floating-point work must fill one. */
static bool leaves_idle_floats(const Function *fn, Value model, uint32_t count)
{
    Type type = type_of(fn, model), from = type_of(fn, left_of(fn, model));
    bool may_trap = opcode_has(op_of(fn, model), TRAIT_ROUNDS) || IS_AMONG(op_of(fn, model), OP_FMIN, OP_FMAX);
    uint32_t bits = max_u32(is_float(type) ? element_bits(type) : 0, is_float(from) ? element_bits(from) : 0);
    return may_trap && bits * count < SMALLEST_REGISTER_BITS;
}

static bool is_like(const Function *fn, Value value, Value model)
{
    Opcode op = op_of(fn, model);
    return op_of(fn, value) == op && block_of(fn, value) == block_of(fn, model) &&
           type_of(fn, left_of(fn, value)) == type_of(fn, left_of(fn, model)) &&
           (!opcode_has(op, TRAIT_COMPARISON) || predicate_of(fn, value) == predicate_of(fn, model)) &&
           (!opcode_has(op, TRAIT_DIVISION) || right_of(fn, value) == right_of(fn, model));
}

/* `x - y` is `y * -1 + x`, exactly, where that is fused. */
static bool read_as_fused(Function *fn, Value value, Value *operands)
{
    Opcode op = op_of(fn, value);
    if ((op != OP_FADD && op != OP_FSUB) || !has_feature(cpu_of(fn->module, fn->global).assumed, FEATURE_FMA))
        return false;
    operands[0] = right_of(fn, value);
    operands[1] = const_float(fn, type_of(fn, value), op == OP_FADD ? 1 : -1);
    operands[2] = left_of(fn, value);
    return true;
}

/* The operands with which the model's operation gives `value`, though that does something else. */
static bool disguise(Function *fn, Value value, Value model, Value *operands)
{
    Opcode op = op_of(fn, model);
    Type type = type_of(fn, model);
    bool is_near = block_of(fn, value) == block_of(fn, model);
    if (op == OP_FMULADD && is_near && is_const(fn, right_of(fn, model)))
        return read_as_fused(fn, value, operands);
    bool has_identity = IS_AMONG(op, OP_ADD, OP_MUL, OP_OR, OP_XOR, OP_SHL, OP_LSHR, OP_ASHR);
    if (!has_identity || type == TYPE_I1 || !is_const(fn, right_of(fn, model)) || !is_near)
        return false;
    uint64_t shift = 0;
    if (op != OP_MUL || !match_with_const(fn, value, OP_SHL, &operands[0], &shift) || shift >= element_bits(type)) {
        operands[0] = value;
        shift = 0;
    }
    operands[1] = const_bits(fn, type, op == OP_MUL ? (uint64_t)1 << shift : 0);
    return true;
}

static uint32_t resemblance(const Packer *p, Value x, Value y, uint32_t depth)
{
    const Function *fn = p->fn;
    if (x == y)
        return 3;
    if (op_of(fn, x) != op_of(fn, y))
        return 0;
    const Place *first = place_of(p, x), *second = place_of(p, y);
    if (first && second && first->base == second->base)
        return first->offset + first->size == second->offset ? 5 : 3;
    if (is_const(fn, x))
        return 3;
    if (!depth || !opcode_has(op_of(fn, x), TRAIT_LANEWISE))
        return 1;
    uint32_t score = 0;
    for (uint32_t i = 0; i < operand_count(fn, x); i++)
        score += resemblance(p, operand(fn, x, i), operand(fn, y, i), depth - 1);
    return 1 + score / operand_count(fn, x);
}

void align_operands(const Packer *p, Pack *first, Pack *second)
{
    for (uint32_t i = 1; i < first->count; i++) {
        Lane x = first->lanes[i], y = second->lanes[i];
        Value above_x = first->lanes[i - 1].value, above_y = second->lanes[i - 1].value;
        if (above_x == x.value && above_y == y.value)
            continue;
        uint32_t kept = resemblance(p, above_x, x.value, LOOKAHEAD) + resemblance(p, above_y, y.value, LOOKAHEAD);
        if (resemblance(p, above_x, y.value, LOOKAHEAD) + resemblance(p, above_y, x.value, LOOKAHEAD) > kept) {
            first->lanes[i] = y;
            second->lanes[i] = x;
        }
    }
}

static bool follows_model(Packer *p, const Pack *pack, Value model, Shape *shape)
{
    Function *fn = p->fn;
    if (!has_packed_form(p->fn, model, p->level) || leaves_idle_floats(fn, model, pack->count) ||
        (p->step && !varies_in(p->step->loop, model)))
        return false;
    shape->inst = *inst_of(fn, model);
    shape->operand_count = operand_count(fn, model);
    uint32_t disguised = 0;
    bool has_itself_as_operand = false;
    for (uint32_t i = 0; i < pack->count; i++) {
        Lane lane = pack->lanes[i];
        Value operands[INLINE_OPERANDS];
        if (is_like(fn, lane.value, model) && has_packed_form(p->fn, lane.value, p->level)) {
            shape->inst.flags &= flags_of(fn, lane.value);
            for (uint32_t j = 0; j < shape->operand_count; j++)
                operands[j] = operand(fn, lane.value, j);
        } else if (2 * ++disguised <= pack->count && disguise(fn, lane.value, model, operands)) {
            shape->inst.flags = 0;
            has_itself_as_operand |= operands[0] == lane.value && lane.value == last_member(p, pack);
        } else {
            return false;
        }
        for (uint32_t j = 0; j < shape->operand_count; j++) {
            shape->operands[j].count = pack->count;
            shape->operands[j].lanes[i] = (Lane){operands[j], lane.trip};
        }
    }
    /* In straight-line code the vector stands before the last lane, and so cannot read it. */
    return p->step || !has_itself_as_operand;
}

static bool adds_and_subtracts(Packer *p, const Pack *pack, Shape *shape)
{
    Function *fn = p->fn;
    Value first = pack->lanes[0].value;
    shape->inst = (Inst){.op = OP_FMULADD, .type = type_of(fn, first)};
    shape->operand_count = 3;
    for (uint32_t i = 0; i < pack->count; i++) {
        Lane lane = pack->lanes[i];
        Value operands[3];
        if (block_of(fn, lane.value) != block_of(fn, first) || !read_as_fused(fn, lane.value, operands))
            return false;
        for (uint32_t j = 0; j < shape->operand_count; j++) {
            shape->operands[j].count = pack->count;
            shape->operands[j].lanes[i] = (Lane){operands[j], lane.trip};
        }
    }
    return !leaves_idle_floats(fn, first, pack->count) && (!p->step || varies_in(p->step->loop, first));
}

bool find_shape(Packer *p, const Pack *pack, Shape *shape)
{
    Value first = pack->lanes[0].value, last = pack->lanes[pack->count - 1].value;
    bool is_found = follows_model(p, pack, last, shape) ||
                    (op_of(p->fn, first) != op_of(p->fn, last) && follows_model(p, pack, first, shape));
    if (is_found && opcode_has(shape->inst.op, TRAIT_COMMUTES))
        align_operands(p, &shape->operands[0], &shape->operands[1]);
    return is_found || adds_and_subtracts(p, pack, shape);
}
