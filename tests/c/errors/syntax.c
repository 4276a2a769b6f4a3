// Each slip gets one error, and the code after it is still checked.
// RUN: %diagnoses
int g(int, int);

int no_semicolon(void)
{
    int a = 1 // error@14: expected ';'
    int b = a;
    a = b + 1 // error@14: expected ';'
    return a + b + missing; // error@20: undeclared identifier 'missing'
}

void brackets(int a, int *p)
{
    g(a, (a + 1); // error@17: expected ')' & note@6: to match this '('
    p[a = 2; // error: expected ']'
    if (a > 1 { // error: expected ')'
        a = first; // error: 'first'
    }
    g(a, a)); // error: expected ';'
    a = second; // error: 'second'
}

void expressions(int a)
{
    a = ; // error@9: expected expression
    a = a + * ; // error: expected expression
    g(a, ); // error: expected expression
    a = a ? 1; // error: expected ':'
    a = 1 @ 2; // error@11: '@'
    a = third; // error: 'third'
}

void statements(int a)
{
    else a++; // error: 'else'
    if a > 1) a++; // error: expected '('
    for (int i = 0, i < a; i++) // error: redefinition of 'i' & error: expected ';'
        a--;
    do a++; until (a); // error: expected 'while'
    switch (a) {
    case 1; // error: expected ':'
        break;
    }
    a = fourth; // error: 'fourth'
}

struct Open { int a; } // error: expected ';'
struct Members { int a // error: expected ';'
    int b; };
enum Colours { RED GREEN }; // error: expected
int list[] = {1, 2 3}; // error: expected '}'
int 2nd; // error: expected identifier
} // error: '}'
int after(struct Members *m) { return m->a + m->b + RED + fifth; } // error: 'fifth'

void unclosed(void)
{ // note: to match this '{'
    return; // error: expected '}'
