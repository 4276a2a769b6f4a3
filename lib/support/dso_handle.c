/* Names this program or shared library to atexit and pthread_atfork, and runs its handlers when it is unloaded. */

extern void __cxa_finalize(void *handle) __attribute__((weak, visibility("default")));

__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;

__attribute__((destructor)) static void run_exit_handlers(void)
{
    if (__cxa_finalize)
        __cxa_finalize(__dso_handle);
}
