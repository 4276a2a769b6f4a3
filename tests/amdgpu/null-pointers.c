// A null pointer to local or private memory is all ones, however it comes about. The kernel traps at a wrong value.
// RUN: for level in -O0 -O2; do %command launch %s check --device sim:gfx942 $level -g -fverify || exit 1; done
// RUN: not %heddle --target=amdgcn-amd-amdhsa -fsyntax-only -DREFUSED %s 2>&1 | FileCheck %s
#include <gpuintrin.h>
#include <stddef.h>

#define EXPECT(condition) ((condition) ? (void)0 : __builtin_trap())
#define EXPECT_NULL(pointer) EXPECT(!(pointer) && *(const volatile unsigned *)&(pointer) == ~0U)

typedef __gpu_local int *Local;
typedef struct { int before; Local pointer; __gpu_private int *more[2]; } Record;
typedef union { Local pointer; struct { short low, high; } halves; Record record; } Choice;

static __gpu_local int first __attribute__((loader_uninitialized));

Local zero = 0, null = NULL, computed = (Local)(1 - 1), implicit, empty = {};
Record records[3], partial[] = {[2].before = 1};
Choice unset, halves = {.halves.low = 1}, chosen = {.record.before = 1};
struct { int count; Record items[]; } flexible = {2, {{1}, {2}}};
static const Record constant = {1};
Record copied = constant;
int folded[] = {!constant.pointer, constant.pointer == 0, (_Bool)(Local)0};

__gpu_kernel void check(void)
{
    static Local inner[2];
    EXPECT_NULL(zero), EXPECT_NULL(null), EXPECT_NULL(computed), EXPECT_NULL(implicit), EXPECT_NULL(empty);
    EXPECT_NULL(records[2].more[1]), EXPECT_NULL(partial[0].pointer), EXPECT_NULL(partial[2].more[1]);
    EXPECT_NULL(unset.pointer), EXPECT_NULL(chosen.record.pointer), EXPECT_NULL(flexible.items[1].more[1]);
    EXPECT_NULL(copied.pointer), EXPECT_NULL(inner[1]);
    EXPECT(!records[1].before && !halves.halves.high && chosen.record.before == 1);
    EXPECT(folded[0] && folded[1] && !folded[2]);

    Record named = {.before = 1}, listed = {1, 0}, replaced = {.pointer = &first, .more = {0}, .before = 2};
    Local few[3] = {&first}, many[40] = {0}, scalar = {}, sum = (Local)(1 - 1);
    Choice none = {}, later = {.halves = {}};
    EXPECT_NULL(named.pointer), EXPECT_NULL(listed.pointer), EXPECT_NULL(replaced.more[1]), EXPECT_NULL(few[2]);
    EXPECT_NULL(many[0]), EXPECT_NULL(many[39]), EXPECT_NULL(scalar), EXPECT_NULL(sum), EXPECT_NULL(none.pointer);
    EXPECT(!(Record){1}.pointer && replaced.pointer == &first && few[0] == &first && !later.halves.high);
}

#ifdef REFUSED
void refused(int length)
{
    Local variable[length] = {}; // CHECK: :[[#@LINE]]:{{.*}} error: initializing a variable-length array of pointers
    Choice choices[2] = {[0 ... 1] = {.halves.low = 1}}; // CHECK: :[[#@LINE]]:{{.*}} error: a range or an out-of-order
}
#endif
