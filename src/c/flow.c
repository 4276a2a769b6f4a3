#include "c/check.h"
#include "c/declaration.h"

void check_flow(Parser *parser, const Decl *function)
{
    (void)parser, (void)function;
}

void check_format(Parser *parser, const Expr *call, const DeclDetails *details)
{
    (void)parser, (void)call, (void)details;
}
