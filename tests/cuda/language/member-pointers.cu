// Pointers to fields and to member functions.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

struct Point {
    int x, y;
    union { short tag; char letter; };
    D int sum() const { return x + y; }
    D int pick(int n) { return x * n; }
    D int pick(int n) const { return y * n; }
    D int &first() { return x; }
};
struct Actor { long pad = 1; D virtual int act(int n) { return n; } };
struct Both : Actor, Point { D Both() : Point{5, 6} {} D int act(int n) { return n + x; } };
struct Table { int Point::*field; int (Point::*method)() const; };

template <class T, class C> D T get(const C &object, T C::*field) { return object.*field; }
template <class R, class C, class... A> D int arity(R (C::*)(A...)) { return sizeof...(A); }
template <class R, class C, class... A> D int arity(R (C::*)(A...) const) { return 10 + sizeof...(A); }
template <int Point::*Field, int (Point::*Method)(int) const> D int fixed(Point p) { return p.*Field + (p.*Method)(2); }
template <auto Field> D int any(Point p) { return p.*Field; }

D void run()
{
    Point p{1, 2, {3}}, *address = &p;
    int Point::*field = &Point::y;
    p.*field += 10;
    SHOW(address->*field); SHOW(get(p, &Point::tag)); SHOW(field == &Point::y); SHOW(field != &Point::x); SHOW(sizeof field);
    int (Point::*changing)(int) = &Point::pick, (Point::*reading)(int) const = &Point::pick;
    SHOW((p.*changing)(3)); SHOW((address->*reading)(3)); SHOW(sizeof reading);
    (p.*&Point::first)() = 4;
    SHOW(arity(&Point::sum)); SHOW(arity(changing)); SHOW(fixed<&Point::x, &Point::pick>(p)); SHOW(any<&Point::y>(p));

    Table empty{}, full = {&Point::x, &Point::sum};
    SHOW(!empty.field); SHOW(empty.method == nullptr); SHOW(full.field ? (p.*full.method)() : 0);

    Both both;
    int Both::*derived = field, Both::*none = empty.field;
    int (Both::*moved)() const = &Point::sum;
    auto acting = &Actor::act;
    SHOW(both.*derived); SHOW(both.*field); SHOW(none == 0); SHOW((both.*moved)()); SHOW((both.*acting)(1));
    SHOW(p.*static_cast<int Point::*>(derived));
}
