/* The `interop` directive and its routines, which hand a card's stream to a vendor's library. The CPU and the
 * simulators have no such library, so there an object stays `omp_interop_none`. */
#include "base/bits.h"
#include "runtime/offload/runtime.h"

#include <stdlib.h>

typedef struct Interop {
    Accelerator *accelerator;
    DeviceQueue *queue; /* null without `targetsync` */
} Interop;

static Interop *create_interop(int device, bool has_queue)
{
    if (device == count_accelerators())
        return NULL;
    Accelerator *accelerator = lock_accelerator(device, NULL);
    Interop interop = {accelerator, NULL};
    DeviceError error;
    if (is_card(accelerator) && has_queue &&
        !(interop.queue = device_create_queue(accelerator->device, DEVICE_QUEUE_JOINED, &error)))
        fail_on_device(accelerator, &error);
    unlock_accelerator(accelerator);
    return is_card(accelerator) ? duplicate_memory(&interop, sizeof interop) : NULL;
}

/* The directive is never deferred, which `nowait` allows. */
ROUTINE(void, interop, Interop **object, HeddleInteropAction action, int device, void **dependences)
{
    if (dependences)
        wait_for_dependences(dependences);
    if (action == HEDDLE_INIT_TARGET || action == HEDDLE_INIT_TARGETSYNC) {
        *object = create_interop(resolve_device(device, NULL), action == HEDDLE_INIT_TARGETSYNC);
        return;
    }
    Interop *interop = *object;
    DeviceError error;
    if (interop && interop->queue && !device_wait_for_queue(interop->accelerator->device, interop->queue, &error))
        fail_in_construct(interop->accelerator, NULL, &error);
    if (!interop || action == HEDDLE_USE_INTEROP)
        return;
    if (interop->queue)
        device_destroy_queue(interop->accelerator->device, interop->queue);
    free(interop);
    *object = NULL;
}

/* ---- Properties. The numbers are OpenMP's. ---- */

enum {
    FR_ID = -1,
    FR_NAME = -2,
    VENDOR = -3,
    VENDOR_NAME = -4,
    DEVICE_NUM = -5,
    DEVICE = -7,
    TARGETSYNC = -9,
    FIRST_PROPERTY = -9
};
enum { FR_CUDA = 1, FR_HIP = 5, VENDOR_AMD = 1, VENDOR_NVIDIA = 11 };

typedef enum {
    NO_VALUE = 1,
    SUCCESS = 0,
    EMPTY = -1,
    OUT_OF_RANGE = -2,
    IS_INT = -3,
    IS_POINTER = -4,
    IS_STRING = -5
} Answer;

typedef struct Property {
    Answer type; /* or why there is none */
    intptr_t value;
} Property;

static Property find_property(const Interop *interop, int number)
{
    if (number < FIRST_PROPERTY || number >= 0)
        return (Property){.type = OUT_OF_RANGE};
    if (!interop)
        return (Property){.type = EMPTY};
    Accelerator *accelerator = interop->accelerator;
    bool is_cuda = accelerator->entry.kind == DEVICE_CUDA;
    if (number == TARGETSYNC && interop->queue)
        return (Property){IS_POINTER, (intptr_t)device_native_queue(accelerator->device, interop->queue)};
    switch (number) {
    case FR_ID: return (Property){IS_INT, is_cuda ? FR_CUDA : FR_HIP};
    case FR_NAME: return (Property){IS_STRING, (intptr_t)(is_cuda ? "cuda" : "hip")};
    case VENDOR: return (Property){IS_INT, is_cuda ? VENDOR_NVIDIA : VENDOR_AMD};
    case VENDOR_NAME: return (Property){IS_STRING, (intptr_t)(is_cuda ? "nvidia" : "amd")};
    case DEVICE_NUM: return (Property){IS_INT, accelerator->number};
    case DEVICE: return (Property){IS_INT, (intptr_t)accelerator->entry.ordinal};
    default: return (Property){.type = NO_VALUE};
    }
}

static intptr_t read_property(const Interop *interop, int number, Answer wanted, int *answer)
{
    Property property = find_property(interop, number);
    if (answer)
        *answer = property.type == wanted ? SUCCESS : property.type;
    return property.type == wanted ? property.value : 0;
}

ROUTINE(int, omp_get_num_interop_properties, const Interop *interop)
{
    (void)interop;
    return 0;
}

ROUTINE(intptr_t, omp_get_interop_int, const Interop *interop, int property, int *answer)
{
    return read_property(interop, property, IS_INT, answer);
}

ROUTINE(void *, omp_get_interop_ptr, const Interop *interop, int property, int *answer)
{
    return (void *)read_property(interop, property, IS_POINTER, answer);
}

ROUTINE(const char *, omp_get_interop_str, const Interop *interop, int property, int *answer)
{
    return (const char *)read_property(interop, property, IS_STRING, answer);
}

ROUTINE(const char *, omp_get_interop_name, const Interop *interop, int property)
{
    static const char *const names[] = {"targetsync",  "device_context", "device",  "platform", "device_num",
                                        "vendor_name", "vendor",         "fr_name", "fr_id"};
    return find_property(interop, property).type == OUT_OF_RANGE ? NULL : names[property - FIRST_PROPERTY];
}

ROUTINE(const char *, omp_get_interop_type_desc, const Interop *interop, int property)
{
    Answer type = find_property(interop, property).type;
    if (type == IS_POINTER)
        return interop->accelerator->entry.kind == DEVICE_CUDA ? "cudaStream_t" : "hipStream_t";
    if (type == IS_STRING)
        return "const char *";
    return type == IS_INT ? "int" : NULL;
}

ROUTINE(const char *, omp_get_interop_rc_desc, const Interop *interop, int answer)
{
    (void)interop;
    static const char *const texts[] = {"the property has no value here", "success",
                                        "the object is omp_interop_none", "there is no such property",
                                        "the property is an integer",     "the property is a pointer",
                                        "the property is a string",       "another error"};
    uint32_t index = (uint32_t)NO_VALUE - (uint32_t)answer;
    return index < COUNT_OF(texts) ? texts[index] : NULL;
}
