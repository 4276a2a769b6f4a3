/* Runs constexpr functions and constructors at compile time, by walking the tree.
 *
 * Objects are bytes, laid out as on the device. A pointer is its object's number in the high half, and an offset in the
 * low. Operators on numbers are left to tree/constant.c. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"
#include "front/tree/input_limits.h"

#include <string.h>

enum { OFFSET_BITS = 32, LARGEST_OBJECT = 1 << 28 };
/* An object is never freed, so it counts as steps. */
enum { STEPS_FOR_OBJECT = 16, BYTES_FOR_STEP = 32 };

typedef uint64_t Pointer;

typedef struct Object {
    uint8_t *bytes; /* null if its value is not known */
    uint64_t size;
    AddressConstant origin; /* if it has static storage */
} Object;

typedef enum { FLOW_ON, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

typedef struct Frame {
    Map variables; /* by address of the Decl: a Pointer */
    Pointer result;
} Frame;

typedef struct Machine {
    Parser *parser;
    Arena arena;
    Array(Object) objects;
    Map statics;
    Frame *frame;
    uint32_t steps, depth;
    bool has_failed;
    bool runs_any_function; /* as for the constructor of a device's variable */
} Machine;

static CConstant evaluate(Machine *m, const Expr *expr);
static void evaluate_into(Machine *m, const Expr *expr, Pointer to);
static Pointer place_of(Machine *m, const Expr *expr);
static Flow run(Machine *m, const Stmt *stmt);

static CConstant integer(Int128 value)
{
    return (CConstant){CCONSTANT_INTEGER, .integer = value};
}

static CConstant fail(Machine *m)
{
    m->has_failed = true;
    return integer(0);
}

/* Once an endless loop has made the compilation fail, the user need not wait as long for another. */
static void take_steps(Machine *m, uint32_t count)
{
    Cxx *cxx = m->parser->cxx;
    bool is_hurried = cxx->has_met_endless_loop && m->parser->diagnostics->error_count;
    m->steps += m->has_failed ? 0 : count;
    if (m->steps > (is_hurried ? MAX_CONSTANT_STEPS >> 8 : MAX_CONSTANT_STEPS))
        m->has_failed = cxx->has_met_endless_loop = true;
}

/* ---- Memory ---- */

static Pointer add_object(Machine *m, uint64_t size, bool is_known, AddressConstant origin)
{
    m->has_failed |= size > LARGEST_OBJECT && is_known;
    take_steps(m, STEPS_FOR_OBJECT + (is_known && !m->has_failed ? (uint32_t)size / BYTES_FOR_STEP : 0));
    uint8_t *bytes = is_known && !m->has_failed ? arena_zeroed(&m->arena, uint8_t, size + 1) : NULL;
    array_push(&m->arena, &m->objects, (Object){bytes, size, origin});
    return (Pointer)m->objects.count << OFFSET_BITS;
}

static uint8_t *bytes_at(Machine *m, Pointer pointer, uint64_t size)
{
    uint64_t number = pointer >> OFFSET_BITS, offset = (uint32_t)pointer;
    const Object *object = number && number <= m->objects.count ? &m->objects.at[number - 1] : NULL;
    m->has_failed |= !object || !object->bytes || offset + size > object->size;
    return m->has_failed ? NULL : object->bytes + offset;
}

static CConstant load(Machine *m, Pointer from, const CType *type)
{
    const uint8_t *bytes = bytes_at(m, from, type->size);
    const CType *read = IS_AMONG(type->kind, CTYPES_ADDRESS) ? basic_type(m->parser, CTYPE_ULONG) : type;
    CConstant value;
    return bytes && read_constant((Bytes){bytes, type->size}, 0, read, &value) ? value : fail(m);
}

static void store(Machine *m, Pointer to, const CType *type, CConstant value)
{
    uint8_t *bytes = bytes_at(m, to, type->size);
    if (bytes && ctype_is_floating(type))
        encode_float(value.real, type, bytes);
    else if (bytes && (ctype_is_integer(type) || IS_AMONG(type->kind, CTYPES_ADDRESS)))
        memcpy(bytes, &value.integer, type->size);
    else
        fail(m);
}

static Pointer string_object(Machine *m, const StringLiteral *string)
{
    Pointer object = add_object(m, string->bytes.size, true, (AddressConstant){.string = string});
    if (!m->has_failed)
        memcpy(bytes_at(m, object, 0), string->bytes.at, string->bytes.size);
    return object;
}

static Pointer static_object(Machine *m, Decl *decl)
{
    Pointer object = map_get(&m->statics, (uintptr_t)decl).number;
    if (object)
        return object;
    const StaticData *data = decl->kind == DECL_VARIABLE && constant_initializer(decl) ? decl->data : NULL;
    object = add_object(m, decl->type->size, data != NULL, (AddressConstant){.decl = decl});
    map_slot(&m->arena, &m->statics, (uintptr_t)decl)->number = object;
    if (!data || m->has_failed)
        return object;
    if (data->bytes.size)
        memcpy(bytes_at(m, object, 0), data->bytes.at, data->bytes.size);
    for (const StaticAddress *slot = data->addresses; slot < data->addresses + data->address_count; slot++) {
        Pointer target =
            slot->address.decl ? static_object(m, slot->address.decl) : string_object(m, slot->address.string);
        store(m, object + slot->offset, slot->type, integer(target + (uint64_t)slot->address.offset));
    }
    return object;
}

static Pointer new_variable_object(Machine *m, const Decl *decl)
{
    Pointer object = add_object(m, decl->type->size, true, (AddressConstant){0});
    map_slot(&m->arena, &m->frame->variables, (uintptr_t)decl)->number = object;
    return object;
}

static void initialize(Machine *m, Pointer object, const CType *type, const Initializer *initializer)
{
    uint8_t *bytes = bytes_at(m, object, type->size);
    if (bytes && !initializer->leaves_rest_unset && !initializer->is_whole)
        memset(bytes, 0, type->size);
    if (initializer->self)
        store(m, new_variable_object(m, initializer->self), initializer->self->type, integer(object));
    for (const InitializerItem *item = initializer->items;
         item < initializer->items + initializer->count && !m->has_failed; item++) {
        m->has_failed |= item->bit_field != NULL;
        if (item->value->kind == EXPR_STRING && item->type->kind == CTYPE_ARRAY)
            memcpy(bytes + item->offset, item->value->string->bytes.at,
                   min_u64(item->value->string->bytes.size, item->type->size));
        else
            evaluate_into(m, item->value, object + item->offset);
    }
    if (initializer->construction)
        evaluate(m, initializer->construction);
}

/* One that is not of the running function is known only if it is constant. */
static Pointer variable_object(Machine *m, Decl *decl)
{
    if (decl->storage != STORAGE_AUTOMATIC)
        return static_object(m, decl);
    Pointer object = map_get(&m->frame->variables, (uintptr_t)decl).number;
    if (object)
        return object;
    if (!literal_value(decl))
        return add_object(m, decl->type->size, false, (AddressConstant){0});
    object = new_variable_object(m, decl);
    initialize(m, object, decl->type, decl->initializer);
    return object;
}

static Pointer place_of(Machine *m, const Expr *expr)
{
    Pointer object;
    switch (expr->kind) {
    case EXPR_DECL: return variable_object(m, expr->decl);
    case EXPR_STRING: return string_object(m, expr->string);
    case EXPR_DEREF: return (Pointer)evaluate(m, expr->operand).integer;
    case EXPR_MEMBER:
        m->has_failed |= expr->member->is_bit_field;
        return place_of(m, expr->operand) + expr->member->offset;
    case EXPR_COMPOUND_LITERAL:
        object = new_variable_object(m, expr->decl);
        initialize(m, object, expr->type, expr->decl->initializer);
        return object;
    default:
        m->has_failed |= expr->is_lvalue;
        object = add_object(m, expr->type->size, true, (AddressConstant){0});
        if (!m->has_failed)
            evaluate_into(m, expr, object);
        return object;
    }
}

/* ---- Expressions ---- */

static Expr literal_for(CConstant value, const CType *type)
{
    Expr literal = {.kind = ctype_is_floating(type) ? EXPR_FLOAT : EXPR_INTEGER, .type = type};
    if (literal.kind == EXPR_FLOAT)
        literal.real = value.real;
    else
        literal.integer = value.integer;
    return literal;
}

static const CType *as_number(const Machine *m, const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_ADDRESS) ? basic_type(m->parser, CTYPE_ULONG) : type;
}

