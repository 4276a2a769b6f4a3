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
     "-freorder-blocks-algorithm= -fsimd-cost-model= -fvect-cost-model= ",
     "align-functions align-jumps align-labels align-loops caller-saves code-hoisting crossjumping cse-follow-jumps "
     "dce defer-pop devirtualize dse expensive-optimizations force-addr gcse gcse-after-reload gcse-las gcse-lm "
     "gcse-sm "
     "graphite graphite-identity guess-branch-probability if-conversion if-conversion2 inline-functions "
     "inline-functions-called-once inline-hint-functions inline-small-functions ipa-cp ipa-cp-clone ipa-icf ipa-modref "
     "ipa-pta ipa-pure-const ipa-ra ipa-reference ipa-sra ipa-vrp ivopts jump-tables loop-block loop-interchange "
     "loop-nest-optimize loop-unroll-and-jam modulo-sched modulo-sched-allow-regmoves move-loop-invariants "
     "partial-inlining peel-loops peephole peephole2 predictive-commoning prefetch-loop-arrays rename-registers "
     "reorder-blocks reorder-blocks-and-partition reorder-functions sched-pressure schedule-insns schedule-insns2 "
     "slp-vectorize split-loops split-paths strength-reduce thread-jumps tracer tree-ccp tree-ch tree-coalesce-vars "
     "tree-copy-prop tree-dce tree-dominator-opts tree-dse tree-fre tree-loop-distribution tree-loop-if-convert "
     "tree-loop-im tree-loop-ivcanon tree-loop-linear tree-loop-optimize tree-partial-pre tree-pre tree-pta "
     "tree-reassoc tree-sink tree-slp-vectorize tree-sra tree-switch-conversion tree-tail-merge tree-ter tree-vrp "
     "unit-at-a-time unswitch-loops variable-expansion-in-unroller vect-cost-model web "},
    {"They choose among instructions that give the same results.",
     "-maccumulate-outgoing-args -mbranches-within-32B-boundaries -mno-accumulate-outgoing-args "
     "-momit-leaf-frame-pointer -mprefer-vector-width= -mtune= ",
     "plt "},
    {"They allow a liberty or make a promise, and a program is as right if it is not used.",
     "-fdenormal-fp-math-f32= -fopenmp-assume-no-nested-parallelism -fopenmp-assume-no-thread-state "
     "-fopenmp-assume-teams-oversubscription -fopenmp-assume-threads-oversubscription -fveclib= -mno-unsafe-fp-atomics "
     "-munsafe-fp-atomics ",
     "approx-func merge-all-constants merge-constants openmp-cuda-mode openmp-target-fast strict-enums whole-program "},
    {"They ask for what Heddle always does.",
     "-fexcess-precision=fast -fexcess-precision=standard -fexec-charset=UTF-8 -ffp-eval-method=source "
     "-finput-charset=UTF-8 -fno-semantic-interposition -fno-unsigned-bitfields -fsigned-bitfields "
     "-fzero-initialized-in-bss -m64 -masm=att -mcode-object-version=5 -mfpmath=sse -mieee-fp "
     "-mno-omit-leaf-frame-pointer -shared-libgcc ",
     ""},
    {"A float or double is never held with more precision than its type has.", "", "float-store "},
    {"Heddle always writes position-independent code with unwind tables, which also serves where neither is needed.",
     "-fno-PIE -fno-pie ", "asynchronous-unwind-tables unwind-tables "},
    {"Objects hold finished code, which links with or without link-time optimization.",
     "-flto-partition= -flto= -foffload-lto= ", "fat-lto-objects lto offload-lto use-linker-plugin "},
    {"Device code is linked and compiled when the program runs, with no vendor's toolkit.",
     "--cuda-path= --libomptarget-amdgpu-bc-path= --libomptarget-nvptx-bc-path= --no-cuda-version-check "
     "--offload-new-driver --rocm-device-lib-path= --rocm-path= -fopenmp-new-driver -nogpuinc -nogpulib ",
     "gpu-rdc openmp-target-jit "},
    {"Heddle takes every directive that it knows, and _OPENMP tells a program which version is complete.",
     "-fopenmp-version= ", ""},
    {"They add or drop notes for other tools, and no code reads those.",
     "-frandom-seed= -gcolumn-info -ggnu-pubnames -gno-column-info -gno-record-gcc-switches -gno-split-dwarf "
     "-gno-strict-dwarf -gpubnames -grecord-command-line -grecord-gcc-switches -gsplit-dwarf -gstrict-dwarf -gz -gz= "
     "-fdebug-compilation-dir= -fdebug-default-version= ",
     "addrsig debug-info-for-profiling debug-macro debug-types-section eliminate-unused-debug-symbols "
     "eliminate-unused-debug-types ident keep-inline-functions limit-debug-info record-gcc-switches standalone-debug "
     "var-tracking var-tracking-assignments verbose-asm "},
    {"They shape messages, or choose which doubtful programs get one.",
     "-Qunused-arguments -fbracket-depth= -fdiagnostics-format= -fdiagnostics-urls= -flax-vector-conversions= "
     "-fmacro-backtrace-limit= -fmessage-length= ",
     "ansi-escape-codes caret-diagnostics diagnostics-absolute-paths diagnostics-fixit-info diagnostics-plain-output "
     "diagnostics-show-caret diagnostics-show-line-numbers diagnostics-show-note-include-stack diagnostics-show-option "
     "dollars-in-identifiers lax-vector-conversions show-column show-source-location spell-checking "},
    {"They are about how another compiler runs its own steps.", "-no-canonical-prefixes -pipe ",
     "integrated-as pch-preprocess pch-timestamp "},
    {"They concern only C++.", "", "pch-instantiate-templates visibility-inlines-hidden "},
};

static bool is_listed(const char *text, const char *words)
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
        if (is_listed(text, group->flags) || (toggle && is_listed(toggle, group->toggles)))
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
