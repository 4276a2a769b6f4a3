/* Types, names and constants as LLVM's text. */
#include "base/floats.h"
#include "ir/text/printer.h"
#include "ir/text/spelling.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static void print_type(Buffer *out, Type type)
{
    if (is_vector(type))
        print_ir(out, NULL, "<%u x %t>", type_lanes(type), element_type(type));
    else if (!is_pointer(type))
        buffer_puts(out, type == TYPE_TUPLE ? "tuple" : kind_words[type]);
    else if (type_space(type) == SPACE_GENERIC)
        buffer_puts(out, "ptr");
    else
        buffer_printf(out, "ptr addrspace(%u)", type_space(type));
}

static void print_mangled_type(Buffer *out, Type type)
{
    if (is_vector(type))
        buffer_printf(out, "v%u", type_lanes(type));
    if (is_pointer(type))
        buffer_printf(out, "p%u", type_space(type));
    else
        buffer_printf(out, "%s%u",
                      is_integer(type)               ? "i"
                      : type_kind(type) == TYPE_BF16 ? "bf"
                                                     : "f",
                      element_bits(type));
}

void print_quoted(Buffer *out, Bytes text)
{
    buffer_u8(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.at[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            buffer_printf(out, "\\%02X", c);
        else
            buffer_u8(out, c);
    }
    buffer_u8(out, '"');
}

static void print_global_name(Buffer *out, const Global *global)
{
    const Name *name = global->name;
    size_t plain = strspn(name->text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
    buffer_u8(out, '@');
    if (plain == name->length && (name->text[0] > '9' || name->text[0] == '.'))
        buffer_puts(out, name->text);
    else
        print_quoted(out, (Bytes){(const uint8_t *)name->text, name->length});
}

/* Short decimals that are exact are easier to read than the bits. */
static void print_double(Buffer *out, double number)
{
    double scaled = number * 64;
    if (scaled > -6.4e4 && scaled < 6.4e4 && scaled == (double)(int32_t)scaled) {
        uint32_t sixty_fourths = (uint32_t)(scaled < 0 ? -scaled : scaled), digits = 6;
        uint32_t millionths = sixty_fourths % 64 * (1000000 / 64);
        for (; digits > 1 && millionths % 10 == 0; digits--)
            millionths /= 10;
        buffer_printf(out, "%s%u.%0*u", double_to_bits(number) >> 63 ? "-" : "", sixty_fourths / 64, (int)digits,
                      millionths);
    } else {
        buffer_printf(out, "0x%016" PRIX64, double_to_bits(number));
    }
}

static void print_scalar(Buffer *out, Type type, uint64_t low, uint64_t high)
{
    switch (type_kind(type)) {
    case TYPE_I1: buffer_puts(out, low ? "true" : "false"); break;
    case TYPE_I128:
        if (high == (uint64_t)((int64_t)low >> 63))
            buffer_printf(out, "%" PRId64, (int64_t)low);
        else
            buffer_printf(out, "u0x%016" PRIX64 "%016" PRIX64, high, low);
        break;
    case TYPE_F16: buffer_printf(out, "0xH%04" PRIX64, low); break;
    case TYPE_BF16: buffer_printf(out, "0xR%04" PRIX64, low); break;
    case TYPE_F32: print_double(out, widen_float((uint32_t)low, SINGLE_FORMAT)); break;
    case TYPE_F64: print_double(out, double_from_bits(low)); break;
    case TYPE_F80: buffer_printf(out, "0xK%04" PRIX64 "%016" PRIX64, high, low); break;
    case TYPE_F128: buffer_printf(out, "0xL%016" PRIX64 "%016" PRIX64, low, high); break;
    case TYPE_PTR:
    case TYPE_PTR32:
        if (low)
            print_ir(out, NULL, "inttoptr (%t %D to %t)", as_integer(type), sign_extend(low, element_bits(type)), type);
        else
            buffer_puts(out, "null");
        break;
    default:
        assert(IS_AMONG(type_kind(type), TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64));
        buffer_printf(out, "%" PRId64, sign_extend(low, element_bits(type)));
        break;
    }
}

static void print_wide_constant(Buffer *out, Type type, Bytes bytes)
{
    Type element = element_type(type);
    size_t size = type_size(element);
    for (size_t lane = 0; lane < type_lanes(type); lane++) {
        uint64_t words[2] = {0};
        memcpy(words, bytes.at + lane * size, size);
        if (is_vector(type))
            print_ir(out, NULL, "%s%t ", lane ? ", " : "<", element);
        print_scalar(out, element, words[0], words[1]);
    }
    if (is_vector(type))
        buffer_u8(out, '>');
}

static void print_value(Buffer *out, const Function *fn, Value value)
{
    Type type = type_of(fn, value);
    uint64_t bits = immediate_of(fn, value);
    switch (op_of(fn, value)) {
    case OP_CONST:
        if (!is_vector(type)) {
            print_scalar(out, type, bits, 0);
        } else if (bits) {
            print_ir(out, fn, "splat (%t ", element_type(type));
            print_scalar(out, element_type(type), bits, 0);
            buffer_u8(out, ')');
        } else {
            buffer_puts(out, "zeroinitializer");
        }
        break;
    case OP_WIDE_CONST: print_wide_constant(out, type, wide_const_bytes(fn, value)); break;
    case OP_UNDEF: buffer_puts(out, "undef"); break;
    case OP_GLOBAL:
        if (bits)
            print_ir(out, fn, "getelementptr (i8, %t %g, i64 %D)", type, global_of(fn, value), (int64_t)bits);
        else
            print_global_name(out, global_of(fn, value));
        break;
    case OP_BLOCK_ADDRESS:
        if (block_info(fn, inst_of(fn, value)->detail)->is_removed)
            print_global_name(out, fn->global);
        else
            print_ir(out, fn, "blockaddress(%g, %b)", fn->global, inst_of(fn, value)->detail);
        break;
    default: buffer_printf(out, "%%v%u", value); break;
    }
}

void print_ir(Buffer *out, const Function *fn, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            buffer_u8(out, (uint8_t)*format);
            continue;
        }
        switch (*++format) {
        case 's': buffer_puts(out, va_arg(arguments, const char *)); break;
        case 'u': buffer_printf(out, "%u", va_arg(arguments, uint32_t)); break;
        case 'U': buffer_printf(out, "%" PRIu64, va_arg(arguments, uint64_t)); break;
        case 'D': buffer_printf(out, "%" PRId64, va_arg(arguments, int64_t)); break;
        case 't': print_type(out, (Type)va_arg(arguments, int)); break;
        case 'm': print_mangled_type(out, (Type)va_arg(arguments, int)); break;
        case 'g': print_global_name(out, va_arg(arguments, const Global *)); break;
        case 'b': buffer_printf(out, "%%b%u", va_arg(arguments, Block)); break;
        case 'q': {
            const char *text = va_arg(arguments, const char *);
            print_quoted(out, (Bytes){(const uint8_t *)text, strlen(text)});
            break;
        }
        default: {
            Value value = resolve(fn, va_arg(arguments, Value));
            if (*format == 'V')
                print_ir(out, fn, "%t ", type_of(fn, value));
            print_value(out, fn, value);
            break;
        }
        }
    }
    va_end(arguments);
}

