/* What map and motion clauses do to a device's mapping table.
 *
 * The order of a construct's items does not matter. It changes each mapping's count once, and the parts of one object
 * that it brings to the device get one block there, so that they stay the same distance apart. */
#include "runtime/offload/runtime.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_IN_PLACE = 16, DIRECTIONS = HEDDLE_MAP_TO | HEDDLE_MAP_FROM, LARGEST_ALIGNMENT = 64 };

typedef struct Item {
    HeddleMap map;
    const HeddleMapInfo *info;
    uint32_t type;
    Mapping *mapping;
} Item;

/* A construct's items, with its mappers applied. */
struct HeddleMapList {
    Item *at;
    size_t count, capacity;
    uint32_t outer_type; /* of the item whose mapper is running */
    Item first[LISTED_IN_PLACE];
};

static void push_item(HeddleMapList *list, Item item)
{
    if (list->count == list->capacity) {
        list->capacity *= 2;
        Item *grown = resize_memory(list->at == list->first ? NULL : list->at, list->capacity * sizeof(Item));
        list->at = list->at == list->first ? memcpy(grown, list->first, sizeof list->first) : grown;
    }
    list->at[list->count++] = item;
}

static void add_range(HeddleMapList *list, HeddleMap map, const HeddleMapInfo *info, uint32_t type)
{
    if (!info->mapper) {
        push_item(list, (Item){.map = map, .info = info, .type = type});
        return;
    }
    /* The elements get their room together, and the mapper says what is copied. */
    push_item(list, (Item){.map = map, .info = info, .type = type & ~(uint32_t)DIRECTIONS});
    uint32_t outer_type = list->outer_type;
    list->outer_type = type;
    for (size_t offset = 0; offset < map.size; offset += info->element_size)
        info->mapper(list, map.begin + offset);
    list->outer_type = outer_type;
}

/* Adds a section with gaps as its contiguous runs, each of `size` bytes times as many dimensions as lie together. */
static void add_runs(HeddleMapList *list, char *begin, size_t size, const HeddleDimension *dimensions, uint32_t count,
                     const HeddleMapInfo *info, uint32_t type)
{
    while (count && (dimensions[count - 1].stride == size || dimensions[count - 1].count == 1))
        size *= dimensions[--count].count;
    if (!count)
        add_range(list, (HeddleMap){.base = begin, .begin = begin, .size = size}, info, type);
    for (uint64_t i = 0; count && i < dimensions[0].count; i++)
        add_runs(list, begin + i * dimensions[0].stride, size, dimensions + 1, count - 1, info, type);
}

static void add_map(HeddleMapList *list, const HeddleSite *site, const HeddleMapInfo *info, HeddleMap map)
{
    uint32_t type =
        (info->type & list->outer_type & DIRECTIONS) | ((info->type | list->outer_type) & ~(uint32_t)DIRECTIONS);
    size_t element_size = map.size;
    if ((int64_t)map.size < 0)
        fail_at(site, "the length of '%s' is negative", info->text);
    for (uint32_t i = 0; i < info->dimension_count && element_size; i++)
        element_size /= map.dimensions[i].count;
    if (info->dimension_count && element_size)
        add_runs(list, map.begin, element_size, map.dimensions, info->dimension_count, info, type);
    else if (!info->dimension_count && !(type & HEDDLE_MAP_PRIVATE))
        add_range(list, map, info, type);
}

/* The maps that one item stands for. */
static const HeddleMap *expand_map(const HeddleMapInfo *info, const HeddleMap *map, size_t *count)
{
    *count = info->type & HEDDLE_MAP_LIST ? map->size / sizeof *map : 1;
    return info->type & HEDDLE_MAP_LIST ? (const void *)map->begin : map;
}

void OFFLOAD_ENTRY(add_maps)(HeddleMapList *list, const HeddleSite *site, const HeddleMap *maps)
{
    for (uint32_t i = 0; i < site->map_count; i++) {
        size_t count;
        const HeddleMap *expanded = expand_map(&site->maps[i], &maps[i], &count);
        for (size_t k = 0; k < count; k++)
            add_map(list, site, &site->maps[i], expanded[k]);
    }
}

static void release_list(HeddleMapList *list)
{
    if (list->at != list->first)
        free(list->at);
}

_Noreturn static void fail_overlap(const Accelerator *accelerator, const char *text, size_t size,
                                   const Mapping *mapping)
{
    fail_at(accelerator->site,
            "'%s' (%zu bytes) overlaps '%s' (%zu bytes), which is already on %s; a mapping cannot be extended", text,
            size, mapping->text, mapping->size, accelerator->entry.name);
}

