/* A module: globals, and the tables that its functions' instructions refer to by index. */
#ifndef HEDDLE_IR_MODULE_H
#define HEDDLE_IR_MODULE_H

#include "base/bits.h"
#include "base/context.h"
#include "base/map.h"
#include "ir/host_rules.h"
#include "ir/target.h"

typedef uint32_t Value; /* an index into its function's instructions; 0: none */
typedef uint32_t Block; /* an index into its function's blocks; 0: none */
typedef struct Function Function;
typedef struct Global Global;

/* Calls carry C's arguments with their layouts. Each target applies its convention late. */

typedef struct LayoutField {
    uint32_t offset;
    Type type;
} LayoutField;

enum { LARGEST_LAYOUT_WITH_FIELDS = 64 };

/* An aggregate's scalar and vector leaves. A union's overlap, and a bit-field is the i8s it touches. */
typedef struct Layout {
    uint64_t size;
    uint32_t align;
    bool is_complex;
    uint32_t field_count; /* 0 above LARGEST_LAYOUT_WITH_FIELDS bytes */
    const LayoutField *fields;
} Layout;

typedef enum {
    PASS_DIRECT,
    PASS_BY_VALUE, /* the address of an aggregate. The call copies it: the callee gets the address of its own copy */
    PASS_RESULT,   /* the address for an aggregate result, which nothing else reaches. Only the first parameter */
} Passing;

enum {
    PARAM_SIGN_EXTENDED = 1, /* a narrow integer's signedness, for conventions that extend it */
    PARAM_ZERO_EXTENDED = 2,
    PARAM_NOALIAS = 4, /* restrict */
    PARAM_NONNULL = 8,
};

typedef struct Param {
    Type type;
    uint8_t passing;    /* Passing */
    uint8_t attributes; /* PARAM_... */
    Layout layout;      /* unless PASS_DIRECT */
} Param;

/* Interned: equal signatures of one module are one object. The signature of a call to a variadic
 * function lists all the arguments, of which the first `fixed_count` are the named ones. */
typedef struct Signature {
    uint32_t id;
    uint32_t param_count, fixed_count;
    uint32_t result_count; /* more than one only once a convention is applied, or from LLVM IR */
    const Param *params, *results;
    bool is_variadic;
} Signature;

typedef struct AsmOperand {
    const char *constraint; /* GCC's, as written; "+r" is split into "=r" and a matching input after all others */
    Type type;              /* of the value, or of the address */
    bool is_output;
    bool is_indirect; /* memory: the instruction takes its address */
} AsmOperand;

/* GNU inline assembly. Direct outputs are the instruction's results. */
typedef struct Assembly {
    const char *text;           /* GCC's template with named operands numbered, and each literal % doubled */
    Array(AsmOperand) operands; /* outputs first */
    StringArray clobbers;
    bool is_volatile;
} Assembly;

typedef enum { GLOBAL_VARIABLE, GLOBAL_FUNCTION, GLOBAL_ALIAS } GlobalKind;

typedef enum {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE, /* internal, with no symbol and no identity of address: string literals and the like */
    LINKAGE_WEAK,    /* if not defined, its address may be null */
    LINKAGE_COMMON,
    LINKAGE_INLINE_ONLY, /* defined elsewhere; the body serves for inlining and is not emitted */
} Linkage;

typedef enum { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } Visibility;

