// RUN: %diagnoses -Wall
int next(void);
void fill(int *);
_Noreturn void stop(void);

int never(void) { int x; return x; } // -Wuninitialized
int updated(void) { int x; x++; return 1 + x; } // -Wuninitialized
int own_value(void) { int x = x + 1; return x; } // -Wuninitialized
int summed(int n) { int sum; for (int i = 0; i < n; i++) sum += i; return sum; } // -Wuninitialized
void pointer(void) { int *p; *p = 1; } // -Wuninitialized

int one_arm(int a)
{
    int x;
    if (a) // -Wsometimes-uninitialized
        x = 1;
    return x; // note: the uninitialized use is here
}

int one_case(int a)
{
    int x;
    switch (a) {
    case 0: x = 1; break;
    default: break; // -Wsometimes-uninitialized
    }
    return x;
}

int both_arms(int a) { int x; if (a) x = 1; else x = 2; return x; }
int by_address(void) { int x; fill(&x); return x; }
int or_stops(int a) { int x; if (a) x = 1; else stop(); return x; }
int correlated(int a) { int x; if (a) x = 1; next(); return a ? x : 0; }
int in_condition(int a) { int x; if (a && (x = next())) return x; return 0; }
int in_loop(void) { int x; do x = next(); while (!x); return x; }
int endless(void) { int x; for (;;) if ((x = next())) break; return x; }
int unevaluated(void) { int x; (void)x; return sizeof x; }
int by_assembly(void) { int x; __asm__("" : "=r"(x)); return x; }
int silenced(void) { int x = x; static int zero; return zero; }
int as_order(int *p) { int x; return __atomic_load_n(p, x); } // -Wuninitialized
