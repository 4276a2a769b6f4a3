/* Memory accesses: constant offsets come out of addresses, and neighbouring words and bytes move together.
 *
 *     load (p + 4 * (i + 1)); load (p + 4 * i)   =>   one load of two words at p + 4 * i
 *
 * Needs:  address spaces inferred.
 * Keeps:  the control-flow graph.
 * Method: within a block, collect plain accesses by base until something may come between them. Loads merge at
 *         the first of their group, stores at the last.
 * Cost:   linear, because a group and the number of open groups are bounded. */
#include "backend/amdgpu/backend.h"
#include "ir/analysis/known_bits.h"
#include "ir/match.h"

enum { DEEPEST_OFFSET = 6, LARGEST_OFFSET = 1 << 12, LARGEST_SHARED_OFFSET = 1 << 16 };
enum { GROUP_SIZE = 64, OPEN_GROUPS = 8, WORD = 4, WIDEST_ACCESS = 16 };

typedef enum { EXTEND_NONE, EXTEND_SIGN, EXTEND_ZERO } Extension;

static bool distributes(const Function *fn, Value value, Extension extension)
{
    Value constant = right_of(fn, value);
    bool fills_zeros = (op_of(fn, value) == OP_OR || op_of(fn, value) == OP_ADD) && signed_const(fn, constant) >= 0 &&
                       !(immediate_of(fn, constant) & ~known_bits(fn, left_of(fn, value)).zeros);
    if (fills_zeros || op_of(fn, value) == OP_OR)
        return fills_zeros;
    if (extension == EXTEND_NONE || flags_of(fn, value) & (extension == EXTEND_SIGN ? FLAG_NSW : FLAG_NUW))
        return true;
    /* Two values that are each below half the range cannot wrap. */
    return op_of(fn, value) == OP_ADD && extension == EXTEND_ZERO && is_known_nonnegative(fn, right_of(fn, value)) &&
           is_known_nonnegative(fn, left_of(fn, value));
}

static uint64_t constant_under(const Function *fn, Value constant, Extension extension)
{
    return extension == EXTEND_ZERO ? immediate_of(fn, constant) : (uint64_t)signed_const(fn, constant);
}

/* Finds the constant term of an offset. With a builder, also makes the rest, in the type `type`. */
static uint64_t constant_term(Function *fn, Builder *b, Type type, Value value, Extension extension, uint32_t depth,
                              Value *rest)
{
    Opcode op = op_of(fn, value);
    bool has_constant =
        (op == OP_ADD || op == OP_OR || op == OP_MUL || op == OP_SHL) && is_const(fn, right_of(fn, value));
    uint64_t term = 0;
    Value other;

    if (b && !constant_term(fn, NULL, type, value, extension, depth, rest))
        depth = 0;
    if (depth && is_extension(fn, value) && extension == EXTEND_NONE) {
        term =
            constant_term(fn, b, type, left_of(fn, value), op == OP_SEXT ? EXTEND_SIGN : EXTEND_ZERO, depth - 1, rest);
    } else if (depth && has_constant && distributes(fn, value, extension)) {
        uint64_t constant = constant_under(fn, right_of(fn, value), extension);
        term = constant_term(fn, b, type, left_of(fn, value), extension, depth - 1, rest);
        if (op == OP_ADD || op == OP_OR)
            return term + constant;
        term = op == OP_MUL ? term * constant : term << constant % 64;
        if (b)
            *rest = build_binary_const(b, op, *rest, (int64_t)constant);
    } else if (depth && op == OP_ADD && extension == EXTEND_NONE) {
        term = constant_term(fn, b, type, left_of(fn, value), extension, depth - 1, rest);
        term += constant_term(fn, b, type, right_of(fn, value), extension, depth - 1, &other);
        if (b)
            *rest = build_binary(b, OP_ADD, *rest, other);
    } else if (b) {
        *rest = build_resize(b, type, value, extension == EXTEND_SIGN);
    }
    return term;
}

/* The same for a pointer. `is_buried` is set if some of the constant is not at the top already. */
static uint64_t constant_offset(Function *fn, Builder *b, Value pointer, uint32_t depth, Value *rest, bool *is_buried)
{
    *rest = pointer;
    if (!depth || op_of(fn, pointer) != OP_PTR_ADD)
        return 0;
    Value offset = right_of(fn, pointer), variable = NO_VALUE;
    uint64_t inner = constant_offset(fn, b, left_of(fn, pointer), depth - 1, rest, is_buried);
    if (is_const(fn, offset))
        return inner + (uint64_t)signed_const(fn, offset);

    uint64_t term = constant_term(fn, b, type_of(fn, offset), offset, EXTEND_NONE, DEEPEST_OFFSET, &variable);
    *is_buried |= inner + term != 0;
    if (b)
        *rest = inner || term ? build_ptr_add(b, *rest, variable, 0) : pointer;
    return inner + term;
}

