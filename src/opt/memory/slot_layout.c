/* Cuts each slot at every offset where an access starts or ends. Slots that are copied to one another share their
 * cuts, so that a struct keeps its members' types on its way through temporaries. */
#include "opt/memory/slot_layout.h"

#include "opt/bytes.h"

enum { LARGEST_SLOT = 1024, SHARING_ROUNDS = 4, MOST_PIECES_ON_HOST = 24, MOST_PIECES_ON_GPU = 256 };

typedef struct Planner {
    SlotPlan plan;
    ValueArray transfers; /* copies and fills */
} Planner;

static uint32_t offset_at(const SlotPlan *plan, Value pointer)
{
    return plan->places.at[pointer].offset;
}

static bool fits(const SlotPlan *plan, Value pointer, uint64_t size)
{
    return size <= layout_at(plan, pointer)->size - offset_at(plan, pointer);
}

static bool note_type(SlotByte *byte, Type type)
{
    bool is_better = !byte->type || type_size(type) < type_size(byte->type) ||
                     (type_size(type) == type_size(byte->type) && is_integer(byte->type) && !is_integer(type));
    if (is_better)
        byte->type = type;
    return is_better;
}

static void note_access(SlotLayout *layout, uint32_t offset, Type type)
{
    layout->bytes[offset].is_cut = layout->bytes[offset + type_size(type)].is_cut = true;
    note_type(&layout->bytes[offset], type);
}

static bool is_transfer(Opcode op)
{
    return op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET;
}

/* Returns false if this use of a pointer into a slot keeps the slot in memory. */
static bool note_use(Planner *planner, Value user, uint32_t position, Value pointer)
{
    SlotPlan *plan = &planner->plan;
    const Function *fn = plan->fn;
    SlotLayout *layout = layout_at(plan, pointer);
    uint32_t offset = offset_at(plan, pointer);
    Opcode op = op_of(fn, user);
    uint64_t size;
    if (op == OP_PTR_ADD) {
        if (!match_const(fn, right_of(fn, user), &size) || offset + size > layout->size)
            return false;
        plan->places.at[user] = (SlotPlace){plan->places.at[pointer].layout, (uint32_t)(offset + size)};
        return true;
    }
    if (op == OP_LOAD || (op == OP_STORE && position == 0)) {
        Type type = accessed_type(fn, user);
        if (inst_of(fn, user)->access.is_volatile || type_kind(type) == TYPE_I1 ||
            !fits(plan, pointer, type_size(type)))
            return false;
        note_access(layout, offset, type);
        return true;
    }
    if (!is_transfer(op))
        return op == OP_SLOT_BEGIN || op == OP_SLOT_END;
    if (inst_of(fn, user)->access.is_volatile || !match_const(fn, operand(fn, user, 2), &size) ||
        !fits(plan, pointer, size))
        return false;
    layout->bytes[offset].is_cut = layout->bytes[offset + size].is_cut = true;
    if (!planner->transfers.count || array_last(&planner->transfers) != user)
        array_push(plan->arena, &planner->transfers, user);
    return true;
}

static void find_uses(Planner *planner, BlockArray order)
{
    SlotPlan *plan = &planner->plan;
    const Function *fn = plan->fn;
    const SlotPlace *places = plan->places.at;
    ValueArray phis = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (op_of(fn, value) == OP_PHI) {
                if (is_pointer(type_of(fn, value)))
                    array_push(plan->arena, &phis, value);
                continue;
            }
            ValueList operands = raw_operands(fn, value);
            bool is_user = false;
            for (uint32_t j = 0; j < operands.count; j++) {
                Value used = resolve(fn, operands.at[j]);
                if (!places[used].layout)
                    continue;
                SlotLayout *layout = layout_at(plan, used);
                if (layout && note_use(planner, value, j, used))
                    is_user = true;
                else if (layout)
                    layout->is_rejected = true;
            }
            if (is_user)
                array_push(plan->arena, &plan->users, value);
        }
    }
    for (uint32_t i = 0; i < phis.count; i++) {
        ValueList inputs = operands_of(fn, phis.at[i]);
        for (uint32_t j = 0; j < inputs.count; j++)
            plan->layouts.at[plan->places.at[inputs.at[j]].layout].is_rejected = true;
    }
}

static uint32_t transfer_size(const Function *fn, Value transfer)
{
    return (uint32_t)immediate_of(fn, operand(fn, transfer, 2));
}

static SlotByte *bytes_at(const SlotPlan *plan, Value pointer)
{
    return layout_at(plan, pointer) ? layout_at(plan, pointer)->bytes + offset_at(plan, pointer) : NULL;
}

