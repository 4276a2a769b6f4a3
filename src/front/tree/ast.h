/* The typed tree of a translation unit.
 *
 * The tree has passed every check. Reads of objects, decay and conversions are explicit nodes, the
 * declarations of one entity are merged, and initializers are resolved to offsets. Integer operators
 * on literals are already folded. A *condition* is an rvalue of any scalar type, tested against zero. */
#ifndef HEDDLE_FRONT_TREE_AST_H
#define HEDDLE_FRONT_TREE_AST_H

#include "front/tree/builtin.h"
#include "front/tree/function_options.h"
#include "front/tree/type.h"
#include "ir/loop_hint.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Label Label;
struct OmpDirective;
struct OmpDeclInfo;
struct OmpUnitInfo;

typedef __int128 Int128;
typedef unsigned __int128 Uint128;

typedef struct StringLiteral {
    Bytes bytes; /* little-endian elements, with the terminator */
    uint32_t element_size;
    uint32_t index; /* dense, for side tables */
} StringLiteral;

/* ---- Expressions ---- */

typedef enum {
    /* Never in a tree that was accepted. */
    EXPR_ERROR,
    EXPR_UNRESOLVED, /* unresolved: a braced list or overloaded functions, in C++ */

    EXPR_INTEGER, /* integer: extended as the type's sign says. Also a null pointer, of type nullptr_t */
    EXPR_FLOAT,   /* real: already rounded to the type */

    /* Lvalues and function designators. */
    EXPR_STRING,           /* string */
    EXPR_DECL,             /* decl: a variable or function */
    EXPR_COMPOUND_LITERAL, /* decl: a nameless variable, automatic ones initialized each time this is evaluated */
    EXPR_DEREF,            /* operand; a[i] is *(a + i) */

    /* Parts of `operand`, and lvalues exactly when it is one. An array member of an rvalue may still decay. */
    EXPR_MEMBER,  /* operand, member: p->m is (*p).m, and each anonymous member on the way has its node */
    EXPR_REAL,    /* operand, of complex type */
    EXPR_IMAG,    /* operand, of complex type */
    EXPR_ELEMENT, /* left: a vector; right: an index of type long */
    EXPR_SWIZZLE, /* operand, lanes: an ext_vector; the node is a vector of `type->length` of its elements */

    EXPR_LOAD,    /* operand: an lvalue of any object type but an array, whose qualifiers say how to read it */
    EXPR_ADDRESS, /* operand: `&`, and the decay of arrays and functions */
    /* operand, converted by value: between any two scalar types; from a scalar of the element type to every
     * lane of a vector; between vectors of one length, by element; from anything to void, where the operand
     * may be an lvalue that is not to be read. A null pointer constant is a converted EXPR_INTEGER. */
    EXPR_CONVERT,
    EXPR_BITCAST, /* operand: between vectors, integers and floats of the same size */

    /* operand, of the node's type. */
    EXPR_NEGATE,
    EXPR_COMPLEMENT, /* of a complex number: the conjugate */
    EXPR_NOT,        /* operand: a condition; the node is an int */

    /* left, right, of the node's type: integers, floats, complex numbers or vectors. Exceptions: in complex
     * arithmetic one operand may have the floating element type, and a scalar shift's right operand keeps its own
     * promoted type. */
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_BIT_AND,
    EXPR_BIT_XOR,
    EXPR_BIT_OR,

    /* left, right: both of one arithmetic or vector type, or both pointers. The node is an int, or a vector of
     * signed integers that are 0 or -1. */
    EXPR_LESS,
    EXPR_GREATER,
    EXPR_LESS_EQUAL,
    EXPR_GREATER_EQUAL,
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,

    EXPR_POINTER_ADD,        /* left: a pointer; right: a long, counting elements, which may have variable size */
    EXPR_POINTER_SUBTRACT,   /* the same, backwards */
    EXPR_POINTER_DIFFERENCE, /* left, right: pointers; a long, counting elements */

    EXPR_AND,         /* left, right: conditions; the node is an int */
    EXPR_OR,          /* the same */
    EXPR_COMMA,       /* left, whose value is dropped (it may be an lvalue, not to be read); right, an rvalue */
    EXPR_CONDITIONAL, /* condition; left, right of the node's type, which may be void or a record */

    EXPR_ASSIGN, /* left: an lvalue; right, of its type. The value is what was stored, cut to a bit-field's width */
    /* Compound assignment, `++` and `--`: left = (its type)((operation_type)left OPERATION right), atomically if
     * left is _Atomic. `operation` is from EXPR_MULTIPLY to EXPR_BIT_OR, EXPR_POINTER_ADD or EXPR_POINTER_SUBTRACT,
     * and right is as that node wants it. `is_postfix` yields the old value. */
    EXPR_UPDATE,

    /* callee: a pointer to a function; arguments, converted or promoted. Where the callee has no prototype, they
     * need not match its definition. */
    EXPR_CALL,
    EXPR_BUILTIN,   /* builtin, arguments: see front/tree/builtin.h */
    EXPR_INTRINSIC, /* intrinsic (a row of ir/intrinsics/intrinsic.h), arguments; control operands are EXPR_INTEGER */
    EXPR_ATOMIC,    /* atomic */

    EXPR_STATEMENTS,    /* block, then result (null if void), which is evaluated inside the block's scope */
    EXPR_LABEL_ADDRESS, /* label */
    EXPR_VARIABLE_SIZE, /* sized_type, which has a variable size: that size in bytes, from its length variables */
} ExprKind;