static CConstant fold(Machine *m, const Expr *expr)
{
    CConstant result;
    return !m->has_failed && ctype_is_real(expr->type) && evaluate_scalar(expr, &result) ? result : fail(m);
}

static CConstant fold_unary(Machine *m, ExprKind kind, const CType *type, CConstant value, const CType *from)
{
    Expr operand = literal_for(value, as_number(m, from));
    return fold(m, &(Expr){.kind = kind, .type = as_number(m, type), .operand = &operand});
}

static CConstant fold_binary(Machine *m, ExprKind kind, const CType *type, const CType *left_type, CConstant left,
                             const CType *right_type, CConstant right)
{
    if (kind == EXPR_POINTER_DIFFERENCE)
        return integer((int64_t)(left.integer - right.integer) / (int64_t)max_u64(left_type->element->size, 1));
    if (IS_AMONG(kind, EXPR_POINTER_ADD, EXPR_POINTER_SUBTRACT))
        return integer((Pointer)(left.integer +
                                 right.integer * (Int128)type->element->size * (kind == EXPR_POINTER_ADD ? 1 : -1)));
    Expr a = literal_for(left, as_number(m, left_type)), b = literal_for(right, as_number(m, right_type));
    return fold(m, &(Expr){.kind = kind, .type = type, .left = &a, .right = &b});
}