/* Also finds each item's mapping. That of an item of no bytes is the one that it points into. */
static void list_items(Accelerator *accelerator, const HeddleRequest *request, HeddleMapList *list,
                       bool checks_presence)
{
    list->at = list->first;
    list->count = 0;
    list->capacity = LISTED_IN_PLACE;
    list->outer_type = DIRECTIONS;
    if (!accelerator->shares_host_memory)
        OFFLOAD_ENTRY(add_maps)(list, request->site, request->maps);
    accelerator->construct++;
    for (Item *item = list->at; item < list->at + list->count; item++) {
        Mapping *mapping = find_mapping(accelerator, item->map.begin, item->map.size);
        if (!mapping && checks_presence && item->type & HEDDLE_MAP_PRESENT)
            fail_at(request->site, "'%s' must be present, but is not on %s", item->info->text, accelerator->entry.name);
        if (mapping && !mapping_holds(mapping, item->map.begin, item->map.size) && !(item->type & HEDDLE_MAP_IMPLICIT))
            fail_overlap(accelerator, item->info->text, item->map.size, mapping);
        item->mapping = mapping;
    }
}

/* ---- Entering ---- */

/* Room that the device does not have yet. */
typedef struct Extent {
    char *base, *begin, *end;
    const char *text;
    bool is_joined;
} Extent;

static int compare_addresses(const char *a, const char *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int by_base(const void *left, const void *right)
{
    return compare_addresses(((const Extent *)left)->base, ((const Extent *)right)->base);
}

static int by_begin_then_larger(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    return a->begin != b->begin ? compare_addresses(a->begin, b->begin) : compare_addresses(b->end, a->end);
}

/* Sorts the extents, and joins neighbours that have the same base, or else those that overlap. */
static size_t join_extents(Extent *extents, size_t count, bool is_by_base)
{
    size_t kept = 0;
    qsort(extents, count, sizeof *extents, is_by_base ? by_base : by_begin_then_larger);
    for (size_t i = 0; i < count; i++) {
        Extent *last = kept ? &extents[kept - 1] : NULL;
        if (!last ||
            (is_by_base ? extents[i].base != last->base : compare_addresses(extents[i].begin, last->end) >= 0)) {
            extents[kept++] = extents[i];
            continue;
        }
        if (extents[i].end - extents[i].begin > last->end - last->begin)
            last->text = extents[i].text;
        last->is_joined = true;
        last->begin = extents[i].begin < last->begin ? extents[i].begin : last->begin;
        last->end = extents[i].end > last->end ? extents[i].end : last->end;
    }
    return kept;
}

static void add_missing_mappings(Accelerator *accelerator, const HeddleMapList *list)
{
    Extent first[LISTED_IN_PLACE],
        *extents = list->count > LISTED_IN_PLACE ? resize_memory(NULL, list->count * sizeof(Extent)) : first;
    size_t count = 0;
    for (const Item *item = list->at; item < list->at + list->count; item++) {
        if (item->mapping || !item->map.size)
            continue;
        if (!item->map.base)
            fail_at(accelerator->site, "'%s' is mapped through a null pointer", item->info->text);
        extents[count++] =
            (Extent){item->map.base, item->map.begin, item->map.begin + item->map.size, item->info->text, false};
    }
    count = join_extents(extents, join_extents(extents, count, true), false);
    for (const Extent *extent = extents; extent < extents + count; extent++) {
        size_t size = (size_t)(extent->end - extent->begin);
        const Mapping *between = find_mapping(accelerator, extent->begin, size);
        if (between)
            fail_overlap(accelerator, extent->text, size, between);
        /* Each part must be aligned on the device as it is within its object. */
        size_t padding = extent->is_joined ? (size_t)(extent->begin - extent->base) % LARGEST_ALIGNMENT : 0;
        if (accelerator->site->action == HEDDLE_LAUNCH)
            add_brief_mapping(accelerator, extent->begin, size, extent->text, padding);
        else
            add_mapping(accelerator, extent->begin, size, extent->text, padding);
    }
    if (extents != first)
        free(extents);
}

/* The mapping that holds the pointer through which an item is reached. */
static Mapping *find_holder(Accelerator *accelerator, const Item *item)
{
    Mapping *holder = item->map.pointer ? find_mapping(accelerator, item->map.pointer, sizeof(void *)) : NULL;
    return holder && mapping_holds(holder, item->map.pointer, sizeof(void *)) ? holder : NULL;
}

void enter_maps(Accelerator *accelerator, const HeddleRequest *request)
{
    HeddleMapList list;
    list_items(accelerator, request, &list, true);
    add_missing_mappings(accelerator, &list);
    for (Item *item = list.at; item < list.at + list.count; item++) {
        if (!item->mapping)
            item->mapping = find_mapping(accelerator, item->map.begin, item->map.size);
        Mapping *mapping = item->mapping;
        if (!mapping)
            continue;
        if (item->map.size)
            note_base(accelerator, mapping, item->map.base);
        if (mapping->counted != accelerator->construct && mapping->references != PERMANENT)
            mapping->references++;
        mapping->counted = accelerator->construct;
        if (item->type & HEDDLE_MAP_TO &&
            (mapping->created == accelerator->construct || item->type & HEDDLE_MAP_ALWAYS))
            copy_to_device(accelerator, mapping, item->map.begin, item->map.size, item->info->text);
    }
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        /* Programs count on a region's `s.p` following an earlier `map(s.p[0:n])`, which OpenMP does not promise. */
        if (item->mapping && item->type & HEDDLE_MAP_IMPLICIT && item->mapping->created == accelerator->construct)
            attach_earlier_sections(accelerator, item->mapping);
    }
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        Mapping *holder = item->mapping ? find_holder(accelerator, item) : NULL;
        if (holder)
            attach_pointer(accelerator, holder, item->map.pointer, device_address(item->mapping, item->map.base));
        else if (item->mapping && item->map.pointer)
            note_unattached(accelerator, item->mapping, item->map.pointer);
    }
    release_list(&list);
}

