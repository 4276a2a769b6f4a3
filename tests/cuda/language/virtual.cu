// Virtual functions of objects that the device makes, and `new` and `delete`.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"
#include <new>
#include <stdlib.h>

struct Loud { int id; D Loud(int id = 0) : id(id) {} D Loud(const Loud &o) : id(o.id + 100) {} D ~Loud() { SHOW(id); } };

struct Shape {
    int sides;
    D Shape(int sides) : sides(sides) { SHOW(kind()); }
    D virtual ~Shape() { SHOW(kind()); }
    D virtual int area() const = 0;
    D virtual int kind() { return 1; }
    D virtual Shape *self() { return this; }
    D virtual int scaled(int by = 2) { return by; }
};
struct Named { char letter = 'n'; D virtual int name(Loud l) { return l.id; } D virtual Named &me() { return *this; } D virtual ~Named() = default; };
struct Plain { short plain = 7; };
struct Square : Plain, Shape, Named {
    int side;
    D Square(int side) : Shape(4), side(side) { SHOW(kind()); }
    D ~Square() { SHOW(side); }
    D int area() const override;
    D int kind() { return 2; }
    D Square *self() { return this; }
    D Square &me() { return *this; }
    D int name(Loud l) { return side + l.id; }
    D int scaled(int by = 3) { return by * side; }
};
D int Square::area() const { return side * side; }
struct Cube final : Square { using Square::Square; D int area() const { return 6 * Square::area(); } D int kind() { return 3; } };
template <class T> struct Holder : Named { T held; D Holder(T held) : held(held) {} D int name(Loud) { return held; } };

struct Pooled {
    long value;
    D static void *operator new(size_t size) { SHOW(size); return malloc(size); }
    D static void *operator new(size_t size, int extra) { SHOW(size + extra); return malloc(size); }
    D static void operator delete(void *memory, size_t size) { SHOW(size); free(memory); }
};

D void run()
{
    Square square(3);
    Shape *shapes[] = {&square, new Cube(2)};
    for (Shape *shape : shapes) { SHOW(shape->area()); SHOW(shape->kind()); SHOW(shape->scaled()); SHOW(shape->Shape::kind()); SHOW(shape->self() == shape); }
    Square &cube = *static_cast<Square *>(shapes[1]);
    Named &named = cube;
    SHOW(cube.kind()); SHOW(named.name(Loud(5))); SHOW(&named.me() == &named); SHOW(cube.me().side);
    SHOW(sizeof(Square)); SHOW((char *)static_cast<Plain *>(&cube) - (char *)&cube); SHOW((char *)&named - (char *)&cube);
    { Named sliced = named; Square copy = cube; Shape &shape = copy; SHOW(sliced.me().name(1)); SHOW(shape.kind()); copy = cube; SHOW(shape.area()); }
    delete &named;
    { Holder<long> holder(9); Named *any = &holder; SHOW(any->name(2)); }

    Loud *louds = new Loud[4]{1, 2};
    delete[] louds;
    int count = 3, *numbers = new int[count]{7}, (*rows)[2] = new int[count][2]();
    SHOW(numbers[0] + numbers[2] + rows[2][1]);
    delete[] numbers; delete[] rows; delete (Loud *)nullptr;
    delete new Pooled; delete new (5) Pooled{1}; ::delete ::new Pooled;
    alignas(Cube) char room[sizeof(Cube)];
    Shape *placed = new (room) Cube(5);
    SHOW(placed->area());
    placed->~Shape();
}