#define EXPRS_ARITHMETIC ANY_OF(EXPR_MULTIPLY, EXPR_DIVIDE, EXPR_REMAINDER, EXPR_ADD, EXPR_SUBTRACT)
#define EXPRS_SHIFT ANY_OF(EXPR_SHIFT_LEFT, EXPR_SHIFT_RIGHT)
#define EXPRS_BITWISE ANY_OF(EXPR_BIT_AND, EXPR_BIT_XOR, EXPR_BIT_OR)
#define EXPRS_ORDERING ANY_OF(EXPR_LESS, EXPR_GREATER, EXPR_LESS_EQUAL, EXPR_GREATER_EQUAL)
#define EXPRS_EQUALITY ANY_OF(EXPR_EQUAL, EXPR_NOT_EQUAL)
#define EXPRS_COMPARISON ANY_OF(EXPRS_ORDERING, EXPRS_EQUALITY)
#define EXPRS_POINTER_ARITHMETIC ANY_OF(EXPR_POINTER_ADD, EXPR_POINTER_SUBTRACT, EXPR_POINTER_DIFFERENCE)
#define EXPRS_LOGICAL ANY_OF(EXPR_AND, EXPR_OR)
#define EXPRS_ASSIGNMENT ANY_OF(EXPR_ASSIGN, EXPR_UPDATE)
#define EXPRS_CALL ANY_OF(EXPR_CALL, EXPR_BUILTIN, EXPR_INTRINSIC)
/* The operators on numbers that have a compound assignment. */
#define EXPRS_COMPUTING ANY_OF(EXPRS_ARITHMETIC, EXPRS_SHIFT, EXPRS_BITWISE)
/* These evaluate `left` and `right`, in either order, and do nothing else. */
#define EXPRS_EAGER_BINARY ANY_OF(EXPRS_COMPUTING, EXPRS_COMPARISON, EXPRS_POINTER_ARITHMETIC)
#define EXPRS_BINARY ANY_OF(EXPRS_EAGER_BINARY, EXPRS_LOGICAL, EXPR_COMMA)
/* These compute a value from the value of `operand`. */
#define EXPRS_UNARY ANY_OF(EXPR_CONVERT, EXPR_BITCAST, EXPR_NEGATE, EXPR_COMPLEMENT, EXPR_NOT)
/* These name a part of `operand`. EXPR_ELEMENT has an index as well. */
#define EXPRS_FIXED_PART ANY_OF(EXPR_MEMBER, EXPR_REAL, EXPR_IMAG, EXPR_SWIZZLE)
#define EXPRS_PART ANY_OF(EXPRS_FIXED_PART, EXPR_ELEMENT)
/* These have no operand. */
#define EXPRS_PRIMARY \
    ANY_OF(EXPR_ERROR, EXPR_UNRESOLVED, EXPR_INTEGER, EXPR_FLOAT, EXPR_STRING, EXPR_DECL, EXPR_COMPOUND_LITERAL)

