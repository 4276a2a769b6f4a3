/* qsort and bsearch. The sort is stable, as glibc's is, so that equal items end up as they do on the host. It merges in
 * place, with O(n log^2 n) moves, and needs neither the heap nor recursion. */
#include "libc/libc.h"

typedef int Comparison(const void *left, const void *right);

typedef struct Items {
    char *base;
    size_t size;
    Comparison *compare;
} Items;

/* Two sorted runs that meet at `middle`. */
typedef struct Merge {
    size_t begin, middle, end;
} Merge;

INLINE int compare_items(Items items, size_t left, size_t right)
{
    return items.compare(items.base + left * items.size, items.base + right * items.size);
}

static void reverse_bytes(char *begin, char *end)
{
    while (begin < --end) {
        char byte = *begin;
        *begin++ = *end;
        *end = byte;
    }
}

/* Makes the two runs change places. */
INLINE void rotate(Items items, Merge runs)
{
    char *begin = items.base + runs.begin * items.size, *end = items.base + runs.end * items.size;
    reverse_bytes(begin, items.base + runs.middle * items.size);
    reverse_bytes(items.base + runs.middle * items.size, end);
    reverse_bytes(begin, end);
}

/* Rotates the two runs' inner ends so that all before the centre belongs there. Gives what it rotated. */
INLINE Merge split_at(Items items, Merge runs, size_t centre)
{
    size_t mirror = runs.middle + centre - 1;
    size_t low = runs.middle > centre ? mirror + 1 - runs.end : runs.begin;
    size_t high = runs.middle > centre ? centre : runs.middle;
    while (low < high) {
        size_t probe = low + (high - low) / 2;
        if (compare_items(items, probe, mirror - probe) <= 0)
            low = probe + 1;
        else
            high = probe;
    }
    Merge inner = {low, runs.middle, mirror + 1 - low};
    if (inner.begin < inner.middle && inner.middle < inner.end)
        rotate(items, inner);
    return inner;
}

/* Kim and Kutzner's symmetric merge. Each step halves the range, which bounds what is pending. */
INLINE void merge(Items items, Merge runs)
{
    enum { ADDRESS_BITS = 48 };
    Merge pending[ADDRESS_BITS];
    pending[0] = runs;
    for (int count = 1; count;) {
        runs = pending[--count];
        while (runs.begin < runs.middle && runs.middle < runs.end) {
            size_t centre = runs.begin + (runs.end - runs.begin) / 2;
            Merge inner = split_at(items, runs, centre);
            pending[count++] = (Merge){centre, inner.end, runs.end};
            runs = (Merge){runs.begin, inner.begin, centre};
        }
    }
}

void LIBC_CALLING_BACK(qsort)(void *base, size_t count, size_t size, Comparison *compare)
{
    for (size_t run = 1; size && run < count; run *= 2) {
        for (size_t begin = 0; begin + run < count; begin += 2 * run) {
            size_t end = count - begin < 2 * run ? count : begin + 2 * run;
            merge((Items){base, size, compare}, (Merge){begin, begin + run, end});
        }
    }
}

void *LIBC_CALLING_BACK(bsearch)(const void *key, const void *base, size_t count, size_t size, Comparison *compare)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *item = (char *)base + middle * size;
        int order = compare(key, item);
        if (!order)
            return item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
