/* How the lanes of a memory access lie: the part of its address that they share, and the part that differs. */
#include "parallel/lanes/lane_loop.h"

enum { DEEPEST_ADDRESS = 8 };

Value address_root(const Function *fn, Value address)
{
    while (op_of(fn, address) == OP_PTR_ADD)
        address = operand(fn, address, 0);
    return address;
}

/* The constant that a 64-bit value is its first operand times, or 0. */
static int64_t constant_factor(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if ((op != OP_MUL && op != OP_SHL) || !is_const(fn, operand(fn, value, 1)))
        return 0;
    int64_t amount = signed_const(fn, operand(fn, value, 1));
    return op == OP_MUL ? amount : (uint64_t)amount < 63 ? (int64_t)1 << amount : 0;
}

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static bool add_uniform_term(const Function *fn, LaneAddress *address, Value value, Opcode extension, int64_t scale)
{
    if (is_const(fn, value) && !is_pointer(type_of(fn, value))) {
        uint64_t number = extension == OP_SEXT ? (uint64_t)signed_const(fn, value) : immediate_of(fn, value);
        address->offset = (int64_t)((uint64_t)address->offset + (uint64_t)scale * number);
        return true;
    }
    if (address->term_count == MAX_ADDRESS_TERMS)
        return false;
    address->terms[address->term_count++] = (AddressTerm){value, extension, scale};
    return true;
}

/* Takes what is uniform out of a narrow sum that does not wrap. */
static void set_narrow_index(const LaneLoop *loop, LaneAddress *address, Value index)
{
    const Function *fn = loop->iteration;
    while (op_of(fn, index) == OP_ADD && flags_of(fn, index) & (address->extension == OP_SEXT ? FLAG_NSW : FLAG_NUW)) {
        bool is_first = is_uniform(&loop->plan.divergence, left_of(fn, index));
        Value shared = operand(fn, index, !is_first);
        if (!is_uniform(&loop->plan.divergence, shared) ||
            !add_uniform_term(fn, address, shared, address->extension, address->scale))
            break;
        index = operand(fn, index, is_first);
    }
    address->index = index;
}

/* False if there is no room for the terms, or more than one of them differs by lane. */
static bool add_terms(const LaneLoop *loop, LaneAddress *address, Value value, int64_t scale, uint32_t depth)
{
    const Function *fn = loop->iteration;
    if (is_uniform(&loop->plan.divergence, value))
        return add_uniform_term(fn, address, value, OP_NONE, scale);
    if (address->index)
        return false;

    Opcode op = op_of(fn, value);
    LaneAddress whole = *address;
    if (depth && (op == OP_ADD || op == OP_PTR_ADD) &&
        add_terms(loop, address, operand(fn, value, 0), scale, depth - 1) &&
        add_terms(loop, address, operand(fn, value, 1), scale, depth - 1))
        return true;
    *address = whole;
    if (depth && constant_factor(fn, value))
        return add_terms(loop, address, operand(fn, value, 0), wrapping_product(scale, constant_factor(fn, value)),
                         depth - 1);
    address->scale = scale;
    address->extension = is_extension(fn, value) ? op : OP_NONE;
    if (address->extension)
        set_narrow_index(loop, address, left_of(fn, value));
    else
        address->index = value;
    return true;
}

LaneAddress split_address(const LaneLoop *loop, Value address)
{
    LaneAddress parts = {0};
    add_terms(loop, &parts, address, 1, DEEPEST_ADDRESS);
    return parts;
}

enum { NO_STRIDE = INT32_MIN, DEEPEST_INDEX = 7, SHORTEST_PERIOD = 128 };

static bool may_be_long_period(const LaneLoop *loop, Value value)
{
    return is_const(loop->iteration, value) ? signed_const(loop->iteration, value) >= SHORTEST_PERIOD - 1
                                            : is_uniform(&loop->plan.divergence, value);
}

/* Of a choice between two values. At a boundary, the uniform one is the exception. */
static int64_t either_stride(int64_t x, int64_t y)
{
    return !x || x == y ? y : !y ? x : NO_STRIDE;
}

