/* Carries what a function knows of the values that it hands to an outlined region into that region.
 *
 *     int n = 8, m = 4 * k;  #pragma omp parallel   =>   inside, n is 8 and m has two low zero bits
 *
 * Needs:  the calls that lowering left, unoptimized. A region comes after the function that starts it.
 * Method: a throw-away copy of the starting function is simplified, since device code is stored as it was lowered.
 *         What the copy stores in a region's record are its arguments. A constant replaces its parameter. Zero bits
 *         and a small upper bound are restated by an operation that changes nothing, where later passes can see them.
 * Cost:   the cheap passes once more, over each function that starts a region.
 * Never:  the value of a pointer that goes to a device, or the address of a thread's own variable. */
#include "parallel/omp/omp.h"

#include "ir/analysis/alias.h"
#include "ir/analysis/known_bits.h"
#include "ir/edit/clone.h"
#include "opt/scalar/facts.h"
#include "parallel/omp/calls.h"

enum { TASK_FLAGS_OPERAND = 6, LARGEST_USEFUL_BOUND = 256 };

/* A call that starts a region. */
typedef struct Start {
    Global *entry;
    Value record;
    bool is_for_device;
    bool may_get_event; /* libgomp puts one in the record's first word */
} Start;

typedef struct Carrier {
    Arena arena;
    Function *copy;
    Aliasing aliasing;
    Facts facts;
    Map stores; /* by slot and offset: what is stored there, or the slot itself if that is not one value */
} Carrier;

/* ---- The starting function ---- */

static bool is_task(const Function *fn, Value value)
{
    return omp_traits_of_call(fn, value).starts_task;
}

static bool is_request(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee && strcmp(callee->name->text, OFFLOAD_ENTRY_PREFIX "submit") == 0;
}

static bool is_worth_copying(const Function *fn)
{
    bool starts_region = false;
    for_each_block (fn, block) {
        if (block_info(fn, block)->is_address_taken)
            return false;
        for_each_value (fn, block, value) {
            if (op_of(fn, value) != OP_CALL)
                continue;
            const Global *callee = direct_callee(fn, value);
            if (callee && callee->attributes & ATTR_RETURNS_TWICE)
                return false;
            starts_region |= omp_fork_of(fn, value) || is_task(fn, value) || is_request(fn, value);
        }
    }
    return starts_region;
}

static Function *simplified_copy(const Function *fn, Arena *arena)
{
    Global *global = module_add_internal(fn->module, GLOBAL_FUNCTION, "omp.facts");
    global->signature = fn->global->signature;
    global->attributes = fn->global->attributes & ATTR_STRICT_FP;
    Function *copy = function_create(fn->module, global);
    Cloner cloner = cloner_make(fn, copy, arena);
    for (uint32_t i = 0; i < fn->params.count; i++)
        set_value_image(&cloner, fn->params.at[i], copy->params.at[i]);
    Builder b = builder_at_end(copy, ENTRY_BLOCK);
    build_jump(&b, clone_region(&cloner, reverse_postorder(fn, arena)));
    clean_up_function(copy, &(OptOptions){.level = 1});
    remove_unreachable_blocks(copy);
    return copy;
}

static uint64_t field_key(Value slot, int64_t offset)
{
    return (uint64_t)slot << 32 | (uint32_t)offset;
}

static void note_store(Carrier *carrier, Value store)
{
    Function *fn = carrier->copy;
    Value stored = right_of(fn, store);
    Location place = location_of(&carrier->aliasing, store);
    if (op_of(fn, place.base) == OP_SLOT) {
        MapValue *field = map_slot(&carrier->arena, &carrier->stores, field_key(place.base, place.offset));
        field->number = field->number ? place.base : stored;
    }
}

static Value stored_in(const Carrier *carrier, Value slot, int64_t offset)
{
    Value stored = (Value)map_get(&carrier->stores, field_key(slot, offset)).number;
    return stored == slot ? NO_VALUE : stored;
}

/* Its entry is null if the value starts nothing. */
static Start start_of(const Carrier *carrier, Value call)
{
    const Function *fn = carrier->copy;
    if (omp_fork_of(fn, call) || is_task(fn, call)) {
        Start start = {.entry = omp_fork_entry(fn, call), .record = operand(fn, call, FORK_RECORD_OPERAND)};
        start.may_get_event =
            is_task(fn, call) && !(known_bits(fn, operand(fn, call, TASK_FLAGS_OPERAND)).zeros & HEDDLE_TASK_DETACHES);
        return start;
    }
    if (!is_request(fn, call))
        return (Start){0};
    Value request = operand(fn, call, 1), site = stored_in(carrier, request, offsetof(HeddleRequest, site));
    return (Start){.entry = site ? omp_site_entry(global_of(fn, site)) : NULL,
                   .record = stored_in(carrier, request, offsetof(HeddleRequest, arguments)),
                   .is_for_device = true};
}

