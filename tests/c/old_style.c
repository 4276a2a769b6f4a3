/* RUN: %same_as_gcc -std=c89
   RUN: %same_as_gcc -std=gnu89
   RUN: not %heddle -fsyntax-only %s 2>&1 | FileCheck %s
   RUN: %heddle -fsyntax-only -Wno-implicit-int -Wno-implicit-function-declaration -Wno-return-mismatch %s
   CHECK: error: type specifier missing, defaults to 'int' [-Wimplicit-int]
   CHECK: error: call to undeclared function 'later'
*/
int printf();
static counter = 2;
int tentative, tentative, unsized[];
int unsized[3];

double mixed(c, f, text, s)
char *text, c;
register short s;
float f;
{
    return c + f + *text + s;
}

undeclared(a, b) { return a - b; }
no_value() { counter++; return; }
int with_prototype(int, double);
int with_prototype(c, f) char c; float f; { return c * f; }

main()
{
    auto i = 3;
    int (*pointer)() = undeclared;
    no_value();
    printf("%g %d %d\n", mixed(257, 1.5f, "a", 65537), pointer(i, counter), with_prototype(258, 2.5));
    printf("%d %d\n", later(4), (int)sizeof unsized);
    printf("%s\n", "??!??(");
#ifndef __STDC_VERSION__
    {
        int restrict = 1;
        /* Before C99, a statement is not a scope. */
        if (sizeof(enum { INNER = 5 }))
            restrict++;
        printf("%d\n", restrict + INNER);
    }
#endif
#ifdef __STRICT_ANSI__
    {
        int inline = 8, asm = 2, typeof = 1;
        printf("%d\n", inline //* a division */ asm
               + typeof);
    }
#endif
    return 0;
}

later(x) { return x * x; }
