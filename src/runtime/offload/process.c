/* Keeps the runtime right across a fork, and while the process exits. */
#include "runtime/offload/runtime.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- Fork. The child has one thread, and none of a driver's or of libgomp's. ---- */

static _Thread_local bool has_forked;

static void prepare_to_fork(void)
{
    OFFLOAD_ENTRY(wait_for_jobs)();
    lock_team_kernels();
    lock_pieces();
}

static void release_locks(void)
{
    unlock_pieces();
    unlock_team_kernels();
}

static void enter_child(void)
{
    has_forked = true;
    release_locks();
    abandon_busy_accelerators();
    abandon_cards("a child of fork cannot use a card once its parent has started the driver; "
                  "fork before the first construct or device routine");
}

static void register_fork_handlers(void)
{
    if (pthread_atfork(prepare_to_fork, release_locks, enter_child))
        fail_at(NULL, "out of memory");
}

void watch_for_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
}

bool has_lost_its_threads(void)
{
    return has_forked;
}

/* ---- Exit. Handlers run newest first, and then destructors. A driver is started late, so it would shut down before
 * most of the program's clean-up, which may have constructs. A handler that is newer still therefore does that
 * clean-up early, in its usual order. ---- */

typedef void Destructor(void);

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's and the C++ ABI's.
#define OF_THIS_FILE __attribute__((weak, visibility("hidden")))
extern Destructor *__fini_array_start[] OF_THIS_FILE, *__fini_array_end[] OF_THIS_FILE;
extern void *__dso_handle OF_THIS_FILE;
void __cxa_finalize(void *file);
// NOLINTEND(bugprone-reserved-identifier)

static atomic_bool has_begun_exit, has_run_destructors;

bool is_exiting(void)
{
    return has_begun_exit;
}

__attribute__((destructor)) static void note_destructors(void)
{
    has_run_destructors = true;
}

static void do_nothing(void)
{
}

/* The C library will go through the list again, so each entry is blanked. */
static void run_destructors_early(void)
{
    Destructor **first = __fini_array_start, **end = __fini_array_end;
    uintptr_t page = (uintptr_t)first & -(uintptr_t)sysconf(_SC_PAGESIZE);
    if (has_run_destructors || !first || mprotect((void *)page, (uintptr_t)end - page, PROT_READ | PROT_WRITE))
        return;
    for (Destructor **entry = end; entry-- > first;) {
        Destructor *destructor = *entry;
        *entry = do_nothing;
        destructor();
    }
}

static void finish_before_drivers(void)
{
    if (atomic_exchange(&has_begun_exit, true))
        return;
    wait_at_end();
    /* Without a handle, the program's handlers cannot be told from the drivers'. */
    if (&__dso_handle && __dso_handle) {
        __cxa_finalize(__dso_handle);
        run_destructors_early();
    }
    abandon_cards("the process is exiting, and the card's driver has shut down");
}

void outlast_driver(const Accelerator *accelerator)
{
    if (is_card(accelerator) && !has_begun_exit && atexit(finish_before_drivers))
        fail_at(NULL, "out of memory");
}
