/* The pieces of a declaration, as the files that parse them hand them to each other. */
#ifndef HEDDLE_FRONT_DECLARATION_H
#define HEDDLE_FRONT_DECLARATION_H

#include "front/parser.h"

/* ---- parse/attribute.c ---- */

/* Flags that end up elsewhere than in a Decl; they continue CAttribute. */
enum {
    CATTR_MAY_ALIAS = 1 << 28,
    CATTR_TRANSPARENT_UNION = 1 << 29,
    CATTR_FALLTHROUGH = 1 << 30,
    CATTR_MUSTTAIL = 1U << 31,
};

typedef struct Attributes {
    uint32_t flags, alignment;
    CVisibility visibility : 8;
    /* These change the type. */
    uint8_t address_space;
    CTypeKind mode : 8;
    bool is_ext_vector, is_big_endian;
    uint32_t vector; /* a size in bytes, or the length of an ext_vector */
    SourceLoc loc, alignas_loc;
    const DeclDetails *details; /* may be shared, so it is copied before each change */
} Attributes;

bool at_standard_attribute(Parser *parser);
/* Any number of `__attribute__((...))` and `[[...]]`. */
void parse_attributes(Parser *parser, Attributes *attributes);
void parse_alignas(Parser *parser, Attributes *attributes);
CVisibility visibility_named(const char *name);
DeclDetails *change_details(Parser *parser, const DeclDetails **details);
/* Applies and clears the attributes that change a type. */
const CType *apply_type_attributes(Parser *parser, const CType *type, Attributes *attributes);
void apply_decl_attributes(Parser *parser, Decl *decl, const Attributes *attributes);

/* ---- parse/specifier.c, parse/record.c, parse/enum.c ---- */

typedef enum { IN_DECLARATION, IN_PARAMETER, IN_TYPE_NAME } SpecifierContext;

typedef struct Specifiers {
    SpecifierContext context;
    const CType *type; /* null if it is to be inferred */
    TokenKind storage; /* its keyword, or TOKEN_END */
    unsigned qualifiers;
    uint32_t cxx_words;
    bool is_thread_local, is_constexpr, is_inline, is_noreturn, is_implicit_int, has_auto, lacks_semicolon;
    SourceLoc loc;
    Attributes attributes;
} Specifiers;

/* `specifiers` starts zeroed, but for attributes already read. */
void parse_specifiers(Parser *parser, Specifiers *specifiers, SpecifierContext context);
bool starts_declaration(Parser *parser);
unsigned qualifier_of(TokenKind kind);
/* Each consumes nothing if C++ has no specifier of its own here. */
const CType *cxx_parse_type_specifier(Parser *parser, bool has_type);
bool cxx_parse_modifier(Parser *parser, Specifiers *specifiers);

typedef struct TagHead {
    Tag *tag;
    const Tag *repeated; /* an earlier definition in the same scope, which C23 lets this one repeat */
    Attributes attributes;
    const CType *fixed_type; /* of an enumeration */
} TagHead;

/* From the keyword up to any `{`. */
TagHead parse_tag_head(Parser *parser);
/* For a tag that is now complete. From C23 on, definitions with one name and the same contents are one type. */
void match_earlier_definition(Parser *parser, const TagHead *head);
const CType *parse_record(Parser *parser);
const CType *parse_enum(Parser *parser);
void parse_bit_width(Parser *parser, Member *member);
/* Lays out the members that are on the stack from `first` on. */
void complete_record(Parser *parser, Tag *tag, uint32_t first, const Attributes *attributes, uint32_t pack);
const CType *make_va_list_type(Parser *parser);
/* The member that has this name, or the anonymous one that holds it. */
const Member *find_member(const Parser *parser, const Tag *tag, const Name *name);
void report_no_member(Parser *parser, const CType *record, const Name *name, SourceLoc loc);

/* ---- parse/declarator.c ---- */

typedef struct Binding {
    Identifier *identifier;
    Decl *decl;
    Tag *tag;
} Binding;

/* What a definition needs of its parameter list. */
typedef struct ParameterList {
    Decl **variables; /* the parameters, and any hidden variables that their types need */
    uint32_t variable_count;
    Expr **lengths;
    uint32_t length_count;
    Binding *bindings; /* the names that it declares, tags and enumerators too */
    uint32_t binding_count;
    bool is_identifier_list, has_unspecified_length;
} ParameterList;

typedef struct Declarator {
    Identifier *identifier; /* or null */
    SourceLoc loc;
    const CType *type;
    Attributes attributes; /* with those of the specifiers */
    const Name *asm_label;
    bool has_parameters; /* it is itself a function declarator */
    ParameterList parameters;
    unsigned array_qualifiers; /* from `[const]` */
} Declarator;