bool split_address_offsets(Function *fn)
{
    bool has_changed = false;
    for (Value value = 1, count = fn->value_count; value < count; value++) {
        if ((op_of(fn, value) != OP_LOAD && op_of(fn, value) != OP_STORE) || !block_of(fn, value))
            continue;
        Value pointer = left_of(fn, value), base;
        Type type = type_of(fn, pointer);
        bool is_buried = false, is_shared = type_space(type) == SPACE_SHARED;
        /* Elsewhere the base must stay within its object. */
        if (!is_shared && type_space(type) != SPACE_GLOBAL && type_space(type) != SPACE_CONSTANT)
            continue;
        int64_t offset =
            sign_extend(constant_offset(fn, NULL, pointer, DEEPEST_OFFSET, &base, &is_buried), type_bits(type));
        if (!is_buried || offset < (is_shared ? 0 : -LARGEST_OFFSET) ||
            offset >= (is_shared ? LARGEST_SHARED_OFFSET : LARGEST_OFFSET))
            continue;
        Builder b = builder_before(fn, value);
        constant_offset(fn, &b, pointer, DEEPEST_OFFSET, &base, &is_buried);
        pointer = build_ptr_add(&b, base, const_int(fn, as_integer(type), offset), 0);
        set_operand(fn, value, 0, pointer);
        has_changed = true;
    }
    return has_changed;
}

typedef struct MergedAccess {
    Value access;
    int64_t offset;
    uint32_t size, order;
} MergedAccess;

/* Loads, or stores, from one base, by ascending offset. */
typedef struct Group {
    Value base;
    bool stores;
    uint32_t count;
    MergedAccess members[GROUP_SIZE];
} Group;

typedef struct Merger {
    Function *fn;
    Group groups[OPEN_GROUPS];
    uint32_t next_victim, order;
} Merger;

/* A lower bound for the power of two that divides a shared or global address. */
static uint32_t known_alignment_log2(const Function *fn, Value pointer)
{
    if (op_of(fn, pointer) == OP_SPACE_CAST)
        return known_alignment_log2(fn, left_of(fn, pointer));
    if (op_of(fn, pointer) == OP_GLOBAL)
        return min_u32(log2_floor(global_of(fn, pointer)->align), trailing_zeros(immediate_of(fn, pointer)));
    if (op_of(fn, pointer) != OP_PTR_ADD)
        return 0;
    uint32_t of_offset = trailing_zeros(~known_bits(fn, right_of(fn, pointer)).zeros);
    return of_offset ? min_u32(of_offset, known_alignment_log2(fn, left_of(fn, pointer))) : 0;
}

static Value take_field(Builder *b, Value word, const MergedAccess *member, uint32_t offset)
{
    Value field = offset ? build_binary_const(b, OP_LSHR, word, 8 * (int64_t)offset) : word;
    field = build_convert(b, OP_TRUNC, integer_type(8 * member->size), field);
    return build_reinterpret(b, type_of(b->fn, member->access), field);
}

static Value take_member(Builder *b, Value whole, const MergedAccess *member, uint32_t first)
{
    Value part = member->size == 4 ? build_extract(b, whole, first)
                                   : const_undef(b->fn, vector_type(TYPE_I32, member->size / 4));
    for (uint32_t i = 0; member->size > 4 && i < member->size / 4; i++)
        part = build_insert(b, part, build_extract(b, whole, first + i), i);
    return build_reinterpret(b, type_of(b->fn, member->access), part);
}

static Value put_member(Builder *b, Value whole, const MergedAccess *member, uint32_t first)
{
    Value part = build_reinterpret(b, vector_type(TYPE_I32, member->size / 4), right_of(b->fn, member->access));
    for (uint32_t i = 0; i < member->size / 4; i++)
        whole = build_insert(b, whole, member->size == 4 ? part : build_extract(b, part, i), first + i);
    return whole;
}

static void merge_run(Function *fn, const Group *group, const MergedAccess *run, uint32_t count, uint32_t size)
{
    const MergedAccess *anchor = run;
    Inst inst = *inst_of(fn, run->access);
    Value results[WIDEST_ACCESS / 4], address = resolve(fn, group->base), original = left_of(fn, run->access);

    for (const MergedAccess *member = run + 1; member < run + count; member++) {
        anchor = (member->order > anchor->order) == group->stores ? member : anchor;
        inst.flags &= flags_of(fn, member->access);
    }
    Builder b = builder_before(fn, anchor->access);
    b.is_verbatim = true;
    if (run->offset)
        address = build_ptr_add(&b, address, const_int(fn, as_integer(type_of(fn, address)), run->offset),
                                flags_of(fn, original));
    inst.access = (Access){.align_log2 = max_u32(inst.access.align_log2, known_alignment_log2(fn, address)) & 31};
    inst.type = group->stores ? TYPE_VOID : size < WORD ? TYPE_I16 : vector_type(TYPE_I32, size / 4);

    Value whole =
        group->stores ? const_undef(fn, vector_type(TYPE_I32, size / 4)) : build_inst(&b, inst, VALUES(address));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = (uint32_t)(run[i].offset - run->offset);
        if (group->stores)
            whole = put_member(&b, whole, &run[i], offset / WORD);
        else if (run[i].size < WORD)
            results[i] = take_field(&b, whole, &run[i], offset);
        else
            results[i] = take_member(&b, whole, &run[i], offset / WORD);
    }
    if (group->stores)
        build_inst(&b, inst, VALUES(address, whole));
    for (uint32_t i = 0; i < count; i++) {
        if (group->stores)
            remove_value(fn, run[i].access);
        else
            replace_value(fn, run[i].access, results[i]);
    }
}

