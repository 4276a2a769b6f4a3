// gfx950's own builtins become the instructions that clang chooses, and give the values that their definitions do.
// tests/sim/matrices.test has its matrices.
// REQUIRES: llvm22
// DEFINE: %{clang} = clang --target=amdgcn-amd-amdhsa -mcpu=gfx950 -nogpulib -ffreestanding -O2 %s
// DEFINE: %{run} = run --device sim:gfx950 --block 64 out:%t.out:256 && cmp -n 256 %t.out /dev/zero
// RUN: %command launch %s -O0 -fverify %{run}
// RUN: %command launch %s -O2 -fverify %{run}
// RUN: %{clang} -o %t.hsaco && %command launch %t.hsaco %{run}
// RUN: %{clang} -S -emit-llvm -o %t.ll && %command launch %t.ll -O2 -fverify %{run}
// RUN: %{clang} -S -o - | FileCheck %s
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx950 -O2 -S %s -o - | FileCheck %s
// RUN: %S/Inputs/same-bytes %command gfx950 %t.bytes -O2 %s
// RUN: not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2 -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=OLDER
// OLDER: '__builtin_amdgcn_bitop3_b32' is not available on gfx942
#include <stdint.h>

#define AMD(name) __builtin_amdgcn_##name
#define SHARED __attribute__((address_space(3)))
#define VECTOR(T, lanes) __typeof__(T __attribute__((ext_vector_type(lanes))))
#define EXPECT(holds) (*failed_line = (holds) ? *failed_line : __LINE__)

/* All 160 KiB. */
enum { CELLS = 160 * 1024 / 4, TILE = CELLS - 4 * 64 };
static SHARED uint32_t cells[CELLS] __attribute__((loader_uninitialized, aligned(16)));

static uint32_t noise(uint32_t seed)
{
    return (seed + 1) * 0x9e3779b1U ^ seed << 7;
}

static uint32_t saturated(int32_t x, int32_t least, int32_t most)
{
    return (uint8_t)(x < least ? least : x > most ? most : x);
}

// CHECK-DAG: v_bitop3_b32 {{.*}} bitop3:{{202|0xca}}
// CHECK-DAG: v_bitop3_b16 {{.*}} bitop3:{{150|0x96}}
// CHECK-DAG: v_ashr_pk_i8_i32
// CHECK-DAG: v_ashr_pk_u8_i32
// CHECK-DAG: v_prng_b32
static void check_bits(uint32_t *failed_line, uint32_t lane)
{
    uint32_t a = noise(lane), b = noise(a), c = noise(b), same = AMD(readfirstlane)(a), other = AMD(readfirstlane)(b);
    EXPECT((uint32_t)AMD(bitop3_b32)(a, b, c, 0xca) == ((a & b) | (~a & c)));
    EXPECT((uint32_t)AMD(bitop3_b32)(same, other, 0x12345, 0x10) == (same & ~other & ~0x12345U));
    EXPECT(AMD(bitop3_b16)(a, b, c, 0x96) == (int16_t)(a ^ b ^ c));
    int32_t x = (int32_t)a >> 23, y = (int32_t)b >> 23;
    EXPECT(AMD(ashr_pk_i8_i32)(a, b, 23) == (saturated(x, -128, 127) | saturated(y, -128, 127) << 8));
    EXPECT(AMD(ashr_pk_u8_i32)(a, b, 23) == (saturated(x, 0, 255) | saturated(y, 0, 255) << 8));
    EXPECT(AMD(prng_b32)(a) == (a << 1 ^ (a >> 31) * 197));
}

// CHECK-DAG: v_permlane16_swap_b32_e32
// CHECK-DAG: v_permlane32_swap_b32_e32
// CHECK-DAG: v_permlane32_swap_b32_e64 {{.*}} bound_ctrl:1
static void check_swaps(uint32_t *failed_line, uint32_t lane)
{
    VECTOR(uint32_t, 2) pair = AMD(permlane16_swap)(lane, 100 + lane, 0, 0);
    EXPECT(pair[0] == (lane & 16 ? 100 + lane - 16 : lane) && pair[1] == (lane & 16 ? 100 + lane : lane + 16));
    pair = AMD(permlane32_swap)(lane, lane, 0, 0);
    EXPECT(pair[0] == lane % 32 && pair[1] == lane % 32 + 32);

    /* A sum across four rows, in which each swap reads what was just written. */
    uint32_t sum = lane * 3;
    pair = AMD(permlane32_swap)(sum, sum, 0, 1);
    sum = pair[0] + pair[1];
    pair = AMD(permlane16_swap)(sum, sum, 0, 0);
    EXPECT(pair[0] + pair[1] == 3 * (lane % 16 * 4 + 96));
    pair = AMD(permlane16_swap)(7, 7, 0, 0);
    pair = AMD(permlane32_swap)(pair[1], pair[0], 0, 0);
    EXPECT(pair[0] == 7 && pair[1] == 7);
}

static uint32_t field(const uint32_t *words, uint32_t index, uint32_t bits)
{
    uint64_t pair = words[index * bits / 32] | (uint64_t)words[index * bits / 32 + 1] << 32;
    return pair >> index * bits % 32 & ((1U << bits) - 1);
}

/* Sixteen lanes load a tile with rows of 16 elements, in order, and each ends with one of its columns. */
static _Bool is_column(const uint32_t *column, uint32_t lane, uint32_t bits, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t position = 16 * row + lane % 16, loader = lane / 16 * 16 + position / rows, loaded[4];
        for (uint32_t i = 0; i < 4; i++)
            loaded[i] = noise(4 * loader + i);
        if (field(column, row, bits) != field(loaded, position % rows, bits))
            return 0;
    }
    return 1;
}

#define EXPECT_COLUMN(name, T, lanes, bits, rows)                                           \
    do {                                                                                    \
        __auto_type loaded = AMD(name)((SHARED void *)&cells[TILE + 4 * lane]);             \
        uint32_t column[4] = {0};                                                           \
        _Static_assert(sizeof loaded == sizeof(VECTOR(T, lanes)), "");                      \
        __builtin_memcpy(column, &loaded, (bits) * (rows) / 8);                             \
        EXPECT(is_column(column, lane, bits, rows));                                        \
    } while (0)

// CHECK-DAG: ds_read_b64_tr_b4
// CHECK-DAG: ds_read_b96_tr_b6
// CHECK-DAG: ds_read_b64_tr_b8
// CHECK-DAG: ds_read_b64_tr_b16
static void check_tiles(uint32_t *failed_line, uint32_t lane)
{
    cells[lane] = 0;
    for (uint32_t i = 4 * lane; i < 4 * lane + 4; i++)
        cells[TILE + i] = noise(i);
    EXPECT_COLUMN(ds_read_tr4_b64_v2i32, int, 2, 4, 16);
    EXPECT_COLUMN(ds_read_tr6_b96_v3i32, int, 3, 6, 16);
    EXPECT_COLUMN(ds_read_tr8_b64_v2i32, int, 2, 8, 8);
    EXPECT_COLUMN(ds_read_tr16_b64_v4i16, short, 4, 16, 4);
    EXPECT_COLUMN(ds_read_tr16_b64_v4f16, _Float16, 4, 16, 4);
    EXPECT_COLUMN(ds_read_tr16_b64_v4bf16, __bf16, 4, 16, 4);
}

__attribute__((amdgpu_kernel)) void run(uint32_t *failed_lines)
{
    uint32_t lane = AMD(workitem_id_x)();
    check_bits(failed_lines + lane, lane);
    check_swaps(failed_lines + lane, lane);
    check_tiles(failed_lines + lane, lane);
}
