/* The complex numbers of <cuComplex.h>, under HIP's names. */
#ifndef __HEDDLE_HIP_COMPLEX_H
#define __HEDDLE_HIP_COMPLEX_H

#include "../cuComplex.h"

__HEDDLE_COMPLEX_TYPES(hip)

#endif
