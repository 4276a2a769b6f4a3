// Lambdas and their captures.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

template <class F> D int twice(F f, int x) { return f(f(x)); }
D auto adder(int n) { return [n](int x) { return x + n; }; }
struct Scale { int by; D int of(int x) { return [=] { return x * by; }() + [this] { return by++; }(); } };

D void run()
{
    int a = 1, b = 2, array[2] = {3, 4};
    constexpr int fixed = 5;
    auto by_value = [=](int x) { return x + a + array[1]; };
    auto by_reference = [&](int x) -> long { b += x; return b; };
    auto counter = [n = a * 10]() mutable { return n++; };
    auto generic = [&a](auto x, auto... rest) { return x * a + sizeof...(rest) + sizeof x; };
    a = 100;
    array[1] = 0;
    counter();
    SHOW(by_value(1)); SHOW(by_reference(5)); SHOW(b); SHOW(counter()); SHOW(generic(2)); SHOW(generic(2.0, 1, 1));
    SHOW(twice([](int x) { return x * fixed; }, 2)); SHOW(twice(adder(4), 0));
    SHOW([&] { return [=] { return a + b; }(); }());
    Scale s{3};
    SHOW(s.of(0) + 0); SHOW(s.by);
}
