/* Calls of C library functions that are single operations of the IR. */
#include "lower/lowering.h"

#include <assert.h>
#include <string.h>

typedef enum { FORM_FLOAT, FORM_INTEGER, FORM_MEMORY, FORM_REAL_PART, FORM_IMAGINARY_PART, FORM_CONJUGATE } CallForm;

typedef struct LibraryFunction {
    const char *name; /* of the double form, if there are others */
    CallForm shape;
    Opcode op;
    bool takes_long_double, sets_errno;
} LibraryFunction;

static const LibraryFunction library_functions[] = {
    {"fabs", FORM_FLOAT, OP_FABS, .takes_long_double = true},
    {"copysign", FORM_FLOAT, OP_COPYSIGN, .takes_long_double = true},
    {"sqrt", FORM_FLOAT, OP_SQRT, .sets_errno = true},
    {"floor", FORM_FLOAT, .op = OP_FLOOR},
    {"ceil", FORM_FLOAT, .op = OP_CEIL},
    {"trunc", FORM_FLOAT, .op = OP_FTRUNC},
    {"rint", FORM_FLOAT, .op = OP_RINT},
    {"fmin", FORM_FLOAT, .op = OP_FMIN},
    {"fmax", FORM_FLOAT, .op = OP_FMAX},
    {"fma", FORM_FLOAT, .op = OP_FMA},
    {"creal", .shape = FORM_REAL_PART},
    {"cimag", .shape = FORM_IMAGINARY_PART},
    {"conj", .shape = FORM_CONJUGATE},
    {"abs", FORM_INTEGER, .op = OP_ABS},
    {"labs", FORM_INTEGER, .op = OP_ABS},
    {"llabs", FORM_INTEGER, .op = OP_ABS},
    {"imaxabs", FORM_INTEGER, .op = OP_ABS},
    {"memcpy", FORM_MEMORY, .op = OP_MEMCPY},
    {"memmove", FORM_MEMORY, .op = OP_MEMMOVE},
    {"memset", FORM_MEMORY, .op = OP_MEMSET},
};

void index_library_functions(UnitLowering *unit)
{
    static const char *const suffixes[] = {"", "f", "l", "f16"};
    for (size_t i = 0; i < COUNT_OF(library_functions); i++) {
        const LibraryFunction *function = &library_functions[i];
        size_t forms = function->shape == FORM_INTEGER || function->shape == FORM_MEMORY ? 1 : COUNT_OF(suffixes);
        for (size_t form = 0; form < forms; form++) {
            const Name *name = intern_format(&unit->context->names, "%s%s", function->name, suffixes[form]);
            map_slot(&unit->arena, &unit->library_functions, name->id)->number = i + 1;
        }
    }
}

bool names_library_function(const UnitLowering *unit, const Decl *function)
{
    const LowerOptions *options = unit->options;
    if (function->is_builtin)
        return true;
    for (uint32_t i = 0; i < options->no_builtin_names.count; i++) {
        if (strcmp(options->no_builtin_names.at[i], function->name->text) == 0)
            return false;
    }
    return !options->no_builtins && function->linkage == CLINKAGE_EXTERNAL;
}

static bool has_arguments_like_result(const Expr *call, Opcode op)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i]->type->kind != call->type->kind)
            return false;
    }
    return call->argument_count == opcode_table[op].operand_count;
}

/* A program may declare these names with other types. */
static bool fits(const FunctionLowering *fl, const LibraryFunction *function, const Expr *call)
{
    Expr *const *arguments = call->arguments;
    switch (function->shape) {
    case FORM_FLOAT:
        return ctype_is_floating(call->type) && has_arguments_like_result(call, function->op) &&
               (call->type->kind != CTYPE_LDOUBLE || function->takes_long_double) &&
               (!function->sets_errno || fl->unit->options->no_math_errno || call->type->kind < CTYPE_FLOAT);
    case FORM_INTEGER: return ctype_is_integer(call->type) && has_arguments_like_result(call, function->op);
    case FORM_MEMORY:
        return call->argument_count == 3 && call->type->kind == CTYPE_POINTER &&
               arguments[0]->type->kind == CTYPE_POINTER &&
               (function->op == OP_MEMSET ? ctype_is_integer(arguments[1]->type)
                                          : arguments[1]->type->kind == CTYPE_POINTER) &&
               ctype_is_integer(arguments[2]->type);
    default:
        assert(IS_AMONG(function->shape, FORM_REAL_PART, FORM_IMAGINARY_PART, FORM_CONJUGATE));
        return call->argument_count == 1 && arguments[0]->type->kind == CTYPE_COMPLEX &&
               ctype_is_floating(arguments[0]->type->element) &&
               call->type->plain ==
                   (function->shape == FORM_CONJUGATE ? arguments[0]->type : arguments[0]->type->element)->plain;
    }
}

/* Of the variable whose address the expression takes; a pointer's type promises nothing to memcpy. */
static uint32_t known_alignment(const Expr *pointer)
{
    while (pointer->kind == EXPR_CONVERT && pointer->operand->type->kind == CTYPE_POINTER)
        pointer = pointer->operand;
    bool is_variable = pointer->kind == EXPR_ADDRESS && pointer->operand->kind == EXPR_DECL;
    return is_variable ? max_u32(pointer->operand->decl->alignment, 1) : 1;
}

static Value lower_memory_call(FunctionLowering *fl, Opcode op, const Expr *call, Value *operands)
{
    uint32_t align = known_alignment(call->arguments[0]);
    if (op == OP_MEMSET)
        operands[1] = build_resize(&fl->b, TYPE_I8, operands[1], false);
    else
        align = min_u32(align, known_alignment(call->arguments[1]));
    operands[2] = build_resize(&fl->b, TYPE_I64, operands[2], call->arguments[2]->type->is_signed);
    build_memory(&fl->b, op, TYPE_VOID, aligned_access(align), (ValueList){operands, 3});
    return convert_pointer(fl, operands[0], lower_type(fl->unit, call->type));
}

bool lower_library_call(FunctionLowering *fl, const Decl *callee, const Expr *call, Rvalue *result)
{
    uint64_t position = callee->symbol ? map_get(&fl->unit->library_functions, callee->symbol->id).number : 0;
    if (!position || !names_library_function(fl->unit, callee) ||
        (callee->body && callee->attributes & CATTR_ALWAYS_INLINE))
        return false;
    const LibraryFunction *function = &library_functions[position - 1];
    if (!fits(fl, function, call))
        return false;
    Rvalue first = lower_rvalue(fl, call->arguments[0]);
    Value operands[INLINE_OPERANDS] = {first.value};
    for (uint32_t i = 1; i < call->argument_count; i++)
        operands[i] = lower_value(fl, call->arguments[i]);
    fl->b.loc = call->loc;
    *result = (Rvalue){.value = first.value};
    switch (function->shape) {
    case FORM_FLOAT: result->value = build_float(fl, function->op, (ValueList){operands, call->argument_count}); break;
    case FORM_INTEGER: result->value = build_unary(&fl->b, function->op, first.value); break;
    case FORM_MEMORY: result->value = lower_memory_call(fl, function->op, call, operands); break;
    case FORM_REAL_PART: break;
    case FORM_IMAGINARY_PART: result->value = first.imaginary; break;
    case FORM_CONJUGATE: result->imaginary = build_float(fl, OP_FNEG, VALUES(first.imaginary)); break;
    }
    return true;
}
