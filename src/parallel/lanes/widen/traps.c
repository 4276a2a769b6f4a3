/* Keeping lanes from springing a floating-point trap that the scalar loop would not.
 *
 * Idle lanes, both sides of branches and the bundled math all raise exceptions of their own. So the wide function looks
 * at the control register, and leaves the loop to scalar code if a trap is enabled. That look waits for all arithmetic
 * in flight, which a short loop would feel. Plain arithmetic without branches needs none: only its last step has idle
 * lanes, and there they repeat the work of lane 0. */
#include "parallel/lanes/widen/widen.h"

/* Fields of the MXCSR register. A set mask bit turns an exception's trap off. */
enum { EXCEPTION_MASKS = 0x1f80, ROUNDING_CONTROL = 0x6000 };

enum { LARGEST_PLAIN_ITERATION = 150 }; /* in values; a larger one hides the cost of the look */

typedef enum {
    RAISES_NOTHING,
    RAISES_AS_SCALAR, /* in each lane, what the scalar instruction would */
    RAISES_MORE,
} Raising;

static Raising raising_of(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    /* As in the optimizer, a program that promises finite results has no use for traps. */
    if (opcode_has(op, TRAIT_FLOAT_ARITHMETIC) && flags_of(fn, value) & FLAG_FINITE)
        return RAISES_NOTHING;
    switch (op) {
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_FMA:
    case OP_FMULADD:
    case OP_SQRT:
    case OP_FPEXT:
    case OP_FPTRUNC: return RAISES_AS_SCALAR;
    case OP_SITOFP: return element_bits(type_of(fn, left_of(fn, value))) <= 32 ? RAISES_AS_SCALAR : RAISES_MORE;
    /* Vectors of integers are divided as floating-point numbers. */
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return RAISES_MORE;
    default: return opcode_has(op, TRAIT_ROUNDS) ? RAISES_MORE : RAISES_NOTHING;
    }
}

static Raising raising_of_iteration(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    Raising most = RAISES_NOTHING;
    for_each_block (fn, block) {
        for_each_value (fn, block, value)
            most = max_u32(most, raising_of(fn, value));
    }
    /* A reduction's lanes hold sums that the scalar loop never has. */
    for (uint32_t i = 0; most && i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind == CARRY_REDUCTION && is_float(type_of(fn, fn->params.at[i])))
            return RAISES_MORE;
    }
    for (uint32_t i = 0; most && i < loop->memory_sums.count; i++) {
        if (is_float(accessed_type(fn, loop->memory_sums.at[i].store)))
            return RAISES_MORE;
    }
    bool is_plain = loop->is_straight && fn->value_count <= LARGEST_PLAIN_ITERATION;
    return most == RAISES_AS_SCALAR && !is_plain ? RAISES_MORE : most;
}

void check_environment(Widener *w)
{
    Builder *b = &w->b;
    Raising raising = raising_of_iteration(w->loop);
    w->fills_idle_lanes = raising == RAISES_AS_SCALAR;
    if (raising != RAISES_MORE)
        return;
    Value slot = add_slot(w->into, 4, 4);
    build_intrinsic(b, INTRINSIC_STORE_MXCSR, TYPE_VOID, VALUES(slot));
    Value control = build_load(b, TYPE_I32, slot, natural_access(TYPE_I32));
    /* The bundled math also needs rounding to nearest. */
    int64_t fields = w->loop->has_bundled_math ? EXCEPTION_MASKS | ROUNDING_CONTROL : EXCEPTION_MASKS;
    decline_if(w, build_compare_const(b, ICMP_NE, build_binary_const(b, OP_AND, control, fields), EXCEPTION_MASKS));
}

Value vector_operand(Widener *w, Value user, uint32_t i)
{
    Value value = operand(w->from, user, i), lanes = vector_of(w, value);
    bool is_filled = all_lanes_run(w) || is_uniform(w->divergence, value) || raising_of(w->from, value);
    if (!w->fills_idle_lanes || is_filled || !raising_of(w->from, user))
        return lanes;
    return blend(w, w->mask, lanes, broadcast(w, build_extract(&w->b, lanes, 0)));
}
