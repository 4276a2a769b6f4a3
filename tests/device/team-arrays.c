// A card may hold all of a launch's teams at once, so their arrays must fit the heap together.
// RUN: %openmp -O2 %s -o %t
// RUN: %with_cuda HEDDLE_HEAP=2 STAND_IN_LOG=1 %t 2>&1 | grep blocks | FileCheck %s
// RUN: %with_hip HEDDLE_HEAP=2 STAND_IN_LOG=1 %t 2>&1 | grep blocks | FileCheck %s
#include <assert.h>

enum { TILES = 40, THREADS = 4 };

#define USE_TILE(size)                             \
    for (int b = 0; b < TILES; b++) {              \
        double tile[size];                         \
        _Pragma("omp parallel for")                \
        for (int i = 0; i < THREADS; i++)          \
            tile[(size) - 1 - i] = i;              \
        sum += (int)tile[(size) - 2];              \
    }

int main(int count, char **arguments)
{
    int sum = 0, size = 8192 * count;
    // CHECK: card 0: 3 blocks
#pragma omp target teams distribute num_teams(TILES) reduction(+ : sum)
    USE_TILE(16384)
    // CHECK-NEXT: card 0: 7 blocks
#pragma omp target teams distribute num_teams(TILES) reduction(+ : sum)
    USE_TILE(size)
    // Small ones are in shared memory.
    // CHECK-NEXT: card 0: 40 blocks
#pragma omp target teams distribute num_teams(TILES) reduction(+ : sum)
    USE_TILE(64)
    // Where the launch cannot tell, there is a team for each multiprocessor.
    // CHECK-NEXT: card 0: 3 blocks
#pragma omp target teams distribute reduction(+ : sum)
    USE_TILE(THREADS + 100 * b)
    assert(sum == 4 * TILES);
}
