/* The device's side of a CUDA or HIP source, and the table that ties it to the host's. */
#ifndef HEDDLE_DRIVER_CUDA_UNIT_H
#define HEDDLE_DRIVER_CUDA_UNIT_H

#include "base/map.h"
#include "driver/command.h"

/* What the assembly of the host's side defines. */
typedef struct HostSymbols {
    KernelRequests kernels; /* their texts are for the caller to fill in */
    StringArray markers;    /* by kernel */
    Map defined, managed;   /* by name */
} HostSymbols;

/* cuda_table.c */
HostSymbols read_host_symbols(Context *context, const char *assembly);
/* Appends the module as stored IR, and what registers it, to that assembly. Consumes the module. */
bool write_unit_table(const HostSymbols *host, Module *module, uint32_t flags, Buffer *assembly);

/* cuda_device.c */
typedef struct DeviceSide {
    const char *path;
    Bytes text; /* preprocessed */
    bool is_hip;
    const KernelRequests *kernels;
} DeviceSide;

/* For reading text that the C++ compiler has preprocessed. */
COptions preprocessed_cxx_options(const Command *command);
/* The same, with the prelude. */
COptions device_cxx_options(const Command *command, bool is_hip);
Module *translate_cxx(const Command *command, Context *context, const COptions *options, CSource *source);
/* A module that serves every device; or null. */
Module *translate_device_side(const Command *command, Context *context, const DeviceSide *side);

/* cuda_source.c */
/* The value of __cplusplus. */
const char *standard_date(const Command *command);

typedef struct DeviceSource {
    const char *path;
    Bytes text;
    bool is_hip;
    bool is_compiled_later;  /* only the stored IR is wanted */
    StringArray expressions; /* each names a kernel or variable, such as `&scale<float>` */
    StringArray symbols;     /* filled in: by expression */
} DeviceSource;

/* Appends portable code for the command's target. False after an error. */
bool compile_device_source(const Command *command, DeviceSource *source, Buffer *out);

/* Gives a debugger somewhere to keep breakpoints in device code until it is loaded. */
void hold_breakpoints(Module *module, Buffer *assembly);

#endif
