/* A device's table of the host ranges that it has copies of. No two overlap. */
#include "base/bits.h"
#include "runtime/offload/runtime.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Overlapping ranges compare equal. */
static int compare_ranges(const void *left, const void *right)
{
    const Mapping *a = left, *b = right;
    return ((uintptr_t)a->begin >= (uintptr_t)b->begin + b->size) -
           ((uintptr_t)a->begin + a->size <= (uintptr_t)b->begin);
}

Mapping *find_mapping(Accelerator *accelerator, const void *begin, size_t size)
{
    Mapping wanted = {.begin = (char *)begin, .size = size ? size : 1};
    Mapping **found = tfind(&wanted, &accelerator->mappings, compare_ranges);
    if (!found)
        return NULL;
    use_resource(accelerator, &(*found)->resource);
    return *found;
}

/* OpenMP extends a section's range to its base. Of several, the one whose base this is wins, and then the lowest. */
static Mapping *find_by_base(Accelerator *accelerator, const char *pointer)
{
    Mapping *best = NULL;
    for (Mapping *mapping = LIST_FIRST(&accelerator->with_base); mapping; mapping = LIST_NEXT(mapping, with_base)) {
        uintptr_t base = (uintptr_t)mapping->base, begin = (uintptr_t)mapping->begin;
        if ((uintptr_t)pointer < min_u64(base, begin) || (uintptr_t)pointer > max_u64(base, begin))
            continue;
        int gain = best ? (mapping->base == pointer) - (best->base == pointer) : 1;
        if (gain > 0 || (gain == 0 && begin < (uintptr_t)best->begin))
            best = mapping;
    }
    if (best)
        use_resource(accelerator, &best->resource);
    return best;
}

Mapping *find_pointee(Accelerator *accelerator, const char *pointer)
{
    Mapping *mapping = find_mapping(accelerator, pointer, 0);
    if (mapping || !pointer)
        return mapping;
    Mapping *extended = find_by_base(accelerator, pointer), *ended = find_mapping(accelerator, pointer - 1, 0);
    return extended && (extended->base == pointer || !ended) ? extended : ended;
}

bool mapping_holds(const Mapping *mapping, const void *begin, size_t size)
{
    uintptr_t offset = (uintptr_t)begin - (uintptr_t)mapping->begin;
    return offset <= mapping->size && size <= mapping->size - offset;
}

DeviceAddress device_address(const Mapping *mapping, const void *address)
{
    return mapping->copy + ((uintptr_t)address - (uintptr_t)mapping->begin);
}

static Mapping *insert(Accelerator *accelerator, Mapping contents, const char *text)
{
    size_t text_size = strlen(text) + 1;
    Mapping *mapping = resize_memory(NULL, sizeof *mapping + text_size);
    *mapping = contents;
    mapping->text = memcpy(mapping + 1, text, text_size);
    if (!tsearch(mapping, &accelerator->mappings, compare_ranges))
        fail_at(accelerator->site, "out of memory");
    return mapping;
}

static Mapping *add_in_block(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding,
                             DeviceAddress block)
{
    Mapping mapping = {.begin = (char *)begin,
                       .size = size,
                       .copy = block + padding,
                       .padding = padding,
                       .created = accelerator->construct};
    change_resource(accelerator, &mapping.resource);
    return insert(accelerator, mapping, text);
}

Mapping *add_mapping(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding)
{
    DeviceAddress block = allocate_on(accelerator, padding + size, text, (const char *)begin - padding);
    return add_in_block(accelerator, begin, size, text, padding, block);
}

Mapping *add_brief_mapping(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding)
{
    DeviceAddress block = allocate_for_construct(accelerator, padding + size, text, (const char *)begin - padding);
    return add_in_block(accelerator, begin, size, text, padding, block);
}

Mapping *add_borrowed_mapping(Accelerator *accelerator, const void *begin, size_t size, DeviceAddress copy)
{
    Mapping mapping = {
        .begin = (char *)begin, .size = size, .copy = copy, .references = PERMANENT, .is_borrowed = true};
    return insert(accelerator, mapping, "memory from omp_target_associate_ptr");
}

void note_base(Accelerator *accelerator, Mapping *mapping, const char *base)
{
    if (mapping->base || !base || mapping_holds(mapping, base, 1))
        return;
    mapping->base = base;
    LIST_INSERT_HEAD(&accelerator->with_base, mapping, with_base);
}

void note_unattached(Accelerator *accelerator, Mapping *mapping, const void *pointer)
{
    if (!mapping->pointer)
        LIST_INSERT_HEAD(&accelerator->with_pointer, mapping, with_pointer);
    mapping->pointer = pointer;
}

void remove_mapping(Accelerator *accelerator, Mapping *mapping)
{
    change_resource(accelerator, &mapping->resource);
    if (mapping->pointer)
        LIST_REMOVE(mapping, with_pointer);
    if (mapping->base)
        LIST_REMOVE(mapping, with_base);
    tdelete(mapping, &accelerator->mappings, compare_ranges);
    if (!mapping->is_borrowed)
        free_on(accelerator, mapping->copy - mapping->padding);
    free(mapping->attachments);
    free(mapping);
}

/* ---- Attached pointers ---- */

