// RUN: %heddle --target=nvptx64-nvidia-cuda -march=sm_90 -O2 -fverify -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @a_small_switch
// CHECK-NOT: {{switch|br }}
// CHECK: ret
int a_small_switch(int kind, int x)
{
    switch (kind) {
    case 0: x += 2; break;
    case 3:
    case 9: x *= 5; break;
    case 4: break;
    default: x = kind;
    }
    return x + 1;
}

// CHECK-LABEL: @b_switch_with_a_load
// CHECK: switch
int b_switch_with_a_load(int kind, int x, const int *p)
{
    switch (kind) {
    case 0: x += 2; break;
    case 3: x = *p; break;
    case 4: x = 7; break;
    }
    return x + 1;
}

static int gcd(int a, int b)
{
    while (b) {
        int rest = a % b;
        a = b, b = rest;
    }
    return a;
}

// CHECK-LABEL: @c_same_call_twice
// CHECK-COUNT-2: srem
// CHECK-NOT: srem
// CHECK: ret
int c_same_call_twice(int a, int b)
{
    return a / gcd(a, b) + b / gcd(a, b) + gcd(b, a);
}

static int length(const int *p)
{
    int n = 0;
    while (p[n] % 77)
        n++;
    return n;
}

// CHECK-LABEL: @d_calls_that_read
// CHECK: store
// CHECK: load
int d_calls_that_read(int *p, int *q)
{
    *q = length(p);
    return length(p);
}