/* Global.attributes. Stored IR holds these bits, so a new one goes at the end. */
enum {
    ATTR_USED = 1 << 0, /* kept although nothing refers to it */
    ATTR_CONSTANT = 1 << 1,
    ATTR_THREAD_LOCAL = 1 << 2,
    ATTR_UNINITIALIZED = 1 << 3, /* loader_uninitialized */
    ATTR_KERNEL = 1 << 4,
    ATTR_NORETURN = 1 << 5,
    ATTR_NO_MEMORY = 1 << 6,  /* C's const: returns, and neither reads nor writes */
    ATTR_READS_ONLY = 1 << 7, /* C's pure */
    ATTR_MALLOC = 1 << 8,
    ATTR_RETURNS_TWICE = 1 << 9,
    ATTR_NOINLINE = 1 << 10,
    ATTR_ALWAYS_INLINE = 1 << 11,
    ATTR_INLINE_HINT = 1 << 12,
    ATTR_COLD = 1 << 13,
    ATTR_STRICT_FP = 1 << 14, /* floating-point operations stay in order, and are not folded */
    ATTR_STACK_PROTECTOR = 1 << 15,
    ATTR_CONSTRUCTOR = 1 << 16,
    ATTR_DESTRUCTOR = 1 << 17,
    ATTR_NO_BUILTIN = 1 << 18,     /* a library function's name says nothing about this one */
    ATTR_DECLARE_TARGET = 1 << 19, /* OpenMP: exists on devices too */
    ATTR_TARGET_LINK = 1 << 20,    /* OpenMP: declare target link */
    ATTR_HOST_ONLY = 1 << 21,      /* OpenMP: device_type(host) */
    ATTR_DEVICE_ONLY = 1 << 22,    /* OpenMP: device_type(nohost) */
    ATTR_TARGET_REGION = 1 << 23,  /* OpenMP: the outlined body of a target construct */
    ATTR_RESOLVED = 1 << 24,       /* an alias whose `aliasee` returns its address when the program is loaded */
    ATTR_UNOPTIMIZED = 1 << 25,    /* on the host, it is compiled as at -O0 */
    ATTR_KEEPS_LOOPS = 1 << 26,    /* none becomes a call of memset or memcpy */
    ATTR_RETAINED = 1 << 27,       /* the linker keeps it too */
    ATTR_OUTLINED = 1 << 28,       /* OpenMP: made from a construct, so no call of it is in the source */
};

enum { DEFAULT_INIT_PRIORITY = 65535 };

/* An address inside a variable's initial bytes: `target + addend`; or, with `block`, the address of that
 * block of the function `target`, less that of `minus_block` if there is one. */
typedef struct DataAddress {
    uint64_t offset;
    Global *target;
    int64_t addend;
    Block block, minus_block;
    uint8_t size;  /* 8 unless it is a difference or a 32-bit pointer */
    uint8_t space; /* the AddressSpace of the stored pointer */
} DataAddress;

/* The arguments, counted from 1, whose product is the size of what a function allocates. 0: there is none. */
typedef struct SizeParameters {
    uint16_t bytes, count;
} SizeParameters;

struct Global {
    uint32_t id; /* its index in Module.globals */
    const Name *name;
    GlobalKind kind;
    Linkage linkage;
    Visibility visibility;
    AddressSpace space;
    uint32_t attributes;
    uint32_t align;
    bool is_defined;
    bool is_removed;
    bool has_hidden_address;    /* never stored, passed or returned; known only while `optimize_module` runs */
    bool is_linked_in;          /* external where it came from, so that other modules' uses of the name mean it */
    bool was_weak;              /* before that, so the host may have another definition */
    bool is_chosen_at_run_time; /* one of the versions of a loop for several processors */
    const Name *section;        /* or null */
    SourceLoc loc;
    uint32_t debug_record; /* in Module.debug_info, or 0 */

    /* Variables. Bytes past `data` are zero. */
    uint64_t size;
    Bytes data;
    Array(DataAddress) addresses; /* by ascending offset */
    TlsModel tls_model;           /* the least that an access to a thread-local one may assume */

    /* Functions. */
    const Signature *signature;
    Function *body;       /* null if not defined, or once released */
    const Cpu *cpu;       /* x86-64: null if it is the target's */
    uint32_t max_threads; /* a kernel's largest block, or 0 */
    bool refuses_canary;  /* no_stack_protector: it may run before there is one, or change it */
    bool is_in_c_library; /* so it knows nothing of OpenMP, and calls nothing of the program */
    bool is_bundled;      /* on a GPU: linked in from Heddle's own library */
    bool sets_only_errno; /* of <math.h>: it returns, and touches no other memory */
    bool has_loose_bits;  /* of <math.h>, under -ffast-math: Heddle's own may stand in for it in any loop */
    SizeParameters allocated_size;
    uint32_t init_priority; /* constructors and destructors */

    Global *aliasee;
};

