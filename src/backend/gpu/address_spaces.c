/* Address-space inference: a generic pointer that can only point into one space becomes a pointer of that space.
 *
 *     p = cast shared s;  q = p + n;  load q   =>   q' = s + n;  load q'
 *
 * Keeps:  the control-flow graph. Other uses of q read a cast of q', which dead-code removal drops if there are none.
 * Method: an optimistic fixed point over offsets, selects and phis, starting from casts, slots, variables and a
 *         kernel's arguments, which the host can only have taken from global memory.
 * Cost:   a walk for each level of loop nesting, since a value's state can fall only twice. */
#include "backend/gpu/gpu.h"
#include "ir/cfg.h"

enum { UNDECIDED = 0xff, DEEPEST_NARROWING = 4 };

typedef struct Inference {
    Function *fn;
    uint32_t known_count;
    uint8_t *spaces;  /* of each generic pointer */
    Value *specifics; /* the same pointer in that space */
} Inference;

static bool is_derived(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return type_of(fn, value) == TYPE_PTR && (op == OP_PTR_ADD || op == OP_SELECT || op == OP_PHI);
}

static bool is_kernel_argument(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_LOAD && block_of(fn, value)) {
        value = operand(fn, value, 0);
        while (op_of(fn, value) == OP_PTR_ADD)
            value = operand(fn, value, 0);
        if (op_of(fn, value) == OP_PARAM &&
            fn->global->signature->params[inst_of(fn, value)->detail].passing != PASS_BY_VALUE)
            return false;
    }
    return op_of(fn, value) == OP_PARAM && function_has(fn, ATTR_KERNEL);
}

static uint8_t initial_space(const Function *fn, Value value)
{
    if (type_of(fn, value) != TYPE_PTR)
        return SPACE_GENERIC;
    switch (op_of(fn, value)) {
    case OP_UNDEF: return UNDECIDED;
    case OP_SLOT:
    case OP_ALLOCA: return SPACE_PRIVATE;
    case OP_GLOBAL: return global_of(fn, value)->kind == GLOBAL_VARIABLE ? SPACE_GLOBAL : SPACE_GENERIC;
    case OP_SPACE_CAST: return type_space(type_of(fn, operand(fn, value, 0)));
    default: return is_derived(fn, value) ? UNDECIDED : is_kernel_argument(fn, value) ? SPACE_GLOBAL : SPACE_GENERIC;
    }
}

static uint8_t derived_space(const Inference *inference, Value value)
{
    ValueList operands = operands_of(inference->fn, value);
    uint8_t space = UNDECIDED;
    for (uint32_t i = 0; i < operands.count; i++) {
        uint8_t other = inference->spaces[operands.at[i]];
        if (type_of(inference->fn, operands.at[i]) == TYPE_PTR && other != UNDECIDED)
            space = space == UNDECIDED || space == other ? other : SPACE_GENERIC;
    }
    return space;
}

static void solve(Inference *inference, BlockArray order)
{
    const Function *fn = inference->fn;
    for (Value value = 0; value < inference->known_count; value++)
        inference->spaces[value] = initial_space(fn, value);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < order.count; i++) {
            for_each_value (fn, order.at[i], value) {
                uint8_t space = is_derived(fn, value) ? derived_space(inference, value) : inference->spaces[value];
                has_changed |= space != inference->spaces[value];
                inference->spaces[value] = space;
            }
        }
    }
}

static AddressSpace space_of(const Inference *inference, Value value)
{
    return value < inference->known_count && inference->spaces[value] != UNDECIDED ? inference->spaces[value]
                                                                                   : SPACE_GENERIC;
}

static Value place_cast(Function *fn, Type to, Value pointer, Value before, uint8_t flags)
{
    Value cast =
        add_inst(fn, (Inst){.op = OP_SPACE_CAST, .flags = flags, .type = to}, VALUES(pointer), loc_of(fn, before));
    place_value(fn, cast, block_of(fn, before), before);
    return cast;
}

static Value specific(Inference *inference, Value value, Type type)
{
    Function *fn = inference->fn;
    if (space_of(inference, value) == SPACE_GENERIC)
        return const_undef(fn, type);
    if (op_of(fn, value) == OP_SPACE_CAST)
        return operand(fn, value, 0);
    if (!inference->specifics[value]) {
        Value before = is_floating(fn, value) ? first_value(fn, ENTRY_BLOCK) : next_value(fn, value);
        inference->specifics[value] =
            place_cast(fn, type, value, before, type_space(type) == SPACE_PRIVATE ? FLAG_NONNULL : 0);
    }
    return inference->specifics[value];
}

static Type specific_type(const Inference *inference, Value value)
{
    return pointer_type(inference->fn->module->target, space_of(inference, value));
}

/* Does an offset's arithmetic in the narrower type, where its constant terms are plain to see. */
static Value narrow_offset(Builder *b, Type type, Value offset, uint32_t depth)
{
    Function *fn = b->fn;
    Opcode op = op_of(fn, offset);
    bool is_short_shift = op == OP_SHL && is_const(fn, operand(fn, offset, 1)) &&
                          immediate_of(fn, operand(fn, offset, 1)) < type_bits(type);

    if (!depth || type_of(fn, offset) == type ||
        (op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_OR && !is_short_shift))
        return build_resize(b, type, offset, true);
    Value x = narrow_offset(b, type, operand(fn, offset, 0), depth - 1);
    return build_binary(b, op, x, narrow_offset(b, type, operand(fn, offset, 1), depth - 1));
}