typedef enum { NAME_REQUIRED, NAME_OPTIONAL, NAME_ABSENT } NameRule;

void parse_declarator(Parser *parser, const Specifiers *specifiers, NameRule rule, Declarator *declarator);
/* Leaves a prototype's scope, and moves to `list` what was declared and stacked in it. */
void close_parameter_list(Parser *parser, Scope scope, uint32_t first_variable, uint32_t first_length,
                          ParameterList *list);
const CType *adjust_parameter_type(Parser *parser, const Declarator *declarator);
/* Makes `expr` come after the lengths that are pending from `mark` on. */
Expr *after_lengths(Parser *parser, uint32_t mark, Expr *expr);
/* Reports a type that no object can have. */
bool require_complete(Parser *parser, const CType *type, SourceLoc loc, const char *subject);

/* ---- check/constraints.c ---- */

/* `unsuitable`, if given, names what is being declared, which takes no `_Alignas`. */
void check_alignas(Parser *parser, const Attributes *attributes, const CType *type, const char *unsuitable);
/* For the named declarators of a declaration or a function definition. */
void check_declarator(Parser *parser, const Specifiers *specifiers, const Declarator *declarator);
void check_constexpr_value(Parser *parser, const Expr *written, const Expr *converted);

/* ---- parse/declaration.c, parse/function.c ---- */

typedef struct StmtList {
    Stmt *first, *last;
} StmtList;

static inline void append_stmt(StmtList *list, Stmt *stmt)
{
    *(list->last ? &list->last->next : &list->first) = stmt;
    list->last = stmt;
}

/* Inside a function, appends the statements that it needs. */
void parse_declaration(Parser *parser, Attributes leading, StmtList *statements);
void cxx_parse_declaration(Parser *parser, Attributes leading, StmtList *statements);
void parse_static_assert(Parser *parser);
void append_pending_lengths(Parser *parser, uint32_t mark, StmtList *statements);
Decl *declare_linked(Parser *parser, const Specifiers *specifiers, const Declarator *declarator, bool is_definition);
Decl *declare_implicitly(Parser *parser, Identifier *identifier, SourceLoc loc);
void mark_defined(Parser *parser, Decl *decl, SourceLoc loc);
void finish_declarations(Parser *parser);

void parse_function_definition(Parser *parser, const Specifiers *specifiers, Declarator *declarator);
/* The label of that name in scope, made if it is new. */
Label *find_label(Parser *parser, Identifier *identifier, SourceLoc loc, Action action);
Label *new_label(Parser *parser, const Name *name, SourceLoc loc);
/* Reports a jump, from where `from` is the innermost barrier, that would pass over another. */
void check_jump_barriers(Parser *parser, const JumpLimit *from, const JumpLimit *to, SourceLoc loc);

/* ---- parse/statement.c, parse/assembly.c, parse/pragma.c ---- */

/* From `{` up to `}`, which is left to the caller; in the present scope, after the statements already in the list. */
Stmt *parse_block_items(Parser *parser, StmtList statements);
Expr *parse_statement_expression(Parser *parser, SourceLoc loc);
Stmt *make_goto(Parser *parser, Identifier *name, SourceLoc loc);
Stmt *parse_asm_statement(Parser *parser);
void parse_file_asm(Parser *parser);

typedef struct WeakPragma {
    Identifier *name, *target;
    SourceLoc loc;
} WeakPragma;

/* Reads a pragma that is no part of the grammar, straight from the preprocessor. */
void run_parser_pragma(Parser *parser);
void apply_weak_pragmas(Parser *parser);
/* For a pragma that has no effect: refuses it if that would be wrong. */
void pass_over_pragma(Parser *parser, const Token *words);
/* Each takes the words after the pragma's name. */
void run_standard_pragma(Parser *parser, const Token *words);
void run_clang_fp_pragma(Parser *parser, const Token *words);
void run_float_control_pragma(Parser *parser, const Token *words);
/* Reads TOKEN_PRAGMA_LOOP to its end. */
LoopHint parse_loop_pragma(Parser *parser);

/* ---- function_options.c ---- */

void parse_target_attribute(Parser *parser, Attributes *attributes);
void parse_optimize_attribute(Parser *parser, Attributes *attributes);
void parse_no_sanitize_attribute(Parser *parser, Attributes *attributes);
/* Either may be null. */
const FunctionOptions *merge_function_options(Parser *parser, const FunctionOptions *earlier,
                                              const FunctionOptions *later);
/* False if the pragma is not on options. */
bool run_options_pragma(Parser *parser, const Token *words);
void apply_options_pragmas(Parser *parser, Decl *function);

#endif
