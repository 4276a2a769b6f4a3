/* Turns a call of an x86 intrinsic into the expression that its row gives. See table.h.
 *
 * <immintrin.h> declares no function, so it costs nothing for the names that a program does not use. At a call, each
 * argument is put in a hidden variable, or stays a constant. The row's text is then parsed in a scope that has the
 * parameters and the types that it mentions. It passes no macro and no warning on its way. */
#include "base/bits.h"
#include "front/builtins/table.h"
#include "front/builtins/x86/table.h"
#include "front/preprocessor/preprocessor.h"
#include "front/tree/constant.h"
#include "ir/intrinsics/x86.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 64 };

typedef struct Parameter {
    const char *name;
    const char *type; /* as a signature has it, up to a space */
    Decl *decl;
} Parameter;

typedef struct Expansion {
    Parser *parser;
    X86Form form;
    SourceLoc loc;
    Parameter parameters[MOST_PARAMETERS];
    uint32_t count;
    Expr *effects; /* checks the processor, and sets the hidden variables */
} Expansion;

static bool is_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && (!text[length] || text[length] == ' ');
}

/* ---- Types ---- */

static const CType *scalar_type(const Expansion *e, char kind, uint32_t bits)
{
    static const CTypeKind signed_kinds[] = {CTYPE_SCHAR, CTYPE_SHORT, CTYPE_INT, CTYPE_LLONG};
    static const CTypeKind unsigned_kinds[] = {CTYPE_UCHAR, CTYPE_USHORT, CTYPE_UINT, CTYPE_ULLONG};
    if (kind == 'f')
        return basic_type(e->parser, bits == 32 ? CTYPE_FLOAT : CTYPE_DOUBLE);
    return basic_type(e->parser, (kind == 'i' ? signed_kinds : unsigned_kinds)[log2_floor(bits / 8)]);
}

static const CType *vector_of(const Expansion *e, const CType *element, uint64_t bits)
{
    return ctype_vector(e->parser->types, element, bits / 8 / element->size, false);
}

/* `shape` is v, x, y or h; anything else leaves the scalar. */
static const CType *shaped(const Expansion *e, const CType *element, char shape)
{
    switch (shape) {
    case 'v': return vector_of(e, element, e->form.width);
    case 'x': return vector_of(e, element, 128);
    case 'y': return vector_of(e, element, 256);
    case 'h': return vector_of(e, element, max_u32(e->form.width / 2, 128));
    default: return element;
    }
}

static const CType *mask_type(const Expansion *e, uint64_t lanes)
{
    return scalar_type(e, 'u', max_u32((uint32_t)lanes, 8));
}

static uint32_t lane_count(const Expansion *e)
{
    return e->form.width / e->form.lane->bits;
}

/* Reads the type that starts the text, if one does, and moves past it. */
static const CType *read_number_type(const Expansion *e, const char **text)
{
    const X86Lane *lane = e->form.lane;
    const CType *own = scalar_type(e, lane->kind, lane->bits);
    char first = *(*text)++;
    switch (first) {
    case 'V': return shaped(e, own, 'v');
    case 'X': return shaped(e, own, 'x');
    case 'H': return shaped(e, own, 'h');
    case 'E': return own;
    case 'I': return shaped(e, scalar_type(e, 'i', lane->bits), 'v');
    case 'U': return shaped(e, scalar_type(e, 'u', lane->bits), 'v');
    case 'K': return mask_type(e, lane_count(e));
    default: break;
    }
    char *end;
    uint32_t bits = (uint32_t)strtoul(*text, &end, 10);
    if (!strchr("iuf", first) || !bits)
        return NULL;
    *text = end + (*end && strchr("vxyh", *end));
    return shaped(e, scalar_type(e, first, bits), *end);
}

static X86Flag flag_named(const char *word)
{
    static const char letters[] = {[X86_NO_FLAG] = '-',      [X86_ZERO_FLAG] = 'Z', [X86_CARRY_FLAG] = 'C',
                                   [X86_NEITHER_FLAG] = 'N', [X86_SIGN_FLAG] = 'S', [X86_OVERFLOW_FLAG] = 'O'};
    const char *letter = word[1] == 'F' ? memchr(letters, *word, sizeof letters) : NULL;
    return letter ? (X86Flag)(letter - letters) : X86_NO_FLAG;
}

