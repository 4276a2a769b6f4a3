// Lanes reach their private arrays from the slot, with 32-bit offsets.
// RUN: %heddle -O2 -fopenmp -march=x86-64-v4 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='ptr null'
// RUN: %cc %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp %s -o %t && %S/Inputs/each-level %t.out %t
#include <stdio.h>

enum { N = 203 };
int keys[N], out[N];

// CHECK: [[ADDRESSES:%.*]] = getelementptr [1 x i8], ptr %{{.*}}, <16 x i32>
// CHECK-NEXT: @llvm.masked.scatter{{.*}} [[ADDRESSES]],
__attribute__((noinline)) void shuffle(long far)
{
#pragma omp simd
    for (int i = 0; i < N; i++) {
        int table[4][8];
        for (int j = 0; j < 32; j++)
            table[j / 8][j % 8] = i * j;
        long key = keys[i] + far;
        for (int j = 0; j < 20; j++)
            table[(keys[i] + j) & 3][key - far] += table[j & 3][7 - keys[i]] ^ j;
        if (i % 3)
            table[keys[i] & 3][keys[i]]++;
        unsigned hash = table[i & 3][keys[i]];
        for (int j = 0; j < 300; j++)
            hash = (hash ^ hash >> 7) * 31 + j;
        out[i] = hash;
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        keys[i] = i * i / 3 % 8;
    shuffle(1L << 40);
    for (int i = 0; i < N; i++)
        printf("%d\n", out[i]);
}
