/* Atomic operations on objects of any type.
 *
 * An aligned object of 1, 2, 4 or 8 bytes travels as an integer. Any other goes through memory to libatomic, as with
 * gcc and clang. An update that is no single instruction is a compare-and-swap loop. */
#include "front/tree/constant.h"
#include "lower/lowering.h"

#include <assert.h>

static bool is_lock_free(Place place)
{
    return is_power_of_two(place.type->size) && place.type->size <= 8 &&
           (ctype_is_scalar(place.type) || access_align(place.access) >= place.type->size);
}

static Access atomic_access(Place place, Atomicity how)
{
    return (Access){.align_log2 = log2_floor(place.type->size) & 31,
                    .is_volatile = place.access.is_volatile,
                    .ordering = how.ordering & 7,
                    .scope = how.scope & 7};
}

static Type bits_type(const FunctionLowering *fl, const CType *type)
{
    return type->kind == CTYPE_POINTER ? lower_type(fl->unit, type) : integer_type((uint32_t)type->size * 8);
}

static Value to_bits(FunctionLowering *fl, Rvalue value, const CType *type)
{
    if (!is_aggregate(type))
        return build_reinterpret(&fl->b, bits_type(fl, type), value.value);
    Place bytes = spill(fl, value, type);
    return build_load(&fl->b, bits_type(fl, type), bytes.address, aligned_access(access_align(bytes.access)));
}

static Rvalue from_bits(FunctionLowering *fl, Value bits, const CType *type)
{
    if (!is_aggregate(type))
        return (Rvalue){.value = build_reinterpret(&fl->b, lower_type(fl->unit, type), bits)};
    Place bytes = new_temporary(fl, type);
    build_store(&fl->b, bytes.address, bits, aligned_access(access_align(bytes.access)));
    return load_place(fl, bytes);
}

/* Padding is zeroed, since libatomic compares every byte. */
static Place library_buffer(FunctionLowering *fl, const CType *type, const Rvalue *value)
{
    Place buffer = new_temporary(fl, type);
    if (value) {
        build_memory(&fl->b, OP_MEMSET, TYPE_VOID, aligned_access(1),
                     VALUES(buffer.address, const_int(fl->fn, TYPE_I8, 0), lower_size(fl, type)));
        store_place(fl, buffer, *value);
    }
    return buffer;
}

/* Calls `name(size, object, buffers..., orders...)`, always with the strongest order. */
static Value call_library(FunctionLowering *fl, const char *name, Type result, Place place, ValueList buffers)
{
    enum { STRONGEST_ORDER = 5 };
    Value arguments[6] = {lower_size(fl, place.type)};
    ValueList list = {arguments, 2};
    arguments[1] = convert_pointer(fl, place.address, TYPE_PTR);
    for (uint32_t i = 0; i < buffers.count; i++)
        arguments[list.count++] = buffers.at[i];
    for (uint32_t orders = result ? 2 : 1; orders > 0; orders--)
        arguments[list.count++] = const_int(fl->fn, TYPE_I32, STRONGEST_ORDER);
    return build_call_named(&fl->b, name, result, list);
}

Rvalue atomic_load_place(FunctionLowering *fl, Place place, Atomicity how)
{
    if (how.ordering == ORDER_RELEASE || how.ordering == ORDER_ACQ_REL)
        how.ordering = ORDER_ACQUIRE;
    if (is_lock_free(place))
        return from_bits(fl, build_load(&fl->b, bits_type(fl, place.type), place.address, atomic_access(place, how)),
                         place.type);
    Place buffer = library_buffer(fl, place.type, NULL);
    call_library(fl, "__atomic_load", TYPE_VOID, place, VALUES(buffer.address));
    return load_place(fl, buffer);
}

void atomic_store_place(FunctionLowering *fl, Place place, Rvalue value, Atomicity how)
{
    if (how.ordering == ORDER_ACQUIRE || how.ordering == ORDER_ACQ_REL)
        how.ordering = ORDER_RELEASE;
    if (is_lock_free(place))
        build_store(&fl->b, place.address, to_bits(fl, value, place.type), atomic_access(place, how));
    else
        call_library(fl, "__atomic_store", TYPE_VOID, place, VALUES(library_buffer(fl, place.type, &value).address));
}

