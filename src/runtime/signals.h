/* For the runtime's handlers of faults, which take only the signals that are meant for them. */
#ifndef HEDDLE_RUNTIME_SIGNALS_H
#define HEDDLE_RUNTIME_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Does what would have been done without the running handler. `kept` is the action that it replaced. */
static inline void pass_signal_on(struct sigaction *kept, int number, siginfo_t *info, void *context)
{
    struct sigaction earlier = *kept;
    bool is_sent = info->si_code <= 0;
    if (earlier.sa_handler == SIG_IGN && is_sent)
        return;
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
        sigaction(number, &earlier, NULL);
        if (is_sent)
            raise(number);
        return;
    }
    if (earlier.sa_flags & SA_RESETHAND)
        *kept = (struct sigaction){.sa_handler = SIG_DFL};
    if (!(earlier.sa_flags & SA_NODEFER))
        sigaddset(&earlier.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, NULL);
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, info, context);
    else
        earlier.sa_handler(number);
}

#endif
