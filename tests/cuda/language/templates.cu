// Templates of functions, classes, aliases and variables; deduction, specialization and packs.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"

template <class T> D T biggest(T a, T b) { return a > b ? a : b; }
template <class T> D int kind(T) { return 1; }
template <class T> D int kind(T *) { return 2; }
template <class T> D int kind(const T *) { return 3; }
template <> D int kind<char>(char) { return 4; }
D int kind(double) { return 5; }
template <class T, int N> D int count(T (&)[N]) { return N; }
template <int N, class T = long> D T times(T x) { return N * x; }

template <class T, int N = 2> struct Array {
    T items[N];
    using Value = T;
    static constexpr int size = N;
    D T &operator[](int i) { return items[i]; }
    D T sum() const;
    template <class U> D U as(int i) const { return U(items[i]); }
    D void never() { items.no_such_member(); }
};
template <class T, int N> D T Array<T, N>::sum() const { T s = T(); for (const T &x : items) s += x; return s; }
template <class A> D typename A::Value second(A &a) { return a.template as<typename A::Value>(1); }
template <class T, int N> D int extent(const Array<T, N> &) { return N * sizeof(T); }

template <class A, class B> struct Same { static const bool value = false; };
template <class A> struct Same<A, A> { static const bool value = true; };
template <class A, class B> constexpr bool same = Same<A, B>::value;
template <bool, class T = void> struct Enable {};
template <class T> struct Enable<true, T> { typedef T type; };
template <bool B, class T = void> using If = typename Enable<B, T>::type;
template <class T> D If<(sizeof(T) > 4), int> wide(T) { return 1; }
template <class T> D If<sizeof(T) <= 4, int> wide(T) { return 0; }
template <class T> D auto has_sum(T t, int) -> decltype(t.sum(), 1) { return 1; }
template <class T> D int has_sum(T, long) { return 0; }
template <int N> struct Power { enum { value = 2 * Power<N - 1>::value }; };
template <> struct Power<0> { enum { value = 1 }; };
template <class T> struct Bare { using type = T; };
template <class T> struct Bare<T &> { using type = T; };
template <class T> D T &&forward(typename Bare<T>::type &t) { return static_cast<T &&>(t); }
D int category(int &) { return 1; }
D int category(int &&) { return 2; }
template <class T> D int relay(T &&t) { return category(forward<T>(t)); }

D int total() { return 0; }
template <class T, class... Rest> D int total(T first, Rest... rest) { return first + total(rest...); }
template <class... T> D int folded(T... x) { return (x * ... * 1) + sizeof...(T); }
template <int... I> struct Indexes {};
template <int... I> D int digits(Indexes<I...>) { int all[] = {I * 2 ...}, n = 0; for (int d : all) n = n * 10 + d; return n; }
template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> : Tuple<T...> { H head; D Tuple(H h, T... t) : Tuple<T...>(t...), head(h) {} };
template <int N> D int unrolled() { if constexpr (N == 0) return 0; else return N + unrolled<N - 1>(); }
template <class T> struct Add { D T operator()(T a, T b) const { return a + b; } };
template <template <class> class Op, class T> D T apply(T a) { return Op<T>()(a, a); }
template <class Self> struct Shape { D int twice() { return 2 * static_cast<Self *>(this)->area(); } };
struct Square : Shape<Square> { int side; D int area() { return side * side; } };
D int negate(int x) { return -x; }
template <int (*F)(int)> D int call(int x) { return F(x); }

D void run()
{
    int i = 3, five[5];
    const int c = 1;
    SHOW(biggest(2, i)); SHOW(biggest<double>(1, 2.5) * 2); SHOW(kind(i)); SHOW(kind(&i)); SHOW(kind(&c)); SHOW(kind('c')); SHOW(kind(1.0)); SHOW(kind<>(1.0));
    SHOW(count(five)); SHOW(times<4>(i));
    Array<short, 3> a = {{1, 2, 3}};
    Array<Array<int>> nested{};
    nested[1][1] = 8;
    SHOW(a.sum()); SHOW(second(a)); SHOW(extent(nested)); SHOW(nested[1].sum()); SHOW(decltype(a)::size);
    SHOW(same<int, int>); SHOW(same<int, const int>); SHOW(wide(1)); SHOW(wide(1L)); SHOW(has_sum(a, 0)); SHOW(has_sum(i, 0)); SHOW(Power<10>::value);
    SHOW(relay(i)); SHOW(relay(4)); SHOW(total(1, 2L, 'a')); SHOW(folded(2, 3, 4)); SHOW(folded()); SHOW(digits(Indexes<1, 2, 3>()));
    Tuple<int, double, char> t(1, 2.5, 'x');
    Square s;
    s.side = 3;
    SHOW(t.head); SHOW(static_cast<Tuple<char> &>(t).head); SHOW(sizeof t); SHOW(unrolled<4>()); SHOW(apply<Add>(21)); SHOW(s.twice()); SHOW(call<negate>(2));
}