/* ---- The region ---- */

static void redirect_uses(Function *fn, Value from, Value to, Value first_new)
{
    for (Value user = 1; user < first_new; user++) {
        ValueList operands = block_of(fn, user) ? operands_of(fn, user) : NO_VALUES;
        for (uint32_t i = 0; i < operands.count; i++) {
            if (operands.at[i] == from)
                operands.at[i] = to;
        }
    }
}

static bool is_same_everywhere(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_GLOBAL)
        return !(global_of(fn, value)->attributes & ATTR_THREAD_LOCAL);
    return is_literal(fn, value);
}

static Value restate_integer(Carrier *carrier, Value argument, Builder *b, Value param)
{
    uint32_t bits = element_bits(type_of(b->fn, param));
    Range range = refined_range(&carrier->facts, argument);
    if (!range.span)
        return const_bits(b->fn, type_of(b->fn, param), range.first);
    uint64_t greatest = range_unsigned_max(range);
    uint64_t possible = ~known_bits(carrier->copy, argument).zeros & low_bits_mask(64 - leading_zeros(greatest));
    Value value = param;
    if (possible != low_bits_mask(bits))
        value = build_binary(b, OP_AND, value, const_bits(b->fn, type_of(b->fn, param), possible));
    if (greatest < possible && greatest <= LARGEST_USEFUL_BOUND)
        value = build_binary_const(b, OP_UMIN, value, (int64_t)greatest);
    return value;
}

static void carry_into(Carrier *carrier, Start start)
{
    const Function *fn = carrier->copy;
    Function *entry = start.entry->body, *body = omp_body_of_entry(start.entry);
    Value call = omp_call_of_body(start.entry);
    const Param *params = body->global->signature->params;
    for (uint32_t i = 0; i < body->params.count; i++) {
        Value field = operand(entry, call, i + 1), param = body->params.at[i];
        if (op_of(entry, field) != OP_LOAD)
            continue;
        int64_t offset = 0;
        address_base(entry, left_of(entry, field), &offset);
        Value argument = stored_in(carrier, start.record, offset), first_new = body->value_count;
        Type type = params[i].type;
        if (!argument || type_of(fn, argument) != type || (start.may_get_event && !offset))
            continue;

        Builder b = builder_before(body, first_value(body, ENTRY_BLOCK));
        /* A global's address would lose `restrict`. */
        bool keeps_pointer = is_pointer(type) && (start.is_for_device || params[i].attributes & PARAM_NOALIAS);
        if (is_same_everywhere(fn, argument) && !keeps_pointer)
            redirect_uses(body, param, copy_constant(fn, argument, body), first_new);
        else if (type == TYPE_I32 || type == TYPE_I64)
            redirect_uses(body, param, restate_integer(carrier, argument, &b, param), first_new);
    }
}

static void carry_from(const Function *original)
{
    Carrier carrier = {.arena = scratch_arena(original)};
    Function *fn = carrier.copy = simplified_copy(original, &carrier.arena);
    Dominators dominators = compute_dominators(fn, &carrier.arena);
    BlockArray preorder = dominator_preorder(&dominators, &carrier.arena);
    carrier.aliasing = analyze_aliasing(fn, &carrier.arena);
    carrier.facts = facts_make(fn, &dominators, &carrier.arena);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_STORE)
                note_store(&carrier, value);
        }
    }
    for (uint32_t i = 0; i < preorder.count; i++) {
        facts_enter_block(&carrier.facts, preorder.at[i]);
        for_each_value (fn, preorder.at[i], value) {
            Start start = start_of(&carrier, value);
            if (start.entry)
                carry_into(&carrier, start);
        }
    }
    Global *global = fn->global;
    function_release(fn);
    module_remove(original->module, global);
    arena_release(&carrier.arena);
}

void omp_carry_facts(Module *module)
{
    static const char *const starters[] = {OMP_OPERATION_PREFIX "fork_threads", OMP_OPERATION_PREFIX "fork_teams",
                                           OMP_OPERATION_PREFIX "fork_league", OMP_OPERATION_PREFIX "task",
                                           OFFLOAD_ENTRY_PREFIX "submit"};
    bool has_regions = false;
    for (size_t i = 0; i < COUNT_OF(starters); i++)
        has_regions |= module_find_named(module, starters[i]) != NULL;
    if (!has_regions)
        return;
    for_each_function (module, fn) {
        if (!function_has(fn, ATTR_UNOPTIMIZED) && is_worth_copying(fn))
            carry_from(fn);
    }
}
