#include "ir/analysis/alias.h"

#include "ir/intrinsics/intrinsic.h"
#include "ir/match.h"

enum { LARGEST_WEB = 24 };

static bool derives_pointer(Opcode op)
{
    return op == OP_PTR_ADD || op == OP_SPACE_CAST;
}

static bool merges_pointers(Opcode op)
{
    return op == OP_PHI || op == OP_SELECT;
}

static bool is_same_object(const Function *fn, Value a, Value b)
{
    return a == b || (op_of(fn, a) == OP_GLOBAL && op_of(fn, b) == OP_GLOBAL && global_of(fn, a) == global_of(fn, b));
}

static bool is_unsettled_merge(const Aliasing *aliasing, Value pointer)
{
    return merges_pointers(op_of(aliasing->fn, pointer)) && pointer < aliasing->value_count &&
           !aliasing->objects[pointer];
}

/* Follows what is known so far: stops at an object, or at a merge that has not been looked into. */
static Value known_origin(const Aliasing *aliasing, Value pointer)
{
    const Function *fn = aliasing->fn;
    for (Value start = pointer;;) {
        Value known = pointer < aliasing->value_count ? aliasing->objects[pointer] : NO_VALUE;
        if (known && known != pointer) {
            pointer = resolve(fn, known);
        } else if (derives_pointer(op_of(fn, pointer))) {
            pointer = left_of(fn, pointer);
        } else {
            if (start != pointer && start < aliasing->value_count)
                aliasing->objects[start] = pointer;
            return pointer;
        }
    }
}

/* The one object that feeds a web of phis and selects, which all of them then point into; or else the merge itself. */
static Value settle_merge(const Aliasing *aliasing, Value merge)
{
    const Function *fn = aliasing->fn;
    Value web[LARGEST_WEB], object = NO_VALUE;
    uint32_t count = 0;
    web[count++] = merge;
    for (uint32_t next = 0; next < count; next++) {
        ValueList inputs = operands_of(fn, web[next]);
        for (uint32_t i = op_of(fn, web[next]) == OP_SELECT; i < inputs.count; i++) {
            Value origin = known_origin(aliasing, inputs.at[i]);
            if (!is_unsettled_merge(aliasing, origin)) {
                if (object && !is_same_object(fn, object, origin))
                    return aliasing->objects[merge] = merge;
                object = origin;
                continue;
            }
            uint32_t position = 0;
            while (position < count && web[position] != origin)
                position++;
            if (position == LARGEST_WEB)
                return aliasing->objects[merge] = merge;
            if (position == count)
                web[count++] = origin;
        }
    }
    while (count--)
        aliasing->objects[web[count]] = object ? object : merge;
    return aliasing->objects[merge];
}

Value object_of(const Aliasing *aliasing, Value pointer)
{
    Value origin = known_origin(aliasing, pointer);
    return is_unsettled_merge(aliasing, origin) ? settle_merge(aliasing, origin) : origin;
}

static Passing argument_passing(const Function *fn, Value call, uint32_t position)
{
    return position ? (Passing)signature_of(fn, call)->params[position - 1].passing : PASS_DIRECT;
}

/* Whether the instruction leaves no copy of the pointer that it gets at `position`. */
static bool only_addresses(const Aliasing *aliasing, Value user, uint32_t position)
{
    Opcode op = op_of(aliasing->fn, user);
    switch (op) {
    case OP_PTR_ADD:
    case OP_SPACE_CAST:
    case OP_ICMP:
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
    case OP_MEMCPY:
    case OP_MEMMOVE: return true;
    case OP_PHI:
    case OP_SELECT: return object_of(aliasing, user) != user;
    case OP_CALL:
        return flags_of(aliasing->fn, user) & FLAG_BORROWS ||
               argument_passing(aliasing->fn, user, position) != PASS_DIRECT;
    default: return opcode_has(op, TRAIT_ACCESS) && position == 0;
    }
}

