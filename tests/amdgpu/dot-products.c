// The builtins for dot products give what plain arithmetic does. The simulator does not model their clamping.
// RUN: for gpu in gfx908 gfx1030; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --block 64 out:%t.out:64 && \
// RUN:   test "$(tr -cd '\5' < %t.out | wc -c)" = 64 && \
// RUN:   %heddle --target=amdgcn-amd-amdhsa -mcpu=$gpu -O2 -S %s -o - | FileCheck %s || exit 1; \
// RUN: done
// RUN: for gpu in gfx1100 gfx1201; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --block 64 out:%t.out:64 && \
// RUN:   test "$(tr -cd '\2' < %t.out | wc -c)" = 64 || exit 1; \
// RUN: done
// RUN: %if llvm22 %{ %S/Inputs/same-bytes %command gfx1100 %t -O2 %s && %S/Inputs/same-bytes %command gfx1201 %t -O2 %s %}
// RUN: %if llvm22 %{ %S/Inputs/same-bytes %command gfx908 %t -O2 %s && %S/Inputs/same-bytes %command gfx1030 %t -O2 %s %}
#define PAIR(T) T __attribute__((ext_vector_type(2)))

__attribute__((amdgpu_kernel)) void run(char *agreements)
{
    unsigned lane = __builtin_amdgcn_workitem_id_x(), a = lane * 0x9e3779b1, b = ~lane * 0x85ebca6b;
    unsigned signed_bytes = lane, bytes = lane, signed_shorts = lane, shorts = lane;
    for (int i = 0; i < 32; i += 8) {
        signed_bytes += (signed char)(a >> i) * (signed char)(b >> i);
        bytes += (a >> i & 255) * (b >> i & 255);
    }
    for (int i = 0; i < 32; i += 16) {
        signed_shorts += (short)(a >> i) * (short)(b >> i);
        shorts += (a >> i & 65535) * (b >> i & 65535);
    }
    PAIR(short) s = {a, a >> 16}, t = {b, b >> 16};
    PAIR(unsigned short) u = {a, a >> 16}, v = {b, b >> 16};
    PAIR(_Float16) x = {lane, 2}, y = {3, -5};
    agreements[lane] = (__builtin_amdgcn_udot4(a, b, lane, 0) == bytes) +
                       (__builtin_amdgcn_fdot2(x, y, 0.5f, 0) == 3.0f * lane - 9.5f);
#if __has_builtin(__builtin_amdgcn_sdot4)
    agreements[lane] += (__builtin_amdgcn_sdot4(a, b, lane, 0) == (int)signed_bytes) +
                        (__builtin_amdgcn_sdot2(s, t, lane, 0) == (int)signed_shorts) +
                        (__builtin_amdgcn_udot2(u, v, lane, 0) == shorts);
#endif
}

#if __has_builtin(__builtin_amdgcn_sdot4)
// CHECK: v_dot4_i32_i8 {{.*}} clamp
__attribute__((amdgpu_kernel)) void clamped(int *x)
{
    *x = __builtin_amdgcn_sdot4(x[1], x[2], *x, 1);
}
#endif
