// RUN: %diagnoses -Wall
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) void say(int level, const char *format, ...);
enum Colour { RED };

void printing(int i, long l, double d, char *s, size_t size, FILE *file)
{
    printf("%d", l); // -Wformat
    printf("%s", i); // -Wformat
    printf("%d", INT64_MAX); // -Wformat
    printf("%f", i); // -Wformat
    printf("%d", size); // -Wformat
    printf("%Lf", d); // -Wformat
    printf("%*d", l, i); // -Wformat
    printf("%hs", s); // -Wformat
    printf("50%"); // -Wformat
    say(1, "%p", i); // -Wformat
    fprintf(file, "%d %d", i); // -Wformat-insufficient-args
    snprintf(s, size, "%d", i, i); // -Wformat-extra-args
    printf("%y", i); // -Wformat-invalid-specifier
    printf(s); // -Wformat-security
}

void right(int i, long l, float f, char *s, size_t size, int64_t wide, enum Colour colour, _Bool truth, va_list list)
{
    printf("%d %u %x %c %hhd %hd %d %d", i, i, *s, i, *s, (short)i, colour, truth);
    printf("%ld %zu %td %jd %" PRId64 " %llu", l, size, s - s, (intmax_t)l, wide, 1ULL);
    printf("%f %lf %Lg %a %% %m", f, 1.0, 1.0L, f);
    printf("%-*.*s %p %p %ls %n", i, i, (unsigned char *)s, s, NULL, L"wide", &i);
    printf("%2$s %1$d %1$'d", i, s);
    printf(i ? "%d item" : "%d items", i);
    printf(s, i);
    vprintf("%d %s", list);
}

void scanning(int i, float f, double d, char *s)
{
    scanf("%d", i); // -Wformat
    scanf("%f", &d); // -Wformat
    scanf("%lf", &f); // -Wformat
    scanf("%[a-z", s); // -Wformat
    scanf("%d %*d", &i, &i); // -Wformat-extra-args
    sscanf(s, "%d %f %lf %9s %[^]x] %*s %ms %hhd %c", &i, &f, &d, s, s, &s, s, s);
}
