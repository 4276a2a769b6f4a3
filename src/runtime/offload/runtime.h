/* The offload runtime, which programs link: what its files share.
 *
 * A process has one set of devices, and each device one mapping table. A construct holds its device's lock while it
 * queues its work, which jobs.h describes. An error that OpenMP gives the program no way to see stops the program. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_RUNTIME_H
#define HEDDLE_RUNTIME_OFFLOAD_RUNTIME_H

#include "abi/omp.h"
#include "base/context.h"
#include "runtime/device/device.h"

#include <pthread.h>
#include <sys/queue.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct Job Job;
typedef struct RegionSource RegionSource;

/* Something on a device that jobs share: the job that last changed it, and those that have used it since, by their
 * serial numbers. Starts zeroed. */
typedef struct Resource {
    uint64_t changed, first_used, last_used;
} Resource;

/* A pointer inside a mapping, whose copy on the device points to the device's copy of its target. */
typedef struct Attachment {
    size_t offset;
    DeviceAddress value;
} Attachment;

#define PERMANENT UINT64_MAX

/* A range of host memory that has a copy on a device. */
typedef struct Mapping {
    char *begin;
    size_t size;
    DeviceAddress copy;
    size_t padding;            /* before the copy, in its block */
    uint64_t references;       /* or PERMANENT */
    uint64_t created, counted; /* the constructs that made it, and that last changed its count */
    Attachment *attachments;   /* by offset */
    size_t attachment_count;
    const HeddlePiece *owner; /* of a resident variable */
    bool is_borrowed;         /* the program owns the copy */
    Resource resource;
    char *text;
    const char *base;    /* the `a` of a section `a[i:n]`, if it lies outside; else null */
    const void *pointer; /* the `s.p` of a section `s.p[i:n]`, if that was not on the device; else null */
    LIST_ENTRY(Mapping) with_base, with_pointer;
} Mapping;

typedef struct Accelerator {
    pthread_mutex_t lock;
    int number;
    DeviceEntry entry;
    Device *device;                               /* null until it is first used */
    const char *_Atomic loss;                     /* why it can no longer be used, or null */
    const HeddleSite *site;                       /* the construct in progress, or null */
    uint64_t construct;                           /* counts them */
    void *mappings;                               /* a tree of <search.h> */
    LIST_HEAD(, Mapping) with_base, with_pointer; /* those that have one */
    uint64_t newest_piece;                        /* whose variables are on it */
    struct LoadedKernel *kernels;
    bool shares_host_memory; /* so that it has no mappings */
    Resource kernel_locks, heap;
    Job *job; /* of the construct in progress, or null */
    Job *jobs_in_flight, *idle_jobs, *_Atomic newest_job;
    uint64_t job_count;
    struct Stage *idle_stages;
    uint32_t stage_count;
} Accelerator;

static inline bool is_card(const Accelerator *accelerator)
{
    return accelerator->entry.kind == DEVICE_CUDA || accelerator->entry.kind == DEVICE_HIP;
}

/* ---- devices.c ---- */

int count_accelerators(void);
/* Those, or else the CPU alone. It then has the number 0 for `lock_accelerator`, and holds no mappings. */
int count_kernel_devices(void);
/* Turns the default and the host's two numbers into a device's number, where `count_accelerators()` is the host. */
int resolve_device(int number, const HeddleSite *site);
/* Opens the device if need be, and brings its variables up to date. */
Accelerator *lock_accelerator(int number, const HeddleSite *site);
/* Then waits for the work that was queued under the lock. */
void unlock_accelerator(Accelerator *accelerator);
/* The two halves of that. The job may be null. */
Job *leave_accelerator(Accelerator *accelerator);
void finish_job(Job *job);
/* Whether the device, which may be the host, uses the program's memory in place. */
bool shares_host_memory(int number);
/* Calls `visit` with the lock of each device that is open. */
void visit_open_accelerators(void (*visit)(Accelerator *accelerator, const void *context), const void *context);
/* Makes each card unusable, for a reason that is kept. What is on one can still be freed. */
void abandon_cards(const char *reason);
/* In the child of a fork: makes unusable each device that another thread was using. */
void abandon_busy_accelerators(void);

/* ---- failure.c ---- */

