/* From IR to finished code, for any target. */
#ifndef HEDDLE_COMPILE_COMPILE_H
#define HEDDLE_COMPILE_COMPILE_H

#include "ir/analysis/stack_use.h"
#include "ir/ir.h"

typedef enum {
    OUTPUT_OBJECT,   /* an ELF object; on NVPTX, PTX */
    OUTPUT_LOADABLE, /* what a GPU's driver loads: PTX, or an AMD code object */
    OUTPUT_ASSEMBLY,
    OUTPUT_LLVM,      /* the optimized IR with the target's convention applied, as text */
    OUTPUT_STORED_IR, /* target-neutral stored IR, the form of the bundled library */
} OutputKind;

typedef struct CompileOptions {
    OutputKind output;
    uint32_t opt_level;
    bool prefers_size, keeps_call_frames; /* as in OptOptions */
    bool keeps_statements_scalar;         /* as in PackOptions */
    const char *passes; /* if set, only these passes run, separated by commas, and the output is the IR as text */
    bool has_line_tables;
    const char *directory;   /* where relative source paths start, for debuggers; may be null */
    StringArray prefix_maps; /* for the paths in debug information */
    bool keeps_frame_pointer;
    bool has_function_sections, has_data_sections;
    bool remarks_widened, remarks_not_widened; /* -Rpass=vectorize, -Rpass-missed=vectorize */
    bool verifies;                             /* check the IR after each pass, and each register allocation */
    const char *print_after;                   /* a pass's name or "all": the IR after it goes to `log` */
    const char *drawn_function;                /* if set, the output is this function's optimized flow, for Graphviz */
    bool reports_time;                         /* -ftime-report, to `log` */
    bool may_be_incomplete; /* for a GPU: a module that uses what it does not define gives no code, and no error */
    Buffer *log;
    /* Set if the output is assembly although an object was asked for, because the module has inline assembly. */
    bool *needs_assembler;
    const Target *offload_targets; /* --offload-arch: device code is compiled for these too, for its errors */
    uint32_t offload_target_count;
    uint32_t block_shape[3]; /* -fblock-shape, for showing the CPU's code of a kernel. Each may be 0 */
    StackUse *stack_use;     /* filled in for a GPU; may be null */
} CompileOptions;

/* Compiles a module for its target, and consumes it. Returns false after an error. */
bool compile_module(Module *module, const CompileOptions *options, Buffer *out);

/* A file of lib/include, which is part of the compiler. */
typedef struct BundledHeader {
    const char *name;
    const uint8_t *start, *end; /* a NUL follows the end */
} BundledHeader;

extern const BundledHeader bundled_headers[]; /* up to one with no name */

/* lib's functions as stored IR; empty in the first-stage compiler that builds them. */
Bytes bundled_library(void);
/* A PackedHeaders; empty in the first stage too. */
Bytes bundled_cuda_headers(void);
/* lib/support as one relocatable object, for code that is loaded from memory. */
Bytes bundled_support(void);

#endif
