/* The rows that describe builtins, and what the functions that check them share. */
#ifndef HEDDLE_FRONT_BUILTINS_TABLE_H
#define HEDDLE_FRONT_BUILTINS_TABLE_H

#include "front/check.h"

typedef struct BuiltinInfo BuiltinInfo;

struct BuiltinInfo {
    const char *name; /* after "__builtin_" */
    Expr *(*check)(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call);
    uint8_t least, most; /* arguments */
    Builtin builtin;
    CTypeKind kind;                                /* of the arguments, if the name fixes it */
    Expr *(*parse)(Parser *parser, SourceLoc loc); /* for those with a syntax of their own; between the parentheses */
};

#define ROW(text, function, count, ...)           \
    {                                             \
        text, function, count, count, __VA_ARGS__ \
    }

/* builtins/number.c and builtins/host.c. Each list ends with a row that has no name. */
extern const BuiltinInfo number_builtins[], host_builtins[];

/* The row's builtin, with the call's arguments. */
Expr *finish_builtin(Parser *parser, const BuiltinInfo *info, const BuiltinCall *call, const CType *result);
/* Converts argument `i` in place, and returns it. */
Expr *pass_argument(Parser *parser, const BuiltinCall *call, uint32_t i, const CType *type);
Expr *int_literal(Parser *parser, Int128 value, SourceLoc loc);
Expr *literal_between(Parser *parser, Expr *argument, int64_t least, int64_t most);
Expr *wrong_argument(Parser *parser, const Expr *argument, const char *wanted);

#endif
