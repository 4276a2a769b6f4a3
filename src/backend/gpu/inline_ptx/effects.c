/* Inline PTX's accesses to memory, barriers, and exchanges within a warp, as IR. A wave of 64 lanes holds two warps. */
#include "backend/gpu/inline_ptx/reader.h"

#include "abi/cuda.h"

#include <string.h>

enum { MAX_ELEMENTS = 4 };

static AddressSpace take_space(InlineReader *r)
{
    static const AddressSpace spaces[] = {SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED};
    return spaces[1 + inline_take_choice(r, INLINE_CHOICES(".global", ".shared"))];
}

static SyncScope take_scope(InlineReader *r)
{
    static const SyncScope scopes[] = {SCOPE_DEVICE, SCOPE_DEVICE, SCOPE_DEVICE, SCOPE_BLOCK, SCOPE_SYSTEM};
    return scopes[1 + inline_take_choice(r, INLINE_CHOICES(".gpu", ".gl", ".cta", ".sys"))];
}

static Access take_order(InlineReader *r, Type type, Ordering usual)
{
    Access access = natural_access(type);
    int order = inline_take_choice(r, INLINE_CHOICES(".relaxed", ".acquire", ".release", ".acq_rel", ".sc"));
    access.ordering = (order < 0 ? usual : (Ordering)(ORDER_RELAXED + order)) & 7;
    if (access.ordering)
        access.scope = take_scope(r) & 7;
    return access;
}

/* On the CPU, the word is the low half of an address. Any place in shared memory tells the rest. */
static Value complete_shared_address(Builder *b, Value word)
{
    Module *module = b->fn->module;
    const Name *name = intern_string(&module->context->names, CUDA_DYNAMIC_SHARED_NAME);
    Global *anchor = module_find(module, name);
    if (!anchor) {
        anchor = module_add(module, GLOBAL_VARIABLE, name);
        anchor->space = SPACE_SHARED;
        anchor->align = 1;
    }
    Value near = build_reinterpret(b, TYPE_I64, const_global(b->fn, anchor, 0));
    Value distance = build_binary(b, OP_SUB, word, build_resize(b, TYPE_I32, near, false));
    return build_binary(b, OP_ADD, near, build_resize(b, TYPE_I64, distance, true));
}

/* An address in shared memory fits a word. */
static Value read_pointer(InlineReader *r, AddressSpace space)
{
    Type pointer = pointer_type(r->b.fn->module->target, space);
    InlineType type = {.type = space == SPACE_SHARED ? TYPE_I32 : TYPE_I64};
    Value address = inline_read_source(r, type);
    if (space == SPACE_SHARED && r->b.fn->module->target.arch == ARCH_BLOCKS)
        address = complete_shared_address(&r->b, address);
    return build_reinterpret(&r->b, pointer, build_resize(&r->b, as_integer(pointer), address, false));
}

static Value read_address(InlineReader *r, AddressSpace space)
{
    inline_expect(r, "[");
    Value pointer = read_pointer(r, space);
    if (inline_accept(r, "+")) {
        Value offset = inline_read_source(r, INLINE_WORD);
        pointer = build_ptr_add(
            &r->b, pointer, build_resize(&r->b, as_integer(pointer_type(r->b.fn->module->target, space)), offset, true),
            0);
    }
    inline_expect(r, "]");
    return pointer;
}

static void read_address_conversion(InlineReader *r)
{
    Builder *b = &r->b;
    AddressSpace space = take_space(r);
    bool is_to_space = inline_take(r, ".to");
    inline_require_choice(r, INLINE_CHOICES(".u64"));
    int result = inline_read_result(r);
    inline_expect(r, ",");
    Value from = read_pointer(r, is_to_space ? SPACE_GENERIC : space);
    Type to = pointer_type(r->b.fn->module->target, is_to_space ? space : SPACE_GENERIC);
    Value address = build_reinterpret(b, as_integer(to), build_convert(b, OP_SPACE_CAST, to, from));
    inline_set(r, result, build_resize(b, TYPE_I64, address, false), false);
}

typedef struct Transfer {
    InlineType type;
    AddressSpace space;
    Access access;
    uint32_t count;
} Transfer;

static Transfer take_transfer(InlineReader *r)
{
    Transfer transfer = {inline_take_type(r), .space = take_space(r)};
    transfer.count = 1U << (1 + inline_take_choice(r, INLINE_CHOICES(".v2", ".v4")));
    transfer.access = take_order(r, transfer.type.type, ORDER_NONE);
    /* These three pass a multiprocessor's own cache, and programs use them to signal. */
    transfer.access.is_volatile = inline_take_choice(r, INLINE_CHOICES(".volatile", ".cv", ".cg")) >= 0;
    inline_take(r, ".nc");
    inline_take_choice(r, INLINE_CHOICES(".weak", ".ca", ".cs", ".lu", ".wb", ".wt"));
    if (transfer.type.type == TYPE_I1)
        inline_fail(r, "a predicate cannot be in memory");
    return transfer;
}