static const char *extension_word(const Param *param)
{
    if (!is_integer(param->type) || is_vector(param->type))
        return NULL;
    return param->attributes & PARAM_SIGN_EXTENDED   ? "signext"
           : param->attributes & PARAM_ZERO_EXTENDED ? "zeroext"
                                                     : NULL;
}

void print_results(Buffer *out, const Signature *signature, bool with_attributes)
{
    if (signature->result_count <= 1) {
        if (with_attributes && signature->result_count && extension_word(signature->results))
            print_ir(out, NULL, "%s ", extension_word(signature->results));
        print_type(out, signature_result(signature));
        return;
    }
    for (uint32_t i = 0; i < signature->result_count; i++)
        print_ir(out, NULL, "%s%t", i ? ", " : "{ ", signature->results[i].type);
    buffer_puts(out, " }");
}

void print_param(Buffer *out, const Param *param)
{
    print_type(out, param->type);
    if (extension_word(param))
        print_ir(out, NULL, " %s", extension_word(param));
    if (is_pointer(param->type))
        print_ir(out, NULL, "%s%s", param->attributes & PARAM_NOALIAS ? " noalias" : "",
                 param->attributes & PARAM_NONNULL ? " nonnull" : "");
    if (param->passing != PASS_DIRECT) {
        const char *word = param->passing == PASS_RESULT               ? "sret"
                           : type_space(param->type) == SPACE_CONSTANT ? "byref"
                                                                       : "byval";
        print_ir(out, NULL, " %s([%U x i8]) align %u", word, param->layout.size, max_u32(param->layout.align, 1));
    }
}
