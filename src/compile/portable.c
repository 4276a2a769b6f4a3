#include "compile/portable.h"

#include "base/bits.h"
#include "compile/compile.h"
#include "ir/link.h"
#include "ir/stored/stored.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMENT_START "// Heddle IR: "
#define COMMENT_HEAD COMMENT_START "%08x %08x "

enum { FLAGS_AT = sizeof COMMENT_START - 1, HEAD_BYTES = FLAGS_AT + 2 * 9 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* A file's line ends may be converted, so they do not count. */
static uint32_t checksum(Bytes text)
{
    uint64_t sum = 0, word;
    const uint8_t *at = text.at, *end = at + text.size;
    for (const uint8_t *line_feed; (line_feed = memchr(at, '\n', (size_t)(end - at))); at = line_feed + 1) {
        size_t length = (size_t)(line_feed - at) - (line_feed > at && line_feed[-1] == '\r');
        for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
            memcpy(&word, at, sizeof word);
            sum = hash_mix(sum, word);
        }
        for (word = 0; length; length--)
            word = word << 8 | *at++;
        sum = hash_mix(sum, word);
    }
    return (uint32_t)sum;
}

/* ---- Writing ---- */

static void write_base64(Bytes bytes, Buffer *out)
{
    size_t count = (bytes.size * 8 + 5) / 6, start = out->size;
    uint8_t *to = buffer_extend(out, count + 3);
    for (size_t i = 0; i < bytes.size; i += 3, to += 4) {
        uint32_t second = i + 1 < bytes.size ? bytes.at[i + 1] : 0, third = i + 2 < bytes.size ? bytes.at[i + 2] : 0;
        uint32_t bits = (uint32_t)bytes.at[i] << 16 | second << 8 | third;
        to[0] = (uint8_t)digits[bits >> 18];
        to[1] = (uint8_t)digits[bits >> 12 & 63];
        to[2] = (uint8_t)digits[bits >> 6 & 63];
        to[3] = (uint8_t)digits[bits & 63];
    }
    out->size = start + count;
}

static void export_named_globals(Module *module)
{
    for_each_global (module, global) {
        bool is_named = may_be_named(global);
        hide_global(global);
        if (is_named)
            expose_global(global);
    }
    remove_unused_globals(module);
}

bool write_portable_ptx(Module *module, Target target, uint32_t flags, bool has_line_tables, Buffer *out)
{
    assert(module->target.arch == ARCH_NVPTX);
    Context *context = module->context;
    Buffer image = buffer_make(&context->arena), unwanted = image;
    CompileOptions options = {.output = OUTPUT_LOADABLE, .opt_level = 2, .has_line_tables = has_line_tables};
    size_t start = out->size;
    export_named_globals(module);
    write_stored_module(module, &image);
    if (target.arch == ARCH_NVPTX) {
        module->target = target;
        if (!compile_module(module, &options, out))
            return false;
    } else if (target.arch == ARCH_AMDGPU) {
        module = read_stored_module(context, target, buffer_bytes(&image));
        if (!module || !compile_module(module, &options, &unwanted))
            return false;
    }
    const uint8_t *text = (const uint8_t *)buffer_string(out) + start;
    buffer_printf(out, COMMENT_HEAD, flags, checksum((Bytes){text, out->size - start}));
    write_base64(buffer_bytes(&image), out);
    buffer_u8(out, '\n');
    return true;
}

/* ---- Reading ---- */

static Bytes last_line(Bytes code)
{
    while (code.size && code.at[code.size - 1] <= ' ')
        code.size--;
    const uint8_t *line_feed = code.size ? memrchr(code.at, '\n', code.size) : NULL;
    size_t start = line_feed ? (size_t)(line_feed + 1 - code.at) : 0;
    return (Bytes){code.at + start, code.size - start};
}

static uint32_t read_flags(Bytes comment)
{
    char head[HEAD_BYTES + 1] = {0};
    memcpy(head, comment.at, HEAD_BYTES);
    return (uint32_t)strtoul(head + FLAGS_AT, NULL, 16);
}

bool is_portable_ptx(Bytes code)
{
    Bytes comment = last_line(code);
    if (comment.size < HEAD_BYTES || memcmp(comment.at, COMMENT_START, FLAGS_AT) != 0)
        return false;
    char head[HEAD_BYTES + 1];
    snprintf(head, sizeof head, COMMENT_HEAD, read_flags(comment),
             checksum((Bytes){code.at, (size_t)(comment.at - code.at)}));
    return memcmp(head, comment.at, HEAD_BYTES) == 0;
}

/* A wrong digit spoils the image, which its reader reports. */
static Bytes read_base64(Arena *arena, Bytes text)
{
    uint8_t values[UINT8_MAX + 1] = {0};
    for (uint8_t i = 0; digits[i]; i++)
        values[(uint8_t)digits[i]] = i;
    uint8_t *bytes = arena_allocate(arena, text.size * 6 / 8), *to = bytes;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < text.size; i++) {
        bits = bits << 6 | values[text.at[i]];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            *to++ = (uint8_t)(bits >> bit_count);
        }
    }
    return (Bytes){bytes, (size_t)(to - bytes)};
}

PortableCode read_portable_ptx(Arena *arena, Bytes code)
{
    Bytes comment = last_line(code);
    assert(comment.size >= HEAD_BYTES);
    return (PortableCode){read_base64(arena, (Bytes){comment.at + HEAD_BYTES, comment.size - HEAD_BYTES}),
                          read_flags(comment)};
}
