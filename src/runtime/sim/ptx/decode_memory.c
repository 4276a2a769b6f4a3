/* PTX's loads, stores, atomics, fences and address conversions. */
#include "runtime/sim/ptx/reader.h"

typedef struct StateSpace {
    MemoryKind space;
    bool is_parameter;
} StateSpace;

static StateSpace take_space(PtxReader *reader)
{
    if (ptx_take_choice(reader, PTX_CHOICES(".global", ".const")) >= 0)
        return (StateSpace){.space = MEMORY_GLOBAL};
    if (ptx_take_choice(reader, PTX_CHOICES(".param", ".param::entry", ".param::func")) >= 0)
        return (StateSpace){reader->function->is_kernel ? MEMORY_GLOBAL : MEMORY_PRIVATE, .is_parameter = true};
    if (ptx_take_choice(reader, PTX_CHOICES(".shared", ".shared::cta")) >= 0)
        return (StateSpace){.space = MEMORY_SHARED};
    return (StateSpace){.space = ptx_take(reader, ".local") ? MEMORY_PRIVATE : MEMORY_GENERIC};
}

MemoryKind ptx_take_space(PtxReader *reader)
{
    return take_space(reader).space;
}

static void take_cache_hints(PtxReader *reader)
{
    ptx_take_choice(reader, PTX_CHOICES(".weak", ".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt"));
    ptx_take_choice(reader, PTX_CHOICES(".L1::evict_normal", ".L1::evict_unchanged", ".L1::evict_first",
                                        ".L1::evict_last", ".L1::no_allocate"));
    ptx_take_choice(reader, PTX_CHOICES(".L2::64B", ".L2::128B", ".L2::256B"));
}

/* Memory here is sequentially consistent, so an order matters only to the search for races. */
static void take_order(PtxReader *reader, SimAccess *access)
{
    ptx_take_choice(reader, PTX_CHOICES(".cta", ".cluster", ".gpu", ".gl", ".sys"));
    access->publishes = ptx_take_choice(reader, PTX_CHOICES(".release", ".acq_rel", ".sc")) >= 0;
    access->is_atomic =
        access->publishes || ptx_take_choice(reader, PTX_CHOICES(".volatile", ".relaxed", ".acquire")) >= 0;
}

typedef struct Transfer {
    StateSpace where;
    PtxType type;
    SimAccess access;
    uint32_t count;
    PtxValue values[PTX_MAX_TRANSFERRED];
} Transfer;

static Transfer take_transfer(PtxReader *reader, PtxTypeSet types)
{
    Transfer transfer = {.where = take_space(reader)};
    transfer.type = ptx_take_type(reader, types);
    transfer.count = 1U << (1 + ptx_take_choice(reader, PTX_CHOICES(".v2", ".v4", ".v8")));
    uint32_t size = ptx_type_bits(transfer.type) / 8;
    transfer.access = (SimAccess){.size = (uint8_t)size,
                                  .alignment = (uint8_t)(size * transfer.count),
                                  .width = (uint8_t)(size * transfer.count),
                                  .sign_extends = transfer.type.lane.kind == NUMBER_SIGNED};
    if (reader->modifier_count) {
        take_order(reader, &transfer.access);
        ptx_take(reader, ".nc");
        take_cache_hints(reader);
    }
    return transfer;
}

static void read_transfer_values(PtxReader *reader, Transfer *transfer, PtxKind kind)
{
    PtxOperand operands[PTX_MAX_TRANSFERRED];
    uint32_t length = ptx_accept_vector(reader, operands);
    if (length) {
        if (length != transfer->count)
            ptx_refuse(reader, "'%s' has a vector of the wrong length", reader->mnemonic);
        ptx_check_elements(reader, operands, length, transfer->type);
        for (uint32_t i = 0; i < length; i++)
            transfer->values[i] = operands[i].value;
        return;
    }
    bool has_braces = ptx_accept(reader, "{");
    for (uint32_t i = 0; i < transfer->count; i++) {
        if (i)
            ptx_expect(reader, ",");
        operands[i] = kind == PTX_LOAD ? ptx_read_unchecked_result(reader)
                                       : ptx_read_unchecked_source(reader, transfer->type.lane, PTX_TEMPORARY + 1 + i);
        transfer->values[i] = operands[i].value;
    }
    if (!has_braces) {
        ptx_check_operand(reader, operands[0], transfer->type);
        return;
    }
    ptx_check_elements(reader, operands, transfer->count, transfer->type);
    ptx_expect(reader, "}");
}

