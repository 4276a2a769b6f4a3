/* The four families of atomic builtins, all brought to one form. */
#include "base/bits.h"
#include "base/text.h"
#include "front/check.h"

#include <string.h>

typedef enum { GNU = 1, SCOPED = 2, C11 = 4, SYNC = 8 } Family;

enum { ORDER_RELAXED = 0, ORDER_RELEASE = 3, ORDER_SEQ_CST = 5 };

typedef struct AtomicForm {
    const char *name; /* after the family's prefix */
    unsigned families;
    CAtomicOperation operation;
    bool yields_new_value, yields_success, is_weak;
    bool is_indirect;  /* values are passed, and the result is returned, through pointers */
    bool has_no_value; /* it stores 0, or 1 if it is an exchange */
    bool has_no_order;
} AtomicForm;

#define UPDATES(name, op)                                                                                            \
    {"fetch_" name, GNU | SCOPED | C11, .operation = (op)},                                                          \
        {name "_fetch", GNU | SCOPED, (op), .yields_new_value = true}, {"fetch_and_" name, SYNC, .operation = (op)}, \
    {                                                                                                                \
        name "_and_fetch", SYNC, (op), .yields_new_value = true                                                      \
    }

static const AtomicForm forms[] = {
    {"load_n", GNU | SCOPED, .operation = CATOMIC_LOAD},
    {"store_n", GNU | SCOPED, .operation = CATOMIC_STORE},
    {"exchange_n", GNU | SCOPED, .operation = CATOMIC_EXCHANGE},
    {"compare_exchange_n", GNU | SCOPED, .operation = CATOMIC_COMPARE_EXCHANGE},
    {"load", GNU | SCOPED, CATOMIC_LOAD, .is_indirect = true},
    {"store", GNU | SCOPED, CATOMIC_STORE, .is_indirect = true},
    {"exchange", GNU | SCOPED, CATOMIC_EXCHANGE, .is_indirect = true},
    {"compare_exchange", GNU | SCOPED, CATOMIC_COMPARE_EXCHANGE, .is_indirect = true},
    {"test_and_set", GNU, CATOMIC_EXCHANGE, .has_no_value = true},
    {"clear", GNU, CATOMIC_STORE, .has_no_value = true},
    {"thread_fence", GNU | SCOPED | C11, .operation = CATOMIC_THREAD_FENCE},
    {"signal_fence", GNU | C11, .operation = CATOMIC_SIGNAL_FENCE},
    {"init", C11, CATOMIC_STORE, .has_no_order = true},
    {"load", C11, .operation = CATOMIC_LOAD},
    {"store", C11, .operation = CATOMIC_STORE},
    {"exchange", C11, .operation = CATOMIC_EXCHANGE},
    {"compare_exchange_strong", C11, .operation = CATOMIC_COMPARE_EXCHANGE},
    {"compare_exchange_weak", C11, CATOMIC_COMPARE_EXCHANGE, .is_weak = true},
    {"bool_compare_and_swap", SYNC, CATOMIC_COMPARE_SWAP, .yields_success = true},
    {"val_compare_and_swap", SYNC, .operation = CATOMIC_COMPARE_SWAP},
    {"lock_test_and_set", SYNC, .operation = CATOMIC_EXCHANGE},
    {"swap", SYNC, .operation = CATOMIC_EXCHANGE},
    {"lock_release", SYNC, CATOMIC_STORE, .has_no_value = true},
    {"synchronize", SYNC, .operation = CATOMIC_THREAD_FENCE},
    UPDATES("add", CATOMIC_ADD),
    UPDATES("sub", CATOMIC_SUBTRACT),
    UPDATES("and", CATOMIC_AND),
    UPDATES("or", CATOMIC_OR),
    UPDATES("xor", CATOMIC_XOR),
    UPDATES("nand", CATOMIC_NAND),
    UPDATES("min", CATOMIC_MIN),
    UPDATES("max", CATOMIC_MAX),
    {"fetch_flushing_add", SCOPED, .operation = CATOMIC_FLUSHING_ADD},
    {"fetch_uinc", SCOPED, .operation = CATOMIC_INCREMENT},
    {"fetch_udec", SCOPED, .operation = CATOMIC_DECREMENT},
};

static const AtomicForm *find_form(const char *name, Family *family)
{
    static const char *const prefixes[] = {"__atomic_", "__scoped_atomic_", "__c11_atomic_", "__sync_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!starts_with(name, prefixes[i]))
            continue;
        *family = 1U << i;
        const char *rest = name + strlen(prefixes[i]);
        for (const AtomicForm *form = forms; form < forms + COUNT_OF(forms); form++) {
            size_t length = strlen(form->name);
            if (!(form->families & *family) || strncmp(rest, form->name, length) != 0)
                continue;
            /* The __sync names may end in a size, which the pointer gives too. */
            if (!rest[length] ||
                (*family == SYNC && rest[length] == '_' && rest[length + 1] >= '1' && rest[length + 1] <= '8'))
                return form;
        }
    }
    return NULL;
}

