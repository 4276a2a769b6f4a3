/* AMD's operations that no common lane operation covers. The fourth source is the width of the type, plus 1
 * if it is signed; div_fmas alone gets VCC there. */
#ifndef HEDDLE_RUNTIME_SIM_AMD_FUNCTIONS_H
#define HEDDLE_RUNTIME_SIM_AMD_FUNCTIONS_H

#include "runtime/sim/lanes.h"

LaneFunction amd_divide_scale, amd_divide_scale_flag, amd_divide_fma_32, amd_divide_fma_64, amd_divide_fix_up;
LaneFunction amd_load_exponent, amd_exponent_of, amd_mantissa_of, amd_fraction, amd_median_float;
LaneFunction amd_sine, amd_cosine, amd_round_half_up, amd_pack_truncated_halves, amd_dot_halves;

#endif