static Value element_address(InlineReader *r, Transfer transfer, Value first, uint32_t index)
{
    return build_offset(&r->b, first, (int64_t)index * type_size(transfer.type.type));
}

static void read_load(InlineReader *r)
{
    Transfer transfer = take_transfer(r);
    int results[MAX_ELEMENTS];
    bool has_braces = inline_accept(r, "{");
    for (uint32_t i = 0; i < transfer.count; i++) {
        results[i] = inline_read_result(r);
        if (has_braces && i + 1 == transfer.count)
            inline_expect(r, "}");
        inline_expect(r, ",");
    }
    Value first = read_address(r, transfer.space);
    for (uint32_t i = 0; i < transfer.count; i++) {
        Value loaded = build_load(&r->b, transfer.type.type, element_address(r, transfer, first, i), transfer.access);
        inline_set(r, results[i], loaded, transfer.type.is_signed);
    }
}

static void read_store(InlineReader *r)
{
    Transfer transfer = take_transfer(r);
    Value first = read_address(r, transfer.space);
    inline_expect(r, ",");
    bool has_braces = inline_accept(r, "{");
    for (uint32_t i = 0; i < transfer.count; i++) {
        Value stored = i ? inline_next_source(r, transfer.type) : inline_read_source(r, transfer.type);
        build_store(&r->b, element_address(r, transfer, first, i), stored, transfer.access);
    }
    if (has_braces)
        inline_expect(r, "}");
}

static AtomicOperation take_update(InlineReader *r, InlineType type)
{
    static const AtomicOperation operations[] = {ATOMIC_ADD,      ATOMIC_XCHG,     ATOMIC_AND,  ATOMIC_OR,  ATOMIC_XOR,
                                                 ATOMIC_INC_WRAP, ATOMIC_DEC_WRAP, ATOMIC_UMIN, ATOMIC_UMAX};
    if (is_float(type.type)) {
        inline_require_choice(r, INLINE_CHOICES(".add"));
        return ATOMIC_FADD;
    }
    AtomicOperation operation = operations[inline_require_choice(
        r, INLINE_CHOICES(".add", ".exch", ".and", ".or", ".xor", ".inc", ".dec", ".min", ".max"))];
    if (type.is_signed && (operation == ATOMIC_UMIN || operation == ATOMIC_UMAX))
        return operation == ATOMIC_UMIN ? ATOMIC_SMIN : ATOMIC_SMAX;
    return operation;
}

static void read_atomic(InlineReader *r)
{
    InlineType type = inline_take_type(r);
    Access access = take_order(r, type.type, ORDER_RELAXED);
    int result = INLINE_SINK;
    if (strcmp(r->mnemonic, "atom") == 0) {
        result = inline_read_result(r);
        inline_expect(r, ",");
    }
    Value address = read_address(r, take_space(r)), x = inline_next_source(r, type), old;
    if (is_integer(type.type) && inline_take(r, ".cas")) {
        old = build_memory(&r->b, OP_CMPXCHG, type.type, access, VALUES(address, x, inline_next_source(r, type)));
    } else {
        access.operation = take_update(r, type) & 31;
        old = build_memory(&r->b, OP_ATOMIC_RMW, type.type, access, VALUES(address, x));
    }
    inline_set(r, result, old, false);
}

static void read_fence(InlineReader *r)
{
    build_memory(&r->b, OP_FENCE, TYPE_VOID, take_order(r, TYPE_I8, ORDER_SEQ_CST), (ValueList){0});
}

/* The lane of the wave at which the thread's warp starts. */
static Value warp_start(InlineReader *r)
{
    if (target_wave_size(r->b.fn->module->target) == INLINE_WARP_SIZE)
        return const_int(r->b.fn, TYPE_I32, 0);
    Value lane = build_intrinsic(&r->b, INTRINSIC_LANE_ID, TYPE_I32, (ValueList){0});
    return build_binary_const(&r->b, OP_AND, lane, INLINE_WARP_SIZE);
}

static Value in_wave(InlineReader *r, Value members)
{
    Builder *b = &r->b;
    return build_binary(b, OP_SHL, build_resize(b, TYPE_I64, members, false),
                        build_resize(b, TYPE_I64, warp_start(r), false));
}

static Value in_warp(InlineReader *r, Value lanes)
{
    Builder *b = &r->b;
    return build_resize(b, TYPE_I32, build_binary(b, OP_LSHR, lanes, build_resize(b, TYPE_I64, warp_start(r), false)),
                        false);
}

static Value active_mask(InlineReader *r)
{
    return in_warp(r, build_intrinsic(&r->b, INTRINSIC_ACTIVE_LANES, TYPE_I64, (ValueList){0}));
}

