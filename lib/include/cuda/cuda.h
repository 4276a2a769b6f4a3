/* Many programs include this and use only the runtime API. Heddle does not have the driver API. */
#ifndef __HEDDLE_CUDA_H
#define __HEDDLE_CUDA_H

#include "cuda_runtime_api.h"

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION CUDART_VERSION

#endif
