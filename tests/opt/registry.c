// -fpasses and -fprint-after reach the passes of every layer, and refuse a name that the target does not have.
// DEFINE: %{host} = %heddle -O2 -S %s
// DEFINE: %{amd} = %{host} --target=amdgcn-amd-amdhsa -mcpu=gfx942
// DEFINE: %{ptx} = %{host} --target=nvptx64-nvidia-cuda -march=sm_90
// RUN: %{ptx} -fpasses=promote-slots,bulk-memory -o - | FileCheck %s --check-prefix=BULK --implicit-check-not=memcpy
// RUN: %{host} -fpasses=promote-slots,select -o - | FileCheck %s --check-prefix=X86
// RUN: %{amd} -fpasses=promote-slots,select -o - | FileCheck %s --check-prefix=AMD
// RUN: %{amd} -fprint-after=waits -o %t 2>&1 | FileCheck %s --check-prefix=WAITS
// RUN: %{host} -fverify -fprint-after=all -o %t 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: %{host} -ftime-report -o %t 2>&1 | FileCheck %s --check-prefix=TIME
// RUN: not %{host} -fprint-after=waits -o %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not %{host} -fpasses=hoist,waits -o %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not %{host} -fpasses=select,hoist -o %t 2>&1 | FileCheck %s --check-prefix=LAST

// BULK:    define {{.*}} @copy(
// BULK:    load
// X86:     ; after select, in product
// X86:     imul {{.*}}%
// AMD:     ; after select, in product
// AMD:     V_MUL_LO_U32 {{.*}}%
// WAITS:   ; after waits, in copy
// WAITS:   s_waitcnt
// ALL:     ; after openmp
// ALL:     ; after promote-slots
// ALL:     ; after x86-legalize, in product
// ALL:     ; after allocate-registers, in product
// ALL:     imul {{.*}}:r
// TIME:    ms allocate-registers
// UNKNOWN: error: there is no pass named 'waits' for this target; its passes are {{.*}}hoist, {{.*}}shrink-wrap
// LAST:    error: 'select' is a back end's pass, so it must come last

int product(int a, int b)
{
    return a * b;
}

struct Four {
    long at[4];
};

void copy(struct Four *to, const struct Four *from)
{
    *to = *from;
}
