/* Names, registers, immediates and addresses in PTX. */
#include "backend/gpu/gpu.h"
#include "backend/ptx/emitter.h"
#include "backend/ptx/ptx.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static Bank bank_of(Type type)
{
    return type_kind(type) == TYPE_I1 ? BANK_PREDICATE : element_bits(type) == 64 ? BANK_DOUBLE : BANK_WORD;
}

PtxRegister new_register(Emitter *e, Type type)
{
    Bank bank = bank_of(type);
    PtxRegister first = (e->register_counts[bank] + 1) << 2 | bank;
    e->register_counts[bank] += type_lanes(type);
    return first;
}

PtxRegister new_half_register(Emitter *e)
{
    return ++e->register_counts[BANK_HALF] << 2 | BANK_HALF;
}

const char *space_suffix(AddressSpace space)
{
    static const char *const suffixes[] = {
        [SPACE_GENERIC] = "",        [SPACE_GLOBAL] = ".global", [SPACE_SHARED] = ".shared",
        [SPACE_CONSTANT] = ".const", [SPACE_PRIVATE] = ".local", [SPACE_KERNEL_PARAM] = ".param"};
    return space < COUNT_OF(suffixes) && suffixes[space] ? suffixes[space] : "";
}

static bool is_reserved(const char *name)
{
    static const char *const words[] = {"_", "WARP_SZ", "function_name", "generic", "inlined_at"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (*name == *words[i] && strcmp(name, words[i]) == 0)
            return true;
    }
    return false;
}

size_t spell_for_ptx(const char *name, char *spelling)
{
    char *to = spelling;
    for (size_t i = 0; name[i]; i++) {
        uint8_t c = (uint8_t)name[i];
        bool is_plain = c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z') || (i && c >= '0' && c <= '9');
        if (is_plain && (i || !is_reserved(name)))
            *to++ = (char)c;
        else
            to += snprintf(to, PTX_ESCAPE_LENGTH + 1, "$%02X", c);
    }
    *to = '\0';
    return (size_t)(to - spelling);
}

static void write_name(Buffer *out, const Name *name)
{
    size_t start = out->size;
    char *room = (char *)buffer_extend(out, (size_t)PTX_ESCAPE_LENGTH * name->length + 1);
    out->size = start + spell_for_ptx(name->text, room);
}

static void write_number(Buffer *out, int64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        digits[--first] = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (number < 0)
        digits[--first] = '-';
    buffer_append(out, digits + first, sizeof digits - first);
}

static void write_immediate(Emitter *e, Type type, uint64_t bits)
{
    if (type_kind(type) == TYPE_F32)
        buffer_printf(e->out, "0f%08" PRIX64, bits);
    else if (type_kind(type) == TYPE_F64)
        buffer_printf(e->out, "0d%016" PRIX64, bits);
    else if (bits == (uint64_t)INT64_MIN)
        buffer_puts(e->out, "0x8000000000000000");
    else
        write_number(e->out, sign_extend(bits, element_bits(type)));
}

static bool is_kernel_aggregate(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_PARAM &&
           fn->global->signature->params[inst_of(fn, value)->detail].passing == PASS_BY_VALUE;
}

/* Where the thing that `value` names lies, or SPACE_GENERIC if it names nothing in memory. */
static AddressSpace home_space(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_GLOBAL && global_of(fn, value)->kind == GLOBAL_VARIABLE)
        return global_of(fn, value)->space ? global_of(fn, value)->space : SPACE_GLOBAL;
    if (is_kernel_aggregate(fn, value))
        return (AddressSpace)SPACE_KERNEL_PARAM;
    return op_of(fn, value) == OP_SLOT ? SPACE_PRIVATE : SPACE_GENERIC;
}

static void write_symbol(Emitter *e, Value value)
{
    if (op_of(e->fn, value) == OP_GLOBAL)
        ptx_write(e, "%g", global_of(e->fn, value));
    else if (op_of(e->fn, value) == OP_SLOT)
        ptx_write(e, "$slot%u", value);
    else
        ptx_write(e, "$param%u", inst_of(e->fn, value)->detail);
}

static void materialize(Emitter *e, Value value, PtxRegister to)
{
    const Function *fn = e->fn;
    Type type = type_of(fn, value);
    if (op_of(fn, value) == OP_CONST || op_of(fn, value) == OP_WIDE_CONST) {
        for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
            ptx_write(e, "\tmov.%t %r, ", type, lane_register(to, lane));
            write_immediate(e, type, const_lane(fn, value, lane));
            ptx_write(e, ";\n");
        }
    } else if (op_of(fn, value) == OP_GLOBAL || home_space(fn, value)) {
        ptx_write(e, "\tmov.u64 %r, ", to);
        write_symbol(e, value);
        ptx_write(e, ";\n");
        if (op_of(fn, value) == OP_GLOBAL && immediate_of(fn, value))
            ptx_statement(e, "add.s64 %r, %r, %D", to, to, (int64_t)immediate_of(fn, value));
        if (home_space(fn, value) != type_space(type))
            ptx_statement(e, "cvta%s.u64 %r, %r", space_suffix(home_space(fn, value)), to, to);
    }
}

