/* Memory operations without an instruction: long copies, some atomics, and vector accesses done lane by lane. */
#include "ir/cfg.h"
#include "target/x86/legalize/legalizer.h"

static Value legalize_block_operation(const Rewrite *r)
{
    Opcode op = r->inst.op;
    uint64_t limit = op == OP_MEMMOVE ? X86_INLINE_MOVE_LIMIT : X86_INLINE_COPY_LIMIT;
    if (is_const(r->fn, r->z) && immediate_of(r->fn, r->z) <= limit && (op != OP_MEMSET || is_const(r->fn, r->y)))
        return NO_VALUE;
    Value second = op == OP_MEMSET ? x86_resize(r->b, TYPE_I32, r->y, false) : r->y;
    return build_call_named(r->b,
                            op == OP_MEMSET   ? "memset"
                            : op == OP_MEMCPY ? "memcpy"
                                              : "memmove",
                            TYPE_PTR, VALUES(r->x, second, r->z));
}

/* ---- Atomics ---- */

static Value updated_value(Builder *b, AtomicOperation operation, Value old, Value x)
{
    static const Opcode opcodes[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_ADD] = OP_ADD,   [ATOMIC_SUB] = OP_SUB,   [ATOMIC_AND] = OP_AND,   [ATOMIC_OR] = OP_OR,
        [ATOMIC_XOR] = OP_XOR,   [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_SMIN] = OP_SMIN, [ATOMIC_UMAX] = OP_UMAX,
        [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_FADD] = OP_FADD, [ATOMIC_FSUB] = OP_FSUB, [ATOMIC_FMAX] = OP_FMAX,
        [ATOMIC_FMIN] = OP_FMIN,
    };
    switch (operation) {
    case ATOMIC_XCHG: return x;
    case ATOMIC_NAND: return build_not(b, build_binary(b, OP_AND, old, x));
    case ATOMIC_INC_WRAP: {
        Value next = build_binary_const(b, OP_ADD, old, 1), zero = const_bits(b->fn, type_of(b->fn, x), 0);
        return build_select(b, build_compare(b, ICMP_UGE, old, x), zero, next);
    }
    case ATOMIC_DEC_WRAP: return build_binary(b, OP_UMIN, build_binary_const(b, OP_ADD, old, -1), x);
    default: return build_binary(b, opcodes[operation], old, x);
    }
}

/* The first guess may be torn or stale: the exchange then fails, and tells the truth. */
static Value update_in_loop(const Rewrite *r, AtomicOperation operation)
{
    Builder *b = r->b;
    Function *fn = r->fn;
    Type type = type_of(fn, r->y), integer = integer_type(type_bits(type));
    Access access = r->inst.access;
    access.operation = 0;
    Value guess = build_load(b, integer, r->x, (Access){.align_log2 = access.align_log2});
    Block before = b->block, after = split_block(fn, r->value), loop = add_block(fn);
    builder_move_to_end(b, before);
    build_jump(b, loop);
    builder_move_to_end(b, loop);
    Value expected = add_phi(fn, loop, integer);
    Value desired = updated_value(b, operation, build_reinterpret(b, type, expected), r->y);
    Value found =
        build_memory(b, OP_CMPXCHG, integer, access, VALUES(r->x, expected, build_reinterpret(b, integer, desired)));
    Value result = build_reinterpret(b, type, found);
    Value branch = build_branch(b, build_compare(b, ICMP_EQ, found, expected), after, loop);
    inst_of(fn, branch)->flags = FLAG_LIKELY;
    append_operand(fn, expected, guess);
    append_operand(fn, expected, found);
    return result;
}

static Value legalize_atomic_update(const Rewrite *r)
{
    AtomicOperation operation = r->inst.access.operation;
    Type type = r->inst.type;
    bool is_word = (is_integer(type) || is_pointer(type)) && !is_vector(type) && type != TYPE_I128;
    if (is_word && (operation == ATOMIC_XCHG || operation == ATOMIC_ADD || operation == ATOMIC_SUB))
        return NO_VALUE;
    bool has_instruction = operation == ATOMIC_AND || operation == ATOMIC_OR || operation == ATOMIC_XOR;
    return is_word && has_instruction && r->is_unused ? NO_VALUE : update_in_loop(r, operation);
}

