/* The device's side of a lambda that host code has passed to a kernel.
 *
 * The function around it is never parsed. The host's compiler has put what the lambda takes from it in the arguments of
 * the class `__heddle_lambda`, which the kernel's symbol spells out. lib/cuda/language.h describes them. */
#include "front/cxx/cxx.h"
#include "front/cxx/outline/device_lambda.h"
#include "front/tree/constant.h"

enum { LAMBDA_IDENTITY, LAMBDA_KEY, LAMBDA_SIZE, LAMBDA_ALIGNMENT, LAMBDA_LOCALS, LAMBDA_ARGUMENT_COUNT };
enum {
    LOCAL_ITS_TYPE,
    LOCAL_KEY,
    LOCAL_SIZE,
    LOCAL_ALIGNMENT,
    LOCAL_IS_CONSTANT,
    LOCAL_ITS_VALUE,
    LOCAL_ARGUMENT_COUNT
};

typedef struct HostLambda {
    Class *closure;
    DeviceLambda tokens;
    OutlineList around;
    SourceLoc loc;
} HostLambda;

/* What the host says of one name. */
typedef struct HostLocal {
    const CType *type;
    Identifier *name;                 /* null if this side's text lacks it */
    uint64_t key, size, alignment;    /* a type has no size, and the enclosing class no key */
    const TemplateArgument *constant; /* or null */
} HostLocal;

typedef Array(HostLocal) HostLocals;

static Identifier *name_with_key(Parser *parser, const HostLambda *lambda, uint64_t key)
{
    if (key == key_of_name(parser->cxx->this_name))
        return parser->cxx->this_name;
    for (TokenIndex at = array_last(&lambda->around).first; at < lambda->tokens.end; at++) {
        const Token *token = token_at(&parser->cxx->tokens, at);
        if (token->kind == TOKEN_IDENTIFIER && key_of_name(token->identifier) == key)
            return token->identifier;
    }
    return NULL;
}

static HostLocals read_locals(Parser *parser, const HostLambda *lambda)
{
    ArgumentList described = lambda->closure->arguments.at[LAMBDA_LOCALS].pack;
    HostLocals locals = {0};
    for (uint32_t i = 0; i < described.count; i++) {
        const CType *type = library_argument(described.at[i].type, "__heddle_local", LOCAL_ITS_TYPE);
        if (!type || class_of(described.at[i].type)->arguments.count != LOCAL_ARGUMENT_COUNT)
            continue;
        const TemplateArgument *facts = class_of(described.at[i].type)->arguments.at;
        HostLocal local = {type, .key = (uint64_t)facts[LOCAL_KEY].value, .size = (uint64_t)facts[LOCAL_SIZE].value,
                           .alignment = (uint64_t)facts[LOCAL_ALIGNMENT].value};
        local.name = name_with_key(parser, lambda, local.key);
        local.constant = facts[LOCAL_IS_CONSTANT].value && IS_AMONG(type->kind, CTYPE_BOOL, CTYPES_STANDARD_INTEGER)
                             ? &facts[LOCAL_ITS_VALUE]
                             : NULL;
        array_push(&parser->scratch, &locals, local);
    }
    return locals;
}

/* ---- The scopes around it ---- */

static Entity constant_entity(Parser *parser, const HostLocal *local, SourceLoc loc)
{
    const CType *type = qualified(parser, local->type, QUALIFIER_CONST);
    Decl *decl = new_variable(parser, local->name->name, type, STORAGE_AUTOMATIC, loc);
    Expr *value = make_integer(parser, wrap_to_type(local->constant->value, type), local->type, loc);
    decl->initializer = initializer_of(parser, value);
    return (Entity){ENTITY_VALUE, .type = type, .decl = decl};
}

static NameScope *bind_locals(Parser *parser, NameScope *parent, HostLocals locals, SourceLoc loc)
{
    NameScope *scope = new_scope(parser, SCOPE_ARGUMENTS, parent);
    for (uint32_t i = 0; i < locals.count; i++) {
        const HostLocal *local = &locals.at[i];
        if (local->name && !local->size)
            declare_name(parser, scope, local->name, (Entity){ENTITY_TYPE, .type = local->type});
        else if (local->name && local->constant)
            declare_name(parser, scope, local->name, constant_entity(parser, local, loc));
    }
    return scope;
}

/* The namespace or class of the function. */
static NameScope *find_home(Parser *parser, const HostLambda *lambda, HostLocals locals)
{
    NameScope *home = parser->cxx->global;
    for (uint32_t i = 0; i < lambda->around.count && lambda->around.at[i].kind != OUTLINE_OTHER; i++) {
        if (lambda->around.at[i].kind == OUTLINE_NAMESPACE)
            home = enter_namespace(parser, home, &lambda->around.at[i]);
    }
    for (uint32_t i = 0; i < locals.count; i++) {
        if (!locals.at[i].key && class_of(locals.at[i].type))
            return class_of(locals.at[i].type)->scope;
    }
    const Outline *function = &array_last(&lambda->around);
    if (!function->is_qualified)
        return home;
    parser->cxx->context.scope = bind_locals(parser, home, locals, lambda->loc);
    seek(parser, function->name_start);
    NameScope *qualifier = parse_cxx_name(parser, NAME_DECLARED, NULL).qualifier;
    return qualifier ? qualifier : home;
}

