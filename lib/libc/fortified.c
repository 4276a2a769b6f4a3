/* What glibc's headers call under _FORTIFY_SOURCE, for any GPU code. `room` is the bytes at the destination. */
#include "libc/libc.h"

static void require_room(size_t size, size_t room)
{
    if (size > room)
        __builtin_trap();
}

void *__memcpy_chk(void *restrict to, const void *restrict from, size_t size, size_t room)
{
    require_room(size, room);
    return __builtin_memcpy(to, from, size);
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
    require_room(size, room);
    return __builtin_memmove(to, from, size);
}

void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
    require_room(size, room);
    return __builtin_memset(to, byte, size);
}

void *__mempcpy_chk(void *restrict to, const void *restrict from, size_t size, size_t room)
{
    require_room(size, room);
    return (char *)__builtin_memcpy(to, from, size) + size;
}

void __explicit_bzero_chk(void *to, size_t size, size_t room)
{
    require_room(size, room);
    for (volatile char *byte = to; size; size--)
        *byte++ = 0;
}

char *__stpcpy_chk(char *restrict to, const char *restrict from, size_t room)
{
    return (char *)__mempcpy_chk(to, from, strlen(from) + 1, room) - 1;
}

char *__strcpy_chk(char *restrict to, const char *restrict from, size_t room)
{
    __stpcpy_chk(to, from, room);
    return to;
}

char *__stpncpy_chk(char *restrict to, const char *restrict from, size_t size, size_t room)
{
    require_room(size, room);
    size_t length = strnlen(from, size);
    return __builtin_memset(__mempcpy_chk(to, from, length, room), 0, size - length);
}

char *__strncpy_chk(char *restrict to, const char *restrict from, size_t size, size_t room)
{
    __stpncpy_chk(to, from, size, room);
    return to;
}

char *__strncat_chk(char *restrict to, const char *restrict from, size_t most, size_t room)
{
    size_t kept = strnlen(to, room), added = strnlen(from, most);
    require_room(kept + added + 1, room);
    __builtin_memcpy(to + kept, from, added);
    to[kept + added] = 0;
    return to;
}

char *__strcat_chk(char *restrict to, const char *restrict from, size_t room)
{
    return __strncat_chk(to, from, (size_t)-1, room);
}