_Noreturn void fail_at(const HeddleSite *site, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void fail_on_device(const Accelerator *accelerator, const DeviceError *error);
/* The same without the lock. `site` is null outside a construct. */
_Noreturn void fail_in_construct(const Accelerator *accelerator, const HeddleSite *site, const DeviceError *error);
/* What a compilation has reported. The caller frees it. */
char *diagnostics_text(Context *context);
/* Like realloc, and stops the program if memory is short. */
void *resize_memory(void *memory, size_t size);
void *duplicate_memory(const void *bytes, size_t size);

/* ---- process.c ---- */

/* Prepares for fork, once. */
void watch_for_fork(void);
/* Whether this thread called fork, so that libgomp believes in threads that it no longer has. */
bool has_lost_its_threads(void);
/* After a call in which a card's driver may have registered an exit handler: has the program's own run first. */
void outlast_driver(const Accelerator *accelerator);
bool is_exiting(void);

/* ---- trace.c ---- */

typedef struct TraceEvent {
    const char *action, *device;
    const HeddleSite *site; /* or null */
    const char *subject;
    size_t bytes;          /* of data, code or arguments */
    const char *direction; /* of a copy */
    uint32_t blocks, block_size;
    const char *form; /* how a kernel runs on the CPU, or null */
} TraceEvent;

void open_trace(const char *setting);
/* Gives 0 unless tracing, and then `finish_trace` does nothing. */
uint64_t start_trace(void);
void finish_trace(uint64_t start, TraceEvent event);

/* ---- jobs.c ---- */

/* Orders the current job after the one that changed the resource. To change it, after those that use it too. */
void use_resource(Accelerator *accelerator, Resource *resource);
void change_resource(Accelerator *accelerator, Resource *resource);
/* Whether the job that changed it would hold the current one up. */
bool is_resource_busy(Accelerator *accelerator, const Resource *resource);
/* Says whether there were any. */
bool complete_jobs_in_flight(Accelerator *accelerator);
DeviceAddress provide_team_results(Accelerator *accelerator, size_t size);
bool launch_on_queue(Accelerator *accelerator, const DeviceLaunch *launch, bool waits, DeviceError *error);

/* ---- nowait.c ---- */

/* Consumes the list, which is in the compiler's form. */
void wait_for_dependences(void **dependences);
/* Finishes the jobs of a thread that will return to none of its functions. */
void wait_at_end(void);
bool may_stay_queued(const HeddleRequest *request);
/* In place of locking and unlocking the device. */
Accelerator *begin_queued_construct(const HeddleRequest *request);
void end_queued_construct(Accelerator *accelerator);

/* ---- memory.c ---- */

/* If memory is short, waits for what the jobs in flight will free. */
bool try_to_allocate(Accelerator *accelerator, size_t size, DeviceLabel label, DeviceAddress *address,
                     DeviceError *error);
DeviceAddress allocate_on(Accelerator *accelerator, size_t size, const char *text, const void *host);
/* For memory that this construct fills, launches a kernel with, and frees. */
DeviceAddress allocate_for_construct(Accelerator *accelerator, size_t size, const char *text, const void *host);
/* When the current job completes. */
void free_on(Accelerator *accelerator, DeviceAddress address);
/* These are traced, unless `text` is null. A write has taken its bytes on return, unless the program has pinned them.
 */
void write_to(Accelerator *accelerator, DeviceAddress to, const void *from, size_t size, const char *text);
/* The bytes arrive when the current job completes. */
void read_from(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text);
/* Waits, with the lock held. */
void read_now(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text);
/* Completes the other jobs that copy into the range. */
void await_host_memory(Accelerator *accelerator, const void *begin, size_t size);
void send_parcel(Accelerator *accelerator);

/* ---- mapping_table.c ---- */

/* One that overlaps the range, or for an empty range holds its start. Null if there is none. The current job uses it.
 */
Mapping *find_mapping(Accelerator *accelerator, const void *begin, size_t size);
/* The one that a pointer points into or just past, or that lies beyond it in the same array. */
Mapping *find_pointee(Accelerator *accelerator, const char *pointer);
bool mapping_holds(const Mapping *mapping, const void *begin, size_t size);
/* The address need not be inside the mapping. */
DeviceAddress device_address(const Mapping *mapping, const void *address);
/* With no references yet. */
Mapping *add_mapping(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding);
/* The same for one that ends with this launch. */
Mapping *add_brief_mapping(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding);
Mapping *add_borrowed_mapping(Accelerator *accelerator, const void *begin, size_t size, DeviceAddress copy);
void note_base(Accelerator *accelerator, Mapping *mapping, const char *base);
void note_unattached(Accelerator *accelerator, Mapping *mapping, const void *pointer);
void remove_mapping(Accelerator *accelerator, Mapping *mapping);
/* These copy the part of the range that is in the mapping, and leave each side's attached pointers alone. */
void copy_to_device(Accelerator *accelerator, const Mapping *mapping, char *begin, size_t size, const char *text);
void copy_from_device(Accelerator *accelerator, const Mapping *mapping, char *begin, size_t size, const char *text);
void attach_pointer(Accelerator *accelerator, Mapping *holder, const void *pointer, DeviceAddress value);
/* Attaches the pointers in `holder` through which sections were mapped before it was. */
void attach_earlier_sections(Accelerator *accelerator, Mapping *holder);
void detach_pointer(Accelerator *accelerator, Mapping *holder, const void *pointer);

/* ---- map_clauses.c ---- */

void enter_maps(Accelerator *accelerator, const HeddleRequest *request);
void exit_maps(Accelerator *accelerator, const HeddleRequest *request);
void update_maps(Accelerator *accelerator, const HeddleRequest *request);
/* An argument as the device must see it. Private copies are the caller's concern. */
uint64_t translate_argument(Accelerator *accelerator, const HeddleRequest *request, uint32_t position);

/* If the region gets its own copy of what an argument points to, the map that describes it. */
static inline const HeddleMap *private_map_of(const HeddleRequest *request, uint32_t position)
{
    uint32_t anchor = request->site->arguments[position].anchor;
    return anchor && request->site->maps[anchor - 1].type & HEDDLE_MAP_PRIVATE ? &request->maps[anchor - 1] : NULL;
}

/* ---- pieces.c ---- */

typedef struct SymbolText {
    char text[128];
} SymbolText;

/* The name without what makes a static one unique. */
SymbolText symbol_text(const HeddleSymbol *symbol);
/* Around a fork. */
void lock_pieces(void);
void unlock_pieces(void);
bool any_piece_requires(uint32_t requirement);
void load_new_pieces(Accelerator *accelerator);
/* All pieces, starting with `first` and the others of its file. The caller frees the array. */
const HeddlePiece **list_pieces(const HeddlePiece *first, size_t *count);
void add_images(RegionSource *source, Arena *arena, const HeddlePiece **pieces, size_t count);
const HeddleSymbol *find_piece_symbol(const HeddleSite *site, const HeddlePiece **pieces, size_t count,
                                      const char *name);

/* ---- kernels.c, host_regions.c ---- */

/* `arguments` are translated already. */
void launch_region(Accelerator *accelerator, const HeddleRequest *request, const uint64_t *arguments);
/* Drops the kernels that were made with the piece's code; for null, those that a new piece could change. */
void forget_kernels(Accelerator *accelerator, const HeddlePiece *piece);
void run_on_host(const HeddleRequest *request);

/* ---- team_kernels.c ---- */

/* For an initial thread. False, with nothing done, unless the region's teams are written like blocks. */
bool run_like_blocks(const HeddleRequest *request);
void forget_team_kernels(const HeddlePiece *piece);
/* Around a fork. */
void lock_team_kernels(void);
void unlock_team_kernels(void);

/* ---- What compiled code calls. routines.c has the routines of <omp.h>. ---- */

#define ROUTINE(type, name, ...)                    \
    EXPORTED type OFFLOAD_ENTRY(name)(__VA_ARGS__); \
    type OFFLOAD_ENTRY(name)(__VA_ARGS__)

EXPORTED void OFFLOAD_ENTRY(register)(const HeddlePiece *piece);
EXPORTED void OFFLOAD_ENTRY(unregister)(const HeddlePiece *piece);
EXPORTED void OFFLOAD_ENTRY(submit)(HeddleRequest *request);
EXPORTED void OFFLOAD_ENTRY(end_data)(HeddleRequest *request);
EXPORTED void OFFLOAD_ENTRY(wait_for_jobs)(void);
EXPORTED void OFFLOAD_ENTRY(add_maps)(HeddleMapList *list, const HeddleSite *site, const HeddleMap *maps);

#endif
