// RUN: %passes=number-values,dead-code,shape-loads,shape-stores,dead-code | FileCheck %s

// CHECK-LABEL: @narrowed(
// CHECK:       getelementptr inbounds i8, ptr %v1, i64 4
// CHECK-NEXT:  load i16
short narrowed(unsigned long *p) { return *p >> 32; }

// CHECK-LABEL: @big_endian(
// CHECK:       load i32, ptr %v1, align 1
// CHECK-NEXT:  @llvm.bswap.i32
unsigned big_endian(unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }

// CHECK-LABEL: @joined(
// CHECK-NEXT:  b1:
// CHECK-NEXT:  store i16 513, ptr %v1, align 1
// CHECK-NEXT:  ret
void joined(char *p) { p[0] = 1; p[1] = 2; }

// CHECK-LABEL: @is_volatile(
// CHECK:       load volatile i64
short is_volatile(volatile unsigned long *p) { return *p >> 32; }

// CHECK-LABEL: @parted_by_a_load(
// CHECK:       store i8 1
// CHECK:       store i8 2
char parted_by_a_load(char *p, char *q) { p[0] = 1; char x = *q; p[1] = 2; return x; }
