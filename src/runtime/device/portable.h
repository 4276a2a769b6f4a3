/* Loads PTX that carries stored IR, by compiling that for the device. The device's lock is held. */
#ifndef HEDDLE_RUNTIME_DEVICE_PORTABLE_H
#define HEDDLE_RUNTIME_DEVICE_PORTABLE_H

#include "runtime/device/device.h"

typedef struct PortableModule PortableModule;

/* Any other code is loaded as it is, if the device reads its kind. */
DeviceModule *load_any_code(Device *device, Bytes code, DeviceError *error);
/* Forgets a module that was loaded so; or all, for null. */
void forget_portable_module(Device *device, const DeviceModule *module);
/* These take a name as its source has it. The first says why the device cannot run a kernel that was left out. */
DeviceKernel *find_any_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error);
bool find_any_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                     DeviceError *error);

#endif