/* The position of the first that ends after `offset`. */
static size_t find_attachment(const Mapping *mapping, size_t offset)
{
    size_t low = 0, high = mapping->attachment_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mapping->attachments[middle].offset + sizeof(void *) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_attached_at(const Mapping *mapping, size_t position, size_t offset)
{
    return position < mapping->attachment_count && mapping->attachments[position].offset == offset;
}

void attach_pointer(Accelerator *accelerator, Mapping *holder, const void *pointer, DeviceAddress value)
{
    size_t offset = (size_t)((const char *)pointer - holder->begin), position = find_attachment(holder, offset);
    size_t count = holder->attachment_count;
    if (!is_attached_at(holder, position, offset)) {
        if ((count & (count - 1)) == 0)
            holder->attachments = resize_memory(holder->attachments, (2 * count + 1) * sizeof(Attachment));
        memmove(&holder->attachments[position + 1], &holder->attachments[position],
                (count - position) * sizeof(Attachment));
        holder->attachment_count++;
    } else if (holder->attachments[position].value == value) {
        return;
    }
    holder->attachments[position] = (Attachment){offset, value};
    change_resource(accelerator, &holder->resource);
    write_to(accelerator, holder->copy + offset, &value, sizeof value, NULL);
}

void attach_earlier_sections(Accelerator *accelerator, Mapping *holder)
{
    for (Mapping *mapping = LIST_FIRST(&accelerator->with_pointer); mapping;
         mapping = LIST_NEXT(mapping, with_pointer)) {
        if (!mapping_holds(holder, mapping->pointer, sizeof(char *)))
            continue;
        const char *value;
        memcpy(&value, mapping->pointer, sizeof value);
        const Mapping *section = find_pointee(accelerator, value);
        if (section)
            attach_pointer(accelerator, holder, mapping->pointer, device_address(section, value));
    }
}

void detach_pointer(Accelerator *accelerator, Mapping *holder, const void *pointer)
{
    size_t offset = (size_t)((const char *)pointer - holder->begin), position = find_attachment(holder, offset);
    if (!is_attached_at(holder, position, offset))
        return;
    holder->attachment_count--;
    memmove(&holder->attachments[position], &holder->attachments[position + 1],
            (holder->attachment_count - position) * sizeof(Attachment));
    change_resource(accelerator, &holder->resource);
    write_to(accelerator, holder->copy + offset, pointer, sizeof(void *), NULL);
}

/* ---- Copies ---- */

/* Offsets in a mapping. */
typedef struct Span {
    size_t begin, end;
} Span;

static Span clip(const Mapping *mapping, const char *begin, size_t size)
{
    uintptr_t start = (uintptr_t)mapping->begin, from = (uintptr_t)begin, to = from + size;
    return (Span){from > start ? from - start : 0, to - start < mapping->size ? to - start : mapping->size};
}

static bool has_attachments_in(const Mapping *mapping, Span span)
{
    size_t first = find_attachment(mapping, span.begin);
    return first < mapping->attachment_count && mapping->attachments[first].offset < span.end;
}

/* Puts each attached pointer into a copy of the span: the device's value, or the host's. */
static void patch_pointers(const Mapping *mapping, Span span, char *bytes, bool is_for_device)
{
    for (size_t i = find_attachment(mapping, span.begin);
         i < mapping->attachment_count && mapping->attachments[i].offset < span.end; i++) {
        const Attachment *attachment = &mapping->attachments[i];
        const char *value = is_for_device ? (const char *)&attachment->value : mapping->begin + attachment->offset;
        for (size_t byte = 0; byte < sizeof(void *); byte++) {
            if (attachment->offset + byte >= span.begin && attachment->offset + byte < span.end)
                bytes[attachment->offset + byte - span.begin] = value[byte];
        }
    }
}

void copy_to_device(Accelerator *accelerator, const Mapping *mapping, char *begin, size_t size, const char *text)
{
    if (!size)
        return;
    Span span = clip(mapping, begin, size);
    char *host = mapping->begin + span.begin, *staged = NULL;
    size = span.end - span.begin;
    if (has_attachments_in(mapping, span)) {
        await_host_memory(accelerator, host, size);
        staged = memcpy(resize_memory(NULL, size), host, size);
        patch_pointers(mapping, span, staged, true);
    }
    write_to(accelerator, mapping->copy + span.begin, staged ? staged : host, size, text);
    free(staged);
}

static void read_around_pointers(Accelerator *accelerator, const Mapping *mapping, Span span, const char *text)
{
    size_t size = span.end - span.begin;
    char *host = mapping->begin + span.begin, *staged = resize_memory(NULL, size);
    await_host_memory(accelerator, host, size);
    read_now(accelerator, staged, mapping->copy + span.begin, size, text);
    patch_pointers(mapping, span, staged, false);
    memcpy(host, staged, size);
    free(staged);
}

/* The runs between a few attached pointers are copied one by one. With many, one copy and a wait cost less. */
void copy_from_device(Accelerator *accelerator, const Mapping *mapping, char *begin, size_t size, const char *text)
{
    enum { FEW_ATTACHMENTS = 8 };
    if (!size)
        return;
    Span span = clip(mapping, begin, size);
    size_t first = find_attachment(mapping, span.begin), last = first;
    while (last < mapping->attachment_count && mapping->attachments[last].offset < span.end)
        last++;
    if (last - first > FEW_ATTACHMENTS || (last > first && start_trace())) {
        read_around_pointers(accelerator, mapping, span, text);
        return;
    }
    for (size_t i = first, offset = span.begin; i <= last; i++) {
        size_t end = i < last ? mapping->attachments[i].offset : span.end;
        if (offset < end)
            read_from(accelerator, mapping->begin + offset, mapping->copy + offset, end - offset, text);
        offset = end + sizeof(void *);
    }
}
