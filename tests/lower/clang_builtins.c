// Builtins that gcc lacks, or answers differently.
// REQUIRES: llvm22
// RUN: clang -w %s -o %t.clang -lm && %t.clang > %t.expected
// RUN: %heddle %s -o %t -lm && %t | diff %t.expected -
// RUN: %heddle -O2 %s -o %t -lm && %t | diff %t.expected -
#include "Inputs/show.h"

#include <fenv.h>
#include <float.h>

typedef short Shorts __attribute__((vector_size(16)));
typedef unsigned Words __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(32)));

_Static_assert(__builtin_align_up(13, 8) == 16 && __builtin_clzg(0U, 7) == 7, "these are constants");

static void integers(void)
{
    for (unsigned char i = 0, carry; i < 8; i++) {
        SHOW(__builtin_addcb(i & 1 ? 255 : 3, i & 2 ? 255 : 0, i >> 2, &carry)), SHOW(carry);
        unsigned long long borrow;
        SHOW(__builtin_subcll(i & 1, i & 2, i >> 2, &borrow)), SHOW(borrow);
    }
    unsigned evaluated = 0;
    SHOW(__builtin_ctzg(evaluated++, -1)), SHOW(__builtin_clzg(evaluated++, -1)), SHOW(__builtin_clzs(OPAQUE(1)));
    SHOW(__builtin_align_down(evaluated++ + 9, 4)), SHOW(evaluated);
    _Alignas(16) char room[32];
    SHOW(__builtin_align_up(room + 1, 16) - room), SHOW(__builtin_is_aligned(room + 8, OPAQUE(16)));
    __builtin_nontemporal_store(6U, __builtin_addressof(evaluated));
    SHOW(__builtin_nontemporal_load(&evaluated));
}

static void vectors(void)
{
    Shorts shorts = {OPAQUE(-7), 2, 3, -4, 5, 6, 7, 1};
    Words words = {OPAQUE(-1U), 6, 3, 12};
    Doubles doubles = {OPAQUE(-2.5), 1, 4, -8};
    SHOW(__builtin_reduce_add(__builtin_elementwise_abs(shorts))), SHOW(__builtin_reduce_min(shorts));
    SHOW(__builtin_reduce_mul(shorts)), SHOW(__builtin_reduce_max(words)), SHOW(__builtin_reduce_xor(words));
    SHOW(__builtin_reduce_or(__builtin_elementwise_min(words, words + 1))), SHOW(__builtin_reduce_and(words));
    SHOW_REAL(__builtin_reduce_min(__builtin_elementwise_max(doubles, -doubles)));
}

int main(void)
{
    integers();
    vectors();
    SHOW_REAL(__builtin_powi(2, OPAQUE(-3))), SHOW_REAL(__builtin_powif(3, OPAQUE(4)));
    SHOW(__builtin_iszero(OPAQUE(-0.0))), SHOW(__builtin_issubnormal(OPAQUE(FLT_MIN / 2)));
    __builtin_cpu_init();
    SHOW(__builtin_cpu_supports("sse2")), SHOW(__builtin_cpu_supports("avx2")), SHOW(__builtin_cpu_supports("xop"));
    __builtin_ia32_pause();
    __builtin_unwind_init();
    SHOW(*(void **)__builtin_thread_pointer() == __builtin_thread_pointer());
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        SHOW(FLT_ROUNDS);
    }
}
