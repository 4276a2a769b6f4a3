/* Gives each load the width and type that its only use wants, and joins bytes that are assembled into a word.
 *
 *     trunc (load i64 p >> 32)   =>   load i16 p+4            bitcast (load i32 p)     =>   load float p
 *     extract (load p), i        =>   load p + 4*i            p[0] << 8 | p[1]         =>   bswap (load i16 p)
 *
 * This comes late, because forwarding works best on the accesses as they were written.
 *
 * Keeps:  the control-flow graph, and each load's place among the stores. Leaves dead code behind.
 * Cost:   linear, because patterns have a bounded size.
 * Never:  volatile or atomic loads. */
#include "ir/analysis/alias.h"
#include "ir/analysis/known_bits.h"
#include "opt/pass.h"

enum { WORD_BYTES = 8, ASSEMBLY_DEPTH = 12, ASSEMBLY_BUDGET = 64, LONGEST_SEARCH = 64 };

typedef struct Shaper {
    Function *fn;
    const uint32_t *uses;
    uint32_t value_count;
    int32_t budget;
} Shaper;

static bool has_one_use(const Shaper *shaper, Value value)
{
    return value < shaper->value_count && shaper->uses[value] == 1;
}

static bool is_plain_load(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_LOAD && access_is_plain(inst_of(fn, value)->access);
}

static bool is_private_load(const Shaper *shaper, Value value)
{
    return is_plain_load(shaper->fn, value) && has_one_use(shaper, value);
}

/* Loads a part of what `load` does, at the same place in the code. */
static Value load_part(Function *fn, Value load, uint32_t offset, Type type)
{
    Builder b = builder_before(fn, load);
    Inst part = *inst_of(fn, load);
    part.type = type;
    part.access = access_at_offset(part.access, offset);
    return build_inst(&b, part, VALUES(build_offset(&b, left_of(fn, load), offset)));
}

/* A GPU's scalar loads are whole words, so a narrower one may cost more. */
static bool is_good_width(const Function *fn, uint32_t bytes)
{
    return is_power_of_two(bytes) && bytes <= WORD_BYTES && (bytes >= 4 || !is_for_gpu(fn));
}

/* Loads only `bytes` low bytes of `value`, which is a load, perhaps shifted down by whole bytes. */
static Value load_low_bytes(Shaper *shaper, Value value, uint32_t bytes)
{
    Function *fn = shaper->fn;
    uint64_t shift = 0;
    if (has_one_use(shaper, value) && !match_with_const(fn, value, OP_LSHR, &value, &shift))
        match_with_const(fn, value, OP_ASHR, &value, &shift);
    uint32_t size = type_size(type_of(fn, value));
    if (!is_private_load(shaper, value) || shift % 8 || shift / 8 + bytes > size || bytes == size ||
        !is_good_width(fn, bytes) || (is_for_gpu(fn) && shift / 8 % bytes))
        return NO_VALUE;
    return load_part(fn, value, (uint32_t)shift / 8, integer_type(8 * bytes));
}

static Value narrow_and_extend(Shaper *shaper, Builder *b, Value value, Value whole, uint32_t bits, Opcode extension)
{
    Value part = bits % 8 ? NO_VALUE : load_low_bytes(shaper, whole, bits / 8);
    return part ? build_convert(b, extension, type_of(b->fn, value), part) : NO_VALUE;
}

static Value narrow_bit_test(Shaper *shaper, Builder *b, Value compare)
{
    Function *fn = shaper->fn;
    Value masked = left_of(fn, compare), load;
    uint64_t mask, expected;
    if (!is_equality(predicate_of(fn, compare)) || !match_const(fn, right_of(fn, compare), &expected) ||
        !has_one_use(shaper, masked) || !match_with_const(fn, masked, OP_AND, &load, &mask) || !mask ||
        expected & ~mask || !is_private_load(shaper, load))
        return NO_VALUE;
    for (uint32_t bytes = 1; bytes < type_size(type_of(fn, load)); bytes *= 4) {
        uint32_t shift = trailing_zeros(mask) / (8 * bytes) * (8 * bytes);
        if (mask >> shift > low_bits_mask(8 * bytes) || !is_good_width(fn, bytes))
            continue;
        Value part = load_part(fn, load, shift / 8, integer_type(8 * bytes));
        return build_compare_const(b, predicate_of(fn, compare),
                                   build_binary_const(b, OP_AND, part, (int64_t)(mask >> shift)),
                                   (int64_t)(expected >> shift));
    }
    return NO_VALUE;
}

