/* What the files that parse and check OpenMP directives share. */
#ifndef HEDDLE_FRONT_OMP_OMP_PARSER_H
#define HEDDLE_FRONT_OMP_OMP_PARSER_H

#include "base/bits.h"
#include "front/parser.h"
#include "front/tree/constant.h"
#include "front/tree/omp.h"

typedef enum { DEFAULT_UNSET, DEFAULT_SHARED, DEFAULT_NONE, DEFAULT_PRIVATE, DEFAULT_FIRSTPRIVATE } OmpDefault;
typedef enum { BIND_UNSET, BIND_TEAMS, BIND_PARALLEL, BIND_THREAD } OmpBinding;
typedef enum { CATEGORY_SCALAR, CATEGORY_AGGREGATE, CATEGORY_POINTER, CATEGORY_COUNT } OmpCategory;
typedef enum { ATOMIC_FORM_UPDATE, ATOMIC_FORM_READ, ATOMIC_FORM_WRITE } OmpAtomicForm;

typedef enum {
    REQUIRES_MEMORY_ORDER,
    REQUIRES_SHARED_MEMORY,
    REQUIRES_REVERSE_OFFLOAD,
    REQUIRES_UNIFIED_ADDRESS,
    REQUIRES_DYNAMIC_ALLOCATORS,
    REQUIRES_NOTHING, /* after an error */
} OmpRequirement;

typedef struct OmpDefaultMap {
    enum { DEFAULTMAP_USUAL, DEFAULTMAP_MAP, DEFAULTMAP_FIRSTPRIVATE, DEFAULTMAP_NONE } behaviour;
    uint32_t type;
} OmpDefaultMap;

typedef struct OmpWrittenClause {
    const char *name;
    SourceLoc loc;
} OmpWrittenClause;

/* A variable in a `sink`, which must be the counter of the ordered loop at that level. */
typedef struct OmpSinkCounter {
    const Decl *variable;
    uint32_t level;
    SourceLoc loc;
} OmpSinkCounter;

typedef struct OmpBreak {
    const Stmt *target;
    SourceLoc loc;
} OmpBreak;

/* A call in a `dispatch` construct of a function that has variants. */
typedef struct OmpVariantCall {
    SourceLoc loc;
    Decl *base;
} OmpVariantCall;

/* What only the front end needs to know of a directive. */
typedef struct OmpOpenDirective {
    /* Declarations from these on are inside the construct. */
    uint32_t first_local, first_static;
    bool has_errors;
    Array(OmpWrittenClause) clauses;
    Array(OmpDirective *) children;
    const OmpDirective *teams; /* of a target construct: one that is nested in it; or null */
    const Stmt *metadirective; /* what the last one directly inside it became; or null */
    OmpDefault default_sharing;
    OmpDefaultMap default_maps[CATEGORY_COUNT];
    uint32_t default_map_categories; /* a bit for each that a clause has named */
    OmpBinding binding;
    OmpAtomicForm atomic_form;
    bool captures, compares;
    bool has_threads_clause, is_reproducible, is_nonmonotonic, is_at_execution, has_parallel;
    bool has_ordered_region, has_source;
    SourceLoc first_sink;    /* or 0 */
    bool has_nested_workers; /* a `parallel` or a `teams` somewhere in it */
    bool is_free_to_bind;    /* a `loop` that runs on one thread, though no clause says that it must */
    Array(OmpBreak) breaks;
    Array(OmpSinkCounter) sink_counters;
    Array(OmpReduction) task_reductions;
    IndexArray tile_sizes; /* for `unroll`, the factor of `partial` */
    bool unrolls_fully;
    bool starts_with_directive;     /* its statement does */
    Expr *no_variants, *no_context; /* conditions, or null */
    Array(OmpVariantCall) variant_calls;
} OmpOpenDirective;

typedef struct OmpTargetBlock {
    SourceLoc loc;
    bool is_host_only, is_device_only, is_indirect;
} OmpTargetBlock;

typedef struct OmpParser {
    OmpDirective *current;
    Array(OmpTargetBlock) target_blocks;
    Array(struct OmpVariant *) pending_variants; /* for the next declaration */
    Array(struct OmpVariant *) variant_blocks;
    uint32_t requirements; /* a bit for each OmpRequirement */
    OmpOrder default_order;
    Map builtin_reducers;
    bool has_mappers, has_device_constructs, has_default_order_atomics;
    enum { DECLARING_NOTHING, DECLARING_REDUCTION, DECLARING_MAPPER } declaring;
} OmpParser;

#define DATA_MOTION (LEAF(ENTER_DATA) | LEAF(EXIT_DATA) | LEAF(UPDATE))
#define DEVICE_USERS (LEAF(TARGET) | LEAF(TARGET_DATA) | DATA_MOTION)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline const char *word_of(const Parser *parser)
{
    return token_is_word(&parser->token) ? parser->token.identifier->name->text : "";
}

static inline bool at_pragma_end(const Parser *parser)
{
    return at(parser, TOKEN_PRAGMA_END) || at(parser, TOKEN_END);
}

