/* What a compiler command line asks for. */
#ifndef HEDDLE_DRIVER_COMMAND_H
#define HEDDLE_DRIVER_COMMAND_H

#include "abi/cuda.h"
#include "compile/compile.h"
#include "front/frontend.h"
#include "front/identity.h"
#include "lower/lower.h"

/* Build files look for clang's own first words, and take any number on that line for clang's release. */
#define VERSION_TEXT                                                               \
    "clang version " CLANG_VERSION " compatible: heddle\nRelease: " HEDDLE_VERSION \
    "\nTarget: x86_64-pc-linux-gnu\nThread model: posix"

/* The last step to run. Of several, the earliest wins. */
typedef enum { STEP_LINK, STEP_OBJECT, STEP_ASSEMBLY, STEP_CHECK, STEP_PREPROCESS } LastStep;

typedef enum {
    INPUT_BY_SUFFIX,
    INPUT_C,
    INPUT_HEADER,
    INPUT_PREPROCESSED,
    INPUT_LLVM,
    INPUT_ASSEMBLY,
    INPUT_ASSEMBLY_WITH_MACROS,
    INPUT_CXX,
    INPUT_CUDA,
    INPUT_HIP,
    INPUT_HOST_C,      /* C that the host's compiler takes */
    INPUT_OBJECT,      /* or any other file for the linker */
    INPUT_LINKER_FLAG, /* keeps its place among the files */
} InputKind;

#define INPUTS_HOST_ONLY ANY_OF(INPUT_CXX, INPUT_HOST_C)
#define INPUTS_CXX ANY_OF(INPUTS_HOST_ONLY, INPUT_CUDA, INPUT_HIP)

typedef struct Input {
    InputKind kind;
    const char *text;
} Input;

typedef struct DependencyOptions {
    bool is_wanted;
    bool replaces_output; /* -M and -MM */
    bool skips_system_headers;
    bool adds_phony_targets;
    const char *path;
    StringArray targets;
} DependencyOptions;

typedef struct LinkOptions {
    bool is_shared, is_static, is_static_pie, is_relocatable, no_pie;
    bool no_start_files, no_default_libraries;
    bool flushes_to_zero, has_static_libgcc, has_static_runtime;
    StringArray tool_folders;            /* -B: for the linker, the assembler and libraries */
    const char *gcc_prefix, *gcc_folder; /* where gcc is installed, and where its libraries are */
    const char *linker;                  /* what follows -fuse-ld= */
    const char *linker_path;
    StringArray folders;
} LinkOptions;

/* Whose command line it is. */
typedef enum { DIALECT_HEDDLE, DIALECT_NVCC, DIALECT_HIPCC } Dialect;

typedef struct CudaOptions {
    Dialect dialect;
    bool is_relocatable; /* -fgpu-rdc */
    bool has_sources;    /* in CUDA, HIP or C++ */
    bool is_device_only, uses_fast_math, never_fuses;
    const char *portable_suffix; /* if the output is to be PTX that every device loads: its default suffix */
    uint32_t capability;         /* 80 for -arch=sm_80; or 0 */
    const char *standard;        /* of C++, if one is named */
    const char *host_compiler;   /* -ccbin */
    StringArray host_flags;
} CudaOptions;

typedef enum { COLOUR_AUTOMATIC, COLOUR_NEVER, COLOUR_ALWAYS } Colour;

typedef struct Command {
    Context *context; /* owns the command's memory, and takes its errors */
    LastStep step;
    Array(Input) inputs;
    InputKind language; /* from -x, for the files that follow */
    const char *output;
    const char *output_folder; /* for outputs that are not named; or null */
    bool emits_llvm, emits_stored_ir, emits_precompiled_header;
    const char *precompiled_header; /* to include */
    const char *answer;             /* a query such as --version prints this, and nothing is compiled */
    bool is_verbose;

    const char *triple, *processor;
    bool wants_wave64;
    Cpu cpu_switches; /* -mavx2, -mno-fma... */
    Target target;
    Array(Target) offload_targets;
    StringArray unserved_gpus; /* named for offloading, but Heddle has no code for them */

    StringArray float_flags; /* in their order */
    bool is_ofast;           /* the last -O is -Ofast */
    bool protects_small_buffers;

    const char *sysroot, *header_root;
    StringArray late_folders; /* -idirafter */
    bool no_system_headers, no_own_headers;
    StringArray warning_flags, assembler_flags;
    const char *pedantry; /* -pedantic or -pedantic-errors */
    uint32_t error_limit;
    Colour colour;

    COptions c;
    LowerOptions lower;
    CompileOptions compile;
    DependencyOptions dependencies;
    LinkOptions link;
    CudaOptions cuda;
} Command;

static inline Arena *command_arena(const Command *command)
{
    return &command->context->arena;
}

#define command_error(command, ...) report_error(&(command)->context->diagnostics, 0, __VA_ARGS__)

/* Fills in a command that has only its context. It keeps the arguments' text. False after an error. */
bool parse_command(Command *command, int count, char **arguments);

/* The position of `value` among the words of `choices`, each of which ends with a space; or -1. */
int find_choice(const char *choices, const char *value);
void add_host_compiler_flag(Command *command, const char *flag);
/* What __CUDA_ARCH__ tells, such as 75. */
uint32_t cuda_capability(const Command *command);
/* The processor that portable code is written for. */
Target device_code_target(const Command *command);

MemoryHeaders bundled_headers_for(Arena *arena, Target target);
const char *quote_for_make(Arena *arena, const char *path);

void configure_diagnostics(const Command *command, Diagnostics *diagnostics);
OutputKind output_kind(const Command *command);
COptions options_for_input(const Command *command, InputKind kind);
/* Reads C, or LLVM IR whose text is in `source`. Runs under the context's pool guard. Null after an error. */
Module *translate_source(const Command *command, Context *context, InputKind kind, CSource *source);

#endif
