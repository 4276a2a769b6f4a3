// RUN: %heddle -S -fdraw-flow=count %s -o - | FileCheck %s
// RUN: not %heddle -S -fdraw-flow=absent %s -o - 2>&1 | FileCheck %s --check-prefix=ABSENT
// CHECK: digraph {
// CHECK: [[TEST:b[0-9]+]] -> [[BODY:b[0-9]+]] [label=true];
// CHECK: [[BODY]] [label="[[BODY]]:\l  call void @\"caf\\C3\\A9\"()
// ABSENT: error: no function 'absent' is left to draw
void café(void);

void count(int n)
{
    while (n--)
        café();
}
