/* What the files of src/lower share.
 *
 * Every variable starts in memory, and the optimizer promotes it. Each file's section is marked below. */
#ifndef HEDDLE_LOWER_LOWERING_H
#define HEDDLE_LOWER_LOWERING_H

#include "ir/debug.h"
#include "ir/fold/builder.h"
#include "lower/lower.h"

/* x86-64 System V gives arrays of this size or more this alignment, and other compilers' code relies on it. */
enum { LARGE_ARRAY_ALIGNMENT = 16 };

typedef struct UnitLowering {
    Context *context;
    Module *module;
    const TranslationUnit *tree;
    const LowerOptions *command_options;
    const LowerOptions *options;  /* those of the function being lowered, if any */
    Arena arena;                  /* lasts until the unit is lowered */
    Global **globals;             /* by Decl.index */
    const Signature **signatures; /* by Decl.index */
    Global **strings;             /* by StringLiteral.index */
    Layout *layouts;              /* by Tag.index */
    Map definitions_by_symbol, library_functions, strings_by_text, label_addresses;
    Map wrapper_copies;          /* by Decl.index */
    Array(const Decl *) pending; /* definitions that something refers to */
    Map debug_types;
    Array(const Tag *) undescribed_tags;
    struct OmpUnitLowering *omp;
} UnitLowering;

/* Where `break` or `continue` goes. */
typedef struct JumpTarget {
    Block block; /* none until something jumps there */
    const Decl *guarded;
} JumpTarget;

/* A slot whose life ends with the innermost scope. */
typedef struct ScopedSlot {
    Value slot, begin_marker;
} ScopedSlot;

typedef struct SourceSpan {
    SourceLoc first, last;
} SourceSpan;

typedef struct Local {
    Value address;
    Value saved_stack; /* of a variable-length array: from before it was allocated */
    DebugId debug_record;
} Local;

typedef struct FunctionLowering {
    UnitLowering *unit;
    const Decl *decl; /* the C function that the code is written in */
    Function *fn;
    Builder b;
    Arena arena; /* lasts until the function is finished */

    Local *locals;  /* by Decl.index */
    Map rebindings; /* static variables that live elsewhere for now, by Decl.index */
    Block *labels;  /* by Label.index */
    Block dead_block;
    bool has_entries_by_jump; /* so a loop may be dead although each of its blocks has a predecessor */

    JumpTarget *break_target, *continue_target;
    const Decl *guarded;
    const Expr *tail_call; /* of the latest `musttail` return */
    Array(ScopedSlot) scoped_slots;
    uint32_t switch_slot_count; /* of `scoped_slots`, where the innermost switch began */
    uint32_t forgotten_count;   /* so many of them are known to have no markers */
    uint32_t scope_depth;

    BlockArray address_taken_blocks;
    Block dispatch_block; /* all computed gotos go through it */

    uint8_t liberties;  /* with floating point: MAY_FUSE and its kin */
    LoopHint loop_hint; /* of the innermost loop */
    bool marks_lifetimes, calls_own_symbol;
    DebugId debug_scope;  /* none unless variables are being described */
    SourceSpan construct; /* the innermost OpenMP one */

    struct FunctionLowering *outer; /* of an outlined region */
    struct OmpRegionLowering *omp;
} FunctionLowering;

/* A scalar or vector is `value`; a _Bool is an i8. A complex number is both parts. A struct or union is the generic,
 * aligned address of bytes that must not be written. */
typedef struct Rvalue {
    Value value, imaginary;
} Rvalue;

/* What an lvalue designates. */
typedef struct Place {
    Value address; /* of a bit-field: its run; of lanes: their vector */
    Access access;
    const CType *type;
    const Member *bit_field;
    const CType *vector;  /* if set, the place is `lane` or `lanes` of it */
    const uint8_t *lanes; /* `type->length` of them */
    Value lane;
    bool may_alias; /* it was reached through a union */
    bool is_big_endian;
    bool is_private; /* nothing else can reach it, so a call may build its result there */
} Place;

static inline Diagnostics *diagnostics_of(const UnitLowering *unit)
{
    return &unit->context->diagnostics;
}

/* ---- types.c ---- */

