#include "stand_in.h"

#include "base/bits.h"
#include "runtime/sim/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_STACK_BYTES = 1024 };

typedef struct Block {
    struct Block *next;
    uint64_t address, size;
    int card;
    void *host; /* if it is the host's memory */
    bool is_borrowed;
} Block;

static struct {
    int fault; /* ruins the card for the rest of the process */
    size_t stack_limit, object_count;
    SimSchedule schedule;
} cards[MAX_CARDS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t launched = PTHREAD_COND_INITIALIZER;
static Simulator *sim;
static pid_t owner; /* the process that started the driver */
static _Atomic bool has_shut_down;
static Block *blocks;
static uint64_t bytes_in_use;
_Thread_local int current_card = NO_CARD;

const char *stand_in_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

void stand_in_abort(const char *function, const char *condition)
{
    fprintf(stderr, "stand-in: %s requires %s\n", function, condition);
    abort();
}

void stand_in_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (getenv("STAND_IN_LOG"))
        vfprintf(stderr, format, arguments);
    va_end(arguments);
}

int stand_in_enter(const char *function, Need need)
{
    pthread_mutex_lock(&lock);
    stand_in_log("%s\n", function);
    if (has_shut_down)
        stand_in_abort(function, "a driver whose exit handler has not run");
    if (sim && getpid() != owner)
        stand_in_abort(function, "the process that started the driver");
    if (need >= NEEDS_DRIVER && !sim)
        stand_in_abort(function, "an initialized driver");
    if (need == NEEDS_CARD && current_card == NO_CARD)
        stand_in_abort(function, "a card that is current in this thread");
    if (strcmp(stand_in_setting("STAND_IN_FAIL", ""), function) == 0)
        return UNKNOWN;
    if (strcmp(stand_in_setting("STAND_IN_IGNORE", ""), function) == 0)
        return IGNORED;
    return need == NEEDS_CARD ? cards[current_card].fault : SUCCESS;
}

void stand_in_leave(const int *entry)
{
    (void)entry;
    pthread_mutex_unlock(&lock);
}

const char *stand_in_error_text(int status)
{
    switch (status) {
    case INVALID_VALUE: return "invalid argument";
    case OUT_OF_MEMORY: return "out of memory";
    case NOT_FOUND: return "named symbol not found";
    case NOT_READY: return "device not ready";
    case ILLEGAL_ADDRESS: return "an illegal memory access was encountered";
    case UNKNOWN: return "the stand-in was told to fail";
    default: return "the code is invalid";
    }
}

/* ---- Cards ---- */

int stand_in_card_count(void)
{
    return (int)min_u64(strtoul(stand_in_setting("STAND_IN_CARDS", "1"), NULL, 10), MAX_CARDS);
}

const char *stand_in_processor(int card, const char *usual)
{
    const char *others = stand_in_setting("STAND_IN_PROCESSOR", usual);
    return card == 0 ? stand_in_setting("STAND_IN_FIRST", others) : others;
}

static void shut_down(void)
{
    has_shut_down = true;
}

int stand_in_start(const char *vendor, const char *simulated_processor)
{
    if (!stand_in_card_count() || strcmp(stand_in_setting("STAND_IN_VENDOR", vendor), vendor) != 0)
        return NO_DEVICE;
    if (!sim) {
        sim = sim_create(sim_processor_named(simulated_processor));
        owner = getpid();
        atexit(shut_down);
        for (int i = 0; i < MAX_CARDS; i++) {
            cards[i].stack_limit = DEFAULT_STACK_BYTES;
            sim_schedule_start(&cards[i].schedule, sim);
        }
    }
    return SUCCESS;
}

int stand_in_name_card(char *name, int size, int card)
{
    REQUIRE(card >= 0 && card < stand_in_card_count());
    snprintf(name, (size_t)size, "Stand-in card %d", card);
    return SUCCESS;
}

size_t stand_in_stack_limit(void)
{
    return cards[current_card].stack_limit;
}

