/* Shared variables, as offsets into the memory that the device gives each block.
 *
 * A function that is called by pointer is compiled once for all kernels, so its variables come first in each. Those
 * that have no definition are the dynamic ones, which all start where the others end. */
#include "parallel/blocks/blocks.h"

#include "ir/cfg.h"
#include "ir/link.h"

/* A step's access then lies in as few lines of the cache as it can. */
enum { ARRAY_ALIGN = 64 };

typedef struct Placer {
    SharedLayout layout;
    BitSet is_seen;
    uint32_t dynamic_align;
} Placer;

static void place(void *context, Global *global, SourceLoc loc)
{
    (void)loc;
    Placer *placer = context;
    if (bitset_has(placer->is_seen, global->id))
        return;
    bitset_add(placer->is_seen, global->id);
    if (global->space != SPACE_SHARED) {
        visit_references(global, place, placer);
    } else if (global->is_defined) {
        uint32_t align = max_u32(global->align, global->size % ARRAY_ALIGN ? 1 : ARRAY_ALIGN);
        uint32_t offset = placer->layout.offsets[global->id] = (uint32_t)align_up(placer->layout.static_bytes, align);
        placer->layout.static_bytes = (uint32_t)min_u64(offset + global->size, INT32_MAX);
    } else {
        placer->dynamic_align = max_u32(placer->dynamic_align, global->align);
    }
}

SharedLayout lay_out_shared_memory(const Module *module, const Needs *needs, Global *kernel, Arena *arena)
{
    Placer placer = {{arena_zeroed(arena, uint32_t, module->globals.count), 0},
                     bitset_make(arena, module->globals.count),
                     ARRAY_ALIGN};
    for_each_bit (needs->is_address_taken, id)
        place(&placer, module->globals.at[id], 0);
    if (kernel)
        place(&placer, kernel, 0);
    placer.layout.static_bytes = (uint32_t)align_up(placer.layout.static_bytes, placer.dynamic_align);
    return placer.layout;
}

static bool is_shared_variable(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_GLOBAL && global_of(fn, value)->space == SPACE_SHARED;
}

bool uses_shared_memory(const Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (is_shared_variable(fn, value))
            return true;
    }
    return false;
}

static Value build_address(Function *fn, Value address, const SharedLayout *layout)
{
    const Global *variable = global_of(fn, address);
    Builder b = builder_before(fn, terminator_of(fn, ENTRY_BLOCK));
    Value start = build_thread_field(&b, TYPE_PTR, offsetof(BlockThread, shared));
    Value offset = const_int(fn, TYPE_I64, variable->is_defined ? layout->offsets[variable->id] : layout->static_bytes);
    if (!variable->is_defined && !function_has(fn, ATTR_KERNEL))
        offset =
            build_resize(&b, TYPE_I64, build_thread_field(&b, TYPE_I32, offsetof(BlockThread, static_bytes)), false);
    return build_offset(&b, build_ptr_add(&b, start, offset, FLAG_INBOUNDS), (int64_t)immediate_of(fn, address));
}

void place_shared_variables(Function *fn, const SharedLayout *layout)
{
    /* The entry then holds nothing but what makes the addresses. */
    start_block_at(fn, first_value(fn, ENTRY_BLOCK));

    Arena scratch = scratch_arena(fn);
    Value count = fn->value_count, *placed = arena_zeroed(&scratch, Value, count);
    for (Value user = 1; user < count; user++) {
        for (uint32_t i = 0; block_of(fn, user) && i < operand_count(fn, user); i++) {
            Value used = operand(fn, user, i);
            if (!is_shared_variable(fn, used))
                continue;
            if (!placed[used])
                placed[used] = build_address(fn, used, layout);
            set_operand(fn, user, i, placed[used]);
        }
    }
    arena_release(&scratch);
}
