/* What the compiler itself needs: it makes these classes' values, and calls these functions. */
void *operator new(size_t size) IS(malloc(size))
void *operator new[](size_t size) IS(operator new(size))
void operator delete(void *memory) { free(memory); }
void operator delete[](void *memory) { operator delete(memory); }
void *operator new(size_t, void *place) IS(place)
void *operator new[](size_t, void *place) IS(place)

/* A lambda of host code, as a kernel's symbol has it. <heddle/host_only.h> has the host's forms of these.
 * Each local is a name that the lambda takes from the function around it: a variable, or a type if it has no size. */
template <ULL Identity> struct __heddle_closure;
template <class T, ULL Name, size_t Size, size_t Alignment, bool IsConstant, long long Value> struct __heddle_local;
template <class Closure, ULL Key, size_t Size, size_t Alignment, class... Locals> struct __heddle_lambda;

namespace std {

template <class T> struct initializer_list {
    typedef T value_type;
    typedef const T *iterator, *const_iterator;
    constexpr initializer_list() : _M_array(nullptr), _M_len(0) {}
    constexpr const T *begin() const IS(_M_array)
    constexpr const T *end() const IS(_M_array + _M_len)
    constexpr size_t size() const IS(_M_len)
    const T *_M_array;
    size_t _M_len;
};

/* A class that specializes these is taken apart with `get`. */
template <class T> struct tuple_size;
template <size_t I, class T> struct tuple_element;

/* The fields of a pointer to a member, as the Itanium ABI has them. */
template <bool IsFunction> struct __member_place {
    long __offset = -1;
    constexpr bool __is_null() const IS(__offset == -1)
    constexpr bool __equals(__member_place other) const IS(__offset == other.__offset)
};
template <> struct __member_place<true> {
    void *__function = nullptr;
    long __offset = 0;
    constexpr bool __is_null() const IS(!__function)
    constexpr bool __equals(__member_place other) const
        IS(__function == other.__function && (!__function || __offset == other.__offset))
};

template <class Base, class Derived> constexpr long __base_offset()
    IS((char *)static_cast<Base *>((Derived *)alignof(Derived)) - (char *)alignof(Derived))

/* `T C::*` */
template <class T, class C> struct __member_pointer : __member_place<__is_function(T)> {
    typedef __member_place<__is_function(T)> __place;
    template <class U> using __if_member =
        enable_if_t<is_same<U, T>::value || (is_same<const U, T>::value && !__is_function(U)), int>;
    __member_pointer() = default;
    constexpr __member_pointer(nullptr_t) {}
    template <class U, class B, __if_member<U> = 0, enable_if_t<__is_base_of(B, C), int> = 0>
    constexpr __member_pointer(__member_pointer<U, B> other) : __place(other)
    {
        if constexpr (!is_same<B, C>::value)
            this->__offset += this->__is_null() ? 0 : __base_offset<B, C>();
    }
    template <class D, enable_if_t<!is_same<D, C>::value && __is_base_of(C, D), int> = 0>
    constexpr explicit __member_pointer(__member_pointer<T, D> other) : __place(other)
    {
        this->__offset -= this->__is_null() ? 0 : __base_offset<C, D>();
    }
    template <class B, enable_if_t<is_same<B, bool>::value, int> = 0> constexpr operator B() const IS(!this->__is_null())
    friend constexpr bool operator==(__member_pointer a, __member_pointer b) IS(a.__equals(b))
    friend constexpr bool operator!=(__member_pointer a, __member_pointer b) IS(!a.__equals(b))
};

}