/* Whether `later` follows `earlier` closely in one block, with no write between them. */
static bool follows_without_write(const Function *fn, Value earlier, Value later)
{
    for (uint32_t steps = 0; earlier && steps < LONGEST_SEARCH && !may_write_memory(fn, earlier); steps++) {
        if (earlier == later)
            return true;
        earlier = next_value(fn, earlier);
    }
    return false;
}

/* A lane that is out of range may give anything, but must not reach outside the vector. */
static Value load_element(Shaper *shaper, Builder *b, Value extract)
{
    Function *fn = shaper->fn;
    Value load = left_of(fn, extract), lane = right_of(fn, extract);
    Type type = type_of(fn, extract);
    uint32_t size = type_size(type), last_lane = type_lanes(type_of(fn, load)) - 1;
    if (!is_private_load(shaper, load))
        return NO_VALUE;
    if (is_const(fn, lane))
        return immediate_of(fn, lane) <= last_lane ? load_part(fn, load, (uint32_t)immediate_of(fn, lane) * size, type)
                                                   : NO_VALUE;
    if (!follows_without_write(fn, load, extract))
        return NO_VALUE;
    Value address = left_of(fn, load);
    lane = build_binary_const(b, is_power_of_two(last_lane + 1) ? OP_AND : OP_UMIN, lane, last_lane);
    Value offset = build_binary_const(b, OP_MUL, build_resize(b, as_integer(type_of(fn, address)), lane, false), size);
    return build_load(b, type, build_ptr_add(b, address, offset, FLAG_INBOUNDS),
                      access_at_offset(inst_of(fn, load)->access, size));
}

/* A small vector that is only copied travels as one word. */
static void retype_copy(Shaper *shaper, Value store)
{
    Function *fn = shaper->fn;
    Value stored = right_of(fn, store);
    Type type = type_of(fn, stored);
    if (!access_is_plain(inst_of(fn, store)->access))
        return;
    if (op_of(fn, stored) == OP_BITCAST && !is_vector(type_of(fn, left_of(fn, stored))))
        set_operand(fn, store, 1, left_of(fn, stored));
    else if (is_vector(type) && is_private_load(shaper, stored) && is_power_of_two(type_size(type)) &&
             type_size(type) <= WORD_BYTES)
        inst_of(fn, stored)->type = integer_type(type_bits(type));
}

/* Where each byte of an integer comes from. A byte with no source is zero. */
typedef struct Provenance {
    Value sources[WORD_BYTES];
    uint8_t positions[WORD_BYTES];
} Provenance;

static Provenance moved_bytes(const Provenance *from, int32_t up, uint32_t size)
{
    Provenance moved = {0};
    for (int32_t i = 0; i < (int32_t)size; i++) {
        if (i - up >= 0 && i - up < WORD_BYTES) {
            moved.sources[i] = from->sources[i - up];
            moved.positions[i] = from->positions[i - up];
        }
    }
    return moved;
}

static bool join_bytes(Provenance *into, const Provenance *other)
{
    for (uint32_t i = 0; i < WORD_BYTES; i++) {
        if (into->sources[i] && other->sources[i])
            return false;
        into->sources[i] |= other->sources[i];
        into->positions[i] += other->sources[i] ? other->positions[i] - into->positions[i] : 0;
    }
    return true;
}

static bool mask_bytes(Provenance *provenance, uint64_t mask)
{
    for (uint32_t i = 0; i < WORD_BYTES; i++, mask >>= 8) {
        if ((mask & 255) == 0)
            provenance->sources[i] = NO_VALUE;
        else if ((mask & 255) != 255)
            return false;
    }
    return true;
}

