/* C++ in device code: what its files share. docs/front-end.md has the design.
 *
 * Declarations are indexed by name, and parsed when a look-up first meets them, so host code is never parsed. A
 * template is its tokens: an instance is those tokens parsed again, with the parameters bound. The result is the tree
 * of C, with references as pointers and members as functions. */
#ifndef HEDDLE_FRONT_CXX_CXX_H
#define HEDDLE_FRONT_CXX_CXX_H

#include "base/bits.h"
#include "front/check.h"
#include "front/cxx/outline/block.h"
#include "front/cxx/outline/header.h"
#include "front/declaration.h"

typedef struct NameScope NameScope;
typedef struct Entity Entity;
typedef struct Class Class;
typedef struct Callable Callable;
typedef struct Template Template;
typedef struct TemplateArgument TemplateArgument;

typedef Array(Expr *) ExprList;
typedef Array(Entity *) EntityList;
typedef Array(Class *) ClassList;
typedef Array(struct Pending *) PendingList;
typedef Array(TemplateArgument) ArgumentList;

/* The errors of something that is parsed only once. Each use reports them again, since the first may have been a trial.
 */
typedef Array(Diagnostic) Failure;

typedef enum { NOT_BEGUN, UNDER_WAY, FINISHED } Progress;

/* Why an instance was made, for the notes under an error. */
typedef struct Request {
    const struct Request *outer;
    const char *instance; /* or null */
    SourceLoc loc;
    uint32_t depth;
} Request;

/* ---- Templates ---- */

struct TemplateArgument {
    ArgumentKind kind;
    bool is_expansion; /* in a pattern, followed by `...` */
    uint32_t index;    /* of a parameter */
    const CType *type; /* the type, or the value's */
    Int128 value;
    Decl *address;     /* in place of `value` */
    Expr *overloads;   /* until the parameter's type has chosen the `address` */
    Template *generic; /* the template, or the parameter's owner */
    ArgumentList pack;
};

typedef enum { TEMPLATE_CLASS, TEMPLATE_FUNCTION, TEMPLATE_ALIAS, TEMPLATE_VARIABLE } TemplateKind;

typedef struct Instance {
    ArgumentList arguments; /* one for each parameter */
    Entity *entity;         /* null while it is being made, or if that failed */
    Failure failure;
    struct Instance *next; /* with the same hash */
} Instance;

/* A *pattern* is a declaration parsed with placeholders for its template's parameters. Deduction matches against it. */
struct Template {
    TemplateKind kind;
    uint32_t id;
    Identifier *name;
    NameScope *scope;
    struct Pending *source; /* null for a generic lambda */
    TemplateParameters parameters;
    Template *definition;              /* itself, another declaration, or null */
    Array(Template *) specializations; /* of a class or variable: partial and explicit ones */
    TokenIndex arguments_at;           /* the `<` after a specialization's name */
    Progress pattern_progress;
    Callable *pattern;              /* of a function; null if it could not be parsed */
    ArgumentList pattern_arguments; /* of a specialization */
    Failure failure;
    Class *closure;    /* of a generic lambda */
    Template *guided;  /* the class template whose arguments it deduces, as a guide */
    EntityList guides; /* of a class template, once they are needed */
};

/* ---- Scopes and what they hold ---- */

typedef enum { SCOPE_NAMESPACE, SCOPE_CLASS, SCOPE_ENUM, SCOPE_BLOCK, SCOPE_ARGUMENTS } ScopeKind;

typedef struct Directive {
    NameScope *target; /* null until the name at `position` is looked up */
    TokenIndex position;
    bool is_resolved, is_inline;
} Directive;

struct NameScope {
    ScopeKind kind;
    uint32_t id;
    NameScope *parent;
    Identifier *name; /* of a namespace; or null */
    Class *record;    /* of a class or enumeration */
    Array(Directive) directives;
    bool has_placeholders, has_packs; /* here or further out */
    Template *bound;                  /* whose parameters an argument scope binds */
    ArgumentList arguments;           /* and to what */
};

typedef enum { MEMBER_PUBLIC, MEMBER_PROTECTED, MEMBER_PRIVATE } MemberAccess;

/* A declaration that has been indexed. */
typedef struct Pending {
    Outline outline;
    NameScope *scope;
    Progress progress;
    MemberAccess access;
    bool is_built_in;
    Failure failure;
    Array(struct Field) fields;
    Class *anonymous;   /* the anonymous struct or union that it is */
    Callable *callable; /* the function that it declares */
} Pending;

typedef enum {
    ENTITY_VALUE,    /* decl: a variable or an enumerator */
    ENTITY_TYPE,     /* type */
    ENTITY_SCOPE,    /* scope: a namespace */
    ENTITY_FUNCTION, /* callable */
    ENTITY_TEMPLATE, /* template */
    ENTITY_FIELD,    /* class */
    ENTITY_ARGUMENT, /* argument: a template's value, or a placeholder for a value or a template */
    ENTITY_PACK,     /* elements */
} CxxEntityKind;

struct Entity {
    CxxEntityKind kind;
    TokenIndex position; /* it is visible after this token */
    bool is_host_only;   /* a variable */
    bool is_mutable;     /* a field */
    bool is_dependent;
    bool is_expansion; /* an element of a pack that stands for a whole pack of a pattern */
    MemberAccess access;
    Class *member_of; /* or null */
    const CType *type;
    const Name *member;     /* of a field */
    const Expr *part;       /* the part of a variable that the name stands for; or null */
    const Entity *captured; /* the variable that a closure's field holds; or null */
    union {
        Decl *decl;
        NameScope *scope;
        Callable *callable;
        Template *generic;
        Class *record;
        const TemplateArgument *argument;
        EntityList elements;
    };
};

