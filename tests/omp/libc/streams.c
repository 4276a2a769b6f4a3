// Each way to write to a stream gives the host's output and result, whichever side formats it.
// RUN: %cc -w %s -o %t.gcc && %t.gcc > %t.out 2> %t.err
// DEFINE: %{same} = HEDDLE_DEVICE=$d %t 2> %t.found | cmp - %t.out && cmp %t.found %t.err
// RUN: %openmp -O2 -w %s -o %t && for d in cpu sim:sm_90 sim:gfx90a sim:gfx942 sim:gfx1100 sim:gfx1200; do %{same} || exit 1; done
// RUN: %openmp -O2 -w -D_FORTIFY_SOURCE=2 %s -o %t && d=sim:gfx942 && %{same}

// A launch that prints too much says so, and the next has the whole buffer again.
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t flood 2>&1 | FileCheck %s
// CHECK: warning: a kernel printed more than its buffer of 8 MiB holds
// CHECK: -1 0.5
#include <stdarg.h>
#include <stdio.h>

/* The library has a function of this name. */
double y0 = 0.5;
#pragma omp declare target(y0)

static int complain(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = stream ? vfprintf(stream, format, arguments) : vprintf(format, arguments);
    va_end(arguments);
    return result;
}

static void end_line(void)
{
    fputc('\n', stdout);
}

int main(int count, char **arguments)
{
    int result = 0;
    if (count > 1) {
#pragma omp target map(result)
        result = printf("%9000000d", 1);
    }
#pragma omp target
    {
        printf("%d %g\n", result, y0);
        fprintf(stdout, "%-*.*s|%+05hd|%#llo|%%\n", 6, 2, "text", 70000, 8LL);
        fprintf(stderr, "%2$s %1$.2e\n", y0, "numbered");
        int position;
        printf("abc%n %p %ls\n", &position, (void *)16, L"wide");
        printf("%d %d\n", position, printf("%8.3f\n", y0));
        printf("%d\n", complain(stderr, "%s %lu\n", "list", -1L) + complain(NULL, "%c\n", 'v'));
        printf("%d\n", puts("line") >= 0 && fputs("part", stdout) >= 0 && putchar(0x141) == 'A' && putc(0, stdout) == 0);
        printf("%zu %d", fwrite("a\0bcdef", 3, 2, stdout), fflush(stdout));
        end_line();
    }
}