/* One that names something of the host's library is left out. */
static void repeat_usings(Parser *parser, const HostLambda *lambda)
{
    LocalList locals =
        locals_in_scope(&parser->cxx->tokens, array_last(&lambda->around).parameters, lambda->tokens.first);
    for (uint32_t i = 0; i < locals.count; i++) {
        if (locals.at[i].kind != LOCAL_USING)
            continue;
        Detour detour = begin_detour(parser, parser->cxx->context.scope, locals.at[i].at);
        parse_using(parser, parser->cxx->context.scope);
        take_errors(parser, detour.mark);
        end_detour(parser, &detour);
    }
}

/* ---- The closure ---- */

static void add_capture(Parser *parser, const HostLambda *lambda, const HostLocal *local, FieldList *fields)
{
    const CType *type = local->type;
    if (!require_complete(parser, type, lambda->loc, "captured variable"))
        return;
    if (type->size != local->size || type->alignment != local->alignment)
        error_at(parser, lambda->loc, "this lambda captures a %s, which the host lays out in another way",
                 quoted(parser, type));
    const Name *member = intern_format(&parser->context->names, "capture.%u", fields->count);
    array_push(&parser->scratch, fields, (Field){.member = {.name = member, .type = type, .loc = lambda->loc}});
    const Entity *constant = local->name && local->constant ? look_up_local(parser, local->name) : NULL;
    if (local->name)
        declare_name(
            parser, lambda->closure->scope, local->name,
            (Entity){ENTITY_FIELD, .type = type, .member = member, .captured = constant, .record = lambda->closure});
}

/* After the captures comes what only the host needs. */
static void add_rest(Parser *parser, const HostLambda *lambda, FieldList *fields)
{
    uint64_t end = 0, size = (uint64_t)lambda->closure->arguments.at[LAMBDA_SIZE].value;
    for (uint32_t i = 0; i < fields->count; i++)
        end = align_up(end, fields->at[i].member.type->alignment) + fields->at[i].member.type->size;
    const CType *rest = ctype_array(parser->types, basic_type(parser, CTYPE_CHAR), size - min_u64(end, size));
    if (rest->size >= lambda->closure->attributes.alignment)
        array_push(
            &parser->scratch, fields,
            (Field){
                .member = {.name = intern_string(&parser->context->names, "rest"), .type = rest, .loc = lambda->loc}});
}

static void define_host_closure(Parser *parser, const HostLambda *lambda)
{
    Class *closure = lambda->closure;
    Mark start = mark(parser);
    HostLocals locals = read_locals(parser, lambda);
    NameScope *bound = bind_locals(parser, find_home(parser, lambda, locals), locals, lambda->loc);
    closure->scope->parent = parser->cxx->context.scope = new_scope(parser, SCOPE_BLOCK, bound);
    repeat_usings(parser, lambda);
    FieldList fields = {0};
    for (uint32_t i = 0; i < locals.count; i++) {
        if (locals.at[i].size)
            add_capture(parser, lambda, &locals.at[i], &fields);
    }
    if (has_failed_since(parser, start))
        return;
    closure->attributes.alignment = (uint32_t)closure->arguments.at[LAMBDA_ALIGNMENT].value;
    add_rest(parser, lambda, &fields);
    define_closure(parser, closure, lambda->tokens.first, fields);
    if (closure->tag->type->size != (uint64_t)closure->arguments.at[LAMBDA_SIZE].value)
        error_at(parser, lambda->loc, "the host lays out this lambda's captures in another way");
}

void adopt_host_lambda(Parser *parser, Class *record)
{
    if (!library_argument(record->tag->type, "__heddle_lambda", LAMBDA_IDENTITY) ||
        record->arguments.count != LAMBDA_ARGUMENT_COUNT)
        return;
    const CxxTokens *tokens = &parser->cxx->tokens;
    DeviceLambdas all = find_device_lambdas(tokens, parser->context->sources);
    HostLambda lambda = {.closure = record};
    for (uint32_t i = 0; i < all.count; i++) {
        if (all.at[i].key == (uint64_t)record->arguments.at[LAMBDA_KEY].value)
            lambda.tokens = all.at[i];
    }
    lambda.around = outlines_around(tokens, lambda.tokens.first);
    lambda.loc = token_at(tokens, lambda.tokens.first)->loc;
    Detour detour = begin_apart(parser, parser->cxx->global, 0, NULL);
    record->request = NULL;
    record->tag->name = intern_string(&parser->context->names, "(lambda)");
    if (lambda.around.count && array_last(&lambda.around).kind == OUTLINE_FUNCTION)
        define_host_closure(parser, &lambda);
    else
        error_at(parser, 0, "a kernel is given a lambda that only the host's side of the source has");
    record->failure = end_detour(parser, &detour);
    record->opening = record->completion = FINISHED;
}
