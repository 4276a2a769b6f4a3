/* The builtins that only x86-64 has. */
#include "base/bits.h"
#include "c/builtin_table.h"

#include <string.h>
#include <sys/platform/x86.h>

static const struct {
    const char *name;
    int index;
} features[] = {
    {"cmov", x86_cpu_CMOV},
    {"mmx", x86_cpu_MMX},
    {"sse", x86_cpu_SSE},
    {"sse2", x86_cpu_SSE2},
    {"sse3", x86_cpu_SSE3},
    {"ssse3", x86_cpu_SSSE3},
    {"sse4.1", x86_cpu_SSE4_1},
    {"sse4.2", x86_cpu_SSE4_2},
    {"sse4a", x86_cpu_SSE4A},
    {"popcnt", x86_cpu_POPCNT},
    {"lzcnt", x86_cpu_LZCNT},
    {"movbe", x86_cpu_MOVBE},
    {"aes", x86_cpu_AES},
    {"pclmul", x86_cpu_PCLMULQDQ},
    {"sha", x86_cpu_SHA},
    {"rdrnd", x86_cpu_RDRAND},
    {"rdseed", x86_cpu_RDSEED},
    {"adx", x86_cpu_ADX},
    {"f16c", x86_cpu_F16C},
    {"fma", x86_cpu_FMA},
    {"fma4", x86_cpu_FMA4},
    {"xop", x86_cpu_XOP},
    {"bmi", x86_cpu_BMI1},
    {"bmi2", x86_cpu_BMI2},
    {"avx", x86_cpu_AVX},
    {"avx2", x86_cpu_AVX2},
    {"avxvnni", x86_cpu_AVX_VNNI},
    {"gfni", x86_cpu_GFNI},
    {"vaes", x86_cpu_VAES},
    {"vpclmulqdq", x86_cpu_VPCLMULQDQ},
    {"avx512f", x86_cpu_AVX512F},
    {"avx512vl", x86_cpu_AVX512VL},
    {"avx512bw", x86_cpu_AVX512BW},
    {"avx512dq", x86_cpu_AVX512DQ},
    {"avx512cd", x86_cpu_AVX512CD},
    {"avx512ifma", x86_cpu_AVX512_IFMA},
    {"avx512vbmi", x86_cpu_AVX512_VBMI},
    {"avx512vbmi2", x86_cpu_AVX512_VBMI2},
    {"avx512vnni", x86_cpu_AVX512_VNNI},
    {"avx512bitalg", x86_cpu_AVX512_BITALG},
    {"avx512bf16", x86_cpu_AVX512_BF16},
    {"avx512vpopcntdq", x86_cpu_AVX512_VPOPCNTDQ},
};

static Expr *check_cpu_supports(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call)
{
    const StringLiteral *name = string_of(call->arguments[0]);
    if (!name)
        return wrong_argument(parser, call->arguments[0], "a string literal");
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (strcmp(features[i].name, (const char *)name->bytes.at) == 0) {
            call->arguments[0] = int_literal(parser, features[i].index, call->loc);
            return finish_builtin(parser, info, call, basic_type(parser, CTYPE_BOOL));
        }
    }
    return fail_at(parser, call->arguments[0]->loc, "unknown processor feature '%s'", (const char *)name->bytes.at);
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