int stand_in_set_stack_limit(size_t bytes, size_t most)
{
    REQUIRE(bytes > cards[current_card].stack_limit);
    stand_in_log("  stack limit %zu\n", bytes);
    if (bytes > most)
        return INVALID_VALUE;
    cards[current_card].stack_limit = bytes;
    return SUCCESS;
}

void stand_in_require_empty(int card)
{
    for (const Block *block = blocks; block; block = block->next)
        REQUIRE(block->card != card || cards[card].fault);
    REQUIRE(!cards[card].object_count || cards[card].fault);
}

/* ---- Memory ---- */

size_t stand_in_memory(void)
{
    return strtoull(stand_in_setting("STAND_IN_MEMORY", "4000000000"), NULL, 10);
}

int stand_in_allocate(uint64_t *address, size_t size)
{
    SimReport report;
    REQUIRE(size > 0);
    if (size > stand_in_memory() - bytes_in_use || !sim_allocate(sim, size, NULL, NULL, address, &report))
        return OUT_OF_MEMORY;
    Block *block = malloc(sizeof *block);
    *block = (Block){blocks, *address, size, .card = current_card};
    blocks = block;
    bytes_in_use += size;
    return SUCCESS;
}

int stand_in_measure_memory(size_t *free_bytes, size_t *total_bytes)
{
    *total_bytes = stand_in_memory();
    *free_bytes = *total_bytes - bytes_in_use;
    return SUCCESS;
}

int stand_in_pin(void *memory, size_t size)
{
    SimReport report;
    if (!sim_pin(sim, memory, size, NULL, &report))
        return INVALID_VALUE;
    Block *block = malloc(sizeof *block);
    *block = (Block){blocks, (uintptr_t)memory, .card = current_card, .host = memory, .is_borrowed = true};
    blocks = block;
    return SUCCESS;
}

int stand_in_allocate_on_host(void **memory, size_t size)
{
    if (size > stand_in_memory() + (1 << 30) || posix_memalign(memory, 256, size))
        return OUT_OF_MEMORY;
    memset(*memory, 0xd5, size);
    REQUIRE(stand_in_pin(*memory, size) == SUCCESS);
    blocks->is_borrowed = false;
    return SUCCESS;
}

uint64_t stand_in_device_address(const void *memory)
{
    const Block *block = blocks;
    while (block && block->host != memory)
        block = block->next;
    REQUIRE(block && block->card == current_card);
    return block->address;
}

int stand_in_free(uint64_t address)
{
    SimReport report;
    Block **link = &blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    Block *block = *link;
    REQUIRE(block && block->card == current_card);
    sim_run_all(&cards[current_card].schedule);
    REQUIRE(block->host ? sim_unpin(sim, block->host, &report) : sim_free(sim, address, &report));
    if (!block->is_borrowed)
        free(block->host);
    *link = block->next;
    bytes_in_use -= block->size;
    free(block);
    return SUCCESS;
}

static bool is_on_current_card(uint64_t address)
{
    const Block *block = blocks;
    while (block && address - block->address >= block->size)
        block = block->next;
    return !block || block->card == current_card;
}

int stand_in_attribute(int column, int number)
{
    static const struct {
        const char *name;
        int numbers[2], answer;
    } rows[] = {
#define ATTRIBUTE(name, cuda, hip, simulated) {#name, {cuda, hip}, simulated},
#include "runtime/device/attributes.def"
    };
    size_t row = 0;
    while (rows[row].numbers[column] != number)
        REQUIRE(++row < COUNT_OF(rows));
    return strcmp(rows[row].name, "REACHES_HOST_MEMORY") == 0 ? getenv("STAND_IN_UNIFIED") != NULL : rows[row].answer;
}

/* ---- Streams and events ---- */

typedef struct Stream {
    SimQueue queue;
    int card;
    void *older;
} Stream;

/* The driver owns every stream, since after a fault none can be destroyed. */
static Stream *newest_stream;

typedef struct Event {
    SimEvent event;
    int card;
    bool is_timed;
} Event;

static SimSchedule *schedule(void)
{
    return &cards[current_card].schedule;
}