static bool holds(Machine *m, const Expr *condition)
{
    CConstant value = evaluate(m, condition);
    return !m->has_failed && (value.kind == CCONSTANT_FLOAT ? value.real != 0 : value.integer != 0);
}

static CConstant evaluate_update(Machine *m, const Expr *expr)
{
    const CType *type = expr->operation_type;
    CConstant right = evaluate(m, expr->right);
    Pointer place = place_of(m, expr->left);
    CConstant old = load(m, place, expr->type), wide = fold_unary(m, EXPR_CONVERT, type, old, expr->type);
    CConstant result = fold_unary(m, EXPR_CONVERT, expr->type,
                                  fold_binary(m, expr->operation, type, type, wide, expr->right->type, right), type);
    store(m, place, expr->type, result);
    return expr->is_postfix ? old : result;
}

static void call(Machine *m, const Expr *expr, Pointer result)
{
    Pointer address = (Pointer)evaluate(m, expr->callee).integer;
    uint64_t number = address >> OFFSET_BITS;
    const Decl *function =
        !m->has_failed && number && number <= m->objects.count ? m->objects.at[number - 1].origin.decl : NULL;
    Callable *callable = function ? callable_of(m->parser, function) : NULL;
    bool may_run = callable && (m->runs_any_function || callable->words & WORD_CONSTEXPR || callable->is_defaulted ||
                                callable->target || (callable->owner && callable->owner->is_closure));
    if (!may_run || m->depth >= MAX_CONSTANT_CALL_DEPTH || !define_callable(m->parser, callable) ||
        function->type->is_variadic || expr->argument_count != function->body->parameter_count) {
        fail(m);
        return;
    }
    Frame frame = {.result = result}, *outer = m->frame;
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        const Decl *parameter = function->body->parameters[i];
        const Expr *argument = expr->arguments[i];
        Pointer object = argument->is_lvalue ? place_of(m, argument)
                                             : add_object(m, parameter->type->size, true, (AddressConstant){0});
        if (!argument->is_lvalue)
            evaluate_into(m, argument, object);
        map_slot(&m->arena, &frame.variables, (uintptr_t)parameter)->number = object;
    }
    m->frame = &frame;
    m->depth++;
    m->has_failed |= run(m, function->body->block) != FLOW_RETURN && expr->type->kind != CTYPE_VOID;
    m->depth--;
    m->frame = outer;
}

static CConstant evaluate_call(Machine *m, const Expr *expr)
{
    CConstant value;
    if (named_callee(expr) && !callable_of(m->parser, named_callee(expr)))
        return evaluate_scalar(expr, &value) && value.kind != CCONSTANT_ADDRESS ? value : fail(m);
    Pointer result = add_object(m, expr->type->size, true, (AddressConstant){0});
    call(m, expr, result);
    return ctype_is_scalar(expr->type) ? load(m, result, expr->type) : integer(0);
}

/* With its arguments worked out, C's evaluator may know it. */
static CConstant evaluate_builtin(Machine *m, const Expr *expr)
{
    Expr copy = *expr;
    copy.arguments = arena_zeroed(&m->arena, Expr *, expr->argument_count + 1);
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        Expr literal = literal_for(evaluate(m, expr->arguments[i]), expr->arguments[i]->type);
        copy.arguments[i] =
            ctype_is_real(literal.type) ? arena_copy(&m->arena, &literal, sizeof literal) : expr->arguments[i];
    }
    return fold(m, &copy);
}

