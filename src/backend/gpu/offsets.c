/* Constants come out of addresses, so that they go in an instruction's offset field and neighbours share a base.
 *
 *     load (p + 4 * (i + (j + 1)))   =>   load ((p + 4 * (i + j)) + 4)
 *
 * Needs:  address spaces inferred.
 * Keeps:  the control-flow graph, and the order in which an address adds its offsets, since the first are often
 *         uniform.
 * Cost:   linear. */
#include "backend/gpu/accesses.h"
#include "ir/affine/form.h"
#include "ir/fold/builder.h"

enum { MOST_OFFSETS = 6, LARGEST_OFFSET = 1 << 12, LARGEST_SHARED_OFFSET = 1 << 16, LARGEST_PTX_OFFSET = 1 << 23 };

/* A narrow sum of two variables is cheaper than the sum of their extensions, and `~x` than `-x - 1`. */
static bool keeps_whole(const void *fn, AffineFactor part)
{
    bool is_wide_sum = op_of(fn, part.value) == OP_ADD && !part.extension;
    bool has_one_variable = is_extension(fn, part.value) || is_const(fn, right_of(fn, part.value));
    return (!is_wide_sum && !has_one_variable) || op_of(fn, part.value) == OP_XOR;
}

/* An address as a root and the offsets that are added to it, the last one first. */
typedef struct OffsetChain {
    Value root;
    uint32_t count;
    Value sums[MOST_OFFSETS];
    Affine offsets[MOST_OFFSETS];
    uint64_t constant;
    bool is_buried; /* some of the constant is not added last */
} OffsetChain;

static void read_chain(const Function *fn, Value address, OffsetChain *chain)
{
    AffineRules rules = {.context = fn, .keeps_whole = keeps_whole, .seeks_constant = true, .uses_known_bits = true};
    bool has_variable = false;
    chain->constant = chain->count = 0;
    chain->is_buried = false;
    for (; chain->count < MOST_OFFSETS && op_of(fn, address) == OP_PTR_ADD; address = left_of(fn, address)) {
        Affine *offset = &chain->offsets[chain->count];
        read_affine(fn, right_of(fn, address), &rules, offset);
        chain->sums[chain->count++] = address;
        chain->constant += (uint64_t)offset->constant;
        has_variable |= offset->count != 0;
        chain->is_buried |= has_variable && offset->constant;
    }
    chain->root = address;
}

static Value build_without_constant(Builder *b, OffsetChain *chain)
{
    Value base = chain->root;
    for (uint32_t i = chain->count; i--;) {
        Affine *offset = &chain->offsets[i];
        Value sum = chain->sums[i], variable = right_of(b->fn, sum);
        if (offset->constant) {
            offset->constant = 0;
            variable = build_affine(b, offset);
        }
        bool is_unchanged = base == left_of(b->fn, sum) && variable == right_of(b->fn, sum);
        base = is_unchanged ? sum : build_ptr_add(b, base, variable, 0);
    }
    return base;
}

static bool fits_offset_field(Arch arch, AddressSpace space, int64_t offset)
{
    if (arch == ARCH_NVPTX)
        return space != SPACE_GENERIC && offset >= -LARGEST_PTX_OFFSET && offset < LARGEST_PTX_OFFSET;
    if (space == SPACE_SHARED)
        return offset >= 0 && offset < LARGEST_SHARED_OFFSET;
    /* Elsewhere the base must stay within its object. */
    return (space == SPACE_GLOBAL || space == SPACE_CONSTANT) && offset >= -LARGEST_OFFSET && offset < LARGEST_OFFSET;
}

bool split_address_offsets(Function *fn)
{
    bool has_changed = false;
    for (Value value = 1, count = fn->value_count; value < count; value++) {
        if ((op_of(fn, value) != OP_LOAD && op_of(fn, value) != OP_STORE) || !block_of(fn, value))
            continue;
        Type type = type_of(fn, left_of(fn, value));
        OffsetChain chain;
        read_chain(fn, left_of(fn, value), &chain);
        int64_t offset = sign_extend(chain.constant, type_bits(type));
        if (!chain.is_buried || !fits_offset_field(fn->module->target.arch, type_space(type), offset))
            continue;
        Builder b = builder_before(fn, value);
        Value base = build_without_constant(&b, &chain);
        set_operand(fn, value, 0, build_ptr_add(&b, base, const_int(fn, as_integer(type), offset), 0));
        has_changed = true;
    }
    return has_changed;
}

/* The address of a load or store, if another block made it by adding a constant. */
static Value address_from_afar(const Function *fn, Value value)
{
    if (op_of(fn, value) != OP_LOAD && op_of(fn, value) != OP_STORE)
        return NO_VALUE;
    Value address = left_of(fn, value);
    bool adds_constant = op_of(fn, address) == OP_PTR_ADD && is_const(fn, right_of(fn, address));
    return adds_constant && block_of(fn, address) != block_of(fn, value) ? address : NO_VALUE;
}

static uint32_t count_addresses_from_afar(const Function *fn)
{
    Arena scratch = scratch_arena(fn);
    BitSet is_counted = bitset_make(&scratch, fn->value_count);
    uint32_t count = 0;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Value address = address_from_afar(fn, value);
            count += address && !bitset_has(is_counted, address);
            bitset_add(is_counted, address);
        }
    }
    arena_release(&scratch);
    return count;
}

bool repeat_address_offsets(Function *fn)
{
    enum { MOST_KEPT_ADDRESSES = 32 };
    if (count_addresses_from_afar(fn) <= MOST_KEPT_ADDRESSES)
        return false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Value address = address_from_afar(fn, value);
            if (!address)
                continue;
            Builder b = builder_before(fn, value);
            b.is_verbatim = true;
            Value again = build_ptr_add(&b, left_of(fn, address), right_of(fn, address), flags_of(fn, address));
            set_operand(fn, value, 0, again);
        }
    }
    return true;
}