/* ---- Leaving ---- */

void exit_maps(Accelerator *accelerator, const HeddleRequest *request)
{
    HeddleMapList list;
    list_items(accelerator, request, &list, request->site->action == HEDDLE_EXIT_DATA);
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        Mapping *mapping = item->mapping;
        if (!mapping || mapping->references == PERMANENT)
            continue;
        if (item->type & HEDDLE_MAP_DELETE)
            mapping->references = 0;
        else if (mapping->counted != accelerator->construct)
            mapping->references--;
        mapping->counted = accelerator->construct;
        if (!mapping->references)
            change_resource(accelerator, &mapping->resource);
    }
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        if (item->mapping && item->type & HEDDLE_MAP_FROM &&
            (!item->mapping->references || item->type & HEDDLE_MAP_ALWAYS))
            copy_from_device(accelerator, item->mapping, item->map.begin, item->map.size, item->info->text);
    }
    /* An earlier item may have removed this one's mapping. */
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        Mapping *mapping = item->mapping ? find_mapping(accelerator, item->map.begin, item->map.size) : NULL;
        Mapping *holder = item->mapping && (!mapping || !mapping->references) ? find_holder(accelerator, item) : NULL;
        if (holder && holder->references)
            detach_pointer(accelerator, holder, item->map.pointer);
        if (mapping && !mapping->references)
            remove_mapping(accelerator, mapping);
    }
    release_list(&list);
}

void update_maps(Accelerator *accelerator, const HeddleRequest *request)
{
    HeddleMapList list;
    list_items(accelerator, request, &list, true);
    for (const Item *item = list.at; item < list.at + list.count; item++) {
        if (item->mapping && item->type & HEDDLE_MAP_TO)
            copy_to_device(accelerator, item->mapping, item->map.begin, item->map.size, item->info->text);
        if (item->mapping && item->type & HEDDLE_MAP_FROM)
            copy_from_device(accelerator, item->mapping, item->map.begin, item->map.size, item->info->text);
    }
    release_list(&list);
}

uint64_t translate_argument(Accelerator *accelerator, const HeddleRequest *request, uint32_t position)
{
    const HeddleArgumentInfo *info = &request->site->arguments[position];
    uint64_t argument = request->arguments[position];
    if (info->kind == HEDDLE_ARGUMENT_BITS)
        return argument;
    const char *address = (const char *)(uintptr_t)argument;
    size_t count = 0;
    const HeddleMap *anchor =
        info->anchor ? expand_map(&request->site->maps[info->anchor - 1], &request->maps[info->anchor - 1], &count)
                     : NULL;
    const Mapping *mapping = count ? find_mapping(accelerator, anchor->begin, anchor->size) : NULL;
    if (!mapping)
        mapping = find_pointee(accelerator, address);
    return mapping ? device_address(mapping, address) : argument;
}
