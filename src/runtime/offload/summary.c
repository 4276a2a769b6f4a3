#include "runtime/offload/summary.h"

#include "base/bits.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 20, MOST_LINES = 10 };

/* The events of one kind, at one place, on one device. It has its own text, since a library may be unloaded. */
typedef struct Row {
    uint64_t count, bytes, nanoseconds;
    char text[512];
} Row;

static void *rows_by_text; /* a tree of <search.h> */
static Row **rows;
static size_t row_count;

static int by_text(const void *left, const void *right)
{
    return strcmp(((const Row *)left)->text, ((const Row *)right)->text);
}

static Row *find_row(const TraceEvent *event)
{
    Row wanted = {0};
    char place[256] = "", subject[192];
    if (event->site)
        snprintf(place, sizeof place, "%s:%u ", event->site->file, event->site->line);
    if (event->direction)
        snprintf(subject, sizeof subject, "%s(%s)", event->direction, event->subject);
    else if (event->form)
        snprintf(subject, sizeof subject, "%s, %s", event->subject, event->form);
    else
        snprintf(subject, sizeof subject, "%s", event->subject);
    snprintf(wanted.text, sizeof wanted.text, "%s %s %s%s", event->action, event->device, place, subject);
    Row **found = tfind(&wanted, &rows_by_text, by_text);
    if (found)
        return *found;
    Row *row = duplicate_memory(&wanted, sizeof wanted);
    if (!tsearch(row, &rows_by_text, by_text))
        fail_at(NULL, "out of memory");
    rows = resize_memory(rows, (row_count + 1) * sizeof(Row *));
    return rows[row_count++] = row;
}

void add_to_summary(const TraceEvent *event, uint64_t nanoseconds)
{
    Row *row = find_row(event);
    row->count++;
    row->bytes += event->direction ? event->bytes : 0;
    row->nanoseconds += nanoseconds;
}

static int by_time(const void *left, const void *right)
{
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

static void print_row(const Row *row, uint64_t total)
{
    fprintf(stderr, "%12.3f %5.1f%% %9" PRIu64 " ", (double)row->nanoseconds / 1e6,
            100 * (double)row->nanoseconds / (double)max_u64(total, 1), row->count);
    if (row->bytes)
        fprintf(stderr, "%14" PRIu64 "  %s\n", row->bytes, row->text);
    else
        fprintf(stderr, "%14s  %s\n", "", row->text);
}

void print_summary(void)
{
    if (!row_count)
        return;
    qsort(rows, row_count, sizeof(Row *), by_time);
    uint64_t total = 0;
    for (size_t i = 0; i < row_count; i++)
        total += rows[i]->nanoseconds;
    fprintf(stderr, "heddle: kernels and copies, by time\n%12s %6s %9s %14s  %s\n", "ms", "share", "count", "bytes",
            "what");
    Row rest = {.text = "all the rest"};
    for (size_t i = 0; i < row_count; i++) {
        if (i < MOST_ROWS) {
            print_row(rows[i], total);
            continue;
        }
        rest.count += rows[i]->count;
        rest.bytes += rows[i]->bytes;
        rest.nanoseconds += rows[i]->nanoseconds;
    }
    if (rest.count)
        print_row(&rest, total);
}

/* ---- Costly lines ---- */

typedef struct CostTable {
    const char *title, *counted, *spent, *needed;
} CostTable;

static void print_line_cost(const CostTable *table, const SimLineCost *line)
{
    double count = (double)line->tally.count;
    fprintf(stderr, "%12" PRIu64 " ", line->tally.count);
    if (table->needed)
        fprintf(stderr, "%13.1f %8.1f", (double)line->tally.spent / count, (double)line->tally.needed / count);
    else
        fprintf(stderr, "%12.1f%% %8s", 100 * (double)line->tally.spent / count, "");
    fprintf(stderr, "  %s:%u\n", line->file, line->line);
}

void print_costly_lines(Device *device)
{
    static const CostTable tables[SIM_COST_COUNT] = {
        [SIM_SCATTERING] = {"scattered accesses to global memory", "accesses", "sectors each", "at best"},
        [SIM_BANK_CONFLICTS] = {"bank conflicts in shared memory", "accesses", "passes each", "at best"},
        [SIM_DIVERGENCE] = {"divergent branches", "branches", "divergent", NULL},
    };
    for (SimCost cost = 0; cost < SIM_COST_COUNT; cost++) {
        const CostTable *table = &tables[cost];
        size_t count;
        SimLineCost *lines = device_list_costly_lines(device, cost, &count);
        if (count)
            fprintf(stderr, "heddle: %s, on %s\n%12s %13s %8s  line\n", table->title, device_properties(device)->name,
                    table->counted, table->spent, table->needed ? table->needed : "");
        for (size_t i = 0; i < min_u64(count, MOST_LINES); i++)
            print_line_cost(table, &lines[i]);
        free(lines);
    }
}
