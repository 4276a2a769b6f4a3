// RUN: %diagnoses -Wall -Wundef -Wsource-uses-openmp
#define ONE 1
#define ONE /* the same */ 1
#define ONE 2 // -Wmacro-redefined
#define SUM(a, b) a + b
#define SUM(a,b)  a  +  b
#define SUM(x, y) x + y // -Wmacro-redefined

#if MISSPELLED // -Wundef
#endif MISSPELLED // -Wextra-tokens
#if defined OPTIONAL && OPTIONAL
#warning skipped
#endif /* OPTIONAL */
#warning shown // -W#warnings

#pragma message("shown") // -W#pragma-messages
#pragma unheard_of // -Wunknown-pragmas
#pragma pack(3) // -Wpragmas
#pragma omp threadprivate(x) // -Wsource-uses-openmp
#pragma STDC FP_CONTRACT OFF
#pragma pack()

int letters = 'ab'; // -Wmultichar
char escape = '\q'; // -Wunknown-escape-sequence
float huge = 1e39f; // -Wliteral-range
unsigned long decimal = 18446744073709551615; // -Wimplicitly-unsigned-literal
double fine[] = {'\n', '\377', '\?', 1e39, 0xffffffffffffffff, 18446744073709551615u};