/* Whether calls pass it by address: structs, unions and complex numbers. */
static inline bool has_identity(const CType *type)
{
    return type->tag && type->tag->has_identity;
}
static inline bool is_aggregate(const CType *type)
{
    return type->kind == CTYPE_COMPLEX || IS_AMONG(type->kind, CTYPES_AGGREGATE);
}
/* The type of a scalar, of a vector, or of each part of a complex number. */
Type lower_type(const UnitLowering *unit, const CType *type);
/* The type that an argument or a result of this C type has, and the casts to and from it. */
Type passed_type(const UnitLowering *unit, const CType *type);
Value to_passed(FunctionLowering *fl, Value value, const CType *type);
Value from_passed(FunctionLowering *fl, Value value, const CType *type);
Access access_for_type(const UnitLowering *unit, const CType *type);
/* Parameters past `fixed_count` are the variable arguments of one call. */
const Signature *lower_signature(UnitLowering *unit, const CType *result, const CType *const *parameters,
                                 uint32_t count, uint32_t fixed_count, bool is_variadic);
const Signature *signature_for_decl(UnitLowering *unit, const Decl *function);
Value lower_size(FunctionLowering *fl, const CType *type); /* an i64, also of a variable-length array */

/* ---- globals.c ---- */

/* For a function or a variable with static or thread storage. Asking for it is what gets it defined. */
Global *global_for_decl(UnitLowering *unit, const Decl *decl);
Global *global_for_string(UnitLowering *unit, const StringLiteral *string);
void set_initial_data(UnitLowering *unit, Global *global, const StaticData *data);

/* ---- function.c ---- */

void lower_function(UnitLowering *unit, const Decl *decl, Global *global);
/* function_options.c. The second sets what the passes after lowering must know. */
LowerOptions options_of_function(const UnitLowering *unit, const Decl *function);
void apply_function_options(const UnitLowering *unit, const Decl *function, Global *global);
/* Starts the body of `global`, whose signature is set, for code written inside `decl`. No variable is bound yet.
 * Several functions may be open at once. */
/* Starts to obey a block's floating-point pragmas, and returns the liberties to put back after it. */
uint8_t obey_float_pragmas(FunctionLowering *fl, const Stmt *block);
void begin_function(FunctionLowering *fl, UnitLowering *unit, const Decl *decl, Global *global);
/* The flow must have ended. */
void end_function(FunctionLowering *fl);

/* ---- variables.c ---- */

/* An automatic variable gets its slot on first use. */
Value variable_address(FunctionLowering *fl, const Decl *variable);
/* Makes any variable live at `address`, and returns the binding that this replaces. NO_VALUE is the default one. */
Value bind_variable(FunctionLowering *fl, const Decl *variable, Value address);
/* Allocates and initializes a variable that a block defines. */
void lower_declaration(FunctionLowering *fl, const Decl *variable);
/* Gives the function a canary if the options ask for at least this level. */
void protect_stack_from(FunctionLowering *fl, StackProtection level);
/* The same, at the level that an object in its frame calls for. */
void protect_stack_for(FunctionLowering *fl, const CType *type, bool is_address_taken);
/* A slot that lasts to the end of the innermost scope; each expression statement is one. */
Place new_temporary(FunctionLowering *fl, const CType *type);

typedef struct LocalScope {
    const Decl *guarded;
    uint32_t slot_count;
} LocalScope;

LocalScope open_local_scope(FunctionLowering *fl);
void close_local_scope(FunctionLowering *fl, LocalScope scope);
/* Does what a jump must, to leave the guarded variables inside `kept`. */
void leave_guarded(FunctionLowering *fl, const Decl *kept);
/* A jump may get past the declarations of the scoped slots from `first` on. */
void forget_lifetimes(FunctionLowering *fl, uint32_t first);

/* ---- cleanups.c. Between the two, unwinding the stack runs the variable's cleanup, if it should. ---- */

void begin_cleanup_scope(FunctionLowering *fl, const Decl *variable);
void end_cleanup_scope(FunctionLowering *fl, const Decl *variable);

/* ---- object_size.c ---- */

Value lower_object_size(FunctionLowering *fl, const Expr *query);
bool is_inline_wrapper(const UnitLowering *unit, const Decl *function);
/* The arguments match the wrapper's declaration. */
Value call_inline_wrapper(FunctionLowering *fl, const Decl *wrapper, const Expr *call, ValueList arguments);

/* ---- initializers.c ---- */

/* Under -ftrivial-auto-var-init. `type` is null for what alloca gives. */
void fill_uninitialized(FunctionLowering *fl, Value address, Value size, const CType *type);
void lower_initializer(FunctionLowering *fl, Place object, const Initializer *initializer);

/* ---- flow.c. A target is a Block that stays NO_BLOCK until something jumps to it. After a jump the flow is dead:
 * code may still be built, and is thrown away. ---- */

