/* Flags that tune code or messages, or that ask for what Heddle does anyway. They are accepted, and have no effect. */
#include "api/options.h"

#include <string.h>

/* Each ends with a space. A `*` matches any ending, and each -f flag may also be written -fno-. */
static const char patterns[] =
    "--param=* -Qunused-arguments -faddrsig -falign-* -fansi-escape-codes -fasynchronous-unwind-tables "
    "-fbracket-depth=* -fcaret-diagnostics -fcrossjumping -fdebug-* -fdefer-pop -fdiagnostics-* "
    "-fdollars-in-identifiers -feliminate-unused-debug-* -fexcess-precision=* -fexec-charset=UTF-8 "
    "-fexpensive-optimizations -ffat-lto-objects -ffloat-store -fforce-addr -ffp-model=precise -fgcse* -fident "
    "-finline-* -finput-charset=UTF-8 -fintegrated-as -fipa-* -fivopts -fjump-tables -fkeep-inline-functions "
    "-flax-vector-conversions* -flto* -fmacro-backtrace-limit=* -fmerge-* -fmessage-length=* -fmodulo-sched* "
    "-fno-PIE -fno-pie -fno-signaling-nans -fno-trapping-math -foptimize-sibling-calls -fpeel-loops -fpermissive "
    "-fplt -fprefetch-loop-arrays -frandom-seed=* -freciprocal-math -frecord-gcc-switches -frename-registers "
    "-freorder-* -fschedule-insns* -fsemantic-interposition -fshow-* -fsigned-bitfields -fsigned-zeros "
    "-fslp-vectorize -fspell-checking -fstandalone-debug -fstrength-reduce "
    "-fstrict-enums -fstrict-flex-arrays* -ftracer -ftree-* -funit-at-a-time -funroll-* "
    "-funswitch-loops -funwind-tables -fuse-linker-plugin -fvar-tracking* -fvect-cost-model* -fvectorize "
    "-fverbose-asm -fvisibility-inlines-hidden -fweb -fwhole-program -fzero-initialized-in-bss -m64 "
    "-maccumulate-outgoing-args -masm=att -mcode-object-version=5 "
    "-mfpmath=sse -mno-omit-leaf-frame-pointer -momit-leaf-frame-pointer "
    "-mprefer-vector-width=* -mtune=* -no-canonical-prefixes "
    "-nogpuinc -nogpulib -pedantic* -pipe -shared-libgcc -static-libgcc ";

static bool matches_pattern(const char *text, const char *pattern)
{
    size_t length = strcspn(pattern, "* ");
    return strncmp(text, pattern, length) == 0 && (pattern[length] == '*' || !text[length]);
}

bool is_tuning_flag(const char *text)
{
    const char *negated = negated_flag_name(text);
    for (const char *pattern = patterns; *pattern; pattern = strchr(pattern, ' ') + 1) {
        if (matches_pattern(text, pattern) || (negated && pattern[1] == 'f' && matches_pattern(negated, pattern + 2)))
            return true;
    }
    return false;
}

const char *negated_flag_name(const char *text)
{
    return strncmp(text, "-fno-", 5) == 0 ? text + 5 : NULL;
}
