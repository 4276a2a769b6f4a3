/* What compiled code and the OpenMP runtimes agree on.
 *
 * Objects hold these structures, and their device code holds calls to the `__heddle_omp_` operations that
 * lib/omp/operations.h lists, so later releases must keep all of it working. A change that cannot be made by adding a
 * flag or a function needs entry points with a new version in their names. Heddle compiles this header too. */
#ifndef HEDDLE_ABI_OMP_H
#define HEDDLE_ABI_OMP_H

#include <stdint.h>

#define OMP_OPERATION_PREFIX "__heddle_omp_"
#define OMP_CRITICAL_PREFIX ".gomp_critical_user_"
#define OFFLOAD_ENTRY_PREFIX "__heddle_offload_v1_"
#define OFFLOAD_ENTRY(name) __heddle_offload_v1_##name

/* ---- Device code in an object ---- */

enum {
    HEDDLE_SYMBOL_FUNCTION = 1 << 0, /* its address is taken; on a device that is the host's address too */
    HEDDLE_SYMBOL_RESIDENT = 1 << 1, /* a variable that this piece defines on every device */
    HEDDLE_SYMBOL_LINKED = 1 << 2,   /* `declare target link`: on a device only while it is mapped */
};

/* Something that device code knows by its address on the host. */
typedef struct HeddleSymbol {
    const char *name; /* in the device code */
    void *address;
    uint64_t size;
    const void *initial;      /* a resident's first contents; null for zeros */
    const uint64_t *pointers; /* the offsets in those of addresses of other symbols */
    uint32_t pointer_count;
    uint32_t flags;
} HeddleSymbol;

enum { HEDDLE_REQUIRES_SHARED_MEMORY = 1 << 0 };

typedef struct HeddlePiece {
    const uint8_t *image; /* stored IR */
    uint64_t image_size;
    const HeddleSymbol *symbols;
    uint32_t symbol_count;
    uint32_t requirements;
} HeddlePiece;

#define OFFLOAD_PIECE_NAME "omp.piece"
#define OFFLOAD_SITE_STEM "omp.site"
/* For tools. It holds each image after its size as 8 bytes, and the linker may put zeros in between. */
#define OFFLOAD_SECTION ".heddle.offload"

/* ---- Constructs that use a device ---- */

enum {
    HEDDLE_MAP_TO = 1 << 0,
    HEDDLE_MAP_FROM = 1 << 1,
    HEDDLE_MAP_ALWAYS = 1 << 2,
    HEDDLE_MAP_DELETE = 1 << 3,
    HEDDLE_MAP_PRESENT = 1 << 4,
    HEDDLE_MAP_IMPLICIT = 1 << 5, /* if a part of it is on the device already, that part will do */
    HEDDLE_MAP_PRIVATE = 1 << 6,  /* not a mapping: the region gets a copy of its own */
    HEDDLE_MAP_LIST = 1 << 7,     /* its bytes are HeddleMaps, one for each value of its iterators */
};

typedef struct HeddleMapList HeddleMapList;
typedef void HeddleMapper(HeddleMapList *list, void *element);

/* The fixed half of a map clause's item. */
typedef struct HeddleMapInfo {
    const char *text;
    HeddleMapper *mapper;  /* or null */
    uint64_t element_size; /* for a private copy, its alignment */
    uint32_t type;
    uint32_t dimension_count; /* above 0 if the item may have gaps */
} HeddleMapInfo;

typedef struct HeddleDimension {
    uint64_t count, stride;
} HeddleDimension;

typedef struct HeddleMap {
    char *base; /* the variable that holds it, or the value of the pointer through which it is reached */
    char *begin;
    uint64_t size;
    union {
        void *pointer; /* where that pointer is, if the device may have a copy of it to attach */
        const HeddleDimension *dimensions;
    };
} HeddleMap;

typedef enum {
    HEDDLE_ARGUMENT_BITS,
    HEDDLE_ARGUMENT_ADDRESS, /* translated for the device if it is mapped, and else left as it is */
} HeddleArgumentKind;

typedef struct HeddleArgumentInfo {
    uint32_t kind;
    uint32_t anchor; /* 1 + the index of the map whose place on the device translates it; 0: it is looked up itself */
} HeddleArgumentInfo;

typedef enum {
    HEDDLE_LAUNCH,
    HEDDLE_BEGIN_DATA, /* leaves in the request the device, and the translated arguments */
    HEDDLE_ENTER_DATA,
    HEDDLE_EXIT_DATA,
    HEDDLE_UPDATE,
    HEDDLE_MAP_ELEMENT, /* the body of a mapper */
} HeddleAction;

