/* OpenMP directives in the typed tree.
 *
 * A combined directive stays one node, with a set of *leaves*. By the time the tree is accepted, each variable that a
 * construct takes from outside has its sharing and mapping spelled out, and `loop` has become other leaves. */
#ifndef HEDDLE_FRONT_TREE_OMP_H
#define HEDDLE_FRONT_TREE_OMP_H

#include "base/map.h"
#include "front/tree/ast.h"

/* Leaves that combine come first, from the outermost in. */
typedef enum {
    OMP_TARGET,
    OMP_TEAMS,
    OMP_PARALLEL,
    OMP_MASKED,
    OMP_SECTIONS,
    OMP_TASKLOOP,
    OMP_DISTRIBUTE,
    OMP_FOR,
    OMP_SIMD,
    OMP_LOOP,

    OMP_SECTION,
    OMP_SINGLE,
    OMP_SCOPE,
    OMP_TASK,
    OMP_TASKGROUP,
    OMP_CRITICAL,
    OMP_ORDERED,
    OMP_ATOMIC,
    OMP_TARGET_DATA,
    OMP_ASSUME,
    OMP_DISPATCH,
    OMP_TILE, /* these two are gone once their loops are rewritten */
    OMP_UNROLL,

    /* These have no statement of their own. */
    OMP_ENTER_DATA,
    OMP_EXIT_DATA,
    OMP_UPDATE,
    OMP_DOACROSS, /* `ordered` with `depend` */
    OMP_BARRIER,
    OMP_TASKWAIT,
    OMP_TASKYIELD,
    OMP_FLUSH,
    OMP_CANCEL,
    OMP_CANCELLATION_POINT,
    OMP_SCAN,
    OMP_DEPOBJ,
    OMP_INTEROP,
    OMP_ERROR,

    /* Made by the front end. */
    OMP_ALIAS,  /* until the function ends, `alias.variable` is the object at `alias.address` */
    OMP_MAPPER, /* the body of a mapper's function: hands `maps` to the runtime */
} OmpLeaf;

typedef uint64_t OmpLeaves;
#define LEAF(name) ((OmpLeaves)1 << OMP_##name)
#define LOOP_LEAVES (LEAF(TASKLOOP) | LEAF(DISTRIBUTE) | LEAF(FOR) | LEAF(SIMD) | LEAF(LOOP))
#define TRANSFORM_LEAVES (LEAF(TILE) | LEAF(UNROLL))

typedef struct OmpDirective OmpDirective;

/* ---- List items ---- */

typedef struct OmpDimension {
    Expr *count, *stride; /* size_t; the stride is in bytes */
} OmpDimension;

/* One of an `iterator` modifier's. An item stands for each combination of their values. */
typedef struct OmpIterator {
    Decl *variable;
    Expr *begin, *end, *step; /* longs */
    const struct OmpIterator *next;
} OmpIterator;

/* An lvalue or an array section. Its expressions share subtrees. */
typedef struct OmpItem {
    SourceLoc loc;
    const char *text;
    Decl *variable; /* the one that it starts from; null if it starts from some other expression */
    Expr *first;    /* the lvalue itself, or a section's first element */
    Expr *size;     /* size_t: the bytes of all its elements */
    Array(OmpDimension) dimensions;
    const OmpIterator *iterators; /* or null */
    bool has_stride, spans_pointers;
} OmpItem;

/* The object that holds `lvalue`, once members and subscripts of arrays are stripped: a variable, or an EXPR_DEREF. */
const Expr *omp_containing_object(const Expr *lvalue);
/* The lvalue of the pointer through which that object is reached, or null. */
Expr *omp_base_pointer(const Expr *lvalue);
/* The outermost struct or union of which `lvalue` is a part, or null. */
const Expr *omp_containing_record(const Expr *lvalue);
const CType *omp_element_type(const CType *type); /* without its array dimensions */