static bool may_leak_pointer(Opcode op)
{
    return !opcode_has(op, TRAIT_ARITHMETIC | TRAIT_COMPARISON) &&
           !IS_AMONG(op, OP_LOAD, OP_PTR_ADD, OP_JUMP, OP_BRANCH);
}

static void find_escapes(const Aliasing *aliasing)
{
    const Function *fn = aliasing->fn;
    for_each_block (fn, block) {
        for (Value user = first_value(fn, block); user; user = next_value(fn, user)) {
            if (!may_leak_pointer(op_of(fn, user)))
                continue;
            ValueList operands = operands_of(fn, user);
            for (uint32_t i = 0; i < operands.count; i++) {
                if (!is_pointer(type_of(fn, operands.at[i])) || only_addresses(aliasing, user, i))
                    continue;
                Value object = object_of(aliasing, operands.at[i]);
                if (object < aliasing->value_count)
                    bitset_add(aliasing->escaped, object);
            }
        }
    }
    bitset_add(aliasing->escaped, NO_VALUE);
}

Aliasing analyze_aliasing(Function *fn, Arena *arena)
{
    return (Aliasing){fn, arena_zeroed(arena, Value, fn->value_count), fn->value_count,
                      bitset_make(arena, fn->value_count)};
}

Value address_base(Function *fn, Value address, int64_t *offset)
{
    uint64_t total = (uint64_t)*offset;
    for (; op_of(fn, address) == OP_PTR_ADD && is_const(fn, right_of(fn, address)); address = left_of(fn, address))
        total += (uint64_t)signed_const(fn, right_of(fn, address));
    if (op_of(fn, address) == OP_GLOBAL && immediate_of(fn, address)) {
        total += immediate_of(fn, address);
        address = const_global(fn, global_of(fn, address), 0);
    }
    *offset = (int64_t)total;
    return address;
}

Location location_at(const Aliasing *aliasing, Value address, uint64_t size, Access access)
{
    Location location = {.size = size, .access = access};
    location.base = address_base(aliasing->fn, address, &location.offset);
    location.object = object_of(aliasing, location.base);
    return location;
}

static uint64_t block_size(const Function *fn, Value access)
{
    Value size = operand(fn, access, 2);
    return is_const(fn, size) ? immediate_of(fn, size) : UNKNOWN_SIZE;
}

Location location_of(const Aliasing *aliasing, Value access)
{
    const Function *fn = aliasing->fn;
    const Inst *inst = inst_of(fn, access);
    Value address = operand(fn, access, 0);
    switch ((Opcode)inst->op) {
    case OP_STORE:
    case OP_MASKED_STORE:
        return location_at(aliasing, address, type_size(type_of(fn, right_of(fn, access))), inst->access);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return location_at(aliasing, address, block_size(fn, access), inst->access);
    case OP_GATHER:
    case OP_SCATTER: return location_at(aliasing, address, UNKNOWN_SIZE, inst->access);
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
        return location_at(aliasing, address, op_of(fn, address) == OP_SLOT ? immediate_of(fn, address) : UNKNOWN_SIZE,
                           (Access){0});
    default: return location_at(aliasing, address, type_size(inst->type), inst->access);
    }
}

Location source_of(const Aliasing *aliasing, Value copy)
{
    const Function *fn = aliasing->fn;
    return location_at(aliasing, right_of(fn, copy), block_size(fn, copy), inst_of(fn, copy)->access);
}

static const Param *param_of(const Function *fn, Value object)
{
    return op_of(fn, object) == OP_PARAM ? &fn->global->signature->params[inst_of(fn, object)->detail] : NULL;
}

bool is_frame_object(const Function *fn, Value object)
{
    const Param *param = param_of(fn, object);
    return op_of(fn, object) == OP_SLOT || (param && param->passing == PASS_BY_VALUE);
}