/* The result means nothing unless it is a scalar. */
static CConstant evaluate(Machine *m, const Expr *expr)
{
    take_steps(m, 1);
    if (m->has_failed)
        return fail(m);
    if (expr->is_lvalue)
        return integer(place_of(m, expr));
    CConstant value;
    switch (expr->kind) {
    case EXPR_INTEGER: return integer(expr->integer);
    case EXPR_FLOAT: return (CConstant){CCONSTANT_FLOAT, .real = expr->real};
    case EXPR_LOAD:
        return ctype_is_scalar(expr->type) ? load(m, place_of(m, expr->operand), expr->type)
                                           : evaluate(m, expr->operand);
    case EXPR_MEMBER: return load(m, place_of(m, expr), expr->type);
    case EXPR_ADDRESS: return integer(place_of(m, expr->operand));
    case EXPRS_UNARY:
        value = evaluate(m, expr->operand);
        return expr->type->kind == CTYPE_VOID ? value
                                              : fold_unary(m, expr->kind, expr->type, value, expr->operand->type);
    case EXPRS_EAGER_BINARY:
        value = evaluate(m, expr->left);
        return fold_binary(m, expr->kind, expr->type, expr->left->type, value, expr->right->type,
                           evaluate(m, expr->right));
    case EXPR_AND: return integer(holds(m, expr->left) && holds(m, expr->right));
    case EXPR_OR: return integer(holds(m, expr->left) || holds(m, expr->right));
    case EXPR_COMMA: evaluate(m, expr->left); return evaluate(m, expr->right);
    case EXPR_CONDITIONAL: return evaluate(m, holds(m, expr->condition) ? expr->left : expr->right);
    case EXPR_UPDATE: return evaluate_update(m, expr);
    case EXPR_ASSIGN:
        if (!ctype_is_scalar(expr->left->type)) {
            evaluate_into(m, expr->right, place_of(m, expr->left));
            return integer(0);
        }
        value = evaluate(m, expr->right);
        store(m, place_of(m, expr->left), expr->type, value);
        return value;
    case EXPR_CALL: return evaluate_call(m, expr);
    case EXPR_BUILTIN: return evaluate_builtin(m, expr);
    case EXPR_STATEMENTS:
        m->has_failed |= run(m, expr->block) != FLOW_ON;
        return expr->result ? evaluate(m, expr->result) : integer(0);
    default: return fail(m);
    }
}

static void evaluate_into(Machine *m, const Expr *expr, Pointer to)
{
    if (m->has_failed)
        return;
    if (!IS_AMONG(expr->type->kind, CTYPES_AGGREGATE)) {
        store(m, to, expr->type, evaluate(m, expr));
    } else if (is_fresh(expr)) {
        initialize(m, to, expr->type, expr->operand->decl->initializer);
    } else if (expr->kind == EXPR_CALL) {
        call(m, expr, to);
    } else if (expr->kind == EXPR_CONDITIONAL) {
        evaluate_into(m, holds(m, expr->condition) ? expr->left : expr->right, to);
    } else if (expr->kind == EXPR_COMMA) {
        evaluate(m, expr->left);
        evaluate_into(m, expr->right, to);
    } else if (expr->kind == EXPR_LOAD || expr->kind == EXPR_MEMBER) {
        const uint8_t *from =
            bytes_at(m, place_of(m, expr->kind == EXPR_LOAD ? expr->operand : expr), expr->type->size);
        uint8_t *bytes = bytes_at(m, to, expr->type->size);
        if (bytes)
            memmove(bytes, from, expr->type->size);
    } else {
        fail(m);
    }
}

/* ---- Statements ---- */

static Flow run_list(Machine *m, const Stmt *stmt)
{
    Flow flow = FLOW_ON;
    for (; stmt && flow == FLOW_ON && !m->has_failed; stmt = stmt->next)
        flow = run(m, stmt);
    return flow;
}

static Flow run_loop(Machine *m, const Stmt *loop)
{
    if (loop->kind == STMT_FOR)
        run_list(m, loop->start);
    for (bool is_first = true; !m->has_failed; is_first = false) {
        if (loop->condition && !(is_first && loop->kind == STMT_DO) && !holds(m, loop->condition))
            break;
        Flow flow = run(m, loop->body);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN)
            return flow == FLOW_BREAK ? FLOW_ON : flow;
        if (loop->kind == STMT_FOR && loop->step)
            evaluate(m, loop->step);
    }
    return FLOW_ON;
}

/* Its labels must stand directly in its block. */
static Flow run_switch(Machine *m, const Stmt *stmt)
{
    Int128 value = evaluate(m, stmt->condition).integer;
    const Label *label = stmt->cases->default_label;
    for (uint32_t i = 0; i < stmt->cases->count; i++)
        label = value >= stmt->cases->at[i].low && value <= stmt->cases->at[i].high ? stmt->cases->at[i].label : label;
    const Stmt *target = stmt->body->kind == STMT_BLOCK ? stmt->body->body : NULL;
    while (target && !(target->kind == STMT_LABEL && target->label == label))
        target = target->next;
    m->has_failed |= label && !target;
    Flow flow = run_list(m, target);
    return flow == FLOW_BREAK ? FLOW_ON : flow;
}

