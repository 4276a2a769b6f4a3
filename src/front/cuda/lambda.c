/* A `__device__` lambda in host code becomes an object whose type describes it, using <heddle/host_only.h>:
 *
 *     [=] __device__ (int i) { y[i] = T(n); }
 *
 *     ({ struct captures { box<typeof(y)> _0; box<typeof(n)> _1; };
 *        maker<key, local<typeof(y), "y", ...>, local<typeof(n), "n", ...>, local<T, "T">>::make(captures{y, n}, call);
 * })
 *
 * So the C++ compiler works out each type, size and constant, and a kernel's symbol carries them to the device's side.
 * `call` is the lambda as written, if the host may call it too. */
#include "front/cuda/rewriter.h"
#include "front/cxx/outline/header.h"

#include <string.h>

typedef struct Description {
    Rewriter *rewriter;
    const DeviceLambda *lambda;
    OutlineList around;
    Map described; /* by name */
    uint32_t value_count;
    Buffer setup, fields, values, locals;
} Description;

static void describe_type(Description *d, const char *type, uint64_t key)
{
    buffer_printf(&d->locals, ", ::__heddle_local<%s, %lluULL>", type, (unsigned long long)key);
}

static void describe_value(Description *d, const char *value, uint64_t key, bool may_be_constant)
{
    Arena *arena = d->rewriter->arena;
    const char *box = arena_printf(arena, "__heddle_box_%u_%u", d->lambda->first, d->value_count);
    buffer_printf(&d->setup, "typedef typename ::__heddle_plain<__typeof__(%s)>::box %s; ", value, box);
    buffer_printf(&d->fields, "%s _%u; ", box, d->value_count++);
    buffer_printf(&d->values, "%s::copy(%s), ", box, value);
    const char *number = arena_printf(arena, "::__heddle_integer<typename %s::type>::of(%s)", box, value);
    buffer_printf(&d->locals, ", ::__heddle_local<typename %s::type, %lluULL, sizeof(%s), alignof(%s)", box,
                  (unsigned long long)key, box, box);
    if (may_be_constant)
        buffer_printf(&d->locals, ", __builtin_constant_p(%s), (__builtin_constant_p(%s) ? %s : 0)", number, number,
                      number);
    buffer_puts(&d->locals, ">");
}

/* ---- The names that it takes from the function ---- */

static LocalKind kind_of_template_parameter(const Description *d, const Identifier *name)
{
    const CxxTokens *tokens = &d->rewriter->tokens;
    TemplateParameters parameters = {0};
    for (uint32_t i = 0; i < d->around.count; i++) {
        TokenIndex header = d->around.at[i].header;
        for (uint32_t k = 0; k < d->around.at[i].header_count && header; k++)
            header = read_template_header(tokens, header, &parameters);
    }
    for (uint32_t i = 0; i < parameters.count; i++) {
        if (parameters.at[i].name == name && !parameters.at[i].is_pack && parameters.at[i].kind != ARGUMENT_TEMPLATE)
            return parameters.at[i].kind == ARGUMENT_TYPE ? LOCAL_TYPE : LOCAL_VALUE;
    }
    return LOCAL_NONE;
}

static void describe_name(Description *d, TokenIndex at)
{
    const CxxTokens *tokens = &d->rewriter->tokens;
    const Identifier *name = token_at(tokens, at)->identifier;
    if (!is_unqualified_name(tokens, at) || map_get(&d->described, name->name->id).number)
        return;
    Local local = find_local(tokens, locals_in_scope(tokens, array_last(&d->around).parameters, at), at);
    if (local.at >= head_of_lambda(tokens, d->lambda->first))
        return;
    map_slot(d->rewriter->arena, &d->described, name->name->id)->number = true;
    LocalKind kind = local.kind ? local.kind : kind_of_template_parameter(d, name);
    if (kind == LOCAL_TYPE)
        describe_type(d, name->name->text, key_of_name(name));
    else if (kind == LOCAL_VALUE)
        describe_value(d, name->name->text, key_of_name(name), true);
}

static void describe_names(Description *d)
{
    const CxxTokens *tokens = &d->rewriter->tokens;
    for (TokenIndex at = after_group(tokens, d->lambda->first); at < d->lambda->end; at++)
        describe_name(d, at);
    /* The device finds the function's class by its qualifier, or else is told it. */
    const Outline *function = &array_last(&d->around), *outer = d->around.count > 1 ? function - 1 : NULL;
    for (TokenIndex at = function->name_start; at < function->name; at++)
        describe_name(d, at);
    if (outer && outer->tag_name)
        describe_type(d, token_text(d->rewriter, outer->tag_name), 0);
}

/* ---- Its list of captures ---- */

typedef struct CaptureList {
    TokenIndex reference; /* the first `&`; or 0 */
    bool has_initializer;
} CaptureList;

