/* atexit and its kin for code that is loaded from memory. Each such module has its own copy of this library, and so
 * its own handle, which ends its handlers when it is unloaded. */

typedef void Handler(void);

extern void *__dso_handle __attribute__((visibility("hidden")));
int __cxa_atexit(Handler *handler, void *argument, void *handle);
int __cxa_at_quick_exit(Handler *handler, void *handle);
int __register_atfork(Handler *prepare, Handler *parent, Handler *child, void *handle);

int __heddle_loaded_atexit(Handler *handler)
{
    return __cxa_atexit(handler, 0, __dso_handle);
}

int __heddle_loaded_at_quick_exit(Handler *handler)
{
    return __cxa_at_quick_exit(handler, __dso_handle);
}

int __heddle_loaded_pthread_atfork(Handler *prepare, Handler *parent, Handler *child)
{
    return __register_atfork(prepare, parent, child, __dso_handle);
}