static Provenance trace_bytes(Shaper *shaper, Value value, uint32_t depth)
{
    const Function *fn = shaper->fn;
    Opcode op = depth && --shaper->budget > 0 && (depth == ASSEMBLY_DEPTH || has_one_use(shaper, value))
                    ? op_of(fn, value)
                    : OP_NONE;
    uint32_t size = type_size(type_of(fn, value));
    uint64_t c;
    Provenance result;
    if (op == OP_OR || op == OP_ADD) {
        result = trace_bytes(shaper, left_of(fn, value), depth - 1);
        Provenance other = trace_bytes(shaper, right_of(fn, value), depth - 1);
        if (join_bytes(&result, &other))
            return result;
    } else if (op == OP_ZEXT || op == OP_TRUNC) {
        uint32_t bits = element_bits(type_of(fn, left_of(fn, value)));
        if (bits >= 8 && bits <= 64) {
            result = trace_bytes(shaper, left_of(fn, value), depth - 1);
            return moved_bytes(&result, 0, size);
        }
    } else if ((op == OP_SHL || op == OP_LSHR || op == OP_AND) && match_const(fn, right_of(fn, value), &c)) {
        result = trace_bytes(shaper, left_of(fn, value), depth - 1);
        if (op == OP_AND ? mask_bytes(&result, c) : c % 8 == 0 && c / 8 < size)
            return moved_bytes(&result, op == OP_AND ? 0 : (op == OP_SHL ? 1 : -1) * (int32_t)(c / 8), size);
    }
    result = (Provenance){0};
    for (uint32_t i = 0; i < size; i++) {
        result.sources[i] = value;
        result.positions[i] = (uint8_t)i;
    }
    return result;
}

/* NVIDIA faults at a misaligned load, and AMD's shared memory is slow at one. */
static bool allows_misaligned(const Function *fn, Value address)
{
    return fn->module->target.arch != ARCH_NVPTX && type_space(type_of(fn, address)) != SPACE_SHARED;
}

/* One load for `count` bytes of several, in either order. It goes where the last of them is. */
static Value load_word(Shaper *shaper, const Provenance *bytes, uint32_t count, bool is_reversed)
{
    Function *fn = shaper->fn;
    Value lowest = bytes->sources[is_reversed ? count - 1 : 0], last = lowest, first = lowest;
    if (!is_plain_load(fn, lowest) || bytes->positions[is_reversed ? count - 1 : 0])
        return NO_VALUE;
    int64_t start = 0;
    Value base = address_base(fn, left_of(fn, lowest), &start);
    for (uint32_t i = 0; i < count; i++) {
        Value load = bytes->sources[i];
        int64_t offset = bytes->positions[i];
        if (!is_private_load(shaper, load) || address_base(fn, left_of(fn, load), &offset) != base ||
            (uint64_t)offset - (uint64_t)start != (is_reversed ? count - 1 - i : i))
            return NO_VALUE;
        if (follows_without_write(fn, last, load))
            last = load;
        else if (follows_without_write(fn, load, first))
            first = load;
        else if (!follows_without_write(fn, first, load) || !follows_without_write(fn, load, last))
            return NO_VALUE;
    }
    Access access = aligned_access(access_align(inst_of(fn, lowest)->access));
    if (access_align(access) < count && !allows_misaligned(fn, base))
        return NO_VALUE;
    Builder b = builder_before(fn, last);
    return build_load(&b, integer_type(8 * count), left_of(fn, lowest), access);
}

static Value assemble_word(Shaper *shaper, Builder *b, Value value)
{
    Function *fn = shaper->fn;
    shaper->budget = ASSEMBLY_BUDGET;
    Provenance bytes = trace_bytes(shaper, value, ASSEMBLY_DEPTH);
    uint32_t count = 0;
    bool is_swap = true;
    for (uint32_t i = 0; i < WORD_BYTES; i++)
        count += bytes.sources[i] != NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (!bytes.sources[i] || bytes.sources[i] == value)
            return NO_VALUE;
        is_swap &= bytes.sources[i] == bytes.sources[0] && bytes.positions[i] == count - 1 - i;
    }
    if (count < 2 || !is_power_of_two(count))
        return NO_VALUE;
    Value word = is_swap ? build_convert(b, OP_TRUNC, integer_type(8 * count), bytes.sources[0])
                         : load_word(shaper, &bytes, count, true);
    word = word ? build_unary(b, OP_BSWAP, word) : load_word(shaper, &bytes, count, false);
    return word ? build_convert(b, OP_ZEXT, type_of(fn, value), word) : NO_VALUE;
}

