/* The part of `heddle inspect` for the kernels of CUDA and HIP sources. */
#ifndef HEDDLE_CLI_INSPECT_CUDA_H
#define HEDDLE_CLI_INSPECT_CUDA_H

#include "compile/offload.h"
#include "driver/command.h"
#include "runtime/device/device.h"

/* Prints a line for each kernel, and gives their number. Errors go to the command. */
uint32_t inspect_cuda_units(Command *command, const DeviceEntry *entry, ImageArray images);

#endif