/* ---- Classes ---- */

typedef struct Field {
    Member member;
    TokenIndex initializer; /* its `=` or `{`; or 0 */
    bool may_overlap;       /* `[[no_unique_address]]` */
} Field;

typedef Array(Field) FieldList;

typedef enum {
    PLACEHOLDER_NONE,
    PLACEHOLDER_PARAMETER, /* parameter `index` of `template`; `auto` if that is null */
    PLACEHOLDER_INSTANCE,  /* `head` with `arguments` */
    PLACEHOLDER_OPAQUE,    /* any other dependent type */
    PLACEHOLDER_UNDEDUCED, /* `head`, whose arguments an initializer is to give */
} Placeholder;

typedef enum { SPECIAL_NONE, SPECIAL_DEFAULT, SPECIAL_COPY, SPECIAL_MOVE, SPECIAL_COUNT } Special;

/* Of every tag: classes, enumerations, closures and placeholders. */
struct Class {
    Tag *tag;
    Identifier *name;        /* without arguments; or a typedef's, or null */
    NameScope *home, *scope; /* where it is declared, and its members */
    TokenIndex head;         /* its keyword, if it is defined */
    Template *generic;       /* of which it is an instance */
    ArgumentList arguments;
    Placeholder placeholder;
    uint32_t index;
    TemplateArgument instance_head;
    Class *holder; /* of which it is an anonymous member */
    const Request *request;

    /* A class is *open* once its bases are known and its members indexed, and *complete* once it is laid out. */
    Progress opening, completion;
    Failure failure;
    Attributes attributes;
    ClassList bases;
    Array(MemberAccess) base_access; /* by base */
    ClassList dependent_bases;       /* those that an unqualified name in a template does not see */
    PendingList members, befriended;
    NameScope *friends;
    IndexArray initializers; /* by member of the tag */

    bool has_mutable_part;
    bool restricts_access; /* it or a base has a member or base that is not public */
    bool is_scoped_enum, is_closure, is_polymorphic, is_aggregate, is_plain_data, inherits_constructors;
    bool has_trivial_default, has_trivial_copy, has_trivial_assignment, has_trivial_destructor;
    bool lacks_default, lacks_copy, lacks_assignment; /* so that a class which holds one has none of its own */
    bool provides_copy;                               /* it or a part has a copy or move constructor with a body */
    EntityList constructors, assignments;
    Callable *destructor;
    TokenIndex lambda_at; /* a closure's parameters or body */

    /* Of a polymorphic class. */
    uint32_t first_field; /* its index among the members, after the bases and the table's address */
    bool has_slots;
    Array(Callable *) slots;
    Map tables; /* by the offset of the base that points to one */
};

static inline Class *class_of(const CType *type)
{
    return ctype_is_record(type) ? type->tag->record : NULL;
}

/* ---- Functions ---- */

typedef struct Parameter {
    Decl *decl;
    TokenIndex default_at;
    NameScope *default_scope;
    bool is_expansion; /* in a pattern */
} Parameter;

/* The parameters of a function declarator, and what follows them. */
typedef struct Prototype {
    Array(Parameter) parameters;
    NameScope *scope;       /* has their names */
    TokenIndex noexcept_at; /* or 0 */
    bool is_variadic, is_mutable;
    uint8_t qualifiers;
    ReferenceKind reference;
} Prototype;

typedef enum { ROLE_PLAIN, ROLE_CONSTRUCTOR, ROLE_DESTRUCTOR, ROLE_CONVERSION } Role;

struct Callable {
    Decl *decl; /* whose type starts with the object's address, if there is one */
    Identifier *name;
    const CType *type; /* as C++ sees it */
    Prototype *prototype;
    NameScope *home;
    Class *owner; /* or null */
    Role role;
    Special special; /* of a constructor or assignment */
    uint32_t words;
    bool has_object, is_pure, is_deleted, is_defaulted, is_host_only, is_built_in, deduces_result;
    Template *generic;
    ArgumentList arguments;

    /* Its definition, once that is found: this declaration, with these parameters. */
    const Pending *source;
    Prototype *defining;
    Progress progress;
    bool is_queued;
    Failure failure;
    const Request *request;
    Decl *self; /* the parameter for the object */

    Callable *target;    /* to which its body only forwards its arguments; or null */
    int64_t adjustment;  /* from its object to the target's */
    Callable *forwarder; /* what gives a pointer to it, if it is virtual or a lambda's */
};

/* ---- Names, and expressions that wait for their context ---- */

typedef struct NameUse {
    SourceLoc loc;
    TokenIndex first;
    Identifier *identifier; /* the last, or an operator's; null after a syntax error */
    NameScope *qualifier;   /* or null */
    EntityList found;
    const CType *type; /* what it names, if that is a type; or what a conversion function gives */
    bool is_type, is_dependent, has_arguments;
    ArgumentList arguments;
} NameUse;

typedef struct Unresolved {
    bool is_list;
    /* A braced list. */
    ExprList items;
    Array(const Name *) designators; /* by item, as far as there are any */
    /* Overloaded functions, perhaps an object's. */
    NameUse name;
    Expr *object;
    bool allows_argument_lookup;
    bool is_member_pointer; /* they follow `&` and a class's name */
    Expr *member_pointer;   /* in place of the name, after `.*` */
} Unresolved;

static inline const Unresolved *list_of(const Expr *expr)
{
    return expr->kind == EXPR_UNRESOLVED && expr->unresolved->is_list ? expr->unresolved : NULL;
}
static inline const Unresolved *overloads_of(const Expr *expr)
{
    return expr->kind == EXPR_UNRESOLVED && !expr->unresolved->is_list ? expr->unresolved : NULL;
}

