// strtol, strtod and their kin give the host's values, ends and errno, which is each thread's own.
// RUN: %check_on_every_device
#include "same.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>

static const char edges[][72] = {
    "", " -", "0x", "0xg", "0x.p1", ".", "1e", "1e+", " \t+12ab", "-0", "0777", "0b11", "zZ", "1.2.3", "0x1.8P-1x",
    "9223372036854775807", "9223372036854775808", "-9223372036854775809", "18446744073709551616", "-1",
    "inf", "-INFINITY", "infinit", "nan", "-nan(0x12)", "nan(a b)", "1e999999999999", "1e-999999999999", "0e999",
    "9007199254740993", "9007199254740993.0000000000000000000001", "1e23", "16777217", "0.000000001e9",
    "1.7976931348623158e308", "1.7976931348623159e308", "2.2250738585072011e-308", "2.2250738585072013e-308",
    "2.4703282292062327e-324", "2.4703282292062328e-324", "0x1p-1074", "0x1p-1075", "0x1.00000000000008000000001p0",
    "0x1.00000000000018p0", "3.4028235677973366e38", "1.00000005960464477539062500000000000001", "7e-46",
};

static void write_number(char *text, unsigned long state)
{
    bool is_hexadecimal = draw(&state) % 4 == 0;
    text = stpcpy(text, draw(&state) % 4 ? "" : " -");
    text = stpcpy(text, is_hexadecimal ? "0x" : "");
    for (int length = 1 + draw(&state) % 24, point = draw(&state) % 30; length--;)
        *text++ = length == point ? '.' : "0123456789aBcDeF"[draw(&state) % (is_hexadecimal ? 16 : 10)];
    int range = draw(&state) % 8 ? 45 : 335;
    *text++ = is_hexadecimal ? 'p' : 'e';
    *text++ = draw(&state) % 2 ? '-' : '+';
    for (int exponent = draw(&state) % range * (is_hexadecimal ? 3 : 1), unit = 1000; unit; unit /= 10)
        *text++ = '0' + exponent / unit % 10;
}

#define NOTE_READ(call)                           \
    do {                                          \
        __auto_type value = (errno = 0, call);    \
        long bits = 0;                            \
        memcpy(&bits, &value, sizeof value);      \
        note(notes, bits);                        \
        note(notes, (end - text) * 1000 + errno); \
    } while (0)

static void run_case(int number, Notes *notes)
{
    char *text = notes->text, *end = text;
    if (number < sizeof edges / sizeof *edges)
        strcpy(text, edges[number]);
    else
        write_number(text, number);
    NOTE_READ(strtod(text, &end));
    NOTE_READ(strtof(text, &end));
    NOTE_READ(strtol(text, &end, 0));
    NOTE_READ(strtoll(text, &end, 16));
    NOTE_READ(strtoul(text, &end, 0));
    NOTE_READ(strtoull(text, &end, 36));
    /* For a base that does not exist, C does not say where the number ends. */
    int base = 1 + number % 37;
    NOTE_READ(strtoimax(text, base >= 2 && base <= 36 ? &end : NULL, base));
    NOTE_READ(atoi(text));
}

int main(void)
{
    int first_errno = -1;
#pragma omp target map(first_errno)
    first_errno = errno;
    CHECK(first_errno == 0 || !has_own_memory());
    return compare_cases(128);
}
