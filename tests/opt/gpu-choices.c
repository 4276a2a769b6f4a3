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

typedef struct {
    int key;
    float weight;
} Item;

// CHECK-LABEL: @e_chosen_slots
// CHECK-NOT: alloca
// CHECK: ret
float e_chosen_slots(int x, int y, const Item *given)
{
    Item items[2] = {{x, 1}, {y, 2}}, spare = {0, 3};
    (x < y ? &items[0] : &items[1])->key += 7;
    const Item *best = items[0].key > 9 ? &items[0] : y % x ? given : &spare;
    Item copy = *best;
    return copy.weight + best->key + items[1].key;
}

// CHECK-LABEL: @f_chosen_slot_that_escapes
// CHECK-COUNT-2: alloca
// CHECK: select i1 {{.*}} ptr
void (*take)(int *);
int f_chosen_slot_that_escapes(int x, int y)
{
    int *larger = x < y ? &y : &x;
    take(larger);
    return *larger;
}

// CHECK-LABEL: @g_two_tests_in_one
// CHECK-NOT: alloca
// CHECK: ret
float g_two_tests_in_one(const float *p, int n)
{
    float kept[3] = {0}, sum = 0;
    for (int i = 0; i < n && i < 3; i++)
        sum += kept[i] = p[i];
    return kept[0] / sum + kept[2];
}
