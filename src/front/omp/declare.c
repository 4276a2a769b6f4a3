/* OpenMP's declarative directives, and the functions that the front end writes for some of them. */
#include "front/omp/omp_parser.h"

#include <string.h>

/* ---- Helper functions ---- */

void omp_begin_helper(Parser *parser, OmpHelper *helper, const char *stem, const CType *type, SourceLoc loc)
{
    const Name *name = intern_format(&parser->context->names, "%s.%u", stem, parser->unit->decl_count);
    helper->decl = new_decl(parser, DECL_FUNCTION, name, type, loc);
    helper->decl->symbol = name;
    helper->decl->linkage = CLINKAGE_INTERNAL;
    helper->decl->attributes |= CATTR_ALWAYS_INLINE;
    helper->decl->is_referenced = helper->decl->is_defined = true;
    helper->outer = parser->omp->current;
    parser->omp->current = NULL;
    helper->open = open_function(parser, helper->decl);
    helper->block = new_stmt(parser, STMT_BLOCK, loc);
    helper->tail = &helper->block->body;
}

void omp_helper_add(OmpHelper *helper, Stmt *stmt)
{
    *helper->tail = stmt;
    helper->tail = &stmt->next;
}

Stmt *omp_expression_statement(Parser *parser, Expr *expr)
{
    Stmt *stmt = new_stmt(parser, STMT_EXPRESSION, expr->loc);
    stmt->expr = expr;
    return stmt;
}

void omp_helper_evaluate(Parser *parser, OmpHelper *helper, Expr *expr)
{
    omp_helper_add(helper, omp_expression_statement(parser, expr));
}

static Stmt *make_alias(Parser *parser, Decl *variable, Expr *address)
{
    OmpDirective *alias = omp_new_directive(parser, LEAF(ALIAS), "alias", address->loc);
    alias->alias.variable = variable;
    alias->alias.address = address;
    return omp_statement(parser, alias);
}

Decl *omp_helper_alias(Parser *parser, OmpHelper *helper, const char *text, Decl *parameter)
{
    const Name *name = intern_string(&parser->context->names, text);
    Decl *variable = new_variable(parser, name, parameter->type->element, STORAGE_AUTOMATIC, parameter->loc);
    variable->is_mentioned = variable->is_read = variable->is_address_taken = true;
    variable->attributes |= CATTR_UNUSED;
    bind_decl(parser, identifier_of(parser, name), variable);
    omp_helper_add(
        helper, make_alias(parser, variable, make_rvalue(parser, make_reference(parser, parameter, parameter->loc))));
    return variable;
}

Decl *omp_end_helper(Parser *parser, OmpHelper *helper)
{
    close_function(parser, helper->open, helper->block);
    parser->omp->current = helper->outer;
    return helper->decl;
}

void omp_check_variable_use(Parser *parser, const Decl *variable, SourceLoc loc)
{
    bool is_evaluated = !parser->unevaluated || variable->type->is_variably_modified;
    if (!parser->omp->declaring || variable->function == parser->function.decl || !is_evaluated)
        return;
    if (parser->omp->declaring == DECLARING_REDUCTION)
        error_at(
            parser, loc,
            "a declared reduction cannot use '%s': its variables are 'omp_in', 'omp_out', 'omp_priv' and 'omp_orig'",
            variable->name->text);
    else if (variable->storage == STORAGE_AUTOMATIC)
        error_at(parser, loc, "a mapper cannot use the local variable '%s'", variable->name->text);
}

/* ---- Names that go with a type. They live among ordinary identifiers, under spellings that C cannot write. ---- */

static Identifier *typed_identifier(Parser *parser, const char *name, const CType *type)
{
    const char *type_text =
        type->tag ? arena_printf(&parser->scratch, "%u", type->tag->index) : ctype_text(&parser->scratch, type->plain);
    return identifier_of(parser, intern_format(&parser->context->names, "omp %s for %s", name, type_text));
}

void omp_bind_typed(Parser *parser, const char *name, const CType *type, void *meaning, SourceLoc loc)
{
    Identifier *identifier = typed_identifier(parser, name, type);
    if (look_up_innermost(parser, identifier))
        error_at(parser, loc, "the %s is already declared for %s", name, quoted(parser, type));
    Decl *holder = new_decl(parser, DECL_TYPEDEF, identifier->name, type, loc);
    holder->is_mentioned = true;
    omp_info(parser, holder)->meaning = meaning;
    bind_decl(parser, identifier, holder);
}