typedef enum {
    CATOMIC_LOAD,
    CATOMIC_STORE,
    CATOMIC_EXCHANGE,
    CATOMIC_COMPARE_EXCHANGE, /* `expected` points to the value, and gets the one found; yields whether it swapped */
    CATOMIC_COMPARE_SWAP, /* `expected` is the value; yields the one found, or whether it swapped if the node is a bool
                            and `yields_success` */
    /* `value` has the object's type, or is a long that counts bytes if the object is a pointer. */
    CATOMIC_ADD,
    CATOMIC_FLUSHING_ADD, /* subnormal numbers may count as zero */
    CATOMIC_SUBTRACT,
    CATOMIC_AND,
    CATOMIC_OR,
    CATOMIC_XOR,
    CATOMIC_NAND,
    CATOMIC_MIN,
    CATOMIC_MAX,
    CATOMIC_INCREMENT, /* from `value` or more, to 0 */
    CATOMIC_DECREMENT, /* from 0 or more than `value`, to `value` */
    CATOMIC_THREAD_FENCE,
    CATOMIC_SIGNAL_FENCE,
} CAtomicOperation;

/* These only move a value, and so work on any type. */
#define CATOMICS_MOVING \
    ANY_OF(CATOMIC_LOAD, CATOMIC_STORE, CATOMIC_EXCHANGE, CATOMIC_COMPARE_EXCHANGE, CATOMIC_COMPARE_SWAP)
#define CATOMICS_BITWISE ANY_OF(CATOMIC_AND, CATOMIC_OR, CATOMIC_XOR, CATOMIC_NAND)
#define CATOMICS_FENCE ANY_OF(CATOMIC_THREAD_FENCE, CATOMIC_SIGNAL_FENCE)

/* All of __atomic_*, __scoped_atomic_*, __c11_atomic_* and __sync_*. Operands that do not apply are null. */
typedef struct AtomicCall {
    CAtomicOperation operation;
    bool yields_new_value, yields_success, is_weak;
    Expr *pointer; /* to the object, which may be of any type for the first four operations */
    Expr *value, *expected;
    Expr *order, *failure_order; /* ints, as __ATOMIC_RELAXED and its kin; they need not be constant */
    Expr *scope;                 /* an int, as __MEMORY_SCOPE_SYSTEM and its kin; or null */
} AtomicCall;

struct Expr {
    ExprKind kind : 8;
    bool is_lvalue : 1;
    bool is_postfix : 1;
    bool is_parenthesized : 1;
    bool is_implicit : 1;      /* a conversion or decay that the source does not spell */
    bool is_subscript : 1;     /* an EXPR_DEREF written a[i] */
    bool is_folded : 1;        /* a literal that stands for something else */
    bool is_sizeof : 1;        /* such a literal, with `measured` */
    bool changes_variable : 1; /* it or a part of it assigns to a whole variable, for warnings */
    bool constructs : 1; /* an EXPR_ASSIGN of type void that builds an aggregate in place, as an initializer does */
    /* Used while parsing C++. */
    bool is_expiring : 1;           /* an lvalue that C++ calls an xvalue */
    bool declared_as_reference : 1; /* an EXPR_DEREF that stands for a reference's name */
    bool has_rvalue_form : 1;       /* an EXPR_DEREF whose value is better had from `rvalue_form` */
    uint16_t height;                /* of the tree below: at most MAX_EXPRESSION_HEIGHT, which bounds recursion */
    SourceLoc loc;                  /* of the operator, where a message would point */
    const CType *type;
    union {
        struct {
            Int128 integer;
            const Expr *measured; /* the operand of a sizeof; null for a type name */
            bool was_comparison;  /* before it was folded */
        };
        long double real;
        const StringLiteral *string;
        Decl *decl;
        Label *label;
        const CType *sized_type;
        AtomicCall *atomic;
        const struct Unresolved *unresolved;
        struct {
            Expr *operand;
            union {
                const Member *member;
                const uint8_t *lanes;
                Expr *rvalue_form;
            };
        };
        struct {
            Expr *left, *right;
            union {
                Expr *condition;
                const CType *operation_type;
            };
            ExprKind operation;
        };
        struct {
            union {
                Expr *callee;
                Builtin builtin;
                uint32_t intrinsic;
            };
            Expr **arguments;
            uint32_t argument_count;
        };
        struct {
            Stmt *block;
            Expr *result;
        };
    };
};

