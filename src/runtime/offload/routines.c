/* The device routines of <omp.h>. The compiler gives their calls a prefix, since libgomp has its own of these names. */
#include "ir/target.h"
#include "runtime/offload/jobs.h"
#include "runtime/offload/libgomp.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_host(int device)
{
    return device == HEDDLE_HOST_DEVICE || device == count_accelerators();
}

static bool is_accelerator(int device)
{
    return device >= 0 && device < count_accelerators();
}

ROUTINE(int, omp_get_num_devices, void)
{
    return count_accelerators();
}

ROUTINE(int, omp_get_initial_device, void)
{
    return count_accelerators();
}

ROUTINE(int, omp_get_device_num, void)
{
    return count_accelerators();
}

/* A card keeps all that it has, which a pause allows. So does libgomp 8. */
ROUTINE(int, omp_pause_resource, int kind, int device)
{
    int (*pause_all)(int kind) = (int (*)(int))find_omp_pause_resource_all();
    if (is_host(device))
        return pause_all ? pause_all(kind) : 0;
    return is_accelerator(device) ? 0 : EINVAL;
}

/* For the selector `target_device`. */
ROUTINE(int, device_architecture, int device)
{
    if (is_host(resolve_device(device, NULL)))
        return ARCH_X86_64;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    bool is_nvidia = device_properties(accelerator->device)->code == DEVICE_CODE_PTX;
    unlock_accelerator(accelerator);
    return is_nvidia ? ARCH_NVPTX : ARCH_AMDGPU;
}

/* ---- Memory ---- */

static bool has_own_memory(int device)
{
    return is_accelerator(device) && !shares_host_memory(device);
}

ROUTINE(void *, omp_target_alloc, size_t size, int device)
{
    if (!size || !has_own_memory(device))
        return size && shares_host_memory(device) ? malloc(size) : NULL;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    DeviceAddress address;
    DeviceError error;
    bool is_allocated = try_to_allocate(accelerator, size, (DeviceLabel){.name = "omp_target_alloc"}, &address, &error);
    if (!is_allocated && accelerator->loss)
        fail_on_device(accelerator, &error);
    unlock_accelerator(accelerator);
    return is_allocated ? (void *)(uintptr_t)address : NULL;
}

ROUTINE(void, omp_target_free, void *memory, int device)
{
    if (shares_host_memory(device)) {
        free(memory);
    } else if (memory && is_accelerator(device)) {
        Accelerator *accelerator = lock_accelerator(device, NULL);
        free_on(accelerator, (uintptr_t)memory);
        unlock_accelerator(accelerator);
    }
}

static void copy_with_device(void *to, const void *from, size_t size, int to_device, int from_device)
{
    static const char text[] = "omp_target_memcpy";
    Accelerator *accelerator = lock_accelerator(shares_host_memory(to_device) ? from_device : to_device, NULL);
    DeviceError error;
    if (shares_host_memory(from_device))
        write_to(accelerator, (uintptr_t)to, from, size, text);
    else if (shares_host_memory(to_device))
        read_from(accelerator, to, (uintptr_t)from, size, text);
    else if (!device_copy_async(accelerator->device, current_queue(accelerator), (uintptr_t)to, (uintptr_t)from, size,
                                &error))
        fail_on_device(accelerator, &error);
    unlock_accelerator(accelerator);
}

ROUTINE(int, omp_target_memcpy, void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
        int to_device, int from_device)
{
    if ((!shares_host_memory(to_device) && !is_accelerator(to_device)) ||
        (!shares_host_memory(from_device) && !is_accelerator(from_device)))
        return EINVAL;
    if (!size)
        return 0;
    if (!to || !from)
        return EINVAL;
    to = (char *)to + to_offset;
    from = (const char *)from + from_offset;
    if (shares_host_memory(to_device) && shares_host_memory(from_device)) {
        memmove(to, from, size);
    } else if (shares_host_memory(to_device) || shares_host_memory(from_device) || to_device == from_device) {
        copy_with_device(to, from, size, to_device, from_device);
    } else {
        void *staged = resize_memory(NULL, size);
        copy_with_device(staged, from, size, HEDDLE_HOST_DEVICE, from_device);
        copy_with_device(to, staged, size, to_device, HEDDLE_HOST_DEVICE);
        free(staged);
    }
    return 0;
}

