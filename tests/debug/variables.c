// REQUIRES: gdb
// RUN: %heddle -g %s -o %t
// RUN: gdb -batch -nx -ex 'break stop' -ex run -ex backtrace -ex up -ex 'print *shape' -ex 'print copy.corner' \
// RUN:   -ex 'print shadowed' -ex 'print row' -ex 'print calls' -ex 'print limit' -ex 'whatis shape' \
// RUN:   -ex 'print i' -ex up -ex 'print shadowed' %t | FileCheck %s
// RUN: %heddle -g -O2 %s -o %t && gdb -batch -nx -ex 'break stop' -ex run -ex backtrace %t | FileCheck %s --check-prefix=OPTIMIZED

// CHECK: #1 {{.*}} in inspect (shape=0x{{.*}}, copy=..., count=3) at {{.*}}variables.c:[[#LINE:]]
// CHECK: #2 {{.*}} in main () at {{.*}}variables.c:
// CHECK: [[#LINE]] stop();
// CHECK: = {corner = {x = 1.5, y = -2}, colour = GREEN, flags = 5, sign = -1, name = "box", next = 0x0}
// CHECK: = {x = 1.5, y = -2}
// CHECK: = 21
// CHECK: = {0, 10, 20}
// CHECK: = 1
// CHECK: = 99
// CHECK: type = const Shape *
// CHECK: = 2
// CHECK: = 7

// OPTIMIZED: #1 {{.*}} in inspect {{.*}} at {{.*}}variables.c:
// OPTIMIZED: #2 {{.*}} in main () at {{.*}}variables.c:

typedef struct Shape {
    struct {
        double x, y;
    } corner;
    enum { RED, GREEN } colour;
    unsigned flags : 3;
    int sign : 2;
    char name[4];
    struct Shape *next;
} Shape;

volatile int limit = 99;

__attribute__((noinline)) void stop(void)
{
    limit++;
}

__attribute__((noinline)) int inspect(const Shape *shape, Shape copy, int count)
{
    static int calls;
    int shadowed = 20, row[count];
    calls++;
    for (int i = 0; i < count; i++) {
        int shadowed = 19 + i;
        row[i] = 10 * i;
        if (shadowed == 21)
            stop();
    }
    return shadowed + row[1] + copy.flags + shape->sign;
}

int main(void)
{
    int shadowed = 7;
    Shape box = {{1.5, -2}, GREEN, 5, -1, "box"};
    return inspect(&box, box, 3) + shadowed != 41;
}