static Flow run(Machine *m, const Stmt *stmt)
{
    take_steps(m, 1);
    switch (stmt->kind) {
    case STMT_EMPTY:
    case STMT_LABEL: break;
    case STMT_EXPRESSION: evaluate(m, stmt->expr); break;
    case STMT_DECLARATION:
        m->has_failed |= stmt->decl->cleanup != NULL;
        if (stmt->decl->storage == STORAGE_AUTOMATIC) {
            Pointer object = new_variable_object(m, stmt->decl);
            if (stmt->decl->initializer)
                initialize(m, object, stmt->decl->type, stmt->decl->initializer);
        }
        break;
    case STMT_BLOCK: return run_list(m, stmt->body);
    case STMT_IF:
        return holds(m, stmt->condition) ? run(m, stmt->body) : stmt->otherwise ? run(m, stmt->otherwise) : FLOW_ON;
    case STMTS_LOOP: return run_loop(m, stmt);
    case STMT_SWITCH: return run_switch(m, stmt);
    case STMT_BREAK: return FLOW_BREAK;
    case STMT_CONTINUE: return FLOW_CONTINUE;
    case STMT_RETURN:
        if (stmt->expr && stmt->expr->type->kind == CTYPE_VOID)
            evaluate(m, stmt->expr);
        else if (stmt->expr)
            evaluate_into(m, stmt->expr, m->frame->result);
        return FLOW_RETURN;
    default: fail(m);
    }
    return FLOW_ON;
}

/* ---- Results ---- */

Expr *fold_constant(Parser *parser, Expr *expr)
{
    if (IS_AMONG(expr->kind, EXPR_INTEGER, EXPR_FLOAT))
        return expr;
    if (!ctype_is_real(expr->type) || expr->is_lvalue)
        return NULL;
    Frame frame = {0};
    Machine m = {parser, arena_make(&parser->context->pool), .frame = &frame};
    Expr literal = literal_for(evaluate(&m, expr), expr->type);
    arena_release(&m.arena);
    literal.loc = expr->loc;
    literal.is_folded = true;
    return m.has_failed ? NULL : arena_copy(parser->arena, &literal, sizeof literal);
}

typedef Array(StaticAddress) AddressList;

static void take_addresses(Machine *m, const CType *type, uint8_t *bytes, uint64_t offset, AddressList *addresses)
{
    if (type->kind == CTYPE_POINTER) {
        Pointer pointer;
        memcpy(&pointer, bytes + offset, sizeof pointer);
        uint64_t number = pointer >> OFFSET_BITS;
        if (!number || number > m->objects.count)
            return;
        AddressConstant address = m->objects.at[number - 1].origin;
        address.offset = (uint32_t)pointer;
        m->has_failed |= !address.decl && !address.string;
        memset(bytes + offset, 0, sizeof pointer);
        array_push(m->parser->arena, addresses, (StaticAddress){offset, type, address});
    }
    bool may_hold_pointers = !ctype_is_arithmetic(innermost_element(type));
    for (uint64_t i = 0; type->kind == CTYPE_ARRAY && may_hold_pointers && i < type->length; i++)
        take_addresses(m, type->element, bytes, offset + i * type->element->size, addresses);
    for (uint32_t i = 0; type->kind == CTYPE_STRUCT && i < type->tag->member_count; i++)
        take_addresses(m, type->tag->members[i].type, bytes, offset + type->tag->members[i].offset, addresses);
}

StaticData *evaluate_object(Parser *parser, Decl *variable)
{
    const Expr *culprit;
    StaticData *data = evaluate_initializer(parser->arena, variable->initializer, &culprit);
    if (data)
        return data;
    Frame frame = {0};
    Machine m = {parser, arena_make(&parser->context->pool), .frame = &frame, .runs_any_function = true};
    Pointer object = add_object(&m, variable->type->size, true, (AddressConstant){.decl = variable});
    initialize(&m, object, variable->type, variable->initializer);
    if (!m.has_failed) {
        uint8_t *bytes = arena_copy(parser->arena, bytes_at(&m, object, 0), variable->type->size);
        AddressList addresses = {0};
        take_addresses(&m, variable->type, bytes, 0, &addresses);
        data = arena_copy(parser->arena, &(StaticData){{bytes, variable->type->size}, addresses.at, addresses.count},
                          sizeof *data);
    }
    arena_release(&m.arena);
    return m.has_failed ? NULL : data;
}
