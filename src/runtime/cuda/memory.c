/* Allocating memory of each kind, and the table that says what a pointer points to. */
#include "base/bits.h"
#include "runtime/cuda/runtime.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PITCH_ALIGNMENT = 512, MOST_LEAKS_SHOWN = 8 };

typedef struct Entry {
    MemoryBlock block; /* first, since it is the tree's key */
    TAILQ_ENTRY(Entry) link;
    char name[96];            /* of the call that made it, on a simulator */
    DeviceEvent *last_use;    /* once cudaFreeAsync has it */
    struct CUctx_st *context; /* as in Ownership */
    uint64_t serial;
} Entry;

typedef TAILQ_HEAD(EntryList, Entry) EntryList;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree; /* of <search.h>; holds the live entries */
static EntryList live = TAILQ_HEAD_INITIALIZER(live), dying = TAILQ_HEAD_INITIALIZER(dying);
static uint64_t entries_made;
static _Thread_local const char *caller_file;
static _Thread_local int caller_line;

/* ---- The table ---- */

/* Blocks that overlap are equal. */
static int compare_blocks(const void *left, const void *right)
{
    const MemoryBlock *a = left, *b = right;
    return ((uintptr_t)a->start >= (uintptr_t)b->start + b->size) -
           ((uintptr_t)b->start >= (uintptr_t)a->start + a->size);
}

static Entry *find_entry(const void *start, size_t size)
{
    Entry **found = tfind(&(MemoryBlock){.start = (char *)start, .size = size}, &tree, compare_blocks);
    return found ? *found : NULL;
}

/* A card's driver does this itself. A simulator must be told of the host memory that another device allocated. */
static void lend(const Entry *entry, Gpu *gpu, bool is_lent)
{
    MemoryBlock block = entry->block;
    bool is_on_host = block.kind == BLOCK_PINNED || block.kind == BLOCK_MANAGED || block.kind == BLOCK_REGISTERED;
    if (!is_on_host || !gpu || gpu == block.gpu || !gpu->properties->simulated)
        return;
    DeviceError ignored; /* a device that was just opened may have it already */
    if (is_lent)
        device_pin(gpu->device, block.start, block.size, &block.address, &ignored);
    else
        device_unpin(gpu->device, block.start, &ignored);
}

static void lend_to_all(const Entry *entry, bool is_lent)
{
    for (int i = 0; i < count_gpus_if_known(); i++)
        lend(entry, gpu_if_open(i), is_lent);
}

void lend_host_memory(Gpu *gpu)
{
    pthread_mutex_lock(&lock);
    const Entry *entry;
    TAILQ_FOREACH(entry, &live, link)
    lend(entry, gpu, true);
    pthread_mutex_unlock(&lock);
}

/* False if it overlaps another. */
static bool add_entry(const Entry *entry)
{
    Entry *copy = duplicate_memory(entry, sizeof *entry);
    copy->context = calling_thread()->context;
    pthread_mutex_lock(&lock);
    copy->serial = ++entries_made;
    Entry **node = tsearch(copy, &tree, compare_blocks);
    if (!node)
        fail_at(NULL, "out of memory");
    bool is_new = *node == copy;
    if (is_new)
        TAILQ_INSERT_TAIL(&live, copy, link);
    pthread_mutex_unlock(&lock);
    if (is_new)
        lend_to_all(entry, true);
    else
        free(copy);
    return is_new;
}

static void unlink_entry(Entry *entry)
{
    tdelete(entry, &tree, compare_blocks);
    TAILQ_REMOVE(&live, entry, link);
}

/* Null unless a block of one of the two kinds starts there. */
static Entry *take_entry(const void *start, BlockKind kind, BlockKind other_kind)
{
    pthread_mutex_lock(&lock);
    Entry *entry = find_entry(start, 1);
    bool fits = entry && entry->block.start == start && (entry->block.kind == kind || entry->block.kind == other_kind);
    if (fits)
        unlink_entry(entry);
    pthread_mutex_unlock(&lock);
    return fits ? entry : NULL;
}

MemoryBlock find_block(const void *pointer)
{
    pthread_mutex_lock(&lock);
    const Entry *entry = find_entry(pointer, 1);
    MemoryBlock block = entry ? entry->block : (MemoryBlock){BLOCK_UNKNOWN};
    pthread_mutex_unlock(&lock);
    for (int i = 0; block.kind == BLOCK_UNKNOWN && i < count_gpus_if_known(); i++) {
        Gpu *gpu = gpu_if_open(i);
        if (gpu && device_holds(gpu->device, (uintptr_t)pointer))
            block = (MemoryBlock){BLOCK_FOREIGN, (char *)pointer, 0, gpu, (uintptr_t)pointer};
    }
    return block;
}