static SimQueue *queue_of(Stream *stream)
{
    REQUIRE(!stream || stream->card == current_card);
    return stream ? &stream->queue : &schedule()->default_queue;
}

static SimEvent *event_of(Event *event)
{
    REQUIRE(event && event->card == current_card);
    return &event->event;
}

static int submit(void *stream, SimWork work)
{
    REQUIRE(sim_submit(schedule(), queue_of(stream), work));
    return SUCCESS;
}

static int await(SimClock until)
{
    uint32_t launches = sim_count_pending(schedule(), SIM_LAUNCH);
    if (launches > 1)
        stand_in_log("  %u launches in flight\n", launches);
    if (sim_wait(schedule(), until))
        return cards[current_card].fault;
    stand_in_log("%s\n", schedule()->failure.message);
    if (getenv("STAND_IN_ABORTS"))
        abort();
    return cards[current_card].fault = ILLEGAL_ADDRESS;
}

int stand_in_create_stream(void **stream, bool is_blocking)
{
    Stream *made = *stream = malloc(sizeof *made);
    *made = (Stream){sim_open_queue(schedule(), is_blocking), current_card, newest_stream};
    newest_stream = made;
    cards[current_card].object_count++;
    return SUCCESS;
}

int stand_in_destroy_stream(void *stream)
{
    REQUIRE(stream);
    sim_close_queue(schedule(), queue_of(stream));
    cards[current_card].object_count--;
    return SUCCESS;
}

static bool is_pinned(uint64_t address, size_t size)
{
    return space_find(&sim->global, address, size);
}

/* A real driver returns from a copy to ordinary memory only when it is done. */
int stand_in_transfer(void *stream, SimAction action, uint64_t to, uint64_t from, size_t size)
{
    REQUIRE(is_on_current_card(to) && is_on_current_card(from));
    submit(stream, (SimWork){action, .to = to, .from = from, .size = size});
    if (action == SIM_COPY || is_pinned(action == SIM_READ ? to : from, size))
        return SUCCESS;
    stand_in_log("  pageable\n");
    return action == SIM_READ ? stand_in_await_stream(stream, true) : SUCCESS;
}

int stand_in_fill(void *stream, uint64_t to, uint8_t byte, size_t size)
{
    REQUIRE(is_on_current_card(to));
    return submit(stream, (SimWork){SIM_FILL, byte, to, .size = size});
}

int stand_in_call(void *stream, void (*function)(void *), void *argument)
{
    return submit(stream, (SimWork){SIM_CALL, .function = function, .argument = argument});
}

/* Other threads can come only if the runtime holds no lock while it waits. */
static void hold_meeting(void)
{
    static bool has_met;
    uint32_t wanted = (uint32_t)strtoul(stand_in_setting("STAND_IN_MEETING", "0"), NULL, 10);
    struct timespec deadline = {.tv_sec = time(NULL) + 60};
    if (!sim_count_pending(schedule(), SIM_LAUNCH))
        return;
    while (!has_met && sim_count_pending(schedule(), SIM_LAUNCH) < wanted)
        REQUIRE(pthread_cond_timedwait(&launched, &lock, &deadline) == 0);
    has_met = true;
}

int stand_in_await_stream(void *stream, bool blocks_thread)
{
    SimQueue *queue = queue_of(stream);
    SimClock until = sim_end_of_queue(schedule(), queue);
    if (!blocks_thread && sim_keeps_waiting(schedule(), until, &queue->was_asked))
        return NOT_READY;
    hold_meeting();
    return await(until);
}

int stand_in_await_all(void)
{
    return await(sim_end_of_all(schedule()));
}

int stand_in_create_event(void **event, bool is_timed)
{
    Event *made = *event = malloc(sizeof *made);
    *made = (Event){.card = current_card, .is_timed = is_timed};
    cards[current_card].object_count++;
    return SUCCESS;
}

int stand_in_destroy_event(void *event)
{
    sim_forget_event(event_of(event));
    cards[current_card].object_count--;
    free(event);
    return SUCCESS;
}

