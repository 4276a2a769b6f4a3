/* Atomics, fences and cache policy, after the tables in LLVM's "User Guide for AMDGPU Backend". */
#include "backend/amdgpu/select/selector.h"

typedef struct AtomicOpcodes {
    AmdOpcode flat, global, shared, shared_returning;
} AtomicOpcodes;

#define ATOMIC(name, shared, type, wide_type)                                                       \
    {                                                                                               \
        {FLAT_ATOMIC_##name, GLOBAL_ATOMIC_##name, DS_##shared##_##type, DS_##shared##_RTN_##type}, \
        {                                                                                           \
            FLAT_ATOMIC_##name##_X2, GLOBAL_ATOMIC_##name##_X2, DS_##shared##_##wide_type,          \
                DS_##shared##_RTN_##wide_type                                                       \
        }                                                                                           \
    }

/* By operation and width. What is missing here became a loop beforehand. */
static const AtomicOpcodes atomics[ATOMIC_OPERATION_COUNT][2] = {
    [ATOMIC_XCHG] = {{FLAT_ATOMIC_SWAP, GLOBAL_ATOMIC_SWAP, DS_WRXCHG_RTN_B32, DS_WRXCHG_RTN_B32},
                     {FLAT_ATOMIC_SWAP_X2, GLOBAL_ATOMIC_SWAP_X2, DS_WRXCHG_RTN_B64, DS_WRXCHG_RTN_B64}},
    [ATOMIC_ADD] = ATOMIC(ADD, ADD, U32, U64),
    [ATOMIC_SUB] = ATOMIC(SUB, SUB, U32, U64),
    [ATOMIC_AND] = ATOMIC(AND, AND, B32, B64),
    [ATOMIC_OR] = ATOMIC(OR, OR, B32, B64),
    [ATOMIC_XOR] = ATOMIC(XOR, XOR, B32, B64),
    [ATOMIC_SMAX] = ATOMIC(SMAX, MAX, I32, I64),
    [ATOMIC_SMIN] = ATOMIC(SMIN, MIN, I32, I64),
    [ATOMIC_UMAX] = ATOMIC(UMAX, MAX, U32, U64),
    [ATOMIC_UMIN] = ATOMIC(UMIN, MIN, U32, U64),
    [ATOMIC_INC_WRAP] = ATOMIC(INC, INC, U32, U64),
    [ATOMIC_DEC_WRAP] = ATOMIC(DEC, DEC, U32, U64),
    [ATOMIC_FADD] = {{FLAT_ATOMIC_ADD_F32, GLOBAL_ATOMIC_ADD_F32, DS_ADD_F32, DS_ADD_RTN_F32},
                     {FLAT_ATOMIC_ADD_F64, GLOBAL_ATOMIC_ADD_F64, DS_ADD_F64, DS_ADD_RTN_F64}},
    [ATOMIC_FMAX] = {{.shared = DS_MAX_F32, .shared_returning = DS_MAX_RTN_F32},
                     {.shared = DS_MAX_F64, .shared_returning = DS_MAX_RTN_F64}},
    [ATOMIC_FMIN] = {{.shared = DS_MIN_F32, .shared_returning = DS_MIN_RTN_F32},
                     {.shared = DS_MIN_F64, .shared_returning = DS_MIN_RTN_F64}},
};

/* gfx1200's scope field; as bits it is also gfx942's sc0 and sc1. */
static uint8_t scope_level(SyncScope scope)
{
    return scope == SCOPE_SYSTEM ? 3 : scope == SCOPE_DEVICE ? 2 : scope == SCOPE_BLOCK ? 1 : 0;
}

static void set_scope(const Selector *s, Code *code, uint8_t level)
{
    if (s->processor->family == AMD_RDNA4)
        code->instruction.scope = level;
    else
        code->instruction.cache |= (level & 1 ? AMD_GLC : 0) | (level & 2 ? AMD_SC1 : 0);
}

void set_cache_policy(const Selector *s, Code *code, Access access, bool is_load)
{
    if (access_is_plain(access) || code_format(s->unit, code) == AMD_DS)
        return;
    uint8_t level = scope_level(access.is_volatile ? SCOPE_SYSTEM : access.scope);

    if (s->processor->family == AMD_CDNA3 || s->processor->family == AMD_RDNA4)
        set_scope(s, code, level);
    else if (is_load && level >= (s->processor->family == AMD_CDNA2 ? 2 : 1))
        code->instruction.cache = AMD_GLC;
    /* On RDNA 2 this bit passes the cache that a shader array shares. On RDNA 3 it keeps data out of the last one. */
    bool passes_array = s->processor->family == AMD_RDNA2 && is_load && level >= 2;
    if (passes_array || (s->processor->family == AMD_RDNA3 && access.is_volatile))
        code->instruction.cache |= AMD_DLC;
}

static void emit_cache_operation(Selector *s, AmdOpcode opcode, uint8_t level)
{
    Draft draft;
    draft_begin(&draft, s);
    set_scope(s, draft_code(&draft, opcode), level);
    draft_commit(&draft, 0);
}

/* On gfx90a and gfx942 a block's waves share one cache, which keeps their accesses in order. */
static uint32_t counters_to_drain(const Selector *s, SyncScope scope, FenceMemory memory)
{
    if (scope >= SCOPE_WAVE)
        return 0;
    bool orders_global = memory != FENCE_SHARED_ONLY && (scope != SCOPE_BLOCK || !is_cdna(s->processor));
    return (orders_global ? 1 << COUNTER_LOAD | 1 << COUNTER_STORE : 0) |
           (memory != FENCE_GLOBAL_ONLY ? 1 << COUNTER_SHARED : 0);
}

void fence_before(Selector *s, Access access, FenceMemory memory)
{
    if (access.ordering < ORDER_RELEASE)
        return;
    uint8_t level = memory == FENCE_SHARED_ONLY ? 0 : scope_level(access.scope);

    if (s->processor->family == AMD_CDNA2 && amd_has(s->processor, BUFFER_WBL2) && level == 3)
        emit_cache_operation(s, BUFFER_WBL2, 0);
    else if (s->processor->family == AMD_CDNA3 && level >= 2)
        emit_cache_operation(s, BUFFER_WBL2, level);
    else if (s->processor->family == AMD_RDNA4 && level == 3)
        emit_cache_operation(s, GLOBAL_WB, level);
    emit_drain(s, counters_to_drain(s, access.scope, memory));
}

void fence_after(Selector *s, Access access, FenceMemory memory)
{
    if (access.ordering != ORDER_ACQUIRE && access.ordering < ORDER_ACQ_REL)
        return;
    uint8_t level = memory == FENCE_SHARED_ONLY ? 0 : scope_level(access.scope);

    emit_drain(s, counters_to_drain(s, access.scope, memory));
    if (amd_has(s->processor, BUFFER_INVL2) && level == 3)
        emit_cache_operation(s, BUFFER_INVL2, 0);
    if (amd_has(s->processor, BUFFER_GL1_INV) && level >= 2)
        emit_cache_operation(s, BUFFER_GL1_INV, 0);
    if (level < (is_cdna(s->processor) ? 2 : 1))
        return;
    switch (s->processor->family) {
    case AMD_CDNA2: emit_cache_operation(s, BUFFER_WBINVL1_VOL, 0); break;
    case AMD_CDNA3: emit_cache_operation(s, BUFFER_INV, level); break;
    case AMD_RDNA2:
    case AMD_RDNA3: emit_cache_operation(s, BUFFER_GL0_INV, 0); break;
    default: emit_cache_operation(s, GLOBAL_INV, level);
    }
}

void select_fence(Selector *s, Access access)
{
    fence_before(s, access, access.operation);
    fence_after(s, access, access.operation);
}

void emit_atomic(Selector *s, Value value, AmdOpcode opcode, bool returns, Access access, Source data, Source second)
{
    Draft draft;
    uint32_t width = word_count(type_of(s->fn, value));
    Address address = match_address(s, operand(s->fn, value, 0), 4 * width);

    data = unflagged(in_vgpr(s, data));
    second = second.kind == SOURCE_NONE ? second : unflagged(in_vgpr(s, second));
    fence_before(s, access, FENCE_ALL_MEMORY);
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, opcode);
    if (returns)
        hold(s, value, draft_define(&draft, FIELD_DST, VECTOR_FILE, width, 0));
    draft_address(&draft, address);
    draft_read(&draft, 1, data);
    draft_read(&draft, 2, second);
    if (address.space != SPACE_SHARED) {
        code->instruction.cache =
            (returns ? AMD_GLC : 0) | (s->processor->family == AMD_CDNA3 && access.scope == SCOPE_SYSTEM ? AMD_SC1 : 0);
        code->instruction.scope = s->processor->family == AMD_RDNA4 ? scope_level(access.scope) : 0;
    }
    draft_commit(&draft, 0);
    fence_after(s, access, FENCE_ALL_MEMORY);
}