static Value derive(Inference *inference, Value value)
{
    Function *fn = inference->fn;
    Type type = specific_type(inference, value);
    if (op_of(fn, value) == OP_PHI)
        return add_phi(fn, block_of(fn, value), type);
    Builder b = builder_before(fn, value);
    Inst inst = *inst_of(fn, value);
    Value x[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++) {
        x[i] = operand(fn, value, i);
        if (type_of(fn, x[i]) == TYPE_PTR)
            x[i] = specific(inference, x[i], type);
        else if (inst.op == OP_PTR_ADD)
            x[i] = narrow_offset(&b, as_integer(type), x[i], DEEPEST_NARROWING);
    }
    inst.type = type;
    b.is_verbatim = true;
    return build_inst(&b, inst, (ValueList){x, count});
}

void drop_atomicity(Function *fn, Value value)
{
    Inst inst = *inst_of(fn, value);
    Access plain = {.align_log2 = inst.access.align_log2, .is_volatile = inst.access.is_volatile};
    if (!is_atomic_update(fn, value)) {
        inst_of(fn, value)->access = plain;
        return;
    }
    Builder b = builder_before(fn, value);
    Value address = operand(fn, value, 0), old = build_load(&b, inst.type, address, plain);
    build_store(&b, address, build_updated(&b, value, old), plain);
    replace_value(fn, value, old);
}

static void use_specific(Inference *inference, Value user, uint32_t i)
{
    Value pointer = operand(inference->fn, user, i);
    Value replacement = specific(inference, pointer, specific_type(inference, pointer));
    set_operand(inference->fn, user, i, replacement);
}

static void rewrite_use(Inference *inference, Value user, ValueArray *private_atomics, Arena *arena)
{
    Function *fn = inference->fn;
    Opcode op = op_of(fn, user);
    AddressSpace space = operand_count(fn, user) ? space_of(inference, operand(fn, user, 0)) : SPACE_GENERIC;
    if (op == OP_ICMP && space && space == space_of(inference, operand(fn, user, 1))) {
        use_specific(inference, user, 0);
        use_specific(inference, user, 1);
    } else if (op == OP_PTR_ADD && op_of(fn, operand(fn, user, 1)) == OP_TRUNC) {
        Builder b = builder_before(fn, user);
        Value offset = operand(fn, user, 1);
        offset = narrow_offset(&b, type_of(fn, offset), operand(fn, offset, 0), DEEPEST_NARROWING);
        set_operand(fn, user, 1, offset);
    } else if (op == OP_LOAD || op == OP_STORE || op == OP_ATOMIC_RMW || op == OP_CMPXCHG) {
        if (space)
            use_specific(inference, user, 0);
        if (type_space(type_of(fn, operand(fn, user, 0))) == SPACE_PRIVATE && inst_of(fn, user)->access.ordering)
            array_push(arena, private_atomics, user);
    }
}

static void retire(Inference *inference, ValueArray derived)
{
    Function *fn = inference->fn;
    for (uint32_t i = 0; i < derived.count; i++) {
        Value value = derived.at[i];
        for (uint32_t edge = 0; op_of(fn, value) == OP_PHI && edge < operand_count(fn, value); edge++)
            append_operand(fn, inference->specifics[value],
                           specific(inference, operand(fn, value, edge), specific_type(inference, value)));
    }
    for (uint32_t i = 0; i < derived.count; i++) {
        Value value = derived.at[i],
              before = op_of(fn, value) == OP_PHI ? first_non_phi(fn, block_of(fn, value)) : value;
        bool is_nonnull = op_of(fn, value) == OP_PTR_ADD && (inst_of(fn, value)->flags & FLAG_INBOUNDS) &&
                          space_of(inference, value) == SPACE_PRIVATE;
        replace_value(fn, value,
                      place_cast(fn, TYPE_PTR, inference->specifics[value], before, is_nonnull ? FLAG_NONNULL : 0));
    }
}

bool infer_address_spaces(Function *fn)
{
    remove_unreachable_blocks(fn);
    Arena scratch = scratch_arena(fn);
    uint32_t count = fn->value_count;
    Inference inference = {fn, count, arena_uninitialized(&scratch, uint8_t, count),
                           arena_zeroed(&scratch, Value, count)};
    BlockArray order = reverse_postorder(fn, &scratch);
    ValueArray derived = {0}, private_atomics = {0};

    solve(&inference, order);
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (is_derived(fn, value) && space_of(&inference, value)) {
                inference.specifics[value] = derive(&inference, value);
                array_push(&scratch, &derived, value);
            } else {
                rewrite_use(&inference, value, &private_atomics, &scratch);
            }
        }
    }
    retire(&inference, derived);
    /* No other thread can reach private memory, and hardware has no atomics on it. */
    for (uint32_t i = 0; i < private_atomics.count; i++)
        drop_atomicity(fn, private_atomics.at[i]);
    arena_release(&scratch);
    return fn->value_count != count;
}
