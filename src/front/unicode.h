/* UTF-8 and universal character names. */
#ifndef HEDDLE_FRONT_UNICODE_H
#define HEDDLE_FRONT_UNICODE_H

#include "base/buffer.h"

/* Each returns the number of bytes that it read, or 0 if they are not well formed. */
size_t decode_utf8(const uint8_t *at, uint32_t *code);
size_t decode_universal_name(const uint8_t *at, uint32_t *code); /* from its backslash */

void encode_utf8(Buffer *out, uint32_t code);
bool is_identifier_letter(uint32_t code);
/* 16 or more if it is no digit. */
uint32_t digit_value(uint8_t character);

#endif
