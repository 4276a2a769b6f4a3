/* A thread's deputy: another thread, kept for it, that runs target regions while it is in a team. To libgomp, a thread
 * that it did not make is outside any team, with settings and workers of its own. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_DEPUTY_H
#define HEDDLE_RUNTIME_OFFLOAD_DEPUTY_H

/* Waits for the call to end. Gives 0, or the error that kept a thread from starting. Not for the child of a fork. */
int call_on_deputy(void (*function)(void *context), void *context);

#endif
