// A template's probe finds only the members that it may use, as for g++.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include <type_traits>
#include "Inputs/both.h"

template <class T> D T &&any();
#define MEMBER_PROBE(prefix, name, ...) \
    template <class T> prefix D auto name(int) -> decltype(__VA_ARGS__, 1) { return 1; } \
    template <class T> prefix D int name(long) { return 0; }
#define PROBE(...) MEMBER_PROBE(, __VA_ARGS__)
PROBE(field, any<T>().x) PROBE(method, any<T>().f(1)) PROBE(overload, any<T>().f(1.0)) PROBE(address, &T::x)
PROBE(type, typename T::type()) PROBE(constant, T::k) PROBE(enumerator, T::E) PROBE(function, T::s(1))
PROBE(adds, any<T>() + 1) PROBE(converts, static_cast<int>(any<T>())) PROBE(generic, any<T>().template g<int>())
PROBE(makes, T()) PROBE(takes, T(1)) PROBE(copies, T(any<const T &>())) PROBE(assigns, any<T &>() = any<const T &>())
PROBE(ends, any<T &>().~T())
template <class T, class = void> struct Has { static const int value = 0; };
template <class T> struct Has<T, std::void_t<typename T::type>> { static const int value = 1; };
template <class T, class = decltype(T::k)> D int by_default(int) { return 1; }
template <class T> D int by_default(long) { return 0; }

#define MEMBERS \
    int x; typedef int type; static const int k = 1; enum { E }; D int f(int); static D int s(int); \
    D int operator+(int); D operator int(); template <class> D int g();
struct Open { MEMBERS };
class Closed { MEMBERS public: D int f(double); static D int s(double); };
struct Guarded { protected: MEMBERS };
struct Heir : Guarded { MEMBER_PROBE(static, own, any<T>().x) };
struct Shown : Guarded { using Guarded::x; using Guarded::f; using Guarded::s; using Guarded::type; };
class Hidden : Open { public: using Open::k; };
struct Kept : protected Open {};
class Anonymous { union { int x; float y; }; };

template <class... T> D void show_members()
{
    (printf("%d%d%d%d %d%d%d%d %d%d%d %d%d\n", field<T>(0), method<T>(0), overload<T>(0), address<T>(0), type<T>(0),
            constant<T>(0), enumerator<T>(0), function<T>(0), adds<T>(0), converts<T>(0), generic<T>(0), Has<T>::value,
            by_default<T>(0)), ...);
}

struct Stranger { MEMBER_PROBE(static, sees, any<T>().x) };
template <class> struct Family { MEMBER_PROBE(static, sees, any<T>().x) };
template <class Friend> class Trusts { int x; friend Friend; };
class TrustsMany {
    int x;
    typedef int type;
    friend struct Sooner;
    template <class> friend struct Family;
    template <class T> friend D auto pal(T t) -> decltype(t.x);

public:
    struct Inner { MEMBER_PROBE(static, sees, any<T>().x) };
    template <class T> D typename T::type own(T) { return 3; }
};
struct Sooner { MEMBER_PROBE(static, sees, any<T>().x) };
template <class T> D auto pal(T t) -> decltype(t.x) { return 7; }

class Box { template <class> struct Secret {}; public: typedef Secret<int> Alias; };
template <class T> struct Has<Box::Secret<T>> { static const int value = 2; };

class Sealed { D Sealed(); D Sealed(int); D Sealed(const Sealed &); D void operator=(const Sealed &); };
class Trivial { Trivial() = default; Trivial(const Trivial &) = default; Trivial &operator=(const Trivial &) = default; };
struct Mixin { protected: D Mixin() {} D Mixin(const Mixin &) {} };
struct Numbered { D Numbered(int); };
struct Inherits : Mixin, private Numbered { using Numbered::Numbered; };
template <class T> struct Derives : T {};
template <class T> struct Holds { T held; };
class Immortal { ~Immortal() = default; };
template <class... T> D void show_specials() { (printf("%d%d%d%d\n", makes<T>(0), takes<T>(0), copies<T>(0), assigns<T>(0)), ...); }

D void run()
{
    show_members<Open, Closed, Guarded, Heir, Shown, Hidden, Kept, Anonymous>();
    show_specials<Closed, Sealed, Trivial, Mixin, Inherits, Derives<Sealed>, Derives<Mixin>, Holds<Mixin>, Holds<Trivial>>();
    SHOW(Has<Box::Alias>::value);
    SHOW(ends<Immortal>(0)); SHOW(ends<Closed>(0)); SHOW(Heir::own<Heir>(0)); SHOW(Heir::own<Closed>(0));
    SHOW(Stranger::sees<TrustsMany>(0)); SHOW(Sooner::sees<TrustsMany>(0)); SHOW(Family<int>::sees<TrustsMany>(0));
    SHOW(TrustsMany::Inner::sees<TrustsMany>(0)); SHOW(pal(TrustsMany())); SHOW(TrustsMany().own(TrustsMany()));
    SHOW(Stranger::sees<Trusts<Stranger>>(0)); SHOW(Family<int>::sees<Trusts<Family<int>>>(0)); SHOW(Family<int>::sees<Trusts<Family<char>>>(0));
    SHOW(std::is_convertible<Hidden *, Open *>::value); SHOW(std::is_convertible<Kept &, Open &>::value);
    SHOW(std::is_convertible<Heir *, Guarded *>::value); SHOW(std::is_convertible<Hidden, Open>::value);
    SHOW(std::is_base_of<Open, Hidden>::value);
    auto has_x = [](auto t) -> decltype(t.x) { return 1; };
    SHOW(has_x(Open()));
}
