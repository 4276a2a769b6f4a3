// Objects are made, copied, moved and destroyed when C++ says.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

struct Loud {
    int id;
    const Loud *self;
    D Loud(int id = 0) : id(id), self(this) { printf("make %d\n", id); }
    D Loud(const Loud &o) : id(o.id + 100), self(this) { printf("copy %d\n", o.id); }
    D Loud(Loud &&o) : id(o.id + 1000), self(this) { printf("move %d\n", o.id); }
    D Loud &operator=(const Loud &o) { printf("assign %d to %d\n", o.id, id); return *this; }
    D ~Loud() { printf("end %d %d\n", id, self == this); }
};
struct Pair : Loud { Loud a{2}, b[2]; D Pair() : Loud(1) { printf("pair\n"); } };
struct Keeper { const Loud &kept; };
D Loud make(int id) { return Loud(id); }
D Loud pass(Loud l) { return l; }
D int look(const Loud &l) { return l.id; }
D int early(int n) { Loud a(20); for (int i = 0;; i++) { Loud b(21 + i); if (i == 0) continue; if (i == n) return b.id; if (i == 2) break; } return a.id; }

D void run()
{
    { Loud a(1), b = a, c = static_cast<Loud &&>(a); b = c; }
    { Loud direct = make(3); const Loud &kept = make(4); SHOW(look(5)); SHOW(kept.id); }
    { Loud l = pass(make(6)); SHOW(l.id); }
    { Pair p; Pair q = p; q = p; }
    SHOW(early(1)); SHOW(early(5));
    for (int i = 0; i < 2; i++) { SHOW(i && look(30)); SHOW(i ? look(31) : look(32)); Loud chosen = i ? make(33) : Loud(34); }
    { const int &part = make(35).id; Loud &&cast = static_cast<Loud &&>(Loud(36)); Keeper keeper{make(look(37))}; SHOW(part); }
    { const Loud &element = Pair().b[1]; SHOW(element.id); }
    make(40);
    { Loud list[3] = {50, Loud(51)}; }
    Loud *heap = new Loud(60);
    delete heap;
    int *numbers = new int[3]();
    SHOW(numbers[2]);
    delete[] numbers;
}
