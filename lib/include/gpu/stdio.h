/* The part of <stdio.h> that GPU C has. */
#ifndef __HEDDLE_STDIO_H
#define __HEDDLE_STDIO_H

#include <stddef.h>

typedef struct __heddle_file FILE;

extern FILE *const stdout, *const stderr;
#define stdout stdout
#define stderr stderr
#define EOF (-1)
#define BUFSIZ 8192

#define __HEDDLE_FORMAT(format, first) __attribute__((__format__(__printf__, format, first)))
int printf(const char *, ...) __HEDDLE_FORMAT(1, 2);
int fprintf(FILE *, const char *, ...) __HEDDLE_FORMAT(2, 3);
int sprintf(char *, const char *, ...) __HEDDLE_FORMAT(2, 3);
int snprintf(char *, size_t, const char *, ...) __HEDDLE_FORMAT(3, 4);
/* NVIDIA's driver has another function of this name. */
int vprintf(const char *, __builtin_va_list) __asm__("__heddle_cursor_vprintf") __HEDDLE_FORMAT(1, 0);
int vfprintf(FILE *, const char *, __builtin_va_list) __HEDDLE_FORMAT(2, 0);
int vsprintf(char *, const char *, __builtin_va_list) __HEDDLE_FORMAT(2, 0);
int vsnprintf(char *, size_t, const char *, __builtin_va_list) __HEDDLE_FORMAT(3, 0);
#undef __HEDDLE_FORMAT

int puts(const char *), fputs(const char *, FILE *);
int putchar(int), putc(int, FILE *), fputc(int, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
int fflush(FILE *);

#endif
