/* The predefined macros. Only what is true of Heddle and of the target is defined. */
#include "base/bits.h"
#include "front/identity.h"
#include "front/preprocessor/preprocessor.h"
#include "ir/target.h"

#include <string.h>

/* A name, then a space and the value. */
static const char *const compiler_macros[] = {
    ("__VERSION__ \"Heddle, compatible with Clang " CLANG_VERSION "\""),
    "__clang__ 1",
    ("__clang_major__ " CLANG_MAJOR),
    ("__clang_minor__ " CLANG_MINOR),
    "__clang_patchlevel__ 0",
    ("__clang_version__ \"" CLANG_VERSION " (Heddle)\""),
    "__clang_literal_encoding__ \"UTF-8\"",
    "__clang_wide_literal_encoding__ \"UTF-32\"",
    "__GNUC__ 4",
    "__GNUC_MINOR__ 2",
    "__GNUC_PATCHLEVEL__ 1",
};

static const char *const common_macros[] = {
    "__heddle__ 1",
    "__ELF__ 1",
    "__LP64__ 1",
    "_LP64 1",
    "__CHAR_BIT__ 8",
    "__BOOL_WIDTH__ 1",
    "__POINTER_WIDTH__ 64",
    "__LLONG_WIDTH__ 64",
    "__BIGGEST_ALIGNMENT__ 16",
    "__ORDER_LITTLE_ENDIAN__ 1234",
    "__ORDER_BIG_ENDIAN__ 4321",
    "__ORDER_PDP_ENDIAN__ 3412",
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__",
    "__LITTLE_ENDIAN__ 1",
    "__USER_LABEL_PREFIX__ ",
    "__REGISTER_PREFIX__ ",
    "__SIZEOF_SHORT__ 2",
    "__SIZEOF_INT__ 4",
    "__SIZEOF_LONG__ 8",
    "__SIZEOF_LONG_LONG__ 8",
    "__SIZEOF_INT128__ 16",
    "__SIZEOF_POINTER__ 8",
    "__SIZEOF_SIZE_T__ 8",
    "__SIZEOF_PTRDIFF_T__ 8",
    "__SIZEOF_WCHAR_T__ 4",
    "__SIZEOF_WINT_T__ 4",
    "__SIZEOF_FLOAT__ 4",
    "__SIZEOF_DOUBLE__ 8",
    "__SIZEOF_LONG_DOUBLE__ 16",
    "__CHAR16_TYPE__ unsigned short",
    "__CHAR32_TYPE__ unsigned int",
    "__WINT_UNSIGNED__ 1",
    "__WCHAR_MIN__ (-__WCHAR_MAX__ - 1)",
    "__WINT_MIN__ 0U",
    "__FLT_RADIX__ 2",
    "__FLT_EVAL_METHOD__ 0",
    "__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__",
    "__ATOMIC_RELAXED 0",
    "__ATOMIC_CONSUME 1",
    "__ATOMIC_ACQUIRE 2",
    "__ATOMIC_RELEASE 3",
    "__ATOMIC_ACQ_REL 4",
    "__ATOMIC_SEQ_CST 5",
    "__MEMORY_SCOPE_SYSTEM 0",
    "__MEMORY_SCOPE_DEVICE 1",
    "__MEMORY_SCOPE_WRKGRP 2",
    "__MEMORY_SCOPE_WVFRNT 3",
    "__MEMORY_SCOPE_SINGLE 4",
    "__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1",
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1",
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1",
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1",
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1",
};

static const char *const standard_macros[] = {
    "__STDC__ 1",
    "__STDC_UTF_16__ 1",
    "__STDC_UTF_32__ 1",
    "__STDC_EMBED_NOT_FOUND__ 0",
    "__STDC_EMBED_FOUND__ 1",
    "__STDC_EMBED_EMPTY__ 2",
};

static const char *const host_macros[] = {
    "__x86_64__ 1",
    "__x86_64 1",
    "__amd64__ 1",
    "__amd64 1",
    "__linux__ 1",
    "__linux 1",
    "__gnu_linux__ 1",
    "__unix__ 1",
    "__unix 1",
    "__SSE_MATH__ 1",
    "__SSE2_MATH__ 1",
    "__NO_MATH_INLINES 1",
    "__GCC_ASM_FLAG_OUTPUTS__ 1",
};