static bool is_constant_type(const char *word)
{
    return is_word(word, "imm") || is_word(word, "scale") || is_word(word, "rounding");
}

/* Null if the word names none. */
static const CType *type_named(const Expansion *e, const char *word)
{
    CTypes *types = e->parser->types;
    const CType *nothing = types->basic[CTYPE_VOID];
    if (is_word(word, "void"))
        return nothing;
    if (is_word(word, "from") || is_word(word, "to"))
        return ctype_pointer(types, ctype_qualified(types, nothing, *word == 'f' ? QUALIFIER_CONST : 0));
    if (is_constant_type(word) || flag_named(word))
        return types->basic[CTYPE_INT];
    const CType *type = read_number_type(e, &word);
    if (!type || is_word(word, ""))
        return type;
    if (!is_word(word, "m"))
        return NULL;
    CType *view = ctype_copy(types, type);
    view->may_alias = true;
    view->alignment = 1;
    return view;
}

/* Programs know one vector of integers for each width. */
static const CType *public_type(const Expansion *e, const CType *type)
{
    if (type->kind != CTYPE_VECTOR || !ctype_is_integer(type->element))
        return type;
    return vector_of(e, basic_type(e->parser, CTYPE_LLONG), type->size * 8);
}

static const CType *result_type(const Expansion *e)
{
    return type_named(e, e->form.row->signature);
}

/* A rule's mask has a bit for each lane of the result, if that is a vector. */
static const CType *parameter_type(const Expansion *e, const Parameter *parameter)
{
    const CType *result = result_type(e);
    if (*parameter->name == 'k' && e->form.masking && result->kind == CTYPE_VECTOR)
        return mask_type(e, result->length);
    return type_named(e, parameter->type);
}

/* ---- Parameters ---- */

static void add_parameter_named(Expansion *e, const char *name, const char *type)
{
    assert(e->count < MOST_PARAMETERS);
    e->parameters[e->count++] = (Parameter){.name = name, .type = type};
}

static void list_parameters(Expansion *e)
{
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    const X86Intrinsic *row = e->form.row;
    if (row->forms & (LANES_RISING | LANES_FALLING)) {
        for (uint32_t i = 0, count = lane_count(e); i < count; i++)
            add_parameter_named(
                e, arena_printf(&e->parser->scratch, "e%u", row->forms & LANES_RISING ? i : count - 1 - i), "E");
        return;
    }
    bool has_destination = (row->forms & UPDATES) == UPDATES || is_word(row->signature, "void");
    bool masks_second = e->form.masking == MERGE_MASKED && has_destination;
    if (e->form.masking == MERGE_MASKED && !has_destination && *row->signature != 'K')
        add_parameter_named(e, "merged", row->signature);
    if (e->form.masking && !masks_second)
        add_parameter_named(e, "k", "K");
    uint32_t named = 0;
    for (const char *space = row->signature; (space = strchr(space, ' ')); space++) {
        if (space[1] == '=')
            add_parameter_named(e, "merged", space + 2);
        else
            add_parameter_named(e, space[1] == 'K' ? "k" : names[named++], space + 1);
        if (masks_second && e->count == 1)
            add_parameter_named(e, "k", "K");
    }
    if (e->form.is_rounded)
        add_parameter_named(e, "rounding", "rounding");
}

static Decl *parameter_named(const Expansion *e, const char *name)
{
    for (uint32_t i = 0; i < e->count; i++) {
        if (strcmp(e->parameters[i].name, name) == 0)
            return e->parameters[i].decl;
    }
    return NULL;
}

static Decl *new_constant(const Expansion *e, const char *name, const CType *type, Int128 value)
{
    Decl *decl = new_decl(e->parser, DECL_ENUMERATOR, intern_string(&e->parser->context->names, name), type, e->loc);
    decl->value = value;
    return decl;
}

static bool check_constant(const Expansion *e, const char *type, Expr *argument)
{
    Int128 value;
    if (!require_integer_constant(e->parser, argument, &value))
        return false;
    const char *wanted = NULL;
    if (is_word(type, "scale") && (value < 1 || value > 8 || !is_power_of_two((uint64_t)value)))
        wanted = "1, 2, 4 or 8";
    if (is_word(type, "rounding") && value != X86_ROUND_BY_MODE &&
        (value < X86_ROUND_QUIETLY || value > (X86_ROUND_QUIETLY | X86_ROUND_BY_MODE)))
        wanted = "_MM_FROUND_CUR_DIRECTION, or include _MM_FROUND_NO_EXC";
    if (wanted)
        error_at(e->parser, start_of(argument), "this argument must be %s", wanted);
    return !wanted;
}