/* Memory that did not exist for the caller, or that the caller has promised to reach by no other pointer. */
static bool is_fresh_object(const Function *fn, Value object)
{
    switch (op_of(fn, object)) {
    case OP_SLOT:
    case OP_ALLOCA: return true;
    case OP_PARAM:
        return param_of(fn, object)->passing != PASS_DIRECT || param_of(fn, object)->attributes & PARAM_NOALIAS;
    case OP_CALL: return direct_callee(fn, object) && direct_callee(fn, object)->attributes & ATTR_MALLOC;
    default: return false;
    }
}

bool has_escaped(const Aliasing *aliasing, Value object)
{
    if (!bitset_has(aliasing->escaped, NO_VALUE))
        find_escapes(aliasing);
    return object < aliasing->value_count ? bitset_has(aliasing->escaped, object)
                                          : op_of(aliasing->fn, object) != OP_SLOT;
}

bool is_private_object(const Aliasing *aliasing, Value object)
{
    const Param *param = param_of(aliasing->fn, object);
    return (op_of(aliasing->fn, object) == OP_SLOT || (param && param->passing != PASS_DIRECT)) &&
           !has_escaped(aliasing, object);
}

/* Whether `other`, a different value, cannot point into `object`. */
static bool excludes(const Aliasing *aliasing, Value object, Value other)
{
    const Function *fn = aliasing->fn;
    if (op_of(fn, object) == OP_GLOBAL) {
        Opcode origin = op_of(fn, other);
        return global_of(fn, object)->has_hidden_address &&
               (origin == OP_PARAM || origin == OP_LOAD || origin == OP_CALL);
    }
    if (!is_fresh_object(fn, object))
        return false;
    /* A constant is only a number, which offsets can turn into any address that has escaped. */
    bool is_older = is_floating(fn, other) && !is_const(fn, other);
    if (is_older || is_fresh_object(fn, other))
        return true;
    return !has_escaped(aliasing, object) && (other < aliasing->value_count || !merges_pointers(op_of(fn, other)));
}

/* An alias, and shared memory whose size is set at launch, may be another name for the same bytes. */
static bool is_distinct_global(const Function *fn, Value object)
{
    if (op_of(fn, object) != OP_GLOBAL)
        return false;
    const Global *global = global_of(fn, object);
    return global->kind != GLOBAL_ALIAS && (global->is_defined || global->space != SPACE_SHARED);
}

static bool is_read_only(const Function *fn, Value object)
{
    return op_of(fn, object) == OP_GLOBAL && global_of(fn, object)->attributes & ATTR_CONSTANT;
}

static AddressSpace space_of(const Function *fn, Value object)
{
    if (op_of(fn, object) == OP_SLOT)
        return SPACE_PRIVATE;
    AddressSpace space = type_space(type_of(fn, object));
    return space == SPACE_CONSTANT ? SPACE_GLOBAL : space;
}

static bool differ_when_set(uint32_t a, uint32_t b)
{
    return a && b && a != b;
}

bool may_alias(const Aliasing *aliasing, const Location *a, const Location *b)
{
    const Function *fn = aliasing->fn;
    if (a->base == b->base && a->size != UNKNOWN_SIZE && b->size != UNKNOWN_SIZE) {
        uint64_t distance = (uint64_t)b->offset - (uint64_t)a->offset;
        return distance < a->size || -distance < b->size;
    }
    if (differ_when_set(a->access.alias_type, b->access.alias_type) ||
        differ_when_set(a->access.alias_member, b->access.alias_member))
        return false;
    if (is_same_object(fn, a->object, b->object))
        return true;
    return !(is_distinct_global(fn, a->object) && is_distinct_global(fn, b->object)) &&
           !differ_when_set(space_of(fn, a->object), space_of(fn, b->object)) &&
           !excludes(aliasing, a->object, b->object) && !excludes(aliasing, b->object, a->object);
}

bool may_share_object(const Aliasing *aliasing, Value first, Value second)
{
    Location a = location_of(aliasing, first), b = location_of(aliasing, second);
    a.size = b.size = UNKNOWN_SIZE;
    return may_alias(aliasing, &a, &b);
}

