/* Simulated address spaces: allocations with wide gaps between them, so that a stray access hits nothing. */
#ifndef HEDDLE_RUNTIME_SIM_MEMORY_H
#define HEDDLE_RUNTIME_SIM_MEMORY_H

#include "base/buffer.h"

/* Generic addresses. Linux puts no program's data in these ranges, so a host pointer is known as one. */
#define CODE_WINDOW UINT64_C(0x0d0000000000)
#define SHARED_WINDOW UINT64_C(0x0e0000000000)
#define PRIVATE_WINDOW UINT64_C(0x0f0000000000)
#define WINDOW_SIZE UINT64_C(0x100000000)
#define GLOBAL_START UINT64_C(0x200000000000)
#define GLOBAL_END UINT64_C(0x500000000000)

enum { GARBAGE_BYTE = 0xd5, WORD_BYTES = 4, GAP_BYTES = 1 << 24 };

static inline bool is_device_address(uint64_t address)
{
    return address >= GLOBAL_START - GAP_BYTES && address < GLOBAL_END;
}

typedef enum {
    ALLOCATION_MAPPED,   /* made by the host */
    ALLOCATION_VARIABLE, /* of a module */
    ALLOCATION_HEAP,     /* from a kernel's malloc */
    ALLOCATION_ARGUMENTS,
    ALLOCATION_SHARED,
    ALLOCATION_PINNED, /* the host's own memory, pinned or managed */
    ALLOCATION_HOST,   /* a whole region of it, which one launch has reached */
} AllocationKind;

typedef struct WordHistory WordHistory;
typedef struct ReadLog ReadLog;

typedef struct Allocation {
    uint64_t address, size;
    uint8_t *data;        /* has room for a whole last word, as `written` has */
    uint8_t *written;     /* a mask for each byte; null once the host has written all of them */
    WordHistory *history; /* for finding races; null until a kernel writes to it */
    ReadLog *read_log;    /* what is not yet in the history */
    uint64_t last_write_time;
    AllocationKind kind;
    uint64_t read_only_bytes; /* at its start */
    uint64_t host;            /* the address of the host's copy, or 0 */
    bool owns_pages;          /* nothing else lies in the last page of this pinned memory */
    bool is_managed;
    bool is_internal;     /* the runtime's, which orders its own accesses in ways that do not show */
    uint64_t diverged_at; /* when the device first changed it since it matched the host's copy, or 0 */
    uint64_t compared_at; /* the start of the last launch that compared all of it with that copy */
    bool is_from_call;    /* that its name gives */
    bool was_fresh;
    bool is_spoiled; /* a kernel has updated a value that nothing wrote */
    uint32_t spoiled_site;
    uint64_t spoiled_offset;
    char name[96]; /* may be empty */
} Allocation;

enum { REMEMBERED_FREES = 16 };

/* Starts zeroed. */
typedef struct AllocationTable {
    Allocation **sorted;
    size_t count, capacity;
    uint64_t next_address;
    Allocation freed[REMEMBERED_FREES]; /* the latest, without their data */
    uint32_t free_count;
} AllocationTable;

/* Unwritten global memory, or null if the host has none to spare. */
Allocation *space_allocate(AllocationTable *space, AllocationKind kind, uint64_t size, const char *name);
/* The same at a chosen address, which must be free. */
Allocation *space_allocate_at(AllocationTable *space, uint64_t address, AllocationKind kind, uint64_t size,
                              const char *name);
/* Memory of the host, at its own address, which must be free. It stays the caller's. */
Allocation *space_borrow(AllocationTable *space, AllocationKind kind, void *memory, uint64_t size, const char *name);
/* Narrows a range around `address` until no allocation is in it. False if one holds the address. */
bool space_clip_to_gap(const AllocationTable *space, uint64_t address, uint64_t *begin, uint64_t *end);
void space_free(AllocationTable *space, Allocation *allocation);
void space_release(AllocationTable *space);

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t size)
{
    uint64_t offset = address - allocation->address;
    return offset <= allocation->size && size <= allocation->size - offset;
}

/* The allocation that holds all `size` bytes, or null. */
Allocation *space_find(const AllocationTable *space, uint64_t address, uint64_t size);

/* `from` may be null: the bytes then become `fill`. */
void allocation_write(Allocation *allocation, uint64_t offset, const void *from, uint8_t fill, uint64_t size);
/* For a new allocation. */
void allocation_start_zeroed(Allocation *allocation);
void allocation_forget_contents(Allocation *allocation);

/* Finishes the sentence "read of 4 bytes ..." for an access that `space_find` refused. */
void explain_stray_access(const AllocationTable *space, bool is_shared, uint64_t address, uint64_t size, Buffer *out);
/* Such as "the mapped section 'in[0:n]'". */
void describe_allocation(const Allocation *allocation, Buffer *out);

#endif
