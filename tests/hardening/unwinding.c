// Under -fexceptions, unwinding runs the cleanups that are owed, innermost first, on the variables' latest values.
// RUN: %heddle -fexceptions -pthread %s -o %t && %t | FileCheck %s
// RUN: %heddle -O2 -g -fexceptions -pthread %s -o %t && %t | FileCheck %s
// RUN: %heddle -O3 -fexceptions -pthread -fcf-protection -fstack-protector-all -ffunction-sections -Wl,--gc-sections \
// RUN:   %s -o %t && %t | FileCheck %s
// RUN: %heddle -O2 -fexceptions -fPIC -S %s -o %t.s && %cc %t.s -pthread -o %t && %t | FileCheck %s
//
// Code without cleanups pays nothing.
// RUN: %heddle -O2 -S %S/object_size.c -o %t.s && %heddle -O2 -fexceptions -S %S/object_size.c -o - | cmp - %t.s
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

#define GUARD __attribute__((cleanup(show)))

struct large {
    long words[8];
};

static int steps_left;
static jmp_buf again;
volatile int three = 3;

static void show(int *number)
{
    printf(" %d", *number);
}

static struct large show_array(void *array)
{
    show(array);
    return (struct large){0};
}

__attribute__((noinline)) static void step(void)
{
    if (!steps_left--)
        pthread_exit(NULL);
}

static inline __attribute__((always_inline)) void inlined(int number)
{
    GUARD int inner = number;
    step();
}

static void leave_in_cleanup(int *number)
{
    show(number);
    step();
}

static void *scopes(void *unused)
{
    step();
    GUARD int outer = 1;
    step();
    for (int i = 0; i < 2; i++) {
        _Alignas(64) __attribute__((cleanup(show_array))) int array[three];
        array[0] = 10 + i;
        outer++;
        inlined(20 + i);
    }
    __attribute__((cleanup(leave_in_cleanup))) int last = 30;
    return unused;
}

__attribute__((noinline)) static void jump_back(void)
{
    longjmp(again, 1);
}

static void *jumps(void *unused)
{
    GUARD int outer = 1;
    if (!setjmp(again)) {
        GUARD int abandoned = 2;
        jump_back();
    }
    pthread_exit(unused);
}

static void *cancelled(void *unused)
{
    GUARD int outer = 1;
    pthread_cleanup_push((void (*)(void *))show, &(int){2});
    pthread_cancel(pthread_self());
    for (;;)
        pause();
    pthread_cleanup_pop(0);
}

static void run(void *(*function)(void *), int steps)
{
    pthread_t thread;
    steps_left = steps;
    printf("[");
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
    printf(" ]\n");
}

// CHECK:      [ ]
// CHECK-NEXT: [ 1 ]
// CHECK-NEXT: [ 20 10 2 ]
// CHECK-NEXT: [ 20 10 21 11 3 ]
// CHECK-NEXT: [ 20 10 21 11 30 3 ]
// CHECK-NEXT: [ 20 10 21 11 30 3 ]
// CHECK-NEXT: [ 1 ]
// CHECK-NEXT: [ 2 1 ]
int main(void)
{
    for (int steps = 0; steps < 6; steps++)
        run(scopes, steps);
    run(jumps, 0);
    run(cancelled, 0);
}
