// RUN: %same_as_gcc
// RUN: %heddle -O2 -fcommon -fvisibility=hidden -c %s -o %t.o && readelf -sW %t.o | FileCheck %s --implicit-check-not=unused
#include "Inputs/show.h"

// CHECK-DAG: GLOBAL HIDDEN COM tentative
int tentative;
// CHECK-DAG: WEAK DEFAULT UND absent
extern int absent(void) __attribute__((weak));
// CHECK-DAG: TLS GLOBAL HIDDEN {{[0-9]+}} per_thread
_Thread_local int per_thread = 4;
// CHECK-DAG: FUNC LOCAL DEFAULT {{[0-9]+}} kept
__attribute__((used)) static void kept(void)
{
}

static int unused(void)
{
    return 1;
}

static int hidden(int x)
{
    return x + 1;
}
// CHECK-DAG: FUNC GLOBAL HIDDEN {{[0-9]+}} other_name
int other_name(int) __attribute__((alias("hidden")));

__attribute__((constructor(200))) static void second(void)
{
    SHOW(tentative++);
}
__attribute__((constructor(101))) static void first(void)
{
    SHOW(tentative++);
}
__attribute__((destructor)) static void last(void)
{
    SHOW(tentative);
}

int old_style(c, f)
char c;
float f;
{
    return c + f;
}

int main(void)
{
    SHOW(absent == 0), SHOW(other_name(per_thread)), SHOW(old_style(257, 2.5));
}

static int (*choose_version(void))(int)
{
    return hidden;
}
// CHECK-DAG: IFUNC GLOBAL HIDDEN {{[0-9]+}} resolved
int resolved(int) __attribute__((ifunc("choose_version")));

__attribute__((destructor)) static void call_resolved(void)
{
    SHOW(resolved(4));
}
