/* Loads, stores, atomics and fences in PTX's memory model. */
#include "backend/ptx/emitter.h"

#include <assert.h>

enum { WIDEST_ACCESS = 16, MAX_ACCESS_LANES = 4 };

static const char *scope_suffix(Access access)
{
    return access.scope == SCOPE_SYSTEM ? ".sys" : access.scope == SCOPE_DEVICE ? ".gpu" : ".cta";
}

/* Sequential consistency is a fence, then the access with the strongest order that it has. */
static void fence_if_sequential(Emitter *e, Access access)
{
    if (access.ordering == ORDER_SEQ_CST && access.scope != SCOPE_THREAD)
        ptx_statement(e, "fence.sc%s", scope_suffix(access));
}

static const char *order_suffix(Access access, bool reads, bool writes)
{
    bool acquires = reads && access.ordering != ORDER_RELAXED && access.ordering != ORDER_RELEASE;
    bool releases = writes && access.ordering != ORDER_RELAXED && access.ordering != ORDER_ACQUIRE;
    return acquires && releases ? ".acq_rel" : acquires ? ".acquire" : releases ? ".release" : ".relaxed";
}

static void write_mnemonic(Emitter *e, const Inst *inst, AddressSpace space, Type element, uint32_t lanes)
{
    Access access = inst->access;
    bool is_load = inst->op == OP_LOAD, is_shared_by_threads = space <= SPACE_SHARED;
    ptx_write(e, is_load ? "\tld" : "\tst");
    if (is_shared_by_threads && access.ordering)
        ptx_write(e, "%s%s", order_suffix(access, is_load, !is_load), scope_suffix(access));
    else if (is_shared_by_threads && access.is_volatile)
        ptx_write(e, ".volatile");
    ptx_write(e, "%s", space_suffix(space));
    if (is_load && space == SPACE_GLOBAL && (inst->flags & FLAG_INVARIANT) && access_is_plain(access))
        ptx_write(e, ".nc");
    if (lanes > 1)
        ptx_write(e, ".v%u", lanes);
    if (element_bits(element) < 32)
        ptx_write(e, ".u%u ", element_bits(element));
    else
        ptx_write(e, ".%t ", element);
}

static void write_lanes(Emitter *e, Value data, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ptx_write(e, i ? ", " : count > 1 ? "{" : "");
        write_lane(e, data, first + i);
    }
    ptx_write(e, count > 1 ? "}" : "");
}

/* A vector moves in the widest groups that its alignment allows. */
static void emit_load_or_store(Emitter *e, Value value)
{
    const Function *fn = e->fn;
    const Inst *inst = inst_of(fn, value);
    Value pointer = operand(fn, value, 0), data = inst->op == OP_LOAD ? value : operand(fn, value, 1);
    Type element = element_type(type_of(fn, data));
    uint32_t size = type_size(element), lanes = type_lanes(type_of(fn, data));
    uint32_t widest = min_u32(MAX_ACCESS_LANES, min_u32(WIDEST_ACCESS, access_align(inst->access)) / size);
    assert(widest); /* each lane is aligned */

    fence_if_sequential(e, inst->access);
    for (uint32_t lane = 0, count; lane < lanes; lane += count) {
        PtxAddress address = address_of(fn, pointer);
        address.offset += (int64_t)lane * size;
        count = min_u32(widest, 1U << log2_floor(lanes - lane));
        write_mnemonic(e, inst, type_space(type_of(fn, pointer)), element, count);
        if (inst->op == OP_STORE)
            write_address(e, address);
        else
            write_lanes(e, data, lane, count);
        ptx_write(e, ", ");
        if (inst->op == OP_STORE)
            write_lanes(e, data, lane, count);
        else
            write_address(e, address);
        ptx_write(e, ";\n");
    }
}

static void emit_atomic(Emitter *e, Value value)
{
    static const char *const operations[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_XCHG] = "exch.b",    [ATOMIC_ADD] = "add.u",      [ATOMIC_SUB] = "add.u",  [ATOMIC_AND] = "and.b",
        [ATOMIC_OR] = "or.b",        [ATOMIC_XOR] = "xor.b",      [ATOMIC_SMAX] = "max.s", [ATOMIC_SMIN] = "min.s",
        [ATOMIC_UMAX] = "max.u",     [ATOMIC_UMIN] = "min.u",     [ATOMIC_FADD] = "add.f", [ATOMIC_FSUB] = "add.f",
        [ATOMIC_INC_WRAP] = "inc.u", [ATOMIC_DEC_WRAP] = "dec.u",
    };
    const Inst *inst = inst_of(e->fn, value);
    const Value *x = operands_of(e->fn, value).at;
    Access access = inst->access;
    uint32_t bits = element_bits(inst->type);
    PtxRegister result = register_of(e, value), source = register_of(e, x[1]);
    bool compares = inst->op == OP_CMPXCHG;
    assert(compares || (inst->op == OP_ATOMIC_RMW && operations[access.operation]));
    assert(bits >= 32);

    if (!compares && (access.operation == ATOMIC_SUB || access.operation == ATOMIC_FSUB)) {
        ptx_statement(e, "neg.%s%u %r, %r", access.operation == ATOMIC_SUB ? "s" : "f", bits, result, source);
        source = result;
    }
    fence_if_sequential(e, access);
    ptx_write(e, "\tatom%s%s%s.%s%u %r, %a, %r", order_suffix(access, true, true), scope_suffix(access),
              space_suffix(type_space(type_of(e->fn, x[0]))), compares ? "cas.b" : operations[access.operation], bits,
              result, x[0], source);
    ptx_write(e, compares ? ", %v;\n" : ";\n", x[2]);
}

void emit_access(Emitter *e, Value value)
{
    Access access = inst_of(e->fn, value)->access;
    switch (op_of(e->fn, value)) {
    case OP_LOAD:
    case OP_STORE: emit_load_or_store(e, value); break;
    case OP_FENCE:
        if (access.scope != SCOPE_THREAD && access.ordering != ORDER_RELAXED)
            ptx_statement(e, "fence.%s%s", access.ordering == ORDER_SEQ_CST ? "sc" : "acq_rel", scope_suffix(access));
        break;
    default:
        assert(IS_AMONG(op_of(e->fn, value), OP_ATOMIC_RMW, OP_CMPXCHG));
        emit_atomic(e, value);
        break;
    }
}
