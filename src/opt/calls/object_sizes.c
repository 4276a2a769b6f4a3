/* Object sizes: answers INTRINSIC_OBJECT_SIZE, and drops the checks of _FORTIFY_SOURCE that cannot fail.
 *
 *     n = object_size(slot of 8 + 2);  __memcpy_chk(p, q, 4, n)   =>   memcpy p, q, 4
 *
 * Keeps:  the control-flow graph.
 * Method: follow the pointer back through offsets, selects and phis. If every path ends at an allocation, a constant
 *         answer is the extreme over the paths, and one that may vary is computed beside the pointer. Other questions
 *         wait for inlining; after the last inlining their answer is "unknown".
 * Cost:   linear, because a question looks at a bounded number of values. */
#include "ir/analysis/alias.h"
#include "opt/calls/library_calls.h"

#include <string.h>

enum { MOST_TRACED = 24, MOST_MERGED = 8, DEEPEST_MERGE = 3 };

/* ---- Allocations ---- */

/* An object's size is `bytes * count`. */
typedef struct Allocation {
    Value bytes, count;
} Allocation;

static Value integer_argument(const Function *fn, Value call, uint32_t position)
{
    bool exists =
        position && position < operand_count(fn, call) && is_integer(type_of(fn, operand(fn, call, position)));
    return exists ? operand(fn, call, position) : NO_VALUE;
}

static Allocation allocation_by_call(const Function *fn, Value call)
{
    static const struct {
        const char *name;
        SizeParameters size;
    } allocators[] = {{"malloc", {1, 0}},        {"calloc", {1, 2}},   {"realloc", {2, 0}}, {"reallocarray", {2, 3}},
                      {"aligned_alloc", {2, 0}}, {"memalign", {2, 0}}, {"valloc", {1, 0}}};
    const Global *callee = direct_callee(fn, call);
    SizeParameters size = callee ? callee->allocated_size : (SizeParameters){0};
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        if (strcmp(library_callee(fn, call), allocators[i].name) == 0)
            size = allocators[i].size;
    }
    Allocation found = {integer_argument(fn, call, size.bytes), integer_argument(fn, call, size.count)};
    return size.count && !found.count ? (Allocation){0} : found;
}

/* Has no `bytes` unless `base` is the start of an object whose size is known. */
static Allocation allocation_at(Function *fn, Value base)
{
    switch (op_of(fn, base)) {
    case OP_SLOT: return (Allocation){.bytes = const_bits(fn, TYPE_I64, immediate_of(fn, base))};
    case OP_ALLOCA: return (Allocation){.bytes = operand(fn, base, 0)};
    case OP_CALL: return allocation_by_call(fn, base);
    case OP_GLOBAL: {
        /* Programs read a named section as one array. */
        const Global *global = global_of(fn, base);
        bool is_known = global->kind == GLOBAL_VARIABLE && definition_is_final(global) && !global->section;
        return (Allocation){.bytes = is_known ? const_bits(fn, TYPE_I64, global->size) : NO_VALUE};
    }
    default: return (Allocation){0};
    }
}

static bool has_constant_size(Function *fn, Value base, uint64_t *size)
{
    Allocation allocation = allocation_at(fn, base);
    if (!is_const(fn, allocation.bytes) || (allocation.count && !is_const(fn, allocation.count)))
        return false;
    uint64_t count = allocation.count ? immediate_of(fn, allocation.count) : 1;
    return !__builtin_mul_overflow(immediate_of(fn, allocation.bytes), count, size);
}

/* ---- Tracing a pointer to its objects ---- */

/* The size of the object that a pointer is in, and its distance from the start. */
typedef struct Extent {
    Value size, offset;
} Extent;

typedef struct Trace {
    Function *fn;
    Value pointers[MOST_TRACED];
    Extent extents[MOST_TRACED]; /* those that have been built */
    uint32_t count;
    bool has_varying_size;
    uint64_t largest_size;
} Trace;

/* The pointers that this one is made from. */
static ValueList origins_of(const Function *fn, Value pointer)
{
    switch (op_of(fn, pointer)) {
    case OP_PTR_ADD: return (ValueList){operands_of(fn, pointer).at, 1};
    case OP_SELECT: return (ValueList){operands_of(fn, pointer).at + 1, 2};
    case OP_PHI: return operands_of(fn, pointer);
    default: return NO_VALUES;
    }
}

static uint32_t position_in(const Trace *trace, Value pointer)
{
    uint32_t position = 0;
    while (position < trace->count && trace->pointers[position] != pointer)
        position++;
    return position;
}

static bool ends_at_allocations(Trace *trace, Value pointer)
{
    Function *fn = trace->fn;
    if (position_in(trace, pointer) < trace->count)
        return true;
    uint32_t origin_count = origins_of(fn, pointer).count;
    if (trace->count == MOST_TRACED || origin_count > MOST_MERGED)
        return false;
    trace->pointers[trace->count++] = pointer;
    for (uint32_t i = 0; i < origin_count; i++) {
        if (!ends_at_allocations(trace, origins_of(fn, pointer).at[i]))
            return false;
    }
    if (origin_count)
        return true;
    uint64_t size;
    if (has_constant_size(fn, pointer, &size))
        trace->largest_size = max_u64(trace->largest_size, size);
    else
        trace->has_varying_size = true;
    return allocation_at(fn, pointer).bytes;
}

