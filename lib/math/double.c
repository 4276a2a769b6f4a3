/* <math.h> for double. Each family of functions is written once, over the type `real`. */
#include "double_format.h"

#include "bessel.h"
#include "complex_functions.h"
#include "error_function.h"
#include "exact.h"
#include "exponential.h"
#include "gamma.h"
#include "hyperbolic.h"
#include "logarithm.h"
#include "power.h"
#include "trigonometric.h"
