/* The stack that a core runs kernels on, and the way from it to the scheduler and back.
 *
 * Only compiled code runs there. When it calls a routine that waits, or ends, or faults, the core goes back to its own
 * stack and asks a server what to run next. So the runtime's frames always nest, as sanitizers and profilers expect.
 *
 * All fibers of a core share the one stack: the server copies out the frames of one that waits, and later copies them
 * back. They are a few cache lines. No thread may reach another's, as on a card. A thousand stacks with guards would
 * take as many pages and twice as many mappings, of which a process has only 65,000. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_STACK_H
#define HEDDLE_RUNTIME_DEVICE_CPU_STACK_H

#include "abi/blocks.h"

#include <stdbool.h>
#include <stddef.h>

enum { KERNEL_STACK_BYTES = 64 << 20 };

/* Why the server is called. stack.c has these numbers in its assembly. */
typedef enum {
    REQUEST_BEGIN,
    REQUEST_EXIT,
    REQUEST_YIELD,
    REQUEST_BARRIER,
    REQUEST_SYNC_LANES,
    REQUEST_BALLOT,
    REQUEST_SHUFFLE,
    REQUEST_CONVERGE,
    REQUEST_TRAP,
    REQUEST_FAULT,
} Request;

/* `frames` is the lowest address of a fiber's, which must be in place, or one of the two below. */
typedef struct Resumption {
    uintptr_t frames;
    uint64_t result; /* of the routine that it called */
} Resumption;

enum { RESUME_NOTHING, RESUME_AT_ENTRY };

typedef struct KernelStack KernelStack;

/* The first three are the routine's arguments. */
typedef Resumption Server(uint32_t first, uint32_t second, uint32_t third, Request request, char *frames,
                          KernelStack *stack);

typedef struct Fault {
    int signal;
    uintptr_t instruction, address;
    bool has_address, is_write, is_overflow;
} Fault;

struct KernelStack {
    void *own_stack; /* the core's stack pointer */
    Server *serve;
    BlockEntry *entry; /* with `thread`, for RESUME_AT_ENTRY */
    BlockThread *thread;
    void *owner;
    char *top;
    uint64_t frame_bytes; /* at `thread->frames` */
    Fault fault;          /* for REQUEST_FAULT */
};

/* Null if memory is short. */
KernelStack *create_kernel_stack(Server *serve, void *owner);
void destroy_kernel_stack(KernelStack *stack);
/* Serves REQUEST_BEGIN, and goes on until RESUME_NOTHING, in the default floating-point environment. */
void run_on_kernel_stack(KernelStack *stack);

/* Whether it is on the stack, or in the guard below. */
bool is_near_kernel_stack(const KernelStack *stack, uintptr_t address);
/* The address in the call that the fiber with these frames has made. */
uintptr_t call_site_of(const char *frames);
/* A signal's handler returns to this, on the kernel stack, to make REQUEST_FAULT. */
void report_kernel_fault(void);

/* One of the routines of abi/blocks.h, or null. */
void *find_block_routine(const char *name);

#endif