/* ---- The parser's state ---- */

/* What a nested parse sets aside. */
typedef struct CxxContext {
    NameScope *scope;
    Callable *callable; /* whose body this is; or null */
    const Request *request;
    const Template *substituted; /* into whose declaration arguments are being put; or null */
    MemberAccess access;         /* of the member that is being declared */
    TokenIndex declarator_at;    /* a constructor's name, which is no type */
    uint32_t first_temporary;
    bool in_arguments;           /* of a template, where `>` is no operator */
    bool in_noexcept, may_throw; /* whether the operand of `noexcept` has called a function that may */
} CxxContext;

typedef struct Cxx {
    CxxTokens tokens;
    CxxContext context;
    TokenIndex built_in_end; /* Heddle's own declarations come first */
    TokenIndex requests_at;  /* the demangled names of the kernels come last */
    IndexArray packing;      /* pairs: from this token on, `#pragma pack` is that */
    NameScope *global;
    BitSet packed_read;        /* by packed declaration */
    const Name **packed_paths; /* by packed file, once they are needed */
    uint32_t scope_count, template_count;
    bool has_met_endless_loop; /* in working out a constant */
    Map entries;               /* by scope and name */
    Map out_of_line;           /* by name: the declarations that qualify it */
    Map host_names;            /* of the system's functions */
    Map instances;             /* by a hash of template and arguments */
    Map callables;             /* by declaration */
    Map references;            /* by type and kind */
    PendingList roots, guides;
    Array(Callable *) queue;
    Array(Decl *) temporaries; /* pointers to those that the present full expression must destroy */
    const CType *auto_type, *decltype_auto, *opaque_type;
    const CType *characters[CHARACTER_COUNT];
    Identifier *constructor, *destructor, *conversion, *this_name;
} Cxx;

/* ---- context.c ---- */

TokenIndex position(const Parser *parser);
void seek(Parser *parser, TokenIndex to);
TokenKind kind_ahead(const Parser *parser, uint32_t distance);
void skip_group(Parser *parser);
Identifier *identifier_named(Parser *parser, const char *text);
/* Between brackets, `>` is an operator again. Returns whether it was none, for `leave_brackets`. */
bool enter_brackets(Parser *parser);
void leave_brackets(Parser *parser, bool was_in_arguments);

/* A trial: `rewind_to` takes back its tokens and its errors. */
typedef struct Mark {
    TokenIndex position;
    bool was_stalled;
    uint32_t diagnostic_count, error_count, temporary_count;
} Mark;

Mark mark(const Parser *parser);
bool has_failed_since(const Parser *parser, Mark since);
Failure take_errors(Parser *parser, Mark since);
void rewind_to(Parser *parser, Mark to);
/* Returns whether there was none. */
bool repeat_failure(Parser *parser, Failure failure);

/* A parse of other tokens, in another scope. */
typedef struct Detour {
    Mark mark;
    Token token;
    TokenKind stalled_kind;
    CxxContext context;
    FunctionState function;
    uint32_t unevaluated, unreachable, statement_expression_depth;
} Detour;

/* Stays in the present function, as a default argument does. */
Detour begin_detour(Parser *parser, NameScope *scope, TokenIndex to);
/* Leaves the function. */
Detour begin_apart(Parser *parser, NameScope *scope, TokenIndex to, const Request *request);
/* Returns its errors, which stay reported. */
Failure end_detour(Parser *parser, const Detour *detour);
const Request *new_request(Parser *parser, const char *instance, SourceLoc loc);
void explain_request(Parser *parser, const Request *request);

/* ---- scope.c, index.c ---- */

NameScope *new_scope(Parser *parser, ScopeKind kind, NameScope *parent);
NameScope *enclosing_namespace(NameScope *scope);
Entity *new_entity(Parser *parser, Entity entity);
Entity *declare_name(Parser *parser, NameScope *scope, Identifier *name, Entity entity);
void add_pending(Parser *parser, NameScope *scope, const Identifier *name, Pending *pending);
/* What has been parsed so far. */
EntityList declared_in(Parser *parser, const NameScope *scope, const Identifier *name);
/* Also parses the declarations that come later in the source. */
EntityList look_up_everywhere(Parser *parser, NameScope *scope, const Identifier *name);
EntityList look_up_in(Parser *parser, NameScope *scope, const Identifier *name);
EntityList look_up_name(Parser *parser, const Identifier *name);
/* Only in blocks and among template arguments, so that nothing is parsed. */
Entity *look_up_local(Parser *parser, const Identifier *name);
void add_associated_functions(Parser *parser, const Identifier *name, ExprList arguments, EntityList *found);
bool is_function_entity(const Entity *entity);
Class *owner_of_entity(const Entity *entity); /* of a function or its template; or null */
bool is_namespace_std(const NameScope *scope);
/* Of that namespace; or null. */
Template *library_template(Parser *parser, const char *name);

void index_declarations(Parser *parser, NameScope *scope, TokenIndex first, TokenIndex end);
NameScope *enter_namespace(Parser *parser, NameScope *scope, const Outline *outline);
MemberAccess access_named(const Token *keyword);
MemberAccess default_access(const Parser *parser, const Class *record);
Pending *new_pending(Parser *parser, NameScope *scope, Outline outline);
Identifier *operator_name(Parser *parser, TokenIndex keyword);
Identifier *literal_operator_name(Parser *parser, Bytes suffix);
Identifier *allocation_name(Parser *parser, TokenKind keyword, bool is_array);
/* Device code cannot see it, but an error can say what it is. */
void note_host_function(Parser *parser, const Outline *outline);
/* In a faulty declaration, any token may stand where the outline expects a name. */
Identifier *identifier_at(Parser *parser, TokenIndex at);
Identifier *declared_name(Parser *parser, const Outline *outline, TokenIndex name);
PendingList qualified_declarations(Parser *parser, const Identifier *name);

