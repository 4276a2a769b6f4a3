/* What the stand-ins for libcuda and libamdhip64 share. They hand the work to the simulator, and abort at a call
 * that a real driver would refuse or get wrong. Queued work runs only when it is waited for.
 * Variables set the scene:
 *
 *     STAND_IN_VENDOR     "cuda" or "hip": the one whose driver finds cards
 *     STAND_IN_CARDS      how many there are (1)
 *     STAND_IN_PROCESSOR  such as sm_86 or gfx1100
 *     STAND_IN_FIRST      the processor of card 0, if it differs; no code runs on that card
 *     STAND_IN_MEMORY     the bytes that all cards have together
 *     STAND_IN_FAIL       the name of a function that fails
 *     STAND_IN_ABORTS     if set, a fault in a kernel aborts the process, as it does in many releases of ROCm
 *     STAND_IN_IGNORE     the name of a function that succeeds but does nothing, such as a wait
 *     STAND_IN_UNIFIED    if set, kernels reach all of the host's memory
 *     STAND_IN_MEETING    the first wait for a stream blocks until so many launches are in flight
 *     STAND_IN_LOG        if set, each call is printed on standard error */
#ifndef HEDDLE_TESTS_STAND_IN_H
#define HEDDLE_TESTS_STAND_IN_H

#include "runtime/sim/schedule.h"

#define EXPORT __attribute__((visibility("default")))

/* The statuses that both vendors number alike. */
enum {
    IGNORED = -1,
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    UNKNOWN = 999,
};

enum { MAX_CARDS = 4, NO_CARD = -1, MULTIPROCESSORS = 3, RESIDENT_THREADS = 768, PTX_REGISTERS = 80 };

typedef enum { NEEDS_NOTHING, NEEDS_DRIVER, NEEDS_CARD } Need;

/* Starts each function of the driver, which then runs alone. Returns at once if the call is to fail. */
#define ENTER(need)                                                                      \
    __attribute__((cleanup(stand_in_leave))) int entry = stand_in_enter(__func__, need); \
    if (entry)                                                                           \
    return entry == IGNORED ? SUCCESS : entry

#define REQUIRE(condition) ((condition) ? (void)0 : stand_in_abort(__func__, #condition))

int stand_in_enter(const char *function, Need need);
void stand_in_leave(const int *entry);
_Noreturn void stand_in_abort(const char *function, const char *condition);
void stand_in_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *stand_in_setting(const char *name, const char *otherwise);
const char *stand_in_error_text(int status);

extern _Thread_local int current_card;

int stand_in_start(const char *vendor, const char *simulated_processor);
int stand_in_card_count(void);
const char *stand_in_processor(int card, const char *usual);
int stand_in_name_card(char *name, int size, int card);
size_t stand_in_stack_limit(void);
int stand_in_set_stack_limit(size_t bytes, size_t most);
/* Requires that the card holds no memory, module, stream or event. */
void stand_in_require_empty(int card);

size_t stand_in_memory(void);
int stand_in_allocate(uint64_t *address, size_t size);
int stand_in_free(uint64_t address);
int stand_in_measure_memory(size_t *free_bytes, size_t *total_bytes);
/* Memory of the host that the current card can write. It starts with garbage. */
int stand_in_allocate_on_host(void **memory, size_t size);
int stand_in_pin(void *memory, size_t size);
uint64_t stand_in_device_address(const void *memory);
/* The answer to one of attributes.def, which has the vendor's number in `column`. */
int stand_in_attribute(int column, int number);

/* A null stream is the default one. */
int stand_in_create_stream(void **stream, bool is_blocking);
int stand_in_destroy_stream(void *stream);
int stand_in_transfer(void *stream, SimAction action, uint64_t to, uint64_t from, size_t size);
int stand_in_fill(void *stream, uint64_t to, uint8_t byte, size_t size);
int stand_in_call(void *stream, void (*function)(void *), void *argument);
int stand_in_await_stream(void *stream, bool blocks);
int stand_in_await_all(void);
int stand_in_create_event(void **event, bool is_timed);
int stand_in_destroy_event(void *event);
int stand_in_record(void *event, void *stream);
int stand_in_follow(void *stream, void *event);
int stand_in_await_event(void *event, bool blocks);
int stand_in_time_between(float *milliseconds, void *start, void *end);

typedef struct StandInKernel {
    struct StandInKernel *next;
    const SimKernel *code;
    int card;
    uint32_t max_dynamic_shared_bytes;
} StandInKernel;

typedef struct StandInModule {
    SimModule *code;
    int card;
    StandInKernel *kernels;
    Bytes image; /* the caller's */
} StandInModule;

/* Null if the code is refused. */
StandInModule *stand_in_load(Bytes image, SimReport *report);
int stand_in_unload(StandInModule *module);
int stand_in_find_kernel(StandInKernel **kernel, StandInModule *module, const char *name);
int stand_in_find_global(uint64_t *address, size_t *size, StandInModule *module, const char *name);
int stand_in_count_resident_blocks(int *count, const StandInKernel *kernel, int block_size);
/* `launch` has its shape; the arguments are in `extra`, whose list ends with `end`. A fault shows in later calls. */
int stand_in_launch(void *stream, const StandInKernel *kernel, SimLaunch launch, void **extra, const void *end);

#endif
