// __builtin_object_size measures to the end of the variable, or with an odd type to the end of the closest part.
// RUN: %heddle -fsyntax-only %s
// RUN: %if llvm22 %{ clang -fsyntax-only %s %}
#define LEFT(pointer, whole, part) \
    _Static_assert(__builtin_object_size(pointer, 0) == (whole) && __builtin_object_size(pointer, 2) == (whole), ""); \
    _Static_assert(__builtin_object_size(pointer, 1) == (part) && __builtin_object_size(pointer, 3) == (part), "");

struct { char text[4]; int number; struct { short a, b[3]; } inner[2]; } record;
char rows[3][5];

LEFT(&record, 24, 24)
LEFT(record.text, 24, 4)
LEFT(&record.text[1], 23, 3)
LEFT(&record.text[4], 20, 0)
LEFT(&record.number, 20, 4)
LEFT(&record.inner[0], 16, 16)
LEFT(&record.inner[0].a, 16, 2)
LEFT(&record.inner[0].b[1], 12, 4)
LEFT(&rows[1], 10, 10)
LEFT(&rows[1][2], 8, 3)

#ifdef __heddle__
LEFT(record.text + 3 - 1, 22, 2)
extern char *unknown;
_Static_assert(__builtin_object_size(unknown, 1) == -1UL && __builtin_object_size(unknown, 3) == 0, "");
#endif
