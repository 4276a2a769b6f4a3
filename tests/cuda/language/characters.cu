// The character types are types of their own, as for g++.
// RUN: %S/Inputs/same-as-gxx %s %t %openmp
// RUN: g++ -w -std=c++20 -x c++ %s -o %t && %t > %t.expected
// RUN: %openmp -std=c++20 %s -o %t && env HEDDLE_DEVICE=sim:sm_90 %t | diff %t.expected -
#include <limits>
#include <type_traits>
#include "Inputs/both.h"

#define WHICH(T, n) D int which(T) { return n; } D int which(const T *) { return -n; }
WHICH(char, 1) WHICH(unsigned char, 2) WHICH(unsigned short, 3) WHICH(int, 4) WHICH(unsigned, 5)
WHICH(char16_t, 6) WHICH(char32_t, 7) WHICH(wchar_t, 8)
#if __cplusplus >= 202002L
WHICH(char8_t, 9)
#endif
D int promoted(int) { return 1; }
D int promoted(unsigned) { return 2; }
D int promoted(long) { return 3; }
enum Letter : char32_t { A = U'a' };

template <class T> D void describe(T c)
{
    SHOW(which(c)); SHOW(which(&c)); SHOW(which(+c)); SHOW(which(c + c)); SHOW(which(c << 1)); SHOW(which(c ? c : T()));
    SHOW(which(c ? c : 0)); SHOW(which(c++)); SHOW(which(c += 1)); SHOW(c); SHOW(promoted(c)); SHOW(which(T(65)));
    SHOW(std::is_integral<T>::value); SHOW(std::is_signed<T>::value); SHOW(which(std::make_unsigned_t<T>()));
}

template <class T> struct Width { static const int value = 0; };
template <> struct Width<char16_t> { static const int value = 16; };
template <> struct Width<unsigned short> { static const int value = 2; };

D void run()
{
    describe(u8'a'); describe(u'a'); describe(U'a'); describe(L'a'); describe((unsigned short)1); describe(1u);
    SHOW(which(u8"a")); SHOW(which("a" u"b")); SHOW(which(U"a")); SHOW(which(L"a"));
    SHOW(Width<char16_t>::value); SHOW(Width<unsigned short>::value);
    SHOW(which(A)); SHOW(which(+A)); SHOW(promoted(A)); SHOW(which(std::underlying_type_t<Letter>()));
    SHOW(std::numeric_limits<char16_t>::max()); SHOW(std::numeric_limits<wchar_t>::min());
    const char16_t text[] = u"\u20acb";
    const char *plain = (const char *)u8"\u00e9";
    SHOW(text[0] + text[1] + sizeof text + plain[1]);
}
