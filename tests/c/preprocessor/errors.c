// RUN: %diagnoses
#define // error: macro name
#define 1 // error: macro name
#define defined // error: 'defined'
#define TWICE(a, a) // error: duplicate
#define OPEN(a // error: expected ')'
#define QUOTE(a) #b // error: '#'
#define EDGE ## a // error: '##'
#define OPTION(...) __VA_OPT__ // error: __VA_OPT__
#defin X // error: invalid preprocessing directive

#define PAIR(a, b) a b
#define PASTE(a, b) a##b
int PAIR(x); // error: too few arguments & error: expected identifier
int PAIR(x, y, z); // error: too many arguments & error: expected identifier
int minus = 1 PASTE(+, -) 1; // error: '+-'

#if // error: expected
#elif 1 + // error: expected
#elif (1 // error: ')'
#elif 1 / 0 // error: division by zero
#elif 1.5 // error: floating
#elif UNKNOWN(1) // error: 'UNKNOWN'
#elif 0 && 1 / 0
#else
#else // error: #else after #else
#endif
#endif // error: #endif without #if
#if 0
#unheard of, and it's skipped
#endif

#error stop "here" // error: stop "here"
#line x // error: #line
#include // error: expected "FILENAME" or <FILENAME>
#pragma GCC poison gets
int gets; // error: poisoned
#ifndef GUARD // error: unterminated