static bool may_assemble_bytes(const Function *fn, Value value)
{
    for (uint32_t i = 0; i < 2; i++) {
        Value part = operand(fn, value, i);
        uint64_t count;
        if (op_of(fn, part) == op_of(fn, value) ||
            (match_with_const(fn, part, OP_SHL, &part, &count) && count % 8 == 0))
            return true;
    }
    return false;
}

static Value reshape(Shaper *shaper, Value value)
{
    Function *fn = shaper->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    uint64_t c;
    if (op == OP_STORE)
        retype_copy(shaper, value);
    if (!opcode_has(op, TRAIT_PURE) || value >= shaper->value_count || !shaper->uses[value])
        return NO_VALUE;
    Value x = left_of(fn, value);
    if (op == OP_BITCAST)
        return is_private_load(shaper, x) && type_kind(type) != TYPE_I1 ? load_part(fn, x, 0, type) : NO_VALUE;
    if (is_vector(type) || element_bits(type) > 64)
        return NO_VALUE;
    Builder b;
    switch (op) {
    case OP_TRUNC: return type == TYPE_I1 ? NO_VALUE : load_low_bytes(shaper, x, type_size(type));
    case OP_AND:
        if (!match_const(fn, right_of(fn, value), &c) || !is_power_of_two(c + 1))
            return NO_VALUE;
        b = builder_before(fn, value);
        return narrow_and_extend(shaper, &b, value, x, count_ones(c), OP_ZEXT);
    case OP_LSHR:
    case OP_ASHR:
        if (!match_const(fn, right_of(fn, value), &c) || c >= element_bits(type) || !is_private_load(shaper, x))
            return NO_VALUE;
        b = builder_before(fn, value);
        return narrow_and_extend(shaper, &b, value, value, element_bits(type) - (uint32_t)c,
                                 op == OP_LSHR ? OP_ZEXT : OP_SEXT);
    case OP_ICMP: b = builder_before(fn, value); return narrow_bit_test(shaper, &b, value);
    case OP_EXTRACT: b = builder_before(fn, value); return load_element(shaper, &b, value);
    case OP_OR:
    case OP_ADD:
        if (type == TYPE_I1 || !may_assemble_bytes(fn, value))
            return NO_VALUE;
        b = builder_before(fn, value);
        return assemble_word(shaper, &b, value);
    default: return NO_VALUE;
    }
}

/* A replaced pattern's parts are no longer worth reshaping. */
static void drop_uses(Shaper *shaper, uint32_t *uses, Value value, uint32_t depth)
{
    const Function *fn = shaper->fn;
    for (uint32_t i = 0; depth && opcode_has(op_of(fn, value), TRAIT_PURE) && i < operand_count(fn, value); i++) {
        Value part = operand(fn, value, i);
        if (has_one_use(shaper, part)) {
            uses[part] = 0;
            drop_uses(shaper, uses, part, depth - 1);
        }
    }
}

Change shape_loads(Optimizer *opt)
{
    Function *fn = opt->fn;
    uint32_t *uses = count_uses(fn, &opt->scratch);
    Shaper shaper = {.fn = fn, .uses = uses, .value_count = fn->value_count};
    Change change = UNCHANGED;
    for_each_block (fn, block) {
        for_each_value_reversed (fn, block, value) {
            Value replacement = reshape(&shaper, value);
            if (replacement && replacement != value) {
                drop_uses(&shaper, uses, value, ASSEMBLY_DEPTH);
                replace_value(fn, value, replacement);
                change = CHANGED_VALUES;
            }
        }
    }
    return change;
}
