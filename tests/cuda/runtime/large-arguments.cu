// A kernel that only reads a struct that it takes by value has no copy of it, whatever the indices.
// RUN: %openmp -O2 %s -o %t
// RUN: %everywhere %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: %heddle --cuda-device-only --offload-arch=sm_90 -S %s -o - | FileCheck %s
#include "Inputs/expect.h"

enum { COUNT = 64 };

struct Table {
    int *out;
    unsigned char order[COUNT];
    int values[COUNT];
    struct Row {
        short cells[40];
    } rows[4];
};

__device__ int look_up(Table &table, int i) { return table.values[table.order[i]]; }
__device__ __noinline__ void change(Table &table, int i) { table.values[i] += 5; }

// CHECK-LABEL: .entry reads(
// CHECK-NOT: {{\.local|cvta.param}}
extern "C" __global__ void reads(Table table, int n)
{
    int i = threadIdx.x, sum = look_up(table, i) + table.values[blockIdx.x];
    for (const int *value = table.values; value != table.values + n; value++)
        sum += *value;
    table.out[i] = sum + *(i & 1 ? &table.rows[i % 4].cells[7] : &table.rows[0].cells[i % 40]);
}

// CHECK-LABEL: .entry writes(
// CHECK: .local
extern "C" __global__ void writes(Table table)
{
    table.values[threadIdx.x] = -1;
    table.out[threadIdx.x] = table.values[threadIdx.x] + table.values[threadIdx.x ^ 1];
}

__global__ void lends(Table table)
{
    change(table, threadIdx.x);
    table.out[threadIdx.x] = table.values[threadIdx.x] + table.values[threadIdx.x ^ 1];
}

__global__ void mixes(Table table, const int *other)
{
    table.out[threadIdx.x] = (threadIdx.x & 1 ? table.values : other)[threadIdx.x];
}

__global__ void copies_on(Table table, int n)
{
    Table::Row row = table.rows[threadIdx.x % 4];
    row.cells[n] = 0;
    table.out[threadIdx.x] = row.cells[threadIdx.x % 40];
}

int main()
{
    Table table;
    OK(cudaMalloc(&table.out, sizeof table.values));
    for (int i = 0; i < COUNT; i++)
        table.order[i] = COUNT - 1 - i, table.values[i] = 10 * i + 1;
    for (int i = 0; i < 160; i++)
        table.rows[i / 40].cells[i % 40] = i;
    auto expect = [&](auto wanted) {
        int out[COUNT];
        OK(cudaMemcpy(out, table.out, sizeof out, cudaMemcpyDeviceToHost));
        for (int i = 0; i < COUNT; i++)
            EXPECT(out[i] == wanted(i));
    };
    reads<<<1, COUNT>>>(table, 3);
    expect([&](int i) { return table.values[COUNT - 1 - i] + 1 + 33 + (i & 1 ? i % 4 * 40 + 7 : i % 40); });
    writes<<<1, COUNT>>>(table);
    expect([&](int i) { return table.values[i ^ 1] - 1; });
    lends<<<1, COUNT>>>(table);
    expect([&](int i) { return table.values[i] + 5 + table.values[i ^ 1]; });
    OK(cudaMemset(table.out, 0, sizeof table.values));
    mixes<<<1, COUNT>>>(table, table.out);
    expect([&](int i) { return i & 1 ? table.values[i] : 0; });
    copies_on<<<1, COUNT>>>(table, 2);
    expect([&](int i) { return i % 40 == 2 ? 0 : i % 4 * 40 + i % 40; });
    OK(cudaFree(table.out));
}
