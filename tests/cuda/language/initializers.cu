// std::initializer_list, deduced class arguments, literal operators, and default initializers that use other members.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"
#include <algorithm>
#include <array>
#include <initializer_list>
#include <type_traits>
#include <utility>

struct Loud { int id; D Loud(int id) : id(id) {} D ~Loud() { SHOW(id); } };
template <class T> struct Bag {
    typedef T value_type;
    int how, size;
    D Bag() : how(0), size(0) {}
    D Bag(int size, T) : how(1), size(size) {}
    D Bag(std::initializer_list<T> items) : how(2), size(items.size()) {}
    template <class U> D Bag(const T *, U, value_type) : how(3), size(sizeof(U)) {}
};
template <class T> struct Wrap { T value; };
template <class T> Wrap(T) -> Wrap<T>;
Wrap(char) -> Wrap<long>;
template <class... T> struct Many { D Many(const T &...) {} static constexpr int count = sizeof...(T); };
template <class T = short, int N = 2> struct Fixed { D Fixed() {} D Fixed(T (&)[N]) {} static constexpr int bytes = sizeof(T) * N; };

D int total(std::initializer_list<int> items) { int sum = 0; for (int item : items) sum += item; return sum; }
D int which(std::initializer_list<int>) { return 1; }
D int which(std::initializer_list<double>) { return 2; }
D int which(int) { return 3; }
template <class T> D int width(std::initializer_list<T>) { return sizeof(T); }
template <class T, int N> D int length(const T (&)[N]) { return N; }

D constexpr unsigned long long operator"" _k(unsigned long long n) { return n * 1000; }
D constexpr float operator""_half(long double x) { return x / 2; }
D Wrap<float> operator""_wrapped(long double x) { return {float(x)}; }
D int operator""_raw(const char *text) { return text[1]; }
template <char... C> D int operator""_digits() { return sizeof...(C); }
D int operator""_size(const char *, size_t size) { return size; }
D int operator""_next(char c) { return c + 1; }

struct Chain { int a = 1, b = a + 1, c = twice(); const Chain *self = this; D constexpr int twice() const { return 2 * b; } };
struct Outer { Chain first, second; int sum = first.c + second.c; };
struct Mixed { union { struct { int low, high; }; long whole; }; D Mixed() : low(1), high(2) {} };

D void run()
{
    SHOW(total({1, 2, 3})); SHOW(total({})); SHOW(which({1})); SHOW(which({1.0f, 2.0f})); SHOW(width({'a', 'b'})); SHOW(length({1, 2, 3}));
    SHOW(Bag<int>{3, 4}.how); SHOW(Bag<int>(3, 4).how); SHOW(Bag<int>{}.how); SHOW(Bag<const char *>{3, "a"}.how);
    SHOW(Bag<Bag<int>>{{1, 2}, {3}, {}}.size); SHOW(std::max({3, 9, 4})); SHOW(std::min({3, 9, 4}));
    { std::initializer_list<Loud> kept = {1, 2}; auto numbers = {5L, 6L}; SHOW(kept.begin()[1].id + *numbers.begin()); }
    for (const Loud &loud : {Loud(7), Loud(8)}) SHOW(loud.id + 1);
    static_assert(std::max({1, 5, 2}) == 5, "");

    Bag listed{1.0, 2.0}, copied = listed;
    Bag counted(2, 'c');
    const Bag member("text", 1L, 'c');
    SHOW(std::is_same<decltype(copied), Bag<double>>::value); SHOW(std::is_same<decltype(member), const Bag<char>>::value);
    SHOW(listed.how + 10 * counted.how + 100 * member.size);
    long longs[3];
    Fixed fixed;
    SHOW(sizeof(Wrap{1})); SHOW(sizeof(Wrap{'c'})); SHOW(Many(1, 2.0, 'c').count); SHOW(Fixed(longs).bytes + fixed.bytes);
    std::pair pair(1, 2.5);
    std::array array{1, 2, 3};
    SHOW(sizeof pair + sizeof array);

    SHOW(12_k); SHOW(0x1e_k); SHOW(9.0_half * 2); SHOW((2.5_wrapped).value * 2); SHOW(345_raw); SHOW(1.25_digits); SHOW("ab" "cd"_size); SHOW('a'_next);

    Chain chain{5};
    Outer outer{{2}, 3};
    constexpr int constant = Chain{4}.c, table[] = {constant, 2};
    SHOW(chain.c); SHOW(chain.self == &chain); SHOW(outer.sum); SHOW(outer.second.self == &outer.second); SHOW(table[chain.a - 5]);
    SHOW(Mixed().whole);
}
