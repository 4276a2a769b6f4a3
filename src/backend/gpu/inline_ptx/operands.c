/* The tokens, modifiers and operands of inline PTX. */
#include "backend/gpu/inline_ptx/reader.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void inline_fail(InlineReader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!r->fault)
        r->fault = arena_vprintf(r->arena, format, arguments);
    va_end(arguments);
}

/* ---- Tokens ---- */

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *comment_end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static bool continues_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

const char *inline_advance(InlineReader *r)
{
    const char *previous = r->token, *start = skip_space(r->next);
    start += strncmp(start, "%%", 2) == 0;
    const char *end = start + (*start != '\0');
    bool is_number = isdigit((unsigned char)*start);
    if (continues_word(*start) || *start == '%' || *start == '.') {
        while (continues_word(*end) || (is_number && *end == '.'))
            end++;
    }
    r->token = arena_printf(r->arena, "%.*s", (int)(end - start), start);
    r->next = end;
    return previous;
}

bool inline_accept(InlineReader *r, const char *token)
{
    if (r->fault || strcmp(r->token, token) != 0)
        return false;
    inline_advance(r);
    return true;
}

void inline_expect(InlineReader *r, const char *token)
{
    if (!inline_accept(r, token))
        inline_fail(r, "expected '%s' before '%s'", token, r->token);
}

/* ---- Modifiers ---- */

bool inline_take(InlineReader *r, const char *modifier)
{
    for (uint32_t i = 0; i < r->modifiers.count; i++) {
        if (strcmp(r->modifiers.at[i], modifier) == 0) {
            memmove(r->modifiers.at + i, r->modifiers.at + i + 1, (--r->modifiers.count - i) * sizeof(char *));
            return true;
        }
    }
    return false;
}

int inline_take_choice(InlineReader *r, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (inline_take(r, choices[i]))
            return i;
    }
    return -1;
}

int inline_require_choice(InlineReader *r, const char *const *choices)
{
    int choice = inline_take_choice(r, choices);
    if (choice >= 0)
        return choice;
    inline_fail(r, "'%s' is not supported without a modifier such as '%s'", r->mnemonic, choices[0]);
    return 0;
}

bool inline_type_named(const char *name, InlineType *type)
{
    static const struct {
        const char *name;
        Type type;
    } others[] = {{".pred", TYPE_I1}, {".f16", TYPE_F16}, {".bf16", TYPE_BF16}, {".f32", TYPE_F32}, {".f64", TYPE_F64}};
    *type = (InlineType){.type = vector_type(TYPE_F16, 2)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (strcmp(name, others[i].name) == 0) {
            type->type = others[i].type;
            return true;
        }
    }
    if (name[0] != '.' || !name[1] || !strchr("bus", name[1]))
        return strcmp(name, ".f16x2") == 0;
    char *end;
    uint64_t bits = strtoul(name + 2, &end, 10);
    if (*end || bits < 8 || bits > 64 || !is_power_of_two(bits))
        return false;
    *type = (InlineType){integer_type((uint32_t)bits), name[1] == 's'};
    return true;
}

InlineType inline_take_type(InlineReader *r)
{
    InlineType type;
    for (uint32_t i = 0; i < r->modifiers.count; i++) {
        if (inline_type_named(r->modifiers.at[i], &type)) {
            inline_take(r, r->modifiers.at[i]);
            return type;
        }
    }
    inline_fail(r, "'%s' lacks a type that is supported", r->mnemonic);
    return INLINE_WORD;
}

/* ---- Operands ---- */

static bool is_numbered_by(const char *name, const InlineRegister *family)
{
    size_t stem = strlen(family->name);
    if (strncmp(name, family->name, stem) != 0 || !isdigit((unsigned char)name[stem]))
        return false;
    char *end;
    return strtoul(name + stem, &end, 10) < family->numbered && !*end;
}

