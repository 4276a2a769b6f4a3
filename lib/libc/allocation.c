/* The functions of <stdlib.h> and <string.h> that draw on the heap. */
#include "libc/libc.h"

INLINE void *fail(int reason)
{
    __heddle_set_errno(reason);
    return NULL;
}

INLINE bool is_power_of_two(size_t x)
{
    return x && !(x & (x - 1));
}

void *LIBC(aligned_alloc)(size_t align, size_t size)
{
    if (!is_power_of_two(align))
        return fail(EINVAL);
    void *memory = OPERATION(heap_allocate)(size, align);
    return memory ? memory : fail(ENOMEM);
}

void *LIBC(malloc)(size_t size)
{
    return LIBC(aligned_alloc)(HEAP_GRAIN, size);
}

int LIBC(posix_memalign)(void **result, size_t align, size_t size)
{
    if (!is_power_of_two(align) || align < sizeof(void *))
        return EINVAL;
    void *memory = OPERATION(heap_allocate)(size, align);
    if (!memory)
        return ENOMEM;
    *result = memory;
    return 0;
}

void LIBC(free)(void *memory)
{
    OPERATION(heap_free)(memory);
}

void *LIBC(calloc)(size_t count, size_t size)
{
    void *memory = __builtin_mul_overflow(count, size, &size) ? fail(ENOMEM) : LIBC(malloc)(size);
    return memory ? __builtin_memset(memory, 0, size) : NULL;
}

void *LIBC(realloc)(void *memory, size_t size)
{
    if (memory && !size) {
        LIBC(free)(memory);
        return NULL;
    }
    void *moved = LIBC(malloc)(size);
    if (moved && memory) {
        size_t old_size = OPERATION(heap_size)(memory);
        __builtin_memcpy(moved, memory, size < old_size ? size : old_size);
        LIBC(free)(memory);
    }
    return moved;
}

void *LIBC(reallocarray)(void *memory, size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? fail(ENOMEM) : LIBC(realloc)(memory, size);
}

char *LIBC(strndup)(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = LIBC(malloc)(length + 1);
    if (!copy)
        return NULL;
    copy[length] = '\0';
    return __builtin_memcpy(copy, text, length);
}

char *LIBC(strdup)(const char *text)
{
    return LIBC(strndup)(text, SIZE_MAX);
}
