/* The flags that are accepted and have no effect, each with the reason why that is safe.
 *
 * A flag is named in full, since a wildcard would also take flags that change what a program means. One that ends
 * in `=` takes any value. */
#include "driver/options.h"

#include <string.h>

typedef struct IgnoredFlags {
    const char *reason;
    /* Each word ends with a space. A toggle is written without its -f, and may also be given with -fno-. */
    const char *flags, *toggles;
} IgnoredFlags;

static const IgnoredFlags ignored_flags[] = {
    {"They steer a pass of another compiler's optimizer, which keeps every result.",
     "-falign-functions= -falign-jumps= -falign-labels= -falign-loops= -finline-limit= -fira-algorithm= -fira-region= "
     "-fno-unroll-all-loops -freorder-blocks-algorithm= -fsimd-cost-model= -ftree-parallelize-loops= "
     "-fvect-cost-model= ",
     "align-functions align-jumps align-labels align-loops caller-saves code-hoisting crossjumping cse-follow-jumps "
     "dce defer-pop devirtualize dse expensive-optimizations force-addr gcse gcse-after-reload gcse-las gcse-lm "
     "gcse-sm graphite graphite-identity guess-branch-probability if-conversion if-conversion2 inline-atomics "
     "inline-functions inline-functions-called-once inline-hint-functions inline-small-functions ipa-bit-cp ipa-cp "
     "ipa-cp-alignment ipa-cp-clone ipa-icf ipa-icf-functions ipa-icf-variables ipa-matrix-reorg ipa-modref "
     "ipa-profile ipa-pta ipa-pure-const ipa-ra ipa-reference ipa-reference-addressable ipa-sra ipa-stack-alignment "
     "ipa-strict-aliasing ipa-struct-reorg ipa-vrp ivopts jump-tables loop-block loop-interchange loop-nest-optimize "
     "loop-unroll-and-jam modulo-sched modulo-sched-allow-regmoves move-loop-invariants partial-inlining peel-loops "
     "peephole peephole2 predictive-commoning prefetch-loop-arrays rename-registers reorder-blocks "
     "reorder-blocks-and-partition reorder-functions sched-pressure schedule-insns schedule-insns2 "
     "split-loops split-paths strength-reduce thread-jumps tracer tree-bit-ccp tree-builtin-call-dce tree-ccp tree-ch "
     "tree-coalesce-inlined-vars tree-coalesce-vars tree-copy-prop tree-copyrename tree-cselim tree-dce "
     "tree-dominator-opts tree-dse tree-forwprop tree-fre tree-loop-distribution tree-loop-if-convert "
     "tree-loop-if-convert-stores tree-loop-im tree-loop-ivcanon tree-loop-linear tree-loop-optimize tree-lrs "
     "tree-partial-pre tree-phiprop tree-pre tree-pta tree-reassoc tree-salias tree-scev-cprop tree-sink "
     "tree-slsr tree-sra tree-store-ccp tree-store-copy-prop tree-switch-conversion tree-tail-merge "
     "tree-ter tree-vect-loop-version tree-vrp unit-at-a-time unroll-completely-grow-size unswitch-loops "
     "variable-expansion-in-unroller vect-cost-model web "},
    {"They allow estimates in place of division, and Heddle divides.", "-mno-recip -mrecip ", ""},
    {"They choose among instructions that give the same results.",
     "-maccumulate-outgoing-args -mbranches-within-32B-boundaries -mno-accumulate-outgoing-args "
     "-mno-vzeroupper -momit-leaf-frame-pointer -mprefer-vector-width= -msse2avx -mtune= "
     "-mvzeroupper ",
     "plt "},
    {"They allow a liberty or make a promise, and a program is as right if it is not used.",
     "-fdenormal-fp-math-f32= -fopenmp-assume-no-nested-parallelism -fopenmp-assume-no-thread-state "
     "-fopenmp-assume-teams-oversubscription -fopenmp-assume-threads-oversubscription -fopenmp-target-ignore-env-vars "
     "-fveclib= -mno-unsafe-fp-atomics "
     "-munsafe-fp-atomics ",
     "approx-func merge-all-constants merge-constants openmp-cuda-mode openmp-target-fast strict-enums whole-program "},
    {"They ask for what Heddle always does.",
     "-fexcess-precision=fast -fexcess-precision=standard -fexec-charset=UTF-8 -ffp-eval-method=source "
     "-finput-charset=UTF-8 -fno-semantic-interposition -fno-unsigned-bitfields -fsigned-bitfields "
     "-m64 -masm=att -mcode-object-version=5 -mfpmath=sse -mieee-fp "
     "-mno-omit-leaf-frame-pointer -shared-libgcc ",
     ""},
    {"The loader clears a variable of zeros, in whichever section it lies.", "", "zero-initialized-in-bss "},
    {"A float or double is never held with more precision than its type has.", "", "float-store "},
    {"Heddle always writes position-independent code with unwind tables, which also serves where neither is needed.",
     "-fno-PIE -fno-pie ", "asynchronous-unwind-tables unwind-tables "},
    {"Objects hold finished code, which links with or without link-time optimization.",
     "-flto-compression-level= -flto-partition= -flto= -foffload-lto= ",
     "fat-lto-objects lto lto-odr-type-merging lto-report lto-report-wpa offload-lto use-linker-plugin "},
    {"Device code is linked and compiled when the program runs, with no vendor's toolkit.",
     "--gpu-code= -code= "
     "--cuda-path= --libomptarget-amdgpu-bc-path= --libomptarget-nvptx-bc-path= --no-cuda-version-check "
     "--offload-new-driver --rocm-device-lib-path= --rocm-path= -fopenmp-new-driver -nogpuinc -nogpulib ",
     "openmp-target-jit "},
    {"Heddle takes every directive that it knows, and _OPENMP tells a program which version is complete.",
     "-fopenmp-version= ", ""},
    {"They add or drop notes for other tools, and no code reads those.",
     "-frandom-seed= -gcolumn-info -ggnu-pubnames -gno-column-info -gno-record-gcc-switches -gno-split-dwarf "
     "-gno-strict-dwarf -gpubnames -grecord-command-line -grecord-gcc-switches -gsplit-dwarf -gstrict-dwarf -gz -gz= "
     "-fdebug-compilation-dir= -fdebug-default-version= ",
     "addrsig debug-info-for-profiling debug-macro debug-types-section eliminate-unused-debug-symbols "
     "eliminate-unused-debug-types ident keep-inline-functions limit-debug-info merge-debug-strings "
     "record-gcc-switches standalone-debug var-tracking var-tracking-assignments var-tracking-assignments-toggle "
     "var-tracking-uninit verbose-asm "},
    {"They shape messages, or choose which doubtful programs get one.",
     "-Qunused-arguments -fbracket-depth= -fdiagnostics-column-origin= -fdiagnostics-column-unit= "
     "-fdiagnostics-escape-format= -fdiagnostics-format= -fdiagnostics-minimum-margin-width= "
     "-fdiagnostics-path-format= -fdiagnostics-show-category= -fdiagnostics-show-location= -fdiagnostics-urls= "
     "-flax-vector-conversions= -fmacro-backtrace-limit= -fmessage-length= -fshow-overloads= "
     "-ftree-vectorizer-verbose= ",
     "ansi-escape-codes caret-diagnostics diagnostics-absolute-paths diagnostics-fixit-info diagnostics-generate-patch "
     "diagnostics-parseable-fixits diagnostics-plain-output diagnostics-show-caret diagnostics-show-cwe "
     "diagnostics-show-labels diagnostics-show-line-numbers diagnostics-show-note-include-stack "
     "diagnostics-show-option diagnostics-show-path-depths diagnostics-show-template-tree dollars-in-identifiers "
     "lax-vector-conversions show-column show-source-location spell-checking "},
    {"They are about how another compiler runs its own steps.", "-no-canonical-prefixes -pipe ",
     "integrated-as pch-preprocess pch-timestamp "},
    {"They ask nvcc or hipcc for what Heddle always does with device code: link it across files, keep its lines, and "
     "take constexpr functions and the host's '__device__' lambdas.",
     "--expt-extended-lambda --expt-relaxed-constexpr --extended-lambda --hip-link --relocatable-device-code= -G "
     "-forward-unknown-to-host-compiler -lineinfo -rdc= ",
     ""},
    {"They limit the registers of a kernel, which changes no result.", "--maxrregcount= -maxrregcount= ", ""},
    {"They concern only C++.", "", "pch-instantiate-templates visibility-inlines-hidden "},
};