/* ---- omp/directive.c ---- */

/* Reads a directive's name and clauses, up to the end of the pragma or a closing parenthesis. Null after an error. */
OmpDirective *omp_parse_directive(Parser *parser);
/* The one statement in these braces, or the statement itself if it has none. Null if there are more, or fewer. */
const Stmt *omp_sole_statement(const Stmt *stmt);
/* Parses the statement that the directives share, each of which may be null, and gives each one's statement. */
void omp_parse_alternatives(Parser *parser, OmpDirective **directives, uint32_t count, Stmt **results);
OmpDirective *omp_new_directive(Parser *parser, OmpLeaves leaves, const char *name, SourceLoc loc);
Stmt *omp_statement(Parser *parser, OmpDirective *directive);
/* Reports anything left of the pragma, and skips past its end. */
void omp_end_pragma(Parser *parser);

/* ---- omp/nesting.c ---- */

void omp_check_nesting(Parser *parser, OmpDirective *directive);
/* A target construct that has teams inside may have nothing else. */
void omp_check_teams_stand_alone(Parser *parser, const OmpDirective *target);
/* Refuses a call that asks for the thread where iterations are not tied to one. */
void omp_check_routine_use(Parser *parser, const Decl *function, SourceLoc loc);
/* Turns `loop` into other leaves. */
void omp_bind_loop(OmpDirective *directive);
/* For a `loop` that binds to teams. Makes those inside it parallel, if that is better, and says so. */
bool omp_give_threads_to_inner_loops(OmpDirective *outer);
/* If a teams construct holds nothing but a distributed loop, makes the two one combined construct. */
void omp_merge_teams(OmpDirective *directive);

/* ---- omp/clause.c ---- */

void omp_parse_clauses(Parser *parser, OmpDirective *directive);

/* ---- omp/words.c ---- */

bool omp_accept_word(Parser *parser, const char *word);
/* These read the word and the token after it, if both are there. For a modifier that is a colon. */
bool omp_accept_word_before(Parser *parser, const char *word, TokenKind next);
bool omp_accept_modifier(Parser *parser, const char *word);
/* The position of `word` among those given by WORDS, or -1. */
int omp_find_word(const char *word, const char *const *words);
/* Reads one of the words, given by WORDS, and gives its position; or reports it and gives -1. */
int omp_parse_keyword(Parser *parser, const char *what, const char *const *words);
Expr *omp_parse_integer(Parser *parser, CTypeKind kind);
/* A constant above 0, or 0 after an error. */
uint32_t omp_parse_count(Parser *parser);
/* Skips a parenthesized argument, if there is one. */
void omp_skip_argument(Parser *parser);

/* ---- omp/restrictions.c ---- */

void omp_check_clauses(Parser *parser, const OmpDirective *directive);
/* The first of that name, or null. */
const OmpWrittenClause *omp_find_clause(const OmpDirective *directive, const char *name);

/* ---- omp/device_clause.c ---- */

typedef struct OmpClause {
    Parser *parser;
    OmpDirective *directive;
    uint32_t value; /* from the table of clauses */
    SourceLoc loc;
} OmpClause;

void omp_parse_device_clause(const OmpClause *clause);
void omp_parse_map_clause(const OmpClause *clause);
void omp_parse_motion_clause(const OmpClause *clause);
void omp_parse_defaultmap_clause(const OmpClause *clause);
void omp_parse_interop_clause(const OmpClause *clause);
void omp_parse_uses_allocators_clause(const OmpClause *clause);

/* ---- omp/depend_clause.c ---- */

void omp_parse_depend_clause(const OmpClause *clause);
void omp_parse_doacross_clause(const OmpClause *clause);
void omp_parse_update_clause(const OmpClause *clause);

/* ---- omp/item.c ---- */

Decl *omp_parse_variable(Parser *parser);
bool omp_is_depend_object(const Expr *expr);
/* Reads an `iterator` modifier, if there is one, and declares its variables in the present scope. */
const OmpIterator *omp_parse_iterators(Parser *parser, OmpDirective *directive);
bool omp_parse_item(Parser *parser, OmpItem *item, bool allows_stride);
OmpItem omp_whole_item(Parser *parser, Expr *lvalue, const char *text, SourceLoc loc);

/* ---- omp/sharing.c ---- */

OmpDeclInfo *omp_info(Parser *parser, Decl *decl);
/* Made at the first call, which says that the unit may have device code. */
OmpUnitInfo *omp_unit_info(Parser *parser);
/* The directive's entry for a variable, added if need be. Valid until the next call. */
OmpVariable *omp_variable(Parser *parser, OmpDirective *directive, Decl *decl, SourceLoc loc);
/* The taskgroup's reduction of a variable, or null. */
const OmpReduction *omp_find_task_reduction(const OmpDirective *directive, const Decl *decl);
bool omp_is_declared_inside(const OmpDirective *directive, const Decl *decl);
/* Gives a variable the attribute that a clause names, or reports why it cannot have it. */
void omp_set_sharing(Parser *parser, OmpDirective *directive, Decl *decl, uint32_t sharing, SourceLoc loc);
void omp_add_map(Parser *parser, OmpDirective *directive, OmpMap map);
/* Applies the default rules, once the uses are known. */
void omp_share_implicitly(Parser *parser, OmpDirective *directive);
/* Applies the rules that depend on the constructs around a directive to an outermost one's whole tree. */
void omp_share_in_context(Parser *parser, OmpDirective *directive);

