/* `declare variant` and `dispatch`: calls that go to another function in some contexts. */
#include "front/declaration.h"
#include "front/omp/omp_parser.h"
#include "ir/target.h"

enum { ARCH_COUNT = ARCH_AMDGPU + 1 };

typedef struct OmpVariant {
    SourceLoc loc;
    OmpSelector selector;
    Decl *function;
    Array(const Name *) translated_names; /* the parameters that need device pointers */
    IndexArray translated;                /* their positions */
} OmpVariant;

/* ---- Declaring ---- */

static void parse_adjustment(Parser *parser, OmpVariant *variant)
{
    bool translates = omp_parse_keyword(parser, "adjustment", WORDS("nothing", "need_device_ptr")) == 1;
    expect(parser, TOKEN_COLON);
    do {
        Identifier *parameter = expect_identifier(parser);
        if (parameter && translates)
            array_push(parser->arena, &variant->translated_names, parameter->name);
    } while (accept_token(parser, TOKEN_COMMA));
}

static OmpVariant *parse_variant_clauses(Parser *parser, SourceLoc loc)
{
    OmpVariant *variant = arena_new(parser->arena, OmpVariant);
    uint32_t match_count = 0;
    variant->loc = loc;
    while (!at_pragma_end(parser)) {
        accept_token(parser, TOKEN_COMMA);
        bool is_match = omp_parse_keyword(parser, "clause of 'declare variant'", WORDS("match", "adjust_args")) == 0;
        match_count += is_match;
        expect(parser, TOKEN_LEFT_PAREN);
        if (is_match)
            variant->selector = omp_parse_selector(parser);
        else
            parse_adjustment(parser, variant);
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    if (match_count != 1)
        error_at(parser, loc, "'declare variant' needs one 'match' clause");
    else if (variant->selector.condition)
        error_at(parser, loc, "a variant whose selector is decided at run time is not supported");
    else if (variant->translated_names.count && !(variant->selector.constructs & LEAF(DISPATCH)))
        error_at(parser, loc, "'adjust_args' needs the selector 'construct={dispatch}'");
    return variant;
}

void omp_parse_declare_variant(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Identifier *name = expect(parser, TOKEN_LEFT_PAREN) ? expect_identifier(parser) : NULL;
    if (!name || !expect(parser, TOKEN_RIGHT_PAREN))
        return;
    OmpVariant *variant = parse_variant_clauses(parser, loc);
    variant->function = name->decl;
    if (!name->decl || name->decl->kind != DECL_FUNCTION)
        error_at(parser, loc, "'%s' is not a declared function", name->name->text);
    else if (parser->options->openmp)
        array_push(&parser->scratch, &parser->omp->pending_variants, variant);
}

static void add_variant(Parser *parser, Decl *base, OmpVariant *variant)
{
    variant->function->is_mentioned = base->is_mentioned = true;
    if (base == variant->function)
        error_at(parser, variant->loc, "'%s' cannot be a variant of itself", base->name->text);
    else if (!ctypes_compatible(base->type, variant->function->type) || base->type->is_variadic)
        error_at(parser, variant->loc, "'%s' and its variant must have the same type, without '...'", base->name->text);
    else
        array_push(parser->arena, &omp_info(parser, base)->variants, variant);
}

static void find_translated_parameter(Parser *parser, OmpVariant *variant, const Name *name,
                                      const ParameterList *parameters)
{
    for (uint32_t i = 0, position = 0; i < parameters->variable_count; i++) {
        const Decl *parameter = parameters->variables[i];
        if (parameter->name == name && parameter->type->kind == CTYPE_POINTER) {
            array_push(parser->arena, &variant->translated, position);
            return;
        }
        position += parameter->is_parameter;
    }
    error_at(parser, variant->loc, "'%s' is not a pointer parameter of the function", name->text);
}

void omp_attach_variants(Parser *parser, Decl *function, const ParameterList *parameters)
{
    OmpParser *omp = parser->omp;
    if (omp->pending_variants.count && function->kind != DECL_FUNCTION) {
        error_at(parser, function->loc, "'declare variant' must be followed by a function");
        omp->pending_variants.count = 0;
    }
    for (uint32_t i = 0; i < omp->pending_variants.count; i++) {
        OmpVariant *variant = omp->pending_variants.at[i];
        for (uint32_t k = 0; k < variant->translated_names.count; k++)
            find_translated_parameter(parser, variant, variant->translated_names.at[k], parameters);
        add_variant(parser, function, variant);
    }
    omp->pending_variants.count = 0;
}

/* ---- Blocks of variants ---- */

/* Stops at the end of the directive that closes the block. */
static void skip_variant_block(Parser *parser, SourceLoc loc)
{
    for (uint32_t depth = 1; depth;) {
        if (at(parser, TOKEN_END)) {
            error_at(parser, loc, "this needs a '#pragma omp end declare variant'");
            return;
        }
        if (!accept_token(parser, TOKEN_PRAGMA_OMP)) {
            advance(parser);
            continue;
        }
        bool begins = omp_accept_word(parser, "begin"), ends = !begins && omp_accept_word(parser, "end");
        if (omp_accept_word(parser, "declare") && omp_accept_word(parser, "variant"))
            depth = depth + begins - ends;
    }
}

void omp_begin_variant_block(Parser *parser, SourceLoc loc)
{
    OmpVariant *block = parse_variant_clauses(parser, loc);
    if (parser->omp->variant_blocks.count) {
        const OmpSelector *outer = &array_last(&parser->omp->variant_blocks)->selector;
        block->selector.architectures &= outer->architectures;
        block->selector.constructs |= outer->constructs;
        block->selector.score += outer->score;
    }
    if (block->selector.architectures && parser->options->openmp)
        array_push(&parser->scratch, &parser->omp->variant_blocks, block);
    else
        skip_variant_block(parser, loc);
}

void omp_end_variant_block(Parser *parser, SourceLoc loc)
{
    if (parser->omp->variant_blocks.count)
        parser->omp->variant_blocks.count--;
    else
        error_at(parser, loc, "there is no 'begin declare variant' for this directive to end");
}

void omp_finish_variants(Parser *parser)
{
    if (parser->omp->pending_variants.count)
        error_at(parser, parser->omp->pending_variants.at[0]->loc, "'declare variant' must be followed by a function");
    if (parser->omp->variant_blocks.count)
        error_at(parser, array_last(&parser->omp->variant_blocks)->loc,
                 "this needs a '#pragma omp end declare variant'");
}

void omp_note_definition(Parser *parser, const Specifiers *specifiers, Declarator *declarator)
{
    if (!parser->omp->variant_blocks.count)
        return;
    Decl *base = declarator->identifier->linked;
    if (!base || base->kind != DECL_FUNCTION)
        base = declare_linked(parser, specifiers, declarator, false);
    OmpVariant *variant = arena_copy(parser->arena, array_last(&parser->omp->variant_blocks), sizeof *variant);
    declarator->identifier = identifier_of(
        parser, intern_format(&parser->context->names, "%s.variant%u", base->name->text, parser->unit->decl_count));
    /* Only calls that see the definition can choose it. */
    Specifiers local = *specifiers;
    local.storage = KEYWORD_STATIC;
    variant->function = declare_linked(parser, &local, declarator, false);
    variant->loc = declarator->loc;
    add_variant(parser, base, variant);
}

/* ---- Calling ---- */

/* A function that calls the choice of whichever architecture runs it. */
static Decl *make_dispatcher(Parser *parser, Decl *const *choices, SourceLoc loc)
{
    const CType *type = choices[0]->type;
    OmpHelper helper;
    omp_begin_helper(parser, &helper, "omp.variant", type, loc);
    Expr **arguments = arena_zeroed(&parser->scratch, Expr *, type->parameter_count);
    Decl **parameters = arena_zeroed(&parser->scratch, Decl *, type->parameter_count);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        parameters[i] = add_parameter(parser, NULL, type->parameters[i], loc);
    for (Arch arch = ARCH_X86_64; arch <= ARCH_AMDGPU; arch++) {
        for (uint32_t i = 0; i < type->parameter_count; i++)
            arguments[i] = make_reference(parser, parameters[i], loc);
        Stmt *result = new_stmt(parser, STMT_RETURN, loc), *test = new_stmt(parser, STMT_IF, loc);
        result->expr =
            make_call(parser, make_reference(parser, choices[arch], loc), arguments, type->parameter_count, loc);
        test->condition = omp_test_architecture(parser, 1U << arch, loc);
        test->body = result;
        omp_helper_add(&helper, arch == ARCH_AMDGPU ? result : test);
    }
    return omp_end_helper(parser, &helper);
}

/* Null if the base function is the choice. */
static const OmpVariant *best_variant(const Decl *base, const OmpDirective *innermost, Arch arch)
{
    const OmpVariant *best = NULL;
    for (uint32_t i = 0; i < base->omp->variants.count; i++) {
        const OmpVariant *variant = base->omp->variants.at[i];
        if (omp_match_selector(&variant->selector, innermost) >> arch & 1 &&
            (!best || variant->selector.score > best->selector.score))
            best = variant;
    }
    return best;
}

static Decl *choose_function(Parser *parser, Decl *base, const OmpDirective *innermost, SourceLoc loc)
{
    Decl *choices[ARCH_COUNT];
    for (Arch arch = ARCH_X86_64; arch <= ARCH_AMDGPU; arch++) {
        const OmpVariant *variant = best_variant(base, innermost, arch);
        choices[arch] = variant ? variant->function : base;
    }
    return choices[0] == choices[1] && choices[1] == choices[2] ? choices[0] : make_dispatcher(parser, choices, loc);
}

Decl *omp_note_reference(Parser *parser, Decl *decl, SourceLoc loc)
{
    if (decl->kind == DECL_VARIABLE)
        omp_check_variable_use(parser, decl, loc);
    else if (decl->kind == DECL_FUNCTION)
        omp_check_routine_use(parser, decl, loc);
    if (!decl->omp || !decl->omp->variants.count || parser->unevaluated || !at(parser, TOKEN_LEFT_PAREN))
        return decl;
    const OmpDirective *innermost = parser->omp->current;
    /* Which call a `dispatch` applies to is known only once its statement is complete. */
    if (innermost && innermost->leaves == LEAF(DISPATCH)) {
        array_push(&parser->scratch, &innermost->open->variant_calls, (OmpVariantCall){loc, decl});
        innermost = innermost->parent;
    }
    return choose_function(parser, decl, innermost, loc);
}

static Expr *translate_pointer(Parser *parser, const OmpDirective *directive, Expr *pointer)
{
    const Expr *written = omp_as_written(pointer);
    const OmpVariable *variable = written->kind == EXPR_DECL ? omp_find_variable(directive, written->decl) : NULL;
    if (variable && variable->sharing & (OMP_DEVICE_POINTER | OMP_DEVICE_ADDRESS))
        return pointer;
    SourceLoc loc = pointer->loc;
    const CType *parameters[] = {ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID)),
                                 basic_type(parser, CTYPE_INT)};
    Decl *device = omp_declare_routine(parser, "omp_get_default_device", parameters[1], parameters, 0, loc);
    Decl *translate = omp_declare_routine(parser, "omp_get_mapped_ptr", parameters[0], parameters, 2, loc);
    Expr *arguments[] = {make_cast(parser, pointer, parameters[0], loc),
                         make_call(parser, make_reference(parser, device, loc), NULL, 0, loc)};
    return make_cast(parser, make_call(parser, make_reference(parser, translate, loc), arguments, 2, loc),
                     pointer->type, loc);
}

