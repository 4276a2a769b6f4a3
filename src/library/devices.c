/* The library's GPU functions: the device interface under its public names. */
#include "heddle.h"
#include "runtime/device/device.h"

#include <stdio.h>

static hd_status finish(bool succeeded, const DeviceError *cause, hd_error *error)
{
    if (!succeeded && error)
        snprintf(error->message, sizeof error->message, "%s", cause->message);
    return succeeded ? HD_OK : HD_ERROR;
}

hd_status hd_device_open(const char *name, hd_device **device, hd_error *error)
{
    DeviceError cause = {
        .message = "there is no card; name a simulator such as sim:sm_90, or run on the host with hd_host_load"};
    DeviceList list;
    *device = NULL;
    if (device_list_chosen(name, &list, &cause)) {
        *device = list.at[0].kind == DEVICE_CPU ? NULL : (hd_device *)device_open(list.at, &cause);
        device_list_release(&list);
    }
    return finish(*device, &cause, error);
}

const char *hd_device_target(const hd_device *device)
{
    return device_properties((const Device *)device)->processor;
}

void hd_device_close(hd_device *device)
{
    if (device)
        device_close((Device *)device);
}

hd_status hd_allocate(hd_device *device, size_t size, hd_address *address, hd_error *error)
{
    DeviceError cause;
    return finish(device_allocate((Device *)device, size, (DeviceLabel){.name = "hd_allocate"}, address, &cause),
                  &cause, error);
}

hd_status hd_free(hd_device *device, hd_address address, hd_error *error)
{
    DeviceError cause;
    return finish(device_free((Device *)device, address, &cause), &cause, error);
}

hd_status hd_write(hd_device *device, hd_address to, const void *from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_write((Device *)device, to, from, size, &cause), &cause, error);
}

hd_status hd_read(hd_device *device, void *to, hd_address from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_read((Device *)device, to, from, size, &cause), &cause, error);
}

hd_status hd_module_load(hd_device *device, const void *code, size_t size, hd_module **module, hd_error *error)
{
    DeviceError cause;
    *module = (hd_module *)device_load_module((Device *)device, (Bytes){code, size}, &cause);
    return finish(*module, &cause, error);
}

hd_status hd_module_kernel(hd_device *device, hd_module *module, const char *name, hd_kernel **kernel, hd_error *error)
{
    DeviceError cause;
    *kernel = (hd_kernel *)device_find_kernel((Device *)device, (DeviceModule *)module, name, NULL, &cause);
    return finish(*kernel, &cause, error);
}

hd_status hd_module_variable(hd_device *device, hd_module *module, const char *name, hd_address *address,
                             hd_error *error)
{
    DeviceError cause;
    return finish(device_find_global((Device *)device, (DeviceModule *)module, name, address, NULL, &cause), &cause,
                  error);
}

void hd_module_unload(hd_device *device, hd_module *module)
{
    if (module)
        device_unload_module((Device *)device, (DeviceModule *)module);
}

hd_status hd_launch(hd_device *device, hd_kernel *kernel, const uint32_t grid[3], const uint32_t block[3],
                    uint32_t shared_bytes, const void *arguments, size_t size, hd_error *error)
{
    DeviceError cause;
    DeviceLaunch launch = {
        .kernel = (DeviceKernel *)kernel,
        .grid = {grid[0], grid[1], grid[2]},
        .block = {block[0], block[1], block[2]},
        .dynamic_shared_bytes = shared_bytes,
        .arguments = {arguments, size},
    };
    return finish(device_launch((Device *)device, &launch, &cause), &cause, error);
}