/* ---- Initializers ---- */

/* One store into the object. The value has the item's type, except that an array takes the leading bytes that fit
 * of an EXPR_STRING. */
typedef struct InitializerItem {
    uint64_t offset; /* in bytes; of a bit-field, the byte that `bit_offset` counts from */
    const CType *type;
    const Member *bit_field; /* or null */
    Expr *value;
} InitializerItem;

/* Items are stored in order, and may overlap. Unless `is_whole`, every byte that they leave out is zero. */
typedef struct Initializer {
    InitializerItem *items;
    uint32_t count;
    bool is_whole;          /* one item, of the object's own type */
    bool leaves_rest_unset; /* the other bytes are not zeroed */
    Expr *construction;     /* a C++ constructor's work, done after the items; or null */
    Decl *self;             /* holds the object's address, for both; or null */
} Initializer;

/* An address known at link time: at most one of the three bases, plus an offset. */
typedef struct AddressConstant {
    Decl *decl;
    const StringLiteral *string;
    Label *label;
    Label *minus_label; /* &&label - &&minus_label */
    int64_t offset;
} AddressConstant;

typedef struct StaticAddress {
    uint64_t offset;
    const CType *type; /* of the slot: a pointer, or an integer */
    AddressConstant address;
} StaticAddress;

/* The first contents of an object with static storage. Past `bytes`, and under addresses, they are zero. */
typedef struct StaticData {
    Bytes bytes;
    StaticAddress *addresses; /* by rising offset */
    uint32_t address_count;
} StaticData;

/* ---- Declarations ---- */

typedef enum { DECL_VARIABLE, DECL_FUNCTION, DECL_TYPEDEF, DECL_ENUMERATOR } DeclKind;
typedef enum { STORAGE_AUTOMATIC, STORAGE_STATIC, STORAGE_THREAD } Storage;
typedef enum { CLINKAGE_NONE, CLINKAGE_INTERNAL, CLINKAGE_EXTERNAL } CLinkage;
typedef enum { CVISIBILITY_UNSET, CVISIBILITY_DEFAULT, CVISIBILITY_HIDDEN, CVISIBILITY_PROTECTED } CVisibility;

typedef enum {
    CATTR_ALWAYS_INLINE = 1 << 0,
    CATTR_NOINLINE = 1 << 1,
    CATTR_NORETURN = 1 << 2,
    CATTR_CONST = 1 << 3,
    CATTR_PURE = 1 << 4,
    CATTR_MALLOC = 1 << 5,
    CATTR_COLD = 1 << 6,
    CATTR_RETAIN = 1 << 7,
    CATTR_RETURNS_TWICE = 1 << 8, /* also set on setjmp and its kin */
    CATTR_RETURNS_NONNULL = 1 << 9,
    CATTR_WEAK = 1 << 10,
    CATTR_WEAKREF = 1 << 11, /* a weak reference to the symbol `alias_target` */
    CATTR_USED = 1 << 12,
    CATTR_UNUSED = 1 << 13,
    CATTR_CONSTRUCTOR = 1 << 14,
    CATTR_DESTRUCTOR = 1 << 15,
    CATTR_KERNEL = 1 << 16,
    CATTR_LOADER_UNINITIALIZED = 1 << 17,
    CATTR_CONVERGENT = 1 << 18,
    CATTR_GNU_INLINE = 1 << 19,
    CATTR_FLATTEN = 1 << 20,
    CATTR_OPTNONE = 1 << 21,
    CATTR_COMMON = 1 << 22,
    CATTR_NO_STACK_PROTECTOR = 1 << 23,
    CATTR_DEPRECATED = 1 << 24,
    CATTR_NODISCARD = 1 << 25,
    CATTR_PACKED = 1 << 26,
    CATTR_ARTIFICIAL = 1 << 27, /* on a GPU it is always inlined, and takes its caller's line */
} CAttribute;

