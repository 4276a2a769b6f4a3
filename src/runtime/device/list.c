/* Which devices there are, and which of them a program uses. */
#include "base/text.h"
#include "ir/target.h"
#include "runtime/device/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const DeviceEntry cpu_entry = {DEVICE_CPU, .present = true, .name = "cpu",
                               .description = "the host's cores and vector lanes"};

bool device_list_add(DeviceList *list, DeviceEntry entry, DeviceError *error)
{
    DeviceEntry *grown = reallocarray(list->at, list->count + 1, sizeof entry);
    if (!grown)
        return device_fail_for_memory(error);
    list->at = grown;
    list->at[list->count++] = entry;
    return true;
}

void device_list_release(DeviceList *list)
{
    free(list->at);
    *list = (DeviceList){0};
}

static bool keep_if(bool succeeded, DeviceList *list)
{
    if (!succeeded)
        device_list_release(list);
    return succeeded;
}

bool device_list_all(DeviceList *list, DeviceError *error)
{
    *list = (DeviceList){0};
    return keep_if(device_list_add(list, cpu_entry, error) && list_cards(DEVICE_CUDA, list, error) &&
                       list_cards(DEVICE_HIP, list, error) && list_simulators(list, error),
                   list);
}

static void note_left_out(DeviceList *list, const DeviceEntry *entry)
{
    size_t length = strlen(list->left_out);
    snprintf(list->left_out + length, sizeof list->left_out - length, "%s%s is not used: %s", length ? "; " : "",
             entry->name, entry->description);
}

static bool choose_cards(DeviceList *list, DeviceError *error)
{
    if (!list_cards(DEVICE_CUDA, list, error) || !list_cards(DEVICE_HIP, list, error))
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->at[i].failed)
            return device_fail(error, "%s: %s; set HEDDLE_DEVICE=cpu to run without it", list->at[i].name,
                               list->at[i].description);
        if (list->at[i].is_unsupported)
            note_left_out(list, &list->at[i]);
        if (list->at[i].present)
            list->at[kept++] = list->at[i];
    }
    list->count = kept;
    return kept || device_list_add(list, cpu_entry, error);
}

static bool is_family(const char *name, const char *family)
{
    return starts_with(name, family) && (name[strlen(family)] == ':' || !name[strlen(family)]);
}

/* A vendor's name alone means its first card that can be used. A driver that has none to offer answers for them all. */
static const DeviceEntry *find_named(const DeviceList *known, const char *name, bool is_card)
{
    bool is_vendor = is_card && !strchr(name, ':');
    for (const DeviceEntry *entry = known->at; entry < known->at + known->count; entry++) {
        bool is_absent_driver = is_card && !entry->present && !entry->is_unsupported;
        if (strcmp(entry->name, name) == 0 || is_absent_driver || (is_vendor && entry->present))
            return entry;
    }
    return is_vendor ? known->at : NULL;
}

/* A simulator may be named by a target id, as in sim:gfx942:xnack-. Its plain name is kept in `storage`. */
static const char *plain_name(const char *name, DeviceEntry *storage)
{
    Target target;
    if (!is_family(name, "sim") || !strchr(name, ':') || !target_from_gpu_name(strchr(name, ':') + 1, &target))
        return name;
    snprintf(storage->name, sizeof storage->name, "sim:%s", target_processor_name(target));
    return storage->name;
}

/* Only the driver that the name asks for is opened. */
static bool choose_named(const char *name, DeviceList *list, DeviceError *error)
{
    DeviceList known = {0};
    bool is_card = is_family(name, "cuda") || is_family(name, "hip");
    bool is_listed = is_card ? list_cards(name[0] == 'c' ? DEVICE_CUDA : DEVICE_HIP, &known, error)
                             : device_list_add(&known, cpu_entry, error) && list_simulators(&known, error);
    const DeviceEntry *found = find_named(&known, plain_name(name, &(DeviceEntry){0}), is_card);
    bool is_chosen = false;
    if (found && found->present)
        is_chosen = device_list_add(list, *found, error);
    else if (found)
        device_fail(error, "device '%s' is absent: %s", name, found->description);
    else if (is_listed && is_card)
        device_fail(error, "device '%s' is absent: the driver has %u, numbered from 0", name, known.count);
    else if (is_listed)
        device_fail(error, "unknown device '%s'; 'heddle devices' lists them", name);
    device_list_release(&known);
    return is_chosen;
}

static bool choose_each_named(const char *request, DeviceList *list, DeviceError *error)
{
    char *names = strdup(request), *rest = names;
    bool succeeded = names || device_fail_for_memory(error);
    for (const char *name; succeeded && (name = strsep(&rest, ","));) {
        succeeded = choose_named(name, list, error);
        if (succeeded && strcmp(name, "cpu") == 0 && strchr(request, ','))
            succeeded = device_fail(error, "'cpu' is the host, and cannot be listed with other devices");
    }
    free(names);
    return succeeded;
}

bool device_list_chosen(const char *request, DeviceList *list, DeviceError *error)
{
    *list = (DeviceList){0};
    return keep_if(request && *request ? choose_each_named(request, list, error) : choose_cards(list, error), list);
}
