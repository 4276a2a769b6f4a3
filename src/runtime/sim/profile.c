/* Counts, for each source line, what would slow it on a card: scattered accesses, bank conflicts and divergence. */
#include "runtime/sim/machine.h"

#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 32, BANK_COUNT = 32 };

static void tally(Machine *machine, SimCost cost, uint64_t spent, uint64_t needed)
{
    uint32_t number = machine_site_number(machine);
    if (!number)
        return;
    SimTally *total = &machine->sim->checker.sites[number].tallies[cost];
    total->count++;
    total->spent += spent;
    total->needed += needed;
}

/* Lists the different units of memory in which the lanes' accesses start. */
static uint32_t list_units(const Touch *touch, LaneMask lanes, uint32_t unit_bytes, uint64_t units[MAX_WARP_SIZE])
{
    uint32_t count = 0;
    for_each_lane (lanes, lane) {
        uint64_t unit = (touch->addresses[lane] + touch->shift) / unit_bytes;
        uint32_t position = count;
        while (position && units[position - 1] != unit)
            position--;
        if (!position)
            units[count++] = unit;
    }
    return count;
}

/* The banks serve as many lanes at a time as fill one row of them. */
static void count_passes(Machine *machine, const Touch *touch)
{
    uint32_t lanes_at_once = BANK_COUNT * WORD_BYTES / max_u32(touch->width, WORD_BYTES), passes = 0, groups = 0;
    for (uint32_t first = 0; first < machine->warp_size; first += lanes_at_once) {
        uint64_t words[MAX_WARP_SIZE];
        uint32_t in_bank[BANK_COUNT] = {0}, most = 0;
        uint32_t count = list_units(touch, touch->lanes & low_bits_mask(lanes_at_once) << first, WORD_BYTES, words);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t depth = ++in_bank[words[i] % BANK_COUNT];
            most = max_u32(most, depth);
        }
        passes += most;
        groups += count != 0;
    }
    tally(machine, SIM_BANK_CONFLICTS, passes, groups);
}

void machine_profile_access(Machine *machine, const Touch *touch)
{
    if (touch->allocation->kind == ALLOCATION_SHARED) {
        count_passes(machine, touch);
        return;
    }
    uint64_t units[MAX_WARP_SIZE];
    uint64_t bytes = (uint64_t)list_units(touch, touch->lanes, 1, units) * touch->width;
    uint64_t sectors = list_units(touch, touch->lanes, SECTOR_BYTES, units);
    tally(machine, SIM_SCATTERING, sectors, min_u64(sectors, align_up(bytes, SECTOR_BYTES) / SECTOR_BYTES));
}

void machine_profile_branch(Machine *machine, LaneMask lanes, LaneMask taken)
{
    tally(machine, SIM_DIVERGENCE, taken && taken != lanes, 0);
}

/* ---- Lines ---- */

static int by_place(const void *left, const void *right)
{
    const SimLineCost *a = left, *b = right;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line) : strcmp(a->file, b->file);
}

static int by_waste(const void *left, const void *right)
{
    const SimTally *a = &((const SimLineCost *)left)->tally, *b = &((const SimLineCost *)right)->tally;
    uint64_t first = a->spent - a->needed, second = b->spent - b->needed;
    return first != second ? (first < second) - (first > second) : by_place(left, right);
}

SimLineCost *sim_list_costly_lines(const Simulator *sim, SimCost cost, size_t *count)
{
    const Checker *checker = &sim->checker;
    SimLineCost *lines = malloc((checker->site_count + 1) * sizeof *lines);
    size_t listed = *count = 0;
    if (!lines)
        return NULL;
    for (uint32_t i = 0; checker->sites && i < 1U << SITE_BITS; i++) {
        const KeptSite *kept = &checker->sites[i];
        if (kept->site.file && kept->tallies[cost].spent > kept->tallies[cost].needed)
            lines[listed++] = (SimLineCost){kept->site.file, kept->site.line, kept->tallies[cost]};
    }
    qsort(lines, listed, sizeof *lines, by_place);
    for (const SimLineCost *line = lines; line < lines + listed; line++) {
        if (!*count || by_place(line, &lines[*count - 1]) != 0) {
            lines[(*count)++] = *line;
            continue;
        }
        SimTally *total = &lines[*count - 1].tally;
        total->count += line->tally.count;
        total->spent += line->tally.spent;
        total->needed += line->tally.needed;
    }
    qsort(lines, *count, sizeof *lines, by_waste);
    return lines;
}