static void close_group(Function *fn, Group *group)
{
    for (const MergedAccess *run = group->members, *end = run + group->count; run < end;) {
        uint32_t count = 1, size = run->size;
        bool is_narrow = size < WORD;
        while (run + count < end && run[count].offset == run->offset + size && (run[count].size < WORD) == is_narrow &&
               size + run[count].size <= (is_narrow ? WORD : WIDEST_ACCESS))
            size += run[count++].size;
        if (size == 3)
            size -= run[--count].size;
        if (count > 1)
            merge_run(fn, group, run, count, size);
        run += count;
    }
    group->count = 0;
}

static bool spaces_overlap(AddressSpace a, AddressSpace b)
{
    return a == b || a == SPACE_GENERIC || b == SPACE_GENERIC;
}

static bool overlaps_member(const Group *group, MergedAccess added)
{
    for (uint32_t i = 0; i < group->count; i++) {
        if (group->members[i].offset < added.offset + added.size &&
            added.offset < group->members[i].offset + group->members[i].size)
            return true;
    }
    return false;
}

static void add_to_group(Merger *merger, Group *group, Value base, bool stores, MergedAccess added)
{
    if (!group) {
        for (uint32_t tries = 0; tries < OPEN_GROUPS && (!group || group->count); tries++)
            group = &merger->groups[merger->next_victim++ % OPEN_GROUPS];
        close_group(merger->fn, group);
    } else if (group->count == GROUP_SIZE) {
        close_group(merger->fn, group);
    }
    uint32_t at = group->count++;
    for (; at && group->members[at - 1].offset > added.offset; at--)
        group->members[at] = group->members[at - 1];
    group->members[at] = added;
    group->base = resolve(merger->fn, base);
    group->stores = stores;
}

/* Aligned words merge. So do loads of bytes and halves, but not from shared memory, where misaligned words are slow. */
static bool is_mergeable(const Function *fn, Value access, uint32_t size)
{
    if (size >= WORD)
        return size % WORD == 0 && size < WIDEST_ACCESS && access_align(inst_of(fn, access)->access) >= WORD;
    AddressSpace space = type_space(type_of(fn, left_of(fn, access)));
    return op_of(fn, access) == OP_LOAD && !is_vector(type_of(fn, access)) && type_of(fn, access) != TYPE_I1 &&
           (space == SPACE_GLOBAL || space == SPACE_CONSTANT);
}

static void note_access(Merger *merger, Value access)
{
    Function *fn = merger->fn;
    bool stores = op_of(fn, access) == OP_STORE;
    MergedAccess added = {access, 0, type_size(type_of(fn, stores ? right_of(fn, access) : access)), merger->order++};
    Value base = left_of(fn, access);
    Group *own = NULL;

    for (; op_of(fn, base) == OP_PTR_ADD && is_const(fn, right_of(fn, base)) &&
           fits_signed(signed_const(fn, right_of(fn, base)), 32);
         base = left_of(fn, base))
        added.offset += signed_const(fn, right_of(fn, base));
    bool can_merge = is_mergeable(fn, access, added.size);

    for (Group *group = merger->groups; group < merger->groups + OPEN_GROUPS; group++) {
        if (!group->count)
            continue;
        group->base = resolve(fn, group->base);
        base = resolve(fn, base);
        bool has_same_base = group->base == base;
        if (has_same_base && group->stores == stores && can_merge && !(stores && overlaps_member(group, added)))
            own = group;
        else if ((stores || group->stores) &&
                 spaces_overlap(type_space(type_of(fn, base)), type_space(type_of(fn, group->base))) &&
                 (!has_same_base || !group->stores || overlaps_member(group, added)))
            close_group(fn, group);
    }
    if (can_merge)
        add_to_group(merger, own, base, stores, added);
}

void merge_accesses(Function *fn)
{
    Merger merger;
    merger.fn = fn;
    merger.next_victim = merger.order = 0;
    for (uint32_t i = 0; i < OPEN_GROUPS; i++)
        merger.groups[i].count = 0;

    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if ((op == OP_LOAD || op == OP_STORE) && access_is_plain(inst_of(fn, value)->access)) {
                note_access(&merger, value);
            } else if (has_effects(fn, value) || may_read_memory(fn, value) || value == terminator_of(fn, block)) {
                for (uint32_t i = 0; i < OPEN_GROUPS; i++)
                    close_group(fn, &merger.groups[i]);
            }
        }
    }
}