void *omp_find_typed(Parser *parser, const char *name, const CType *type)
{
    const Decl *holder = typed_identifier(parser, name, type)->decl;
    return holder ? holder->omp->meaning : NULL;
}

/* ---- declare target ---- */

static void put_on_device(Parser *parser, Decl *decl, OmpTargetBlock how, bool is_linked)
{
    OmpDeclInfo *info = omp_info(parser, decl);
    if (decl->kind == DECL_VARIABLE && decl->storage != STORAGE_STATIC)
        error_at(parser, how.loc, "'%s' cannot be 'declare target': it is %s", decl->name->text,
                 decl->storage == STORAGE_THREAD ? "thread-local" : "an automatic variable");
    else if (is_linked ? info->is_on_device || decl->kind == DECL_FUNCTION : info->is_linked)
        error_at(parser, how.loc, "'%s' cannot be in a 'link' clause, as it is on the device already",
                 decl->name->text);
    info->is_linked |= is_linked;
    info->is_on_device |= !is_linked && !how.is_host_only;
    info->is_host_only |= how.is_host_only;
    info->is_device_only |= how.is_device_only;
    info->is_indirect |= how.is_indirect;
    if (info->is_host_only && info->is_device_only)
        error_at(parser, how.loc, "'%s' cannot have both the device types 'host' and 'nohost'", decl->name->text);
    decl->is_mentioned = true;
    if (info->is_listed)
        return;
    array_push(parser->arena, &omp_unit_info(parser)->device_decls, decl);
    info->is_listed = true;
    /* What its first value points to must be there too. */
    const StaticData *data = decl->kind == DECL_VARIABLE && info->is_on_device ? decl->data : NULL;
    for (uint32_t i = 0; data && i < data->address_count; i++) {
        Decl *target = data->addresses[i].address.decl;
        if (target && target->kind == DECL_VARIABLE && target->name && !(target->omp && target->omp->is_linked))
            put_on_device(parser, target, how, false);
    }
}

typedef struct TargetName {
    Decl *decl;
    bool is_linked;
} TargetName;
typedef Array(TargetName) TargetNames;

