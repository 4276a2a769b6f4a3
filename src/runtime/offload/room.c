/* How much room a launch gives to each thread's stack, and how much of the heap each team will take. */
#include "runtime/offload/room.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* For the registers that functions save between one check of the stack and the next, which only the driver knows. */
enum { SPILL_BYTES = 2048 };

/* What aligning an object may add to it. */
enum { PADDING_BYTES = 64 };

typedef struct Evaluation {
    Accelerator *accelerator;
    const HeddleRequest *request;
    const RoomNeeds *needs;
    int64_t values[MAX_SIZE_TERMS];
    bool is_known[MAX_SIZE_TERMS];
} Evaluation;

static bool read_device_copy(Accelerator *accelerator, uint64_t host_address, size_t size, uint64_t *value)
{
    const void *place = (const void *)(uintptr_t)host_address;
    const Mapping *mapping = find_mapping(accelerator, place, size);
    if (!mapping || !mapping_holds(mapping, place, size))
        return false;
    read_now(accelerator, value, device_address(mapping, place), size, NULL);
    return true;
}

/* Returns whether the value is known. */
static bool evaluate(const Evaluation *evaluation, const SizeTerm *term, uint64_t *value)
{
    const RoomNeeds *needs = evaluation->needs;
    if (term->left && !(evaluation->is_known[term->left] && evaluation->is_known[term->right]))
        return false;
    int64_t left = evaluation->values[term->left], right = evaluation->values[term->right];
    uint64_t mask = low_bits_mask(needs->sizes.at[term->left].bits);
    uint64_t x = (uint64_t)left & mask, y = (uint64_t)right & mask;
    switch (term->op) {
    case OP_CONST: *value = term->number; return true;
    case OP_PARAM: *value = evaluation->request->arguments[term->number]; return true;
    case OP_GLOBAL: *value = needs->bindings ? (uintptr_t)needs->bindings[term->number]->address : 0; return true;
    case OP_LOAD: return read_device_copy(evaluation->accelerator, x, term->bits / 8, value);
    case OP_ZEXT: *value = x; return true;
    case OP_SEXT:
    case OP_TRUNC: *value = (uint64_t)left; return true;
    case OP_ADD: *value = x + y; return true;
    case OP_SUB: *value = x - y; return true;
    case OP_MUL: *value = x * y; return true;
    case OP_AND: *value = x & y; return true;
    case OP_OR: *value = x | y; return true;
    case OP_SHL: *value = x << y % 64; return true;
    case OP_LSHR: *value = x >> y % 64; return true;
    case OP_ASHR: *value = (uint64_t)(left >> y % 64); return true;
    case OP_UDIV: *value = y ? x / y : 0; return y;
    case OP_SDIV: *value = right > 0 ? (uint64_t)(left / right) : 0; return right > 0;
    case OP_UMAX: *value = max_u64(x, y); return true;
    case OP_UMIN: *value = min_u64(x, y); return true;
    case OP_SMAX: *value = (uint64_t)(left > right ? left : right); return true;
    case OP_SMIN: *value = (uint64_t)(left < right ? left : right); return true;
    default: return false;
    }
}

static void add_object(StackTotal *total, int64_t size, bool is_known)
{
    total->has_unknown_part |= !is_known;
    if (is_known && size > 0)
        total->bytes += min_u64((uint64_t)size, UINT32_MAX) + PADDING_BYTES;
}

static void add_up_objects(Evaluation *evaluation, StackTotal *thread, StackTotal *team)
{
    const SizeTerms *terms = &evaluation->needs->sizes;
    for (uint32_t i = 0; i < terms->count; i++) {
        const SizeTerm *term = &terms->at[i];
        uint64_t value = 0;
        evaluation->is_known[i] = evaluate(evaluation, term, &value);
        evaluation->values[i] = sign_extend(value, term->bits);
        if (term->is_on_thread_stack)
            add_object(thread, evaluation->values[i], evaluation->is_known[i]);
        if (term->is_on_team_stack)
            add_object(team, evaluation->values[i], evaluation->is_known[i]);
    }
}

/* As OpenMP writes a size: a number, of KiB unless B, K, M or G follows. 0 if it is not one. */
static uint64_t parse_size(const char *text)
{
    static const char units[] = "BKMG";
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    end += strspn(end, " \t");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end++)) : &units[1];
    if (!unit || end[strspn(end, " \t")] || strchr(text, '-'))
        return 0;
    return min_u64(number, UINT32_MAX) << 10 * (unit - units);
}

static uint64_t chosen_stack_size(void)
{
    static const char *const names[] = {"OMP_STACKSIZE_DEV", "OMP_STACKSIZE", "OMP_STACKSIZE_ALL"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *setting = getenv(names[i]);
        if (!setting || !*setting)
            continue;
        uint64_t size = parse_size(setting);
        if (!size)
            fail_at(NULL, "%s must be a size such as 64K, not '%s'", names[i], setting);
        return size;
    }
    return DEVICE_DEFAULT_STACK_BYTES;
}

Room choose_room(Accelerator *accelerator, const HeddleRequest *request, const RoomNeeds *needs)
{
    Room room = {0};
    StackTotal arrays = {0};
    if (needs->sizes.count)
        add_up_objects(&(Evaluation){.accelerator = accelerator, .request = request, .needs = needs}, &arrays,
                       &room.team);
    if (!needs->stack.is_dynamic)
        return room;
    /* On AMD the frame covers the calls too, and the checks count it. On NVIDIA they count from its end. */
    const DeviceProperties *device = device_properties(accelerator->device);
    bool is_nvidia = device->code == DEVICE_CODE_PTX;
    uint64_t beyond_checks = needs->stack.deep_bytes + SPILL_BYTES;
    uint64_t wanted = arrays.bytes + chosen_stack_size() + (is_nvidia ? needs->stack.callee_bytes : 0) + beyond_checks;
    uint32_t most = device->max_stack_bytes;
    room.reserved_stack = (uint32_t)min_u64(wanted, most - min_u32(needs->frame_bytes, most));
    uint32_t counted = room.reserved_stack + (is_nvidia ? 0 : needs->frame_bytes);
    room.allowed_stack = counted - (uint32_t)min_u64(beyond_checks, counted);
    return room;
}
