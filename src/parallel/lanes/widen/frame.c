/* The working memory of a wide function: each lane's copy of the private slots, and the counters of tallies.
 *
 * A thread's stack was sized for the scalar loop, so only a little goes there. The rest is one block from `malloc`,
 * and the scalar loop runs if there is none to be had. */
#include "parallel/lanes/widen/widen.h"

#include "ir/edit/heap.h"

enum { MOST_STACK_BYTES = 8192 };

/* Each reservation then adds to the size that it asks for. */
static void allocate_heap_block(Widener *w)
{
    Builder *b = &w->b;
    decline_if(w, build_lacks_heap(b));
    w->heap = build_allocation(b, const_int(w->into, TYPE_I64, 0));
    decline_if(w, build_compare_const(b, ICMP_EQ, w->heap, 0));
}

Value reserve_memory(Widener *w, uint64_t size, uint32_t align)
{
    Builder *b = &w->b;
    if (w->frame) {
        w->frame_bytes = align_up(w->frame_bytes, align) + size;
        return build_offset(b, w->frame, (int64_t)(w->frame_bytes - size));
    }
    if (w->stack_bytes + size <= MOST_STACK_BYTES) {
        w->stack_bytes += size;
        return add_slot(w->into, size, align);
    }
    if (!w->heap)
        allocate_heap_block(w);
    uint64_t used = immediate_of(w->into, operand(w->into, w->heap, 1));
    set_operand(w->into, w->heap, 1, const_bits(w->into, TYPE_I64, used + size + align));
    Value start = build_offset(b, w->heap, (int64_t)used);
    Value negated = build_binary(b, OP_SUB, const_int(w->into, TYPE_I64, 0), build_reinterpret(b, TYPE_I64, start));
    return build_ptr_add(b, start, build_binary_const(b, OP_AND, negated, align - 1), FLAG_INBOUNDS);
}

void reserve_private_slots(Widener *w)
{
    const Function *fn = w->from;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT || !w->uses[slot])
            continue;
        uint32_t align = 1U << inst_of(fn, slot)->detail;
        uint64_t size = align_up(max_u64(immediate_of(fn, slot), 1), max_u32(align, 8));
        w->images[slot] = reserve_memory(w, w->loop->slot_lanes * size, max_u32(align, vector_bits(w->level) / 8));
    }
}

void release_memory(Widener *w)
{
    if (w->heap)
        build_release(&w->b, w->heap);
}