ROUTINE(int, omp_target_memcpy_rect, void *to, const void *from, size_t element_size, int rank, const size_t *volume,
        const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents, const size_t *from_extents,
        int to_device, int from_device)
{
    if (!to && !from)
        return INT_MAX; /* the number of dimensions that it supports */
    if (!to || !from || rank < 1)
        return EINVAL;
    if (rank == 1)
        return OFFLOAD_ENTRY(omp_target_memcpy)(to, from, volume[0] * element_size, to_offsets[0] * element_size,
                                                from_offsets[0] * element_size, to_device, from_device);
    size_t to_stride = element_size, from_stride = element_size;
    for (int i = 1; i < rank; i++) {
        to_stride *= to_extents[i];
        from_stride *= from_extents[i];
    }
    int error = 0;
    for (size_t i = 0; i < volume[0] && !error; i++)
        error = OFFLOAD_ENTRY(omp_target_memcpy_rect)(
            (char *)to + (to_offsets[0] + i) * to_stride, (const char *)from + (from_offsets[0] + i) * from_stride,
            element_size, rank - 1, volume + 1, to_offsets + 1, from_offsets + 1, to_extents + 1, from_extents + 1,
            to_device, from_device);
    return error;
}

/* An omp_depend_t. */
typedef struct DependObject {
    void *address;
    uintptr_t kind;
} DependObject;

/* The asynchronous copies wait for what they depend on, and then run at once. */
static void wait_for_objects(int count, DependObject *objects)
{
    for (int i = 0; i < count; i++)
        wait_for_dependences(
            (void *[HEDDLE_DEPENDENCE_HEADER + 1]){[1] = (void *)1, [HEDDLE_DEPENDENCE_HEADER] = &objects[i]});
}

ROUTINE(int, omp_target_memcpy_async, void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
        int to_device, int from_device, int object_count, DependObject *objects)
{
    wait_for_objects(object_count, objects);
    return OFFLOAD_ENTRY(omp_target_memcpy)(to, from, size, to_offset, from_offset, to_device, from_device);
}

ROUTINE(int, omp_target_memcpy_rect_async, void *to, const void *from, size_t element_size, int rank,
        const size_t *volume, const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents,
        const size_t *from_extents, int to_device, int from_device, int object_count, DependObject *objects)
{
    wait_for_objects(object_count, objects);
    return OFFLOAD_ENTRY(omp_target_memcpy_rect)(to, from, element_size, rank, volume, to_offsets, from_offsets,
                                                 to_extents, from_extents, to_device, from_device);
}

/* ---- The mapping table ---- */

ROUTINE(void *, omp_get_mapped_ptr, const void *pointer, int device)
{
    if (!has_own_memory(device))
        return shares_host_memory(device) ? (void *)pointer : NULL;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    const Mapping *mapping = find_mapping(accelerator, pointer, 0);
    DeviceAddress address = mapping ? device_address(mapping, pointer) : 0;
    unlock_accelerator(accelerator);
    return (void *)(uintptr_t)address;
}

ROUTINE(int, omp_target_is_present, const void *pointer, int device)
{
    return shares_host_memory(device) || OFFLOAD_ENTRY(omp_get_mapped_ptr)(pointer, device);
}

ROUTINE(int, omp_target_is_accessible, const void *pointer, size_t size, int device)
{
    (void)pointer, (void)size;
    return shares_host_memory(device);
}

ROUTINE(int, omp_target_associate_ptr, const void *host, const void *memory, size_t size, size_t offset, int device)
{
    if (!has_own_memory(device) || !host || !memory || !size)
        return EINVAL;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    DeviceAddress copy = (uintptr_t)memory + offset;
    const Mapping *mapping = find_mapping(accelerator, host, size);
    if (!mapping)
        mapping = add_borrowed_mapping(accelerator, host, size, copy);
    bool is_associated = mapping->is_borrowed && mapping->begin == host && mapping->copy == copy;
    unlock_accelerator(accelerator);
    return is_associated ? 0 : EINVAL;
}

ROUTINE(int, omp_target_disassociate_ptr, const void *host, int device)
{
    if (!is_accelerator(device))
        return EINVAL;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    Mapping *mapping = find_mapping(accelerator, host, 0);
    bool is_associated = mapping && mapping->is_borrowed && mapping->begin == host;
    if (is_associated)
        remove_mapping(accelerator, mapping);
    unlock_accelerator(accelerator);
    return is_associated ? 0 : EINVAL;
}