static void select_compare_and_swap(Selector *s, Value value, AddressSpace space, Access access)
{
    Value expected = operand(s->fn, value, 1), desired = operand(s->fn, value, 2);
    uint32_t width = word_count(type_of(s->fn, value));
    Source words[4];

    if (space == SPACE_SHARED) {
        /* gfx1100 exchanged the two operands. */
        bool is_exchanged = has_gfx11_encodings(s->processor);
        Source first = whole_of(s, is_exchanged ? desired : expected),
               second = whole_of(s, is_exchanged ? expected : desired);
        emit_atomic(s, value, by_width(width, DS_CMPST_RTN_B32, DS_CMPST_RTN_B64), true, access, first, second);
        return;
    }
    for (uint32_t i = 0; i < 2 * width; i++)
        words[i] = in_vgpr(s, word_of(s, i < width ? desired : expected, i % width));
    AmdOpcode opcode = space == SPACE_GENERIC ? by_width(width, FLAT_ATOMIC_CMPSWAP, FLAT_ATOMIC_CMPSWAP_X2)
                                              : by_width(width, GLOBAL_ATOMIC_CMPSWAP, GLOBAL_ATOMIC_CMPSWAP_X2);
    emit_atomic(s, value, opcode, s->use_counts[value], access, join_words(s, words, 2 * width), NO_SOURCE);
}

static void select_atomic_operation(Selector *s, Value value, Access access)
{
    AddressSpace space = type_space(type_of(s->fn, operand(s->fn, value, 0)));
    const AtomicOpcodes *opcodes = &atomics[access.operation][word_count(type_of(s->fn, value)) - 1];
    bool returns = s->use_counts[value] || (space == SPACE_SHARED && access.operation == ATOMIC_XCHG);
    AmdOpcode opcode = space == SPACE_GENERIC  ? opcodes->flat
                       : space != SPACE_SHARED ? opcodes->global
                       : returns               ? opcodes->shared_returning
                                               : opcodes->shared;

    emit_atomic(s, value, opcode, returns, access, whole_of(s, operand(s->fn, value, 1)), NO_SOURCE);
}

void select_atomic(Selector *s, Value value)
{
    Access access = inst_of(s->fn, value)->access;
    if (op_of(s->fn, value) == OP_CMPXCHG)
        select_compare_and_swap(s, value, type_space(type_of(s->fn, operand(s->fn, value, 0))), access);
    else
        select_atomic_operation(s, value, access);
}
