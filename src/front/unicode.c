#include "front/unicode.h"

#include "base/bits.h"

static bool is_scalar_value(uint32_t code)
{
    return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

size_t decode_utf8(const uint8_t *at, uint32_t *code)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *code = *at;
    if (*at < 0x80)
        return 1;
    size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t value = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (at[i] & 0x3f);
    }
    if (!length || value < smallest[length] || !is_scalar_value(value))
        return 0;
    *code = value;
    return length;
}

uint32_t digit_value(uint8_t character)
{
    uint8_t lower = character | 0x20;
    if (character >= '0' && character <= '9')
        return character - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : UINT8_MAX;
}

size_t decode_universal_name(const uint8_t *at, uint32_t *code)
{
    size_t length = at[1] == 'u' ? 6 : at[1] == 'U' ? 10 : 0;
    *code = 0;
    for (size_t i = 2; i < length; i++) {
        if (digit_value(at[i]) >= 16)
            return 0;
        *code = *code << 4 | digit_value(at[i]);
    }
    return is_scalar_value(*code) ? length : 0;
}

void encode_utf8(Buffer *out, uint32_t code)
{
    static const uint8_t leaders[] = {0, 0xc0, 0xe0, 0xf0};
    uint32_t trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_u8(out, (uint8_t)(leaders[trailing] | code >> 6 * trailing));
    while (trailing--)
        buffer_u8(out, 0x80 | (code >> 6 * trailing & 0x3f));
}

/* Annex D of C17, less the look-alikes of ASCII punctuation, which are better reported than taken for letters. */
bool is_identifier_letter(uint32_t code)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0xa8, 0xa8},     {0xaa, 0xaa},     {0xaf, 0xaf},       {0xb2, 0xb5},     {0xb7, 0xba},     {0xbc, 0xbe},
        {0xc0, 0xd6},     {0xd8, 0xf6},     {0xf8, 0x37d},      {0x37f, 0x167f},  {0x1681, 0x180d}, {0x180f, 0x1fff},
        {0x203f, 0x2040}, {0x2054, 0x2054}, {0x2070, 0x218f},   {0x2202, 0x2202}, {0x2207, 0x2207}, {0x221e, 0x221e},
        {0x2460, 0x24ff}, {0x2776, 0x2793}, {0x2c00, 0x2dff},   {0x2e80, 0x2fff}, {0x3004, 0x3007}, {0x3021, 0x302f},
        {0x3031, 0xd7ff}, {0xf900, 0xfd3d}, {0xfd40, 0xfdcf},   {0xfdf0, 0xfe44}, {0xfe47, 0xfefe}, {0xff21, 0xff3a},
        {0xff41, 0xff5a}, {0xff66, 0xfffd}, {0x10000, 0xefffd},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i].first; i++) {
        if (code <= ranges[i].last)
            return true;
    }
    return false;
}