/* INLINE_SINK if there is none. */
static int find_register(InlineReader *r, const char *name)
{
    int found = INLINE_SINK;
    for (uint32_t i = 0; i < r->registers.count; i++) {
        const InlineRegister *known = &r->registers.at[i];
        bool matches = known->numbered ? is_numbered_by(name, known) : strcmp(known->name, name) == 0;
        if (matches && (found < 0 || known->depth >= r->registers.at[found].depth))
            found = (int)i;
    }
    if (found < 0 || !r->registers.at[found].numbered)
        return found;
    InlineRegister member = {name, .depth = r->registers.at[found].depth, .value = r->registers.at[found].value};
    array_push(r->arena, &r->registers, member);
    return (int)r->registers.count - 1;
}

int inline_read_result(InlineReader *r)
{
    const char *name = inline_advance(r);
    int result = find_register(r, name);
    if (result == INLINE_SINK && strcmp(name, "_") != 0)
        inline_fail(r, "'%s' is not a register that can be written", name);
    return result;
}

Value inline_lane(InlineReader *r)
{
    Value lane = build_intrinsic(&r->b, INTRINSIC_LANE_ID, TYPE_I32, (ValueList){0});
    return build_binary_const(&r->b, OP_AND, lane, INLINE_WARP_SIZE - 1);
}

static Value read_lane_mask(InlineReader *r, const char *relation)
{
    /* Each is the sum of a constant and the lane's own bit times a factor. */
    static const struct {
        const char *relation;
        int32_t factor, constant;
    } masks[] = {{"eq", 1, 0}, {"lt", 1, -1}, {"le", 2, -1}, {"ge", -1, 0}, {"gt", -2, 0}};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        if (strcmp(relation, masks[i].relation) == 0) {
            Value bits = build_binary(&r->b, OP_SHL, const_int(r->b.fn, TYPE_I32, masks[i].factor), inline_lane(r));
            return build_binary_const(&r->b, OP_ADD, bits, masks[i].constant);
        }
    }
    return NO_VALUE;
}

static Value read_special(InlineReader *r, const char *name)
{
    static const struct {
        const char *name;
        Intrinsic intrinsic;
    } geometry[] = {{"%tid", INTRINSIC_THREAD_ID},
                    {"%ntid", INTRINSIC_BLOCK_SIZE},
                    {"%ctaid", INTRINSIC_BLOCK_ID},
                    {"%nctaid", INTRINSIC_GRID_SIZE}};
    static const char *const axes[] = {".x", ".y", ".z"};
    static const char mask_prefix[] = "%lanemask_";
    for (size_t i = 0; i < COUNT_OF(geometry); i++) {
        for (uint32_t axis = 0; axis < COUNT_OF(axes) && strcmp(name, geometry[i].name) == 0; axis++) {
            if (inline_accept(r, axes[axis]))
                return build_intrinsic(&r->b, geometry[i].intrinsic, TYPE_I32,
                                       VALUES(const_int(r->b.fn, TYPE_I32, axis)));
        }
    }
    if (strcmp(name, "%laneid") == 0)
        return inline_lane(r);
    if (strcmp(name, "WARP_SZ") == 0)
        return const_int(r->b.fn, TYPE_I32, INLINE_WARP_SIZE);
    if (strcmp(name, "%clock") == 0 || strcmp(name, "%clock64") == 0 || strcmp(name, "%globaltimer") == 0)
        return build_intrinsic(&r->b, INTRINSIC_CLOCK, TYPE_I64, (ValueList){0});
    return starts_with(name, mask_prefix) ? read_lane_mask(r, name + strlen(mask_prefix)) : NO_VALUE;
}

/* Not strtod, which follows the host program's locale. Exact while the digits fit a double. */
static Value read_decimal(InlineReader *r, const char *text)
{
    enum { MOST_EXACT_CHARACTERS = 16 };
    double digits = 0, scale = 1;
    const char *point = strchr(text, '.');
    if (strlen(text) > MOST_EXACT_CHARACTERS || text[strspn(text, "0123456789.")] || strchr(point + 1, '.'))
        return NO_VALUE;
    for (const char *at = text; *at; at++) {
        digits = at == point ? digits : digits * 10 + (*at - '0');
        scale *= at > point ? 10 : 1;
    }
    return const_float(r->b.fn, TYPE_F64, digits / scale);
}