enum {
    OMP_MAP_TO = 1 << 0,
    OMP_MAP_FROM = 1 << 1,
    OMP_MAP_ALWAYS = 1 << 2,
    OMP_MAP_DELETE = 1 << 3,
    OMP_MAP_PRESENT = 1 << 4,
    OMP_MAP_IMPLICIT = 1 << 5,
};

typedef struct OmpMap {
    OmpItem item;
    uint32_t type;         /* OMP_MAP_... */
    Decl *mapper;          /* a function that maps one element; or null */
    uint64_t element_size; /* with a mapper */
} OmpMap;

typedef enum { OMP_DEPEND_IN = 1, OMP_DEPEND_OUT, OMP_DEPEND_INOUT, OMP_DEPEND_MUTEX, OMP_DEPEND_OBJECT } OmpDependKind;

typedef struct OmpDependence {
    OmpDependKind kind;
    Expr *object; /* an lvalue */
    const OmpIterator *iterators;
} OmpDependence;

/* ---- Reductions ---- */

typedef enum {
    OMP_REDUCE_ADD,
    OMP_REDUCE_MULTIPLY,
    OMP_REDUCE_BIT_AND,
    OMP_REDUCE_BIT_OR,
    OMP_REDUCE_BIT_XOR,
    OMP_REDUCE_AND,
    OMP_REDUCE_OR,
    OMP_REDUCE_MIN,
    OMP_REDUCE_MAX,
    OMP_REDUCE_DECLARED,
} OmpOperator;

typedef struct OmpReducer {
    OmpOperator operation;
    const CType *type;
    Decl *initialize; /* void (T *private, T *original) */
    Decl *combine;    /* void (T *out, T *in) */
    bool reads_original;
} OmpReducer;

typedef struct OmpReduction {
    OmpItem item;
    const OmpReducer *reducer; /* for one element */
    bool is_scan;
    bool takes_tasks;   /* the `task` modifier */
    bool is_joined;     /* in_reduction */
    bool is_undeferred; /* joined, and the original may be another task's copy: the task runs at once */
} OmpReduction;

/* ---- Variables ---- */

enum {
    OMP_SHARED = 1 << 0,
    OMP_PRIVATE = 1 << 1,
    OMP_FIRSTPRIVATE = 1 << 2,
    OMP_LASTPRIVATE = 1 << 3,
    OMP_CONDITIONAL = 1 << 4, /* with OMP_LASTPRIVATE */
    OMP_LINEAR = 1 << 5,
    OMP_REDUCED = 1 << 6,
    OMP_COUNTER = 1 << 7, /* of an associated loop */
    OMP_COPYIN = 1 << 8,
    OMP_COPYPRIVATE = 1 << 9,
    OMP_DEVICE_POINTER = 1 << 10, /* is_device_ptr; on `target data`, use_device_ptr */
    OMP_DEVICE_ADDRESS = 1 << 11, /* has_device_addr; on `target data`, use_device_addr */

    OMP_OWN_COPY = OMP_PRIVATE | OMP_FIRSTPRIVATE | OMP_LASTPRIVATE | OMP_LINEAR | OMP_REDUCED | OMP_COUNTER,
};

/* How a variable gets into a target region. */
typedef enum {
    OMP_ENTERS_NOT,      /* it is private, or the device has its own */
    OMP_ENTERS_COPIED,   /* firstprivate */
    OMP_ENTERS_MAPPED,   /* as the device's copy of its storage */
    OMP_ENTERS_POINTING, /* a pointer, by value, translated to the device's copy of what it points to */
    OMP_ENTERS_RESIDENT, /* by its address, which is the device's already */
} OmpEntry;