static Expr *after_effects(const Expansion *e, Expr *value)
{
    return new_binary(e->parser, EXPR_COMMA, value->type, e->effects, value, e->loc);
}

static bool take_argument(Expansion *e, Parameter *parameter, Expr *argument)
{
    Parser *parser = e->parser;
    const CType *type = parameter_type(e, parameter);
    if (is_constant_type(parameter->type) && !check_constant(e, parameter->type, argument))
        return false;
    /* Programs write a lane's bits as signed and unsigned numbers alike. */
    bool is_integer = ctype_is_integer(type) && ctype_is_integer(argument->type);
    if (!is_integer)
        argument = convert_as_assigned(parser, argument, public_type(e, type), PASSING);
    argument = make_cast(parser, argument, type, argument->loc);
    if (is_error(argument))
        return false;
    CConstant constant;
    if (is_integer && evaluate_scalar(argument, &constant) && constant.kind == CCONSTANT_INTEGER) {
        parameter->decl = new_constant(e, parameter->name, type, constant.integer);
        return true;
    }
    Expr *temporary = make_temporary(parser, type, argument);
    parameter->decl = temporary->decl;
    e->effects = after_effects(e, new_unary(parser, EXPR_CONVERT, basic_type(parser, CTYPE_VOID), temporary, e->loc));
    return true;
}

/* ---- A row's text ---- */

static Decl *constant_named(const Expansion *e, const char *name)
{
    const X86Lane *lane = e->form.lane;
    const CType *type = scalar_type(e, lane->kind == 'u' ? 'u' : 'i', lane->bits);
    Int128 least = lane->kind == 'u' ? 0 : -((Int128)1 << (lane->bits - 1));
    if (strcmp(name, "BITS") == 0 || strcmp(name, "LANES") == 0)
        return new_constant(e, name, basic_type(e->parser, CTYPE_INT), *name == 'B' ? lane->bits : lane_count(e));
    if (strcmp(name, "LEAST") == 0 || strcmp(name, "MOST") == 0)
        return new_constant(e, name, type, *name == 'L' ? least : least + low_bits_mask(lane->bits));
    return NULL;
}

/* Any other name is that of a builtin, of an intrinsic or of the text's own variable. */
static void bind_name(const Expansion *e, Identifier *identifier)
{
    const Name *name = identifier->name;
    Decl *decl = parameter_named(e, name->text);
    if (!decl)
        decl = constant_named(e, name->text);
    const CType *type = decl ? NULL : type_named(e, name->text);
    if (type)
        decl = new_decl(e->parser, DECL_TYPEDEF, name, type, e->loc);
    if (decl)
        bind_decl(e->parser, identifier, decl);
}

/* Makes the text, and a closing parenthesis, the next tokens. */
static void replay_text(const Expansion *e, const char *text)
{
    Parser *parser = e->parser;
    Buffer filled = buffer_make(&parser->scratch);
    for (; *text; text++) {
        if (*text == '@')
            buffer_printf(&filled, e->form.width == 128 ? "_mm" : "_mm%u", e->form.width);
        else if (*text == '#')
            buffer_printf(&filled, strcmp(e->form.lane->name, "si") ? "%s" : "%s%u", e->form.lane->name, e->form.width);
        else
            buffer_u8(&filled, (uint8_t)*text);
    }
    buffer_u8(&filled, ')');
    buffer_fill(&filled, 0, TEXT_PADDING);
    Lexer lexer = {.at = filled.at,
                   .start = filled.at,
                   .end = filled.at + filled.size - TEXT_PADDING,
                   .in_directive = true,
                   .identifiers = &parser->preprocessor->identifiers,
                   .diagnostics = parser->diagnostics};
    TokenArray tokens = take_token_array(parser->preprocessor);
    Token token;
    for (lex(&lexer, &token); token.kind != TOKEN_NEWLINE; lex(&lexer, &token)) {
        if (token.kind == TOKEN_IDENTIFIER)
            token.kind = token.identifier->kind;
        if (token.kind == TOKEN_IDENTIFIER && !look_up_innermost(parser, token.identifier))
            bind_name(e, token.identifier);
        token.loc = e->loc;
        token.flags = 0;
        array_push(parser->preprocessor->arena, &tokens, token);
    }
    replay_tokens(parser, tokens);
    return_token_array(parser->preprocessor, tokens);
}