static PtxInstruction *emit_access(PtxReader *reader, PtxKind kind, PtxValue result, SimAccess access,
                                   PtxAddress address)
{
    PtxInstruction *instruction = ptx_emit(reader, kind, result);
    instruction->access = access;
    instruction->access.space = (uint8_t)address.space;
    instruction->sources[0] = address.base;
    instruction->offset = address.offset;
    return instruction;
}

/* A vector becomes an access for each element; the first checks the alignment of the whole. */
static void emit_transfer(PtxReader *reader, const Transfer *transfer, PtxKind kind, PtxAddress address)
{
    SimAccess access = transfer->access;
    for (uint32_t i = 0; i < transfer->count; i++) {
        if (kind == PTX_STORE) {
            emit_access(reader, kind, PTX_SINK, access, address)->sources[1] = transfer->values[i];
        } else {
            if (transfer->values[i] == address.base && i + 1 < transfer->count)
                address.base = ptx_emit_binary(reader, LANE_MOVE, PTX_TEMPORARY, address.base, PTX_ZERO);
            emit_access(reader, kind, transfer->values[i], access, address);
        }
        address.offset += access.size;
        access.alignment = access.size;
        access.width = 0;
    }
}

static void decode_load(PtxReader *reader, const PtxMnemonic *row)
{
    Transfer transfer = take_transfer(reader, PTX_MEMORY_TYPES);
    transfer.type.may_be_wider = true;
    read_transfer_values(reader, &transfer, row->code);
    ptx_expect(reader, ",");
    emit_transfer(reader, &transfer, row->code,
                  ptx_read_address(reader, transfer.where.space, transfer.where.is_parameter));
}

static void decode_store(PtxReader *reader, const PtxMnemonic *row)
{
    Transfer transfer = take_transfer(reader, PTX_MEMORY_TYPES);
    transfer.type.may_be_wider = true;
    PtxAddress address = ptx_read_address(reader, transfer.where.space, transfer.where.is_parameter);
    ptx_expect(reader, ",");
    read_transfer_values(reader, &transfer, row->code);
    emit_transfer(reader, &transfer, row->code, address);
}

/* The optional last operand of `cp.async`, as the number of bytes to read. */
static PtxValue read_source_size(PtxReader *reader, uint32_t size)
{
    PtxOperand limit = ptx_read_unchecked_source(reader, PTX_U32, PTX_TEMPORARY + 2);
    if (limit.type.lane.bits != 1) {
        ptx_check_operand(reader, limit, PTX_WORD);
        return limit.value;
    }
    return ptx_emit_compute(reader, (Operation){LANE_SELECT, 3, PTX_U32, .result = PTX_U32}, PTX_TEMPORARY + 2,
                            (PtxValue[]){PTX_ZERO, ptx_constant(reader, size), limit.value});
}

/* Returns a predicate: whether the lane's guard holds, and the byte at `offset` is to be read. */
static PtxValue emit_is_read(PtxReader *reader, uint32_t offset, PtxValue source_size)
{
    PtxValue is_read = ptx_emit_binary(reader, LANE_MOVE, PTX_TEMPORARY + 4, PTX_ZERO, PTX_ZERO);
    array_last(&reader->function->code).guard = PTX_ALL_ONES;
    Operation less = {LANE_COMPARE, 2, PTX_U32, PTX_PREDICATE, .condition = WHEN_LESS};
    return ptx_emit_compute(reader, less, is_read, (PtxValue[]){ptx_constant(reader, offset), source_size});
}

