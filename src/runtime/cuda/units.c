/* The units that objects have registered, and the way from a host address to a kernel or variable on a device. */
#include "runtime/cuda/runtime.h"

#include <stdio.h>
#include <stdlib.h>

/* A stub, marker or shadow. */
typedef struct Key {
    const void *address;
    Unit *unit;
    uint32_t index; /* in the unit's table */
    bool is_kernel;
} Key;

/* Held while a unit is compiled. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Unit *units;
static Key *keys; /* sorted; null when the units have changed */
static size_t key_count;

static void forget_keys(void)
{
    free(keys);
    keys = NULL;
}

EXPORTED void __heddle_register_unit(const CudaUnit *table)
{
    if (table->version != CUDA_UNIT_VERSION)
        fail_at(NULL, "the program has CUDA or HIP code from a newer Heddle than its runtime: version %u, not %d",
                table->version, CUDA_UNIT_VERSION);
    pthread_mutex_lock(&lock);
    units = duplicate_memory(&(Unit){.next = units, .table = table}, sizeof(Unit));
    forget_keys();
    pthread_mutex_unlock(&lock);
}

EXPORTED void __heddle_unregister_unit(const CudaUnit *table)
{
    pthread_mutex_lock(&lock);
    Unit **link = &units;
    while (*link && (*link)->table != table)
        link = &(*link)->next;
    Unit *unit = *link;
    if (unit)
        *link = unit->next;
    forget_keys();
    pthread_mutex_unlock(&lock);
    while (unit && unit->loaded) {
        wait_for_gpu(unit->loaded->gpu);
        pthread_mutex_lock(&lock);
        unload_unit(unit->loaded->gpu, unit);
        pthread_mutex_unlock(&lock);
    }
    free(unit);
}

void unload_all_units(Gpu *gpu)
{
    pthread_mutex_lock(&lock);
    for (Unit *unit = units; unit; unit = unit->next)
        unload_unit(gpu, unit);
    pthread_mutex_unlock(&lock);
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const Key *)left)->address, b = (uintptr_t)((const Key *)right)->address;
    return (a > b) - (a < b);
}

static void sort_keys(void)
{
    size_t count = 0;
    for (const Unit *unit = units; unit; unit = unit->next)
        count += 2 * unit->table->kernel_count + unit->table->variable_count;
    keys = resize_memory(NULL, count * sizeof *keys);
    key_count = 0;
    for (Unit *unit = units; unit; unit = unit->next) {
        const CudaUnit *table = unit->table;
        for (uint32_t i = 0; i < table->kernel_count; i++) {
            keys[key_count++] = (Key){table->kernels[i].stub, unit, i, true};
            keys[key_count++] = (Key){table->kernels[i].marker, unit, i, true};
        }
        for (uint32_t i = 0; i < table->variable_count; i++)
            keys[key_count++] = (Key){table->variables[i].shadow, unit, i, false};
    }
    qsort(keys, key_count, sizeof *keys, by_address);
}

/* Of the units that list one instance of a template, its stub and its marker must lead to the same one. */
static const Key *find_key(const void *address)
{
    if (!keys)
        sort_keys();
    const Key *found = bsearch(&(Key){.address = address}, keys, key_count, sizeof *keys, by_address);
    while (found && found > keys && found[-1].address == address)
        found--;
    for (const Key *key = found; found && key < keys + key_count && key->address == address; key++) {
        if ((uintptr_t)key->unit->table < (uintptr_t)found->unit->table)
            found = key;
    }
    return found;
}

/* Null if the address is no such thing. */
static LoadedUnit *load_key(Gpu *gpu, const void *address, bool is_kernel, Key *key)
{
    LoadedUnit *loaded = NULL;
    pthread_mutex_lock(&lock);
    const Key *found = find_key(address);
    if (found && found->is_kernel == is_kernel) {
        *key = *found;
        if (!find_loaded_unit(key->unit, gpu))
            load_unit(gpu, key->unit, units);
        loaded = find_loaded_unit(key->unit, gpu);
    }
    pthread_mutex_unlock(&lock);
    return loaded;
}

cudaError_t find_kernel(Gpu *gpu, const void *address, Kernel **result)
{
    Key key;
    LoadedUnit *loaded = load_key(gpu, address, true, &key);
    if (!loaded && (*result = find_client_kernel(gpu, address)))
        return cudaSuccess;
    if (!loaded)
        return refuse_aloud(gpu, cudaErrorInvalidDeviceFunction, "the function at %p is not a kernel", address);
    Kernel *kernel = *result = &loaded->kernels[key.index];
    if (kernel->code)
        return cudaSuccess;
    /* Programs seldom look at a launch's error, and would go on to wrong results. */
    fflush(stdout);
    fputs(kernel->refusal ? demangle_names(kernel->refusal) : "", stderr);
    fail_readably("the kernel '%s' cannot run on %s", kernel->name, gpu->properties->name);
}

const CudaVariableEntry *find_managed_variable(const void *pointer)
{
    const CudaVariableEntry *found = NULL;
    pthread_mutex_lock(&lock);
    for (const Unit *unit = units; unit; unit = unit->next) {
        for (uint32_t i = 0; i < unit->table->variable_count; i++) {
            const CudaVariableEntry *variable = &unit->table->variables[i];
            if (variable->flags & CUDA_VARIABLE_MANAGED &&
                (uintptr_t)pointer - (uintptr_t)variable->shadow < variable->size)
                found = variable;
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cudaError_t find_variable(Gpu *gpu, const void *shadow, char **address, size_t *size)
{
    Key key;
    LoadedUnit *loaded = load_key(gpu, shadow, false, &key);
    if (!loaded || !loaded->variables[key.index])
        return refuse_aloud(gpu, cudaErrorInvalidSymbol, "%p is not a __device__ or __constant__ variable", shadow);
    *address = (char *)loaded->variables[key.index];
    *size = key.unit->table->variables[key.index].size;
    return cudaSuccess;
}
