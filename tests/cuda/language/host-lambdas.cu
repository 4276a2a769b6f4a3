// Lambdas of host code, passed to kernels. g++ runs the same lambdas in a loop, as the judge.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include <stdio.h>
#include <functional>
#include <vector>

#ifdef __CUDACC__
template <class F> __global__ void each(int count, F f) { if (threadIdx.x < count) f(threadIdx.x); }
template <class F> void launch(int count, F f) { each<<<1, 32>>>(count, f); cudaDeviceSynchronize(); }
static long *allocate() { long *at; cudaMallocManaged(&at, 4 * sizeof *at); return at; }
#else
#define __device__
#define __host__
template <class F> void launch(int count, F f) { for (int i = 0; i < count; i++) F{f}(i); }
static long *allocate() { return new long[4]; }
#endif
static void show(const long *out) { printf("%ld %ld %ld %ld\n", out[0], out[1], out[2], out[3]); }

constexpr int offset = 1000;
__device__ int on_device = 7;

// Each local hides a variable of the device. A call that looks like a declaration hides none.
typedef long Number;
struct Cell { long first, T; };
__device__ long (*routine)(int), (*rows)[4], (*cells)[2], Cell::*field;
static __host__ __device__ long *row_of(long &at) { return &at; }
template <int> __host__ __device__ long *column_of(long &at) { return &at; }
static long identity(int i) { return i; }
template <class T> void hide_globals(long *out)
{
    T (*routine)(int) = identity;
    Number (*rows)[4] = (long (*)[4])out;
    Cell *(*cells)[2] = (Cell *(*)[2])out;
    long Cell::*field = &Cell::T;
    launch(1, [=] __host__ __device__(int) {
        out[0] = routine != nullptr, out[1] = rows != nullptr, out[2] = cells != nullptr, out[3] = Cell{3, 4}.*field;
    });
    show(out);
    launch(1, [=] __device__(int) { row_of(*out)[0] = 5; });
    launch(1, [=] __device__(int) { column_of<0>(*out)[1] = 6; });
    show(out);
}
struct Pair { char low; double high; };
enum class Mode { plain, twice };
template <int N> struct Sized { char bytes[N]; };
namespace helpers { __device__ inline int negated(int n) { return -n; } }

namespace app {
constexpr int inner = 3;

template <class T, int Scale> void scaled(long *__restrict__ out, const T &base, const std::vector<int> &i)
{
    using Wide = Sized<Scale>;
    constexpr int count = 2 * Scale;
    const Mode mode = Mode::twice;
    launch(4, [=] __device__(int i) {
        char row[count];
        out[i] = T(base + i) * Scale + sizeof(Wide) + sizeof row + inner + sizeof(Sized<int(mode)>);
    });
    show(out);
}

template <class T> struct Field {
    typedef T Element;
    static constexpr int halo = 2;
    long *out;
    T step;
    __device__ T twice() const { return 2 * step; }
    void fill() { launch(4, [*this] __device__(int i) { out[i] = Element(i) * twice() + halo; }); }
    void clear();
};
template <class T> void Field<T>::clear() { launch(4, [to = out] __device__(int i) { to[i] = sizeof(Element) + halo; }); }
}

int main()
{
    long *out = allocate();
    char letter = 'a';
    Pair pair{1, 2.5}, *none = nullptr;
    short table[3] = {5, 6, 7};
    const float ratio = 1.5f;
    { int on_device = 1; (void)on_device; }
    launch(4, [=] __device__(int i) { out[i] = letter + pair.high * 2 + table[i % 3] + !none + ratio * 2 + offset + on_device; });
    show(out);

    for (int offset = 1; offset < 3; offset++) {
        using namespace helpers;
        auto value = [=] __host__ __device__(int i) { return i * offset; };
        launch(4, [=](auto i) __device__ { out[i] = negated(value(i)); });
        show(out);
        std::function<int(int)> on_host = value;
        printf("%d\n", on_host(5));
    }
    auto twice = [&](int by) { launch(4, [out, by] __device__(int i) mutable { by += i; out[i] = by - i; }); };
    twice(9);
    show(out);
    auto constant = [] __host__ __device__(int i) { return i + 1; };
    int (*pointer)(int) = constant;
    launch(4, [=] __device__(int i) { out[i] = constant(i); }); launch(2, [=] __device__(int i) { out[i] *= 10; });
    show(out);
    printf("%d\n", pointer(1));

    switch (letter) {
    case 'a':
        size_t offset = 2, &on_device(offset);
        launch(4, [=] __device__(int i) { out[i] = offset + on_device; });
        show(out);
    }

    hide_globals<long>(out);
    app::scaled<char, 2>(out, 1, {});
    app::scaled<double, 3>(out, 0.5, {});
    app::Field<short> field{out, 4};
    field.fill();
    show(out);
    field.clear();
    show(out);
}
