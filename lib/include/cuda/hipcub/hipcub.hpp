/* hipCUB is cub under another name. */
#ifndef __HEDDLE_HIPCUB_H
#define __HEDDLE_HIPCUB_H

#include "../cub/cub.cuh"

namespace hipcub { using namespace cub; }

#endif
