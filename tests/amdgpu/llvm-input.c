// What clang 22 and clang 14 (with typed pointers) print for C gives the results of the C itself.
// REQUIRES: llvm22
// DEFINE: %{launch} = run --device sim:gfx90a -O2 -fverify --grid 2 --block 96 out:%t.out:768
// DEFINE: %{through} = for level in -O0 -O2; do \
// DEFINE:   $clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -w $level -S -emit-llvm %s -o - | \
// DEFINE:   sed 's/^define hidden void @run/define amdgpu_kernel void @run/' > %t.ll && \
// DEFINE:   %command launch %t.ll %{launch} && cmp %t.out %t.expected || exit 1; done
// RUN: %command launch %s %{launch} && mv %t.out %t.expected
// RUN: clang=clang; %{through}
// RUN: %if clang14 %{ clang=clang-14; %{through} %}

struct pair { unsigned low, high; };
struct record { unsigned char tag; unsigned words[20]; double weight; };

static __attribute__((address_space(3))) unsigned tile[96] __attribute__((loader_uninitialized));
static const short taps[4] = {-3, 7, 90, -14};

__attribute__((noinline)) static struct pair mix(struct pair p, _Bool swaps)
{
    return swaps ? (struct pair){p.high * 3, p.low} : p;
}

__attribute__((noinline)) static struct record advance(struct record r, unsigned x)
{
    r.words[x % 20] += x / (r.tag | 1U);
    r.weight = __builtin_sqrt(r.weight + x);
    return r;
}

// Clang 14 has no kernels in C, so its IR is edited.
__attribute__((amdgpu_kernel)) void run(unsigned *out)
{
    unsigned thread = __builtin_amdgcn_workitem_id_x();
    unsigned i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + thread;
    struct record r = {(unsigned char)i, {1, 2, 3}, 0.5};

    tile[thread] = i * 0x9e3779b1U;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    for (unsigned k = 0; k < i % 5; k++)
        r = advance(r, tile[(thread + k) % 96] >> 8);
    struct pair p = mix((struct pair){r.words[i % 20], (unsigned)r.weight}, i & 1);
    switch (i % 4) {
    case 0: p.low += (unsigned)taps[p.high & 3]; break;
    case 1: p.low ^= (unsigned)__builtin_amdgcn_readfirstlane((int)i); break;
    case 3: return;
    }
    __atomic_fetch_add(&out[i], p.low + p.high, __ATOMIC_RELAXED);
}
