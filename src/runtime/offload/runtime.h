/* The offload runtime, which programs link: what its files share.
 *
 * A process has one set of devices, and each device one mapping table. A construct holds its device's lock from start
 * to end. An error that OpenMP gives the program no way to see stops the program. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_RUNTIME_H
#define HEDDLE_RUNTIME_OFFLOAD_RUNTIME_H

#include "abi/omp.h"
#include "runtime/device/device.h"

#include <pthread.h>
#include <sys/queue.h>

#define EXPORTED __attribute__((visibility("default")))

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
    DeviceAddress team_results;
    size_t team_results_size;
} Accelerator;

/* ---- devices.c ---- */

int count_accelerators(void);
/* Turns the default and the host's two numbers into a device's number, where `count_accelerators()` is the host. */
int resolve_device(int number, const HeddleSite *site);
/* Opens the device if need be, and brings its variables up to date. */
Accelerator *lock_accelerator(int number, const HeddleSite *site);
void unlock_accelerator(Accelerator *accelerator);
/* Calls `visit` with the lock of each device that is open. */
void visit_open_accelerators(void (*visit)(Accelerator *accelerator, const void *context), const void *context);
/* Makes each card unusable, for a reason that is kept. What is on one can still be freed. */
void abandon_cards(const char *reason);
/* In the child of a fork: makes unusable each device that another thread was using. */
void abandon_busy_accelerators(void);

/* ---- failure.c ---- */

_Noreturn void fail_at(const HeddleSite *site, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void fail_on_device(const Accelerator *accelerator, const DeviceError *error);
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
} TraceEvent;

void open_trace(const char *setting);
/* Gives 0 unless tracing, and then `finish_trace` does nothing. */
uint64_t start_trace(void);
void finish_trace(uint64_t start, TraceEvent event);

/* ---- memory.c ---- */

DeviceAddress allocate_on(Accelerator *accelerator, size_t size, const char *text, const void *host);
void free_on(Accelerator *accelerator, DeviceAddress address);
/* These are traced, unless `text` is null. */
void write_to(Accelerator *accelerator, DeviceAddress to, const void *from, size_t size, const char *text);
void read_from(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text);

/* ---- mapping_table.c ---- */

/* One that overlaps the range, or for an empty range holds its start. Null if there is none. */
Mapping *find_mapping(Accelerator *accelerator, const void *begin, size_t size);
/* The one that a pointer points into or just past, or that lies beyond it in the same array. */
Mapping *find_pointee(Accelerator *accelerator, const char *pointer);
bool mapping_holds(const Mapping *mapping, const void *begin, size_t size);
/* The address need not be inside the mapping. */
DeviceAddress device_address(const Mapping *mapping, const void *address);
/* With no references yet. */
Mapping *add_mapping(Accelerator *accelerator, const void *begin, size_t size, const char *text, size_t padding);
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

/* ---- kernels.c, host_regions.c ---- */

/* `arguments` are translated already. */
void launch_region(Accelerator *accelerator, const HeddleRequest *request, const uint64_t *arguments);
/* Drops the kernels that were made with the piece's code; for null, those that a new piece could change. */
void forget_kernels(Accelerator *accelerator, const HeddlePiece *piece);
void run_on_host(const HeddleRequest *request);

/* ---- What compiled code calls. routines.c has the routines of <omp.h>. ---- */

EXPORTED void OFFLOAD_ENTRY(register)(const HeddlePiece *piece);
EXPORTED void OFFLOAD_ENTRY(unregister)(const HeddlePiece *piece);
EXPORTED void OFFLOAD_ENTRY(submit)(HeddleRequest *request);
EXPORTED void OFFLOAD_ENTRY(end_data)(HeddleRequest *request);
EXPORTED void OFFLOAD_ENTRY(add_maps)(HeddleMapList *list, const HeddleSite *site, const HeddleMap *maps);

#endif