typedef struct OmpVariable {
    Decl *decl;
    SourceLoc loc;    /* of its first use */
    uint32_t sharing; /* none means shared */
    OmpEntry entry;
    uint32_t anchor;     /* mapped or pointing: 1 + the index of the map that locates it; or 0 */
    bool is_implicit;    /* no clause names it */
    bool is_used;        /* by the statement */
    bool is_written;     /* by the statement */
    bool is_exposed;     /* the statement takes its address */
    bool needs_original; /* a clause or a loop's bounds use it */
    Expr *step;          /* linear: a long */
    Expr *allocator;     /* for its copy; or null */
    uint32_t alignment;  /* with an allocator; or 0 */
} OmpVariable;

/* Whether the construct may change the original. */
static inline bool omp_changes_original(const OmpVariable *variable)
{
    if (variable->sharing & OMP_REDUCED)
        return variable->decl->type->kind != CTYPE_POINTER; /* else it is what that points to that changes */
    if (variable->sharing & OMP_OWN_COPY)
        return variable->sharing & (OMP_LASTPRIVATE | OMP_LINEAR);
    return variable->is_written || variable->is_exposed;
}

static inline bool omp_needs_original(const OmpVariable *variable)
{
    uint32_t copy = variable->sharing & OMP_OWN_COPY;
    return variable->needs_original || (copy ? copy & ~(uint32_t)(OMP_PRIVATE | OMP_COUNTER) : variable->is_used);
}

/* ---- Loops ---- */

typedef struct OmpLoop {
    Stmt *stmt;
    Decl *counter;
    Expr *start;          /* of the counter's type */
    Expr *bound;          /* of the type in which the two are compared */
    Expr *step;           /* a long; counts elements if the counter is a pointer */
    bool step_is_negated; /* written with `-` */
    bool has_unsigned_step, counts_down, includes_bound;
} OmpLoop;

typedef enum {
    OMP_SCHEDULE_UNSET,
    OMP_SCHEDULE_STATIC,
    OMP_SCHEDULE_DYNAMIC,
    OMP_SCHEDULE_GUIDED,
    OMP_SCHEDULE_RUNTIME,
} OmpSchedule;

enum { OMP_MAX_DOACROSS_DEPTH = 8 };

typedef struct OmpLoopNest {
    /* The first `shared_count` loops form the iteration space. Those of a `collapse` that are not rectangular or not
     * perfectly nested are left to run in order inside it. Any others are here for `ordered(n)`. */
    Array(OmpLoop) loops;
    uint32_t shared_count;
    uint32_t collapse, ordered_depth; /* as written, or 0 */
    OmpSchedule schedule;
    bool is_monotonic, is_ordered, has_team_schedule;
    bool is_concurrent; /* `loop` or order(concurrent) */
    bool is_strict;     /* of `grain_size` or `task_count` */
    uint32_t safe_length, simd_length;
    Expr *chunk, *team_chunk, *grain_size, *task_count; /* longs, or null */
    Expr *simd_condition;
    OmpDirective *scan;
} OmpLoopNest;

/* ---- Atomics ---- */

typedef enum { OMP_ORDER_UNSET, OMP_RELAXED, OMP_ACQUIRE, OMP_RELEASE, OMP_ACQ_REL, OMP_SEQ_CST } OmpOrder;

/* Evaluate `setup`. Then, as one step: read `target` into `before`, and if `condition` holds, store `result` to
 * `after` and the target. Then evaluate `capture`. Any of these but the target may be null. */
typedef struct OmpAtomic {
    Expr *target;
    Array(Decl *) temporaries;
    Array(Expr *) setup;
    Decl *before, *after;
    Expr *condition, *result;
    /* If the update is `target OPERATION operand` in the target's own arithmetic: EXPR_ADD and its kin, EXPR_ASSIGN,
     * or EXPR_LESS and EXPR_GREATER for the minimum and maximum. Else EXPR_ERROR. */
    ExprKind operation;
    Expr *operand;
    Array(Expr *) capture;
} OmpAtomic;

/* ---- Directives ---- */

typedef enum { OMP_INIT_TARGET, OMP_INIT_TARGETSYNC, OMP_USE_INTEROP, OMP_DESTROY_INTEROP } OmpInteropAction;

