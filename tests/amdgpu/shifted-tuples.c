// A pair stays aligned when its tuple is also copied from an odd register on. The simulator checks alignment.
// RUN: for gpu in gfx90a gfx942 gfx1100; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --block 64 out:%t.in:1024 out:%t.moved:1024 out:%t.out:64 && \
// RUN:   test "$(tr -cd '\7' < %t.out | wc -c)" = 64 || exit 1; \
// RUN: done
typedef unsigned Words __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

__attribute__((amdgpu_kernel)) void run(volatile Words *in, volatile Words *moved, char *out)
{
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    in[lane] = (Words)(Doubles){lane, 7};
    Words words = in[lane];
    moved[lane] = (Words){words[1], words[2], words[3], lane};
    out[lane] = (char)(int)((Doubles)words)[1];
}