static Expr *parse_text(const Expansion *e, const char *text)
{
    replay_text(e, text);
    Expr *value = parse_expression(e->parser);
    expect(e->parser, TOKEN_RIGHT_PAREN);
    return value;
}

static Expr *parse_body(const Expansion *e)
{
    const char *text = e->form.row->body;
    if (e->form.row->forms & (LANES_RISING | LANES_FALLING)) {
        Buffer list = buffer_make(&e->parser->scratch);
        for (uint32_t i = 0; i < e->count; i++)
            buffer_printf(&list, i ? ", e%u" : "(V){e%u", i);
        buffer_u8(&list, '}');
        text = buffer_string(&list);
    }
    Expr *value = make_rvalue(e->parser, parse_text(e, text));
    const CType *type = result_type(e);
    if (type->kind == CTYPE_VECTOR && ctype_is_real(value->type))
        return convert_to(e->parser, convert_to(e->parser, value, type->element), type);
    return make_cast(e->parser, value, type, e->loc);
}

/* ---- Instructions ---- */

static Expr *string_value(const Expansion *e, const char *text)
{
    Bytes bytes = {(const uint8_t *)text, strlen(text) + 1};
    return make_rvalue(e->parser, make_string(e->parser, bytes, basic_type(e->parser, CTYPE_CHAR), e->loc));
}

static const char *spell_mnemonic(const Expansion *e, const char *pattern, uint64_t bits)
{
    Buffer text = buffer_make(e->parser->arena);
    for (; *pattern && *pattern != '('; pattern++) {
        if (*pattern == '#')
            buffer_puts(&text, e->form.lane->letters);
        else if (*pattern == '%')
            buffer_u8(&text, "bwdq"[log2_floor(bits / 8)]);
        else if (*pattern == '$')
            buffer_printf(&text, "%u", (uint32_t)bits);
        else
            buffer_u8(&text, (uint8_t)*pattern);
    }
    assert(text.size <= X86_MNEMONIC_SIZE);
    return buffer_string(&text);
}

typedef struct Operands {
    Expr *at[X86_MOST_OPERANDS];
    uint32_t count;
} Operands;

static void add_operand(const Expansion *e, Operands *operands, Expr *operand)
{
    assert(operands->count < X86_MOST_OPERANDS);
    operands->at[operands->count++] = make_rvalue(e->parser, operand);
}

static Operands list_sources(const Expansion *e)
{
    Parser *parser = e->parser;
    Operands operands = {.count = X86_FIRST_SOURCE};
    const char *list = strchr(e->form.row->instruction, '(');
    if (list) {
        replay_text(e, list + 1);
        do
            add_operand(e, &operands, parse_assignment(parser));
        while (accept_token(parser, TOKEN_COMMA));
        expect(parser, TOKEN_RIGHT_PAREN);
        expect(parser, TOKEN_RIGHT_PAREN);
        return operands;
    }
    for (const Parameter *parameter = e->parameters; parameter < e->parameters + e->count; parameter++) {
        if (!parameter->name[1] && *parameter->name != 'k')
            add_operand(e, &operands, make_reference(parser, parameter->decl, e->loc));
    }
    return operands;
}

static Expr *make_instruction(const Expansion *e, const char *mnemonic, Operands operands)
{
    Decl *mask = parameter_named(e, "k"), *merged = parameter_named(e, "merged");
    const Decl *rounding = parameter_named(e, "rounding");
    X86Use use = {.is_masked = mask != NULL,
                  .zeroes = e->form.masking == ZERO_MASKED,
                  .merges = merged != NULL,
                  .gives_mask = *e->form.row->signature == 'K',
                  .flag = flag_named(e->form.row->signature),
                  .rounding = rounding ? rounding->value & 15 : 0};
    operands.at[X86_MNEMONIC_OPERAND] = string_value(e, mnemonic);
    operands.at[X86_USE_OPERAND] = int_literal(e->parser, use.bits, e->loc);
    if (mask)
        add_operand(e, &operands, make_reference(e->parser, mask, e->loc));
    if (merged)
        add_operand(e, &operands, make_reference(e->parser, merged, e->loc));
    return new_builtin(e->parser, BUILTIN_X86_INSTRUCTION, result_type(e), operands.at, operands.count, e->loc);
}

