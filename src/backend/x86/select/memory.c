/* Loads, stores, atomics, and copies of a known size. x86-64 orders all but a store and a later load by itself. */
#include "backend/x86/select/selector.h"

Virtual x86_load_integer(Selector *s, Address address, X86Size size)
{
    X86Opcode opcode = size == SIZE_8 ? X86_MOVZB : size == SIZE_16 ? X86_MOVZW : X86_MOV;
    return EMIT(s, opcode, .size = max_u32(size, SIZE_32), .rm = in_memory(address));
}

static void store_integer(Selector *s, Address address, X86Size size, Virtual reg)
{
    EMIT(s, X86_MOV_TO, .size = size, .in = {reg}, .rm = in_memory(address));
}

static void store_constant(Selector *s, Address address, X86Size size, uint64_t bits)
{
    int64_t immediate = sign_extend(bits, 8U << size);
    if (fits_signed(immediate, 32))
        EMIT(s, X86_MOV_IMM, .size = size, .rm = in_memory(address), .immediate = immediate);
    else
        store_integer(s, address, size, x86_constant_register(s, immediate));
}

Virtual x86_load_vector(Selector *s, Address address, X86Size size)
{
    if (size < SIZE_32)
        return x86_emit_unary(s, X86_MOVD_IN, SIZE_32, x86_load_integer(s, address, size));
    return EMIT(s,
                size == SIZE_32   ? X86_MOVSS
                : size == SIZE_64 ? X86_MOVSD
                                  : X86_MOVUPS,
                .length = size, .rm = in_memory(address));
}

void x86_store_vector(Selector *s, Address address, X86Size size, Virtual reg)
{
    if (size < SIZE_32)
        store_integer(s, address, size, EMIT(s, X86_MOVD_OUT, .in = {reg}));
    else
        EMIT(s,
             size == SIZE_32   ? X86_MOVSS_TO
             : size == SIZE_64 ? X86_MOVSD_TO
                               : X86_MOVUPS_TO,
             .length = size, .in = {reg}, .rm = in_memory(address));
}

void x86_load_value(Selector *s, Value value, Address address)
{
    Type type = type_of(s->fn, value);
    VectorShape shape = x86_shape_of(s, value);
    if (type == TYPE_F80) {
        EMIT(s, X86_FLDT, .rm = in_memory(address));
        x86_pop_x87(s, value);
    } else if (is_general(type) && shape.count == 1) {
        x86_define(s, value, x86_load_integer(s, address, element_size(type)));
    } else {
        for (uint32_t part = 0; part < shape.count; part++)
            x86_define_part(s, value, part,
                            (is_general(type) ? x86_load_integer : x86_load_vector)(
                                s, address_plus(address, part << shape.part), shape.part));
    }
}

void x86_store_value(Selector *s, Value value, Address address)
{
    Type type = type_of(s->fn, value);
    VectorShape shape = x86_shape_of(s, value);
    if (type == TYPE_F80) {
        x86_push_x87(s, value);
        EMIT(s, X86_FSTPT, .rm = in_memory(address));
    } else if (is_const(s->fn, value) && !is_vector(type) && shape.count == 1) {
        store_constant(s, address, element_size(type), immediate_of(s->fn, value));
    } else if (is_general(type) && shape.count == 1) {
        store_integer(s, address, element_size(type), use(s, value));
    } else {
        for (uint32_t part = 0; part < shape.count; part++)
            (is_general(type) ? store_integer : x86_store_vector)(s, address_plus(address, part << shape.part),
                                                                  shape.part, x86_use_part(s, value, part));
    }
}

void x86_select_bitcast(Selector *s, Value value)
{
    Value x = operand(s->fn, value, 0);
    Type to = type_of(s->fn, value), from = type_of(s->fn, x);
    bool is_quad = type_bits(to) == 64;
    if (is_mask(to) || is_mask(from)) {
        x86_select_vector(s, value);
    } else if (x86_is_foldable_load(s, x)) {
        x86_load_value(s, value, x86_match_address(s, operand(s->fn, x, 0)));
    } else if (type_bits(to) > 64) {
        Address temporary = x86_new_temporary(s, 16, 16);
        x86_store_value(s, x, temporary);
        x86_load_value(s, value, temporary);
    } else if (is_general(to)) {
        x86_define(s, value, EMIT(s, is_quad ? X86_MOVQ_OUT : X86_MOVD_OUT, .in = {use(s, x)}));
    } else {
        x86_define(s, value, x86_emit_unary(s, is_quad ? X86_MOVQ_IN : X86_MOVD_IN, 0, use(s, x)));
    }
}

