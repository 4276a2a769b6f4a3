#include "lower/lowering.h"

void lower_omp(FunctionLowering *fl, const Stmt *statement)
{
    report_error(diagnostics_of(fl->unit), statement->loc, "this OpenMP directive is not supported");
}

void omp_lower_decl(UnitLowering *unit, const Decl *decl, Global *global)
{
    (void)unit, (void)decl, (void)global;
}

void omp_lower_unit(UnitLowering *unit)
{
    (void)unit;
}
