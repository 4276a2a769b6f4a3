/* cuRAND's API for the host is NVIDIA's own, if a toolkit is on the path. Many programs include it without using it. */
#if defined __GNUG__ && __has_include_next(<curand.h>) && __has_include(<library_types.h>)
#include <library_types.h>

#include_next <curand.h>
#endif
