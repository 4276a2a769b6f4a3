// Inline PTX that cannot be compiled is refused at its line.
// RUN: not %heddle --target=nvptx64 -O2 -S %s -o %t -DOPERANDS 2>&1 | FileCheck %s --check-prefix=OPERANDS
// RUN: not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2 -S %s -o %t 2>&1 | FileCheck %s --check-prefix=AMD
#ifdef OPERANDS
void too_wide(int x, long wide)
{
    // OPERANDS: [[@LINE+1]]:{{.*}} must be a scalar of its constraint's size
    __asm__ volatile("mov.u32 %0, %1;" : "=r"(x) : "r"(wide));
}
void not_constant(int x, long wide)
{
    // OPERANDS: [[@LINE+1]]:{{.*}} must be a constant
    __asm__ volatile("mov.u32 %0, %1;" : "=r"(x) : "n"(x));
}
void foreign_constraint(int x, long wide)
{
    // OPERANDS: [[@LINE+1]]:{{.*}} only the constraints
    __asm__ volatile("mov.u32 %0, 1;" : "=a"(x));
}
void missing_operand(int x, long wide)
{
    // OPERANDS: [[@LINE+1]]:{{.*}} an operand that it lacks
    __asm__ volatile("mov.u32 %0, %4;" : "=r"(x));
}
#else
int refused(int x, long wide, float f)
{
    // AMD: [[@LINE+1]]:{{.*}} in inline PTX for gfx942: 'ldmatrix' is not supported
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(x) : "l"(wide));
    // AMD: [[@LINE+1]]:{{.*}} 'add' with '.rz' is not supported
    __asm__ volatile("add.rz.f32 %0, %0, %0;" : "+f"(f));
    // AMD: [[@LINE+1]]:{{.*}} 'addc' needs a carry
    __asm__ volatile("addc.u32 %0, %0, 0;" : "+r"(x));
    // AMD: [[@LINE+1]]:{{.*}} 'st' is not supported under a predicate
    __asm__ volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; @p st.u32 [%1], 1; }" : : "r"(x), "l"(wide));
    return x;
}
#endif
