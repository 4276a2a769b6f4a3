// A template that asks whether an expression is valid gets g++'s answer.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include <type_traits>
#include "Inputs/both.h"

template <class T> D T &&any();
#define PROBE(name, ...) \
    template <class T, class U = T> D auto name(int) -> decltype(__VA_ARGS__, 1) { return 1; } \
    template <class T, class U = T> D int name(long) { return 0; }
PROBE(braces, T{any<U>()}) PROBE(casts, static_cast<T>(any<U>())) PROBE(compares, any<T>() == any<U>())
PROBE(makes, T()) PROBE(copies, T(any<const T &>())) PROBE(assigns, any<T &>() = any<const T &>())

struct Needy { D Needy(int); };
struct Modest { D Modest(int = 0); };
struct Unique { D Unique(); Unique(const Unique &) = delete; };
struct Mover { Mover(Mover &&) = default; };
template <class T> struct Holds { T held; };
struct Abstract { D virtual void f() = 0; };
struct Concrete : Holds<int>, Abstract { D void f(); };

struct Pinned { Pinned(const Pinned &) = delete; void operator=(const Pinned &) = delete; };
struct Counted { D Counted(const Counted &); };
struct Handed { Handed(const Handed &) = delete; D Handed(Handed &&); };
struct Assigned { D void operator=(const Assigned &); };
struct Ended { D ~Ended(); };
template <class... T> D void show_copyable()
{
    (SHOW(std::is_trivially_copyable<T>::value * 2 + std::is_trivially_copyable<Holds<T>>::value), ...);
}

D void run()
{
    show_copyable<Unique, Mover, Pinned, Counted, Handed, Assigned, Ended, Concrete, int &, const int, Pinned[2], Counted[2]>();
    SHOW(std::is_trivially_copyable<void>::value); SHOW(std::is_trivially_copyable<int()>::value);
    SHOW(braces<int, double>(0)); SHOW(braces<char, int>(0)); SHOW(braces<long, unsigned>(0)); SHOW(braces<unsigned long, int>(0));
    SHOW(braces<float, double>(0)); SHOW(braces<double, float>(0)); SHOW(braces<int, bool>(0));
    SHOW(casts<int *, float *>(0)); SHOW(casts<int, int *>(0)); SHOW(casts<int *, void *>(0)); SHOW(casts<int *, const int *>(0));
    SHOW(casts<int *, long>(0)); SHOW(casts<Concrete *, Abstract *>(0)); SHOW(casts<bool, int *>(0));
    SHOW(compares<int *, float *>(0)); SHOW(compares<int *, int>(0)); SHOW(compares<const int *, void *>(0));
    SHOW(compares<Concrete *, const Abstract *>(0)); SHOW(compares<int *, decltype(nullptr)>(0));
    SHOW(makes<Holds<Needy>>(0)); SHOW(makes<Holds<Modest>>(0)); SHOW(makes<Holds<int &>>(0)); SHOW(makes<Abstract>(0)); SHOW(makes<Concrete>(0));
    SHOW(casts<Holds<Mover>>(0)); SHOW(copies<Holds<Mover>>(0));
    SHOW(copies<Holds<Unique>>(0)); SHOW(copies<Holds<int &>>(0)); SHOW(assigns<Holds<Holds<int &>>>(0)); SHOW(assigns<Holds<Needy>>(0));
}
