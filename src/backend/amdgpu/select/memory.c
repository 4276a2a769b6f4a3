/* Addresses, loads and stores. */
#include "backend/amdgpu/select/selector.h"

typedef enum { PIECE_U8, PIECE_I8, PIECE_U16, PIECE_I16, PIECE_1, PIECE_2, PIECE_3, PIECE_4, PIECE_KINDS } Piece;

#define LOADS(prefix)                                                                                              \
    {                                                                                                              \
        prefix##_LOAD_UBYTE, prefix##_LOAD_SBYTE, prefix##_LOAD_USHORT, prefix##_LOAD_SSHORT, prefix##_LOAD_DWORD, \
            prefix##_LOAD_DWORDX2, prefix##_LOAD_DWORDX3, prefix##_LOAD_DWORDX4                                    \
    }
#define STORES(prefix)                                                                                              \
    {                                                                                                               \
        prefix##_STORE_BYTE, prefix##_STORE_BYTE, prefix##_STORE_SHORT, prefix##_STORE_SHORT, prefix##_STORE_DWORD, \
            prefix##_STORE_DWORDX2, prefix##_STORE_DWORDX3, prefix##_STORE_DWORDX4                                  \
    }

static const AmdOpcode loads[][PIECE_KINDS] = {
    [SPACE_GENERIC] = LOADS(FLAT),
    [SPACE_GLOBAL] = LOADS(GLOBAL),
    [SPACE_PRIVATE] = LOADS(SCRATCH),
    [SPACE_SHARED] = {DS_READ_U8, DS_READ_I8, DS_READ_U16, DS_READ_I16, DS_READ_B32, DS_READ_B64, DS_READ_B96,
                      DS_READ_B128},
};

static const AmdOpcode stores[][PIECE_KINDS] = {
    [SPACE_GENERIC] = STORES(FLAT),
    [SPACE_GLOBAL] = STORES(GLOBAL),
    [SPACE_PRIVATE] = STORES(SCRATCH),
    [SPACE_SHARED] = {DS_WRITE_B8, DS_WRITE_B8, DS_WRITE_B16, DS_WRITE_B16, DS_WRITE_B32, DS_WRITE_B64, DS_WRITE_B96,
                      DS_WRITE_B128},
};

enum { LARGEST_PAIRED_OFFSET = 255, SCALAR_OFFSET_LIMIT = 1 << 19 };

static uint32_t space_flags(AddressSpace space)
{
    return space == SPACE_GENERIC  ? INSTRUCTION_IN_ANY
           : space == SPACE_GLOBAL ? INSTRUCTION_IN_GLOBAL
           : space == SPACE_SHARED ? INSTRUCTION_IN_SHARED
                                   : INSTRUCTION_IN_PRIVATE;
}

static bool offset_fits(const Selector *s, AddressSpace space, int64_t offset, uint32_t size)
{
    int64_t limit = space == SPACE_SHARED ? 1 << 16 : 1 << (amd_flat_offset_bits(s->processor) - 1);
    return offset >= (space == SPACE_GLOBAL ? -limit : 0) && offset <= limit - size;
}

/* Strips constant offsets while their sum fits. The hardware picks a generic pointer's memory, and checks a private
 * one's range, before it adds the offset, so there the base must be within the object too. */
static Value strip_offsets(const Selector *s, Value pointer, uint32_t size, int32_t *offset)
{
    const Function *fn = s->fn;
    AddressSpace space = space_of(fn, pointer);

    while (op_of(fn, pointer) == OP_PTR_ADD && is_const(fn, right_of(fn, pointer))) {
        int64_t step = signed_const(fn, right_of(fn, pointer));
        if (!fits_signed(step, 32) || !offset_fits(s, space, *offset + step, size) ||
            ((space == SPACE_GENERIC || space == SPACE_PRIVATE) && !(flags_of(fn, pointer) & FLAG_INBOUNDS)))
            break;
        *offset += (int32_t)step;
        pointer = left_of(fn, pointer);
    }
    return pointer;
}