typedef struct Module {
    Context *context;
    Arena *arena;
    Target target;
    HostRules host;
    const Name *source_name;
    bool is_pic;         /* for a shared library: another definition may replace a default-visibility one */
    bool has_convention; /* calls follow the target's convention already: by-value aggregates are in memory */
    Array(Global *) globals;
    Array(const Signature *) signatures;
    Array(Bytes) wide_constants; /* little-endian; a mask takes a byte for each lane */
    Array(const Assembly *) assemblies;
    StringArray file_assembly;
    struct DebugInfo *debug_info; /* types and variables under -g, or null */
    Map globals_by_name, signatures_by_hash, wide_constants_by_hash;
} Module;

Module *module_create(Context *context, Target target, const Name *source_name);

Global *module_find(const Module *module, const Name *name);
Global *module_find_named(const Module *module, const char *name);
/* Adds an external declaration. No other global may have the name. */
Global *module_add(Module *module, GlobalKind kind, const Name *name);
/* `stem`, or `stem.N` if that is taken. */
const Name *module_unused_name(Module *module, const char *stem);
/* Adds an internal global with an unused name. */
Global *module_add_internal(Module *module, GlobalKind kind, const char *stem);
/* The global of that name, declared as a function with `signature` if there is none. */
Global *module_declare_function(Module *module, const char *name, const Signature *signature);
/* A private constant that holds a copy of `data`. */
Global *module_add_constant(Module *module, const char *stem, Bytes data, uint32_t align);
void module_rename(Module *module, Global *global, const Name *name);
/* Nothing that stays may refer to it. */
void module_remove(Module *module, Global *global);

/* Copies what `wanted` points to if it is new. A signature that is not variadic needs no `fixed_count`. */
const Signature *intern_signature(Module *module, Signature wanted);
/* Of direct parameters only. `result` may be TYPE_VOID. */
const Signature *simple_signature(Module *module, Type result, uint32_t param_count, const Type *params);
uint32_t intern_wide_constant(Module *module, Bytes bytes);

/* The type of a call. */
static inline Type signature_result(const Signature *signature)
{
    if (signature->result_count == 1)
        return signature->results[0].type;
    return signature->result_count ? TYPE_TUPLE : TYPE_VOID;
}

/* The size of a kernel's argument among a launch's, and its offset there, after the `*end` bytes of the earlier ones.
 */
static inline uint32_t kernel_argument_size(const Param *param)
{
    return param->passing == PASS_DIRECT ? type_size(param->type) : (uint32_t)param->layout.size;
}

static inline uint32_t place_kernel_argument(const Param *param, uint32_t *end)
{
    uint32_t size = kernel_argument_size(param);
    uint32_t offset =
        (uint32_t)align_up(*end, param->passing == PASS_DIRECT ? 1U << log2_ceil(size) : param->layout.align);
    *end = offset + size;
    return offset;
}

static inline Cpu cpu_of(const Module *module, const Global *function)
{
    return function->cpu ? *function->cpu : module->target.cpu;
}

static inline void set_cpu(Module *module, Global *function, Cpu cpu)
{
    function->cpu = arena_copy(module->arena, &cpu, sizeof cpu);
}

static inline bool function_has_feature(const Module *module, const Global *function, Feature feature)
{
    return has_feature(cpu_of(module, function).assumed, feature);
}

static inline bool global_is_local(const Global *global)
{
    return global->linkage == LINKAGE_INTERNAL || global->linkage == LINKAGE_PRIVATE;
}

/* Whether the body or initial value seen here is the one that the program will use. */
static inline bool definition_is_final(const Global *global)
{
    return global->is_defined && global->linkage != LINKAGE_WEAK && global->linkage != LINKAGE_COMMON;
}

static inline Global *next_global(const Module *module, uint32_t from)
{
    while (from < module->globals.count && module->globals.at[from]->is_removed)
        from++;
    return from < module->globals.count ? module->globals.at[from] : NULL;
}

/* Also visits the globals that the loop adds. */
#define for_each_global(module, global) \
    for (Global *global = next_global(module, 0); global; (global) = next_global(module, (global)->id + 1))

#endif