bool is_atomic_builtin(const char *name)
{
    Family family;
    return find_form(name, &family) != NULL;
}

typedef struct AtomicReader {
    Parser *parser;
    const BuiltinCall *call;
    const AtomicForm *form;
    Family family;
    Expr *node;
    uint32_t next;
    bool has_failed;
} AtomicReader;

static uint32_t expected_count(const AtomicForm *form, Family family)
{
    bool compares = form->operation == CATOMIC_COMPARE_EXCHANGE || form->operation == CATOMIC_COMPARE_SWAP;
    uint32_t count = (family == SCOPED) + (family == SYNC || form->has_no_order ? 0 : 1 + compares);
    if (IS_AMONG(form->operation, CATOMICS_FENCE))
        return count;
    count += 1 + (form->operation != CATOMIC_LOAD && !form->has_no_value) + compares;
    return count + (compares ? family <= SCOPED : form->is_indirect && form->operation != CATOMIC_STORE);
}

static Expr *keep(AtomicReader *reader, Expr *operand)
{
    reader->has_failed |= is_error(operand);
    return attach(reader->parser, reader->node, operand);
}

static Expr *take(AtomicReader *reader, const CType *type)
{
    Expr *argument = make_rvalue(reader->parser, reader->call->arguments[reader->next++]);
    bool is_lax = reader->family == SYNC && ctype_is_integer(argument->type) && type->kind == CTYPE_POINTER;
    return keep(reader, is_lax ? convert_to(reader->parser, argument, type)
                               : convert_as_assigned(reader->parser, argument, type, PASSING));
}

/* A pointer to an object of the same size as `type`, retyped to point to that. */
static Expr *take_pointer(AtomicReader *reader, const CType *type)
{
    Parser *parser = reader->parser;
    Expr *argument = make_rvalue(parser, reader->call->arguments[reader->next++]);
    const CType *target = argument->type->kind == CTYPE_POINTER ? argument->type->element : NULL;
    if (!is_error(argument) && (!target || (target->size != type->size && target->kind != CTYPE_VOID)))
        argument = fail_at(parser, start_of(argument), "this argument must point to %s", quoted(parser, type));
    else if (target)
        argument = convert_to(
            parser, argument,
            ctype_pointer(parser->types, ctype_in_address_space(parser->types, type, target->address_space)));
    return keep(reader, argument);
}

static Expr *take_order(AtomicReader *reader)
{
    const CType *type = basic_type(reader->parser, CTYPE_INT);
    const AtomicForm *form = reader->form;
    if (reader->family != SYNC && !form->has_no_order)
        return take(reader, type);
    return make_integer(reader->parser,
                        form->has_no_order   ? ORDER_RELAXED
                        : form->has_no_value ? ORDER_RELEASE
                                             : ORDER_SEQ_CST,
                        type, reader->call->loc);
}

static Expr *take_value(AtomicReader *reader, const CType *type)
{
    Parser *parser = reader->parser;
    const AtomicForm *form = reader->form;
    SourceLoc loc = reader->call->loc;
    if (form->has_no_value)
        return convert_to(parser,
                          make_integer(parser, form->operation == CATOMIC_EXCHANGE, basic_type(parser, CTYPE_INT), loc),
                          type);
    if (form->is_indirect)
        return keep(reader, make_rvalue(parser, make_deref(parser, take_pointer(reader, type), loc)));
    if (IS_AMONG(form->operation, CATOMICS_MOVING) || type->kind != CTYPE_POINTER)
        return take(reader, type);
    const CType *offset = basic_type(parser, CTYPE_LONG);
    Expr *value = keep(reader, make_cast(parser, reader->call->arguments[reader->next++], offset, loc));
    if (reader->family != C11)
        return value;
    return keep(reader, make_binary(parser, EXPR_MULTIPLY, value,
                                    convert_to(parser, make_sizeof(parser, type->element, loc), offset), loc));
}

