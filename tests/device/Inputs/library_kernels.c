#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <gpuintrin.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double y1 = 4;

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

__gpu_kernel void talk(uint32_t limit)
{
    if (__gpu_thread_id_x() == 0) {
        char *text = malloc(32);
        snprintf(text, 32, "%" PRIu64 "%c", (uint64_t)limit * 107, toupper('a'));
        qsort(text, strlen(text), 1, compare);
        printf("%s %.3f %d\n", text, j0(y1), div(7, 2).rem);
        say("%2$s %1$g\n", cabs(CMPLX(limit, y1)), "size");
        strtol("99999999999999999999", NULL, 10);
        free(text);
    }
    __gpu_sync_threads();
    fprintf(stdout, "thread %u: %d\n", __gpu_thread_id_x(), errno == ERANGE);
    __gpu_sync_threads();
    assert(__gpu_thread_id_x() < limit);
}