bool describe_block(const void *pointer, void **start, size_t *size, Ownership *ownership)
{
    pthread_mutex_lock(&lock);
    const Entry *entry = find_entry(pointer, 1);
    if (entry) {
        *start = entry->block.start;
        *size = entry->block.size;
        *ownership = (Ownership){entry->block.gpu->number, entry->context, entry->serial};
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

void add_variable_block(Gpu *gpu, DeviceAddress address, size_t size)
{
    if (size)
        add_entry(&(Entry){.block = {BLOCK_VARIABLE, (char *)address, size, gpu, address}});
}

void remove_variable_block(DeviceAddress address)
{
    free(take_entry((void *)address, BLOCK_VARIABLE, BLOCK_VARIABLE));
}

/* ---- Allocating ---- */

void __heddle_note_caller(const char *file, int line)
{
    caller_file = file;
    caller_line = line;
}

static const char *name_call(const char *runtime_call)
{
    return calling_thread()->call ? calling_thread()->call : runtime_call;
}

/* A long path keeps its end. */
static void name_entry(Entry *entry, const char *call)
{
    enum { LONGEST_PATH = 80 };
    if (!caller_file) {
        snprintf(entry->name, sizeof entry->name, "%s", name_call(call));
        return;
    }
    size_t length = strlen(caller_file), cut = length > LONGEST_PATH ? length - LONGEST_PATH : 0;
    snprintf(entry->name, sizeof entry->name, "%s%s:%d", cut ? "..." : "", caller_file + cut, caller_line);
}

static bool obtain(Entry *entry, DeviceError *error)
{
    MemoryBlock *block = &entry->block;
    Device *device = block->gpu->device;
    if (block->kind == BLOCK_DEVICE) {
        DeviceLabel label = {entry->name, .names_call = true};
        bool is_made = device_allocate(device, block->size, label, &block->address, error);
        block->start = (char *)block->address;
        return is_made;
    }
    DeviceHostMemory kind = block->kind == BLOCK_MANAGED ? DEVICE_MEMORY_MANAGED : DEVICE_MEMORY_PINNED;
    block->start = device_allocate_host(device, kind, block->size, entry->name, &block->address, error);
    return block->start;
}

static cudaError_t allocate(Gpu *gpu, BlockKind kind, const char *call, void **pointer, size_t size)
{
    Entry entry = {.block = {kind, .size = size, .gpu = gpu}};
    if (gpu->properties->simulated)
        name_entry(&entry, call);
    caller_file = NULL;
    REQUIRE(pointer, cudaErrorInvalidValue);
    *pointer = NULL;
    if (!size)
        return cudaSuccess;
    DeviceError error;
    if (!obtain(&entry, &error)) {
        TRY(wait_for_gpu(gpu));
        if (!obtain(&entry, &error))
            return error.status ? check_call(gpu, false, &error) : refuse(cudaErrorMemoryAllocation);
    }
    /* In a long run, one simulator's addresses come round to another's. */
    while (!add_entry(&entry)) {
        if (!gpu->properties->simulated || kind != BLOCK_DEVICE)
            fail_at(NULL, "%s gave memory that the program already has from elsewhere", call);
        TRY(check_call(gpu, device_free(gpu->device, entry.block.address, &error) && obtain(&entry, &error), &error));
    }
    *pointer = entry.block.start;
    return cudaSuccess;
}

cudaError_t allocate_here(BlockKind kind, const char *call, void **pointer, size_t size)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    return allocate(gpu, kind, call, pointer, size);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return allocate_here(BLOCK_DEVICE, "cudaMalloc", pointer, size);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    REQUIRE(pitch && width <= INT32_MAX, cudaErrorInvalidValue);
    *pitch = align_up(width, PITCH_ALIGNMENT);
    size_t size;
    REQUIRE(!__builtin_mul_overflow(*pitch, height, &size), cudaErrorMemoryAllocation);
    return allocate_here(BLOCK_DEVICE, "cudaMallocPitch", pointer, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    REQUIRE(pointer, cudaErrorInvalidValue);
    size_t rows;
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    *pointer = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
    return allocate_here(BLOCK_MANAGED, "cudaMallocManaged", pointer, size);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_running_stream(handle, &stream));
    finish_frees(stream->gpu);
    return allocate(stream->gpu, BLOCK_DEVICE, "cudaMallocAsync", pointer, size);
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return allocate_here(BLOCK_PINNED, "cudaMallocHost", pointer, size);
}

/* All pinned memory is mapped, so the flags ask for nothing more. */
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    REQUIRE(flags < 2 * cudaHostAllocWriteCombined, cudaErrorInvalidValue);
    return allocate_here(BLOCK_PINNED, "cudaHostAlloc", pointer, size);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(pointer && size && flags < 2 * cudaHostRegisterReadOnly, cudaErrorInvalidValue);
    pthread_mutex_lock(&lock);
    bool is_known = find_entry(pointer, size);
    pthread_mutex_unlock(&lock);
    REQUIRE(!is_known, cudaErrorHostMemoryAlreadyRegistered);
    Entry entry = {.block = {BLOCK_REGISTERED, pointer, size, gpu}};
    DeviceError error;
    TRY(check_call(gpu, device_pin(gpu->device, pointer, size, &entry.block.address, &error), &error));
    add_entry(&entry);
    return cudaSuccess;
}