int stand_in_record(void *event, void *stream)
{
    return submit(stream, (SimWork){SIM_RECORD, .event = event_of(event)});
}

int stand_in_follow(void *stream, void *event)
{
    sim_queue_follow(schedule(), queue_of(stream), event_of(event));
    return SUCCESS;
}

int stand_in_await_event(void *handle, bool blocks_thread)
{
    SimEvent *event = event_of(handle);
    if (!blocks_thread && sim_keeps_waiting(schedule(), event->clock, &event->was_asked))
        return NOT_READY;
    return await(event->clock);
}

int stand_in_time_between(float *milliseconds, void *start, void *end)
{
    REQUIRE(((Event *)start)->is_timed && ((Event *)end)->is_timed);
    uint64_t first = event_of(start)->nanoseconds, last = event_of(end)->nanoseconds;
    *milliseconds = (float)(int64_t)(last - first) / 1e6F;
    return first && last ? SUCCESS : NOT_READY;
}

/* ---- Code ---- */

StandInModule *stand_in_load(Bytes image, SimReport *report)
{
    SimModule *code = sim_load(sim, image, report);
    if (!code)
        return NULL;
    StandInModule *module = malloc(sizeof *module);
    *module = (StandInModule){code, current_card, .image = image};
    cards[current_card].object_count++;
    return module;
}

int stand_in_unload(StandInModule *module)
{
    REQUIRE(module->card == current_card);
    for (StandInKernel *kernel = module->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel);
    }
    sim_run_all(schedule());
    sim_unload(sim, module->code);
    cards[current_card].object_count--;
    free(module);
    return SUCCESS;
}

int stand_in_find_kernel(StandInKernel **kernel, StandInModule *module, const char *name)
{
    SimReport report;
    REQUIRE(module->card == current_card);
    const SimKernel *code = sim_find_kernel(module->code, name, &report);
    if (!code)
        return NOT_FOUND;
    for (*kernel = module->kernels; *kernel && (*kernel)->code != code;)
        *kernel = (*kernel)->next;
    if (!*kernel) {
        *kernel = malloc(sizeof **kernel);
        **kernel =
            (StandInKernel){module->kernels, code, current_card, (48 << 10) - min_u32(code->shared_bytes, 48 << 10)};
        module->kernels = *kernel;
    }
    return SUCCESS;
}

int stand_in_find_global(uint64_t *address, size_t *size, StandInModule *module, const char *name)
{
    SimReport report;
    REQUIRE(module->card == current_card);
    return sim_find_global(module->code, name, address, size, &report) ? SUCCESS : NOT_FOUND;
}

int stand_in_count_resident_blocks(int *count, const StandInKernel *kernel, int block_size)
{
    REQUIRE(kernel->card == current_card && block_size > 0);
    *count = RESIDENT_THREADS / block_size;
    return SUCCESS;
}

static void print_for_kernel(Bytes text)
{
    fwrite(text.at, 1, text.size, stdout);
}

int stand_in_launch(void *stream, const StandInKernel *kernel, SimLaunch launch, void **extra, const void *end)
{
    REQUIRE(kernel->card == current_card);
    REQUIRE(!extra || (extra[0] == (void *)1 && extra[2] == (void *)2 && extra[4] == end));
    launch.kernel = kernel->code;
    launch.arguments = extra ? (Bytes){extra[1], *(size_t *)extra[3]} : (Bytes){0};
    launch.stack_bytes = (uint32_t)cards[current_card].stack_limit;
    launch.reaches_host_memory = getenv("STAND_IN_UNIFIED");
    launch.forgives_exits = true;
    launch.print = print_for_kernel;
    stand_in_log("  card %d: %u blocks of %u threads\n", current_card, launch.grid[0], launch.block[0]);
    if (launch.arguments.size != kernel->code->argument_bytes ||
        (uint64_t)launch.block[0] * launch.block[1] * launch.block[2] > kernel->code->max_threads)
        return INVALID_VALUE;
    pthread_cond_broadcast(&launched);
    return submit(stream, (SimWork){SIM_LAUNCH, .launch = launch});
}
