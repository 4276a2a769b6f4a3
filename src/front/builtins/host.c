/* The builtins that only x86-64 has. */
#include "front/builtins/table.h"
#include "ir/cpu.h"

static Expr *check_cpu_supports(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const StringLiteral *name = string_of(call->arguments[0]);
    if (!name)
        return wrong_argument(parser, call->arguments[0], "a string literal");
    Feature feature;
    if (!feature_from_name((const char *)name->bytes.at, &feature))
        return fail_at(parser, call->arguments[0]->loc, "unknown processor feature '%s'", (const char *)name->bytes.at);
    call->arguments[0] = int_literal(parser, (int)feature_rows[feature].cpuid_bit, call->loc);
    return finish_builtin(parser, info, call, basic_type(parser, CTYPE_BOOL));
}

/* The C library has looked at the processor before any of the program runs. */
static Expr *check_cpu_init(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    return make_cast(parser, int_literal(parser, 0, call->loc), basic_type(parser, info->kind), call->loc);
}

static Expr *check_without_arguments(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const CType *type = basic_type(parser, info->kind);
    return finish_builtin(parser, info, call,
                          info->builtin == BUILTIN_THREAD_POINTER ? ctype_pointer(parser->types, type) : type);
}

const BuiltinInfo host_builtins[] = {
    ROW("cpu_init", check_cpu_init, 0, .kind = CTYPE_VOID),
    ROW("cpu_supports", check_cpu_supports, 1, .builtin = BUILTIN_CPU_SUPPORTS),
    ROW("flt_rounds", check_without_arguments, 0, BUILTIN_ROUNDING_MODE, .kind = CTYPE_INT),
    ROW("ia32_pause", check_without_arguments, 0, BUILTIN_PAUSE, .kind = CTYPE_VOID),
    ROW("ia32_rdtsc", check_without_arguments, 0, BUILTIN_CYCLE_COUNTER, .kind = CTYPE_ULLONG),
    ROW("thread_pointer", check_without_arguments, 0, BUILTIN_THREAD_POINTER, .kind = CTYPE_VOID),
    ROW("unwind_init", check_without_arguments, 0, BUILTIN_SAVE_REGISTERS, .kind = CTYPE_VOID),
    {0},
};