/* An asynchronous copy is done at once, so there is nothing to commit or wait for. */
static void decode_copy(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_require_choice(reader, PTX_CHOICES(".async"));
    if (ptx_take(reader, ".wait_group")) {
        ptx_expect_count(reader);
        return;
    }
    if (ptx_take(reader, ".commit_group") || ptx_take(reader, ".wait_all"))
        return;
    take_cache_hints(reader);
    if (!ptx_take(reader, ".global") || ptx_take_space(reader) != MEMORY_SHARED || reader->modifier_count)
        ptx_refuse(reader, "the simulator models '%s.async' only as a plain copy to shared memory", row->name);
    PtxAddress to = ptx_read_address(reader, MEMORY_SHARED, false);
    to.base = ptx_emit_binary(reader, LANE_MOVE, PTX_TEMPORARY + 1, to.base, PTX_ZERO);
    ptx_expect(reader, ",");
    PtxAddress from = ptx_read_address(reader, MEMORY_GLOBAL, false);
    ptx_expect(reader, ",");
    uint32_t size = ptx_expect_count(reader);
    if (size != 4 && size != 8 && size != 16)
        ptx_refuse(reader, "'cp.async' copies 4, 8 or 16 bytes");
    bool is_limited = ptx_accept(reader, ",");
    PtxValue source_size = is_limited ? read_source_size(reader, size) : PTX_ZERO, part = PTX_TEMPORARY + 3;

    SimAccess access = {.size = is_limited ? 1 : 4, .alignment = (uint8_t)size, .width = (uint8_t)size};
    for (uint32_t offset = 0; offset < size; offset += access.size) {
        if (is_limited) {
            PtxValue is_read = emit_is_read(reader, offset, source_size);
            ptx_emit_binary(reader, LANE_MOVE, part, PTX_ZERO, PTX_ZERO);
            PtxInstruction *load = emit_access(reader, PTX_LOAD, part, access, from);
            load->guard = is_read;
            load->guard_negated = false;
        } else {
            emit_access(reader, PTX_LOAD, part, access, from);
        }
        emit_access(reader, PTX_STORE, PTX_SINK, access, to)->sources[1] = part;
        from.offset += access.size;
        to.offset += access.size;
        access.alignment = access.size;
        access.width = 0;
    }
}

static LaneFunction *compare_exchange_of(uint32_t bits)
{
    if (bits == 16)
        return atomic_compare_exchange_16;
    return bits == 32 ? atomic_compare_exchange_32 : atomic_compare_exchange_64;
}

static Operation take_update(PtxReader *reader, Transfer transfer)
{
    static const LaneOpcode plain[] = {LANE_ADD, LANE_AND, LANE_OR, LANE_XOR, LANE_MINIMUM, LANE_MAXIMUM};
    LaneType type = transfer.type.lane;
    Operation op = {LANE_CUSTOM, 2, type, type, .paired = transfer.type.paired};
    int choice = ptx_take_choice(reader, PTX_CHOICES(".add", ".and", ".or", ".xor", ".min", ".max"));
    if (choice >= 0) {
        op.code = (uint8_t)plain[choice];
        op.flushes = type.kind == NUMBER_FLOAT && type.bits == 32 && transfer.where.space == MEMORY_GLOBAL;
        ptx_take(reader, ".noftz");
    } else if (ptx_take(reader, ".cas")) {
        op.source_count = 3;
        op.custom = compare_exchange_of(type.bits);
    } else {
        static LaneFunction *const others[] = {atomic_exchange, atomic_increment_32, atomic_decrement_32};
        op.custom = others[ptx_require_choice(reader, PTX_CHOICES(".exch", ".inc", ".dec"))];
    }
    return op;
}

static PtxTypeSet types_of_update(Operation update)
{
    switch (update.code) {
    case LANE_ADD: return PTX_WORD_TYPES | PTX_U64_TYPE | PTX_FLOAT_TYPES;
    case LANE_MINIMUM:
    case LANE_MAXIMUM: return PTX_LONG_INTEGER_TYPES;
    case LANE_CUSTOM:
        if (update.source_count == 3)
            return PTX_BIT_TYPES;
        return update.custom == atomic_exchange ? PTX_LONG_BIT_TYPES : PTX_U32_TYPE;
    default: return PTX_LONG_BIT_TYPES;
    }
}

/* Each element of a vector is an atomic operation of its own. */
static void decode_atomic(PtxReader *reader, const PtxMnemonic *row)
{
    Transfer operands = take_transfer(reader, PTX_NUMBER_TYPES | PTX_BIT_TYPES), results = operands;
    Operation op = take_update(reader, operands);
    ptx_check_instruction_type(reader, operands.type,
                               operands.count > 1 ? PTX_HALF_TYPES | PTX_F32_TYPE : types_of_update(op));
    bool has_result = row->name[0] == 'a';
    if (has_result) {
        read_transfer_values(reader, &results, PTX_LOAD);
        ptx_expect(reader, ",");
    }
    PtxAddress address = ptx_read_address(reader, operands.where.space, false);
    ptx_expect(reader, ",");
    read_transfer_values(reader, &operands, PTX_STORE);
    PtxValue second = op.source_count == 3 ? ptx_next_source(reader, operands.type, PTX_TEMPORARY + 2) : PTX_ZERO;
    for (uint32_t i = 0; i < operands.count; i++) {
        for (uint32_t later = i + 1; has_result && later < operands.count; later++) {
            if (results.values[i] == operands.values[later])
                ptx_refuse(reader, "the simulator does not model an 'atom' whose result overwrites a later operand");
        }
        PtxInstruction *instruction =
            emit_access(reader, PTX_ATOMIC, has_result ? results.values[i] : PTX_SINK, operands.access, address);
        instruction->op = op;
        instruction->sources[1] = operands.values[i];
        instruction->sources[2] = second;
        address.offset += operands.access.size;
        operands.access.alignment = operands.access.size;
        operands.access.width = 0;
    }
}

