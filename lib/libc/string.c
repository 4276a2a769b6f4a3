/* <string.h> and <strings.h>. */
#include "libc/libc.h"

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return __builtin_memcpy(to, from, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    return __builtin_memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size)
{
    return __builtin_memset(to, byte, size);
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++) {
        if (a[i] != b[i])
            return a[i] - b[i];
    }
    return 0;
}

void *memchr(const void *memory, int byte, size_t size)
{
    const unsigned char *bytes = memory;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == (unsigned char)byte)
            return (void *)(bytes + i);
    }
    return NULL;
}

size_t strnlen(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

size_t strlen(const char *text)
{
    return strnlen(text, (size_t)-1);
}

int strncmp(const char *left, const char *right, size_t most)
{
    for (size_t i = 0; i < most; i++) {
        if (left[i] != right[i] || !left[i])
            return (unsigned char)left[i] - (unsigned char)right[i];
    }
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, (size_t)-1);
}

char *strchr(const char *text, int letter)
{
    return memchr(text, letter, strlen(text) + 1);
}

void *memrchr(const void *memory, int byte, size_t size)
{
    const unsigned char *bytes = memory;
    while (size--) {
        if (bytes[size] == (unsigned char)byte)
            return (void *)(bytes + size);
    }
    return NULL;
}

char *strrchr(const char *text, int letter)
{
    return memrchr(text, letter, strlen(text) + 1);
}

char *strcpy(char *restrict to, const char *restrict from)
{
    return __builtin_memcpy(to, from, strlen(from) + 1);
}

char *strncpy(char *restrict to, const char *restrict from, size_t size)
{
    size_t length = strnlen(from, size);
    __builtin_memset(to + length, 0, size - length);
    return __builtin_memcpy(to, from, length);
}

char *strcat(char *restrict to, const char *restrict from)
{
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *restrict to, const char *restrict from, size_t most)
{
    char *end = to + strlen(to);
    size_t length = strnlen(from, most);
    __builtin_memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

char *stpcpy(char *restrict to, const char *restrict from)
{
    return strcpy(to, from) + strlen(from);
}

char *stpncpy(char *restrict to, const char *restrict from, size_t size)
{
    return strncpy(to, from, size) + strnlen(from, size);
}

void *mempcpy(void *restrict to, const void *restrict from, size_t size)
{
    return (char *)__builtin_memcpy(to, from, size) + size;
}

void *memccpy(void *restrict to, const void *restrict from, int last, size_t size)
{
    const char *found = memchr(from, last, size);
    void *end = mempcpy(to, from, found ? (size_t)(found + 1 - (const char *)from) : size);
    return found ? end : NULL;
}

void bzero(void *to, size_t size)
{
    __builtin_memset(to, 0, size);
}

void explicit_bzero(void *to, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = 0;
}

int strncasecmp(const char *left, const char *right, size_t most)
{
    for (size_t i = 0; i < most; i++) {
        int order = to_lower((unsigned char)left[i]) - to_lower((unsigned char)right[i]);
        if (order || !left[i])
            return order;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right)
{
    return strncasecmp(left, right, SIZE_MAX);
}

int strcoll(const char *left, const char *right)
{
    return strcmp(left, right);
}

size_t strxfrm(char *restrict to, const char *restrict from, size_t size)
{
    size_t length = strlen(from);
    __builtin_memcpy(to, from, length < size ? length + 1 : size);
    return length;
}

void *memmem(const void *memory, size_t size, const void *part, size_t part_size)
{
    for (size_t i = 0; part_size <= size && i <= size - part_size; i++) {
        if (memcmp((const char *)memory + i, part, part_size) == 0)
            return (char *)memory + i;
    }
    return NULL;
}

char *strstr(const char *text, const char *part)
{
    return memmem(text, strlen(text), part, strlen(part));
}

static size_t span(const char *text, const char *set, bool is_inside)
{
    size_t length = 0;
    while (text[length] && (strchr(set, text[length]) != NULL) == is_inside)
        length++;
    return length;
}

size_t strspn(const char *text, const char *set)
{
    return span(text, set, true);
}

size_t strcspn(const char *text, const char *set)
{
    return span(text, set, false);
}

char *strpbrk(const char *text, const char *set)
{
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *token = *rest, *end = token ? strpbrk(token, separators) : NULL;
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return token;
}

char *strtok_r(char *restrict text, const char *restrict separators, char **restrict rest)
{
    char *token = text ? text : *rest;
    token += strspn(token, separators);
    char *end = token + strcspn(token, separators);
    *rest = end + (*end != '\0');
    if (*end)
        *end = '\0';
    return end == token ? NULL : token;
}
