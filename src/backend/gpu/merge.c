/* Neighbouring words and bytes move together.
 *
 *     load (p + 4); load p   =>   one load of two words at p
 *
 * Needs:  address spaces inferred, and constant offsets taken out of addresses.
 * Keeps:  the control-flow graph.
 * Method: within a block, collect plain accesses by base until something may come between them. Loads merge at
 *         the first of their group, stores at the last. On NVIDIA an access must be aligned to its whole size.
 * Cost:   linear, because a group and the number of open groups are bounded. */
#include "backend/gpu/accesses.h"
#include "ir/affine/neighbours.h"
#include "ir/analysis/known_bits.h"
#include "ir/fold/builder.h"

#include <assert.h>

enum { GROUP_SIZE = 64, OPEN_GROUPS = 8, WORD = 4, WIDEST_ACCESS = 16 };

/* Loads, or stores, from one base, by ascending offset. */
typedef struct Group {
    Value base;
    bool stores;
    uint32_t count;
    Neighbour members[GROUP_SIZE];
} Group;

typedef struct Merger {
    Function *fn;
    Group groups[OPEN_GROUPS];
    uint32_t next_victim;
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

static bool needs_full_alignment(const Function *fn)
{
    return fn->module->target.arch == ARCH_NVPTX;
}

static Value take_field(Builder *b, Value whole, const Neighbour *member, uint32_t offset)
{
    Value word = is_vector(type_of(b->fn, whole)) ? build_extract(b, whole, offset / WORD) : whole;
    Value field = offset % WORD ? build_binary_const(b, OP_LSHR, word, 8 * (int64_t)(offset % WORD)) : word;
    field = build_convert(b, OP_TRUNC, integer_type(8 * member->size), field);
    return build_reinterpret(b, type_of(b->fn, member->access), field);
}

static Value take_member(Builder *b, Value whole, const Neighbour *member, uint32_t first)
{
    Value part = member->size == 4 ? build_extract(b, whole, first)
                                   : const_undef(b->fn, vector_type(TYPE_I32, member->size / 4));
    for (uint32_t i = 0; member->size > 4 && i < member->size / 4; i++)
        part = build_insert(b, part, build_extract(b, whole, first + i), i);
    return build_reinterpret(b, type_of(b->fn, member->access), part);
}

static Value put_member(Builder *b, Value whole, const Neighbour *member, uint32_t first)
{
    Value part = build_reinterpret(b, vector_type(TYPE_I32, member->size / 4), right_of(b->fn, member->access));
    for (uint32_t i = 0; i < member->size / 4; i++)
        whole = build_insert(b, whole, member->size == 4 ? part : build_extract(b, part, i), first + i);
    return whole;
}

/* The fields of a word come in order, and `*word` has those before this one. */
static Value put_field(Builder *b, Value whole, const Neighbour *member, uint32_t offset, Value *word)
{
    Type type = type_of(b->fn, whole);
    Value field = build_reinterpret(b, integer_type(8 * member->size), right_of(b->fn, member->access));
    field = build_convert(b, OP_ZEXT, element_type(type), field);
    if (offset % WORD)
        field = build_binary(b, OP_OR, *word, build_binary_const(b, OP_SHL, field, 8 * (int64_t)(offset % WORD)));
    *word = field;
    if (!is_vector(type))
        return field;
    return (offset + member->size) % WORD ? whole : build_insert(b, whole, field, offset / WORD);
}

static void merge_run(Function *fn, const Group *group, const Neighbour *run, uint32_t count, uint32_t size)
{
    assert(count > 1 && count <= size && size <= WIDEST_ACCESS);
    const Neighbour *anchor = run;
    Inst inst = *inst_of(fn, run->access);
    Value results[WIDEST_ACCESS], address = resolve(fn, group->base), original = left_of(fn, run->access);

    for (const Neighbour *member = run + 1; member < run + count; member++) {
        if ((member->order > anchor->order) == group->stores)
            anchor = member;
        inst.flags &= flags_of(fn, member->access);
    }
    Builder b = builder_before(fn, anchor->access);
    b.is_verbatim = true;
    if (is_floating(fn, original))
        address = original;
    else if (run->offset)
        address = build_ptr_add(&b, address, const_int(fn, as_integer(type_of(fn, address)), run->offset),
                                flags_of(fn, original));
    inst.access = (Access){.align_log2 = max_u32(inst.access.align_log2, known_alignment_log2(fn, address)) & 31};
    Type type = size < WORD ? TYPE_I16 : vector_type(TYPE_I32, size / WORD);
    if (!group->stores)
        inst.type = type;

    Value whole = group->stores ? const_undef(fn, type) : build_inst(&b, inst, VALUES(address)), word = NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = (uint32_t)(run[i].offset - run->offset);
        if (group->stores && run[i].size < WORD)
            whole = put_field(&b, whole, &run[i], offset, &word);
        else if (group->stores)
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

static uint32_t count_in_words(const Neighbour *run, uint32_t most)
{
    bool is_narrow = run->size < WORD;
    uint32_t adjacent = count_adjacent(run, most, is_narrow ? WORD : WIDEST_ACCESS), count = 1;
    while (count < adjacent && (run[count].size < WORD) == is_narrow)
        count++;
    return neighbours_span(run, count) == 3 ? count - 1 : count;
}

static uint32_t count_within_alignment(const Function *fn, const Neighbour *run, uint32_t most)
{
    uint32_t align = max_u32(access_align(inst_of(fn, run->access)->access),
                             1U << min_u32(known_alignment_log2(fn, left_of(fn, run->access)), 31));
    uint32_t adjacent = count_adjacent(run, most, min_u32(align, WIDEST_ACCESS)), count = 1;
    while (count < adjacent && (uint32_t)(run[count].offset - run->offset) % run[count].size == 0)
        count++;
    while (!is_power_of_two(neighbours_span(run, count)))
        count--;
    return count;
}

static void close_group(Function *fn, Group *group)
{
    for (const Neighbour *run = group->members, *end = run + group->count; run < end;) {
        uint32_t most = (uint32_t)(end - run);
        uint32_t count = needs_full_alignment(fn) ? count_within_alignment(fn, run, most) : count_in_words(run, most);
        if (count > 1)
            merge_run(fn, group, run, count, neighbours_span(run, count));
        run += count;
    }
    group->count = 0;
}

static bool spaces_overlap(AddressSpace a, AddressSpace b)
{
    return a == b || a == SPACE_GENERIC || b == SPACE_GENERIC;
}

static void add_to_group(Merger *merger, Group *group, Value base, bool stores, Neighbour added)
{
    if (!group) {
        for (uint32_t tries = 0; tries < OPEN_GROUPS && (!group || group->count); tries++)
            group = &merger->groups[merger->next_victim++ % OPEN_GROUPS];
        close_group(merger->fn, group);
    } else if (group->count == GROUP_SIZE) {
        close_group(merger->fn, group);
    }
    add_neighbour(group->members, &group->count, added);
    group->base = resolve(merger->fn, base);
    group->stores = stores;
}

/* On AMD aligned words merge. So do loads of bytes and halves, but not from shared memory, where misaligned words are
 * slow. NVIDIA's assembler keeps a kernel's arguments and much of its private memory in registers. */
static bool is_mergeable(const Function *fn, Value access, uint32_t size)
{
    AddressSpace space = type_space(type_of(fn, left_of(fn, access)));
    if (needs_full_alignment(fn)) {
        Type type = accessed_type(fn, access);
        return space <= SPACE_SHARED && type != TYPE_I1 && !is_vector(type);
    }
    if (size >= WORD)
        return size % WORD == 0 && size < WIDEST_ACCESS && access_align(inst_of(fn, access)->access) >= WORD;
    return op_of(fn, access) == OP_LOAD && !is_vector(type_of(fn, access)) && type_of(fn, access) != TYPE_I1 &&
           (space == SPACE_GLOBAL || space == SPACE_CONSTANT);
}

static void note_access(Merger *merger, Value access)
{
    Function *fn = merger->fn;
    bool stores = op_of(fn, access) == OP_STORE;
    Value base;
    Neighbour added = locate_access(fn, access, &base);
    Group *own = NULL;
    bool can_merge = is_mergeable(fn, access, added.size);

    for (Group *group = merger->groups; group < merger->groups + OPEN_GROUPS; group++) {
        if (!group->count)
            continue;
        group->base = resolve(fn, group->base);
        base = resolve(fn, base);
        bool has_same_base = group->base == base;
        bool overwrites = has_same_base && group->stores && overlaps_neighbour(group->members, group->count, added);
        bool misses_stores = has_same_base && group->stores && !overwrites;
        bool may_meet =
            !misses_stores && spaces_overlap(type_space(type_of(fn, base)), type_space(type_of(fn, group->base)));
        if (has_same_base && group->stores == stores && can_merge && !overwrites)
            own = group;
        else if ((stores || group->stores) && may_meet)
            close_group(fn, group);
    }
    if (can_merge)
        add_to_group(merger, own, base, stores, added);
}

bool merge_accesses(Function *fn)
{
    uint32_t value_count = fn->value_count;
    Merger merger;
    merger.fn = fn;
    merger.next_victim = 0;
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
    return fn->value_count != value_count;
}
