// The same tokens come out as from gcc. Each `#if` that holds leaves its line's number.
// RUN: %heddle -std=gnu2x -w -E -P %s | tr -s ' \n' '\n' > %t.actual
// RUN: %cc -std=gnu2x -w -E -P %s | tr -s ' \n' '\n' > %t.expected
// RUN: diff <(tr -d '\n' < %t.expected | tr ';' '\n') <(tr -d '\n' < %t.actual | tr ';' '\n')
// RUN: %heddle -std=gnu2x -w -E -P %s | FileCheck %s --strict-whitespace
#define EMPTY
#define ID(x) x
#define QUOTE(...) #__VA_ARGS__
#define TEXT(...) QUOTE(__VA_ARGS__)
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a##b##c

/* A macro is not expanded within itself, then or later. */
#define self self + 1
#define ping pong ping
#define pong ping pong
#define again(x) x again
self ID(ID(self)) ping pong again(1)(2)(3) ID(ID)(4) JOIN(se, lf);

/* A call may start in one expansion and end outside it. */
#define OPEN ID(
#define LEFT (
#define name ID
OPEN 5) ID LEFT 6) name(7) name EMPTY (8) ID(name EMPTY (9)) ID
(10) ID;

/* Recursion by deferral. */
#define SCAN(...) SCAN2(SCAN2(SCAN2(__VA_ARGS__)))
#define SCAN2(...) __VA_ARGS__
#define PARENS ()
#define EACH(f, first, ...) f(first) __VA_OPT__(EACH_AGAIN PARENS(f, __VA_ARGS__))
#define EACH_AGAIN() EACH
SCAN(EACH(QUOTE, a, (b, c), d));

JOIN(, ) JOIN(a, ) JOIN(, b) JOIN3(, , c) JOIN3(1, e, +) JOIN(<<, =) JOIN(L, "wide") JOIN(EM, PTY) JOIN(EMPTY, 1) JOIN(a b, c d);
#define COUNT(...) NINTH(__VA_ARGS__ __VA_OPT__(, ) 3, 2, 1, 0)
#define NINTH(a, b, c, n, ...) n
#define LOG(format, ...) log(format, ##__VA_ARGS__)
#define GLUED(a, ...) a##__VA_OPT__(x##a y)##z #__VA_OPT__(a  a)
COUNT() COUNT(EMPTY) COUNT(1) COUNT((1, 2), 3) LOG(1) LOG(1, ) LOG(1, 2, 3) GLUED(p) GLUED(p, q);

ID(1
#ifdef EMPTY
   2
#endif
);
#pragma push_macro("self")
#undef self
self
#pragma pop_macro("self")
self __COUNTER__ ID(__COUNTER__) __INCLUDE_LEVEL__ __LINE__;
#def\
ine SPL\
ICED 1\
2
%:define DIGRAPHS(a) %:a a%:%:a
SPLICED DIGRAPHS(x) 0x1e+self 1.self;

QUOTE(  a  +/**/b "q\n" '\'' ) TEXT(a EMPTY b ID( c )d) QUOTE() TEXT(ID(-)ID(-));
// CHECK: "a + b \"q\\n\" '\\''" "a b cd" "" "--"

/* Tokens that would join are kept apart. */
-ID(-)ID(a)ID(b) ID(1)ID(.) ID(/)ID(*) ID(<)ID(:) ID(L)"s";
// CHECK: - -a b 1 . / * < : L "s"

#if -1 < 0u || (1 ? -1 : 0u) < 0 || 0x7fffffffffffffff + 0 < 0
__LINE__;
#elif -7 / 2 == -3 && -7 % 2 == -1 && -1 >> 63 == -1 && 1 << 62 > 0 && ~0u == 18446744073709551615u
__LINE__;
#endif
#if 'a' == 97 && '\377' < 0 && L'\377' > 0 && !unknown && (1 || 1 / 0) && (0 ? 1 / 0 : 2) == 2 && 010 == 8
__LINE__;
#endif
#define HAS_ID defined(ID)
#if HAS_ID && defined EMPTY && !defined(absent) && EMPTY + 1 && defined __has_include
__LINE__;
#endif
#line 500 "other.c"
__LINE__ __FILE__;