/* ---- types.c ---- */

Class *new_class(Parser *parser, CTypeKind kind, Identifier *name, NameScope *home, SourceLoc loc);
const CType *new_placeholder(Parser *parser, Placeholder kind, const char *name);
void declare_character_types(Parser *parser);
/* The integer type that an enumeration is stored as. */
const CType *underlying_type(Parser *parser, const CType *type);
const CType *reference_to(Parser *parser, const CType *type, ReferenceKind kind);
static inline const CType *referred(const CType *type)
{
    return type->reference ? type->element : type;
}
const CType *unqualified(Parser *parser, const CType *type);
const CType *qualified(Parser *parser, const CType *type, unsigned qualifiers);
const CType *decayed(Parser *parser, const CType *type);
unsigned cv_of(const CType *type);
const CType *innermost_element(const CType *type);
bool same_type(const CType *a, const CType *b);
bool same_unqualified(const CType *a, const CType *b);
bool same_parameters(const CType *a, const CType *b);
bool same_arguments(ArgumentList a, ArgumentList b);
uint64_t hash_arguments(ArgumentList arguments);
bool is_dependent_type(const CType *type);
bool is_dependent_argument(const TemplateArgument *argument);
bool has_auto(const CType *type);
/* An instance of a class template, or its placeholder if the arguments are dependent. */
const CType *instance_type(Parser *parser, TemplateArgument head, ArgumentList arguments, SourceLoc loc);
/* For a template of the prelude that takes one or two types. */
const CType *library_type(Parser *parser, const char *name, const CType *first, const CType *second, SourceLoc loc);
/* The type that is that argument of such an instance; null for any other type. */
const CType *library_argument(const CType *type, const char *name, uint32_t index);
bool is_scoped_enum(const CType *type);
ArgumentList flattened(Parser *parser, ArgumentList arguments);
const char *instance_text(Parser *parser, const Identifier *name, ArgumentList arguments);
const char *callable_text(Parser *parser, const Callable *callable);

/* ---- packed.c ---- */

void open_packed_headers(Parser *parser);
/* Indexes what Heddle's headers declare by this name, in any namespace. */
void read_packed_name(Parser *parser, const Identifier *name);

/* ---- mangle.c ---- */

bool is_in_unnamed_namespace(const Name *symbol); /* or has a type that is */
const Name *mangle_function(Parser *parser, const Callable *callable);
/* `place` counts the function's earlier ones. Null if no other file can have the function. */
const Name *mangle_static_local(Parser *parser, const Callable *function, const Name *name, uint32_t place);
typedef struct VariableInstance {
    Template *generic;
    ArgumentList arguments;
} VariableInstance;
const Name *mangle_variable(Parser *parser, const NameScope *home, const Identifier *name, bool is_static,
                            const VariableInstance *instance);

/* ---- parse/name.c ---- */

typedef enum { NAME_IN_USE, NAME_OF_TAG, NAME_DECLARED } NamePurpose;
bool at_name(const Parser *parser);
/* After `.` or `->`, `members` is where to look first. */
NameUse parse_cxx_name(Parser *parser, NamePurpose purpose, NameScope *members);
NameScope *parse_namespace_name(Parser *parser);
ArgumentList parse_template_arguments(Parser *parser);
TemplateArgument parse_template_argument(Parser *parser);
TemplateArgument value_argument(Parser *parser, Expr *expr);
bool at_type(Parser *parser);
/* Null unless the name is a class template's, without arguments. */
Template *class_template_named(const NameUse *name);
/* In a pattern: skips the expression that ends at `end` if it depends on a placeholder. */
bool skip_if_dependent(Parser *parser, TokenIndex end);
void report_unknown_name(Parser *parser, const NameUse *name, const char *what);

/* ---- parse/pack.c ---- */

/* Parses some tokens once for each element of the packs that they name. */
typedef struct PackExpansion {
    TokenIndex first;
    uint32_t next, count;
    NameScope *outer;
    Array(Identifier *) names;
    EntityList packs;
} PackExpansion;

/* False if the tokens name no pack. */
bool begin_expansion(Parser *parser, TokenIndex first, TokenIndex end, PackExpansion *expansion);
/* Starts an element of a list, which may be followed by `...`. */
bool begin_list_expansion(Parser *parser, bool is_template_argument, PackExpansion *expansion);
/* Goes back to the first token with the next elements bound. After the last, goes to `after`. */
bool next_expansion(Parser *parser, PackExpansion *expansion, TokenIndex after);
Identifier *invented_name(Parser *parser, TokenIndex auto_keyword);

/* ---- parse/specifier.c, parse/declarator.c ---- */

const CType *parse_decltype(Parser *parser);
const CType *decltype_of(Parser *parser, const Expr *expr);

typedef enum { DECLARES_NOTHING, DECLARES_PARAMETER, DECLARES_LOCAL, DECLARES_MEMBER, DECLARES_GLOBAL } DeclaratorUse;

typedef struct CxxDeclarator {
    NameUse name;
    SourceLoc loc;
    const CType *type;
    Attributes attributes;
    Prototype *prototype; /* if it declares a function */
    bool is_pack;
} CxxDeclarator;

CxxDeclarator parse_cxx_declarator(Parser *parser, const Specifiers *specifiers, DeclaratorUse use);
/* From any `(` to past any trailing result type. */
const CType *parse_prototype(Parser *parser, const CType *result, Prototype *prototype);
/* `prototype` is that of `type`, or null. */
const CType *parse_pointer_operators(Parser *parser, const CType *type, const Prototype *prototype,
                                     Attributes *attributes);
