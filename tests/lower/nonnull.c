// RUN: %heddle -O2 -fsanitize=nonnull-attribute,returns-nonnull-attribute %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %heddle -O2 -fsanitize=nonnull-attribute -fsanitize-trap=all %s -o %t && not --crash %t
// RUN: %heddle -O2 -fsanitize=returns-nonnull-attribute -fsanitize-trap %s -o %t && not --crash %t
static int *volatile nothing;

__attribute__((nonnull(2))) static void take(int *may_be_null, int *pointer)
{
    nothing = may_be_null ? pointer : may_be_null;
}

__attribute__((returns_nonnull)) static int *give(void)
{
    // CHECK: nonnull.c:[[@LINE+1]]:5: runtime error: null pointer returned
    return nothing;
}

int main(void)
{
    int present;
    take(nothing, &present);
    give();
    // CHECK-NEXT: nonnull.c:[[@LINE+1]]:{{[0-9]+}}: runtime error: null pointer passed as argument 2
    take(nothing, nothing);
}
