// The snprintf family gives the host's text and result for random conversions.
// RUN: %check_on_every_device -w
// RUN: %openmp -O2 -w -D_FORTIFY_SOURCE=2 %s -o %t && env HEDDLE_DEVICE=sim:sm_90 %t
#include "same.h"

#include <stdarg.h>
#include <wchar.h>

static int through_list(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return result;
}

static void fixed_case(int number, Notes *notes)
{
    char *text = notes->text;
    signed char small = 0;
    long large = -1;
    switch (number) {
    case 0: note(notes, sprintf(text, "%3$s %1$d %4$.*2$f %1$#x %5$c %6$ld %%", 26, 3, "a", 2.5, 'z', 1L << 40)); break;
    case 1: note(notes, through_list(text, 9, "%2$*1$d|%3$g", -5, 7, 1e100)); break;
    case 2: note(notes, snprintf(NULL, 0, "%5000.3000f", 1.0)); break;
    case 3: note(notes, sprintf(text, "abc%hhn%5d%ln", &small, 1, &large)); break;
    case 4: note(notes, sprintf(text, "%ls|%5.2ls|%lc|%p|%-8p|", L"wide", L"wide", L'c', (void *)0, (void *)255)); break;
    case 5: note(notes, sprintf(text, "%.1074f", 0x1p-1074)); break;
    case 6: note(notes, sprintf(text, "%f %.0f %.0f %.0f %g %g", 0x1.fffffffffffffp1023, .5, 1.5, 9.5, 999999.5, 0.)); break;
    default: note(notes, sprintf(text, "%ls", L"\xe9")); break;
    }
    note(notes, small);
    note(notes, large);
}

static double draw_real(unsigned long *state)
{
    static const double edges[] = {0, -0.0, 0.5, 2.5, 9.995, 1e-5, 9.9999995e-5, 1e5, 1e15, 1e23, 0x1p-1074, 0x1.8p-1030,
                                   0x1.f8p0, 0x1.08p0, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
    union {
        unsigned long bits;
        double real;
    } any = {draw(state)};
    switch (draw(state) % 5) {
    case 0: return PICK(state, edges);
    case 1: return any.real;
    case 2: return (long)any.bits % 100000 / 1000.0;
    case 3: return (long)any.bits % 4096 / 64.0;
    default: return (long)any.bits * 0x1p-50;
    }
}

static void run_case(int number, Notes *notes)
{
    enum { FIXED_CASES = 8 };
    static const char sizes[][3] = {"", "", "hh", "h", "l", "ll", "z", "j", "t"};
    if (number < FIXED_CASES)
        return fixed_case(number, notes);
    unsigned long state = number;
    char format[24] = "<%", letter = "diouxXcspaAeEfFgGefg"[draw(&state) % 20];
    for (const char *flag = "-+ #0"; *flag; flag++)
        strncat(format, flag, draw(&state) % 4 == 0);
    strcat(format, "*.*");
    const char *size = strchr("diouxX", letter) ? PICK(&state, sizes) : "";
    strcat(strncat(strcat(format, size), &letter, 1), ">");

    int width = draw(&state) % 50 - 20, precision = draw(&state) % 30 - 8;
    size_t room = draw(&state) % 8 ? TEXT_SIZE : draw(&state) % 12;
    unsigned long word = draw(&state) % 8 ? draw(&state) >> draw(&state) % 64 : 0;
    if (strchr("aAeEfFgG", letter))
        note(notes, snprintf(notes->text, room, format, width, precision, draw_real(&state)));
    else if (letter == 's')
        note(notes, snprintf(notes->text, room, format, width, precision, word ? "some text" : NULL));
    else if (letter == 'p' || (*size && *size != 'h'))
        note(notes, snprintf(notes->text, room, format, width, precision, word));
    else
        note(notes, snprintf(notes->text, room, format, width, precision, (int)word));
}

int main(void)
{
    return compare_cases(400);
}