static inline bool flow_is_dead(const FunctionLowering *fl)
{
    return fl->b.block == fl->dead_block;
}
/* Call after building a terminator directly. */
void end_flow(FunctionLowering *fl);
Block make_target(FunctionLowering *fl, Block *target);
void jump_to(FunctionLowering *fl, Block *target);
/* One of the targets may be null: the flow then goes on. `flags` is FLAG_LIKELY, FLAG_UNLIKELY or 0. */
void branch_to(FunctionLowering *fl, Value condition, uint8_t flags, Block *if_true, Block *if_false);
/* Falls into a target that nothing will jump to later. */
void continue_at(FunctionLowering *fl, Block *target);
/* Falls into a target that later code may jump back to. */
void begin_block(FunctionLowering *fl, Block *target);
void lower_trap(FunctionLowering *fl);

/* Merges the values of several paths. Starts zeroed. */
typedef struct Join {
    Block block;
    Rvalue phis;
} Join;

void jump_to_join(FunctionLowering *fl, Join *join, Rvalue value);
/* The current path joins too, with `value`. */
Rvalue finish_join(FunctionLowering *fl, Join *join, Rvalue value);

/* ---- statements.c, assembly.c ---- */

void lower_statement(FunctionLowering *fl, const Stmt *statement);
void lower_statement_list(FunctionLowering *fl, const Stmt *first);
void lower_goto(FunctionLowering *fl, const Label *label);
void lower_return(FunctionLowering *fl, const Expr *result, SourceLoc loc);
Block address_taken_block(FunctionLowering *fl, const Label *label);

typedef struct LabelAddress {
    Global *function;
    Block block;
} LabelAddress;

/* Once the code that holds the label has been lowered. */
LabelAddress address_of_label(const UnitLowering *unit, const Label *label);
void lower_assembly(FunctionLowering *fl, const Stmt *statement);

/* ---- places.c, bit_fields.c ---- */

/* An object of `type`, aligned as the type says. */
Place place_at(const FunctionLowering *fl, Value address, const CType *type);
Place place_inside(FunctionLowering *fl, Place whole, uint64_t offset, const CType *type);
Place variable_place(FunctionLowering *fl, const Decl *variable);
/* An rvalue is put in a temporary. */
Place lower_place(FunctionLowering *fl, const Expr *expr);
/* The address of an lvalue, in the address space of its type. */
Value lower_address(FunctionLowering *fl, const Expr *expr);
Rvalue load_place(FunctionLowering *fl, Place place);
/* Does not make the access atomic. */
static inline Place plain_place(Place place)
{
    place.type = place.type->plain;
    return place;
}
/* Returns the value as it would read back. */
Rvalue store_place(FunctionLowering *fl, Place place, Rvalue value);
void copy_place(FunctionLowering *fl, Place to, Place from);
/* A temporary that holds the value; a struct or union stays where it is. */
Place spill(FunctionLowering *fl, Rvalue value, const CType *type);

/* Between the order of a number's bytes in `place` and the usual one. */
Value reorder_bytes(FunctionLowering *fl, Place place, Value number);
Value load_bit_field(FunctionLowering *fl, Place place);
Value store_bit_field(FunctionLowering *fl, Place place, Value value);
Place bit_field_place(FunctionLowering *fl, Place record, uint64_t run_offset, const Member *member, const CType *type);

/* ---- expressions.c ---- */

Rvalue lower_rvalue(FunctionLowering *fl, const Expr *expr);
static inline Value lower_value(FunctionLowering *fl, const Expr *expr)
{
    return lower_rvalue(fl, expr).value;
}
/* Nothing that `expr` reads may overlap `to`. */
void lower_into(FunctionLowering *fl, const Expr *expr, Place to);
void lower_for_effect(FunctionLowering *fl, const Expr *expr);
Value lower_condition(FunctionLowering *fl, const Expr *expr);                                   /* an i1 */
void lower_branch(FunctionLowering *fl, const Expr *condition, Block *if_true, Block *if_false); /* as `branch_to` */
/* What an EXPR_UPDATE stores, given the value that it found and that of its right side. */
Rvalue updated_value(FunctionLowering *fl, const Expr *update, Rvalue old, Rvalue right);

/* ---- arithmetic.c, complex.c ---- */