static Expr *call_instead(Parser *parser, const Expr *call, Decl *function)
{
    Expr *copy = arena_copy(parser->arena, call, sizeof *call);
    copy->arguments = arena_copy(parser->arena, call->arguments, call->argument_count * sizeof(Expr *));
    copy->callee = make_rvalue(parser, make_reference(parser, function, call->loc));
    return copy;
}

static void dispatch_call(Parser *parser, const OmpDirective *directive, Expr *call, Decl *base)
{
    const OmpOpenDirective *open = directive->open;
    Expr *chosen = call_instead(parser, call, choose_function(parser, base, directive, call->loc));
    const OmpVariant *on_host = best_variant(base, directive, ARCH_X86_64);
    for (uint32_t i = 0; on_host && i < on_host->translated.count; i++) {
        Expr **argument = &chosen->arguments[on_host->translated.at[i]];
        *argument = translate_pointer(parser, directive, *argument);
    }
    if (open->no_context)
        chosen = make_conditional(parser, open->no_context, arena_copy(parser->arena, call, sizeof *call), chosen,
                                  call->loc);
    if (open->no_variants)
        chosen = make_conditional(parser, open->no_variants, call_instead(parser, call, base), chosen, call->loc);
    /* The conditional operator promotes its operands. */
    *call = *make_cast(parser, chosen, call->type, call->loc);
}

void omp_check_dispatch(Parser *parser, OmpDirective *directive)
{
    Expr *call = directive->body->kind == STMT_EXPRESSION ? directive->body->expr : NULL;
    if (call && call->kind == EXPR_ASSIGN)
        call = call->right;
    while (call && call->kind == EXPR_CONVERT)
        call = call->operand;
    if (!call || call->kind != EXPR_CALL) {
        error_at(parser, directive->body->loc,
                 "the statement of a 'dispatch' must have the form 'f(...)' or 'x = f(...)'");
        return;
    }
    SourceLoc callee = omp_as_written(call->callee)->loc;
    for (uint32_t i = 0; i < directive->open->variant_calls.count; i++) {
        if (directive->open->variant_calls.at[i].loc == callee) {
            dispatch_call(parser, directive, call, directive->open->variant_calls.at[i].base);
            return;
        }
    }
}
