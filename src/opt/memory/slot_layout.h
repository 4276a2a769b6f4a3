/* The first half of slot promotion: which slots can become values, and the pieces that each is cut into. */
#ifndef HEDDLE_OPT_MEMORY_SLOT_LAYOUT_H
#define HEDDLE_OPT_MEMORY_SLOT_LAYOUT_H

#include "opt/pass.h"

typedef struct SlotByte {
    Type type;         /* of the narrowest access that starts here; in the end, of the piece that does */
    bool is_cut;       /* an access starts here, or ends before here */
    uint32_t variable; /* of the piece that starts here */
} SlotByte;

typedef struct SlotLayout {
    Value slot;
    uint32_t size;
    bool is_rejected;
    SlotByte *bytes; /* one more than `size` */
    uint32_t first_variable, variable_count;
} SlotLayout;

/* Where a pointer points, if that is a fixed place in a slot. */
typedef struct SlotPlace {
    uint32_t layout; /* an index into SlotPlan.layouts; 0: nowhere */
    uint32_t offset;
} SlotPlace;

typedef struct SlotPlan {
    Function *fn;
    Arena *arena;
    Array(SlotLayout) layouts;
    Array(SlotPlace) places; /* by value */
    Array(Type) variables;
    ValueArray users; /* loads, stores, markers and addresses of the slots, block by block and in order */
} SlotPlan;

/* Also turns each copy to or from a promotable slot, and each fill of one, into loads and stores. */
SlotPlan plan_slots(Function *fn, BlockArray order, Arena *arena);

/* Null unless the pointer is into a slot that can still be promoted. */
static inline SlotLayout *layout_at(const SlotPlan *plan, Value pointer)
{
    SlotLayout *layout = &plan->layouts.at[pointer < plan->places.count ? plan->places.at[pointer].layout : 0];
    return layout->is_rejected ? NULL : layout;
}

#endif
