/* What CUDA and HIP cards have in common. The driver's library is opened at run time, and never closed:
 * it starts threads of its own. */
#include "device/card.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIMIT_STACK_SIZE = 0,
    KERNEL_MAX_THREADS = 0,
    KERNEL_SHARED_BYTES = 1,
    KERNEL_REGISTERS = 4,
    KERNEL_MAX_DYNAMIC_SHARED_BYTES = 8
};
enum { EXTRA_BUFFER = 1, EXTRA_BUFFER_SIZE = 2, SHARED_BYTES_WITHOUT_ASKING = 48 << 10 };

bool card_check(const Card *card, Status status, const char *action, DeviceError *error)
{
    return !status || device_fail(error, "%s:%d: cannot %s: %s (error %d)", card->vendor->name, card->ordinal, action,
                                  card->vendor->explain(&card->driver, status), status);
}

/* Makes a driver call on the card, from whichever thread this is. */
#define CALL(card, action, function, ...)                                      \
    (card_check(card, (card)->vendor->bind(card), "select the card", error) && \
     card_check(card, (card)->driver.function(__VA_ARGS__), action, error))

static bool reserve_holding(Card *card, DeviceError *error)
{
    if (card->holding_count < card->holding_capacity)
        return true;
    Holding *grown = reallocarray(card->holdings, 2 * card->holding_capacity + 16, sizeof *grown);
    if (!grown)
        return device_fail(error, "out of memory");
    card->holdings = grown;
    card->holding_capacity = 2 * card->holding_capacity + 16;
    return true;
}

static void drop_holding(Card *card, Holding holding)
{
    for (size_t i = card->holding_count; i-- > 0;) {
        if (card->holdings[i].address == holding.address && card->holdings[i].module == holding.module) {
            card->holdings[i] = card->holdings[--card->holding_count];
            return;
        }
    }
}

static bool allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    (void)label;
    Card *card = (Card *)device;
    if (!reserve_holding(card, error) || !CALL(card, "allocate memory", allocate, address, size ? size : 1))
        return false;
    card->holdings[card->holding_count++] = (Holding){.address = *address};
    return true;
}

static bool free_memory(Device *device, DeviceAddress address, DeviceError *error)
{
    drop_holding((Card *)device, (Holding){.address = address});
    return CALL((Card *)device, "free memory", free, address);
}

static bool write_memory(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error)
{
    return !size || CALL((Card *)device, "copy to the card", write, to, from, size);
}

static bool read_memory(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error)
{
    return !size || CALL((Card *)device, "copy from the card", read, to, from, size);
}

/* Copies and fills within the card may still be running on return, but all later work waits for them. */
static bool copy_memory(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error)
{
    return !size || CALL((Card *)device, "copy within the card", copy, to, from, size);
}

static bool fill_memory(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error)
{
    return !size || CALL((Card *)device, "fill memory", fill, to, byte, size);
}

static DeviceModule *load_module(Device *device, Bytes image, DeviceError *error)
{
    Card *card = (Card *)device;
    if (!reserve_holding(card, error) || !card_check(card, card->vendor->bind(card), "select the card", error))
        return NULL;
    char *terminated = calloc(image.size + 1, 1), log[1536] = "";
    if (!terminated) {
        device_fail(error, "out of memory");
        return NULL;
    }
    if (image.size)
        memcpy(terminated, image.at, image.size);
    DeviceModule *module = NULL;
    Status status = card->vendor->load_module(card, terminated, &module, log, sizeof log - 1);
    free(terminated);
    if (!card_check(card, status, "load the code", error)) {
        size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length, "%s%s", *log ? "\n" : "", log);
        return NULL;
    }
    card->holdings[card->holding_count++] = (Holding){.module = module};
    return module;
}

static void unload_module(Device *device, DeviceModule *module)
{
    Card *card = (Card *)device;
    drop_holding(card, (Holding){.module = module});
    if (!card->vendor->bind(card))
        card->driver.unload_module(module);
}

static DeviceKernel *find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error)
{
    Card *card = (Card *)device;
    DeviceKernel *kernel;
    int threads, shared_bytes, registers;
    char action[256];
    snprintf(action, sizeof action, "find the kernel '%s'", name);
    if (!CALL(card, action, find_kernel, &kernel, module, name) ||
        !CALL(card, action, get_kernel_attribute, &threads, KERNEL_MAX_THREADS, kernel) ||
        !CALL(card, action, get_kernel_attribute, &registers, KERNEL_REGISTERS, kernel) ||
        !CALL(card, action, get_kernel_attribute, &shared_bytes, KERNEL_SHARED_BYTES, kernel))
        return NULL;
    *properties = (KernelProperties){(uint32_t)threads, (uint32_t)shared_bytes, (uint32_t)registers};
    return kernel;
}

static bool find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error)
{
    char action[256];
    snprintf(action, sizeof action, "find the variable '%s'", name);
    return CALL((Card *)device, action, find_global, address, size, module, name);
}

