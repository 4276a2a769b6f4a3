/* <math.h> for float. Each family of functions is written once, over the type `real`. */
#include "single_format.h"

#include "complex_functions.h"
#include "error_function.h"
#include "exact.h"
#include "exponential.h"
#include "hyperbolic.h"
#include "logarithm.h"
#include "power.h"
#include "trigonometric.h"

float __heddle_tgammaf(float x)
{
    return (float)__heddle_tgamma((double)x);
}
float __heddle_lgammaf(float x)
{
    return (float)__heddle_lgamma((double)x);
}
