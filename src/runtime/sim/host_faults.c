/* Catches the host's faults while a simulator exists: the program's use of a device pointer or of memory that a copy is
 * still to fill, and the simulator's own look at the host's memory. Others go where they went before. */
#include "runtime/signals.h"
#include "runtime/sim/machine.h"

#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal's handler belongs to the whole process. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Simulator *watched; /* a list */
static struct sigaction earlier_action;
static bool is_installed;
static _Thread_local sigjmp_buf *volatile way_out;

static _Noreturn void stop_at_device_pointer(uint64_t address)
{
    const Allocation *allocation = watched && !watched->next_watched ? space_find(&watched->global, address, 1) : NULL;
    fflush(stdout);
    dprintf(STDERR_FILENO, "heddle: error: the host used a device pointer: 0x%" PRIx64 " is ", address);
    if (allocation && allocation->name[0])
        dprintf(STDERR_FILENO, "at byte %" PRIu64 " of '%s' on ", address - allocation->address, allocation->name);
    else
        dprintf(STDERR_FILENO, "in the memory of ");
    dprintf(STDERR_FILENO, "the simulated device\n"
                           "  copy the data to the host, and use that copy; a debugger stops at the access\n"
                           "  a GPU-aware library, such as MPI, cannot reach a simulator's memory either\n");
    _Exit(EXIT_FAILURE);
}

static bool awaits_copy(uint64_t address)
{
    for (const Simulator *sim = watched; sim; sim = sim->next_watched) {
        for (uint32_t i = 0; i < sim->checker.closed_count; i++) {
            if (address >= sim->checker.closed[i].begin && address < sim->checker.closed[i].end)
                return true;
        }
    }
    return false;
}

static _Noreturn void stop_at_early_access(uint64_t address)
{
    fflush(stdout);
    dprintf(STDERR_FILENO,
            "heddle: error: data race: the host used 0x%" PRIx64
            ", which a queued copy from the device is still to fill\n"
            "  wait for the queue, or synchronize the stream, first; a debugger stops at the access\n",
            address);
    _Exit(EXIT_FAILURE);
}

/* The simulator's own look does not count as the host's. */
static bool spring_tripwire(uint64_t address)
{
    for (Simulator *sim = watched; sim; sim = sim->next_watched) {
        for (uint32_t i = 0; i < sim->checker.tripwire_count; i++) {
            Tripwire *tripwire = &sim->checker.tripwires[i];
            if (address - tripwire->page < PAGE_BYTES) {
                tripwire->touched = way_out ? 0 : address;
                return mprotect((void *)(uintptr_t)tripwire->page, PAGE_BYTES, PROT_READ | PROT_WRITE) == 0;
            }
        }
    }
    return false;
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    bool is_fault = info->si_code > 0; /* and not sent by someone */
    if (is_fault && !awaits_copy((uintptr_t)info->si_addr) && spring_tripwire((uintptr_t)info->si_addr))
        return;
    if (is_fault && way_out)
        siglongjmp(*way_out, 1);
    if (is_fault && is_device_address((uintptr_t)info->si_addr))
        stop_at_device_pointer((uintptr_t)info->si_addr);
    if (is_fault && awaits_copy((uintptr_t)info->si_addr))
        stop_at_early_access((uintptr_t)info->si_addr);
    pass_signal_on(&earlier_action, number, info, context);
}

static bool has_the_signal(void)
{
    struct sigaction present;
    return sigaction(SIGSEGV, NULL, &present) == 0 && present.sa_sigaction == handle_fault;
}

void watch_host_faults(Simulator *sim)
{
    pthread_mutex_lock(&lock);
    sim->next_watched = watched;
    watched = sim;
    /* Not deferred, so that leaving the handler by a jump needs no call of the kernel. */
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    if (!is_installed)
        is_installed = sigaction(SIGSEGV, &action, &earlier_action) == 0;
    pthread_mutex_unlock(&lock);
}

void stop_watching_host_faults(Simulator *sim)
{
    pthread_mutex_lock(&lock);
    Simulator **link = &watched;
    while (*link != sim)
        link = &(*link)->next_watched;
    *link = sim->next_watched;
    if (!watched && has_the_signal())
        is_installed = sigaction(SIGSEGV, &earlier_action, NULL) != 0;
    pthread_mutex_unlock(&lock);
}

bool can_survive_host_faults(void)
{
    sigset_t blocked;
    return has_the_signal() && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGSEGV);
}

bool try_on_host_memory(void (*work)(void *context), void *context)
{
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    work(context);
    way_out = NULL;
    return true;
}
