/* The part of <string.h> that GPU C has. */
#ifndef __HEDDLE_STRING_H
#define __HEDDLE_STRING_H

#include <stddef.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);

char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);
size_t strlen(const char *), strspn(const char *, const char *), strcspn(const char *, const char *);
char *strchr(const char *, int), *strrchr(const char *, int);
char *strstr(const char *, const char *), *strpbrk(const char *, const char *);

#if !defined(__STRICT_ANSI__) || defined(_GNU_SOURCE) || defined(_XOPEN_SOURCE) || defined(_POSIX_C_SOURCE) || \
    __STDC_VERSION__ >= 202311L
#include <strings.h>

void *memccpy(void *, const void *, int, size_t), *mempcpy(void *, const void *, size_t);
void *memrchr(const void *, int, size_t), *memmem(const void *, size_t, const void *, size_t);
char *stpcpy(char *, const char *), *stpncpy(char *, const char *, size_t);
char *strdup(const char *), *strndup(const char *, size_t);
size_t strnlen(const char *, size_t);
char *strsep(char **, const char *), *strtok_r(char *, const char *, char **);
#endif

#endif