static Value read_literal(InlineReader *r, const char *text)
{
    if (strchr(text, '.'))
        return read_decimal(r, text);
    int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    char *end;
    uint64_t bits = prefix == 'f' || prefix == 'd' || prefix == 'b' ? strtoull(text + 2, &end, prefix == 'b' ? 2 : 16)
                                                                    : strtoull(text, &end, 0);
    if (*end && strcmp(end, "U") != 0)
        return NO_VALUE;
    if (prefix == 'f')
        return const_bits(r->b.fn, TYPE_F32, (uint32_t)bits);
    return const_bits(r->b.fn, prefix == 'd' ? TYPE_F64 : TYPE_I64, bits);
}

static Value as_bits(InlineReader *r, Value value)
{
    return build_reinterpret(&r->b, integer_type(type_bits(type_of(r->b.fn, value))), value);
}

static Value flushed(InlineReader *r, Value x)
{
    enum { EXPONENT = 0x7f800000 };
    if (!r->flushes || type_of(r->b.fn, x) != TYPE_F32)
        return x;
    Builder *b = &r->b;
    Value bits = as_bits(r, x),
          is_tiny = build_compare_const(b, ICMP_EQ, build_binary_const(b, OP_AND, bits, EXPONENT), 0);
    return build_reinterpret(b, TYPE_F32,
                             build_select(b, is_tiny, build_binary_const(b, OP_AND, bits, INT32_MIN), bits));
}

static Value read_untyped_source(InlineReader *r)
{
    bool is_negative = inline_accept(r, "-");
    const char *text = inline_advance(r);
    Value value = NO_VALUE;
    if (isdigit((unsigned char)text[0])) {
        value = read_literal(r, text);
    } else if (!is_negative) {
        int known = find_register(r, text);
        value = known == INLINE_SINK ? read_special(r, text) : r->registers.at[known].value;
    }
    if (!value) {
        inline_fail(r, "the operand '%s' is not supported", text);
        return const_int(r->b.fn, TYPE_I64, 0);
    }
    if (!is_negative)
        return value;
    return is_float(type_of(r->b.fn, value)) ? build_unary(&r->b, OP_FNEG, value) : build_negate(&r->b, value);
}

Value inline_read_source(InlineReader *r, InlineType type)
{
    Builder *b = &r->b;
    bool is_inverted = type.type == TYPE_I1 && inline_accept(r, "!");
    Value value = read_untyped_source(r);
    Type found = type_of(b->fn, value);
    if (is_float(found) && is_float(type.type) && !is_vector(type.type))
        return flushed(
            r, build_convert(b, type_bits(found) < type_bits(type.type) ? OP_FPEXT : OP_FPTRUNC, type.type, value));
    if (type_bits(found) < type_bits(type.type))
        inline_fail(r, "an operand of '%s' is narrower than its type", r->mnemonic);
    value = build_resize(b, integer_type(type_bits(type.type)), as_bits(r, value), false);
    return is_inverted ? build_not(b, value) : flushed(r, build_reinterpret(b, type.type, value));
}

Value inline_next_source(InlineReader *r, InlineType type)
{
    inline_expect(r, ",");
    return inline_read_source(r, type);
}

void inline_set(InlineReader *r, int result, Value value, bool is_signed)
{
    if (result == INLINE_SINK)
        return;
    Value *held = &r->registers.at[result].value, bits = as_bits(r, flushed(r, value));
    Type type = type_of(r->b.fn, *held);
    if (!is_integer(type) || type_bits(type) < type_bits(type_of(r->b.fn, bits))) {
        inline_fail(r, "the result of '%s' does not fit its register", r->mnemonic);
        return;
    }
    bits = build_resize(&r->b, type, bits, is_signed);
    *held = r->guard ? build_select(&r->b, r->guard, bits, *held) : bits;
}
