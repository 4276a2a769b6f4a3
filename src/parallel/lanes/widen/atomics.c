/* A kernel's atomic updates. Lanes that update one place do so together, with one atomic operation. */
#include "parallel/lanes/widen/widen.h"

static Opcode combining_operation(AtomicOperation operation)
{
    static const uint8_t operations[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_ADD] = OP_ADD,   [ATOMIC_SUB] = OP_ADD,   [ATOMIC_AND] = OP_AND,   [ATOMIC_OR] = OP_OR,
        [ATOMIC_XOR] = OP_XOR,   [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_SMIN] = OP_SMIN, [ATOMIC_UMAX] = OP_UMAX,
        [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_FADD] = OP_FADD,
    };
    return (Opcode)operations[operation];
}

/* Each lane gets what the counter held once the lanes before it had added theirs. */
static Value hand_out(Widener *w, Value first, Value amounts)
{
    Builder *b = &w->b;
    Type type = type_of(w->into, first);
    Value lanes = spill_lanes(w, amounts), running = add_slot(w->into, type_size(type), type_size(type));
    build_store(b, running, first, natural_access(type));
    LaneWalk walk = begin_lane_walk(w, w->mask);
    Value before = build_load(b, type, running, natural_access(type));
    build_store(b, running, build_binary(b, OP_ADD, before, read_lane(w, lanes, type, walk.lane)),
                natural_access(type));
    build_store(b, lane_address(w, lanes, type, walk.lane), before, natural_access(type));
    end_lane_walk(w, walk);
    return build_load(b, wide_type(w, type), lanes, natural_access(type));
}

/* A narrow index for each lane is cheaper to put by than an address. */
static void update_in_turn(Widener *w, Value update)
{
    Builder *b = &w->b;
    Value amount = right_of(w->from, update);
    Value amounts = is_uniform(w->divergence, amount) ? NO_VALUE : spill_lanes(w, vector_of(w, amount));
    LanePlaces places = spill_places(w, left_of(w->from, update));
    LaneWalk walk = begin_lane_walk(w, w->mask);
    build_inst(b, *inst_of(w->from, update),
               VALUES(place_of_lane(w, &places, walk.lane),
                      amounts ? read_lane(w, amounts, type_of(w->from, amount), walk.lane) : scalar_of(w, amount)));
    end_lane_walk(w, walk);
}

void widen_thread_update(Widener *w, Value update)
{
    Inst inst = *inst_of(w->from, update);
    Value address = left_of(w->from, update);
    Opcode combine = combining_operation((AtomicOperation)inst.access.operation);
    bool can_combine = combine && is_uniform(w->divergence, address) && type_size(inst.type) >= 4 &&
                       (!w->uses[update] || inst.access.operation == ATOMIC_ADD);
    if (!can_combine) {
        if (!w->uses[update] && is_varying(w->divergence, address))
            update_in_turn(w, update);
        else
            widen_lane_by_lane(w, update);
        return;
    }
    Value amounts = vector_of(w, right_of(w->from, update));
    Value idle = reduction_identity(w->into, combine, wide_type(w, inst.type));
    Value total = build_reduce(&w->b, combine, blend(w, w->mask, amounts, idle));
    Value old = build_inst(&w->b, inst, VALUES(scalar_of(w, address), total));
    if (w->uses[update])
        w->images[update] = hand_out(w, old, amounts);
}
