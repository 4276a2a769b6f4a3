/* Webs: values joined by phis, ties and copies, the most frequent first, wherever they do not overlap. A
 * narrower value may join a tuple at an offset. Joining is eager, because splitting can undo it. */
#include "backend/codegen/allocator/allocator.h"
#include "backend/codegen/order.h"

#include <string.h>

enum {
    MAX_WEB_SEGMENTS = 4096, /* joining moves segments, so this bounds its cost */
    MAX_TUPLE_SEGMENTS = 96, /* a web with parts is compared pair by pair */
    SPLIT_BUDGET = 12,
    LENGTH_BIAS = 50, /* keeps the density of very short ranges from being noise */
};

uint32_t first_ending_after(const Segment *segments, uint32_t count, Position position)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (segments[middle].to <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool segments_overlap(const SegmentArray *many, const SegmentArray *few)
{
    for (uint32_t i = 0; i < few->count; i++) {
        uint32_t at = first_ending_after(many->at, many->count, few->at[i].from);
        if (at < many->count && many->at[at].from < few->at[i].to)
            return true;
    }
    return false;
}

static bool parts_overlap(const Allocator *allocator, const Bundle *host, const Bundle *guest, uint32_t shift)
{
    for (const Segment *a = host->segments.at; a < host->segments.at + host->segments.count; a++) {
        for (const Segment *b = guest->segments.at; b < guest->segments.at + guest->segments.count; b++) {
            uint32_t a_first = allocator->values[a->value].offset, b_first = allocator->values[b->value].offset + shift;
            if (a->from < b->to && b->from < a->to && a_first < b_first + allocator->fn->values.at[b->value].width &&
                b_first < a_first + allocator->fn->values.at[a->value].width)
                return true;
        }
    }
    return false;
}

static void absorb(Allocator *allocator, Bundle *host, Bundle *guest, uint32_t shift)
{
    uint32_t old = host->segments.count, added = guest->segments.count;

    /* A web starts out viewing the function's own segments, with no capacity. */
    if (!host->segments.capacity) {
        SegmentArray copy = {0};
        array_reserve(allocator->arena, &copy, old + added);
        memcpy(copy.at, host->segments.at, old * sizeof *copy.at);
        copy.count = old;
        host->segments = copy;
    }
    array_reserve(allocator->arena, &host->segments, added);
    host->segments.count += added;

    for (Segment *merged = host->segments.at; added;) {
        if (old && merged[old - 1].from > guest->segments.at[added - 1].from) {
            merged[old + added - 1] = merged[old - 1];
            old--;
            continue;
        }
        Segment segment = guest->segments.at[--added];
        LiveValue *value = &allocator->values[segment.value];
        merged[old + added] = segment;
        if (value->web == guest) {
            value->web = host;
            value->offset += (uint8_t)shift;
        }
    }
    guest->segments.count = 0;
}

static void try_to_join(Allocator *allocator, const Affinity *affinity)
{
    const LiveValue *value = &allocator->values[affinity->value], *partner = &allocator->values[affinity->partner];
    Bundle *guest = value->web, *host = partner->web;
    int32_t shift = partner->offset + affinity->shift - value->offset;

    if (!guest || !host || guest == host || value->recipe || partner->recipe ||
        allocator->fn->values.at[affinity->value].size != allocator->fn->values.at[affinity->partner].size)
        return;
    if (guest->width > host->width || (guest->width == host->width && guest->segments.count > host->segments.count)) {
        guest = partner->web;
        host = value->web;
        shift = -shift;
    }
    const RegisterFile *file = &allocator->registers->files[host->file];
    if (shift < 0 || shift + guest->width > host->width || (uint32_t)shift % tuple_alignment(file, guest->width))
        return;

    bool has_parts = host->has_parts || guest->has_parts || host->width != guest->width;
    if (host->segments.count + guest->segments.count > (has_parts ? MAX_TUPLE_SEGMENTS : MAX_WEB_SEGMENTS))
        return;
    if (has_parts ? parts_overlap(allocator, host, guest, (uint32_t)shift)
                  : segments_overlap(&host->segments, &guest->segments))
        return;
    host->has_parts = has_parts;
    host->stays_low |= guest->stays_low;
    absorb(allocator, host, guest, (uint32_t)shift);
}

static void make_own_web(Allocator *allocator, VirtualRegister index, Bundle *web)
{
    LiveValue *value = &allocator->values[index];
    *web = (Bundle){
        .segments = {.at = allocator->segments.at + value->first_segment,
                     .count = value->end_segment - value->first_segment},
        .reg = NO_REGISTER,
        .file = allocator->fn->values.at[index].file,
        .width = allocator->fn->values.at[index].width,
        .stays_low = allocator->fn->values.at[index].stays_low,
        .budget = SPLIT_BUDGET,
    };
    value->web = web;
    value->offset = 0;
}

void weigh_bundle(const Allocator *allocator, Bundle *bundle)
{
    const LiveValue *first = &allocator->values[bundle->segments.at[0].value];
    uint32_t length = 0;
    float cost = 0;

    for (const Segment *segment = bundle->segments.at; segment < bundle->segments.at + bundle->segments.count;
         segment++) {
        length += segment->to - segment->from;
        for (Use *use = allocator->uses + segment->first_use; use < allocator->uses + segment->end_use; use++) {
            if (use->kind == USE_COPIED || use->kind == USE_INTERNAL)
                use->kind =
                    use->partner && allocator->values[use->partner].web == first->web ? USE_INTERNAL : USE_COPIED;
            /* Making a value afresh is as cheap as copying it. */
            bool is_free = first->recipe && (use->kind >= USE_COPIED || use->operand->flags & OPERAND_DEFINES);
            if (use->kind != USE_INTERNAL && !is_free)
                cost += use->frequency * worth_of_use(use->kind) + 0x1p-20F;
        }
    }
    bundle->cost = cost;
    bundle->length = length;
    bundle->weight = cost / (float)(length + LENGTH_BIAS);
}

void dissolve_web(Allocator *allocator, Bundle *web)
{
    uint32_t first = allocator->pending.count;
    for (uint32_t i = 0; i < web->segments.count; i++) {
        VirtualRegister index = web->segments.at[i].value;
        if (allocator->values[index].web != web)
            continue;
        make_own_web(allocator, index, arena_new(allocator->arena, Bundle));
        array_push(allocator->arena, &allocator->pending, allocator->values[index].web);
    }
    for (uint32_t i = first; i < allocator->pending.count; i++)
        weigh_bundle(allocator, allocator->pending.at[i]);
}

void build_webs(Allocator *allocator)
{
    uint32_t value_count = allocator->fn->values.count, affinity_count = allocator->affinities.count;
    Bundle *webs = arena_uninitialized(allocator->arena, Bundle, value_count);

    for (VirtualRegister i = 1; i < value_count; i++) {
        if (allocator->values[i].first_segment != allocator->values[i].end_segment)
            make_own_web(allocator, i, &webs[i]);
    }
    /* After a longjmp a value is read where it looks dead, so no other may have taken over its slot. */
    if (affinity_count && !allocator->fn->calls_setjmp) {
        uint8_t *keys = arena_uninitialized(allocator->arena, uint8_t, affinity_count);
        for (uint32_t i = 0; i < affinity_count; i++)
            keys[i] = frequency_key(allocator->affinities.at[i].frequency);
        const uint32_t *order = order_by_key(allocator->arena, keys, affinity_count);
        for (uint32_t i = 0; i < affinity_count; i++)
            try_to_join(allocator, &allocator->affinities.at[order[i]]);
    }
    array_reserve(allocator->arena, &allocator->webs, value_count);
    for (VirtualRegister i = 1; i < value_count; i++) {
        if (allocator->values[i].web == &webs[i]) {
            weigh_bundle(allocator, &webs[i]);
            allocator->webs.at[allocator->webs.count++] = &webs[i];
        }
    }
}