static Value read_modify_write(FunctionLowering *fl, Place place, AtomicOperation operation, Value value, Atomicity how)
{
    Access access = atomic_access(place, how);
    access.operation = operation & 31;
    return build_memory(&fl->b, OP_ATOMIC_RMW, type_of(fl->fn, value), access, VALUES(place.address, value));
}

Rvalue atomic_exchange_place(FunctionLowering *fl, Place place, Rvalue value, Atomicity how)
{
    if (is_lock_free(place)) {
        Value bits = build_reinterpret(&fl->b, as_integer(bits_type(fl, place.type)), to_bits(fl, value, place.type));
        return from_bits(fl, read_modify_write(fl, place, ATOMIC_XCHG, bits, how), place.type);
    }
    Place given = library_buffer(fl, place.type, &value), found = library_buffer(fl, place.type, NULL);
    call_library(fl, "__atomic_exchange", TYPE_VOID, place, VALUES(given.address, found.address));
    return load_place(fl, found);
}

/* `expected` is memory that nothing else touches. */
static Value compare_exchange_in_library(FunctionLowering *fl, Place place, Place expected, Rvalue desired)
{
    Place given = library_buffer(fl, place.type, &desired);
    Value swapped =
        call_library(fl, "__atomic_compare_exchange", TYPE_I8, place, VALUES(expected.address, given.address));
    return build_compare_const(&fl->b, ICMP_NE, swapped, 0);
}

Value atomic_compare_exchange_place(FunctionLowering *fl, Place place, Rvalue *expected, Rvalue desired, Atomicity how)
{
    if (!is_lock_free(place)) {
        Place buffer = library_buffer(fl, place.type, expected);
        Value swapped = compare_exchange_in_library(fl, place, buffer, desired);
        *expected = load_place(fl, buffer);
        return swapped;
    }
    Value old = to_bits(fl, *expected, place.type), replacement = to_bits(fl, desired, place.type);
    Value found = build_memory(&fl->b, OP_CMPXCHG, type_of(fl->fn, old), atomic_access(place, how),
                               VALUES(place.address, old, replacement));
    *expected = from_bits(fl, found, place.type);
    return build_compare(&fl->b, ICMP_EQ, found, old);
}

/* ---- Updates ---- */

/* Either a C operator's update, or one of the IR's operations on values of the object's type. */
typedef struct Update {
    const Expr *expr;
    AtomicOperation operation;
    Rvalue operand;
} Update;

static Rvalue apply(FunctionLowering *fl, Update update, Rvalue old)
{
    static const Opcode opcodes[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_ADD] = OP_ADD,   [ATOMIC_SUB] = OP_SUB,   [ATOMIC_AND] = OP_AND,   [ATOMIC_NAND] = OP_AND,
        [ATOMIC_OR] = OP_OR,     [ATOMIC_XOR] = OP_XOR,   [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_SMIN] = OP_SMIN,
        [ATOMIC_UMAX] = OP_UMAX, [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_FADD] = OP_FADD, [ATOMIC_FSUB] = OP_FSUB,
        [ATOMIC_FMAX] = OP_FMAX, [ATOMIC_FMIN] = OP_FMIN,
    };
    if (update.expr)
        return updated_value(fl, update.expr, old, update.operand);
    Value x = build_reinterpret(&fl->b, type_of(fl->fn, update.operand.value), old.value);
    x = build_binary(&fl->b, opcodes[update.operation], x, update.operand.value);
    return (Rvalue){.value = build_reinterpret(&fl->b, type_of(fl->fn, old.value),
                                               update.operation == ATOMIC_NAND ? build_not(&fl->b, x) : x)};
}

static Rvalue update_in_loop(FunctionLowering *fl, Place place, Update update, Atomicity how)
{
    Place seen = new_temporary(fl, place.type);
    if (is_lock_free(place))
        store_place(fl, seen, atomic_load_place(fl, place, (Atomicity){ORDER_RELAXED, how.scope}));
    else
        call_library(fl, "__atomic_load", TYPE_VOID, place, VALUES(seen.address));
    Block retry = NO_BLOCK;
    begin_block(fl, &retry);
    Rvalue old = load_place(fl, seen), found = old, desired = apply(fl, update, old);
    Value swapped = is_lock_free(place) ? atomic_compare_exchange_place(fl, place, &found, desired, how)
                                        : compare_exchange_in_library(fl, place, seen, desired);
    if (is_lock_free(place))
        store_place(fl, seen, found);
    branch_to(fl, swapped, FLAG_LIKELY, NULL, &retry);
    return old;
}

