/* Where variables live, and what happens when their scopes end.
 *
 * A slot of an inner scope is marked where its life begins and ends, so that slots can share stack and so that no
 * value seems to be carried round a loop. A jump that may get past a declaration cancels its markers. */
#include "lower/lowering.h"

#include <assert.h>

enum { SMALLEST_PROTECTED_BUFFER = 8 };

static bool holds_buffer(const CType *type, bool any_array, uint32_t depth)
{
    enum { DEEPEST = 4 };
    if (type->kind == CTYPE_ARRAY)
        return any_array || (type->element->size == 1 && type->size >= SMALLEST_PROTECTED_BUFFER);
    for (uint32_t i = 0; ctype_is_record(type) && i < type->tag->member_count; i++) {
        if (depth == DEEPEST || holds_buffer(type->tag->members[i].type, any_array, depth + 1))
            return true;
    }
    return false;
}

void protect_stack_from(FunctionLowering *fl, StackProtection level)
{
    if (fl->unit->options->stack_protection >= level && !(fl->decl->attributes & CATTR_NO_STACK_PROTECTOR))
        fl->fn->global->attributes |= ATTR_STACK_PROTECTOR;
}

void protect_stack_for(FunctionLowering *fl, const CType *type, bool is_address_taken)
{
    if (!fl->unit->options->stack_protection)
        return;
    if (type->has_variable_size || holds_buffer(type, false, 0))
        protect_stack_from(fl, PROTECT_BUFFERS);
    else if (is_address_taken || holds_buffer(type, true, 0))
        protect_stack_from(fl, PROTECT_STRONG);
}

static Value add_variable_slot(FunctionLowering *fl, const Decl *variable)
{
    const CType *type = variable->type;
    uint32_t align = max_u32(variable->alignment, 1);
    if (type->kind == CTYPE_ARRAY && type->size >= LARGE_ARRAY_ALIGNMENT)
        align = max_u32(align, LARGE_ARRAY_ALIGNMENT);
    protect_stack_for(fl, variable->type, variable->is_address_taken);
    return add_slot(fl->fn, type->size, align);
}

Value variable_address(FunctionLowering *fl, const Decl *variable)
{
    if (variable->kind == DECL_VARIABLE && variable->storage == STORAGE_AUTOMATIC) {
        Local *local = &fl->locals[variable->index];
        if (!local->address)
            bind_variable(fl, variable, add_variable_slot(fl, variable));
        return local->address;
    }
    if (fl->rebindings.count && map_get(&fl->rebindings, variable->index).number)
        return (Value)map_get(&fl->rebindings, variable->index).number;
    const Global *global = global_for_decl(fl->unit, variable);
    fl->calls_own_symbol |= global == fl->fn->global && variable != fl->decl;
    return const_global(fl->fn, global, 0);
}

Value bind_variable(FunctionLowering *fl, const Decl *variable, Value address)
{
    Value previous;
    if (variable->storage == STORAGE_AUTOMATIC) {
        previous = fl->locals[variable->index].address;
        fl->locals[variable->index].address = address;
    } else {
        MapValue *binding = map_slot(&fl->arena, &fl->rebindings, variable->index);
        previous = (Value)binding->number;
        binding->number = address;
    }
    if (!fl->debug_scope || !address)
        return previous;
    /* A debugger is told of a variable's first home in each function, and of the private copies that hide it. */
    bool hides = previous && op_of(fl->fn, address) == OP_SLOT && !inst_of(fl->fn, address)->immediate.debug_record;
    if (hides)
        open_debug_scope(fl, fl->construct.first, fl->construct.last);
    if (hides || !previous)
        describe_variable(fl, variable, address);
    return previous;
}

static Value mark_slot(FunctionLowering *fl, Opcode marker, Value slot)
{
    return build_inst(&fl->b, (Inst){.op = marker}, VALUES(slot));
}

static void begin_lifetime(FunctionLowering *fl, Value slot)
{
    if (fl->marks_lifetimes && fl->scope_depth && !flow_is_dead(fl) && op_of(fl->fn, slot) == OP_SLOT)
        array_push(&fl->arena, &fl->scoped_slots, (ScopedSlot){slot, mark_slot(fl, OP_SLOT_BEGIN, slot)});
}

