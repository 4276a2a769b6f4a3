// An error about a variable-length array calls it one.
// RUN: not %heddle -fsyntax-only %s 2>&1 | FileCheck %s
void assign(int n)
{
    int a[n], b[n], rows[2][n];
    // CHECK: error: array type 'int[]' (a variable-length array) is not assignable
    a = b;
    // CHECK: error: {{.*}} 'int (*)[]' (with a variable-length array)
    double x = rows;
}