enum {
    HEDDLE_SITE_NOWAIT = 1 << 0,
    HEDDLE_SITE_HAS_TEAMS = 1 << 1,
    HEDDLE_SITE_DISTRIBUTES_THREADS = 1 << 2, /* its iterations go to threads, not just to teams */
    HEDDLE_SITE_SELF_CONTAINED = 1 << 3,      /* nothing in it can tell which host thread runs it */
    HEDDLE_SITE_IS_LOOP = 1 << 4,             /* its teams share out a loop */
    HEDDLE_SITE_IS_LIGHT = 1 << 5, /* that loop has no loop or call inside, and cannot tell which threads run it */
    HEDDLE_SITE_MAY_STAY_QUEUED = 1 << 6, /* it has `nowait`, and `wait_for_jobs` comes before any other file's code */
};

/* One construct in the source. */
typedef struct HeddleSite {
    const char *file;
    uint32_t line, column;
    uint32_t action, flags;
    uint32_t map_count, argument_count;
    const HeddleMapInfo *maps;
    const HeddleArgumentInfo *arguments;
    const char *region; /* its function's name in the piece */
    void (*run_on_host)(const uint64_t *arguments);
    const HeddlePiece *piece;

} HeddleSite;

enum { HEDDLE_HOST_DEVICE = -1, HEDDLE_DEFAULT_DEVICE = INT32_MIN };

/* One execution of it. A count of 0 was not given. */
typedef struct HeddleRequest {
    const HeddleSite *site;
    HeddleMap *maps;
    uint64_t *arguments;
    void **dependences; /* in libgomp's form; or null */
    uint64_t iterations;
    uint64_t reduction_bytes; /* that each team hands on */
    int32_t device, teams, thread_limit, threads;
} HeddleRequest;

typedef enum {
    HEDDLE_INIT_TARGET,
    HEDDLE_INIT_TARGETSYNC,
    HEDDLE_USE_INTEROP,
    HEDDLE_DESTROY_INTEROP
} HeddleInteropAction;

/* ---- Arguments of the operations ---- */

enum {
    HEDDLE_FORK_HAS_TEAMS = 1 << 0,
    HEDDLE_FORK_IS_LOOP = 1 << 1,   /* nothing but a distributed loop, so any number of teams does the same work */
    HEDDLE_FORK_IS_KERNEL = 1 << 2, /* every thread of a GPU may run the code that leads to it */
    HEDDLE_FORK_PLACEMENT_SHIFT = 8,
};

/* The first five are those of `OmpSchedule`. */
enum {
    HEDDLE_SCHEDULE_UNSET,
    HEDDLE_SCHEDULE_STATIC,
    HEDDLE_SCHEDULE_DYNAMIC,
    HEDDLE_SCHEDULE_GUIDED,
    HEDDLE_SCHEDULE_RUNTIME,
    HEDDLE_SCHEDULE_KIND = 7,
    HEDDLE_SCHEDULE_ORDERED = 8,
    HEDDLE_SCHEDULE_MONOTONIC = 16,
};

/* A thread's walk through its chunks of a loop. Compiled code fills in the first part, and reads the second. */
typedef struct HeddleLoop {
    uint64_t count, chunk, team_chunk; /* a chunk of 0 was not given */
    const uint64_t *ordered_counts;    /* for ordered(n), with `ordered_depth` */
    uint32_t schedule, ordered_depth;
    uint32_t thread, threads, team, teams;

    uint64_t begin, end;

    uint64_t team_begin, team_end, next, size, limit;
    uint64_t is_open;
} HeddleLoop;

/* What a kernel may assume of its launch. Each includes those before it. */
typedef enum {
    HEDDLE_FIT_NONE,
    HEDDLE_FIT_NARROW,  /* its loop has fewer than 2^31 iterations */
    HEDDLE_FIT_COVERED, /* and at least as many workers */
} HeddleFit;

enum { HEDDLE_AMONG_THREADS, HEDDLE_AMONG_TEAMS };
enum { HEDDLE_REDUCTION_ALIGNMENT = 16 };

/* libgomp's numbers. */
enum { HEDDLE_CANCEL_PARALLEL = 1, HEDDLE_CANCEL_LOOP = 2, HEDDLE_CANCEL_SECTIONS = 4, HEDDLE_CANCEL_TASKGROUP = 8 };
enum {
    HEDDLE_TASK_UNTIED = 1 << 0,
    HEDDLE_TASK_FINAL = 1 << 1,
    HEDDLE_TASK_MERGEABLE = 1 << 2,
    HEDDLE_TASK_DEPENDS = 1 << 3,
    HEDDLE_TASK_HAS_PRIORITY = 1 << 4,
    HEDDLE_TASK_DETACHES = 1 << 13,
};
/* A list of dependences starts with zero, the total, and the counts of `out`, `mutexinoutset` and `in`. */
enum { HEDDLE_DEPENDENCE_HEADER = 5 };

#endif