static void parse_target_names(Parser *parser, TargetNames *names, bool is_linked)
{
    expect(parser, TOKEN_LEFT_PAREN);
    do {
        Decl *decl = token_is_word(&parser->token) ? look_up(parser->token.identifier) : NULL;
        if (decl && decl->kind == DECL_FUNCTION)
            advance(parser);
        else
            decl = omp_parse_variable(parser);
        while (at(parser, TOKEN_LEFT_BRACKET))
            skip_balanced(parser); /* a section stands for its whole array */
        if (decl)
            array_push(&parser->scratch, names, (TargetName){decl, is_linked});
    } while (accept_token(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_PAREN);
}

static void parse_declare_target(Parser *parser, SourceLoc loc)
{
    OmpTargetBlock how = {.loc = loc};
    TargetNames names = {0};
    bool has_list = at(parser, TOKEN_LEFT_PAREN);
    if (has_list)
        parse_target_names(parser, &names, false);
    while (!at_pragma_end(parser)) {
        accept_token(parser, TOKEN_COMMA);
        enum { TO, ENTER, LINK, DEVICE_TYPE, INDIRECT };
        int clause = omp_parse_keyword(parser, "clause of 'declare target'",
                                       WORDS("to", "enter", "link", "device_type", "indirect"));
        Int128 is_indirect = 1;
        if (clause == DEVICE_TYPE && expect(parser, TOKEN_LEFT_PAREN)) {
            int type = omp_parse_keyword(parser, "device type", WORDS("host", "nohost", "any"));
            how.is_host_only = type == 0;
            how.is_device_only = type == 1;
            expect(parser, TOKEN_RIGHT_PAREN);
        } else if (clause == INDIRECT) {
            if (accept_token(parser, TOKEN_LEFT_PAREN) && parse_integer_constant(parser, &is_indirect))
                expect(parser, TOKEN_RIGHT_PAREN);
            how.is_indirect = is_indirect != 0;
        } else if (clause >= TO) {
            has_list = true;
            parse_target_names(parser, &names, clause == LINK);
        }
    }
    if (how.is_indirect && (how.is_host_only || how.is_device_only))
        error_at(parser, loc, "'indirect' needs the device type 'any'");
    if (!has_list)
        array_push(&parser->scratch, &parser->omp->target_blocks, how);
    for (uint32_t i = 0; parser->options->openmp && i < names.count; i++)
        put_on_device(parser, names.at[i].decl, how, names.at[i].is_linked);
}

void omp_note_declaration(Parser *parser, Decl *decl, const struct ParameterList *parameters)
{
    OmpParser *omp = parser->omp;
    omp_attach_variants(parser, decl, parameters);
    bool is_global = decl->kind == DECL_FUNCTION || (decl->kind == DECL_VARIABLE && decl->storage == STORAGE_STATIC);
    if (omp->target_blocks.count && is_global && parser->options->openmp && !(decl->omp && decl->omp->is_linked))
        put_on_device(parser, decl, array_last(&omp->target_blocks), false);
}

void omp_finish_unit(Parser *parser)
{
    omp_finish_variants(parser);
    if (parser->omp->target_blocks.count)
        error_at(parser, array_last(&parser->omp->target_blocks).loc, "this needs a '#pragma omp end declare target'");
}

/* ---- The rest ---- */

static void make_threadprivate(Parser *parser, Decl *variable)
{
    omp_info(parser, variable); /* lets later declarations leave out _Thread_local */
    variable->storage = STORAGE_THREAD;
}

static void parse_threadprivate(Parser *parser)
{
    expect(parser, TOKEN_LEFT_PAREN);
    do {
        SourceLoc loc = parser->token.loc;
        Decl *variable = omp_parse_variable(parser);
        if (variable && variable->storage == STORAGE_AUTOMATIC)
            error_at(parser, loc, "'%s' needs static storage to be threadprivate", variable->name->text);
        else if (variable && variable->storage == STORAGE_STATIC && variable->is_referenced)
            error_at(parser, loc, "'%s' is made threadprivate after its first use", variable->name->text);
        else if (variable && parser->options->openmp)
            make_threadprivate(parser, variable);
    } while (accept_token(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_PAREN);
}

/* Lanes come from inlining, so the promise that `declare simd` makes is not needed. */
static void parse_declare_simd(Parser *parser)
{
    while (!at_pragma_end(parser)) {
        accept_token(parser, TOKEN_COMMA);
        omp_parse_keyword(parser, "clause of 'declare simd'",
                          WORDS("simdlen", "linear", "aligned", "uniform", "inbranch", "notinbranch"));
        omp_skip_argument(parser);
    }
}

/* In the order of OmpRequirement. */
static const char *const requirement_names[] = {"atomic_default_mem_order", "unified_shared_memory", "reverse_offload",
                                                "unified_address",          "dynamic_allocators",    NULL};

bool omp_at_requirement(const Parser *parser)
{
    return omp_find_word(word_of(parser), requirement_names) >= 0;
}

OmpRequirement omp_parse_requirement(Parser *parser, OmpOrder *order)
{
    static const OmpOrder orders[] = {OMP_ORDER_UNSET, OMP_RELAXED, OMP_ACQ_REL, OMP_SEQ_CST};
    int found = omp_parse_keyword(parser, "requirement", requirement_names);
    if (found == REQUIRES_MEMORY_ORDER && expect(parser, TOKEN_LEFT_PAREN)) {
        *order = orders[omp_parse_keyword(parser, "memory order", WORDS("relaxed", "acq_rel", "seq_cst")) + 1];
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    return found < 0 ? REQUIRES_NOTHING : (OmpRequirement)found;
}

static void require_memory_order(Parser *parser, OmpOrder order, SourceLoc loc)
{
    OmpParser *omp = parser->omp;
    if (omp->default_order && omp->default_order != order)
        error_at(parser, loc, "another default memory order is already required");
    else if (!omp->default_order && omp->has_default_order_atomics)
        error_at(parser, loc, "this requirement must come before every 'atomic' that has no memory order");
    omp->default_order = order;
}

static void parse_requires(Parser *parser)
{
    OmpParser *omp = parser->omp;
    if (parser->function.decl)
        error_at(parser, parser->previous_loc, "'#pragma omp requires' is allowed only at file scope");
    do {
        accept_token(parser, TOKEN_COMMA);
        SourceLoc loc = parser->token.loc;
        OmpOrder order = OMP_ORDER_UNSET;
        OmpRequirement requirement = omp_parse_requirement(parser, &order);
        bool concerns_devices = requirement == REQUIRES_SHARED_MEMORY || requirement == REQUIRES_UNIFIED_ADDRESS;
        if (concerns_devices && omp->has_device_constructs && !(omp->requirements >> requirement & 1))
            error_at(parser, loc, "this requirement must come before every construct that uses a device");
        omp->requirements |= 1U << requirement;
        if (order)
            require_memory_order(parser, order, loc);
        else if (requirement == REQUIRES_SHARED_MEMORY)
            omp_unit_info(parser)->requires_shared_memory = true;
        else if (requirement == REQUIRES_REVERSE_OFFLOAD)
            error_at(parser, loc, "'requires reverse_offload' is not supported");
    } while (!at_pragma_end(parser));
}

Decl *omp_declare_routine(Parser *parser, const char *name, const CType *result, const CType *const *parameters,
                          uint32_t count, SourceLoc loc)
{
    const Name *symbol = intern_string(&parser->context->names, name);
    const CType **kept = arena_copy(parser->arena, parameters, count * sizeof(CType *));
    Decl *routine = new_decl(parser, DECL_FUNCTION, symbol, ctype_function(parser->types, result, kept, count), loc);
    routine->symbol = symbol;
    routine->linkage = CLINKAGE_EXTERNAL;
    return routine;
}

Decl *omp_declare_operation(Parser *parser, const char *text, const CType *result, const CType *const *parameters,
                            uint32_t count, SourceLoc loc)
{
    return omp_declare_routine(parser, arena_printf(&parser->scratch, "__heddle_omp_%s", text), result, parameters,
                               count, loc);
}

/* Moves a local to memory from an allocator. A hidden pointer to that memory frees it when the scope ends. */
static Stmt *allocate_local(Parser *parser, Decl *variable, Expr *allocator, uint32_t alignment, SourceLoc loc)
{
    const CType *nothing = basic_type(parser, CTYPE_VOID), *size = basic_type(parser, CTYPE_ULONG);
    const CType *pointer = ctype_pointer(parser->types, nothing);
    Decl *move = omp_declare_operation(parser, "move_to_allocator", pointer,
                                       (const CType *[]){pointer, size, size, size}, 4, loc);
    Decl *release = omp_declare_operation(parser, "free", nothing, &pointer, 1, loc);
    Expr *address = make_unary(parser, EXPR_ADDRESS, make_reference(parser, variable, loc), loc);
    Expr *arguments[] = {make_cast(parser, address, pointer, loc), make_sizeof(parser, variable->type, loc),
                         make_integer(parser, max_u32(alignment, variable->alignment), size, loc), allocator};

    Stmt *declaration = new_stmt(parser, STMT_DECLARATION, loc);
    Decl *memory = declaration->decl = new_variable(parser, NULL, pointer, STORAGE_AUTOMATIC, loc);
    InitializerItem *item = arena_new(parser->arena, InitializerItem);
    *item = (InitializerItem){.type = pointer,
                              .value = make_call(parser, make_reference(parser, move, loc), arguments, 4, loc)};
    memory->initializer = arena_new(parser->arena, Initializer);
    *memory->initializer = (Initializer){.items = item, .count = 1, .is_whole = true};
    Expr *value = make_rvalue(parser, make_reference(parser, memory, loc));
    memory->cleanup = make_call(parser, make_reference(parser, release, loc), &value, 1, loc);
    memory->outer_guarded = parser->function.guarded;
    parser->function.guarded = memory;
    add_barrier(parser, memory->loc, "a variable that is allocated by a directive");
    declaration->next = make_alias(parser, variable, value);
    return declaration;
}

/* A variable that uses a predefined allocator stays where it is, unless it is static and each team needs its own. */
static Stmt *parse_allocate(Parser *parser, SourceLoc loc)
{
    Array(Decl *) variables = {0};
    expect(parser, TOKEN_LEFT_PAREN);
    do {
        Decl *variable = omp_parse_variable(parser);
        if (variable && !look_up_innermost(parser, identifier_of(parser, variable->name)))
            error_at(parser, loc, "'allocate' must be in the scope that declares '%s'", variable->name->text);
        else if (variable)
            array_push(&parser->scratch, &variables, variable);
    } while (accept_token(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_PAREN);

    Expr *allocator = NULL;
    uint32_t alignment = 1;
    while (!at_pragma_end(parser)) {
        accept_token(parser, TOKEN_COMMA);
        int clause = omp_parse_keyword(parser, "clause of 'allocate'", WORDS("allocator", "align"));
        expect(parser, TOKEN_LEFT_PAREN);
        if (clause == 0)
            allocator = omp_parse_integer(parser, CTYPE_ULONG);
        else if (clause == 1 && !is_power_of_two(alignment = omp_parse_count(parser)))
            error_at(parser, loc, "the alignment must be a power of two");
        expect(parser, TOKEN_RIGHT_PAREN);
    }

    Stmt *first = NULL, **tail = &first;
    enum { TEAM_ALLOCATOR = 7 }; /* omp_pteam_mem_alloc */
    Int128 handle = 0;
    bool is_predefined = !allocator || is_error(allocator) || evaluate_integer(allocator, &handle);
    for (uint32_t i = 0; i < variables.count; i++) {
        Decl *variable = variables.at[i];
        if (is_predefined) {
            variable->alignment = max_u32(variable->alignment, alignment);
            if (handle == TEAM_ALLOCATOR && variable->storage == STORAGE_STATIC && parser->options->openmp)
                omp_info(parser, variable)->is_in_team_memory = true;
        } else if (variable->storage != STORAGE_AUTOMATIC) {
            error_at(parser, loc, "'%s' has static storage, so it needs a predefined allocator", variable->name->text);
        } else {
            *tail = allocate_local(parser, variable, allocator, alignment, loc);
            tail = &(*tail)->next->next;
        }
    }
    return first;
}

static void parse_assumptions(Parser *parser)
{
    omp_parse_clauses(parser, omp_new_directive(parser, LEAF(ASSUME), "assumes", parser->token.loc));
}

static void parse_declare(Parser *parser, SourceLoc loc)
{
    enum { TARGET, REDUCTION, MAPPER, SIMD, VARIANT };
    switch (omp_parse_keyword(parser, "kind of OpenMP declaration",
                              WORDS("target", "reduction", "mapper", "simd", "variant"))) {
    case TARGET: parse_declare_target(parser, loc); break;
    case REDUCTION:
        parser->omp->declaring = DECLARING_REDUCTION;
        omp_parse_declare_reduction(parser);
        break;
    case MAPPER:
        parser->omp->declaring = DECLARING_MAPPER;
        omp_parse_declare_mapper(parser);
        break;
    case SIMD: parse_declare_simd(parser); break;
    case VARIANT: omp_parse_declare_variant(parser); break;
    default: break;
    }
    parser->omp->declaring = DECLARING_NOTHING;
}

static void end_target_block(Parser *parser, SourceLoc loc)
{
    if (parser->omp->target_blocks.count)
        parser->omp->target_blocks.count--;
    else
        error_at(parser, loc, "there is no 'declare target' for this directive to end");
}

static void parse_begin_or_end(Parser *parser, bool begins, SourceLoc loc)
{
    if (omp_accept_word(parser, "assumes")) {
        if (begins)
            parse_assumptions(parser);
    } else if (!omp_accept_word(parser, "declare")) {
        syntax_error(parser, loc, "the OpenMP directive '%s %s' is not supported", begins ? "begin" : "end",
                     word_of(parser));
    } else if (omp_parse_keyword(parser, "kind of OpenMP declaration", WORDS("target", "variant")) == 1) {
        (begins ? omp_begin_variant_block : omp_end_variant_block)(parser, loc);
    } else {
        (begins ? parse_declare_target : end_target_block)(parser, loc);
    }
}

bool omp_parse_declaration(Parser *parser, Stmt **stmt)
{
    SourceLoc loc = parser->token.loc;
    if (omp_accept_word(parser, "declare"))
        parse_declare(parser, loc);
    else if (omp_accept_word(parser, "begin"))
        parse_begin_or_end(parser, true, loc);
    else if (omp_accept_word(parser, "end"))
        parse_begin_or_end(parser, false, loc);
    else if (omp_accept_word(parser, "threadprivate"))
        parse_threadprivate(parser);
    else if (omp_accept_word(parser, "requires"))
        parse_requires(parser);
    else if (omp_accept_word(parser, "allocate"))
        *stmt = parse_allocate(parser, loc);
    else if (omp_accept_word(parser, "assumes"))
        parse_assumptions(parser);
    else if (!omp_accept_word(parser, "nothing"))
        return false;
    omp_end_pragma(parser);
    return true;
}
