// On the CPU, such teams see the host's variables, variants and C library, whether or not they run as a kernel.
// RUN: %openmp -O2 %s -lm -o %t 2> /dev/null
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=3 %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=3 HEDDLE_TRACE=1 %t 2>&1 > /dev/null | grep launch | FileCheck %s --check-prefix=TRACE
#include <errno.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEAMS _Pragma("omp target teams num_teams(3) thread_limit(40) map(sum)")
#define ADD(x) _Pragma("omp atomic") sum += (x)

int scale = 1;
#pragma omp declare target(scale)
static long sum;

static int on_gpu(void)
{
    return 1000;
}

#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
static int anywhere(void)
{
    return 1;
}

static int twice(int x)
{
    return 2 * x;
}
int (*pointer)(int) = twice;

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stdout, format, arguments);
    va_end(arguments);
}

static void lend(int **locals)
{
    int t = omp_get_thread_num(), local = t;
    locals[t] = &local;
#pragma omp barrier
    *locals[(t + 1) % omp_get_num_threads()] *= t;
#pragma omp barrier
    ADD(local + 2 * t + 6);
}

__attribute__((weak)) int replaceable(void)
{
    return 1;
}

static void show(const char *name)
{
    printf("%s: %ld\n", name, sum);
    sum = 0;
}

static void run_as_kernels(void)
{
    scale = 7;
    TEAMS
#pragma omp parallel
    {
        ADD(scale * omp_get_thread_num() + anywhere() + omp_is_initial_device());
    }
    show("host's");
    // CHECK: host's: 16620
    // TRACE: 3 blocks of 40 threads, in {{[0-9]+}} lanes

    char *texts[3][40];
    double before = omp_get_wtime();
    TEAMS
    {
        char *name = malloc(16);
        snprintf(name, 16, "team %d", omp_get_team_num());
#pragma omp parallel
        {
            texts[omp_get_team_num()][omp_get_thread_num()] = strdup(name);
            if (omp_get_team_num() == 2 && omp_get_thread_num() == 39)
                say("%s %.1f %d\n", name, 1.5, omp_get_wtime() >= before && omp_get_wtime() < before + 1000);
        }
        free(name);
    }
    puts(texts[1][39]);
    for (int i = 0; i < 120; i++)
        free(texts[i / 40][i % 40]);
    // CHECK: team 2 1.5 1
    // CHECK: team 1
    // TRACE-NEXT: 3 blocks of 40 threads, {{in [0-9]+ lanes|as scalar code}}

    TEAMS
    {
        int *locals[40];
#pragma omp parallel
        lend(locals);
    }
    show("lent");
    // CHECK: lent: 64680
    // TRACE-NEXT: 3 blocks of 40 threads, {{in [0-9]+ lanes|as scalar code}}
}

static void run_on_system_threads(void)
{
    TEAMS
#pragma omp parallel
    {
        ADD(pointer(omp_get_thread_num()));
    }
    show("pointer");
    // CHECK: pointer: 4680
    // TRACE-NEXT: on system threads, because it calls a function by pointer

    TEAMS
#pragma omp parallel
    {
        ADD(omp_get_thread_num() + (getpid() < 0));
    }
    show("host only");
    // CHECK: host only: 2340
    // TRACE-NEXT: because it uses 'getpid', which has no device code

    TEAMS
#pragma omp parallel
    {
        errno = omp_get_thread_num();
#pragma omp barrier
        ADD(errno >= 0);
    }
    show("errno");
    // CHECK: errno: 120
    // TRACE-NEXT: because it uses errno

    TEAMS
#pragma omp parallel
    {
        ADD((long)((1.0L + omp_get_thread_num() * 0x1p-62L - 1.0L) * 0x1p62L));
    }
    show("long double");
    // CHECK: long double: 2340
    // TRACE-NEXT: because it does what a kernel cannot

    TEAMS
#pragma omp parallel
#pragma omp critical(name)
    sum += omp_get_num_threads();
    show("named");
    // CHECK: named: 4800
    // TRACE-NEXT: because it has a named critical section

    TEAMS
#pragma omp parallel
    {
        ADD(replaceable() * omp_get_num_threads());
    }
    show("weak");
    // CHECK: weak: 4800
    // TRACE-NEXT: because it uses the weak function 'replaceable'

    TEAMS
    {
        int *locals[40];
#pragma omp parallel num_threads(2)
        lend(locals);
#pragma omp parallel
        lend(locals);
    }
    show("lent in two sizes");
    // CHECK: lent in two sizes: 64722
    // TRACE-NEXT: because fibers cannot reach each other's locals

    printf("usual: %d\n", omp_get_max_threads());
    // CHECK: usual: 3
}

static void leave_loops_alone(void)
{
#pragma omp target teams num_teams(1) thread_limit(40) map(sum)
#pragma omp parallel for reduction(max : sum)
    for (int i = 0; i < 100; i++)
        sum = omp_get_num_threads();
    show("loop");
    // CHECK: loop: 3
    // TRACE-NEXT: leave_loops_alone_l{{[0-9]+}}, {{[0-9]+}} bytes
}

static long count_threads(void)
{
    long sum = 0;
    TEAMS
#pragma omp parallel
    {
        ADD(omp_get_thread_num() >= 0);
    }
    return sum;
}

static void start_from_anywhere(void)
{
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 30; i++)
        sum += count_threads();
    show("side by side");
    // CHECK: side by side: 3600

    fflush(stdout);
    int status;
    if (fork() == 0)
        _exit((int)count_threads());
    wait(&status);
    printf("child: %d\n", WEXITSTATUS(status));
    // CHECK: child: 120
}

int main(void)
{
    run_as_kernels();
    run_on_system_threads();
    leave_loops_alone();
    start_from_anywhere();
}
