// RUN: %diagnoses -Wall -Wextra
#include <stddef.h>

enum Fruit { APPLE };
enum Tool { SAW };
void use(int);
#define SAME(a, b) ((a) == (b))

void pointers(int *i, long *l, const int *constant, void *any, const char *text, int number)
{
    use(i == l); // -Wcompare-distinct-pointer-types
    use(i == number); // -Wpointer-integer-compare
    use(text == "yes"); // -Wstring-compare
    use(&number == NULL); // -Wtautological-pointer-compare
    use(i == constant && i != any && i != 0 && &number == i && *text == "yes"[0]);
    use(SAME(&number, NULL));
}

void integers(int i, unsigned u, size_t size, unsigned char byte, long l, double d, enum Fruit fruit, enum Tool tool)
{
    use(i < u); // -Wsign-compare
    use(i == size); // -Wsign-compare
    use(u < 10 && byte < u && l < u && (size_t)i < size && (i & 7) < u && (i > 0) < u);
    use(byte == 256); // -Wtautological-constant-out-of-range-compare
    use(byte == -1); // -Wtautological-constant-out-of-range-compare
    use((i < l) == 2); // -Wtautological-constant-out-of-range-compare
    use(byte == 255 && (i < l) == 1);
    use(i == i); // -Wtautological-compare
    use(d != d && SAME(i, i));
    use(fruit == tool); // -Wenum-compare
    use(fruit == APPLE && fruit == i - 1u);
}
