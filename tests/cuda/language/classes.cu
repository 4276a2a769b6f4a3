// Members, constructors, operators, bases and layouts.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

struct Vec {
    float x, y;
    D Vec() : x(0), y(0) {}
    D explicit Vec(float s) : Vec(s, s) {}
    D Vec(float x, float y) : x(x), y{y} {}
    D Vec operator+(const Vec &o) const { return Vec(x + o.x, y + o.y); }
    D Vec operator-() const { return {-x, -y}; }
    D Vec &operator*=(float s) { x *= s; y *= s; return *this; }
    D float &operator[](int i) { return i ? y : x; }
    D float operator[](int i) const { return 100 + (i ? y : x); }
    D float dot(Vec o) const;
    D explicit operator bool() const { return x != 0; }
    D friend Vec operator*(float s, Vec v) { return v *= s; }
    D static Vec unit() { return Vec(1); }
    static constexpr int rank = 2;
};
D float Vec::dot(Vec o) const { return x * o.x + this->y * o.y; }
D bool operator==(const Vec &a, const Vec &b) { return a.x == b.x && a.y == b.y; }

class Counter {
    int count = 5;
    mutable int reads{0};
public:
    enum Mode { UP, DOWN };
    typedef int Value;
    D Counter &operator++() { ++count; return *this; }
    D Counter operator++(int) { Counter old = *this; count++; return old; }
    D operator int() const { reads++; return count; }
    D int operator()(int a, Mode mode = DOWN) const { return mode == UP ? a + count : a - reads; }
};

struct Empty {};
struct Base { int a; char tail; D Base(int a = 1) : a(a), tail(2) {} D int name() const { return 10; } };
struct Other { double d = 2.5; D double get() { return d; } };
struct Derived : Empty, Base, Other { char more = 3; D Derived() : Base(8) {} D int name() const { return Base::name() + a; } };
struct Packed : Base { char c; using Base::Base; };
struct Aggregate { int a; Vec v; int rest[3]; int last = 9; };
struct Holder { int &target; D void set(int v) { target = v; } };
struct Pointer { Vec *to; D Vec *operator->() { return to; } D Vec &operator*() { return *to; } };
union Bits { float f; unsigned u; D Bits(float f) : f(f) {} };
struct Anonymous { union { int i; struct { short low, high; }; }; unsigned flag : 1, wide : 9; };
struct Range { int first, last; struct It { int at; D int operator*() const { return at; } D void operator++() { at++; } D bool operator!=(It o) const { return at != o.at; } };
    D It begin() const { return {first}; } D It end() const { return {last}; } };
struct Cached { mutable int hits; };
struct Chosen { int value; D constexpr Chosen(int value = 42) : value(value + 1) {} };
D Chosen table[] = {Chosen(1), 2, {}};
D double through(Other &other) { return other.get(); }

D void run()
{
    Vec a(1, 2), b = Vec::unit(), c, many[2];
    c = a + b;
    c *= 2;
    c[1] += 1;
    const Vec d = -c;
    SHOW(c.x); SHOW(c[1]); SHOW(d[0]); SHOW(a.dot(3 * a)); SHOW(a == Vec{1, 2}); SHOW(many[1] ? 1 : 2); SHOW(Vec::rank); SHOW(a.rank);
    Counter n;
    ++n; Counter::Value before = n++;
    SHOW(before); SHOW(n + 1); SHOW(n(50)); SHOW(n(50, Counter::UP));
    Derived x;
    Other *other = &x;
    SHOW(x.name()); SHOW(static_cast<Base &>(x).name()); SHOW(through(x) * 2); SHOW((char *)other - (char *)&x); SHOW(static_cast<Derived *>(other)->more);
    SHOW(sizeof(Empty)); SHOW(sizeof(Derived)); SHOW(sizeof(Packed)); SHOW(Packed(4).a); SHOW(alignof(Derived));
    Base sliced = x;
    Aggregate g = {1, {2, 3}, 4, 5}, zero{};
    SHOW(sliced.a); SHOW(g.v.y); SHOW(g.rest[1]); SHOW(g.rest[2]); SHOW(g.last); SHOW(zero.last);
    int target = 0;
    Holder{target}.set(6);
    Pointer p{&a};
    p->x = 7; (*p).y++;
    Anonymous u = {};
    u.i = 0x20001; u.wide = 511; u.wide++;
    SHOW(target); SHOW(a.x + a.y); SHOW(Bits(1).u); SHOW(u.high); SHOW(u.wide);
    const Cached cached = {1};
    cached.hits++;
    void *itself = &itself;
    SHOW(cached.hits); SHOW(table[0].value + table[1].value + table[2].value); SHOW(Chosen({}).value); SHOW(itself == &itself);
    for (int i : Range{2, 4}) SHOW(i);
    auto [first, last] = Range{5, 6};
    SHOW(first * last);
}
