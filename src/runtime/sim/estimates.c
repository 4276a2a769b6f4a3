/* Instructions that only estimate a float. Each result is as far from the true one as its vendor allows, above or
 * below by a hash of the sources, so that a program which needs more than is promised shows it. A result that a float
 * holds exactly is given exactly. The bounds are those of the PTX ISA and of AMD's ISA manuals. */
#include "runtime/sim/estimates.h"

#include "runtime/sim/floats.h"

#include <assert.h>
#include <math.h>

static double last_place(double x)
{
    enum { FRACTION_BITS = 23, LEAST_EXPONENT = -126 };
    return ldexp(1, (ilogb(x) < LEAST_EXPONENT ? LEAST_EXPONENT : ilogb(x)) - FRACTION_BITS);
}

static double allowed_by_nvidia(LaneOpcode code, double source, double exact)
{
    const double turn = 6.283185307179586;
    switch (code) {
    case LANE_RECIPROCAL: return last_place(exact);
    case LANE_DIVIDE:
    case LANE_EXP2: return 2 * last_place(exact);
    case LANE_SQUARE_ROOT: return 0x1p-23 * exact;
    case LANE_RECIPROCAL_ROOT: return exp2(-22.9) * exact;
    case LANE_LOG2: return 0x1p-22 * fmax(fabs(exact), 1);
    case LANE_SINE:
    case LANE_COSINE: return exp2(-20.5) * fmax(fabs(source) / turn, 1);
    default: assert(code == LANE_TANH); return 0x1p-11 * fabs(exact);
    }
}

static bool errs_upward(uint64_t a, uint64_t b)
{
    return (a ^ b << 32) * 0x9e3779b97f4a7c15U >> 63;
}

float estimate_float(const Operation *op, float a, float b)
{
    Operation wide = {op->code, op->source_count, {NUMBER_FLOAT, 64}, .result = {NUMBER_FLOAT, 64}};
    double exact = f64_value(lane_compute(&wide, f64_bits(a), f64_bits(b), 0, 0));
    float nearest = (float)exact;
    bool is_bounded = op->code == LANE_SINE || op->code == LANE_COSINE || op->code == LANE_TANH;
    if (nearest == exact || !isfinite(nearest) || nearest == 0 || (is_bounded && fabsf(nearest) == 1))
        return nearest;

    double allowed = op->estimate == ESTIMATE_AS_AMD ? last_place(exact) : allowed_by_nvidia(op->code, a, exact);
    double worst = errs_upward(f32_bits(a), f32_bits(b)) ? exact + allowed : exact - allowed;
    if (is_bounded)
        worst = fmax(fmin(worst, 1), -1);
    else if (op->code != LANE_LOG2 && signbit(worst) != signbit(exact))
        return nearest;
    float result = (float)worst;
    return fabs(result - exact) > allowed ? nextafterf(result, nearest) : result;
}