const CType *parse_array(Parser *parser, const CType *type, CxxDeclarator *declarator);
Specifiers parse_cxx_specifiers(Parser *parser, const Outline *outline);

/* ---- parse/declaration.c, parse/signature.c, parse/variable.c, parse/local.c, parse/binding.c ---- */

void parse_pending(Parser *parser, Pending *pending);
void declare_function(Parser *parser, Pending *pending, const CxxDeclarator *declarator);
void declare_variable(Parser *parser, Pending *pending, const CxxDeclarator *declarator);
void skip_initializer(Parser *parser);
/* The type of a member function as C sees it. */
const CType *with_object(Parser *parser, const CType *function, const CType *object);
void cxx_parse_static_assert(Parser *parser);
void make_dynamic_shared(Parser *parser, Decl *variable);
void parse_using(Parser *parser, NameScope *into);
/* Parses a declaration that is one function or variable, in the present scope, and adds it to no scope. */
Callable *parse_function_head(Parser *parser, const Pending *source, CxxDeclarator *declarator);
Entity *parse_variable_instance(Parser *parser, const Pending *source, VariableInstance instance, const char *name);
Callable *new_callable(Parser *parser, Identifier *name, const CType *type, Prototype *prototype, Class *owner,
                       uint32_t words, SourceLoc loc);
void declare_alias(Parser *parser, NameScope *scope, Identifier *name, const CType *type, const Attributes *attributes);

/* What follows a variable's declarator. */
typedef struct WrittenInitializer {
    enum { INITIALIZER_NONE, INITIALIZER_COPY, INITIALIZER_DIRECT } style;
    ExprList arguments;
} WrittenInitializer;

WrittenInitializer parse_written_initializer(Parser *parser);
Expr *initial_value(Parser *parser, const CType *type, WrittenInitializer written, SourceLoc loc);
const CType *deduce_variable_type(Parser *parser, const CType *type, WrittenInitializer written, SourceLoc loc);
void initialize_static(Parser *parser, Decl *variable, Expr *value);
/* A nameless static constant with that value; or null if the value cannot be worked out now. */
Decl *new_static_constant(Parser *parser, Expr *value);
Decl *declare_hidden(Parser *parser, const CType *type, Expr *value, StmtList *statements);
/* `pattern` holds `auto`. */
Decl *declare_deduced(Parser *parser, const CType *pattern, Expr *value, StmtList *statements);
void append_declaration(Parser *parser, StmtList *statements, Decl *variable);
/* The variable's scope ends with this. */
void add_cleanup(Parser *parser, Decl *variable, Expr *cleanup);
void append_expression(Parser *parser, StmtList *statements, Expr *expr);
Entity *declare_local_variable(Parser *parser, const Specifiers *specifiers, const CxxDeclarator *declarator,
                               WrittenInitializer written, StmtList *statements);
void declare_anonymous_union(Parser *parser, const Specifiers *specifiers, StmtList *statements);
void declare_bindings(Parser *parser, const CxxDeclarator *declarator, TokenIndex names, WrittenInitializer written,
                      StmtList *statements);

/* ---- parse/definition.c, parse/constructor.c, parse/function.c ---- */

void find_definition(Parser *parser, Callable *callable);
/* Goes to the initializer of a static member that is defined outside its class, if there is one. */
bool seek_member_definition(Parser *parser, NameScope *home, CxxDeclarator *declarator);
/* The scope that qualifies the class which this declaration defines. */
NameScope *qualifier_of_class(Parser *parser, const Pending *pending);
void initialize_members(Parser *parser, Callable *callable, StmtList *statements);
void require_definition(Parser *parser, Callable *callable);
/* Reports a use that is not allowed. */
bool is_usable(Parser *parser, const Callable *callable, SourceLoc loc);
/* Also queues the body. */
bool use_callable(Parser *parser, Callable *callable, SourceLoc loc);
/* Parses the body now, if there is one. */
bool define_callable(Parser *parser, Callable *callable);
void set_result_type(Parser *parser, Callable *callable, const CType *result);
Callable *callable_of(const Parser *parser, const Decl *function);

/* ---- parse/lambda.c, parse/host_lambda.c, parse/expression.c, parse/literal.c, parse/trait.c, parse/allocation.c ----
 */

Expr *parse_lambda(Parser *parser);
/* Lays out the closure of the lambda whose `[` is here, and declares its `operator()`. */
void define_closure(Parser *parser, Class *closure, TokenIndex lambda, FieldList fields);
Callable *parse_call_operator(Parser *parser, Class *closure);
/* If the class stands for a lambda of host code, makes it that lambda's closure. */
void adopt_host_lambda(Parser *parser, Class *record);
/* The conversion of a lambda with no captures to a pointer, which `wanted` may choose; or null. */
Entity *closure_conversion(Parser *parser, Class *closure, const CType *wanted);
Expr *parse_cxx_literal(Parser *parser);
Expr *parse_noexcept(Parser *parser);
/* For the operand of `noexcept`. Null stands for a call through a pointer. */
void note_call(Parser *parser, const Callable *callable);

/* The result may be unresolved. */
Expr *parse_initializer_clause(Parser *parser);
/* From after the opening bracket to past the closing one. */
ExprList parse_expression_list(Parser *parser, TokenKind closing);
Expr *parse_comma_expression(Parser *parser);
Expr *parse_constant_expression(Parser *parser);
Expr *parse_type_trait(Parser *parser); /* null at any other name */
Expr *parse_new_or_delete(Parser *parser);
Expr *parse_operand(Parser *parser); /* a cast expression */
/* At a `(`: the type between the brackets, if that is all that they hold. Else null, with nothing consumed. */
const CType *parse_parenthesized_type(Parser *parser);