static bool suits_operation(const CType *type, const AtomicForm *form, Family family)
{
    if (IS_AMONG(form->operation, CATOMIC_INCREMENT, CATOMIC_DECREMENT))
        return IS_AMONG(type->kind, CTYPE_UINT, CTYPE_ULONG, CTYPE_ULLONG);
    if (ctype_is_integer(type) || type->kind == CTYPE_POINTER)
        return type->is_complete;
    if (IS_AMONG(form->operation, CATOMICS_BITWISE))
        return false;
    return ctype_is_floating(type) ||
           (IS_AMONG(form->operation, CATOMICS_MOVING) && (form->is_indirect || family == C11) && type->is_complete &&
            type->kind != CTYPE_FUNCTION && type->kind != CTYPE_ARRAY);
}

/* Returns the type of the object's value; null after an error. */
static const CType *take_object(AtomicReader *reader)
{
    Parser *parser = reader->parser;
    Expr *pointer = keep(reader, make_rvalue(parser, reader->call->arguments[reader->next++]));
    const CType *object = pointer->type->kind == CTYPE_POINTER ? pointer->type->element : NULL;
    if (object && reader->form->has_no_value && reader->family == GNU) {
        object = ctype_in_address_space(parser->types, basic_type(parser, CTYPE_UCHAR), object->address_space);
        pointer = convert_to(parser, pointer, ctype_pointer(parser->types, object));
    }
    reader->node->atomic->pointer = pointer;
    if (object && suits_operation(object, reader->form, reader->family) &&
        (!(object->qualifiers & QUALIFIER_CONST) || reader->form->operation == CATOMIC_LOAD))
        return ctype_unqualified(parser->types, object);
    if (!is_error(pointer))
        error_at(parser, start_of(pointer), "'%s' cannot work through an argument of type %s", reader->call->name,
                 quoted(parser, pointer->type));
    return NULL;
}

/* Returns where an indirect form puts its result; or null. */
static Expr *take_values(AtomicReader *reader, const CType *type)
{
    CAtomicOperation operation = reader->form->operation;
    AtomicCall *atomic = reader->node->atomic;
    if (operation == CATOMIC_COMPARE_EXCHANGE || operation == CATOMIC_COMPARE_SWAP)
        atomic->expected = operation == CATOMIC_COMPARE_SWAP ? take(reader, type) : take_pointer(reader, type);
    if (operation != CATOMIC_LOAD)
        atomic->value = take_value(reader, type);
    /* A strong exchange is always a valid weak one. */
    if (operation == CATOMIC_COMPARE_EXCHANGE && reader->family <= SCOPED) {
        const Expr *weak = take(reader, basic_type(reader->parser, CTYPE_BOOL));
        atomic->is_weak = weak->kind == EXPR_INTEGER && weak->integer;
    }
    bool is_truth = operation == CATOMIC_COMPARE_EXCHANGE || reader->form->yields_success;
    if (operation != CATOMIC_STORE)
        reader->node->type = is_truth ? basic_type(reader->parser, CTYPE_BOOL) : type;
    return reader->form->is_indirect && (operation == CATOMIC_LOAD || operation == CATOMIC_EXCHANGE)
               ? take_pointer(reader, type)
               : NULL;
}

Expr *check_atomic_builtin(Parser *parser, const BuiltinCall *call)
{
    const CType *nothing = basic_type(parser, CTYPE_VOID);
    Expr *node = new_expr(parser, EXPR_ATOMIC, nothing, call->loc), *destination = NULL;
    AtomicReader reader = {.parser = parser, .call = call, .node = node};
    const AtomicForm *form = reader.form = find_form(call->name, &reader.family);
    uint32_t count = expected_count(form, reader.family);
    if (!check_argument_count(parser, call->count, count, reader.family == SYNC ? UINT32_MAX : count, call->loc))
        return error_expr(parser, call->loc);
    AtomicCall *atomic = node->atomic = arena_new(parser->arena, AtomicCall);
    *atomic = (AtomicCall){.operation = form->operation,
                           .yields_new_value = form->yields_new_value,
                           .yields_success = form->yields_success,
                           .is_weak = form->is_weak};
    if (!IS_AMONG(form->operation, CATOMICS_FENCE)) {
        const CType *type = take_object(&reader);
        if (!type)
            return error_expr(parser, call->loc);
        destination = take_values(&reader, type);
    }
    atomic->order = take_order(&reader);
    atomic->failure_order = atomic->expected ? take_order(&reader) : NULL;
    atomic->scope = reader.family == SCOPED ? take(&reader, basic_type(parser, CTYPE_INT)) : NULL;
    if (reader.has_failed)
        return error_expr(parser, call->loc);
    if (destination)
        return convert_to(parser, make_assignment(parser, make_deref(parser, destination, call->loc), node, call->loc),
                          nothing);
    return form->has_no_value && form->operation == CATOMIC_EXCHANGE
               ? convert_to(parser, node, basic_type(parser, CTYPE_BOOL))
               : node;
}