/* ---- Freeing ---- */

/* No queued work may use it. */
static cudaError_t release(Entry *entry)
{
    MemoryBlock block = entry->block;
    Device *device = block.gpu->device;
    lend_to_all(entry, false);
    if (entry->last_use)
        device_destroy_event(device, entry->last_use);
    free(entry);
    DeviceError error;
    bool is_freed = true;
    switch (block.kind) {
    case BLOCK_DEVICE: is_freed = device_free(device, block.address, &error); break;
    case BLOCK_MANAGED: is_freed = device_free_host(device, DEVICE_MEMORY_MANAGED, block.start, &error); break;
    case BLOCK_PINNED: is_freed = device_free_host(device, DEVICE_MEMORY_PINNED, block.start, &error); break;
    case BLOCK_REGISTERED: is_freed = device_unpin(device, block.start, &error); break;
    default: break;
    }
    return check_call(block.gpu, is_freed, &error);
}

/* Any device may still be copying to or from the host's memory. */
static cudaError_t wait_and_release(Entry *entry)
{
    cudaError_t status = entry->block.kind == BLOCK_DEVICE ? wait_for_gpu(entry->block.gpu) : wait_for_open_gpus();
    cudaError_t freed = release(entry);
    return status ? status : freed;
}

static cudaError_t refuse_to_free(const Gpu *gpu, const char *call, const void *pointer)
{
    return refuse_aloud(gpu, cudaErrorInvalidValue,
                        "%s cannot free %p: it was freed before, or is not the start of a block of that kind",
                        name_call(call), pointer);
}

static cudaError_t free_block(const char *call, void *pointer, BlockKind kind, BlockKind other_kind)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    if (!pointer)
        return cudaSuccess;
    Entry *entry = take_entry(pointer, kind, other_kind);
    return entry ? wait_and_release(entry) : refuse_to_free(gpu, call, pointer);
}

cudaError_t cudaFree(void *pointer)
{
    return free_block("cudaFree", pointer, BLOCK_DEVICE, BLOCK_MANAGED);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return free_block("cudaFreeHost", pointer, BLOCK_PINNED, BLOCK_PINNED);
}

cudaError_t cudaHostUnregister(void *pointer)
{
    Entry *entry = take_entry(pointer, BLOCK_REGISTERED, BLOCK_REGISTERED);
    REQUIRE(entry, cudaErrorHostMemoryNotRegistered);
    return wait_and_release(entry);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_running_stream(handle, &stream));
    if (!pointer)
        return cudaSuccess;
    Gpu *gpu = stream->gpu;
    Entry *entry = take_entry(pointer, BLOCK_DEVICE, BLOCK_MANAGED);
    if (!entry)
        return refuse_to_free(gpu, "cudaFreeAsync", pointer);
    DeviceError error;
    if (entry->block.gpu == gpu)
        entry->last_use = device_create_event(gpu->device, false, &error);
    if (!entry->last_use || !device_record_event(gpu->device, stream->queue, entry->last_use, &error)) {
        wait_for_stream(stream);
        return wait_and_release(entry);
    }
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&dying, entry, link);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static Entry *take_first_of(EntryList *list, const Gpu *gpu)
{
    pthread_mutex_lock(&lock);
    Entry *entry = TAILQ_FIRST(list);
    while (entry && entry->block.gpu != gpu)
        entry = TAILQ_NEXT(entry, link);
    if (entry && list == &live)
        unlink_entry(entry);
    else if (entry)
        TAILQ_REMOVE(list, entry, link);
    pthread_mutex_unlock(&lock);
    return entry;
}