static bool may_be_errno(const Function *fn, const Location *location)
{
    bool is_own_variable = op_of(fn, location->object) == OP_GLOBAL && global_of(fn, location->object)->is_defined;
    return has_type_of_errno(location->access) && !is_own_variable && !is_fresh_object(fn, location->object);
}

/* For an instruction that may touch any memory that others can reach. */
static bool may_reach(const Aliasing *aliasing, Value value, const Location *location, bool is_writing)
{
    const Function *fn = aliasing->fn;
    if (sets_only_errno(fn, value))
        return is_writing && may_be_errno(fn, location);
    if (!is_private_object(aliasing, location->object))
        return true;
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (is_pointer(type_of(fn, operands.at[i])) && object_of(aliasing, operands.at[i]) == location->object &&
            !(is_writing && op_of(fn, value) == OP_CALL && argument_passing(fn, value, i) == PASS_BY_VALUE))
            return true;
    }
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee && callee->attributes & ATTR_RETURNS_TWICE;
}

/* Whether all that it does to memory is done through its address operands. */
static bool is_confined(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    if (inst->op == OP_SLOT_BEGIN || inst->op == OP_SLOT_END)
        return true;
    return opcode_has((Opcode)inst->op, TRAIT_ACCESS) && inst->op != OP_FENCE && inst->access.ordering <= ORDER_RELAXED;
}

bool may_clobber(const Aliasing *aliasing, Value value, const Location *location)
{
    const Function *fn = aliasing->fn;
    if (is_read_only(fn, location->object))
        return false;
    if (!is_confined(fn, value))
        return may_write_memory(fn, value) && may_reach(aliasing, value, location, true);
    if (!opcode_has(op_of(fn, value), TRAIT_WRITES))
        return false;
    Location written = location_of(aliasing, value);
    return may_alias(aliasing, &written, location);
}

bool may_observe(const Aliasing *aliasing, Value value, const Location *location)
{
    const Function *fn = aliasing->fn;
    if (!is_confined(fn, value))
        return may_read_memory(fn, value) && may_reach(aliasing, value, location, false);
    Opcode op = op_of(fn, value);
    if (!opcode_has(op, TRAIT_READS))
        return false;
    Location read = op == OP_MEMCPY || op == OP_MEMMOVE ? source_of(aliasing, value) : location_of(aliasing, value);
    return may_alias(aliasing, &read, location);
}

bool may_touch_errno(const Aliasing *aliasing, Value value)
{
    const Function *fn = aliasing->fn;
    if (!is_confined(fn, value) || op_of(fn, value) == OP_MEMCPY || op_of(fn, value) == OP_MEMMOVE)
        return may_read_memory(fn, value) || may_write_memory(fn, value);
    Location location = location_of(aliasing, value);
    return may_be_errno(fn, &location);
}

static uint64_t object_size(const Function *fn, Value base)
{
    if (op_of(fn, base) == OP_SLOT)
        return immediate_of(fn, base);
    if (op_of(fn, base) == OP_PARAM)
        return param_of(fn, base)->passing != PASS_DIRECT ? param_of(fn, base)->layout.size : 0;
    if (op_of(fn, base) != OP_GLOBAL)
        return 0;
    const Global *global = global_of(fn, base);
    return global->kind == GLOBAL_VARIABLE && (global->is_defined || global->linkage != LINKAGE_WEAK) ? global->size
                                                                                                      : 0;
}

bool is_always_readable(const Function *fn, const Location *location)
{
    bool is_global = op_of(fn, location->base) == OP_GLOBAL;
    if (is_global && target_is_gpu(fn->module->target) &&
        !(global_of(fn, location->base)->attributes & ATTR_CONSTANT) &&
        global_of(fn, location->base)->space != SPACE_CONSTANT)
        return false;
    Location whole = {.base = location->base, .size = object_size(fn, location->base)};
    return location_covers(&whole, location);
}
