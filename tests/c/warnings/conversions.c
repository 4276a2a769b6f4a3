// RUN: %diagnoses -Wall
#include <stddef.h>
#include <stdint.h>

enum Fruit { APPLE, PEAR };
enum Tool { SAW };
struct Flags { unsigned two : 2; int three : 3; _Bool truth : 1; };
void takes_text(char *);
void takes_callback(int (*)(int));
int of_long(long), of_int(const int);
__attribute__((weak)) int optional(void);

void constants(char *c, unsigned char *u, int *i, struct Flags *flags)
{
    *c = 300; // -Wconstant-conversion
    *c = INT32_MAX; // -Wconstant-conversion
    *i = 1L << 40; // -Wconstant-conversion
    *c = 0xff, *u = -1, *u = ~0x80, *c = (char)300, *i = 0xffffffff;
    *c = sizeof(long) == 2 ? 300 - 299 : 1;
    *i = 1.5; // -Wliteral-conversion
    *i = 1e3, *i = (int)1.5;
    flags->two = 4; // -Wbitfield-constant-conversion
    flags->two = 3, flags->three = -4, flags->truth = 2;
}

enum Fruit enumerations(enum Tool tool, int number)
{
    if (number)
        return tool; // -Wenum-conversion
    return number > 1 ? number : (enum Fruit)tool;
}

void pointers(int *i, long *l, const char *constant, unsigned char *bytes, void *any, int number)
{
    i = l; // -Wincompatible-pointer-types
    takes_text(constant); // -Wincompatible-pointer-types-discards-qualifiers
    takes_text(bytes); // -Wpointer-sign
    takes_callback(of_long); // -Wincompatible-function-pointer-types
    i = number; // -Wint-conversion
    number = NULL; // -Wint-conversion
    number = i; // -Wint-conversion
    number = (int)i; // -Wpointer-to-int-cast
    i = (int *)number; // -Wint-to-pointer-cast
    any = number ? i : l; // -Wpointer-type-mismatch
    any = number ? i : number; // -Wconditional-type-mismatch

    i = any, any = l, i = 0, constant = (char *)bytes;
    takes_text("literal");
    takes_callback(of_int);
    number = (int)(intptr_t)i, i = (int *)(intptr_t)number, i = (int *)-1, number = (_Bool)i;
    any = number ? i : any, any = number ? i : 0;
}

int truth(int *pointer)
{
    int array[2] = {0};
    if (array) // -Wpointer-bool-conversion
        return 1;
    if (of_long) // -Wpointer-bool-conversion
        return 2;
    return optional && pointer;
}
