/* Finds and opens CUDA and HIP cards. The driver's library is opened at run time, and never closed: it starts
 * threads of its own. */
#include "runtime/device/card.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool card_check(const Card *card, Status status, const char *action, DeviceError *error)
{
    if (!status)
        return true;
    return device_fail_as(error, status, "cannot %s: %s (error %d)", action,
                          card->vendor->explain(&card->driver, status), status);
}

static bool read_attribute(Device *device, DeviceAttribute attribute, int *value, DeviceError *error)
{
    Card *card = (Card *)device;
    Status status = card->driver.get_attribute(value, card->vendor->attributes[attribute], card->handle);
    return card_check(card, status, "read the card's properties", error);
}

static void close_card(Device *device)
{
    Card *card = (Card *)device;
    while (card->modules)
        card_unload_module(device, (DeviceModule *)card->modules);
    card->vendor->bind(card);
    card_release_memory(card);
    if (card->context)
        card->driver.release_context(card->handle);
    free(card);
}

static const Backend backend = {
    .close = close_card,
    .allocate = card_allocate,
    .free = card_free,
    .holds = card_holds,
    .measure_memory = card_measure_memory,
    .allocate_host = card_allocate_host,
    .free_host = card_free_host,
    .pin = card_pin,
    .unpin = card_unpin,
    .attribute = read_attribute,
    .load_module = card_load_module,
    .unload_module = card_unload_module,
    .find_kernel = card_find_kernel,
    .find_global = card_find_global,
    .kernel_properties = card_kernel_properties,
    .count_resident_blocks = card_count_resident_blocks,
    .create_texture = card_create_texture,
    .destroy_texture = card_destroy_texture,
    .create_queue = card_create_queue,
    .destroy_queue = card_destroy_queue,
    .submit = card_submit,
    .await = card_await,
    .create_event = card_create_event,
    .destroy_event = card_destroy_event,
    .time_between = card_time_between,
};

static const Vendor *vendor_of(DeviceKind kind)
{
    return kind == DEVICE_CUDA ? &cuda_vendor : &hip_vendor;
}

/* Returns the name of a function that the library lacks, or null. */
static const char *find_functions(const Vendor *vendor, void *library, Driver *driver)
{
    const char *missing = NULL;
    for (const DriverFunction *function = vendor->functions; function->name; function++) {
        void *address = dlsym(library, function->name);
        if (!address && function->older_name)
            address = dlsym(library, function->older_name);
        memcpy((char *)driver + function->offset, &address, sizeof address);
        missing = missing || address ? missing : function->name;
    }
    return missing;
}

/* With no `root`, wherever the dynamic linker looks. */
static void *open_under(const Vendor *vendor, const char *root, int flags)
{
    void *library = NULL;
    for (const char *const *name = vendor->libraries; *name && !library; name++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", root ? root : "", root ? "/lib/" : "", *name);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    }
    return library;
}

/* One that the process has already comes first, since two would not share their memory. */
static void *open_library(const Vendor *vendor, char *reason, size_t room)
{
    const char *named_root = vendor->root_variable ? secure_getenv(vendor->root_variable) : NULL;
    void *library = open_under(vendor, NULL, RTLD_NOLOAD);
    if (!library && named_root && *named_root)
        library = open_under(vendor, named_root, 0);
    if (!library && !(library = open_under(vendor, NULL, 0)))
        snprintf(reason, room, "%s", dlerror());
    if (!library && vendor->usual_root)
        library = open_under(vendor, vendor->usual_root, 0);
    return library;
}

/* Returns the number of cards. If there are none, or the driver has failed, `absence` says why. */
static int start_driver(const Vendor *vendor, Driver *driver, DeviceEntry *absence)
{
    char *reason = absence->description;
    const size_t room = sizeof absence->description;
    void *library = open_library(vendor, reason, room);
    if (!library)
        return 0;
    if (dlsym(library, OWN_LIBCUDA_MARK)) {
        snprintf(reason, room, "'heddle exec' has put Heddle's libcuda in the driver's place");
        return 0;
    }
    const char *missing = find_functions(vendor, library, driver);
    int count = 0;
    Status status = 0;
    bool can_count = driver->initialize && driver->count_devices && (driver->get_error_text || driver->error_text);
    if (can_count && !(status = driver->initialize(0)))
        status = driver->count_devices(&count);
    /* An old driver matters only where it has a card that Heddle supports. */
    if (status == vendor->no_device[0] || status == vendor->no_device[1] || (can_count && !status && !count)) {
        snprintf(reason, room, "the driver finds no card");
        return 0;
    }
    if (status)
        snprintf(reason, room, "the driver does not start: %s (error %d)", vendor->explain(driver, status), status);
    else if (missing)
        snprintf(reason, room, "the driver is too old: it lacks %s", missing);
    absence->failed = status || missing;
    return status ? 0 : count;
}

/* A card that does not answer counts as present, so that opening it reports why. */
static DeviceEntry describe_card(DeviceKind kind, const Driver *driver, int ordinal)
{
    Card card = {.vendor = vendor_of(kind), .driver = *driver, .ordinal = ordinal};
    DeviceEntry entry = {kind, (uint32_t)ordinal, .present = true, .description = "a card that does not give its name"};
    snprintf(entry.name, sizeof entry.name, "%s:%d", card.vendor->name, ordinal);
    bool can_ask = driver->get_device && driver->get_name && driver->get_attribute &&
                   (driver->get_properties || kind == DEVICE_CUDA);
    if (!can_ask || driver->get_device(&card.handle, ordinal))
        return entry;
    DeviceError error;
    char product[sizeof entry.description] = "";
    if (!card.vendor->identify(&card, &error) && card.is_unsupported) {
        entry.present = false;
        entry.is_unsupported = true;
        snprintf(entry.description, sizeof entry.description, "%.*s", (int)sizeof product - 1, error.message);
    } else if (!driver->get_name(product, sizeof product - 1, card.handle)) {
        memcpy(entry.description, product, sizeof product);
    }
    return entry;
}

bool list_cards(DeviceKind kind, DeviceList *list, DeviceError *error)
{
    const Vendor *vendor = vendor_of(kind);
    Driver driver = {0};
    DeviceEntry absence = {.kind = kind};
    snprintf(absence.name, sizeof absence.name, "%s", vendor->name);
    int count = start_driver(vendor, &driver, &absence);
    for (int i = 0; i < count; i++) {
        DeviceEntry entry = describe_card(kind, &driver, i);
        if (entry.present && absence.failed)
            return device_list_add(list, absence, error);
        if (!device_list_add(list, entry, error))
            return false;
    }
    return count > 0 || device_list_add(list, absence, error);
}

Device *open_card(const DeviceEntry *entry, DeviceError *error)
{
    Card *card = calloc(1, sizeof *card);
    if (!card) {
        device_fail_for_memory(error);
        return NULL;
    }
    *card = (Card){.device.backend = &backend, .vendor = vendor_of(entry->kind), .ordinal = (int)entry->ordinal};
    DeviceEntry absence = {0};
    if (!start_driver(card->vendor, &card->driver, &absence) || absence.failed)
        device_fail(error, "%s", absence.description);
    else if (card_check(card, card->driver.get_device(&card->handle, card->ordinal), "find the card", error) &&
             card->vendor->identify(card, error) && card->vendor->prepare(card, error) &&
             card_prepare_memory(card, error))
        return &card->device;
    if (card->context)
        card->driver.release_context(card->handle);
    free(card);
    return NULL;
}