/* ---- Blocks of memory, in equal pieces of which the last may overlap the one before ---- */

static X86Size piece_size(const Selector *s, uint64_t size)
{
    return min_u32(log2_floor(size), s->function->uses_wide_vectors ? SIZE_256 : SIZE_128);
}

/* The next piece: where it starts, and its size. A short tail is one small piece. */
static X86Size next_piece(const Selector *s, uint64_t size, uint64_t *offset)
{
    X86Size piece = min_u32(piece_size(s, size), log2_ceil(size - *offset));
    *offset = min_u64(*offset, size - (1U << piece));
    return piece;
}

static Virtual load_piece(Selector *s, Address address, X86Size size)
{
    return (size <= SIZE_64 ? x86_load_integer : x86_load_vector)(s, address, size);
}

static void store_piece(Selector *s, Address address, X86Size size, Virtual reg)
{
    (size <= SIZE_64 ? store_integer : x86_store_vector)(s, address, size, reg);
}

static void copy_with_string_instruction(Selector *s, Address to, Address from, uint64_t size)
{
    static const RegisterSet advanced = {{1 << RDI | 1 << RSI | 1 << RCX}};
    Virtual target = x86_address_register(s, to), source = x86_address_register(s, from);
    EMIT(s, X86_REP_MOVSB,
         .implied = OPERAND_LIST(fixed_use(target, RDI), fixed_use(source, RSI),
                                 fixed_use(x86_constant_register(s, (int64_t)size), RCX)));
    array_last(&s->code).clobbers = &advanced;
}

void x86_copy_memory(Selector *s, Address to, Address from, uint64_t size)
{
    if (size > X86_INLINE_COPY_LIMIT) {
        copy_with_string_instruction(s, to, from, size);
        return;
    }
    for (uint64_t offset = 0; offset < size;) {
        X86Size piece = next_piece(s, size, &offset);
        store_piece(s, address_plus(to, (int64_t)offset), piece,
                    load_piece(s, address_plus(from, (int64_t)offset), piece));
        offset += 1U << piece;
    }
}

static void move_memory(Selector *s, Address to, Address from, uint64_t size)
{
    Virtual pieces[X86_INLINE_MOVE_LIMIT / 8];
    for (uint32_t storing = 0; storing < 2; storing++) {
        Virtual *reg = pieces;
        for (uint64_t offset = 0; offset < size; reg++) {
            X86Size piece = next_piece(s, size, &offset);
            if (storing)
                store_piece(s, address_plus(to, (int64_t)offset), piece, *reg);
            else
                *reg = load_piece(s, address_plus(from, (int64_t)offset), piece);
            offset += 1U << piece;
        }
    }
}

static void fill_memory(Selector *s, Address to, uint8_t byte, uint64_t size)
{
    Virtual wide = size >= 16 ? x86_splat_register(s, piece_size(s, size), SIZE_8, byte) : 0;
    for (uint64_t offset = 0; offset < size;) {
        X86Size piece = next_piece(s, size, &offset);
        if (piece <= SIZE_64)
            store_constant(s, address_plus(to, (int64_t)offset), piece, byte * (UINT64_MAX / UINT8_MAX));
        else
            x86_store_vector(s, address_plus(to, (int64_t)offset), piece, wide);
        offset += 1U << piece;
    }
}

static void select_block_operation(Selector *s, Value value, Address to)
{
    Value from = operand(s->fn, value, 1);
    uint64_t size = immediate_of(s->fn, operand(s->fn, value, 2));
    if (op_of(s->fn, value) == OP_MEMSET)
        fill_memory(s, to, (uint8_t)immediate_of(s->fn, from), size);
    else
        (op_of(s->fn, value) == OP_MEMCPY ? x86_copy_memory : move_memory)(s, to, x86_match_address(s, from), size);
}

/* ---- Atomics ---- */

