// Which declaration a name or a conversion means.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

D int which() { return 1; }
template <class T> struct Base { D int which() { return 2; } };
template <class T> struct Dependent : Base<T> { D int plain() { return which(); } D int member() { return this->which(); } };

struct ToInt { D operator int() const { return 1; } };
struct ToBoth : ToInt { D operator double() const { return 2; } };
template <class T> struct Any { D operator T() { return 3; } template <class U> D operator U() { return 4; } D int own() { return operator T(); } };
struct ByCategory { D operator int() & { return 5; } D operator int() && { return 6; } };
struct Source;
struct Target { int how; D Target(int how) : how(how) {} D Target(const Source &) : how(7) {} };
struct Source { D operator Target() { return 8; } };
struct Shy { D explicit operator Target() const { return 9; } };

struct Left { struct Node; };
struct Right { struct Node; };
struct Left::Node { char one; };
struct Right::Node { long eight; };
struct Limit { static const int most; };
const int Limit::most = 10;
struct Root { int n = 0; D int get() { return n; } };
struct Up : Root {}; struct Down : Root {};
struct Diamond : Up, Down { D int lower() { return Down::n; } };
struct Alias { int &to; D Alias(int &to) : to(to) {} };
struct Copied { Alias alias; int &also; struct Deep { D Deep() {} D Deep(const Deep &) {} } deep; };
template <class... B> struct All : B... { D All(B... b) : B(b)... {} };
namespace brought { D int pick(int) { return 14; } }
namespace own { using namespace brought; D int pick(long) { return 15; } }
D void quiet() noexcept; D void loud(); template <int N> D void depends() noexcept(N > 1);

D void run()
{
    SHOW(Dependent<int>().plain()); SHOW(Dependent<int>().member());
    int whole = ToBoth();
    ByCategory named;
    SHOW(whole); SHOW(Any<int>().own()); SHOW(Any<int>().operator long()); SHOW(int(named)); SHOW(int(ByCategory()));
    Source source;
    Target changing = source, reading = static_cast<const Source &>(source), direct(Shy{});
    SHOW(changing.how); SHOW(reading.how); SHOW(direct.how);
    SHOW(sizeof(Right::Node)); SHOW(Limit::most);

    Diamond diamond;
    Root root;
    Down down;
    diamond.Down::n = 11;
    (whole ? down : root).n = 12;
    SHOW(diamond.lower()); SHOW(diamond.Up::get()); SHOW(diamond.Down::get()); SHOW(down.n);
    Copied first{whole, whole}, second = first;
    SHOW(&second.also == &whole); SHOW(All<Root, Target>(down, 13).how);
    decltype(Root::n) copy = whole;
    [&] { decltype(whole) another = whole; another++; }();
    int items[2] = {}, *item = items;
    typedef int Int;
    (item++)->~Int();
    SHOW(++copy + whole); SHOW(item - items);
    { int(whole); whole = 16; }
    SHOW(whole); SHOW(own::pick(1));
    SHOW(noexcept(quiet())); SHOW(noexcept(loud(), 1)); SHOW(noexcept(depends<1>())); SHOW(noexcept(depends<2>()));
}