Address private_address(Selector *s, Source base, uint32_t offset)
{
    Address address = {.space = SPACE_PRIVATE};
    if (base.kind == SOURCE_CONSTANT) {
        offset += (uint32_t)base.bits;
        base = constant_word(0);
    }
    if (offset_fits(s, SPACE_PRIVATE, offset, 4 * MAX_WORDS))
        address.offset = (int32_t)offset;
    else
        base = word_op(s, OP_ADD, base, constant_word(offset));

    if (is_vector_source(base))
        address.vector = base;
    else if (!source_equals(base, 0) || !amd_supports(s->processor, AMD_FEATURE_READY_SCRATCH))
        address.scalar = base.kind == SOURCE_FIXED ? base : in_sgpr(s, base);
    return address;
}

static Value slot_behind(const Function *fn, Value pointer)
{
    return op_of(fn, pointer) == OP_SPACE_CAST && op_of(fn, left_of(fn, pointer)) == OP_SLOT ? left_of(fn, pointer)
                                                                                             : NO_VALUE;
}

static Address match_private(Selector *s, Value pointer, uint32_t offset)
{
    const Function *fn = s->fn;
    Value slot = slot_behind(fn, pointer);

    if (slot)
        return private_address(s, frame_address(s, 0), s->slot_offsets[slot] + offset);
    if (op_of(fn, pointer) == OP_PTR_ADD && flags_of(fn, pointer) & FLAG_INBOUNDS &&
        (slot = slot_behind(fn, left_of(fn, pointer)))) {
        Source index = word_of(s, right_of(fn, pointer), 0);
        uint32_t total = s->slot_offsets[slot] + offset;
        if (s->unit->is_kernel)
            return private_address(s, index, total);
        /* gfx1100 loses a carry out of the low two bits when it adds a vector and a scalar address. */
        if (is_vector_source(index) && amd_supports(s->processor, AMD_FEATURE_READY_SCRATCH) && total % 4 == 0 &&
            offset_fits(s, SPACE_PRIVATE, total, 4 * MAX_WORDS))
            return (Address){SPACE_PRIVATE, index, frame_address(s, 0), (int32_t)total};
    }
    return private_address(s, whole_of(s, pointer), offset);
}

static Address match_shared(Selector *s, Value pointer, int32_t offset, uint32_t size)
{
    const Function *fn = s->fn;
    bool has_index = op_of(fn, pointer) == OP_PTR_ADD;
    Source base = word_of(s, has_index ? left_of(fn, pointer) : pointer, 0);

    if (base.kind != SOURCE_CONSTANT || !offset_fits(s, SPACE_SHARED, offset + (int64_t)base.bits, size))
        return (Address){SPACE_SHARED, in_vgpr(s, whole_of(s, pointer)), .offset = offset};
    Source index = has_index ? word_of(s, right_of(fn, pointer), 0) : constant_word(0);
    return (Address){SPACE_SHARED, in_vgpr(s, index), .offset = offset + (int32_t)base.bits};
}

static Address match_global(Selector *s, Value pointer, int32_t offset)
{
    const Function *fn = s->fn;
    if (is_scalar_value(s, pointer))
        return (Address){SPACE_GLOBAL, in_vgpr(s, constant_word(0)), in_sgpr(s, whole_of(s, pointer)), offset};
    if (op_of(fn, pointer) == OP_PTR_ADD && is_scalar_value(s, left_of(fn, pointer)) &&
        source_equals(word_of(s, right_of(fn, pointer), 1), 0)) {
        Source base = in_sgpr(s, whole_of(s, left_of(fn, pointer)));
        return (Address){SPACE_GLOBAL, in_vgpr(s, word_of(s, right_of(fn, pointer), 0)), base, offset};
    }
    return (Address){SPACE_GLOBAL, whole_of(s, pointer), .offset = offset};
}

Address match_address(Selector *s, Value pointer, uint32_t size)
{
    int32_t offset = 0;
    pointer = strip_offsets(s, pointer, size, &offset);
    switch (space_of(s->fn, pointer)) {
    case SPACE_PRIVATE: return match_private(s, pointer, (uint32_t)offset);
    case SPACE_SHARED: return match_shared(s, pointer, offset, size);
    case SPACE_GLOBAL: return match_global(s, pointer, offset);
    default: return (Address){SPACE_GENERIC, in_vgpr(s, whole_of(s, pointer)), .offset = offset};
    }
}