/* `this`, and those that have initializers. The other names are found where they are used. */
static CaptureList describe_captures(Description *d)
{
    const CxxTokens *tokens = &d->rewriter->tokens;
    CaptureList list = {0};
    TokenIndex closing = tokens->partners.at[d->lambda->first];
    for (TokenIndex at = d->lambda->first + 1, end; at < closing; at = end + 1) {
        end = end_of_element(tokens, at, false);
        if (kind_at(tokens, at) == TOKEN_AMPERSAND) {
            list.reference = list.reference ? list.reference : at;
        } else if (kind_at(tokens, end - 1) == KEYWORD_THIS && end - at <= 2) {
            describe_value(d, end - at == 2 ? "*this" : "this", key_of_name(token_at(tokens, end - 1)->identifier),
                           false);
        } else if (kind_at(tokens, at) == TOKEN_IDENTIFIER && end > at + 1 &&
                   kind_at(tokens, at + 1) != TOKEN_ELLIPSIS) {
            const Identifier *name = token_at(tokens, at)->identifier;
            const char *kept = arena_printf(d->rewriter->arena, "__heddle_initial_%u", at);
            buffer_printf(&d->setup, "auto %s %s; ", kept, text_between(d->rewriter, at + 1, end));
            describe_value(d, kept, key_of_name(name), false);
            map_slot(d->rewriter->arena, &d->described, name->name->id)->number = true;
            list.has_initializer = true;
        }
    }
    return list;
}

/* ---- The expression ---- */

static void write_object(Description *d)
{
    Rewriter *rewriter = d->rewriter;
    const DeviceLambda *lambda = d->lambda;
    /* Two local classes of one name would get numbers in their symbols, which a demangler can misread. */
    const char *captures = arena_printf(rewriter->arena, "__heddle_captures_%u", lambda->first);
    const char *start = arena_printf(
        rewriter->arena, "__extension__({ %sstruct %s { %s}; ::__heddle_lambda_maker<%lluULL%s>::make(%s{%s}, %s",
        buffer_string(&d->setup), captures, buffer_string(&d->fields), (unsigned long long)lambda->key,
        buffer_string(&d->locals), captures, buffer_string(&d->values),
        lambda->is_also_for_host ? "[" : "::__heddle_no_call()); })");
    replace_tokens(rewriter, lambda->first, lambda->is_also_for_host ? lambda->first + 1 : lambda->end, start);
    if (lambda->is_also_for_host)
        replace_token(rewriter, lambda->end - 1, "}); })");
}

static void rewrite_lambda(Rewriter *rewriter, const DeviceLambda *lambda)
{
    Arena *arena = rewriter->arena;
    Description d = {rewriter,
                     lambda,
                     outlines_around(&rewriter->tokens, lambda->first),
                     .setup = buffer_make(arena),
                     .fields = buffer_make(arena),
                     .values = buffer_make(arena),
                     .locals = buffer_make(arena)};
    const Outline *function = d.around.count && array_last(&d.around).body ? &array_last(&d.around) : NULL;
    if (!function || function->kind != OUTLINE_FUNCTION) {
        if (!lambda->is_also_for_host)
            report_error(rewriter->diagnostics, loc_at(rewriter, lambda->first),
                         "a '__device__' lambda must be inside a function");
        return;
    }
    CaptureList captures = describe_captures(&d);
    /* Such a lambda still serves the host. */
    if (lambda->is_also_for_host &&
        (captures.reference || captures.has_initializer || function->words & (WORD_CONSTEXPR | WORD_DEVICE)))
        return;
    describe_names(&d);
    if (captures.reference && d.value_count)
        report_error(rewriter->diagnostics, loc_at(rewriter, captures.reference),
                     "a '__device__' lambda in host code cannot capture by reference");
    write_object(&d);
}

void rewrite_device_lambdas(Rewriter *rewriter, Sources *sources)
{
    DeviceLambdas lambdas = find_device_lambdas(&rewriter->tokens, sources);
    for (uint32_t i = 0; i < lambdas.count; i++) {
        if (!is_replaced(rewriter, lambdas.at[i].first))
            rewrite_lambda(rewriter, &lambdas.at[i]);
    }
}

/* ---- In a demangled name ---- */

const char *without_host_closures(Arena *arena, const char *name)
{
    static const char opening[] = "__heddle_closure<", closing[] = "__heddle_end>";
    Buffer out = buffer_make(arena);
    for (const char *start; (start = strstr(name, opening));) {
        buffer_append(&out, name, (size_t)(start - name));
        name = start;
        for (uint32_t depth = 0; *name && (depth || name == start); name++) {
            depth += strncmp(name, opening, strlen(opening)) == 0;
            if (strncmp(name, closing, strlen(closing)) == 0 && !--depth)
                name += strlen(closing) - 1;
        }
        uint64_t identity = key_of_text((Bytes){(const uint8_t *)start, (size_t)(name - start)});
        buffer_printf(&out, "%s%lluULL>", opening, (unsigned long long)identity);
    }
    buffer_puts(&out, name);
    return buffer_string(&out);
}
