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

enum { FLAGS_AT = sizeof COMMENT_START - 1, HEAD_BYTES = FLAGS_AT + 2 * 9 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static uint64_t add_to_sum(uint64_t sum, const uint8_t *at, size_t length)
{
    uint64_t word;
    for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        sum = hash_mix(sum, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *at++;
    return hash_mix(sum, word);
}

/* The comment's start, up to its image. A file's line ends may be converted, so they do not count. */
static void write_head(Bytes text, uint32_t flags, Bytes image, char head[HEAD_BYTES + 1])
{
    uint64_t sum = add_to_sum(flags, image.at, image.size);
    const uint8_t *at = text.at, *end = at + text.size;
    for (const uint8_t *line_feed; (line_feed = memchr(at, '\n', (size_t)(end - at))); at = line_feed + 1)
        sum = add_to_sum(sum, at, (size_t)(line_feed - at) - (line_feed > at && line_feed[-1] == '\r'));
    snprintf(head, HEAD_BYTES + 1, COMMENT_START "%08x %08x ", flags, (uint32_t)sum);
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

static void write_comment(uint32_t flags, Bytes image, size_t text_start, Buffer *out)
{
    size_t head_start = out->size, image_start = head_start + HEAD_BYTES;
    buffer_extend(out, HEAD_BYTES);
    write_base64(image, out);
    char head[HEAD_BYTES + 1];
    write_head((Bytes){out->at + text_start, head_start - text_start}, flags,
               (Bytes){out->at + image_start, out->size - image_start}, head);
    memcpy(out->at + head_start, head, HEAD_BYTES);
    buffer_u8(out, '\n');
}

/* Each name keeps its linkage, so that another module may use it or have it too. */
static void keep_named_globals(Module *module)
{
    for_each_global (module, global) {
        if (may_be_named(global))
            global->attributes |= ATTR_USED;
    }
    remove_unused_globals(module);
}

bool write_portable_ptx(Module *module, PortableOptions options, Buffer *out)
{
    assert(module->target.arch == ARCH_NVPTX);
    Context *context = module->context;
    Buffer image = buffer_make(&context->arena), unwanted = image;
    CompileOptions compiling = {.output = OUTPUT_LOADABLE,
                                .opt_level = 2,
                                .has_line_tables = options.has_line_tables,
                                .may_be_incomplete = options.is_relocatable};
    size_t start = out->size;
    (options.is_relocatable ? keep_named_globals : export_named_globals)(module);
    write_stored_module(module, &image);
    if (options.target.arch == ARCH_AMDGPU)
        module = read_stored_module(context, options.target, buffer_bytes(&image));
    if (!module)
        return false;
    if (IS_AMONG(options.target.arch, ARCH_NVPTX, ARCH_AMDGPU)) {
        module->target = options.target;
        export_named_globals(module);
        if (!compile_module(module, &compiling, options.target.arch == ARCH_NVPTX ? out : &unwanted))
            return false;
    }
    write_comment(options.flags, buffer_bytes(&image), start, out);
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

static Bytes image_in(Bytes comment)
{
    return (Bytes){comment.at + HEAD_BYTES, comment.size - HEAD_BYTES};
}

static bool is_comment(Bytes line)
{
    return line.size >= HEAD_BYTES && memcmp(line.at, COMMENT_START, FLAGS_AT) == 0;
}

bool is_portable_ptx(Bytes code)
{
    Bytes comment = last_line(code);
    if (!is_comment(comment))
        return false;
    char head[HEAD_BYTES + 1];
    write_head((Bytes){code.at, (size_t)(comment.at - code.at)}, read_flags(comment), image_in(comment), head);
    return memcmp(head, comment.at, HEAD_BYTES) == 0;
}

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
    assert(is_comment(comment));
    return (PortableCode){read_base64(arena, image_in(comment)), read_flags(comment)};
}

/* ---- Linking ---- */

bool link_portable_ptx(Context *context, const Bytes *codes, size_t count, Buffer *out)
{
    assert(count);
    PortableOptions options = {.target = {.arch = ARCH_NVPTX, .sm = 90}};
    Module *linked = NULL;
    for (size_t i = 0; i < count; i++) {
        PortableCode code = read_portable_ptx(&context->arena, codes[i]);
        Module *module = read_stored_module(context, options.target, code.image);
        if (!module)
            return false;
        options.flags |= code.flags;
        if (linked)
            link_module(linked, module);
        else
            linked = module;
    }
    return !context->diagnostics.error_count && write_portable_ptx(linked, options, out);
}