static void read_barrier(InlineReader *r)
{
    inline_require_choice(r, INLINE_CHOICES(".sync"));
    bool is_aligned = inline_take(r, ".aligned") || strcmp(r->mnemonic, "bar") == 0;
    Value members = inline_read_source(r, INLINE_WORD);
    if (inline_take(r, ".warp"))
        build_intrinsic(&r->b, INTRINSIC_SYNC_LANES, TYPE_VOID, VALUES(in_wave(r, members)));
    else if (strcmp(r->token, ",") == 0)
        inline_fail(r, "a barrier for some of a block's threads is not supported");
    else
        build_intrinsic(&r->b, is_aligned ? INTRINSIC_SYNC_THREADS : INTRINSIC_SYNC_THREADS_UNALIGNED, TYPE_VOID,
                        (ValueList){0});
}

static Value read_members(InlineReader *r)
{
    return inline_take(r, ".sync") ? inline_next_source(r, INLINE_WORD) : active_mask(r);
}

static void read_active_mask(InlineReader *r)
{
    inline_require_choice(r, INLINE_CHOICES(".b32"));
    inline_set(r, inline_read_result(r), active_mask(r), false);
}

static void read_vote(InlineReader *r)
{
    enum { BALLOT, ANY, ALL };
    Builder *b = &r->b;
    int mode = inline_require_choice(r, INLINE_CHOICES(".ballot", ".any", ".all"));
    inline_require_choice(r, INLINE_CHOICES(mode == BALLOT ? ".b32" : ".pred"));
    int result = inline_read_result(r);
    Value vote = inline_next_source(r, INLINE_FLAG), members = read_members(r);
    Value wave = build_intrinsic(b, INTRINSIC_VOTE, TYPE_I64,
                                 VALUES(in_wave(r, members), mode == ALL ? build_not(b, vote) : vote));
    Value votes = build_binary(b, OP_AND, in_warp(r, wave), members);
    inline_set(r, result, mode == BALLOT ? votes : build_compare_const(b, mode == ALL ? ICMP_EQ : ICMP_NE, votes, 0),
               false);
}

static void read_shuffle(InlineReader *r)
{
    enum { UP, DOWN, BUTTERFLY, INDEX, LAST_LANE = INLINE_WARP_SIZE - 1 };
    static const Opcode steps[] = {[UP] = OP_SUB, [DOWN] = OP_ADD, [BUTTERFLY] = OP_XOR};
    Builder *b = &r->b;
    int mode = inline_require_choice(r, INLINE_CHOICES(".up", ".down", ".bfly", ".idx"));
    inline_require_choice(r, INLINE_CHOICES(".b32"));
    int result = inline_read_result(r), flag = inline_accept(r, "|") ? inline_read_result(r) : INLINE_SINK;
    Value x = inline_next_source(r, INLINE_WORD), lane = inline_lane(r);
    Value amount = build_binary_const(b, OP_AND, inline_next_source(r, INLINE_WORD), LAST_LANE);
    Value bounds = inline_next_source(r, INLINE_WORD);
    Value members = in_wave(r, read_members(r));

    Value segment = build_binary_const(b, OP_LSHR, bounds, 8), first = build_binary(b, OP_AND, lane, segment);
    Value within = build_binary_const(b, OP_AND, build_not(b, segment), LAST_LANE);
    Value limit = build_binary(b, OP_OR, first, build_binary(b, OP_AND, bounds, within));
    Value source = mode == INDEX ? build_binary(b, OP_OR, first, build_binary(b, OP_AND, amount, within))
                                 : build_binary(b, steps[mode], lane, amount);
    Value is_in_range = build_compare(b, mode == UP ? ICMP_SGE : ICMP_SLE, source, limit);
    source = build_binary(b, OP_OR, warp_start(r), build_select(b, is_in_range, source, lane));
    inline_set(r, result, build_intrinsic(b, INTRINSIC_SHUFFLE, TYPE_I32, VALUES(members, source, x)), false);
    inline_set(r, flag, is_in_range, false);
}

static void read_trap(InlineReader *r)
{
    build_intrinsic(&r->b, INTRINSIC_TRAP, TYPE_VOID, (ValueList){0});
}

bool inline_read_effect(InlineReader *r)
{
    static const struct {
        const char *name;
        void (*read)(InlineReader *r);
    } mnemonics[] = {{"ld", read_load},
                     {"st", read_store},
                     {"atom", read_atomic},
                     {"red", read_atomic},
                     {"cvta", read_address_conversion},
                     {"membar", read_fence},
                     {"fence", read_fence},
                     {"bar", read_barrier},
                     {"barrier", read_barrier},
                     {"activemask", read_active_mask},
                     {"vote", read_vote},
                     {"shfl", read_shuffle},
                     {"trap", read_trap}};
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++) {
        if (strcmp(mnemonics[i].name, r->mnemonic) != 0)
            continue;
        if (r->guard)
            inline_fail(r, "'%s' is not supported under a predicate", r->mnemonic);
        mnemonics[i].read(r);
        return true;
    }
    return false;
}