void forget_lifetimes(FunctionLowering *fl, uint32_t first)
{
    for (uint32_t i = max_u32(first, fl->forgotten_count); i < fl->scoped_slots.count; i++) {
        ScopedSlot *scoped = &fl->scoped_slots.at[i];
        if (scoped->begin_marker)
            remove_value(fl->fn, scoped->begin_marker);
        scoped->begin_marker = NO_VALUE;
    }
    if (first <= fl->forgotten_count)
        fl->forgotten_count = fl->scoped_slots.count;
}

Place new_temporary(FunctionLowering *fl, const CType *type)
{
    assert(!type->has_variable_size);
    Value slot = add_slot(fl->fn, type->size, max_u32(max_u32(type->alignment, type->plain->alignment), 1));
    protect_stack_for(fl, type, false);
    begin_lifetime(fl, slot);
    return place_at(fl, slot, type->plain);
}

static void allocate_variable_array(FunctionLowering *fl, const Decl *variable)
{
    assert(variable->storage == STORAGE_AUTOMATIC);
    Local *local = &fl->locals[variable->index];
    Value size = lower_size(fl, variable->type);
    uint32_t align = max_u32(variable->alignment, LARGE_ARRAY_ALIGNMENT);
    local->saved_stack = build_inst(&fl->b, (Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR}, NO_VALUES);
    bind_variable(
        fl, variable,
        build_inst(&fl->b, (Inst){.op = OP_ALLOCA, .type = TYPE_PTR, .detail = log2_floor(align)}, VALUES(size)));
    protect_stack_for(fl, variable->type, variable->is_address_taken);
}

static bool wants_filling(const FunctionLowering *fl, const Decl *variable)
{
    bool is_exempt =
        variable->initializer || !variable->name || (variable->details && variable->details->stays_uninitialized);
    return fl->unit->options->host.local_filling != LOCALS_UNINITIALIZED && !is_exempt && !flow_is_dead(fl);
}

void lower_declaration(FunctionLowering *fl, const Decl *variable)
{
    if (variable->storage != STORAGE_AUTOMATIC) {
        if (fl->debug_scope)
            describe_static_variable(fl->unit, fl, variable);
        else if (variable->attributes & CATTR_USED)
            global_for_decl(fl->unit, variable);
        return;
    }
    /* An initialized scalar needs no marker: it becomes a value, and its first store ends the last one's life. */
    bool is_plain_value = variable->initializer && !variable->is_address_taken && !is_aggregate(variable->type);
    if (variable->type->has_variable_size)
        allocate_variable_array(fl, variable);
    else if (!is_plain_value && variable->name)
        begin_lifetime(fl, variable_address(fl, variable));
    if (wants_filling(fl, variable))
        fill_uninitialized(fl, variable_address(fl, variable), lower_size(fl, variable->type), variable->type);
    if (variable->initializer && !flow_is_dead(fl)) {
        Place place = variable_place(fl, variable);
        place.is_private = !variable->is_address_taken;
        lower_initializer(fl, place, variable->initializer);
    }
    if (variable->type->has_variable_size || variable->cleanup)
        fl->guarded = variable;
    begin_cleanup_scope(fl, variable);
}

void leave_guarded(FunctionLowering *fl, const Decl *kept)
{
    for (const Decl *variable = fl->guarded; variable && variable != kept && !flow_is_dead(fl);
         variable = variable->outer_guarded) {
        end_cleanup_scope(fl, variable);
        if (variable->cleanup)
            lower_for_effect(fl, variable->cleanup);
        if (fl->locals[variable->index].saved_stack)
            build_inst(&fl->b, (Inst){.op = OP_STACK_RESTORE}, VALUES(fl->locals[variable->index].saved_stack));
    }
}

LocalScope open_local_scope(FunctionLowering *fl)
{
    fl->scope_depth++;
    return (LocalScope){fl->guarded, fl->scoped_slots.count};
}

void close_local_scope(FunctionLowering *fl, LocalScope scope)
{
    assert(fl->scope_depth && scope.slot_count <= fl->scoped_slots.count);
    leave_guarded(fl, scope.guarded);
    while (fl->scoped_slots.count > scope.slot_count) {
        ScopedSlot scoped = array_pop(&fl->scoped_slots);
        if (scoped.begin_marker && !flow_is_dead(fl))
            mark_slot(fl, OP_SLOT_END, scoped.slot);
    }
    fl->forgotten_count = min_u32(fl->forgotten_count, scope.slot_count);
    fl->guarded = scope.guarded;
    fl->scope_depth--;
}