/* Attributes with arguments, which few declarations have. */
typedef struct DeclDetails {
    const Name *section, *alias_target;
    const Name *register_name;                          /* `register int x asm("rax")` */
    uint32_t constructor_priority, destructor_priority; /* 65535 unless given */
    uint64_t nonnull_parameters;                        /* bit N: pointer parameter N, from 0 */
    uint32_t min_threads, max_threads;                  /* launch bounds of a kernel; 0 unless given */
    uint32_t format_parameter, format_first_argument;   /* from 1; 0 if there is none */
    uint16_t size_parameter, count_parameter;           /* of `alloc_size`, likewise */
    uint8_t tls_model;                                  /* a TlsModel plus one; 0 unless given */
    bool stays_uninitialized;                           /* even under -ftrivial-auto-var-init */
    bool is_never_common;                               /* even under -fcommon */
    bool is_scanf_format;
    bool target_is_resolver; /* `ifunc`: `alias_target` returns the function's address */
    Decl *cleanup_function;
    const FunctionOptions *options; /* or null */
} DeclDetails;

typedef struct FunctionBody {
    Decl **parameters; /* of an old-style definition, callers pass each one promoted, as the function's type says */
    uint32_t parameter_count;
    /* A block that starts by setting the length variables of the parameters' types. */
    Stmt *block;
    uint32_t local_count, label_count;
    Array(Label *) address_taken_labels;
    Array(Decl *) static_locals;
    bool is_strict_fp; /* under FENV_ACCESS ON */
    bool calls_returns_twice;
    bool asks_object_size;
    bool allows_uninitialized; /* a pragma in the body turned that warning off */
} FunctionBody;

struct Decl {
    DeclKind kind : 8;
    Storage storage : 8;
    CLinkage linkage : 8;
    CVisibility visibility : 8;
    bool is_defined : 1;   /* has a body, storage (perhaps tentative) or an alias target in this unit */
    bool is_tentative : 1; /* defined, with no initializer */
    bool is_parameter : 1;
    bool is_register : 1;
    bool is_constexpr : 1;
    bool is_inline : 1;
    bool is_inline_only : 1;   /* the body may be inlined, but the symbol is defined elsewhere */
    bool is_builtin : 1;       /* written __builtin_NAME: means the library's NAME even under -fno-builtin */
    bool is_library : 1;       /* declared by the program, and known to be the library's function of that name */
    bool is_referenced : 1;    /* by an expression that is evaluated */
    bool is_address_taken : 1; /* under an EXPR_ADDRESS other than a direct call's, or an asm memory operand */
    bool is_file_scope : 1;
    bool is_written : 1; /* it, or a part of it, is the target of an assignment or of asm */

    /* Used while parsing. */
    bool is_mentioned : 1, is_read : 1, was_array : 1, is_implicit : 1, is_declared_extern : 1, is_declared_plain : 1;
    bool is_in_own_initializer : 1;

    SourceLoc loc;      /* of the definition, else of the first declaration */
    uint32_t index;     /* dense; automatic variables count within their function, all else within the unit */
    uint32_t alignment; /* at least the type's, unless an attribute lowered it */
    uint32_t attributes;
    uint32_t read_count; /* mentions other than as the target of an assignment; used while parsing */
    const Name *name;    /* null for hidden variables and compound literals */
    const Name *symbol;  /* the linker's name, if it has linkage; differs from `name` after an asm label */
    const CType *type;
    const DeclDetails *details; /* or null */
    Decl *function;             /* the one whose body declares it; null at file scope and with linkage */
    struct OmpDeclInfo *omp;
    union {
        struct {
            Initializer *initializer; /* or null */
            StaticData *data;         /* the initializer evaluated, for static and thread storage; or null */
            uint64_t size;            /* the type's, plus any initialized elements of a flexible array */
            /* Leaving the scope of a *guarded* variable has an effect: it frees a variable-length array, or
             * evaluates `cleanup`. Each links to the one in scope where it was declared. */
            Decl *outer_guarded;
            Expr *cleanup;
        };
        FunctionBody *body; /* or null */
        Int128 value;       /* of an enumerator */
    };
};

/* ---- Statements ---- */

