// RUN: %heddle -std=c23 -Wall -Werror %s -o %t && %t
// RUN: %heddle -std=gnu23 -O2 %s -o %t && %t
// RUN: %if llvm22 %{ clang -std=c23 -w %s -o %t && %t %}
#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>

#define HAS_TYPE(value, type) static_assert(_Generic(value, type: true, default: false))

static_assert(__STDC_VERSION__ == 202311L);
static_assert(0b101 == 5 && 1'000'000 == 1000000 && 0xf'f == 255 && 1'0.2'5 == 10.25);
static_assert(INT_WIDTH == 32 && BOOL_WIDTH == 1 && alignof(long) == 8);
HAS_TYPE(true, bool);
HAS_TYPE(u8'a', unsigned char);
HAS_TYPE(u8"a"[0], unsigned char);
HAS_TYPE(nullptr, nullptr_t);

constexpr int width = 3, height = width + 1;
constexpr struct { int rows; double scale; } shape = {5, 0.5};
int grid[width][height];
static_assert(sizeof grid == 48);
thread_local alignas(32) int per_thread = height;

enum Small : unsigned char { LOW, HIGH = 255 };
enum Ahead : long;
enum Wide { BIG = 1L << 40, BIGGER };
static_assert(sizeof(enum Small) == 1 && sizeof(enum Ahead) == 8 && sizeof BIGGER == 8);
HAS_TYPE(HIGH, unsigned char);

#ifdef NOT_DEFINED
#error
#elifdef ALSO_NOT_DEFINED
#error
#elifndef NOT_DEFINED
#define LIST(first, ...) {first __VA_OPT__(, ) __VA_ARGS__}
#endif
static_assert(sizeof((int[])LIST(1)) == 4 && sizeof((int[])LIST(1, 2, 3)) == 12);

#if __has_c_attribute(nodiscard) < 202003 || __has_c_attribute(unheard_of) || !__has_c_attribute(gnu::packed)
#error
#endif
#if __has_embed(__FILE__) != __STDC_EMBED_FOUND__ || __has_embed("absent") || __has_embed(__FILE__ limit(0)) != 2
#error
#endif
const char start[] = {
#embed __FILE__ limit(6) prefix('<', ) suffix(, 0)
};
const int nothing =
#embed __FILE__ limit(0) if_empty(-1)
    ;

struct [[gnu::packed]] Packed { char c; int i [[maybe_unused]]; };
static_assert(sizeof(struct Packed) == 5);

[[nodiscard("why")]] static int second(int, int b) { return b; }

static int first_of(...)
{
    va_list list;
    va_start(list);
    int value = va_arg(list, int);
    va_end(list);
    return value;
}

static int labelled(int x)
{
    switch (x) {
    case 0:
        int y = 1;
        x += y;
        [[fallthrough]];
    case 1: return x;
    case 2: unreachable();
    default:
    }
    return -1;
}

[[gnu::noinline]] static void dirty_stack(void)
{
    volatile int words[1000];
    for (int i = 0; i < 1000; i++)
        words[i] = words[0] = -1;
}

[[gnu::noinline]] static bool variable_arrays_start_as_zeros(int length)
{
    int row[length] = {}, rows[2][length] = {}, seen = 0;
    for (int i = 0; i < length; i++)
        seen |= row[i] | rows[0][i] | rows[1][i];
    return !seen;
}

int main()
{
    const volatile short qualified = 2;
    auto inferred = qualified;
    auto pointer = grid;
    typeof_unqual(qualified) plain = 1;
    typeof(int[2]) pair = {};
    int variable[second(0, 3)] = {};
    HAS_TYPE(&inferred, short *);
    HAS_TYPE(&plain, short *);
    HAS_TYPE(pointer, int (*)[4]);
    int *null = nullptr, sum;
    assert(!null && null == nullptr && !(bool)nullptr && (bool)0.5);
    assert(!pair[1] && !variable[2] && per_thread == 4 && shape.rows == 5);
    dirty_stack();
    assert(variable_arrays_start_as_zeros(40));
    assert(first_of(7, 8) == 7 && labelled(0) == 1 && labelled(5) == -1);
    assert(ckd_add(&sum, INT_MAX, 1) && !ckd_mul(&sum, 6, 7L) && sum == 42);
    assert(!__builtin_strcmp(start, "<// RUN") && nothing == -1);
}