/* ---- check/class.c, check/layout.c, check/special.c ---- */

bool names_template_parameter(Parser *parser, TokenIndex first, TokenIndex end);
/* These two report nothing. */
void try_opening(Parser *parser, Class *record);
bool try_completing(Parser *parser, Class *record, SourceLoc loc);
bool open_class(Parser *parser, Class *record);
bool complete_class(Parser *parser, Class *record, SourceLoc loc);
void lay_out_class(Parser *parser, Class *record, FieldList fields);
/* How many steps up `base` is; -1 if it is no base. */
int base_distance(Parser *parser, Class *derived, const Class *base);
Expr *as_base(Parser *parser, Expr *object, Class *base);
uint64_t base_offset(Parser *parser, Class *derived, Class *base);
Expr *raw_member(Parser *parser, Expr *object, const Member *member); /* a reference stays a pointer */
Expr *member_of(Parser *parser, Expr *object, const Member *member);

void declare_special_members(Parser *parser, Class *record);
bool is_trivial(const Callable *callable);
bool has_mutable_part(const CType *type);
bool needs_destruction(const CType *type);
Expr *destroy(Parser *parser, Expr *object);
Expr *destroy_members(Parser *parser, Expr *object);
/* Starts the life of `object` with the value. Null if there is nothing to do. */
Expr *construct(Parser *parser, Expr *object, Expr *value);
Expr *initialize_member_by_default(Parser *parser, Expr *object, uint32_t index);
void generate_special_member(Parser *parser, Callable *callable, StmtList *statements);
/* `start` declares the counter last. */
Expr *counting_loop(Parser *parser, StmtList start, Expr *end, ExprKind step, Expr *effect);
typedef Expr *ElementAction(Parser *parser, Expr *element, Expr *other);
Expr *for_each_element(Parser *parser, Expr *array, Expr *other, bool is_backwards, ElementAction *action);

/* ---- access.c. The checks report only in a substitution. ---- */

bool checks_access(const Parser *parser, const Class *record); /* which may be null */
/* Passes if any of the functions that were found is accessible, since a call is checked again. */
void check_name_access(Parser *parser, Class *named, const NameUse *name);
void check_call_access(Parser *parser, const Callable *callable, const Expr *object, SourceLoc loc);
void check_base_access(Parser *parser, const CType *derived, const CType *base, SourceLoc loc);
/* Whether `record` may not call that one of its part's functions. */
bool withholds_special(Parser *parser, const Class *record, const Member *part, EntityList functions, Special special);

/* ---- check/virtual.c, check/forward.c, check/member_pointer.c ---- */

bool is_virtual(Parser *parser, const Callable *callable);
bool is_abstract(Parser *parser, Class *record);
bool is_table_address(const Class *record, uint32_t member);
/* Makes the object behave as one of its type, in virtual calls. Null if it has none. */
Expr *point_to_tables(Parser *parser, Expr *object);
/* That, if the member is the last before the fields. Else null. */
Expr *point_to_tables_after(Parser *parser, Expr *object, uint32_t member);
/* `pointer` has no side effect. */
Expr *virtual_callee(Parser *parser, const Callable *callable, Expr *pointer);
Expr *whole_object_address(Parser *parser, Expr *pointer);

/* A function with the type of `model`. It is a member if `owner` is given. */
Callable *new_forwarder(Parser *parser, const Callable *model, Class *owner, Callable *target, int64_t adjustment);
void generate_forwarder(Parser *parser, Callable *callable, StmtList *statements);

/* A member function's type with its qualifiers, as a pointer to it has them. */
const CType *method_type(Parser *parser, const CType *function, const Prototype *prototype);
const CType *member_pointer_type(Parser *parser, const CType *member, const CType *record, SourceLoc loc);
const CType *member_pointed_to(const CType *type); /* null for any other type */
/* For `&name`. Null if the name is no member that needs an object. */
Expr *address_of_member(Parser *parser, const NameUse *name);
Expr *pointer_to_method(Parser *parser, Callable *callable, SourceLoc loc);
/* `object.*pointer` */
Expr *apply_member_pointer(Parser *parser, Expr *object, Expr *pointer, SourceLoc loc);
Expr *call_member_pointer(Parser *parser, const Unresolved *bound, ExprList arguments, SourceLoc loc);
TemplateArgument member_pointer_argument(Parser *parser, Expr *value);
Expr *member_pointer_of(Parser *parser, const TemplateArgument *argument, SourceLoc loc);

/* ---- check/template.c, check/specialization.c, check/deduce.c, check/guide.c ---- */

TemplateParameters parse_template_header(Parser *parser);
Template *new_template(Parser *parser, TemplateKind kind, Identifier *name, NameScope *scope);
void declare_template(Parser *parser, Pending *pending);
NameScope *bind_arguments(Parser *parser, Template *generic, NameScope *parent, ArgumentList arguments);
NameScope *bind_placeholders(Parser *parser, Template *generic, NameScope *parent);
/* One argument for each parameter, from those that are written. The rest are ARGUMENT_NONE. */
bool match_arguments(Parser *parser, Template *generic, ArgumentList written, SourceLoc loc, ArgumentList *matched);
/* Adds the defaults, and gives values their parameters' types. */
bool complete_arguments(Parser *parser, Template *generic, ArgumentList *arguments, SourceLoc loc);
/* Null after an error. */
Entity *instantiate(Parser *parser, Template *generic, ArgumentList complete, SourceLoc loc);
Entity *instantiate_as_written(Parser *parser, Template *generic, ArgumentList written, SourceLoc loc);
/* The specialization that suits the arguments, or the definition, with its parameters bound. Null if there is none. */
NameScope *choose_specialization(Parser *parser, Template *generic, ArgumentList arguments, SourceLoc loc);
void add_specialization(Parser *parser, Template *primary, Template *specialization, TokenIndex name);
Callable *pattern_of(Parser *parser, Template *generic);
/* Whether the type is a class template's name, without arguments. */
bool is_undeduced(const CType *type);
const CType *undeduced_class(Parser *parser, Template *generic);
const CType *deduce_class(Parser *parser, const CType *undeduced, ExprList arguments, SourceLoc loc);
Callable *parse_guide(Parser *parser, Template *guide);

