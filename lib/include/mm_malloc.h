/* Intel's names for allocating aligned memory. */
#ifndef __HEDDLE_MM_MALLOC_H
#define __HEDDLE_MM_MALLOC_H

#include <stdlib.h>

extern int posix_memalign(void **, size_t, size_t);

static __inline __attribute__((__malloc__)) void *_mm_malloc(size_t __size, size_t __alignment)
{
    void *__memory;
    if (__alignment == 1 || __alignment == 2 || __alignment == 4)
        __alignment = sizeof(void *);
    return posix_memalign(&__memory, __alignment, __size) ? NULL : __memory;
}

static __inline void _mm_free(void *__memory)
{
    free(__memory);
}

#endif
