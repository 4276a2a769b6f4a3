/* Atomic additions to a table in global memory, as in a histogram or a total.
 *
 *     atomicAdd(&table[i], x)   =>   if (i < length) counters[i] += x; else atomicAdd(&table[i], x);
 *
 * The counters are the core's own, and are added to the table when it has run its blocks. An addition whose result is
 * unused may be put off like that if nothing that its thread does later could show it, or pass the news on.
 *
 * Cost: a walk of the kernel for each addition, of a few. */
#include "parallel/blocks/blocks.h"

#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"
#include "parallel/lanes/lane_loop.h"

enum { MOST_UPDATES = 16, MOST_KERNEL_TALLIES = 4, COUNTERS_ALIGN = 64 };

typedef struct Finder {
    Function *fn;
    Arena *arena;
    const uint32_t *uses;
    Aliasing aliasing;
    ValueArray barriers;
} Finder;

static bool is_blind_addition(const Finder *f, Value value)
{
    Access access = inst_of(f->fn, value)->access;
    return op_of(f->fn, value) == OP_ATOMIC_RMW && !f->uses[value] && access.ordering == ORDER_RELAXED &&
           !access.is_volatile && IS_AMONG(access.operation, ATOMIC_ADD, ATOMIC_FADD) &&
           IS_AMONG(type_of(f->fn, value), TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64);
}

static AliasType alias_type_of(Type counter)
{
    if (is_float(counter))
        return counter == TYPE_F32 ? ALIAS_FLOAT : ALIAS_DOUBLE;
    return counter == TYPE_I32 ? ALIAS_INT : ALIAS_LONG;
}

static bool could_notice(const Finder *f, Value update, Value later)
{
    const Function *fn = f->fn;
    Opcode op = op_of(fn, later);
    if (IS_AMONG(op, OP_SLOT_BEGIN, OP_SLOT_END) || (!may_read_memory(fn, later) && !may_write_memory(fn, later)))
        return false;
    if (is_barrier(fn, later) || (is_blind_addition(f, later) && type_of(fn, later) == type_of(fn, update)))
        return false;
    if (!IS_AMONG(op, OP_LOAD, OP_STORE, OP_ATOMIC_RMW, OP_CMPXCHG))
        return true;
    if (is_in_shared_memory(fn, left_of(fn, later)))
        return false;
    Location table =
        location_at(&f->aliasing, address_root(fn, left_of(fn, update)), UNKNOWN_SIZE, inst_of(fn, update)->access);
    Location other = location_at(&f->aliasing, left_of(fn, later), UNKNOWN_SIZE, inst_of(fn, later)->access);
    bool may_signal = !access_is_plain(other.access) && !is_blind_addition(f, later);
    table.access.alias_type = alias_type_of(type_of(fn, update)) & 15;
    return may_signal || may_alias(&f->aliasing, &table, &other);
}

static bool can_be_put_off(const Finder *f, Value update)
{
    const Function *fn = f->fn;
    BitSet is_seen = bitset_make(f->arena, fn->blocks.count);
    ValueArray pending = {0};
    array_push(f->arena, &pending, next_value(fn, update));
    /* Other threads go on from any barrier that this one has reached, or has ended before. */
    for (uint32_t i = 0; i < f->barriers.count; i++)
        array_push(f->arena, &pending, f->barriers.at[i]);
    while (pending.count) {
        Value later = array_pop(&pending);
        BlockArray successors = successors_of(fn, block_of(fn, later));
        for (; later; later = next_value(fn, later)) {
            if (could_notice(f, update, later))
                return false;
        }
        for (uint32_t i = 0; i < successors.count; i++) {
            if (!bitset_has(is_seen, successors.at[i]))
                array_push(f->arena, &pending, first_value(fn, successors.at[i]));
            bitset_add(is_seen, successors.at[i]);
        }
    }
    return true;
}

/* ---- Diverting ---- */

static void add_parameters(Function *fn, Arena *arena)
{
    Signature signature = *fn->global->signature;
    Param *params = arena_zeroed(arena, Param, signature.param_count + 2);
    for (uint32_t i = 0; i < signature.param_count; i++)
        params[i] = signature.params[i];
    params[signature.param_count++] = (Param){.type = TYPE_PTR, .attributes = PARAM_NOALIAS | PARAM_NONNULL};
    params[signature.param_count++] = (Param){.type = TYPE_I64};
    signature.params = params;
    ValueArray old = fn->params;
    function_set_signature(fn, intern_signature(fn->module, signature));
    for (uint32_t i = 0; i < old.count; i++)
        replace_value(fn, old.at[i], fn->params.at[i]);
}

/* Null if there are too many, or if the table has a tally of another type. */
static KernelTally *tally_for(Function *fn, Value update, KernelTallies *tallies, Arena *arena)
{
    uint32_t table = inst_of(fn, address_root(fn, left_of(fn, update)))->detail;
    for (KernelTally *tally = tallies->at; tally < tallies->at + tallies->count; tally++) {
        if (tally->table == table)
            return tally->update.type == type_of(fn, update) ? tally : NULL;
    }
    if (tallies->count == MOST_KERNEL_TALLIES)
        return NULL;
    array_push(arena, tallies, (KernelTally){*inst_of(fn, update), table, fn->params.count, 0});
    add_parameters(fn, arena);
    return &array_last(tallies);
}