static Rvalue update_directly(FunctionLowering *fl, Place place, Update update, Atomicity how)
{
    if (!is_lock_free(place))
        return update_in_loop(fl, place, update, how);
    Value old = read_modify_write(fl, place, update.operation, update.operand.value, how);
    return (Rvalue){.value = build_reinterpret(&fl->b, lower_type(fl->unit, place.type), old)};
}

Rvalue atomic_update_place(FunctionLowering *fl, Place place, const Expr *update, Rvalue right, Atomicity how)
{
    static const AtomicOperation for_integers[EXPR_POINTER_SUBTRACT + 1] = {
        [EXPR_ADD] = ATOMIC_ADD,
        [EXPR_SUBTRACT] = ATOMIC_SUB,
        [EXPR_BIT_AND] = ATOMIC_AND,
        [EXPR_BIT_OR] = ATOMIC_OR,
        [EXPR_BIT_XOR] = ATOMIC_XOR,
        [EXPR_POINTER_ADD] = ATOMIC_ADD,
        [EXPR_POINTER_SUBTRACT] = ATOMIC_SUB,
    };
    const CType *type = place.type, *wide = update->operation_type;
    AtomicOperation operation = for_integers[update->operation];
    if (type->kind == CTYPE_POINTER)
        right.value = build_binary(&fl->b, OP_MUL, right.value, lower_size(fl, type->element));
    if (type->kind == CTYPE_POINTER ||
        (operation && ctype_is_integer(type) && type->kind != CTYPE_BOOL && ctype_is_integer(wide)))
        right.value = build_resize(&fl->b, as_integer(lower_type(fl->unit, type)), right.value, true);
    else if (operation && ctype_is_floating(type) && wide->kind == type->kind)
        operation = operation == ATOMIC_ADD ? ATOMIC_FADD : ATOMIC_FSUB;
    else
        return update_in_loop(fl, place, (Update){.expr = update, .operand = right}, how);
    return update_directly(fl, place, (Update){.operation = operation, .operand = right}, how);
}

/* ---- The builtins ---- */

/* Anything but a constant from 0 to `limit` gives `otherwise`. */
static int small_constant(FunctionLowering *fl, const Expr *expr, int limit, int otherwise)
{
    Int128 value;
    if (expr && evaluate_integer(expr, &value))
        return value >= 0 && value <= limit ? (int)value : otherwise;
    if (expr)
        lower_for_effect(fl, expr);
    return otherwise;
}

static Ordering lower_order(FunctionLowering *fl, const Expr *order)
{
    static const Ordering orderings[] = {ORDER_RELAXED, ORDER_ACQUIRE, ORDER_ACQUIRE,
                                         ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST};
    enum { LAST = COUNT_OF(orderings) - 1 };
    return orderings[small_constant(fl, order, LAST, LAST)];
}

static Atomicity lower_atomicity(FunctionLowering *fl, const AtomicCall *call)
{
    Ordering ordering = lower_order(fl, call->order);
    Ordering failure = call->failure_order ? lower_order(fl, call->failure_order) : ORDER_RELAXED;
    if (ordering == ORDER_RELEASE && failure == ORDER_ACQUIRE)
        ordering = ORDER_ACQ_REL;
    return (Atomicity){ordering > failure ? ordering : failure,
                       (SyncScope)small_constant(fl, call->scope, SCOPE_THREAD, SCOPE_SYSTEM)};
}

