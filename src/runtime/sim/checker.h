/* What a simulator remembers from one launch or copy to the next, in order to find mistakes and slow lines. */
#ifndef HEDDLE_RUNTIME_SIM_CHECKER_H
#define HEDDLE_RUNTIME_SIM_CHECKER_H

#include "runtime/sim/lanes.h"
#include "runtime/sim/memory.h"
#include "runtime/sim/sim.h"

typedef struct Machine Machine;

/* Where an instruction comes from. */
typedef struct Site {
    const char *file; /* null if the code does not say */
    uint32_t line, column;
    uint32_t place; /* a line of PTX, or an address in a code object */
} Site;

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC_READ,
    ACCESS_ATOMIC_WRITE,
    ACCESS_ATOMIC_UPDATE,
    ACCESS_COMPARE_EXCHANGE,
} AccessKind;

static inline bool access_writes(AccessKind kind)
{
    return kind != ACCESS_READ && kind != ACCESS_ATOMIC_READ;
}

/* The lanes of one instruction that access one allocation. */
typedef struct Touch {
    Allocation *allocation;
    LaneMask lanes;
    const uint64_t *addresses;
    uint64_t shift; /* added to a lane's address, gives its offset in the allocation */
    uint32_t size;
    uint32_t width; /* as in SimAccess */
    AccessKind kind;
    bool may_be_atomic; /* though it looks plain */
} Touch;

enum { WHOLE_WORD = 15, SITE_BITS = 14, TIME_BITS = 33, REMEMBERED_WORKS = 256 };

/* An access to one word. */
typedef union PastAccess {
    struct {
        uint64_t bytes : 4; /* a mask */
        uint64_t kind : 3;  /* AccessKind */
        uint64_t thread : 10;
        uint64_t site : SITE_BITS;
        uint64_t time : TIME_BITS;
    };
    uint64_t bits;
} PastAccess;

/* The share of one lane in one word, of an access that names a warp's first thread and no bytes. This adds, since
 * compilers would store the fields one by one. */
static inline PastAccess access_of_lane(PastAccess access, uint64_t lane, uint32_t bytes)
{
    enum { THREAD_SHIFT = 7 };
    return (PastAccess){.bits = access.bits + (lane << THREAD_SHIFT) + (bytes & WHOLE_WORD)};
}

struct WordHistory {
    PastAccess first; /* the last write, or another read once that write can race with nothing */
    PastAccess read;
};

/* A site that outlives its module. */
typedef struct KeptSite {
    Site site;
    bool is_used;
    SimTally tallies[SIM_COST_COUNT];
} KeptSite;

typedef struct AddressRange {
    uint64_t begin, end;
} AddressRange;

/* A launch, a copy, or a write by the host. */
typedef struct PastWork {
    uint64_t start; /* the time of its first access */
    uint32_t queue;
    uint64_t turn;      /* on that queue */
    bool is_concurrent; /* with the work in progress */
    bool is_copy;
    AddressRange read, changed; /* by a copy */
    char kernel[96];
} PastWork;

/* For looking at memory that the host may have freed, or be changing. */
#define PEEKS __attribute__((no_sanitize("address", "thread", "undefined")))
typedef uint32_t __attribute__((may_alias, aligned(1))) LooseWord;
typedef uint64_t __attribute__((may_alias, aligned(1))) LoosePair;

enum { PAGE_BYTES = 4096, MOST_HOST_RANGES = 8 };

typedef struct HostWatch {
    AddressRange range;
    uint32_t *snapshot;
} HostWatch;

/* A closed page of managed memory, which notes the host's first access and then opens. */
typedef struct Tripwire {
    uint64_t page;
    volatile uint64_t touched; /* the address, or 0 */
} Tripwire;

