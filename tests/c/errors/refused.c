// What the manual lists as refused is refused by name.
// RUN: %diagnoses
_BitInt(7) narrow; // error: the type '_BitInt' is not supported
_Decimal64 decimal; // error: '_Decimal64' is not supported
__float128 quad; // error: '__float128' is not supported
register long pinned __asm__("r12"); // error: global register variables are not supported
__attribute__((naked)) void bare(void); // error: the 'naked' attribute is not supported
__attribute__((ms_abi)) void foreign(void); // error: 'ms_abi'
__attribute__((overloadable)) void many(int); // error: 'overloadable'
__attribute__((symver("f@V1"))) void versioned(void); // error: 'symver'
#pragma redefine_extname a b // error: is not supported
#pragma scalar_storage_order big-endian // error: is not supported

void outer(int n)
{
    struct { int items[n]; } variable; // error: a variable-length array in a structure is not supported
    __builtin_apply_args(); // error: unknown builtin '__builtin_apply_args'
    void inner(void) {} // error: a function cannot be defined inside another
}

#if __has_attribute(naked) || __has_builtin(__builtin_apply) || defined __MMX__
#error a program would be misled
#endif