/* ---- omp/uses.c ---- */

/* Adds what the statement and the clauses use to the directive's variables. */
void omp_collect_uses(Parser *parser, OmpDirective *directive);
bool omp_mentions(const Expr *expr, const Decl *decl);
bool omp_same_expression(const Expr *a, const Expr *b);
/* Without the conversions that the source does not spell. */
Expr *omp_as_written(Expr *expr);

/* ---- omp/loop.c, omp/transform.c, omp/atomic.c ---- */

void omp_check_loops(Parser *parser, OmpDirective *directive);
/* Gives the loops that `tile` or `unroll` makes of its checked ones. */
Stmt *omp_transform_loops(Parser *parser, OmpDirective *directive);
void omp_check_atomic(Parser *parser, OmpDirective *directive);

/* ---- omp/reduction.c ---- */

/* Reads an operator or a name, and gives it as the name under which it is declared. Null after an error. */
const char *omp_parse_reduction_name(Parser *parser);
const OmpReducer *omp_find_reducer(Parser *parser, const char *name, const OmpItem *item);
void omp_parse_declare_reduction(Parser *parser);

/* ---- omp/declare.c ---- */

/* Reads a directive that declares something, if the pragma is one, and skips past it. `*stmt` is what it adds to the
 * block, if anything. */
bool omp_parse_declaration(Parser *parser, Stmt **stmt);

/* Refuses a variable that the expressions of `declare reduction` or `declare mapper` cannot use. */
void omp_check_variable_use(Parser *parser, const Decl *variable, SourceLoc loc);
bool omp_at_requirement(const Parser *parser);
/* Sets `*order` if the requirement names one. */
OmpRequirement omp_parse_requirement(Parser *parser, OmpOrder *order);

/* A function that the source does not declare. */
Decl *omp_declare_routine(Parser *parser, const char *name, const CType *result, const CType *const *parameters,
                          uint32_t count, SourceLoc loc);
/* One of those in lib/omp/operations.h. */
Decl *omp_declare_operation(Parser *parser, const char *text, const CType *result, const CType *const *parameters,
                            uint32_t count, SourceLoc loc);

/* A function that the front end writes. */
typedef struct OmpHelper {
    Decl *decl;
    OpenFunction open;
    OmpDirective *outer;
    Stmt *block, **tail;
} OmpHelper;

void omp_begin_helper(Parser *parser, OmpHelper *helper, const char *stem, const CType *type, SourceLoc loc);
void omp_helper_add(OmpHelper *helper, Stmt *stmt);
Stmt *omp_expression_statement(Parser *parser, Expr *expr);
void omp_helper_evaluate(Parser *parser, OmpHelper *helper, Expr *expr);
/* Declares a variable that is the object to which the parameter points. */
Decl *omp_helper_alias(Parser *parser, OmpHelper *helper, const char *text, Decl *parameter);
Decl *omp_end_helper(Parser *parser, OmpHelper *helper);

/* Declarations that are found by a name and a type, and follow C's scopes. */
void omp_bind_typed(Parser *parser, const char *name, const CType *type, void *meaning, SourceLoc loc);
void *omp_find_typed(Parser *parser, const char *name, const CType *type);

/* ---- omp/mapper.c ---- */

void omp_parse_declare_mapper(Parser *parser);
/* The mapper of that name, or the default one for a null name. Null if there is none. */
Decl *omp_find_mapper(Parser *parser, const char *name, const CType *type);

/* ---- omp/selector.c ---- */

/* A context selector. One tree serves every device, so it matches on a set of architectures. */
typedef struct OmpSelector {
    uint32_t architectures; /* a bit for each Arch */
    OmpLeaves constructs;
    Expr *condition; /* or null */
    uint64_t score;
} OmpSelector;

OmpSelector omp_parse_selector(Parser *parser);
/* The architectures on which it matches inside `innermost`, which may be null. */
uint32_t omp_match_selector(const OmpSelector *selector, const OmpDirective *innermost);
/* A condition that is folded once the device is known. */
Expr *omp_test_architecture(Parser *parser, uint32_t architectures, SourceLoc loc);
Stmt *omp_parse_metadirective(Parser *parser);

/* ---- omp/variant.c ---- */

void omp_parse_declare_variant(Parser *parser);
void omp_begin_variant_block(Parser *parser, SourceLoc loc);
void omp_end_variant_block(Parser *parser, SourceLoc loc);
/* Gives the function the variants that directives have announced. */
void omp_attach_variants(Parser *parser, Decl *function, const struct ParameterList *parameters);
void omp_finish_variants(Parser *parser);
/* Makes the construct's call choose among its variants. */
void omp_check_dispatch(Parser *parser, OmpDirective *directive);

#endif