static AtomicOperation operation_on(CAtomicOperation operation, const CType *type)
{
    bool is_floating_point = ctype_is_floating(type);
    switch (operation) {
    case CATOMIC_FLUSHING_ADD:
    case CATOMIC_ADD: return is_floating_point ? ATOMIC_FADD : ATOMIC_ADD;
    case CATOMIC_SUBTRACT: return is_floating_point ? ATOMIC_FSUB : ATOMIC_SUB;
    case CATOMIC_AND: return ATOMIC_AND;
    case CATOMIC_OR: return ATOMIC_OR;
    case CATOMIC_XOR: return ATOMIC_XOR;
    case CATOMIC_NAND: return ATOMIC_NAND;
    case CATOMIC_INCREMENT: return ATOMIC_INC_WRAP;
    case CATOMIC_DECREMENT: return ATOMIC_DEC_WRAP;
    case CATOMIC_MIN: return is_floating_point ? ATOMIC_FMIN : type->is_signed ? ATOMIC_SMIN : ATOMIC_UMIN;
    default:
        assert(operation == CATOMIC_MAX);
        return is_floating_point ? ATOMIC_FMAX : type->is_signed ? ATOMIC_SMAX : ATOMIC_UMAX;
    }
}

static Value compare_exchange_through_pointer(FunctionLowering *fl, Place place, Value pointer, Rvalue desired,
                                              Atomicity how)
{
    Place expected = place_at(fl, pointer, place.type);
    if (!is_lock_free(place))
        return compare_exchange_in_library(fl, place, expected, desired);
    Rvalue found = load_place(fl, expected);
    Value swapped = atomic_compare_exchange_place(fl, place, &found, desired, how);
    Block after = NO_BLOCK;
    branch_to(fl, swapped, 0, &after, NULL);
    store_place(fl, expected, found);
    continue_at(fl, &after);
    return swapped;
}

static Rvalue as_result(FunctionLowering *fl, Value truth, const CType *type)
{
    return (Rvalue){.value = build_resize(&fl->b, lower_type(fl->unit, type), truth, false)};
}

static Rvalue apply_atomic_call(FunctionLowering *fl, const Expr *expr, Place place, Rvalue expected, Rvalue value,
                                Atomicity how)
{
    const AtomicCall *call = expr->atomic;
    switch (call->operation) {
    case CATOMIC_LOAD: return atomic_load_place(fl, place, how);
    case CATOMIC_STORE: atomic_store_place(fl, place, value, how); return (Rvalue){0};
    case CATOMIC_EXCHANGE: return atomic_exchange_place(fl, place, value, how);
    case CATOMIC_COMPARE_EXCHANGE:
        return as_result(fl, compare_exchange_through_pointer(fl, place, expected.value, value, how), expr->type);
    case CATOMIC_COMPARE_SWAP: {
        Value swapped = atomic_compare_exchange_place(fl, place, &expected, value, how);
        return call->yields_success ? as_result(fl, swapped, expr->type) : expected;
    }
    default: break;
    }
    if (place.type->kind == CTYPE_POINTER)
        value.value = build_resize(&fl->b, as_integer(lower_type(fl->unit, place.type)), value.value, true);
    Update update = {.operation = operation_on(call->operation, place.type), .operand = value};
    Rvalue old = update_directly(fl, place, update, how);
    if (call->operation == CATOMIC_FLUSHING_ADD && op_of(fl->fn, old.value) == OP_ATOMIC_RMW)
        inst_of(fl->fn, old.value)->flags |= FLAG_MAY_FLUSH;
    return call->yields_new_value ? apply(fl, update, old) : old;
}

Rvalue lower_atomic_call(FunctionLowering *fl, const Expr *expr)
{
    const AtomicCall *call = expr->atomic;
    Value address = call->pointer ? lower_value(fl, call->pointer) : NO_VALUE;
    Rvalue expected = call->expected ? lower_rvalue(fl, call->expected) : (Rvalue){0};
    Rvalue value = call->value ? lower_rvalue(fl, call->value) : (Rvalue){0};
    Atomicity how = lower_atomicity(fl, call);
    fl->b.loc = expr->loc;
    if (address)
        return apply_atomic_call(fl, expr, plain_place(place_at(fl, address, call->pointer->type->element)), expected,
                                 value, how);
    Access fence = {.ordering = how.ordering & 7,
                    .scope = (call->operation == CATOMIC_SIGNAL_FENCE ? SCOPE_THREAD : how.scope) & 7};
    if (how.ordering != ORDER_RELAXED)
        build_memory(&fl->b, OP_FENCE, TYPE_VOID, fence, NO_VALUES);
    return (Rvalue){0};
}