/* The stride that an index probably has, away from the places where it is clamped or wraps around. */
static int64_t usual_stride(const LaneLoop *loop, Value value, uint32_t depth)
{
    const Function *fn = loop->iteration;
    if (!is_varying(&loop->plan.divergence, value))
        return shape_of(&loop->plan.divergence, value).stride;
    Opcode op = op_of(fn, value);
    uint32_t first = op == OP_SELECT, count = operand_count(fn, value) - first;
    if (!depth || op == OP_LOAD || !count || count > 2)
        return NO_STRIDE;
    Value left = operand(fn, value, first), right = operand(fn, value, first + count - 1);
    int64_t x = usual_stride(loop, left, depth - 1);
    int64_t y = count == 1 || x == NO_STRIDE ? x : usual_stride(loop, right, depth - 1);
    if (y == NO_STRIDE)
        return NO_STRIDE;
    switch (op) {
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC: return x;
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL:
    case OP_SHL: return x || y ? NO_STRIDE : 0;
    case OP_SREM:
    case OP_UREM:
    case OP_AND: return x == 1 && may_be_long_period(loop, right) ? x : NO_STRIDE;
    case OP_SDIV:
    case OP_UDIV: return x == 1 && may_be_long_period(loop, right) ? 0 : NO_STRIDE;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SELECT:
    case OP_PHI: return x || y ? either_stride(x, y) : NO_STRIDE;
    default: return NO_STRIDE;
    }
}

AccessPattern access_pattern(const LaneLoop *loop, Value access)
{
    const Divergence *divergence = &loop->plan.divergence;
    Value address = operand(loop->iteration, access, 0);
    LaneShape shape = shape_of(divergence, address);
    int64_t size = type_size(accessed_type(loop->iteration, access));
    if (shape.kind == SHAPE_UNIFORM)
        return PATTERN_UNIFORM;
    if (shape.kind == SHAPE_STRIDED)
        return shape.stride == size ? PATTERN_CONSECUTIVE : shape.stride == -size ? PATTERN_REVERSED : PATTERN_STRIDED;
    LaneAddress parts = split_address(loop, address);
    bool is_in_line = parts.scale == size && element_bits(type_of(loop->iteration, parts.index)) >= 8 &&
                      usual_stride(loop, parts.index, DEEPEST_INDEX) == 1;
    return is_in_line ? PATTERN_MOSTLY_CONSECUTIVE : PATTERN_INDEXED;
}

/* ---- Distances ---- */

enum { MAX_DIFFERENCE_TERMS = 16 };

/* A sum of multiples of values, each perhaps extended, and a constant. */
typedef struct Difference {
    struct {
        Value value;
        Opcode extension;
        uint64_t scale;
    } terms[MAX_DIFFERENCE_TERMS];
    uint32_t count;
    uint64_t constant;
} Difference;

static bool accumulate(const Function *fn, Difference *sum, Value value, Opcode extension, uint64_t scale,
                       uint32_t depth)
{
    const Inst *inst = inst_of(fn, value);
    if (inst->op == OP_CONST) {
        sum->constant += scale * (extension == OP_ZEXT ? immediate_of(fn, value) : (uint64_t)signed_const(fn, value));
        return true;
    }
    bool distributes = depth && (!extension || inst->flags & (extension == OP_SEXT ? FLAG_NSW : FLAG_NUW));
    if (distributes && (inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_PTR_ADD))
        return accumulate(fn, sum, operand(fn, value, 0), extension, scale, depth - 1) &&
               accumulate(fn, sum, operand(fn, value, 1), extension, inst->op == OP_SUB ? -scale : scale, depth - 1);
    if (distributes && constant_factor(fn, value) > 0)
        return accumulate(fn, sum, operand(fn, value, 0), extension, scale * (uint64_t)constant_factor(fn, value),
                          depth - 1);
    if (!extension && (inst->op == OP_SEXT || inst->op == OP_ZEXT))
        return accumulate(fn, sum, operand(fn, value, 0), (Opcode)inst->op, scale, depth);

    uint32_t i = 0;
    while (i < sum->count && (sum->terms[i].value != value || sum->terms[i].extension != extension))
        i++;
    if (i == MAX_DIFFERENCE_TERMS)
        return false;
    sum->count = max_u32(sum->count, i + 1);
    sum->terms[i].value = value;
    sum->terms[i].extension = extension;
    sum->terms[i].scale += scale;
    return true;
}

bool constant_distance(const Function *fn, Value from, Value to, int64_t *distance)
{
    Difference sum = {0};
    if (!accumulate(fn, &sum, to, OP_NONE, 1, DEEPEST_ADDRESS) ||
        !accumulate(fn, &sum, from, OP_NONE, UINT64_MAX, DEEPEST_ADDRESS))
        return false;
    for (uint32_t i = 0; i < sum.count; i++) {
        if (sum.terms[i].scale)
            return false;
    }
    *distance = (int64_t)sum.constant;
    return true;
}

bool runs_lane_by_lane(const LaneLoop *loop, Value value)
{
    const Function *fn = loop->iteration;
    switch (op_of(fn, value)) {
    case OP_LOAD:
    case OP_STORE: return !access_is_plain(inst_of(fn, value)->access);
    case OP_CALL:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return !is_uniform(&loop->plan.divergence, value);
    default: return false;
    }
}