bool is_listed_flag(const char *text, const char *words)
{
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (strncmp(text, words, length) == 0 && (words[length - 1] == '=' || !text[length]))
            return true;
    }
    return false;
}

bool is_ignored_flag(const char *text)
{
    const char *toggle = negated_flag_name(text);
    if (!toggle && strncmp(text, "-f", 2) == 0)
        toggle = text + 2;
    for (const IgnoredFlags *group = ignored_flags; group < ignored_flags + COUNT_OF(ignored_flags); group++) {
        if (is_listed_flag(text, group->flags) || (toggle && is_listed_flag(toggle, group->toggles)))
            return true;
    }
    return false;
}

static void list_words(Buffer *out, const char *prefix, const char *words)
{
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        buffer_printf(out, "  %s%.*s\n", prefix, (int)length, words);
    }
}

void list_ignored_flags(Buffer *out)
{
    for (const IgnoredFlags *group = ignored_flags; group < ignored_flags + COUNT_OF(ignored_flags); group++) {
        buffer_printf(out, "%s\n", group->reason);
        list_words(out, "", group->flags);
        list_words(out, "-f[no-]", group->toggles);
    }
}

const char *negated_flag_name(const char *text)
{
    return strncmp(text, "-fno-", 5) == 0 ? text + 5 : NULL;
}