static bool share_cuts(SlotByte *to, const SlotByte *from, uint32_t size)
{
    bool changed = false;
    for (uint32_t i = 0; i < size; i++) {
        changed |= from[i].is_cut && !to[i].is_cut;
        to[i].is_cut |= from[i].is_cut;
        if (from[i].type && i + type_size(from[i].type) <= size)
            changed |= note_type(&to[i], from[i].type);
    }
    return changed;
}

static void share_layouts(Planner *planner)
{
    const Function *fn = planner->plan.fn;
    bool changed = true;
    for (uint32_t round = 0; changed && round < SHARING_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = 0, count = planner->transfers.count; i < count; i++) {
            Value copy = planner->transfers.at[round % 2 ? i : count - 1 - i];
            SlotByte *to = bytes_at(&planner->plan, left_of(fn, copy)),
                     *from = bytes_at(&planner->plan, right_of(fn, copy));
            if (to && from) {
                changed |= share_cuts(to, from, transfer_size(fn, copy));
                changed |= share_cuts(from, to, transfer_size(fn, copy));
            }
        }
    }
}

/* The type of the piece that starts at `bytes`. A cut lies ahead. */
static Type piece_type(const SlotByte *bytes, uint32_t offset)
{
    uint32_t length = 1;
    while (!bytes[length].is_cut && length < max_u32(8, type_size(bytes->type)))
        length++;
    if (bytes->type && type_size(bytes->type) == length)
        return bytes->type;
    return integer_type(8U << min_u32(min_u32(log2_floor(length), 3), trailing_zeros(offset)));
}

static uint32_t count_pieces(const SlotPlan *plan, Value pointer, uint32_t size)
{
    const SlotByte *bytes = bytes_at(plan, pointer);
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; count++)
        i += type_size(piece_type(bytes + i, offset_at(plan, pointer) + i));
    return count;
}

static bool has_long_double(const SlotByte *bytes, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        if (bytes[i].type == TYPE_F80)
            return true;
    }
    return false;
}

static bool is_better_in_memory(const SlotPlan *plan, Value transfer, Value pointer)
{
    const Function *fn = plan->fn;
    if (op_of(fn, transfer) == OP_MEMSET)
        return !is_const(fn, right_of(fn, transfer));
    uint32_t size = transfer_size(fn, transfer);
    if (is_for_gpu(fn))
        return count_pieces(plan, pointer, size) > MOST_PIECES_ON_GPU;
    /* A union may hold other bits where it has a long double. The x87 would keep them, but valgrind's does not. */
    return count_pieces(plan, pointer, size) > MOST_PIECES_ON_HOST || has_long_double(bytes_at(plan, pointer), size);
}

static void reject_costly_transfers(Planner *planner)
{
    const SlotPlan *plan = &planner->plan;
    for (uint32_t i = 0; i < planner->transfers.count; i++) {
        Value transfer = planner->transfers.at[i];
        for (uint32_t side = 0; side < 2; side++) {
            Value pointer = operand(plan->fn, transfer, side);
            if (layout_at(plan, pointer) && is_better_in_memory(plan, transfer, pointer))
                layout_at(plan, pointer)->is_rejected = true;
        }
    }
}

/* Accesses a piece of one side of a transfer: stores `stored`, or else loads. */
static Value access_piece(SlotPlan *plan, Builder *b, Value start, uint32_t offset, Type type, Value stored)
{
    Access access = access_at_offset(aligned_access(access_align(inst_of(b->fn, b->before)->access)), offset);
    SlotLayout *layout = layout_at(plan, start);
    b->is_verbatim = layout != NULL;
    Value address = offset ? build_offset(b, start, offset) : start;
    Value result = stored ? build_store(b, address, stored, access) : build_load(b, type, address, access);
    if (layout) {
        SlotPlace place = {plan->places.at[start].layout, offset_at(plan, start) + offset};
        array_extend_zeroed(plan->arena, &plan->places, address + 1);
        plan->places.at[address] = place;
        note_access(layout, place.offset, type);
        if (offset)
            array_push(plan->arena, &plan->users, address);
        array_push(plan->arena, &plan->users, result);
    }
    b->is_verbatim = false;
    return result;
}

/* All loads come before all stores, since the two sides may overlap. */
static void expand_transfer(SlotPlan *plan, Value transfer)
{
    Function *fn = plan->fn;
    Value to = left_of(fn, transfer), from = right_of(fn, transfer), model = layout_at(plan, to) ? to : from;
    if (!layout_at(plan, model))
        return;
    Builder b = builder_before(fn, transfer);
    ValueArray pieces = {0};
    for (uint32_t offset = 0; offset < transfer_size(fn, transfer);) {
        Type type = piece_type(bytes_at(plan, model) + offset, offset_at(plan, model) + offset);
        Value piece = op_of(fn, transfer) == OP_MEMSET ? repeat_byte(&b, from, type)
                                                       : access_piece(plan, &b, from, offset, type, NO_VALUE);
        array_push(plan->arena, &pieces, piece);
        offset += type_size(type);
    }
    for (uint32_t i = 0, offset = 0; i < pieces.count; i++) {
        access_piece(plan, &b, to, offset, type_of(fn, pieces.at[i]), pieces.at[i]);
        offset += type_size(type_of(fn, pieces.at[i]));
    }
    remove_value(fn, transfer);
}