static const char *const lock_free_types[] = {
    "BOOL_LOCK_FREE",  "CHAR_LOCK_FREE", "CHAR16_T_LOCK_FREE", "CHAR32_T_LOCK_FREE", "WCHAR_T_LOCK_FREE",
    "SHORT_LOCK_FREE", "INT_LOCK_FREE",  "LONG_LOCK_FREE",     "LLONG_LOCK_FREE",    "POINTER_LOCK_FREE"};

typedef struct IntegerFacts {
    const char *type, *max, *width, *suffix;
} IntegerFacts;

static const IntegerFacts integer_facts[BASIC_CTYPE_COUNT] = {
    [CTYPE_SCHAR] = {"signed char", "127", "8", ""},
    [CTYPE_UCHAR] = {"unsigned char", "255", "8", ""},
    [CTYPE_SHORT] = {"short", "32767", "16", ""},
    [CTYPE_USHORT] = {"unsigned short", "65535", "16", ""},
    [CTYPE_INT] = {"int", "2147483647", "32", ""},
    [CTYPE_UINT] = {"unsigned int", "4294967295U", "32", "U"},
    [CTYPE_LONG] = {"long int", "9223372036854775807L", "64", "L"},
    [CTYPE_ULONG] = {"long unsigned int", "18446744073709551615UL", "64", "UL"},
    [CTYPE_LLONG] = {"long long int", "9223372036854775807LL", "64", "LL"},
};

static const struct {
    const char *name;
    CTypeKind kind;
    bool has_constants;
} integer_names[] = {
    {"SCHAR", .kind = CTYPE_SCHAR},
    {"SHRT", .kind = CTYPE_SHORT},
    {"INT", .kind = CTYPE_INT},
    {"LONG", .kind = CTYPE_LONG},
    {"LONG_LONG", .kind = CTYPE_LLONG},
    {"SIZE", .kind = CTYPE_ULONG},
    {"PTRDIFF", .kind = CTYPE_LONG},
    {"WCHAR", .kind = CTYPE_INT},
    {"WINT", .kind = CTYPE_UINT},
    {"SIG_ATOMIC", .kind = CTYPE_INT},
    {"INTPTR", .kind = CTYPE_LONG},
    {"UINTPTR", .kind = CTYPE_ULONG},
    {"INTMAX", CTYPE_LONG, .has_constants = true},
    {"UINTMAX", CTYPE_ULONG, .has_constants = true},
    {"INT8", CTYPE_SCHAR, .has_constants = true},
    {"UINT8", CTYPE_UCHAR, .has_constants = true},
    {"INT16", CTYPE_SHORT, .has_constants = true},
    {"UINT16", CTYPE_USHORT, .has_constants = true},
    {"INT32", CTYPE_INT, .has_constants = true},
    {"UINT32", CTYPE_UINT, .has_constants = true},
    {"INT64", CTYPE_LONG, .has_constants = true},
    {"UINT64", CTYPE_ULONG, .has_constants = true},
    {"INT_LEAST8", .kind = CTYPE_SCHAR},
    {"UINT_LEAST8", .kind = CTYPE_UCHAR},
    {"INT_LEAST16", .kind = CTYPE_SHORT},
    {"UINT_LEAST16", .kind = CTYPE_USHORT},
    {"INT_LEAST32", .kind = CTYPE_INT},
    {"UINT_LEAST32", .kind = CTYPE_UINT},
    {"INT_LEAST64", .kind = CTYPE_LONG},
    {"UINT_LEAST64", .kind = CTYPE_ULONG},
    /* As in glibc's <stdint.h>. */
    {"INT_FAST8", .kind = CTYPE_SCHAR},
    {"UINT_FAST8", .kind = CTYPE_UCHAR},
    {"INT_FAST16", .kind = CTYPE_LONG},
    {"UINT_FAST16", .kind = CTYPE_ULONG},
    {"INT_FAST32", .kind = CTYPE_LONG},
    {"UINT_FAST32", .kind = CTYPE_ULONG},
    {"INT_FAST64", .kind = CTYPE_LONG},
    {"UINT_FAST64", .kind = CTYPE_ULONG},
};

