/* When a kernel traps or faults, many releases of ROCm abort the process from a thread of their own, and the wait
 * never returns. A handler of SIGABRT shows the console first. It is in place only while such a launch runs.
 *
 * It uses locks and streams, which a handler may not in general. But this signal comes from a call of `abort` in a
 * driver, and so interrupts nothing. */
#include "runtime/device/services.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static AbortWatch *watches;
static struct sigaction earlier_action;

static void show_consoles(int signal_number)
{
    pthread_mutex_lock(&lock);
    sigaction(signal_number, &earlier_action, NULL);
    for (const AbortWatch *watch = watches; watch; watch = watch->next) {
        StopReason reason = stop_reason(watch->buffer);
        drain_console(watch->buffer, 0, true);
        if (*reason.text)
            fprintf(stderr, "error: %s\n", reason.text);
    }
    pthread_mutex_unlock(&lock);
    raise(signal_number);
}

void watch_for_abort(AbortWatch *watch, ConsoleBuffer *buffer)
{
    pthread_mutex_lock(&lock);
    if (!watches)
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = show_consoles}, &earlier_action);
    if (!watch->buffer) {
        watch->next = watches;
        watch->buffer = buffer;
        watches = watch;
    }
    pthread_mutex_unlock(&lock);
}

void stop_watching_for_abort(AbortWatch *watch)
{
    if (!watch->buffer)
        return;
    pthread_mutex_lock(&lock);
    AbortWatch **link = &watches;
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link) {
        *link = watch->next;
        watch->buffer = NULL;
        if (!watches)
            sigaction(SIGABRT, &earlier_action, NULL);
    }
    pthread_mutex_unlock(&lock);
}
