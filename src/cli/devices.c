/* `heddle devices`: each device, the default ones, and why an absent one is absent. */
#include "cli/device_commands.h"
#include "runtime/device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_listed(const DeviceList *list, const char *name)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (strcmp(list->at[i].name, name) == 0)
            return true;
    }
    return false;
}

/* Simulators of one architecture share a line, unless one of them is a default. */
static bool shares_line(const DeviceEntry *first, const DeviceEntry *next, const DeviceList *chosen)
{
    return first->kind == DEVICE_SIMULATOR && strcmp(first->description, next->description) == 0 &&
           !is_listed(chosen, first->name) && !is_listed(chosen, next->name);
}

static void print_devices(const DeviceList *all, const DeviceList *chosen)
{
    for (uint32_t i = 0; i < all->count;) {
        const DeviceEntry *entry = &all->at[i++];
        printf("%-12s %s%s%s", entry->name, entry->present ? "" : "absent: ", entry->description,
               is_listed(chosen, entry->name) ? " (default)" : "");
        for (const char *lead = "; also"; i < all->count && shares_line(entry, &all->at[i], chosen); i++, lead = "")
            printf("%s %s", lead, all->at[i].name);
        putchar('\n');
    }
}

int run_devices_command(int count, char **arguments)
{
    if (count) {
        bool wants_help = strcmp(arguments[0], "--help") == 0;
        fprintf(wants_help ? stdout : stderr, "%susage: heddle devices\n", wants_help ? "" : "heddle: error: ");
        return !wants_help;
    }
    DeviceList all, chosen = {0};
    DeviceError error;
    bool succeeded = device_list_all(&all, &error) && device_list_chosen(getenv("HEDDLE_DEVICE"), &chosen, &error);
    print_devices(&all, &chosen);
    fflush(stdout);
    if (!succeeded)
        fprintf(stderr, "heddle: error: %s\n", error.message);
    device_list_release(&all);
    device_list_release(&chosen);
    return !succeeded;
}
