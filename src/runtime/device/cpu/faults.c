#include "runtime/device/cpu/faults.h"

#include "base/bits.h"
#include "runtime/signals.h"

#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>

enum { SIGNAL_STACK_BYTES = 96 << 10, PAGE_FAULT_BY_WRITE = 2 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

/* A signal's handler belongs to the whole process. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t user_count;
static struct sigaction earlier_actions[NSIG];
static bool is_installed[NSIG];
static pthread_key_t signal_stack_key;
static bool has_key;

static _Thread_local KernelStack *volatile running;

static void handle_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    KernelStack *stack = running;
    if (info->si_code <= 0 || !stack || !is_near_kernel_stack(stack, (uintptr_t)registers[REG_RSP])) {
        pass_signal_on(&earlier_actions[number], number, info, context);
        return;
    }
    uintptr_t address = (uintptr_t)info->si_addr;
    stack->fault = (Fault){number,
                           (uintptr_t)registers[REG_RIP],
                           address,
                           .has_address = info->si_code != SI_KERNEL,
                           .is_write = registers[REG_ERR] & PAGE_FAULT_BY_WRITE,
                           .is_overflow = is_near_kernel_stack(stack, address) && address < (uintptr_t)stack->top};
    registers[REG_RSP] = (greg_t)stack->top;
    registers[REG_RIP] = (greg_t)report_kernel_fault;
}

void start_catching_faults(void)
{
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    pthread_mutex_lock(&lock);
    user_count++;
    has_key = has_key || pthread_key_create(&signal_stack_key, free) == 0;
    for (const int *number = signals; number < signals + COUNT_OF(signals); number++) {
        if (!is_installed[*number])
            is_installed[*number] = sigaction(*number, &action, &earlier_actions[*number]) == 0;
    }
    pthread_mutex_unlock(&lock);
}

/* A later handler may pass its signals on to this one, which must then stay as it is. */
void stop_catching_faults(void)
{
    pthread_mutex_lock(&lock);
    user_count--;
    for (const int *number = signals; !user_count && number < signals + COUNT_OF(signals); number++) {
        struct sigaction present;
        if (sigaction(*number, NULL, &present) == 0 && present.sa_sigaction == handle_fault)
            is_installed[*number] = sigaction(*number, &earlier_actions[*number], NULL) != 0;
    }
    pthread_mutex_unlock(&lock);
}

void spare_fault_signals(sigset_t *set)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigdelset(set, signals[i]);
}

static bool blocks_faults(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (sigismember(&blocked, signals[i]))
            return true;
    }
    return false;
}

static bool provide_signal_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return true;
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    if (!has_key || !stack.ss_sp || pthread_setspecific(signal_stack_key, stack.ss_sp)) {
        free(stack.ss_sp);
        return false;
    }
    return sigaltstack(&stack, NULL) == 0;
}

bool prepare_thread_for_faults(void)
{
    static _Thread_local bool has_tried, is_prepared;
    if (!has_tried)
        is_prepared = !blocks_faults() && provide_signal_stack();
    has_tried = true;
    return is_prepared;
}

void run_catching_faults(KernelStack *stack)
{
    running = stack;
    run_on_kernel_stack(stack);
    running = NULL;
}