static Value legalize_atomic_access(const Rewrite *r)
{
    Builder *b = r->b;
    bool loads = r->inst.op == OP_LOAD;
    Type type = loads ? r->inst.type : type_of(r->fn, r->y), integer = integer_type(type_bits(type));
    if (integer == TYPE_I128 && loads) {
        Value zero = const_bits(r->fn, integer, 0);
        return build_reinterpret(b, type,
                                 build_memory(b, OP_CMPXCHG, integer, r->inst.access, VALUES(r->x, zero, zero)));
    }
    if (integer == TYPE_I128)
        return update_in_loop(r, ATOMIC_XCHG);
    if (loads || (!is_float(type) && !is_vector(type)))
        return NO_VALUE;
    return build_store(b, r->x, build_reinterpret(b, integer, r->y), r->inst.access);
}

/* ---- Vectors ---- */

typedef struct VectorAccess {
    Type type;
    Value indices, stored, mask; /* each may be absent */
} VectorAccess;

static Value lane_address(const Rewrite *r, const VectorAccess *access, uint32_t lane)
{
    if (!access->indices)
        return build_ptr_add(r->b, r->x, const_bits(r->fn, TYPE_I64, lane * type_size(element_type(access->type))), 0);
    Value index = build_resize(r->b, TYPE_I64, build_extract(r->b, access->indices, lane), true);
    uint32_t scale = r->inst.access.operation;
    return build_ptr_add(r->b, r->x, scale ? build_binary_const(r->b, OP_SHL, index, scale) : index, 0);
}

/* A disabled lane goes to a spare slot, which is cheaper than a branch that is hard to predict. */
static Value access_each_lane(const Rewrite *r, VectorAccess access)
{
    Builder *b = r->b;
    Type element = element_type(access.type);
    Access each = {.is_volatile = r->inst.access.is_volatile};
    bool is_masked = access.mask && !const_equals(r->fn, access.mask, 1);
    Value spare = is_masked ? add_slot(r->fn, type_size(element), 8) : NO_VALUE;
    Value bits = NO_VALUE, result = const_bits(r->fn, access.type, 0);
    if (is_masked && !access.stored)
        build_store(b, spare, const_bits(r->fn, element, 0), each);
    if (is_masked && is_power_of_two(type_lanes(access.type)) && type_lanes(access.type) >= 8 &&
        type_lanes(access.type) <= 64)
        bits = build_convert(b, OP_BITCAST, integer_type(type_lanes(access.type)), access.mask);
    for (uint32_t lane = 0; lane < type_lanes(access.type); lane++) {
        Value address = lane_address(r, &access, lane);
        if (is_masked) {
            Value is_enabled =
                bits ? build_compare_const(b, ICMP_NE,
                                           build_binary_const(b, OP_AND, bits, (int64_t)((uint64_t)1 << lane)), 0)
                     : build_extract(b, access.mask, lane);
            address = build_select(b, is_enabled, address, spare);
        }
        result = access.stored ? build_store(b, address, build_extract(b, access.stored, lane), each)
                               : build_insert(b, result, build_load(b, element, address, each), lane);
    }
    return result;
}

static Value legalize_vector_access(const Rewrite *r, VectorAccess access)
{
    uint32_t lanes = type_lanes(access.type), bits = element_bits(access.type);
    bool is_legal = is_power_of_two(lanes);
    if (access.indices)
        is_legal &= (bits == 32 || bits == 64) && lanes >= 4 && r->inst.access.operation <= 3 &&
                    r->level >= (access.stored ? CPU_AVX512 : CPU_AVX2);
    else if (access.mask)
        is_legal &=
            bits <= 64 && (r->level == CPU_AVX512 || (r->level == CPU_AVX2 && bits >= 32 && lanes * bits >= 128));
    return is_legal ? NO_VALUE : access_each_lane(r, access);
}

Value x86_legalize_memory(const Rewrite *r)
{
    Type type = r->inst.type;
    switch (r->inst.op) {
    case OP_LOAD:
        return r->inst.access.ordering ? legalize_atomic_access(r)
                                       : legalize_vector_access(r, (VectorAccess){.type = type});
    case OP_STORE:
        if (r->inst.access.ordering)
            return legalize_atomic_access(r);
        return legalize_vector_access(r, (VectorAccess){type_of(r->fn, r->y), .stored = r->y});
    case OP_MASKED_LOAD: return legalize_vector_access(r, (VectorAccess){type, .mask = r->y});
    case OP_MASKED_STORE:
        return legalize_vector_access(r, (VectorAccess){type_of(r->fn, r->y), .stored = r->y, .mask = r->z});
    case OP_GATHER: return legalize_vector_access(r, (VectorAccess){type, .indices = r->y, .mask = r->z});
    case OP_SCATTER:
        return legalize_vector_access(r, (VectorAccess){type_of(r->fn, r->z), r->y, r->z, operand(r->fn, r->value, 3)});
    case OP_ATOMIC_RMW: return legalize_atomic_update(r);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return legalize_block_operation(r);
    default: return NO_VALUE;
    }
}
