/* The C front end: source text to preprocessed text or to a typed tree. */
#ifndef HEDDLE_FRONT_FRONTEND_H
#define HEDDLE_FRONT_FRONTEND_H

#include "base/context.h"
#include "front/tree/ast.h"
#include "ir/host_rules.h"

struct Target;

/* Zero is the default, and the others are years, so that they compare. */
typedef enum {
    STANDARD_DEFAULT,
    STANDARD_C89 = 1989,
    STANDARD_C99 = 1999,
    STANDARD_C11 = 2011,
    STANDARD_C17 = 2017,
    STANDARD_C23 = 2023
} CStandard;

typedef struct MemoryHeader {
    const char *name; /* as written in #include */
    Bytes text;
} MemoryHeader;

typedef struct MemoryHeaders {
    const MemoryHeader *at;
    uint32_t count;
} MemoryHeaders;

typedef struct MacroOption {
    const char *text; /* what follows -D or -U: `NAME`, `NAME=VALUE`, `NAME(x)=VALUE` */
    bool is_undefine;
} MacroOption;

/* All zero but `target` gives gnu17 with no include folders. */
typedef struct COptions {
    const struct Target *target;
    CStandard standard;
    bool is_strict; /* -std=c17 rather than gnu17 */
    bool openmp;
    bool openmp_simd; /* -fopenmp-simd: directives are parsed, but _OPENMP is not defined */
    bool char_is_unsigned, short_enums, gnu89_inline, no_builtins;
    bool is_preprocessed; /* a .i file: no predefined macros */
    bool is_cxx;          /* the device's side of CUDA or HIP; `standard` is then C23 */
    bool is_assembly;     /* a .S file, for `c_preprocess` */

    /* For C++. */
    const struct PackedHeaders *packed; /* if there are `own_headers`, they are its files */
    uint8_t packed_variant;
    bool has_no_host;        /* no other compiler reads the source. Heddle's headers then come before all folders */
    bool is_relocatable;     /* what several files may define is then one thing in all of them */
    bool has_char8;          /* char8_t is a type, as from C++20 on */
    bool defaults_to_device; /* what has no mark is __device__ */

    /* These only choose predefined macros. */
    bool is_freestanding, optimize, optimize_size, fast_math, no_math_errno, is_pic, is_pie, pthread;
    bool finite_math;
    uint8_t stack_protection;  /* 1 to 3: buffers, strong, all */
    bool no_predefined_macros; /* -undef */
    bool omits_type_facts;     /* such as __INT_MAX__ */
    HostRules host;

    Array(MacroOption) macros;
    const char *first_include;   /* one of `own_headers`, or null */
    StringArray forced_includes; /* -include */
    StringArray prefix_maps;     /* for __FILE__ */

    /* Searched in this order; `quote_folders` only for "name". From `system_folders` on, headers get no warnings. */
    StringArray quote_folders;   /* -iquote */
    MemoryHeaders user_headers;  /* given through the library */
    StringArray folders;         /* -I */
    StringArray system_folders;  /* -isystem */
    MemoryHeaders own_headers;   /* Heddle's */
    StringArray default_folders; /* /usr/include and its kin, then -idirafter */

    /* For `c_preprocess`. */
    bool no_line_markers;       /* -P */
    bool list_macros_only;      /* -dM */
    bool keep_defines;          /* -dD */
    bool allow_missing_headers; /* -MG */
} COptions;

typedef struct Dependency {
    const Name *path;
    bool is_system;
} Dependency;

/* A kernel that the host's side has, by its symbol and by the C++ that names it. */
typedef struct KernelRequest {
    const char *symbol, *text;
} KernelRequest;

typedef Array(KernelRequest) KernelRequests;

/* A C++ source may end with expressions that each name a kernel or a variable, between this word and a `;`. */
#define NAME_EXPRESSION_MARKER "__heddle_name"

typedef struct CSource {
    const char *path; /* as messages and __FILE__ show it */
    Bytes text;       /* copied; if `text.at` is null, the file at `path` is read */
    /* Filled in: each file that was read from disk, once, in order, the source itself first. */
    Array(Dependency) dependencies;
    struct References *references; /* if given, `c_parse` records there the uses of a name */
    /* In C++, the kernels to make, whose texts end the source. If null, all that are not templates. */
    const KernelRequests *kernels;
    StringArray named_symbols; /* filled in: what its name expressions name */
} CSource;

/* Both run under the context's pool guard, and report to its diagnostics. The tree lives in `arena`; source text and
 * names live in the context. */

/* Null after any error. */
TranslationUnit *c_parse(Context *context, Arena *arena, const COptions *options, CSource *source);
/* Appends what -E prints, unless `out` is null. False after any error. */
bool c_preprocess(Context *context, const COptions *options, CSource *source, Buffer *out);

#endif
