#include "runtime/offload/deputy.h"

#include "runtime/offload/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

typedef struct Deputy {
    pthread_t thread;
    sem_t asked, answered;
    void (*function)(void *context); /* null asks it to end */
    void *context;
} Deputy;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool has_key;

static void wait_for(sem_t *signal)
{
    while (sem_wait(signal) != 0)
        continue;
}

static void *serve(void *context)
{
    Deputy *deputy = context;
    for (wait_for(&deputy->asked); deputy->function; wait_for(&deputy->asked)) {
        deputy->function(deputy->context);
        sem_post(&deputy->answered);
    }
    return NULL;
}

static void dismiss(void *context)
{
    Deputy *deputy = context;
    if (!has_lost_its_threads()) {
        deputy->function = NULL;
        sem_post(&deputy->asked);
        pthread_join(deputy->thread, NULL);
    }
    free(deputy);
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, dismiss) == 0;
}

int call_on_deputy(void (*function)(void *context), void *context)
{
    pthread_once(&key_once, create_key);
    Deputy *deputy = has_key ? pthread_getspecific(key) : NULL;
    if (!deputy) {
        deputy = calloc(1, sizeof *deputy);
        if (!deputy)
            return ENOMEM;
        sem_init(&deputy->asked, 0, 0);
        sem_init(&deputy->answered, 0, 0);
        int error = pthread_create(&deputy->thread, NULL, serve, deputy);
        if (error) {
            free(deputy);
            return error;
        }
    }
    deputy->function = function;
    deputy->context = context;
    sem_post(&deputy->asked);
    wait_for(&deputy->answered);
    if (!has_key || pthread_setspecific(key, deputy) != 0)
        dismiss(deputy);
    return 0;
}
