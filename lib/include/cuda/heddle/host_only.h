/* The device's own variables, for default arguments and for functions of both sides that the host never calls.
 * Device code does not see this file. */
#ifndef __HEDDLE_HOST_ONLY_H
#define __HEDDLE_HOST_ONLY_H

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

#endif