static const char *const floating_names[] = {"FLT16", "FLT", "DBL", "LDBL"};

static const struct {
    const char *property, *values[COUNT_OF(floating_names)];
} floating_facts[] = {
    {"_MANT_DIG__", {"11", "24", "53", "64"}},
    {"_DIG__", {"3", "6", "15", "18"}},
    {"_DECIMAL_DIG__", {"5", "9", "17", "21"}},
    {"_MIN_EXP__", {"(-13)", "(-125)", "(-1021)", "(-16381)"}},
    {"_MAX_EXP__", {"16", "128", "1024", "16384"}},
    {"_MIN_10_EXP__", {"(-4)", "(-37)", "(-307)", "(-4931)"}},
    {"_MAX_10_EXP__", {"4", "38", "308", "4932"}},
    {"_MAX__", {"6.5504e+4F16", "3.40282347e+38F", "1.7976931348623157e+308", "1.18973149535723176502e+4932L"}},
    {"_NORM_MAX__", {"__FLT16_MAX__", "__FLT_MAX__", "__DBL_MAX__", "__LDBL_MAX__"}},
    {"_MIN__", {"6.103515625e-5F16", "1.17549435e-38F", "2.2250738585072014e-308", "3.36210314311209350626e-4932L"}},
    {"_EPSILON__", {"9.765625e-4F16", "1.19209290e-7F", "2.2204460492503131e-16", "1.08420217248550443401e-19L"}},
    {"_DENORM_MIN__",
     {"5.9604644775390625e-8F16", "1.40129846e-45F", "4.9406564584124654e-324", "3.64519953188247460253e-4951L"}},
    {"_HAS_DENORM__", {"1", "1", "1", "1"}},
    {"_HAS_INFINITY__", {"1", "1", "1", "1"}},
    {"_HAS_QUIET_NAN__", {"1", "1", "1", "1"}},
};

static void define_all(Buffer *out, const char *const *macros, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, "#define ");
        buffer_puts(out, macros[i]);
        buffer_u8(out, '\n');
    }
}

static void define_if(Buffer *out, bool condition, const char *macro)
{
    define_all(out, &macro, condition);
}

static void define_property(Buffer *out, const char *subject, const char *property, const char *value)
{
    const char *const parts[] = {"#define __", subject, property, " ", value, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_puts(out, parts[i]);
}

void write_type_facts(Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(integer_names); i++) {
        const char *name = integer_names[i].name;
        const IntegerFacts *facts = &integer_facts[integer_names[i].kind];
        define_property(out, name, "_TYPE__", facts->type);
        define_property(out, name, "_MAX__", facts->max);
        define_property(out, name, "_WIDTH__", facts->width);
        if (integer_names[i].has_constants) {
            define_property(out, name, "_C_SUFFIX__", facts->suffix);
            define_property(out, name, *facts->suffix ? "_C(c) c ##" : "_C(c) c", facts->suffix);
        }
    }
    for (size_t i = 0; i < COUNT_OF(floating_names); i++) {
        for (size_t j = 0; j < COUNT_OF(floating_facts); j++)
            define_property(out, floating_names[i], floating_facts[j].property, floating_facts[j].values[i]);
    }
    for (size_t i = 0; i < COUNT_OF(lock_free_types); i++) {
        define_property(out, "GCC_ATOMIC_", lock_free_types[i], "2");
        define_property(out, "CLANG_ATOMIC_", lock_free_types[i], "2");
    }
}

