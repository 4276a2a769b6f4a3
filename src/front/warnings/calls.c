/* Calls whose arguments do not suit what is known of the function. */
#include "base/bits.h"
#include "front/check.h"

#include <string.h>

/* The array variable or member that a pointer is the start of; or null. */
static const Expr *array_at(const Expr *pointer)
{
    pointer = without_conversions(pointer);
    bool is_array = pointer->kind == EXPR_ADDRESS && pointer->operand->type->kind == CTYPE_ARRAY;
    return is_array && pointer->operand->kind == EXPR_DECL && pointer->operand->type->size ? pointer->operand : NULL;
}

static void warn_if_too_small(Parser *parser, const Expr *call, Int128 size)
{
    const Expr *array = array_at(call->arguments[0]);
    if (array && size > array->type->size)
        warn_at(parser, WARNING_FORTIFY_SOURCE, call->loc, "'%s' may write %llu bytes to an array of %llu",
                named_callee(call)->name->text, (unsigned long long)size, (unsigned long long)array->type->size);
}

/* For the likes of memcpy, whose last argument is a size. */
static void check_sized(Parser *parser, const Expr *call)
{
    const Expr *size = without_conversions(call->arguments[2]);
    const char *name = named_callee(call)->name->text;
    const Decl *measured = size->is_sizeof && size->measured ? variable_of(size->measured) : NULL;
    for (uint32_t i = 0; i < 2 && measured && measured->type->kind == CTYPE_POINTER; i++) {
        if (variable_of(without_conversions(call->arguments[i])) == measured &&
            measured->type->element->size != measured->type->size) {
            warn_at(parser, WARNING_SIZEOF_POINTER_MEMACCESS, size->loc,
                    "'%s' is given the size of the pointer '%s', not of what it points to", name, measured->name->text);
            return;
        }
    }
    if (IS_AMONG(size->kind, EXPRS_COMPARISON))
        warn_at(parser, WARNING_MEMSIZE_COMPARISON, size->loc,
                "the size passed to '%s' is a comparison; is a ')' out of place?", name);
}

static void check_sized_write(Parser *parser, const Expr *call)
{
    check_sized(parser, call);
    if (call->arguments[2]->kind == EXPR_INTEGER)
        warn_if_too_small(parser, call, call->arguments[2]->integer);
}

static void check_memset(Parser *parser, const Expr *call)
{
    const Expr *size = call->arguments[2], *value = call->arguments[1];
    check_sized_write(parser, call);
    if (size->kind == EXPR_INTEGER && !size->integer && !size->is_folded && is_written_out(size) &&
        !(value->kind == EXPR_INTEGER && !value->integer))
        warn_at(parser, WARNING_MEMSET_TRANSPOSED_ARGS, size->loc,
                "the size passed to 'memset' is 0; are the last two arguments swapped?");
}

static void check_strcpy(Parser *parser, const Expr *call)
{
    const StringLiteral *text = string_of(call->arguments[1]);
    if (text)
        warn_if_too_small(parser, call, (Int128)strlen((const char *)text->bytes.at) + 1);
}

static void check_snprintf(Parser *parser, const Expr *call)
{
    if (call->arguments[1]->kind == EXPR_INTEGER)
        warn_if_too_small(parser, call, call->arguments[1]->integer);
}

static void check_free(Parser *parser, const Expr *call)
{
    const Expr *pointer = without_conversions(call->arguments[0]);
    if (pointer->kind == EXPR_ADDRESS && (pointer->operand->kind == EXPR_DECL || pointer->operand->kind == EXPR_STRING))
        warn_at(parser, WARNING_FREE_NONHEAP_OBJECT, pointer->loc, "'free' of an object that is not on the heap");
}

static void check_abs(Parser *parser, const Expr *call)
{
    const CType *type = without_conversions(call->arguments[0])->type;
    if (ctype_is_floating(type) || (ctype_is_integer(type) && type->size > call->type->size))
        warn_at(parser, WARNING_ABSOLUTE_VALUE, call->loc, "'abs' cuts its argument of type %s to 'int'; use '%s'",
                quoted(parser, type), ctype_is_floating(type) ? "fabs" : "labs");
}

static const struct {
    const char *name;
    uint32_t parameter_count;
    void (*check)(Parser *parser, const Expr *call);
} library_checks[] = {
    {"memcpy", 3, check_sized_write},  {"memmove", 3, check_sized_write},
    {"strncpy", 3, check_sized_write}, {"memset", 3, check_memset},
    {"memcmp", 3, check_sized},        {"strncmp", 3, check_sized},
    {"strcpy", 2, check_strcpy},       {"snprintf", 3, check_snprintf},
    {"free", 1, check_free},           {"abs", 1, check_abs},
};

static void check_library_call(Parser *parser, const Expr *call, const Decl *callee)
{
    const char *name = callee->name->text;
    for (size_t i = 0; i < COUNT_OF(library_checks); i++) {
        if (*name == *library_checks[i].name && callee->type->parameter_count == library_checks[i].parameter_count &&
            strcmp(name, library_checks[i].name) == 0)
            library_checks[i].check(parser, call);
    }
}

static void check_attributes(Parser *parser, const Expr *call, const DeclDetails *details)
{
    for (uint32_t i = 0; i < call->argument_count && i < 64 && is_live(parser); i++) {
        const Expr *argument = call->arguments[i];
        if (details->nonnull_parameters >> i & 1 && argument->kind == EXPR_CONVERT &&
            is_null_constant(without_conversions(argument)))
            warn_at(parser, WARNING_NONNULL, start_of(argument),
                    "null passed to a callee that requires a non-null argument");
    }
    if (details->format_parameter && details->format_parameter <= call->argument_count && warns(parser, WARNING_FORMAT))
        check_format(parser, call, details);
}

void warn_about_call(Parser *parser, const Expr *call)
{
    enum { MAX_COMPARED_ARGUMENTS = 16 };
    for (uint32_t i = 1; call->changes_variable && i < min_u32(call->argument_count, MAX_COMPARED_ARGUMENTS); i++) {
        for (uint32_t j = 0; j < i; j++)
            warn_if_unsequenced(parser, call->arguments[j], call->arguments[i]);
    }
    const Decl *callee = named_callee(call);
    if (!callee || callee->kind != DECL_FUNCTION)
        return;
    if (callee->details)
        check_attributes(parser, call, callee->details);
    if (callee->type->has_prototype) {
        if (callee->linkage == CLINKAGE_EXTERNAL && !callee->is_defined && !parser->options->no_builtins &&
            is_live(parser))
            check_library_call(parser, call, callee);
    } else if (callee->body && call->argument_count != callee->type->parameter_count) {
        warn_at(parser, WARNING_DEPRECATED_NON_PROTOTYPE, call->loc, "too %s arguments in call to '%s'",
                call->argument_count < callee->type->parameter_count ? "few" : "many", callee->name->text);
    }
}
