// Lambdas and their captures.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

template <class F> D int twice(F f, int x) { return f(f(x)); }
D auto adder(int n) { return [n](int x) { return x + n; }; }
struct Scale { int by; D int of(int x) { return [=] { return x * by; }() + [this] { return by++; }(); } };

struct Counter { int n; D auto copied() { return [*this]() mutable { return ++n; }; } };
struct Loud { D Loud() {} D Loud(const Loud &) { SHOW(1); } };
template <class... T> D int packed(T... n) { return [=] { return [&] { return (n + ...); }(); }() + [n...] { return (n * ...); }(); }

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

    const int constant = 6;
    SHOW([&] { int sized[constant]; return &constant; }() == &constant);
    SHOW([=](const int *outer) { const int &own = constant; return &own == outer; }(&constant));
    Counter count{1};
    auto copied = count.copied();
    count.n = 50;
    SHOW(copied()); SHOW(packed(2, 3, 4)); SHOW([n{7}] { return n; }());
    Loud loud;
    SHOW([=](int loud) { return loud; }(1) + [=] { int loud = 2; return loud; }());

    int (*pointers[])(int) = {[](int x) { return x + 1; }, [](auto x) { return x * 2; }, +[](int x) { return -x; }};
    for (auto pointer : pointers)
        SHOW(pointer(5));
}