static void decode_fence(PtxReader *reader, const PtxMnemonic *row)
{
    take_order(reader, &(SimAccess){0});
    ptx_emit(reader, row->code, PTX_SINK);
}

static uint64_t window_of(MemoryKind space)
{
    if (space == MEMORY_SHARED)
        return SHARED_WINDOW;
    return space == MEMORY_PRIVATE ? PRIVATE_WINDOW : 0;
}

static void decode_address_conversion(PtxReader *reader, const PtxMnemonic *row)
{
    uint64_t window = window_of(take_space(reader).space);
    ptx_require_choice(reader, PTX_CHOICES(".u64"));
    PtxValue result = ptx_read_result(reader, PTX_ADDRESS),
             address = ptx_next_source(reader, PTX_ADDRESS, PTX_TEMPORARY);
    ptx_emit_binary(reader, row->code, result, address,
                    ptx_constant(reader, ptx_take(reader, ".to") ? -window : window));
}

LANE_FUNCTION(is_in_window,
              b ? a - b < WINDOW_SIZE : a - SHARED_WINDOW >= WINDOW_SIZE && a - PRIVATE_WINDOW >= WINDOW_SIZE)

static void decode_space_test(PtxReader *reader, const PtxMnemonic *row)
{
    PtxValue window = ptx_constant(reader, window_of(take_space(reader).space));
    PtxValue result = ptx_read_result(reader, PTX_FLAG);
    PtxValue address = ptx_next_source(reader, (PtxType){PTX_U32, .may_be_wider = true}, PTX_TEMPORARY);
    Operation op = {row->code, 2, PTX_U64, PTX_PREDICATE, .custom = is_in_window};
    ptx_emit_compute(reader, op, result, (PtxValue[]){address, window});
}

static void decode_stack(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_require_choice(reader, PTX_CHOICES(".u64"));
    PtxValue result = ptx_read_result(reader, PTX_ADDRESS), source = result;
    uint64_t alignment = 8;
    if (row->code == PTX_ALLOCA) {
        source = ptx_next_source(reader, PTX_ADDRESS, PTX_TEMPORARY);
        if (ptx_accept(reader, ","))
            alignment = max_u64(alignment, ptx_expect_count(reader));
        if (!is_power_of_two(alignment))
            ptx_refuse(reader, "the alignment is not a power of two");
    }
    PtxInstruction *instruction = ptx_emit(reader, row->code, result);
    instruction->sources[0] = source;
    instruction->offset = alignment;
}

static void decode_prefetch(PtxReader *reader, const PtxMnemonic *row)
{
    (void)row;
    ptx_read_address(reader, take_space(reader).space, false);
    ptx_take_choice(reader, PTX_CHOICES(".L1", ".L2"));
}

const PtxMnemonic ptx_memory_mnemonics[] = {
    {"ld", decode_load, .code = PTX_LOAD},
    {"ldu", decode_load, .code = PTX_LOAD},
    {"st", decode_store, .code = PTX_STORE},
    {"cp", .decode = decode_copy},
    {"atom", decode_atomic, .code = PTX_ATOMIC},
    {"red", decode_atomic, .code = PTX_ATOMIC},
    {"fence", decode_fence, .code = PTX_FENCE},
    {"membar", decode_fence, .code = PTX_FENCE},
    {"cvta", decode_address_conversion, .code = LANE_ADD},
    {"isspacep", decode_space_test, .code = LANE_CUSTOM},
    {"alloca", decode_stack, .code = PTX_ALLOCA},
    {"stacksave", decode_stack, .code = PTX_STACK_SAVE},
    {"stackrestore", decode_stack, .code = PTX_STACK_RESTORE},
    {"prefetch", .decode = decode_prefetch},
    {0},
};
