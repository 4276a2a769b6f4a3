/* Gives source positions small numbers, which stay valid when their module is unloaded. */
#include "runtime/sim/machine.h"

#include <stdlib.h>
#include <string.h>

enum { SITE_CAPACITY = 1 << SITE_BITS, MOST_SITES = SITE_CAPACITY / 8 * 7 };

static bool is_same_site(const Site *a, const Site *b)
{
    if (!a->file || !b->file)
        return a->file == b->file && a->place == b->place;
    return a->line == b->line && a->column == b->column && strcmp(a->file, b->file) == 0;
}

static uint32_t keep_site(Checker *checker, const Site *site)
{
    if (!checker->sites && !(checker->sites = calloc(SITE_CAPACITY, sizeof(KeptSite))))
        return 0;
    /* Neighbouring lines get neighbouring numbers, so that a small kernel touches little of the table. */
    uint32_t number = (site->file ? 8 * site->line + site->column % 8 : site->place) % SITE_CAPACITY;
    for (; !number || checker->sites[number].is_used; number = (number + 1) % SITE_CAPACITY) {
        if (number && is_same_site(&checker->sites[number].site, site))
            return number;
    }
    Site copy = *site;
    if (checker->site_count == MOST_SITES || (site->file && !(copy.file = strdup(site->file))))
        return 0;
    checker->sites[number] = (KeptSite){copy, .is_used = true};
    checker->site_count++;
    return number;
}

uint32_t machine_site_number(Machine *machine)
{
    MapValue *known = map_slot(&machine->arena, &machine->site_numbers, (uintptr_t)machine->site);
    if (!known->number)
        known->number = 1 + keep_site(&machine->sim->checker, machine->site);
    return (uint32_t)known->number - 1;
}

void describe_kept_site(const Simulator *sim, uint32_t number, Buffer *out)
{
    if (number)
        describe_site(sim, &sim->checker.sites[number].site, out);
    else
        buffer_puts(out, "an unknown place");
}

void release_sites(Checker *checker)
{
    for (uint32_t i = 0; checker->site_count; i++) {
        checker->site_count -= checker->sites[i].is_used;
        free((char *)checker->sites[i].site.file);
    }
    free(checker->sites);
}