/* ---- Constant answers ---- */

/* The least or the most bytes that lie beyond `pointer + offset`. */
static uint64_t bound_bytes_left(const Trace *trace, Value pointer, int64_t offset, bool wants_least, uint32_t depth)
{
    Function *fn = trace->fn;
    Value base = address_base(fn, pointer, &offset);
    uint64_t size;
    if (has_constant_size(fn, base, &size))
        return (uint64_t)offset <= size ? size - (uint64_t)offset : 0;
    if (op_of(fn, base) == OP_PTR_ADD || depth == DEEPEST_MERGE)
        return wants_least ? 0 : trace->largest_size;

    uint64_t bound = wants_least ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < origins_of(fn, base).count; i++) {
        uint64_t left = bound_bytes_left(trace, origins_of(fn, base).at[i], offset, wants_least, depth + 1);
        bound = wants_least ? min_u64(bound, left) : max_u64(bound, left);
    }
    return bound;
}

/* ---- Answers that vary ---- */

static Extent build_extent(Trace *trace, Value pointer);

static Extent extent_of_allocation(Function *fn, Value base)
{
    Allocation allocation = allocation_at(fn, base);
    Value offset = const_bits(fn, TYPE_I64, op_of(fn, base) == OP_GLOBAL ? immediate_of(fn, base) : 0);
    if (is_floating(fn, base))
        return (Extent){allocation.bytes, offset};
    Builder b = builder_before(fn, base);
    Value size = build_resize(&b, TYPE_I64, allocation.bytes, false);
    if (allocation.count)
        size = build_binary(&b, OP_MUL, size, build_resize(&b, TYPE_I64, allocation.count, false));
    return (Extent){size, offset};
}

static Extent extent_of_phi(Trace *trace, Value phi)
{
    Function *fn = trace->fn;
    Extent merged;
    merged.size = add_phi(fn, block_of(fn, phi), TYPE_I64);
    merged.offset = add_phi(fn, block_of(fn, phi), TYPE_I64);
    trace->extents[position_in(trace, phi)] = merged; /* a loop leads back here */
    for (uint32_t i = 0; i < operand_count(fn, phi); i++) {
        Extent input = build_extent(trace, operand(fn, phi, i));
        append_operand(fn, merged.size, input.size);
        append_operand(fn, merged.offset, input.offset);
    }
    return merged;
}

/* Each part is built just before the pointer that it describes, so it is available wherever that is. */
static Extent build_extent(Trace *trace, Value pointer)
{
    Function *fn = trace->fn;
    Extent extent = trace->extents[position_in(trace, pointer)];
    if (extent.size)
        return extent;
    if (op_of(fn, pointer) == OP_PHI)
        return extent_of_phi(trace, pointer);
    if (op_of(fn, pointer) == OP_PTR_ADD) {
        extent = build_extent(trace, operand(fn, pointer, 0));
        Builder b = builder_before(fn, pointer);
        extent.offset =
            build_binary(&b, OP_ADD, extent.offset, build_resize(&b, TYPE_I64, right_of(fn, pointer), true));
    } else if (op_of(fn, pointer) == OP_SELECT) {
        Extent if_true = build_extent(trace, operand(fn, pointer, 1));
        Extent if_false = build_extent(trace, operand(fn, pointer, 2));
        Builder b = builder_before(fn, pointer);
        extent.size = build_select(&b, operand(fn, pointer, 0), if_true.size, if_false.size);
        extent.offset = build_select(&b, operand(fn, pointer, 0), if_true.offset, if_false.offset);
    } else {
        extent = extent_of_allocation(fn, pointer);
    }
    return trace->extents[position_in(trace, pointer)] = extent;
}

static Value answer_query(Function *fn, Value query, bool is_last_chance)
{
    Value pointer = operand(fn, query, 0);
    uint64_t wanted = immediate_of(fn, operand(fn, query, 1));
    bool wants_least = wanted & OBJECT_SIZE_AT_LEAST;
    Trace trace = {.fn = fn};
    bool is_traced = ends_at_allocations(&trace, pointer);
    if (is_traced && wanted & OBJECT_SIZE_MAY_VARY) {
        Extent extent = build_extent(&trace, pointer);
        if (const_equals(fn, extent.offset, 0))
            return extent.size;
        Builder b = builder_before(fn, query);
        return build_binary(&b, OP_SUB, extent.size, build_binary(&b, OP_UMIN, extent.offset, extent.size));
    }
    if (is_traced && !trace.has_varying_size)
        return const_bits(fn, TYPE_I64, bound_bytes_left(&trace, pointer, 0, wants_least, 0));
    uint64_t unknown = wants_least ? 0 : UINT64_MAX;
    return is_last_chance ? const_bits(fn, TYPE_I64, unknown) : NO_VALUE;
}

