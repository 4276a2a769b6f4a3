// What can be read as the declaration of a function is one, as for g++.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include <type_traits>
#include "Inputs/both.h"

struct S { D S(int a = 0, int b = 0) { printf("made %d %d\n", a, b); } };
D int pick(int) { return 1; }
D int pick(long) { return 2; }
D int twice(int(a)) { return 2 * a; }

template <class T> D void declare(T a, T *p)
{
    S f1(int(a)), f2(T(a)), f3(T()), f4(T(*p)), f5(T((a)), int(b)), f6(S(a)), f7(T(p[2])), f8(T(a));
    S o1((int(a))), o2(int(a), 2), o3(T(a) + 1), o4(T{a}), o5(T(3)), o6(T(twice(a))), o7(T(*p + 1)), o8(T(a), T(-a));
    SHOW(std::is_same<decltype(f1), S(int)>::value);
    SHOW(std::is_same<decltype(f3), S(T (*)())>::value);
    SHOW(std::is_same<decltype(f8), S(T)>::value);
}

D void run()
{
    int seven = 7;
    declare(5, &seven);
    int pick(long), later(int);
    SHOW(pick(0));
    SHOW(later(1));
}

D int later(int a) { return a + 40; }
