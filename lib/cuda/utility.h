/* Stand-ins for <utility>, <array>, <functional> and a little of <algorithm>. Their layouts are libstdc++'s. */
namespace std {

template <class T> constexpr remove_reference_t<T> &&move(T &&x) IS(static_cast<remove_reference_t<T> &&>(x))
template <class T> constexpr T &&forward(remove_reference_t<T> &x) IS(static_cast<T &&>(x))
template <class T> constexpr T &&forward(remove_reference_t<T> &&x) IS(static_cast<T &&>(x))
template <class T> constexpr void swap(T &a, T &b)
{
    T first = std::move(a);
    a = std::move(b);
    b = std::move(first);
}

/* These give copies, so that a constant needs no address. */
template <class T> constexpr T min(T a, T b) IS(b < a ? b : a)
template <class T> constexpr T max(T a, T b) IS(a < b ? b : a)
template <class T, class Less> constexpr T min(T a, T b, Less less) IS(less(b, a) ? b : a)
template <class T, class Less> constexpr T max(T a, T b, Less less) IS(less(a, b) ? b : a)
template <class T, class Better> constexpr T __best(initializer_list<T> items, Better is_better)
{
    const T *best = items.begin();
    for (const T &item : items)
        best = is_better(item, *best) ? &item : best;
    return *best;
}
template <class T> constexpr T min(initializer_list<T> items) IS(__best(items, [](auto &a, auto &b) IS(a < b)))
template <class T> constexpr T max(initializer_list<T> items) IS(__best(items, [](auto &a, auto &b) IS(b < a)))
template <class T> constexpr T clamp(T x, T low, T high) IS(x < low ? low : high < x ? high : x)

template <class T, size_t N> constexpr T *begin(T (&items)[N]) IS(items)
template <class T, size_t N> constexpr T *end(T (&items)[N]) IS(items + N)
template <class T, size_t N> constexpr size_t size(const T (&)[N]) IS(N)
template <class C> constexpr auto begin(C &items) -> decltype(items.begin()) IS(items.begin())
template <class C> constexpr auto end(C &items) -> decltype(items.end()) IS(items.end())
template <class C> constexpr auto size(const C &items) -> decltype(items.size()) IS(items.size())

template <class T, T... I> struct integer_sequence { static constexpr size_t size() IS(sizeof...(I)) };
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, bool IsDone, T N, T... I> struct __count_up : __count_up<T, N == 1, N - 1, N - 1, I...> {};
template <class T, T N, T... I> struct __count_up<T, true, N, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __count_up<T, N == 0, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;

template <class A, class B> struct pair {
    typedef A first_type;
    typedef B second_type;
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <class C, class D> constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {}
};
template <class A, class B> pair(A, B) -> pair<A, B>;
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) IS(pair<A, B>(a, b))
#define PAIRS(op, ...) \
    template <class A, class B> constexpr bool operator op(const pair<A, B> &x, const pair<A, B> &y) IS(__VA_ARGS__)
PAIRS(==, x.first == y.first && x.second == y.second) PAIRS(!=, !(x == y))
PAIRS(<, x.first < y.first || (!(y.first < x.first) && x.second < y.second)) PAIRS(>, y < x) PAIRS(<=, !(y < x))
PAIRS(>=, !(x < y))

#define ACCESSOR(Result, head, ...) \
    constexpr Result head IS(__VA_ARGS__) constexpr const Result head const IS(__VA_ARGS__)
template <class T, size_t N> struct array {
    static_assert(N > 0, "device code has no empty std::array");
    typedef T value_type;
    typedef size_t size_type;
    T _M_elems[N];
    ACCESSOR(T &, operator[](size_t i), _M_elems[i]) ACCESSOR(T &, front(), _M_elems[0])
    ACCESSOR(T &, back(), _M_elems[N - 1])
    ACCESSOR(T *, data(), _M_elems) ACCESSOR(T *, begin(), _M_elems) ACCESSOR(T *, end(), _M_elems + N)
    constexpr size_t size() const IS(N)
    constexpr bool empty() const IS(false)
    constexpr void fill(const T &value)
    {
        for (size_t i = 0; i < N; i++)
            _M_elems[i] = value;
    }
};
template <class T, class... More> array(T, More...) -> array<T, 1 + sizeof...(More)>;
template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> { typedef T type; };
template <size_t I, class T, size_t N> constexpr T &&get(array<T, N> &&items) IS(std::move(items[I]))
template <size_t I, class T, size_t N> constexpr T &get(array<T, N> &items) IS(items[I])
template <size_t I, class T, size_t N> constexpr const T &get(const array<T, N> &items) IS(items[I])

#define FUNCTOR(name, Result, op) \
    template <class T = void> struct name { constexpr Result operator()(const T &a, const T &b) const IS(a op b) }; \
    template <> struct name<void> \
        { template <class T, class U> constexpr auto operator()(const T &a, const U &b) const IS(a op b) };
FUNCTOR(plus, T, +) FUNCTOR(minus, T, -) FUNCTOR(multiplies, T, *)
FUNCTOR(less, bool, <) FUNCTOR(greater, bool, >) FUNCTOR(equal_to, bool, ==)

template <size_t Size, size_t Alignment = 16> struct aligned_storage {
    struct alignas(Alignment) type { unsigned char __data[Size]; };
};

}
