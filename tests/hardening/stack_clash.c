// No frame steps over a guard page, whatever its size and alignment, and wherever the stack pointer starts.
// RUN: %heddle -fstack-clash-protection -pthread %s -o %t && %t
// RUN: %heddle -O2 -fstack-clash-protection -pthread %s -o %t && %t
// RUN: %heddle -O2 -fstack-clash-protection -fno-omit-frame-pointer -S %s -o %t.s && %cc %t.s -pthread -o %t && %t
// RUN: %heddle -O2 -pthread %s -o %t && not %t
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, BELOW = 256 * PAGE, STACK = 64 * PAGE };

static char *guard;
static sigjmp_buf stopped;
static volatile size_t size;

__attribute__((noinline)) static void touch(volatile char *byte)
{
    *byte = 1;
    if (byte < guard)
        _Exit(1);
}

#define DESCENDS(name, declaration)                  \
    __attribute__((noinline)) static void name(void) \
    {                                                \
        declaration;                                 \
        touch(frame);                                \
        name();                                      \
        touch(frame);                                \
    }

DESCENDS(almost_a_page, char frame[PAGE - 16])
DESCENDS(a_page, char frame[PAGE])
DESCENDS(large, char frame[70 * PAGE + 100])
DESCENDS(aligned, _Alignas(4 * PAGE) char frame[8])
DESCENDS(variable, char frame[size])
DESCENDS(both, char fixed[PAGE - 100]; touch(fixed + PAGE - 101); char *frame = __builtin_alloca(size))
DESCENDS(wrapping, char *frame = __builtin_alloca(-size))

static void on_fault(int number, siginfo_t *fault, void *context)
{
    if ((size_t)((char *)fault->si_addr - guard) >= PAGE)
        _Exit(2);
    siglongjmp(stopped, 1);
}

__attribute__((noinline)) static void descend_from(size_t shift, void (*descend)(void))
{
    touch(__builtin_alloca(shift));
    if (!sigsetjmp(stopped, 1))
        descend();
}

static void *try_all(void *unused)
{
    static char handler_stack[1 << 16];
    static void (*const ways[])(void) = {almost_a_page, a_page, large, aligned, variable, both, wrapping};
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        for (size_t shift = 1; shift < PAGE; shift += 64) {
            size = PAGE - 200 + shift * 3;
            descend_from(shift, ways[way]);
        }
    }
    return unused;
}

int main(void)
{
    char *memory = mmap(NULL, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guard = memory + BELOW;
    mprotect(guard, PAGE, PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, guard + PAGE, STACK);
    pthread_create(&thread, &attributes, try_all, NULL);
    return pthread_join(thread, NULL);
}
