// Declarations in conditions, anonymous unions, structured bindings, and the order of an assignment's operands.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
#include "Inputs/both.h"
#include <array>
#include <type_traits>
#include <utility>

struct Turn { int left; D Turn(int left) : left(left) {} D ~Turn() { SHOW(left); } D explicit operator bool() const { return left; } };
struct Reversed { int a, b; template <size_t I> D int get() const { return I ? a : b; } };
template <> struct std::tuple_size<Reversed> : std::integral_constant<size_t, 2> {};
template <size_t I> struct std::tuple_element<I, Reversed> { typedef int type; };
struct Bits { unsigned low : 3, high : 5; };
struct MoreBits : Bits {};
struct Cell { int value; D Cell &operator=(int n) { value = n; return *this; } D void operator+=(Cell o) { value += o.value; } };
D int next(int &n) { return n++; }

D void run()
{
    int n = 3;
    while (Turn turn = n--) { if (turn.left == 2) continue; SHOW(n); }
    for (int i = 0; Turn turn{5 - i}; i += turn.left > 3 ? 1 : 2) { if (i == 0) continue; if (i == 4) break; SHOW(i); }
    if (int a = 1; int b = a + 1) SHOW(b);

    union { int whole = 0x102; char parts[4]; };
    static union { long kept; };
    kept = parts[1];
    SHOW(whole + kept); SHOW(sizeof whole);

    auto [second, first] = Reversed{1, 2};
    int pair[] = {3, 4};
    auto [x, y] = pair;
    auto &[same, other] = pair;
    MoreBits bits{};
    auto &[low, high] = bits;
    auto [p, q] = std::array<int, 2>{7, 8};
    same = high = p = 9;
    SHOW(first * 10 + second); SHOW(x + y + pair[0]); SHOW(bits.high); SHOW(p + q); SHOW(std::is_reference<decltype(x)>::value);

    Cell cells[4] = {};
    int index = 0, numbers[4] = {};
    cells[next(index)] = next(index) + 10;
    cells[next(index)] += Cell{next(index)};
    index = 0;
    numbers[next(index)] = next(index) + 10;
    numbers[next(index)] += next(index);
    for (int i = 0; i < 4; i++) SHOW(cells[i].value * 100 + numbers[i]);
}