void draft_address(Draft *draft, Address address)
{
    draft_read(draft, 0, unflagged(address.vector));
    draft_read(draft, 2, unflagged(address.scalar));
    draft->codes[draft->code_count - 1].instruction.offset = address.offset;
}

static Piece piece_of(uint32_t size, bool is_signed)
{
    if (size >= 4)
        return PIECE_1 + size / 4 - 1;
    return (size == 1 ? PIECE_U8 : PIECE_U16) + is_signed;
}

/* Shared memory wants wide accesses aligned, but can move two halves with one instruction. */
static bool goes_as_two_halves(Address address, uint32_t size, Access access)
{
    return address.space == SPACE_SHARED && size > 4 && 1U << access.align_log2 < size;
}

static int32_t paired_offsets(Address address, uint32_t size)
{
    int32_t first = address.offset / (int32_t)(size / 2);
    return first | (first + 1) << 8;
}

static uint32_t next_piece_size(Address address, uint32_t remaining, Access access)
{
    uint32_t size = remaining >= 4 ? min_u32(remaining, 16) & ~3U : remaining >= 2 ? 2 : 1;
    for (; goes_as_two_halves(address, size, access); size = size > 8 ? 8 : 4) {
        int32_t half = (int32_t)size / 2;
        if (size != 12 && 1 << access.align_log2 >= half && address.offset % half == 0 &&
            address.offset / half < LARGEST_PAIRED_OFFSET)
            break;
    }
    return size;
}

Source load_piece(Selector *s, Address address, uint32_t size, bool is_signed, Access access, bool is_invariant)
{
    Draft draft;
    AmdOpcode opcode = loads[address.space][piece_of(size, is_signed)];
    if (goes_as_two_halves(address, size, access)) {
        opcode = size == 8 ? DS_READ2_B32 : DS_READ2_B64;
        address.offset = paired_offsets(address, size);
    }
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, opcode);
    Source result = draft_define(&draft, FIELD_DST, VECTOR_FILE, (size + 3) / 4, 0);
    draft_address(&draft, address);
    set_cache_policy(s, code, access, true);
    draft_commit(&draft, access_is_plain(access)
                             ? INSTRUCTION_PURE | INSTRUCTION_LOADS | (is_invariant ? 0 : space_flags(address.space))
                             : 0);
    return result;
}

void store_piece(Selector *s, Address address, Source data, uint32_t size, Access access)
{
    Draft draft;
    AmdOpcode opcode = stores[address.space][piece_of(size, false)];
    Source second = NO_SOURCE;

    if (goes_as_two_halves(address, size, access)) {
        opcode = size == 8 ? DS_WRITE2_B32 : DS_WRITE2_B64;
        address.offset = paired_offsets(address, size);
        second = in_vgpr(s, part_of(data, size / 8, size / 8));
        data = part_of(data, 0, size / 8);
    }
    data = in_vgpr(s, data);
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, opcode);
    draft_address(&draft, address);
    draft_read(&draft, 1, unflagged(data));
    draft_read(&draft, 2, second);
    set_cache_policy(s, code, access, false);
    draft_commit(&draft, access_is_plain(access) ? INSTRUCTION_STORES | space_flags(address.space) : 0);
}

Source scalar_load(Selector *s, Source base, uint32_t offset, uint32_t width, bool is_invariant)
{
    static const AmdOpcode opcodes[] = {S_LOAD_DWORD, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_LOAD_DWORDX8, S_LOAD_DWORDX16};
    Draft draft;

    base = in_sgpr(s, base);
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, opcodes[log2_floor(width)]);
    code->instruction.offset = (int32_t)offset;
    code->traits |= is_invariant ? 0 : CODE_READS_WRITABLE;
    /* A replayed load must find its address intact. */
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, width, is_cdna(s->processor) ? OPERAND_EARLY : 0);
    draft_read(&draft, 0, base);
    draft_commit(&draft, INSTRUCTION_PURE | INSTRUCTION_LOADS | (is_invariant ? 0 : INSTRUCTION_IN_GLOBAL));
    return result;
}