PtxRegister register_of(Emitter *e, Value value)
{
    if (e->registers[value])
        return e->registers[value];
    e->registers[value] = new_register(e, type_of(e->fn, value));
    if (is_floating(e->fn, value)) {
        Buffer *body = e->out;
        e->out = &e->prologue;
        materialize(e, value, e->registers[value]);
        e->out = body;
    }
    return e->registers[value];
}

void write_lane(Emitter *e, Value vector, uint32_t lane)
{
    const Function *fn = e->fn;
    while (op_of(fn, vector) == OP_INSERT) {
        bool is_hit = immediate_of(fn, operand(fn, vector, 2)) == lane;
        vector = operand(fn, vector, is_hit);
        lane = is_hit ? 0 : lane;
    }
    Type type = type_of(fn, vector);
    if ((is_const(fn, vector) || op_of(fn, vector) == OP_WIDE_CONST) && type_kind(type) != TYPE_I1)
        write_immediate(e, type, const_lane(fn, vector, lane));
    else
        ptx_write(e, "%r", lane_register(register_of(e, vector), lane));
}

PtxAddress address_of(const Function *fn, Value pointer)
{
    enum { OFFSET_BITS = 24 };
    AddressSpace space = type_space(type_of(fn, pointer));
    PtxAddress address = {.base = pointer};
    while (op_of(fn, address.base) == OP_PTR_ADD && is_const(fn, operand(fn, address.base, 1))) {
        int64_t offset = signed_const(fn, operand(fn, address.base, 1));
        if (!fits_signed(offset, OFFSET_BITS) || !fits_signed(address.offset + offset, OFFSET_BITS))
            break;
        address = (PtxAddress){.base = operand(fn, address.base, 0), .offset = address.offset + offset};
    }
    Value named = op_of(fn, address.base) == OP_SPACE_CAST ? operand(fn, address.base, 0) : address.base;
    int64_t own_offset = op_of(fn, named) == OP_GLOBAL ? (int64_t)immediate_of(fn, named) : 0;
    if (space && home_space(fn, named) == space && fits_signed(own_offset, OFFSET_BITS))
        return (PtxAddress){named, address.offset + own_offset, true};
    return address;
}

void write_address(Emitter *e, PtxAddress address)
{
    ptx_write(e, "[");
    if (address.is_named)
        write_symbol(e, address.base);
    else
        ptx_write(e, "%r", register_of(e, address.base));
    ptx_write(e, address.offset ? "+%D]" : "]", address.offset);
}

static const char *move_suffix(Type type)
{
    static const char *const suffixes[] = {[BANK_PREDICATE] = "pred", [BANK_WORD] = "b32", [BANK_DOUBLE] = "b64"};
    return type_kind(type) == TYPE_F32 ? "f32" : type_kind(type) == TYPE_F64 ? "f64" : suffixes[bank_of(type)];
}

static void write_formatted(Emitter *e, const char *format, va_list arguments)
{
    static const char *const bank_prefixes[] = {
        [BANK_PREDICATE] = "%p", [BANK_HALF] = "%h", [BANK_WORD] = "%r", [BANK_DOUBLE] = "%rd"};
    for (; *format; format++) {
        if (*format != '%') {
            buffer_u8(e->out, (uint8_t)*format);
            continue;
        }
        switch (*++format) {
        case 's': buffer_puts(e->out, va_arg(arguments, const char *)); break;
        case 'u': write_number(e->out, va_arg(arguments, uint32_t)); break;
        case 'D': write_immediate(e, TYPE_I64, (uint64_t)va_arg(arguments, int64_t)); break;
        case 'g': write_name(e->out, va_arg(arguments, const Global *)->name); break;
        case 'b': ptx_write(e, "$L%u", va_arg(arguments, Block)); break;
        case 'v': write_lane(e, va_arg(arguments, Value), 0); break;
        case 'a': write_address(e, address_of(e->fn, va_arg(arguments, Value))); break;
        case 't': buffer_puts(e->out, move_suffix((Type)va_arg(arguments, int))); break;
        case 'r': {
            PtxRegister written = va_arg(arguments, PtxRegister);
            buffer_puts(e->out, bank_prefixes[written & 3]);
            write_number(e->out, written >> 2);
            break;
        }
        default: buffer_u8(e->out, '%'); break;
        }
    }
}

void ptx_write(Emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(e, format, arguments);
    va_end(arguments);
}

void ptx_statement(Emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_u8(e->out, '\t');
    write_formatted(e, format, arguments);
    buffer_append(e->out, ";\n", 2);
    va_end(arguments);
}

void refuse_on_ptx(Emitter *e, Value value, const char *what)
{
    report_error(&e->module->context->diagnostics, loc_of(e->fn, value), "%s is not supported on %s", what,
                 target_processor_name(e->module->target));
}