typedef struct Checker {
    SimOptions options;
    uint64_t time;    /* advances at each synchronization, block and work */
    uint64_t settled; /* all that is older is ordered before the work in progress */
    PastWork works[REMEMBERED_WORKS];
    uint64_t work_count;
    const PastWork *concurrent_copies[REMEMBERED_WORKS];
    uint32_t concurrent_copy_count;
    HostWatch watches[MOST_HOST_RANGES];
    AddressRange closed[MOST_HOST_RANGES]; /* pages that the host must not touch yet */
    Tripwire tripwires[MOST_HOST_RANGES];
    uint32_t watch_count, closed_count, tripwire_count;
    KeptSite *sites; /* a hash table of 1 << SITE_BITS */
    uint32_t site_count;
    bool has_warned_of_staleness, has_warned_of_race, has_warned_of_shuffle, has_warned_of_spoiling;
} Checker;

/* ---- sites.c ---- */

/* The number under which the running instruction's site is kept. 0 once the table is full. */
uint32_t machine_site_number(Machine *machine);
void describe_kept_site(const Simulator *sim, uint32_t number, Buffer *out);
void release_sites(Checker *checker);

/* ---- history.c ---- */

/* `now` names the warp's first thread. */
void log_reads(const Touch *touch, PastAccess now, uint64_t settled);
/* Makes the words' history, and moves the logged reads there. False if memory is short. */
bool update_history(Allocation *allocation, uint64_t settled);

/* ---- races.c ---- */

void machine_check_races(Machine *machine, const Touch *touch);

/* ---- queue_races.c ---- */

void begin_launch(Simulator *sim, const char *kernel);
void record_host_access(Simulator *sim, AddressRange range, bool writes);
/* The concurrent work that made an access at that time, or null. */
const PastWork *concurrent_work_at(const Checker *checker, uint64_t time);
/* A concurrent copy that races with an access, or null. */
const PastWork *racing_copy(const Checker *checker, AddressRange range, bool writes);
/* Finishes the report of a race with other work. `site` is that of a kernel's access. */
void describe_other_work(const Simulator *sim, const PastWork *work, bool wrote, uint32_t site, Buffer *out);

/* Either address may be the host's. */
typedef struct Copy {
    uint64_t to, from, size;
    const uint8_t *bytes; /* null for a fill */
    uint8_t fill;
} Copy;

bool check_copy_for_races(Simulator *sim, const Copy *copy, SimReport *report);

/* ---- host_races.c. These pass over memory that is not pinned, and last until `end_host_watch`. ---- */

void watch_host_writes(Simulator *sim, uint64_t address, uint64_t size);
/* These two come after all watching, which reads the memory. */
void set_tripwire(Simulator *sim, uint64_t address);
void forbid_host_access(Simulator *sim, uint64_t address, uint64_t size);
void end_host_watch(Simulator *sim);

/* ---- mappings.c ---- */

/* After a copy or a fill has changed these bytes. */
void note_copy_to_device(Allocation *allocation, uint64_t offset, uint64_t size);
bool check_copy_to_host(Simulator *sim, Allocation *allocation, uint64_t offset, uint64_t size, const void *to,
                        SimReport *report);
/* A lane stores a wholly undefined value where nothing has been written. */
void machine_note_spoiled(Machine *machine, Allocation *allocation, uint64_t offset);
void machine_check_staleness(Machine *machine, const Touch *touch);

/* ---- host_faults.c ---- */

void watch_host_faults(Simulator *sim);
void stop_watching_host_faults(Simulator *sim);
/* Whether a fault in this thread would reach the watch. The program may have taken the signal over. */
bool can_survive_host_faults(void);
/* Abandons `work` if it faults, and then gives false. */
bool try_on_host_memory(void (*work)(void *context), void *context);

/* ---- profile.c ---- */

void machine_profile_access(Machine *machine, const Touch *touch);
/* Of the lanes that came to a branch, `taken` took it. */
void machine_profile_branch(Machine *machine, LaneMask lanes, LaneMask taken);

#endif