/* Narrow loads take a whole word, which cannot cross into another page. */
static bool try_scalar_load(Selector *s, Value value, Value pointer)
{
    const Function *fn = s->fn;
    uint32_t count = word_count(type_of(fn, value));
    Source words[MAX_WORDS];
    int64_t offset = 0;

    if (!s->is_unwritten[value] || !is_uniform(s->divergence, pointer) || count > MAX_WORDS)
        return false;
    Value base = pointer;
    if (op_of(fn, pointer) == OP_PTR_ADD && is_const(fn, right_of(fn, pointer)) &&
        immediate_of(fn, right_of(fn, pointer)) < SCALAR_OFFSET_LIMIT &&
        immediate_of(fn, right_of(fn, pointer)) % 4 == 0) {
        offset = signed_const(fn, right_of(fn, pointer));
        base = left_of(fn, pointer);
    }
    if (inst_of(fn, value)->access.align_log2 < 2)
        return false;
    for (uint32_t done = 0; done < count;) {
        uint32_t width = 1U << log2_floor(min_u32(count - done, 16));
        Source piece = scalar_load(s, whole_of(s, base), (uint32_t)offset + 4 * done, width, s->is_invariant[value]);
        for (uint32_t i = 0; i < width; i++)
            words[done++] = part_of(piece, i, 1);
    }
    hold_words(s, value, words, count);
    return true;
}

void select_load(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value pointer = left_of(fn, value);
    Access access = inst_of(fn, value)->access;
    uint32_t total = type_size(type_of(fn, value));
    bool is_signed = s->is_sign_extended[value] && total < 4;

    if (try_scalar_load(s, value, pointer))
        return;
    Source *words = arena_uninitialized(s->arena, Source, word_count(type_of(fn, value)));
    Address address = match_address(s, pointer, total);
    if (access.ordering == ORDER_SEQ_CST)
        emit_drain(s, ALL_COUNTERS);
    for (uint32_t done = 0, size; done < total; done += size, address.offset += (int32_t)size) {
        Access piece_access = access_at_offset(access, done);
        size = next_piece_size(address, total - done, piece_access);
        Source piece = load_piece(s, address, size, is_signed, piece_access, s->is_invariant[value]);
        if (done % 4)
            piece = shift_and_or(s, piece, done % 4 * 8, words[done / 4]);
        for (uint32_t i = 0; i < piece.width; i++)
            words[done / 4 + i] = part_of(piece, i, 1);
    }
    fence_after(s, access, FENCE_ALL_MEMORY);
    if (access.is_volatile && address.space != SPACE_SHARED)
        emit_drain(s, 1 << COUNTER_LOAD);
    if (total < 4)
        words[0].flags = is_signed ? SOURCE_SIGN_EXTENDED : SOURCE_ZERO_EXTENDED;
    hold_words(s, value, words, word_count(type_of(fn, value)));
}

void select_store(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value data = right_of(fn, value);
    Access access = inst_of(fn, value)->access;
    uint32_t total = type_size(type_of(fn, data));
    Address address = match_address(s, left_of(fn, value), total);

    fence_before(s, access, FENCE_ALL_MEMORY);
    /* gfx1200 wants nothing in flight before a plain store at system scope. */
    if (access.is_volatile && s->processor->family == AMD_RDNA4 && address.space != SPACE_SHARED)
        emit_drain(s, ALL_COUNTERS);
    for (uint32_t done = 0, size; done < total; done += size, address.offset += (int32_t)size) {
        Access piece_access = access_at_offset(access, done);
        size = next_piece_size(address, total - done, piece_access);
        Source words[4];
        for (uint32_t i = 0; i * 4 < size; i++)
            words[i] = in_vgpr(s, word_op(s, OP_LSHR, word_of(s, data, done / 4 + i), constant_word(done % 4 * 8)));
        store_piece(s, address, join_words(s, words, (size + 3) / 4), size, piece_access);
    }
    if (access.is_volatile && address.space != SPACE_SHARED)
        emit_drain(s, 1 << COUNTER_STORE);
}
