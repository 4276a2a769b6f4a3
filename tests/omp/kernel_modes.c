// Generic mode is used only where a region needs it, and a combined loop is what one would write by hand.
// RUN: %heddle -O2 -fopenmp -c %s -o %t.o
// RUN: %command inspect %t.o | FileCheck %s
// RUN: %heddle -O2 -fopenmp -DONLY_SAXPY -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --check-prefix=PTX --implicit-check-not=call \
// RUN:   --implicit-check-not=bar. --implicit-check-not=.local --implicit-check-not=div. --implicit-check-not=setp.lt.u64

// CHECK-DAG: __omp_saxpy_{{.*}}: plain mode
// PTX: 0 bytes of shared memory
// PTX-COUNT-2: ld.global.f32
// PTX: st.global.f32
void saxpy(int n, float a, const float *x, float *y)
{
#pragma omp target teams distribute parallel for map(to : x[0 : n]) map(y[0 : n])
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

#ifndef ONLY_SAXPY
// CHECK-DAG: __omp_written_apart_{{.*}}: plain mode
void written_apart(int n, float *y)
{
    float sum = 0;
#pragma omp target map(sum)
#pragma omp teams reduction(+ : sum)
    {
#pragma omp distribute parallel for reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += y[i];
    }
}

// CHECK-DAG: __omp_teams_alone_{{.*}}: serial mode
void teams_alone(int n, float *y)
{
#pragma omp target teams distribute
    for (int i = 0; i < n; i++)
        y[i] = 0;
}

// CHECK-DAG: __omp_serial_code_{{.*}}: plain mode
void serial_code(int n, float *y)
{
#pragma omp target
    {
        y[0]++;
#pragma omp parallel for
        for (int i = 1; i < n; i++)
            y[i] = y[0];
    }
}

// CHECK-DAG: __omp_regions_of_two_sizes_{{.*}}: generic mode
void regions_of_two_sizes(float *y)
{
#pragma omp target
    {
#pragma omp parallel num_threads(2)
        y[0] = 1;
#pragma omp parallel num_threads(3)
        y[1] = 1;
    }
}
#endif
