/* The flags on floating point. Each sets some modes and clears others, so of two that disagree the later wins. */
#include "driver/options.h"

#include <string.h>

enum {
    ASSOCIATIVE = 1 << 0,
    RECIPROCAL = 1 << 1,
    NO_SIGNED_ZEROS = 1 << 2,
    NO_NANS = 1 << 3,
    NO_INFINITIES = 1 << 4,
    NO_ERRNO = 1 << 5,
    LIMITED_RANGE = 1 << 6,
    NO_FUSING = 1 << 7,
    ROUNDING = 1 << 8,
    TRAPPING = 1 << 9,
    SIGNALING = 1 << 10,
    MAY_FLUSH = 1 << 11, /* subnormal numbers to zero, in a program but not in a library */
    MUST_FLUSH = 1 << 12,
    NEVER_FLUSH = 1 << 13,

    UNSAFE = ASSOCIATIVE | RECIPROCAL | NO_SIGNED_ZEROS | MAY_FLUSH,
    FINITE = NO_NANS | NO_INFINITIES,
    FAST = UNSAFE | FINITE | NO_ERRNO | LIMITED_RANGE,
    STRICT = ROUNDING | TRAPPING | SIGNALING,
};

typedef struct FloatFlag {
    const char *name;
    uint32_t sets, clears;
} FloatFlag;

static const FloatFlag float_flags[] = {
    {"-Ofast", .sets = FAST, .clears = STRICT},
    {"-ffast-math", .sets = FAST, .clears = STRICT},
    {"-fno-fast-math", .clears = FAST},
    {"-funsafe-math-optimizations", .sets = UNSAFE, .clears = TRAPPING},
    {"-fno-unsafe-math-optimizations", .clears = UNSAFE},
    {"-ffp-model=aggressive", .sets = FAST, .clears = STRICT | NO_FUSING},
    {"-ffp-model=fast", .sets = UNSAFE | NO_ERRNO, .clears = FINITE | LIMITED_RANGE | STRICT | NO_FUSING},
    {"-ffp-model=precise", .clears = FAST | STRICT | NO_FUSING},
    {"-ffp-model=strict", .sets = ROUNDING | TRAPPING | NO_FUSING, .clears = FAST},
    {"-fassociative-math", .sets = ASSOCIATIVE},
    {"-fno-associative-math", .clears = ASSOCIATIVE},
    {"-freciprocal-math", .sets = RECIPROCAL},
    {"-fno-reciprocal-math", .clears = RECIPROCAL},
    {"-fno-signed-zeros", .sets = NO_SIGNED_ZEROS},
    {"-fsigned-zeros", .clears = NO_SIGNED_ZEROS},
    {"-ffinite-math-only", .sets = FINITE},
    {"-fno-finite-math-only", .clears = FINITE},
    {"-fno-honor-nans", .sets = NO_NANS},
    {"-fhonor-nans", .clears = NO_NANS},
    {"-fno-honor-infinities", .sets = NO_INFINITIES},
    {"-fhonor-infinities", .clears = NO_INFINITIES},
    {"-fno-math-errno", .sets = NO_ERRNO},
    {"-fmath-errno", .clears = NO_ERRNO},
    {"-fcx-limited-range", .sets = LIMITED_RANGE},
    {"-fno-cx-limited-range", .clears = LIMITED_RANGE},
    {"-fcx-fortran-rules", .clears = LIMITED_RANGE},
    {"-fcomplex-arithmetic=basic", .sets = LIMITED_RANGE},
    {"-fcomplex-arithmetic=improved", .clears = LIMITED_RANGE},
    {"-fcomplex-arithmetic=promoted", .clears = LIMITED_RANGE},
    {"-fcomplex-arithmetic=full", .clears = LIMITED_RANGE},
    {"-ffp-contract=off", .sets = NO_FUSING},
    {"-ffp-contract=on", .clears = NO_FUSING},
    {"-ffp-contract=fast", .clears = NO_FUSING},
    {"-ffp-contract=fast-honor-pragmas", .clears = NO_FUSING},
    {"-frounding-math", .sets = ROUNDING},
    {"-fno-rounding-math", .clears = ROUNDING},
    {"-ftrapping-math", .sets = TRAPPING},
    {"-fno-trapping-math", .clears = TRAPPING},
    {"-ffp-exception-behavior=strict", .sets = TRAPPING},
    {"-ffp-exception-behavior=maytrap", .sets = TRAPPING},
    {"-ffp-exception-behavior=ignore", .clears = TRAPPING},
    {"-fsignaling-nans", .sets = SIGNALING},
    {"-fno-signaling-nans", .clears = SIGNALING},
    {"-mdaz-ftz", .sets = MUST_FLUSH, .clears = NEVER_FLUSH},
    {"-mno-daz-ftz", .sets = NEVER_FLUSH, .clears = MUST_FLUSH},
    {"-fdenormal-fp-math=ieee", .sets = NEVER_FLUSH},
    /* These let the compiler assume flushing, and do not ask for it. */
    {"-fdenormal-fp-math=preserve-sign", .clears = NEVER_FLUSH},
    {"-fdenormal-fp-math=positive-zero", .clears = NEVER_FLUSH},
};

static const FloatFlag *find_float_flag(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(float_flags); i++) {
        if (strcmp(text, float_flags[i].name) == 0)
            return &float_flags[i];
    }
    return NULL;
}

bool is_float_flag(const char *text)
{
    return find_float_flag(text) != NULL;
}

static bool has_all(uint32_t modes, uint32_t wanted)
{
    return (modes & wanted) == wanted;
}

void apply_float_flags(Command *command)
{
    uint32_t modes = 0;
    for (uint32_t i = 0; i < command->float_flags.count; i++) {
        const char *text = command->float_flags.at[i];
        const FloatFlag *flag = find_float_flag(text);
        if (!flag)
            command_error(command, "unsupported option '%s'", text);
        else if (command->is_ofast || strcmp(text, "-Ofast") != 0)
            modes = (modes & ~flag->clears) | flag->sets;
    }
    LowerOptions *lower = &command->lower;
    /* Reassociation may change the sign of a zero, so it needs leave for both. */
    lower->reassociates = has_all(modes, ASSOCIATIVE | NO_SIGNED_ZEROS);
    lower->uses_reciprocals = modes & RECIPROCAL;
    lower->finite_math = has_all(modes, FINITE);
    lower->no_math_errno = modes & NO_ERRNO;
    lower->limited_complex_range = modes & LIMITED_RANGE;
    lower->no_contraction = modes & NO_FUSING;
    lower->rounding_math = modes & STRICT;
    bool may_flush = modes & MAY_FLUSH && !(modes & NEVER_FLUSH) && !command->link.is_shared;
    command->link.flushes_to_zero = may_flush || modes & MUST_FLUSH;
}