typedef struct OmpInterop {
    OmpInteropAction action;
    Expr *object; /* an lvalue */
} OmpInterop;

struct OmpDirective {
    OmpLeaves leaves;
    const char *name;
    SourceLoc loc;
    Stmt *body; /* null if it stands alone; for sections, a list of OMP_SECTION statements */
    OmpDirective *parent;

    Array(OmpVariable) variables;
    Map variables_by_decl;
    Array(OmpReduction) reductions;
    Array(OmpMap) maps;
    Array(OmpDependence) dependences;
    OmpLoopNest nest;

    /* Conditions, or null. `condition` is that of a task, a cancellation or a construct that has a device. */
    Expr *condition, *parallel_condition, *final;
    /* Ints, or null. */
    Expr *thread_count, *team_count, *thread_limit, *device, *priority, *filter;
    Expr *event;           /* detach: an lvalue */
    uint32_t placement;    /* proc_bind, as an omp_proc_bind_t */
    uint32_t most_threads; /* that a `num_threads` clause inside asks for, as far as is known; or 0 */
    OmpOrder order;
    bool is_nowait, is_untied, is_mergeable, has_no_group;
    bool has_iterators;
    bool depends_on_all_memory; /* so it waits for all earlier tasks, and is not deferred */
    bool is_cancelled;          /* a `cancel` or a cancellation point in it names it */
    bool has_distribute;        /* directly inside it */
    bool is_fatal;              /* error */
    const Name *label;          /* critical: its name; error: its message */

    union {
        OmpAtomic *atomic;
        OmpLeaf cancelled;
        bool is_inclusive; /* scan */
        bool is_for_simd;  /* ordered simd, without `threads` */
        Array(const int64_t *)
            sinks; /* doacross: an offset per loop, or null for the previous iteration; none for `source` */
        struct {
            Expr *object;       /* an lvalue */
            OmpDependKind kind; /* for `update`; else 0 */
        } depobj;
        Array(OmpInterop) interops;
        struct {
            Decl *variable;
            Expr *address;
        } alias;
        Expr *list; /* mapper: what the runtime gathers the maps in */
    };

    struct OmpOpenDirective *open; /* while parsing */
};

/* The directive that is all of `stmt`, perhaps in braces; or null. */
OmpDirective *omp_sole_directive(const Stmt *stmt);
bool omp_is_in_target_region(const OmpDirective *directive);
/* The variable of `a[i] += x`, `a[i][j]--` and the like, where all is integer arithmetic; or null. */
const Decl *omp_array_added_to(const Expr *expr);
/* Whether such statements are all that the construct does with the reduction's variable. */
bool omp_only_adds_to_elements(const OmpDirective *directive, const OmpReduction *reduction);
/* Null if the variable is in none. */
const OmpReduction *omp_find_reduction(const OmpDirective *directive, const Decl *decl);
OmpVariable *omp_find_variable(const OmpDirective *directive, const Decl *decl);

/* ---- Declarations ---- */

typedef struct OmpDeclInfo {
    bool is_on_device; /* declare target */
    bool is_linked;    /* declare target link */
    bool is_host_only, is_device_only;
    bool is_indirect;         /* may be called on a device through a pointer from the host */
    bool is_in_team_memory;   /* allocate, with omp_pteam_mem_alloc */
    bool is_mapped;           /* some map clause names its storage */
    bool is_partly_mapped;    /* and one names less than all of it */
    bool is_shared_with_task; /* which may run beside other constructs, and outlive the code of its own region */

    /* Used while parsing. */
    bool is_listed;
    Array(struct OmpVariant *) variants;
    void *meaning;
} OmpDeclInfo;

typedef struct OmpUnitInfo {
    Array(Decl *) device_decls; /* all that `declare target` names */
    bool requires_shared_memory;
    bool waits_for_tasks; /* somewhere */
} OmpUnitInfo;

#endif