static Expr *make_value(const Expansion *e)
{
    const X86Form *form = &e->form;
    bool prefers_instruction = form->masking || form->is_rounded || form->lane->is_scalar;
    if (form->row->instruction && (!form->row->body || prefers_instruction))
        return make_instruction(e, spell_mnemonic(e, form->row->instruction, form->lane->bits), list_sources(e));
    Expr *value = parse_body(e);
    if (!form->masking)
        return value;
    Operands moved = {.count = X86_FIRST_SOURCE};
    add_operand(e, &moved, value);
    return make_instruction(e, spell_mnemonic(e, "movdqu$", result_type(e)->element->size * 8), moved);
}

/* ---- Calls ---- */

/* The text is none of the program's, so nothing that watches the program may see it. */
static Expr *make_value_unseen(const Expansion *e)
{
    Parser *parser = e->parser;
    References *references = parser->references;
    struct OmpParser *omp = parser->omp;
    SourceLoc previous_loc = parser->previous_loc, previous_end = parser->previous_end;
    WarningState warnings = parser->diagnostics->warnings, earlier_warnings = parser->warnings_before_pragmas;
    parser->references = NULL;
    parser->omp = NULL;
    parser->diagnostics->warnings = parser->warnings_before_pragmas = (WarningState){.ignore_all = true};

    Scope scope = open_scope(parser);
    Expr *value = make_cast(parser, make_value(e), public_type(e, result_type(e)), e->loc);
    close_scope(parser, scope);

    parser->references = references;
    parser->omp = omp;
    parser->previous_loc = previous_loc;
    parser->previous_end = previous_end;
    parser->diagnostics->warnings = warnings;
    parser->warnings_before_pragmas = earlier_warnings;
    return value;
}

static Expr *expand(Expansion *e, const BuiltinCall *call)
{
    Parser *parser = e->parser;
    list_parameters(e);
    if (!check_argument_count(parser, call->count, e->count, e->count, e->loc))
        return error_expr(parser, e->loc);
    Expr *needs[] = {string_value(e, call->name),
                     make_integer(parser, e->form.needs, basic_type(parser, CTYPE_ULLONG), e->loc)};
    e->effects = new_builtin(parser, BUILTIN_NEEDS_FEATURES, basic_type(parser, CTYPE_VOID), needs, 2, e->loc);
    bool is_valid = true;
    for (uint32_t i = 0; i < e->count; i++)
        is_valid &= take_argument(e, &e->parameters[i], call->arguments[i]);
    if (!is_valid || parser->is_stalled)
        return error_expr(parser, e->loc);
    parser->unit->uses_x86_intrinsics = true;
    return after_effects(e, make_value_unseen(e));
}

static bool is_header_included(Parser *parser)
{
    return look_up(find_identifier_string(&parser->preprocessor->identifiers, "__heddle_x86_intrinsics"));
}

Expr *parse_x86_intrinsic(Parser *parser)
{
    BuiltinCall call = {.name = parser->token.identifier->name->text, .loc = parser->token.loc};
    if (*call.name != '_' || !is_header_included(parser))
        return NULL;
    X86Form form;
    bool exists = find_x86_intrinsic(call.name, &form);
    if (!exists && (!explain_missing_intrinsic(call.name) || peek(parser)->kind != TOKEN_LEFT_PAREN))
        return NULL;
    advance(parser);
    SourceLoc opening = parser->token.loc;
    if (!accept_token(parser, TOKEN_LEFT_PAREN))
        return fail_at(parser, call.loc, "the intrinsic '%s' can only be called", call.name);
    call.count = parse_arguments(parser, opening);
    parser->expr_stack.count -= call.count;
    call.arguments = call.count ? parser->expr_stack.at + parser->expr_stack.count : NULL;
    if (!exists)
        return fail_at(parser, call.loc, "the intrinsic '%s' is not supported: %s", call.name,
                       explain_missing_intrinsic(call.name));
    return expand(&(Expansion){.parser = parser, .form = form, .loc = call.loc}, &call);
}
