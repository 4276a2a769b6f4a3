// RUN: %diagnoses
struct Point { int x; const int fixed; unsigned bits : 2; };
struct Opaque;
int two(int, int); // note: declared here
void nothing(void);

void operands(int i, double d, int *p, struct Point point, struct Opaque *opaque)
{
    d % 2; // error@7: invalid operands to binary expression ('double' and 'int')
    p + p; // error: invalid operands
    point == point; // error: invalid operands
    ~d; // error: 'double'
    *i; // error: pointer
    i[2]; // error: subscript
    p[d]; // error: subscript
    opaque + 1; // error: incomplete type 'struct Opaque'
    sizeof *opaque; // error: incomplete type
    sizeof point.bits; // error: bit-field
    (int *)d; // error: 'double'
    (int)point; // error: 'struct Point'
    i = point; // error: 'struct Point'
    i = nothing(); // error: 'void'
    i ? point : 1; // error: incompatible
    if (point) {} // error: 'struct Point'
    _Generic(d, int: 1); // error: 'double'
}

void places(const int constant, struct Point *point, register int fast)
{
    int array[2];
    constant = 1; // error: const
    point->fixed++; // error: const
    *point = *point; // error: const
    array = 0; // error: array
    fast + 1 = 2; // error: assign
    &1; // error: address
    &point->bits; // error: bit-field
    &fast; // error: register
    point.x; // error: did you mean to use '->'?
    (*point)->x; // error: did you mean to use '.'?
    point->absent; // error@12: no member named 'absent' in 'struct Point'
}

void calls(int i)
{
    two(1); // error: too few arguments
    two(1, 2, 3); // error: too many arguments
    i(); // error: not a function
    /* What is built on an error is not reported again. */
    two(unknown + 1, -unknown[2].member); // error: 'unknown'
}

void literals(void)
{
    (void)08; // error: octal
    (void)1x; // error: suffix
    (void)1e+; // error: 'e+'
    (void)99999999999999999999; // error: too large
    (void)''; // error: empty character constant
    (void)"\x100"; // error: out of range
    (void)"\ud800"; // error: universal character
}

void jumps(int n)
{
    break; // error: 'break'
    continue; // error: 'continue'
    case 1:; // error: 'case'
    goto absent; // error: 'absent'
same:
same: // error: redefinition of label 'same'
    switch (n) {
    case 1: // note: previous
    case 0 ... 2: // error: duplicate case
    case n: // error: constant
    default:
    default:; // error: default
    }
    switch (1.5) {} // error: integer
    goto inside; // error: jump
    int variable[n];
inside:;
}