static bool allow_dynamic_shared(Card *card, const DeviceLaunch *launch, DeviceError *error)
{
    const char *action = "reserve shared memory";
    int fixed;
    if (!launch->dynamic_shared_bytes || !card->driver.set_kernel_attribute)
        return true;
    return CALL(card, action, get_kernel_attribute, &fixed, KERNEL_SHARED_BYTES, launch->kernel) &&
           ((uint64_t)fixed + launch->dynamic_shared_bytes <= SHARED_BYTES_WITHOUT_ASKING ||
            CALL(card, action, set_kernel_attribute, launch->kernel, KERNEL_MAX_DYNAMIC_SHARED_BYTES,
                 (int)launch->dynamic_shared_bytes));
}

static bool launch_kernel(Device *device, const DeviceLaunch *launch, DeviceError *error)
{
    Card *card = (Card *)device;
    if (launch->stack_bytes > card->stack_bytes) {
        if (!CALL(card, "set the stack size", set_limit, LIMIT_STACK_SIZE, launch->stack_bytes))
            return false;
        card->stack_bytes = launch->stack_bytes;
    }
    size_t size = launch->arguments.size;
    void *extra[] = {(void *)EXTRA_BUFFER, (void *)launch->arguments.at, (void *)EXTRA_BUFFER_SIZE, &size,
                     (void *)card->vendor->end_of_extras};
    const uint32_t *grid = launch->grid, *block = launch->block;
    return allow_dynamic_shared(card, launch, error) &&
           CALL(card, "launch the kernel", launch, launch->kernel, grid[0], grid[1], grid[2], block[0], block[1],
                block[2], launch->dynamic_shared_bytes, NULL, NULL, size ? extra : NULL) &&
           card_check(card, card->driver.synchronize(), "run the kernel", error);
}

static void close_card(Device *device)
{
    Card *card = (Card *)device;
    for (size_t i = 0; i < card->holding_count && !card->vendor->bind(card); i++) {
        if (card->holdings[i].module)
            card->driver.unload_module(card->holdings[i].module);
        else
            card->driver.free(card->holdings[i].address);
    }
    if (card->context)
        card->driver.release_context(card->handle);
    free(card->holdings);
    free(card);
}

static const Backend backend = {
    .close = close_card,
    .allocate = allocate,
    .free = free_memory,
    .write = write_memory,
    .read = read_memory,
    .copy = copy_memory,
    .fill = fill_memory,
    .load_module = load_module,
    .unload_module = unload_module,
    .find_kernel = find_kernel,
    .find_global = find_global,
    .launch = launch_kernel,
};

static const Vendor *vendor_of(DeviceKind kind)
{
    return kind == DEVICE_CUDA ? &cuda_vendor : &hip_vendor;
}

/* Returns the number of cards; if there are none, `absence` says why. */
static int start_driver(const Vendor *vendor, Driver *driver, DeviceEntry *absence)
{
    char *reason = absence->description;
    const size_t room = sizeof absence->description;
    void *library = NULL;
    for (const char *const *name = vendor->libraries; *name && !library; name++) {
        library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
        if (!library && name == vendor->libraries)
            snprintf(reason, room, "%s", dlerror());
    }
    if (!library)
        return 0;
    for (const DriverFunction *function = vendor->functions; function->name; function++) {
        void *address = dlsym(library, function->name);
        memcpy((char *)driver + function->offset, &address, sizeof address);
        if (!address) {
            snprintf(reason, room, "the driver is too old: it lacks %s", function->name);
            absence->failed = true;
            return 0;
        }
    }
    int count = 0;
    Status status = driver->initialize(0);
    if (!status)
        status = driver->count_devices(&count);
    absence->failed = status && status != vendor->no_device[0] && status != vendor->no_device[1];
    if (absence->failed)
        snprintf(reason, room, "the driver does not start: %s (error %d)", vendor->explain(driver, status), status);
    else
        snprintf(reason, room, "the driver finds no card");
    return status ? 0 : count;
}

bool list_cards(DeviceKind kind, DeviceList *list, DeviceError *error)
{
    const Vendor *vendor = vendor_of(kind);
    Driver driver = {0};
    DeviceEntry absence = {.kind = kind};
    snprintf(absence.name, sizeof absence.name, "%s", vendor->name);
    int count = start_driver(vendor, &driver, &absence);
    for (int i = 0, handle; i < count; i++) {
        DeviceEntry entry = {kind, (uint32_t)i, .present = true};
        snprintf(entry.name, sizeof entry.name, "%s:%d", vendor->name, i);
        if (driver.get_device(&handle, i) || driver.get_name(entry.description, sizeof entry.description - 1, handle))
            snprintf(entry.description, sizeof entry.description, "a card that does not give its name");
        if (!device_list_add(list, entry, error))
            return false;
    }
    return count > 0 || device_list_add(list, absence, error);
}

Device *open_card(const DeviceEntry *entry, DeviceError *error)
{
    Card *card = calloc(1, sizeof *card);
    if (!card) {
        device_fail(error, "out of memory");
        return NULL;
    }
    *card = (Card){.device.backend = &backend, .vendor = vendor_of(entry->kind), .ordinal = (int)entry->ordinal};
    DeviceEntry absence = {0};
    if (!start_driver(card->vendor, &card->driver, &absence))
        device_fail(error, "%s: %s", entry->name, absence.description);
    else if (card_check(card, card->driver.get_device(&card->handle, card->ordinal), "find the card", error) &&
             card->vendor->prepare(card, error))
        return &card->device;
    free(card);
    return NULL;
}
