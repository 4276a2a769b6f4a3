// RUN: %diagnoses -Wall
#include <assert.h>
#include <stdlib.h>

int next(void);
#define NOTHING
enum Colour { RED, GREEN, BLUE, LAST = BLUE };

void bodies(int a, int b)
{
    if (a)
        if (b) // -Wdangling-else
            next();
        else
            next();
    if (a); // -Wempty-body
    for (; a < b; a++); // -Wempty-body
        next();
    if (a)
        next();
        next(); // -Wmisleading-indentation

    if (a) {
        if (b)
            next();
        else
            next();
    }
    if (a)
        NOTHING;
    while (next());
    next();
}

void results(int a, int *p, volatile int *port)
{
    a + 1; // -Wunused-value
    *p++; // -Wunused-value
    a == 1; // -Wunused-comparison
    (void)a, (void)*p++;
    *port;
    a && next();
    a = ({ next(); a + 1; });
}

int switches(enum Colour colour)
{
    switch (colour) { // -Wswitch
    case RED:
    case BLUE: break;
    }
    switch (colour) {
    case RED: break;
    default: break;
    }
    switch (colour) {
    case RED: return 1;
    case GREEN ... BLUE: return 2;
    }
}

int falls_off(int a) { if (a) return 1; } // -Wreturn-type
int breaks_out(int a) { for (;;) if (a) break; } // -Wreturn-type
int no_value(void) { return; } // -Wreturn-mismatch
void a_value(void) { return 1; } // -Wreturn-mismatch
_Noreturn void comes_back(void) { return; } // -Winvalid-noreturn
_Noreturn void may_come_back(int a) { if (a) abort(); } // -Winvalid-noreturn

int loops(void) { while (1) next(); }
int exits(int a) { if (a) return 1; exit(1); }
int asserts(int a) { if (a) return 1; assert(0); }
int once(int a) { do { return a; } while (0); }
int jumps(int a) { again: if (a--) goto again; else return a; }
int main(void) {}

int *local(void) { int x = 0; return &x; } // -Wreturn-stack-address
char *buffer(void) { char text[4] = ""; return text; } // -Wreturn-stack-address
int *literal(void) { return (int[]){1}; } // -Wreturn-stack-address
int *lasting(int *p, int array[]) { static int x; if (p) return &x; if (x) return &p[1]; return array; }