static void define_target(Buffer *out, const COptions *options)
{
    Target target = *options->target;
    if (target.arch == ARCH_NVPTX) {
        buffer_printf(out, "#define __NVPTX__ 1\n#define __PTX__ 1\n#define __CUDA_ARCH__ %u0\n", target.sm);
    } else if (target.arch == ARCH_AMDGPU) {
        const char *processor = target_processor_name(target);
        buffer_puts(out, "#define __AMD__ 1\n#define __AMDGPU__ 1\n#define __AMDGCN__ 1\n");
        buffer_printf(out, "#define __%s__ 1\n#define __amdgcn_processor__ \"%s\"\n", processor, processor);
        buffer_printf(out, "#define __GFX%.*s__ 1\n", (int)strlen(processor + strlen("gfx")) - 2,
                      processor + strlen("gfx"));
    } else if (target.arch == ARCH_BLOCKS) {
        buffer_puts(out, "#define __HEDDLE_BLOCKS__ 1\n");
    } else {
        define_all(out, host_macros, COUNT_OF(host_macros));
        for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
            if (feature_rows[feature].macro && has_feature(target.cpu.assumed, feature))
                buffer_printf(out, "#define %s 1\n", feature_rows[feature].macro);
        }
        define_if(out, options->host.code_model == CODE_MODEL_SMALL, "__code_model_small__ 1");
        define_if(out, options->host.code_model == CODE_MODEL_MEDIUM, "__code_model_medium__ 1");
        define_if(out, !options->is_strict, "linux 1");
        define_if(out, !options->is_strict, "unix 1");
    }
    define_if(out, target_is_gpu(target) || has_feature(target.cpu.assumed, FEATURE_FMA), "__FP_FAST_FMA 1");
    define_if(out, target_is_gpu(target) || has_feature(target.cpu.assumed, FEATURE_FMA), "__FP_FAST_FMAF 1");
}

static void define_modes(Buffer *out, const Preprocessor *pp)
{
    const COptions *options = pp->options;
    bool has_old_inline = options->gnu89_inline || pp->standard < STANDARD_C99;
    define_if(out, true, has_old_inline ? "__GNUC_GNU_INLINE__ 1" : "__GNUC_STDC_INLINE__ 1");
    define_if(out, true, options->optimize ? "__OPTIMIZE__ 1" : "__NO_INLINE__ 1");
    define_if(out, true, options->finite_math ? "__FINITE_MATH_ONLY__ 1" : "__FINITE_MATH_ONLY__ 0");
    define_if(out, options->is_strict, "__STRICT_ANSI__ 1");
    define_if(out, options->char_is_unsigned, "__CHAR_UNSIGNED__ 1");
    define_if(out, options->optimize_size, "__OPTIMIZE_SIZE__ 1");
    define_if(out, options->fast_math, "__FAST_MATH__ 1");
    define_if(out, options->fast_math || options->no_math_errno, "__NO_MATH_ERRNO__ 1");
    define_if(out, options->is_pic || options->is_pie, "__PIC__ 2");
    define_if(out, options->is_pic || options->is_pie, "__pic__ 2");
    define_if(out, options->is_pie, "__PIE__ 2");
    define_if(out, options->is_pie, "__pie__ 2");
    define_if(out, options->stack_protection == 1, "__SSP__ 1");
    define_if(out, options->stack_protection == 2, "__SSP_STRONG__ 2");
    define_if(out, options->stack_protection == 3, "__SSP_ALL__ 3");
    define_if(out, options->host.has_exceptions, "__EXCEPTIONS 1");
    if (options->host.flow_protection)
        buffer_printf(out, "#define __CET__ %d\n", options->host.flow_protection);
    define_if(out, options->pthread, "_REENTRANT 1");
}

void write_predefined_macros(const Preprocessor *pp, Buffer *out)
{
    const COptions *options = pp->options;
    CStandard standard = pp->standard;
    define_all(out, standard_macros, COUNT_OF(standard_macros));
    define_if(out, true, options->is_freestanding ? "__STDC_HOSTED__ 0" : "__STDC_HOSTED__ 1");
    define_if(out, options->is_assembly, "__ASSEMBLER__ 1");
    define_if(out, options->openmp, "_OPENMP 201811");
    if (standard >= STANDARD_C99 && !options->is_assembly && !options->is_cxx)
        define_property(out, "STDC", "_VERSION__",
                        standard == STANDARD_C99   ? "199901L"
                        : standard == STANDARD_C11 ? "201112L"
                        : standard == STANDARD_C17 ? "201710L"
                                                   : "202311L");
    if (options->no_predefined_macros)
        return;
    define_all(out, common_macros, COUNT_OF(common_macros));
    if (!options->omits_type_facts)
        write_type_facts(out);
    define_modes(out, pp);
    /* Device code in C++ is read for no one processor, and has no library of clang's or gcc's. */
    if (options->is_cxx)
        return;
    define_all(out, compiler_macros, COUNT_OF(compiler_macros));
    define_target(out, options);
}
