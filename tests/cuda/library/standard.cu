// The stand-ins for the standard headers agree with the host's.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
using namespace std;

enum class Small : uint8_t {};
struct Base {};
struct Derived : Base {
    int x;
};

template <class T> __host__ __device__ unsigned long traits_of()
{
    bool answers[] = {is_void<T>::value, is_integral_v<T>, is_floating_point_v<T>, is_arithmetic_v<T>, is_signed_v<T>, is_unsigned_v<T>,
                      is_const_v<T>, is_pointer_v<T>, is_reference_v<T>, is_array_v<T>, is_enum_v<T>, is_class_v<T>, is_empty_v<T>, is_scalar_v<T>,
                      is_convertible_v<T, long>, is_convertible_v<T, Base>, is_same_v<decay_t<T>, int>, is_same_v<decay_t<T>, int *>,
                      is_same_v<remove_cv_t<remove_pointer_t<T>>, int>};
    unsigned long all = 0;
    for (bool answer : answers)
        all = 2 * all + answer;
    return all;
}

template <class T> __host__ __device__ array<double, 8> limits_of()
{
    typedef numeric_limits<T> L;
    return {{(double)L::min(), (double)L::max(), (double)L::lowest(), (double)L::epsilon(), (double)L::infinity(), L::digits, L::digits10, L::is_signed}};
}

template <class T> __global__ void compare_traits(unsigned long hosts)
{
    EXPECT(traits_of<T>() == hosts);
}

template <class T> __global__ void compare_limits(array<double, 8> hosts)
{
    for (size_t i = 0; i < hosts.size(); i++)
        EXPECT(limits_of<T>()[i] == hosts[i]);
}

template <size_t... I> __device__ int sum_of(index_sequence<I...>)
{
    return (I + ...);
}

__global__ void utilities(pair<char, double> p)
{
    static_assert(is_same_v<common_type_t<char, long, float>, float> && is_same_v<make_unsigned_t<const long>, const unsigned long>);
    static_assert(is_same_v<underlying_type_t<Small>, std::uint8_t> && is_base_of_v<Base, Derived> && sizeof(conditional_t<false, int, char>) == 1);
    EXPECT(p == make_pair('a', 2.5) && p < make_pair('a', 3.0));
    int a = 1, b = 2;
    std::swap(a, b);
    EXPECT(std::min(a, b) == 1 && max(a, b) == 2 && std::max<long>(a, 7) == 7 && std::clamp(9, b, a) == 2 && std::min(a, b, greater<int>()) == 2);
    EXPECT(sum_of(make_index_sequence<5>()) == 10 && plus<>()(a, 0.5) == 2.5);
}

// g++ defines the limits of `double` as constants of `long double`, converted.
__global__ void long_constants(double largest, double least, double epsilon, double third)
{
    EXPECT(largest == DBL_MAX && least == DBL_MIN && epsilon == DBL_EPSILON && -largest == -DBL_MAX);
    EXPECT(third == (double)(1.0L / 3) && (float)third == static_cast<float>(1.0L / 3) && (int)-2.5L == -2);
}

template <class... T> void check_traits()
{
    int each[] = {(compare_traits<T><<<1, 1>>>(traits_of<T>()), 0)...};
}

template <class... T> void check_limits()
{
    int each[] = {(compare_limits<T><<<1, 1>>>(limits_of<T>()), 0)...};
}

int main()
{
    check_traits<void, bool, char, const int, unsigned long, double, int *, int *const, const int &, int[3], Small, Base, Derived>();
    check_limits<bool, char, unsigned short, int, long, unsigned long long, float, double>();
    utilities<<<1, 1>>>({'a', 2.5});
    long_constants<<<1, 1>>>(DBL_MAX, DBL_MIN, DBL_EPSILON, 1.0 / 3);
    return verdict();
}
