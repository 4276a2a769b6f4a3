/* strtol and its kin. All the types that they return have 64 bits. */
#include "libc/libc.h"

typedef struct Integer {
    uint64_t size;
    bool is_negative, has_overflowed;
} Integer;

/* C23 added the prefix 0b. */
static Integer read_integer(const char *text, char **end, int base, bool is_c23)
{
    Integer integer = {0};
    if (base < 0 || base == 1 || base > MOST_BASE) {
        __heddle_set_errno(EINVAL);
        return integer;
    }
    const char *at = skip_space_and_sign(text, &integer.is_negative);
    int letter = *at == '0' ? to_lower(at[1]) : '\0', prefixed = letter == 'x' ? 16 : 2;
    bool has_prefix = letter == 'x' || (letter == 'b' && is_c23);
    if (has_prefix && (!base || base == prefixed) && digit_value(at[2]) < prefixed) {
        at += 2;
        base = prefixed;
    } else if (!base) {
        base = *at == '0' ? 8 : 10;
    }
    const char *first = at;
    for (int digit; (digit = digit_value(*at)) < base; at++) {
        integer.has_overflowed |= __builtin_mul_overflow(integer.size, (uint64_t)base, &integer.size);
        integer.has_overflowed |= __builtin_add_overflow(integer.size, (uint64_t)digit, &integer.size);
    }
    if (end)
        *end = (char *)(at == first ? text : at);
    return integer;
}

static int64_t read_signed(const char *text, char **end, int base, bool is_c23)
{
    Integer integer = read_integer(text, end, base, is_c23);
    uint64_t most = (uint64_t)INT64_MAX + integer.is_negative;
    if (integer.has_overflowed || integer.size > most) {
        __heddle_set_errno(ERANGE);
        integer.size = most;
    }
    return integer.is_negative ? -integer.size : integer.size;
}

static uint64_t read_unsigned(const char *text, char **end, int base, bool is_c23)
{
    Integer integer = read_integer(text, end, base, is_c23);
    if (integer.has_overflowed) {
        __heddle_set_errno(ERANGE);
        return UINT64_MAX;
    }
    return integer.is_negative ? -integer.size : integer.size;
}

/* From 2.38 on, glibc's headers may choose the second name. */
#define DEFINE_READER(T, name, read)                                \
    T LIBC(name)(const char *text, char **end, int base)            \
    {                                                               \
        return read(text, end, base, false);                        \
    }                                                               \
    T LIBC(__isoc23_##name)(const char *text, char **end, int base) \
    {                                                               \
        return read(text, end, base, true);                         \
    }

DEFINE_READER(long, strtol, read_signed)
DEFINE_READER(long long, strtoll, read_signed)
DEFINE_READER(intmax_t, strtoimax, read_signed)
DEFINE_READER(unsigned long, strtoul, read_unsigned)
DEFINE_READER(unsigned long long, strtoull, read_unsigned)
DEFINE_READER(uintmax_t, strtoumax, read_unsigned)

long LIBC(atol)(const char *text)
{
    return LIBC(strtol)(text, NULL, 10);
}

long long LIBC(atoll)(const char *text)
{
    return LIBC(atol)(text);
}

int LIBC(atoi)(const char *text)
{
    return (int)LIBC(atol)(text);
}
