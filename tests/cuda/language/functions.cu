// References, overloads, default arguments, casts, namespaces, enumerations, constexpr and auto.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

D int pick(int) { return 1; }
D int pick(long) { return 2; }
D int pick(double) { return 3; }
D int pick(const char *) { return 4; }
D int pick(bool) { return 5; }
D int pick(void *) { return 6; }
D int bind(int &) { return 1; }
D int bind(const int &) { return 2; }
D int bind(int &&) { return 3; }
D void swap(int &a, int &b) { int kept = a; a = b; b = kept; }
D int &larger(int &a, int &b) { return a > b ? a : b; }
D int scaled(int x, int by = 10, int plus = sizeof(long));
D int scaled(int x, int by, int plus) { return x * by + plus; }
D int length(const int (&array)[3]) { return sizeof array / sizeof *array; }

namespace outer {
constexpr int base = 7;
namespace inner { D int twice(int x) { return 2 * x + base; } struct Tag { int v; }; D int found(Tag t) { return t.v; } }
inline namespace current { D int version() { return 3; } }
}
namespace { D int hidden() { return 11; } }
namespace short_name = outer::inner;
using outer::version;

enum Plain { ZERO, FIVE = 5, SIX };
enum class Color : unsigned char { red = 1, green = 200 };
D constexpr int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
D constexpr long fibonacci(int n) { long a = 0, b = 1; for (int i = 0; i < n; i++) { long next = a + b; a = b; b = next; } return a; }
static_assert(factorial(5) == 120 && fibonacci(20) == 6765, "constants");
const int size = factorial(3);
using Real = double;
D auto half(int x) { return x / 2.0; }
D auto later(int x) -> long { return x + 1; }

D void run()
{
    int a = 1, b = 2;
    const int fixed = 3;
    SHOW(pick('c')); SHOW(pick(1L)); SHOW(pick(1.f)); SHOW(pick("s")); SHOW(pick(a < b)); SHOW(pick(&a)); SHOW(pick(SIX));
    SHOW(bind(a)); SHOW(bind(fixed)); SHOW(bind(a + 1)); SHOW(bind(static_cast<int &&>(a))); SHOW(bind(++a)); SHOW(bind(a++));
    swap(a, b);
    larger(a, b) += 10;
    (a < b ? a : b) = 40;
    SHOW(a); SHOW(b); SHOW(scaled(2)); SHOW(scaled(2, 3));
    int three[] = {4, 5, 6}, table[size] = {};
    for (auto &x : three) x *= 2;
    for (int x : three) table[0] += x;
    SHOW(length(three)); SHOW(table[0]); SHOW(sizeof table); SHOW(sizeof 'a'); SHOW(sizeof(a < b));
    SHOW(short_name::twice(1)); SHOW(version()); SHOW(hidden()); SHOW(found(outer::inner::Tag{9}));
    SHOW(static_cast<int>(Color::green)); SHOW(sizeof(Color)); SHOW(Color::red < Color::green); SHOW(Plain(6) == SIX);
    float one = 1;
    SHOW(reinterpret_cast<unsigned char *>(&one)[3]); SHOW(int(2.9)); SHOW(Real(7) / 2 * 10); SHOW(*const_cast<int *>(&fixed));
    SHOW(half(5) * 10); SHOW(sizeof(later(1))); SHOW(fibonacci(a));
    decltype(a) copy = a;
    decltype((a)) alias = a;
    alias++;
    const long &extended = a + 1;
    int *none = nullptr;
    SHOW(copy); SHOW(a); SHOW(extended); SHOW(none == nullptr); SHOW(!none and not false); SHOW(1'000 + 0b11);
    copy or_eq 12; copy and_eq 29; copy xor_eq 6; SHOW(copy);
    if (int found = a - 1) SHOW(found);
    if (int base = 4; base > a) SHOW(0); else SHOW(base);
    switch (Color c = Color::red; c) { case Color::red: SHOW(1); break; default: SHOW(2); }
    int (*chosen)(long) = pick;
    SHOW(chosen(0));
}