bool deduce_arguments(Parser *parser, Template *generic, ArgumentList patterns, ArgumentList actual,
                      ArgumentList *deduced);
/* These report why they fail. `written` may be null. */
Callable *deduce_from_call(Parser *parser, Template *generic, const ArgumentList *written, ExprList arguments,
                           SourceLoc loc);
Callable *deduce_from_type(Parser *parser, Template *generic, const ArgumentList *written, const CType *type,
                           SourceLoc loc);
bool is_as_specialized(Parser *parser, Template *a, Template *b, uint32_t argument_count);
bool has_as_specialized_result(Parser *parser, Template *a, Template *b); /* of conversion functions */
const CType *deduce_auto(Parser *parser, const CType *pattern, Expr *value);

/* ---- check/conversion.c, check/overload.c ---- */

typedef enum { RANK_EXACT, RANK_PROMOTION, RANK_CONVERSION, RANK_USER, RANK_ELLIPSIS, RANK_NONE } Rank;

typedef struct Conversion {
    Rank rank, second;    /* the second is of what follows a user's conversion */
    Callable *user;       /* or null */
    const CType *reached; /* what a reference or pointer then refers to; or null */
    ReferenceKind reference;
    uint16_t distance;    /* to a base */
    bool adds_qualifiers; /* to what a pointer points to */
    bool makes_list;      /* a `std::initializer_list` */
} Conversion;

typedef enum { ONLY_STANDARD, ALSO_IMPLICIT, ALSO_EXPLICIT } UserConversions;

Conversion rank_conversion(Parser *parser, Expr *expr, const CType *type, UserConversions users);
/* Negative if the first is better. */
int compare_conversions(const Conversion *a, const Conversion *b);
int reference_distance(Parser *parser, const CType *from, const CType *to);
bool is_true_lvalue(const Expr *expr);
/* An expression that is only ever asked for its type. */
Expr *dummy_of(Parser *parser, const CType *type, SourceLoc loc);
/* With those of its bases. `wanted` is the type that is sought, or null. */
EntityList conversions_of(Parser *parser, Class *record, const CType *wanted);
/* What `operator type` names. */
EntityList conversions_named(Parser *parser, Class *record, const CType *type, SourceLoc loc);
Callable *find_conversion_function(Parser *parser, Expr *object, const CType *type, UserConversions users);
const CType *promoted_enum(Parser *parser, const CType *type);
/* The one function that has that type, or the only one if `type` is null. */
Callable *choose_overload(Parser *parser, const Expr *overloads, const CType *type);
/* The one that is meant where a value of type `target` is wanted. */
Callable *choose_overload_for(Parser *parser, const Expr *overloads, const CType *target);

typedef struct CallSite {
    SourceLoc loc;
    Expr *object; /* or null */
    ExprList arguments;
    const ArgumentList *written; /* or null */
    bool is_operator;            /* a member takes the first argument as its object */
    bool skips_explicit, is_converting;
} CallSite;

typedef struct Resolution {
    Callable *best, *rival; /* a rival makes it ambiguous */
    bool converts_all_classes;
} Resolution;

Conversion rank_object(Parser *parser, const Callable *callable, const Expr *object);
const char *category_text(const Expr *expr);
Resolution resolve_overloads(Parser *parser, EntityList candidates, const CallSite *site);
/* Reports a failure, with the candidates. */
Callable *require_overload(Parser *parser, EntityList candidates, const CallSite *site, const char *what);

/* ---- check/value.c, check/temporary.c, check/name.c ---- */

ExprList list_with(Parser *parser, Expr *first, Expr *second); /* either may be null */
Expr *new_unresolved(Parser *parser, Unresolved unresolved, SourceLoc loc);
/* Makes sure that it is no list or set of overloads. */
Expr *resolved(Parser *parser, Expr *expr);
Expr *pointer_to_object(Parser *parser, Expr *lvalue);
Expr *pointee(Parser *parser, Expr *pointer);
/* A pointer to `target`, that many bytes further on. */
Expr *moved_pointer(Parser *parser, Expr *pointer, Expr *bytes, const CType *target);
Expr *long_literal(Parser *parser, int64_t value, SourceLoc loc);
/* Evaluates an rvalue once. `again` then reads it. */
Expr *keep_value(Parser *parser, Expr *value, Expr **again);
/* An lvalue whose value is better had from `rvalue`. */
Expr *with_both_forms(Parser *parser, Expr *pointer, Expr *rvalue);
/* What a reference of that type refers to, given its pointer; any other value stays. */
Expr *as_result(Parser *parser, Expr *value, const CType *type);
Expr *through_reference(Parser *parser, Expr *reference);
bool is_fresh(const Expr *value);
const Expr *literal_value(const Decl *variable);
const Expr *constant_of(const Entity *entity); /* that, for a variable or its capture */
Expr *as_expiring(Parser *parser, Expr *lvalue);
Expr *variable_lvalue(Parser *parser, Decl *variable, SourceLoc loc);
Expr *materialize(Parser *parser, Expr *value);
/* A prvalue that the initializer makes, wherever it is to live. */
Expr *value_from(Parser *parser, const CType *type, Initializer initializer, SourceLoc loc);
Initializer *initializer_of(Parser *parser, Expr *value);
/* `left` for its effect, which may be null; then `right`. */
Expr *sequence(Parser *parser, Expr *left, Expr *right);
Expr *discarded(Parser *parser, Expr *expr);
Expr *no_effect(Parser *parser, SourceLoc loc);
/* The temporaries that a variable's references are bound to live as long as it does. */
void extend_temporaries(Parser *parser, const CType *type, const Expr *value, StmtList *statements);
Expr *end_full_expression(Parser *parser, Expr *expr);
Expr *use_variable(Parser *parser, const Entity *entity, SourceLoc loc);
Expr *use_argument(Parser *parser, const TemplateArgument *argument, SourceLoc loc); /* a value */
Expr *use_entity(Parser *parser, const Entity *entity, const Identifier *name, SourceLoc loc);
/* The base that `object.Base::member` means, which matters if two bases have the member. */
Expr *as_named_base(Parser *parser, Expr *object, const NameUse *name);
Expr *expression_for_name(Parser *parser, const NameUse *name);
Expr *member_access(Parser *parser, Expr *object, const NameUse *name);
Expr *this_pointer(Parser *parser, SourceLoc loc);