typedef enum {
    STMT_EMPTY,
    STMT_EXPRESSION,    /* expr, whose value is dropped (it may be an lvalue, not to be read) */
    STMT_DECLARATION,   /* decl: a variable that the block defines, automatic or static */
    STMT_BLOCK,         /* body: the first statement, or null; the rest follow by `next` */
    STMT_IF,            /* condition, body, otherwise (or null) */
    STMT_WHILE,         /* condition, body */
    STMT_DO,            /* body, condition */
    STMT_FOR,           /* start (a list by `next`, scoped to the loop), condition, step: each may be null; body */
    STMT_SWITCH,        /* condition (a promoted integer), body, cases */
    STMT_LABEL,         /* label: marks the place before the next statement; also `case` and `default` */
    STMT_GOTO,          /* label, guarded */
    STMT_COMPUTED_GOTO, /* expr: a pointer */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, /* expr, of the result type, which may be void; or null, even in a function with a result */
    STMT_ASM,    /* assembly */
    STMT_OMP,    /* omp */
} StmtKind;

#define STMTS_LOOP ANY_OF(STMT_WHILE, STMT_DO, STMT_FOR)
#define STMTS_JUMP ANY_OF(STMT_GOTO, STMT_COMPUTED_GOTO, STMT_BREAK, STMT_CONTINUE, STMT_RETURN)

struct Label {
    const Name *name; /* null for `case` and `default` */
    SourceLoc loc;
    uint32_t index; /* dense within the function */
    Decl *function;
    Decl *guarded; /* the innermost guarded variable in scope here; or null */
    bool is_defined, is_used, is_address_taken, is_finished;
    void *omp_region;                /* the innermost OpenMP construct around it, while parsing */
    const struct JumpLimit *barrier; /* likewise, the innermost that jumps may not pass */
};

typedef struct CSwitchCase {
    Int128 low, high; /* converted to the condition's type; equal unless it is a range */
    Label *label;
} CSwitchCase;

typedef struct SwitchCases {
    CSwitchCase *at; /* disjoint, rising in the order of the condition's type */
    uint32_t count;
    bool covers_enumeration; /* has a case for each enumerator of its condition's type; other values may still come */
    Label *default_label;    /* or null */
} SwitchCases;

typedef struct CAsmOperand {
    const Name *name; /* of `[name]`; or null */
    const char *constraint;
    /* An lvalue for an output, and for an input that allows only memory. Otherwise an rvalue. */
    Expr *expr;
} CAsmOperand;

typedef struct CAssembly {
    const char *text;
    CAsmOperand *operands; /* outputs, then inputs */
    uint32_t output_count, input_count;
    StringArray clobbers;
    Array(Label *) labels;
    bool is_volatile, is_basic; /* basic: no colon, so `%` is an ordinary character */
} CAssembly;

/* Liberties with floating point, which options and pragmas grant. */
enum {
    MAY_FUSE = 1 << 0,        /* a * b + c, within one expression */
    MAY_REASSOCIATE = 1 << 1, /* and ignore the sign of zero */
    MAY_USE_RECIPROCALS = 1 << 2,
    MAY_ASSUME_FINITE = 1 << 3,
    MAY_LIMIT_COMPLEX_RANGE = 1 << 4,
};

/* A liberty that is in neither set is as it is outside the block. */
typedef struct FloatPragmas {
    uint8_t allowed, forbidden;
} FloatPragmas;

struct Stmt {
    StmtKind kind : 8;
    bool is_fallthrough : 1; /* an empty statement with that attribute */
    bool is_musttail : 1;    /* a return with that attribute */
    Vectorize vectorize : 2; /* loops: as in a LoopHint */
    union {
        uint16_t unroll;     /* loops: the same */
        FloatPragmas floats; /* blocks */
    };
    SourceLoc loc;
    Stmt *next;
    union {
        Expr *expr;
        Decl *decl;
        CAssembly *assembly;
        struct OmpDirective *omp;
        struct {
            Label *label;
            Decl *guarded; /* the innermost guarded variable in scope at the jump; the label's is on its chain */
        };
        struct {
            Stmt *body;
            union {
                Expr *condition;
                SourceLoc end_loc; /* a block's closing brace */
            };
            union {
                Stmt *otherwise;
                Stmt *start;
                SwitchCases *cases;
            };
            Expr *step;
        };
    };
};

typedef struct TranslationUnit {
    const Name *path;
    CTypes types;
    /* The functions and variables that are defined at file scope, in order. Unused static and inline
     * functions are among them, so emit those only on demand. */
    Array(Decl *) definitions;
    StringArray assembly; /* file-scope asm */
    uint32_t decl_count, string_count;
    bool uses_x86_intrinsics;
    struct OmpUnitInfo *omp;
} TranslationUnit;

#endif
