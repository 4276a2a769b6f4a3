// RUN: %same_as_gcc
#include "Inputs/show.h"

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(8)));

static void show(Ints v)
{
    for (int i = 0; i < 4; i++)
        SHOW(v[i]);
}

static void set(Ints *v, int lane)
{
    (*v)[lane] += 5;
}

int main(void)
{
    Ints a = {OPAQUE(1), -2, 3}, b = {5, 6, -7, OPAQUE(8)};
    show(a * b - 1), show(b / 2), show(a >> 1), show(a < b), show(~a ^ -b);
    a[OPAQUE(3)] = 9, set(&a, OPAQUE(1));
    show(a), show(__builtin_shufflevector(a, b, 7, 0, 5, 2));
    Floats f = __builtin_convertvector(a, Floats) * 0.5F;
    show(__builtin_convertvector(f, Ints)), show((Ints)f), show(f >= 1);
    Bytes bytes = (Bytes)OPAQUE(0x80ff7f0102030405);
    SHOW((long)(bytes + bytes)), SHOW((long)(bytes > 4));
}
