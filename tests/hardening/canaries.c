// A canary guards each frame with a buffer, wherever OpenMP moves that, and none that asked to go without.
// RUN: %heddle -O2 -fopenmp -fstack-protector-strong -S %s -o %t.s
// RUN: awk '/^[a-z].*:$/ { name = $1 } /__stack_chk_fail/ { print name }' %t.s > %t.guarded
// RUN: FileCheck %s --implicit-check-not=unguarded < %t.guarded
struct text {
    char letters[40];
};

void use(char *);
struct text make(void);

// CHECK-DAG: private_copy.parallel
void private_copy(void)
{
    char buffer[64];
#pragma omp parallel private(buffer)
    use(buffer);
}

// CHECK-DAG: temporary:
void temporary(void)
{
    use(make().letters);
}

// CHECK-DAG: helper:
static void helper(void)
{
    char buffer[20];
    use(buffer);
}

__attribute__((no_stack_protector)) void unguarded(void)
{
    helper();
}

// CHECK-DAG: in_lanes.avx2:
// CHECK-DAG: in_lanes.avx512:
void in_lanes(int count, const int *axis, double *out)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        double unit[8] = {0};
        unit[axis[i]] = 1;
        out[i] = unit[0] + 10 * unit[1];
    }
}