Value integer_constant(FunctionLowering *fl, Type type, Int128 number);
Rvalue convert_rvalue(FunctionLowering *fl, Rvalue value, const CType *from, const CType *to);
Value null_pointer(FunctionLowering *fl, Type type);
Value build_float(FunctionLowering *fl, Opcode op, ValueList operands); /* with the function's flags */
Value convert_pointer(FunctionLowering *fl, Value pointer, Type to);
Value test_nonzero(FunctionLowering *fl, Rvalue value); /* an i1 */
/* From EXPR_MULTIPLY to EXPR_BIT_OR, EXPR_POINTER_ADD or EXPR_POINTER_SUBTRACT. `type` is the result's. */
Rvalue lower_operation(FunctionLowering *fl, ExprKind operation, const CType *type, Rvalue left, Rvalue right);
/* From EXPR_LESS to EXPR_NOT_EQUAL. `type` is the operands'. Gives an i1 or a mask. */
Value lower_comparison(FunctionLowering *fl, ExprKind comparison, const CType *type, Rvalue left, Rvalue right);
Rvalue lower_complex_operation(FunctionLowering *fl, ExprKind operation, const CType *type, Rvalue left, Rvalue right);

/* ---- calls.c, library_calls.c, builtins.c, host_builtins.c ---- */

/* An aggregate result goes to `result`, a generic and aligned address that nothing else reaches; or, if that is
 * NO_VALUE, to a temporary. */
Rvalue lower_call(FunctionLowering *fl, const Expr *call, Value result);
static inline bool promises_nonnull(const Decl *function, uint32_t position)
{
    return function->details && position < 64 && function->details->nonnull_parameters >> position & 1;
}
/* Under -fsanitize: reports or traps if `pointer` is null. */
void check_nonnull(FunctionLowering *fl, Value pointer, unsigned check, SourceLoc loc, const char *message);
void index_library_functions(UnitLowering *unit);
/* Tells the optimizer what a function of <math.h> may do, and what one call of it may. */
void describe_math_function(const UnitLowering *unit, const Decl *function, Global *global);
void describe_math_call(FunctionLowering *fl, Value call);
bool names_library_function(const UnitLowering *unit, const Decl *function);
/* False if the call stays a call. */
bool lower_library_call(FunctionLowering *fl, const Decl *callee, const Expr *call, Rvalue *result);
Rvalue lower_builtin(FunctionLowering *fl, const Expr *expr);
Value lower_host_builtin(FunctionLowering *fl, Builtin builtin, Value argument);
void check_x86_features(FunctionLowering *fl, const Expr *needs);
Value lower_x86_instruction(FunctionLowering *fl, const Expr *expr);
Rvalue lower_intrinsic(FunctionLowering *fl, const Expr *expr);

/* ---- atomics.c. These take objects of any type and size. ---- */

typedef struct Atomicity {
    Ordering ordering;
    SyncScope scope;
} Atomicity;

#define SEQUENTIALLY_CONSISTENT ((Atomicity){ORDER_SEQ_CST, SCOPE_SYSTEM})

Rvalue atomic_load_place(FunctionLowering *fl, Place place, Atomicity how);
void atomic_store_place(FunctionLowering *fl, Place place, Rvalue value, Atomicity how);
Rvalue atomic_exchange_place(FunctionLowering *fl, Place place, Rvalue value, Atomicity how);
/* Returns an i1 that says whether it swapped, and replaces `*expected` by the value found. */
Value atomic_compare_exchange_place(FunctionLowering *fl, Place place, Rvalue *expected, Rvalue desired, Atomicity how);
/* Applies an EXPR_UPDATE to `place` in one step, and returns the old value. */
Rvalue atomic_update_place(FunctionLowering *fl, Place place, const Expr *update, Rvalue right, Atomicity how);
Rvalue lower_atomic_call(FunctionLowering *fl, const Expr *expr);

/* ---- debug.c ---- */

void describe_function(FunctionLowering *fl);
/* `fl` is null unless the variable's scope is being lowered. */
void describe_static_variable(UnitLowering *unit, const FunctionLowering *fl, const Decl *variable);
/* Only where there is a `debug_scope`. */
void describe_variable(FunctionLowering *fl, const Decl *variable, Value address);
/* Returns the `debug_scope` to go back to. */
DebugId open_debug_scope(FunctionLowering *fl, SourceLoc first, SourceLoc last);
/* Last: the members of the structs that were mentioned. */
void describe_tags(UnitLowering *unit);

/* ---- omp_*.c ---- */

void lower_omp(FunctionLowering *fl, const Stmt *statement);
/* Lowers an expression statement if it adds to a table that a team shares, and says so. */
bool omp_lower_table_update(FunctionLowering *fl, const Expr *expr);
/* Called when the global is made for a declaration that has `omp`. */
void omp_lower_decl(UnitLowering *unit, const Decl *decl, Global *global);
/* Called once all that is needed has been defined, if the tree has `omp`. It may ask for more globals. */
void omp_lower_unit(UnitLowering *unit);

#endif