/* ---- check/call.c, check/operator.c, check/cast.c ---- */

typedef struct Call {
    Expr *first;     /* evaluated before the rest; or null */
    ExprList passed; /* as the callee takes them, after any object's address */
    bool dispatches; /* a virtual function is the object's own */
    SourceLoc loc;
} Call;

/* Appends the arguments, converted. `prototype` gives the defaults, and may be null. */
void pass_arguments(Parser *parser, const CType *type, const Prototype *prototype, ExprList arguments,
                    ExprList *passed);
Expr *finish_call(Parser *parser, Expr *callee, Call call);
Expr *call_with_passed(Parser *parser, Callable *callable, Call call);
bool check_call_through_pointer(Parser *parser, const CType *function, ExprList arguments, SourceLoc loc);
Expr *call_expression(Parser *parser, Expr *callee, ExprList arguments, SourceLoc loc);
/* `object` is an lvalue, or null. */
Expr *call_callable(Parser *parser, Callable *callable, Expr *object, ExprList arguments, SourceLoc loc);
/* The same, but it evaluates the last operand first. */
Expr *call_assignment(Parser *parser, Callable *callable, Expr *object, ExprList arguments, SourceLoc loc);
Expr *function_designator(Parser *parser, Callable *callable, SourceLoc loc);
/* Calls the best of the functions that were found, or that the arguments bring with them. */
Expr *call_found(Parser *parser, NameUse name, ExprList arguments);
/* `object.name()` if its class has such a member, else `name(object)`. */
Expr *call_member_or_free(Parser *parser, NameUse name, Expr *object);

/* `right` is null for a unary operator, and for `->`. */
Expr *apply_operator(Parser *parser, TokenKind sign, Expr *left, Expr *right, SourceLoc loc);
Expr *apply_postfix(Parser *parser, TokenKind sign, Expr *operand, SourceLoc loc);
Expr *apply_conditional(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc);
Expr *assign_bytes(Parser *parser, Expr *left, Expr *right, SourceLoc loc);
Expr *to_bool(Parser *parser, Expr *expr);
/* An rvalue that C's operators can take. */
Expr *scalar_operand(Parser *parser, Expr *expr);

typedef enum { CAST_STATIC, CAST_REINTERPRET, CAST_ANY } CastKind;
Expr *apply_cast(Parser *parser, CastKind kind, const CType *type, Expr *operand, SourceLoc loc);
Expr *convert_class_pointer(Parser *parser, Expr *pointer, const CType *type, bool may_be_null);
Expr *functional_cast(Parser *parser, const CType *type, ExprList arguments, SourceLoc loc);

/* ---- check/initialize.c, check/aggregate.c, check/list.c ---- */

/* Each gives a prvalue of the type; for a reference, its pointer. */
Expr *copy_initialize(Parser *parser, const CType *type, Expr *value);
Expr *direct_initialize(Parser *parser, const CType *type, ExprList arguments, SourceLoc loc);
Expr *value_initialize(Parser *parser, const CType *type, SourceLoc loc);
Expr *default_initialize(Parser *parser, const CType *type, SourceLoc loc); /* null if there is nothing to do */
Expr *default_member_value(Parser *parser, Class *record, uint32_t index, Expr *object);
Expr *initialize_aggregate(Parser *parser, const CType *type, Expr *list);
bool suits_aggregate(Parser *parser, const CType *type, Expr *list);
/* Of a `std::initializer_list`; null for any other type. */
const CType *list_element(const CType *type);
const CType *list_type(Parser *parser, const CType *element, SourceLoc loc);
Conversion rank_elements(Parser *parser, const Expr *list, const CType *element);
Expr *make_initializer_list(Parser *parser, const CType *type, Expr *list);
/* Those of the constructors that take a `std::initializer_list` get the whole list, if any suits. */
EntityList candidates_for_list(Parser *parser, EntityList constructors, Expr *list, CallSite *site);

/* ---- check/validity.c. Each reports what it does not allow. ---- */

bool check_narrowing(Parser *parser, const CType *type, Expr *value);
bool check_static_cast(Parser *parser, const CType *type, Expr *value); /* between scalars */
bool check_comparison(Parser *parser, Expr *left, Expr *right, SourceLoc loc);
bool check_concrete(Parser *parser, Class *record, SourceLoc loc);

/* ---- evaluate.c ---- */

/* A literal with the value of an arithmetic expression, running constexpr functions for it; or null. */
Expr *fold_constant(Parser *parser, Expr *expr);
StaticData *evaluate_object(Parser *parser, Decl *variable);

#endif
