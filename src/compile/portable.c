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

/* Blanks do not count, since a file's line ends may be converted. */
static uint32_t checksum(Bytes text)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.at[i] > ' ')
            sum = sum * 33 + text.at[i];
    }
    return sum;
}

static bool is_named_by_host(const Global *global)
{
    if (!global->is_defined)
        return false;
    if (global->kind == GLOBAL_FUNCTION)
        return global->attributes & ATTR_KERNEL;
    return global->space != SPACE_SHARED && (!global_is_local(global) || global->attributes & ATTR_USED);
}

/* ---- Writing ---- */

static void write_base64(Bytes bytes, Buffer *out)
{
    size_t count = (bytes.size * 8 + 5) / 6;
    uint8_t *to = buffer_extend(out, count);
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | bytes.at[i];
        for (bit_count += 8; bit_count >= 6; bit_count -= 6)
            *to++ = (uint8_t)digits[bits >> (bit_count - 6) & 63];
    }
    if (bit_count)
        *to = (uint8_t)digits[bits << (6 - bit_count) & 63];
}

bool write_portable_ptx(Module *module, Target target, uint32_t flags, Buffer *out)
{
    Context *context = module->context;
    for_each_global (module, global) {
        if (is_named_by_host(global))
            global->attributes |= ATTR_USED;
        else if (global->is_defined && !global_is_local(global))
            global->linkage = LINKAGE_INTERNAL;
    }
    remove_unused_globals(module);
    Buffer image = buffer_make(&context->arena);
    write_stored_module(module, &image);

    CudaSource source = {.target = target};
    Bytes text = {0};
    array_push(&context->arena, &source.images, buffer_bytes(&image));
    bool has_code = IS_AMONG(target.arch, ARCH_NVPTX, ARCH_AMDGPU);
    if (has_code && !(list_portable_symbols(context, &source) && compile_cuda(context, &source, &text)))
        return false;
    if (target.arch != ARCH_NVPTX)
        text.size = 0;
    buffer_append(out, text.at, text.size);
    buffer_printf(out, COMMENT_HEAD, flags, checksum(text));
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

bool list_portable_symbols(Context *context, CudaSource *source)
{
    assert(source->images.count == 1);
    Module *module = read_stored_module(context, source->target, source->images.at[0]);
    if (!module)
        return false;
    for_each_global (module, global) {
        if (is_named_by_host(global))
            array_push(&context->arena, &source->symbols,
                       (CudaSymbol){.name = global->name->text, .is_kernel = global->kind == GLOBAL_FUNCTION});
    }
    for_each_function (module, fn)
        function_release(fn);
    return true;
}