static Value build_table_offset(Builder *b, Value address)
{
    Value offset = const_int(b->fn, TYPE_I64, 0);
    for (; op_of(b->fn, address) == OP_PTR_ADD; address = left_of(b->fn, address))
        offset = build_binary(b, OP_ADD, right_of(b->fn, address), offset);
    return offset;
}

static void divert(Function *fn, Value update, KernelTally *tally)
{
    Builder b = builder_before(fn, update);
    Value offset = build_table_offset(&b, left_of(fn, update));
    uint64_t reach = range_unsigned_max(known_range(fn, offset));
    uint32_t size = type_size(tally->update.type);
    tally->most_bytes = max_u32(tally->most_bytes, reach < TALLY_BYTES ? (uint32_t)reach + size : TALLY_BYTES);
    Value is_near = build_compare(&b, ICMP_ULT, offset, fn->params.at[tally->counters + 1]);
    /* The argument need not be aligned as the address is, and then no counter stands for that. */
    Value misalignment = build_binary_const(&b, OP_AND, offset, size - 1);
    Value is_counted = build_binary(&b, OP_AND, is_near, build_compare_const(&b, ICMP_EQ, misalignment, 0));

    Block before = b.block, far = split_block(fn, update), after = start_block_at(fn, next_value(fn, update));
    Block near = add_block(fn);
    builder_move_to_end(&b, before);
    Value branch = build_branch(&b, is_counted, near, far);
    inst_of(fn, branch)->flags = FLAG_LIKELY;
    builder_move_to_end(&b, near);
    Inst own = *inst_of(fn, update);
    own.access.scope = SCOPE_THREAD;
    build_inst(&b, own,
               VALUES(build_ptr_add(&b, fn->params.at[tally->counters], offset, FLAG_INBOUNDS), right_of(fn, update)));
    build_jump(&b, after);
}

KernelTallies divert_to_tallies(Function *kernel, Arena *arena)
{
    Finder f = {kernel, arena, count_uses(kernel, arena), analyze_aliasing(kernel, arena), {0}};
    ValueArray candidates = {0}, updates = {0};
    for_each_block (kernel, block) {
        for_each_value (kernel, block, value) {
            if (is_barrier(kernel, value))
                array_push(arena, &f.barriers, value);
            else if (is_blind_addition(&f, value) && inst_of(kernel, value)->access.scope != SCOPE_SYSTEM &&
                     op_of(kernel, address_root(kernel, left_of(kernel, value))) == OP_PARAM)
                array_push(arena, &candidates, value);
        }
    }
    for (uint32_t i = 0; i < min_u32(candidates.count, MOST_UPDATES); i++) {
        if (can_be_put_off(&f, candidates.at[i]))
            array_push(arena, &updates, candidates.at[i]);
    }
    KernelTallies tallies = {0};
    for (uint32_t i = 0; i < updates.count; i++) {
        KernelTally *tally = tally_for(kernel, updates.at[i], &tallies, arena);
        if (tally)
            divert(kernel, updates.at[i], tally);
    }
    return tallies;
}

/* ---- Keeping ---- */

static void keep_tally(Function *body, const KernelTally *tally, uint32_t threads, uint64_t offset, Block *last)
{
    uint32_t size = type_size(tally->update.type);
    Builder b = builder_before(body, terminator_of(body, ENTRY_BLOCK));
    Value counters = build_offset(&b, build_thread_field(&b, TYPE_PTR, offsetof(BlockThread, frames)), (int64_t)offset);
    Value blocks =
        build_resize(&b, TYPE_I64, build_thread_field(&b, TYPE_I32, offsetof(BlockThread, block_count)), false);
    /* So clearing and flushing them costs at most in proportion. */
    Value length =
        build_binary_const(&b, OP_UMIN, build_binary_const(&b, OP_MUL, blocks, threads), tally->most_bytes / size);
    Value bytes = build_binary_const(&b, OP_MUL, length, size);
    build_memory(&b, OP_MEMSET, TYPE_VOID, aligned_access(COUNTERS_ALIGN),
                 VALUES(counters, const_int(body, TYPE_I8, 0), bytes));
    replace_value(body, body->params.at[tally->counters], counters);
    replace_value(body, body->params.at[tally->counters + 1], bytes);

    remove_terminator(body, *last);
    builder_move_to_end(&b, *last);
    flush_counters(&b, tally->update, body->params.at[tally->table], counters, length);
    build_return(&b, NO_VALUES);
    *last = b.block;
}

void keep_tallies(Function *body, KernelTallies tallies, uint32_t threads, uint64_t *frame_bytes)
{
    Block last = block_of(body, iteration_return(body));
    for (uint32_t i = 0; i < tallies.count; i++) {
        keep_tally(body, &tallies.at[i], threads, *frame_bytes, &last);
        *frame_bytes += align_up(tallies.at[i].most_bytes, COUNTERS_ALIGN);
    }
}