static void expand_transfers(SlotPlan *plan)
{
    ValueArray users = plan->users;
    plan->users = (ValueArray){0};
    for (uint32_t i = 0; i < users.count; i++) {
        if (is_transfer(op_of(plan->fn, users.at[i])))
            expand_transfer(plan, users.at[i]);
        else
            array_push(plan->arena, &plan->users, users.at[i]);
    }
}

/* A vector's own element, or a narrower one if cuts fall inside its lanes. */
static Type narrowest_lane(const SlotByte *bytes, Type vector)
{
    Type lane = element_type(vector);
    for (uint32_t i = 1; i < type_size(vector) && !is_pointer(vector); i++) {
        if (bytes[i].is_cut && i % type_size(lane))
            lane = integer_type(8U << trailing_zeros(i));
    }
    return lane;
}

/* A vector that is cut anywhere is cut into its lanes. A long double cannot be cut, and neither it nor a vector of
 * three can be part of something larger. Returns whether there are new cuts. */
static bool cut_wide_access(SlotPlan *plan, Value access)
{
    const Function *fn = plan->fn;
    if (op_of(fn, access) != OP_LOAD && op_of(fn, access) != OP_STORE)
        return false;
    Type type = accessed_type(fn, access);
    SlotByte *bytes = bytes_at(plan, left_of(fn, access));
    if (!bytes)
        return false;
    bool is_cut = false, has_odd_part = false, changed = false;
    for (uint32_t i = 0; i < type_size(type); i++) {
        is_cut |= i && bytes[i].is_cut;
        has_odd_part |= bytes[i].type && bytes[i].type != type && !is_power_of_two(type_size(bytes[i].type));
    }
    if (has_odd_part || (type_kind(type) == TYPE_F80 && is_cut)) {
        layout_at(plan, left_of(fn, access))->is_rejected = true;
        return false;
    }
    Type lane = is_cut && is_vector(type) ? narrowest_lane(bytes, type) : TYPE_VOID;
    for (uint32_t i = 0; lane && i < type_size(type); i += type_size(lane)) {
        changed |= !bytes[i].is_cut;
        bytes[i].is_cut = true;
        note_type(&bytes[i], lane);
    }
    return changed;
}

static void assign_variables(SlotPlan *plan, SlotLayout *layout)
{
    layout->first_variable = plan->variables.count;
    for (uint32_t offset = 0; offset < layout->size;) {
        SlotByte *byte = &layout->bytes[offset];
        byte->type = piece_type(byte, offset);
        byte->variable = plan->variables.count;
        array_push(plan->arena, &plan->variables, byte->type);
        offset += type_size(byte->type);
    }
    layout->variable_count = plan->variables.count - layout->first_variable;
}

static void add_layouts(SlotPlan *plan)
{
    const Function *fn = plan->fn;
    array_push(plan->arena, &plan->layouts, (SlotLayout){.is_rejected = true});
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT || immediate_of(fn, slot) > LARGEST_SLOT)
            continue;
        uint32_t size = (uint32_t)immediate_of(fn, slot);
        SlotLayout layout = {.slot = slot, .size = size, .bytes = arena_zeroed(plan->arena, SlotByte, size + 1)};
        layout.bytes[size].is_cut = true;
        array_extend_zeroed(plan->arena, &plan->places, fn->value_count);
        plan->places.at[slot].layout = plan->layouts.count;
        array_push(plan->arena, &plan->layouts, layout);
    }
}

SlotPlan plan_slots(Function *fn, BlockArray order, Arena *arena)
{
    Planner planner = {.plan = {.fn = fn, .arena = arena}};
    SlotPlan *plan = &planner.plan;
    add_layouts(plan);
    if (!plan->places.count)
        return *plan;
    find_uses(&planner, order);
    if (planner.transfers.count) {
        share_layouts(&planner);
        reject_costly_transfers(&planner);
        expand_transfers(plan);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < plan->users.count; i++)
            changed |= cut_wide_access(plan, plan->users.at[i]);
    }
    for (uint32_t i = 0; i < plan->layouts.count; i++) {
        if (!plan->layouts.at[i].is_rejected)
            assign_variables(plan, &plan->layouts.at[i]);
    }
    return *plan;
}