void finish_frees(Gpu *gpu)
{
    for (Entry *entry; (entry = take_first_of(&dying, gpu));) {
        bool is_done = false;
        DeviceError error;
        if (!check_call(gpu, device_query_event(gpu->device, entry->last_use, &is_done, &error), &error) && !is_done) {
            pthread_mutex_lock(&lock);
            TAILQ_INSERT_HEAD(&dying, entry, link);
            pthread_mutex_unlock(&lock);
            return;
        }
        release(entry);
    }
}

void free_all_memory(Gpu *gpu)
{
    for (Entry *entry; (entry = take_first_of(&live, gpu));)
        release(entry);
}

void free_memory_of(const struct CUctx_st *context)
{
    EntryList owned = TAILQ_HEAD_INITIALIZER(owned);
    pthread_mutex_lock(&lock);
    for (Entry *entry = TAILQ_FIRST(&live), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (entry->context == context) {
            unlink_entry(entry);
            TAILQ_INSERT_TAIL(&owned, entry, link);
        }
    }
    pthread_mutex_unlock(&lock);
    for (Entry *entry = TAILQ_FIRST(&owned), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        wait_and_release(entry);
    }
}

/* Clients of the driver API keep pools, and leave them to the context. */
void report_leaks(Gpu *gpu)
{
    size_t count = 0;
    fflush(stdout);
    pthread_mutex_lock(&lock);
    const Entry *entry;
    TAILQ_FOREACH(entry, &live, link)
    {
        if (entry->block.gpu == gpu && *entry->name && !entry->context && count++ < MOST_LEAKS_SHOWN)
            fprintf(stderr, "heddle: warning: leak: the %zu bytes from %s were never freed\n", entry->block.size,
                    entry->name);
    }
    pthread_mutex_unlock(&lock);
    if (count > MOST_LEAKS_SHOWN)
        fprintf(stderr, "heddle: note: nor were %zu more blocks\n", count - MOST_LEAKS_SHOWN);
}

/* ---- Questions and hints ---- */

/* A `__managed__` variable is in no block, since copies take it for the host's memory. It is on any device. */
static MemoryBlock find_block_or_variable(Gpu *gpu, const void *pointer)
{
    MemoryBlock block = find_block(pointer);
    const CudaVariableEntry *variable = block.kind == BLOCK_UNKNOWN ? find_managed_variable(pointer) : NULL;
    if (!variable)
        return block;
    return (MemoryBlock){BLOCK_MANAGED, variable->shadow, variable->size, gpu, (uintptr_t)variable->shadow};
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(attributes, cudaErrorInvalidValue);
    MemoryBlock block = find_block_or_variable(gpu, pointer);
    *attributes =
        (struct cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL, (void *)pointer};
    if (block.kind == BLOCK_UNKNOWN)
        return cudaSuccess;
    attributes->device = block.gpu->number;
    attributes->devicePointer = (void *)(block.address + (size_t)((const char *)pointer - block.start));
    if (block.kind == BLOCK_PINNED || block.kind == BLOCK_REGISTERED) {
        attributes->type = cudaMemoryTypeHost;
    } else if (block.kind == BLOCK_MANAGED) {
        attributes->type = cudaMemoryTypeManaged;
    } else {
        attributes->type = cudaMemoryTypeDevice;
        attributes->hostPointer = NULL;
    }
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags)
{
    struct cudaPointerAttributes attributes;
    TRY(cudaPointerGetAttributes(&attributes, on_host));
    REQUIRE(on_device && !flags && attributes.hostPointer && attributes.devicePointer, cudaErrorInvalidValue);
    *on_device = attributes.devicePointer;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    size_t unwanted;
    DeviceError error;
    return check_call(gpu,
                      device_measure_memory(gpu->device, free_bytes ? free_bytes : &unwanted,
                                            total_bytes ? total_bytes : &unwanted, &error),
                      &error);
}

static cudaError_t check_managed(const void *pointer, size_t size, int device)
{
    Gpu *gpu;
    TRY(device == cudaCpuDeviceId ? current_gpu(&gpu) : find_gpu(device, &gpu));
    MemoryBlock block = find_block_or_variable(gpu, pointer);
    REQUIRE(block.kind == BLOCK_MANAGED && size <= block.size - (size_t)((const char *)pointer - block.start),
            cudaErrorInvalidValue);
    return cudaSuccess;
}

/* These three change no result. Managed memory moves when it is touched. */
cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice, int device)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy, cudaErrorInvalidValue);
    return check_managed(pointer, size, advice <= cudaMemAdviseUnsetReadMostly ? cudaCpuDeviceId : device);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    return check_managed(pointer, size, device);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t size, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
            cudaErrorInvalidValue);
    return cudaMemPrefetchAsync(pointer, size, cudaCpuDeviceId, handle);
}