static void select_atomic_update(Selector *s, Value value, Address address)
{
    static const X86Opcode without_result[ATOMIC_OPERATION_COUNT] = {[ATOMIC_ADD] = X86_ADD,
                                                                     [ATOMIC_SUB] = X86_SUB,
                                                                     [ATOMIC_AND] = X86_AND,
                                                                     [ATOMIC_OR] = X86_OR,
                                                                     [ATOMIC_XOR] = X86_XOR};
    AtomicOperation operation = inst_of(s->fn, value)->access.operation;
    Value x = operand(s->fn, value, 1);
    Request request = {
        .size = element_size(type_of(s->fn, value)), .lock = operation != ATOMIC_XCHG, .rm = in_memory(address)};
    if (!is_needed(s, value) && without_result[operation]) {
        bool has_immediate = x86_is_immediate(s, x, &request.immediate);
        request.opcode = without_result[operation] + (has_immediate ? X86_FORM_IMM : X86_FORM_TO);
        request.in[0] = has_immediate ? 0 : use(s, x);
    } else {
        assert(operation == ATOMIC_XCHG || operation == ATOMIC_ADD || operation == ATOMIC_SUB);
        request.opcode = operation == ATOMIC_XCHG ? X86_XCHG : X86_XADD;
        request.in[0] = operation == ATOMIC_SUB ? x86_emit_unary(s, X86_NEG, SIZE_64, use(s, x)) : use(s, x);
    }
    x86_define_part(s, value, 0, x86_emit(s, &request));
}

static void select_compare_exchange(Selector *s, Value value, Address address)
{
    Value expected = operand(s->fn, value, 1), desired = operand(s->fn, value, 2);
    Virtual low = x86_new_register(s, FILE_GENERAL, SIZE_64);
    x86_define_part(s, value, 0, low);
    if (type_of(s->fn, value) != TYPE_I128) {
        EMIT(s, X86_CMPXCHG, .size = element_size(type_of(s->fn, value)), .lock = true, .in = {use(s, desired)},
             .rm = in_memory(address), .implied = OPERAND_LIST(fixed_use(use(s, expected), RAX), fixed_def(low, RAX)));
        return;
    }
    Virtual high = x86_new_register(s, FILE_GENERAL, SIZE_64);
    x86_define_part(s, value, 1, high);
    /* Only the very first processors lack it, so it is used unless it is forbidden. */
    if (has_feature(cpu_of(s->fn->module, s->fn->global).forbidden, FEATURE_CX16))
        x86_report_unsupported(s, "a 16-byte atomic operation without the feature 'cx16'");
    s->function->frame.saved_registers |= 1 << RBX;
    EMIT(s, X86_CMPXCHG16B, .lock = true, .rm = in_memory(address),
         .implied =
             OPERAND_LIST(fixed_use(x86_use_part(s, expected, 0), RAX), fixed_use(x86_use_part(s, expected, 1), RDX),
                          fixed_use(x86_use_part(s, desired, 0), RBX), fixed_use(x86_use_part(s, desired, 1), RCX),
                          fixed_def(low, RAX), fixed_def(high, RDX)));
}

static void select_store(Selector *s, Value store)
{
    const Function *fn = s->fn;
    Access access = inst_of(fn, store)->access;
    Value x = operand(fn, store, 1);
    if (access_is_plain(access) && (op_of(fn, x) == OP_UNDEF || x86_select_update_in_memory(s, store)))
        return;
    Address address = x86_match_address(s, operand(fn, store, 0));
    if (access.ordering == ORDER_SEQ_CST)
        EMIT(s, X86_XCHG, .size = element_size(type_of(fn, x)), .in = {use(s, x)}, .rm = in_memory(address));
    else if (op_of(fn, x) == OP_BITCAST && s->uses[x] == 1 && !is_mask(type_of(fn, operand(fn, x, 0))))
        x86_store_value(s, operand(fn, x, 0), address);
    else
        x86_store_value(s, x, address);
}

void x86_select_memory(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    Access access = inst_of(s->fn, value)->access;
    if (op == OP_FENCE) {
        if (access.ordering == ORDER_SEQ_CST && access.scope != SCOPE_THREAD)
            EMIT(s, X86_MFENCE);
        return;
    }
    if (op == OP_STORE) {
        select_store(s, value);
        return;
    }
    Address address = x86_match_address(s, operand(s->fn, value, 0));
    if (op == OP_LOAD)
        x86_load_value(s, value, address);
    else if (op == OP_ATOMIC_RMW)
        select_atomic_update(s, value, address);
    else if (op == OP_CMPXCHG)
        select_compare_exchange(s, value, address);
    else
        select_block_operation(s, value, address);
}