/* ---- Checked calls ---- */

typedef enum { WRITES_COUNT, WRITES_STRING, APPENDS } Writing;

/* It takes the plain function's arguments, and then the room at the first. */
typedef struct CheckedFunction {
    const char *name, *plain;
    uint32_t argument_count; /* of the plain one */
    Writing writing;
    Opcode op; /* that does its work, if there is one */
} CheckedFunction;

static const CheckedFunction checked_functions[] = {
    {"__memcpy_chk", "memcpy", 3, WRITES_COUNT, OP_MEMCPY}, {"__memmove_chk", "memmove", 3, WRITES_COUNT, OP_MEMMOVE},
    {"__memset_chk", "memset", 3, WRITES_COUNT, OP_MEMSET}, {"__mempcpy_chk", "mempcpy", 3, WRITES_COUNT, OP_NONE},
    {"__strncpy_chk", "strncpy", 3, WRITES_COUNT, OP_NONE}, {"__stpncpy_chk", "stpncpy", 3, WRITES_COUNT, OP_NONE},
    {"__strcpy_chk", "strcpy", 2, WRITES_STRING, OP_NONE},  {"__stpcpy_chk", "stpcpy", 2, WRITES_STRING, OP_NONE},
    {"__strcat_chk", "strcat", 2, APPENDS, OP_NONE},        {"__strncat_chk", "strncat", 3, APPENDS, OP_NONE},
};

static const CheckedFunction *checked_callee(const Function *fn, Value call)
{
    const char *name = library_callee(fn, call);
    for (size_t i = 0; *name == '_' && i < COUNT_OF(checked_functions); i++) {
        const CheckedFunction *checked = &checked_functions[i];
        if (strcmp(name, checked->name) == 0 && operand_count(fn, call) == checked->argument_count + 2 &&
            type_of(fn, call) == TYPE_PTR)
            return checked;
    }
    return NULL;
}

static bool check_cannot_fail(Function *fn, Value call, const CheckedFunction *checked)
{
    Value last = operand(fn, call, checked->argument_count), room = operand(fn, call, checked->argument_count + 1);
    if (is_all_ones(fn, room))
        return true;
    if (checked->writing == WRITES_COUNT && last == room)
        return true;
    if (checked->writing == APPENDS || !is_const(fn, room))
        return false;
    if (checked->writing == WRITES_COUNT)
        return is_const(fn, last) && immediate_of(fn, last) <= immediate_of(fn, room);
    Value length = constant_string_length(fn, last);
    return length && immediate_of(fn, length) < immediate_of(fn, room);
}

static Value call_without_check(Function *fn, Value call)
{
    const CheckedFunction *checked = checked_callee(fn, call);
    if (!checked || !check_cannot_fail(fn, call, checked))
        return NO_VALUE;
    Builder b = builder_before(fn, call);
    Value arguments[] = {operand(fn, call, 1), operand(fn, call, 2), operand(fn, call, 3)};
    if (checked->op == OP_MEMSET)
        arguments[1] = build_resize(&b, TYPE_I8, arguments[1], false);
    if (checked->op) {
        build_memory(&b, checked->op, TYPE_VOID, aligned_access(1), (ValueList){arguments, COUNT_OF(arguments)});
        return arguments[0];
    }
    /* A body here may be the wrapper that made this call, and a GPU's library is linked by now. */
    const Global *plain = module_find_named(fn->module, checked->plain);
    if ((plain && plain->is_defined) || is_for_gpu(fn))
        return NO_VALUE;
    return build_call_named(&b, checked->plain, TYPE_PTR, (ValueList){arguments, checked->argument_count});
}

/* ---- The passes ---- */

static bool is_size_query(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_INTRINSIC && inst_of(fn, value)->detail == INTRINSIC_OBJECT_SIZE;
}

bool has_size_queries(const Function *fn)
{
    for (Value value = 0; value < fn->value_count; value++) {
        if (is_size_query(fn, value))
            return true;
    }
    return false;
}

static Change answer_queries(Optimizer *opt, bool is_last_chance)
{
    Function *fn = opt->fn;
    Change change = UNCHANGED;
    require_dominators(opt); /* in a dead block a pointer may be made from itself */
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Value answer = is_size_query(fn, value) ? answer_query(fn, value, is_last_chance) : NO_VALUE;
            if (answer) {
                replace_value(fn, value, answer);
                change = CHANGED_VALUES;
            }
        }
    }
    return change;
}

Change find_object_sizes(Optimizer *opt)
{
    return answer_queries(opt, false);
}

Change settle_object_sizes(Optimizer *opt)
{
    return answer_queries(opt, true);
}

Change drop_size_checks(Optimizer *opt)
{
    Function *fn = opt->fn;
    Change change = UNCHANGED;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Value result = op_of(fn, value) == OP_CALL ? call_without_check(fn, value) : NO_VALUE;
            if (result) {
                replace_value(fn, value, result);
                change = CHANGED_VALUES;
            }
        }
    }
    return change;
}
